#include "gateway/search/fetching/source_searches.h"

/* See source_searches_renew(). */
enum { GRACE_DIVISOR = 4, LEAST_GRACE = 500 };

/* ---- What they have given ---- */

bool source_searches_any_fetching(const GPtrArray *sources)
{
    for (guint i = 0; i < sources->len; i++)
        if (source_search_is_fetching(source_search_at(sources, i)))
            return true;
    return false;
}

void source_searches_forget_incoming(const GPtrArray *sources)
{
    for (guint i = 0; i < sources->len; i++)
        incoming_forget(&source_search_at(sources, i)->incoming);
}

void source_searches_report(const GPtrArray *sources, GPtrArray *reports)
{
    for (guint i = 0; i < sources->len; i++)
        g_ptr_array_add(reports, &source_search_at(sources, i)->report);
}

guint source_searches_count_with_hits(const GPtrArray *sources)
{
    guint count = 0;
    for (guint i = 0; i < sources->len; i++) {
        const source_search *each = source_search_at(sources, i);
        count += !each->report.problem && each->fetch.first_hits > 0;
    }
    return count;
}

size_t source_searches_count_unseen(const GPtrArray *sources)
{
    size_t count = 0;
    for (guint i = 0; i < sources->len; i++) {
        const source_search *each = source_search_at(sources, i);
        size_t remaining = source_search_remaining(each);
        count += remaining - MIN(each->ahead->len, remaining);
    }
    return count;
}

bool source_searches_may_omit(const GPtrArray *sources)
{
    for (guint i = 0; i < sources->len; i++)
        if (source_search_at(sources, i)->fetch.may_omit)
            return true;
    return false;
}

bool source_searches_have_faults(const GPtrArray *sources)
{
    for (guint i = 0; i < sources->len; i++)
        if (source_search_at(sources, i)->report.state > SOURCE_UNSUPPORTED)
            return true;
    return false;
}

size_t source_searches_memory(const GPtrArray *sources)
{
    size_t memory = 0;
    for (guint i = 0; i < sources->len; i++)
        memory += source_search_memory(source_search_at(sources, i));
    return memory;
}

char *source_searches_fingerprint(const GPtrArray *sources, size_t records)
{
    g_autoptr(GChecksum) sum = g_checksum_new(G_CHECKSUM_MD5);
    for (guint i = 0; i < sources->len; i++) {
        const source_search *each = source_search_at(sources, i);
        size_t facts[] = {each->fetch.first_hits,
                          each->report.changed,
                          each->report.problem ? each->taken + 1 : 0,
                          each->listed_early,
                          each->fetch.refusals,
                          each->fetch.plan.lacking};
        g_checksum_update(sum, (const guchar *)facts, sizeof facts);
        for (size_t position = 1; position <= records; position++) {
            const record_key *key = key_table_at(each->keys, position);
            if (key)
                g_checksum_update(sum, (const guchar *)key, sizeof *key);
        }
    }
    return g_strdup(g_checksum_get_string(sum));
}

/* ---- Their time ---- */

static void renew_timeout(source_search *self, milliseconds shorter)
{
    time_budget *time = &self->time;
    milliseconds own = self->report.source->timeout;
    time->left = time->timeout = shorter > 0 ? MIN(own, shorter) : own;
    /* A pending call keeps its deadline. It will be charged for all its time, so the part that it
     * has spent on earlier requests is added here. */
    if (self->stage != STAGE_IDLE && self->stage < STAGE_PARSING)
        time->left += loop_now(self->owner->loop) - time->counted_until;
}

void source_searches_renew(const GPtrArray *sources, milliseconds shorter)
{
    milliseconds longest = 0;
    for (guint i = 0; i < sources->len; i++) {
        source_search *each = source_search_at(sources, i);
        renew_timeout(each, shorter);
        longest = MAX(longest, each->time.timeout);
    }
    for (guint i = 0; i < sources->len; i++) {
        source_search *each = source_search_at(sources, i);
        each->time.grace = MAX(longest / GRACE_DIVISOR, LEAST_GRACE);
        each->time.request_deadline = loop_now(each->owner->loop) + longest + each->time.grace;
    }
}

void source_searches_grant_grace(const GPtrArray *sources)
{
    for (guint i = 0; i < sources->len; i++) {
        source_search *each = source_search_at(sources, i);
        each->time.request_deadline =
            MAX(each->time.request_deadline, loop_now(each->owner->loop) + each->time.grace);
    }
}

void source_searches_postpone(const GPtrArray *sources, milliseconds time)
{
    for (guint i = 0; i < sources->len; i++)
        source_search_at(sources, i)->time.request_deadline += time;
}
