#include "gateway/search/corrections/correction_guesses.h"

#include "base/text/edit_distance.h"
#include "base/text/fold.h"
#include "base/words/dictionary.h"
#include "gateway/search/corrections/correction_search.h"
#include "records/written_words.h"

enum { MOST_DOUBTED = 12, LONGEST_LOOKED_UP = 20, MOST_OTHER_WORDS = 8, MOST_TERMS = 200 };

#define CZECH_LETTERS "áčďéěíňóřšťúůýž"

/* A replacement for one word, or a whole correction. */
typedef struct {
    const char *text;
    double likelihood;
} guess;

typedef struct {
    const char *typed;
    const char *folded;
    const typed_word *word;
    guint groups;         /* It has a bit for each group that the word is in. */
    bool has_company;     /* One of those has another word, which can bear a change out. */
    GArray *replacements; /* Its items are guesses. */
    bool is_scanned;
    bool is_listed; /* A scan has shown it, so it is no longer doubted. */
} doubted_word;

struct correction_guesses {
    arena *arena;
    word_groups all;
    GArray *doubted;
    GArray *from_records; /* Its items are guesses. */
};

static doubted_word *doubted_at(const correction_guesses *self, size_t number)
{
    return &g_array_index(self->doubted, doubted_word, number);
}

static void clear_doubted(void *word)
{
    g_array_unref(((doubted_word *)word)->replacements);
}

static doubted_word *find_doubted(const correction_guesses *self, const char *typed)
{
    for (guint i = 0; i < self->doubted->len; i++)
        if (g_str_equal(doubted_at(self, i)->typed, typed))
            return doubted_at(self, i);
    return NULL;
}

static doubted_word *add_doubted(correction_guesses *self, const typed_word *word,
                                 const char *typed)
{
    doubted_word next = {.typed = typed,
                         .folded = g_strchug(arena_take(self->arena, fold(typed))),
                         .word = word,
                         .replacements = g_array_new(false, false, sizeof(guess))};
    g_array_append_val(self->doubted, next);
    return doubted_at(self, self->doubted->len - 1);
}

static void add_suspects(correction_guesses *self, size_t number, GHashTable *known)
{
    const word_group *group = &self->all.groups[number];
    bool has_company = word_group_weight(group) > 1;
    for (const typed_word *word = group->words; word < group->words + group->count; word++) {
        for (const char **each = word->suspects; *each; each++) {
            if (g_hash_table_contains(known, *each))
                continue;
            doubted_word *doubted = find_doubted(self, *each);
            doubted = doubted ? doubted : add_doubted(self, word, *each);
            doubted->groups |= 1U << number;
            doubted->has_company |= has_company;
        }
    }
}

static bool is_doubted_in(const doubted_word *word, size_t group)
{
    return !word->is_listed && word->groups & 1U << group;
}

/* Gives the number of the largest group that has a doubted word; or MOST_GROUPS if none has. */
static size_t main_group(const correction_guesses *self)
{
    size_t best = MOST_GROUPS;
    for (size_t n = 0; n < self->all.count; n++)
        for (guint i = 0; i < self->doubted->len; i++)
            if (is_doubted_in(doubted_at(self, i), n) &&
                (best == MOST_GROUPS || self->all.groups[n].count > self->all.groups[best].count))
                best = n;
    return best;
}

correction_guesses *correction_guesses_new(const cql_query *query, GHashTable *known)
{
    arena *memory = arena_new();
    correction_guesses *self = arena_array(memory, correction_guesses, 1);
    *self = (correction_guesses){.arena = memory,
                                 .doubted = g_array_new(false, false, sizeof(doubted_word)),
                                 .from_records = g_array_new(false, false, sizeof(guess))};
    g_array_set_clear_func(self->doubted, clear_doubted);
    self->all = correction_word_groups(memory, query);
    for (size_t i = 0; i < self->all.count; i++)
        add_suspects(self, i, known);
    return self;
}

void correction_guesses_free(correction_guesses *guesses)
{
    g_array_unref(guesses->doubted);
    g_array_unref(guesses->from_records);
    arena_free(guesses->arena);
}

/* ---- Lists of guesses ---- */

static void add_guess(arena *arena, GArray *guesses, const char *text, double likelihood)
{
    for (guint i = 0; i < guesses->len; i++) {
        if (g_str_equal(g_array_index(guesses, guess, i).text, text)) {
            g_array_index(guesses, guess, i).likelihood += likelihood;
            return;
        }
    }
    g_array_append_vals(guesses, &(guess){arena_strdup(arena, text), likelihood}, 1);
}

