#include "ingest/harvest/move.h"

#include "base/io/log.h"
#include "base/text/text.h"
#include "store/held.h"
#include "store/transfer.h"

enum { STORED_SAMPLE = 1000, PAGE_SAMPLE = 100, ENOUGH_RECORDS = 5 };

/* Titles such as "Editorial" and "Notes on contributors" are in every journal. They are shorter
 * than this many bytes, and no journal has this many different ones. */
enum { SHORTEST_DISTINCTIVE_TITLE = 25, ENOUGH_SHORT_TITLES = 25 };

/* The start of an identifier that may change in a move: nothing, or the host in an OAI identifier,
 * that with a store's name or a handle's prefix, or the host in a link. */
static const char *const prefix_shapes[] = {"^", "^oai:[^:]*:", "^oai:[^:]*:[^/]*/",
                                            "^https?://[^/]*/"};

typedef struct {
    const intake *intake;
    arena *arena;
    const harvest_state *former;
    GArray *old_records; /* of held_item: a sample of the former harvest's */
    GArray *new_records; /* the same of the page's */
} comparison;

typedef struct {
    /* Sets of titles, so that many records called "Photograph" count as one. The second is for
     * records that have the same bytes, but are not distinctive. */
    GHashTable *same;
    GHashTable *short_titles;
    size_t agreeing;
    size_t different;
} evidence;

static bool are_distinctive(const held_item *a, const held_item *b)
{
    const char *title = a->under.values[FILE_BY_TITLE];
    return title && (strlen(title) >= SHORTEST_DISTINCTIVE_TITLE ||
                     (a->under.values[FILE_BY_CREATOR] && b->under.values[FILE_BY_CREATOR]));
}

static void weigh(evidence *found, arena *arena, const held_item *a, const held_item *b)
{
    if (!held_is_same(a, b)) {
        found->different++;
        return;
    }
    const char *title = a->under.values[FILE_BY_TITLE];
    const char *name = title ? title : arena_printf(arena, "%" G_GINT64_FORMAT, a->digest);
    found->agreeing++;
    if (are_distinctive(a, b))
        g_hash_table_add(found->same, (char *)name);
    else if (a->digest == b->digest)
        g_hash_table_add(found->short_titles, (char *)name);
}

/* Compares each record of the sample with the one that has its identifier in that harvest. */
static bool compare(const comparison *self, const GArray *sample, prefix_change change,
                    gint64 harvest, evidence *found, GError **error)
{
    for (guint i = 0; i < sample->len; i++) {
        const held_item *each = &g_array_index(sample, held_item, i);
        item_key key = {0, harvest, prefix_change_apply(self->arena, change, each->key.origin)};
        g_autoptr(GArray) held = held_array_new();
        if (!held_find_key(self->intake->writer->db, self->arena, &key, held, error))
            return false;
        if (held->len > 0 && g_array_index(held, held_item, 0).key.record)
            weigh(found, self->arena, each, &g_array_index(held, held_item, 0));
    }
    return true;
}

/* A feed shows only its latest items, so it may have few in common with its former self. */
static bool is_proof(const comparison *self, const evidence *found)
{
    size_t short_titles = g_hash_table_size(found->short_titles);
    size_t same =
        g_hash_table_size(found->same) + (short_titles >= ENOUGH_SHORT_TITLES ? short_titles : 0);
    return same > 2 * found->different &&
           (same >= ENOUGH_RECORDS || 2 * same >= self->old_records->len ||
            self->intake->origin->is_window);
}

static bool has_moved(const comparison *self, prefix_change change, bool *verdict, GError **error)
{
    g_autoptr(GHashTable) same = g_hash_table_new(g_str_hash, g_str_equal);
    g_autoptr(GHashTable) short_titles = g_hash_table_new(g_str_hash, g_str_equal);
    evidence found = {.same = same, .short_titles = short_titles};
    if (!compare(self, self->new_records, (prefix_change){change.after, change.before},
                 self->former->id, &found, error))
        return false;
    bool adds_nothing = self->new_records->len > 0 && found.agreeing == 0;
    if (!adds_nothing &&
        !compare(self, self->old_records, change, self->intake->state->id, &found, error))
        return false;
    *verdict = is_proof(self, &found);
    return true;
}

/* NULL if the first record's identifier has no such start. */
static const char *prefix_of(arena *arena, const GArray *sample, const char *shape)
{
    g_autoptr(GRegex) regex = g_regex_new(shape, G_REGEX_RAW, 0, NULL);
    g_autoptr(GMatchInfo) match = NULL;
    return sample->len > 0 &&
                   g_regex_match(regex, g_array_index(sample, held_item, 0).key.origin, 0, &match)
               ? arena_take(arena, g_match_info_fetch(match, 0))
               : NULL;
}

