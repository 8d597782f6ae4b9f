/* Checks the promises about paging over many random searches of simulated sources. */
#include "base/for_each.h"
#include "gateway/search/sets/set_choice.h"
#include "tests/unit/simulation.h"
#include "tests/unit/unit.h"

#include <stdlib.h>

enum { MOST_SOURCES = 4, WORKS = 700, CASES = 250 };

/* The sources of one search, and how their lists are merged. */
typedef struct {
    GRand *random;
    size_t source_count;
    source_script scripts[MOST_SOURCES];
    source_settings settings[MOST_SOURCES];
    database_settings database;
    sort_order order;
} paging_scenario;

/* One gateway, and what its client has been told. */
typedef struct {
    const paging_scenario *scenario;
    GPtrArray *breakers;
    set_cache *cache;
    GArray *works; /* by position from 0; 0 where none has been served */
    GPtrArray *records;
    page_fn *on_page;
    size_t asked;
    bool is_answered;
    bool has_problem;
    size_t total;
    size_t lowest_total;
    size_t count;
    bool is_exact;
} paging_client;

static int ascending(const void *a, const void *b)
{
    return (int)*(const guint *)a - (int)*(const guint *)b;
}

static source_script make_script(GRand *random, int pool, bool may_sort, bool may_fail)
{
    source_script made = {g_array_new(false, false, sizeof(guint)),
                          may_sort && g_rand_boolean(random),
                          G_MAXSIZE,
                          0,
                          g_rand_boolean(random),
                          random,
                          g_rand_boolean(random) ? 0 : g_rand_int_range(random, 8, 90)};
    double share = g_rand_int_range(random, 0, 6) / 5.0;
    for (guint work = 1; work <= (guint)pool; work++)
        if (g_rand_double(random) < share)
            g_array_insert_val(made.works, g_rand_int_range(random, 0, (int)made.works->len + 1),
                               work);
    if (made.sorts)
        g_array_sort(made.works, ascending);
    /* Unreadable records come only before position 300. In a lone source's sparse tail, whether one
     * is left out depends on the order in which the pages are read. */
    for (guint i = 1; i < MIN(made.works->len, 300); i++)
        if (g_rand_int_range(random, 0, 30) == 0)
            g_array_index(made.works, guint, i) = 0;
    if (g_rand_int_range(random, 0, 5) == 0)
        made.reach = g_rand_int_range(random, 1, pool + 1);
    if (may_fail && g_rand_boolean(random))
        made.fails_at = g_rand_int_range(random, 1, pool + 1);
    return made;
}

static void make_scenario(paging_scenario *s, GRand *random)
{
    static const int pools[] = {3, 30, 90, 200, WORKS};
    static const char *const names[] = {"a", "b", "c", "d"};
    *s = (paging_scenario){.random = random,
                           .source_count = g_rand_int_range(random, 1, MOST_SOURCES + 1)};
    s->database =
        (database_settings){.name = "", .merge = g_rand_int_range(random, 0, 3), .matches = true};
    s->order.count = g_rand_int_range(random, 0, 3) == 0;
    int pool = PICK(random, pools);
    bool may_fail = g_rand_boolean(random);
    for (size_t i = 0; i < s->source_count; i++) {
        s->scripts[i] = make_script(random, pool, s->order.count, may_fail);
        s->settings[i] = (source_settings){
            .name = names[i], .backend = &simulated_backend, .max_record = 9999, .timeout = 8000};
    }
}

/* The works from 1 to `count`, in order. */
static GArray *number_works(guint count)
{
    GArray *works = g_array_new(false, false, sizeof(guint));
    for (guint work = 1; work <= count; work++)
        g_array_append_val(works, work);
    return works;
}

static paging_scenario lone_source(GRand *random, GArray *works)
{
    return (paging_scenario){.random = random,
                             .source_count = 1,
                             .scripts = {{works, .reach = G_MAXSIZE, .delays = random}},
                             .settings = {{.name = "a",
                                           .backend = &simulated_backend,
                                           .max_record = 9999,
                                           .timeout = 8000}},
                             .database.name = ""};
}

