#include "cql/to_sql.h"

#include "base/fold.h"
#include "base/language.h"
#include "cql/pattern.h"

#include <string.h>

#define SELECT_RECORDS "SELECT id FROM records"

/* A store's order never depends on /relevant, and it always ignores accents. */
enum { SUPPORTED = OPTION_RELEVANT | OPTION_IGNORE_ACCENTS };

/* SQLite cannot be interrupted while it plans, so the number of separate SELECTs is bounded. */
enum { MAX_SELECTS = 2000, MAX_PROX_ALTERNATIVES = 100 };

static const char *const comparisons[] = {
    [MATCH_LESS] = "<", [MATCH_AT_MOST] = "<=", [MATCH_AT_LEAST] = ">=", [MATCH_GREATER] = ">"};

typedef struct {
    sql_builder *sql;
    arena *arena;
    diag **problem;
    size_t alternatives; /* in the prox being read */
} translator;

static const char *list_fields(translator *t, cql_fields fields, const char *separator)
{
    g_autoptr(GString) out = g_string_new(NULL);
    for (cql_field field = 0; field < FIELD_COUNT; field++)
        if (fields & 1U << field)
            g_string_append_printf(out, "%s%s", out->len ? separator : "", cql_field_names[field]);
    return arena_strdup(t->arena, out->str);
}

static const char *in_fields(translator *t, cql_fields fields, const char *fts_query)
{
    return arena_printf(t->arena, "{%s}: (%s)", list_fields(t, fields, " "), fts_query);
}

static sql_set *select_pattern(translator *t, cql_fields fields, const cql_pattern *pattern)
{
    if (!pattern->regex)
        return sql_select(t->sql, SELECT_RECORDS " WHERE 0");
    if (pattern->decided)
        return sql_match(t->sql, in_fields(t, fields, pattern->candidates));

    const char *narrowing = "";
    if (pattern->candidates) {
        narrowing = arena_printf(t->arena, "words MATCH ?%u AND ",
                                 sql_bind(t->sql, in_fields(t, fields, pattern->candidates)));
    } else if (pattern->glob) {
        const char *filter = arena_printf(t->arena, "{%s}: ", list_fields(t, fields, " "));
        unsigned glob = sql_bind(t->sql, pattern->glob);
        narrowing = arena_printf(t->arena,
                                 "rowid IN (SELECT w.rowid FROM terms CROSS JOIN words AS w WHERE "
                                 "term GLOB ?%u AND w.words MATCH ?%u || term) AND ",
                                 glob, sql_bind(t->sql, filter));
    }
    return sql_select(t->sql, "SELECT rowid AS id FROM words WHERE %s(%s) REGEXP ?%u", narrowing,
                      list_fields(t, fields, " || "), sql_bind(t->sql, pattern->regex));
}

/* The spelling under which a store holds an identifier or a language, or NULL if it is none. */
static const char *stored_spelling(translator *t, const cql_match *match, const char *text)
{
    identifier_kind kind = match->clause->index->identifier;
    if (match->kind == INDEX_LANGUAGE)
        return language_marc_code(text);
    if (match->kind != INDEX_IDENTIFIER && match->kind != INDEX_ANYWHERE)
        return NULL;
    identifier id =
        kind ? identifier_read(t->arena, kind, text) : identifier_recognise(t->arena, text);
    return g_str_equal(id.value, text) ? NULL : id.value;
}

static bool read_pattern(translator *t, const cql_match *match, const cql_word *unit,
                         cql_pattern *pattern)
{
    bool whole = match->relation >= MATCH_EXACT || match->kind == INDEX_IDENTIFIER;
    if (!cql_pattern_for_unit(t->arena, match->clause, unit, whole, pattern, t->problem))
        return false;

    cql_word respelt = *unit;
    respelt.text = stored_spelling(t, match, unit->text);
    if (!respelt.text)
        return true;
    cql_pattern other;
    if (!cql_pattern_for_unit(t->arena, match->clause, &respelt, whole, &other, t->problem))
        return false;
    *pattern = cql_pattern_either(t->arena, pattern, &other);
    return true;
}

static sql_set *select_words(translator *t, const cql_match *match, const cql_word *unit)
{
    cql_pattern pattern;
    if (!read_pattern(t, match, unit, &pattern))
        return NULL;
    return select_pattern(t, match->clause->index->fields, &pattern);
}

