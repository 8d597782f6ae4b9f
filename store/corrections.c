/* Finding the corrections of a query that would have hits in a store.
 *
 * Each word is searched for alone. The words that no record has must be changed, and the others
 * give the records among which the change must be found. So "predjudice" becomes whichever similar
 * word shares a record with "pride". If the store has all the words, but never together, each of
 * the rarest is suspected in turn. */
#include "base/for_each.h"
#include "base/text/fold.h"
#include "cql/correction.h"
#include "cql/sought_words.h"
#include "records/written_words.h"
#include "store/handle.h"
#include "store/search.h"
#include "store/searching.h"
#include "store/text_rank.h"

/* These bound the work for one group of words. */
enum {
    MOST_SUSPECTED = 3,   /* The words that are suspected although the store has them. */
    MOST_CANDIDATES = 64, /* The replacements that are looked up for one word. */
    MOST_KEPT = 6,        /* The best of those, and the corrections that are searched for. */
};

/* A correction is not searched for if one that has hits is this many times likelier. */
enum { FAR_LESS_LIKELY = 50 };

/* People seldom get these first letters wrong as well as a later one. */
enum { SURE_LETTERS = 2 };

typedef struct {
    store *store;
    const cql_query *query;
    const cql_options *options;
    const local_indexes *indexes;
    store_corrections *found;
    arena *arena;
    GPtrArray *sets; /* It owns the sets of records. */
    GError **error;
} proposer;

/* A word, or a correction, and the records that it finds. NULL stands for all records. */
typedef struct {
    const typed_word *word;
    const char *correction;
    double of_typos; /* See correction_likelihood(). */
    const row_set *records;
} finding;

static row_set *keep(const proposer *self, row_set *set)
{
    if (set)
        g_ptr_array_add(self->sets, set);
    return set;
}

static const row_set *common(const proposer *self, const row_set *one, const row_set *other)
{
    if (!one || !other)
        return one ? one : other;
    return keep(self, row_set_combine(row_set_ref(one), CQL_AND, row_set_ref(other)));
}

static bool is_empty(const row_set *records)
{
    return records && row_set_is_empty(records);
}

/* Searches as a reader's query is searched, with the forms of its words. */
static const row_set *search_query(const proposer *self, const cql_query *query)
{
    g_autoptr(word_forms) forms = words_to_inflect(query);
    word_forms_inflect(forms, false);
    if (!store_add_forms(self->store, forms, self->error))
        return NULL;
    condition_scope scope = scope_of_books(self->indexes);
    scope.forms = forms;
    g_autoptr(diag) problem = NULL;
    const condition *test = condition_of(self->arena, query, scope, &problem);
    return keep(self, test ? search_rows(self->store, KIND_BIBLIOGRAPHIC, test, self->error)
                           : row_set_empty());
}

/* The caller releases the result. */
static row_set *search_text(const proposer *self, cql_fields fields, const char *text, bool whole)
{
    return search_rows(self->store, KIND_BIBLIOGRAPHIC,
                       condition_for_words(self->arena, fields, text, whole), self->error);
}

static GArray *findings_new(void)
{
    return g_array_new(false, false, sizeof(finding));
}

/* ---- The replacements for one word ---- */

static int by_typos(const void *a, const void *b)
{
    const finding *one = a, *other = b;
    return one->of_typos == other->of_typos  ? strcmp(one->correction, other->correction)
           : one->of_typos < other->of_typos ? 1
                                             : -1;
}

static double likelihood_of(const finding *correction)
{
    return correction->of_typos * (double)row_set_count(correction->records);
}

static int by_likelihood(const void *a, const void *b)
{
    double first = likelihood_of(a);
    double second = likelihood_of(b);
    return first != second ? (first < second) - (first > second) : by_typos(a, b);
}

static void keep_first(GArray *findings, GCompareFunc order, size_t most)
{
    g_array_sort(findings, order);
    g_array_set_size(findings, MIN(findings->len, most));
}

typedef struct {
    arena *arena;
    const char *suspect;
    GArray *candidates;
} candidate_list;

/* A term with a digit or a sign makes no correction. */
static void add_candidate(void *context, const char *term, size_t typos)
{
    (void)typos;
    const candidate_list *list = context;
    const char *correction = correction_add(list->arena, NULL, list->suspect, term);
    finding candidate = {NULL, correction, correction_likelihood(correction), NULL};
    if (candidate.of_typos > 0)
        g_array_append_val(list->candidates, candidate);
}

