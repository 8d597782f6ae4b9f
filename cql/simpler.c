#include "cql/simpler.h"

#include "base/for_each.h"
#include "base/text/fold.h"
#include "base/text/language.h"
#include "cql/to_cql.h"

/* A catalogue is not asked for all words that begin with one letter. */
enum { SHORTEST_STEM = 2 };

static cql_node *clause_like(arena *arena, const cql_match *match, const char *relation,
                             cql_word word)
{
    cql_node *clause = cql_clause_with_word(arena, match->clause, &word);
    clause->term = cql_term_read(arena, clause->term.written, clause->term.position, true);
    clause->modifiers = NULL;
    if (!clause->index_name.written)
        clause->index_name.written = clause->index->name;
    clause->relation =
        (cql_name){relation, arena_printf(arena, "cql.%s", relation), clause->relation.position};
    return clause;
}

/* The relation for one word or phrase of the clause. */
static const char *relation_for(const cql_match *match, const cql_word *part)
{
    bool is_of_words = match->kind <= INDEX_ANYWHERE;
    return is_of_words && match->relation == MATCH_EXACT ? "=="
           : is_of_words && strchr(part->text, ' ')      ? "adj"
                                                         : "=";
}

static bool can_rewrite(const cql_match *match)
{
    return (match->options & ~OPTION_FACET) == 0 && match->relation <= MATCH_EXACT &&
           match->kind != INDEX_ALL_RECORDS;
}

static const cql_node *spell_number(arena *arena, const cql_match *match, identifier id,
                                    bool hyphenates)
{
    g_autoptr(GPtrArray) spellings = identifier_spellings(id, match->parts->text, hyphenates);
    const cql_node *any = NULL;
    for (guint i = 0; i < spellings->len; i++) {
        cql_node *next = clause_like(arena, match, "=", (cql_word){.text = spellings->pdata[i]});
        next->is_literal = true;
        any = cql_join(arena, any, CQL_OR, next);
    }
    return any;
}

const cql_node *cql_spell_out(arena *arena, const cql_match *match, bool hyphenates)
{
    if (!can_rewrite(match))
        return NULL;
    const cql_word *part = match->parts;
    if (match->part_count > 1) {
        const cql_node *joined = NULL;
        for (; part < match->parts + match->part_count; part++)
            joined = cql_join(arena, joined, match->relation == MATCH_ANY ? CQL_OR : CQL_AND,
                              clause_like(arena, match, relation_for(match, part), *part));
        return joined;
    }
    identifier id = cql_standard_number(arena, match, part);
    if (id.kind)
        return spell_number(arena, match, id, hyphenates);
    const char *code = match->kind == INDEX_LANGUAGE ? language_marc_code(part->text) : NULL;
    if (code && !g_str_equal(code, part->text))
        return clause_like(arena, match, "=", (cql_word){.text = code});
    /* A number or a code is always compared whole. */
    if (match->kind > INDEX_ANYWHERE &&
        (match->relation == MATCH_EXACT || part->at_start || part->at_end))
        return clause_like(arena, match, "=", (cql_word){.text = part->text});
    return NULL;
}

/* Adds a clause for the word, unless it is only signs. */
static const cql_node *and_word(arena *arena, const cql_node *left, const cql_match *match,
                                const char *word)
{
    g_autofree char *tokens = word ? fold(word) : NULL;
    return tokens && tokens[strspn(tokens, " " MASKS)]
               ? cql_join(arena, left, CQL_AND,
                          clause_like(arena, match, "=", (cql_word){.text = word}))
               : left;
}

/* Gives the word as far as its first mask, with * after it; or NULL if little of it is left. */
static const char *stem_of(arena *arena, const char *word)
{
    int length = (int)strcspn(word, MASKS);
    return !word[length] ? word
           : g_utf8_strlen(word, length) >= SHORTEST_STEM
               ? arena_printf(arena, "%.*s%c", length, word, MASK_ANY)
               : NULL;
}

/* In a whole value, a mask may run from one word into the next. */
static const cql_node *all_words(arena *arena, const cql_match *match)
{
    const cql_term *term = &match->clause->term;
    const cql_node *all = NULL;
    FOR_EACH_IN (const cql_word, word, term->words, term->word_count)
        all = and_word(arena, all, match,
                       match->relation == MATCH_EXACT ? stem_of(arena, word->text) : word->text);
    return all;
}

/* Far more catalogues have an index of ISBNs than one for all standard numbers. */
static const cql_node *in_own_index(arena *arena, const cql_match *match)
{
    const cql_index *own =
        cql_index_for_identifier(identifier_recognise(arena, match->parts->text).kind);
    if (!own || match->clause->index->identifier != IDENTIFIER_OTHER || own == match->clause->index)
        return NULL;
    cql_node *clause = clause_like(arena, match, "=", *match->parts);
    clause->index = own;
    clause->index_name.written = clause->index_name.resolved = own->name;
    return clause;
}

const cql_node *cql_widen(arena *arena, const cql_match *match)
{
    if (!can_rewrite(match) || match->part_count != 1)
        return NULL;
    if (match->kind > INDEX_ANYWHERE)
        return match->kind == INDEX_IDENTIFIER ? in_own_index(arena, match) : NULL;
    const cql_word *part = match->parts;
    bool is_whole = match->relation == MATCH_EXACT;
    if (is_whole && strpbrk(part->text, MASKS))
        return all_words(arena, match);
    if (is_whole || part->at_start || part->at_end)
        return clause_like(arena, match, "adj", (cql_word){.text = part->text});
    if (match->clause->term.word_count > 1)
        return all_words(arena, match);
    const char *stem = stem_of(arena, part->text);
    return g_strcmp0(stem, part->text) == 0 ? NULL : and_word(arena, NULL, match, stem);
}

const cql_node *cql_without_reserved(arena *arena, const cql_match *match, const char *reserved)
{
    if (!can_rewrite(match) || match->part_count != 1 || match->kind > INDEX_ANYWHERE)
        return NULL;
    g_autoptr(GRegex) syntax = g_regex_new(reserved, G_REGEX_CASELESS, 0, NULL);
    g_autofree char *rest =
        g_regex_replace_literal(syntax, match->parts->text, -1, 0, " ", 0, NULL);
    if (!rest || g_str_equal(rest, match->parts->text))
        return NULL;
    g_auto(GStrv) words = g_strsplit(rest, " ", -1);
    const cql_node *all = NULL;
    for (char **word = words; *word; word++)
        all = and_word(arena, all, match,
                       match->relation == MATCH_EXACT ? stem_of(arena, *word) : *word);
    return all;
}
