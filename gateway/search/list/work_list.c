#include "gateway/search/list/work_list.h"

#include "records/works/work_index.h"

/* How many hits are grouped, if all come from stores or tables, and if not. It is fewer if
 * `result-memory` has less than MEMORY_FOR_HIT for each. */
enum { REACH_OF_STORES = 10000, REACH_OF_CATALOGUES = 2000, MEMORY_FOR_HIT = 16 * 1024 };

/* A list from stores that is no longer than this part of the reach is grouped all at once. */
enum { SHORT_LIST_DIVISOR = 10 };

enum { MOST_READ_AT_ONCE = 500 };

/* Hits with no more than this between them are fetched together. */
enum { LARGEST_GAP = 20 };

typedef struct {
    work_id id;
    bool can_be_grouped;
    guint row;
    guint next; /* the position of the row's next edition, or 0 */
} grouped_hit;

typedef struct {
    guint first; /* the position of its first edition */
    guint last;
    guint editions;
} work_row;

/* A hit's record is read from a copy, since the hit list may change meanwhile. */
typedef struct {
    record_original original; /* it has no bytes if the record cannot be had */
    const char *source;
} unread_hit;

struct work_list {
    const hit_list *hits;
    const config_limits *limits;
    size_t reach;  /* the most hits that are grouped; 0 until the hit list has a count */
    bool is_short; /* its hits are grouped all at once, when the last has been read */

    /* A hit is first unread, then has a profile, and is then grouped. */
    GArray *unread;      /* of unread_hit */
    guint next_unread;   /* for the task's next step */
    GArray *profiles;    /* of work_profile, for the hits that are read and not yet grouped */
    GArray *read;        /* of grouped_hit, for all that are read */
    GArray *rows;        /* of work_row */
    GArray *row_of_work; /* of guint, by the index's number for the work; or 0 */
    work_index *index;

    tasks *tasks;
    task *task;          /* it may be on a worker, and then nothing else may look at the arrays */
    bool has_all_unread; /* the task has the last of the hits */
    size_t memory;       /* as it was when the last task ended */
    loop_fn *changed;
    void *context;
};

static grouped_hit *hit_at(const work_list *self, size_t position)
{
    return &g_array_index(self->read, grouped_hit, position - 1);
}

static work_row *row_at(const work_list *self, size_t row)
{
    return &g_array_index(self->rows, work_row, row - 1);
}

static size_t count_grouped(const work_list *self)
{
    return self->read->len - self->profiles->len;
}

/* The position of the last hit that is to be grouped. */
static size_t end_of_grouping(const work_list *self)
{
    return MIN(self->reach, hit_list_total(self->hits));
}

static bool is_finished(const work_list *self)
{
    return count_grouped(self) >= end_of_grouping(self);
}

/* ---- Grouping ---- */

static bool fetches_cheaply(const hit_list *hits)
{
    g_auto(result_page) page = result_page_new(1);
    hit_list_report(hits, &page);
    for (guint i = 0; i < page.reports->len; i++) {
        const source_report *report = page.reports->pdata[i];
        if (report->hits > 0 && !report->source->backend->fetches_cheaply)
            return false;
    }
    return true;
}

static void choose_reach(work_list *self)
{
    bool is_cheap = fetches_cheaply(self->hits);
    size_t most = MIN(self->limits->paging_depth, self->limits->result_memory / MEMORY_FOR_HIT);
    self->reach = CLAMP(most, 1, is_cheap ? REACH_OF_STORES : REACH_OF_CATALOGUES);
    self->is_short =
        is_cheap && hit_list_first_total(self->hits) <= self->reach / SHORT_LIST_DIVISOR;
}

