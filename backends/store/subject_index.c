#include "backends/store/subject_index.h"

#include "base/compare.h"
#include "base/for_each.h"
#include "store/describing.h"

/* The documents whose subjects name the same headings. Most documents of a site are in one group.
 */
typedef struct {
    GBytes *headings; /* It has heading_numbers. */
    size_t documents;
} document_group;

typedef struct {
    document_digest key;   /* It comes first, for compare_int64(). */
    document_group *group; /* It is NULL until the record has been read. */
} indexed_document;

struct subject_index {
    const thesaurus *thesaurus;
    store_state state;
    GArray *documents;  /* Its items are indexed_documents, in the order of their records. */
    GHashTable *groups; /* It has each document_group by its `headings`. */
    guint32 *counts;    /* It is NULL if the reading was cut short. */
    bool is_whole_store;
};

struct subject_cache {
    const thesaurus *thesaurus;
    GMutex lock;
    subject_index *latest; /* Or NULL. */
};

static void clear_index(void *data)
{
    subject_index *self = data;
    g_array_unref(self->documents);
    g_hash_table_unref(self->groups);
    g_free(self->counts);
}

void subject_index_unref(subject_index *index)
{
    g_atomic_rc_box_release_full(index, clear_index);
}

/* ---- Using it ---- */

size_t subject_index_count(const subject_index *index, heading_number heading)
{
    return index->counts[heading];
}

bool subject_index_is_whole_store(const subject_index *index)
{
    return index->is_whole_store;
}

static heading_range headings_of(const document_group *group)
{
    size_t size;
    const heading_number *numbers = g_bytes_get_data(group->headings, &size);
    return (heading_range){numbers, size / sizeof *numbers};
}

static bool has_any(heading_range headings, const bool *wanted)
{
    FOR_EACH_IN (const heading_number, each, headings.numbers, headings.count)
        if (wanted[*each])
            return true;
    return false;
}

GArray *subject_index_records(const subject_index *index, heading_number heading)
{
    g_autofree bool *is_below = g_new0(bool, thesaurus_size(index->thesaurus));
    g_autoptr(GArray) below = g_array_new(false, false, sizeof heading);
    thesaurus_follow(index->thesaurus, g_array_append_val(below, heading), LINK_NARROWER, is_below);
    for (guint i = 0; i < below->len; i++)
        is_below[g_array_index(below, heading_number, i)] = true;
    GArray *records = g_array_new(false, false, sizeof(gint64));
    FOR_EACH_IN (const indexed_document, each, (indexed_document *)index->documents->data,
                 index->documents->len)
        if (has_any(headings_of(each->group), is_below))
            g_array_append_val(records, each->key.record);
    return records;
}

/* ---- Making it ---- */

static indexed_document *find_document(const subject_index *index, gint64 record)
{
    guint at;
    return g_array_binary_search(index->documents, &record, compare_int64, &at)
               ? &g_array_index(index->documents, indexed_document, at)
               : NULL;
}

static document_group *join_group(subject_index *self, GBytes *headings)
{
    document_group *group = g_hash_table_lookup(self->groups, headings);
    if (!group) {
        group = g_new0(document_group, 1);
        group->headings = g_bytes_ref(headings);
        g_hash_table_insert(self->groups, headings, group);
    }
    group->documents++;
    return group;
}

static void take_subjects(void *context, gint64 record, const dc_value *subjects)
{
    subject_index *self = context;
    g_autoptr(GArray) found = g_array_new(false, false, sizeof(heading_number));
    for (; subjects; subjects = subjects->next)
        thesaurus_match(self->thesaurus, subjects->text, found);
    g_autoptr(GBytes) headings = g_bytes_new(found->data, found->len * sizeof(heading_number));
    find_document(self, record)->group = join_group(self, headings);
}

