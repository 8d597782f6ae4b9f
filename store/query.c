/* Each test of the condition becomes a set of record numbers, and sets are combined with INTERSECT,
 * UNION and EXCEPT. A group in parentheses becomes a named table in a WITH clause, because SQLite's
 * parser cannot nest as deep as a query may. */
#include "store/query.h"

#include "base/text/text.h"
#include "store/id_sets.h"
#include "store/searching.h"
#include "store/word_rows.h"

#include <string.h>

#define SELECT_RECORDS "SELECT id FROM records"
#define SELECT_WORDS "SELECT rowid AS id FROM words WHERE "

enum { MAX_COMPOUND = 200 };

static const char *const set_operators[] = {
    [CQL_AND] = " INTERSECT ", [CQL_OR] = " UNION ", [CQL_NOT] = " EXCEPT "};

typedef struct {
    GString *text;
    cql_operator top_operator; /* It is CQL_CLAUSE for a single test. */
    unsigned operands;
} record_set;

typedef struct {
    sql_writer *sql;
    record_kind kind;
    GString *tables; /* The WITH clause so far. */
    unsigned table_count;
} store_query_writer;

static record_set new_set(const char *text)
{
    return (record_set){g_string_new(text), CQL_CLAUSE, 1};
}

/* Gives SQL for the fields' words as one text. */
static const char *text_of(sql_writer *sql, cql_fields fields)
{
    return fields == FIELD_BIT(TEXT)
               ? "SELECT t.words FROM text_words AS t WHERE t.id = words.rowid"
               : sql_for_words(sql, fields);
}

static const char *select_words(sql_writer *sql, const condition *test, const char *narrowing)
{
    return sql_printf(sql, SELECT_WORDS "%s(%s) %s %s", narrowing, text_of(sql, test->fields),
                      sql->dialect->matches, sql_bind(sql, test->pattern.regex));
}

static const char *write_bound(sql_writer *sql, const cql_bound *bound)
{
    return !bound->comparison
               ? "NULL, NULL"
               : sql_printf(sql, "'%s', %s", bound->comparison, sql_bind(sql, bound->value));
}

static const char *write_bounds(sql_writer *sql, const condition *test)
{
    const char *first = write_bound(sql, &test->bounds[0]);
    return sql_printf(sql, "%s, %s", first, write_bound(sql, &test->bounds[1]));
}

static const char *write_days(sql_writer *sql, const char *column, date_span days)
{
    const char *first = sql_bind_integer(sql, days.first);
    return sql_printf(sql, "%s BETWEEN %s AND %s", column, first, sql_bind_integer(sql, days.last));
}

const char *store_plain_id(arena *arena, const char *id)
{
    const char *separator = strrchr(id, *NUMBER_SEPARATOR);
    if (!separator || !text_to_count(separator + 1, &(size_t){0}))
        return id;
    return g_str_has_prefix(id, WITHOUT_ID NUMBER_SEPARATOR)
               ? NULL
               : arena_strndup(arena, id, separator - id);
}

const char *sql_test_id(sql_writer *sql, const char *id)
{
    const char *test = sql_printf(sql, "own_id = %s", sql_bind(sql, id));
    const char *plain = store_plain_id(sql->arena, id);
    if (plain == id)
        return test;
    const char *number =
        sql_bind_integer(sql, g_ascii_strtoll(strrchr(id, *NUMBER_SEPARATOR) + 1, NULL, 10));
    return plain ? sql_printf(sql, "(%s OR id = %s AND own_id = %s)", test, number,
                              sql_bind(sql, plain))
                 : sql_printf(sql, "(%s OR digest = %s AND own_id IS NULL)", test, number);
}

static const char *select_by_id(sql_writer *sql, record_kind kind, const char *test)
{
    return sql_printf(sql, SELECT_RECORDS " WHERE %s AND " KIND_OF("records") " = %d", test, kind);
}

/* Only ids need a test of the kind. Authority records have fields of their own, and no date. */
static const char *select_test(sql_writer *sql, record_kind kind, const condition *test)
{
    switch (test->kind) {
    case TEST_WORDS:
        return select_words(sql, test, "");
    case TEST_VALUES:
        return sql_printf(sql, SELECT_WORDS "has_value(%s, %s)", text_of(sql, test->fields),
                          write_bounds(sql, test));
    case TEST_ID:
        return select_by_id(sql, kind, sql_test_id(sql, test->id));
    case TEST_ID_PATTERN:
        return select_by_id(sql, kind,
                            sql_printf(sql, "own_id %s %s", sql->dialect->matches,
                                       sql_bind(sql, test->pattern.regex)));
    case TEST_ID_RANGE:
        return select_by_id(sql, kind,
                            sql_printf(sql, "is_within(own_id, %s)", write_bounds(sql, test)));
    case TEST_DATE: {
        const char *first = write_days(sql, "first_day", test->first);
        return sql_printf(sql, SELECT_RECORDS " WHERE %s AND %s", first,
                          write_days(sql, "last_day", test->last));
    }
    case TEST_EVERYTHING:
        /* Adding 0 makes it read the table, which is in the order of the numbers. */
        return sql_printf(sql, "SELECT id FROM kinds WHERE kind + 0 = %d", kind);
    default:
        return SELECT_RECORDS " WHERE 1 = 0";
    }
}

