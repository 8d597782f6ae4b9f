/* The records, terms and diagnostics in an SRU server's replies. Few real replies follow the
 * schema, so elements are known by their local names, in any order. */
#pragma once

#include "backends/source.h"
#include "base/http_client.h"

typedef struct {
    xmlDoc *document;
    xmlNode *top;  /* the response element; NULL if it is no SRU reply of the kind asked for */
    diag *problem; /* why not; or else its first diagnostic; or NULL */
    unsigned repairs;
} remote_reply;

remote_reply remote_reply_read(const http_reply *http, const char *operation);
void remote_reply_clear(remote_reply *reply);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(remote_reply, remote_reply_clear)

/* Whether it states a number of hits. */
bool remote_hits(const remote_reply *reply, size_t *hits);

/* A record's element, counting from 0; or NULL. */
xmlNode *remote_record(const remote_reply *reply, size_t index);

/* Its recordPosition, or 0. */
size_t remote_position(const xmlNode *record);

/* Adds up to `room` deliveries to the batch, from the `first` record on, and returns how many. */
size_t remote_deliver(const xmlNode *first, size_t room, batch *batch);
void remote_deliver_terms(const remote_reply *reply, batch *batch);
