#include "cql/features.h"

#include "base/for_each.h"
#include "base/text/fold.h"
#include "base/text/language.h"
#include "base/text/text.h"

enum { ISSN_DIGITS = 8 };

cql_feature cql_feature_of_index(const cql_index *index)
{
    for (const cql_index *each = cql_indexes; each->name; each++)
        if (each == index)
            return FEATURE_INDEX + (each - cql_indexes);
    return FEATURE_OTHER_INDEX;
}

const char *cql_feature_name(arena *arena, cql_feature feature)
{
    if (feature >= FEATURE_INDEX)
        return cql_indexes[feature - FEATURE_INDEX].name;
    g_auto(GStrv) names = g_strsplit(CQL_FEATURES " " CQL_TRUNCATIONS, " ", -1);
    return feature < g_strv_length(names) ? arena_strdup(arena, names[feature]) : "an index";
}

const char *cql_features_list(arena *arena, cql_features features)
{
    const char *list = NULL;
    for (cql_feature each = 0; each < FEATURE_COUNT; each++)
        if (features & feature_bit(each))
            list = arena_printf(arena, "%s%s%s", list ? list : "", list ? ", " : "",
                                cql_feature_name(arena, each));
    return list;
}

identifier cql_standard_number(arena *arena, const cql_match *match, const cql_word *part)
{
    bool may_be_one = (match->kind == INDEX_IDENTIFIER || match->kind == INDEX_ANYWHERE) &&
                      match->relation <= MATCH_EXACT && !match->clause->is_literal &&
                      strpbrk(part->text, DIGITS);
    if (!may_be_one)
        return (identifier){0};
    identifier_kind kind = match->clause->index->identifier;
    const char *mask = strpbrk(part->text, MASKS);
    if (mask && !(kind == IDENTIFIER_ISBN && *mask == MASK_ANY && !mask[1]))
        return (identifier){0};
    identifier id = identifier_read(arena, kind, part->text);
    /* Eight digits may be an ISSN whose hyphen has not been typed. */
    if (!id.kind && strlen(part->text) == ISSN_DIGITS && g_str_is_ascii(part->text))
        id =
            identifier_recognise(arena, arena_printf(arena, "%.4s-%s", part->text, part->text + 4));
    return id.kind == IDENTIFIER_ISBN || id.kind == IDENTIFIER_ISSN ? id : (identifier){0};
}

static cql_features truncation_of(const char *text)
{
    if (!strpbrk(text, MASKS))
        return 0;
    size_t length = strlen(text);
    bool right = text[length - 1] == MASK_ANY;
    bool left = length > 1 && text[0] == MASK_ANY;
    if (strcspn(text + left, MASKS) < length - left - right || strchr(text, ' '))
        return FEATURE_BIT(MASKS);
    return left && right ? FEATURE_BIT(BOTH) : left ? FEATURE_BIT(LEFT) : FEATURE_BIT(RIGHT);
}

static cql_features features_of_date(const cql_word *part)
{
    date_span span;
    bool is_one_year =
        !date_parse(part->text, &span) || span.first / DATE_YEAR == span.last / DATE_YEAR;
    return is_one_year ? 0 : FEATURE_BIT(RANGES) | FEATURE_BIT(AND);
}

static cql_features features_of_part(arena *scratch, const cql_match *match, const cql_word *part)
{
    if (match->kind == INDEX_DATE)
        return features_of_date(part);
    cql_features needed = truncation_of(part->text);
    if (part->at_start || part->at_end)
        needed |= FEATURE_BIT(ANCHORS) | (part->at_end ? FEATURE_BIT(EXACT) : 0);
    if (match->kind <= INDEX_ANYWHERE && strchr(part->text, ' '))
        needed |= FEATURE_BIT(PHRASES);
    if (cql_standard_number(scratch, match, part).kind)
        needed |= FEATURE_BIT(NUMBERS) | FEATURE_BIT(OR);
    const char *code = match->kind == INDEX_LANGUAGE ? language_marc_code(part->text) : NULL;
    return needed | (code && !g_str_equal(code, part->text) ? FEATURE_BIT(OR) : 0);
}

/* What a clause needs, apart from its index. */
static cql_features features_of_match(arena *scratch, const cql_match *match)
{
    cql_features needed = 0;
    if (match->kind == INDEX_ALL_RECORDS)
        return 0;
    if (match->part_count > 1)
        needed |= match->relation == MATCH_ANY ? FEATURE_BIT(OR) : FEATURE_BIT(AND);
    if (match->relation >= MATCH_UNEQUAL)
        needed |= FEATURE_BIT(RANGES);
    if (match->kind == INDEX_DATE && match->relation >= MATCH_UNEQUAL &&
        match->relation <= MATCH_GREATER)
        needed |= FEATURE_BIT(OPEN_RANGE);
    if (match->relation == MATCH_UNEQUAL)
        needed |= match->kind == INDEX_DATE ? FEATURE_BIT(OR) : FEATURE_BIT(EXACT);
    if (match->relation == MATCH_EXACT)
        needed |= FEATURE_BIT(EXACT);
    FOR_EACH_IN (const cql_word, part, match->parts, match->part_count)
        needed |= features_of_part(scratch, match, part);
    return needed;
}

static cql_features features_of(arena *scratch, const cql_node *node, bool in_prox)
{
    static const cql_feature of_booleans[] = {[CQL_AND] = FEATURE_AND,
                                              [CQL_OR] = FEATURE_OR,
                                              [CQL_NOT] = FEATURE_NOT,
                                              [CQL_PROX] = FEATURE_PROX};
    in_prox |= node->op == CQL_PROX;
    if (node->op != CQL_CLAUSE)
        return feature_bit(of_booleans[node->op]) | features_of(scratch, node->left, in_prox) |
               features_of(scratch, node->right, in_prox);
    cql_match match;
    g_autoptr(diag) problem = NULL;
    bool is_read = cql_read_clause(scratch, node, ~0U, in_prox, &match, &problem);
    return index_feature_bit(node->index) | (is_read ? features_of_match(scratch, &match) : 0);
}

cql_features cql_features_of(const cql_node *node)
{
    g_autoptr(arena) scratch = arena_new();
    return features_of(scratch, node, false);
}

size_t cql_count_words(const cql_node *node)
{
    return node->op == CQL_CLAUSE ? MAX(node->term.word_count, 1)
                                  : cql_count_words(node->left) + cql_count_words(node->right);
}
