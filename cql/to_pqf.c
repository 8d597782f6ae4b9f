#include "cql/to_pqf.h"

#include "base/append.h"
#include "base/text/fold.h"
#include "base/text/language.h"
#include "cql/bib1.h"
#include "cql/semantics.h"

#include <string.h>

/* A value for each Bib-1 attribute type. A type whose value is 0 is not sent. */
typedef struct {
    int by_type[BIB1_TYPE_COUNT];
} attribute_values;

/* The Bath profile also sends "first in field" with whole fields and years. It is left out here,
 * because it adds nothing to them and Zebra refuses it. */
static const attribute_values bath_keyword = {
    {0, 0, BIB1_EQUAL, BIB1_ANYWHERE_IN_FIELD, BIB1_WORD, BIB1_UNTRUNCATED, BIB1_PART_OF_FIELD}};
static const attribute_values bath_exact = {
    {0, 0, BIB1_EQUAL, 0, BIB1_PHRASE, BIB1_UNTRUNCATED, BIB1_WHOLE_FIELD}};
static const attribute_values bath_first_words = {
    {0, 0, BIB1_EQUAL, BIB1_FIRST_IN_FIELD, BIB1_PHRASE, BIB1_UNTRUNCATED, BIB1_PART_OF_FIELD}};
static const attribute_values bath_year = {
    {0, 0, BIB1_EQUAL, 0, BIB1_YEAR, BIB1_UNTRUNCATED, BIB1_PART_OF_FIELD}};
static const attribute_values all_records = {{0, 0, BIB1_ALWAYS_MATCHES}};

static const int relation_values[] = {
    [MATCH_PHRASE] = BIB1_EQUAL,    [MATCH_ALL] = BIB1_EQUAL,
    [MATCH_ANY] = BIB1_EQUAL,       [MATCH_EXACT] = BIB1_EQUAL,
    [MATCH_UNEQUAL] = BIB1_UNEQUAL, [MATCH_LESS] = BIB1_LESS,
    [MATCH_AT_MOST] = BIB1_AT_MOST, [MATCH_AT_LEAST] = BIB1_AT_LEAST,
    [MATCH_GREATER] = BIB1_GREATER,
};

static const int unit_codes[] = {[PROX_UNIT_WORD] = 2,
                                 [PROX_UNIT_SENTENCE] = 3,
                                 [PROX_UNIT_PARAGRAPH] = 4,
                                 [PROX_UNIT_ELEMENT] = 8};

/* Each word after `any` or `all` becomes a term of its own, which the limit on clauses does not
 * count. */
enum { MAX_FURTHER_WORDS = 4000 };

enum { USUAL_LENGTH = 500 };

typedef struct {
    GString *out;
    arena *arena;
    const cql_index_map *map;
    pqf_profile profile;
    diag **problem;
    size_t further_words; /* of all clauses so far, beyond the first of each */
    /* These describe the clause that is being written. */
    cql_match match;
    int use;
    const cql_index_map *mapped;
} pqf_writer;

/* Whether an index map may replace this attribute. It may not replace what the query itself asks
 * for, such as truncation. */
static bool is_default(const attribute_values *set, int type)
{
    switch (type) {
    case BIB1_RELATION:
    case BIB1_TRUNCATION:
    case BIB1_COMPLETENESS:
        return set->by_type[type] == bath_keyword.by_type[type] || set->by_type[type] == 0;
    default:
        return true;
    }
}

static bool is_implied(const pqf_writer *w, const attribute_values *set, int type, bool anchored)
{
    if (type == BIB1_POSITION)
        return !anchored;
    if (type == BIB1_STRUCTURE)
        return set->by_type[type] == BIB1_WORD ||
               (set->by_type[type] == BIB1_PHRASE && w->match.kind > INDEX_ANYWHERE);
    return type != BIB1_USE && is_default(set, type);
}

static void write_numeric_attribute(GString *out, int type, int value)
{
    append_text(out, "@attr ");
    append_decimal(out, type);
    append_byte(out, '=');
    append_decimal(out, value);
    append_byte(out, ' ');
}

