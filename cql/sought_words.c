#include "cql/sought_words.h"

#include "base/for_each.h"
#include "base/text/fold.h"
#include "base/text/text.h"
#include "base/words/pinyin.h"
#include "base/words/respell.h"
#include "base/words/word_break.h"

/* A longer term is looked for as it is typed, and as it is respelt. */
enum { MOST_WORDS = 64, LONGEST_DIVIDED = 200 };

/* A name in pinyin has up to this many syllables in one word. */
enum { MOST_JOINED = 4 };

bool match_is_bare(const cql_match *match)
{
    return match->kind == INDEX_ANYWHERE &&
           (match->relation == MATCH_ALL || match->relation == MATCH_ANY);
}

bool match_finds_form(const cql_match *match, form_kind kind)
{
    if (kind == FORM_SIMILAR)
        return match->options & OPTION_FUZZY;
    return kind <= FORM_SYLLABLES || match->options & OPTION_STEM ||
           (kind <= FORM_INFLECTED && match_is_bare(match));
}

/* ---- One word's forms ---- */

typedef struct {
    arena *arena;
    word_form *forms;
    const char **folded;
    size_t count;
} form_list;

/* A form is left out if one that is there is found wherever it would be. */
static void add_form(form_list *list, word_form form)
{
    const char *folded = arena_take(list->arena, fold(form.text));
    for (size_t i = 0; i < list->count; i++) {
        word_form *known = &list->forms[i];
        if (g_str_equal(list->folded[i], folded) && known->kind <= form.kind &&
            (!known->language || known->language == form.language) &&
            (known->kind <= FORM_SYLLABLES || form.kind != FORM_SIMILAR))
            return;
    }
    form.text = arena_strdup(list->arena, form.text);
    list->forms = arena_grow(list->arena, list->forms, list->count, sizeof form);
    list->folded = arena_grow(list->arena, list->folded, list->count, sizeof folded);
    list->folded[list->count] = folded;
    list->forms[list->count++] = form;
}

/* The language of a query is not known, so its & is tried as the word of several. */
static void add_respelt(form_list *list, word_form form)
{
    static const char *const languages[] = {"eng", "cze", "ger", "fre", "spa"};
    add_form(list, form);
    if (!respell_changes(form.text))
        return;
    g_autoptr(GString) text = g_string_new(NULL);
    for (size_t i = 0; i < 2 * (strchr(form.text, '&') ? G_N_ELEMENTS(languages) : 1); i++) {
        respelling how = {respell_and_word(languages[i / 2]), .writes_out_umlauts = i % 2};
        add_form(list, (word_form){respell(text, form.text, how), MAX(form.kind, FORM_RESPELT),
                                   form.language});
    }
}

/* An identifier has spellings of its own: see base/text/identifier.h. */
static bool is_identifier(arena *arena, const char *text)
{
    return (strpbrk(text, DIGITS) && identifier_recognise(arena, text).kind != IDENTIFIER_OTHER) ||
           text_is_web_address(text);
}

static form_list list_spellings(arena *arena, const char *text)
{
    form_list list = {.arena = arena};
    (is_identifier(arena, text) ? add_form : add_respelt)(&list, (word_form){.text = text});
    return list;
}

sought_word sought_phrase(arena *arena, const cql_word *part)
{
    form_list list = list_spellings(arena, part->text);
    return (sought_word){*part, false, list.forms, list.count};
}

/* ---- Pinyin and initials ---- */

bool is_pinyin_phrase(const char *text)
{
    g_autofree char *folded = fold(text);
    g_auto(GStrv) words = g_strsplit(folded + (*folded != '\0'), " ", MOST_WORDS);
    size_t count = 0;
    for (char **word = words; *word; word++) {
        if (!(*word)[strspn(*word, DIGITS)])
            continue;
        g_auto(GStrv) divided = pinyin_divide(*word);
        if (!*divided && !pinyin_is_syllable(*word))
            return false;
        count++;
    }
    return count > 1;
}

/* Syllables of two letters are also words of many other languages. Czech "sena" is not "se na". */
static bool has_long_syllable(const char *divided)
{
    for (; *divided; divided++)
        if (fold_token_length(divided) > 2)
            return true;
    return false;
}

static void add_syllables(form_list *list, bool is_among_pinyin)
{
    g_auto(GStrv) divided = pinyin_divide(list->folded[0] + (*list->folded[0] != '\0'));
    for (char **each = divided; *each; each++)
        if (is_among_pinyin || has_long_syllable(*each))
            add_form(list, (word_form){*each, FORM_SYLLABLES, NULL});
}

static bool is_initial(const form_list *word)
{
    return g_utf8_strlen(word->folded[0], -1) == 2 && !fold_has_unspaced(word->folded[0]) &&
           g_unichar_isalpha(g_utf8_get_char(word->folded[0] + 1));
}

static bool is_syllable(const form_list *word)
{
    return *word->folded[0] && pinyin_is_syllable(word->folded[0] + 1);
}

static void join_words(form_list *words, size_t count)
{
    g_autoptr(GString) joined = g_string_new(NULL);
    for (size_t i = 0; i < count; i++)
        g_string_append(joined, words[i].folded[0] + 1);
    for (size_t i = 0; i < count; i++)
        add_form(&words[i], (word_form){joined->str, FORM_JOINED, NULL});
}

