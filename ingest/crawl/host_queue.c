#include "ingest/crawl/host_queue.h"

#include "base/error.h"

#define LONGEST_WAIT G_TIME_SPAN_HOUR
#define LONGEST_SLEEP (20 * G_TIME_SPAN_MILLISECOND)

/* Its times are in microseconds, by the monotonic clock. */
struct host_queue {
    GQueue callers; /* The first has the turn. */
    gint64 last_end;
    gint64 pause_end;
};

static GMutex lock;
static GHashTable *queues;

host_queue *host_queue_for(const char *host)
{
    g_autoptr(GMutexLocker) locked G_GNUC_UNUSED = g_mutex_locker_new(&lock);
    queues = queues ? queues : g_hash_table_new(g_str_hash, g_str_equal);
    if (!g_hash_table_contains(queues, host))
        g_hash_table_insert(queues, g_strdup(host), g_new0(host_queue, 1));
    return g_hash_table_lookup(queues, host);
}

static gint64 time_to_wait(host_queue *self, milliseconds delay)
{
    g_autoptr(GMutexLocker) locked G_GNUC_UNUSED = g_mutex_locker_new(&lock);
    if (g_queue_peek_head(&self->callers) != g_thread_self())
        return LONGEST_SLEEP;
    gint64 delay_end = self->last_end ? self->last_end + delay * G_TIME_SPAN_MILLISECOND : 0;
    return MAX(delay_end, self->pause_end) - g_get_monotonic_time();
}

bool host_queue_enter(host_queue *queue, milliseconds delay, const atomic_bool *cancelled,
                      GError **error)
{
    g_mutex_lock(&lock);
    g_queue_push_tail(&queue->callers, g_thread_self());
    g_mutex_unlock(&lock);
    gint64 wait = 0;
    while (!*cancelled && (wait = time_to_wait(queue, delay)) > 0 && wait <= LONGEST_WAIT)
        g_usleep(MIN(wait, LONGEST_SLEEP));
    if (!*cancelled && wait <= 0)
        return true;
    g_autoptr(GMutexLocker) locked G_GNUC_UNUSED = g_mutex_locker_new(&lock);
    g_queue_remove(&queue->callers, g_thread_self());
    if (*cancelled)
        return error_fail(error, "it has been cancelled");
    return error_fail(
        error, "it asks for a wait of %" G_GINT64_FORMAT " min, and srugate waits an hour at most",
        (wait + G_TIME_SPAN_MINUTE - 1) / G_TIME_SPAN_MINUTE);
}

void host_queue_leave(host_queue *queue, milliseconds pause)
{
    g_autoptr(GMutexLocker) locked G_GNUC_UNUSED = g_mutex_locker_new(&lock);
    g_queue_pop_head(&queue->callers);
    queue->last_end = g_get_monotonic_time();
    queue->pause_end = queue->last_end + pause * G_TIME_SPAN_MILLISECOND;
}
