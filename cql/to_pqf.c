#include "cql/to_pqf.h"

#include "base/text/fold.h"
#include "base/text/language.h"
#include "cql/meaning.h"

#include <string.h>

enum { USE = 1, RELATION, POSITION, STRUCTURE, TRUNCATION, COMPLETENESS, TYPE_COUNT };
enum { LESS = 1, AT_MOST, EQUAL, AT_LEAST, GREATER, UNEQUAL };
enum { PHONETIC = 100, STEM, RELEVANCE, ALWAYS_MATCHES };
enum { FIRST_IN_FIELD = 1, ANYWHERE_IN_FIELD = 3 };
enum { PHRASE = 1, WORD, YEAR = 4 };
enum { RIGHT = 1, LEFT, BOTH, UNTRUNCATED = 100, Z39_58 = 104 };
enum { PART_OF_FIELD = 1, WHOLE_FIELD = 3 };

/* A value for each type; 0 leaves the type out. */
typedef struct {
    int of[TYPE_COUNT];
} attributes;

/* Bath also sends "first in field" with whole fields and years. It adds nothing to them, and Zebra
 * refuses it there. */
static const attributes keyword = {
    {0, 0, EQUAL, ANYWHERE_IN_FIELD, WORD, UNTRUNCATED, PART_OF_FIELD}};
static const attributes exact = {{0, 0, EQUAL, 0, PHRASE, UNTRUNCATED, WHOLE_FIELD}};
static const attributes first_words = {
    {0, 0, EQUAL, FIRST_IN_FIELD, PHRASE, UNTRUNCATED, PART_OF_FIELD}};
static const attributes year = {{0, 0, EQUAL, 0, YEAR, UNTRUNCATED, PART_OF_FIELD}};
static const attributes everything = {{0, 0, ALWAYS_MATCHES}};

static const int relation_values[] = {
    [MATCH_PHRASE] = EQUAL,    [MATCH_ALL] = EQUAL,         [MATCH_ANY] = EQUAL,
    [MATCH_EXACT] = EQUAL,     [MATCH_UNEQUAL] = UNEQUAL,   [MATCH_LESS] = LESS,
    [MATCH_AT_MOST] = AT_MOST, [MATCH_AT_LEAST] = AT_LEAST, [MATCH_GREATER] = GREATER,
};

static const int unit_codes[] = {
    [UNIT_WORD] = 2, [UNIT_SENTENCE] = 3, [UNIT_PARAGRAPH] = 4, [UNIT_ELEMENT] = 8};

/* Each word of an any or all is a term of its own, which the limit on clauses does not count. */
enum { MAX_FURTHER_WORDS = 4000 };

typedef struct {
    GString *out;
    arena *arena;
    const cql_index_map *map;
    pqf_habits habits;
    diag **problem;
    size_t further_words; /* of all clauses so far, beyond the first of each */
    /* The clause being written. */
    cql_match match;
    int use;
    const cql_index_map *mapped;
} writer;

/* A map replaces defaults. What the query itself asks for, such as truncation, stands. */
static bool is_default(const attributes *set, int type)
{
    switch (type) {
    case RELATION:
    case TRUNCATION:
    case COMPLETENESS:
        return set->of[type] == keyword.of[type] || set->of[type] == 0;
    default:
        return true;
    }
}

static bool goes_without_saying(const writer *w, const attributes *set, int type, bool anchored)
{
    if (type == POSITION)
        return !anchored;
    if (type == STRUCTURE)
        return set->of[type] == WORD || (set->of[type] == PHRASE && w->match.kind > INDEX_ANYWHERE);
    return type != USE && is_default(set, type);
}

static void write_attributes(writer *w, attributes set, bool anchored)
{
    set.of[USE] = w->use;
    const char *mapped[TYPE_COUNT] = {0};
    for (size_t i = 0; w->mapped && i < w->mapped->count; i++) {
        const bib1_attribute *own = &w->mapped->attributes[i];
        if (own->type >= TYPE_COUNT)
            g_string_append_printf(w->out, "@attr %d=%s ", own->type, own->value);
        else if (is_default(&set, own->type) && !(own->type == POSITION && anchored))
            mapped[own->type] = own->value;
    }
    for (int type = USE; type < TYPE_COUNT; type++) {
        if (mapped[type])
            g_string_append_printf(w->out, "@attr %d=%s ", type, mapped[type]);
        else if (set.of[type] &&
                 !(w->habits.is_minimal && goes_without_saying(w, &set, type, anchored)))
            g_string_append_printf(w->out, "@attr %d=%d ", type, set.of[type]);
    }
}