/* A space may have been left out, as in "prideand". */
static void add_divisions(candidate_list *list, const char *folded)
{
    enum { SHORTEST_PART = 2 };
    glong length = g_utf8_strlen(folded, -1);
    for (glong i = SHORTEST_PART; i <= length - SHORTEST_PART; i++) {
        const char *rest = g_utf8_offset_to_pointer(folded, i);
        add_candidate(list,
                      arena_printf(list->arena, "%.*s %s", (int)(rest - folded), folded, rest), 1);
    }
}

static GArray *list_candidates(const proposer *self, const typed_word *word)
{
    g_autoptr(GArray) all = findings_new();
    for (const char **suspect = word->suspects; *suspect; suspect++) {
        candidate_list list = {self->arena, *suspect, all};
        g_autofree char *folded = g_strchug(fold(*suspect));
        if (!store_find_similar(self->store, folded, word->clause->index->fields, SURE_LETTERS,
                                add_candidate, &list, self->error))
            return NULL;
        add_divisions(&list, folded);
    }
    keep_first(all, by_typos, MOST_CANDIDATES);
    return g_steal_pointer(&all);
}

/* Gives the likeliest replacements that some of those records have. */
static GArray *find_replacements(const proposer *self, const typed_word *word, const row_set *among)
{
    g_autoptr(GArray) candidates = list_candidates(self, word);
    g_autoptr(GArray) found = findings_new();
    for (guint i = 0; candidates && i < candidates->len; i++) {
        finding each = g_array_index(candidates, finding, i);
        const char *text = correction_apply_to_text(self->arena, each.correction, word->text);
        g_autoptr(row_set) having = search_text(self, word->clause->index->fields, text, false);
        if (!having)
            return NULL;
        each.records = among ? common(self, having, among) : keep(self, row_set_ref(having));
        if (!is_empty(each.records))
            g_array_append_val(found, each);
    }
    keep_first(found, by_likelihood, MOST_KEPT);
    return candidates ? g_steal_pointer(&found) : NULL;
}

/* Gives the likeliest pairs of a correction and a replacement that share a record. */
static GArray *combine(const proposer *self, const GArray *corrections, const GArray *replacements)
{
    GArray *pairs = findings_new();
    for (guint i = 0; i < corrections->len * replacements->len; i++) {
        const finding *one = &g_array_index(corrections, finding, i / replacements->len);
        const finding *other = &g_array_index(replacements, finding, i % replacements->len);
        finding pair = {
            NULL, arena_printf(self->arena, "%s,%s", one->correction, other->correction),
            one->of_typos * other->of_typos, common(self, one->records, other->records)};
        if (!is_empty(pair.records))
            g_array_append_val(pairs, pair);
    }
    keep_first(pairs, by_likelihood, MOST_KEPT);
    return pairs;
}

/* Adds the corrections that change all those words, and find some of those records. */
static bool change_words(const proposer *self, const finding *wrong, size_t count,
                         const row_set *among, GArray *out)
{
    g_autoptr(GArray) corrections = find_replacements(self, wrong[0].word, among);
    for (size_t i = 1; i < count && corrections && corrections->len > 0; i++) {
        g_autoptr(GArray) so_far = g_steal_pointer(&corrections);
        g_autoptr(GArray) next = find_replacements(self, wrong[i].word, among);
        corrections = next ? combine(self, so_far, next) : NULL;
    }
    if (corrections)
        g_array_append_vals(out, corrections->data, corrections->len);
    return corrections;
}

/* ---- Which words to change ---- */

static void note_suspects(GHashTable *set, const typed_word *word)
{
    for (const char **suspect = word->suspects; *suspect; suspect++)
        g_hash_table_add(set, g_strdup(*suspect));
}

static int by_rarity(const void *a, const void *b)
{
    size_t one = row_set_count(((const finding *)a)->records);
    size_t other = row_set_count(((const finding *)b)->records);
    return (one > other) - (one < other);
}

static bool is_repeat(const word_group *group, const typed_word *word)
{
    for (const typed_word *earlier = group->words; earlier < word; earlier++)
        if (g_str_equal(earlier->text, word->text))
            return true;
    return false;
}

static int by_length(const void *a, const void *b)
{
    return (int)strlen(((const finding *)b)->word->text) -
           (int)strlen(((const finding *)a)->word->text);
}

/* Long words come first, since they are rare, and soon show that a store has nothing to propose.
 * Articles and the like are left out, since they take long to look up and tell little. */
static GArray *list_words(const word_group *group)
{
    GArray *words = findings_new();
    FOR_EACH_IN (const typed_word, each, group->words, group->count)
        if (!is_repeat(group, each) && !typed_word_is_function_word(each))
            g_array_append_vals(words, &(finding){.word = each}, 1);
    g_array_sort(words, by_length);
    return words;
}