static sql_set *select_record_id(translator *t, const cql_word *unit)
{
    if (!strpbrk(unit->text, MASKS))
        return sql_select(t->sql, SELECT_RECORDS " WHERE own_id = ?%u",
                          sql_bind(t->sql, unit->text));

    g_autoptr(GString) glob = g_string_new(NULL);
    for (const char *c = unit->text; *c; c++) {
        if (strchr("*?[", *c))
            g_string_append_printf(glob, "[%c]", *c);
        else
            g_string_append_c(glob, *c == MASK_ANY ? '*' : *c == MASK_ONE ? '?' : *c);
    }
    return sql_select(t->sql, SELECT_RECORDS " WHERE own_id GLOB ?%u", sql_bind(t->sql, glob->str));
}

static unsigned bind_day(translator *t, int day)
{
    return sql_bind(t->sql, arena_printf(t->arena, "%d", day));
}

/* A record's date is a span too, and all of it must satisfy the relation. */
static sql_set *select_date(translator *t, const cql_match *match, const cql_word *unit)
{
    date_span low;
    date_span high;
    if (!cql_read_date(match, unit, &low, t->problem) ||
        !cql_read_date(match, unit + (match->relation == MATCH_WITHIN), &high, t->problem))
        return NULL;

    cql_relation relation = match->relation;
    if (relation >= MATCH_LESS && relation <= MATCH_GREATER) {
        bool by_start = relation == MATCH_LESS || relation == MATCH_AT_LEAST;
        return sql_select(t->sql, SELECT_RECORDS " WHERE %s %s ?%u",
                          relation <= MATCH_AT_MOST ? "last_day" : "first_day",
                          comparisons[relation], bind_day(t, by_start ? low.first : low.last));
    }
    unsigned first = bind_day(t, low.first);
    unsigned last = bind_day(t, high.last);
    if (relation == MATCH_UNEQUAL)
        return sql_select(t->sql, SELECT_RECORDS " WHERE last_day < ?%u OR first_day > ?%u", first,
                          last);
    if (relation == MATCH_ENCLOSES)
        return sql_select(t->sql, SELECT_RECORDS " WHERE first_day <= ?%u AND last_day >= ?%u",
                          first, last);
    return sql_select(t->sql,
                      SELECT_RECORDS " WHERE first_day BETWEEN ?%u AND ?%u AND last_day <= ?%u",
                      first, last, last);
}

static unsigned bind_bound(translator *t, const cql_match *match, const cql_word *unit)
{
    if (match->kind == INDEX_RECORD_ID)
        return sql_bind(t->sql, unit->text);
    const char *respelt = stored_spelling(t, match, unit->text);
    g_autofree char *folded = fold(respelt ? respelt : unit->text);
    return sql_bind(t->sql, g_strchug(folded));
}

static sql_set *select_range(translator *t, const cql_match *match)
{
    bool within = match->relation == MATCH_WITHIN;
    const char *comparison = within ? ">=" : comparisons[match->relation];
    unsigned bound = bind_bound(t, match, &match->units[0]);
    unsigned upper = within ? bind_bound(t, match, &match->units[1]) : 0;

    if (match->kind == INDEX_RECORD_ID)
        return sql_select(t->sql, SELECT_RECORDS " WHERE own_id %s ?%u%s", comparison, bound,
                          within ? arena_printf(t->arena, " AND own_id <= ?%u", upper) : "");
    return sql_select(t->sql, "SELECT rowid AS id FROM words WHERE has_value(%s, '%s', ?%u%s)",
                      list_fields(t, match->clause->index->fields, " || "), comparison, bound,
                      within ? arena_printf(t->arena, ", '<=', ?%u", upper) : "");
}

static sql_set *select_unit(translator *t, const cql_match *match, const cql_word *unit)
{
    if (match->kind == INDEX_DATE)
        return select_date(t, match, unit);
    if (cql_is_range(match->relation))
        return select_range(t, match);

    sql_set *equal =
        match->kind == INDEX_RECORD_ID ? select_record_id(t, unit) : select_words(t, match, unit);
    if (!equal || match->relation != MATCH_UNEQUAL)
        return equal;
    return sql_combine(t->sql, sql_select(t->sql, SELECT_RECORDS), CQL_NOT, equal);
}

static bool read_clause(translator *t, const cql_node *clause, bool in_prox, cql_match *match)
{
    const cql_index *index = clause->index;
    if (!index || index->kind == INDEX_RESULT_SET ||
        (index->kind <= INDEX_IDENTIFIER && !index->fields))
        return cql_refuse_index(clause, t->problem);
    return cql_read_clause(t->arena, clause, SUPPORTED, in_prox, match, t->problem);
}

