#include "records/written_words.h"

#include "base/text/fold.h"
#include "base/text/text.h"

enum { MOST_WORDS = 4000 };

typedef struct {
    GHashTable *spellings;
    arena *arena;
    size_t left;
} word_reader;

static void add_word(word_reader *self, const char *start, size_t length)
{
    g_autofree char *small = g_utf8_strdown(start, (gssize)length);
    g_autofree char *folded = g_strchug(fold(small));
    if (!g_hash_table_contains(self->spellings, folded))
        g_hash_table_insert(self->spellings, arena_strdup(self->arena, folded),
                            arena_strdup(self->arena, small));
    self->left--;
}

static void add_text(word_reader *self, const char *text)
{
    while (*text && self->left > 0) {
        const char *start = text;
        while (text_is_letter(text))
            text = g_utf8_next_char(text);
        if (text > start)
            add_word(self, start, text - start);
        else
            text = g_utf8_next_char(text);
    }
}

void written_words_add(GHashTable *spellings, arena *arena, record *record)
{
    word_reader self = {spellings, arena, MOST_WORDS};
    for (dc_element element = 0; element < DC_COUNT; element++)
        for (const dc_value *value = record_dc(record)->values[element]; value; value = value->next)
            add_text(&self, value->text);
    for (const marc_field *field = record->is_dc ? NULL : record_marc(record)->fields; field;
         field = field->next)
        for (const marc_subfield *part = field->subfields; part; part = part->next)
            add_text(&self, part->text);
}

void written_words_add_text(GHashTable *spellings, arena *arena, const char *text)
{
    add_text(&(word_reader){spellings, arena, MOST_WORDS}, text);
}
