#include "cql/sql/condition.h"

#include "base/for_each.h"
#include "base/text/fold.h"
#include "base/text/language.h"
#include "base/text/text.h"
#include "cql/facet.h"
#include "cql/sql/word_patterns.h"

#include <string.h>

/* The order of hits never depends on /relevant, and accents are always ignored. */
enum { SUPPORTED = OPTION_RELEVANT | OPTION_IGNORE_ACCENTS | OPTION_FACET };

/* These need a list of the source's words. */
enum { SUPPORTED_BY_STORES = OPTION_STEM | OPTION_FUZZY };

/* SQLite cannot be interrupted while it plans, so the number of separate SELECTs is bounded. */
enum { MAX_TESTS = 4000, MAX_PROX_ALTERNATIVES = 100 };

/* Each may take a walk through the whole thesaurus. */
enum { MAX_HEADINGS = 20 };

static const char *const comparisons[] = {
    [MATCH_LESS] = "<", [MATCH_AT_MOST] = "<=", [MATCH_AT_LEAST] = ">=", [MATCH_GREATER] = ">"};

typedef struct {
    arena *arena;
    condition_scope scope;
    diag **problem;
    size_t tests;
    size_t alternatives;   /* in the prox being read */
    size_t modified_words; /* with /stem or /fuzzy */
    size_t headings;
} condition_builder;

condition_scope scope_of_books(const local_indexes *indexes)
{
    return (condition_scope){.fields = ALL_FIELDS | FIELD_BIT(TEXT),
                             .has_date = true,
                             .has_facet_values = true,
                             .local_indexes = indexes ? indexes : &default_local_indexes};
}

const cql_node *scope_resolve(arena *arena, condition_scope scope, const cql_node *clause)
{
    const cql_index *index = scope.of_authorities ? local_index_of_authorities(arena, clause)
                             : scope.local_indexes
                                 ? local_index_of_books(arena, scope.local_indexes, clause)
                                 : clause->index;
    if (index == clause->index)
        return clause;
    cql_node *resolved = arena_memdup(arena, clause, sizeof *clause);
    resolved->index = index;
    return resolved;
}

static const condition *copy_condition(arena *arena, condition test)
{
    return arena_memdup(arena, &test, sizeof test);
}

const condition *condition_join(arena *arena, const condition *left, cql_operator op,
                                const condition *right)
{
    return left ? copy_condition(
                      arena,
                      (condition){.kind = TEST_BOOLEAN, .op = op, .left = left, .right = right})
                : right;
}

static const condition *test_pattern(arena *arena, cql_fields fields, const cql_pattern *pattern)
{
    return copy_condition(arena, (condition){.kind = pattern->regex ? TEST_WORDS : TEST_NOTHING,
                                             .fields = fields,
                                             .pattern = *pattern});
}

const condition *condition_for_words(arena *arena, cql_fields fields, const char *text, bool whole)
{
    cql_pattern pattern;
    g_autoptr(diag) never = NULL;
    cql_pattern_for_part(arena, &(cql_node){0}, &(cql_word){.text = text}, whole, &pattern, &never);
    return test_pattern(arena, fields, &pattern);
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

static bool read_pattern(condition_builder *self, const cql_match *match, const cql_word *part,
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
                          test_pattern(self->arena, field_bit(field), &pattern));
}

static const condition *test_words(condition_builder *self, const cql_match *match,
                                   const cql_word *part)
{
    cql_pattern pattern;
    if (!read_pattern(self, match, part, &pattern))
        return NULL;
    const condition *test = test_pattern(self->arena, match->clause->index->fields, &pattern);
    return match->clause->index->fields == IDENTIFIER_FIELDS
               ? or_local_number(self, test, FIELD_OCLC, part->text)
               : test;
}

static const condition *test_id(condition_builder *self, const cql_match *match,
                                const cql_word *part)
{
    if (!strpbrk(part->text, MASKS))
        return copy_condition(
            self->arena, (condition){.kind = TEST_ID, .id = arena_strdup(self->arena, part->text)});
    cql_pattern pattern;
    if (!cql_pattern_for_id(self->arena, match->clause, part, &pattern, self->problem))
        return NULL;
    return copy_condition(self->arena, (condition){.kind = TEST_ID_PATTERN, .pattern = pattern});
}

