#include "cql/sql/term_condition.h"

#include "base/for_each.h"
#include "base/text/fold.h"
#include "base/text/language.h"
#include "base/text/text.h"
#include "cql/sql/word_patterns.h"

/* SQLite cannot be interrupted while it plans, so the number of separate SELECTs is bounded. */
enum { MAX_TESTS = 4000 };

static const char *const comparisons[] = {
    [MATCH_LESS] = "<", [MATCH_AT_MOST] = "<=", [MATCH_AT_LEAST] = ">=", [MATCH_GREATER] = ">"};

bool term_count_test(condition_builder *self)
{
    return ++self->tests <= MAX_TESTS ||
           diag_fail(self->problem, DIAG_TOO_MANY_BOOLEANS, NULL,
                     "the query comes to more than %d look-ups in a database", MAX_TESTS);
}

/* Returns the spelling in which a store holds an identifier or a language code. Returns NULL if
 * there is no other spelling to look for. */
static const char *stored_spelling(condition_builder *self, const cql_match *match,
                                   const char *text)
{
    identifier_kind kind = match->clause->index->identifier;
    const char *local = local_index_spelling(self->arena, match->clause->index->fields, text);
    if (local)
        return g_str_equal(local, text) ? NULL : local;
    if (match->kind == INDEX_LANGUAGE)
        return language_marc_code(text);
    if (match->kind != INDEX_IDENTIFIER && match->kind != INDEX_ANYWHERE)
        return NULL;
    identifier id = identifier_read(self->arena, kind, text);
    return g_str_equal(id.value, text) ? NULL : id.value;
}

static bool add_stored_spelling(condition_builder *self, const cql_match *match,
                                const cql_word *part, cql_pattern *pattern)
{
    bool whole = match->relation >= MATCH_EXACT || match->kind == INDEX_IDENTIFIER;
    cql_word respelt = {stored_spelling(self, match, part->text), part->at_start, part->at_end};
    cql_pattern other = {0};
    if (respelt.text &&
        !cql_pattern_for_part(self->arena, match->clause, &respelt, whole, &other, self->problem))
        return false;
    *pattern = cql_pattern_either(self->arena, pattern, &other);
    return true;
}

/* Gives the pattern for a part that is a number or a code. */
static bool read_number(condition_builder *self, const cql_match *match, const cql_word *part,
                        cql_pattern *pattern)
{
    bool whole = match->relation >= MATCH_EXACT || match->kind == INDEX_IDENTIFIER;
    cql_word respelt = *part;
    respelt.at_start |=
        match->relation == MATCH_PHRASE && match->clause->index->fields & SHELF_FIELDS;
    if (!cql_pattern_for_part(self->arena, match->clause, &respelt, whole, pattern, self->problem))
        return false;
    return add_stored_spelling(self, match, &respelt, pattern);
}

static bool is_of_words(const cql_match *match)
{
    return match->kind <= INDEX_ANYWHERE && !(match->clause->index->fields & SHELF_FIELDS);
}

bool term_pattern(condition_builder *self, const cql_match *match, const cql_word *part,
                  cql_pattern *pattern)
{
    if (!is_of_words(match))
        return read_number(self, match, part, pattern);
    return pattern_for_phrase(self->arena, match, part, self->scope.forms, pattern,
                              self->problem) &&
           add_stored_spelling(self, match, part, pattern);
}

/* A store keeps OCLC numbers, call numbers and barcodes in fields of their own, each in one
 * spelling. This adds a test for the text as one of them. */
static const condition *or_local_number(condition_builder *self, const condition *test,
                                        cql_field field, const char *text)
{
    if (!test || !self->scope.local_indexes || !self->scope.forms || strpbrk(text, MASKS) ||
        (field == FIELD_OCLC && !is_oclc_number(text)))
        return test;
    cql_word number = {local_index_spelling(self->arena, field_bit(field), text), true,
                       field != FIELD_CALL_NUMBER};
    cql_pattern pattern;
    g_autoptr(diag) never = NULL;
    cql_pattern_for_part(self->arena, &(cql_node){0}, &number, false, &pattern, &never);
    return condition_join(self->arena, test, CQL_OR,
                          condition_for_pattern(self->arena, field_bit(field), &pattern));
}

