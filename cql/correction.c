#include "cql/correction.h"

#include "base/for_each.h"
#include "base/text/edit_distance.h"
#include "base/text/fold.h"
#include "base/text/text.h"
#include "base/words/function_words.h"
#include "cql/semantics.h"
#include "cql/to_cql.h"

enum { LONGEST_WORD = 100 };

static const char *skip_letters(const char *text)
{
    while (text_is_letter(text))
        text = g_utf8_next_char(text);
    return text;
}

/* ---- A correction's text ---- */

size_t correction_read(arena *arena, const char *correction, word_change changes[MOST_CHANGES])
{
    g_auto(GStrv) pairs = g_strsplit(correction, ",", MOST_CHANGES);
    size_t count = 0;
    for (; pairs[count]; count++) {
        const char *pair = pairs[count];
        const char *colon = skip_letters(pair);
        if (*colon != ':' || !text_is_letter(colon + 1) || colon - pair > LONGEST_WORD)
            return 0;
        const char *end = skip_letters(colon + 1);
        if (*end == ' ' ? *skip_letters(end + 1) : *end)
            return 0;
        word_change *change = &changes[count];
        *change = (word_change){arena_strndup(arena, pair, colon - pair),
                                arena_strdup(arena, colon + 1), 0};
        g_autofree char *typed = g_strchug(fold(change->typed));
        g_autofree char *meant = g_strchug(fold(change->meant));
        change->typos = edit_distance(typed, meant, typos_allowed(typed));
        if (change->typos > typos_allowed(typed))
            return 0;
    }
    return count;
}

const char *correction_add(arena *arena, const char *correction, const char *typed,
                           const char *meant)
{
    return arena_printf(arena, "%s%s%s:%s", correction ? correction : "", correction ? "," : "",
                        typed, meant);
}

/* ---- How likely it is ---- */

/* Each of these makes a change that many times less likely. */
enum {
    ODDS_OF_STRAY_LETTER = 25, /* It could have been any other letter of the alphabet. */
    ODDS_OF_FIRST_LETTER = 5,
    ODDS_OF_STRAY_ACCENT = 10, /* People often leave an accent out, but seldom add one. */
};

/* Whether the only typo in a folded word is a letter that is left out, doubled or swapped. */
static bool has_only_meant_letters(const char *typed, const char *meant)
{
    glong added = g_utf8_strlen(typed, -1) - g_utf8_strlen(meant, -1);
    gunichar before = 0;
    for (; *typed && g_utf8_get_char(typed) == g_utf8_get_char(meant);
         typed = g_utf8_next_char(typed), meant = g_utf8_next_char(meant))
        before = g_utf8_get_char(typed);
    if (added != 0)
        return added > 0 ? g_utf8_get_char(typed) == before : *meant != ' ';
    return !g_str_equal(g_utf8_next_char(typed), g_utf8_next_char(meant));
}

static bool has_stray_accent(const word_change *change)
{
    for (const char *at = change->typed; *at; at = g_utf8_next_char(at)) {
        gunichar letter = g_utf8_get_char(at);
        if (g_unichar_fully_decompose(letter, false, NULL, 0) > 1 &&
            !g_utf8_strchr(change->meant, -1, letter))
            return true;
    }
    return false;
}

static double likelihood_of(const word_change *change)
{
    g_autofree char *typed = g_strchug(fold(change->typed));
    g_autofree char *meant = g_strchug(fold(change->meant));
    double likelihood = typo_likelihood(change->typos);
    if (change->typos > 1 || (change->typos == 1 && !has_only_meant_letters(typed, meant)))
        likelihood /= ODDS_OF_STRAY_LETTER;
    if (g_utf8_get_char(typed) != g_utf8_get_char(meant))
        likelihood /= ODDS_OF_FIRST_LETTER;
    return has_stray_accent(change) ? likelihood / ODDS_OF_STRAY_ACCENT : likelihood;
}

double correction_likelihood(const char *correction)
{
    g_autoptr(arena) scratch = arena_new();
    word_change changes[MOST_CHANGES];
    size_t count = correction_read(scratch, correction, changes);
    double likelihood = count > 0;
    for (size_t i = 0; i < count; i++)
        likelihood *= likelihood_of(&changes[i]);
    return likelihood;
}

/* ---- Applying it ---- */

typedef struct {
    arena *arena;
    word_change changes[MOST_CHANGES];
    size_t count;
    bool has_changed;
} corrector;

