#include "gateway/cluster/journal.h"

#include "base/secret.h"

#include <string.h>

/* ARGV: name, steps known, idle time, most bytes for all sets, the caller who began it, and perhaps
 * a step. It gives "lost", or else "kept" and up to about 1 MiB of the steps that were not known.
 *
 * `sets` orders all sets by their last use, and `sets:CALLER` those of one caller. When they take
 * too much, the oldest goes, but first that of a caller who has over a quarter. */
static const char offer[] =
    "local prefix, most = " REDIS_PREFIX ", tonumber(ARGV[4])\n"
    "local sets, sizes, callers = prefix .. 'sets', prefix .. 'sizes', prefix .. 'callers'\n"
    "local key, known = prefix .. 'set:' .. ARGV[1], tonumber(ARGV[2])\n"
    "local function count(set, caller, bytes)\n"
    "  redis.call('HINCRBY', sizes, set, bytes)\n"
    "  if tonumber(redis.call('ZINCRBY', callers, bytes, caller)) <= 0 then\n"
    "    redis.call('ZREM', callers, caller)\n"
    "  end\n"
    "  return redis.call('HINCRBY', sizes, 'all', bytes)\n"
    "end\n"
    "local function drop_oldest()\n"
    "  local top = redis.call('ZRANGE', callers, -1, -1, 'WITHSCORES')\n"
    "  local set = top[1] and tonumber(top[2]) > most / 4 and\n"
    "    redis.call('ZRANGE', sets .. ':' .. top[1], 0, 0)[1] or redis.call('ZRANGE', sets, 0, "
    "0)[1]\n"
    "  if not set then redis.call('DEL', sizes, callers) return 0 end\n"
    "  local caller = redis.call('HGET', sizes, 'of:' .. set) or ''\n"
    "  local total = count(set, caller, 0 - (redis.call('HGET', sizes, set) or 0))\n"
    "  for _, owner in ipairs({caller, top[1]}) do redis.call('ZREM', sets .. ':' .. owner, set) "
    "end\n"
    "  redis.call('ZREM', sets, set)\n"
    "  redis.call('HDEL', sizes, set, 'of:' .. set)\n"
    "  redis.call('DEL', set)\n"
    "  return total\n"
    "end\n"
    "local length, reply, size = redis.call('LLEN', key), {'kept'}, 0\n"
    "if length < known then return {'lost'} end\n"
    "while known + #reply <= length and size < 1000000 do\n"
    "  reply[#reply + 1] = redis.call('LINDEX', key, known + #reply - 1)\n"
    "  size = size + #reply[#reply]\n"
    "end\n"
    "redis.call('HSETNX', sizes, 'of:' .. key, ARGV[5])\n"
    "local caller, now = redis.call('HGET', sizes, 'of:' .. key), redis.call('TIME')\n"
    "local own = sets .. ':' .. caller\n"
    "for _, each in ipairs({sets, own}) do redis.call('ZADD', each, now[1] * 1000000 + now[2], "
    "key) end\n"
    "if ARGV[6] and length == known then\n"
    "  redis.call('RPUSH', key, ARGV[6])\n"
    "  local total = count(key, caller, #ARGV[6] + 500)\n"
    "  while total > most do total = drop_oldest() end\n"
    "end\n"
    "for _, each in ipairs({key, sets, own, sizes, callers}) do redis.call('PEXPIRE', each, "
    "ARGV[3]) end\n"
    "return reply";

/* ARGV: key, name, an id's lifetime, and how long the claim lasts. */
static const char claim[] = "local key = " REDIS_PREFIX " .. 'claim:' .. ARGV[1]\n"
                            "if ARGV[2] == '' then return redis.call('DEL', key) end\n"
                            "redis.call('SET', key, ARGV[2] .. ' ' .. ARGV[3], 'PX', ARGV[4])";

/* ARGV: reader, name, fingerprint, idle time, and the key of the claim for a mixed reading. */
static const char note_reader[] =
    "local key = " REDIS_PREFIX " .. 'reader:' .. ARGV[1]\n"
    "local name, print = string.match(redis.call('GET', key) or '', '(%w+) (%w+)')\n"
    "if name and name ~= ARGV[2] and print ~= ARGV[3] then\n"
    "  redis.call('SET', " REDIS_PREFIX " .. 'claim:' .. ARGV[5], ARGV[2] .. ' 0',\n"
    "             'PX', redis.call('PTTL', key) + 1)\n"
    "end\n"
    "redis.call('SET', key, ARGV[2] .. ' ' .. ARGV[3], 'PX', ARGV[4])";

/* For each key in ARGV, it gives a name, a lifetime and a title page; or three empty texts. */
static const char look_up[] =
    "local reply = {}\n"
    "for i, each in ipairs(ARGV) do\n"
    "  local key = " REDIS_PREFIX " .. 'claim:' .. each\n"
    "  local name, lifetime = string.match(redis.call('GET', key) or '', '(%w+) (%d+)')\n"
    "  local title = name and redis.call('LINDEX', " REDIS_PREFIX " .. 'set:' .. name, 0)\n"
    "  if title and lifetime ~= '0' then redis.call('PEXPIRE', key, lifetime) end\n"
    "  reply[3 * i - 2], reply[3 * i - 1], reply[3 * i] = name or '', lifetime or '', title or ''\n"
    "end\n"
    "return reply";