static void add_to_row(work_list *self, guint position, guint work)
{
    if (work >= self->row_of_work->len)
        g_array_set_size(self->row_of_work, work + 1);
    guint *number = &g_array_index(self->row_of_work, guint, work);
    if (*number == 0) {
        g_array_append_vals(self->rows, &(work_row){.first = position}, 1);
        *number = self->rows->len;
    } else {
        hit_at(self, row_at(self, *number)->last)->next = position;
    }
    row_at(self, *number)->last = position;
    row_at(self, *number)->editions++;
    hit_at(self, position)->row = *number;
}

static void group_profiles(work_list *self)
{
    guint count = self->profiles->len;
    g_autofree guint *works = g_new(guint, count);
    work_index_add(self->index, (work_profile *)self->profiles->data, count, works);
    for (guint i = 0; i < count; i++)
        add_to_row(self, count_grouped(self) + 1 + i, works[i]);
    g_array_set_size(self->profiles, 0);
}

/* The id names a record and not a position, so that a link leads to the same work in a list that
 * has been made again. The title is in it because a source may give one id to two records. It is
 * an MD5, so that no source can give a record the id of another's. */
static work_id id_of(record *found, const char *source, const work_profile *profile)
{
    const char *id = record_id(found);
    gsize length;
    const guchar *bytes = g_bytes_get_data(found->original.bytes, &length);
    guint64 numbers[] = {GUINT64_TO_BE(profile->title.own), GUINT64_TO_BE(profile->version)};
    g_autoptr(GChecksum) sum = g_checksum_new(G_CHECKSUM_MD5);
    g_checksum_update(sum, (const guchar *)numbers, sizeof numbers);
    g_checksum_update(sum, (const guchar *)source, (gssize)strlen(source) + 1);
    g_checksum_update(sum, id ? (const guchar *)id : bytes, id ? -1 : (gssize)length);
    g_checksum_get_digest(sum, (guint8 *)numbers, &(gsize){sizeof numbers});
    return GUINT64_FROM_BE(numbers[0]);
}

static void read_hit(work_list *self, const unread_hit *unread)
{
    g_autoptr(record) found = unread->original.bytes ? record_read(&unread->original, NULL) : NULL;
    work_profile profile = found ? work_profile_of(found) : (work_profile){0};
    grouped_hit read = {.id = found ? id_of(found, unread->source, &profile) : 0,
                        .can_be_grouped = profile.certainty != WORK_NONE};
    g_array_append_val(self->profiles, profile);
    g_array_append_val(self->read, read);
}

static bool group_next_hit(void *context)
{
    work_list *self = context;
    bool has_unread = self->next_unread < self->unread->len;
    if (has_unread)
        read_hit(self, &g_array_index(self->unread, unread_hit, self->next_unread++));
    if (!self->is_short || (!has_unread && self->has_all_unread))
        group_profiles(self);
    return has_unread;
}

static void on_grouped(void *context)
{
    work_list *self = context;
    self->task = NULL;
    self->next_unread = 0;
    g_array_set_size(self->unread, 0);
    self->memory = work_index_memory(self->index) + self->profiles->len * sizeof(work_profile) +
                   self->read->len * (sizeof(grouped_hit) + sizeof(work_row) + sizeof(guint));
    self->changed(self->context);
}

static hit *get_hit(const work_list *self, size_t position)
{
    g_autoptr(GPtrArray) one = g_ptr_array_new();
    hit_list_get(self->hits, position, position, one);
    return one->pdata[0];
}

/* Returns the bytes of the records that it has taken. */
static size_t take_new_hits(work_list *self)
{
    size_t size = 0;
    for (size_t position = self->read->len + 1;
         position <= end_of_grouping(self) && self->unread->len < MOST_READ_AT_ONCE &&
         hit_list_has(self->hits, position, position);
         position++) {
        hit *next = get_hit(self, position);
        unread_hit copy = {0};
        if (next) {
            next->is_served = true;
            copy = (unread_hit){record_original_copy(&next->original), next->holders->source->name};
        }
        g_array_append_val(self->unread, copy);
        size += hit_memory(next);
    }
    return size;
}

