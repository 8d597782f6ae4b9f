/* Full-text queries are joined into one while that stays shallow, which lets FTS5 skip through its
 * lists. The rest are compound SELECTs, which group from the left as CQL does. A group on the
 * right becomes a named table, because SQLite's parser cannot nest as deep as a query may. */
#include "cql/sql_set.h"

enum { MAX_MATCH_DEPTH = 16, MAX_MATCH_OPERANDS = 1000, MAX_COMPOUND = 200 };

static const char *const match_operators[] = {
    [CQL_AND] = " AND ", [CQL_OR] = " OR ", [CQL_NOT] = " NOT "};
static const char *const set_operators[] = {
    [CQL_AND] = " INTERSECT ", [CQL_OR] = " UNION ", [CQL_NOT] = " EXCEPT "};

struct sql_set {
    GString *text;
    bool is_match;
    cql_operator last; /* the boolean at the top of a full-text query */
    unsigned depth;
    unsigned operands;
};

struct sql_builder {
    GPtrArray *sets;
    GPtrArray *parameters;
    GString *tables;
    unsigned table_count;
};

void sql_statement_free(sql_statement *statement)
{
    g_free(statement->text);
    g_ptr_array_unref(statement->parameters);
    g_free(statement);
}

char *sql_statement_show(const sql_statement *statement)
{
    GString *shown = g_string_new(statement->text);
    for (guint i = 0; i < statement->parameters->len; i++)
        g_string_append_printf(shown, "\n-- ?%u = %s", i + 1,
                               (char *)statement->parameters->pdata[i]);
    return g_string_free(shown, false);
}

static void free_set(void *data)
{
    sql_set *set = data;
    g_string_free(set->text, true);
    g_free(set);
}

sql_builder *sql_builder_new(void)
{
    sql_builder *builder = g_new0(sql_builder, 1);
    builder->sets = g_ptr_array_new_with_free_func(free_set);
    builder->parameters = g_ptr_array_new_with_free_func(g_free);
    builder->tables = g_string_new(NULL);
    return builder;
}

void sql_builder_free(sql_builder *builder)
{
    g_ptr_array_unref(builder->sets);
    g_ptr_array_unref(builder->parameters);
    g_string_free(builder->tables, true);
    g_free(builder);
}

unsigned sql_bind(sql_builder *builder, const char *value)
{
    g_ptr_array_add(builder->parameters, g_strdup(value));
    return builder->parameters->len;
}

static sql_set *new_set(sql_builder *builder, const char *text, bool is_match)
{
    sql_set *set = g_new(sql_set, 1);
    *set = (sql_set){g_string_new(text), is_match, CQL_CLAUSE, 0, 1};
    g_ptr_array_add(builder->sets, set);
    return set;
}

sql_set *sql_select(sql_builder *builder, const char *format, ...)
{
    sql_set *set = new_set(builder, NULL, false);
    va_list arguments;
    va_start(arguments, format);
    g_string_vprintf(set->text, format, arguments);
    va_end(arguments);
    return set;
}

sql_set *sql_match(sql_builder *builder, const char *fts_query)
{
    return new_set(builder, fts_query, true);
}

static sql_set *as_select(sql_builder *builder, sql_set *set)
{
    if (!set->is_match)
        return set;
    return sql_select(builder, "SELECT rowid AS id FROM words WHERE words MATCH ?%u",
                      sql_bind(builder, set->text->str));
}

static sql_set *as_table(sql_builder *builder, const sql_set *set)
{
    unsigned number = ++builder->table_count;
    g_string_append_printf(builder->tables, "%s set%u AS (%s)", number == 1 ? "WITH" : ",", number,
                           set->text->str);
    return sql_select(builder, "SELECT id FROM set%u", number);
}

static void group(sql_set *set)
{
    if (set->last == CQL_CLAUSE)
        return;
    g_string_append_c(g_string_prepend_c(set->text, '('), ')');
    set->depth++;
}

static bool can_join_matches(const sql_set *left, const sql_set *right)
{
    return left->is_match && right->is_match && MAX(left->depth, right->depth) < MAX_MATCH_DEPTH &&
           left->operands + right->operands <= MAX_MATCH_OPERANDS;
}

sql_set *sql_combine(sql_builder *builder, sql_set *left, cql_operator op, sql_set *right)
{
    if (!left)
        return right;
    if (can_join_matches(left, right)) {
        if (left->last != op || op == CQL_NOT)
            group(left);
        group(right);
        left->last = op;
        left->depth = MAX(left->depth, right->depth);
    } else {
        left = as_select(builder, left);
        right = as_select(builder, right);
        if (left->operands >= MAX_COMPOUND)
            left = as_table(builder, left);
        if (right->operands > 1)
            right = as_table(builder, right);
    }
    g_string_append(left->text, (left->is_match ? match_operators : set_operators)[op]);
    g_string_append(left->text, right->text->str);
    left->operands += right->operands;
    return left;
}

sql_statement *sql_finish(sql_builder *builder, sql_set *set)
{
    set = as_select(builder, set);
    if (set->operands > 1)
        set = as_table(builder, set);

    sql_statement *statement = g_new(sql_statement, 1);
    statement->text = g_strdup_printf("%s%s%s ORDER BY 1", builder->tables->str,
                                      builder->table_count ? " " : "", set->text->str);
    statement->parameters = g_ptr_array_ref(builder->parameters);
    return statement;
}
