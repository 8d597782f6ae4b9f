#include "store/facet_table.h"

#include "base/for_each.h"

enum { HASH_ENTRY_SIZE = 24 };

/* One way in which records write a value. It is known by its index in `spellings`. */
typedef struct {
    const char *line;
    const char *key;
    const char *filed; /* See facet_value. */
    guint32 next;      /* The spellings of one value form a ring. */
    facet which;
} spelling;

struct facet_table {
    GRWLock lock;
    GArray *starts; /* By a record's number: where its list is in `lists`, or 0. */
    GArray *lists;  /* A list is its length and then its spellings, all as guint32. */
    GArray *spellings;
    GHashTable *by_line;
    GHashTable *by_key[FACET_COUNT]; /* It has the first spelling of each value. */
    arena *arena;
    /* Arrays of guint32 that are all zeros. To clear one for each search would take longer than to
     * count a few hits. */
    GAsyncQueue *spare_counts;
};

/* Number 0 is no list and no spelling. */
static GArray *new_numbered(guint item_size)
{
    return g_array_set_size(g_array_new(false, true, item_size), 1);
}

facet_table *facet_table_new(void)
{
    facet_table *self = g_new(facet_table, 1);
    *self = (facet_table){.starts = new_numbered(sizeof(guint32)),
                          .lists = new_numbered(sizeof(guint32)),
                          .spellings = new_numbered(sizeof(spelling)),
                          .by_line = g_hash_table_new(g_str_hash, g_str_equal),
                          .arena = arena_new(),
                          .spare_counts = g_async_queue_new_full((GDestroyNotify)g_array_unref)};
    g_rw_lock_init(&self->lock);
    for (facet which = 0; which < FACET_COUNT; which++)
        self->by_key[which] = g_hash_table_new(g_str_hash, g_str_equal);
    return self;
}

void facet_table_free(facet_table *table)
{
    g_rw_lock_clear(&table->lock);
    g_array_unref(table->starts);
    g_array_unref(table->lists);
    g_array_unref(table->spellings);
    g_hash_table_unref(table->by_line);
    for (facet which = 0; which < FACET_COUNT; which++)
        g_hash_table_unref(table->by_key[which]);
    arena_free(table->arena);
    g_async_queue_unref(table->spare_counts);
    g_free(table);
}

static size_t memory_of_spellings(const facet_table *self)
{
    return arena_size(self->arena) +
           self->spellings->len * (sizeof(spelling) + (size_t)2 * HASH_ENTRY_SIZE);
}

size_t facet_table_memory(facet_table *table)
{
    g_rw_lock_reader_lock(&table->lock);
    size_t memory = memory_of_spellings(table) +
                    ((size_t)table->starts->len + table->lists->len) * sizeof(guint32);
    g_rw_lock_reader_unlock(&table->lock);
    return memory;
}

static spelling *spelling_at(const facet_table *self, guint32 number)
{
    return &g_array_index(self->spellings, spelling, number);
}

/* ---- Adding records ---- */

static bool has_record(const facet_table *self, gint64 record)
{
    return (guint64)record < self->starts->len && g_array_index(self->starts, guint32, record);
}

GArray *facet_table_missing(facet_table *table, const GArray *records)
{
    GArray *missing = g_array_new(false, false, sizeof(gint64));
    g_rw_lock_reader_lock(&table->lock);
    FOR_EACH_IN (const gint64, each, (gint64 *)records->data, records->len)
        if (!has_record(table, *each))
            g_array_append_vals(missing, each, 1);
    g_rw_lock_reader_unlock(&table->lock);
    return missing;
}

static guint32 add_spelling(facet_table *self, const char *line)
{
    guint32 number = self->spellings->len;
    g_autoptr(arena) scratch = arena_new();
    spelling added = {.line = arena_strdup(self->arena, line),
                      .next = number,
                      .which = MIN((guchar)(*line - '0'), FACET_COUNT - 1)};
    added.key = facet_key(scratch, added.which, line + 1);
    guint32 first = GPOINTER_TO_UINT(g_hash_table_lookup(self->by_key[added.which], added.key));
    if (first) {
        added.key = spelling_at(self, first)->key;
        added.next = spelling_at(self, first)->next;
        spelling_at(self, first)->next = number;
    } else {
        added.key = arena_strdup(self->arena, added.key);
        g_hash_table_insert(self->by_key[added.which], (char *)added.key, GUINT_TO_POINTER(number));
    }
    added.filed = facet_filed(self->arena, added.which, line + 1, added.key);
    g_hash_table_insert(self->by_line, (char *)added.line, GUINT_TO_POINTER(number));
    g_array_append_val(self->spellings, added);
    return number;
}

static void add_row(facet_table *self, facet_row row)
{
    guint32 start = self->lists->len;
    g_array_set_size(self->lists, start + 1);
    for (const char *line; (line = strsep(&row.lines, "\n")) && *line;) {
        guint32 number = GPOINTER_TO_UINT(g_hash_table_lookup(self->by_line, line));
        number = number ? number : add_spelling(self, line);
        g_array_append_val(self->lists, number);
    }
    g_array_index(self->lists, guint32, start) = self->lists->len - start - 1;
    if (row.record >= self->starts->len)
        g_array_set_size(self->starts, row.record + 1);
    g_array_index(self->starts, guint32, row.record) = start;
}

