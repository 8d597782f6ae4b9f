#include "base/text/translation.h"

#include "base/error.h"
#include "base/text/plural_rule.h"
#include "base/text/text.h"

#include <printf.h>

#define MO_MAGIC 0x950412deU

/* The places of the numbers in the header of a .mo file, and the size of a row in its tables. */
enum { COUNT_AT = 8, ORIGINALS_AT = 12, TRANSLATIONS_AT = 16, HEADER_SIZE = 20, ROW_SIZE = 8 };

enum { MOST_ARGUMENTS = 16 };

typedef struct {
    const char **forms;
    size_t count;
    const char *plural_rule; /* It is that of the message's own catalogue. */
} message;

struct translation {
    arena *arena;
    const char *tag;
    GHashTable *messages; /* by their English, in the singular */
};

typedef struct {
    const char *bytes;
    size_t length;
    bool is_swapped;
} mo_file;

translation *translation_new(const char *tag)
{
    arena *memory = arena_new();
    translation made = {memory, arena_strdup(memory, tag),
                        g_hash_table_new(g_str_hash, g_str_equal)};
    return arena_memdup(memory, &made, sizeof made);
}

void translation_free(translation *language)
{
    g_hash_table_unref(language->messages);
    arena_free(language->arena);
}

/* ---- Reading a catalogue ---- */

/* Past the end of the file it gives a number that is too large for any offset. */
static size_t number_at(const mo_file *file, size_t offset)
{
    guint32 number = G_MAXUINT32;
    if (offset <= file->length - sizeof number)
        memcpy(&number, file->bytes + offset, sizeof number);
    return file->is_swapped ? GUINT32_SWAP_LE_BE(number) : number;
}

/* Reads a row of the table of originals or of translations. Its forms are divided by NULs. */
static bool read_forms(arena *arena, const mo_file *file, size_t table_at, size_t row, message *out)
{
    size_t place = number_at(file, table_at) + row * ROW_SIZE;
    size_t length = number_at(file, place);
    size_t offset = number_at(file, place + sizeof(guint32));
    if (offset >= file->length || length >= file->length - offset || file->bytes[offset + length])
        return false;
    const char *text = arena_memdup(arena, file->bytes + offset, length + 1);
    out->count = 0;
    for (size_t i = 0; i <= length; i++)
        out->count += !text[i];
    out->forms = arena_array(arena, const char *, out->count + 1);
    for (size_t i = 0; i < out->count; text += strlen(text) + 1)
        out->forms[i++] = text;
    return true;
}

/* Whether printf() can be given the original's arguments with this format. It may leave out the
 * last ones, as "one hit" does for "%zu hits". */
static bool takes_same_arguments(const char *format, const char *original)
{
    int wanted[MOST_ARGUMENTS];
    int given[MOST_ARGUMENTS];
    memset(wanted, 0xFF, sizeof wanted);
    size_t count = parse_printf_format(format, MOST_ARGUMENTS, wanted);
    return count <= MIN(parse_printf_format(original, MOST_ARGUMENTS, given), MOST_ARGUMENTS) &&
           memcmp(wanted, given, count * sizeof *given) == 0;
}

static bool check_forms(const message *original, const message *translated, const char *where,
                        GError **error)
{
    const char *english = original->forms[original->count - 1];
    for (const char **form = translated->forms; *form; form++) {
        if (!g_utf8_validate(*form, -1, NULL))
            return error_fail(error, "%s: it is not UTF-8", where);
        if (strchr(english, '%') && !takes_same_arguments(*form, english))
            return error_fail(error, "%s: the gaps with %% in \"%s\" are not those of \"%s\"",
                              where, *form, english);
    }
    return true;
}

bool translation_add(translation *language, GBytes *catalogue, const char *where, GError **error)
{
    mo_file file = {g_bytes_get_data(catalogue, NULL), g_bytes_get_size(catalogue), false};
    file.is_swapped = file.length >= HEADER_SIZE && number_at(&file, 0) != MO_MAGIC;
    if (file.length < HEADER_SIZE || number_at(&file, 0) != MO_MAGIC)
        return error_fail(error, "%s: it is not a catalogue that msgfmt has compiled", where);

    /* The header is the translation of "", which is sorted first. */
    const char *rule = "n != 1";
    for (size_t row = 0; row < number_at(&file, COUNT_AT); row++) {
        message original;
        message translated = {.plural_rule = rule};
        if (!read_forms(language->arena, &file, ORIGINALS_AT, row, &original) ||
            !read_forms(language->arena, &file, TRANSLATIONS_AT, row, &translated))
            return error_fail(error, "%s: it is damaged; compile it again with msgfmt", where);
        if (!check_forms(&original, &translated, where, error))
            return false;
        if (*original.forms[0]) {
            g_hash_table_insert(language->messages, (char *)original.forms[0],
                                arena_memdup(language->arena, &translated, sizeof translated));
            continue;
        }
        const char *stated =
            text_find(language->arena, "^Plural-Forms:.*\\bplural *=([^;\n]*)", *translated.forms);
        rule = stated ? stated : rule;
        if (!plural_rule_apply(rule, 1, &(size_t){0}))
            return error_fail(error, "%s: its Plural-Forms cannot be read: %s", where, rule);
    }
    return true;
}

/* ---- Translating ---- */

const char *translation_tag(const translation *language)
{
    return language ? language->tag : "en";
}

const char *const *translation_forms(const translation *language, const char *text)
{
    const message *found = language ? g_hash_table_lookup(language->messages, text) : NULL;
    return found ? found->forms : NULL;
}

size_t translation_form_for(const translation *language, const char *text, size_t number)
{
    const message *found = g_hash_table_lookup(language->messages, text);
    size_t form = 0;
    plural_rule_apply(found->plural_rule, number, &form);
    return MIN(form, found->count - 1);
}

const char *translate(const translation *language, const char *text)
{
    const char *const *forms = translation_forms(language, text);
    return forms ? forms[0] : text;
}

const char *translate_format(arena *arena, const translation *language, const char *format, ...)
{
    /* A message without a % has not been checked as a format. */
    if (!strchr(format, '%'))
        return translate(language, format);
    va_list arguments;
    va_start(arguments, format);
    char *text = g_strdup_vprintf(translate(language, format), arguments);
    va_end(arguments);
    return arena_take(arena, text);
}

const char *translate_plural(arena *arena, const translation *language, size_t number,
                             const char *one, const char *many, ...)
{
    const char *const *forms = translation_forms(language, one);
    const char *format = forms         ? forms[translation_form_for(language, one, number)]
                         : number == 1 ? one
                                       : many;
    va_list arguments;
    va_start(arguments, many);
    char *text = g_strdup_vprintf(takes_same_arguments(format, many) ? format : many, arguments);
    va_end(arguments);
    return arena_take(arena, text);
}
