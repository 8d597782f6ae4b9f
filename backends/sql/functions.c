#include "backends/sql/functions.h"

#include "cql/pattern.h"

#include <string.h>

static const char *text_of(sqlite3_value *value)
{
    const char *text = (const char *)sqlite3_value_text(value);
    return text ? text : "";
}

/* regexp(expression, text), which is how SQLite calls "text REGEXP expression". */
static void regexp(sqlite3_context *call, int count, sqlite3_value **arguments)
{
    (void)count;
    g_autoptr(GError) error = NULL;
    GRegex *kept = sqlite3_get_auxdata(call, 0);
    GRegex *regex = kept ? kept : g_regex_new(text_of(arguments[0]), 0, 0, &error);
    bool matches =
        regex && g_regex_match_full(regex, text_of(arguments[1]), -1, 0, 0, NULL, &error);
    if (error) {
        sqlite3_result_error(call, "the masks or prox are too costly to match", -1);
        sqlite3_result_error_code(call, SQLITE_TOOBIG);
    } else {
        sqlite3_result_int(call, matches);
    }
    if (regex && !kept)
        sqlite3_set_auxdata(call, 0, regex, (GDestroyNotify)g_regex_unref);
}

static bool is_number(const char *text)
{
    return *text && !text[strspn(text, "0123456789")];
}

static int compare(const char *value, const char *bound)
{
    if (is_number(value) && is_number(bound)) {
        value += strspn(value, "0");
        bound += strspn(bound, "0");
        if (strlen(value) != strlen(bound))
            return strlen(value) < strlen(bound) ? -1 : 1;
    }
    return strcmp(value, bound);
}

static bool satisfies(const char *value, const char *comparison, const char *bound)
{
    int order = compare(value, bound);
    return order == 0 ? comparison[1] == '=' : (order < 0) == (comparison[0] == '<');
}

/* has_value(text, comparison, bound, ...): whether one of the values satisfies them all. */
static void has_value(sqlite3_context *call, int count, sqlite3_value **arguments)
{
    g_auto(GStrv) values = g_strsplit(text_of(arguments[0]), VALUE_EDGE, -1);
    bool found = false;
    for (char **value = values; *value && !found; value++) {
        found = *g_strstrip(*value);
        for (int i = 1; i + 1 < count && found; i += 2)
            found = satisfies(*value, text_of(arguments[i]), text_of(arguments[i + 1]));
    }
    sqlite3_result_int(call, found);
}

void functions_register(sqlite3 *db)
{
    int flags = SQLITE_UTF8 | SQLITE_DETERMINISTIC | SQLITE_DIRECTONLY;
    sqlite3_create_function(db, "regexp", 2, flags, NULL, regexp, NULL, NULL);
    sqlite3_create_function(db, "has_value", 3, flags, NULL, has_value, NULL, NULL);
    sqlite3_create_function(db, "has_value", 5, flags, NULL, has_value, NULL, NULL);
}
