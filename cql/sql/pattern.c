#include "cql/sql/pattern.h"

#include "base/for_each.h"
#include "base/text/fold.h"

#include <string.h>

/* These keep an expression small enough to compile and quick to run. */
enum { MAX_OPEN_MASKS = 8, MAX_DISTANCE = 100, MAX_PROX_DEPTH = 3, MAX_REGEX = 16 * 1024 };

#define LETTER "[^ " VALUE_EDGE "]"
#define ANY_TOKEN "(?: " LETTER "+)"

static size_t literal_length(const char *token)
{
    return strcspn(token, MASKS);
}

static bool is_open_mask(const char *token)
{
    return token[0] == MASK_ANY && !token[1];
}

static bool is_prefix(const char *token)
{
    return literal_length(token) > 0 && is_open_mask(token + literal_length(token));
}

/* When masks span tokens, a * at either end only removes that end's anchor: == "* plague" is the
 * same as "plague^". Without the *, the index can decide the match. */
static void drop_outer_masks(cql_phrase *phrase)
{
    if (phrase->count > 1 && is_open_mask(phrase->tokens[0])) {
        phrase->tokens++;
        phrase->count--;
        phrase->at_start = false;
    }
    if (phrase->count > 1 && is_open_mask(phrase->tokens[phrase->count - 1])) {
        phrase->tokens[--phrase->count] = NULL;
        phrase->at_end = false;
    }
    phrase->at_end &= !is_prefix(phrase->tokens[phrase->count - 1]);
}

static bool index_decides(const cql_phrase *phrase)
{
    for (size_t i = 0; i < phrase->count; i++) {
        bool may_be_prefix = !phrase->spanning || i + 1 == phrase->count;
        if (strpbrk(phrase->tokens[i], MASKS) && !(may_be_prefix && is_prefix(phrase->tokens[i])))
            return false;
    }
    return true;
}

static const char *write_glob(arena *arena, const cql_phrase *phrase)
{
    for (size_t i = 0; i < phrase->count; i++) {
        const char *literal = phrase->tokens[i] + strspn(phrase->tokens[i], MASKS);
        if (*literal)
            return arena_printf(arena, "*%.*s%s", (int)literal_length(literal), literal,
                                literal[literal_length(literal)] ? "*" : "");
    }
    return NULL;
}

/* Of all that a token can hold, only + means something in an expression. */
static void write_token(GString *out, const char *token, bool spanning)
{
    if (spanning && is_open_mask(token)) {
        g_string_append(out, ANY_TOKEN "*");
        return;
    }
    g_string_append(out, token[0] == MASK_ANY ? " (?!" VALUE_EDGE ")" : " ");
    for (const char *c = token; *c; c++) {
        if (*c == MASK_ANY)
            g_string_append(out, spanning ? "[^" VALUE_EDGE "]*" : LETTER "*");
        else if (*c == MASK_ONE && spanning && c > token)
            g_string_append(out, "(?: ?" LETTER "| )");
        else if (*c == MASK_ONE)
            g_string_append(out, LETTER);
        else if (*c == '+')
            g_string_append(out, "\\+");
        else
            g_string_append_c(out, *c);
    }
}

static const char *write_regex(arena *arena, const cql_phrase *phrase)
{
    g_autoptr(GString) out = g_string_new(phrase->at_start ? "(?<=" VALUE_EDGE ")" : "");
    for (size_t i = 0; i < phrase->count; i++)
        write_token(out, phrase->tokens[i], phrase->spanning);
    g_string_append(out, phrase->at_end ? "(?= " VALUE_EDGE ")" : "(?= )");
    return arena_strdup(arena, out->str);
}

static bool check_masks(arena *arena, const cql_node *clause, const char *text,
                        const cql_pattern *pattern, diag **problem)
{
    size_t open_masks = 0;
    for (const char *c = text; *c; c++)
        open_masks += *c == MASK_ANY;
    if (open_masks > MAX_OPEN_MASKS)
        return cql_refuse_term(clause, DIAG_TOO_MANY_MASKS,
                               arena_printf(arena, "more than %d of *", MAX_OPEN_MASKS), problem);
    return strlen(pattern->regex) <= MAX_REGEX ||
           cql_refuse_term(clause, DIAG_TERM_TOO_LONG, "too long to hold masks", problem);
}

