/* Reads a document's own metadata, and on request its text and links. The libraries that do so may
 * hang or crash on a bad file, so they run in a child process with limits on its time and memory.
 * The child gets none of this process's environment or descriptors, and follows no link. */
#pragma once

#include "base/io/loop.h"
#include "records/dc/dc.h"

#include <stdatomic.h>

/* The command that the child is run with. */
#define EXTRACTION_COMMAND "extract"
enum { EXTRACTION_MIB = 512 };

/* How many bytes of a document's text are given. That is some 1,500 printed pages. */
enum { EXTRACTION_LONGEST_TEXT = 4 << 20 };
/* How many different links of a page are given, and how many requisites; and the bytes of each. */
enum { EXTRACTION_MOST_LINKS = 50000, EXTRACTION_LONGEST_LINK = 8192 };

/* An error of this domain says by its code why a document cannot be read. Any other error means
 * that it is damaged. */
#define DOCUMENT_ERROR g_quark_from_static_string("srugate-document")
enum {
    DOCUMENT_DAMAGED,
    DOCUMENT_ENCRYPTED,
    DOCUMENT_OF_OTHER_KIND,
    DOCUMENT_IN_UNKNOWN_CHARSET,
    DOCUMENT_OF_SEVERAL_WORKS,
    DOCUMENT_TOO_COSTLY,
};
#define document_fail(error, code, ...)                                                            \
    (g_set_error(error, DOCUMENT_ERROR, code, __VA_ARGS__), false)

typedef struct {
    GBytes *bytes;
    const char *charset; /* of a web page, from its Content-Type or from the user; or NULL */
    /* For a file of metadata that describes several things, the addresses of the one that is
     * wanted, with spaces between them; or NULL. */
    const char *about;
    milliseconds time;
    const atomic_bool *cancelled; /* Once another thread sets it, reading fails. It may be NULL. */
    /* Asks for `content`. A web page whose charset is missing or wrong is then read as a browser
     * would read it, and not refused. No subjects are suggested. */
    bool wants_content;
    /* The document is CSS. Only `content.requisites` is found, and `dc` is empty. */
    bool is_stylesheet;
} extraction_request;

/* The addresses are as the document has them, so they may be relative, or of any scheme but data:.
 * Each list has an address once, in the document's order, and ends in NULL. */
typedef struct {
    const char *text; /* Clean text, with a line for each paragraph. It may be empty. */
    bool is_text_cut; /* The document has more than EXTRACTION_LONGEST_TEXT. */

    const char *base;      /* From <base>: where the other addresses start from; or NULL. */
    const char *canonical; /* From <link rel=canonical>; or NULL. */
    /* Those of a, area, frames, meta refresh and citation_pdf_url, unless rel=nofollow. */
    const char **links;
    const char **requisites; /* The images, stylesheets, icons and fonts that it is shown with. */
    bool are_links_cut;      /* It has more than EXTRACTION_MOST_LINKS of either. */

    /* What its meta tags named "robots" or "srugate" forbid: see robots_tag.h. The lists are filled
     * in any case. */
    unsigned robots;
} document_content;

typedef struct {
    dc_record *dc;
    /* Has 1 << element for each element that comes from what any web page has, such as its <title>,
     * and so gives way to linked metadata. */
    unsigned guessed;
    const char **links;  /* to its metadata elsewhere, ending in NULL */
    bool is_description; /* it describes another document, so no checksum or suggestion is added */
    /* The SHA-256 that its own metadata gives, which is that of an earlier version; or NULL. */
    const char *stated_checksum;
    document_content content; /* It is all zeros unless it was asked for. */
} extraction;

/* Blocks until the child has ended. Any thread may call it. What it finds is in the arena, and has
 * not been through description_check(). */
bool extraction_run(arena *arena, const extraction_request *request, extraction *found,
                    GError **error);

/* One child that reads many documents in turn, which saves the 20 ms that it takes to start one.
 * Each document has the limits that extraction_run() gives it. The child starts at the first
 * document, and is replaced when it has crashed, hung or grown. It is for one thread at a time. */
typedef struct extraction_process extraction_process;
extraction_process *extraction_process_new(void);
void extraction_process_free(extraction_process *process);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(extraction_process, extraction_process_free)

/* Does what extraction_run() does. After a failure, it can be called with the next document. */
bool extraction_process_run(extraction_process *process, arena *arena,
                            const extraction_request *request, extraction *found, GError **error);
