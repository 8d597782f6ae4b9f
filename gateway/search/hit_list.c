/* What a list has so far. */
#include "gateway/search/hit_list_private.h"

enum { LARGEST_IN_PROGRESS = 32 * 1024 };

bool hit_list_is_working(const hit_list *list)
{
    return list->state != LIST_READY;
}

const char *hit_list_caller(const hit_list *list)
{
    return list->owner.caller ? list->owner.caller : "";
}

static size_t count_unseen(const hit_list *self)
{
    size_t count = 0;
    for (guint i = 0; i < self->live->len; i++)
        count += source_search_remaining(source_search_at(self->live, i));
    return count;
}

size_t hit_list_total(const hit_list *list)
{
    if (list->tail)
        return list->placed->len + tail_length(list->tail);
    return list->placed->len + hit_ordering_waiting(list->ordering) + count_unseen(list);
}

size_t hit_list_first_total(const hit_list *list)
{
    return list->first_total;
}

bool hit_list_is_exact(const hit_list *list)
{
    return count_unseen(list) == 0 ||
           ((list->finders < 2 || !list->matches) && !hit_ordering_leaves_out(list->ordering));
}

size_t hit_list_missing_in_tail(const hit_list *list, size_t first, size_t last)
{
    size_t head = list->placed->len;
    return last <= head ? 0 : tail_missing(list->tail, MAX(first, head + 1) - head, last - head);
}

bool hit_list_has(const hit_list *list, size_t first, size_t last)
{
    if (!list->has_begun)
        return !list->asked.query && list->live->len == 0;
    if (list->tail)
        return hit_list_missing_in_tail(list, first, last) == 0;
    size_t total = hit_list_total(list);
    /* A count is not given while every record so far has been unreadable. */
    bool has_count = total == 0 || list->placed->len + hit_ordering_waiting(list->ordering) > 0;
    return has_count && (last < first || first > total || MIN(last, total) <= list->placed->len);
}

bool hit_list_has_hits(const hit_list *list)
{
    return list->placed->len > 0;
}

bool hit_list_is_stalled(const hit_list *list)
{
    return list->stalled;
}

bool hit_list_has_faults(const hit_list *list)
{
    if (list->state == LIST_IN_TASK)
        return list->had_faults_before_task;
    for (guint i = 0; i < list->searches->len; i++)
        if (source_search_at(list->searches, i)->report.state > SOURCE_UNSUPPORTED)
            return true;
    return false;
}

bool hit_list_is_merged(const hit_list *list)
{
    return list->finders > 1;
}

size_t hit_list_memory(const hit_list *list)
{
    if (list->state == LIST_IN_TASK)
        return list->memory_before_task;
    size_t memory =
        hit_ordering_memory(list->ordering) + (list->tail ? tail_memory(list->tail) : 0);
    for (guint i = 0; i < list->searches->len; i++)
        memory += source_search_memory(source_search_at(list->searches, i));
    return memory + (list->asked.query ? arena_size(list->asked.query->arena) : 0) +
           (list->own_step ? g_bytes_get_size(list->own_step) : 0);
}

/* Unless a lone source can be read at any depth, a position needs all the records before it. */
static bool must_hold_all(const hit_list *self)
{
    return hit_list_is_merged(self) ||
           (!self->tail && self->placed->len + hit_ordering_waiting(self->ordering) > BEFORE_TAIL);
}

bool hit_list_will_outgrow(const hit_list *list, size_t last)
{
    size_t most = list->limits->result_memory;

    return must_hold_all(list) &&
           hit_ordering_memory(list->ordering) +
                   hit_ordering_foresee(list->ordering, last, count_unseen(list), most / 8) >
               most;
}

char *hit_list_fingerprint(const hit_list *list)
{
    g_autoptr(GChecksum) sum = g_checksum_new(G_CHECKSUM_MD5);
    for (guint i = 0; i < list->searches->len; i++) {
        const source_search *each = source_search_at(list->searches, i);
        size_t facts[] = {each->first_hits, each->report.changed,
                          each->report.problem ? each->taken + 1 : 0};
        g_checksum_update(sum, (const guchar *)facts, sizeof facts);
        for (size_t position = 1; position <= first_share(list->finders); position++)
            if (key_table_at(each->keys, position))
                g_checksum_update(sum, (const guchar *)key_table_at(each->keys, position),
                                  sizeof(record_key));
    }
    return g_strdup(g_checksum_get_string(sum));
}

/* A glimpse is made on the loop, and often, so it does without large records. */
static void add_to_progress(search_progress *seen, const record_original *original, size_t most)
{
    if (seen->records->len < most && original->bytes &&
        g_bytes_get_size(original->bytes) <= LARGEST_IN_PROGRESS)
        g_ptr_array_add(seen->records, record_read(original, NULL));
}

search_progress hit_list_progress(const hit_list *list, size_t most)
{
    search_progress seen = search_progress_new();
    if (list->state == LIST_IN_TASK)
        return seen;
    for (guint i = 0; i < list->searches->len; i++) {
        source_search *each = source_search_at(list->searches, i);
        g_ptr_array_add(seen.reports, &each->report);
        if (each->fetching)
            g_ptr_array_add(seen.awaited, &each->report);
    }
    for (guint i = 0; i < list->placed->len && i < most; i++)
        add_to_progress(&seen, &((const hit *)list->placed->pdata[i])->original, most);

    /* One from each source in turn. */
    for (guint turn = 0; turn < most && list->placed->len == 0; turn++) {
        for (guint i = 0; i < list->searches->len; i++) {
            const GPtrArray *arrived = source_search_at(list->searches, i)->arrived;
            if (arrived && turn < arrived->len)
                add_to_progress(&seen, &arrival_at(arrived, turn)->original, most);
        }
    }
    return seen;
}

void hit_list_report(const hit_list *list, result_page *page)
{
    for (guint i = 0; i < list->searches->len; i++)
        g_ptr_array_add(page->reports, &source_search_at(list->searches, i)->report);
}

void hit_list_copy(const hit_list *list, size_t first, size_t last, GPtrArray *hits)
{
    size_t head = list->placed->len;
    last = MIN(last, hit_list_total(list));
    for (size_t position = first; position <= last; position++)
        g_ptr_array_add(hits, position <= head ? list->placed->pdata[position - 1]
                                               : tail_hit(list->tail, position - head));
}
