#include "gateway/frontends/api/problem.h"

#include "base/text/text.h"
#include "gateway/frontends/api/request.h"
#include "gateway/frontends/list_json.h"

#include <microhttpd.h>
#include <yaz/diagsrw.h>

/* A reason may quote what the client has sent. */
enum { LONGEST_TEXT = 2000 };

static const char *shortened(arena *arena, const char *text)
{
    const char *clean = text_repair(arena, text, NULL);
    return clean ? arena_strndup(arena, clean, text_cut(clean, strlen(clean), LONGEST_TEXT)) : NULL;
}

static json_t *new_document(arena *arena, const char *type, const char *title, unsigned status,
                            const char *reason)
{
    return json_pack("{s:s, s:s, s:i, s:s}", "type", type, "title", title, "status", (int)status,
                     "detail", shortened(arena, reason));
}

/* It takes the document over. */
static void send_document(exchange *exchange, unsigned status, json_t *document)
{
    g_string_truncate(exchange->http->reply, 0);
    api_write_document(exchange, document);
    http_message_finish(exchange->http, status, "application/problem+json");
}

void problem_send_status(exchange *exchange, unsigned status, const char *reason)
{
    send_document(exchange, status,
                  new_document(exchange->arena, "about:blank", MHD_get_reason_phrase_for(status),
                               status, reason));
}

static bool is_about_parameter(const diag *problem)
{
    return problem->code >= DIAG_PARAMETER_VALUE && problem->code <= DIAG_PARAMETER;
}

/* 503 is kept for what may work if it is asked again. */
static unsigned status_of(const diag *problem)
{
    if (problem->code == DIAG_DATABASE)
        return HTTP_NOT_FOUND;
    bool would_recur = diag_is_about_request(problem) || is_about_parameter(problem) ||
                       problem->code == DIAG_NO_RESULT_SET ||
                       problem->code == DIAG_SET_COMBINATION ||
                       problem->code == DIAG_TOO_MANY_RECORDS;
    return would_recur ? HTTP_BAD_REQUEST : HTTP_UNAVAILABLE;
}

static json_t *document_of(arena *arena, const diag *problem, unsigned status)
{
    json_t *document =
        new_document(arena, arena_printf(arena, "info:srw/diagnostic/1/%d", problem->code),
                     yaz_diag_srw_str((int)problem->code), status, problem->reason);
    if (is_about_parameter(problem) && problem->details)
        json_object_set_new(document, "parameter", json_string(shortened(arena, problem->details)));
    return document;
}

void problem_send(exchange *exchange, const diag *problem)
{
    unsigned status = status_of(problem);
    send_document(exchange, status, document_of(exchange->arena, problem, status));
}

/* A source may say that it has no such database, which is no fault of this client's. */
void problem_send_page(exchange *exchange, const result_page *page)
{
    const diag *problem = page->problems->pdata[0];
    unsigned status = problem->code == DIAG_DATABASE || is_about_parameter(problem)
                          ? HTTP_UNAVAILABLE
                          : status_of(problem);
    json_t *document = document_of(exchange->arena, problem, status);
    json_object_set_new(document, "sources", list_json_sources(page->reports));
    exchange_add_state_headers(exchange, page);
    send_document(exchange, status, document);
}
