#include "store/noted_postings.h"

#include "store/term_table.h"

/* A note is like a posting in posting_list.h, but for its first number. That tells how far the
 * note's key is from the one before: twice the distance if it is beyond that, and otherwise one
 * less. The key is 2 * row + row_change. */
struct noted_term {
    char *notes; /* They are in the order in which they were made. */
    guint32 length;
    guint32 room;
    cql_fields fields;
    guint32 last_key;
    guint32 last_field;
};

struct noted_postings {
    term_table *lists[TERM_LISTS];
    size_t memory; /* That of the notes. */
};

/* The most that one word adds to the notes: three numbers, the field and a NUL. */
enum { LONGEST_NOTE = 3 * 5 + 2, ALLOCATION_OVERHEAD = 16 };

noted_postings *noted_postings_new(void)
{
    noted_postings *self = g_new0(noted_postings, 1);
    for (term_list list = 0; list < TERM_LISTS; list++)
        self->lists[list] = term_table_new(sizeof(noted_term));
    return self;
}

void noted_postings_free(noted_postings *noted)
{
    for (term_list list = 0; list < TERM_LISTS; list++) {
        g_autoptr(GPtrArray) terms = term_table_values(noted->lists[list]);
        for (guint i = 0; i < terms->len; i++)
            g_free(((noted_term *)terms->pdata[i])->notes);
        term_table_free(noted->lists[list]);
    }
    g_free(noted);
}

size_t noted_postings_memory(const noted_postings *noted)
{
    size_t memory = noted->memory;
    for (term_list list = 0; list < TERM_LISTS; list++)
        memory += term_table_memory(noted->lists[list]);
    return memory;
}

/* ---- Making notes ---- */

static void make_room(noted_postings *self, noted_term *term)
{
    size_t more = term->room / 2 + LONGEST_NOTE;
    self->memory += more + (term->notes ? 0 : ALLOCATION_OVERHEAD);
    term->room += more;
    term->notes = g_realloc(term->notes, term->room);
}

G_ALWAYS_INLINE static inline void note_place(noted_postings *self, noted_term *term, guint32 key,
                                              word_place place)
{
    if (!term->notes || term->room - term->length < LONGEST_NOTE)
        make_room(self, term);
    char *out = term->notes + term->length;
    bool is_new = key != term->last_key;
    if (is_new)
        out = posting_write_number(out, key > term->last_key
                                            ? 2 * (guint64)(key - term->last_key)
                                            : 2 * (guint64)(term->last_key - key) - 1);
    else
        out--;
    out = posting_write_place(out, place, is_new || place.field != term->last_field);
    *out++ = '\0';
    term->length = out - term->notes;
    term->last_key = key;
    term->last_field = place.field;
}

/* Words of one row whose terms are being looked up. */
typedef struct {
    noted_postings *noted;
    guint32 key;
    size_t count;
    term_lookup lookups[LOOKUPS_AT_ONCE];
    word_place places[LOOKUPS_AT_ONCE];
    bool is_listed[LOOKUPS_AT_ONCE]; /* The word is to be in `terms`. */
} word_queue;

static void note_queued(word_queue *queue)
{
    term_lookups_finish(queue->lookups, queue->count);
    for (size_t i = 0; i < queue->count; i++) {
        const noted_term *term = queue->lookups[i].value;
        if (term->notes)
            __builtin_prefetch(term->notes + term->length);
    }
    for (size_t i = 0; i < queue->count; i++) {
        noted_term *term = queue->lookups[i].value;
        term->fields |= (cql_fields)queue->is_listed[i] << queue->places[i].field;
        note_place(queue->noted, term, queue->key, queue->places[i]);
    }
    queue->count = 0;
}

G_ALWAYS_INLINE static inline void queue_word(word_queue *queue, term_list list,
                                              const word_reader *words, bool is_listed)
{
    term_lookup_begin(&queue->lookups[queue->count], queue->noted->lists[list], words->word,
                      words->posted, words->end);
    queue->places[queue->count] = words->place;
    queue->is_listed[queue->count] = is_listed;
    if (++queue->count == LOOKUPS_AT_ONCE)
        note_queued(queue);
}