bool work_list_catch_up(work_list *list, const char *caller)
{
    if (list->reach == 0 && hit_list_has(list->hits, 1, 0))
        choose_reach(list);
    if (is_finished(list))
        return false;
    size_t size = take_new_hits(list) + list->profiles->len * sizeof(work_profile);
    list->has_all_unread = list->read->len + list->unread->len >= end_of_grouping(list);
    if (list->unread->len > 0 || list->has_all_unread)
        list->task =
            task_start(list->tasks, &(task_spec){caller, size, group_next_hit, on_grouped, list});
    return list->task;
}

/* ---- Making and freeing ---- */

static void clear_unread(void *data)
{
    unread_hit *self = data;
    if (self->original.bytes)
        record_original_clear(&self->original);
}

work_list *work_list_new(const hit_list *hits, const config_limits *limits, tasks *tasks,
                         loop_fn *changed, void *context)
{
    work_list *self = g_new(work_list, 1);
    *self = (work_list){.hits = hits,
                        .limits = limits,
                        .unread = g_array_new(false, false, sizeof(unread_hit)),
                        .profiles = g_array_new(false, false, sizeof(work_profile)),
                        .read = g_array_new(false, false, sizeof(grouped_hit)),
                        .rows = g_array_new(false, false, sizeof(work_row)),
                        .row_of_work = g_array_new(false, true, sizeof(guint)),
                        .index = work_index_new(),
                        .tasks = tasks,
                        .changed = changed,
                        .context = context};
    g_array_set_clear_func(self->unread, clear_unread);
    return self;
}

void work_list_free(work_list *list)
{
    g_clear_pointer(&list->task, task_cancel);
    g_array_unref(list->unread);
    g_array_unref(list->profiles);
    g_array_unref(list->read);
    g_array_unref(list->rows);
    g_array_unref(list->row_of_work);
    work_index_free(list->index);
    g_free(list);
}

bool work_list_is_working(const work_list *list)
{
    return list->task;
}

size_t work_list_memory(const work_list *list)
{
    return list->memory;
}

/* ---- From rows to positions ---- */

/* It is never too low, since each hit that has not been grouped is counted as a row. */
static size_t count_rows(const work_list *self)
{
    size_t grouped = count_grouped(self);
    return self->rows->len + (MAX(hit_list_total(self->hits), grouped) - grouped);
}

size_t work_list_position(const work_list *list, size_t row)
{
    if (row <= list->rows->len)
        return row_at(list, row)->first;
    return is_finished(list) ? count_grouped(list) + (row - list->rows->len) : 0;
}

/* Returns the row of the hit that has that id, or 0. */
static guint find_row(const work_list *self, work_id id)
{
    for (size_t position = 1; position <= count_grouped(self); position++)
        if (hit_at(self, position)->id == id)
            return hit_at(self, position)->row;
    return 0;
}

static void add_editions(const work_list *self, guint row, const work_range *range,
                         GArray *positions)
{
    size_t position = row ? row_at(self, row)->first : 0;
    for (size_t n = 1; position && n <= range->last; n++, position = hit_at(self, position)->next)
        if (n >= range->first)
            g_array_append_val(positions, position);
}

/* The positions of the hits in the range, as far as they are known. */
static GArray *positions_in(const work_list *self, const work_range *range)
{
    GArray *positions = g_array_new(false, false, sizeof(size_t));
    if (range->work) {
        add_editions(self, find_row(self, range->work), range, positions);
        return positions;
    }
    size_t last = MIN(range->last, count_rows(self));
    for (size_t row = range->first, at; row <= last && (at = work_list_position(self, row)); row++)
        if (at <= range->deepest)
            g_array_append_val(positions, at);
    return positions;
}

/* The positions of all editions of the row that begins at that position. */
static void add_whole_row(const work_list *self, size_t position, GArray *positions)
{
    if (position > count_grouped(self))
        g_array_append_val(positions, position);
    else
        add_editions(self, hit_at(self, position)->row, &(work_range){.last = G_MAXSIZE},
                     positions);
}

