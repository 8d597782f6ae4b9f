/* A mapped table as an origin. Its ids are listed at the start, and a token is the last one read.
 */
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
    guint next;
    bool has_warned; /* of a doubtful charset */
    size_t nameless; /* rows without an id, which have yet to be reported */
} mirror;

static db_limit limit_of(const mirror *self)
{
    return db_limit_in(self->options.settings->timeout, self->options.cancelled);
}

static bool list_ids(mirror *self, GError **error)
{
    const char *id = self->layout->shape.id.sql;
    g_autofree char *sql =
        g_strdup_printf("SELECT %s FROM %s ORDER BY %s", id, self->layout->from, id);
    db_start(self->db, sql, NULL, 0);
    while (db_next(self->db)) {
        const char *text = db_text(self->db, 0);
        self->nameless += !text || !*text;
        if (text && *text &&
            (self->ids->len == 0 || !g_str_equal(text, self->ids->pdata[self->ids->len - 1])))
            g_ptr_array_add(self->ids, arena_strdup(self->options.arena, text));
    }
    return db_finish(self->db, error);
}

static harvest_entry read_entry(arena *arena, const char *id, const fetched_record *row)
{
    g_autoptr(GError) fault = NULL;
    harvest_entry entry = {
        .identifier = arena_strdup(arena, row->original.id ? row->original.id : id), .sets = ""};
    entry.record = row->fault ? NULL : record_read(&row->original, &fault);
    entry.fault = arena_strdup(arena, fault ? fault->message : row->fault);
    return entry;
}

static void check_charset(mirror *self, arena *arena, harvest_entry *entry)
{
    charset_doubt doubt = charset_doubt_of(entry->record);
    if (doubt.verdict == CHARSET_WRONG) {
        entry->fault = arena_printf(arena, "%s; " CHARSET_SETTING_ADVICE, doubt.why);
        g_clear_pointer(&entry->record, record_free);
    } else if (doubt.why && !self->has_warned) {
        self->has_warned = true;
        log_line("source \"%s\": check row %s: %s; if its text is wrong, " CHARSET_SETTING_ADVICE,
                 self->options.settings->table->name, entry->identifier, doubt.why);
    }
}

static bool read_page(origin *origin, const harvest_position *at, harvest_page *page,
                      GError **error)
{
    mirror *self = (mirror *)origin;
    if (!at->token)
        self->next = 0;
    else if (self->next == 0 &&
             g_ptr_array_find_with_equal_func(self->ids, at->token, g_str_equal, &self->next))
        self->next++;
    size_t count = MIN(self->ids->len - self->next, ROWS_IN_PAGE);
    char *const *ids = (char *const *)self->ids->pdata + self->next;
    g_auto(batch) rows = batch_empty();
    bool is_read = db_begin(self->db, limit_of(self), error) &&
                   rows_deliver(self->db, self->layout, ids, count, &rows, NULL, error);
    db_end(self->db);
    for (size_t i = 0; is_read && i < count; i++) {
        harvest_entry entry =
            read_entry(page->arena, ids[i], &g_array_index(rows.records, fetched_record, i));
        if (entry.record)
            check_charset(self, page->arena, &entry);
        g_array_append_val(page->entries, entry);
    }
    for (; self->nameless > 0; self->nameless--)
        g_array_append_vals(page->entries, &(harvest_entry){0}, 1);
    self->next += count;
    page->token = self->next < self->ids->len ? arena_strdup(page->arena, ids[count - 1]) : NULL;
    page->announced = self->ids->len;
    page->repairs = rows.repairs;
    return is_read;
}

static void close_mirror(origin *origin)
{
    mirror *self = (mirror *)origin;
    g_clear_pointer(&self->layout, table_layout_free);
    g_clear_pointer(&self->db, db_close);
    g_ptr_array_unref(self->ids);
}

origin *origin_in_table(const origin_options *options, GError **error)
{
    const source_settings *table = options->settings->table;
    mirror *self = arena_array(options->arena, mirror, 1);
    *self = (mirror){.origin = {.selection = "",
                                .parts = 1,
                                .deletions = DELETIONS_BY_FULL,
                                .read = read_page,
                                .close = close_mirror},
                     .options = *options,
                     .ids = g_ptr_array_sized_new(ROWS_IN_PAGE)};
    db_address address = sql_address_of(table, DB_READ_FOREIGN);
    self->db = db_open(&address, limit_of(self), error);
    if (self->db && db_begin(self->db, limit_of(self), error))
        self->layout = table_layout_new(self->db, table, error);
    if (self->layout && list_ids(self, error)) {
        db_end(self->db);
        return &self->origin;
    }
    close_mirror(&self->origin);
    return NULL;
}
