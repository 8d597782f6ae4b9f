#include "cli/probe/sample.h"

#include "base/text/date.h"
#include "base/text/fold.h"
#include "base/text/text.h"
#include "cql/to_cql.h"
#include "records/record_filter.h"

#include <string.h>

/* Catalogues divide Chinese into words in different ways, but all find a short run. */
enum { UNSPACED_WORD = 2 };

const cql_node *literal_clause(arena *arena, const cql_index *index, const char *term)
{
    cql_node *clause = cql_simple_clause(arena, index->name, "=", term);
    clause->is_literal = true;
    return clause;
}

static size_t count_among(void *const *records, size_t count, const cql_node *query)
{
    g_autoptr(arena) scratch = arena_new();
    g_autoptr(diag) problem = NULL;
    g_autoptr(record_filter) filter = record_filter_new(false, NULL);
    const condition *test =
        condition_of(scratch, &(cql_query){.root = query}, WHOLE_RECORDS, &problem);
    size_t fitting = 0;
    for (size_t i = 0; test && i < count; i++) {
        record_filter_take(filter, records[i]);
        fitting += record_filter_finds(filter, test);
    }
    return fitting;
}

size_t count_fitting(const GPtrArray *records, const cql_node *query)
{
    return count_among(records->pdata, records->len, query);
}

/* ---- The terms of one record ---- */

/* A long word is seldom a stop word, and one in ASCII does not depend on the charset. */
static size_t term_quality(const char *term)
{
    return term ? strlen(term) + (g_str_is_ascii(term) ? G_MAXINT16 : 0) : 0;
}

static const char *better(const char *one, const char *other)
{
    return term_quality(other) > term_quality(one) ? other : one;
}

/* Gives the longest word that is in ASCII, or the longest that is not; or NULL. */
static const char *longest_word(arena *arena, const char *text, bool is_ascii)
{
    const char *longest = NULL;
    /* A word beside an apostrophe or a hyphen may be indexed with its neighbour. */
    g_auto(GStrv) words = g_regex_split_simple("\\S*['’-]\\S*|\\PL+?", text ? text : "", 0, 0);
    for (char **word = words; *word; word++)
        if (**word && g_str_is_ascii(*word) == is_ascii)
            longest = better(longest, *word);
    if (longest && fold_has_unspaced(longest) && g_utf8_strlen(longest, -1) > UNSPACED_WORD)
        return arena_take(arena, g_utf8_substring(longest, 0, UNSPACED_WORD));
    return longest ? arena_strdup(arena, longest) : NULL;
}

static const char *best_word(arena *arena, const char *text)
{
    return better(longest_word(arena, text, true), longest_word(arena, text, false));
}

static const char *word_of(arena *arena, record *record, dc_element element)
{
    return best_word(arena, dc_first(record_dc(record), element));
}

static const char *name_of(arena *arena, record *record)
{
    const char *creator = word_of(arena, record, DC_CREATOR);
    return creator ? creator : word_of(arena, record, DC_CONTRIBUTOR);
}

/* Lists a record's ISBNs or ISSNs with the hyphens that they were catalogued with. */
static GPtrArray *numbers_of(arena *arena, record *record, identifier_kind kind)
{
    GPtrArray *numbers = g_ptr_array_new();
    for (const marc_field *field = record_marc(record)->fields; field; field = field->next) {
        const char *number =
            marc_is(field, kind == IDENTIFIER_ISBN ? "020" : "022")
                ? text_find(arena, "(\\d[\\d-]{6,}[\\dX])", marc_subfield_text(field, 'a'))
                : NULL;
        if (number)
            g_ptr_array_add(numbers, (char *)number);
    }
    return numbers;
}

bool has_only_hyphenated_isbns(arena *arena, record *record)
{
    g_autoptr(GPtrArray) isbns = numbers_of(arena, record, IDENTIFIER_ISBN);
    for (guint i = 0; i < isbns->len; i++)
        if (!strchr(isbns->pdata[i], '-'))
            return false;
    return isbns->len > 0;
}

static const char *term_of(arena *arena, record *record, const cql_index *index)
{
    if (index->kind == INDEX_IDENTIFIER) {
        g_autoptr(GPtrArray) numbers = numbers_of(arena, record, index->identifier);
        return numbers->len > 0 ? numbers->pdata[0] : NULL;
    }
    return index->kind == INDEX_RECORD_ID ? record_id(record)
           : index->kind == INDEX_DATE ? date_find_year(arena, dc_first(record_dc(record), DC_DATE))
           : index->kind == INDEX_NAME ? name_of(arena, record)
           : index->kind == INDEX_LANGUAGE        ? dc_first(record_dc(record), DC_LANGUAGE)
           : index->fields & FIELD_BIT(TYPE)      ? dc_first(record_dc(record), DC_TYPE)
           : index->fields & FIELD_BIT(TITLE)     ? word_of(arena, record, DC_TITLE)
           : index->fields & FIELD_BIT(PUBLISHER) ? word_of(arena, record, DC_PUBLISHER)
                                                  : word_of(arena, record, DC_SUBJECT);
}