static void note_hit(paging_client *self, size_t position, const hit *served)
{
    guint work = (guint)strtol(served->holders->id, NULL, 10);
    for (const holder *each = served->holders; each; each = each->next)
        g_assert_cmpstr(each->id, ==, served->holders->id);
    g_array_set_size(self->works, MAX(self->works->len, position));
    g_ptr_array_set_size(self->records, (int)self->works->len);

    guint *known = &g_array_index(self->works, guint, position - 1);
    if (*known) { /* no position moves, and a hit keeps its record */
        g_assert_cmpuint(*known, ==, work);
        g_assert_true(g_bytes_equal(self->records->pdata[position - 1], served->original.bytes));
    } else {
        *known = work;
        self->records->pdata[position - 1] = g_bytes_ref(served->original.bytes);
    }
}

static void on_page(void *context, const result_page *answer)
{
    paging_client *self = context;
    self->is_answered = true;
    self->has_problem = answer->problems->len > 0;
    self->count = answer->hits->len;
    if (self->has_problem)
        return;
    g_assert_cmpuint(answer->total, <=, self->lowest_total);
    self->lowest_total = self->total = answer->total;
    self->is_exact = answer->is_exact;
    /* Pages are full. */
    g_assert_cmpuint(answer->hits->len, ==,
                     MIN(self->asked, answer->total + 1 - MIN(answer->start, answer->total + 1)));
    for (guint i = 0; i < answer->hits->len; i++)
        note_hit(self, answer->start + i, answer->hits->pdata[i]);
}

static pending_search *send_request(paging_client *self, size_t start, size_t count)
{
    static const cql_options options = {false, 99, 9, 9};
    g_autoptr(cql_query) query = cql_parse("common", &options, &(diag *){NULL});
    const paging_scenario *s = self->scenario;
    search_plan plan = {.database = &s->database,
                        .breakers = self->breakers,
                        .asked = {.query = query, .order = s->order, .sort_limit = WORKS},
                        .query_text = "common",
                        .client_text = "common",
                        .scope = ""};
    self->asked = count;
    self->is_answered = false;
    return set_choice_read(self->cache, &plan,
                           &(search_request){.start = start, .count = count, .caller = ""},
                           self->on_page, self);
}

static void wait_for_answer(const paging_client *self)
{
    while (!self->is_answered)
        g_assert_true(simulation_step());
}

static void ask(paging_client *self, size_t start, size_t count)
{
    send_request(self, start, count);
    wait_for_answer(self);
}

/* Sends a request, and cancels it at a random point of the work. */
static void ask_and_leave(paging_client *self, size_t start, size_t count)
{
    pending_search *pending = send_request(self, start, count);
    for (int steps = g_rand_int_range(self->scenario->random, 0, 6);
         steps > 0 && !self->is_answered; steps--)
        simulation_step();
    if (!self->is_answered)
        pending->cancel(pending);
}

static void free_bytes(void *bytes)
{
    g_bytes_unref(bytes);
}

static paging_client connect_client(const paging_scenario *s, redis *shared)
{
    static const config_limits limits = {.page_size = 1000,
                                         .paging_depth = 100000,
                                         .result_memory = G_MAXINT,
                                         .result_idle = G_MAXINT};
    paging_client self = {s,
                          g_ptr_array_new_with_free_func((GDestroyNotify)breaker_free),
                          set_cache_new(NULL, &limits, shared),
                          g_array_new(false, true, sizeof(guint)),
                          g_ptr_array_new_with_free_func(free_bytes),
                          .on_page = on_page,
                          .lowest_total = G_MAXSIZE};
    for (size_t i = 0; i < s->source_count; i++)
        g_ptr_array_add(
            self.breakers,
            breaker_new(NULL, NULL, simulation_source(&s->settings[i], &s->scripts[i]), G_MAXSIZE));
    return self;
}

static void disconnect_client(paging_client *self)
{
    set_cache_free(self->cache);
    g_ptr_array_unref(self->breakers);
    g_array_unref(self->works);
    g_ptr_array_unref(self->records);
}

/* Pages to the end or to a diagnostic, and now and then jumps back or ahead. */
static void read_all(paging_client *self, int largest_page)
{
    GRand *random = self->scenario->random;
    for (size_t start = 1; start == 1 || start <= self->total; start += self->count) {
        if (start > 2 && g_rand_int_range(random, 0, 4) == 0)
            (g_rand_boolean(random) ? ask : ask_and_leave)(
                self, g_rand_int_range(random, 2, (int)start + 100), 5);
        ask(self, start, g_rand_int_range(random, 1, largest_page + 1));
        if (self->has_problem || self->count == 0)
            return;
    }
}

