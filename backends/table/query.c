#include "backends/table/query.h"

#include "base/for_each.h"
#include "base/text/fold.h"
#include "base/text/text.h"
#include "cql/sql/regex.h"

#include <string.h>

static const char SQL_TRUE[] = "1 = 1";
const char SQL_FALSE[] = "1 = 0";

/* PostgreSQL keeps 32 expressions compiled, and SQLite's parser nests about 30 deep. Any part of a
 * query that is past a limit is left for the caller to test. */
enum { MAX_EXPRESSIONS = 30, MAX_TESTS = 400, MAX_DEPTH = 12, MAX_DIGITS = 18 };

/* These are the years that date_find() knows. It knows the early ones only with a zero in front,
 * which a date has and an integer lacks. */
enum { FIRST_EARLY_YEAR = 100, FIRST_YEAR = 1000, LAST_YEAR = 2999 };

static const sql_filter unknown = {SQL_TRUE, SQL_FALSE};
static const sql_filter nothing = {SQL_FALSE, SQL_FALSE};

typedef struct {
    sql_writer *sql;
    const table_shape *shape;
    GHashTable *expressions; /* It has the placeholder of each regular expression. */
    size_t tests;
} filter_writer;

static sql_filter exactly(const char *predicate)
{
    return (sql_filter){predicate, predicate};
}

/* It adds no parentheses. So an operand that has another operator must come with its own. */
static const char *join(sql_writer *sql, const char *left, cql_operator op, const char *right)
{
    const char *neutral = op == CQL_AND ? SQL_TRUE : SQL_FALSE;
    const char *decisive = op == CQL_AND ? SQL_FALSE : SQL_TRUE;
    if (left == neutral || right == decisive)
        return right;
    if (right == neutral || left == decisive)
        return left;
    return sql_printf(sql, "%s %s %s", left, op == CQL_AND ? "AND" : "OR", right);
}

static const char *wrap(sql_writer *sql, const char *before, const char *predicate)
{
    if (predicate == SQL_TRUE || predicate == SQL_FALSE)
        return (predicate == SQL_TRUE) == !*before ? SQL_TRUE : SQL_FALSE;
    return sql_printf(sql, "%s(%s)", before, predicate);
}

static sql_filter join_filters(sql_writer *sql, sql_filter left, cql_operator op, sql_filter right)
{
    return (sql_filter){join(sql, left.may, op, right.may), join(sql, left.must, op, right.must)};
}

static sql_filter grouped(sql_writer *sql, sql_filter filter)
{
    return (sql_filter){wrap(sql, "", filter.may), wrap(sql, "", filter.must)};
}

static const char *unless_null(sql_writer *sql, const table_column *column, const char *predicate)
{
    return join(sql, sql_printf(sql, "%s IS NOT NULL", column->sql), CQL_AND,
                wrap(sql, "", predicate));
}

const char *sql_column_text(sql_writer *sql, const table_column *column)
{
    const sql_dialect *dialect = sql->dialect;
    const char *value = column->kind == COLUMN_LIST
                            ? sql_apply(sql, dialect->list_as_text, column->sql)
                            : column->sql;
    return dialect->as_text ? sql_apply(sql, dialect->as_text, value) : value;
}

static const char *matching(filter_writer *self, const table_column *column, const char *expression,
                            const char *otherwise)
{
    sql_writer *sql = self->sql;
    if (!expression || !sql->dialect->matches ||
        (column->kind == COLUMN_BYTES && sql->dialect->is_typed))
        return otherwise;
    const char *mark = g_hash_table_lookup(self->expressions, expression);
    if (!mark && g_hash_table_size(self->expressions) == MAX_EXPRESSIONS)
        return otherwise;
    if (!mark)
        g_hash_table_insert(self->expressions, (char *)expression,
                            (char *)(mark = sql_bind(sql, expression)));
    return sql_printf(sql, "%s %s %s", sql_column_text(sql, column), sql->dialect->matches, mark);
}

