/* Asks each store for its corrections, and chooses the likeliest of all. A word counts as real if
 * any store or a dictionary has it, and is then changed only on good evidence. */
#include "base/for_each.h"
#include "base/words/dictionary.h"
#include "gateway/search/corrections/correction_search.h"
#include "gateway/search/store_questions.h"
#include "store/searching.h"

/* A hit counts this many times more if it has the words in its headings, or as its whole title. */
enum { WEIGHT_OF_HEADING = 5, WEIGHT_OF_TITLE = 30 };

typedef struct {
    cql_query *query;
    cql_options options;
    store_corrections *found; /* Or NULL. */
} store_question;

typedef struct {
    pending_search pending;
    const correction_spec *spec;
    store_questions *questions;
} store_correcting;

/* ---- On a store's worker ---- */

/* Many English typos are Czech words by chance, as "strom" is for "storm". */
static bool is_in_dictionary(const word_change *change)
{
    return dictionary_has(DICTIONARY_ENGLISH, change->typed, true) ||
           (!dictionary_has(DICTIONARY_ENGLISH, change->meant, true) &&
            dictionary_has(DICTIONARY_CZECH, change->typed, true));
}

static bool read_store(void *context, store *store, GError **error)
{
    store_question *self = context;
    g_clear_pointer(&self->found, store_corrections_free);
    store_corrections *found = self->found =
        store_find_corrections(store, self->query, &self->options, error);
    for (guint i = 0; found && i < found->corrections->len; i++) {
        word_change changes[MOST_CHANGES];
        const char *text = g_array_index(found->corrections, store_correction, i).correction;
        for (size_t n = correction_read(found->arena, text, changes); n-- > 0;)
            if (is_in_dictionary(&changes[n]))
                g_hash_table_add(found->known, g_strdup(changes[n].typed));
    }
    return found;
}

/* ---- Choosing ---- */

typedef struct {
    arena *arena;
    GArray *corrections; /* Its items are store_corrections, with the counts of all stores. */
    GHashTable *known;
    GHashTable *found_together;
} all_findings;

static void add_word(void *word, void *unused, void *set)
{
    (void)unused;
    g_hash_table_add(set, g_strdup(word));
}

static void add_correction(GArray *all, const store_correction *next)
{
    for (guint i = 0; i < all->len; i++) {
        store_correction *each = &g_array_index(all, store_correction, i);
        if (g_str_equal(each->folded, next->folded)) {
            each->hits += next->hits;
            each->in_headings += next->in_headings;
            each->whole_titles += next->whole_titles;
            return;
        }
    }
    g_array_append_vals(all, next, 1);
}

static void add_findings(const all_findings *all, const store_corrections *found)
{
    g_hash_table_foreach(found->known, add_word, all->known);
    g_hash_table_foreach(found->found_together, add_word, all->found_together);
    for (guint i = 0; i < found->corrections->len; i++)
        add_correction(all->corrections, &g_array_index(found->corrections, store_correction, i));
}

/* "Jane Austin" becomes "Jane Austen", but "horse" alone never becomes "house". */
static bool may_change_real_word(const store_correction *found, const word_change *change)
{
    return change->typos == 1 && (found->words > 2 || (found->words == 2 && found->in_headings));
}

/* Gives 0 for a correction that is not to be believed. */
static double likelihood_of(const all_findings *all, const store_correction *found)
{
    word_change changes[MOST_CHANGES];
    size_t count = correction_read(all->arena, found->correction, changes);
    size_t real_words = 0;
    FOR_EACH_IN (const word_change, each, changes, count) {
        bool is_real = g_hash_table_contains(all->known, each->typed);
        bool is_believed = is_real ? may_change_real_word(found, each)
                                   : found->words > 1 || word_change_is_slight(each);
        if (!is_believed || g_hash_table_contains(all->found_together, each->typed))
            return 0;
        real_words += is_real;
    }
    size_t weight = found->hits + WEIGHT_OF_HEADING * found->in_headings +
                    WEIGHT_OF_TITLE * found->whole_titles;
    return real_words > 1 ? 0 : correction_likelihood(found->correction) * (double)weight;
}

/* The stores are taken in the database's order, so the choice does not depend on their speed. */
static const char *choose(const store_correcting *self, arena *arena)
{
    g_autoptr(GArray) corrections = g_array_new(false, false, sizeof(store_correction));
    g_autoptr(GHashTable) together = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    all_findings all = {arena, corrections, self->spec->known, together};
    for (size_t i = 0; i < store_questions_count(self->questions); i++) {
        /* A store that has failed has only nothing to propose. */
        const store_question *each = store_questions_data(self->questions, i);
        if (each && each->found)
            add_findings(&all, each->found);
    }
    const char *best = NULL;
    double most = 0;
    for (guint i = 0; i < corrections->len; i++) {
        const store_correction *each = &g_array_index(corrections, store_correction, i);
        double likelihood = likelihood_of(&all, each);
        best = likelihood > most ? each->correction : best;
        most = MAX(most, likelihood);
    }
    return arena_strdup(arena, best);
}

/* ---- Asking ---- */

static void free_question(void *context)
{
    g_autofree store_question *self = context;
    g_clear_pointer(&self->found, store_corrections_free);
    cql_query_unref(self->query);
}

static void free_search(pending_search *pending)
{
    store_questions_free(((store_correcting *)pending)->questions);
    g_free(pending);
}

static void finish(void *context)
{
    store_correcting *self = context;
    const correction_spec *spec = self->spec;
    g_autoptr(arena) scratch = arena_new();
    const char *correction = choose(self, scratch);
    free_search(&self->pending);
    spec->done(spec->context, correction);
}

static void ask(store_correcting *self, source *store)
{
    store_question question = {cql_query_ref(self->spec->query),
                               searcher_config(self->spec->searcher)->cql, NULL};
    store_questions_ask(self->questions, store, g_memdup2(&question, sizeof question));
}

pending_search *correction_from_stores(const correction_spec *spec)
{
    loop *loop = searcher_loop(spec->searcher);
    store_correcting *self = g_new(store_correcting, 1);
    store_questions_spec asking = {spec->caller, read_store, free_question, finish, self};
    *self = (store_correcting){{free_search, NULL}, spec, store_questions_new(loop, &asking)};
    for (guint i = 0; i < spec->sources->len; i++) {
        source *each = spec->sources->pdata[i];
        if (each->backend->read_store && !each->settings->is_authority)
            ask(self, each);
    }
    if (store_questions_count(self->questions) == 0) {
        free_search(&self->pending);
        return NULL;
    }
    store_questions_wait(self->questions, MAX(spec->deadline - loop_now(loop), 0));
    return &self->pending;
}