static void append_with_capitals(GString *out, const char *meant, const char *typed)
{
    if (!g_unichar_isupper(g_utf8_get_char(typed))) {
        g_string_append(out, meant);
        return;
    }
    bool is_all_capitals = g_unichar_isupper(g_utf8_get_char(g_utf8_next_char(typed)));
    const char *rest = is_all_capitals ? meant + strlen(meant) : g_utf8_next_char(meant);
    g_autofree char *capitals = g_utf8_strup(meant, rest - meant);
    g_string_append(g_string_append(out, capitals), rest);
}

static void append_letters(corrector *self, GString *out, const char *start, size_t length)
{
    g_autofree char *small = g_utf8_strdown(start, (gssize)length);
    FOR_EACH_IN (const word_change, each, self->changes, self->count) {
        if (g_str_equal(each->typed, small)) {
            append_with_capitals(out, each->meant, start);
            self->has_changed = true;
            return;
        }
    }
    g_string_append_len(out, start, (gssize)length);
}

static void append_corrected(corrector *self, GString *out, const char *text)
{
    for (const char *end; *text; text = end) {
        end = skip_letters(text);
        if (end > text)
            append_letters(self, out, text, end - text);
        else
            g_string_append_len(out, text, (end = g_utf8_next_char(text)) - text);
    }
}

const char *correction_apply_to_text(arena *arena, const char *correction, const char *text)
{
    corrector self = {.arena = arena};
    self.count = correction_read(arena, correction, self.changes);
    GString *out = g_string_new(NULL);
    append_corrected(&self, out, text);
    return arena_take(arena, g_string_free(out, false));
}

/* A number may be part of an identifier, as in "PR4034.P7" and "10.1000/abc". */
static bool may_be_misspelt(const cql_word *word)
{
    return !strpbrk(word->text, DIGITS MASKS "@") && !strstr(word->text, "://") &&
           !text_after(word->text, "www.") && !text_after(word->text, "urn:") &&
           !fold_has_unspaced(word->text);
}

static bool looks_for_words(arena *arena, const cql_node *clause, cql_match *match)
{
    g_autoptr(diag) problem = NULL;
    return clause->index && clause->index->kind <= INDEX_ANYWHERE &&
           cql_read_clause(arena, clause, OPTION_RELEVANT | OPTION_STEM | OPTION_IGNORE_ACCENTS,
                           false, match, &problem) &&
           match->relation <= MATCH_EXACT;
}

static const char *correct_term(corrector *self, const cql_term *term)
{
    GString *written = g_string_new(NULL);
    g_autoptr(GString) text = g_string_new(NULL);
    for (size_t i = 0; i < term->word_count; i++) {
        cql_word word = term->words[i];
        if (may_be_misspelt(&word)) {
            append_corrected(self, g_string_truncate(text, 0), word.text);
            word.text = text->str;
        }
        cql_write_word(g_string_append(written, i > 0 ? " " : ""), &word);
    }
    return arena_take(self->arena, g_string_free(written, false));
}

/* The result is fit only for printing, since its terms have their old `words`. */
static const cql_node *correct_node(corrector *self, const cql_node *node)
{
    cql_node *copy = arena_memdup(self->arena, node, sizeof *node);
    if (node->op != CQL_CLAUSE) {
        copy->left = correct_node(self, node->left);
        copy->right = node->op == CQL_NOT ? node->right : correct_node(self, node->right);
    } else if (looks_for_words(self->arena, node, &(cql_match){0})) {
        copy->term.written = correct_term(self, &node->term);
    }
    return copy;
}

cql_query *correction_apply(const char *correction, const cql_query *query,
                            const cql_options *options)
{
    g_autoptr(arena) scratch = arena_new();
    corrector self = {.arena = scratch};
    self.count = correction_read(scratch, correction, self.changes);
    cql_query corrected = {.root = correct_node(&self, query->root),
                           .sort_keys = query->sort_keys,
                           .outer_prefixes = query->outer_prefixes};
    g_autofree char *text = cql_to_cql(&corrected);
    g_autoptr(diag) problem = NULL;
    return self.has_changed ? cql_parse_again(text, options, &problem) : NULL;
}

/* ---- The words that may be misspelt ---- */

