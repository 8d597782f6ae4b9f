/* What an HTTP front end is given for one request: the message, who is calling, and the services.
 */
#pragma once

#include "base/text/translation.h"
#include "gateway/config/kept_sites.h"
#include "gateway/frontends/services.h"
#include "gateway/http/message.h"
#include "gateway/search/holders/holder_search.h"

typedef struct exchange {
    http_message *http;
    caller caller;
    const services *services;

    arena *arena;     /* The message's. */
    const char *path; /* It is decoded, and has no slash at its end. */
    const char *name; /* What follows the front end's own part of the path, decoded; or "". */
    const translation *language; /* The reader's. It is NULL unless the route has pages. */

    const kept_site *kept_sites; /* Those whose copies the caller may see; or NULL. */

    /* Why the caller is not to be served, or NULL. Only SRU is handed such a request. */
    const char *refusal;
    unsigned refusal_status;

    http_callback release; /* See exchange_on_end(). */
    result_page *page;     /* The page that the reply is being written from: see page_reply.h. */
    struct page_reply *page_reply;
    GSList *source_lists; /* See exchange_part_of_database(). */
} exchange;

/* Serves a request. It finishes the message, at once or later. */
typedef void exchange_fn(exchange *exchange);

/* Has `release` called when the request has ended, in whatever way. */
void exchange_on_end(exchange *exchange, loop_fn *release, void *context);

/* Says that the reply waits for that search, which is cancelled if the client leaves. */
void exchange_wait_for(exchange *exchange, pending_search *search);

/* Does the same for the check of the credentials. */
void exchange_wait_for_auth(exchange *exchange, auth_attempt *attempt);

/* Starts a task in the caller's turn, as the message's `task`. `done` must set that to NULL. */
void exchange_start_task(exchange *exchange, size_t size, step_fn *step, loop_fn *done,
                         void *context);

/* Counts the search for the metrics and the access log, unless the page goes on with an earlier
 * one. The texts of `search` must last as long as the exchange. */
void exchange_count_search(exchange *exchange, counted_search search, const result_page *page);

/* Gives a copy of the database that has only those sources. It takes the array over, and both last
 * as long as the exchange. */
database_settings *exchange_part_of_database(exchange *exchange, const database_settings *database,
                                             GPtrArray *sources);

/* For a search of that database's holders, on behalf of the caller. */
holder_search_spec exchange_holder_spec(const exchange *exchange,
                                        const database_settings *database);

/* Frees what the front end has left. No task may be out. */
void exchange_clear(exchange *exchange);

/* Sets the headers that say which sources are missing from the page, and whether it is a rerun. */
void exchange_add_state_headers(exchange *exchange, const result_page *page);

/* What stands before the gateway's own paths: "", or the path of its public-url. */
const char *exchange_root(const exchange *exchange);

/* An address such as https://example.org/oai/NAME, where "oai" is the front end. `name` may be "".
 */
const char *exchange_url(const exchange *exchange, const char *front_end, const char *name);

/* The database's SRU address. */
const char *exchange_database_url(const exchange *exchange, const database_settings *database);

/* The resolver that the database's OpenURL links lead to. */
link_resolver exchange_resolver(const exchange *exchange, const database_settings *database);