static void write_attributes(pqf_writer *w, attribute_values set, bool anchored)
{
    set.by_type[BIB1_USE] = w->use;
    const char *mapped[BIB1_TYPE_COUNT] = {0};
    for (size_t i = 0; w->mapped && i < w->mapped->count; i++) {
        const bib1_attribute *own = &w->mapped->attributes[i];
        if (own->type >= BIB1_TYPE_COUNT)
            g_string_append_printf(w->out, "@attr %d=%s ", own->type, own->value);
        else if (is_default(&set, own->type) && !(own->type == BIB1_POSITION && anchored))
            mapped[own->type] = own->value;
    }
    for (int type = BIB1_USE; type < BIB1_TYPE_COUNT; type++) {
        if (mapped[type])
            g_string_append_printf(w->out, "@attr %d=%s ", type, mapped[type]);
        else if (set.by_type[type] &&
                 !(w->profile.is_minimal && is_implied(w, &set, type, anchored)))
            write_numeric_attribute(w->out, type, set.by_type[type]);
    }
}

/* YAZ reads a quoted "@1" as an attribute, so @ is escaped too. */
void pqf_append_quoted(GString *out, const char *term)
{
    g_string_append_c(out, '"');
    for (; *term; term++) {
        if (strchr("\"\\@", *term))
            g_string_append_c(out, '\\');
        g_string_append_c(out, *term);
    }
    g_string_append_c(out, '"');
}

static bool mask_as_z39_58(pqf_writer *w, char *text)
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

/* Sets the truncation attribute for a term with masks, and returns the term as it is to be sent.
 * Returns NULL and a diagnostic if the target cannot do it. */
static const char *truncate_term(pqf_writer *w, attribute_values *set, const char *term)
{
    size_t length = strlen(term);
    bool right = g_str_has_suffix(term, (char[]){MASK_ANY, '\0'});
    bool left = length > 1 && term[0] == MASK_ANY;
    const char *middle = arena_strndup(w->arena, term + left, length - left - right);
    unsigned plain = left && right ? PQF_BOTH : left ? PQF_LEFT : PQF_RIGHT;
    bool has_masks = !(w->profile.lacking & PQF_MASKS);
    /* Some targets apply plain truncation to every word of a phrase. */
    bool is_one_word = !strchr(term, ' ') || set->by_type[BIB1_COMPLETENESS] == BIB1_WHOLE_FIELD;
    if (*middle && !strpbrk(middle, MASKS) && !(w->profile.lacking & plain) && is_one_word) {
        set->by_type[BIB1_TRUNCATION] = left && right ? BIB1_BOTH : left ? BIB1_LEFT : BIB1_RIGHT;
        return middle;
    }
    if (!has_masks) {
        cql_refuse_term(w->match.clause,
                        ~w->profile.lacking & (PQF_RIGHT | PQF_LEFT | PQF_BOTH) ? DIAG_MASK_POSITION
                                                                                : DIAG_MASKING,
                        "the target's truncation cannot do that", w->problem);
        return NULL;
    }
    set->by_type[BIB1_TRUNCATION] = BIB1_Z39_58;
    char *text = arena_strdup(w->arena, term);
    return mask_as_z39_58(w, text) ? text : NULL;
}

static bool write_term(pqf_writer *w, attribute_values set, const char *term, bool anchored)
{
    const char *text = strpbrk(term, MASKS) ? truncate_term(w, &set, term) : term;
    if (!text)
        return false;
    write_attributes(w, set, anchored);
    pqf_append_quoted(w->out, text);
    g_string_append_c(w->out, ' ');
    return true;
}

static void write_year(pqf_writer *w, int relation, int day)
{
    attribute_values set = bath_year;
    set.by_type[BIB1_RELATION] = relation;
    write_attributes(w, set, false);
    g_string_append_printf(w->out, "\"%04d\" ", day / DATE_YEAR);
}

/* MARC writes a century as 19uu and a decade as 195u. As text they come after their last year, so
 * they would pass a lower bound that lies within them. */
