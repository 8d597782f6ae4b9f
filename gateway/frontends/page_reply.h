/* A reply that is written from a page of hits. That is done in steps, as a task, and a long reply
 * is sent in parts, each of which is written only when the client has taken the one before. */

#pragma once

#include "gateway/frontends/exchange.h"

typedef struct {
    /* Writes a little more from the exchange's `page` to its `reply`, and returns whether there is
     * more. It may be on a worker. Of the server it may ask only for headers. */
    step_fn *step;
    /* Then, on the loop: finishes the exchange, or searches for another page. */
    loop_fn *done;
    void *context;
    bool is_slow; /* whatever the size of the page */
} page_writer;

/* The exchange must be begun, at the latest by the first step. If the server has no room for the
 * page, this answers the exchange itself, and neither function is called. */
void page_reply_write(exchange *exchange, const result_page *page, page_writer writer);
