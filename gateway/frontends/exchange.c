#include "gateway/frontends/exchange.h"

void exchange_on_end(exchange *exchange, loop_fn *release, void *context)
{
    exchange->release = (http_callback){release, context};
}

static void cancel_search(void *context)
{
    pending_search *search = context;
    search->cancel(search);
}

void exchange_wait_for(exchange *exchange, pending_search *search)
{
    http_message_wait(exchange->http, cancel_search, search);
}

static void cancel_attempt(void *attempt)
{
    auth_cancel(attempt);
}

void exchange_wait_for_auth(exchange *exchange, auth_attempt *attempt)
{
    http_message_wait(exchange->http, cancel_attempt, attempt);
}

void exchange_start_task(exchange *exchange, size_t size, step_fn *step, loop_fn *done,
                         void *context)
{
    exchange->http->task =
        task_start(searcher_tasks(exchange->services->searcher),
                   &(task_spec){exchange->caller.name, size, step, done, context});
}

void exchange_count_search(exchange *exchange, counted_search search, const result_page *page)
{
    if (page->set.is_new_search)
        exchange->http->search = usage_counts_add(exchange->services->usage, &search, page);
}

database_settings *exchange_part_of_database(exchange *exchange, const database_settings *database,
                                             GPtrArray *sources)
{
    database_settings *part = arena_memdup(exchange->arena, database, sizeof *database);
    part->sources = sources;
    exchange->source_lists = g_slist_prepend(exchange->source_lists, sources);
    return part;
}

holder_search_spec exchange_holder_spec(const exchange *exchange, const database_settings *database)
{
    return (holder_search_spec){.searcher = exchange->services->searcher,
                                .config = exchange->caller.config,
                                .database = database,
                                .caller = exchange->caller.name};
}

void exchange_clear(exchange *exchange)
{
    g_clear_slist(&exchange->source_lists, (GDestroyNotify)g_ptr_array_unref);
    if (exchange->release.function)
        exchange->release.function(exchange->release.context);
    http_message_release_held(exchange->http);
}

static bool has_silent_holder(const result_page *page)
{
    for (guint i = 0; i < page->hits->len; i++) {
        const hit *each = page->hits->pdata[i];
        for (const possible_holder *one = each ? each->possible_holders : NULL; one;
             one = one->next)
            if (one->doubt == DOUBT_UNANSWERED)
                return true;
    }
    return false;
}

void exchange_add_state_headers(exchange *exchange, const result_page *page)
{
    g_autoptr(GString) missing = g_string_new(NULL);
    for (guint i = 0; i < page->reports->len; i++) {
        const source_report *report = page->reports->pdata[i];
        if (source_report_is_complete(report))
            continue;
        g_string_append(missing, missing->len > 0 ? ", " : "");
        g_string_append_uri_escaped(missing, report->source->name, NULL, false);
        g_string_append_printf(missing, "=%s",
                               report->state == SOURCE_OK ? "partial"
                                                          : source_report_state_name(report));
    }
    /* A proxy must not go on giving this reply when the source is back. */
    if (missing->len > 0 || has_silent_holder(page))
        http_message_set_header(exchange->http, "Cache-Control", "no-store");
    if (missing->len > 0)
        http_message_set_header(exchange->http, "Srugate-Incomplete",
                                arena_strdup(exchange->arena, missing->str));
    if (page->set.rerun)
        http_message_set_header(exchange->http, "Srugate-Rerun", "true");
}

const char *exchange_root(const exchange *exchange)
{
    const char *url = exchange->caller.config->public_url;
    const char *path = url ? strchr(strstr(url, "://") + strlen("://"), '/') : NULL;
    return path ? path : "";
}

const char *exchange_url(const exchange *exchange, const char *front_end, const char *name)
{
    g_autofree char *escaped = g_uri_escape_string(name, NULL, false);
    return arena_printf(exchange->arena, "%s/%s%s%s", exchange->http->base_url, front_end,
                        *name ? "/" : "", escaped);
}

const char *exchange_database_url(const exchange *exchange, const database_settings *database)
{
    return exchange_url(exchange, "sru", database->name);
}

link_resolver exchange_resolver(const exchange *exchange, const database_settings *database)
{
    return config_resolver(exchange->caller.config, database, exchange->arena,
                           exchange->http->base_url);
}