static void write_from_year(pqf_writer *w, int year)
{
    g_string_append(w->out, year % 100 ? "@not " : "");
    write_year(w, BIB1_AT_LEAST, year * DATE_YEAR);
    if (year % 10) {
        g_string_append(w->out, "@or ");
        write_term(w, bath_year, arena_printf(w->arena, "%du", year / 10), false);
    }
    if (year % 100)
        write_term(w, bath_year, arena_printf(w->arena, "%duu", year / 100), false);
}

static void write_comparison(pqf_writer *w, int relation, int day)
{
    enum { FIRST_VAGUE = 1000, LAST_VAGUE = 2999 };
    int year = day / DATE_YEAR;
    if (w->profile.has_text_years && relation >= BIB1_AT_LEAST && year >= FIRST_VAGUE &&
        year <= LAST_VAGUE)
        write_from_year(w, year + (relation == BIB1_GREATER));
    else
        write_year(w, relation, day);
}

static bool write_date(pqf_writer *w, const cql_word *part, int relation)
{
    date_span span;
    if (w->match.clause->is_literal)
        return write_term(w, bath_year, part->text, false);
    if (!cql_read_date(&w->match, part, &span, w->problem))
        return false;
    if (!date_is_whole_years(span))
        return cql_refuse_term(w->match.clause, DIAG_TERM_FORMAT,
                               "a Z39.50 target compares years only", w->problem);

    bool one_year = span.first / DATE_YEAR == span.last / DATE_YEAR;
    if (relation == BIB1_UNEQUAL || (relation == BIB1_EQUAL && !one_year)) {
        g_string_append(w->out, relation == BIB1_EQUAL ? "@and " : "@or ");
        write_comparison(w, relation == BIB1_EQUAL ? BIB1_AT_LEAST : BIB1_LESS, span.first);
        write_comparison(w, relation == BIB1_EQUAL ? BIB1_AT_MOST : BIB1_GREATER, span.last);
    } else {
        write_comparison(w, relation,
                         relation == BIB1_AT_MOST || relation == BIB1_GREATER ? span.last
                                                                              : span.first);
    }
    return true;
}

static bool choose_index(pqf_writer *w, const cql_index *index, const char *name)
{
    w->use = index ? index->use : w->profile.lacks_other_uses ? 0 : bib1_use_of_index(name);
    w->mapped = cql_index_map_find(w->map, index ? index->name : name);
    return w->mapped ? w->mapped->count > 0 : w->use != 0;
}

static bool write_spellings(pqf_writer *w, attribute_values set, identifier id)
{
    if (!id.variant)
        return write_term(w, set, id.value, false);
    g_string_append(w->out, set.by_type[BIB1_RELATION] == BIB1_UNEQUAL ? "@and " : "@or ");
    return write_term(w, set, id.value, false) && write_term(w, set, id.variant, false);
}

static bool write_identifier(pqf_writer *w, const cql_word *part, attribute_values set)
{
    const cql_index *index = w->match.clause->index;
    identifier id = identifier_read(w->arena, index->identifier, part->text);
    if (w->match.clause->is_literal)
        id = (identifier){id.kind, part->text, NULL};
    if (index->identifier != IDENTIFIER_OTHER)
        return write_spellings(w, set, id);

    /* Far more targets have an ISBN index than one for all standard identifiers. */
    const cql_index *specific = id.kind ? cql_index_for_identifier(id.kind) : NULL;
    pqf_writer own = *w;
    bool redirected = !w->mapped && specific && choose_index(&own, specific, NULL);
    return write_spellings(redirected ? &own : w, set, id);
}

