#include "store/word_rows.h"

#include "base/append.h"
#include "base/compression.h"
#include "base/simd.h"
#include "records/marc/iso2709.h"
#include "store/packed_record.h"

#define RECORD_DATA "(SELECT data FROM records WHERE id = words.rowid)"

enum { USUAL_SIZE = 4000 };

const char *join_field_names(arena *arena, cql_fields fields, const char *separator)
{
    g_autoptr(GString) names = g_string_new(NULL);
    FOR_EACH_FIELD (field, fields)
        g_string_append(g_string_append(names, names->len ? separator : ""),
                        cql_field_names[field]);
    return arena_strdup(arena, names->str);
}

/* ---- The packed fields ---- */

/* Gives the bytes much as folding would: ASCII letters are small, and one space stands for any
 * punctuation and subfield code. Real folding would not do, since it may change with ICU's version.
 * This is part of the store's format. */
static GString *model_of(GBytes *original)
{
    size_t length = 0;
    const char *bytes = original ? g_bytes_get_data(original, &length) : "";
    length = MIN(length, LONGEST_MODEL);
    GString *model = g_string_sized_new(length + 2 * (size_t)SIMD_SIZE);
    char *out = model->str;
    unsigned was_space = 1;
    for (size_t at = 1; at < length; at += SIMD_SIZE) {
        simd_block block = simd_load(bytes + at, length - at);
        simd_block small = block | ' ';
        simd_block is_letter = (small >= 'a') & (small <= 'z');
        simd_block stays = (is_letter | ((block >= '0') & (block <= '9')) | (block < 0)) &
                           (simd_load(bytes + at - 1, length - at + 1) != ISO2709_DELIMITER);
        unsigned spaces = ~simd_bits(stays) & 0xFFFF;
        out = simd_copy_without(out, ((block | (is_letter & ' ')) & stays) | (~stays & ' '),
                                SIMD_SIZE, spaces & (spaces << 1 | was_space));
        was_space = spaces >> (SIMD_SIZE - 1);
    }
    append_end(model, out);
    return model;
}

static GString *pack_fields(const word_row *row, GBytes *original)
{
    g_autoptr(GString) joined = g_string_sized_new(USUAL_SIZE);
    FOR_EACH_FIELD (field, STANDARD_FIELDS)
        append_bytes(joined, row->texts[field], strlen(row->texts[field]) + 1);
    g_autoptr(GString) model = model_of(original);
    GString *packed = g_string_sized_new(USUAL_SIZE);
    compress_append(packed, joined->str, joined->len, model);
    return packed;
}

/* Gives the texts, which are in `joined`; or returns false if the values are damaged. */
static bool unpack_fields(db_value packed, db_value data, GString *joined, word_row *row)
{
    g_autoptr(GBytes) original = packed_record_read(data);
    g_autoptr(GString) model = model_of(original);
    bool is_sound = decompress_append(joined, packed.bytes, packed.length, model);
    size_t at = 0;
    FOR_EACH_FIELD (field, STANDARD_FIELDS) {
        row->texts[field] = joined->str + MIN(at, joined->len);
        at += strlen(row->texts[field]) + 1;
    }
    return is_sound;
}

/* unpack(packed, data, fields) */
static bool unpack(GString *result, const db_value *arguments)
{
    g_autoptr(GString) joined = g_string_new(NULL);
    word_row row;
    bool is_sound = unpack_fields(arguments[0], arguments[1], joined, &row);
    FOR_EACH_FIELD (field, (cql_fields)arguments[2].number & STANDARD_FIELDS)
        append_text(result, row.texts[field]);
    return is_sound;
}

const db_function unpack_function = {"unpack", 3, unpack};

/* ---- Rows ---- */

static void *write_target(void *dialect)
{
    g_autoptr(arena) scratch = arena_new();
    return g_strdup_printf("words(rowid, %s%s)",
                           join_field_names(scratch, word_row_unpacked_fields(dialect), ", "),
                           dialect == &sql_sqlite ? ", packed" : "");
}

bool word_row_insert(db *db, gint64 record, const word_row *row, GBytes *original, GError **error)
{
    static GOnce targets[] = {G_ONCE_INIT, G_ONCE_INIT};
    const sql_dialect *dialect = db_dialect(db);
    db_value values[1 + FIELD_COUNT];
    size_t count = 0;
    values[count++] = DB_NUMBER(record);
    FOR_EACH_FIELD (field, word_row_unpacked_fields(dialect))
        values[count++] = DB_TEXT(row->texts[field]);
    g_autoptr(GString) packed = dialect == &sql_sqlite ? pack_fields(row, original) : NULL;
    if (packed)
        values[count++] = DB_BYTES(packed->str, packed->len);
    return db_insert(db, g_once(&targets[!packed], write_target, (void *)dialect), values, count,
                     error);
}

const char *word_row_columns(const db *db)
{
    return db_dialect(db) == &sql_sqlite ? "*, " RECORD_DATA : "*";
}

word_row word_row_read(db *db, arena *arena)
{
    word_row row;
    size_t column = 1;
    FOR_EACH_FIELD (field, word_row_unpacked_fields(db_dialect(db))) {
        const char *text = db_text(db, column++);
        row.texts[field] = text && *text ? arena_strdup(arena, text) : "";
    }
    if (db_dialect(db) != &sql_sqlite)
        return row;
    g_autoptr(GString) joined = g_string_new(NULL);
    if (!unpack_fields(db_bytes_value(db, column), db_bytes_value(db, column + 1), joined, &row))
        db_note_damage(db, "\"words\" has a row that cannot be read");
    FOR_EACH_FIELD (field, STANDARD_FIELDS)
        row.texts[field] = arena_strdup(arena, row.texts[field]);
    return row;
}

const char *sql_for_words(sql_writer *sql, cql_fields fields)
{
    cql_fields packed = fields & ~word_row_unpacked_fields(sql->dialect);
    const char *columns = join_field_names(sql->arena, fields & ~packed, " || ");
    if (!packed)
        return columns;
    return sql_printf(sql, "unpack(packed, " RECORD_DATA ", %" G_GUINT64_FORMAT " /* %s */)%s%s",
                      packed, join_field_names(sql->arena, packed, " "), *columns ? " || " : "",
                      columns);
}
