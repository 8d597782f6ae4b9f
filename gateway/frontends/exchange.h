/* One HTTP request and its reply, as a protocol sees them. */
#pragma once

#include "base/io/http_status.h"
#include "gateway/http/parameters.h"
#include "gateway/search/searcher.h"

typedef struct exchange exchange;

struct exchange {
    arena *arena; /* lasts until the reply has been sent */
    loop *loop;
    searcher *searcher;
    const struct site *site;
    const struct traffic *traffic;
    workers *upload_readers;

    const char *method;
    const char *name;         /* what follows the protocol's own part of the path, decoded; or "" */
    const char *query;        /* as it was sent; or "" */
    const char *content_type; /* these two are "" if absent */
    const char *accept;
    GString *body;
    bool is_upload;       /* then the body is the file alone */
    const char *base_url; /* how this client reaches the gateway; it must not be kept */
    const char *asked;    /* a query that came in the body, for the log; or NULL */

    /* What the server has found out about the caller. */
    const config *config; /* with only the sources and databases that it may use */
    const char *client;   /* its address, as it is counted */
    const char *caller;   /* that and its user */
    name_list groups;
    const char *user;  /* NULL unless it has signed in */
    const char *token; /* or NULL */
    bool is_monitor;
    bool is_private;     /* others would get another reply */
    const char *refusal; /* why it is not to be served; or NULL */
    unsigned refusal_status;

    unsigned status;    /* 0 until there is a reply */
    bool is_unfinished; /* part of the reply has been flushed */
    GString *reply;
    GPtrArray *headers; /* names and values in turn */

    /* A protocol that replies later sets this. It is called instead if the client leaves. */
    loop_fn *abandon;
    void *abandon_context;
    loop_fn *release; /* see exchange_on_end() */
    void *release_context;

    /* These are for page_reply.h. */
    result_page *page;
    size_t page_memory;
    struct page_reply *page_reply;
    task *task;         /* while this is out, the server touches neither reply nor headers */
    loop_fn *when_sent; /* the server empties `reply` once that has gone, and calls this with the
                           exchange */

    /* These are the server's. A header that is absent is "". */
    const char *(*header)(const exchange *exchange, const char *name);
    void (*has_more)(exchange *exchange);
    /* Counts its `page_memory`. If there is no room, it answers the exchange and gives false.
     */
    bool (*make_room)(exchange *exchange);
};

typedef void exchange_fn(exchange *exchange);

/* The value is ASCII without line breaks, and outlives the exchange or is in its arena. */
void exchange_add_header(exchange *exchange, const char *name, const char *value);

/* Has `release` called when the exchange has ended, in whatever way. */
void exchange_on_end(exchange *exchange, loop_fn *release, void *context);

void exchange_drop_page(exchange *exchange);

/* For the server: frees what the protocol has left. No task may be out. */
void exchange_clear(exchange *exchange);

/* Sets the status and type. The functions below then ignore theirs, and take a type of NULL. */
void exchange_begin(exchange *exchange, unsigned status, const char *content_type);

/* Forgets the status, the headers and all that has been written. False if some has been flushed. */
bool exchange_take_back(exchange *exchange);

/* Sends the rest of a reply that has been flushed, and closes so that the client sees a failure. */
void exchange_break_off(exchange *exchange);

/* Sends what has been written to `reply`. The exchange is not to be used afterwards. */
void exchange_finish(exchange *exchange, unsigned status, const char *content_type);

/* Sends the headers and what has been written so far, with status 200. The exchange goes on. */
void exchange_flush(exchange *exchange, const char *content_type);

/* As exchange_finish(), with one line of plain text. */
void exchange_say(exchange *exchange, unsigned status, const char *format, ...) G_GNUC_PRINTF(3, 4);

/* The same, and says to try again after `wait`, or a second. */
void exchange_postpone(exchange *exchange, unsigned status, milliseconds wait, const char *reason);

/* A cookie's value as it was sent; or NULL. */
const char *exchange_cookie(const exchange *exchange, const char *name);

/* Whether the body has one of these space-separated media types. */
bool exchange_has_type(const exchange *exchange, const char *types);

/* The charset that the body's type names, or NULL. */
const char *exchange_charset(const exchange *exchange);

/* Adds the parameters in the address, and in the body of a POST. */
void exchange_read_form(const exchange *exchange, parameters *given);

/* Says which sources are missing from the page, in the place of any earlier page's word. */
void exchange_add_state_headers(exchange *exchange, const result_page *page);

/* Such as https://example.org/oai/NAME. `name` may be "". */
const char *exchange_url(const exchange *exchange, const char *service, const char *name);

/* The address of a database, and that of the resolver for links. */
const char *exchange_database_url(const exchange *exchange, const database_settings *database);
link_resolver exchange_resolver(const exchange *exchange, const database_settings *database);
