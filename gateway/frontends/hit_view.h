/* A hit as readers are shown it. The pages, JSON and the command line's table all start from this,
 * so that they agree on what a hit's title, date and holders are. */
#pragma once

#include "gateway/search/result_page.h"
#include "records/citation/openurl.h"

#include <jansson.h>

/* Each text may be NULL. All of them last as long as the record. */
typedef struct {
    record *record;
    const holder *holders; /* It is NULL for a record that is not in a list yet. */
    size_t position;

    const dc_record *dc;
    citation citation;
    const char *title;
    const char *other_title;     /* The next, such as a translation. */
    const char *title_in_script; /* The title in its own script, if the record has that too. */
    const char *title_language;  /* A tag such as "cs", unless the title is romanised. */
    const char *kind;            /* Such as "Book". */
    const char *host;            /* The journal or book that it is part of. */
} hit_view;

/* The hit must last as long as the view. */
hit_view hit_view_new(const hit *hit, size_t position);
void hit_view_clear(hit_view *view);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(hit_view, hit_view_clear)

/* For a preview of a record that has no position yet. This view is not to be cleared. */
hit_view hit_view_of_record(record *record);

const char *hit_view_openurl(const hit_view *view, link_resolver resolver);

/* Gives the passage of its full text that has the query's words, as snippet_as_json() does. */
json_t *hit_view_snippet(const hit_view *view);

/* What readers call the element, in English, such as "Author". It has translations. */
const char *hit_view_label(dc_element element);

/* What one holder's copies come to. */
typedef struct {
    const char *call_number; /* That of the first available copy, else the first of any; or NULL. */
    bool is_available;       /* Some copy is on the shelf. */
    bool is_out;             /* Every copy is known to be unavailable. */
} holder_summary;

holder_summary holder_summarise(const holder *holder);

/* The page's hit of that index, in the form that docs/commands.md describes. */
json_t *hit_view_row_as_json(const result_page *page, size_t index, link_resolver resolver);
