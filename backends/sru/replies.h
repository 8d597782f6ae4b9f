/* Reads the records, terms and diagnostics in an SRU server's replies. Few real replies follow the
 * schema, so elements are known by their local names, in any order. */
#pragma once

#include "backends/source.h"
#include "base/io/http_client.h"

/* All that a search or scan needs of a reply, without the document. */
typedef struct {
    bool is_response; /* It is the kind of reply that was asked for. */
    diag *problem;
    bool has_hits; /* It states the number of hits. */
    size_t hits;
    batch content; /* Its records or terms, and its clue. That of an explain reply is its text. */
    /* A digest of its first record and of that record's stated position; NULL if it has none. */
    char *first_record;
} remote_page;

/* It reads no more than `most` records. `charset`, unless it is NULL, takes the place of the one in
 * the reply's Content-Type. Any thread may call it. */
remote_page remote_page_read(const http_reply *http, const char *charset, const char *operation,
                             size_t most);
void remote_page_clear(remote_page *page);
