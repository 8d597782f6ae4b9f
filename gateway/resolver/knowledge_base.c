#include "gateway/resolver/knowledge_base.h"

#include "gateway/resolver/citation_match.h"
#include "records/match/wording.h"

#include <string.h>

/* An ISSN's key is less than any ISBN's, and a title's has the top bit. */
#define ISBN_PREFIX G_GUINT64_CONSTANT(978000000000)
#define TITLE_BIT (G_GUINT64_CONSTANT(1) << 63)

/* Thousands of rows may be called "Annual report". */
enum { MOST_ROWS = 200 };

typedef struct {
    guint64 key;
    guint32 row;
} entry;

struct knowledge_base {
    GStringChunk *texts;
    GArray *rows;
    GArray *index;                 /* sorted */
    const holdings_settings *file; /* that is being read */
};

/* Both lengths of an ISBN give one key. 0 for no number. */
static guint64 number_key(const char *number)
{
    char digits[16] = "";
    size_t length = 0;
    for (; number && *number && length < sizeof digits - 1; number++)
        if (*number != '-')
            digits[length++] = *number;
    if (length != 8 && length != 10 && length != 13)
        return 0;
    /* An ISSN keeps its check digit, so that a slip does not lead to another journal. */
    guint64 check = digits[length - 1] == 'X' ? 10 : digits[length - 1] - '0';
    digits[length - 1] = '\0';
    guint64 value = g_ascii_strtoull(digits, NULL, 10);
    return length == 8 ? 1 + value * 11 + check : length == 10 ? ISBN_PREFIX + value : value;
}

static bool is_issn_key(guint64 key)
{
    return key < ISBN_PREFIX;
}

static guint64 title_key(arena *arena, const char *title)
{
    /* "On paper" is not "Paper", so only articles and "and" are left out. */
    const char *letters =
        title ? wording_of(arena, title, "the a an and le la les l et der die das und") : "";
    guint8 digest[16];
    g_autoptr(GChecksum) sum = g_checksum_new(G_CHECKSUM_MD5);
    g_checksum_update(sum, (const guchar *)letters, -1);
    g_checksum_get_digest(sum, digest, &(gsize){sizeof digest});
    guint64 key;
    memcpy(&key, digest, sizeof key);
    return *letters ? key | TITLE_BIT : 0;
}

static void add_key(knowledge_base *self, guint64 key)
{
    if (key)
        g_array_append_vals(self->index, &(entry){key, self->rows->len}, 1);
}

static const char *keep(knowledge_base *self, const char *text)
{
    return *text ? g_string_chunk_insert(self->texts, text) : "";
}

static void add_row(void *context, const kbart_row *row)
{
    knowledge_base *self = context;
    g_autoptr(arena) scratch = arena_new();
    held_title held = {self->file,
                       keep(self, row->title),
                       keep(self, row->url),
                       keep(self, row->title_id),
                       keep(self, row->author),

                       {number_key(row->numbers[0]), number_key(row->numbers[1])},
                       row->coverage,
                       row->is_book,
                       row->is_free,
                       row->is_selection};
    add_key(self, held.keys[0]);
    add_key(self, held.keys[1] == held.keys[0] ? 0 : held.keys[1]);
    add_key(self, title_key(scratch, row->title));
    g_array_append_val(self->rows, held);
}

static int by_key(const void *a, const void *b)
{
    const entry *one = a;
    const entry *other = b;
    return one->key != other->key ? (one->key > other->key) - (one->key < other->key)
                                  : (one->row > other->row) - (one->row < other->row);
}

knowledge_base *knowledge_base_load(const holdings_settings *files, GError **error)
{
    knowledge_base *self = g_new(knowledge_base, 1);
    *self =
        (knowledge_base){g_string_chunk_new(1 << 16), g_array_new(false, false, sizeof(held_title)),
                         g_array_new(false, false, sizeof(entry)), files};
    for (; self->file; self->file = self->file->next) {
        if (!kbart_read(self->file, add_row, self, error)) {
            knowledge_base_free(self);
            return NULL;
        }
    }
    g_array_sort(self->index, by_key);
    return self;
}

void knowledge_base_free(knowledge_base *knowledge)
{
    g_string_chunk_free(knowledge->texts);
    g_array_unref(knowledge->rows);
    g_array_unref(knowledge->index);
    g_free(knowledge);
}

