/* The search page. While sources are still being waited for, it is sent in parts. Each part is a
 * preview, which the stylesheet shows in the place of the one before, so no script is needed. */
#include "base/text/form.h"
#include "gateway/frontends/narrowing.h"
#include "gateway/frontends/page_reply.h"
#include "gateway/frontends/web/causes.h"
#include "gateway/frontends/web/facet_values.h"
#include "gateway/frontends/web/hit_file.h"
#include "gateway/frontends/web/hit_values.h"
#include "gateway/frontends/web/pages.h"
#include "gateway/frontends/web/source_values.h"

#include <string.h>

enum { FIRST_PREVIEW_AFTER = 400, PREVIEW_INTERVAL = 250, MOST_PREVIEWS = 40, PAGES_AROUND = 2 };

typedef struct {
    search_form form;
    pending_search *pending;
    timer *preview_timer;
    json_t *shown; /* The values of the last preview. */
    size_t previews;
} search_call;

static void show_preview(void *context)
{
    search_call *call = context;
    exchange *exchange = call->form.exchange;
    g_auto(search_progress) seen = call->pending->progress(call->pending, HITS_IN_PAGE);
    json_t *hits = json_array();
    for (guint i = 0; i < seen.records->len; i++) {
        hit_view view = hit_view_of_record(seen.records->pdata[i]);
        json_array_append_new(hits, hit_values_brief(exchange, &view));
    }
    json_auto_t *values = json_pack(
        "{s:o, s:o}", "sources", source_values(exchange, seen.reports, seen.awaited), "hits", hits);
    if (seen.reports->len > 0 && !json_equal(call->shown, values)) {
        json_decref(call->shown);
        call->shown = json_deep_copy(values);
        call->previews++;
        site_render(exchange, "preview", json_incref(values));
        http_message_flush(exchange->http, HTML_TYPE);
    }
    if (call->previews < MOST_PREVIEWS)
        timer_start(call->preview_timer, PREVIEW_INTERVAL);
}

static const char *count_text(const search_form *form, size_t count)
{
    return arena_printf(form->given.arena, "%zu", count);
}

static json_t *paging_values(const search_form *form, const result_page *page)
{
    size_t total = page->total;
    size_t next = form->start + (page->hits->len > 0 ? page->hits->len : HITS_IN_PAGE);
    size_t present = (form->start + HITS_IN_PAGE - 1) / HITS_IN_PAGE;
    size_t last = MIN((total + HITS_IN_PAGE - 1) / HITS_IN_PAGE, present + PAGES_AROUND);
    json_t *pages = json_array();
    for (size_t number = present - MIN(present - 1, PAGES_AROUND);
         number <= last && total > HITS_IN_PAGE; number++)
        json_array_append_new(
            pages, json_pack("{s:I, s:s, s:b}", "number", (json_int_t)number, "link",
                             search_form_page_link(form, "/", (number - 1) * HITS_IN_PAGE + 1),
                             "is_chosen", number == present));
    return json_pack(
        "{s:o, s:s?, s:s?}", "pages", pages, "previous",
        form->start > 1
            ? search_form_page_link(form, "/", form->start - MIN(form->start - 1, HITS_IN_PAGE))
            : NULL,
        "next", next <= total ? search_form_page_link(form, "/", next) : NULL);
}

/* A work's editions are exported all together. */
static json_t *export_values(const search_form *form, const result_page *page)
{
    g_autoptr(GString) feed =
        g_string_new(exchange_url(form->exchange, "feed", form->searched->name));
    form_add_to_address(feed, "query",
                        page->correction.is_applied ? page->correction.query : form->cql);
    form_add_to_address(feed, WITHOUT_KEY, search_form_left_out(form));
    json_t *links = json_pack("{s:s}", "feed", feed->str);
    const char *start = form->work || form->start == 1 ? "" : count_text(form, form->start);
    const char *count = form->work ? count_text(form, page->total) : "";
    for (const char *const *format = hit_file_formats; *format; format++)
        json_object_set_new(links, *format,
                            json_string(search_form_link(form, "/export", "start", start, "count",
                                                         count, "format", *format, NULL)));
    return links;
}

static json_t *list_hits(const search_form *form, const result_page *page)
{
    json_t *hits = json_array();
    for (guint i = 0; i < page->hits->len; i++) {
        if (!page->hits->pdata[i])
            continue;
        g_auto(hit_view) view = hit_view_new(page->hits->pdata[i], page->start + i);
        json_t *values = hit_values(form, &view);
        json_object_set_new(values, "editions",
                            hit_values_editions(form, page, result_page_work(page, i)));
        json_array_append_new(hits, values);
    }
    return hits;
}

/* The count names works and editions only if their numbers differ. */
static json_t *grouping_values(const search_form *form, const result_page *page)
{
    bool differ = !form->work && page->total < page->hit_total;
    bool has_ungrouped = page->grouped > 0 && !result_page_is_all_grouped(page);
    bool is_past_grouping =
        page->start + page->hits->len + page->hit_total - page->total > page->grouped + 1;
    bool warns = has_ungrouped && (form->work || is_past_grouping);
    return json_pack("{s:o?, s:b, s:b, s:o?}", "edition_total",
                     differ ? json_integer((json_int_t)page->hit_total) : NULL,
                     "has_exact_editions", page->has_all_holders, "counts_editions",
                     differ || has_ungrouped, "grouped",
                     warns ? json_integer((json_int_t)page->grouped) : NULL);
}