/* Every index of authors has persons, and every index of subjects has topics. Many leave out
 * bodies, meetings or subdivisions, which have the longest words. Other indexes give NULL. */
static const char *surest_term_of(arena *arena, record *record, const cql_index *index)
{
    const char *tag = index->kind == INDEX_NAME                ? "100"
                      : g_str_equal(index->name, "dc.subject") ? "650"
                                                               : NULL;
    const marc_field *field = tag ? marc_find(record_marc(record), tag) : NULL;
    return field ? best_word(arena, marc_subfield_text(field, 'a')) : NULL;
}

/* ---- The terms of a sample ---- */

const char *sample_accented_word(arena *arena, const GPtrArray *sample)
{
    const char *longest = NULL;
    for (guint i = 0; i < sample->len; i++)
        longest = better(
            longest, longest_word(arena, dc_first(record_dc(sample->pdata[i]), DC_TITLE), false));
    return longest;
}

static bool has_term(const examples *self, const char *term)
{
    for (size_t i = 0; i < self->count; i++)
        if (g_ascii_strcasecmp(self->terms[i], term) == 0)
            return true;
    return false;
}

/* Puts the term in its place, and lets the worst one drop out. */
static void add_example(examples *self, const char *term)
{
    for (size_t i = 0; term && i < MOST_EXAMPLES; i++) {
        const char *present = self->terms[i];
        if (term_quality(term) > term_quality(present)) {
            self->terms[i] = term;
            term = present;
        }
    }
    self->count = MIN(self->count + 1, MOST_EXAMPLES);
}

static bool fits(arena *arena, void *record, const cql_index *index, const char *term)
{
    return count_among(&record, 1, literal_clause(arena, index, term)) > 0;
}

typedef const char *term_fn(arena *arena, record *record, const cql_index *index);

static examples best_terms(arena *arena, const GPtrArray *sample, const cql_index *index,
                           term_fn *take_term)
{
    examples found = {0};
    for (guint i = 0; i < sample->len; i++) {
        const char *term = take_term(arena, sample->pdata[i], index);
        if (term_quality(term) > term_quality(found.terms[MOST_EXAMPLES - 1]) &&
            !has_term(&found, term) && fits(arena, sample->pdata[i], index, term))
            add_example(&found, term);
    }
    return found;
}

examples sample_examples(arena *arena, const GPtrArray *sample, const cql_index *index)
{
    examples found = best_terms(arena, sample, index, surest_term_of);
    examples others = best_terms(arena, sample, index, term_of);
    for (size_t i = 0; i < others.count && found.count < MOST_EXAMPLES; i++)
        if (!has_term(&found, others.terms[i]))
            found.terms[found.count++] = others.terms[i];
    return found;
}

const char *sample_word_outside(arena *arena, const GPtrArray *sample, const cql_index *index)
{
    const char *best = NULL;
    for (guint i = 0; i < sample->len; i++) {
        record *each = sample->pdata[i];
        const char *word = index->fields & FIELD_BIT(TITLE) ? name_of(arena, each)
                                                            : word_of(arena, each, DC_TITLE);
        if (term_quality(word) > term_quality(best) && !fits(arena, each, index, word))
            best = word;
    }
    return best;
}

static void improve_title_parts(title_parts *self, arena *arena, const char *title)
{
    char *lower = arena_take(arena, g_utf8_strdown(title, -1));
    self->pair =
        better(self->pair, text_find(arena, "(?<!\\S)(\\pL{4,} \\pL{4,})(?![^ ,.:;])", lower));
    self->start = better(self->start, text_find(arena, "\\A(\\pL{4,})(?![^ ,.:;])", lower));
    if (!g_str_equal(lower, title))
        self->whole =
            better(self->whole, text_find(arena, "\\A(\\pL{4,}(?: \\pL+){0,4})\\Z", lower));
}

title_parts sample_title_parts(arena *arena, const GPtrArray *sample)
{
    title_parts parts = {0};
    for (guint i = 0; i < sample->len; i++) {
        const char *title = dc_first(record_dc(sample->pdata[i]), DC_TITLE);
        if (title && !fold_has_unspaced(title))
            improve_title_parts(&parts, arena, title);
    }
    return parts;
}
