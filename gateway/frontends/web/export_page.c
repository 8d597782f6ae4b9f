/* /export: any number of hits as one file. It is fetched and sent a page at a time. */
#include "base/text/text.h"
#include "gateway/frontends/page_reply.h"
#include "gateway/frontends/web/causes.h"
#include "gateway/frontends/web/hit_file.h"
#include "gateway/frontends/web/pages.h"
#include "gateway/search/page_series.h"

typedef struct {
    search_form form;
    hit_file *file;
    page_series *pages;
    guint next;    /* The index of the next hit to write, in the present page. */
    bool is_rerun; /* The list that the reader has been shown is gone. */
} export_call;

static void stop_searching(void *context)
{
    g_clear_pointer(&((export_call *)context)->pages, page_series_free);
}

static void clear_call(void *context)
{
    stop_searching(context);
    hit_file_free(((export_call *)context)->file);
}

static bool write_next(void *context)
{
    export_call *call = context;
    const GPtrArray *hits = call->form.exchange->page->hits;
    const hit *hit = call->next < hits->len ? hits->pdata[call->next++] : NULL;
    if (hit)
        hit_file_add(call->file, hit);
    return call->next < hits->len;
}

static void note_correction(const export_call *call, const page_correction *correction)
{
    const search_form *form = &call->form;
    if (correction->is_applied)
        hit_file_note(call->file,
                      translate_format(form->exchange->arena, form->exchange->language,
                                       "These are the hits for \"%s\", a correction of \"%s\".",
                                       search_form_words(form, correction->changes),
                                       search_form_words(form, NULL)));
}

static void note_shortfalls(const export_call *call, const result_page *page)
{
    const exchange *exchange = call->form.exchange;
    if (call->is_rerun)
        hit_file_note(call->file, translate(exchange->language,
                                            "The list has been made again, so this page may repeat "
                                            "or leave out hits of the pages before it."));
    if (result_page_is_complete(page))
        return;
    hit_file_note(call->file, translate_format(exchange->arena, exchange->language,
                                               "This list is incomplete. %s",
                                               causes_in_one_text(exchange, page)));
}

static void send_refusal(exchange *exchange, unsigned status, const char *cause)
{
    site_reply_message(exchange, status, translate(exchange->language, "Nothing was exported"),
                       cause);
}

static void on_written(void *context)
{
    export_call *call = context;
    exchange *exchange = call->form.exchange;
    if (page_series_has_more(call->pages)) {
        http_message_wait(exchange->http, stop_searching, call);
        page_series_continue(call->pages);
        return;
    }
    note_correction(call, &exchange->page->correction);
    note_shortfalls(call, exchange->page);
    hit_file_end(call->file);
    http_message_finish(exchange->http, HTTP_OK, NULL);
}

/* Once part of the file has been sent, the status can no longer tell of a failure. */
static void report_failure(export_call *call, const result_page *page)
{
    exchange *exchange = call->form.exchange;
    const diag *problem = page->problems->pdata[0];
    const char *fault = cause_of_failure(exchange, page);
    if (http_message_discard_reply(exchange->http)) {
        send_refusal(exchange, diag_is_about_request(problem) ? HTTP_BAD_REQUEST : HTTP_UNAVAILABLE,
                     fault);
        return;
    }
    hit_file_note(call->file, translate_format(exchange->arena, exchange->language,
                                               "The export has failed here. %s", fault));
    http_message_abort(exchange->http);
}

static void on_page(void *context, const result_page *page)
{
    export_call *call = context;
    exchange *exchange = call->form.exchange;
    search_form_count(&call->form, PROTOCOL_EXPORT, page);
    if (page->problems->len > 0) {
        report_failure(call, page);
        return;
    }
    if (!exchange->http->status)
        hit_file_begin(call->file);
    exchange_add_state_headers(exchange, page);
    call->next = 0;
    call->is_rerun |= call->form.list && page->set.rerun;
    page_reply_write(exchange, page, (page_writer){write_next, on_written, call, false});
}

void export_serve(exchange *exchange)
{
    export_call *call = arena_array(exchange->arena, export_call, 1);
    call->form = search_form_read(exchange);
    if (!(call->file = hit_file_new(&call->form)))
        return;
    exchange_on_end(exchange, clear_call, call);

    search_request asked = {.start = call->form.start, .count = HITS_IN_PAGE};
    if (!parameters_read_count(&call->form.given, "count", 0, &asked.count))
        search_form_refuse_parameter(&call->form, "count");
    g_autoptr(diag) problem = NULL;
    g_autoptr(cql_query) query = search_form_fill(&call->form, &asked, &problem);
    call->pages =
        query ? page_series_begin(exchange->services->searcher, &asked, on_page, call, &problem)
              : NULL;
    http_message_wait(exchange->http, stop_searching, call);
    if (call->pages)
        return;
    search_form_refuse(&call->form, problem);
    send_refusal(exchange, HTTP_BAD_REQUEST, form_fault(&call->form));
}