size_t facet_table_add(facet_table *table, const facet_row *rows, size_t count)
{
    g_rw_lock_writer_lock(&table->lock);
    size_t before = memory_of_spellings(table);
    FOR_EACH_IN (const facet_row, each, rows, count)
        if (!has_record(table, each->record))
            add_row(table, *each);
    size_t growth = memory_of_spellings(table) - before;
    g_rw_lock_writer_unlock(&table->lock);
    return growth;
}

/* ---- Counting ---- */

/* Lists in `met` each spelling that it counts, once, and returns how many those are. */
static size_t count_spellings(const facet_table *self, const GArray *records,
                              guint32 *restrict counts, guint32 *restrict met)
{
    enum { AHEAD = 12 };
    const gint64 *numbers = (gint64 *)records->data;
    const guint32 *starts = (guint32 *)self->starts->data;
    const guint32 *lists = (guint32 *)self->lists->data;
    size_t met_count = 0;
    for (size_t i = 0, end = records->len; i < end; i++) {
        __builtin_prefetch(lists + starts[numbers[MIN(i + AHEAD, end - 1)]]);
        const guint32 *list = lists + starts[numbers[i]];
        FOR_EACH_IN (const guint32, each, list + 1, *list)
            if (G_UNLIKELY(counts[*each]++ == 0))
                met[met_count++] = *each;
    }
    return met_count;
}

typedef struct {
    const spelling *spelt;
    guint32 count;
} counted_value;

/* Adds up the counts of a value's spellings, and sets them to 0. */
static counted_value take_value(const facet_table *self, guint32 first, guint32 *counts)
{
    counted_value value = {spelling_at(self, first), 0};
    guint32 greatest = 0;
    for (guint32 number = first;;) {
        const spelling *each = spelling_at(self, number);
        if (counts[number] > greatest || (number != first && counts[number] == greatest &&
                                          strcmp(each->line, value.spelt->line) < 0)) {
            greatest = counts[number];
            value.spelt = each;
        }
        value.count += counts[number];
        counts[number] = 0;
        if ((number = each->next) == first)
            return value;
    }
}

static int by_text(const void *a, const void *b)
{
    const spelling *one = ((const counted_value *)a)->spelt;
    const spelling *other = ((const counted_value *)b)->spelt;
    int order = strcmp(one->filed, other->filed);
    return order ? order : strcmp(one->line, other->line);
}

static int by_count(const void *a, const void *b)
{
    guint32 one = ((const counted_value *)a)->count;
    guint32 other = ((const counted_value *)b)->count;
    return one == other ? by_text(a, b) : one > other ? -1 : 1;
}

/* The values of one facet that may be among the first `most`. */
typedef struct {
    GArray *values;
    counted_value last; /* No value after it can be. Its count is 0 until there are enough. */
} first_values;

static void keep_first(first_values *self, size_t most, GCompareFunc compare)
{
    g_array_sort(self->values, compare);
    if (self->values->len >= most)
        self->last = g_array_index(g_array_set_size(self->values, most), counted_value, most - 1);
}

static void offer_value(first_values *self, counted_value value, size_t most, GCompareFunc compare)
{
    if (self->last.count == 0 || compare(&value, &self->last) < 0)
        if (g_array_append_val(self->values, value)->len == 2 * most)
            keep_first(self, most, compare);
}

static bool is_of_shelf(const spelling *spelt)
{
    return spelt->which == FACET_AVAILABILITY && g_str_equal(spelt->line + 1, AVAILABLE_ON_SHELF);
}

static facet_counts *choose_values(const facet_table *self, guint32 *counts, const guint32 *met,
                                   size_t met_count, facet_selection wanted, bool counts_shelf)
{
    GCompareFunc compare = wanted.by_text ? by_text : by_count;
    first_values first[FACET_COUNT] = {0};
    for (facet which = 0; which < FACET_COUNT; which++)
        first[which].values = g_array_new(false, false, sizeof(counted_value));
    FOR_EACH_IN (const guint32, each, met, met_count) {
        counted_value value = counts[*each] ? take_value(self, *each, counts) : (counted_value){0};
        if (value.count > 0 && (counts_shelf || !is_of_shelf(value.spelt)))
            offer_value(&first[value.spelt->which], value, wanted.most, compare);
    }
    facet_counts *chosen = facet_counts_new();
    for (facet which = 0; which < FACET_COUNT; which++) {
        g_autoptr(GArray) values = first[which].values;
        keep_first(&first[which], wanted.most, compare);
        FOR_EACH_IN (const counted_value, each, (counted_value *)values->data, values->len)
            facet_counts_value(chosen, which, each->spelt->line + 1, each->spelt->key)->count =
                each->count;
    }
    return chosen;
}

facet_counts *facet_table_count(facet_table *table, const GArray *records, facet_selection wanted,
                                bool counts_shelf)
{
    GArray *spare = g_async_queue_try_pop(table->spare_counts);
    spare = spare ? spare : new_numbered(sizeof(guint32));
    g_rw_lock_reader_lock(&table->lock);
    guint32 *counts = (guint32 *)g_array_set_size(spare, table->spellings->len)->data;
    g_autofree guint32 *met = g_new(guint32, table->spellings->len);
    size_t met_count = count_spellings(table, records, counts, met);
    facet_counts *chosen = choose_values(table, counts, met, met_count, wanted, counts_shelf);
    g_rw_lock_reader_unlock(&table->lock);
    g_async_queue_push_front(table->spare_counts, spare);
    return chosen;
}
