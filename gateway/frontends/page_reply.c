#include "gateway/frontends/page_reply.h"

#include <string.h>

enum { PART_SIZE = 512 * 1024 };

/* A reply repeats its query, in links and echoes, up to about this often. */
enum { QUERY_REPEATS = 100 };

typedef struct page_reply {
    page_writer writer;
    size_t work;
    bool has_more;
} page_reply;

static bool has_whole_part(const exchange *exchange)
{
    return exchange->http->reply->len >= PART_SIZE;
}

static bool write_part(void *context)
{
    const exchange *exchange = context;
    page_reply *self = exchange->page_reply;
    self->has_more = self->writer.step(self->writer.context);
    return self->has_more && !has_whole_part(exchange);
}

static void write_next_part(void *context);

static void on_written(void *context)
{
    exchange *exchange = context;
    exchange->http->task = NULL;
    if (has_whole_part(exchange)) {
        exchange->http->when_sent = (http_callback){write_next_part, exchange};
        http_message_flush(exchange->http, NULL);
    } else {
        write_next_part(exchange);
    }
}

static void write_next_part(void *context)
{
    exchange *exchange = context;
    const page_reply *self = exchange->page_reply;
    if (self->has_more)
        exchange_start_task(exchange, self->work, write_part, on_written, exchange);
    else if (self->writer.done)
        self->writer.done(self->writer.context);
    else
        http_message_finish(exchange->http, HTTP_OK, NULL);
}

static void drop_page(void *context)
{
    exchange *exchange = context;
    tasks_discard(searcher_tasks(exchange->services->searcher), exchange->http->held_bytes,
                  (GDestroyNotify)result_page_free, g_steal_pointer(&exchange->page));
}

void page_reply_write(exchange *exchange, const result_page *page, page_writer writer)
{
    http_message_wait(exchange->http, NULL, NULL);
    size_t memory = result_page_memory(page);
    if (!http_message_hold(exchange->http, memory, drop_page, exchange))
        return;

    exchange->page = result_page_copy(page);
    if (!exchange->page_reply)
        exchange->page_reply = arena_array(exchange->arena, page_reply, 1);
    size_t work = memory + (page->set.query ? QUERY_REPEATS * strlen(page->set.query) : 0);
    *exchange->page_reply = (page_reply){writer, writer.is_slow ? TASK_ON_WORKER : work, true};
    write_next_part(exchange);
}