static int by_likelihood(const void *a, const void *b)
{
    const guess *one = a;
    const guess *other = b;
    return one->likelihood == other->likelihood  ? strcmp(one->text, other->text)
           : one->likelihood < other->likelihood ? 1
                                                 : -1;
}

/* Gives 0 if the word cannot have been meant. */
static double likelihood_of(const doubted_word *word, const char *meant)
{
    g_autoptr(arena) scratch = arena_new();
    word_change changes[MOST_CHANGES];
    const char *correction = correction_add(scratch, NULL, word->typed, meant);
    bool is_near = correction_read(scratch, correction, changes) == 1;
    return is_near && (word_change_is_slight(changes) || word->has_company)
               ? correction_likelihood(correction)
               : 0;
}

static void add_replacement(const correction_guesses *self, const doubted_word *word,
                            const char *meant, double records)
{
    double likelihood = likelihood_of(word, meant);
    if (likelihood > 0)
        add_guess(self->arena, word->replacements, meant, likelihood * records);
}

/* ---- The dictionaries ---- */

static bool is_in_dictionary(const char *word)
{
    return dictionary_has(DICTIONARY_ENGLISH, word, true) ||
           dictionary_has(DICTIONARY_CZECH, word, true);
}

typedef struct {
    const correction_guesses *guesses;
    const doubted_word *word;
    dictionary language;
} dictionary_lookup;

/* The catalogue may lack the word, so it counts for less than one that a scan has shown. */
static void look_up(void *context, const char *text)
{
    const dictionary_lookup *self = context;
    if (dictionary_has(self->language, text, true))
        add_replacement(self->guesses, self->word, text,
                        dictionary_has(self->language, text, false) ? 0.4 : 0.2);
}

/* A word that is one typo from a dictionary's is likelier to be misspelt than to be a name, or in
 * another language. A long word has more places for a typo. */
static int by_doubt(const void *a, const void *b)
{
    const doubted_word *one = a;
    const doubted_word *other = b;
    int order = (other->replacements->len > 0) - (one->replacements->len > 0);
    return order ? order : (int)strlen(other->folded) - (int)strlen(one->folded);
}

void correction_guesses_read_dictionaries(correction_guesses *guesses)
{
    for (guint i = guesses->doubted->len; i-- > 0;)
        if (is_in_dictionary(doubted_at(guesses, i)->typed))
            g_array_remove_index(guesses->doubted, i);
    g_array_set_size(guesses->doubted, MIN(guesses->doubted->len, MOST_DOUBTED));
    for (guint i = 0; i < guesses->doubted->len; i++) {
        const doubted_word *word = doubted_at(guesses, i);
        bool is_czech = !g_str_is_ascii(word->typed);
        dictionary_lookup lookup = {guesses, word,
                                    is_czech ? DICTIONARY_CZECH : DICTIONARY_ENGLISH};
        if (strlen(word->folded) <= LONGEST_LOOKED_UP && g_str_is_ascii(word->folded))
            for_each_typo(word->typed, G_MAXSIZE, is_czech ? CZECH_LETTERS : NULL, look_up,
                          &lookup);
    }
    g_array_sort(guesses->doubted, by_doubt);
}

/* ---- Scans ---- */

cql_query *correction_guesses_scan(const correction_guesses *guesses, size_t number)
{
    if (number >= guesses->doubted->len)
        return NULL;
    const doubted_word *word = doubted_at(guesses, number);
    arena *memory = arena_new();
    return cql_query_new(
        memory, typed_word_clause(memory, &(typed_word){word->typed, word->word->clause, NULL}));
}

/* A catalogue that lists the word only with other accents may need those, so that is a correction.
 */
void correction_guesses_add_terms(correction_guesses *guesses, size_t number, const GArray *terms)
{
    doubted_word *word = doubted_at(guesses, number);
    word->is_scanned = true;
    for (guint i = 0; i < MIN(terms->len, MOST_TERMS); i++) {
        const scan_term *term = &g_array_index(terms, scan_term, i);
        g_autofree char *value = g_utf8_strdown(term->value, -1);
        g_autofree char *shown = g_utf8_strdown(term->display ? term->display : value, -1);
        word->is_listed |= g_str_equal(value, word->typed) || g_str_equal(value, word->folded) ||
                           g_str_equal(shown, word->typed);
        add_replacement(guesses, word, likelihood_of(word, shown) > 0 ? shown : value,
                        (double)MAX(term->count, 1));
    }
}

bool correction_guesses_have_doubt(const correction_guesses *guesses)
{
    return main_group(guesses) < MOST_GROUPS;
}

/* ---- The records that the other words find ---- */

