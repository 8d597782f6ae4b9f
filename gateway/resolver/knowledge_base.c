#include "gateway/resolver/knowledge_base.h"

#include "base/error.h"
#include "base/text/text.h"
#include "gateway/resolver/abbreviation.h"
#include "gateway/resolver/book_fit.h"
#include "gateway/resolver/kbart.h"
#include "records/match/word_list.h"

#include <string.h>

/* One index holds three kinds of key. An ISSN's is less than ISBN_PREFIX, an ISBN's is its first 12
 * digits, and that of a title, of its abbreviations or of a DOI is a hash with TITLE_BIT set. */
#define ISBN_PREFIX G_GUINT64_CONSTANT(978000000000)
#define TITLE_BIT (G_GUINT64_CONSTANT(1) << 63)

/* A search gives no more rows than this, since thousands may be called "Annual report". */
enum { MOST_ROWS = 200 };

typedef struct {
    guint64 key;
    guint32 row;
} index_entry;

struct knowledge_base {
    GStringChunk *texts;
    GArray *rows;                  /* of held_title */
    GArray *index;                 /* of index_entry, sorted by key */
    const holdings_settings *file; /* that is being read */
    GError *damage;                /* see knowledge_base_check() */
};

/* The ISBN-10 and the ISBN-13 of a book give one key. Returns 0 for NULL, or for what is neither an
 * ISBN nor an ISSN. */
static guint64 number_key(const char *number)
{
    char digits[16] = "";
    size_t length = 0;
    for (; number && *number && length < sizeof digits - 1; number++)
        if (*number != '-')
            digits[length++] = *number;
    if (length != 8 && length != 10 && length != 13)
        return 0;
    /* An ISSN keeps its check digit, so that a typo does not lead to another journal. */
    guint64 check = digits[length - 1] == 'X' ? 10 : digits[length - 1] - '0';
    digits[length - 1] = '\0';
    guint64 value = g_ascii_strtoull(digits, NULL, 10);
    return length == 8 ? 1 + value * 11 + check : length == 10 ? ISBN_PREFIX + value : value;
}

static bool is_issn_key(guint64 key)
{
    return key < ISBN_PREFIX;
}

const char *held_title_issn(arena *arena, const held_title *row, size_t which)
{
    guint64 key = row->keys[which];
    if (!key || !is_issn_key(key))
        return NULL;
    unsigned digits = (key - 1) / 11;
    return arena_printf(arena, "%04u-%03u%c", digits / 1000, digits % 1000,
                        "0123456789X"[(key - 1) % 11]);
}

bool held_title_has_number(const held_title *row, const citation *cited)
{
    static const citation_part numbers[] = {CITE_ISBN, CITE_ISSN, CITE_EISSN};
    for (size_t i = 0; i < G_N_ELEMENTS(numbers); i++) {
        guint64 key = number_key(cited->parts[numbers[i]]);
        if (key && (key == row->keys[0] || key == row->keys[1]))
            return true;
    }
    const char *doi = cited->parts[CITE_DOI];
    return row->is_book && doi && g_ascii_strcasecmp(doi, row->title_id) == 0;
}

/* Returns 0 for NULL or "". */
static guint64 text_key(const char *letters)
{
    if (!letters || !*letters)
        return 0;
    guint8 digest[16];
    g_autoptr(GChecksum) sum = g_checksum_new(G_CHECKSUM_MD5);
    g_checksum_update(sum, (const guchar *)letters, -1);
    g_checksum_get_digest(sum, digest, &(gsize){sizeof digest});
    guint64 key;
    memcpy(&key, digest, sizeof key);
    return key | TITLE_BIT;
}

/* "On paper" is not "Paper", so only articles and "and" are left out. */
static guint64 title_key(arena *arena, const char *title)
{
    return text_key(word_list_of(arena, title, "the a an and le la les l et der die das und"));
}

static guint64 short_title_key(arena *arena, const char *title)
{
    const char *key = abbreviation_key(arena, title);
    return key ? text_key(arena_printf(arena, ".%s", key)) : 0;
}

/* Returns NULL if the title, which may be NULL, has no subtitle. */
static const char *before_subtitle(arena *arena, const char *title)
{
    const char *colon = title ? strchr(title, ':') : NULL;
    colon = colon || !title ? colon : strstr(title, "：");
    return colon ? arena_strndup(arena, title, colon - title) : NULL;
}

/* The key of the books that have this title and then a subtitle. */
static guint64 main_title_key(arena *arena, const char *title)
{
    guint64 key = title_key(arena, title);
    return key ? ~key | TITLE_BIT : 0;
}

/* Many publishers give a book's DOI as its title_id. */
static guint64 doi_key(arena *arena, const char *doi)
{
    return doi && text_after(doi, "10.") ? text_key(arena_take(arena, g_ascii_strdown(doi, -1)))
                                         : 0;
}

static void add_key(knowledge_base *self, guint64 key)
{
    if (key)
        g_array_append_vals(self->index, &(index_entry){key, self->rows->len}, 1);
}

