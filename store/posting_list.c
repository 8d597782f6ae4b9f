#include "store/posting_list.h"

#include "base/text/fold.h"
#include "base/text/text.h"
#include "cql/sql/pattern.h"
#include "records/ranking/score.h"

enum { USUAL_TERMS = 256 };

void posting_for_each_place(const char *text, cql_field field, word_place_fn *take, void *context)
{
    char term[sizeof APART_PREFIX + LONGEST_POSTED] = APART_PREFIX;
    G_STATIC_ASSERT(sizeof TEXT_PREFIX == sizeof APART_PREFIX);
    if (field == FIELD_TEXT)
        *term = *TEXT_PREFIX;
    char *word = term + (EVERY_WORD & field_bit(field) ? 0 : strlen(APART_PREFIX));
    word_place place = {.field = field, .position = 1, .extent = field_extent(text)};
    for (const char *end = text; *(text = end + (*end == ' ')); place.position++) {
        end = strchrnul(text, ' ');
        if (end == text || *text == *VALUE_EDGE || *text == *ELISION_TOKEN) {
            place.flags = *text == *VALUE_EDGE ? STARTS_VALUE : 0;
            continue;
        }
        place.flags |= *end && end[1] == *VALUE_EDGE ? ENDS_VALUE : 0;
        size_t length = text_cut(text, end - text, LONGEST_POSTED);
        *(char *)mempcpy(word, text, length) = '\0';
        take(context, term, place);
        if (text + length < end)
            take(context, field == FIELD_TEXT ? TEXT_PREFIX LONG_WORDS : LONG_WORDS, place);
        place.flags = 0;
    }
}

/* The places of one term in one record are chained, in the order in which they come. */
typedef struct chained_place {
    word_place place;
    struct chained_place *next;
} chained_place;

typedef struct {
    chained_place first;
    chained_place *last;
    char term[];
} record_term;

typedef struct {
    arena *arena;
    GHashTable *by_term;
    GPtrArray *terms;
} term_collector;

static void collect_place(void *context, const char *term, word_place place)
{
    term_collector *self = context;
    record_term *known = g_hash_table_lookup(self->by_term, term);
    if (known) {
        known->last = known->last->next = arena_reserve(self->arena, sizeof(chained_place));
        *known->last = (chained_place){place, NULL};
        return;
    }
    size_t size = strlen(term) + 1;
    known = arena_reserve(self->arena, sizeof *known + size);
    *known = (record_term){{place, NULL}, &known->first};
    g_hash_table_insert(self->by_term, memcpy(known->term, term, size), known);
    g_ptr_array_add(self->terms, known);
}

static void append_places(GString *out, const chained_place *each)
{
    for (cql_field field = NO_PLACE.field; each; field = each->place.field, each = each->next) {
        append_bytes(
            out, &(char){(char)((each->place.field + 1) << PLACE_FLAG_BITS | each->place.flags)},
            1);
        posting_append_number(out, each->place.position);
        if (each->place.field != field)
            posting_append_number(out, each->place.extent);
    }
    append_bytes(out, "", 1);
}

/* There is a text for each field from `first` up to `end`. */
static const char *list_terms(arena *arena, const char *const *texts, cql_field first,
                              cql_field end)
{
    g_autoptr(GHashTable) by_term = g_hash_table_new(g_str_hash, g_str_equal);
    g_autoptr(GPtrArray) terms = g_ptr_array_sized_new(USUAL_TERMS);
    term_collector self = {arena_sized_new((size_t)64 * USUAL_TERMS), by_term, terms};
    for (cql_field field = first; field < end; field++)
        if (*texts[field - first])
            posting_for_each_place(texts[field - first], field, collect_place, &self);
    g_autoptr(GString) out = g_string_sized_new((size_t)16 * USUAL_TERMS);
    for (guint i = 0; i < terms->len; i++) {
        const record_term *each = terms->pdata[i];
        append_bytes(out, each->term, strlen(each->term) + 1);
        append_places(out, &each->first);
    }
    arena_free(self.arena);
    return arena_memdup(arena, out->str, out->len + 1);
}

const char *posting_list_terms(arena *arena, const char *const *texts)
{
    return list_terms(arena, texts, 0, FIELD_COUNT);
}

const char *posting_list_terms_of_text(arena *arena, const char *words)
{
    return list_terms(arena, &words, FIELD_TEXT, FIELD_TEXT + 1);
}