static bool has_failed_source(const result_page *page)
{
    for (guint i = 0; i < page->reports->len; i++)
        if (((const source_report *)page->reports->pdata[i])->state > SOURCE_UNSUPPORTED)
            return true;
    return false;
}

/* To a program, a source that has failed while the others found nothing is an error. A reader is
 * told just that. */
static json_t *shortfall_values(const search_form *form, const result_page *page)
{
    const exchange *exchange = form->exchange;
    bool has_fault = page->problems->len > 0 && !result_page_has_found_nothing(page);
    bool is_complete = result_page_is_complete(page);
    bool may_lack_holders = form->searched->matches && page->reports->len > 1 &&
                            !(page->has_all_holders && is_complete);
    return json_pack(
        "{s:s, s:s?, s:b, s:b, s:b, s:s?}", "shortfalls", causes_in_one_text(exchange, page),
        "fault", has_fault ? cause_of_failure(exchange, page) : NULL, "is_complete", is_complete,
        "may_lack_holders", may_lack_holders, "is_rerun", page->set.rerun, "again",
        has_failed_source(page) ? search_form_link(form, "/", "list", "", "work", "", NULL) : NULL);
}

static json_t *page_values(const search_form *form, const result_page *page)
{
    json_t *values =
        json_pack("{s:o, s:I, s:I, s:I, s:b, s:o}", "hits", list_hits(form, page), "first",
                  (json_int_t)page->start, "last", (json_int_t)(page->start + page->hits->len - 1),
                  "total", (json_int_t)page->total, "is_exact", page->is_exact, "sources",
                  source_values(form->exchange, page->reports, NULL));
    json_object_update_new(values, facet_values(form, page));
    json_object_update_new(values, shortfall_values(form, page));
    json_object_update_new(values, paging_values(form, page));
    json_object_update_new(values, grouping_values(form, page));
    json_object_update_new(values, export_values(form, page));
    return values;
}

/* This is no part of results.html, so that a library's own copy of that cannot leave it out. The
 * link leads to the list that is not shown. */
static void show_correction(const search_form *form, const page_correction *correction)
{
    const char *link = search_form_link(form, "/", "work", "", "correct",
                                        correction->is_applied ? "no" : correction->changes, NULL);
    site_render(form->exchange, "correction",
                json_pack("{s:b, s:b, s:s, s:s, s:s}", "is_applied", correction->is_applied,
                          "is_new", !form->correction, "meant",
                          search_form_words(form, correction->changes), "as_typed",
                          search_form_words(form, NULL), "link", link));
}

static bool write_results(void *context)
{
    search_call *call = context;
    exchange *exchange = call->form.exchange;
    if (exchange->page->correction.changes)
        show_correction(&call->form, &exchange->page->correction);
    search_form_keep_correction(&call->form, exchange->page);
    json_t *values = form_values(&call->form);
    json_object_update_new(values, form_choices(&call->form));
    json_object_update_new(values, page_values(&call->form, exchange->page));
    site_render(exchange, "results", values);
    return false;
}

static void stop_previews(search_call *call)
{
    timer_free(call->preview_timer);
    json_decref(call->shown);
}

static void on_page(void *context, const result_page *page)
{
    search_call *call = context;
    stop_previews(call);
    search_form_count(&call->form, PROTOCOL_PAGE, page);
    http_message_begin(call->form.exchange->http, HTTP_OK, HTML_TYPE);
    page_reply_write(call->form.exchange, page, (page_writer){write_results, NULL, call, false});
}

static void cancel_search(void *context)
{
    search_call *call = context;
    stop_previews(call);
    call->pending->cancel(call->pending);
}

void search_page_serve(exchange *exchange)
{
    search_call *call = arena_memdup(
        exchange->arena, &(search_call){.form = search_form_read(exchange)}, sizeof *call);
    search_form *form = &call->form;
    if (!form->cql && !form->problem) {
        site_reply(exchange, HTTP_OK, "home", form_values(form));
        return;
    }
    search_form_name_list(form);
    json_t *values = form_values(form);
    json_object_set_new(values, "here", json_string(search_form_page_link(form, "/", form->start)));
    site_render(exchange, "search", values);
    search_request asked = {.start = form->start, .count = HITS_IN_PAGE};
    search_form_ask_for_facets(form, FACET_VALUES, &asked);
    call->pending = search_form_ask(form, asked, on_page, call);
    if (!call->pending) {
        site_reply(exchange, HTTP_BAD_REQUEST, "results",
                   json_pack("{s:o}", "fault", site_text(form_fault(form))));
        return;
    }
    call->preview_timer = timer_new(exchange->services->loop, show_preview, call);
    timer_start(call->preview_timer, FIRST_PREVIEW_AFTER);
    http_message_wait(exchange->http, cancel_search, call);
}
