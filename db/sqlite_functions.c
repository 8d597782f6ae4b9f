#include "db/sqlite_functions.h"

#include "base/append.h"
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

static void call_further(sqlite3_context *call, int count, sqlite3_value **arguments)
{
    db_value values[DB_MOST_ARGUMENTS];
    for (int i = 0; i < count; i++) {
        bool is_number = sqlite3_value_type(arguments[i]) == SQLITE_INTEGER;
        const void *bytes = is_number ? NULL : sqlite3_value_blob(arguments[i]);
        values[i] = is_number ? DB_NUMBER(sqlite3_value_int64(arguments[i]))
                              : DB_BYTES(bytes, sqlite3_value_bytes(arguments[i]));
    }
    const db_function *function = sqlite3_user_data(call);
    g_autoptr(GString) result = g_string_new(NULL);
    if (function->call(result, values))
        sqlite3_result_text64(call, result->str, result->len, SQLITE_TRANSIENT, SQLITE_UTF8);
    else
        sqlite3_result_error_code(call, SQLITE_CORRUPT);
}

void sqlite_register_functions(sqlite3 *db, const db_function *further)
{
    static range_function ranges[] = {{"is_within", bounds_admit}, {"has_value", bounds_admit_one}};
    int flags = SQLITE_UTF8 | SQLITE_DETERMINISTIC | SQLITE_DIRECTONLY;
    sqlite3_create_function(db, "regexp", 2, flags, NULL, regexp, NULL, NULL);
    sqlite3_create_function(db, "packed", 1, flags, NULL, NULL, pack, finish_packing);
    for (size_t i = 0; i < G_N_ELEMENTS(ranges); i++)
        sqlite3_create_function(db, ranges[i].name, 5, flags, &ranges[i], test_range, NULL, NULL);
    if (further)
        sqlite3_create_function(db, further->name, further->arguments, flags, (void *)further,
                                call_further, NULL, NULL);
}