/* What stands before the steps. The query's text follows it. */
typedef struct {
    char scope[SCOPE_SIZE];
    sort_order order;
    milliseconds began; /* by the calendar's clock */
} title_page;

/* Redis would keep every other request waiting while it took a larger step. */
enum { LARGEST_STEP = 32 * 1024 * 1024 };

struct journal {
    redis *redis;
    const config_limits *limits;
    char name[SECRET_SIZE];
    size_t known;
    bool is_alone; /* it has taken a step that the others have not been told of */
    bool is_offering;
    redis_call *call;
    journal_fn *done;
    void *context;
};

/* Keys may be long, and they and callers name readers. */
static char *digest_of(const char *key)
{
    return g_compute_checksum_for_string(G_CHECKSUM_SHA256, key, -1);
}

static milliseconds calendar_now(void)
{
    return g_get_real_time() / G_TIME_SPAN_MILLISECOND;
}

static redis_call *send_offer(journal *self, size_t known, const char *caller, GBytes *step,
                              redis_fn *done)
{
    return redis_run(self->redis, offer,
                     (const char *[]){self->name, REDIS_NUMBER(known),
                                      REDIS_NUMBER(self->limits->result_idle),
                                      REDIS_NUMBER(self->limits->result_memory), caller, NULL},
                     step, done, self);
}

journal *journal_join(redis *redis, const config_limits *limits, const char *name)
{
    journal *self = g_new(journal, 1);
    *self = (journal){.redis = redis, .limits = limits, .known = 1};
    g_strlcpy(self->name, name, sizeof self->name);
    return self;
}

journal *journal_begin(redis *redis, const config_limits *limits, const search_plan *plan,
                       const char *caller)
{
    if (!redis_is_up(redis))
        return NULL;
    journal *self = journal_join(redis, limits, "");
    secret_make(self->name, 's');
    size_t size = sizeof(title_page) + strlen(plan->query_text);
    title_page *title = g_malloc0(size + 1);
    g_strlcpy(title->scope, plan->scope, sizeof title->scope);
    title->order = plan->asked.order;
    title->began = calendar_now();
    g_stpcpy((char *)(title + 1), plan->query_text);
    g_autoptr(GBytes) bytes = g_bytes_new_take(title, size);
    g_autofree char *owner = digest_of(caller);
    send_offer(self, 0, owner, bytes, NULL);
    return self;
}

void journal_free(journal *journal)
{
    g_clear_pointer(&journal->call, redis_cancel);
    g_free(journal);
}

const char *journal_name(const journal *journal)
{
    return journal->name;
}

static void on_answer(void *context, const GPtrArray *values)
{
    journal *self = context;
    self->call = NULL;
    g_autoptr(GPtrArray) missed = g_ptr_array_new();
    for (guint i = 1; values && i < values->len; i++)
        g_ptr_array_add(missed, values->pdata[i]);
    self->is_alone = values ? !g_str_equal(redis_text(values, 0), "kept") : self->is_offering;
    self->known += missed->len > 0 ? missed->len : self->is_offering;
    self->done(self->context, missed);
}

bool journal_offer(journal *journal, GBytes *step, journal_fn *done, void *context)
{
    journal->is_alone |= step && g_bytes_get_size(step) > LARGEST_STEP;
    journal->is_offering = step;
    journal->done = done;
    journal->context = context;
    journal->call =
        journal->is_alone ? NULL : send_offer(journal, journal->known, "", step, on_answer);
    journal->is_alone |= step && !journal->call;
    return journal->call;
}

void journal_claim(redis *redis, const journal *journal, const char *key, milliseconds lifetime)
{
    if (!redis_is_up(redis))
        return;
    g_autofree char *digest = digest_of(key);
    milliseconds lasts = lifetime > 0 || !journal ? lifetime : journal->limits->result_idle;
    redis_run(redis, claim,
              (const char *[]){digest, journal && !journal->is_alone ? journal->name : "",
                               REDIS_NUMBER(lifetime), REDIS_NUMBER(lasts), NULL},
              NULL, NULL, NULL);
}

void journal_note_reader(const journal *journal, const char *reader, const char *fingerprint,
                         const char *mixed_key)
{
    if (journal->is_alone || !redis_is_up(journal->redis))
        return;
    g_autofree char *digest = digest_of(mixed_key);
    redis_run(journal->redis, note_reader,
              (const char *[]){reader, journal->name, fingerprint,
                               REDIS_NUMBER(journal->limits->result_idle), digest, NULL},
              NULL, NULL, NULL);
}

redis_call *journal_look_up(redis *redis, const GPtrArray *keys, redis_fn *done, void *context)
{
    g_auto(GStrv) digests = g_new0(char *, keys->len + 1);
    for (guint i = 0; i < keys->len; i++)
        digests[i] = digest_of(keys->pdata[i]);
    return redis_run(redis, look_up, (const char *const *)digests, NULL, done, context);
}

bool journal_claim_at(const GPtrArray *values, size_t index, shared_claim *claim)
{
    size_t at = 3 * index;
    if (!values || at + 2 >= values->len ||
        g_bytes_get_size(values->pdata[at + 2]) < sizeof(title_page))
        return false;
    const title_page *title = g_bytes_get_data(values->pdata[at + 2], NULL);
    *claim = (shared_claim){.name = redis_text(values, at),
                            .lifetime = redis_number(values, at + 1),
                            .age = calendar_now() - title->began,
                            .scope = title->scope,
                            .query_text = (const char *)(title + 1),
                            .order = title->order};
    return true;
}