static bool needs_letters(const cql_phrases *tree)
{
    if (tree->op != CQL_CLAUSE)
        return needs_letters(tree->left) && needs_letters(tree->right);
    const char *first = tree->phrase.tokens[0];
    return first[strspn(first, DIGITS MASKS)] && !strpbrk(first, DIGITS);
}

static sql_filter filter_words(filter_writer *self, const table_column *column,
                               const condition *test)
{
    if (column->kind == COLUMN_INTEGER && self->sql->dialect->is_typed &&
        needs_letters(test->pattern.phrases))
        return nothing;
    if (g_hash_table_size(self->expressions) == MAX_EXPRESSIONS)
        return unknown;
    arena *arena = self->sql->arena;
    const cql_phrases *phrases = test->pattern.phrases;
    cql_fields fields = column->fields & test->fields;
    spelling_context context = column->is_marc                          ? HELD_AS_MARC
                               : column->fields & FIELD_BIT(IDENTIFIER) ? HELD_AS_IDENTIFIER
                                                                        : HELD_AS_TEXT;
    /* These fields hold codes but are also found by words, so the column's text rules out no row.
     */
    bool is_coded = fields & (FIELD_BIT(LANGUAGE) | (column->is_marc ? FIELD_BIT(TYPE) : 0));
    const char *possible = is_coded ? NULL : spelling_possible(arena, phrases, context);
    const char *certain = context == HELD_AS_TEXT && !self->shape->has_other_charset
                              ? spelling_certain(arena, phrases, column->separator)
                              : NULL;
    const char *may = matching(self, column, possible, SQL_TRUE);
    return (sql_filter){may, matching(self, column, certain, SQL_FALSE)};
}

static bool is_small_number(const char *text)
{
    return bounds_is_number(text) && strlen(text) <= MAX_DIGITS;
}

static sql_filter compare_numbers(sql_writer *sql, const table_column *column,
                                  const cql_bound bounds[2])
{
    const char *all = SQL_TRUE;
    for (const cql_bound *bound = bounds; bound < bounds + 2 && bound->comparison; bound++) {
        if (column->kind != COLUMN_INTEGER || !is_small_number(bound->value))
            return unknown;
        all = join(sql, all, CQL_AND,
                   sql_printf(sql, "%s %s %s", column->sql, bound->comparison,
                              sql_bind_integer(sql, g_ascii_strtoll(bound->value, NULL, 10))));
    }
    if (sql->dialect->is_typed)
        return exactly(all);
    return (sql_filter){sql_printf(sql, "%s OR typeof(%s) <> 'integer'", all, column->sql),
                        sql_printf(sql, "%s AND typeof(%s) = 'integer'", all, column->sql)};
}

static const char *between(sql_writer *sql, const char *value, int first, int last)
{
    if (first > last)
        return SQL_FALSE;
    const char *low = sql_bind_integer(sql, first);
    return sql_printf(sql, "%s BETWEEN %s AND %s", value, low, sql_bind_integer(sql, last));
}

/* A number of more than four digits may be YYYYMMDD. */
static sql_filter compare_years(sql_writer *sql, const char *column, const condition *test)
{
    int first = MAX(test->first.first - NEW_YEAR, test->last.first - YEARS_END);
    int last = MIN(test->first.last - NEW_YEAR, test->last.last - YEARS_END);
    const char *must = between(sql, column, MAX((first + DATE_YEAR - 1) / DATE_YEAR, FIRST_YEAR),
                               MIN(last / DATE_YEAR, LAST_YEAR));
    return (sql_filter){
        join(sql, must, CQL_OR, sql_printf(sql, "%s < 0 OR %s > 9999", column, column)), must};
}

/* Gives NULL unless one column alone gives a row's date. */
static const table_column *date_column(const table_shape *shape)
{
    const table_column *found = NULL;
    FOR_EACH_IN (const table_column, each, shape->columns, shape->count) {
        if (each->is_date && (found || each->is_marc || each->separator))
            return NULL;
        found = each->is_date ? each : found;
    }
    return found;
}

