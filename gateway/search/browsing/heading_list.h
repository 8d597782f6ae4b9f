/* Merges the headings of several sources into one page.
 *
 * Each catalogue files by its own rules: a Czech one has "Chalupa" after "Hus". So no source's
 * headings are ever put into another order, and a page's edge has a position in each source's own
 * list. The page beyond that edge goes on from those positions, and so has no gap and no repeat. */
#pragma once

#include "backends/source.h"

/* A place between two of a source's headings. */
typedef struct {
    const char *term; /* It is NULL if the place is not known. */
    bool is_after;    /* The place is just after the term, and otherwise just before it. */
} heading_position;

typedef struct {
    const char *text;
    bool is_exact; /* Its source finds it as a whole value, and otherwise only by its words. */
} heading_term;

typedef struct {
    const char *text;    /* What readers are shown. */
    heading_term *terms; /* What to search for: each spelling that a source has. */
    size_t term_count;
    size_t records; /* A search for the terms has at least this many hits. It is 0 if not known. */
} listed_heading;

/* Where the page before or after this one lies. */
typedef struct {
    bool has_more;
    heading_position *positions; /* It has one for each source. */
    const char *text;            /* The first heading after the edge, for a source without one. */
} page_edge;

typedef struct {
    listed_heading *headings;
    size_t count;
    page_edge earlier;
    page_edge later;
} heading_page;

typedef struct {
    size_t size;
    bool is_backward;  /* The page ends where the positions are, and otherwise begins there. */
    cql_fields fields; /* What the index is in a store, which decides how numbers are filed. */
    const char *from;  /* Where a source without a position begins. */
} heading_page_spec;

/* What one source has given for a page. */
typedef struct heading_list heading_list;

/* All that these functions make is in the arena. */
heading_list *heading_list_new(arena *arena, const heading_page_spec *spec, heading_position start);

typedef struct {
    const char *term;
    size_t before;
    size_t after;
} heading_scan;

/* Whether the source is to be scanned, or scanned again, and from where. */
bool heading_list_next_scan(const heading_list *self, heading_scan *scan);

typedef struct {
    const GArray *terms; /* It has scan_terms, or is NULL. */
    bool is_from_store;
    bool lacks_exact; /* The source cannot be searched for a whole value. */
} heading_reply;

/* Takes the reply to that scan. */
void heading_list_add(heading_list *self, heading_reply reply);

/* This uses the lists up. */
heading_page heading_lists_merge(arena *arena, const heading_page_spec *spec, heading_list **lists,
                                 size_t count);
