/* Tells ThreadSanitizer what GLib does. GLib is not built with it, and its locks are bare futexes,
 * so it would see none of the order that they give. Only the build with --enable-tsan has this
 * file. The linker sends our calls of each function that is named in a WRAP here, and those alone.
 *
 * Each declares no more order than GLib promises: a queue, for instance, orders only the threads
 * that hand over one item. So nothing need be suppressed. */
#include <glib.h>
#include <sanitizer/tsan_interface.h>

// NOLINTBEGIN(bugprone-reserved-identifier, cert-dcl37-c, cert-dcl51-cpp,
// bugprone-macro-parentheses)
void __tsan_ignore_thread_begin(void);
void __tsan_ignore_thread_end(void);
void __tsan_read1(void *address);
void __tsan_write1(void *address);

#define WRAP(type, name, parameters)                                                               \
    type __real_##name parameters;                                                                 \
    __attribute__((visibility("default"))) type __wrap_##name parameters
#define REAL(name) __real_##name

/* For a call that touches only GLib's own memory, under GLib's own lock. */
#define UNWATCHED(statement)                                                                       \
    __tsan_ignore_thread_begin();                                                                  \
    statement;                                                                                     \
    __tsan_ignore_thread_end()
// NOLINTEND(bugprone-reserved-identifier, cert-dcl37-c, cert-dcl51-cpp, bugprone-macro-parentheses)

WRAP(void, g_mutex_lock, (GMutex * mutex))
{
    REAL(g_mutex_lock)(mutex);
    __tsan_acquire(mutex);
}

WRAP(void, g_mutex_unlock, (GMutex * mutex))
{
    __tsan_release(mutex);
    REAL(g_mutex_unlock)(mutex);
}

WRAP(void, g_cond_wait, (GCond * condition, GMutex *mutex))
{
    __tsan_release(mutex);
    REAL(g_cond_wait)(condition, mutex);
    __tsan_acquire(mutex);
}

WRAP(gboolean, g_cond_wait_until, (GCond * condition, GMutex *mutex, gint64 end))
{
    __tsan_release(mutex);
    gboolean is_signalled = REAL(g_cond_wait_until)(condition, mutex, end);
    __tsan_acquire(mutex);
    return is_signalled;
}

WRAP(void, g_async_queue_push, (GAsyncQueue * queue, void *item))
{
    __tsan_release(item);
    UNWATCHED(REAL(g_async_queue_push)(queue, item));
}

WRAP(void, g_async_queue_push_front, (GAsyncQueue * queue, void *item))
{
    __tsan_release(item);
    UNWATCHED(REAL(g_async_queue_push_front)(queue, item));
}

WRAP(void *, g_async_queue_pop, (GAsyncQueue * queue))
{
    UNWATCHED(void *item = REAL(g_async_queue_pop)(queue));
    __tsan_acquire(item);
    return item;
}

WRAP(void *, g_async_queue_timeout_pop, (GAsyncQueue * queue, guint64 microseconds))
{
    UNWATCHED(void *item = REAL(g_async_queue_timeout_pop)(queue, microseconds));
    if (item)
        __tsan_acquire(item);
    return item;
}

WRAP(void *, g_async_queue_try_pop, (GAsyncQueue * queue))
{
    UNWATCHED(void *item = REAL(g_async_queue_try_pop)(queue));
    if (item)
        __tsan_acquire(item);
    return item;
}

typedef struct {
    GFunc run;
    void *context;
} pool_work;

static void run_item(void *item, void *context)
{
    __tsan_acquire(item);
    const pool_work *work = context;
    work->run(item, work->context);
    __tsan_release(context);
}

WRAP(GThreadPool *, g_thread_pool_new,
     (GFunc run, void *context, int threads, gboolean is_exclusive, GError **error))
{
    pool_work *work = g_memdup2(&(pool_work){run, context}, sizeof *work);
    UNWATCHED(GThreadPool *pool =
                  REAL(g_thread_pool_new)(run_item, work, threads, is_exclusive, error));
    return pool;
}

WRAP(gboolean, g_thread_pool_push, (GThreadPool * pool, void *item, GError **error))
{
    __tsan_release(item);
    UNWATCHED(gboolean is_pushed = REAL(g_thread_pool_push)(pool, item, error));
    return is_pushed;
}

WRAP(void, g_thread_pool_free, (GThreadPool * pool, gboolean is_immediate, gboolean waits))
{
    UNWATCHED(pool_work *work = pool->user_data);
    UNWATCHED(REAL(g_thread_pool_free)(pool, is_immediate, waits));
    if (waits) {
        __tsan_acquire(work);
        g_free(work);
    }
}

