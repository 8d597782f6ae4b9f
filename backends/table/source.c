/* The back end for somebody's table or view, which is only ever read. A search lists the ids of its
 * hits (hits.c), and each fetch reads the rows with some of those ids (rows.c). */
#include "backends/store/backend.h"
#include "backends/table/backend.h"
#include "backends/table/hits.h"
#include "base/error.h"
#include "base/text/unfold.h"
#include "cql/keywords.h"
#include "store/store.h"

typedef struct {
    sql_source sql;
    table_layout *layout; /* NULL until the database has been reached; set atomically */
} table_source;

/* The database is first opened as somebody else's, so that it is left alone if it has no store. */
static const char *find_restriction(const source_settings *settings, arena *arena)
{
    const char *table = table_settings_of(settings)->table.name;
    if (!table || !sql_may_be_table_of_store(settings->url, table))
        return NULL;
    db_address address = sql_address_of(settings);
    db_limit limit = restriction_time_limit(settings);
    g_autoptr(db) db = db_open(&address, limit, NULL);
    bool has_store = db && db_begin(db, limit, NULL) && store_is_in(db);
    g_clear_pointer(&db, db_close);
    return has_store ? restriction_find(settings, arena) : NULL;
}

/* The database may have been out of reach when the config was read. */
static bool check_restriction(const source_settings *settings, GError **error)
{
    g_autoptr(arena) scratch = arena_new();
    return !settings->store_owner || !find_restriction(settings, scratch) ||
           error_fail(error, RESTRICTION_NOT_SEEN);
}

/* Makes the layout when the database is first reached. Several workers may do that at once. */
static bool inspect(void *context, db *db, GError **error)
{
    table_source *self = context;
    if (g_atomic_pointer_get(&self->layout))
        return true;
    if (!check_restriction(self->sql.source.settings, error))
        return false;
    table_layout *layout = table_layout_new(db, self->sql.source.settings, error);
    if (layout && !g_atomic_pointer_compare_and_exchange(&self->layout, NULL, layout))
        table_layout_free(layout);
    return g_atomic_pointer_get(&self->layout) && !*error;
}

static bool fill_batch(void *context, db *db, GError **error)
{
    sql_job *job = context;
    sql_job_reset(job);
    table_source *self = (table_source *)job->search->cursor.source;
    if (!inspect(self, db, error))
        return false;
    const table_layout *layout = g_atomic_pointer_get(&self->layout);
    const sql_hits *found = &job->found;
    size_t last = job->start - 1 + job->count;
    bool was_listed_before = found->ids;
    if ((!found->ids || found->ids->len < MIN(last, found->hits)) &&
        !table_list_hits(job, db, layout, error))
        return false;

    job->batch.hits = found->hits;
    job->batch.order = job->search->order.count > 0 ? ORDER_EXACT : ORDER_OWN;
    last = MIN(last, found->ids->len);
    for (size_t count; (count = sql_job_next_count(job, last)) > 0;)
        if (!table_fetch_hits(job, db, layout, count, was_listed_before, error))
            return false;
    return true;
}

static bool answer(sql_job *job, db_limit limit, GError **error)
{
    const table_source *self = (table_source *)job->search->cursor.source;
    return db_pool_read(self->sql.pool, limit, fill_batch, job, error);
}

/* The "and" of a query may or may not be a word of the title. */
static const condition *test_title(arena *arena, const cql_query *query)
{
    g_autoptr(query_keywords) wanted = query_keywords_of(query, NULL);
    if (wanted->title_count == 0)
        return NULL;
    g_autoptr(GString) without_and = g_string_new(wanted->titles[0].typed);
    condition test = *condition_for_words(arena, FIELD_BIT(TITLE), without_and->str, false);
    if (g_string_replace(without_and, " and ", " ", 0) > 0)
        test.pattern = cql_pattern_either(
            arena, &test.pattern,
            &condition_for_words(arena, test.fields, without_and->str, false)->pattern);
    return arena_memdup(arena, &test, sizeof test);
}

static cursor *translate(source *source, const source_query *asked, diag **problem)
{
    if (asked->is_scan) {
        diag_set(problem, DIAG_QUERY_FEATURE, NULL, "a table has no lists of terms to scan");
        return NULL;
    }
    sql_search *search = sql_search_new(source, asked);
    condition_scope scope = table_scope(table_settings_of(source->settings));
    scope.forms = asked->forms;
    search->condition = condition_of(search->arena, asked->query, scope, problem);
    search->title = asked->order.count == 0 ? test_title(search->arena, asked->query) : NULL;
    const table_layout *layout = g_atomic_pointer_get(&((table_source *)source)->layout);
    if (!search->condition) {
        sql_release(&search->cursor);
        return NULL;
    }
    return sql_search_finish(
        search, layout ? table_show_search(search, layout)
                       : g_strdup("-- It is written when the database has been reached."));
}

static void close_table(source *source)
{
    table_source *self = (table_source *)source;
    sql_source_clear(&self->sql);
    g_clear_pointer(&self->layout, table_layout_free);
    g_free(self);
}

static source *open_table(const source_settings *settings, loop *loop, GError **error)
{
    if (!table_settings_check(table_settings_of(settings), error))
        return NULL;
    unfold_prepare();
    table_source *self = g_new0(table_source, 1);
    self->sql = (sql_source){.source = {.backend = &backend_table, .settings = settings},
                             .pool = db_pool_new(sql_address_of(settings)),
                             .workers = workers_new_interruptible(
                                 loop, settings->connections, source_interrupt_after(settings), 0),
                             .answer = answer};
    GError *fault = NULL;
    if (db_pool_read(self->sql.pool, sql_source_opening_limit(&self->sql), inspect, self, &fault) ||
        sql_source_opens_despite(&self->sql, fault, false, error))
        return &self->sql.source;
    close_table(&self->sql.source);
    return NULL;
}

const backend backend_table = {
    .name = "table",
    .language = "sql",
    .config = &table_config,
    .doubts_charset = true,
    .fetches_cheaply = true,
    .open = open_table,
    .close = close_table,
    .translate = translate,
    .fetch = sql_submit,
    .cancel = sql_cancel,
    .release = sql_release,
    .usage = sql_usage,
    .find_restriction = find_restriction,
};