static const condition *test_days(condition_builder *self, date_span first, date_span last)
{
    return copy_condition(self->arena,
                          (condition){.kind = TEST_DATE, .first = first, .last = last});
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
        return test_days(self, before, before);
    case MATCH_AT_MOST:
        return test_days(self, until, until);
    case MATCH_AT_LEAST:
        return test_days(self, (date_span){low.first, ANY_DAY}, any);
    case MATCH_GREATER:
        return test_days(self, after, any);
    case MATCH_UNEQUAL:
        return condition_join(self->arena, test_days(self, before, before), CQL_OR,
                              test_days(self, after, any));
    case MATCH_ENCLOSES:
        return test_days(self, (date_span){0, low.first}, (date_span){low.last, ANY_DAY});
    default:
        return test_days(self, (date_span){low.first, high.last}, until);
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
    return copy_condition(self->arena, test);
}

static bool count_test(condition_builder *self)
{
    return ++self->tests <= MAX_TESTS ||
           diag_fail(self->problem, DIAG_TOO_MANY_BOOLEANS, NULL,
                     "the query comes to more than %d look-ups in a database", MAX_TESTS);
}

static const condition *test_part(condition_builder *self, const cql_match *match,
                                  const cql_word *part)
{
    if (!count_test(self))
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
                          copy_condition(self->arena, (condition){.kind = TEST_EVERYTHING}),
                          CQL_NOT, equal);
}

static bool read_clause(condition_builder *self, const cql_node *clause, bool in_prox,
                        cql_match *match)
{
    clause = scope_resolve(self->arena, self->scope, clause);
    const cql_index *index = clause->index;
    if (!index || index->kind == INDEX_RESULT_SET ||
        (index->kind == INDEX_DATE && !self->scope.has_date) ||
        (index->kind <= INDEX_IDENTIFIER && !(index->fields & self->scope.fields)))
        return cql_refuse_index(clause, self->problem);
    bool lists_words = index->kind <= INDEX_ANYWHERE && !(index->fields & SHELF_FIELDS) &&
                       (self->scope.local_indexes || self->scope.of_authorities);
    if (!cql_read_clause(self->arena, clause, SUPPORTED | (lists_words ? SUPPORTED_BY_STORES : 0),
                         in_prox, match, self->problem))
        return false;
    if (!(match->options & SUPPORTED_BY_STORES) && index != &full_text_index)
        return true;
    if (cql_is_range(match->relation))
        return cql_refuse_relation(clause, self->problem);
    self->modified_words += match->options & SUPPORTED_BY_STORES ? clause->term.word_count : 0;
    return self->modified_words <= MOST_INFLECTED ||
           diag_fail(self->problem, DIAG_TOO_MANY_BOOLEANS, NULL,
                     "more than %d words have /stem or /fuzzy", MOST_INFLECTED);
}

/* A table must read the fields that the value is made from. */
static const condition *test_facet_token(condition_builder *self, facet which, const char *value,
                                         cql_fields made_from)
{
    const char *key = facet_key(self->arena, which, value);
    cql_fields fields = FIELD_BIT(KEYS) | (self->scope.has_facet_values ? 0 : made_from);
    condition test =
        *condition_for_words(self->arena, fields, facet_token(self->arena, which, key), false);
    test.is_of_shelf = which == FACET_AVAILABILITY && text_is_one_of(value, AVAILABLE_ON_SHELF);
    return copy_condition(self->arena, test);
}

static const condition *test_availability(condition_builder *self, const cql_node *clause)
{
    cql_match match;
    if (!count_test(self) ||
        !cql_read_clause(self->arena, clause, OPTION_FACET, false, &match, self->problem))
        return NULL;
    if (self->scope.of_authorities)
        cql_refuse_index(clause, self->problem);
    else if (cql_facet_of(clause) != FACET_AVAILABILITY)
        cql_refuse_relation(clause, self->problem);
    else if (!text_is_one_of(match.parts->text, AVAILABLE_ONLINE " " AVAILABLE_ON_SHELF))
        cql_refuse_term(clause, DIAG_TERM_FORMAT,
                        "the values are " AVAILABLE_ONLINE " and " AVAILABLE_ON_SHELF,
                        self->problem);
    else
        return test_facet_token(self, FACET_AVAILABILITY, match.parts->text, STANDARD_FIELDS);
    return NULL;
}