/* MariaDB allows a date such as 1999-00-00, which stands for a span, and is left for the caller to
 * test. */
static sql_filter compare_days(sql_writer *sql, const char *column, const condition *test)
{
    const char *day = sql_apply(sql, sql->dialect->day, column);
    const char *within = between(
        sql, day, MAX(MAX(test->first.first, test->last.first), FIRST_EARLY_YEAR * DATE_YEAR),
        MIN(MIN(test->first.last, test->last.last), LAST_YEAR * DATE_YEAR + YEARS_END));
    return (sql_filter){join(sql, within, CQL_OR, sql_printf(sql, "MOD(%s, 100) = 0", day)),
                        join(sql, within, CQL_AND, sql_printf(sql, "MOD(%s, 100) > 0", day))};
}

static sql_filter filter_date(filter_writer *self, const table_column *column,
                              const condition *test)
{
    sql_writer *sql = self->sql;
    if (column == date_column(self->shape) && column->kind == COLUMN_INTEGER)
        return compare_years(sql, column->sql, test);
    if (column == date_column(self->shape) && column->kind == COLUMN_DATE && sql->dialect->day)
        return compare_days(sql, column->sql, test);
    int year = test->first.first / DATE_YEAR;
    bool is_one_year = year == test->first.last / DATE_YEAR && !column->is_marc;
    return (sql_filter){
        matching(self, column, is_one_year ? sql_printf(sql, "%d", year) : NULL, SQL_TRUE),
        SQL_FALSE};
}

/* A text id is compared with =, so that the column's index is used. The collation may ignore case,
 * so the caller still tests the rows that are found.
 */
static sql_filter filter_id(sql_writer *sql, const table_column *id, const char *wanted)
{
    if (id->kind == COLUMN_INTEGER && sql->dialect->is_typed &&
        !bounds_is_number(wanted + (*wanted == '-')))
        return nothing;
    if (id->kind == COLUMN_INTEGER && is_small_number(wanted))
        return exactly(sql_printf(sql, "%s = %s", id->sql,
                                  sql_bind_integer(sql, g_ascii_strtoll(wanted, NULL, 10))));
    bool compares_as_it_is = id->kind == COLUMN_TEXT && g_str_is_ascii(wanted);
    if (!compares_as_it_is && !sql->dialect->matches)
        return unknown;
    return (sql_filter){sql_printf(sql, "%s = %s",
                                   compares_as_it_is ? id->sql : sql_column_text(sql, id),
                                   sql_bind(sql, wanted)),
                        SQL_FALSE};
}

static sql_filter filter_column(filter_writer *self, const table_column *column,
                                const condition *test)
{
    switch (test->kind) {
    case TEST_WORDS:
        return column->fields & test->fields ? filter_words(self, column, test) : nothing;
    case TEST_VALUES:
        return column->fields & test->fields ? compare_numbers(self->sql, column, test->bounds)
                                             : nothing;
    case TEST_DATE:
        return column->is_date ? filter_date(self, column, test) : nothing;
    case TEST_ID:
        return filter_id(self->sql, column, test->id);
    case TEST_ID_RANGE:
        return compare_numbers(self->sql, column, test->bounds);
    default:
        return unknown;
    }
}

static sql_filter filter_test(filter_writer *self, const condition *test)
{
    if (test->kind == TEST_NOTHING || test->kind == TEST_EVERYTHING)
        return exactly(test->kind == TEST_NOTHING ? SQL_FALSE : SQL_TRUE);
    if (test->fields & FIELD_BIT(KEYS))
        return unknown;
    bool is_of_id = test->kind >= TEST_ID && test->kind <= TEST_ID_RANGE;
    sql_filter any = nothing;
    /* The id comes first, and is one of a record's words too. */
    for (size_t i = 0; i <= (is_of_id ? 0 : self->shape->count); i++) {
        const table_column *each = i == 0 ? &self->shape->id : &self->shape->columns[i - 1];
        sql_filter own = filter_column(self, each, test);
        self->tests += own.may != SQL_FALSE;
        any = join_filters(self->sql, any, CQL_OR,
                           (sql_filter){unless_null(self->sql, each, own.may),
                                        unless_null(self->sql, each, own.must)});
    }
    return grouped(self->sql, any);
}

