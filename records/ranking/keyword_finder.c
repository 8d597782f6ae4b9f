#include "records/ranking/keyword_finder.h"

#include "base/for_each.h"
#include "base/simd.h"
#include "base/text/fold.h"

typedef struct listed_form {
    const keyword_form *form;
    size_t keyword;
    size_t length; /* Of its text, without the first space and any mask. */
    bool is_prefix;
    const struct listed_form *next;
} listed_form;

struct keyword_finder {
    const query_keywords *wanted;
    arena *arena;
    const listed_form *by_first_byte[256];
    cql_fields fields;            /* All those in which any keyword is sought. */
    GArray *places[MAX_KEYWORDS]; /* Their items are keyword_places. */
};

keyword_finder *keyword_finder_new(const query_keywords *wanted)
{
    arena *memory = arena_new();
    keyword_finder *self = arena_array(memory, keyword_finder, 1);
    self->wanted = wanted;
    self->arena = memory;
    for (size_t i = 0; i < wanted->count; i++) {
        const query_keyword *word = &wanted->words[i];
        self->fields |= word->fields;
        self->places[i] = g_array_new(false, false, sizeof(keyword_place));
        FOR_EACH_IN (const keyword_form, form, word->forms, word->count) {
            const listed_form **first = &self->by_first_byte[(guchar)form->text[1]];
            listed_form listed = {form, i, strcspn(form->text + 1, MASKS),
                                  strpbrk(form->text, MASKS), *first};
            *first = arena_memdup(memory, &listed, sizeof listed);
        }
    }
    return self;
}

void keyword_finder_free(keyword_finder *finder)
{
    for (size_t i = 0; i < finder->wanted->count; i++)
        g_array_unref(finder->places[i]);
    arena_free(finder->arena);
}

static bool has_language(const record_words *words, const char *language)
{
    FOR_EACH_TOKEN (code, strchrnul(words->fields[FIELD_LANGUAGE]->str, ' '))
        if (fold_token_length(code) == strlen(language) && g_str_has_prefix(code, language))
            return true;
    return false;
}

static bool stands_at(const listed_form *listed, const char *token, const record_words *words)
{
    return (listed->length < 2 || token[1] == listed->form->text[2]) &&
           strncmp(token, listed->form->text + 1, listed->length) == 0 &&
           (listed->is_prefix || token[listed->length] == ' ') &&
           (!listed->form->language || has_language(words, listed->form->language));
}

static void read_token(keyword_finder *self, const record_words *words, const char *token,
                       keyword_place *place)
{
    for (const listed_form *each = self->by_first_byte[(guchar)*token]; each; each = each->next) {
        if (!stands_at(each, token, words) ||
            !(self->wanted->words[each->keyword].fields & field_bit(place->field)))
            continue;
        if (!place->extent)
            place->extent = field_extent(words->fields[place->field]->str);
        place->tokens = MIN(each->form->tokens, G_MAXUINT8);
        place->is_typed = each->form->is_typed;
        g_array_append_val(self->places[each->keyword], *place);
    }
}

static void read_field(keyword_finder *self, const record_words *words, cql_field field)
{
    const GString *text = words->fields[field];
    keyword_place place = {.position = 1, .field = field};
    for (size_t at = 0; at < text->len; at += SIMD_SIZE) {
        const char *block = text->str + at;
        for (unsigned spaces = simd_bits(simd_load(block, text->len - at) == ' '); spaces;
             spaces &= spaces - 1) {
            const char *token = block + __builtin_ctz(spaces) + 1;
            place.position++;
            if (self->by_first_byte[(guchar)*token])
                read_token(self, words, token, &place);
        }
    }
}

void keyword_finder_read(keyword_finder *finder, const record_words *words)
{
    for (size_t i = 0; i < finder->wanted->count; i++)
        g_array_set_size(finder->places[i], 0);
    FOR_EACH_FIELD (field, finder->fields & (field_bit(RANKED_FIELDS) - 1))
        read_field(finder, words, field);
    for (size_t i = 0; i < finder->wanted->count; i++) {
        keyword_places found = keyword_finder_places(finder, i);
        places_drop_repeats(&found);
        g_array_set_size(finder->places[i], found.count);
    }
}

keyword_places keyword_finder_places(const keyword_finder *finder, size_t keyword)
{
    return (keyword_places){(keyword_place *)finder->places[keyword]->data,
                            finder->places[keyword]->len};
}