static bool take_over(const intake *self, const harvest_state *former, prefix_change change,
                      GError **error)
{
    harvest_state *state = self->state;
    state->was_restricted |= former->was_restricted;
    state->has_credentials |= former->has_credentials;
    progress_hide(self->bar);
    log_line("%s: it has the records that were harvested from %s, and takes them over",
             self->order->settings->label, former->key);
    return transfer_items(self->writer, former->id, state->id, change, error) &&
           harvest_state_reset(self->writer->db, former, error);
}

/* `current` has a record of the current harvest, to show what its identifiers are like. */
static bool try_prefixes(const comparison *self, const GArray *current, bool *verdict,
                         GError **error)
{
    for (size_t i = 0; i < G_N_ELEMENTS(prefix_shapes); i++) {
        prefix_change change = {prefix_of(self->arena, self->old_records, prefix_shapes[i]),
                                prefix_of(self->arena, current, prefix_shapes[i])};
        if (!change.before || !change.after || (i > 0 && g_str_equal(change.before, change.after)))
            continue;
        if (!has_moved(self, change, verdict, error))
            return false;
        if (*verdict)
            return take_over(self->intake, self->former, change, error);
    }
    return true;
}

/* It reads a copy, since filing a record fixes its MARC view, which has yet to be given an id. */
static held_item sample_entry(arena *arena, const harvest_entry *entry)
{
    g_autoptr(record) copy = record_read(&entry->record->original, NULL);
    held_item item = {.key.origin = text_repair(arena, entry->identifier, NULL),
                      .digest = store_digest(entry->record)};
    if (copy)
        item.under = filing_of(copy);
    for (filing_field field = 0; field < FILING_FIELDS; field++)
        item.under.values[field] = arena_strdup(arena, item.under.values[field]);
    return item;
}

static GArray *sample_page(arena *arena, const harvest_page *page)
{
    GArray *sample = held_array_new();
    for (guint i = 0; page && i < page->entries->len && sample->len < PAGE_SAMPLE; i++) {
        const harvest_entry *each = &g_array_index(page->entries, harvest_entry, i);
        if (!each->record || !each->identifier || strlen(each->identifier) > LONGEST_ORIGIN)
            continue;
        held_item item = sample_entry(arena, each);
        g_array_append_val(sample, item);
    }
    return sample;
}

static bool try_former(const intake *self, const harvest_state *former, const harvest_page *page,
                       bool *verdict, GError **error)
{
    g_autoptr(arena) scratch = arena_new();
    g_autoptr(GArray) old_records = held_array_new();
    g_autoptr(GArray) new_records = sample_page(scratch, page);
    g_autoptr(GArray) stored = held_array_new();
    db *store = self->writer->db;
    return held_find_latest(store, scratch, former->id, STORED_SAMPLE, old_records, error) &&
           (page || held_find_latest(store, scratch, self->state->id, 1, stored, error)) &&
           try_prefixes(&(comparison){self, scratch, former, old_records, new_records},
                        page ? new_records : stored, verdict, error);
}

bool move_detect(const intake *intake, const harvest_page *page, bool *has_any, GError **error)
{
    for (guint i = intake->others->len; i-- > 0;) {
        const harvest_state *other = &g_array_index(intake->others, harvest_state, i);
        bool verdict = false;
        if (!other->is_configured && !try_former(intake, other, page, &verdict, error))
            return false;
        if (verdict && has_any)
            *has_any = true;
    }
    return true;
}

/* An entry that cannot be read shows nothing, so it cannot vouch for its later versions either. */
static bool check_successor(const intake *self, arena *arena, const harvest_entry *entry,
                            GError **error)
{
    item_key key = {0, self->state->id, text_repair(arena, entry->identifier, NULL)};
    bool is_pending;
    g_autoptr(GArray) found = held_array_new();
    if (!transfer_is_pending(self->writer->db, &key, &is_pending, error) ||
        (is_pending && !held_find_key(self->writer->db, arena, &key, found, error)))
        return false;
    if (found->len == 0)
        return true;
    const held_item *former = &g_array_index(found, held_item, 0);
    held_item successor = entry->record ? sample_entry(arena, entry) : (held_item){0};
    return !former->key.record || held_is_same(former, &successor) ||
           transfer_undo(self->writer, former->key.record, error);
}

bool move_check_successors(const intake *intake, const harvest_page *page, GError **error)
{
    for (guint i = 0; intake->others->len > 0 && i < page->entries->len; i++) {
        const harvest_entry *each = &g_array_index(page->entries, harvest_entry, i);
        if (each->identifier && !each->is_deleted &&
            !check_successor(intake, page->arena, each, error))
            return false;
    }
    return true;
}
