/* All the titles in the library's KBART files, by ISSN, ISBN and title. It never changes once made.
 */
#pragma once

#include "gateway/resolver/kbart.h"

typedef struct knowledge knowledge;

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

knowledge *knowledge_load(const holdings_settings *files, GError **error);
void knowledge_free(knowledge *knowledge);

size_t knowledge_size(const knowledge *knowledge);

/* The rows for the journal or book that is cited, or that holds what is, in the order of the files.
 * The caller frees the array. */
GPtrArray *knowledge_find(const knowledge *knowledge, const citation *cited);