/* Finds the first run of the positions that the hit list has dropped, or has never had. */
static bool find_missing(const work_list *self, GArray *positions, position_range *missing)
{
    g_array_sort(positions, positions_compare);
    *missing = (position_range){0};
    for (guint i = 0; i < positions->len; i++) {
        size_t at = g_array_index(positions, size_t, i);
        if (missing->start && at > missing->start + missing->count + LARGEST_GAP)
            break;
        if (!missing->start && !hit_list_has(self->hits, at, at))
            missing->start = at;
        missing->count = missing->start ? at + 1 - missing->start : 0;
    }
    return missing->start;
}

static bool lacks_hits(const work_list *self, const work_range *range, position_range *needed)
{
    g_autoptr(GArray) positions = positions_in(self, range);
    for (guint i = range->with_editions && !range->work ? positions->len : 0; i-- > 0;)
        add_whole_row(self, g_array_index(positions, size_t, i), positions);
    return find_missing(self, positions, needed);
}

/* How many more hits, at least, must be grouped before the range is known. */
static size_t count_to_group(const work_list *self, const work_range *range)
{
    size_t left = is_finished(self) ? 0 : end_of_grouping(self) - count_grouped(self);
    if (range->work || range->groups_all || self->is_short)
        return left;
    bool is_empty = range->last < range->first || range->first > count_rows(self);
    return is_empty || range->last <= self->rows->len ? 0
                                                      : MIN(left, range->last - self->rows->len);
}

bool work_list_lacks(const work_list *list, const work_range *range, position_range *needed)
{
    *needed = (position_range){1, 0};
    if (!hit_list_has(list->hits, 1, 0))
        return true;
    size_t count = count_to_group(list, range);
    if (count == 0)
        return lacks_hits(list, range, needed);
    *needed = (position_range){list->read->len + 1, MIN(count, MOST_READ_AT_ONCE)};
    return true;
}

bool work_list_has_start(const work_list *list, const work_range *range)
{
    g_autoptr(GArray) positions = positions_in(list, range);
    size_t first = positions->len > 0 ? g_array_index(positions, size_t, 0) : 0;
    return first && hit_list_has(list->hits, first, first);
}

/* ---- Serving a page ---- */

static page_work describe_row(const work_list *self, size_t position, bool with_editions)
{
    const grouped_hit *leader = position <= count_grouped(self) ? hit_at(self, position) : NULL;
    page_work work = {.id = leader && leader->can_be_grouped ? leader->id : 0,
                      .edition_count = leader ? row_at(self, leader->row)->editions : 1};
    work.may_grow = work.id && !is_finished(self);
    if (!with_editions)
        return work;
    g_autoptr(GArray) positions = g_array_new(false, false, sizeof(size_t));
    add_whole_row(self, position, positions);
    work.editions = g_ptr_array_new();
    for (guint i = 0; i < positions->len; i++) {
        size_t at = g_array_index(positions, size_t, i);
        g_ptr_array_add(work.editions, hit_list_has(self->hits, at, at) ? get_hit(self, at) : NULL);
    }
    return work;
}

void work_list_fill(const work_list *list, const work_range *range, result_page *page)
{
    guint row = range->work ? find_row(list, range->work) : 0;
    page->total = !range->work ? count_rows(list) : row ? row_at(list, row)->editions : 0;
    page->is_exact = range->work || (page->is_exact && is_finished(list));
    page->is_of_one_work = range->work;
    page->grouped = count_grouped(list);
    g_autoptr(GArray) positions = positions_in(list, range);
    for (guint i = 0; i < positions->len; i++) {
        size_t at = g_array_index(positions, size_t, i);
        if (!hit_list_has(list->hits, at, at))
            break;
        g_ptr_array_add(page->hits, get_hit(list, at));
        if (!range->work)
            g_array_append_vals(page->works,
                                (page_work[]){describe_row(list, at, range->with_editions)}, 1);
    }
}
