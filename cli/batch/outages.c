#include "cli/batch/outages.h"

#include "base/for_each.h"

/* docs/batch.md states these.  */
enum { TIMEOUTS_TO_WAIT = 4, MOST_TRIES = 3, MOST_SLOW_ROWS = 3, MOST_SEARCHES = 16 };

typedef struct {
    const source_settings *settings;
    const breaker *breaker;
    bool has_answered;
    milliseconds failing_since; /* It is 0 if the last search did not fail. */
    size_t slow_rows;           /* How many in a row have been given up after a timeout. */
    milliseconds left_out_until;
} source_watch;

struct outages {
    arena *arena;
    loop *loop;
    const database_settings *database;
    source_watch *sources;
    size_t count;
    GHashTable *selections; /* Of database_settings, by a text with a digit for each choice. */
};

outages *outages_new(searcher *searcher, const database_settings *database)
{
    arena *memory = arena_new();
    outages *self = arena_array(memory, outages, 1);
    *self = (outages){memory,
                      searcher_loop(searcher),
                      database,
                      arena_array(memory, source_watch, database->sources->len),
                      database->sources->len,
                      g_hash_table_new_full(g_str_hash, g_str_equal, NULL, database_clear)};
    for (size_t i = 0; i < self->count; i++) {
        const source_settings *each = database->sources->pdata[i];
        self->sources[i] = (source_watch){each, .breaker = searcher_breaker(searcher, each)};
    }
    return self;
}

void outages_free(outages *outages)
{
    g_hash_table_unref(outages->selections);
    arena_free(outages->arena);
}

static bool is_left_out(const outages *self, const source_watch *source)
{
    return loop_now(self->loop) < source->left_out_until;
}

const database_settings *outages_database(outages *outages, bool is_unmerged)
{
    g_autoptr(GString) key = g_string_new(NULL);
    FOR_EACH_IN (const source_watch, each, outages->sources, outages->count)
        g_string_append_c(key, is_left_out(outages, each) ? '0' : '1');
    g_string_append_c(key, is_unmerged ? '0' : '1');
    database_settings *made = g_hash_table_lookup(outages->selections, key->str);
    if (made)
        return made;

    made = arena_memdup(outages->arena, outages->database, sizeof *made);
    made->matches &= !is_unmerged;
    made->merge = is_unmerged ? MERGE_INTERLEAVE : made->merge;
    made->sources = g_ptr_array_new();
    for (size_t i = 0; i < outages->count; i++)
        if (key->str[i] == '1')
            g_ptr_array_add(made->sources, (void *)outages->sources[i].settings);
    g_hash_table_insert(outages->selections, arena_strdup(outages->arena, key->str), made);
    return made;
}

size_t outages_searches_allowed(const outages *outages)
{
    size_t most = MOST_SEARCHES;
    FOR_EACH_IN (const source_watch, each, outages->sources, outages->count)
        if (!is_left_out(outages, each) && !breaker_fault(each->breaker))
            most = MIN(most, each->settings->connections);
    return MAX(most, 1);
}

static bool has_failed_briefly(const outages *self, const source_watch *source)
{
    return source->failing_since > 0 && loop_now(self->loop) - source->failing_since <
                                            TIMEOUTS_TO_WAIT * source->settings->timeout;
}

static bool is_awaited(const outages *self, const source_watch *source)
{
    return source->has_answered && !source->settings->is_optional &&
           has_failed_briefly(self, source);
}

bool outages_is_awaiting(const outages *outages)
{
    FOR_EACH_IN (const source_watch, each, outages->sources, outages->count)
        if (is_awaited(outages, each) && breaker_health(each->breaker)->state == HEALTH_DOWN)
            return true;
    return false;
}

bool outages_must_pause(const outages *outages)
{
    FOR_EACH_IN (const source_watch, each, outages->sources, outages->count)
        if (is_awaited(outages, each) && breaker_fault(each->breaker))
            return true;
    return false;
}

/* A source may pass its breaker's trial, and yet be too slow for every row. It is left out only
 * after several such rows. */
static void note_failure(const outages *self, source_watch *source, source_state state)
{
    milliseconds now = loop_now(self->loop);
    source->failing_since = source->failing_since > 0 ? source->failing_since : now;
    if (state == SOURCE_TIMEOUT && !has_failed_briefly(self, source) &&
        !breaker_fault(source->breaker) && ++source->slow_rows >= MOST_SLOW_ROWS)
        source->left_out_until = now + TIMEOUTS_TO_WAIT * source->settings->timeout;
}

bool outages_note(outages *outages, const result_page *page, size_t tries, size_t counted_tries)
{
    bool asks_again = false;
    for (guint i = 0; i < page->reports->len; i++) {
        const source_report *report = page->reports->pdata[i];
        source_watch *source = outages->sources;
        while (source->settings != report->source)
            source++;
        if (report->state == SOURCE_OK)
            *source = (source_watch){source->settings, source->breaker, .has_answered = true};
        if (report->state <= SOURCE_UNSUPPORTED)
            continue;
        note_failure(outages, source, report->state);
        asks_again |= is_awaited(outages, source)
                          ? counted_tries < MOST_TRIES || report->state == SOURCE_SKIPPED
                          : has_failed_briefly(outages, source) && tries < MOST_TRIES &&
                                report->state != SOURCE_SKIPPED;
    }
    return asks_again;
}
