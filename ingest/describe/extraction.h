/* Reads a document's own metadata. The libraries that do so may hang or crash on a bad file, so
 * they run in a child process with limits on its time and memory. The child gets none of this
 * process's environment or descriptors, and follows no link. */
#pragma once

#include "base/io/loop.h"
#include "records/dc/dc.h"

/* The command that the child is run with. */
#define EXTRACTION_COMMAND "extract"
enum { EXTRACTION_MIB = 512 };

typedef struct {
    GBytes *bytes;
    const char *charset; /* of a web page, from its Content-Type or from the user; or NULL */
    /* For a file of metadata that describes several things, the addresses of the one that is
     * wanted, with spaces between them; or NULL. */
    const char *about;
    milliseconds time;
} extraction_request;

typedef struct {
    dc_record *dc;
    /* Has 1 << element for each element that comes from what any web page has, such as its <title>,
     * and so gives way to linked metadata. */
    unsigned guessed;
    const char **links;  /* to its metadata elsewhere, ending in NULL */
    bool is_description; /* it describes another document, so no checksum or suggestion is added */
} extraction;

/* Blocks until the child has ended. Any thread may call it. What it finds is in the arena, and has
 * not been through description_check(). */
bool extraction_run(arena *arena, const extraction_request *request, extraction *found,
                    GError **error);
