/* Each test of the condition becomes a set of record numbers, and each boolean combines two sets.
 * In SQLite, full-text queries are joined into one while that stays shallow, which lets FTS5 skip
 * through its lists. All other sets are combined with INTERSECT, UNION and EXCEPT. A group in
 * parentheses becomes a named table in a WITH clause, because SQLite's parser cannot nest as deep
 * as a query may. */
#include "store/query.h"

#include "base/text/text.h"
#include "store/store.h"

#include <string.h>

#define SELECT_RECORDS "SELECT id FROM records"
#define SELECT_WORDS "SELECT rowid AS id FROM words WHERE "

enum { MAX_MATCH_DEPTH = 16, MAX_MATCH_OPERANDS = 1000, MAX_COMPOUND = 200 };

static const char *const match_operators[] = {
    [CQL_AND] = " AND ", [CQL_OR] = " OR ", [CQL_NOT] = " NOT "};
static const char *const set_operators[] = {
    [CQL_AND] = " INTERSECT ", [CQL_OR] = " UNION ", [CQL_NOT] = " EXCEPT "};

typedef struct {
    GString *text;
    bool is_full_text;         /* The text is an FTS5 query. Otherwise it is a SELECT. */
    cql_operator top_operator; /* It is CQL_CLAUSE for a single test. */
    unsigned depth;
    unsigned operands;
} record_set;

typedef struct {
    sql_writer *sql;
    record_kind kind;
    GString *tables; /* The WITH clause so far. */
    unsigned table_count;
} store_query_writer;

static record_set new_set(const char *text, bool is_full_text)
{
    return (record_set){g_string_new(text), is_full_text, CQL_CLAUSE, 0, 1};
}

static const char *list_fields(sql_writer *sql, cql_fields fields, const char *separator)
{
    GString *out = g_string_new(NULL);
    for (cql_field field = 0; field < FIELD_COUNT; field++)
        if (fields & field_bit(field))
            g_string_append_printf(out, "%s%s", out->len ? separator : "", cql_field_names[field]);
    return arena_take(sql->arena, g_string_free(out, false));
}

const char *sql_stored_words(arena *arena, const sql_dialect *dialect, cql_field field,
                             const char *words)
{
    if (dialect != &sql_sqlite || !*words || EVERY_WORD & field_bit(field))
        return words;
    char *prefixed = arena_reserve(arena, 2 * strlen(words) + 1);
    for (char *out = prefixed; (*out++ = *words); words++)
        if (*words == ' ' && words[1] != *VALUE_EDGE)
            *out++ = *APART_PREFIX;
    return prefixed;
}

/* Gives SQL for the fields' words as one text. */
static const char *text_of(sql_writer *sql, cql_fields fields)
{
    const char *text = list_fields(sql, fields, " || ");
    return sql->dialect == &sql_sqlite && fields & ~EVERY_WORD
               ? sql_printf(sql, "replace(%s, '" APART_PREFIX "', '')", text)
               : text;
}

/* Puts APART_PREFIX before each token of an FTS5 query, where the tokens stand in quotes. */
static const char *with_apart_prefixes(sql_writer *sql, const char *candidates)
{
    g_auto(GStrv) parts = g_strsplit(candidates, "\"", -1);
    GString *out = g_string_new(parts[0]);
    for (char **token = parts + 1; *token; token += 2)
        g_string_append_printf(out, "\"%s%s\"%s", **token == *VALUE_EDGE ? "" : APART_PREFIX,
                               *token, token[1]);
    return arena_take(sql->arena, g_string_free(out, false));
}

/* Restricts an FTS5 query to those fields. */
static const char *fts_query(sql_writer *sql, cql_fields fields, const char *candidates)
{
    cql_fields apart = fields & ~EVERY_WORD;
    if (apart && fields != apart)
        return sql_printf(sql, "(%s OR %s)", fts_query(sql, apart, candidates),
                          fts_query(sql, fields & ~apart, candidates));
    if (fields == EVERY_WORD)
        return sql_printf(sql, "(%s)", candidates);
    return sql_printf(sql, "{%s}: (%s)", list_fields(sql, fields, " "),
                      apart ? with_apart_prefixes(sql, candidates) : candidates);
}

/* Gives a test that uses the index to find candidates, followed by AND; or else an empty text. A
 * masked word is first looked up in `terms`. */
