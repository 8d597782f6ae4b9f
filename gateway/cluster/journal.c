#include "gateway/cluster/journal.h"

#include "base/secret.h"

#include <string.h>

/* ARGV: the journal's name, how many of its items the node has, the idle time, the most bytes for
 * all journals, the caller who began it, and perhaps a new item.
 *
 * It returns "lost" if Redis no longer has the items that the node has. Otherwise it returns "kept"
 * and up to about 1 MB of the items that the node lacks. The new item is appended only if the node
 * lacks none.
 *
 * `sets` orders all journals by their last use, and `sets:CALLER` orders those of one caller. When
 * they take too much memory, a caller who has over a quarter of it loses its oldest journal. If
 * there is no such caller, the oldest of all is dropped. */
static const char offer_script[] =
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
    "    redis.call('ZRANGE', sets .. ':' .. top[1], 0, 0)[1] or\n"
    "    redis.call('ZRANGE', sets, 0, 0)[1]\n"
    "  if not set then redis.call('DEL', sizes, callers) return 0 end\n"
    "  local caller = redis.call('HGET', sizes, 'of:' .. set) or ''\n"
    "  local total = count(set, caller, 0 - (redis.call('HGET', sizes, set) or 0))\n"
    "  for _, owner in ipairs({caller, top[1]}) do\n"
    "    redis.call('ZREM', sets .. ':' .. owner, set)\n"
    "  end\n"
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
    "for _, each in ipairs({sets, own}) do\n"
    "  redis.call('ZADD', each, now[1] * 1000000 + now[2], key)\n"
    "end\n"
    "if ARGV[6] and length == known then\n"
    "  redis.call('RPUSH', key, ARGV[6])\n"
    "  local total = count(key, caller, #ARGV[6] + 500)\n"
    "  while total > most do total = drop_oldest() end\n"
    "end\n"
    "for _, each in ipairs({key, sets, own, sizes, callers}) do\n"
    "  redis.call('PEXPIRE', each, ARGV[3])\n"
    "end\n"
    "return reply";

/* The first item of a journal's list. */
typedef struct {
    sort_order order;
    milliseconds began; /* by the wall clock, which the nodes share */
    char texts[];       /* the scope and the query, each ended by NUL */
} stored_header;

/* Redis would keep every other request waiting while it received a larger entry. */
enum { LARGEST_ENTRY = 32 * 1024 * 1024 };

struct journal {
    redis *redis;
    const config_limits *limits;
    char name[SECRET_SIZE];
    size_t items_known; /* the header, and the entries that this node has written or read */
    bool is_detached;

    redis_call *call; /* the pending offer, or NULL */
    bool call_has_entry;
    journal_fn *done;
    void *context;
};

static milliseconds wall_clock(void)
{
    return g_get_real_time() / G_TIME_SPAN_MILLISECOND;
}

static GBytes *write_header(const journal_header *header)
{
    size_t size = sizeof(stored_header) + strlen(header->scope) + strlen(header->query_text) + 2;
    stored_header *stored = g_malloc0(size);
    stored->order = header->order;
    stored->began = wall_clock();
    g_stpcpy(g_stpcpy(stored->texts, header->scope) + 1, header->query_text);
    return g_bytes_new_take(stored, size);
}

bool journal_read_header(GBytes *item, journal_header *header, milliseconds *age)
{
    gsize size;
    const stored_header *stored = g_bytes_get_data(item, &size);
    if (size <= sizeof *stored || strlen(stored->texts) + 1 >= size - sizeof *stored)
        return false;
    *header = (journal_header){stored->texts, strchr(stored->texts, '\0') + 1, stored->order};
    *age = wall_clock() - stored->began;
    return true;
}

static redis_call *send_offer(journal *self, size_t items_known, const char *caller, GBytes *item,
                              redis_fn *done)
{
    return redis_run(self->redis, offer_script,
                     (const char *[]){self->name, REDIS_NUMBER(items_known),
                                      REDIS_NUMBER(self->limits->result_idle),
                                      REDIS_NUMBER(self->limits->result_memory), caller, NULL},
                     item, done, self);
}

journal *journal_join(redis *redis, const config_limits *limits, const char *name)
{
    journal *self = g_new(journal, 1);
    *self = (journal){.redis = redis, .limits = limits, .items_known = 1};
    g_strlcpy(self->name, name, sizeof self->name);
    return self;
}

journal *journal_begin(redis *redis, const config_limits *limits, const journal_header *header,
                       const char *caller)
{
    if (!redis_is_up(redis))
        return NULL;
    journal *self = journal_join(redis, limits, "");
    secret_make(self->name, 's');
    g_autoptr(GBytes) item = write_header(header);
    /* A caller's name may identify a person, so Redis gets only its digest. */
    g_autofree char *owner = g_compute_checksum_for_string(G_CHECKSUM_SHA256, caller, -1);
    send_offer(self, 0, owner, item, NULL);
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

bool journal_is_detached(const journal *journal)
{
    return journal->is_detached;
}

static void on_answer(void *context, const GPtrArray *values)
{
    journal *self = context;
    self->call = NULL;
    g_autoptr(GPtrArray) missed = g_ptr_array_new();
    for (guint i = 1; values && i < values->len; i++)
        g_ptr_array_add(missed, values->pdata[i]);
    /* If Redis went away during the call, nobody knows whether it kept the entry. */
    self->is_detached = values ? !g_str_equal(redis_text(values, 0), "kept") : self->call_has_entry;
    self->items_known += missed->len > 0 ? missed->len : self->call_has_entry;
    self->done(self->context, missed);
}

bool journal_offer(journal *journal, GBytes *entry, journal_fn *done, void *context)
{
    journal->is_detached |= entry && g_bytes_get_size(entry) > LARGEST_ENTRY;
    if (journal->is_detached)
        return false;
    journal->call_has_entry = entry;
    journal->done = done;
    journal->context = context;
    journal->call = send_offer(journal, journal->items_known, "", entry, on_answer);
    journal->is_detached = entry && !journal->call;
    return journal->call;
}
