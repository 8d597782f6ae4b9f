#include "cql/solr/words.h"

#include "base/for_each.h"
#include "base/text/fold.h"
#include "base/text/text.h"
#include "cql/solr/fields.h"

/* Solr folds a masked word, but does not divide it as it has divided the records' words. */
static bool is_one_word(const char *text)
{
    for (const char *c = text; *c; c = g_utf8_next_char(c))
        if (!strchr(MASKS, *c) && !text_is_letter(c) && !g_ascii_isdigit(*c))
            return false;
    return !fold_has_unspaced(text);
}

static bool are_all_stemmed(solr_fields fields)
{
    FOR_EACH_IN (const solr_field, field, fields.items, fields.count)
        if (!field->type.is_stemmed)
            return false;
    return true;
}

/* Gives the word without its masks, if they are all stars at its ends; or NULL. */
static const char *shortest_match(solr_writer *w, const char *masked)
{
    const char *start = masked + strspn(masked, (char[]){MASK_ANY, '\0'});
    size_t length = strcspn(start, MASKS);
    bool ends_there = !start[length + strspn(start + length, (char[]){MASK_ANY, '\0'})];
    return length > 0 && ends_there ? arena_strndup(w->arena, start, length) : NULL;
}

/* A field of stems has library as "librari", which library* would miss. */
static void add_masked_word(solr_writer *w, GPtrArray *any, const solr_field *field,
                            const char *word)
{
    char *masked = arena_strdup(w->arena, word);
    g_strdelimit(g_strdelimit(masked, (char[]){MASK_ANY, '\0'}, '*'), MASKS, '?');
    solr_add_term(w, any, field, masked);
    if (field->type.is_stemmed && shortest_match(w, word))
        solr_add_term(w, any, field, solr_quote(w, shortest_match(w, word)));
}

/* Punctuation between words is not looked for, but a term that has nothing else is. */
static void check_words_are_kept(solr_writer *w, const cql_match *match, const solr_field *field,
                                 const char *text)
{
    g_auto(GStrv) words = g_strsplit(text, " ", SOLR_MOST_TERMS);
    bool has_tokens = fold_has_tokens(text);
    for (char **word = words; *word; word++) {
        if (!has_tokens || fold_has_tokens(*word))
            solr_check_is_kept(w, match, field, *word);
        w->terms += word > words;
    }
}

static bool is_first_of_its_type(solr_fields fields, const solr_field *field)
{
    for (const solr_field *earlier = fields.items; earlier < field; earlier++)
        if (field->type.name && g_strcmp0(earlier->type.name, field->type.name) == 0)
            return false;
    return true;
}

static void add_words(solr_writer *w, GPtrArray *any, const cql_match *match, solr_fields fields,
                      const solr_field *field, const char *text)
{
    bool is_masked = strpbrk(text, MASKS);
    const char *plain = is_masked ? shortest_match(w, text) : text;
    if (match->relation >= MATCH_EXACT)
        cql_refuse_relation(match->clause, w->problem);
    else if (is_masked && !is_one_word(text))
        cql_refuse_term(match->clause, DIAG_MASKING,
                        "Solr takes masks only in one word of letters and digits", w->problem);
    else if (is_masked && are_all_stemmed(fields))
        cql_refuse_term(match->clause, DIAG_MASKING, "Solr has only the stems of these words",
                        w->problem);
    else if (field->type.lacks_phrases && match->relation == MATCH_PHRASE && strchr(text, ' ') &&
             !w->may_find_more)
        diag_set(w->problem, DIAG_RELATION_AND_INDEX, NULL,
                 "Solr's field %s does not keep the places of words in each value", field->name);
    else if (plain && !w->may_find_more && is_first_of_its_type(fields, field))
        check_words_are_kept(w, match, field, plain);

    if (is_masked) {
        solr_check_masks(w, match, text);
        add_masked_word(w, any, field, text);
    } else {
        solr_add_term(w, any, field, solr_quote(w, text));
    }
}

void solr_add_value(solr_writer *w, GPtrArray *any, const cql_match *match, const solr_field *field,
                    const char *text, bool ignores_case)
{
    bool is_masked = strpbrk(text, MASKS);
    bool is_text = field->type.kind < SOLR_NUMBER;
    if (!is_text || field->type.kind == SOLR_WORDS)
        solr_refuse_masks(w, match, text);
    if (is_masked || (ignores_case && field->type.kind == SOLR_STRING)) {
        solr_check_masks(w, match, text);
        solr_add_term(w, any, field,
                      arena_printf(w->arena, "/%s/", solr_pattern(w, text, ignores_case, "")));
    } else {
        solr_add_term(w, any, field, solr_quote(w, text));
    }
}

/* A word of a title cannot be found in a field that has each title as one term. */
static bool takes_whole_values(const cql_match *match)
{
    const cql_index *index = match->clause->index;
    return (!index || text_is_one_of(index->name, "dc.type dc.format")) &&
           (match->relation != MATCH_ALL || match->part_count == 1);
}

void solr_add_texts(solr_writer *w, GPtrArray *any, const cql_match *match, solr_fields fields,
                    const char *text)
{
    FOR_EACH_IN (const solr_field, field, fields.items, fields.count) {
        if (solr_has_words(field))
            add_words(w, any, match, fields, field, text);
        else if (takes_whole_values(match))
            solr_add_value(w, any, match, field, text, true);
        else
            solr_refuse_fields(w, match, "has whole values, and not words", field->name);
    }
}
