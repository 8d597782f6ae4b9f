#include "ingest/harvest/move.h"

#include "base/io/log.h"
#include "base/text/text.h"

enum { STORED_SAMPLE = 1000, PAGE_SAMPLE = 100, ENOUGH_RECORDS = 5, FEW_RECORDS = 100 };

/* Titles such as "Editorial" and "Notes on contributors" are in every journal, so a short title
 * proves nothing, unless both records have a creator. But no two journals share 25 different short
 * titles by chance. The length is in bytes. */
enum { SHORTEST_DISTINCTIVE_TITLE = 25, ENOUGH_SHORT_TITLES = 25 };

/* The starts of an identifier that may change in a move. */
static const char *const prefix_patterns[] = {
    "^",                 /* The identifiers have stayed the same. */
    "^oai:[^:]*:",       /* The host in an OAI identifier. */
    "^oai:[^:]*:[^/]*/", /* That host with a store's name or a handle's prefix. */
    "^https?://[^/]*/",  /* The host in a link. */
};

typedef struct {
    const harvest_context *harvest;
    arena *arena;
    const harvest_state *former;
    GArray *old_records; /* A sample of the former harvest's records, as store_item. */
    GArray *new_records; /* A sample of the page's records, as store_item. */
} move_candidate;

typedef struct {
    /* `same` and `short_titles` are sets of titles, so that many records called "Photograph" count
     * as one. */
    GHashTable *same;         /* The records match, and are distinctive. */
    GHashTable *short_titles; /* The records have the same bytes, but are not distinctive. */
    size_t agreeing;
    size_t different;
} move_evidence;

static bool are_distinctive(const store_item *a, const store_item *b)
{
    const char *title = a->filing.values[FILE_BY_TITLE];
    return title && (strlen(title) >= SHORTEST_DISTINCTIVE_TITLE ||
                     (a->filing.values[FILE_BY_CREATOR] && b->filing.values[FILE_BY_CREATOR]));
}

static void add_evidence(move_evidence *found, arena *arena, const store_item *a,
                         const store_item *b)
{
    if (!store_items_match(a, b)) {
        found->different++;
        return;
    }
    const char *title = a->filing.values[FILE_BY_TITLE];
    const char *name = title ? title : arena_printf(arena, "%" G_GINT64_FORMAT, a->digest);
    found->agreeing++;
    if (are_distinctive(a, b))
        g_hash_table_add(found->same, (char *)name);
    else if (a->digest == b->digest)
        g_hash_table_add(found->short_titles, (char *)name);
}

/* Compares each record of the sample with the one that has its identifier in that harvest. */
static bool compare(const move_candidate *self, const GArray *sample, prefix_change change,
                    gint64 harvest_id, move_evidence *found, GError **error)
{
    for (guint i = 0; i < sample->len; i++) {
        const store_item *each = &g_array_index(sample, store_item, i);
        store_item_key key = {0, harvest_id,
                              prefix_change_apply(self->arena, change, each->key.identifier)};
        g_autoptr(GArray) stored = store_find_items(self->harvest->store, self->arena,
                                                    (store_item_query){.key = &key}, error);
        if (!stored)
            return false;
        if (stored->len > 0 && g_array_index(stored, store_item, 0).key.record)
            add_evidence(found, self->arena, each, &g_array_index(stored, store_item, 0));
    }
    return true;
}

/* More than twice as many records must match as differ. There must also be five of them, or half of
 * the sample. That is not asked of a feed, which shows only its latest items and so may have few in
 * common with what it showed before. */
static bool is_proof(const move_candidate *self, const move_evidence *found)
{
    size_t short_titles = g_hash_table_size(found->short_titles);
    size_t same =
        g_hash_table_size(found->same) + (short_titles >= ENOUGH_SHORT_TITLES ? short_titles : 0);
    return same > 2 * found->different &&
           (same >= ENOUGH_RECORDS || 2 * same >= self->old_records->len ||
            self->harvest->origin->shows_only_latest);
}

/* Whether the origin is the former one, with its identifiers changed in that way. The page's
 * records are looked up in the former harvest, and that harvest's in the current one. */
static bool check_change(const move_candidate *self, prefix_change change, bool *is_same_origin,
                         GError **error)
{
    g_autoptr(GHashTable) same = g_hash_table_new(g_str_hash, g_str_equal);
    g_autoptr(GHashTable) short_titles = g_hash_table_new(g_str_hash, g_str_equal);
    move_evidence found = {.same = same, .short_titles = short_titles};
    if (!compare(self, self->new_records, (prefix_change){change.after, change.before},
                 self->former->id, &found, error))
        return false;
    bool adds_nothing = self->new_records->len > 0 && found.agreeing == 0;
    if (!adds_nothing &&
        !compare(self, self->old_records, change, self->harvest->state->id, &found, error))
        return false;
    *is_same_origin = is_proof(self, &found);
    return true;
}

/* Gives the start of the first record's identifier that matches the pattern; or NULL. */
static const char *prefix_of(arena *arena, const GArray *sample, const char *pattern)
{
    g_autoptr(GRegex) regex = g_regex_new(pattern, G_REGEX_RAW, 0, NULL);
    g_autoptr(GMatchInfo) match = NULL;
    return sample->len > 0 &&
                   g_regex_match(regex, g_array_index(sample, store_item, 0).key.identifier, 0,
                                 &match)
               ? arena_take(arena, g_match_info_fetch(match, 0))
               : NULL;
}

