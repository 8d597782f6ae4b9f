/* Collects what becomes a `document_content`. It runs only in the child process. */
#pragma once

#include "base/arena.h"

#include <jansson.h>
#include <stdbool.h>

typedef struct {
    GString *all; /* A NUL follows each address. */
    GHashTable *known;
    bool is_cut;
    const char *charset; /* That of the page, in which a browser sends a query; or NULL. */
} address_list;

typedef struct {
    GString *text; /* content_set_text() fills it. */
    bool is_text_cut;
    const char *base;
    const char *canonical;
    address_list links;
    address_list requisites;
    unsigned robots;
} collected_content;

collected_content *content_new(void);
void content_free(collected_content *content);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(collected_content, content_free)

/* The address is UTF-8. One that is empty, too long, known already or a data: URL is passed over.
 */
void address_list_add(address_list *list, const char *address, size_t length);

/* Adds the addresses of url(), image-set() and @import in a piece of CSS. */
void address_list_add_css(address_list *list, const char *css);

/* Takes clean text. Each run of white space becomes one space or one line break, and the text is
 * cut after the last word that fits into EXTRACTION_LONGEST_TEXT. */
void content_set_text(collected_content *content, const char *text);

/* Adds all but the text and the lists to the child's report. */
void content_report(const collected_content *content, json_t *report);
