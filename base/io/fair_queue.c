#include "base/io/fair_queue.h"

/* One caller's jobs. It is freed when its last job is removed. */
typedef struct fair_caller {
    char *name;
    size_t running;
    GQueue waiting;
    GQueue late; /* waiting jobs that are not expected to meet their deadlines */
    GList link;  /* in the queue's `turns`, while its data is set */
} fair_caller;

struct fair_queue {
    loop *loop;
    fair_queue_options options;
    size_t capacity;
    GHashTable *callers; /* by name */
    GQueue turns;        /* the callers that wait; the one that was served longest ago is first */
    GQueue running;      /* the oldest job is first */
    size_t waiting;
    milliseconds usual_duration; /* a moving average of how long jobs run */
    timer *wait_timer;
    const fair_job *stopping; /* was interrupted, and has yet to stop; or NULL */
};

/* This counts as a running job in place of one that was abandoned. */
typedef struct {
    fair_job job;
    fair_queue *queue;
    timer *expiry;
} abandoned_job;

static void free_abandoned(abandoned_job *abandoned)
{
    timer_free(abandoned->expiry);
    g_free(abandoned);
}

static void free_caller(void *data)
{
    g_free(((fair_caller *)data)->name);
    g_free(data);
}

static fair_caller *caller_named(fair_queue *self, const char *name)
{
    fair_caller *found = g_hash_table_lookup(self->callers, name);
    if (!found) {
        found = g_new0(fair_caller, 1);
        found->name = g_strdup(name);
        g_hash_table_insert(self->callers, found->name, found);
    }
    return found;
}

static void leave_turns(fair_queue *self, fair_caller *caller)
{
    if (g_steal_pointer(&caller->link.data))
        g_queue_unlink(&self->turns, &caller->link);
}

static void join_turns(fair_queue *self, fair_caller *caller)
{
    if (caller->link.data)
        return;
    caller->link.data = caller;
    g_queue_push_tail_link(&self->turns, &caller->link);
}

static size_t count_waiting(const fair_caller *caller)
{
    return caller->waiting.length + caller->late.length;
}

static void unlink_job(fair_queue *self, fair_job *job)
{
    fair_caller *caller = job->caller;
    if (job->state == FAIR_JOB_RUNNING) {
        g_queue_unlink(&self->running, &job->link);
        caller->running--;
        self->stopping = self->stopping == job ? NULL : self->stopping;
        return;
    }
    g_queue_unlink(job->state == FAIR_JOB_LATE ? &caller->late : &caller->waiting, &job->link);
    self->waiting--;
    if (count_waiting(caller) == 0)
        leave_turns(self, caller);
}

/* Returns the caller's first job that has time to finish, and marks those before it as late. If all
 * are late, the newest has the best chance. */
static fair_job *next_job_of(const fair_queue *self, fair_caller *caller, milliseconds now)
{
    while (caller->waiting.head) {
        fair_job *first = caller->waiting.head->data;
        if (!first->deadline ||
            first->deadline - now >= self->usual_duration + self->usual_duration / 2)
            return first;
        first->state = FAIR_JOB_LATE;
        g_queue_push_tail_link(&caller->late, g_queue_pop_head_link(&caller->waiting));
    }
    return caller->late.tail->data;
}

/* The job with the lower number starts first. */
static size_t priority_of(const fair_job *job)
{
    return 2 * job->caller->running + (job->state == FAIR_JOB_LATE);
}

static bool goes_before(const fair_job *a, const fair_job *b)
{
    if (priority_of(a) != priority_of(b))
        return priority_of(a) < priority_of(b);
    return a->state == FAIR_JOB_LATE && a->deadline > b->deadline;
}

/* Returns NULL if no job is waiting. */
static fair_job *choose_next(const fair_queue *self)
{
    fair_job *best = NULL;
    milliseconds now = loop_now(self->loop);
    for (GList *link = self->turns.head; link && !(best && priority_of(best) == 0);
         link = link->next) {
        fair_job *next = next_job_of(self, link->data, now);
        best = !best || goes_before(next, best) ? next : best;
    }
    return best;
}

static void start_job(fair_queue *self, fair_job *job)
{
    unlink_job(self, job);
    leave_turns(self, job->caller);
    if (count_waiting(job->caller) > 0)
        join_turns(self, job->caller);
    job->state = FAIR_JOB_RUNNING;
    job->since = loop_now(self->loop);
    job->caller->running++;
    g_queue_push_tail_link(&self->running, &job->link);
    self->options.start_now(job->owner);
}

static void start_waiting_jobs(fair_queue *self)
{
    while (self->running.length < self->capacity && self->waiting > 0)
        start_job(self, choose_next(self));
    if (self->waiting > 0 && self->options.interrupt && !timer_is_running(self->wait_timer))
        timer_start(self->wait_timer, self->options.interrupt_after);
}