static cql_phrase split(arena *arena, const char *folded)
{
    g_auto(GStrv) tokens = g_strsplit(folded, " ", -1);
    cql_phrase phrase = {.tokens = arena_array(arena, const char *, g_strv_length(tokens) + 1)};
    for (; tokens[phrase.count]; phrase.count++)
        phrase.tokens[phrase.count] = arena_strdup(arena, tokens[phrase.count]);
    return phrase;
}

/* In a script without spaces, a mask stands for characters that are tokens of their own. */
static bool has_mask_among_unspaced(const char *text)
{
    for (const char *mask = text; (mask = strpbrk(mask, MASKS)); mask++) {
        const char *before = mask > text ? g_utf8_prev_char(mask) : mask;
        g_autofree char *around =
            g_strndup(before, (mask[1] ? g_utf8_next_char(mask + 1) : mask + 1) - before);
        if (fold_has_unspaced(around))
            return true;
    }
    return false;
}

static const cql_phrases *copy_phrases(arena *arena, cql_phrases phrases)
{
    return arena_memdup(arena, &phrases, sizeof phrases);
}

bool cql_pattern_for_part(arena *arena, const cql_node *clause, const cql_word *part, bool whole,
                          cql_pattern *pattern, diag **problem)
{
    g_autofree char *folded = fold(part->text);
    *pattern = (cql_pattern){0};
    if (!*folded)
        return true;

    cql_phrase phrase = split(arena, folded + 1);
    phrase.at_start = whole || part->at_start;
    phrase.at_end = whole || part->at_end;
    phrase.spanning = whole || has_mask_among_unspaced(part->text);
    if (phrase.spanning)
        drop_outer_masks(&phrase);
    pattern->phrases = copy_phrases(arena, (cql_phrases){.op = CQL_CLAUSE, .phrase = phrase});
    pattern->decided = index_decides(&phrase);

    pattern->glob = write_glob(arena, &phrase);
    pattern->regex = write_regex(arena, &phrase);
    return pattern->decided || check_masks(arena, clause, folded, pattern, problem);
}

bool cql_pattern_for_id(arena *arena, const cql_node *clause, const cql_word *part,
                        cql_pattern *pattern, diag **problem)
{
    g_autoptr(GString) regex = g_string_new("^");
    for (const char *c = part->text; *c; c++) {
        if (strchr(MASKS, *c))
            g_string_append(regex, *c == MASK_ANY ? ".*" : ".");
        else
            g_string_append_printf(regex, "%s%c", g_ascii_ispunct(*c) ? "\\" : "", *c);
    }
    *pattern = (cql_pattern){.regex = arena_printf(arena, "%s$", regex->str)};
    return check_masks(arena, clause, part->text, pattern, problem);
}

cql_pattern cql_pattern_either(arena *arena, const cql_pattern *a, const cql_pattern *b)
{
    if (!a->regex || !b->regex)
        return a->regex ? *a : *b;

    return (cql_pattern){

        .regex = arena_printf(arena, "%s|%s", a->regex, b->regex),
        .decided = a->decided && b->decided,
        .prox_depth = MAX(a->prox_depth, b->prox_depth),
        .phrases = copy_phrases(
            arena, (cql_phrases){.op = CQL_OR, .left = a->phrases, .right = b->phrases}),
    };
}

static const char *with_anchors(arena *arena, const char *regex, const cql_word *whole)
{
    return arena_printf(arena, "%s%s%s", whole->at_start ? "(?<=" VALUE_EDGE ")" : "", regex,
                        whole->at_end ? "(?= " VALUE_EDGE ")" : "(?= )");
}

bool cql_pattern_for_sequence(arena *arena, const cql_node *clause, const cql_pattern *words,
                              size_t count, const cql_word *whole, cql_pattern *pattern,
                              diag **problem)
{
    g_autoptr(GString) regex = g_string_new(NULL);
    *pattern = (cql_pattern){0};
    FOR_EACH_IN (const cql_pattern, word, words, count) {
        if (!word->regex)
            continue;
        g_string_append_printf(regex, "(?:%s)", word->regex);
        pattern->phrases = pattern->phrases
                               ? copy_phrases(arena, (cql_phrases){.op = CQL_AND,
                                                                   .left = pattern->phrases,
                                                                   .right = word->phrases})
                               : word->phrases;
    }
    pattern->regex = pattern->phrases ? with_anchors(arena, regex->str, whole) : NULL;
    return regex->len <= MAX_REGEX ||
           cql_refuse_term(clause, DIAG_TERM_TOO_LONG, "too long for its words to take other forms",
                           problem);
}

