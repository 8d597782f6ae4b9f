#include "gateway/cluster/expiring_table.h"

enum { SWEEP_INTERVAL = 10 * 1000 };

/* ARGV: key, amount, window. It returns the count and the time that is left. */
static const char add_script[] = "local key = " REDIS_PREFIX " .. 'count:' .. ARGV[1]\n"
                                 "local count = redis.call('INCRBY', key, ARGV[2])\n"
                                 "if count <= 0 then redis.call('DEL', key) return {0, 0} end\n"
                                 "if redis.call('PTTL', key) < 0 then\n"
                                 "  redis.call('PEXPIRE', key, ARGV[3])\n"
                                 "end\n"
                                 "return {count, redis.call('PTTL', key)}";

/* ARGV: key, this node's text or "", lifetime. It returns the text. */
static const char renew_script[] =
    "local key = " REDIS_PREFIX " .. 'text:' .. ARGV[1]\n"
    "local text = ARGV[2] ~= '' and ARGV[2] or redis.call('GET', key)\n"
    "if text then redis.call('SET', key, text, 'PX', ARGV[3]) end\n"
    "return {text or ''}";

struct expiring_table {
    loop *loop;
    redis *redis;
    GHashTable *values; /* of local_value, by key */
    timer *sweeper;
    GQueue answered; /* of table_request: those that this node has answered without Redis */
    timer *answering;
};

typedef struct {
    gint64 count;
    char *text;
    milliseconds expiry;
} local_value;

typedef struct {
    expiring_table *table;
    char *key;
    milliseconds lifetime; /* of a text; 0 for a count */
    expiring_table_fn *done;
    void *context;
    expiring_value count; /* this node's own, as it was when the request was made */
} table_request;

static void free_local_value(void *data)
{
    g_free(((local_value *)data)->text);
    g_free(data);
}

static gboolean has_expired(void *key, void *value, void *now)
{
    (void)key;
    return ((const local_value *)value)->expiry <= *(const milliseconds *)now;
}

static void sweep(void *context)
{
    expiring_table *self = context;
    g_hash_table_foreach_remove(self->values, has_expired, &(milliseconds){loop_now(self->loop)});
    timer_start(self->sweeper, SWEEP_INTERVAL);
}

static local_value *find_local(const expiring_table *self, const char *key)
{
    local_value *found = g_hash_table_lookup(self->values, key);
    return found && found->expiry > loop_now(self->loop) ? found : NULL;
}

static local_value *add_local(expiring_table *self, const char *key, const char *text,
                              milliseconds lifetime)
{
    local_value *fresh = g_new(local_value, 1);
    *fresh = (local_value){0, g_strdup(text), loop_now(self->loop) + lifetime};
    g_hash_table_insert(self->values, g_strdup(key), fresh);
    return fresh;
}

/* `from_redis` is NULL while Redis is away. */
static void answer(void *context, const GPtrArray *from_redis)
{
    g_autofree table_request *request = context;
    g_autofree char *key = request->key;
    expiring_value value = request->count;
    if (request->lifetime > 0) {
        const char *shared = redis_text(from_redis, 0);
        value.text = expiring_table_renew_locally(request->table, key, *shared ? shared : NULL,
                                                  request->lifetime);
    } else if (from_redis) {
        value = (expiring_value){redis_number(from_redis, 0), NULL, redis_number(from_redis, 1)};
    }
    if (request->done)
        request->done(request->context, &value);
}

void expiring_table_answer_now(expiring_table *table)
{
    while (table->answered.head)
        answer(g_queue_pop_head(&table->answered), NULL);
}

static void send_request(table_request request, const char *script, const char *const *arguments)
{
    expiring_table *self = request.table;
    request.key = g_strdup(arguments[0]);
    table_request *copy = g_memdup2(&request, sizeof request);
    if (redis_run(self->redis, script, arguments, NULL, answer, copy))
        return;
    g_queue_push_tail(&self->answered, copy);
    timer_start(self->answering, 0);
}

void expiring_table_add(expiring_table *table, const char *key, gint64 amount, milliseconds window,
                        expiring_table_fn *done, void *context)
{
    table_request request = {.table = table, .done = done, .context = context};
    local_value *own = find_local(table, key);
    if (!own && amount > 0)
        own = add_local(table, key, NULL, window);
    if (own && (own->count += amount) > 0)
        request.count = (expiring_value){own->count, NULL, own->expiry - loop_now(table->loop)};
    else
        g_hash_table_remove(table->values, key);
    send_request(request, add_script,
                 (const char *[]){key, REDIS_NUMBER(amount), REDIS_NUMBER(window), NULL});
}

const char *expiring_table_renew_locally(expiring_table *table, const char *key, const char *text,
                                         milliseconds lifetime)
{
    local_value *own = text ? add_local(table, key, text, lifetime) : find_local(table, key);
    if (own)
        own->expiry = loop_now(table->loop) + lifetime;
    return own ? own->text : NULL;
}

void expiring_table_renew(expiring_table *table, const char *key, const char *text,
                          milliseconds lifetime, expiring_table_fn *done, void *context)
{
    const char *own = expiring_table_renew_locally(table, key, text, lifetime);
    send_request(
        (table_request){.table = table, .lifetime = lifetime, .done = done, .context = context},
        renew_script, (const char *[]){key, own ? own : "", REDIS_NUMBER(lifetime), NULL});
}

static void on_answering(void *context)
{
    expiring_table_answer_now(context);
}

expiring_table *expiring_table_new(loop *loop, redis *redis)
{
    expiring_table *self = g_new(expiring_table, 1);
    *self = (expiring_table){
        .loop = loop,
        .redis = redis,
        .values = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, free_local_value),
        .sweeper = timer_new(loop, sweep, self),
        .answering = timer_new(loop, on_answering, self)};
    sweep(self);
    return self;
}

void expiring_table_free(expiring_table *table)
{
    expiring_table_answer_now(table);
    g_hash_table_unref(table->values);
    timer_free(table->sweeper);
    timer_free(table->answering);
    g_free(table);
}
