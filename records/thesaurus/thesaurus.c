#include "records/thesaurus/thesaurus.h"

#include "base/for_each.h"
#include "base/text/text.h"
#include "records/sorting.h"
#include "records/thesaurus/data.h"

#include <unicode/uloc.h>

enum { ID_DIGITS = 16 };

/* The alphabetical order of one language. */
typedef struct {
    guint32 *ranks;           /* For each heading. */
    heading_number *narrower; /* The `targets` of LINK_NARROWER, with each heading's sorted. */
} heading_order;

static void free_order(void *data)
{
    heading_order *order = data;
    g_free(order->ranks);
    g_free(order->narrower);
    g_free(order);
}

thesaurus *thesaurus_new(void)
{
    thesaurus *self = g_new(thesaurus, 1);
    *self =
        (thesaurus){.arena = arena_new(),
                    .headings = g_array_new(false, true, sizeof(heading_data)),
                    .by_id = g_hash_table_new(g_int64_hash, g_int64_equal),
                    .by_key = g_hash_table_new(g_str_hash, g_str_equal),
                    .words = g_array_new(false, false, sizeof(label_word)),
                    .orders = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, free_order)};
    g_mutex_init(&self->lock);
    g_array_set_size(self->headings, THESAURUS_TOP + 1);
    return self;
}

void thesaurus_free(thesaurus *thesaurus)
{
    g_hash_table_unref(thesaurus->orders);
    g_mutex_clear(&thesaurus->lock);
    g_array_unref(thesaurus->words);
    g_hash_table_unref(thesaurus->by_key);
    g_hash_table_unref(thesaurus->by_id);
    g_array_unref(thesaurus->headings);
    arena_free(thesaurus->arena);
    g_free(thesaurus);
}

size_t thesaurus_size(const thesaurus *thesaurus)
{
    return thesaurus->headings->len;
}

size_t thesaurus_count_listed(const thesaurus *thesaurus)
{
    return thesaurus->listed;
}

const char *thesaurus_digest(const thesaurus *thesaurus)
{
    return thesaurus->digest;
}

/* ---- Names ---- */

char *thesaurus_key(const char *text)
{
    g_autofree char *lower =
        g_str_is_ascii(text) ? g_ascii_strdown(text, -1) : g_utf8_casefold(text, -1);
    g_autofree char *normal =
        g_str_is_ascii(lower) ? NULL : g_utf8_normalize(lower, -1, G_NORMALIZE_NFKC);
    const char *plain = normal ? normal : lower;
    GString *key = g_string_sized_new(strlen(plain));
    g_string_set_size(key, text_squeeze_into(key->str, plain));
    g_string_replace(key, " --", "--", 0);
    g_string_replace(key, "-- ", "--", 0);
    const char *stop = g_str_has_suffix(key->str, "。") ? "。" : ".";
    if (g_str_has_suffix(key->str, stop))
        g_string_truncate(key, key->len - strlen(stop));
    return g_strchomp(g_string_free(key, false));
}

const char *thesaurus_id(arena *arena, const thesaurus *thesaurus, heading_number heading)
{
    return arena_printf(arena, "%0*" G_GINT64_MODIFIER "x", ID_DIGITS,
                        heading_at(thesaurus, heading)->id);
}

static const keyed_heading *find_keyed(const thesaurus *self, const char *text)
{
    g_autofree char *key = thesaurus_key(text);
    return g_hash_table_lookup(self->by_key, key);
}

heading_number thesaurus_named(const thesaurus *thesaurus, const char *name)
{
    guint64 id;
    void *number =
        strlen(name) == ID_DIGITS && g_ascii_string_to_unsigned(name, 16, 0, G_MAXUINT64, &id, NULL)
            ? g_hash_table_lookup(thesaurus->by_id, &id)
            : NULL;
    const keyed_heading *keyed = number ? NULL : find_keyed(thesaurus, name);
    return keyed ? keyed->number : GPOINTER_TO_UINT(number);
}

void thesaurus_match(const thesaurus *thesaurus, const char *subject, GArray *headings)
{
    for (const keyed_heading *each = find_keyed(thesaurus, subject); each; each = each->next)
        g_array_append_val(headings, each->number);
}

/* ---- Texts ---- */

const heading_text *thesaurus_texts(const thesaurus *thesaurus, heading_number heading)
{
    return heading_at(thesaurus, heading)->texts;
}

const char *thesaurus_script_of(arena *arena, const char *tag)
{
    char full[ULOC_FULLNAME_CAPACITY] = "";
    char language[ULOC_LANG_CAPACITY] = "";
    char script[ULOC_SCRIPT_CAPACITY] = "";
    UErrorCode status = U_ZERO_ERROR;
    uloc_addLikelySubtags(tag, full, sizeof full - 1, &status);
    uloc_getLanguage(full, language, sizeof language - 1, &status);
    uloc_getScript(full, script, sizeof script - 1, &status);
    return *tag && U_SUCCESS(status) ? arena_printf(arena, "%s_%s", language, script) : "";
}

/* The reader's language comes first, and in the reader's script before any other. A text without a
 * language is taken to be in the library's own, and is followed by English. */
static int suitability(const char *script, const char *wanted)
{
    bool is_same_language = *script && strncmp(script, wanted, strcspn(script, "_") + 1) == 0;
    return g_str_equal(script, wanted) ? 4
           : is_same_language          ? 3
           : !*script                  ? 2
                                       : g_str_has_prefix(script, "en_");
}

