/* Writes a reply from a page of hits, as a task, so that it holds up nobody else. A long reply is
 * sent in parts, and each part is written only when the client has taken the one before. */
#pragma once

#include "gateway/frontends/exchange.h"

typedef struct {
    /* Writes a little more from the exchange's `page` to its reply, and returns whether there is
     * more. It may run on a worker, so it must not flush or finish the message. */
    step_fn *step;
    /* It is called on the loop after the last step, and finishes the message or asks for another
     * page. If it is NULL, the message is finished. */
    loop_fn *done;
    void *context;
    bool is_slow; /* The steps must run on a worker, however small the page is. */
} page_writer;

/* The message must have been begun by the end of the first step. If there is no room for the page,
 * this refuses the request, and neither of the writer's functions is called. */
void page_reply_write(exchange *exchange, const result_page *page, page_writer writer);