static const char *narrow_in_sqlite(sql_writer *sql, const condition *test)
{
    if (test->pattern.candidates)
        return sql_printf(sql, "words MATCH %s AND ",
                          sql_bind(sql, fts_query(sql, test->fields, test->pattern.candidates)));
    if (!test->pattern.glob)
        return "";
    const char *glob = sql_bind(sql, test->pattern.glob);
    return sql_printf(sql,
                      "rowid IN (SELECT w.rowid FROM terms CROSS JOIN words AS w WHERE "
                      "term GLOB %s AND w.words MATCH replace(%s, '@', term)) AND ",
                      glob, sql_bind(sql, fts_query(sql, test->fields, "\"@\"")));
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
        return select_words(sql, test,
                            sql->dialect == &sql_sqlite ? narrow_in_sqlite(sql, test) : "");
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
    *operand = (record_set){g_string_assign(operand->text, select), false, CQL_CLAUSE, 0, 1};
}

static void make_select(store_query_writer *self, record_set *operand)
{
    if (operand->is_full_text)
        replace_with_select(operand, sql_printf(self->sql, SELECT_WORDS "words MATCH %s",
                                                sql_bind(self->sql, operand->text->str)));
}

static void make_named_table(store_query_writer *self, record_set *operand)
{
    unsigned number = ++self->table_count;
    g_string_append_printf(self->tables, "%s set%u AS %s(%s)", number == 1 ? "WITH" : ",", number,
                           self->sql->dialect == &sql_sqlite ? "" : "MATERIALIZED ",
                           operand->text->str);
    replace_with_select(operand, sql_printf(self->sql, "SELECT id FROM set%u", number));
}

static void parenthesize(record_set *operand)
{
    if (operand->top_operator == CQL_CLAUSE)
        return;
    g_string_append_c(g_string_prepend_c(operand->text, '('), ')');
    operand->depth++;
}

static bool can_join_full_text(const record_set *left, const record_set *right)
{
    return left->is_full_text && right->is_full_text &&
           MAX(left->depth, right->depth) < MAX_MATCH_DEPTH &&
           left->operands + right->operands <= MAX_MATCH_OPERANDS;
}

static record_set combine(store_query_writer *self, record_set left, cql_operator op,
                          record_set right)
{
    if (can_join_full_text(&left, &right)) {
        if (left.top_operator != op || op == CQL_NOT)
            parenthesize(&left);
        parenthesize(&right);
        left.depth = MAX(left.depth, right.depth);
    } else {
        make_select(self, &left);
        make_select(self, &right);
        /* PostgreSQL would evaluate INTERSECT before an earlier UNION or EXCEPT. */
        if (left.operands >= MAX_COMPOUND || (op == CQL_AND && left.top_operator > CQL_AND))
            make_named_table(self, &left);
        if (right.operands > 1)
            make_named_table(self, &right);
    }
    g_string_append(left.text, (left.is_full_text ? match_operators : set_operators)[op]);
    g_string_append(left.text, right.text->str);
    g_string_free(right.text, true);
    left.top_operator = op;
    left.operands += right.operands;
    return left;
}

/* A local index also has the words of holdings records, each of which stands for its book. */
static record_set books_among(store_query_writer *self, record_set matches)
{
    make_select(self, &matches);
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
    record_set matches =
        test->kind == TEST_WORDS && test->pattern.decided && self->sql->dialect == &sql_sqlite
            ? new_set(fts_query(self->sql, test->fields, test->pattern.candidates), true)
            : new_set(select_test(self->sql, self->kind, test), false);
    return test->fields & LOCAL_FIELDS ? books_among(self, matches) : matches;
}

/* Gives the whole statement, and frees the set. */
static const char *write_statement(store_query_writer *self, record_set all)
{
    make_select(self, &all);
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

const char *sql_for_candidates(sql_writer *sql, const condition *test, const char *candidates,
                               bool is_decided)
{
    g_autoptr(GString) tables = g_string_new(NULL);
    store_query_writer self = {.sql = sql, .tables = tables};
    const char *array = sql_printf(sql, "CAST(%s AS bigint[])", sql_bind(sql, candidates));
    record_set matches = new_set(
        is_decided
            ? sql_printf(sql, "SELECT unnest(%s) AS id", array)
            : select_words(sql, test, sql_printf(sql, "rowid IN (SELECT unnest(%s)) AND ", array)),
        false);
    return write_statement(&self,
                           test->fields & LOCAL_FIELDS ? books_among(&self, matches) : matches);
}

const char *sql_for_texts(sql_writer *sql, cql_fields fields)
{
    const char *text = text_of(sql, fields);
    return sql_printf(sql, "SELECT rowid, %s FROM words WHERE %s <> ''", text, text);
}
