#include "backends/table/rows.h"

#include "base/text/decode.h"
#include "base/text/text.h"
#include "records/dc/dcxml.h"
#include "records/formats/formats.h"
#include "records/marc/charset.h"

#include <string.h>

enum { CHUNK = 500 };

static const char *select_column(sql_writer *sql, const table_column *column)
{
    bool is_plain = column->kind != COLUMN_LIST && column->kind != COLUMN_OTHER;
    return is_plain ? column->sql : sql_column_text(sql, column);
}

const char *rows_select_searched(sql_writer *sql, const table_layout *layout, condition_scope scope)
{
    const table_shape *shape = &layout->shape;
    GString *out = g_string_new(NULL);
    for (const table_column *each = shape->columns; each < shape->columns + shape->count; each++) {
        bool is_needed = each->fields & scope.fields || (each->is_date && scope.has_date);
        text_append_item(out, ", ", is_needed ? select_column(sql, each) : "NULL");
    }
    return arena_take(sql->arena, g_string_free(out, false));
}

/* A table has one `charset` for all its columns, but the drivers give text columns as UTF-8
 * whatever the database holds. So the setting is for the values that are not UTF-8. */
static char *decode(arena *arena, const char *bytes, size_t length, const char *charset,
                    unsigned *repairs)
{
    if (!charset || text_is_utf8(bytes, length))
        return text_clean(arena, bytes, length, repairs);
    g_autoptr(GBytes) text = text_decode(bytes, length, charset, repairs);
    if (text)
        return text_clean(arena, g_bytes_get_data(text, NULL), g_bytes_get_size(text), repairs);
    /* The setting may also name one of MARC's own charsets, such as marc-8. */
    g_auto(charset_decoder) decoder = charset_decoder_for(bytes, length, charset, true);
    return charset_decode(&decoder, arena, bytes, length, repairs);
}

static void add_values(dc_record *dc, dc_element element, char *text, const char *separator)
{
    while (text) {
        char *end = separator ? strstr(text, separator) : NULL;
        if (end)
            *end = '\0';
        dc_add(dc, element, g_strstrip(text), NULL);
        text = end ? end + strlen(separator) : NULL;
    }
}

static record *read_fields(db *db, const table_layout *layout, size_t first)
{
    dc_record *dc = dc_new(arena_new());
    const table_column *column = layout->shape.columns;
    for (const mapped_column *each = layout->settings->fields; each; each = each->next, column++) {
        size_t length;
        const char *bytes = db_bytes(db, first++, &length);
        if (bytes)
            add_values(
                dc, each->element,
                decode(dc->arena, bytes, length, layout->settings->common.charset, &dc->repairs),
                column->separator);
    }
    return record_from_dc(dc);
}

/* Adds the record in a column of MARC or MARCXML, or a fault. */
static void add_marc(db *db, size_t column, const table_settings *settings, batch *batch)
{
    size_t length;
    const char *bytes = db_bytes(db, column, &length);
    size_t mark = bytes ? utf8_mark_length(bytes, length) : 0;
    size_t blank = bytes ? mark + strspn(bytes + mark, " \t\r\n") : 0;
    if (!bytes || blank == length)
        batch_add_fault(batch, "its %s is empty", settings->marc.name);
    else if (bytes[blank] == '<')
        batch_add_xml_text(batch, bytes + blank, length - blank);
    else
        batch_add(batch, format_for_syntax(settings->common.syntax.marc), settings->common.charset,
                  bytes + blank, length - blank);
}

static const char *read_id(arena *arena, db *db, const table_settings *settings)
{
    size_t length;
    const char *bytes = db_bytes(db, 0, &length);
    return bytes ? decode(arena, bytes, length, settings->common.charset, &(unsigned){0}) : "";
}

static fetched_record *last_fetched(const batch *batch)
{
    return &g_array_index(batch->records, fetched_record, batch->records->len - 1);
}

record *rows_read_searched(db *db, const table_layout *layout, condition_scope scope, size_t first)
{
    record *found = NULL;
    if (layout->settings->fields || (!scope.fields && !scope.has_date)) {
        found = read_fields(db, layout, first);
    } else {
        g_auto(batch) one = batch_empty();
        add_marc(db, first, layout->settings, &one);
        found = last_fetched(&one)->fault ? NULL : record_read(&last_fetched(&one)->original, NULL);
    }
    if (found)
        record_set_id(found, read_id(found->arena, db, layout->settings));
    return found;
}

