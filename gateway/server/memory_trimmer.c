#include "gateway/server/memory_trimmer.h"

#include "base/io/loop.h"

#include <malloc.h>
#include <time.h>
#include <unistd.h>

enum { MIB = 1024 * 1024, INTERVAL = 500 };

/* Trimming makes other threads wait. So a busy process is trimmed only when it is large and has
 * grown again, and otherwise at a quiet moment, after a pause. */
enum { LARGE = 1280 * MIB, GROWTH = 128 * MIB, PAUSE = 30 * 1000, MOST_QUIET_CPU = INTERVAL / 10 };

struct memory_trimmer {
    /* This is no worker, since it holds malloc's locks, which the loop would then wait for at a
     * worker's low priority. */
    GThread *thread;
    GAsyncQueue *stop; /* Anything that is pushed ends the thread. */
    size_t size;       /* of the process, after it was last trimmed */
    milliseconds pause;
    milliseconds cpu_time; /* of the process, one interval ago */
};

static size_t resident_size(void)
{
    g_autofree char *pages = NULL;
    char *after_first = NULL;
    if (!g_file_get_contents("/proc/self/statm", &pages, NULL, NULL))
        return 0;
    g_ascii_strtoull(pages, &after_first, 10);
    return g_ascii_strtoull(after_first, NULL, 10) * sysconf(_SC_PAGESIZE);
}

static void trim_if_due(memory_trimmer *self)
{
    milliseconds cpu_time = clock() / (CLOCKS_PER_SEC / 1000);
    bool is_quiet = cpu_time - self->cpu_time <= MOST_QUIET_CPU;
    self->cpu_time = cpu_time;
    self->pause += INTERVAL;
    if (!(is_quiet && self->pause >= PAUSE) && resident_size() < MAX(self->size + GROWTH, LARGE))
        return;
    malloc_trim(0);
    self->size = resident_size();
    self->pause = 0;
}

static void *keep_trimming(void *context)
{
    memory_trimmer *self = context;
    while (!g_async_queue_timeout_pop(self->stop, INTERVAL * G_TIME_SPAN_MILLISECOND))
        trim_if_due(self);
    return NULL;
}

memory_trimmer *memory_trimmer_new(void)
{
    /* Otherwise ever larger blocks would come from the heaps, and stay there. */
    mallopt(M_MMAP_THRESHOLD, 2 * MIB);
    mallopt(M_TRIM_THRESHOLD, 16 * MIB);
    /* Otherwise small blocks that are freed would be joined millions at a time, under a lock. */
    mallopt(M_MXFAST, 0);

    memory_trimmer *self = g_new(memory_trimmer, 1);
    *self = (memory_trimmer){.stop = g_async_queue_new()};
    self->thread = g_thread_new("trimmer", keep_trimming, self);
    return self;
}

void memory_trimmer_free(memory_trimmer *trimmer)
{
    g_async_queue_push(trimmer->stop, trimmer);
    g_thread_join(trimmer->thread);
    g_async_queue_unref(trimmer->stop);
    g_free(trimmer);
}
