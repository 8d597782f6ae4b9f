#include "base/io/workers.h"

#include "base/io/fair_queue.h"

#include <sys/eventfd.h>
#include <sys/resource.h>
#include <unistd.h>

/* When the processors are busy, the loop's thread goes first, because every caller waits for it. */
enum { NICER_THAN_LOOP = 10 };

/* How many jobs are queued for each thread of workers_new_for_loop(). */
enum { JOBS_FOR_EACH_THREAD = 16 };

struct workers {
    fair_queue *queue;
    size_t capacity;
    bool is_nicer;
    GThreadPool *threads;
    GAsyncQueue *posted; /* of posted_call, for the loop to run */
    int wakeup_fd;       /* an eventfd that tells the loop of posted calls */
    watch *wakeup_watch;
};

struct worker_job {
    workers *pool;
    worker_job_spec spec;
    fair_job queued;
    bool is_interrupted;
};

typedef struct {
    loop_fn *fire;
    void *context;
} posted_call;

void workers_post(workers *workers, loop_fn *fire, void *context)
{
    g_async_queue_push(workers->posted,
                       g_memdup2(&(posted_call){fire, context}, sizeof(posted_call)));
    eventfd_write(workers->wakeup_fd, 1);
}

static void run_posted_call(workers *self)
{
    g_autofree posted_call *next = g_async_queue_pop(self->posted);
    next->fire(next->context);
}

static void on_job_done(void *context);

static void run_job(void *data, void *context)
{
    worker_job *job = data;
    workers *self = context;
    /* On Linux each thread has its own priority, and the process id names the loop's thread. */
    if (self->is_nicer)
        setpriority(PRIO_PROCESS, 0, getpriority(PRIO_PROCESS, getpid()) + NICER_THAN_LOOP);
    job->spec.work(job->spec.context);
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
    *job->spec.must_stop = true;
}

static void finish_job(void *context)
{
    g_autofree worker_job *job = context;
    job->spec.finish(job->spec.context);
}

static void on_job_done(void *context)
{
    worker_job *job = context;
    if (job->is_interrupted && job->spec.restart(job->spec.context)) {
        fair_queue_put_back(job->pool->queue, &job->queued);
        return;
    }
    fair_queue_remove(job->pool->queue, &job->queued);
    finish_job(job);
}

static void on_wakeup(void *context)
{
    workers *self = context;
    eventfd_t count;
    eventfd_read(self->wakeup_fd, &count);
    /* Only the calls that are posted already are run, so that quick jobs cannot keep the loop
     * here. */
    for (int waiting = g_async_queue_length(self->posted); waiting > 0; waiting--)
        run_posted_call(self);
}

static workers *create(loop *loop, size_t capacity, fair_queue_options options)
{
    workers *self = g_new0(workers, 1);
    self->queue = fair_queue_new(loop, capacity, options);
    self->capacity = capacity;
    self->posted = g_async_queue_new();
    self->wakeup_fd = eventfd(0, EFD_NONBLOCK | EFD_CLOEXEC);
    self->wakeup_watch = watch_new(loop, self->wakeup_fd, WATCH_READ, on_wakeup, self);
    return self;
}

workers *workers_new_interruptible(loop *loop, size_t threads, milliseconds interrupt_after,
                                   size_t spare_threads)
{
    workers *self = create(loop, threads,
                           (fair_queue_options){start_job, interrupt_after ? interrupt_job : NULL,
                                                interrupt_after, spare_threads});
    self->is_nicer = true;
    self->threads = g_thread_pool_new(run_job, self, (int)(threads + spare_threads), false, NULL);
    return self;
}

/* Its threads are its own, since those that GLib's pools share have lost their priority. */
workers *workers_new_for_loop(loop *loop, size_t threads)
{
    workers *self =
        create(loop, threads * JOBS_FOR_EACH_THREAD, (fair_queue_options){.start_now = start_job});
    self->threads = g_thread_pool_new(run_job, self, (int)threads, true, NULL);
    return self;
}

bool workers_are_full(const workers *workers)
{
    return fair_queue_running(workers->queue) >= workers->capacity;
}

workers *workers_new(loop *loop, size_t threads)
{
    return workers_new_interruptible(loop, threads, 0, 0);
}

static bool is_busy(const workers *self)
{
    return fair_queue_running(self->queue) > 0 || fair_queue_waiting(self->queue) > 0 ||
           g_async_queue_length(self->posted) > 0;
}

void workers_free(workers *workers)
{
    while (is_busy(workers))
        run_posted_call(workers);
    g_thread_pool_free(workers->threads, false, true);
    fair_queue_free(workers->queue);
    watch_free(workers->wakeup_watch);
    close(workers->wakeup_fd);
    g_async_queue_unref(workers->posted);
    g_free(workers);
}

size_t workers_pending_for(const workers *workers, const char *caller)
{
    return fair_queue_count_of(workers->queue, caller);
}

worker_job *workers_start_job(workers *workers, const worker_job_spec *spec)
{
    worker_job *job = g_new(worker_job, 1);
    *job = (worker_job){workers, *spec, {.owner = job, .can_restart = spec->restart}, false};
    fair_queue_add(workers->queue, &job->queued, spec->caller);
    return job;
}

void workers_withdraw(worker_job *job)
{
    if (job->queued.state == FAIR_JOB_RUNNING)
        return;
    fair_queue_remove(job->pool->queue, &job->queued);
    workers_post(job->pool, finish_job, job);
}

void workers_submit(workers *workers, loop_fn *work, loop_fn *finish, void *context)
{
    workers_start_job(workers,
                      &(worker_job_spec){.work = work, .finish = finish, .context = context});
}