static void add_fields(db *db, const table_layout *layout, batch *batch)
{
    g_autoptr(record) found = read_fields(db, layout, 1);
    g_autoptr(GString) text = g_string_new(NULL);
    g_auto(xml_writer) xml = xml_writer_on(text);
    dcxml_write(record_dc(found), NULL, &xml);
    batch_add(batch, &format_dc, NULL, text->str, text->len);
    batch->repairs += found->repairs;
}

static void add_row(db *db, const table_layout *layout, batch *batch)
{
    if (layout->marc.sql)
        add_marc(db, 1, layout->settings, batch);
    else
        add_fields(db, layout, batch);
    g_autoptr(arena) scratch = arena_new();
    if (!last_fetched(batch)->fault)
        last_fetched(batch)->original.id = g_ref_string_new(read_id(scratch, db, layout->settings));
}

const char *rows_having_ids(sql_writer *sql, const table_layout *layout, char *const *ids,
                            size_t count)
{
    const table_column *id = &layout->shape.id;
    g_autoptr(GString) marks = g_string_new("NULL");
    for (size_t i = 0; i < count; i++)
        if (ids[i])
            g_string_append_printf(marks, ", %s", sql_bind(sql, ids[i]));
    return sql_printf(sql, "%s IN (%s)",
                      id->kind == COLUMN_UNTYPED ? sql_column_text(sql, id) : id->sql, marks->str);
}

static const char *select_by_id(sql_writer *sql, const table_layout *layout, char *const *ids,
                                size_t count)
{
    return sql_printf(sql, "SELECT %s, %s FROM %s WHERE %s", layout->shape.id.sql,
                      layout->marc.sql ? select_column(sql, &layout->marc)
                                       : rows_select_searched(sql, layout, WHOLE_RECORDS),
                      layout->from, rows_having_ids(sql, layout, ids, count));
}

/* `positions` has each id's position in `rows`, from 1; or 0 if several rows have that id. */
static void move_row(batch *rows, GHashTable *positions, const char *id, const table_layout *layout,
                     batch *out)
{
    void *position = NULL;
    if (!id)
        batch_add_fault(out, "its row has no id");
    else if (!g_hash_table_lookup_extended(positions, id, NULL, &position))
        batch_add_fault(out, "its row has been removed, or is not found by its id");
    else if (!position)
        batch_add_fault(out, "several rows have its id; %s must be unique",
                        layout->settings->id.name);
    else
        batch_move_in(
            out, &g_array_index(rows->records, fetched_record, GPOINTER_TO_UINT(position) - 1));
    if (position)
        g_hash_table_remove(positions, id);
}

static bool fetch_chunk(db *db, const table_layout *layout, char *const *ids, size_t count,
                        batch *out, sql_job *job, GError **error)
{
    g_autoptr(sql_writer) sql = sql_writer_new(layout->sql->dialect);
    g_auto(batch) rows = batch_empty();

    g_autoptr(GHashTable) positions = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    db_start_written(db, sql, select_by_id(sql, layout, ids, count));
    while (db_next(db)) {
        bool is_first = !g_hash_table_contains(positions, db_text(db, 0));
        size_t size_before = rows.size;
        if (is_first)
            add_row(db, layout, &rows);
        if (job)
            sql_job_add_size(job, rows.size - size_before);
        g_hash_table_insert(positions, g_strdup(db_text(db, 0)),
                            GUINT_TO_POINTER(is_first ? rows.records->len : 0));
    }
    for (size_t i = 0; i < count; i++)
        move_row(&rows, positions, ids[i], layout, out);
    out->repairs += rows.repairs;
    return db_finish(db, error);
}

bool rows_fetch(db *db, const table_layout *layout, char *const *ids, size_t count, batch *batch,
                sql_job *job, GError **error)
{
    for (size_t at = 0; at < count; at += CHUNK)
        if (!fetch_chunk(db, layout, ids + at, MIN(count - at, CHUNK), batch, job, error))
            return false;
    return true;
}