static const condition *test_words(condition_builder *self, const cql_match *match,
                                   const cql_word *part)
{
    cql_pattern pattern;
    if (!term_pattern(self, match, part, &pattern))
        return NULL;
    const condition *test =
        condition_for_pattern(self->arena, match->clause->index->fields, &pattern);
    return match->clause->index->fields == IDENTIFIER_FIELDS
               ? or_local_number(self, test, FIELD_OCLC, part->text)
               : test;
}

static const condition *test_id(condition_builder *self, const cql_match *match,
                                const cql_word *part)
{
    if (!strpbrk(part->text, MASKS))
        return condition_copy(
            self->arena, (condition){.kind = TEST_ID, .id = arena_strdup(self->arena, part->text)});
    cql_pattern pattern;
    if (!cql_pattern_for_id(self->arena, match->clause, part, &pattern, self->problem))
        return NULL;
    return condition_copy(self->arena, (condition){.kind = TEST_ID_PATTERN, .pattern = pattern});
}

/* A record's date is a span of days too, and the whole span must satisfy the relation. So a record
 * dated 1999 does not match date >= 1999-06. */
static const condition *test_date(condition_builder *self, const cql_match *match,
                                  const cql_word *part)
{
    date_span low;
    date_span high;
    if (!cql_read_date(match, part, &low, self->problem) ||
        !cql_read_date(match, part + (match->relation == MATCH_WITHIN), &high, self->problem))
        return NULL;

    const date_span any = {0, ANY_DAY};
    const date_span before = {0, low.first - 1};
    const date_span after = {low.last + 1, ANY_DAY};
    const date_span until = {0, high.last};
    switch (match->relation) {
    case MATCH_LESS:
        return condition_for_days(self->arena, before, before);
    case MATCH_AT_MOST:
        return condition_for_days(self->arena, until, until);
    case MATCH_AT_LEAST:
        return condition_for_days(self->arena, (date_span){low.first, ANY_DAY}, any);
    case MATCH_GREATER:
        return condition_for_days(self->arena, after, any);
    case MATCH_UNEQUAL:
        return condition_join(self->arena, condition_for_days(self->arena, before, before), CQL_OR,
                              condition_for_days(self->arena, after, any));
    case MATCH_ENCLOSES:
        return condition_for_days(self->arena, (date_span){0, low.first},
                                  (date_span){low.last, ANY_DAY});
    default:
        return condition_for_days(self->arena, (date_span){low.first, high.last}, until);
    }
}

static cql_bound read_bound(condition_builder *self, const cql_match *match, cql_relation relation,
                            const cql_word *part)
{
    const char *respelt = stored_spelling(self, match, part->text);
    char *value = match->kind == INDEX_RECORD_ID ? g_strdup(part->text)
                                                 : g_strchug(fold(respelt ? respelt : part->text));
    return (cql_bound){comparisons[relation], arena_take(self->arena, value)};
}

static const condition *test_range(condition_builder *self, const cql_match *match)
{
    bool within = match->relation == MATCH_WITHIN;
    condition test = {.kind = match->kind == INDEX_RECORD_ID ? TEST_ID_RANGE : TEST_VALUES,
                      .fields = match->clause->index->fields};
    test.bounds[0] =
        read_bound(self, match, within ? MATCH_AT_LEAST : match->relation, match->parts);
    if (within)
        test.bounds[1] = read_bound(self, match, MATCH_AT_MOST, match->parts + 1);
    return condition_copy(self->arena, test);
}

