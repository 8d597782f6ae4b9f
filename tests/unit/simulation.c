#include "tests/unit/simulation.h"

#include "gateway/cluster/journal.h"
#include "records/formats/formats.h"
#include "records/marc/iso2709.h"

struct timer {
    loop_fn *fire;
    void *context;
    milliseconds due;
};

static milliseconds now = 1;
static GList *running;

milliseconds loop_now(const loop *loop)
{
    (void)loop;
    return now;
}

timer *timer_new(loop *loop, loop_fn *fire, void *context)
{
    (void)loop;
    return g_memdup2(&(timer){fire, context, 0}, sizeof(timer));
}

static int later_or_same(const void *added, const void *other)
{
    return ((const timer *)added)->due >= ((const timer *)other)->due;
}

void timer_stop(timer *timer)
{
    running = g_list_remove(running, timer);
}

void timer_start(timer *timer, milliseconds delay)
{
    timer_stop(timer);
    timer->due = now + MAX(delay, 0);
    running = g_list_insert_sorted(running, timer, later_or_same);
}

void timer_free(timer *timer)
{
    timer_stop(timer);
    g_free(timer);
}

bool timer_is_running(const timer *timer)
{
    return g_list_find(running, timer);
}

bool simulation_step(void)
{
    if (!running)
        return false;
    timer *next = running->data;
    timer_stop(next);
    now = next->due;
    next->fire(next->context);
    return true;
}

struct task {
    task_order order;
    timer *turn;
};

/* Other things happen between a task's steps, as they do beside one on a worker. */
static void take_steps(void *context)
{
    enum { STEPS_AT_ONCE = 40 };
    task *self = context;
    task_order order = self->order;
    for (int i = 0; i < STEPS_AT_ONCE; i++) {
        if (!order.step || !order.step(order.context)) {
            task_cancel(self);
            order.done(order.context);
            return;
        }
    }
    timer_start(self->turn, 1);
}

task *task_start(tasks *tasks, const task_order *order)
{
    (void)tasks;
    task *self = g_new(task, 1);
    *self = (task){*order, timer_new(NULL, take_steps, self)};
    timer_start(self->turn, 0);
    return self;
}

void task_cancel(task *task)
{
    timer_free(task->turn);
    g_free(task);
}

void task_abandon(task *task, loop_fn *release)
{
    release(task->order.context);
    task_cancel(task);
}

void tasks_discard(tasks *tasks, size_t size, GDestroyNotify destroy, void *data)
{
    (void)tasks, (void)size;
    if (data)
        destroy(data);
}

static GPtrArray *steps;

struct journal {
    guint known;
    GPtrArray *missed;
    timer *answer;
    journal_fn *done;
    void *context;
};

void simulation_empty_journal(void)
{
    g_clear_pointer(&steps, g_ptr_array_unref);
}

static void answer_offer(void *context)
{
    const journal *self = context;
    g_autoptr(GPtrArray) missed = g_ptr_array_copy(self->missed, NULL, NULL);
    self->done(self->context, missed);
}

journal *journal_join(redis *redis, const config_limits *limits, const char *name)
{
    (void)redis, (void)limits, (void)name;
    steps = steps ? steps : g_ptr_array_new_with_free_func((GDestroyNotify)g_bytes_unref);
    journal *self = g_new(journal, 1);
    *self = (journal){.missed = g_ptr_array_new(), .answer = timer_new(NULL, answer_offer, self)};
    return self;
}

journal *journal_begin(redis *redis, const config_limits *limits, const search_plan *plan,
                       const char *caller)
{
    (void)caller;
    return redis ? journal_join(redis, limits, plan->scope) : NULL;
}

void journal_free(journal *journal)
{
    g_ptr_array_unref(journal->missed);
    timer_free(journal->answer);
    g_free(journal);
}

const char *journal_name(const journal *journal)
{
    (void)journal;
    return "journal";
}

bool journal_offer(journal *journal, GBytes *step, journal_fn *done, void *context)
{
    g_ptr_array_set_size(journal->missed, 0);
    while (journal->known < steps->len && journal->missed->len < 2)
        g_ptr_array_add(journal->missed, steps->pdata[journal->known++]);
    if (step && journal->missed->len == 0)
        g_ptr_array_insert(steps, (int)journal->known++, g_bytes_ref(step));
    journal->done = done;
    journal->context = context;
    timer_start(journal->answer, 3);
    return true;
}