/* YAZ reads a quoted "@1" as an attribute, so @ is escaped too. */
static void write_string(writer *w, const char *text)
{
    g_string_append_c(w->out, '"');
    for (; *text; text++) {
        if (strchr("\"\\@", *text))
            g_string_append_c(w->out, '\\');
        g_string_append_c(w->out, *text);
    }
    g_string_append(w->out, "\" ");
}

static bool mask_as_z39_58(writer *w, char *text)
{
    if (strpbrk(text, "?#"))
        return cql_refuse_term(w->match.clause, DIAG_MASKING,
                               "Z39.50 cannot mix such masks with a literal ? or #", w->problem);
    for (; *text; text++) {
        if (*text == MASK_ANY && g_ascii_isdigit(text[1]))
            return cql_refuse_term(w->match.clause, DIAG_MASK_POSITION,
                                   "Z39.50 would read the digit after * as a count", w->problem);
        if (*text == MASK_ANY || *text == MASK_ONE)
            *text = *text == MASK_ANY ? '?' : '#';
    }
    return true;
}

/* Returns the term as it is to be sent, or NULL. */
static const char *truncate_term(writer *w, attributes *set, const char *term)
{
    size_t length = strlen(term);
    bool right = g_str_has_suffix(term, (char[]){MASK_ANY, '\0'});
    bool left = length > 1 && term[0] == MASK_ANY;
    const char *middle = arena_strndup(w->arena, term + left, length - left - right);
    unsigned plain = left && right ? PQF_BOTH : left ? PQF_LEFT : PQF_RIGHT;
    bool has_masks = !(w->habits.lacking & PQF_MASKS);
    /* Some targets apply plain truncation to every word of a phrase. */
    bool one_unit = !strchr(term, ' ') || set->of[COMPLETENESS] == WHOLE_FIELD;
    if (*middle && !strpbrk(middle, MASKS) && !(w->habits.lacking & plain) && one_unit) {
        set->of[TRUNCATION] = left && right ? BOTH : left ? LEFT : RIGHT;
        return middle;
    }
    if (!has_masks) {
        cql_refuse_term(w->match.clause,
                        ~w->habits.lacking & (PQF_RIGHT | PQF_LEFT | PQF_BOTH) ? DIAG_MASK_POSITION
                                                                               : DIAG_MASKING,
                        "the target's truncation cannot do that", w->problem);
        return NULL;
    }
    set->of[TRUNCATION] = Z39_58;
    char *text = arena_strdup(w->arena, term);
    return mask_as_z39_58(w, text) ? text : NULL;
}

static bool write_term(writer *w, attributes set, const char *term, bool anchored)
{
    const char *text = strpbrk(term, MASKS) ? truncate_term(w, &set, term) : term;
    if (!text)
        return false;
    write_attributes(w, set, anchored);
    write_string(w, text);
    return true;
}

static void write_year(writer *w, int relation, int day)
{
    attributes set = year;
    set.of[RELATION] = relation;
    write_attributes(w, set, false);
    g_string_append_printf(w->out, "\"%04d\" ", day / DATE_YEAR);
}

static bool write_date(writer *w, const cql_word *unit, int relation)
{
    date_span span;
    if (!cql_read_date(&w->match, unit, &span, w->problem))
        return false;
    if (!date_is_whole_years(span))
        return cql_refuse_term(w->match.clause, DIAG_TERM_FORMAT,
                               "a Z39.50 target compares years only", w->problem);

    bool one_year = span.first / DATE_YEAR == span.last / DATE_YEAR;
    if (relation == UNEQUAL || (relation == EQUAL && !one_year)) {
        g_string_append(w->out, relation == EQUAL ? "@and " : "@or ");
        write_year(w, relation == EQUAL ? AT_LEAST : LESS, span.first);
        write_year(w, relation == EQUAL ? AT_MOST : GREATER, span.last);
    } else {
        write_year(w, relation,
                   relation == AT_MOST || relation == GREATER ? span.last : span.first);
    }
    return true;
}

static bool choose_index(writer *w, const cql_index *index, const char *name)
{
    w->use = index ? index->use : 0;
    w->mapped = cql_index_map_find(w->map, index ? index->name : name);
    return w->mapped ? w->mapped->count > 0 : w->use != 0;
}