static const condition *test_heading(condition_builder *self, const cql_node *clause)
{
    cql_match match;
    condition test = {.kind = TEST_HEADING};
    if (!count_test(self) || !cql_read_clause(self->arena, clause, 0, false, &match, self->problem))
        return NULL;
    if (++self->headings > MAX_HEADINGS)
        diag_set(self->problem, DIAG_TOO_MANY_BOOLEANS, NULL,
                 "the query names more than %d headings", MAX_HEADINGS);
    else if (!text_is_one_of(clause->relation.resolved, "cql.= cql.== cql.exact"))
        cql_refuse_relation(clause, self->problem);
    else if (!self->scope.find_heading(self->scope.heading_context,
                                       cql_term_joined(self->arena, &clause->term).text,
                                       &test.records))
        cql_refuse_term(clause, DIAG_TERM_FORMAT, "the thesaurus has no such heading",
                        self->problem);
    else
        return copy_condition(self->arena, test);
    return NULL;
}

/* Gives NULL unless the clause narrows to a facet's value. It gives NULL too where a table's
 * database can look for the value's words, which finds no less. A span of years is counted under
 * the first, and a language's name under its code. */
static const condition *test_facet(condition_builder *self, const cql_match *match)
{
    facet which = cql_facet_of(match->clause);
    if (which == FACET_COUNT)
        return NULL;
    const char *value = cql_term_joined(self->arena, &match->clause->term).text;
    if (self->scope.has_facet_values || which == FACET_LANGUAGE)
        return test_facet_token(self, which, value, match->clause->index->fields);
    date_span year;
    return which == FACET_DATE && date_parse(value, &year)
               ? test_days(self, year, (date_span){0, ANY_DAY})
               : NULL;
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
        condition_join(self->arena,
                       test_pattern(self->arena, match->clause->index->fields, &pattern), CQL_AND,
                       condition_for_words(self->arena, FIELD_BIT(LANGUAGE), language, false)));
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
    if (!count_test(self) ||
        !pattern_for_word(self->arena, match, word, NULL, &pattern, self->problem) ||
        !add_stored_spelling(self, match, &word->typed, &pattern))
        return NULL;
    const condition *test = test_pattern(self->arena, match->clause->index->fields, &pattern);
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

static const condition *test_clause(condition_builder *self, const cql_node *clause)
{
    if (cql_asks_availability(clause))
        return test_availability(self, clause);
    if (self->scope.find_heading && cql_asks_heading(clause))
        return test_heading(self, clause);
    cql_match match = {0};
    if (!read_clause(self, clause, false, &match))
        return NULL;
    const condition *of_facet = match.options ? test_facet(self, &match) : NULL;
    if (of_facet)
        return of_facet;
    if (match.kind == INDEX_ALL_RECORDS)
        return copy_condition(self->arena, (condition){.kind = TEST_EVERYTHING});
    if (match.relation == MATCH_WITHIN)
        return test_part(self, &match, match.parts);
    bool is_one_word = match.relation == MATCH_PHRASE && match.clause->term.word_count == 1;
    if (is_of_words(&match) &&
        (match.relation == MATCH_ALL || match.relation == MATCH_ANY || is_one_word))
        return test_separate_words(self, &match);

    const condition *joined = NULL;
    for (size_t i = 0; i < match.part_count; i++) {
        const condition *next = test_part(self, &match, &match.parts[i]);
        if (!next)
            return NULL;
        joined = condition_join(self->arena, joined, match.relation == MATCH_ANY ? CQL_OR : CQL_AND,
                                next);
    }
    return joined;
}

static bool refuse_prox_operand(condition_builder *self, size_t position)
{
    return diag_fail(self->problem, DIAG_PROX, NULL,
                     "a database's prox joins words, phrases or up to %d alternatives of them, "
                     "unlike the operand at position %zu",
                     MAX_PROX_ALTERNATIVES, position);
}