void journal_claim(redis *redis, const journal *journal, const char *key, milliseconds lifetime)
{
    (void)redis, (void)journal, (void)key, (void)lifetime;
}

void journal_note_reader(const journal *journal, const char *reader, const char *fingerprint,
                         const char *mixed_key)
{
    (void)journal, (void)reader, (void)fingerprint, (void)mixed_key;
}

typedef struct {
    source source;
    const script *script;
} scripted_source;

typedef struct {
    cursor cursor;
    const script *script;
    timer *answer;
    size_t start;
    size_t count;
    batch_fn *done;
    void *context;
} scripted_search;

/* Copies of one work differ in fullness, and works in how well they answer "common". */
static void add_work(batch *result, guint work, const char *holder)
{
    g_autoptr(arena) memory = arena_new();
    marc_record *marc = marc_new(memory);
    marc_add_control(marc, "001", arena_printf(memory, "%u", work));
    marc_add_field(marc, "035", ' ', ' ');
    marc_add_subfield(marc, 'a', arena_printf(memory, "(OCoLC)%u", work));
    marc_add_field(marc, "245", '0', '0');
    marc_add_subfield(marc, 'a',
                      arena_printf(memory, "%05u common%s", work, work % 3 ? " thing" : ""));
    marc_add_field(marc, "500", ' ', ' ');
    marc_add_subfield(marc, 'a', arena_printf(memory, "%*s", (int)((work + *holder) % 7), holder));

    g_autoptr(GString) bytes = g_string_new(NULL);
    iso2709_write(marc, bytes, NULL);
    batch_add(result, &format_iso2709, NULL, bytes->str, work ? bytes->len : 5);
}

static bool covers_failure(const scripted_search *self)
{
    return self->script->fails_at >= self->start &&
           self->script->fails_at < self->start + self->count;
}

static void answer(void *context)
{
    const scripted_search *self = context;
    const script *plan = self->script;
    g_auto(batch) result = batch_empty();
    result.hits = plan->works->len;
    result.order = plan->sorts ? ORDER_EXACT : ORDER_OWN;
    if (self->start + self->count - 1 > plan->reach)
        result.reachable = plan->reach;
    if (covers_failure(self))
        result.problem = diag_new(DIAG_UNAVAILABLE, NULL, "simulated");
    for (size_t at = self->start;
         at < self->start + self->count && at <= MIN(result.hits, plan->reach); at++)
        add_work(&result, g_array_index(plan->works, guint, at - 1),
                 self->cursor.source->settings->name);
    result.has_more = plan->most_at_once > 0 && result.records->len > plan->most_at_once;
    if (result.has_more)
        g_array_set_size(result.records, plan->most_at_once);
    self->done(self->context, &result);
}

static cursor *translate(source *source, const source_query *asked, diag **problem)
{
    (void)asked, (void)problem;
    scripted_search *self = g_new0(scripted_search, 1);
    self->cursor.source = source;
    self->script = ((scripted_source *)source)->script;
    self->answer = timer_new(NULL, answer, self);
    return &self->cursor;
}

static void fetch(cursor *cursor, size_t start, size_t count, batch_fn *done, void *context)
{
    scripted_search *self = (scripted_search *)cursor;
    *self = (scripted_search){*cursor, self->script, self->answer, start, count, done, context};
    if (!(self->script->hangs && covers_failure(self)))
        timer_start(self->answer, g_rand_int_range(self->script->delays, 0, 20));
}

static void cancel(cursor *cursor)
{
    timer_stop(((scripted_search *)cursor)->answer);
}

static void release(cursor *cursor)
{
    timer_free(((scripted_search *)cursor)->answer);
    g_free(cursor);
}

static void close_source(source *source)
{
    g_free(source);
}

source *simulation_source(const source_settings *settings, const script *script)
{
    static const backend simulated = {.close = close_source,
                                      .translate = translate,
                                      .fetch = fetch,
                                      .cancel = cancel,
                                      .release = release};
    scripted_source *self = g_new(scripted_source, 1);
    *self = (scripted_source){{.backend = &simulated, .settings = settings}, script};
    return &self->source;
}
