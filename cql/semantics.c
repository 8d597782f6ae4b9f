#include "cql/semantics.h"

#include "base/text/fold.h"
#include "base/text/text.h"

#include <string.h>

static const struct {
    const char *name;
    cql_relation relation;
} relations[] = {
    {"=", MATCH_PHRASE},      {"scr", MATCH_PHRASE},        {"adj", MATCH_PHRASE},
    {"all", MATCH_ALL},       {"any", MATCH_ANY},           {"==", MATCH_EXACT},
    {"exact", MATCH_EXACT},   {"<>", MATCH_UNEQUAL},        {"<", MATCH_LESS},
    {"<=", MATCH_AT_MOST},    {">=", MATCH_AT_LEAST},       {">", MATCH_GREATER},
    {"within", MATCH_WITHIN}, {"encloses", MATCH_ENCLOSES},
};

#define ON(kind) (1U << (kind))
#define ON_ANY_INDEX (~0U)

/* A modifier without an option asks for what happens anyway, or is applied when the clause is
 * read. */
static const struct {
    const char *name;
    unsigned index_kinds;
    cql_match_option option;
} relation_modifiers[] = {
    {"cql.masked", ON_ANY_INDEX, 0},
    {"cql.unmasked", ON_ANY_INDEX, 0},
    {"cql.word", ON_ANY_INDEX, 0},
    {"cql.string", ON_ANY_INDEX, 0},
    {"cql.ignorecase", ~ON(INDEX_RECORD_ID), 0},
    {"cql.number", ON(INDEX_DATE), 0},
    {"cql.isodate", ON(INDEX_DATE), 0},
    {"cql.uri", ON(INDEX_IDENTIFIER), 0},
    {"cql.ignoreaccents", ON_ANY_INDEX, OPTION_IGNORE_ACCENTS},
    {"cql.relevant", ON_ANY_INDEX, OPTION_RELEVANT},
    {"cql.stem", ON_ANY_INDEX, OPTION_STEM},
    {"cql.phonetic", ON_ANY_INDEX, OPTION_PHONETIC},
    {"cql.fuzzy", ON_ANY_INDEX, OPTION_FUZZY},
    {"cql.facet", ON_ANY_INDEX, OPTION_FACET},
};

static const char *const unit_names[] = {"word", "sentence", "paragraph", "element"};

static bool refuse_name(const cql_name *name, diag_code code, diag **problem)
{
    return diag_fail(problem, code, name->written, "'%s' at position %zu", name->written,
                     name->position);
}

bool cql_refuse_index(const cql_node *clause, diag **problem)
{
    const cql_name *name = &clause->index_name;
    if (!name->written)
        return diag_fail(problem, DIAG_INDEX, clause->index->name, "a term without an index");
    if (clause->index && clause->index->kind == INDEX_RESULT_SET)
        return refuse_name(name, DIAG_RESULT_SETS, problem);

    const char *resolved = name->resolved;
    bool by_uri = resolved[0] == '{';
    const char *end = by_uri ? strrchr(resolved, '}') : strchr(resolved, '.');
    g_autofree char *set = end ? g_strndup(resolved + by_uri, end - resolved - by_uri) : NULL;
    if (!clause->index && set && (by_uri || !cql_prefix_is_standard(set)))
        return diag_fail(problem, DIAG_CONTEXT_SET, set, "'%s' at position %zu", set,
                         name->position);
    return refuse_name(name, DIAG_INDEX, problem);
}

bool cql_refuse_relation(const cql_node *clause, diag **problem)
{
    g_autofree char *pair =
        g_strdup_printf("%s %s", clause->index_name.written, clause->relation.written);
    return diag_fail(problem, DIAG_RELATION_AND_INDEX, pair, "'%s' at position %zu", pair,
                     clause->index_name.position);
}

bool cql_refuse_term(const cql_node *clause, diag_code code, const char *why, diag **problem)
{
    return diag_fail(problem, code, clause->term.written, "%s, in the term at position %zu", why,
                     clause->term.position);
}

bool cql_is_range(cql_relation relation)
{
    return relation >= MATCH_LESS;
}

static bool find_relation(const char *name, cql_relation *relation)
{
    for (size_t i = 0; name && i < G_N_ELEMENTS(relations); i++) {
        if (g_str_equal(name, relations[i].name)) {
            *relation = relations[i].relation;
            return true;
        }
    }
    return false;
}

static bool read_relation(cql_match *match, bool in_prox, diag **problem)
{
    const char *name = text_after(match->clause->relation.resolved, "cql.");
    if (!find_relation(name, &match->relation))
        return refuse_name(&match->clause->relation, DIAG_RELATION, problem);

    bool unordered = match->kind == INDEX_NAME || match->kind == INDEX_ANYWHERE;
    if (unordered && !in_prox && text_is_one_of(name, "= scr"))
        match->relation = MATCH_ALL;
    if (match->relation == MATCH_ENCLOSES && match->kind != INDEX_DATE)
        return cql_refuse_relation(match->clause, problem);
    return true;
}