const heading_text *thesaurus_best_text(const thesaurus *thesaurus, heading_number heading,
                                        heading_text_kind kind, const char *script)
{
    const heading_text *best = NULL;
    for (const heading_text *each = thesaurus_texts(thesaurus, heading); each; each = each->next)
        if (each->kind == kind &&
            (!best || suitability(each->script, script) > suitability(best->script, script)))
            best = each;
    return best;
}

/* ---- Links ---- */

heading_range thesaurus_links(const thesaurus *thesaurus, heading_number heading, heading_link kind)
{
    const link_table *table = &thesaurus->links[kind];
    return (heading_range){table->targets + table->starts[heading],
                           table->starts[heading + 1] - table->starts[heading]};
}

heading_number thesaurus_parent(const thesaurus *thesaurus, heading_number heading)
{
    return heading_at(thesaurus, heading)->parent;
}

static void add_unseen(GArray *found, heading_range range, bool *seen)
{
    FOR_EACH_IN (const heading_number, each, range.numbers, range.count) {
        if (!seen[*each])
            g_array_append_vals(found, each, 1);
        seen[*each] = true;
    }
}

void thesaurus_follow(const thesaurus *thesaurus, GArray *headings, heading_link kind, bool *seen)
{
    g_autoptr(GArray) given = g_array_copy(headings);
    add_unseen(g_array_set_size(headings, 0),
               (heading_range){(heading_number *)given->data, given->len}, seen);
    for (guint i = 0; i < headings->len; i++)
        add_unseen(headings,
                   thesaurus_links(thesaurus, g_array_index(headings, heading_number, i), kind),
                   seen);
    for (guint i = 0; i < headings->len; i++)
        seen[g_array_index(headings, heading_number, i)] = false;
}

/* ---- Alphabetical order ---- */

typedef struct {
    char *key;
    heading_number number;
} sortable_heading;

static int by_key(const void *a, const void *b)
{
    return strcmp(((const sortable_heading *)a)->key, ((const sortable_heading *)b)->key);
}

static GArray *sort_listed(const thesaurus *self, const char *tag)
{
    sort_order order = {.keys = {{.field = FILE_BY_TITLE}}, .count = 1};
    g_strlcpy(order.keys[0].locale, tag, sizeof order.keys[0].locale);
    g_autoptr(sorter) keys = sorter_new(&order);
    g_autoptr(arena) scratch = arena_new();
    const char *script = thesaurus_script_of(scratch, tag);
    GArray *all = g_array_sized_new(false, false, sizeof(sortable_heading), self->listed);
    for (heading_number n = 1; n < self->headings->len; n++) {
        if (!heading_at(self, n)->is_listed)
            continue;
        filing filed = {0};
        filed.values[FILE_BY_TITLE] = thesaurus_best_text(self, n, TEXT_PREFERRED, script)->text;
        sortable_heading each = {sorter_key(keys, &filed, NULL), n};
        g_array_append_val(all, each);
    }
    g_array_sort(all, by_key);
    return all;
}

/* Each heading in turn takes the next place under each of its broader ones. */
static heading_order *make_order(const thesaurus *self, const char *tag)
{
    size_t size = self->headings->len;
    const guint32 *starts = self->links[LINK_NARROWER].starts;
    g_autofree guint32 *next = g_memdup2(starts, size * sizeof *starts);
    g_autoptr(GArray) sorted = sort_listed(self, tag);
    heading_order *order = g_new(heading_order, 1);
    *order = (heading_order){g_new0(guint32, size), g_new(heading_number, starts[size] + 1)};
    for (guint rank = 0; rank < sorted->len; rank++) {
        const sortable_heading *each = &g_array_index(sorted, sortable_heading, rank);
        order->ranks[each->number] = rank;
        heading_range broader = thesaurus_links(self, each->number, LINK_BROADER);
        FOR_EACH_IN (const heading_number, above, broader.numbers, broader.count)
            order->narrower[next[*above]++] = each->number;
        g_free(each->key);
    }
    return order;
}

static const heading_order *order_for(const thesaurus *thesaurus, const char *tag)
{
    struct thesaurus *self = (struct thesaurus *)thesaurus;
    g_mutex_lock(&self->lock);
    if (!g_hash_table_contains(self->orders, tag))
        g_hash_table_insert(self->orders, g_strdup(tag), make_order(self, tag));
    const heading_order *order = g_hash_table_lookup(self->orders, tag);
    g_mutex_unlock(&self->lock);
    return order;
}

heading_range thesaurus_sorted_narrower(const thesaurus *thesaurus, heading_number heading,
                                        const char *tag)
{
    const guint32 *starts = thesaurus->links[LINK_NARROWER].starts;
    return (heading_range){order_for(thesaurus, tag)->narrower + starts[heading],
                           starts[heading + 1] - starts[heading]};
}

static int by_rank(const void *a, const void *b, void *ranks)
{
    guint32 one = ((const guint32 *)ranks)[*(const heading_number *)a];
    guint32 other = ((const guint32 *)ranks)[*(const heading_number *)b];
    return (one > other) - (one < other);
}

void thesaurus_sort(const thesaurus *thesaurus, GArray *headings, const char *tag)
{
    g_array_sort_with_data(headings, by_rank, order_for(thesaurus, tag)->ranks);
}