/* The index has only the start of such a word, but a scan lists all of it. */
static void queue_long_word(word_queue *queue, word_reader words, bool is_listed)
{
    static const char name[] = LONG_WORDS;
    cql_field field = words.place.field;
    noted_term *whole =
        term_table_find(queue->noted->lists[term_list_of(field)], words.word, words.length);
    whole->fields |= (cql_fields)is_listed << field;
    queue_word(queue, term_list_of(field), &words, false);
    words.word = name;
    words.posted = strlen(name);
    words.end = name + words.posted;
    queue_word(queue, long_word_list_of(field), &words, false);
}

void noted_postings_add(noted_postings *noted, row_change change, gint64 row,
                        const word_reader *fields, size_t count)
{
    word_queue queue;
    queue.noted = noted;
    queue.key = 2 * (guint32)row + change;
    queue.count = 0;
    for (size_t i = 0; i < count; i++) {
        term_list list = term_list_of(fields[i].place.field);
        bool is_listed = change == ROW_ADDED && fields[i].place.field != FIELD_KEYS;
        for (word_reader words = fields[i]; word_reader_next(&words);)
            if (words.posted == words.length)
                queue_word(&queue, list, &words, is_listed);
            else
                queue_long_word(&queue, words, is_listed);
    }
    note_queued(&queue);
}

/* ---- Reading them ---- */

static bool is_any(const void *term)
{
    (void)term;
    return true;
}

GPtrArray *noted_postings_terms(const noted_postings *noted, term_list list)
{
    return term_table_sorted(noted->lists[list], is_any);
}

void noted_terms_prefetch(const GPtrArray *terms, size_t next)
{
    enum { NOTES_AHEAD = 8, TERMS_AHEAD = 16 };
    if (next + TERMS_AHEAD >= terms->len)
        return;
    __builtin_prefetch(terms->pdata[next + TERMS_AHEAD]);
    __builtin_prefetch(noted_term_word(terms->pdata[next + TERMS_AHEAD]));
    __builtin_prefetch(((noted_term *)terms->pdata[next + NOTES_AHEAD])->notes);
}

const char *noted_term_word(const noted_term *term)
{
    return (const char *)(term + 1);
}

cql_fields noted_term_fields(const noted_term *term)
{
    return term->fields;
}

/* Until it is known what the notes come to, each change has a note's key as its row. Those of one
 * row stay in the order in which they were made. */
static int by_row_of_key(const void *a, const void *b)
{
    const posting_change *one = a;
    const posting_change *other = b;
    if (one->row / 2 != other->row / 2)
        return one->row < other->row ? -1 : 1;
    return (one->places > other->places) - (one->places < other->places);
}

static const char *places_if(row_change change, const posting_change *note)
{
    return note->row % 2 == change ? note->places : "";
}

/* Most words of a record that is replaced stay where they were, and that is no change. */
static size_t keep_net_changes(posting_change *notes, size_t count)
{
    qsort(notes, count, sizeof *notes, by_row_of_key);
    size_t kept = 0;
    for (size_t first = 0, last = 0; first < count; first = ++last) {
        while (last + 1 < count && notes[last + 1].row / 2 == notes[first].row / 2)
            last++;
        const char *wanted = places_if(ROW_ADDED, &notes[last]);
        if (!g_str_equal(wanted, places_if(ROW_REMOVED, &notes[first])))
            notes[kept++] = (posting_change){notes[last].row / 2, strlen(wanted), wanted};
    }
    return kept;
}

void noted_term_changes(const noted_term *term, GArray *changes)
{
    if (!term->notes)
        return;
    const char *end = term->notes + term->length;
    size_t had = changes->len;
    enum { SHORTEST_NOTE = 5 };
    g_array_set_size(changes, had + term->length / SHORTEST_NOTE);
    posting_change *notes = &g_array_index(changes, posting_change, had);
    size_t count = 0;
    bool only_adds_in_order = true;
    guint32 key = 0;
    for (const char *at = term->notes; at < end;) {
        guint64 distance = posting_read_number(&at);
        key = distance % 2 ? key - (distance + 1) / 2 : key + distance / 2;
        only_adds_in_order &= distance % 2 == 0 && key % 2 == ROW_ADDED;
        const char *last = at + strlen(at);
        notes[count++] = (posting_change){key, last - at, at};
        at = last + 1;
    }
    for (size_t i = 0; only_adds_in_order && i < count; i++)
        notes[i].row /= 2;
    g_array_set_size(changes, had + (only_adds_in_order ? count : keep_net_changes(notes, count)));
}
