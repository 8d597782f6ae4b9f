#include "backends/catalogue/answer_check.h"

#include "backends/catalogue/sample.h"
#include "cql/simpler.h"
#include "cql/years.h"

/* Sound catalogues often have a record or two whose words stand where srugate does not look. So an
 * index is doubted only if more than one record in this many does not fit. */
enum { MISFITS_ALLOWED = 4 };

/* Whatever else a catalogue indexes, it has these. */
#define MAIN_FIELDS                                                                                \
    (FIELD_BIT(TITLE) | FIELD_BIT(MAIN_TITLE) | FIELD_BIT(PERSON) | FIELD_BIT(CREATOR) |           \
     FIELD_BIT(SUBJECT))

/* It is no longer chance if this many records all have the year of a range's bound, or have the
 * words in other fields. */
enum { BEYOND_CHANCE = 3 };

/* Whether a record fits a node. With this order, `and` is the lesser of two and `or` the greater.
 */
typedef enum { FIT_NO, FIT_UNKNOWN, FIT_YES } record_fit;

/* A node of the query. A prox counts as a clause. */
typedef struct checked_node {
    const cql_node *node;
    struct checked_node *left; /* Both are NULL for a clause. */
    struct checked_node *right;
    cql_features form; /* What it asks for beyond words or a year in an index. */

    /* Each of these is NULL if it cannot be tested. */
    const condition *whole;
    const condition *surely;   /* It is true of the main fields. */
    const condition *words;    /* Its words are in its index, in any order; or there is a date. */
    const condition *anywhere; /* Its words are in the record. */
    const condition *at_bound; /* The date is a year that the clause names. */

    record_fit value;     /* For the present record. */
    size_t against_form;  /* How many records do not fit `form`. */
    size_t against_index; /* How many lack the words in the index. */
    size_t elsewhere;     /* How many of those have them in other fields. */
    size_t inconclusive;  /* How many would fit a narrower query too. */
} checked_node;

struct answer_check {
    arena *arena;
    checked_node *root;
    answer_doubts doubts;
};

static const condition *test_for(arena *arena, const cql_node *node)
{
    g_autoptr(diag) problem = NULL;
    return node ? condition_of(arena, &(cql_query){.root = node}, WHOLE_RECORDS, &problem) : NULL;
}

/* Gives a query for the node's words, in any order. `index` is NULL for their own indexes. */
static const cql_node *loose_words(arena *arena, const cql_node *node, const char *index)
{
    if (node->op != CQL_CLAUSE)
        return cql_join(arena, loose_words(arena, node->left, index), CQL_AND,
                        loose_words(arena, node->right, index));
    const char *name = index || !node->index ? "cql.serverChoice" : node->index->name;
    cql_node *loose = cql_empty_clause(arena, name, "all");
    cql_word *words = arena_array(arena, cql_word, node->term.word_count);
    for (size_t i = 0; i < node->term.word_count; i++)
        words[i].text = node->term.words[i].text;
    loose->term = node->term;
    loose->term.words = words;
    return loose;
}

static const condition *in_main_fields(arena *arena, const condition *test)
{
    condition *narrow = test ? arena_memdup(arena, test, sizeof *test) : NULL;
    if (narrow && narrow->kind == TEST_BOOLEAN) {
        narrow->left = in_main_fields(arena, test->left);
        narrow->right = test->op == CQL_NOT ? test->right : in_main_fields(arena, test->right);
    } else if (narrow && narrow->fields & MAIN_FIELDS) {
        narrow->fields &= MAIN_FIELDS;
    }
    return narrow;
}

static void prepare_clause(arena *arena, checked_node *self)
{
    const cql_node *node = self->node;
    self->form = cql_features_of(node) & FEATURES_BETWEEN(PROX, ANCHORS);
    self->whole = test_for(arena, node);
    self->surely = in_main_fields(arena, self->whole);
    if (node->index && node->index->kind == INDEX_DATE) {
        self->words = test_for(arena, cql_year_clause(arena, ">=", FIRST_YEAR));
        cql_node *bound = cql_empty_clause(arena, "dc.date", "any");
        bound->term = node->term;
        self->at_bound = self->form ? test_for(arena, bound) : NULL;
        return;
    }
    self->words = self->form ? test_for(arena, loose_words(arena, node, NULL)) : NULL;
    self->anywhere = test_for(arena, loose_words(arena, node, "cql.serverChoice"));
}

static checked_node *prepare(arena *arena, const cql_node *node)
{
    cql_match match;
    if (node->op == CQL_CLAUSE && cql_read_any_clause(arena, node, &match) &&
        match.part_count > 1 && cql_spell_out(arena, &match, false))
        node = cql_spell_out(arena, &match, false);
    checked_node *self = arena_array(arena, checked_node, 1);
    self->node = node;
    if (node->op == CQL_CLAUSE || node->op == CQL_PROX) {
        prepare_clause(arena, self);
    } else {
        self->form = feature_bit(node->op == CQL_AND  ? FEATURE_AND
                                 : node->op == CQL_OR ? FEATURE_OR
                                                      : FEATURE_NOT);
        self->left = prepare(arena, node->left);
        self->right = prepare(arena, node->right);
    }
    return self;
}

