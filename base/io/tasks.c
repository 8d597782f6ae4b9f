#include "base/io/tasks.h"

#include "base/io/workers.h"

#include <time.h>

enum { LARGEST_ON_LOOP = 256 * 1024, LARGEST_FREED_AT_ONCE = 1024 * 1024 };

/* The memory that a step uses while it runs counts against no limit, so few steps may run at
 * once. */
enum { MOST_WORKERS = 4 };

/* These are microseconds: how long a caller's turn lasts on the loop and on a worker, and how long
 * tasks may run on the loop before the sockets are served. */
enum { LOOP_TURN = 2000, WORKER_TURN = 10000, BETWEEN_POLLS = 4000 };

/* Small tasks go to the other cores while all of them together would keep the loop busy for that
 * share of the time, as measured over that many microseconds. The smallest are never worth it. */
enum { BUSY_PERCENT = 70, BUSY_PERIOD = 100 * 1000, SMALLEST_HANDED_OVER = 16 * 1024 };

/* One caller's tasks on the loop. */
typedef struct {
    char *caller;
    GQueue tasks;
    GList link;
} caller_tasks;

typedef struct {
    GDestroyNotify destroy;
    void *data;
} deferred_free;

struct tasks {
    loop *loop;
    workers *workers;     /* for large tasks */
    workers *other_cores; /* for small tasks, once the loop has been busy; or NULL */
    bool is_busy;
    gint64 period_start;
    /* The loop's processor time at that start, less what the other cores have spent since. */
    gint64 period_work;
    GThreadPool *freeing; /* Its thread holds malloc's locks, so it is not one of low priority. */
    GHashTable *lists;    /* by caller */
    GQueue turns;         /* of caller_tasks; the first has the current turn */
    gint64 turn_time;     /* how long the current turn has lasted */
    gint64 time_since_poll;
    timer *next_run;
    timer *after_poll;
};

struct task {
    tasks *owner;
    task_spec spec;

    /* These are for a task on the loop. `list` is NULL for a task on a worker. */
    caller_tasks *list;
    GList link;

    /* These are for a task on a worker. */
    workers *pool;
    worker_job *job;
    gint64 turn_time; /* the processor time of its last turn */
    GMutex step_lock;
    atomic_bool is_cancelled;
    bool has_more;
    loop_fn *release;
};

static void free_list(void *data)
{
    g_free(((caller_tasks *)data)->caller);
    g_free(data);
}

static void take_step_on_loop(task *self)
{
    if (self->spec.step && self->spec.step(self->spec.context))
        return;
    g_queue_unlink(&self->list->tasks, &self->link);
    self->spec.done(self->spec.context);
    g_free(self);
}

static void end_turn(tasks *self)
{
    caller_tasks *list = g_queue_pop_head_link(&self->turns)->data;
    self->turn_time = 0;
    if (list->tasks.head)
        g_queue_push_tail_link(&self->turns, &list->link);
    else
        g_hash_table_remove(self->lists, list->caller);
}

static void run_on_loop(void *context)
{
    tasks *self = context;
    gint64 now = g_get_monotonic_time();
    while (self->turns.head && self->time_since_poll < BETWEEN_POLLS) {
        const caller_tasks *list = self->turns.head->data;
        if (list->tasks.head)
            take_step_on_loop(list->tasks.head->data);

        gint64 taken = g_get_monotonic_time() - now;
        now += taken;
        self->time_since_poll += taken;
        self->turn_time += taken;
        if (!list->tasks.head || self->turn_time >= LOOP_TURN)
            end_turn(self);
    }
    timer_stop(self->next_run);
    if (self->time_since_poll >= BETWEEN_POLLS)
        timer_start_after_poll(self->after_poll);
}

static void on_polled(void *context)
{
    ((tasks *)context)->time_since_poll = 0;
    run_on_loop(context);
}

static void queue_on_loop(tasks *self, task *added)
{
    caller_tasks *list = g_hash_table_lookup(self->lists, added->spec.caller);
    if (!list) {
        list = g_new(caller_tasks, 1);
        *list = (caller_tasks){.caller = g_strdup(added->spec.caller), .link.data = list};
        g_hash_table_insert(self->lists, list->caller, list);
        g_queue_push_tail_link(&self->turns, &list->link);
    }
    added->list = list;
    g_queue_push_tail_link(&list->tasks, &added->link);
    if (!timer_is_running(self->after_poll) && !timer_is_running(self->next_run))
        timer_start(self->next_run, 0);
}

static gint64 time_of_thread(void)
{
    struct timespec time;
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &time);
    return time.tv_sec * G_USEC_PER_SEC + time.tv_nsec / 1000;
}

