/* A store leaves most hits unscored while it looks for the best few. That must never show. */
#include "cql/sought_words.h"
#include "store/hit_bounds.h"
#include "store/loading.h"
#include "store/searching.h"
#include "tests/unit/records.h"
#include "tests/unit/unit.h"

#include <glib/gstdio.h>

enum { BOOKS = 400, QUERIES = 150 };

static const cql_options options = {.max_length = 1000, .max_clauses = 100, .max_nesting = 10};

/* The first are the commonest. */
static const char *const words[] = {"salt",  "of",     "mine",   "mines",    "sea",   "中国",
                                    "经济",  "the",    "e-mail", "seas",     "email", "otter",
                                    "salts", "Müller", "rock",   "中国经济", "heron", "mining"};

static const char *some_words(arena *memory, GRand *random, int most)
{
    g_autoptr(GString) text = g_string_new(NULL);
    for (int count = g_rand_int_range(random, 1, most + 1); count > 0; count--) {
        double chance = g_rand_double(random);
        g_string_append_printf(text, "%s%s", text->len ? " " : "",
                               words[(size_t)(chance * chance * (double)G_N_ELEMENTS(words))]);
    }
    return arena_strdup(memory, text->str);
}

static record *make_book(GRand *random, int number)
{
    static const char *const starts[] = {"100 1  $a", "246 3  $a", "520    $a", "650  0 $a",
                                         "490 0  $a", "260    $b", "700 1  $a"};
    g_autoptr(arena) memory = arena_new();
    const char *title = some_words(memory, random, g_rand_boolean(random) ? 3 : 9);
    if (number % 10 == 1)
        title = arena_printf(memory, "%s of the %s of", some_words(memory, random, 1),
                             some_words(memory, random, 1));
    if (number % 4 == 0)
        title = arena_printf(memory, "%s :$b%s", title, some_words(memory, random, 4));
    const char *lines[8] = {title, arena_printf(memory, "020    $a%d", 1000 + number)};
    for (int i = 2, end = g_rand_int_range(random, 2, 7); i < end; i++)
        lines[i] = arena_printf(memory, "%s%s", PICK(random, starts),
                                some_words(memory, random, g_rand_boolean(random) ? 2 : 12));
    return read_marc_lines(lines);
}

static void load_books(db_address address, GRand *random)
{
    g_autoptr(store) store = store_open(address, NULL, DB_NO_LIMIT, NULL);
    g_autoptr(store_loader) loader = store_loader_new(store, (store_load_options){0}, NULL);
    store_begin_file(loader);
    for (int i = 0; i < BOOKS; i++) {
        g_autoptr(record) book = make_book(random, i);
        g_assert_true(store_load(loader, store_index_record(store_own_indexer(store), book),
                                 &(store_outcome){0}, NULL));
    }
    g_assert_true(store_commit(store, NULL) && store_finish(store, NULL));
}

static const char *make_query(arena *memory, GRand *random)
{
    const char *one = some_words(memory, random, 2);
    const char *other = some_words(memory, random, 1);
    const char *const queries[] = {
        arena_printf(memory, "\"%s\"", other),
        arena_printf(memory, "\"%s\"", one),
        arena_printf(memory, "cql.serverChoice all \"%s of the %s of\"", other,
                     some_words(memory, random, 1)),
        arena_printf(memory, "title =/stem \"%s\"", other),
        arena_printf(memory, "\"%s\" and \"%s\"", one, other),
        arena_printf(memory, "\"%s\" or \"%s\"", one, other),
        arena_printf(memory, "cql.serverChoice any \"%s %s\"", one, other),
        arena_printf(memory, "title = \"%s\" or \"%s\"", one, other),
        arena_printf(memory, "title any/stem \"%s\"", one),
        arena_printf(memory, "\"%s\" not subject = \"%s\"", one, other),
        arena_printf(memory, "\"%s\" or identifier = %d", one,
                     g_rand_int_range(random, 1000, 1000 + BOOKS)),
    };
    return PICK(random, queries);
}

static void check_bounds(store *store, const char *text, const query_keywords *wanted,
                         const GArray *hits)
{
    const gint64 *ids = (gint64 *)hits->data;
    hit_scorer scorer = {.store = store, .wanted = wanted};
    g_autoptr(GArray) keys = ids_new();
    g_assert_true(hit_scorer_read_statistics(&scorer, &(term_statistics){0}, NULL) &&
                  score_hits(&scorer, ids, hits->len, keys, NULL));
    g_autoptr(GArray) bounds = bound_hits(&scorer, ids, hits->len, NULL);
    for (guint i = 0; i < hits->len; i++)
        if (g_array_index(keys, gint64, i) < g_array_index(bounds, gint64, i))
            g_error("%s: the score of hit %u is above its bound", text, i + 1);
}

/* Returns how many calls have left some hits unranked. */
static size_t compare_orders(store *store, const char *text, size_t first_needed)
{
    g_autoptr(arena) memory = arena_new();
    g_autoptr(diag) problem = NULL;
    g_autoptr(cql_query) query = cql_parse(text, &options, &problem);
    g_autoptr(word_forms) forms = words_to_inflect(query);
    g_assert_true(store_add_forms(store, forms, NULL));
    condition_scope scope = scope_of_books(&default_local_indexes);
    scope.forms = forms;
    g_autoptr(GArray) hits = store_search(store, KIND_BIBLIOGRAPHIC,
                                          condition_of(memory, query, scope, &problem), NULL, NULL);
    g_autoptr(GArray) all_scored = g_array_copy(hits);
    g_autoptr(query_keywords) wanted = query_keywords_of(query, forms);
    g_assert_true(store_rank(store, wanted, &(store_ranking){.hits = all_scored}, BOOKS, NULL));

    check_bounds(store, text, wanted, hits);
    size_t calls = 0;
    for (store_ranking list = {.hits = hits}; list.ranked < hits->len;
         calls += list.ranked < hits->len)
        g_assert_true(store_rank(store, wanted, &list, list.ranked + first_needed, NULL));
    for (guint i = 0; i < hits->len; i++)
        if (g_array_index(hits, gint64, i) != g_array_index(all_scored, gint64, i))
            g_error("%s: the lists differ at hit %u", text, i + 1);
    return calls;
}

static bool compare_queries(void *random, store *store, GError **error)
{
    g_autoptr(arena) memory = arena_new();
    store_state state;
    g_assert_true(store_read_state(store, &state, error));
    store_cache *cache = store_cache_new();
    store_use_cache(store, cache, &state);
    size_t partial = 0;
    for (int i = 0; i < QUERIES; i++)
        partial += compare_orders(store, make_query(memory, random), 1 + i % 5);
    g_assert_cmpuint(partial, >, QUERIES / 2);
    store_cache_free(cache);
    return true;
}

TEST(store_ranking, the_best_few_are_those_that_scoring_every_hit_gives)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(SEED);
    g_autofree char *folder = g_dir_make_tmp("srugate-XXXXXX", NULL);
    g_autofree char *url = g_strdup_printf("sqlite:%s/books.db", folder);
    load_books((db_address){.url = url}, random);
    db_pool *pool = store_pool_new((db_address){.url = url});
    g_assert_true(store_read_pooled(pool, DB_NO_LIMIT, compare_queries, random, NULL));
    db_pool_free(pool);
    g_assert_cmpint(g_unlink(db_sqlite_path(url)), ==, 0);
    g_assert_cmpint(g_rmdir(folder), ==, 0);
}
