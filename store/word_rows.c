#include "store/word_rows.h"

#include "base/append.h"
#include "base/compression.h"

/* Each text in `joined` is followed by a NUL. Any that are missing become empty. */
static word_row split_texts(arena *arena, const GString *joined)
{
    word_row row = {0};
    const char *text = arena_memdup(arena, joined->str, joined->len + 1);
    const char *end = text + joined->len;
    for (cql_field field = 0; field < FIELD_COUNT; field++) {
        row.texts[field] = MIN(text, end);
        text = row.texts[field] + (*row.texts[field] ? strlen(text) : 0) + 1;
    }
    return row;
}

word_row word_row_make(arena *arena, const sql_dialect *dialect, GString *const *texts)
{
    enum { USUAL_SIZE = 4000 };
    g_autoptr(GString) joined = g_string_sized_new(USUAL_SIZE);
    for (cql_field field = 0; field < FIELD_COUNT; field++)
        append_bytes(joined, texts[field]->str, texts[field]->len + 1);
    word_row row = split_texts(arena, joined);
    if (dialect == &sql_sqlite) {
        g_autoptr(GString) packed = g_string_sized_new(USUAL_SIZE);
        compress_append(packed, joined->str, joined->len);
        row.packed = DB_BYTES(arena_memdup(arena, packed->str, packed->len), packed->len);
    }
    return row;
}

const char *join_field_names(arena *arena, cql_fields fields, const char *separator)
{
    g_autoptr(GString) names = g_string_new(NULL);
    FOR_EACH_FIELD (field, fields)
        g_string_append(g_string_append(names, names->len ? separator : ""),
                        cql_field_names[field]);
    return arena_strdup(arena, names->str);
}

static void *write_postgres_target(void *unused)
{
    (void)unused;
    g_autoptr(arena) scratch = arena_new();
    return g_strdup_printf("words(rowid, %s)", join_field_names(scratch, ALL_FIELDS, ", "));
}

bool word_row_insert(db *db, gint64 record, const word_row *row, GError **error)
{
    if (db_dialect(db) == &sql_sqlite)
        return db_insert(db, "words(rowid, texts)", DB_VALUES(DB_NUMBER(record), row->packed),
                         error);
    static GOnce target = G_ONCE_INIT;
    db_value values[1 + FIELD_COUNT] = {DB_NUMBER(record)};
    for (cql_field field = 0; field < FIELD_COUNT; field++)
        values[1 + field] = DB_TEXT(row->texts[field]);
    return db_insert(db, g_once(&target, write_postgres_target, NULL), values, G_N_ELEMENTS(values),
                     error);
}

word_row word_row_read(db *db, arena *arena)
{
    g_autoptr(GString) joined = g_string_new(NULL);
    bool is_packed = db_dialect(db) == &sql_sqlite;
    for (size_t column = 1; column <= (is_packed ? 1 : FIELD_COUNT); column++) {
        size_t size;
        const char *bytes = db_bytes(db, column, &size);
        if (!is_packed)
            append_bytes(joined, bytes ? bytes : "", size + 1);
        else if (!decompress_append(joined, bytes, size))
            db_note_damage(db, "\"words\" has a row that cannot be read");
    }
    return split_texts(arena, joined);
}

const char *sql_for_words(sql_writer *sql, cql_fields fields)
{
    return sql->dialect == &sql_sqlite
               ? sql_printf(sql, "unpack(texts, '%s')", join_field_names(sql->arena, fields, " "))
               : join_field_names(sql->arena, fields, " || ");
}