/* What the words that have been searched for have found. */
typedef struct {
    size_t unknown;             /* How many of them no record has. */
    const row_set *all;         /* The records that have all the others. */
    const row_set *all_but_one; /* Those that lack one of the others at most. */
} word_tally;

static bool is_hopeless(const word_tally *tally)
{
    return tally->unknown > MOST_CHANGES ||
           is_empty(tally->unknown > 1 ? tally->all : tally->all_but_one);
}

static void add_to_tally(const proposer *self, word_tally *tally, const row_set *records)
{
    if (is_empty(records)) {
        tally->unknown++;
        return;
    }
    if (tally->all)
        tally->all_but_one =
            keep(self, row_set_combine(row_set_ref(common(self, tally->all_but_one, records)),
                                       CQL_OR, row_set_ref(tally->all)));
    tally->all = common(self, tally->all, records);
}

/* Finds each word's records, until no correction is possible. */
static bool search_words(const proposer *self, GArray *words, word_tally *tally)
{
    for (guint i = 0; i < words->len && !is_hopeless(tally); i++) {
        finding *each = &g_array_index(words, finding, i);
        each->records =
            search_query(self, &(cql_query){.root = typed_word_clause(self->arena, each->word)});
        if (!each->records)
            return false;
        if (!is_empty(each->records))
            note_suspects(self->found->known, each->word);
        add_to_tally(self, tally, each->records);
    }
    return true;
}

/* Gives the records that have all the words from `first` on, apart from one. */
static const row_set *having_all(const proposer *self, const GArray *words, size_t first,
                                 size_t left_out)
{
    const row_set *records = NULL;
    for (size_t i = first; i < words->len && !is_empty(records); i++)
        if (i != left_out)
            records = common(self, records, g_array_index(words, finding, i).records);
    return records;
}

/* The first `unknown` words are changed too, and there is at most one of those. */
static bool change_known_word(const proposer *self, const GArray *words, size_t unknown,
                              GArray *out)
{
    for (size_t i = unknown, tried = 0; i < words->len && tried < MOST_SUSPECTED; i++) {
        finding wrong[] = {g_array_index(words, finding, i), g_array_index(words, finding, 0)};
        const row_set *among =
            *wrong[0].word->suspects ? having_all(self, words, unknown, i) : NULL;
        if (!among || is_empty(among))
            continue;
        tried++;
        if (!change_words(self, wrong, unknown + 1, among, out))
            return false;
    }
    return true;
}

static bool list_corrections(const proposer *self, const word_group *group, GArray *out)
{
    g_autoptr(GArray) words = list_words(group);
    word_tally tally = {0};
    if (!search_words(self, words, &tally))
        return false;
    if (is_hopeless(&tally))
        return true;
    g_array_sort(words, by_rarity);
    if (is_empty(tally.all))
        return change_known_word(self, words, tally.unknown, out);
    if (tally.unknown > 0)
        return change_words(self, (finding *)words->data, tally.unknown, tally.all, out);
    for (size_t i = 0; i < group->count; i++)
        note_suspects(self->found->found_together, &group->words[i]);
    return true;
}

/* ---- What a correction finds ---- */

/* A word that the record itself lacks is looked for in its full text. */
static const char *spelling_of(const proposer *self, GHashTable *spellings, const char *folded,
                               gint64 number)
{
    g_autofree char *passage = g_hash_table_contains(spellings, folded)
                                   ? NULL
                                   : text_around_word(self->store, number, folded, NULL);
    if (passage)
        written_words_add_text(spellings, self->arena, passage);
    const char *written = g_hash_table_lookup(spellings, folded);
    return written ? written : folded;
}

/* Gives the correction with its words as that record writes them; or NULL. */
static const char *spell_as_in(const proposer *self, const char *correction, gint64 number)
{
    store_hit hit = {0};
    bool is_read = store_fetch(self->store, &number, 1, NULL, &hit, self->error);
    g_autoptr(record) found = hit.original.bytes ? record_read(&hit.original, NULL) : NULL;
    g_autoptr(GHashTable) spellings = g_hash_table_new(g_str_hash, g_str_equal);
    if (found)
        written_words_add(spellings, self->arena, found);
    record_original_clear(&hit.original);
    g_clear_pointer(&hit.holdings, g_array_unref);

    word_change changes[MOST_CHANGES];
    const char *spelt = NULL;
    for (size_t i = 0, count = correction_read(self->arena, correction, changes); i < count; i++) {
        g_auto(GStrv) words = g_strsplit(changes[i].meant, " ", 2);
        const char *meant = spelling_of(self, spellings, words[0], number);
        if (words[1])
            meant = arena_printf(self->arena, "%s %s", meant,
                                 spelling_of(self, spellings, words[1], number));
        spelt = correction_add(self->arena, spelt, changes[i].typed, meant);
    }
    return is_read ? spelt : NULL;
}

