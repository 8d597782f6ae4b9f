/* An origin's pages, each read on a thread while the one before it is being stored. */
#pragma once

#include "ingest/harvest/origin.h"

typedef struct {
    origin *origin;
    GThread *thread;
    harvest_position at;
    harvest_page *page;
    GError *error;
} page_reader;

/* Copies the position. */
void page_reader_start(page_reader *reader, harvest_position at);

/* Waits for the page, which is there even with an error. */
harvest_page *page_reader_take(page_reader *reader, GError **error);

/* Waits for any page that was not taken. */
void page_reader_clear(page_reader *reader);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(page_reader, page_reader_clear)

void harvest_page_free(harvest_page *page);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(harvest_page, harvest_page_free)
