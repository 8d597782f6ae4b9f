#include "gateway/cluster/session_quota.h"

/* A node reports at least so often, and one that is silent for 5 s has lost its seats. After Redis
 * has come back, nobody takes more until all have had time to say what they hold. */
enum { TICK = 40, COOLING = 60, HEARTBEAT = 200, WANT_LASTS = 400, SETTLING = 2500 };

/* ARGV: source, node, cap, seats held, seats wanted. Gives the node's seats.
 *
 * Each node is dealt one if there are enough; then those that want more are dealt in turn; and then
 * the rest. Where there are too few, the first place changes every second. */
static const char deal[] =
    "local key, me, cap = " REDIS_PREFIX " .. 'seats:' .. ARGV[1], ARGV[2], tonumber(ARGV[3])\n"
    "local now = tonumber(redis.call('TIME')[1])\n"
    "local nodes, taken = {{name = me, want = tonumber(ARGV[5]), seats = 0}}, 0\n"
    "local mine, all = nodes[1], redis.call('HGETALL', key)\n"
    "for i = 1, #all, 2 do\n"
    "  local held, want, seen = string.match(all[i + 1], '(%d+) (%d+) (%d+)')\n"
    "  if now - seen > 5 then\n"
    "    redis.call('HDEL', key, all[i])\n"
    "  elseif all[i] ~= me then\n"
    "    taken = taken + held\n"
    "    nodes[#nodes + 1] = {name = all[i], want = tonumber(want), seats = 0}\n"
    "  end\n"
    "end\n"
    "table.sort(nodes, function(a, b) return a.name < b.name end)\n"
    "local left = cap\n"
    "local function deal(first, needs)\n"
    "  repeat\n"
    "    local before = left\n"
    "    for i = 1, #nodes do\n"
    "      local node = nodes[(first + i) % #nodes + 1]\n"
    "      if left > 0 and needs(node) then node.seats, left = node.seats + 1, left - 1 end\n"
    "    end\n"
    "  until left == before\n"
    "end\n"
    "deal(0, function(node) return node.seats == 0 and cap >= #nodes end)\n"
    "deal(cap < #nodes and now or 0, function(node) return node.seats < node.want end)\n"
    "deal(0, function(node) return node.seats < math.floor(cap / #nodes) end)\n"
    "deal(0, function(node) return true end)\n"
    "local seats = math.max(math.min(mine.seats, cap - taken), 0)\n"
    "local held = math.max(seats, tonumber(ARGV[4]))\n"
    "redis.call('HSET', key, me, held .. ' ' .. mine.want .. ' ' .. now)\n"
    "redis.call('EXPIRE', key, 60)\n"
    "return {seats}";

static const char leave[] = "redis.call('HDEL', " REDIS_PREFIX " .. 'seats:' .. ARGV[1], ARGV[2])";

struct session_quota {
    loop *loop;
    redis *redis;
    char *node;
    GHashTable *benches; /* by name */
    timer *clock;
    milliseconds settled;
};

typedef struct {
    source *source;
    size_t allowed;
    size_t was_held;
} sitter;

/* One catalogue's seats on this node. */
typedef struct {
    session_quota *owner;
    GArray *sitters; /* the newest is last */
    size_t cooling;  /* seats just given up: the target needs a moment to notice */
    milliseconds cooled;
    size_t granted;
    bool was_granted;
    size_t wanted;
    milliseconds wanted_at;
    size_t reported; /* as held */
    milliseconds reported_at;
    redis_call *call;
} bench;

static sitter *sitter_at(const bench *self, guint i)
{
    return &g_array_index(self->sitters, sitter, i);
}

static const source_settings *settings_of(const bench *self)
{
    return sitter_at(self, self->sitters->len - 1)->source->settings;
}

static source_load load_of(const sitter *each)
{
    return each->source->backend->load(each->source);
}

static size_t held_by(const sitter *each)
{
    size_t open = load_of(each).open;
    return MAX(each->allowed, open);
}

static size_t count_held(const bench *self)
{
    size_t held = loop_now(self->owner->loop) < self->cooled ? self->cooling : 0;
    for (guint i = 0; i < self->sitters->len; i++)
        held += held_by(sitter_at(self, i));
    return held;
}

static void note_held(bench *self, sitter *each, size_t held)
{
    milliseconds now = loop_now(self->owner->loop);
    if (held < each->was_held) {
        self->cooling = (now < self->cooled ? self->cooling : 0) + each->was_held - held;
        self->cooled = now + COOLING;
    }
    each->was_held = held;
}

/* Older sources have only their last requests to finish, so they get what those need first. */
static void share_out(bench *self)
{
    size_t cap = settings_of(self)->connections;
    size_t all = self->owner->redis ? MIN(self->granted, cap) : cap;
    size_t unclaimed = all;
    for (guint i = 0; i < self->sitters->len; i++) {
        sitter *each = sitter_at(self, i);
        source_load load = load_of(each);
        size_t due =
            i + 1 < self->sitters->len ? MIN(load.busy + load.waiting, unclaimed) : unclaimed;
        size_t others = count_held(self) - held_by(each);
        unclaimed -= due;
        size_t room = all - MIN(others, all);
        each->allowed = MIN(due, MAX(each->allowed, room));
        each->source->backend->allow(each->source, each->allowed);
        note_held(self, each, held_by(each));
    }
}