static bool take_over(const harvest_context *self, const harvest_state *former,
                      prefix_change change, GError **error)
{
    harvest_state *state = self->state;
    state->was_restricted |= former->was_restricted;
    state->has_credentials |= former->has_credentials;
    progress_hide(self->bar);
    log_line("%s: it has the records that were harvested from %s, and takes them over",
             self->request->settings->label, former->key);
    return store_transfer_items(self->store, former->id, state->id, change, error) &&
           store_reset_harvest(self->store, former, error);
}

/* `current` has a record of the current harvest, to show what its identifiers are like. */
static bool try_prefixes(const move_candidate *self, const GArray *current, bool *is_same_origin,
                         GError **error)
{
    for (size_t i = 0; i < G_N_ELEMENTS(prefix_patterns); i++) {
        prefix_change change = {prefix_of(self->arena, self->old_records, prefix_patterns[i]),
                                prefix_of(self->arena, current, prefix_patterns[i])};
        if (!change.before || !change.after || (i > 0 && g_str_equal(change.before, change.after)))
            continue;
        if (!check_change(self, change, is_same_origin, error))
            return false;
        if (*is_same_origin)
            return take_over(self->harvest, self->former, change, error);
    }
    return true;
}

/* The title and creator are read from a copy of the record. Reading them fixes a record's MARC,
 * which must wait until the record has been given its id. */
static store_item item_of(arena *arena, const harvested_record *given)
{
    g_autoptr(record) copy = record_read(&given->record->original, NULL);
    store_item item = {.key.identifier = text_repair(arena, given->identifier, NULL),
                       .digest = store_digest(given->record)};
    if (copy)
        item.filing = filing_of(copy);
    for (filing_field field = 0; field < FILING_FIELDS; field++)
        item.filing.values[field] = arena_strdup(arena, item.filing.values[field]);
    return item;
}

static GArray *sample_page(arena *arena, const harvest_page *page)
{
    GArray *sample = g_array_new(false, false, sizeof(store_item));
    for (guint i = 0; page && i < page->records->len && sample->len < PAGE_SAMPLE; i++) {
        const harvested_record *each = &g_array_index(page->records, harvested_record, i);
        if (!each->record || !each->identifier ||
            strlen(each->identifier) > STORE_LONGEST_IDENTIFIER)
            continue;
        store_item item = item_of(arena, each);
        g_array_append_val(sample, item);
    }
    return sample;
}

static GArray *find_latest(const harvest_context *self, arena *arena, gint64 harvest_id,
                           size_t count, GError **error)
{
    return store_find_items(self->store, arena, (store_item_query){.latest = {harvest_id, count}},
                            error);
}

static bool try_former(const harvest_context *self, const harvest_state *former,
                       const harvest_page *page, bool *is_same_origin, GError **error)
{
    g_autoptr(arena) scratch = arena_new();
    g_autoptr(GArray) old_records = find_latest(self, scratch, former->id, STORED_SAMPLE, error);
    if (!old_records)
        return false;
    g_autoptr(GArray) new_records = sample_page(scratch, page);
    g_autoptr(GArray) current =
        page ? g_array_ref(new_records) : find_latest(self, scratch, self->state->id, 1, error);
    return current &&
           try_prefixes(&(move_candidate){self, scratch, former, old_records, new_records}, current,
                        is_same_origin, error);
}

bool move_detect(const harvest_context *harvest, const harvest_page *page, bool *has_any,
                 GError **error)
{
    for (guint i = harvest->others->len; i-- > 0;) {
        const harvest_state *other = &g_array_index(harvest->others, harvest_state, i);
        bool is_same_origin = false;
        if (!harvest_is_configured(harvest->request, other->key) &&
            !try_former(harvest, other, page, &is_same_origin, error))
            return false;
        if (is_same_origin && has_any)
            *has_any = true;
    }
    return true;
}

bool move_may_be_unfinished(const harvest_context *harvest, bool *may_be, GError **error)
{
    *may_be = false;
    g_autoptr(arena) scratch = arena_new();
    g_autoptr(GArray) own = find_latest(harvest, scratch, harvest->state->id, FEW_RECORDS, error);
    for (guint i = 0; own && own->len < FEW_RECORDS && i < harvest->others->len && !*may_be; i++) {
        const harvest_state *other = &g_array_index(harvest->others, harvest_state, i);
        if (!harvest_is_configured(harvest->request, other->key) &&
            !store_harvest_has_records(harvest->store, other, may_be, error))
            return false;
    }
    return own;
}

/* A record that cannot be read counts as different. Otherwise the item would no longer count as
 * transferred, and a later version could overwrite it unchecked. */
static bool check_successor(const harvest_context *self, arena *arena,
                            const harvested_record *given, GError **error)
{
    store_item_key key = {0, self->state->id, text_repair(arena, given->identifier, NULL)};
    g_autoptr(GArray) found =
        store_find_items(self->store, arena, (store_item_query){.key = &key}, error);
    if (!found || found->len == 0 || !g_array_index(found, store_item, 0).is_transferred)
        return found;
    const store_item *former = &g_array_index(found, store_item, 0);
    store_item successor = given->record ? item_of(arena, given) : (store_item){0};
    return !former->key.record || store_items_match(former, &successor) ||
           store_undo_transfer(self->store, former->key.record, error);
}

bool move_check_successors(const harvest_context *harvest, const harvest_page *page, GError **error)
{
    for (guint i = 0; harvest->others->len > 0 && i < page->records->len; i++) {
        const harvested_record *each = &g_array_index(page->records, harvested_record, i);
        if (each->identifier && !each->is_deleted &&
            !check_successor(harvest, page->arena, each, error))
            return false;
    }
    return true;
}
