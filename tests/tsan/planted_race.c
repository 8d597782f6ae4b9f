/* Shows that ThreadSanitizer, as glib.c informs it, finds a race between a worker and the loop.
 *
 *   planted-race number|table|string early|late
 *
 * Both touch the thing that is named. "early" does so before the job is handed back: a race. */
#include "base/io/workers.h"

#include <stdatomic.h>

typedef struct {
    const char *what;
    int number;
    GHashTable *table;
    GString *string;
    atomic_bool has_worked;
} shared;

static void touch(shared *self)
{
    if (g_str_equal(self->what, "number"))
        self->number++;
    else if (g_str_equal(self->what, "table"))
        g_hash_table_add(self->table, self);
    else
        g_string_assign(self->string, "some text");
}

static void work(void *context)
{
    shared *self = context;
    touch(self);
    atomic_store_explicit(&self->has_worked, true, memory_order_relaxed);
}

static void finish(void *context)
{
    touch(context);
}

int main(int count, char **arguments)
{
    g_assert_cmpint(count, ==, 3);
    shared self = {arguments[1], 0, g_hash_table_new(NULL, NULL), g_string_sized_new(100), false};
    workers *pool = workers_new(loop_new(), 1);
    workers_submit(pool, work, finish, &self);
    /* A relaxed flag makes the timing certain, and gives no order. */
    while (!atomic_load_explicit(&self.has_worked, memory_order_relaxed))
        g_thread_yield();
    if (g_str_equal(arguments[2], "early"))
        touch(&self);
    workers_free(pool);
    return 0;
}