/* GLib calls `make` on the caller's thread. Later callers load `status` in line, and so acquire it.
 */
static _Thread_local struct {
    GOnce *once;
    GThreadFunc make;
} making;

static void *make_once(void *argument)
{
    GOnce *once = making.once;
    void *made = making.make(argument);
    __tsan_release((void *)&once->status);
    return made;
}

WRAP(void *, g_once_impl, (GOnce * once, GThreadFunc make, void *argument))
{
    making.once = once;
    making.make = make;
    void *made = REAL(g_once_impl)(once, make_once, argument);
    __tsan_acquire((void *)&once->status);
    return made;
}

WRAP(gboolean, g_once_init_enter, (volatile void *location))
{
    UNWATCHED(gboolean is_first = REAL(g_once_init_enter)(location));
    __tsan_acquire((void *)location);
    return is_first;
}

WRAP(void, g_once_init_leave, (volatile void *location, gsize value))
{
    __tsan_release((void *)location);
    UNWATCHED(REAL(g_once_init_leave)(location, value));
}

WRAP(const char *, g_intern_string, (const char *text))
{
    UNWATCHED(const char *interned = REAL(g_intern_string)(text));
    return interned;
}

WRAP(const char *, g_intern_static_string, (const char *text))
{
    UNWATCHED(const char *interned = REAL(g_intern_static_string)(text));
    return interned;
}

WRAP(GQuark, g_quark_from_static_string, (const char *text))
{
    UNWATCHED(GQuark quark = REAL(g_quark_from_static_string)(text));
    return quark;
}

WRAP(const char *, g_strerror, (int number))
{
    UNWATCHED(const char *text = REAL(g_strerror)(number));
    return text;
}

/* The first GError makes GLib allocate a lock, which it hands to other threads in a way that
 * ThreadSanitizer cannot see. So that is done before there are any. */
__attribute__((constructor)) static void make_first_error(void)
{
    g_error_free(g_error_new_literal(G_FILE_ERROR, 0, ""));
}

/* Whoever drops the last reference comes after all who dropped the others. The lock, which
 * ThreadSanitizer cannot see, makes saying so and dropping it one step. */
static GRecMutex dropping;

#define WRAP_UNREF(name, type)                                                                     \
    WRAP(void, name, (__typeof__(type) *object))                                                   \
    {                                                                                              \
        UNWATCHED(g_rec_mutex_lock(&dropping));                                                    \
        if (object) {                                                                              \
            __tsan_acquire(object);                                                                \
            __tsan_release(object);                                                                \
        }                                                                                          \
        REAL(name)(object);                                                                        \
        UNWATCHED(g_rec_mutex_unlock(&dropping));                                                  \
    }

WRAP_UNREF(g_bytes_unref, GBytes)
WRAP_UNREF(g_array_unref, GArray)
WRAP_UNREF(g_ref_string_release, char)
WRAP_UNREF(g_atomic_rc_box_release, void)

WRAP(void, g_atomic_rc_box_release_full, (void *object, GDestroyNotify clear))
{
    UNWATCHED(g_rec_mutex_lock(&dropping));
    __tsan_acquire(object);
    __tsan_release(object);
    REAL(g_atomic_rc_box_release_full)(object, clear);
    UNWATCHED(g_rec_mutex_unlock(&dropping));
}

/* A container that two threads use without order is a race too, though it happens inside GLib. */
WRAP(gboolean, g_hash_table_insert, (GHashTable * table, void *key, void *value))
{
    __tsan_write1(table);
    return REAL(g_hash_table_insert)(table, key, value);
}

WRAP(gboolean, g_hash_table_add, (GHashTable * table, void *key))
{
    __tsan_write1(table);
    return REAL(g_hash_table_add)(table, key);
}

WRAP(gboolean, g_hash_table_remove, (GHashTable * table, const void *key))
{
    __tsan_write1(table);
    return REAL(g_hash_table_remove)(table, key);
}

WRAP(void *, g_hash_table_lookup, (GHashTable * table, const void *key))
{
    __tsan_read1(table);
    return REAL(g_hash_table_lookup)(table, key);
}

WRAP(void, g_ptr_array_add, (GPtrArray * array, void *item))
{
    __tsan_write1(&array->len);
    REAL(g_ptr_array_add)(array, item);
}

WRAP(GArray *, g_array_append_vals, (GArray * array, const void *items, guint count))
{
    __tsan_write1(&array->len);
    return REAL(g_array_append_vals)(array, items, count);
}