/* Returns the newest job of the caller that runs the most, since stopping it loses the least work.
 * Returns NULL if no job can be restarted. */
static fair_job *choose_to_interrupt(const fair_queue *self)
{
    fair_job *chosen = NULL;
    for (GList *link = self->running.head; link; link = link->next) {
        fair_job *each = link->data;
        if (each->can_restart && (!chosen || each->caller->running >= chosen->caller->running))
            chosen = each;
    }
    return chosen;
}

static void check_long_waits(void *context)
{
    fair_queue *self = context;
    fair_job *waiting = choose_next(self);
    if (!waiting)
        return;
    timer_start(self->wait_timer, self->options.interrupt_after / 4 + 1);
    if (self->stopping || loop_now(self->loop) - waiting->since < self->options.interrupt_after)
        return;

    fair_job *running = choose_to_interrupt(self);
    if (running && running->caller->running >= waiting->caller->running + 2) {
        self->stopping = running;
        self->options.interrupt(running->owner);
    } else if (waiting->caller->running == 0 &&
               self->running.length < self->capacity + self->options.spare_capacity) {
        start_job(self, waiting);
    }
}

fair_queue *fair_queue_new(loop *loop, size_t capacity, fair_queue_options options)
{
    fair_queue *self = g_new(fair_queue, 1);
    *self =
        (fair_queue){.loop = loop,
                     .options = options,
                     .capacity = capacity,
                     .callers = g_hash_table_new_full(g_str_hash, g_str_equal, NULL, free_caller),
                     .wait_timer = timer_new(loop, check_long_waits, self)};
    return self;
}

void fair_queue_free(fair_queue *queue)
{
    while (queue->running.head)
        free_abandoned(g_queue_pop_head_link(&queue->running)->data);
    timer_free(queue->wait_timer);
    g_hash_table_unref(queue->callers);
    g_free(queue);
}

void fair_queue_resize(fair_queue *queue, size_t capacity)
{
    queue->capacity = capacity;
    start_waiting_jobs(queue);
}

static void begin_waiting(fair_queue *self, fair_job *job, bool is_first)
{
    job->state = FAIR_JOB_WAITING;
    job->since = loop_now(self->loop);
    job->link = (GList){.data = job};
    (is_first ? g_queue_push_head_link : g_queue_push_tail_link)(&job->caller->waiting, &job->link);
    self->waiting++;
    join_turns(self, job->caller);
    start_waiting_jobs(self);
}

void fair_queue_add(fair_queue *queue, fair_job *job, const char *caller)
{
    job->caller = caller_named(queue, caller ? caller : "");
    begin_waiting(queue, job, false);
}

void fair_queue_put_back(fair_queue *queue, fair_job *job)
{
    unlink_job(queue, job);
    begin_waiting(queue, job, true);
}

void fair_queue_remove(fair_queue *queue, fair_job *job)
{
    unlink_job(queue, job);
    if (job->caller->running + count_waiting(job->caller) == 0)
        g_hash_table_remove(queue->callers, job->caller->name);
    start_waiting_jobs(queue);
}

void fair_queue_finish(fair_queue *queue, fair_job *job)
{
    queue->usual_duration += (loop_now(queue->loop) - job->since - queue->usual_duration) / 4;
    fair_queue_remove(queue, job);
}

static void expire_abandoned(void *context)
{
    abandoned_job *abandoned = context;
    fair_queue_remove(abandoned->queue, &abandoned->job);
    free_abandoned(abandoned);
}

void fair_queue_abandon(fair_queue *queue, fair_job *job)
{
    milliseconds left = job->since + queue->options.interrupt_after - loop_now(queue->loop);
    if (job->state == FAIR_JOB_RUNNING && left > 0) {
        abandoned_job *abandoned = g_new(abandoned_job, 1);
        *abandoned = (abandoned_job){
            {.state = FAIR_JOB_RUNNING, .caller = job->caller, .link.data = abandoned},
            queue,
            timer_new(queue->loop, expire_abandoned, abandoned)};
        job->caller->running++;
        g_queue_push_tail_link(&queue->running, &abandoned->job.link);
        timer_start(abandoned->expiry, left);
    }
    fair_queue_remove(queue, job);
}

size_t fair_queue_running(const fair_queue *queue)
{
    return queue->running.length;
}

size_t fair_queue_waiting(const fair_queue *queue)
{
    return queue->waiting;
}

size_t fair_queue_count_of(const fair_queue *queue, const char *caller)
{
    const fair_caller *found = g_hash_table_lookup(queue->callers, caller);
    return found ? found->running + count_waiting(found) : 0;
}