static const condition *test_part(condition_builder *self, const cql_match *match,
                                  const cql_word *part)
{
    if (!term_count_test(self))
        return NULL;
    if (match->kind == INDEX_DATE)
        return test_date(self, match, part);
    if (cql_is_range(match->relation))
        return test_range(self, match);

    const condition *equal =
        (match->kind == INDEX_RECORD_ID ? test_id : test_words)(self, match, part);
    if (!equal || match->relation != MATCH_UNEQUAL)
        return equal;
    return condition_join(self->arena,
                          condition_copy(self->arena, (condition){.kind = TEST_EVERYTHING}),
                          CQL_NOT, equal);
}

/* Adds the test for the word's forms in the records of one language. */
static const condition *or_in_language(condition_builder *self, const condition *test,
                                       const cql_match *match, const sought_word *word,
                                       const char *language)
{
    cql_pattern pattern;
    if (!test || !pattern_for_word(self->arena, match, word, language, &pattern, self->problem))
        return NULL;
    if (!pattern.regex)
        return test;
    return condition_join(
        self->arena, test, CQL_OR,
        condition_join(
            self->arena, condition_for_pattern(self->arena, match->clause->index->fields, &pattern),
            CQL_AND, condition_for_words(self->arena, FIELD_BIT(LANGUAGE), language, false)));
}

static bool is_first_in_language(const sought_word *word, const word_form *form)
{
    const word_form *first = word->forms;
    while (first->language != form->language)
        first++;
    return first == form;
}

static const condition *test_sought_word(condition_builder *self, const cql_match *match,
                                         const sought_word *word)
{
    cql_pattern pattern;
    if (!term_count_test(self) ||
        !pattern_for_word(self->arena, match, word, NULL, &pattern, self->problem) ||
        !add_stored_spelling(self, match, &word->typed, &pattern))
        return NULL;
    const condition *test =
        condition_for_pattern(self->arena, match->clause->index->fields, &pattern);
    FOR_EACH_IN (const word_form, form, word->forms, word->count)
        if (form->language && is_first_in_language(word, form))
            test = or_in_language(self, test, match, word, form->language);
    static const cql_field numbers[] = {FIELD_CALL_NUMBER, FIELD_BARCODE, FIELD_OCLC};
    for (size_t i = 0; i < G_N_ELEMENTS(numbers); i++)
        if (match_is_bare(match) && strpbrk(word->typed.text, DIGITS))
            test = or_local_number(self, test, numbers[i], word->typed.text);
    return test;
}

/* Tests a clause that asks for all of its words, or for any. Those of one part are all needed. */
static const condition *test_separate_words(condition_builder *self, const cql_match *match)
{
    const condition *joined = NULL;
    const condition *part = NULL;
    for (const sought_word *word = sought_words_of(self->arena, match, self->scope.forms);
         word->count > 0; word++) {
        const condition *next = test_sought_word(self, match, word);
        if (!next)
            return NULL;
        part = condition_join(self->arena, word->continues_part ? part : NULL, CQL_AND, next);
        if (!word[1].continues_part)
            joined = condition_join(self->arena, joined,
                                    match->relation == MATCH_ANY ? CQL_OR : CQL_AND, part);
    }
    const cql_term *term = &match->clause->term;
    if (!match_is_bare(match) || match->relation == MATCH_ANY || term->word_count == 1)
        return joined;
    const char *whole = cql_term_joined(self->arena, term).text;
    return or_local_number(self, or_local_number(self, joined, FIELD_CALL_NUMBER, whole),
                           FIELD_BARCODE, whole);
}

const condition *term_condition(condition_builder *self, const cql_match *match)
{
    if (match->relation == MATCH_WITHIN)
        return test_part(self, match, match->parts);
    bool is_one_word = match->relation == MATCH_PHRASE && match->clause->term.word_count == 1;
    if (is_of_words(match) &&
        (match->relation == MATCH_ALL || match->relation == MATCH_ANY || is_one_word))
        return test_separate_words(self, match);

    const condition *joined = NULL;
    FOR_EACH_IN (const cql_word, part, match->parts, match->part_count) {
        const condition *next = test_part(self, match, part);
        if (!next)
            return NULL;
        joined = condition_join(self->arena, joined,
                                match->relation == MATCH_ANY ? CQL_OR : CQL_AND, next);
    }
    return joined;
}