static bool read_prox_clause(condition_builder *self, const cql_node *clause, cql_fields *fields,
                             cql_pattern *pattern)
{
    cql_match match = {0};
    if (!read_clause(self, clause, true, &match))
        return false;
    self->alternatives += match.part_count;
    if (match.kind > INDEX_ANYWHERE || match.relation > MATCH_EXACT ||
        (match.relation == MATCH_ALL && match.part_count > 1) ||
        self->alternatives > MAX_PROX_ALTERNATIVES)
        return refuse_prox_operand(self, clause->term.position);

    *fields = match.clause->index->fields;
    *pattern = (cql_pattern){0};
    for (size_t i = 0; i < match.part_count; i++) {
        cql_pattern next;
        if (!read_pattern(self, &match, &match.parts[i], &next))
            return false;
        *pattern = cql_pattern_either(self->arena, pattern, &next);
    }
    return true;
}

/* Gives the pattern for a prox or one of its operands, and the fields in which it can be found. */
static bool read_prox(condition_builder *self, const cql_node *node, cql_fields *fields,
                      cql_pattern *pattern)
{
    if (node->op == CQL_CLAUSE)
        return read_prox_clause(self, node, fields, pattern);
    if (node->op != CQL_PROX && node->op != CQL_OR)
        return refuse_prox_operand(self, node->position);

    cql_proximity proximity;
    cql_fields right_fields = 0;
    cql_pattern right = {0};
    if (!cql_read_boolean(node, &proximity, self->problem) ||
        !read_prox(self, node->left, fields, pattern) ||
        !read_prox(self, node->right, &right_fields, &right))
        return false;
    if (node->op == CQL_OR ? *fields != right_fields : (*fields & right_fields) == 0)
        return diag_fail(self->problem, DIAG_INDEX_COMBINATION, NULL,
                         "prox looks within one index, at position %zu", node->position);

    *fields &= right_fields;
    if (node->op == CQL_PROX)
        return cql_pattern_near(self->arena, node, &proximity, pattern, &right, self->problem);
    *pattern = cql_pattern_either(self->arena, pattern, &right);
    return true;
}

static const condition *test_node(condition_builder *self, const cql_node *node)
{
    if (node->op == CQL_CLAUSE)
        return test_clause(self, node);
    if (node->op == CQL_PROX) {
        cql_fields fields = 0;
        cql_pattern pattern = {0};
        self->alternatives = 0;
        return read_prox(self, node, &fields, &pattern)
                   ? test_pattern(self->arena, fields, &pattern)
                   : NULL;
    }
    cql_proximity unused;
    if (!cql_read_boolean(node, &unused, self->problem))
        return NULL;
    const condition *left = test_node(self, node->left);
    const condition *right = left ? test_node(self, node->right) : NULL;
    return right ? condition_join(self->arena, left, node->op, right) : NULL;
}

const condition *condition_of(arena *arena, const cql_query *query, condition_scope scope,
                              diag **problem)
{
    return test_node(&(condition_builder){.arena = arena, .scope = scope, .problem = problem},
                     query->root);
}

const condition *condition_for_authorities(arena *arena, const condition *of_books)
{
    condition test = *of_books;
    test.fields = fields_of_authorities(of_books->fields);
    if (test.kind == TEST_BOOLEAN) {
        test.left = condition_for_authorities(arena, test.left);
        test.right = condition_for_authorities(arena, test.right);
    } else if (of_books->fields && !test.fields) {
        test.kind = TEST_NOTHING;
    }
    return copy_condition(arena, test);
}

condition_scope condition_needs(const condition *condition)
{
    if (condition->kind != TEST_BOOLEAN)
        return (condition_scope){.fields = condition->fields,
                                 .has_date = condition->kind == TEST_DATE};
    condition_scope left = condition_needs(condition->left);
    condition_scope right = condition_needs(condition->right);
    return (condition_scope){.fields = left.fields | right.fields,
                             .has_date = left.has_date || right.has_date};
}