static sql_filter filter_node(filter_writer *self, const condition *test, unsigned depth);

static sql_filter filter_operand(filter_writer *self, const condition *test, unsigned depth)
{
    if (self->tests >= MAX_TESTS || depth >= MAX_DEPTH)
        return unknown;
    sql_filter inner = filter_node(self, test, depth + 1);
    return test->kind == TEST_BOOLEAN ? grouped(self->sql, inner) : inner;
}

static sql_filter filter_node(filter_writer *self, const condition *test, unsigned depth)
{
    if (test->kind != TEST_BOOLEAN)
        return filter_test(self, test);
    bool is_chain =
        test->left->kind == TEST_BOOLEAN && (test->left->op == CQL_OR) == (test->op == CQL_OR);
    sql_filter left = (is_chain ? filter_node : filter_operand)(self, test->left, depth);
    sql_filter right = filter_operand(self, test->right, depth);
    if (test->op == CQL_NOT)
        right =
            (sql_filter){wrap(self->sql, "NOT ", right.must), wrap(self->sql, "NOT ", right.may)};
    return join_filters(self->sql, left, test->op == CQL_OR ? CQL_OR : CQL_AND, right);
}

sql_filter sql_table_filter(sql_writer *sql, const table_shape *shape, const condition *condition)
{
    g_autoptr(GHashTable) expressions = g_hash_table_new(g_str_hash, g_str_equal);
    return filter_operand(&(filter_writer){sql, shape, expressions, 0}, condition, 0);
}

const char *sql_table_rank(sql_writer *sql, const table_shape *shape, const condition *words)
{
    const table_column *title = shape->columns;
    while (title < shape->columns + shape->count && !(title->fields & FIELD_BIT(TITLE)))
        title++;
    if (title == shape->columns + shape->count || title->is_marc || words->kind != TEST_WORDS)
        return NULL;
    g_autoptr(GHashTable) expressions = g_hash_table_new(g_str_hash, g_str_equal);
    const char *has_words =
        matching(&(filter_writer){sql, shape, expressions, 0}, title,
                 spelling_possible(sql->arena, words->pattern.phrases, HELD_AS_TEXT), NULL);
    return !has_words
               ? NULL
               : sql_printf(sql, "CASE WHEN %s THEN %s ELSE %d END", has_words,
                            sql_apply(sql, sql->dialect->length, sql_column_text(sql, title)),
                            G_MAXINT32);
}

const char *sql_table_date_order(sql_writer *sql, const table_shape *shape, bool descending)
{
    const table_column *column = date_column(shape);
    if (!column || !sql->dialect->day ||
        (column->kind != COLUMN_INTEGER && column->kind != COLUMN_DATE))
        return NULL;
    const char *value = column->kind == COLUMN_DATE
                            ? sql_apply(sql, sql->dialect->day, column->sql)
                            : sql_apply(sql, sql->dialect->as_integer, column->sql);
    const char *day =
        column->kind == COLUMN_DATE ? value : sql_printf(sql, "%s - MOD(%s, 10000)", value, value);
    int sign = descending ? -1 : 1;
    return sql_printf(sql,
                      "CASE WHEN %s BETWEEN 10000000 AND 29999999 THEN (%s) * %d "
                      "WHEN %s BETWEEN 1000 AND 2999 THEN %s * %d ELSE %d END",
                      value, day, sign, value, value, sign * DATE_YEAR, ANY_DAY);
}