static bool write_words(pqf_writer *w, const cql_word *part, int relation)
{
    if (part->at_end && !part->at_start)
        return cql_refuse_term(w->match.clause, DIAG_ANCHOR_POSITION,
                               "Bib-1 cannot anchor to the end of a field alone", w->problem);
    if (part->at_end && w->match.relation < MATCH_EXACT && strpbrk(part->text, MASKS))
        return cql_refuse_term(w->match.clause, DIAG_MASK_POSITION,
                               "in a whole field, Bib-1 cannot keep a mask within one word",
                               w->problem);
    bool whole = w->match.relation >= MATCH_EXACT || part->at_end;
    attribute_values set = whole ? bath_exact : part->at_start ? bath_first_words : bath_keyword;
    if (strchr(part->text, ' ') || (w->profile.marks_phrases && w->match.relation == MATCH_PHRASE))
        set.by_type[BIB1_STRUCTURE] = BIB1_PHRASE;
    set.by_type[BIB1_RELATION] = relation;

    const char *code = w->match.kind == INDEX_LANGUAGE ? language_marc_code(part->text) : NULL;
    if (code) {
        set = bath_keyword;
        set.by_type[BIB1_RELATION] = relation;
        return write_term(w, set, code, false);
    }
    identifier id = identifier_recognise(w->arena, part->text);
    if (w->match.kind == INDEX_ANYWHERE && id.kind == IDENTIFIER_ISBN && relation == BIB1_EQUAL &&
        !w->match.clause->is_literal) {
        /* Keyword indexes hold an ISBN as it was catalogued, which may be as it was typed. */
        if (!g_str_equal(id.value, part->text)) {
            g_string_append(w->out, "@or ");
            if (!write_term(w, set, part->text, part->at_start))
                return false;
        }
        return write_spellings(w, set, id);
    }
    return write_term(w, set, part->text, part->at_start);
}

static bool write_part(pqf_writer *w, const cql_word *part, int relation)
{
    attribute_values set = bath_first_words;
    set.by_type[BIB1_RELATION] = relation;
    switch (w->match.kind) {
    case INDEX_DATE:
        return write_date(w, part, relation);
    case INDEX_IDENTIFIER:
        return write_identifier(w, part, set);
    case INDEX_RECORD_ID:
        return write_term(w, set, part->text, false);
    default:
        return write_words(w, part, relation);
    }
}

/* The parts are joined as a balanced tree, because targets limit the depth of a query. */
static bool write_parts(pqf_writer *w, const cql_word *parts, size_t count, int relation)
{
    if (count == 1)
        return write_part(w, parts, relation);
    g_string_append(w->out, w->match.relation == MATCH_ANY ? "@or " : "@and ");
    size_t half = (count + 1) / 2;
    return write_parts(w, parts, half, relation) &&
           write_parts(w, parts + half, count - half, relation);
}

/* /stem, /phonetic and /relevant are values of Bib-1's relation attribute. So a clause can have
 * only one of them, and not with a relation such as <. */
static bool write_modified(pqf_writer *w)
{
    unsigned options = w->match.options;
    int relation = options == OPTION_STEM       ? BIB1_STEM
                   : options == OPTION_PHONETIC ? BIB1_PHONETIC
                   : options == OPTION_RELEVANT ? BIB1_RELEVANCE
                                                : 0;
    if (!relation || w->match.relation > MATCH_EXACT || w->match.kind == INDEX_DATE)
        return diag_fail(w->problem, DIAG_MODIFIER_COMBINATION, NULL,
                         "Bib-1 cannot say the relation at position %zu with its modifiers",
                         w->match.clause->relation.position);
    return write_parts(w, w->match.parts, w->match.part_count, relation);
}

static bool write_clause(pqf_writer *w, const cql_node *clause, bool in_prox)
{
    const cql_match *match = &w->match;
    if (!choose_index(w, clause->index, clause->index_name.resolved))
        return cql_refuse_index(clause, w->problem);
    if (!cql_read_clause(w->arena, clause,
                         OPTION_STEM | OPTION_PHONETIC | OPTION_RELEVANT | OPTION_FACET, in_prox,
                         &w->match, w->problem))
        return false;
    w->match.options &= ~OPTION_FACET;

    if (match->kind == INDEX_ALL_RECORDS)
        return write_term(w, all_records, "", false);
    w->further_words += MAX(match->part_count, 1) - 1;
    if (w->further_words > MAX_FURTHER_WORDS)
        return diag_fail(w->problem, DIAG_TOO_MANY_BOOLEANS, NULL,
                         "the query comes to more than %d terms at a Z39.50 target",
                         MAX_FURTHER_WORDS);
    if (match->options)
        return write_modified(w);
    if (match->relation == MATCH_ENCLOSES)
        return cql_refuse_relation(clause, w->problem);
    if (match->relation != MATCH_WITHIN)
        return write_parts(w, match->parts, match->part_count, relation_values[match->relation]);
    g_string_append(w->out, "@and ");
    return write_part(w, &match->parts[0], BIB1_AT_LEAST) &&
           write_part(w, &match->parts[1], BIB1_AT_MOST);
}