answer_check *answer_check_new(const cql_node *query)
{
    arena *memory = arena_new();
    answer_check *self = arena_array(memory, answer_check, 1);
    *self = (answer_check){memory, prepare(memory, query),
                           .doubts.indexes = g_array_new(false, false, sizeof(doubted_index))};
    return self;
}

void answer_check_free(answer_check *check)
{
    g_array_unref(check->doubts.indexes);
    arena_free(check->arena);
}

static bool passes(record_filter *filter, const condition *test)
{
    return test && record_filter_finds(filter, test);
}

static bool is_of_dates(const checked_node *self)
{
    return self->node->index && self->node->index->kind == INDEX_DATE;
}

static record_fit evaluate_clause(const checked_node *self, record_filter *filter,
                                  bool has_plain_year)
{
    const cql_node *node = self->node;
    if (node->op == CQL_CLAUSE && !node->index)
        return !self->anywhere || passes(filter, self->anywhere) ? FIT_UNKNOWN : FIT_NO;
    if (!self->whole || (is_of_dates(self) && !has_plain_year))
        return FIT_UNKNOWN;
    return passes(filter, self->surely)  ? FIT_YES
           : passes(filter, self->whole) ? FIT_UNKNOWN
                                         : FIT_NO;
}

static record_fit evaluate(checked_node *self, record_filter *filter, bool has_plain_year)
{
    if (!self->left)
        return self->value = evaluate_clause(self, filter, has_plain_year);
    record_fit left = evaluate(self->left, filter, has_plain_year);
    record_fit right = evaluate(self->right, filter, has_plain_year);
    cql_operator op = self->node->op;
    right = op == CQL_NOT ? FIT_YES - right : right;
    return self->value = op == CQL_OR ? MAX(left, right) : MIN(left, right);
}

/* Counts the record against whatever makes the node false. */
static void blame(checked_node *self, record_filter *filter)
{
    if (self->value != FIT_NO)
        return;
    if (!self->left) {
        bool has_words = self->form && passes(filter, self->words);
        self->against_form += has_words;
        self->against_index += !has_words || is_of_dates(self);
        self->elsewhere += !has_words && passes(filter, self->anywhere);
        return;
    }
    blame(self->left, filter);
    if (self->node->op == CQL_NOT) {
        self->against_form += self->right->value == FIT_YES;
    } else {
        self->against_form += self->left->value != self->right->value;
        blame(self->right, filter);
    }
}

/* Counts a hit at each node that it would also fit if that were narrower. */
static void note_inconclusive(checked_node *self, record_filter *filter)
{
    if (self->value != FIT_YES)
        return;
    if (!self->left) {
        self->inconclusive += passes(filter, self->at_bound);
    } else if (self->node->op == CQL_OR) {
        /* A record with one spelling of an ISBN fits all of them. */
        self->inconclusive +=
            self->left->value == self->right->value && !self->right->node->is_literal;
    } else {
        note_inconclusive(self->left, filter);
        note_inconclusive(self->right, filter);
    }
}

void answer_check_add(answer_check *check, record *record, record_filter *filter)
{
    check->doubts.records++;
    evaluate(check->root, filter, plain_year_of(record) != 0);
    blame(check->root, filter);
    note_inconclusive(check->root, filter);
}

static void collect(const checked_node *self, answer_doubts *doubts)
{
    const cql_node *node = self->node;
    size_t allowed = doubts->records / MISFITS_ALLOWED;
    if (self->against_form > (node->op == CQL_AND ? allowed : 0))
        doubts->doubted |= self->form;
    if (self->inconclusive == doubts->records &&
        doubts->records >= (self->left ? 1 : BEYOND_CHANCE))
        doubts->inconclusive |= self->form;
    doubts->contradicted |= self->against_form ? self->form : 0;
    if (self->left) {
        collect(self->left, doubts);
        collect(self->right, doubts);
    } else if (node->op == CQL_CLAUSE && self->against_index > 0) {
        doubts->contradicted |= index_feature_bit(node->index);
        bool is_elsewhere = self->elsewhere > 0 || is_of_dates(self);
        const char *word = is_elsewhere ? node->term.words->text : NULL;
        bool is_slight = self->elsewhere == self->against_index && self->elsewhere < BEYOND_CHANCE;
        if (self->against_index > allowed && !is_slight)
            g_array_append_vals(doubts->indexes, &(doubted_index){node, word}, 1);
    }
}

answer_doubts answer_check_doubts(answer_check *check)
{
    collect(check->root, &check->doubts);
    return check->doubts;
}