static sql_set *select_clause(translator *t, const cql_node *clause)
{
    cql_match match = {0};
    if (!read_clause(t, clause, false, &match))
        return NULL;
    if (match.kind == INDEX_ALL_RECORDS)
        return sql_select(t->sql, SELECT_RECORDS);
    if (match.relation == MATCH_WITHIN)
        return select_unit(t, &match, match.units);

    sql_set *row = NULL;
    for (size_t i = 0; i < match.unit_count; i++) {
        sql_set *next = select_unit(t, &match, &match.units[i]);
        if (!next)
            return NULL;
        row = sql_combine(t->sql, row, match.relation == MATCH_ANY ? CQL_OR : CQL_AND, next);
    }
    return row;
}

static bool refuse_prox_operand(translator *t, size_t position)
{
    return diag_fail(t->problem, DIAG_PROX, NULL,
                     "a store's prox joins words, phrases or up to %d alternatives of them, "
                     "unlike the operand at position %zu",
                     MAX_PROX_ALTERNATIVES, position);
}

static bool read_prox_clause(translator *t, const cql_node *clause, cql_fields *fields,
                             cql_pattern *pattern)
{
    cql_match match = {0};
    if (!read_clause(t, clause, true, &match))
        return false;
    t->alternatives += match.unit_count;
    if (match.kind > INDEX_ANYWHERE || match.relation > MATCH_EXACT ||
        (match.relation == MATCH_ALL && match.unit_count > 1) ||
        t->alternatives > MAX_PROX_ALTERNATIVES)
        return refuse_prox_operand(t, clause->term.position);

    *fields = clause->index->fields;
    *pattern = (cql_pattern){0};
    for (size_t i = 0; i < match.unit_count; i++) {
        cql_pattern next;
        if (!read_pattern(t, &match, &match.units[i], &next))
            return false;
        *pattern = cql_pattern_either(t->arena, pattern, &next);
    }
    return true;
}

/* Gives the pattern for a prox or one of its operands, and the fields in which it can be found. */
static bool read_prox(translator *t, const cql_node *node, cql_fields *fields, cql_pattern *pattern)
{
    if (node->op == CQL_CLAUSE)
        return read_prox_clause(t, node, fields, pattern);
    if (node->op != CQL_PROX && node->op != CQL_OR)
        return refuse_prox_operand(t, node->position);

    cql_proximity proximity;
    cql_fields right_fields = 0;
    cql_pattern right = {0};
    if (!cql_read_boolean(node, &proximity, t->problem) ||
        !read_prox(t, node->left, fields, pattern) ||
        !read_prox(t, node->right, &right_fields, &right))
        return false;
    if (node->op == CQL_OR ? *fields != right_fields : (*fields & right_fields) == 0)
        return diag_fail(t->problem, DIAG_INDEX_COMBINATION, NULL,
                         "prox looks within one index, at position %zu", node->position);

    *fields &= right_fields;
    if (node->op == CQL_PROX)
        return cql_pattern_near(t->arena, node, &proximity, pattern, &right, t->problem);
    *pattern = cql_pattern_either(t->arena, pattern, &right);
    return true;
}

static sql_set *select_node(translator *t, const cql_node *node)
{
    if (node->op == CQL_CLAUSE)
        return select_clause(t, node);
    if (node->op == CQL_PROX) {
        cql_fields fields = 0;
        cql_pattern pattern = {0};
        t->alternatives = 0;
        return read_prox(t, node, &fields, &pattern) ? select_pattern(t, fields, &pattern) : NULL;
    }
    cql_proximity unused;
    if (!cql_read_boolean(node, &unused, t->problem))
        return NULL;
    sql_set *left = select_node(t, node->left);
    sql_set *right = left ? select_node(t, node->right) : NULL;
    return right ? sql_combine(t->sql, left, node->op, right) : NULL;
}

sql_statement *cql_to_sql(const cql_query *query, diag **problem)
{
    g_autoptr(arena) scratch = arena_new();
    g_autoptr(sql_builder) sql = sql_builder_new();
    translator t = {.sql = sql, .arena = scratch, .problem = problem};
    sql_set *set = select_node(&t, query->root);
    if (!set)
        return NULL;

    g_autoptr(sql_statement) statement = sql_finish(sql, set);
    if (statement->parameters->len <= 2 * MAX_SELECTS)
        return g_steal_pointer(&statement);
    diag_set(problem, DIAG_TOO_MANY_BOOLEANS, NULL,
             "the query's words and masks come to more than %d look-ups in a store", MAX_SELECTS);
    return NULL;
}