static bool write_node(pqf_writer *w, const cql_node *node, bool in_prox);

static bool write_chain(pqf_writer *w, cql_operator op, void **operands, size_t count, bool in_prox)
{
    if (count == 1)
        return write_node(w, operands[0], in_prox);
    append_text(w->out, op == CQL_AND ? "@and " : "@or ");
    size_t half = (count + 1) / 2;
    return write_chain(w, op, operands, half, in_prox) &&
           write_chain(w, op, operands + half, count - half, in_prox);
}

/* Collects the operands of a chain such as "a or b or c", so that they too can be balanced. */
static void collect_chain(const cql_node *node, cql_operator op, GPtrArray *operands)
{
    if (node->op == op && !node->modifiers) {
        collect_chain(node->left, op, operands);
        g_ptr_array_add(operands, (void *)node->right);
    } else {
        g_ptr_array_add(operands, (void *)node);
    }
}

static bool write_prox(pqf_writer *w, const cql_node *node, const cql_proximity *proximity)
{
    if (proximity->distance > G_MAXINT32)
        return diag_fail(w->problem, DIAG_PROX_DISTANCE, NULL,
                         "too large, in the prox at position %zu", node->position);
    g_string_append_printf(w->out, "@prox 0 %zu %d %d k %d ", proximity->distance,
                           proximity->ordered, relation_values[proximity->relation],
                           unit_codes[proximity->unit]);
    return write_node(w, node->left, true) && write_node(w, node->right, true);
}

static bool write_node(pqf_writer *w, const cql_node *node, bool in_prox)
{
    if (node->op == CQL_CLAUSE)
        return write_clause(w, node, in_prox);
    cql_proximity proximity;
    if (!cql_read_boolean(node, &proximity, w->problem))
        return false;
    if (node->op == CQL_PROX)
        return write_prox(w, node, &proximity);

    g_autoptr(GPtrArray) chain = g_ptr_array_new();
    collect_chain(node, node->op, chain);
    if (node->op != CQL_NOT)
        return write_chain(w, node->op, chain->pdata, chain->len, in_prox);
    /* "a not b not c" is sent as "a not (b or c)". */
    g_string_append(w->out, "@not ");
    return write_node(w, chain->pdata[0], in_prox) &&
           write_chain(w, CQL_OR, chain->pdata + 1, chain->len - 1, in_prox);
}

char *cql_to_pqf(const cql_query *query, const cql_index_map *map, pqf_profile profile,
                 diag **problem)
{
    g_autoptr(arena) scratch = arena_new();
    g_autoptr(GString) out = g_string_sized_new(USUAL_LENGTH);
    pqf_writer w = {
        .out = out, .arena = scratch, .map = map, .profile = profile, .problem = problem};
    return write_node(&w, query->root, false) ? g_strndup(out->str, out->len - 1) : NULL;
}

char *cql_to_pqf_scan(const cql_query *query, const cql_index_map *map, pqf_profile profile,
                      diag **problem)
{
    g_autoptr(arena) scratch = arena_new();
    g_autoptr(GString) out = g_string_new(NULL);
    pqf_writer w = {
        .out = out, .arena = scratch, .map = map, .profile = profile, .problem = problem};
    const cql_node *clause = query->root;
    cql_scan_point point;
    if (!cql_read_scan(scratch, query, &point, problem))
        return NULL;
    if (!choose_index(&w, clause->index, clause->index_name.resolved)) {
        cql_refuse_index(clause, problem);
        return NULL;
    }
    bool is_date = clause->index && clause->index->kind == INDEX_DATE;
    attribute_values set = is_date ? bath_year : point.whole_values ? bath_exact : bath_keyword;
    set.by_type[BIB1_RELATION] = set.by_type[BIB1_TRUNCATION] = 0;
    write_attributes(&w, set, false);
    pqf_append_quoted(out, point.text);
    return g_strdup(out->str);
}
