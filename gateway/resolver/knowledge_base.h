/* All the titles in the library's KBART files, by ISSN, ISBN and title. It never changes once made.
 */
#pragma once

#include "gateway/resolver/kbart.h"

typedef struct knowledge_base knowledge_base;

/* Its texts are "" where there are none. */
typedef struct {
    const holdings_settings *file;
    const char *title;
    const char *url;
    const char *title_id;
    const char *author;

    guint64 keys[2];
    coverage coverage;
    bool is_book;
    bool is_free;
    bool is_selection;
} held_title;

knowledge_base *knowledge_base_load(const holdings_settings *files, GError **error);
void knowledge_base_free(knowledge_base *knowledge);

size_t knowledge_base_size(const knowledge_base *knowledge);

/* The rows for the journal or book that is cited, or that holds what is, in the order of the files.
 * The caller frees the array. */
GPtrArray *knowledge_base_find(const knowledge_base *knowledge, const citation *cited);
