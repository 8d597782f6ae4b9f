#include "gateway/cluster/expiring_table.h"

enum { SWEEP = 10 * 1000 };

/* ARGV: key, amount, window. It gives the count, and the time that is left. */
static const char add[] = "local key = " REDIS_PREFIX " .. 'count:' .. ARGV[1]\n"
                          "local count = redis.call('INCRBY', key, ARGV[2])\n"
                          "if count <= 0 then redis.call('DEL', key) return {0, 0} end\n"
                          "if redis.call('PTTL', key) < 0 then\n"
                          "  redis.call('PEXPIRE', key, ARGV[3])\n"
                          "end\n"
                          "return {count, redis.call('PTTL', key)}";

/* ARGV: key, this node's text or "", life. It gives the text. */
static const char keep[] = "local key = " REDIS_PREFIX " .. 'text:' .. ARGV[1]\n"
                           "local text = ARGV[2] ~= '' and ARGV[2] or redis.call('GET', key)\n"
                           "if text then redis.call('SET', key, text, 'PX', ARGV[3]) end\n"
                           "return {text or ''}";

struct expiring_table {
    loop *loop;
    redis *redis;
    GHashTable *lines;
    timer *sweeper;
};

typedef struct {
    gint64 count;
    char *text;
    milliseconds ends;
} line;

typedef struct {
    expiring_table *table;
    char *key;
    milliseconds life; /* of a text; 0 for a count */
    expiring_table_fn *done;
    void *context;
} inquiry;

static void free_line(void *data)
{
    g_free(((line *)data)->text);
    g_free(data);
}

static gboolean has_ended(void *key, void *value, void *now)
{
    (void)key;
    return ((const line *)value)->ends <= *(const milliseconds *)now;
}

static void sweep(void *context)
{
    expiring_table *self = context;
    g_hash_table_foreach_remove(self->lines, has_ended, &(milliseconds){loop_now(self->loop)});
    timer_start(self->sweeper, SWEEP);
}

expiring_table *expiring_table_new(loop *loop, redis *redis)
{
    expiring_table *self = g_new(expiring_table, 1);
    *self = (expiring_table){loop, redis,
                             g_hash_table_new_full(g_str_hash, g_str_equal, g_free, free_line),
                             timer_new(loop, sweep, self)};
    sweep(self);
    return self;
}

void expiring_table_free(expiring_table *table)
{
    g_hash_table_unref(table->lines);
    timer_free(table->sweeper);
    g_free(table);
}

static line *find(const expiring_table *self, const char *key)
{
    line *found = g_hash_table_lookup(self->lines, key);
    return found && found->ends > loop_now(self->loop) ? found : NULL;
}

static line *begin_line(expiring_table *self, const char *key, const char *text, milliseconds life)
{
    line *fresh = g_new(line, 1);
    *fresh = (line){0, g_strdup(text), loop_now(self->loop) + life};
    g_hash_table_insert(self->lines, g_strdup(key), fresh);
    return fresh;
}

static expiring_table_entry own_entry(const expiring_table *self, const char *key)
{
    const line *found = find(self, key);
    return found ? (expiring_table_entry){found->count, found->text,
                                          found->ends - loop_now(self->loop)}
                 : (expiring_table_entry){0};
}

static void on_answer(void *context, const GPtrArray *values)
{
    g_autofree inquiry *asked = context;
    g_autofree char *key = asked->key;
    if (asked->life > 0 && *redis_text(values, 0))
        expiring_table_note(asked->table, key, redis_text(values, 0), asked->life);
    expiring_table_entry entry = own_entry(asked->table, key);
    if (asked->life == 0 && values)
        entry = (expiring_table_entry){redis_number(values, 0), NULL, redis_number(values, 1)};
    if (asked->done)
        asked->done(asked->context, &entry);
}

static void ask(inquiry asked, const char *script, const char *const *arguments)
{
    inquiry *copy = g_memdup2(&asked, sizeof asked);
    copy->key = g_strdup(arguments[0]);
    if (!redis_run(asked.table->redis, script, arguments, NULL, on_answer, copy))
        on_answer(copy, NULL);
}

void expiring_table_add(expiring_table *table, const char *key, gint64 amount, milliseconds window,
                        expiring_table_fn *done, void *context)
{
    line *own = find(table, key);
    own = own || amount <= 0 ? own : begin_line(table, key, NULL, window);
    if (own && (own->count += amount) <= 0)
        g_hash_table_remove(table->lines, key);
    ask((inquiry){table, NULL, 0, done, context}, add,
        (const char *[]){key, REDIS_NUMBER(amount), REDIS_NUMBER(window), NULL});
}

const char *expiring_table_note(expiring_table *table, const char *key, const char *text,
                                milliseconds life)
{
    line *own = text ? begin_line(table, key, text, life) : find(table, key);
    if (own)
        own->ends = loop_now(table->loop) + life;
    return own ? own->text : NULL;
}

void expiring_table_keep(expiring_table *table, const char *key, const char *text,
                         milliseconds life, expiring_table_fn *done, void *context)
{
    const char *own = expiring_table_note(table, key, text, life);
    ask((inquiry){table, NULL, life, done, context}, keep,
        (const char *[]){key, own ? own : "", REDIS_NUMBER(life), NULL});
}
