#include "base/io/workers.h"

#include "base/io/fair_queue.h"

#include <sys/eventfd.h>
#include <sys/resource.h>
#include <unistd.h>

/* When the processor is full, the loop comes first: everyone waits for it. */
enum { NICER_THAN_LOOP = 10 };

struct workers {
    fair_queue *queue;
    GThreadPool *threads;
    GAsyncQueue *messages; /* for the loop */
    int bell;
    watch *bell_watch;
};

struct worker_job {
    workers *pool;
    work_order order;
    fair_ticket ticket;
    bool is_interrupted;
};

typedef struct {
    loop_fn *fire;
    void *context;
} message;

void workers_post(workers *workers, loop_fn *fire, void *context)
{
    g_async_queue_push(workers->messages, g_memdup2(&(message){fire, context}, sizeof(message)));
    eventfd_write(workers->bell, 1);
}

static void take_message(workers *self)
{
    g_autofree message *next = g_async_queue_pop(self->messages);
    next->fire(next->context);
}

static void on_job_done(void *context);

static void run_job(void *data, void *context)
{
    worker_job *job = data;
    workers *self = context;
    /* On Linux each thread has its own priority, and the process's id stands for the first. */
    setpriority(PRIO_PROCESS, 0, getpriority(PRIO_PROCESS, getpid()) + NICER_THAN_LOOP);
    job->order.work(job->order.context);
    workers_post(self, on_job_done, job);
}

static void start_job(void *owner)
{
    worker_job *job = owner;
    job->is_interrupted = false;
    g_thread_pool_push(job->pool->threads, job, NULL);
}

static void interrupt_job(void *owner)
{
    worker_job *job = owner;
    job->is_interrupted = true;
    *job->order.must_stop = true;
}

static void end_job(worker_job *job)
{
    fair_queue_remove(job->pool->queue, &job->ticket);
    job->order.finish(job->order.context);
    g_free(job);
}

static void on_job_done(void *context)
{
    worker_job *job = context;
    if (job->is_interrupted && job->order.restart(job->order.context))
        fair_queue_put_back(job->pool->queue, &job->ticket);
    else
        end_job(job);
}

static void on_bell(void *context)
{
    workers *self = context;
    eventfd_t rings;
    eventfd_read(self->bell, &rings);
    /* Only those that are waiting now: a chain of quick jobs must not keep the loop here. */
    for (int waiting = g_async_queue_length(self->messages); waiting > 0; waiting--)
        take_message(self);
}

workers *workers_new_with_rules(loop *loop, size_t threads, milliseconds patience,
                                size_t spare_threads)
{
    workers *self = g_new0(workers, 1);
    self->queue = fair_queue_new(
        loop, threads,
        (fair_rules){start_job, patience ? interrupt_job : NULL, patience, spare_threads});
    self->threads = g_thread_pool_new(run_job, self, (int)(threads + spare_threads), false, NULL);
    self->messages = g_async_queue_new();
    self->bell = eventfd(0, EFD_NONBLOCK | EFD_CLOEXEC);
    self->bell_watch = watch_new(loop, self->bell, WATCH_READ, on_bell, self);
    return self;
}

workers *workers_new(loop *loop, size_t threads)
{
    return workers_new_with_rules(loop, threads, 0, 0);
}

void workers_free(workers *workers)
{
    while (workers_pending(workers) > 0)
        take_message(workers);
    g_thread_pool_free(workers->threads, false, true);
    fair_queue_free(workers->queue);
    watch_free(workers->bell_watch);
    close(workers->bell);
    g_async_queue_unref(workers->messages);
    g_free(workers);
}

size_t workers_pending(const workers *workers)
{
    return fair_queue_running(workers->queue) + fair_queue_waiting(workers->queue);
}

size_t workers_pending_for(const workers *workers, const char *caller)
{
    return fair_queue_count_of(workers->queue, caller);
}

worker_job *workers_order(workers *workers, const work_order *order)
{
    worker_job *job = g_new(worker_job, 1);
    *job = (worker_job){workers, *order, {.owner = job, .can_restart = order->restart}, false};
    fair_queue_add(workers->queue, &job->ticket, order->caller);
    return job;
}

void workers_withdraw(worker_job *job)
{
    if (job->ticket.state != TICKET_RUNNING)
        end_job(job);
}

void workers_submit(workers *workers, loop_fn *work, loop_fn *finish, void *context)
{
    workers_order(workers, &(work_order){.work = work, .finish = finish, .context = context});
}
