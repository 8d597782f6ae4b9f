#include "gateway/cluster/session_quota.h"

/* Times, in milliseconds. */
enum {
    TICK = 40,
    CLOSING_TIME = 60, /* a target needs a moment to notice that a session has been closed */
    HEARTBEAT = 200,   /* a node reports at least this often */
    PEAK_LASTS = 400,  /* a node goes on asking for the most that it has needed in this time */
    /* After Redis comes back, no node takes more sessions until all have had this long to report
     * the ones that they hold. */
    SETTLING_TIME = 2500,
};

/* ARGV: the source's name, the node's name, the limit, the sessions that the node holds, and those
 * that it wants. It returns how many the node may have. A node that has been silent for 5 s loses
 * its sessions.
 *
 * First each node gets one session, if there are enough for that. Then the nodes that want more get
 * one each in turn, and then what is left is spread evenly. If there are fewer sessions than nodes,
 * another node comes first every second. A node is never granted what another still holds.
 *
 * The key's name is the one that version 0.1.0 uses, so that the limit holds during an upgrade. */
static const char grant_script[] =
    "local key, me, cap = " REDIS_PREFIX " .. 'seats:' .. ARGV[1], ARGV[2], tonumber(ARGV[3])\n"
    "local now = tonumber(redis.call('TIME')[1])\n"
    "local nodes, taken = {{name = me, want = tonumber(ARGV[5]), share = 0}}, 0\n"
    "local mine, all = nodes[1], redis.call('HGETALL', key)\n"
    "for i = 1, #all, 2 do\n"
    "  local held, want, seen = string.match(all[i + 1], '(%d+) (%d+) (%d+)')\n"
    "  if now - seen > 5 then\n"
    "    redis.call('HDEL', key, all[i])\n"
    "  elseif all[i] ~= me then\n"
    "    taken = taken + held\n"
    "    nodes[#nodes + 1] = {name = all[i], want = tonumber(want), share = 0}\n"
    "  end\n"
    "end\n"
    "table.sort(nodes, function(a, b) return a.name < b.name end)\n"
    "local left = cap\n"
    "local function hand_out(first, needs)\n"
    "  repeat\n"
    "    local before = left\n"
    "    for i = 1, #nodes do\n"
    "      local node = nodes[(first + i) % #nodes + 1]\n"
    "      if left > 0 and needs(node) then node.share, left = node.share + 1, left - 1 end\n"
    "    end\n"
    "  until left == before\n"
    "end\n"
    "hand_out(0, function(node) return node.share == 0 and cap >= #nodes end)\n"
    "hand_out(cap < #nodes and now or 0, function(node) return node.share < node.want end)\n"
    "hand_out(0, function(node) return node.share < math.floor(cap / #nodes) end)\n"
    "hand_out(0, function(node) return true end)\n"
    "local share = math.max(math.min(mine.share, cap - taken), 0)\n"
    "local held = math.max(share, tonumber(ARGV[4]))\n"
    "redis.call('HSET', key, me, held .. ' ' .. mine.want .. ' ' .. now)\n"
    "redis.call('EXPIRE', key, 60)\n"
    "return {share}";

static const char leave_script[] =
    "redis.call('HDEL', " REDIS_PREFIX " .. 'seats:' .. ARGV[1], ARGV[2])";

struct session_quota {
    loop *loop;
    redis *redis;
    char *node;
    GHashTable *targets; /* of target_quota, by the name of the source */
    timer *clock;
    milliseconds settled_at; /* see SETTLING_TIME */
};

/* One open source that has sessions at a target. */
typedef struct {
    source *source;
    size_t allowed;
    size_t was_held; /* when it was last looked at */
} quota_member;

/* This node's sessions at one target. */
typedef struct {
    session_quota *owner;
    GArray *members; /* of quota_member; the newest is last */

    size_t closing; /* sessions that were just given up, and count as held until `closed_at` */
    milliseconds closed_at;
    size_t granted; /* by Redis */
    bool was_granted;
    size_t wanted; /* see PEAK_LASTS */
    milliseconds wanted_at;
    size_t reported; /* what Redis was last told that this node holds */
    milliseconds reported_at;
    redis_call *call; /* the pending report, or NULL */
} target_quota;

static quota_member *member_at(const target_quota *self, guint i)
{
    return &g_array_index(self->members, quota_member, i);
}

static const source_settings *settings_of(const target_quota *self)
{
    return member_at(self, self->members->len - 1)->source->settings;
}

static source_usage load_of(const quota_member *each)
{
    return each->source->backend->usage(each->source);
}

/* A member may still have more sessions open than it is now allowed. */
static size_t held_by(const quota_member *each)
{
    size_t open = load_of(each).open;
    return MAX(each->allowed, open);
}

static size_t count_held(const target_quota *self)
{
    size_t held = loop_now(self->owner->loop) < self->closed_at ? self->closing : 0;
    for (guint i = 0; i < self->members->len; i++)
        held += held_by(member_at(self, i));
    return held;
}

static void note_held(target_quota *self, quota_member *each, size_t held)
{
    milliseconds now = loop_now(self->owner->loop);
    if (held < each->was_held) {
        self->closing = (now < self->closed_at ? self->closing : 0) + each->was_held - held;
        self->closed_at = now + CLOSING_TIME;
    }
    each->was_held = held;
}

/* Divides the node's sessions among the members. Older members have only their last requests to
 * finish, so they get what those need first, and the newest gets the rest. */