static bool write_spellings(writer *w, attributes set, identifier id)
{
    if (!id.variant)
        return write_term(w, set, id.value, false);
    g_string_append(w->out, set.of[RELATION] == UNEQUAL ? "@and " : "@or ");
    return write_term(w, set, id.value, false) && write_term(w, set, id.variant, false);
}

static bool write_identifier(writer *w, const cql_word *unit, attributes set)
{
    const cql_index *index = w->match.clause->index;
    if (index->identifier != IDENTIFIER_OTHER)
        return write_spellings(w, set, identifier_read(w->arena, index->identifier, unit->text));

    /* Far more targets have an ISBN index than one for all standard identifiers. */
    identifier id = identifier_recognise(w->arena, unit->text);
    const cql_index *specific = id.kind ? cql_index_for_identifier(id.kind) : NULL;
    writer own = *w;
    bool redirected = !w->mapped && specific && choose_index(&own, specific, NULL);
    return write_spellings(redirected ? &own : w, set, id);
}

static bool write_words(writer *w, const cql_word *unit, int relation)
{
    if (unit->at_end && !unit->at_start)
        return cql_refuse_term(w->match.clause, DIAG_ANCHOR_POSITION,
                               "Bib-1 cannot anchor to the end of a field alone", w->problem);
    bool whole = w->match.relation >= MATCH_EXACT || unit->at_end;
    attributes set = whole ? exact : unit->at_start ? first_words : keyword;
    if (strchr(unit->text, ' '))
        set.of[STRUCTURE] = PHRASE;
    set.of[RELATION] = relation;

    const char *code = w->match.kind == INDEX_LANGUAGE ? language_marc_code(unit->text) : NULL;
    if (code) {
        set = keyword;
        set.of[RELATION] = relation;
        return write_term(w, set, code, false);
    }
    identifier id = identifier_recognise(w->arena, unit->text);
    if (w->match.kind == INDEX_ANYWHERE && id.kind == IDENTIFIER_ISBN && relation == EQUAL) {
        /* Keyword indexes hold an ISBN as it was catalogued, which may be as it was typed. */
        if (!g_str_equal(id.value, unit->text)) {
            g_string_append(w->out, "@or ");
            if (!write_term(w, set, unit->text, unit->at_start))
                return false;
        }
        return write_spellings(w, set, id);
    }
    return write_term(w, set, unit->text, unit->at_start);
}

static bool write_unit(writer *w, const cql_word *unit, int relation)
{
    attributes set = first_words;
    set.of[RELATION] = relation;
    switch (w->match.kind) {
    case INDEX_DATE:
        return write_date(w, unit, relation);
    case INDEX_IDENTIFIER:
        return write_identifier(w, unit, set);
    case INDEX_RECORD_ID:
        return write_term(w, set, unit->text, false);
    default:
        return write_words(w, unit, relation);
    }
}

/* Long rows are written as balanced trees, since targets limit the depth of a query. */
static bool write_units(writer *w, const cql_word *units, size_t count, int relation)
{
    if (count == 1)
        return write_unit(w, units, relation);
    g_string_append(w->out, w->match.relation == MATCH_ANY ? "@or " : "@and ");
    size_t half = (count + 1) / 2;
    return write_units(w, units, half, relation) &&
           write_units(w, units + half, count - half, relation);
}

/* Stemming and the like are values of the relation attribute, so only one fits, and only on =. */
static bool write_modified(writer *w)
{
    unsigned options = w->match.options;
    int relation = options == OPTION_STEM       ? STEM
                   : options == OPTION_PHONETIC ? PHONETIC
                   : options == OPTION_RELEVANT ? RELEVANCE
                                                : 0;
    if (!relation || w->match.relation > MATCH_EXACT || w->match.kind == INDEX_DATE)
        return diag_fail(w->problem, DIAG_MODIFIER_COMBINATION, NULL,
                         "Bib-1 cannot say the relation at position %zu with its modifiers",
                         w->match.clause->relation.position);
    return write_units(w, w->match.units, w->match.unit_count, relation);
}