size_t knowledge_base_size(const knowledge_base *knowledge)
{
    return knowledge->rows->len;
}

static void add_rows(const knowledge_base *self, guint64 key, GPtrArray *found)
{
    const entry *entries = (const entry *)self->index->data;
    size_t low = 0;
    for (size_t high = self->index->len; low < high;) {
        size_t middle = (low + high) / 2;
        if (entries[middle].key < key)
            low = middle + 1;
        else
            high = middle;
    }
    for (; low < self->index->len && entries[low].key == key && found->len < MOST_ROWS; low++) {
        held_title *row = &g_array_index(self->rows, held_title, entries[low].row);
        if (!g_ptr_array_find(found, row, NULL))
            g_ptr_array_add(found, row);
    }
}

/* One row may give both numbers of a title, and another only one of them. */
static void add_by_number(const knowledge_base *self, const char *number, GPtrArray *found)
{
    guint first = found->len;
    add_rows(self, number_key(number), found);
    for (guint i = first, last = found->len; i < last; i++)
        for (size_t k = 0; k < 2; k++)
            if (is_issn_key(((const held_title *)found->pdata[i])->keys[k]) ==
                is_issn_key(number_key(number)))
                add_rows(self, ((const held_title *)found->pdata[i])->keys[k], found);
}

static bool is_by_author(arena *arena, const held_title *row, const citation *cited)
{
    return cited->parts[CITE_AUTHOR] && *row->author && likeness_of_name(arena, cited, row->author);
}

static bool fits(arena *arena, const held_title *row, const citation *cited, bool has_number)
{
    bool is_serial = cited->genre == GENRE_JOURNAL || cited->genre == GENRE_ARTICLE;

    if ((has_number && (row->keys[0] || row->keys[1])) ||
        (cited->genre != GENRE_OTHER && row->is_book == is_serial &&
         (row->is_book || row->keys[0] || row->keys[1])))
        return false;
    return !row->is_book || citation_is_part(cited) || !cited->parts[CITE_AUTHOR] ||
           !*row->author || is_by_author(arena, row, cited);
}

/* Where the citation or the row has no number. */
static void add_by_title(const knowledge_base *self, const citation *cited, bool has_number,
                         GPtrArray *found)
{
    g_autoptr(arena) scratch = arena_new();
    g_autoptr(GPtrArray) namesakes = g_ptr_array_new();
    const char *title = cited->parts[citation_is_part(cited) ? CITE_HOST : CITE_TITLE];
    title = title ? title : cited->parts[CITE_SHORT_HOST];
    add_rows(self, title_key(scratch, title), namesakes);
    /* A list may leave out a subtitle; but so may another work lack it, unless the author agrees.
     */
    bool is_shortened = title && namesakes->len == 0 && strchr(title, ':');
    if (is_shortened)
        add_rows(self, title_key(scratch, arena_strndup(scratch, title, strcspn(title, ":"))),
                 namesakes);
    for (guint i = 0; i < namesakes->len; i++)
        if (fits(scratch, namesakes->pdata[i], cited, has_number) &&
            (!is_shortened || is_by_author(scratch, namesakes->pdata[i], cited)) &&
            !g_ptr_array_find(found, namesakes->pdata[i], NULL))
            g_ptr_array_add(found, namesakes->pdata[i]);
}

static int by_address(const void *a, const void *b)
{
    const held_title *one = *(held_title *const *)a;
    const held_title *other = *(held_title *const *)b;
    return (one > other) - (one < other);
}

GPtrArray *knowledge_base_find(const knowledge_base *knowledge, const citation *cited)
{
    const char *const *parts = cited->parts;
    GPtrArray *found = g_ptr_array_new();
    add_by_number(knowledge, parts[CITE_ISBN], found);
    /* A book's ISSN is that of its series. */
    bool heeds_issn =
        cited->genre != GENRE_THESIS && !(cited->genre == GENRE_BOOK && parts[CITE_ISBN]);
    add_by_number(knowledge, heeds_issn ? parts[CITE_ISSN] : NULL, found);
    add_by_number(knowledge, heeds_issn ? parts[CITE_EISSN] : NULL, found);
    add_by_title(knowledge, cited, parts[CITE_ISBN] || parts[CITE_ISSN] || parts[CITE_EISSN],
                 found);
    g_ptr_array_sort(found, by_address);
    return found;
}