static void replace_with_select(record_set *operand, const char *select)
{
    *operand = (record_set){g_string_assign(operand->text, select), CQL_CLAUSE, 1};
}

static void make_named_table(store_query_writer *self, record_set *operand)
{
    unsigned number = ++self->table_count;
    g_string_append_printf(self->tables, "%s set%u AS %s(%s)", number == 1 ? "WITH" : ",", number,
                           self->sql->dialect == &sql_sqlite ? "" : "MATERIALIZED ",
                           operand->text->str);
    replace_with_select(operand, sql_printf(self->sql, "SELECT id FROM set%u", number));
}

static record_set combine(store_query_writer *self, record_set left, cql_operator op,
                          record_set right)
{
    /* PostgreSQL would evaluate INTERSECT before an earlier UNION or EXCEPT. */
    if (left.operands >= MAX_COMPOUND || (op == CQL_AND && left.top_operator > CQL_AND))
        make_named_table(self, &left);
    if (right.operands > 1)
        make_named_table(self, &right);
    g_string_append(g_string_append(left.text, set_operators[op]), right.text->str);
    g_string_free(right.text, true);
    left.top_operator = op;
    left.operands += right.operands;
    return left;
}

/* A local index also has the words of holdings records, each of which stands for its book. */
static record_set books_among(store_query_writer *self, record_set matches)
{
    make_named_table(self, &matches);
    replace_with_select(
        &matches,
        sql_printf(self->sql,
                   "SELECT id FROM (SELECT id FROM kinds WHERE id IN (%s) AND kind + 0 = 0"
                   " UNION SELECT book FROM book_holdings WHERE holdings IN (%s)) AS books",
                   matches.text->str, matches.text->str));
    return matches;
}

static record_set translate(store_query_writer *self, const condition *test)
{
    if (test->kind == TEST_BOOLEAN) {
        record_set left = translate(self, test->left);
        return combine(self, left, test->op, translate(self, test->right));
    }
    record_set matches = new_set(select_test(self->sql, self->kind, test));
    return test->fields & LOCAL_FIELDS ? books_among(self, matches) : matches;
}

/* Gives the whole statement, and frees the set. */
static const char *write_statement(store_query_writer *self, record_set all)
{
    if (all.operands > 1)
        make_named_table(self, &all);
    g_autoptr(GString) text = all.text;
    return sql_printf(self->sql, "%s%s%s", self->tables->str, self->table_count ? " " : "",
                      text->str);
}

const char *sql_for_store(sql_writer *sql, record_kind kind, const condition *condition)
{
    g_autoptr(GString) tables = g_string_new(NULL);
    store_query_writer self = {sql, kind, tables, 0};
    return write_statement(&self, translate(&self, condition));
}

const char *sql_for_candidates(sql_writer *sql, const condition *test, const GArray *candidates,
                               bool is_decided)
{
    g_autoptr(GString) tables = g_string_new(NULL);
    store_query_writer self = {.sql = sql, .tables = tables};
    g_autofree char *array = ids_as_array((gint64 *)candidates->data, candidates->len);
    const char *rows =
        sql->dialect == &sql_sqlite
            ? sql_printf(
                  sql, "SELECT value AS id FROM json_each(%s)",
                  sql_bind(sql, sql_printf(sql, "[%.*s]", (int)strlen(array) - 2, array + 1)))
            : sql_printf(sql, "SELECT unnest(CAST(%s AS bigint[])) AS id", sql_bind(sql, array));
    record_set matches = new_set(
        is_decided ? rows : select_words(sql, test, sql_printf(sql, "rowid IN (%s) AND ", rows)));
    return write_statement(&self,
                           test->fields & LOCAL_FIELDS ? books_among(&self, matches) : matches);
}

const char *sql_for_texts(sql_writer *sql, cql_fields fields)
{
    return sql_printf(sql, "SELECT rowid, (%s) FROM words WHERE rowid", text_of(sql, fields));
}
