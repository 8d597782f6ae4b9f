/* Sorts by date at a catalogue that cannot, by dividing a query's hits into slices of years that
 * are asked for in turn. Slices grow where hits are few, and shrink where they are many. They
 * depend only on the catalogue's counts, so every node makes the same ones. With the newest first:
 *
 *     Q not date >= 0001                     the records without a year
 *     Q and (date = 19uu or date = 198u ...) those with a vague one, which the rest then leave out
 *     Q and date >= 2026
 *     Q and date >= 2024 not date >= 2026
 *     Q and date >= 2016 not date >= 2024    and so on
 *
 * In this form, a record with several years is in just one slice, and none is left out. A catalogue
 * that lacks ranges or `not` is asked for lists of years instead. */
#pragma once

#include "backends/source.h"
#include "cql/years.h"

/* The fields are private. */
typedef struct {
    sort_key key;
    bool has_ranges;
    int widest;
    enum { UNDATED_FIRST, VAGUE, DATED, UNDATED_LAST, ENDED } stage;
    bool has_undated; /* They are still to come. */
    bool had_vague;
    /* These count the years from the first that can be listed, in the direction of the sort. */
    int edge;    /* Where the present slice begins. */
    int width;   /* How many years it has. */
    int crowded; /* Up to here, there have been too many hits for one slice. */
    size_t total;
    size_t listed;
} year_slices;

/* Whether slices can give that order at a catalogue that lacks those features. */
bool year_slices_can_sort(const sort_order *order, cql_features lacking);

/* `total` is the number of the query's hits. */
year_slices year_slices_begin(const sort_order *order, cql_features lacking, size_t total);

/* Gives the query for the present slice, or NULL after the last. */
const cql_node *year_slices_query(const year_slices *slices, arena *arena, const cql_node *query);

/* The dates of the present slice and those after it. */
date_bound year_slices_bound(const year_slices *slices);

bool year_slices_is_one_year(const year_slices *slices);

/* Moves on, given the present slice's hits. If it returns false, that slice is not to be used. */
bool year_slices_accept(year_slices *slices, size_t hits);

/* Moves on if the present slice can be done without, and returns whether it can. */
bool year_slices_skip(year_slices *slices);

/* How many hits the query has, at most, with the slices that are still to come. */
size_t year_slices_total(const year_slices *slices);

bool year_slices_have_ended(const year_slices *slices);