static bool is_worth_asking(const correction_guesses *self, const typed_word *word)
{
    for (const char **each = word->suspects; *each; each++)
        if (find_doubted(self, *each) && !find_doubted(self, *each)->is_listed)
            return false;
    return !typed_word_is_function_word(word);
}

cql_query *correction_guesses_other_words(const correction_guesses *guesses)
{
    g_autoptr(arena) memory = arena_new();
    const word_group *group = &guesses->all.groups[main_group(guesses)];
    const cql_node *all = NULL;
    for (size_t i = 0, count = 0; i < group->count && count < MOST_OTHER_WORDS; i++) {
        if (is_worth_asking(guesses, &group->words[i])) {
            all = cql_join(memory, all, CQL_AND, typed_word_clause(memory, &group->words[i]));
            count++;
        }
    }
    return all ? cql_query_new(g_steal_pointer(&memory), all) : NULL;
}

/* Its text is NULL if the record has no such word. */
static guess nearest_in(const doubted_word *word, GHashTable *spellings)
{
    guess best = {0};
    size_t most = typos_allowed(word->folded);
    GHashTableIter all;
    g_hash_table_iter_init(&all, spellings);
    for (void *folded, *written; g_hash_table_iter_next(&all, &folded, &written);) {
        guess next = {written, edit_distance(word->folded, folded, most) <= most
                                   ? likelihood_of(word, written)
                                   : 0};
        if (next.likelihood > 0 && (!best.text || by_likelihood(&next, &best) < 0))
            best = next;
    }
    return best;
}

void correction_guesses_add_record(correction_guesses *guesses, record *record)
{
    g_autoptr(GHashTable) spellings = g_hash_table_new(g_str_hash, g_str_equal);
    written_words_add(spellings, record->arena, record);
    size_t group = main_group(guesses);
    guess whole = {NULL, 1};
    for (guint i = 0, changes = 0; i < guesses->doubted->len; i++) {
        const doubted_word *word = doubted_at(guesses, i);
        const char *same = g_hash_table_lookup(spellings, word->folded);
        if (!is_doubted_in(word, group) ||
            (same && (!word->is_scanned || g_str_equal(same, word->typed))))
            continue;
        guess nearest = nearest_in(word, spellings);
        if (!nearest.text || ++changes > MOST_CHANGES)
            return;
        whole = (guess){correction_add(record->arena, whole.text, word->typed, nearest.text),
                        whole.likelihood * nearest.likelihood};
    }
    if (whole.text)
        add_guess(guesses->arena, guesses->from_records, whole.text, whole.likelihood);
}

/* ---- The corrections ---- */

/* Gives the correction with each word's replacement of that rank, or its last; or NULL if none has
 * so many. Of the words that no scan has shown to be missing, only the most doubtful is changed. */
static const char *combine_replacements(const correction_guesses *self, size_t group, guint rank)
{
    const char *correction = NULL;
    bool is_new = false;
    for (guint i = 0, changes = 0; i < self->doubted->len && changes < MOST_CHANGES; i++) {
        const doubted_word *word = doubted_at(self, i);
        GArray *replacements = word->replacements;
        if (!is_doubted_in(word, group) || (correction && !word->is_scanned))
            continue;
        changes++;
        if (replacements->len == 0)
            return NULL;
        is_new |= rank < replacements->len;
        g_array_sort(replacements, by_likelihood);
        correction = correction_add(
            self->arena, correction, word->typed,
            g_array_index(replacements, guess, MIN(rank, replacements->len - 1)).text);
    }
    return is_new ? correction : NULL;
}

static void add_combined(const correction_guesses *self, size_t group, GArray *to)
{
    /* These come after one typo of any kind that a record bears out, and before two. */
    enum { MOST_COMBINED = 4, ODDS_WITHOUT_RECORD = 100 };
    for (guint rank = 0; rank < MOST_COMBINED; rank++) {
        const char *next = combine_replacements(self, group, rank);
        if (next)
            add_guess(self->arena, to, next, typo_likelihood(1) / ODDS_WITHOUT_RECORD / (rank + 1));
    }
}

GPtrArray *correction_guesses_list(correction_guesses *guesses, bool only_from_records)
{
    g_autoptr(GArray) all = g_array_copy(guesses->from_records);
    for (guint i = 0; i < all->len; i++)
        g_array_index(all, guess, i).likelihood *= 2;
    for (size_t group = 0; group < guesses->all.count; group++)
        if (!only_from_records || group != main_group(guesses))
            add_combined(guesses, group, all);
    g_array_sort(all, by_likelihood);
    GPtrArray *corrections = g_ptr_array_new();
    for (guint i = 0; i < all->len; i++)
        g_ptr_array_add(corrections, (char *)g_array_index(all, guess, i).text);
    return corrections;
}