static void on_dealt(void *context, const GPtrArray *values)
{
    bench *self = context;
    self->call = NULL;
    if (!values)
        return;
    size_t dealt = (size_t)redis_number(values, 0);
    bool is_settled = loop_now(self->owner->loop) >= self->owner->settled;
    self->granted = is_settled ? dealt : MIN(dealt, self->granted);
    self->was_granted = true;
    share_out(self);
}

static void report(bench *self)
{
    const session_quota *owner = self->owner;
    milliseconds now = loop_now(owner->loop);
    size_t wanted = 0;
    for (guint i = 0; i < self->sitters->len; i++)
        wanted += load_of(sitter_at(self, i)).busy + load_of(sitter_at(self, i)).waiting;
    if (wanted >= self->wanted || now - self->wanted_at > WANT_LASTS) {
        self->wanted = wanted;
        self->wanted_at = now;
    }
    size_t cap = settings_of(self)->connections;
    size_t held = count_held(self);
    held = MAX(held, self->granted);
    bool has_news = held != self->reported || MIN(wanted, cap) > self->granted;
    if (self->call || (!has_news && now - self->reported_at < HEARTBEAT))
        return;
    self->reported = held;
    self->reported_at = now;
    self->call = redis_run(owner->redis, deal,
                           (const char *[]){settings_of(self)->name, owner->node, REDIS_NUMBER(cap),
                                            REDIS_NUMBER(held), REDIS_NUMBER(self->wanted), NULL},
                           NULL, on_dealt, self);
}

static void tick(void *context)
{
    session_quota *self = context;
    bool is_away = self->redis && !redis_is_up(self->redis);
    if (is_away)
        self->settled = loop_now(self->loop) + SETTLING;
    GHashTableIter all;
    g_hash_table_iter_init(&all, self->benches);
    for (void *value; g_hash_table_iter_next(&all, NULL, &value);) {
        bench *each = value;
        /* A node that starts while Redis is away knows of no other. */
        if (is_away && !each->was_granted)
            each->granted = 1;
        share_out(each);
        if (self->redis)
            report(each);
        if (self->redis || each->sitters->len > 1 ||
            sitter_at(each, 0)->allowed < settings_of(each)->connections)
            timer_start(self->clock, TICK);
    }
}

static void free_bench(void *data)
{
    bench *self = data;
    g_clear_pointer(&self->call, redis_cancel);
    g_array_unref(self->sitters);
    g_free(self);
}

session_quota *session_quota_new(loop *loop, redis *redis, const char *node)
{
    session_quota *self = g_new(session_quota, 1);
    *self = (session_quota){.loop = loop,
                            .redis = redis,
                            .node = g_strdup(node),
                            .benches =
                                g_hash_table_new_full(g_str_hash, g_str_equal, g_free, free_bench),
                            .clock = timer_new(loop, tick, self)};
    return self;
}

void session_quota_free(session_quota *quota)
{
    g_hash_table_unref(quota->benches);
    timer_free(quota->clock);
    g_free(quota->node);
    g_free(quota);
}

void session_quota_make_way(session_quota *quota)
{
    g_autofree char *former = quota->node;
    quota->node = g_strconcat(former, " ", REDIS_NUMBER(g_get_real_time()), NULL);
    GHashTableIter all;
    g_hash_table_iter_init(&all, quota->benches);
    for (void *name, *value; g_hash_table_iter_next(&all, &name, &value);) {
        bench *each = value;
        g_clear_pointer(&each->call, redis_cancel);
        each->reported_at = 0;
        report(each);
        /* The answer counts its own seats, under the former name, as another's. */
        g_clear_pointer(&each->call, redis_cancel);
        redis_run(quota->redis, leave, (const char *[]){name, former, NULL}, NULL, NULL, NULL);
    }
}

static guint place_of(const bench *self, const source *source)
{
    guint at = 0;
    while (at < self->sitters->len && sitter_at(self, at)->source != source)
        at++;
    return at;
}

void session_quota_join(session_quota *quota, source *source)
{
    if (!source->backend->allow)
        return;
    bench *self = g_hash_table_lookup(quota->benches, source->settings->name);
    if (!self) {
        self = g_new(bench, 1);
        *self = (bench){.owner = quota, .sitters = g_array_new(false, false, sizeof(sitter))};
        g_hash_table_insert(quota->benches, g_strdup(source->settings->name), self);
    }
    guint at = place_of(self, source);
    sitter joining = at < self->sitters->len ? *sitter_at(self, at) : (sitter){.source = source};
    if (at < self->sitters->len)
        g_array_remove_index(self->sitters, at);
    g_array_append_val(self->sitters, joining);
    share_out(self);
    timer_start(quota->clock, 0);
}

void session_quota_leave(session_quota *quota, source *source)
{
    const char *name = source->settings->name;
    bench *self = source->backend->allow ? g_hash_table_lookup(quota->benches, name) : NULL;
    if (!self)
        return;
    source->backend->allow(source, 0);
    guint at = place_of(self, source);
    note_held(self, sitter_at(self, at), 0);
    g_array_remove_index(self->sitters, at);
    timer_start(quota->clock, 0);
    if (self->sitters->len > 0)
        return;
    redis_run(quota->redis, leave, (const char *[]){name, quota->node, NULL}, NULL, NULL, NULL);
    g_hash_table_remove(quota->benches, name);
}