static void take_turn_on_worker(void *context)
{
    task *self = context;
    gint64 began = time_of_thread();
    gint64 end = g_get_monotonic_time() + WORKER_TURN;
    g_mutex_lock(&self->step_lock);
    while (!self->is_cancelled && (self->has_more = self->spec.step(self->spec.context)) &&
           g_get_monotonic_time() < end)
        continue;
    g_mutex_unlock(&self->step_lock);
    self->turn_time = time_of_thread() - began;
}

static void queue_on_worker(task *self);

static void after_turn_on_worker(void *context)
{
    task *self = context;
    if (self->pool == self->owner->other_cores)
        self->owner->period_work -= self->turn_time;
    if (!self->is_cancelled && self->has_more) {
        queue_on_worker(self);
        return;
    }
    loop_fn *last = self->is_cancelled ? self->release : self->spec.done;
    if (last)
        last(self->spec.context);
    g_mutex_clear(&self->step_lock);
    g_free((char *)self->spec.caller);
    g_free(self);
}

static void queue_on_worker(task *self)
{
    self->job = workers_start_job(self->pool, &(worker_job_spec){.caller = self->spec.caller,
                                                                 .work = take_turn_on_worker,
                                                                 .finish = after_turn_on_worker,
                                                                 .context = self});
}

static bool is_busy(tasks *self)
{
    gint64 period = g_get_monotonic_time() - self->period_start;
    if (period >= BUSY_PERIOD) {
        gint64 work = time_of_thread();
        self->is_busy =
            100 * (work - self->period_work) > BUSY_PERCENT * period && g_get_num_processors() > 1;
        self->period_start += period;
        self->period_work = work;
    }
    return self->is_busy;
}

/* Gives NULL for the loop. */
static workers *choose_pool(tasks *self, size_t size)
{
    if (size > LARGEST_ON_LOOP)
        return self->workers;
    if (size < SMALLEST_HANDED_OVER || !is_busy(self))
        return NULL;
    if (!self->other_cores)
        self->other_cores = workers_new_for_loop(self->loop, g_get_num_processors() - 1);
    return workers_are_full(self->other_cores) ? NULL : self->other_cores;
}

task *task_start(tasks *tasks, const task_spec *spec)
{
    task *self = g_new(task, 1);
    *self = (task){
        .owner = tasks, .spec = *spec, .link.data = self, .pool = choose_pool(tasks, spec->size)};
    if (!self->pool) {
        queue_on_loop(tasks, self);
        return self;
    }
    self->spec.caller = g_strdup(spec->caller);
    g_mutex_init(&self->step_lock);
    queue_on_worker(self);
    return self;
}

void task_abandon(task *task, loop_fn *release)
{
    if (!task->list) {
        task->is_cancelled = true;
        task->release = release;
        workers_withdraw(task->job);
        return;
    }
    g_queue_unlink(&task->list->tasks, &task->link);
    if (release)
        workers_post(task->owner->workers, release, task->spec.context);
    g_free(task);
}

void task_cancel(task *task)
{
    if (!task->list) {
        task->is_cancelled = true;
        g_mutex_lock(&task->step_lock);
        g_mutex_unlock(&task->step_lock);
    }
    task_abandon(task, NULL);
}

static void run_deferred_free(void *data, void *unused)
{
    (void)unused;
    g_autofree deferred_free *self = data;
    self->destroy(self->data);
}

void tasks_discard(tasks *tasks, size_t size, GDestroyNotify destroy, void *data)
{
    if (data && size > LARGEST_FREED_AT_ONCE)
        g_thread_pool_push(tasks->freeing,
                           g_memdup2(&(deferred_free){destroy, data}, sizeof(deferred_free)), NULL);
    else if (data)
        destroy(data);
}

tasks *tasks_new(loop *loop)
{
    tasks *self = g_new(tasks, 1);
    *self = (tasks){.loop = loop,
                    .workers = workers_new(loop, CLAMP(g_get_num_processors(), 2, MOST_WORKERS)),
                    .freeing = g_thread_pool_new(run_deferred_free, NULL, 1, true, NULL),
                    .lists = g_hash_table_new_full(g_str_hash, g_str_equal, NULL, free_list),
                    .next_run = timer_new(loop, run_on_loop, self),
                    .after_poll = timer_new(loop, on_polled, self)};
    return self;
}

void tasks_free(tasks *tasks)
{
    if (tasks->other_cores)
        workers_free(tasks->other_cores);
    workers_free(tasks->workers);
    g_thread_pool_free(tasks->freeing, false, true);
    timer_free(tasks->next_run);
    timer_free(tasks->after_poll);
    g_hash_table_unref(tasks->lists);
    g_free(tasks);
}
