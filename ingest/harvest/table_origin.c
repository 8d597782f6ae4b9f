/* A mapped SQL table as an origin. All its ids are listed at the start, and a token is the last id
 * that has been read. */
#include "backends/sql/address.h"
#include "backends/table/rows.h"
#include "base/error.h"
#include "base/io/log.h"
#include "base/timestamp.h"
#include "ingest/harvest/origin.h"
#include "records/charset_doubt.h"

enum { ROWS_IN_PAGE = 1000 };

typedef struct {
    origin origin;
    origin_options options;
    db *db;
    table_layout *layout;
    GPtrArray *ids;
    guint next;             /* The index of the next id to read. */
    bool has_warned;        /* It has logged a doubt about the charset. */
    size_t rows_without_id; /* These have yet to be reported as skipped. */
} table_origin;

static db_limit limit_of(const table_origin *self)
{
    return db_limit_in(self->options.settings->timeout, self->options.cancelled);
}

static bool list_ids(table_origin *self, GError **error)
{
    const char *id = self->layout->shape.id.sql;
    g_autofree char *sql =
        g_strdup_printf("SELECT %s FROM %s ORDER BY %s", id, self->layout->from, id);
    db_start(self->db, sql, NULL, 0);
    while (db_next(self->db)) {
        const char *text = db_text(self->db, 0);
        self->rows_without_id += !text || !*text;
        if (text && *text &&
            (self->ids->len == 0 || !g_str_equal(text, self->ids->pdata[self->ids->len - 1])))
            g_ptr_array_add(self->ids, arena_strdup(self->options.arena, text));
    }
    return db_finish(self->db, error);
}

static harvested_record read_record(arena *arena, const char *id, const fetched_record *row)
{
    g_autoptr(GError) fault = NULL;
    harvested_record given = {
        .identifier = arena_strdup(arena, row->original.id ? row->original.id : id), .sets = ""};
    given.record = row->fault ? NULL : record_read(&row->original, &fault);
    given.fault = arena_strdup(arena, fault ? fault->message : row->fault);
    return given;
}

static void check_charset(table_origin *self, arena *arena, harvested_record *given)
{
    charset_doubt doubt = charset_doubt_of(given->record);
    if (doubt.rating == CHARSET_WRONG) {
        given->fault = arena_printf(arena, "%s; " CHARSET_SETTING_ADVICE, doubt.why);
        g_clear_pointer(&given->record, record_free);
    } else if (doubt.why && !self->has_warned) {
        self->has_warned = true;
        log_line("source \"%s\": check row %s: %s; if its text is wrong, " CHARSET_SETTING_ADVICE,
                 self->options.settings->table->name, given->identifier, doubt.why);
    }
}

static bool read_page(origin *origin, const harvest_position *at, harvest_page *page,
                      GError **error)
{
    table_origin *self = (table_origin *)origin;
    /* A token before any page has been read is from an interrupted run. If its row has gone since,
     * the list is read from its start. */
    if (!at->token)
        self->next = 0;
    else if (self->next == 0 &&
             g_ptr_array_find_with_equal_func(self->ids, at->token, g_str_equal, &self->next))
        self->next++;
    size_t count = MIN(self->ids->len - self->next, ROWS_IN_PAGE);
    char *const *ids = (char *const *)self->ids->pdata + self->next;
    g_auto(batch) rows = batch_empty();
    bool is_read = db_begin(self->db, limit_of(self), error) &&
                   rows_fetch(self->db, self->layout, ids, count, &rows, NULL, error);
    db_end(self->db);
    for (size_t i = 0; is_read && i < count; i++) {
        harvested_record given =
            read_record(page->arena, ids[i], &g_array_index(rows.records, fetched_record, i));
        if (given.record)
            check_charset(self, page->arena, &given);
        g_array_append_val(page->records, given);
    }
    for (; self->rows_without_id > 0; self->rows_without_id--)
        g_array_append_vals(page->records, &(harvested_record){0}, 1);
    self->next += count;
    page->token = self->next < self->ids->len ? arena_strdup(page->arena, ids[count - 1]) : NULL;
    page->announced = self->ids->len;
    page->repairs = rows.repairs;
    return is_read;
}

static void close_table(origin *origin)
{
    table_origin *self = (table_origin *)origin;
    g_clear_pointer(&self->layout, table_layout_free);
    g_clear_pointer(&self->db, db_close);
    g_ptr_array_unref(self->ids);
}

origin *origin_open_table(const origin_options *options, GError **error)
{
    const source_settings *table = options->settings->table;
    table_origin *self = arena_array(options->arena, table_origin, 1);
    *self = (table_origin){.origin = {.selection = "",
                                      .parts = 1,
                                      .deletions = DELETIONS_BY_ABSENCE,
                                      .read = read_page,
                                      .close = close_table},
                           .options = *options,
                           .ids = g_ptr_array_sized_new(ROWS_IN_PAGE)};
    db_address address = sql_address_of(table);
    self->db = db_open(&address, limit_of(self), error);
    if (self->db && db_begin(self->db, limit_of(self), error))
        self->layout = table_layout_new(self->db, table, error);
    if (self->layout && list_ids(self, error)) {
        db_end(self->db);
        return &self->origin;
    }
    close_table(&self->origin);
    return NULL;
}