static bool read_modifier(cql_match *match, const cql_modifier *modifier, unsigned supported)
{
    for (size_t i = 0; i < G_N_ELEMENTS(relation_modifiers); i++) {
        if (!g_str_equal(modifier->name.resolved, relation_modifiers[i].name))
            continue;
        cql_match_option option = relation_modifiers[i].option;
        match->options |= option;
        if (g_str_equal(modifier->name.resolved, "cql.string") && match->relation < MATCH_EXACT)
            match->relation = MATCH_EXACT;
        bool has_size = option == OPTION_FACET && g_strcmp0(modifier->comparison, "=") == 0 &&
                        text_to_count(modifier->value, &match->sample_size);
        return (!modifier->comparison || has_size) && (option & ~supported) == 0 &&
               (relation_modifiers[i].index_kinds & ON(match->kind)) != 0;
    }
    return false;
}

static bool check_term(const cql_match *match, diag **problem)
{
    const cql_node *clause = match->clause;
    const cql_term *term = &clause->term;
    if (term->fault == DIAG_ESCAPE)
        return cql_refuse_term(clause, DIAG_ESCAPE, "only * ? ^ \" and \\ can follow a backslash",
                               problem);
    if (term->fault)
        return cql_refuse_term(clause, term->fault, "^ must stand at the edge of a word", problem);
    if (term->word_count == 0)
        return cql_refuse_term(clause, DIAG_EMPTY_TERM, "there is nothing to look for", problem);
    if (match->relation == MATCH_WITHIN && term->word_count != 2)
        return cql_refuse_term(clause, DIAG_TERM_FORMAT, "within needs two values", problem);

    for (size_t i = 0; i < term->word_count; i++) {
        const cql_word *word = &term->words[i];
        bool inside = (word->at_start && i > 0) || (word->at_end && i + 1 < term->word_count);
        if (match->relation == MATCH_PHRASE && inside)
            return cql_refuse_term(clause, DIAG_ANCHOR_POSITION, "^ is inside a phrase", problem);
        if (match->relation >= MATCH_EXACT && (word->at_start || word->at_end))
            return cql_refuse_term(clause, DIAG_ANCHOR_POSITION,
                                   "this relation compares whole values and takes no ^", problem);
        if (cql_is_range(match->relation) && match->kind != INDEX_DATE &&
            strpbrk(word->text, MASKS))
            return cql_refuse_term(clause, DIAG_MASKING, "a bound cannot be masked", problem);
    }
    return true;
}

cql_word cql_term_joined(arena *arena, const cql_term *term)
{
    if (term->word_count <= 1)
        return (cql_word){arena_strdup(arena, term->words->text), term->words->at_start,
                          term->words->at_end};
    g_autoptr(GString) text = g_string_new(term->words[0].text);
    for (size_t i = 1; i < term->word_count; i++)
        g_string_append(g_string_append_c(text, ' '), term->words[i].text);
    return (cql_word){arena_strdup(arena, text->str), term->words[0].at_start,
                      term->words[term->word_count - 1].at_end};
}

/* The & in "war & peace" is not a word, and alone it would find no record. It stays in the part of
 * a neighbouring word, so that each source treats it as it does in its own records. */
static bool is_word(const cql_match *match, const cql_word *word)
{
    return match->kind > INDEX_ANYWHERE || match->relation == MATCH_WITHIN ||
           fold_has_tokens(word->text);
}

static void split_into_parts(arena *arena, cql_match *match)
{
    const cql_term *term = &match->clause->term;
    cql_word *parts = arena_array(arena, cql_word, term->word_count);
    bool by_word = match->relation == MATCH_ALL || match->relation == MATCH_ANY ||
                   match->relation == MATCH_WITHIN;
    size_t first = 0;
    bool has_word = false;
    for (size_t i = 0; i < term->word_count; i++) {
        bool starts_part = by_word && is_word(match, &term->words[i]);
        if (starts_part && has_word) {
            parts[match->part_count++] = cql_term_joined(
                arena, &(cql_term){.words = term->words + first, .word_count = i - first});
            first = i;
        }
        has_word |= starts_part;
    }
    parts[match->part_count++] = cql_term_joined(
        arena, &(cql_term){.words = term->words + first, .word_count = term->word_count - first});
    match->parts = parts;
}

bool cql_read_clause(arena *arena, const cql_node *clause, unsigned supported, bool in_prox,
                     cql_match *match, diag **problem)
{
    *match =
        (cql_match){.clause = clause, .kind = clause->index ? clause->index->kind : INDEX_TEXT};
    if (match->kind == INDEX_ALL_RECORDS)
        return true; /* cql.allRecords ignores its relation and term, by definition */
    if (!read_relation(match, in_prox, problem))
        return false;
    for (const cql_modifier *modifier = clause->modifiers; modifier; modifier = modifier->next)
        if (!read_modifier(match, modifier, supported))
            return refuse_name(&modifier->name, DIAG_RELATION_MODIFIER, problem);
    if (!check_term(match, problem))
        return false;
    split_into_parts(arena, match);
    return true;
}

