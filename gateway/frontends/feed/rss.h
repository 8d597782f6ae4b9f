/* A page of hits as RSS 2.0. Nothing in it depends on when it is written. */
#pragma once

#include "gateway/search/result_page.h"

#define OPENSEARCH_NAMESPACE "http://a9.com/-/spec/opensearch/1.1/"
#define OPENSEARCH_TYPE "application/opensearchdescription+xml"

typedef struct {
    const char *title;
    const char *query;
    const char *url;
    const char *search_url;
    const char *description_url;
    link_resolver resolver;
    const GPtrArray *sources; /* in order of priority */
} rss_channel;

typedef struct rss_writer rss_writer;

/* The arguments must outlive the writer. */
rss_writer *rss_writer_new(const rss_channel *channel, const result_page *page, GString *out);
void rss_writer_free(rss_writer *writer);

/* Appends an item, or the end. Returns whether there is more. */
bool rss_writer_step(rss_writer *writer);