static const char **list_suspects(arena *arena, const cql_word *word)
{
    enum { MOST_SUSPECTS = 4 };
    const char **suspects = arena_array(arena, const char *, MOST_SUSPECTS + 1);
    const char *text = may_be_misspelt(word) ? word->text : "";
    for (size_t count = 0; *text && count < MOST_SUSPECTS;) {
        const char *end = skip_letters(text);
        const char *small = arena_take(arena, g_utf8_strdown(text, end - text));
        if (end - text <= LONGEST_WORD && typos_allowed(small) > 0)
            suspects[count++] = small;
        text = *end ? g_utf8_next_char(end) : end;
    }
    return suspects;
}

static void add_group(word_groups *to, word_group group)
{
    if (to->count < MOST_GROUPS && group.count <= MOST_GROUP_WORDS)
        to->groups[to->count++] = group;
}

/* A clause that is not about words, such as a date, gives a group without any. */
static word_groups groups_of_clause(arena *arena, const cql_node *clause)
{
    const cql_term *term = &clause->term;
    word_groups found = {0};
    cql_match match;
    if (term->word_count > MOST_GROUP_WORDS)
        return found;
    if (!looks_for_words(arena, clause, &match))
        return (word_groups){.count = 1};
    typed_word *words = arena_array(arena, typed_word, term->word_count);
    size_t count = 0;
    FOR_EACH_IN (const cql_word, each, term->words, term->word_count)
        if (!strpbrk(each->text, MASKS) && fold_has_tokens(each->text))
            words[count++] = (typed_word){each->text, clause, list_suspects(arena, each)};
    for (size_t i = 0; i < count && match.relation == MATCH_ANY; i++)
        add_group(&found, (word_group){words + i, 1});
    if (found.count == 0)
        add_group(&found, (word_group){words, count});
    return found;
}

static word_group join_groups(arena *arena, word_group left, word_group right)
{
    if (left.count == 0 || right.count == 0)
        return left.count > 0 ? left : right;
    typed_word *words = arena_array(arena, typed_word, left.count + right.count);
    memcpy(mempcpy(words, left.words, left.count * sizeof *words), right.words,
           right.count * sizeof *words);
    return (word_group){words, left.count + right.count};
}

static word_groups groups_of(arena *arena, const cql_node *node)
{
    if (node->op == CQL_CLAUSE)
        return groups_of_clause(arena, node);
    word_groups left = groups_of(arena, node->left);
    if (node->op == CQL_NOT || left.count == (node->op == CQL_OR ? MOST_GROUPS : 0))
        return left;
    word_groups right = groups_of(arena, node->right);
    for (size_t i = 0; i < right.count && node->op == CQL_OR; i++)
        add_group(&left, right.groups[i]);
    if (node->op == CQL_OR)
        return left;
    word_groups joined = {0};
    for (size_t i = 0; i < left.count * right.count; i++)
        add_group(&joined,
                  join_groups(arena, left.groups[i / right.count], right.groups[i % right.count]));
    return joined;
}

static bool asks_by_identifier(const cql_node *node)
{
    if (node->op != CQL_CLAUSE)
        return asks_by_identifier(node->left) ||
               (node->op != CQL_NOT && asks_by_identifier(node->right));
    cql_index_kind kind = node->index ? node->index->kind : INDEX_TEXT;
    return kind == INDEX_IDENTIFIER || kind == INDEX_RECORD_ID || kind == INDEX_RESULT_SET;
}

static bool has_suspect(const word_group *group)
{
    for (size_t i = 0; i < group->count; i++)
        if (*group->words[i].suspects)
            return true;
    return false;
}

word_groups correction_word_groups(arena *arena, const cql_query *query)
{
    word_groups kept = {0};
    word_groups all = asks_by_identifier(query->root) ? kept : groups_of(arena, query->root);
    for (size_t i = 0; i < all.count; i++)
        if (has_suspect(&all.groups[i]))
            add_group(&kept, all.groups[i]);
    return kept;
}

const cql_node *typed_word_clause(arena *arena, const typed_word *word)
{
    return cql_simple_clause(arena, word->clause->index->name, "=", word->text);
}

bool typed_word_is_function_word(const typed_word *word)
{
    g_autofree char *folded = g_strchug(fold(word->text));
    return is_function_word(folded, strlen(folded));
}

size_t word_group_weight(const word_group *group)
{
    size_t weight = 0;
    for (size_t i = 0; i < group->count; i++)
        weight += !typed_word_is_function_word(&group->words[i]);
    return weight;
}
