#include "gateway/server/memory_trimmer.h"

#include "base/io/workers.h"

#include <malloc.h>
#include <time.h>
#include <unistd.h>

enum { MIB = 1024 * 1024, INTERVAL = 500 };

/* Trimming makes other threads wait. So a busy process is trimmed only when it is large and has
 * grown again, and otherwise at a quiet moment, after a pause. */
enum { LARGE = 1280 * MIB, GROWTH = 128 * MIB, PAUSE = 30 * 1000, MOST_QUIET_CPU = INTERVAL / 10 };

struct memory_trimmer {
    workers *worker;
    timer *clock;
    size_t size; /* of the process, after it was last trimmed */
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

static void trim_if_due(void *context)
{
    memory_trimmer *self = context;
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

static void wait_for_next(void *context)
{
    timer_start(((memory_trimmer *)context)->clock, INTERVAL);
}

static void on_clock(void *context)
{
    workers_submit(((memory_trimmer *)context)->worker, trim_if_due, wait_for_next, context);
}

memory_trimmer *memory_trimmer_new(loop *loop)
{
    /* Otherwise ever larger blocks would come from the heaps, and stay there. */
    mallopt(M_MMAP_THRESHOLD, 2 * MIB);
    mallopt(M_TRIM_THRESHOLD, 16 * MIB);
    /* Otherwise small blocks that are freed would be joined millions at a time, under a lock. */
    mallopt(M_MXFAST, 0);

    memory_trimmer *self = g_new(memory_trimmer, 1);
    *self =
        (memory_trimmer){.worker = workers_new(loop, 1), .clock = timer_new(loop, on_clock, self)};
    wait_for_next(self);
    return self;
}

void memory_trimmer_free(memory_trimmer *trimmer)
{
    workers_free(trimmer->worker);
    timer_free(trimmer->clock);
    g_free(trimmer);
}
