#include "gateway/cluster/set_directory.h"

/* ARGV: the key, the journal's name, the id's lifetime or 0, and the time until the key expires. */
static const char put_script[] =
    "redis.call('SET', " REDIS_PREFIX " .. 'key:' .. ARGV[1], ARGV[2] .. ' ' .. ARGV[3],\n"
    "           'PX', ARGV[4])";

static const char remove_script[] = "redis.call('DEL', " REDIS_PREFIX " .. 'key:' .. ARGV[1])";

/* ARGV: the client's query, the journal's name, the fingerprint, the idle time, and the key that is
 * put if the client has been served from two different lists. */
static const char note_page_script[] =
    "local key = " REDIS_PREFIX " .. 'served:' .. ARGV[1]\n"
    "local name, fingerprint = string.match(redis.call('GET', key) or '', '(%w+) (%w+)')\n"
    "if name and name ~= ARGV[2] and fingerprint ~= ARGV[3] then\n"
    "  redis.call('SET', " REDIS_PREFIX " .. 'key:' .. ARGV[5], ARGV[2] .. ' 0',\n"
    "             'PX', redis.call('PTTL', key) + 1)\n"
    "end\n"
    "redis.call('SET', key, ARGV[2] .. ' ' .. ARGV[3], 'PX', ARGV[4])";

/* For each key in ARGV, it returns the values below. They are empty if the key leads nowhere. */
static const char look_up_script[] =
    "local reply = {}\n"
    "for i, each in ipairs(ARGV) do\n"
    "  local key = " REDIS_PREFIX " .. 'key:' .. each\n"
    "  local name, lifetime = string.match(redis.call('GET', key) or '', '(%w+) (%d+)')\n"
    "  local header = name and redis.call('LINDEX', " REDIS_PREFIX " .. 'set:' .. name, 0)\n"
    "  if header and lifetime ~= '0' then redis.call('PEXPIRE', key, lifetime) end\n"
    "  reply[3 * i - 2], reply[3 * i - 1], reply[3 * i] = name or '', lifetime or '', header or "
    "''\n"
    "end\n"
    "return reply";

enum { NAME_VALUE, LIFETIME_VALUE, HEADER_VALUE, VALUES_PER_KEY };

/* Redis gets only a key's digest, because a client may send an id of any length. */
static char *digest_of(const char *key)
{
    return g_compute_checksum_for_string(G_CHECKSUM_SHA256, key, -1);
}

static bool can_be_joined(const journal *journal)
{
    return journal && !journal_is_detached(journal);
}

void set_directory_remove(redis *redis, const char *key)
{
    if (!redis_is_up(redis))
        return;
    g_autofree char *digest = digest_of(key);
    redis_run(redis, remove_script, (const char *[]){digest, NULL}, NULL, NULL, NULL);
}

void set_directory_put(redis *redis, const char *key, const journal *journal, milliseconds idle,
                       milliseconds id_lifetime)
{
    if (!redis_is_up(redis) || !can_be_joined(journal)) {
        set_directory_remove(redis, key);
        return;
    }
    g_autofree char *digest = digest_of(key);
    redis_run(redis, put_script,
              (const char *[]){digest, journal_name(journal), REDIS_NUMBER(id_lifetime),
                               REDIS_NUMBER(id_lifetime > 0 ? id_lifetime : idle), NULL},
              NULL, NULL, NULL);
}

void set_directory_note_page(redis *redis, const journal *journal, const char *client_query,
                             const char *fingerprint, const char *mixed_key, milliseconds idle)
{
    if (!redis_is_up(redis) || !can_be_joined(journal))
        return;
    g_autofree char *digest = digest_of(mixed_key);
    redis_run(redis, note_page_script,
              (const char *[]){client_query, journal_name(journal), fingerprint, REDIS_NUMBER(idle),
                               digest, NULL},
              NULL, NULL, NULL);
}

redis_call *set_directory_look_up(redis *redis, const GPtrArray *keys, redis_fn *done,
                                  void *context)
{
    g_auto(GStrv) digests = g_new0(char *, keys->len + 1);
    for (guint i = 0; i < keys->len; i++)
        digests[i] = digest_of(keys->pdata[i]);
    return redis_run(redis, look_up_script, (const char *const *)digests, NULL, done, context);
}

bool set_directory_result(const GPtrArray *values, size_t index, shared_set *found)
{
    size_t at = VALUES_PER_KEY * index;
    if (!values || at + VALUES_PER_KEY > values->len)
        return false;
    found->journal_name = redis_text(values, at + NAME_VALUE);
    found->id_lifetime = redis_number(values, at + LIFETIME_VALUE);
    return journal_read_header(values->pdata[at + HEADER_VALUE], &found->header, &found->age);
}
