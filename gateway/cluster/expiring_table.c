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

struct ledger {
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
    ledger *ledger;
    char *key;
    milliseconds life; /* of a text; 0 for a count */
    ledger_fn *done;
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
    ledger *self = context;
    g_hash_table_foreach_remove(self->lines, has_ended, &(milliseconds){loop_now(self->loop)});
    timer_start(self->sweeper, SWEEP);
}

ledger *ledger_new(loop *loop, redis *redis)
{
    ledger *self = g_new(ledger, 1);
    *self = (ledger){loop, redis, g_hash_table_new_full(g_str_hash, g_str_equal, g_free, free_line),
                     timer_new(loop, sweep, self)};
    sweep(self);
    return self;
}

void ledger_free(ledger *ledger)
{
    g_hash_table_unref(ledger->lines);
    timer_free(ledger->sweeper);
    g_free(ledger);
}

static line *find(const ledger *self, const char *key)
{
    line *found = g_hash_table_lookup(self->lines, key);
    return found && found->ends > loop_now(self->loop) ? found : NULL;
}

static line *begin_line(ledger *self, const char *key, const char *text, milliseconds life)
{
    line *fresh = g_new(line, 1);
    *fresh = (line){0, g_strdup(text), loop_now(self->loop) + life};
    g_hash_table_insert(self->lines, g_strdup(key), fresh);
    return fresh;
}

static ledger_entry own_entry(const ledger *self, const char *key)
{
    const line *found = find(self, key);
    return found ? (ledger_entry){found->count, found->text, found->ends - loop_now(self->loop)}
                 : (ledger_entry){0};
}

static void on_answer(void *context, const GPtrArray *values)
{
    g_autofree inquiry *asked = context;
    g_autofree char *key = asked->key;
    if (asked->life > 0 && *redis_text(values, 0))
        ledger_note(asked->ledger, key, redis_text(values, 0), asked->life);
    ledger_entry entry = own_entry(asked->ledger, key);
    if (asked->life == 0 && values)
        entry = (ledger_entry){redis_number(values, 0), NULL, redis_number(values, 1)};
    if (asked->done)
        asked->done(asked->context, &entry);
}

static void ask(inquiry asked, const char *script, const char *const *arguments)
{
    inquiry *copy = g_memdup2(&asked, sizeof asked);
    copy->key = g_strdup(arguments[0]);
    if (!redis_run(asked.ledger->redis, script, arguments, NULL, on_answer, copy))
        on_answer(copy, NULL);
}

void ledger_add(ledger *ledger, const char *key, gint64 amount, milliseconds window,
                ledger_fn *done, void *context)
{
    line *own = find(ledger, key);
    own = own || amount <= 0 ? own : begin_line(ledger, key, NULL, window);
    if (own && (own->count += amount) <= 0)
        g_hash_table_remove(ledger->lines, key);
    ask((inquiry){ledger, NULL, 0, done, context}, add,
        (const char *[]){key, REDIS_NUMBER(amount), REDIS_NUMBER(window), NULL});
}

const char *ledger_note(ledger *ledger, const char *key, const char *text, milliseconds life)
{
    line *own = text ? begin_line(ledger, key, text, life) : find(ledger, key);
    if (own)
        own->ends = loop_now(ledger->loop) + life;
    return own ? own->text : NULL;
}

void ledger_keep(ledger *ledger, const char *key, const char *text, milliseconds life,
                 ledger_fn *done, void *context)
{
    const char *own = ledger_note(ledger, key, text, life);
    ask((inquiry){ledger, NULL, life, done, context}, keep,
        (const char *[]){key, own ? own : "", REDIS_NUMBER(life), NULL});
}
