#include "tests/unit/simulation.h"

#include "gateway/cluster/set_directory.h"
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
    task_spec order;
    timer *turn;
};

/* Other things happen between a task's steps, as they do beside one on a worker. */
static void take_steps(void *context)
{
    enum { STEPS_AT_ONCE = 40 };
    task *self = context;
    task_spec order = self->order;
    for (int i = 0; i < STEPS_AT_ONCE; i++) {
        if (!order.step || !order.step(order.context)) {
            task_cancel(self);
            order.done(order.context);
            return;
        }
    }
    timer_start(self->turn, 1);
}

task *task_start(tasks *tasks, const task_spec *spec)
{
    (void)tasks;
    task *self = g_new(task, 1);
    *self = (task){*spec, timer_new(NULL, take_steps, self)};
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

/* The one journal that all simulated nodes share. */
static GPtrArray *entries;

struct journal {
    guint known;
    GPtrArray *missed;
    timer *answer;
    journal_fn *done;
    void *context;
};

void simulation_empty_journal(void)
{
    g_clear_pointer(&entries, g_ptr_array_unref);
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
    entries = entries ? entries : g_ptr_array_new_with_free_func((GDestroyNotify)g_bytes_unref);
    journal *self = g_new(journal, 1);
    *self = (journal){.missed = g_ptr_array_new(), .answer = timer_new(NULL, answer_offer, self)};
    return self;
}

journal *journal_begin(redis *redis, const config_limits *limits, const journal_header *header,
                       const char *caller)
{
    (void)header, (void)caller;
    return redis ? journal_join(redis, limits, "") : NULL;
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

/* Like Redis, it hands out only a few missed entries at a time. */
bool journal_offer(journal *journal, GBytes *entry, journal_fn *done, void *context)
{
    g_ptr_array_set_size(journal->missed, 0);
    while (journal->known < entries->len && journal->missed->len < 2)
        g_ptr_array_add(journal->missed, entries->pdata[journal->known++]);
    if (entry && journal->missed->len == 0)
        g_ptr_array_insert(entries, (int)journal->known++, g_bytes_ref(entry));
    journal->done = done;
    journal->context = context;
    timer_start(journal->answer, 3);
    return true;
}

/* The simulated nodes need no directory, since all their sets have the same journal. */
void set_directory_put(redis *redis, const char *key, const journal *journal, milliseconds idle,
                       milliseconds id_lifetime)
{
    (void)redis, (void)key, (void)journal, (void)idle, (void)id_lifetime;
}

void set_directory_remove(redis *redis, const char *key)
{
    (void)redis, (void)key;
}

void set_directory_note_page(redis *redis, const journal *journal, const char *client_query,
                             const char *fingerprint, const char *mixed_key, milliseconds idle)
{
    (void)redis, (void)journal, (void)client_query, (void)fingerprint, (void)mixed_key, (void)idle;
}

typedef struct {
    source source;
    const source_script *script;
} scripted_source;

typedef struct {
    cursor cursor;
    const source_script *script;
    timer *answer;
    size_t start;
    size_t count;
    batch_fn *done;
    void *context;
} scripted_cursor;

/* Two sources' records of one work differ in fullness, and works differ in how well they answer the
 * query "common". */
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

static bool covers_failure(const scripted_cursor *self)
{
    return self->script->fails_at >= self->start &&
           self->script->fails_at < self->start + self->count;
}

static void answer(void *context)
{
    const scripted_cursor *self = context;
    const source_script *script = self->script;
    g_auto(batch) result = batch_empty();
    result.hits = script->works->len;
    result.order = script->sorts ? ORDER_EXACT : ORDER_OWN;
    if (self->start + self->count - 1 > script->reach)
        result.reachable = script->reach;
    if (covers_failure(self))
        result.problem = diag_new(DIAG_UNAVAILABLE, NULL, "simulated");
    for (size_t at = self->start;
         at < self->start + self->count && at <= MIN(result.hits, script->reach); at++)
        add_work(&result, g_array_index(script->works, guint, at - 1),
                 self->cursor.source->settings->name);
    result.has_more = script->most_at_once > 0 && result.records->len > script->most_at_once;
    if (result.has_more)
        g_array_set_size(result.records, script->most_at_once);
    self->done(self->context, &result);
}

static cursor *translate(source *source, const source_query *asked, diag **problem)
{
    (void)asked, (void)problem;
    scripted_cursor *self = g_new0(scripted_cursor, 1);
    self->cursor.source = source;
    self->script = ((scripted_source *)source)->script;
    self->answer = timer_new(NULL, answer, self);
    return &self->cursor;
}

static void fetch(cursor *cursor, size_t start, size_t count, batch_fn *done, void *context)
{
    scripted_cursor *self = (scripted_cursor *)cursor;
    *self = (scripted_cursor){*cursor, self->script, self->answer, start, count, done, context};
    if (!(self->script->hangs && covers_failure(self)))
        timer_start(self->answer, g_rand_int_range(self->script->delays, 0, 20));
}

static void cancel(cursor *cursor)
{
    timer_stop(((scripted_cursor *)cursor)->answer);
}

static void release(cursor *cursor)
{
    timer_free(((scripted_cursor *)cursor)->answer);
    g_free(cursor);
}

static void close_source(source *source)
{
    g_free(source);
}

const backend simulated_backend = {.close = close_source,
                                   .translate = translate,
                                   .fetch = fetch,
                                   .cancel = cancel,
                                   .release = release};

source *simulation_source(const source_settings *settings, const source_script *script)
{
    scripted_source *self = g_new(scripted_source, 1);
    *self = (scripted_source){{.backend = settings->backend, .settings = settings}, script};
    return &self->source;
}
