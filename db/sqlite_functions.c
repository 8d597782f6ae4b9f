#include "db/sqlite_functions.h"

#include "base/append.h"
#include "base/compression.h"
#include "base/text/text.h"
#include "cql/sql/condition.h"

static const char *text_of(sqlite3_value *value)
{
    return (const char *)sqlite3_value_text(value);
}

/* regexp(expression, text), which is how SQLite calls "text REGEXP expression". */
static void regexp(sqlite3_context *call, int count, sqlite3_value **arguments)
{
    (void)count;
    const char *text = text_of(arguments[1]);
    if (!text || !text_of(arguments[0]))
        return;
    int length = sqlite3_value_bytes(arguments[1]);
    g_autofree char *mended =
        g_utf8_validate(text, length, NULL) ? NULL : g_utf8_make_valid(text, length);
    g_autoptr(GError) error = NULL;
    GRegex *kept = sqlite3_get_auxdata(call, 0);
    GRegex *regex = kept ? kept : g_regex_new(text_of(arguments[0]), 0, 0, &error);
    bool matches =
        regex && g_regex_match_full(regex, mended ? mended : text, -1, 0, 0, NULL, &error);
    if (error) {
        sqlite3_result_error(call, TOO_COSTLY_TO_MATCH, -1);
        sqlite3_result_error_code(call, SQLITE_TOOBIG);
    } else {
        sqlite3_result_int(call, matches);
    }
    if (regex && !kept)
        sqlite3_set_auxdata(call, 0, regex, (GDestroyNotify)g_regex_unref);
}

typedef struct {
    const char *name;
    bool (*admits)(const cql_bound bounds[2], const char *text);
} range_function;

/* This is both is_within() and has_value(), whose arguments are a text and two pairs of a
 * comparison and a bound. */
static void test_range(sqlite3_context *call, int count, sqlite3_value **arguments)
{
    (void)count;
    const range_function *function = sqlite3_user_data(call);
    const cql_bound bounds[] = {{text_of(arguments[1]), text_of(arguments[2])},
                                {text_of(arguments[3]), text_of(arguments[4])}};
    const char *text = text_of(arguments[0]);
    sqlite3_result_int(call, text && function->admits(bounds, text));
}

/* packed(number) is an aggregate: eight bytes for each, the most significant first. */
static void pack(sqlite3_context *call, int count, sqlite3_value **arguments)
{
    (void)count;
    GString **packed = sqlite3_aggregate_context(call, sizeof(GString *));
    *packed = *packed ? *packed : g_string_new(NULL);
    gint64 number = GINT64_TO_BE(sqlite3_value_int64(arguments[0]));
    append_bytes(*packed, (const char *)&number, sizeof number);
}

static void finish_packing(sqlite3_context *call)
{
    GString **packed = sqlite3_aggregate_context(call, 0);
    if (!packed)
        return;
    size_t length = (*packed)->len;
    sqlite3_result_blob64(call, g_string_free(*packed, false), length, g_free);
}

/* What unpack() keeps from one row to the next. */
typedef struct {
    cql_fields fields;
    GString *texts;
} unpacker;

static unpacker *unpacker_new(const char *names)
{
    unpacker *self = g_new(unpacker, 1);
    *self = (unpacker){0, g_string_new(NULL)};
    for (cql_field field = 0; names && field < FIELD_COUNT; field++)
        self->fields |= text_is_one_of(cql_field_names[field], names) ? field_bit(field) : 0;
    return self;
}

static void unpacker_free(void *data)
{
    g_string_free(((unpacker *)data)->texts, true);
    g_free(data);
}

static void keep_fields(GString *texts, cql_fields fields)
{
    char *kept = texts->str;
    for (const char *text = kept; fields && text < texts->str + texts->len; fields >>= 1) {
        size_t length = strlen(text);
        if (fields & 1)
            kept = (char *)memmove(kept, text, length) + length;
        text += length + 1;
    }
    append_end(texts, kept);
}

static void unpack(sqlite3_context *call, int count, sqlite3_value **arguments)
{
    (void)count;
    unpacker *kept = sqlite3_get_auxdata(call, 1);
    unpacker *self = kept ? kept : unpacker_new(text_of(arguments[1]));
    const char *packed = sqlite3_value_blob(arguments[0]);
    append_restart(self->texts);
    if (decompress_append(self->texts, packed, sqlite3_value_bytes(arguments[0]))) {
        keep_fields(self->texts, self->fields);
        sqlite3_result_text64(call, self->texts->str, self->texts->len, SQLITE_TRANSIENT,
                              SQLITE_UTF8);
    } else {
        sqlite3_result_error_code(call, SQLITE_CORRUPT);
    }
    if (!kept)
        sqlite3_set_auxdata(call, 1, self, unpacker_free);
}

void sqlite_register_functions(sqlite3 *db)
{
    static range_function ranges[] = {{"is_within", bounds_admit}, {"has_value", bounds_admit_one}};
    int flags = SQLITE_UTF8 | SQLITE_DETERMINISTIC | SQLITE_DIRECTONLY;
    sqlite3_create_function(db, "regexp", 2, flags, NULL, regexp, NULL, NULL);
    sqlite3_create_function(db, "unpack", 2, flags, NULL, unpack, NULL, NULL);
    sqlite3_create_function(db, "packed", 1, flags, NULL, NULL, pack, finish_packing);
    for (size_t i = 0; i < G_N_ELEMENTS(ranges); i++)
        sqlite3_create_function(db, ranges[i].name, 5, flags, &ranges[i], test_range, NULL, NULL);
}