static void share_out(target_quota *self)
{
    size_t cap = settings_of(self)->connections;
    size_t all = self->owner->redis ? MIN(self->granted, cap) : cap;
    size_t left = all;
    for (guint i = 0; i < self->members->len; i++) {
        quota_member *each = member_at(self, i);
        source_usage load = load_of(each);
        size_t due = i + 1 < self->members->len ? MIN(load.busy + load.waiting, left) : left;
        size_t others = count_held(self) - held_by(each);
        left -= due;
        size_t room = all - MIN(others, all);
        each->allowed = MIN(due, MAX(each->allowed, room));
        each->source->backend->set_session_cap(each->source, each->allowed);
        note_held(self, each, held_by(each));
    }
}

static void on_granted(void *context, const GPtrArray *values)
{
    target_quota *self = context;
    self->call = NULL;
    if (!values)
        return;
    size_t granted = (size_t)redis_number(values, 0);
    bool is_settled = loop_now(self->owner->loop) >= self->owner->settled_at;
    self->granted = is_settled ? granted : MIN(granted, self->granted);
    self->was_granted = true;
    share_out(self);
}

static void report_to_redis(target_quota *self)
{
    const session_quota *owner = self->owner;
    milliseconds now = loop_now(owner->loop);
    size_t wanted = 0;
    for (guint i = 0; i < self->members->len; i++)
        wanted += load_of(member_at(self, i)).busy + load_of(member_at(self, i)).waiting;
    if (wanted >= self->wanted || now - self->wanted_at > PEAK_LASTS) {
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
    self->call = redis_run(owner->redis, grant_script,
                           (const char *[]){settings_of(self)->name, owner->node, REDIS_NUMBER(cap),
                                            REDIS_NUMBER(held), REDIS_NUMBER(self->wanted), NULL},
                           NULL, on_granted, self);
}

static void tick(void *context)
{
    session_quota *self = context;
    bool is_away = self->redis && !redis_is_up(self->redis);
    if (is_away)
        self->settled_at = loop_now(self->loop) + SETTLING_TIME;
    GHashTableIter all;
    g_hash_table_iter_init(&all, self->targets);
    for (void *value; g_hash_table_iter_next(&all, NULL, &value);) {
        target_quota *each = value;
        /* A node that starts while Redis is away knows nothing of the others, and takes one. */
        if (is_away && !each->was_granted)
            each->granted = 1;
        share_out(each);
        if (self->redis)
            report_to_redis(each);
        if (self->redis || each->members->len > 1 ||
            member_at(each, 0)->allowed < settings_of(each)->connections)
            timer_start(self->clock, TICK);
    }
}

static void free_target(void *data)
{
    target_quota *self = data;
    g_clear_pointer(&self->call, redis_cancel);
    g_array_unref(self->members);
    g_free(self);
}

session_quota *session_quota_new(loop *loop, redis *redis, const char *node)
{
    session_quota *self = g_new(session_quota, 1);
    *self = (session_quota){.loop = loop,
                            .redis = redis,
                            .node = g_strdup(node),
                            .targets =
                                g_hash_table_new_full(g_str_hash, g_str_equal, g_free, free_target),
                            .clock = timer_new(loop, tick, self)};
    return self;
}

void session_quota_free(session_quota *quota)
{
    g_hash_table_unref(quota->targets);
    timer_free(quota->clock);
    g_free(quota->node);
    g_free(quota);
}

void session_quota_release_name(session_quota *quota)
{
    g_autofree char *former = quota->node;
    quota->node = g_strconcat(former, " ", REDIS_NUMBER(g_get_real_time()), NULL);
    GHashTableIter all;
    g_hash_table_iter_init(&all, quota->targets);
    for (void *name, *value; g_hash_table_iter_next(&all, &name, &value);) {
        target_quota *each = value;
        g_clear_pointer(&each->call, redis_cancel);
        each->reported_at = 0;
        report_to_redis(each);
        /* Ignore the answer: it counts the sessions under the former name as another node's. */
        g_clear_pointer(&each->call, redis_cancel);
        redis_run(quota->redis, leave_script, (const char *[]){name, former, NULL}, NULL, NULL,
                  NULL);
    }
}

/* Returns the number of members if the source is not one of them. */
static guint index_of(const target_quota *self, const source *source)
{
    guint at = 0;
    while (at < self->members->len && member_at(self, at)->source != source)
        at++;
    return at;
}

void session_quota_join(session_quota *quota, source *source)
{
    if (!source->backend->set_session_cap)
        return;
    target_quota *self = g_hash_table_lookup(quota->targets, source->settings->name);
    if (!self) {
        self = g_new(target_quota, 1);
        *self = (target_quota){.owner = quota,
                               .members = g_array_new(false, false, sizeof(quota_member))};
        g_hash_table_insert(quota->targets, g_strdup(source->settings->name), self);
    }
    guint at = index_of(self, source);
    quota_member joining =
        at < self->members->len ? *member_at(self, at) : (quota_member){.source = source};
    if (at < self->members->len)
        g_array_remove_index(self->members, at);
    g_array_append_val(self->members, joining);
    share_out(self);
    timer_start(quota->clock, 0);
}

void session_quota_leave(session_quota *quota, source *source)
{
    const char *name = source->settings->name;
    target_quota *self =
        source->backend->set_session_cap ? g_hash_table_lookup(quota->targets, name) : NULL;
    if (!self)
        return;
    source->backend->set_session_cap(source, 0);
    guint at = index_of(self, source);
    note_held(self, member_at(self, at), 0);
    g_array_remove_index(self->members, at);
    timer_start(quota->clock, 0);
    if (self->members->len > 0)
        return;
    redis_run(quota->redis, leave_script, (const char *[]){name, quota->node, NULL}, NULL, NULL,
              NULL);
    g_hash_table_remove(quota->targets, name);
}