static const char *store_text(knowledge_base *self, const char *text)
{
    return *text ? g_string_chunk_insert(self->texts, text) : "";
}

static void add_row(void *context, const kbart_row *row)
{
    knowledge_base *self = context;
    g_autoptr(arena) scratch = arena_new();
    held_title held = row->held;
    const char **texts[] = {&held.title, &held.url, &held.title_id, &held.author, &held.editor};
    for (size_t i = 0; i < G_N_ELEMENTS(texts); i++)
        *texts[i] = store_text(self, *texts[i]);
    held.keys[0] = number_key(row->numbers[0]);
    held.keys[1] = number_key(row->numbers[1]);
    add_key(self, held.keys[0]);
    add_key(self, held.keys[1] == held.keys[0] ? 0 : held.keys[1]);
    add_key(self, title_key(scratch, held.title));
    if (held.is_book) {
        add_key(self, main_title_key(scratch, before_subtitle(scratch, held.title)));
        add_key(self, doi_key(scratch, held.title_id));
    } else {
        add_key(self, short_title_key(scratch, held.title));
    }
    g_array_append_val(self->rows, held);
}

static void note_damage(knowledge_base *self, const kbart_counts *counts)
{
    if (!self->damage && (counts->unreadable > counts->kept || counts->without_century > 0))
        error_set(&self->damage,
                  "%s: holdings: %zu of the %zu rows of %s cannot be read; mend the cells that are "
                  "named above, or use the provider's file as it was before a spreadsheet saved it",
                  self->file->where, counts->unreadable, counts->unreadable + counts->kept,
                  self->file->path);
}

static int by_key(const void *a, const void *b)
{
    const index_entry *one = a;
    const index_entry *other = b;
    return one->key != other->key ? (one->key > other->key) - (one->key < other->key)
                                  : (one->row > other->row) - (one->row < other->row);
}

knowledge_base *knowledge_base_load(const holdings_settings *files, GError **error)
{
    knowledge_base *self = g_new(knowledge_base, 1);
    *self =
        (knowledge_base){g_string_chunk_new(1 << 16), g_array_new(false, false, sizeof(held_title)),
                         g_array_new(false, false, sizeof(index_entry)), files, NULL};
    for (; self->file; self->file = self->file->next) {
        kbart_counts counts = {0};
        if (!kbart_for_each_row(self->file, add_row, self, &counts, error)) {
            knowledge_base_free(self);
            return NULL;
        }
        note_damage(self, &counts);
    }
    g_array_sort(self->index, by_key);
    return self;
}

void knowledge_base_free(knowledge_base *self)
{
    g_string_chunk_free(self->texts);
    g_array_unref(self->rows);
    g_array_unref(self->index);
    g_clear_error(&self->damage);
    g_free(self);
}

bool knowledge_base_check(const knowledge_base *self, GError **error)
{
    return !self->damage || error_fail(error, "%s", self->damage->message);
}

size_t knowledge_base_size(const knowledge_base *self)
{
    return self->rows->len;
}

