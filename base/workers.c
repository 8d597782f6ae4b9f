#include "base/workers.h"

#include <sys/eventfd.h>
#include <unistd.h>

struct workers {
    GThreadPool *threads;
    GAsyncQueue *finished;
    size_t pending;
    int bell;
    watch *bell_watch;
};

typedef struct {
    loop_fn *work;
    loop_fn *finish;
    void *context;
} job;

static void run_job(void *data, void *context)
{
    job *task = data;
    workers *self = context;
    task->work(task->context);
    g_async_queue_push(self->finished, task);
    eventfd_write(self->bell, 1);
}

static void finish_jobs(void *context)
{
    workers *self = context;
    eventfd_t rings;
    eventfd_read(self->bell, &rings);
    /* Only those that are waiting now: a chain of quick jobs must not keep the loop here. */
    for (int waiting = g_async_queue_length(self->finished); waiting > 0; waiting--) {
        g_autofree job *task = g_async_queue_pop(self->finished);
        self->pending--;
        task->finish(task->context);
    }
}

workers *workers_new(loop *loop, size_t threads)
{
    workers *self = g_new0(workers, 1);
    self->threads = g_thread_pool_new(run_job, self, (int)threads, false, NULL);
    self->finished = g_async_queue_new();
    self->bell = eventfd(0, EFD_NONBLOCK | EFD_CLOEXEC);
    self->bell_watch = watch_new(loop, self->bell, WATCH_READ, finish_jobs, self);
    return self;
}

void workers_free(workers *workers)
{
    g_thread_pool_free(workers->threads, false, true);
    finish_jobs(workers);
    watch_free(workers->bell_watch);
    close(workers->bell);
    g_async_queue_unref(workers->finished);
    g_free(workers);
}

size_t workers_pending(const workers *workers)
{
    return workers->pending;
}

void workers_submit(workers *workers, loop_fn *work, loop_fn *finish, void *context)
{
    job *task = g_new(job, 1);
    *task = (job){work, finish, context};
    workers->pending++;
    g_thread_pool_push(workers->threads, task, NULL);
}