/* Lists the documents, and takes from `earlier`, which may be NULL, those that are unchanged. */
static bool read_documents(subject_index *self, const subject_index *earlier, store *store,
                           GError **error)
{
    g_autoptr(GArray) present = store_list_document_digests(store, error);
    if (!present)
        return false;
    g_autoptr(GArray) unread = g_array_new(false, false, sizeof(gint64));
    FOR_EACH_IN (const document_digest, each, (document_digest *)present->data, present->len) {
        const indexed_document *known = earlier ? find_document(earlier, each->record) : NULL;
        indexed_document next = {*each, NULL};
        if (known && known->group && known->key.digest == each->digest)
            next.group = join_group(self, known->group->headings);
        else
            g_array_append_val(unread, each->record);
        g_array_append_val(self->documents, next);
    }
    if (!store_read_subjects(store, (gint64 *)unread->data, unread->len, take_subjects, self,
                             error))
        return false;
    FOR_EACH_IN (const indexed_document, each, (indexed_document *)self->documents->data,
                 self->documents->len)
        if (!each->group)
            take_subjects(self, each->key.record, NULL);
    return true;
}

static void count_documents(subject_index *self)
{
    size_t size = thesaurus_size(self->thesaurus);
    g_autofree bool *seen = g_new0(bool, size);
    g_autoptr(GArray) above = g_array_new(false, false, sizeof(heading_number));
    self->counts = g_new0(guint32, size);
    GHashTableIter groups;
    g_hash_table_iter_init(&groups, self->groups);
    for (void *group; g_hash_table_iter_next(&groups, NULL, &group);) {
        heading_range own = headings_of(group);
        g_array_append_vals(g_array_set_size(above, 0), own.numbers, own.count);
        thesaurus_follow(self->thesaurus, above, LINK_BROADER, seen);
        for (guint i = 0; i < above->len; i++)
            self->counts[g_array_index(above, heading_number, i)] +=
                ((document_group *)group)->documents;
    }
}

static subject_index *new_index(const thesaurus *thesaurus, store_state state)
{
    subject_index *self = g_atomic_rc_box_new(subject_index);
    *self = (subject_index){
        thesaurus, state, g_array_new(false, false, sizeof(indexed_document)),
        g_hash_table_new_full(g_bytes_hash, g_bytes_equal, (GDestroyNotify)g_bytes_unref, g_free),
        .counts = NULL};
    return self;
}

/* ---- Keeping it ---- */

subject_cache *subject_cache_new(const thesaurus *thesaurus)
{
    subject_cache *self = g_new0(subject_cache, 1);
    self->thesaurus = thesaurus;
    g_mutex_init(&self->lock);
    return self;
}

void subject_cache_free(subject_cache *cache)
{
    g_clear_pointer(&cache->latest, subject_index_unref);
    g_mutex_clear(&cache->lock);
    g_free(cache);
}

static subject_index *get_latest(subject_cache *self)
{
    g_mutex_lock(&self->lock);
    subject_index *latest = self->latest ? g_atomic_rc_box_acquire(self->latest) : NULL;
    g_mutex_unlock(&self->lock);
    return latest;
}

static void set_latest(subject_cache *self, subject_index *index)
{
    g_mutex_lock(&self->lock);
    subject_index *former = self->latest;
    self->latest = g_atomic_rc_box_acquire(index);
    g_mutex_unlock(&self->lock);
    g_clear_pointer(&former, subject_index_unref);
}

/* An index that was cut short is kept too, so that the next request goes on from there. */
subject_index *subject_cache_read(subject_cache *cache, store *store, GError **error)
{
    store_state state;
    if (!store_read_state(store, &state, error))
        return NULL;
    g_autoptr(subject_index) earlier = get_latest(cache);
    if (earlier && earlier->counts && store_states_equal(&earlier->state, &state))
        return g_steal_pointer(&earlier);
    g_autoptr(subject_index) made = new_index(cache->thesaurus, state);
    if (store_has_only_documents(store, &made->is_whole_store, error) &&
        read_documents(made, earlier, store, error))
        count_documents(made);
    if (made->counts || made->documents->len > 0)
        set_latest(cache, made);
    return made->counts ? g_steal_pointer(&made) : NULL;
}