static bool write_clause(writer *w, const cql_node *clause, bool in_prox)
{
    const cql_match *match = &w->match;
    if (!choose_index(w, clause->index, clause->index_name.resolved))
        return cql_refuse_index(clause, w->problem);
    if (!cql_read_clause(w->arena, clause, OPTION_STEM | OPTION_PHONETIC | OPTION_RELEVANT, in_prox,
                         &w->match, w->problem))
        return false;

    if (match->kind == INDEX_ALL_RECORDS)
        return write_term(w, everything, "", false);
    w->further_words += MAX(match->unit_count, 1) - 1;
    if (w->further_words > MAX_FURTHER_WORDS)
        return diag_fail(w->problem, DIAG_TOO_MANY_BOOLEANS, NULL,
                         "the query comes to more than %d terms at a Z39.50 target",
                         MAX_FURTHER_WORDS);
    if (match->options)
        return write_modified(w);
    if (match->relation == MATCH_ENCLOSES)
        return cql_refuse_relation(clause, w->problem);
    if (match->relation != MATCH_WITHIN)
        return write_units(w, match->units, match->unit_count, relation_values[match->relation]);
    g_string_append(w->out, "@and ");
    return write_unit(w, &match->units[0], AT_LEAST) && write_unit(w, &match->units[1], AT_MOST);
}

static bool write_node(writer *w, const cql_node *node, bool in_prox);

static bool write_row(writer *w, cql_operator op, void **operands, size_t count, bool in_prox)
{
    if (count == 1)
        return write_node(w, operands[0], in_prox);
    g_string_append_printf(w->out, "@%s ", cql_operator_name(op));
    size_t half = (count + 1) / 2;
    return write_row(w, op, operands, half, in_prox) &&
           write_row(w, op, operands + half, count - half, in_prox);
}

static void collect_row(const cql_node *node, cql_operator op, GPtrArray *operands)
{
    if (node->op == op && !node->modifiers) {
        collect_row(node->left, op, operands);
        g_ptr_array_add(operands, (void *)node->right);
    } else {
        g_ptr_array_add(operands, (void *)node);
    }
}

static bool write_prox(writer *w, const cql_node *node, const cql_proximity *proximity)
{
    if (proximity->distance > G_MAXINT32)
        return diag_fail(w->problem, DIAG_PROX_DISTANCE, NULL,
                         "too large, in the prox at position %zu", node->position);
    g_string_append_printf(w->out, "@prox 0 %zu %d %d k %d ", proximity->distance,
                           proximity->ordered, relation_values[proximity->relation],
                           unit_codes[proximity->unit]);
    return write_node(w, node->left, true) && write_node(w, node->right, true);
}

static bool write_node(writer *w, const cql_node *node, bool in_prox)
{
    if (node->op == CQL_CLAUSE)
        return write_clause(w, node, in_prox);
    cql_proximity proximity;
    if (!cql_read_boolean(node, &proximity, w->problem))
        return false;
    if (node->op == CQL_PROX)
        return write_prox(w, node, &proximity);

    g_autoptr(GPtrArray) row = g_ptr_array_new();
    collect_row(node, node->op, row);
    if (node->op != CQL_NOT)
        return write_row(w, node->op, row->pdata, row->len, in_prox);
    /* a not b not c is a not (b or c). */
    g_string_append(w->out, "@not ");
    return write_node(w, row->pdata[0], in_prox) &&
           write_row(w, CQL_OR, row->pdata + 1, row->len - 1, in_prox);
}

char *cql_to_pqf(const cql_query *query, const cql_index_map *map, pqf_habits habits,
                 diag **problem)
{
    g_autoptr(arena) scratch = arena_new();
    g_autoptr(GString) out = g_string_new(NULL);
    writer w = {.out = out, .arena = scratch, .map = map, .habits = habits, .problem = problem};
    return write_node(&w, query->root, false) ? g_strndup(out->str, out->len - 1) : NULL;
}

char *cql_to_pqf_scan(const cql_query *query, const cql_index_map *map, pqf_habits habits,
                      diag **problem)
{
    g_autoptr(arena) scratch = arena_new();
    g_autoptr(GString) out = g_string_new(NULL);
    writer w = {.out = out, .arena = scratch, .map = map, .habits = habits, .problem = problem};
    const cql_node *clause = query->root;
    cql_scan_point point;
    if (!cql_read_scan(scratch, query, &point, problem))
        return NULL;
    if (!choose_index(&w, clause->index, clause->index_name.resolved)) {
        cql_refuse_index(clause, problem);
        return NULL;
    }
    bool is_date = clause->index && clause->index->kind == INDEX_DATE;
    attributes set = is_date ? year : point.whole_values ? exact : keyword;
    set.of[RELATION] = set.of[TRUNCATION] = 0;
    write_attributes(&w, set, false);
    write_string(&w, point.text);
    return g_strndup(out->str, out->len - 1);
}