/* A source that does not sort must be fetched whole for a sorted list. */
static bool must_fail(const paging_scenario *s, const source_script *source)
{
    return source->fails_at > 0 ||
           (s->order.count > 0 && !source->sorts && source->reach < source->works->len);
}

static void assert_is_whole(const paging_client *self)
{
    const paging_scenario *s = self->scenario;
    guint times[WORKS + 1] = {0};
    for (guint i = 0; i < self->works->len; i++) {
        guint work = g_array_index(self->works, guint, i);
        g_assert_cmpuint(++times[work], ==, 1);
        g_assert_true(work >
                      (s->order.count && i > 0 ? g_array_index(self->works, guint, i - 1) : 0));
    }
    g_assert_cmpuint(self->works->len, ==, self->total);
    g_assert_true(self->is_exact);
    FOR_EACH_IN (const source_script, each, s->scripts, s->source_count)
        for (guint i = 0; !must_fail(s, each) && i < MIN(each->works->len, each->reach); i++)
            g_assert_true(times[g_array_index(each->works, guint, i)] ||
                          !g_array_index(each->works, guint, i));
}

static bool has_failure(const paging_scenario *s)
{
    bool found = false;
    for (size_t i = 0; i < s->source_count; i++)
        found |= must_fail(s, &s->scripts[i]);
    return found;
}

TEST(paging, there_is_no_gap_no_repeat_no_moved_position_and_no_count_too_low)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(SEED);
    int finished = 0;
    for (int round = 0; round < CASES; round++) {
        paging_scenario s;
        make_scenario(&s, random);
        paging_client one = connect_client(&s, NULL);
        paging_client other = connect_client(&s, NULL);
        read_all(&one, 25);
        read_all(&other, 400);

        g_assert_true(has_failure(&s) || !(one.has_problem || other.has_problem));
        if (!one.has_problem && !other.has_problem) {
            finished++;
            assert_is_whole(&one);
            g_assert_cmpmem(one.works->data, one.works->len * sizeof(guint), other.works->data,
                            other.works->len * sizeof(guint));
        }
        disconnect_client(&one);
        disconnect_client(&other);
        for (size_t i = 0; i < s.source_count; i++)
            g_array_unref(s.scripts[i].works);
    }
    g_assert_cmpint(finished, >, CASES * 3 / 4);
}

/* Each node's sources fail at other places, so that by themselves they would make other lists. */
TEST(paging, nodes_that_grow_one_list_at_once_serve_the_same)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(SEED);
    size_t compared = 0;
    for (int round = 0; round < CASES / 3; round++) {
        paging_scenario s[2];
        make_scenario(&s[0], random);
        s[1] = s[0];
        s[1].scripts[0].fails_at = g_rand_int_range(random, 0, 100);
        paging_client nodes[] = {connect_client(&s[0], SIMULATION_REDIS),
                                 connect_client(&s[1], SIMULATION_REDIS)};
        for (size_t start = 1; start < WORKS; start += g_rand_int_range(random, 1, 90)) {
            send_request(&nodes[0], start, g_rand_int_range(random, 1, 60));
            ask(&nodes[1], start, g_rand_int_range(random, 1, 60));
            wait_for_answer(&nodes[0]);
        }
        for (guint i = 0; i < MIN(nodes[0].records->len, nodes[1].records->len); i++) {
            GBytes *both[] = {nodes[0].records->pdata[i], nodes[1].records->pdata[i]};
            compared += both[0] && both[1];
            g_assert_true(!both[0] || !both[1] || g_bytes_equal(both[0], both[1]));
        }
        disconnect_client(&nodes[0]);
        disconnect_client(&nodes[1]);
        simulation_empty_journal();
        for (size_t i = 0; i < s[0].source_count; i++)
            g_array_unref(s[0].scripts[i].works);
    }
    g_assert_cmpuint(compared, >, 1000);
}

/* Two requests wait at a node whose source hangs, while another node fetches their round. When the
 * first has been refused, a third request makes the node catch up. */
