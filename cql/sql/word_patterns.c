#include "cql/sql/word_patterns.h"

#include "base/for_each.h"

/* A longer phrase is not read as pinyin. */
enum { LONGEST_PINYIN = 200 };

/* Whether to take a form. */
typedef bool form_filter(const cql_match *match, const word_form *form, const char *language);

static bool is_for_language(const cql_match *match, const word_form *form, const char *language)
{
    return form->language == language && match_finds_form(match, form->kind);
}

/* A form that is joined with its neighbours, such as "JRR", cannot be one word of a phrase. */
static bool is_for_sequence(const cql_match *match, const word_form *form, const char *language)
{
    (void)language;
    return form->kind != FORM_JOINED && match_finds_form(match, form->kind);
}

static bool pattern_for_forms(arena *arena, const cql_match *match, const sought_word *word,
                              form_filter *takes, const char *language, cql_pattern *pattern,
                              diag **problem)
{
    *pattern = (cql_pattern){0};
    FOR_EACH_IN (const word_form, form, word->forms, word->count) {
        if (!takes(match, form, language))
            continue;
        cql_word spelt = {form->text, word->typed.at_start, word->typed.at_end};
        cql_pattern next;
        if (!cql_pattern_for_part(arena, match->clause, &spelt, match->relation >= MATCH_EXACT,
                                  &next, problem))
            return false;
        *pattern = cql_pattern_either(arena, pattern, &next);
    }
    return true;
}

bool pattern_for_word(arena *arena, const cql_match *match, const sought_word *word,
                      const char *language, cql_pattern *pattern, diag **problem)
{
    return pattern_for_forms(arena, match, word, is_for_language, language, pattern, problem);
}

static bool pattern_for_sequence(arena *arena, const cql_match *match, const sought_word *words,
                                 form_filter *takes, const cql_word *whole, cql_pattern *pattern,
                                 diag **problem)
{
    cql_match unanchored = *match;
    unanchored.relation = MATCH_PHRASE;
    cql_pattern *patterns = NULL;
    size_t count = 0;
    for (; words[count].count > 0; count++) {
        sought_word word = words[count];
        word.typed.at_start = word.typed.at_end = false;
        patterns = arena_grow(arena, patterns, count, sizeof *patterns);
        if (!pattern_for_forms(arena, &unanchored, &word, takes, NULL, &patterns[count], problem))
            return false;
    }
    return cql_pattern_for_sequence(arena, match->clause, patterns, count, whole, pattern, problem);
}

bool pattern_for_phrase(arena *arena, const cql_match *match, const cql_word *part,
                        const word_forms *forms, cql_pattern *pattern, diag **problem)
{
    sought_word spelt = sought_phrase(arena, part);
    if (!pattern_for_word(arena, match, &spelt, NULL, pattern, problem))
        return false;
    bool is_modified = match->options & (OPTION_STEM | OPTION_FUZZY);
    bool is_pinyin = strlen(part->text) <= LONGEST_PINYIN && is_pinyin_phrase(part->text);
    if (!is_modified && !is_pinyin && strchr(part->text, ' '))
        return true;

    /* A word of a prox has no inflections, though it may be bare. */
    cql_match own = *match;
    own.parts = part;
    own.part_count = 1;
    const sought_word *words = sought_words_of(arena, &own, is_modified ? forms : NULL);
    if (words[1].count == 0)
        return pattern_for_forms(arena, match, words, is_for_sequence, NULL, pattern, problem);

    bool is_whole = match->relation >= MATCH_EXACT;
    cql_word whole = {part->text, is_whole || part->at_start, is_whole || part->at_end};
    cql_pattern sequence;
    if (!pattern_for_sequence(arena, match, words, is_modified ? is_for_sequence : is_for_language,
                              &whole, &sequence, problem))
        return false;
    if (!is_modified)
        cql_pattern_ignore_spaces(arena, &whole, &sequence);
    *pattern = cql_pattern_either(arena, pattern, &sequence);
    return true;
}
