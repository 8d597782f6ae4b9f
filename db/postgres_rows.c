#include "db/postgres_rows.h"

enum { NULL_LENGTH = -1, END_OF_ROWS = -1 };

waiting_rows *waiting_rows_new(size_t columns)
{
    waiting_rows *self = g_malloc(sizeof *self + columns * sizeof *self->widths);
    *self = (waiting_rows){g_byte_array_new(), g_array_new(false, false, sizeof(gint64)), columns};
    return self;
}

void waiting_rows_free(waiting_rows *rows)
{
    g_byte_array_unref(rows->data);
    g_array_unref(rows->keys);
    g_free(rows);
}

static void append_integer(GByteArray *out, gint64 number, size_t width)
{
    gint64 big_endian = GINT64_TO_BE(number);
    g_byte_array_append(out, (guint8 *)&big_endian + sizeof big_endian - width, width);
}

static void append_number(GByteArray *out, gint64 number, int width)
{
    append_integer(out, width, sizeof(gint32));
    append_integer(out, number, width);
}

static void append_bytes(GByteArray *out, const void *bytes, size_t length)
{
    append_integer(out, (gint64)length, sizeof(gint32));
    g_byte_array_append(out, bytes, length);
}

static void append_value(GByteArray *out, const db_value *value, int width)
{
    if (value->type == DB_IS_NUMBER) {
        g_assert(width > 0);
        append_number(out, value->number, width);
    } else if (value->type == DB_IS_BYTES) {
        append_bytes(out, value->bytes, value->length);
    } else if (!value->bytes) {
        append_integer(out, NULL_LENGTH, sizeof(gint32));
    } else if (width > 0) {
        append_number(out, g_ascii_strtoll(value->bytes, NULL, 10), width);
    } else {
        append_bytes(out, value->bytes, strlen(value->bytes));
    }
}

void waiting_rows_add(waiting_rows *rows, const db_value *values)
{
    /* The signature is followed by zeros for the flags, and for the length of an extension. */
    static const guint8 header[19] = "PGCOPY\n\377\r\n";
    if (rows->data->len == 0)
        g_byte_array_append(rows->data, header, sizeof header);
    g_array_append_vals(rows->keys, &values[0].number, 1);
    append_integer(rows->data, (gint64)rows->columns, sizeof(gint16));
    for (size_t i = 0; i < rows->columns; i++)
        append_value(rows->data, &values[i], rows->widths[i]);
}

bool waiting_rows_have(const waiting_rows *rows, db_keys wanted)
{
    const gint64 *keys = (gint64 *)rows->keys->data;
    for (guint i = 0; i < rows->keys->len; i++)
        if (keys[i] >= wanted.first && keys[i] <= wanted.last)
            return true;
    return false;
}

void waiting_rows_end(waiting_rows *rows)
{
    append_integer(rows->data, END_OF_ROWS, sizeof(gint16));
}

void waiting_rows_empty(waiting_rows *rows)
{
    g_byte_array_set_size(rows->data, 0);
    g_array_set_size(rows->keys, 0);
}