TEST(paging, a_stalled_list_grows_again_after_it_has_taken_a_round_from_another_node)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(SEED);
    g_autoptr(GArray) works = number_works(WORKS);
    paging_scenario sound = lone_source(random, works);
    paging_scenario hanging = sound;
    hanging.scripts[0].fails_at = 30;
    hanging.scripts[0].hangs = true;
    paging_client node = connect_client(&hanging, SIMULATION_REDIS);
    paging_client other_node = connect_client(&sound, SIMULATION_REDIS);
    ask(&node, 1, 20);

    paging_client second = node;
    paging_client third = node;
    send_request(&node, 21, 10);
    send_request(&second, 21, 200);
    ask(&other_node, 21, 10);
    wait_for_answer(&node);
    g_assert_true(node.has_problem);
    g_assert_false(second.is_answered);

    ask(&third, 21, 10);
    wait_for_answer(&second);
    g_assert_cmpuint(third.count, ==, 10);
    g_assert_cmpuint(second.total, ==, WORKS);
    g_assert_cmpuint(second.count, ==, 200);
    disconnect_client(&node);
    disconnect_client(&other_node);
    simulation_empty_journal();
}

/* Adds and removes a few records, among those that have been read and those that have not. */
static void change_source(source_script *source, guint *newest_work, bool *is_gone)
{
    GRand *random = source->delays;
    for (int n = g_rand_int_range(random, 0, 8); n > 0; n--) {
        guint at = g_rand_int_range(random, 0, (int)source->works->len);
        if (g_rand_boolean(random)) {
            g_array_insert_vals(source->works, at, &(guint){++*newest_work}, 1);
        } else {
            is_gone[g_array_index(source->works, guint, at)] = true;
            g_array_remove_index(source->works, at);
        }
    }
}

TEST(paging, a_source_that_changes_between_pages_has_no_record_missed_or_repeated)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(SEED);
    for (int round = 0; round < CASES / 5; round++) {
        g_autoptr(GArray) works = number_works(WORKS);
        paging_scenario s = lone_source(random, works);
        guint newest = WORKS;

        paging_client one = connect_client(&s, NULL);
        bool is_gone[2 * WORKS] = {false};
        for (size_t start = 1; start == 1 || start <= one.total; start += one.count) {
            one.lowest_total = G_MAXSIZE;
            ask(&one, start, g_rand_int_range(random, 20, 120));
            g_assert_false(one.has_problem);
            change_source(s.scripts, &newest, is_gone);
        }
        guint times[2 * WORKS] = {0};
        for (guint i = 0; i < one.works->len; i++)
            g_assert_cmpuint(++times[g_array_index(one.works, guint, i)], ==, 1);
        for (guint work = 1; work <= WORKS; work++)
            g_assert_true(times[work] || is_gone[work]);
        disconnect_client(&one);
    }
}

static void on_page_again(void *context, const result_page *answer)
{
    paging_client *self = context;
    self->is_answered = true;
    g_assert_cmpuint(answer->problems->len, ==, 0);
    self->count = answer->hits->len;
    for (guint i = 0; i < answer->hits->len; i++) {
        if (answer->hits->pdata[i])
            note_hit(self, answer->start + i, answer->hits->pdata[i]);
        else
            g_assert_false(result_page_is_complete(answer));
    }
}

TEST(paging, a_deep_position_never_has_another_record_however_its_source_changes)
{
    enum { MANY = 4000 };
    g_autoptr(GRand) random = g_rand_new_with_seed(SEED);
    g_autoptr(GArray) works = number_works(MANY);
    paging_scenario s = lone_source(random, works);
    s.scripts[0].most_at_once = 300;
    guint newest = MANY;

    paging_client one = connect_client(&s, NULL);
    one.on_page = on_page_again;
    bool is_gone[2 * MANY] = {false};
    for (int request = 0; request < 80; request++) {
        size_t count = g_rand_int_range(random, 1, 600);
        ask(&one, g_rand_int_range(random, 1, MANY - 800), count);
        g_assert_cmpuint(one.count, ==, count);
        change_source(s.scripts, &newest, is_gone);
    }

    guint times[2 * MANY] = {0};
    for (guint i = 0; i < one.works->len; i++)
        g_assert_true(++times[g_array_index(one.works, guint, i)] == 1 ||
                      g_array_index(one.works, guint, i) == 0);
    disconnect_client(&one);
}