static void join_initials(form_list *words, size_t count)
{
    for (size_t first = 0, end; first < count; first = end + 1) {
        for (end = first; end < count && is_initial(&words[end]);)
            end++;
        if (end - first > 1)
            join_words(words + first, end - first);
    }
}

static void join_syllables(form_list *words, size_t count)
{
    for (size_t first = 0; first < count; first++)
        for (size_t last = first;
             last < MIN(count, first + MOST_JOINED) && is_syllable(&words[last]); last++)
            if (last > first)
                join_words(words + first, last - first + 1);
}

/* ---- Inflections ---- */

/* Only the last word of such as "water-tables," is inflected. This gives it in lower case, and sets
 * how many bytes come before it. It gives NULL if there is none. */
static const char *last_word(arena *arena, const char *text, size_t *before)
{
    const char *end = text + strlen(text);
    while (end > text && !g_unichar_isalnum(g_utf8_get_char(g_utf8_prev_char(end))) &&
           !text_is_letter(g_utf8_prev_char(end)))
        end = g_utf8_prev_char(end);
    const char *start = end;
    while (start > text && text_is_letter(g_utf8_prev_char(start)))
        start = g_utf8_prev_char(start);
    *before = start - text;
    if (start == end || strpbrk(text, MASKS) || fold_has_unspaced(text) ||
        (start > text && g_ascii_isdigit(start[-1])) || is_identifier(arena, text))
        return NULL;
    return arena_take(arena, g_utf8_strdown(start, end - start));
}

static void add_inflections(form_list *list, const word_forms *forms)
{
    const char *typed = list->forms[0].text;
    size_t before;
    const char *word = last_word(list->arena, typed, &before);
    if (!word)
        return;
    FOR_EACH_IN (const inflected_word, each, forms->words, forms->count) {
        for (size_t i = 0; i < each->count && g_str_equal(each->word, word); i++) {
            word_form form = each->forms[i];
            form.text = arena_printf(list->arena, "%.*s%s", (int)before, typed, form.text);
            (before > 0 ? add_respelt : add_form)(list, form);
        }
    }
}

/* ---- A clause's words ---- */

static bool takes_inflections(const cql_match *match)
{
    return match_is_bare(match) || match->options & (OPTION_STEM | OPTION_FUZZY);
}

static bool can_divide(const cql_word *part)
{
    return fold_has_unspaced(part->text) && !strpbrk(part->text, MASKS) && !part->at_start &&
           !part->at_end && strlen(part->text) <= LONGEST_DIVIDED;
}

static sought_word *append_word(arena *arena, sought_word *words, size_t *count, sought_word word)
{
    words = arena_grow(arena, words, *count, sizeof word);
    words[(*count)++] = word;
    return words;
}

/* The words have no forms yet. The list has room for its end. */
static sought_word *list_words(arena *arena, const cql_match *match, bool divides, size_t *count)
{
    cql_match by_words = cql_match_by_words(arena, match);
    sought_word *words = NULL;
    *count = 0;
    FOR_EACH_IN (const cql_word, part, by_words.parts, by_words.part_count) {
        g_auto(GStrv) pieces =
            divides && *count < MOST_WORDS && can_divide(part) ? word_break(part->text) : NULL;
        if (!pieces)
            words = append_word(arena, words, count, (sought_word){.typed = *part});
        for (char **piece = pieces; piece && *piece; piece++)
            words = append_word(arena, words, count,
                                (sought_word){.typed.text = arena_strdup(arena, *piece),
                                              .continues_part = piece > pieces});
    }
    return append_word(arena, words, &(size_t){*count}, (sought_word){0});
}

static void list_words_to_inflect(word_forms *forms, const cql_node *node)
{
    if (node->op != CQL_CLAUSE) {
        list_words_to_inflect(forms, node->left);
        list_words_to_inflect(forms, node->right);
        return;
    }
    g_autoptr(arena) scratch = arena_new();
    cql_match match;
    if (!cql_read_any_clause(scratch, node, &match) || !takes_inflections(&match))
        return;
    size_t count = 0;
    const sought_word *words = list_words(scratch, &match, match_is_bare(&match), &count);
    for (size_t i = 0; i < MIN(count, MOST_WORDS); i++) {
        const char *word = last_word(scratch, words[i].typed.text, &(size_t){0});
        if (word)
            word_forms_list(forms, word, match.options & (OPTION_STEM | OPTION_FUZZY));
    }
}

word_forms *words_to_inflect(const cql_query *query)
{
    word_forms *forms = word_forms_new();
    list_words_to_inflect(forms, query->root);
    return forms;
}

const sought_word *sought_words_of(arena *arena, const cql_match *match, const word_forms *forms)
{
    size_t count = 0;
    sought_word *words = list_words(arena, match, forms && match_is_bare(match), &count);
    form_list *lists = arena_array(arena, form_list, count);
    for (size_t i = 0; i < count; i++)
        lists[i] = list_spellings(arena, words[i].typed.text);

    bool is_pinyin = count <= MOST_WORDS && is_pinyin_phrase(match->clause->term.written);
    if (count <= MOST_WORDS)
        join_initials(lists, count);
    if (is_pinyin)
        join_syllables(lists, count);
    for (size_t i = 0; i < count; i++) {
        if (i < MOST_WORDS)
            add_syllables(&lists[i], is_pinyin);
        if (i < MOST_WORDS && forms && takes_inflections(match))
            add_inflections(&lists[i], forms);
        words[i].forms = lists[i].forms;
        words[i].count = lists[i].count;
    }
    return words;
}