void cql_pattern_ignore_spaces(arena *arena, const cql_word *whole, cql_pattern *sequence)
{
    g_autofree char *folded = fold(whole->text);
    g_autoptr(GString) regex = g_string_new(" ");
    for (const char *c = folded; *c; c = g_utf8_next_char(c))
        if (*c != ' ')
            g_string_append_unichar(g_string_append(regex, regex->len > 1 ? " ?" : ""),
                                    g_utf8_get_char(c));
    sequence->regex = with_anchors(arena, regex->str, whole);
}

/* Returns a regex for the tokens between two operands, or NULL if the distance is impossible. */
static const char *write_gap(arena *arena, cql_relation relation, long distance)
{
    long between = distance - 1;
    switch (relation) {
    case MATCH_LESS:
        return write_gap(arena, MATCH_AT_MOST, distance - 1);
    case MATCH_GREATER:
        return write_gap(arena, MATCH_AT_LEAST, distance + 1);
    case MATCH_AT_MOST:
        return between < 0 ? NULL : arena_printf(arena, ANY_TOKEN "{0,%ld}", between);
    case MATCH_AT_LEAST:
        return arena_printf(arena, ANY_TOKEN "{%ld,}", MAX(between, 0));
    case MATCH_UNEQUAL:
        if (distance <= 1)
            return write_gap(arena, MATCH_GREATER, distance);
        return arena_printf(arena, "(?:%s|%s)", write_gap(arena, MATCH_LESS, distance),
                            write_gap(arena, MATCH_GREATER, distance));
    default:
        return between < 0 ? NULL : arena_printf(arena, ANY_TOKEN "{%ld}", between);
    }
}

static const char *read_gap(arena *arena, const cql_node *node, const cql_proximity *proximity,
                            diag **problem)
{
    bool same_value = proximity->unit == PROX_UNIT_ELEMENT && proximity->distance == 0 &&
                      (proximity->relation == MATCH_EXACT || proximity->relation == MATCH_AT_MOST);
    if (same_value)
        return ANY_TOKEN "*";
    if (proximity->unit != PROX_UNIT_WORD) {
        diag_set(problem, DIAG_PROX_UNIT, NULL,
                 "a database counts words, or finds both in one element, at position %zu",
                 node->position);
        return NULL;
    }
    const char *gap = proximity->distance <= MAX_DISTANCE
                          ? write_gap(arena, proximity->relation, (long)proximity->distance)
                          : NULL;
    if (!gap)
        diag_set(problem, DIAG_PROX_DISTANCE, NULL,
                 "a database takes distances from 1 to %d, at position %zu", MAX_DISTANCE,
                 node->position);
    return gap;
}

/* Gives 0 unless every smaller distance will do too. */
static unsigned greatest_distance(const cql_proximity *proximity)
{
    return proximity->unit != PROX_UNIT_WORD      ? 0
           : proximity->relation == MATCH_AT_MOST ? proximity->distance
           : proximity->relation == MATCH_LESS    ? proximity->distance - 1
                                                  : 0;
}

bool cql_pattern_near(arena *arena, const cql_node *node, const cql_proximity *proximity,
                      cql_pattern *left, const cql_pattern *right, diag **problem)
{
    const char *gap = read_gap(arena, node, proximity, problem);
    if (!gap)
        return false;
    if (!left->regex || !right->regex) {
        *left = (cql_pattern){0};
        return true;
    }
    const char *a = left->regex;
    const char *b = right->regex;
    left->regex = proximity->ordered
                      ? arena_printf(arena, "(?:%s)%s(?:%s)", a, gap, b)
                      : arena_printf(arena, "(?:%s)%s(?:%s)|(?:%s)%s(?:%s)", a, gap, b, b, gap, a);
    left->prox_depth = MAX(left->prox_depth, right->prox_depth) + 1;
    if (left->prox_depth > MAX_PROX_DEPTH || strlen(left->regex) > MAX_REGEX)
        return diag_fail(
            problem, DIAG_PROX, NULL,
            "a database takes up to %d prox in a row, of short operands, at position %zu",
            MAX_PROX_DEPTH, node->position);

    left->within = left->decided && right->decided ? greatest_distance(proximity) : 0;
    left->is_ordered = proximity->ordered;
    left->decided = false;
    left->phrases = copy_phrases(
        arena, (cql_phrases){.op = CQL_AND, .left = left->phrases, .right = right->phrases});
    return true;
}
