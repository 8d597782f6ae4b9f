/* Scan: lists the terms of an index around the client's term. */
#include "gateway/frontends/z3950/scan.h"
#include "gateway/frontends/z3950/services.h"
#include "gateway/frontends/z3950/shortfall.h"

static void on_page(void *context, const result_page *page)
{
    z_operation *operation = context;
    Z_ScanResponse *reply = operation->reply->u.scanResponse;
    operation->pending = NULL;
    z_write_scan(&operation->writer, page,
                 (size_t)*operation->request->u.scanRequest->numberOfTermsRequested,
                 operation->client->message_size, reply);
    if (page->problems->len > 0)
        z_operation_note_failure(operation, page->problems->pdata[0]);
    else
        reply->otherInfo = z_shortfall_as_text(
            &operation->writer, arena_take(operation->arena, result_page_shortfall(page)));
    z_operation_answer(operation);
}

static bool begin_scan(z_operation *operation, const Z_ScanRequest *asked)
{
    if (!z_operation_read_databases(operation, asked->databaseNames, asked->num_databaseNames))
        return false;
    rpn_reader reader = z_operation_reader(operation);
    search_request request = z_operation_search_request(operation);
    do {
        operation->query = z_read_scan(asked, &reader, &request, &operation->problem);
    } while (operation->charset.guess_has_failed &&
             term_charset_guess_again(&operation->charset, &operation->problem));
    if (!operation->query)
        return false;
    size_t memory = search_request_scan_memory(&request, &operation->caller.config->limits);
    if (!request_quota_set_reply_size(&operation->quota, memory, false))
        return diag_fail(&operation->problem, DIAG_UNAVAILABLE, NULL, NO_BUFFERS);
    operation->pending = searcher_scan(z_operation_searcher(operation), &request, on_page,
                                       operation, &operation->problem);
    return operation->pending;
}

void z_scan_serve(z_operation *operation)
{
    const Z_ScanRequest *asked = operation->request->u.scanRequest;
    Z_ScanResponse *reply = z_operation_begin_reply(operation, Z_APDU_scanResponse)->u.scanResponse;
    reply->referenceId = asked->referenceId;
    if (!operation->problem && begin_scan(operation, asked))
        return;
    z_write_scan_failure(&operation->writer, operation->problem, reply);
    z_operation_note_failure(operation, operation->problem);
    z_operation_answer(operation);
}