/* Counts the hits that have all the words in their titles, their names or their subjects. */
static bool count_in_headings(const proposer *self, const word_group *group, const row_set *hits,
                              store_correction *result)
{
    static const cql_fields headings[] = {TITLE_FIELDS, FIELDS_BETWEEN(PERSON, CONTRIBUTOR),
                                          FIELD_BIT(SUBJECT) | FIELD_BIT(PLACE)};
    for (size_t n = 0; n < G_N_ELEMENTS(headings); n++) {
        const row_set *left = hits;
        for (size_t i = 0; i < group->count && !is_empty(left); i++) {
            if (typed_word_is_function_word(&group->words[i]))
                continue;
            const char *text =
                correction_apply_to_text(self->arena, result->correction, group->words[i].text);
            g_autoptr(row_set) having = search_text(self, headings[n], text, false);
            if (!having)
                return false;
            left = common(self, left, having);
        }
        result->in_headings += row_set_count(left);
    }
    return true;
}

static bool count_whole_titles(const proposer *self, const cql_query *query, const row_set *hits,
                               store_correction *result)
{
    g_autoptr(query_keywords) keywords = query_keywords_of(query, NULL);
    if (keywords->title_count == 0)
        return true;
    g_autoptr(row_set) titled = search_text(self, TITLE_FIELDS, keywords->titles[0].typed, true);
    result->whole_titles = titled ? row_set_count(common(self, hits, titled)) : 0;
    return titled;
}

/* Only the whole query shows whether its phrases, dates and the like allow the correction. */
static bool try_correction(const proposer *self, const word_group *group, const finding *candidate)
{
    const char *spelt = spell_as_in(self, candidate->correction, row_set_first(candidate->records));
    g_autoptr(cql_query) query = spelt ? correction_apply(spelt, self->query, self->options) : NULL;
    if (!query)
        return spelt;
    const row_set *hits = search_query(self, query);
    if (!hits || is_empty(hits))
        return hits;
    store_correction result = {.correction = arena_strdup(self->found->arena, spelt),
                               .folded = arena_strdup(self->found->arena, candidate->correction),
                               .words = word_group_weight(group),
                               .hits = row_set_count(hits)};
    if (!count_in_headings(self, group, hits, &result) ||
        !count_whole_titles(self, query, hits, &result))
        return false;
    g_array_append_val(self->found->corrections, result);
    return true;
}

static bool correct_group(const proposer *self, const word_group *group)
{
    g_autoptr(GArray) candidates = findings_new();
    if (!list_corrections(self, group, candidates))
        return false;
    keep_first(candidates, by_likelihood, MOST_KEPT);
    double least = 0;
    for (guint i = 0; i < candidates->len; i++) {
        const finding *each = &g_array_index(candidates, finding, i);
        if (likelihood_of(each) < least)
            break;
        if (!try_correction(self, group, each))
            return false;
        if (self->found->corrections->len > 0)
            least = MAX(least, likelihood_of(each) / FAR_LESS_LIKELY);
    }
    return true;
}

store_corrections *store_find_corrections(store *store, const cql_query *query,
                                          const cql_options *options, GError **error)
{
    g_autoptr(store_corrections) found = g_new(store_corrections, 1);
    *found = (store_corrections){g_array_new(false, false, sizeof(store_correction)),
                                 g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL),
                                 g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL),
                                 arena_new()};
    g_autoptr(arena) scratch = arena_new();
    g_autoptr(GPtrArray) sets = g_ptr_array_new_with_free_func(g_atomic_rc_box_release);
    const local_indexes *indexes = store_local_indexes(store, scratch, error);
    if (!indexes)
        return NULL;
    proposer self = {store, query, options, indexes, found, scratch, sets, error};
    word_groups all = correction_word_groups(scratch, query);
    for (size_t i = 0; i < all.count && found->corrections->len == 0; i++)
        if (!correct_group(&self, &all.groups[i]))
            return NULL;
    return g_steal_pointer(&found);
}

void store_corrections_free(store_corrections *found)
{
    g_array_unref(found->corrections);
    g_hash_table_unref(found->known);
    g_hash_table_unref(found->found_together);
    arena_free(found->arena);
    g_free(found);
}
