/* Writes the requests that Solr is sent. All that they point to is in the arena. */
#pragma once

#include "backends/solr/layout.h"
#include "base/io/http_client.h"

http_client_request solr_schema_request(arena *arena, const source_settings *settings);

/* Asks which fields are in use. Only one core answers, so a collection's shards are asked in turn,
 * at the configured host. If `core` is NULL, the source's own address is asked. */
http_client_request solr_luke_request(arena *arena, const source_settings *settings,
                                      const char *core);

/* Asks for a few documents with all their stored fields, and for the cores that have answered. */
http_client_request solr_sample_request(arena *arena, const source_settings *settings);

#define SOLR_SORT_DATE "srugate_date"
#define SOLR_UNDATED "undated"

/* One request of a search. */
typedef struct {
    const char *query;
    const char *sort;
    const char *mark; /* The cursor mark to read on from; or NULL, to begin at `skipped`. */
    size_t skipped;
    size_t rows;
    bool only_ids;
    bool with_years;     /* Each document is to have its sort date, as SOLR_SORT_DATE. */
    bool counts_undated; /* The hits that have no such date are to be counted, as SOLR_UNDATED. */
    const GPtrArray *controls;
    facet_selection facets;
} solr_question;

http_client_request solr_search_request(arena *arena, const source_settings *settings,
                                        const solr_layout *layout, const solr_question *question);

/* Gives the name under which the reply has the result of that control. */
const char *solr_control_name(arena *arena, size_t number);

/* Whether Solr can give that order, and be relied on for it. */
bool solr_can_sort(const solr_layout *layout, const sort_order *order);

/* Gives Solr's parameter for that order if it can sort so, and otherwise for the best hit first.
 * With `missing_first`, documents without the value come first whatever the order says. */
const char *solr_sort(arena *arena, const solr_layout *layout, const sort_order *order,
                      bool missing_first);