static void add_rows(const knowledge_base *self, guint64 key, GPtrArray *found)
{
    const index_entry *entries = (const index_entry *)self->index->data;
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

/* Adds the rows with that number, and then the rows with their other number. So a link with the
 * print ISSN also finds a row that has only the online ISSN, if some other row has both. */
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

/* Whether a citation that does not say what it is of may be of a journal. One with an author or a
 * publisher, and no volume or page, is of a work with the journal's name. */
static bool may_cite_serial(const citation *cited)
{
    const char *const *parts = cited->parts;
    return parts[CITE_VOLUME] || parts[CITE_ISSUE] || parts[CITE_FIRST_PAGE] ||
           !(parts[CITE_AUTHOR] || parts[CITE_BODY] || parts[CITE_PUBLISHER] || parts[CITE_ISBN] ||
             parts[CITE_RECORD]);
}

/* Whether a row with the cited title, and not known to be a book, can be what is cited. */
static bool fits_citation(const held_title *row, const citation *cited, bool cites_number)
{
    bool has_number = row->keys[0] || row->keys[1];
    /* If both have numbers, those have already decided. */
    if (cites_number && has_number)
        return false;
    /* A row with no number, no type and no first issue may be a journal or a book. */
    bool is_serial = has_number || row->coverage.first.day || row->coverage.first.volume;
    return citation_is_of_serial(cited) || !is_serial ||
           (cited->genre == GENRE_OTHER && may_cite_serial(cited));
}

static bool has_sound_number(const citation *cited)
{
    return citation_has_valid_number(cited, CITE_ISBN) ||
           citation_has_valid_number(cited, CITE_ISSN) ||
           citation_has_valid_number(cited, CITE_EISSN);
}

static const char *cited_title(const citation *cited)
{
    const char *title = cited->parts[citation_is_part(cited) ? CITE_HOST : CITE_TITLE];
    return title ? title : cited->parts[CITE_SHORT_HOST];
}

static book_fit fit_by_title(const held_title *row, const citation *cited, bool cites_number)
{
    g_autoptr(arena) scratch = arena_new();
    bool has_whole_title = title_key(scratch, row->title) == title_key(scratch, cited_title(cited));
    return book_fit_of(scratch, row, cited, has_whole_title,
                       cites_number && (row->keys[0] || row->keys[1]));
}

/* KBART has an author only for a book, so one shows what a row with nothing else is. */
static bool is_book(const held_title *row)
{
    return row->is_book || (*row->author && !row->keys[0] && !row->keys[1] &&
                            !row->coverage.first.day && !row->coverage.first.volume);
}

bool held_titles_are_in_doubt(const GPtrArray *rows, const citation *cited)
{
    for (guint i = 0; i < rows->len; i++) {
        const held_title *row = rows->pdata[i];
        if (!is_book(row) || held_title_has_number(row, cited) ||
            fit_by_title(row, cited, has_sound_number(cited)) != BOOK_IN_DOUBT)
            return false;
    }
    return true;
}

static book_fit fit_of_row(const held_title *row, const citation *cited, bool cites_number)
{
    if (is_book(row))
        return citation_is_of_serial(cited) ? BOOK_IS_ANOTHER
                                            : fit_by_title(row, cited, cites_number);
    return fits_citation(row, cited, cites_number) ? BOOK_IS_CITED : BOOK_IS_ANOTHER;
}

/* A list may have "Poems" for "Poems: 1913-1956", or the reverse. */
static GPtrArray *rows_with_title(const knowledge_base *self, const char *title)
{
    g_autoptr(arena) scratch = arena_new();
    GPtrArray *rows = g_ptr_array_new();
    add_rows(self, title_key(scratch, title), rows);
    add_rows(self, main_title_key(scratch, title), rows);
    g_autoptr(GPtrArray) shorter = g_ptr_array_new();
    add_rows(self, title_key(scratch, before_subtitle(scratch, title)), shorter);
    for (guint i = 0; i < shorter->len; i++)
        if (is_book(shorter->pdata[i]))
            g_ptr_array_add(rows, shorter->pdata[i]);
    return rows;
}

/* Books that are in doubt are added only if nothing else is found. */
static void add_by_title(const knowledge_base *self, const citation *cited, bool cites_number,
                         GPtrArray *found)
{
    g_autoptr(GPtrArray) rows = rows_with_title(self, cited_title(cited));
    g_autoptr(GPtrArray) in_doubt = g_ptr_array_new();
    for (guint i = 0; i < rows->len; i++) {
        book_fit fit = fit_of_row(rows->pdata[i], cited, cites_number);
        GPtrArray *list = fit == BOOK_IS_CITED ? found : in_doubt;
        if (fit != BOOK_IS_ANOTHER && !g_ptr_array_find(list, rows->pdata[i], NULL))
            g_ptr_array_add(list, rows->pdata[i]);
    }
    if (found->len == 0)
        g_ptr_array_extend(found, in_doubt, NULL, NULL);
}

static int in_file_order(const void *a, const void *b)
{
    const held_title *one = *(held_title *const *)a;
    const held_title *other = *(held_title *const *)b;
    return (one > other) - (one < other);
}

GPtrArray *knowledge_base_find(const knowledge_base *self, const citation *cited)
{
    const char *const *parts = cited->parts;
    GPtrArray *found = g_ptr_array_new();
    g_autoptr(arena) scratch = arena_new();
    add_by_number(self, parts[CITE_ISBN], found);
    add_rows(self, doi_key(scratch, parts[CITE_DOI]), found);
    /* A book's ISSN is that of its series. */
    bool uses_issn =
        cited->genre != GENRE_THESIS && !(cited->genre == GENRE_BOOK && parts[CITE_ISBN]);
    add_by_number(self, uses_issn ? parts[CITE_ISSN] : NULL, found);
    add_by_number(self, uses_issn ? parts[CITE_EISSN] : NULL, found);
    add_by_title(self, cited, found->len > 0 || has_sound_number(cited), found);
    g_ptr_array_sort(found, in_file_order);
    return found;
}

const char *knowledge_base_expand(const knowledge_base *self, const char *abbreviation)
{
    if (!abbreviation || strlen(abbreviation) > LONGEST_CITED)
        return NULL;
    g_autoptr(arena) scratch = arena_new();
    g_autoptr(GPtrArray) rows = g_ptr_array_new();
    add_rows(self, short_title_key(scratch, abbreviation), rows);
    const char *title = NULL;
    for (guint i = 0; i < rows->len; i++) {
        const held_title *row = rows->pdata[i];
        if (!abbreviation_fits(scratch, abbreviation, row->title))
            continue;
        if (title && title_key(scratch, title) != title_key(scratch, row->title))
            return NULL;
        title = title ? title : row->title;
    }
    /* Among the rows that were not looked at, there may be another journal. */
    return rows->len < MOST_ROWS ? title : NULL;
}
