/* One request of a client, from its decoding until its reply has been sent. A service reads the
 * request, waits for what it needs, fills in the reply and calls z_operation_answer(). */
#pragma once

#include "cql/from_rpn.h"
#include "gateway/frontends/z3950/client.h"
#include "gateway/frontends/z3950/databases.h"
#include "gateway/frontends/z3950/diagnostics.h"
#include "gateway/frontends/z3950/settings.h"
#include "gateway/frontends/z3950/term_charset.h"

typedef struct {
    const char *bytes; /* They are valid only during the call. */
    int length;        /* It is 0 if nothing is to be sent. */
    bool is_last;      /* The session ends with it. */
} z_answer;

typedef struct {
    /* It is called later, from the loop, and may end the operation. */
    void (*answered)(void *context, const z_answer *answer);
    loop_fn *close_now; /* see request_quota */
    void *context;
} z_operation_owner;

typedef struct {
    z_settings settings;
    z_client *client;
    z_operation_owner owner;
    arena *arena;
    request_quota quota;
    client_address address;
    caller caller; /* It is set before a service is called. */

    ODR decoder;
    const Z_APDU *request;
    size_t request_size;
    term_charset charset;
    z_writer writer; /* Its ODR holds the reply. */
    Z_APDU *reply;   /* or NULL */
    z_answer answer;

    /* What it waits for is cancelled if the client leaves. A callback must set it to NULL. */
    auth_attempt *attempt;
    pending_search *pending;
    task *task;

    /* It owns these, and each may be NULL or empty. */
    diag *problem; /* If it is set before the service is called, the request is to be refused. */
    cql_query *query;
    result_page *page;
    z_databases databases;

    /* These are for the access log. */
    const char *method;
    const char *path;
    unsigned status;
    logged_search search;
    milliseconds began;
} z_operation;

z_operation *z_operation_new(const z_settings *settings, quotas *quotas, z_client *client,
                             z_operation_owner owner);

/* Frees all but what the log needs, while the reply waits for the client to read it. */
void z_operation_await_sending(z_operation *operation);

/* Cancels what it waits for, logs it and frees it. */
void z_operation_end(z_operation *operation, request_counts *counts, bool is_answered);

/* Begins the reply, with YAZ's defaults for that kind of message. */
Z_APDU *z_operation_begin_reply(z_operation *operation, int which);

/* Has the reply encoded and sent. */
void z_operation_answer(z_operation *operation);

/* Answers with a Close, which ends the session. */
void z_operation_close(z_operation *operation, int reason, const char *text);
Z_APDU *z_close_new(ODR odr, int reason, const char *text);

/* Notes for the log that the reply is that diagnostic. */
void z_operation_note_failure(z_operation *operation, const diag *problem);

/* These set `databases`, or else `problem`. The first takes the names as a request has them. */
bool z_operation_read_databases(z_operation *operation, char *const *names, int count);
bool z_operation_find_databases(z_operation *operation, const char *const *names);

/* Gives the client's result set of that name, or NULL and a diagnostic. */
named_set *z_operation_find_set(z_operation *operation, const char *name, diag **problem);

/* Reads terms in the client's character set. Its context is the operation, and it finds no sets. */
rpn_reader z_operation_reader(z_operation *operation);

/* A request for the operation's query in its databases. It asks for the count alone. */
search_request z_operation_search_request(const z_operation *operation);

/* Starts a task in the caller's turn, and sets `task`. */
void z_operation_start_task(z_operation *operation, task_spec spec);

void z_operation_drop_page(z_operation *operation);

static inline searcher *z_operation_searcher(const z_operation *operation)
{
    return operation->settings.services->searcher;
}