bool cql_read_any_clause(arena *arena, const cql_node *clause, cql_match *match)
{
    g_autoptr(diag) problem = NULL;
    return cql_read_clause(arena, clause, ~0U, false, match, &problem);
}

cql_match cql_match_by_words(arena *arena, const cql_match *match)
{
    cql_match by_words = *match;
    if (match->relation != MATCH_ALL && match->relation != MATCH_ANY) {
        by_words.relation = MATCH_ALL;
        by_words.part_count = 0;
        split_into_parts(arena, &by_words);
    }
    return by_words;
}

bool cql_read_date(const cql_match *match, const cql_word *part, date_span *span, diag **problem)
{
    return date_parse(part->text, span) ||
           cql_refuse_term(match->clause, DIAG_TERM_FORMAT,
                           "a date is written YYYY, YYYY-MM or YYYY-MM-DD", problem);
}

static bool read_distance(const cql_modifier *modifier, cql_proximity *proximity, diag **problem)
{
    if (!modifier->comparison || !find_relation(modifier->comparison, &proximity->relation))
        return refuse_name(&modifier->name, DIAG_PROX_RELATION, problem);
    if (proximity->relation == MATCH_PHRASE)
        proximity->relation = MATCH_EXACT;
    return text_to_count(modifier->value, &proximity->distance) ||
           diag_fail(problem, DIAG_PROX_DISTANCE, modifier->value, "'%s' at position %zu",
                     modifier->value, modifier->name.position);
}

static bool read_unit(const cql_modifier *modifier, cql_proximity *proximity, diag **problem)
{
    if (g_strcmp0(modifier->comparison, "=") != 0)
        return refuse_name(&modifier->name, DIAG_PROX_UNIT, problem);
    for (cql_prox_unit unit = PROX_UNIT_WORD; unit <= PROX_UNIT_ELEMENT; unit++) {
        if (g_ascii_strcasecmp(modifier->value, unit_names[unit]) == 0) {
            proximity->unit = unit;
            return true;
        }
    }
    return diag_fail(problem, DIAG_PROX_UNIT, modifier->value, "'%s' at position %zu",
                     modifier->value, modifier->name.position);
}

bool cql_read_boolean(const cql_node *node, cql_proximity *proximity, diag **problem)
{
    enum { DISTANCE = 1, UNIT = 2, ORDER = 4 };
    unsigned given = 0;
    *proximity = (cql_proximity){.relation = MATCH_AT_MOST};

    for (const cql_modifier *modifier = node->modifiers; modifier; modifier = modifier->next) {
        const char *name = modifier->name.resolved;
        bool order = text_is_one_of(name, "cql.ordered cql.unordered") && !modifier->comparison;
        unsigned what = g_str_equal(name, "cql.distance") ? DISTANCE
                        : g_str_equal(name, "cql.unit")   ? UNIT
                                                          : order * ORDER;
        if (node->op != CQL_PROX || !what)
            return refuse_name(&modifier->name, DIAG_BOOLEAN_MODIFIER, problem);
        if (given & what)
            return refuse_name(&modifier->name, DIAG_PROX_COMBINATION, problem);
        given |= what;
        proximity->ordered |= g_str_equal(name, "cql.ordered");
        if ((what == DISTANCE && !read_distance(modifier, proximity, problem)) ||
            (what == UNIT && !read_unit(modifier, proximity, problem)))
            return false;
    }
    if (!(given & DISTANCE))
        proximity->distance = proximity->unit == PROX_UNIT_WORD;
    return true;
}

bool cql_read_scan(arena *arena, const cql_query *query, cql_scan_point *point, diag **problem)
{
    const cql_node *clause = query->root;
    if (clause->op != CQL_CLAUSE || query->sort_keys)
        return diag_fail(problem, DIAG_SYNTAX, NULL,
                         "a scan takes one clause, such as dc.title = a");
    if (clause->index && clause->index->kind >= INDEX_ALL_RECORDS)
        return refuse_name(&clause->index_name, DIAG_INDEX, problem);
    if (clause->modifiers)
        return refuse_name(&clause->modifiers->name, DIAG_RELATION_MODIFIER, problem);
    point->whole_values = text_is_one_of(clause->relation.resolved, "cql.== cql.exact");
    if (!point->whole_values &&
        !text_is_one_of(clause->relation.resolved, "cql.= cql.scr cql.all cql.any cql.adj"))
        return refuse_name(&clause->relation, DIAG_RELATION, problem);

    g_autoptr(GString) text = g_string_new(NULL);
    for (size_t i = 0; i < clause->term.word_count; i++)
        g_string_append_printf(text, "%s%s", i > 0 ? " " : "", clause->term.words[i].text);
    point->text = arena_strdup(arena, text->str);
    return !strpbrk(text->str, MASKS) ||
           cql_refuse_term(clause, DIAG_MASKING, "a scan takes no masks", problem);
}
