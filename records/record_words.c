#include "records/record_words.h"

#include "base/append.h"
#include "base/simd.h"
#include "base/text/fold.h"
#include "base/words/function_words.h"
#include "base/words/respell.h"
#include "cql/sql/pattern.h"

/* The fields of words, as against those of numbers and codes. */
#define RESPELT_FIELDS                                                                             \
    (FIELDS_BETWEEN(TITLE, PUBLISHER) | FIELDS_BETWEEN(SOURCE, OTHER) |                            \
     FIELDS_BETWEEN(HEADING, AUTHORITY_NOTE) |                                                     \
     (LOCAL_FIELDS & ~FIELDS_BETWEEN(CALL_NUMBER, OCLC)))

/* Gives the value's tokens, which last until `out` changes; or NULL if it has none. */
static const char *append_value(GString *out, const char *text)
{
    size_t start = MAX(out->len, strlen(VALUE_EDGE));
    if (out->len == 0)
        append_text(out, VALUE_EDGE);
    fold_append(out, text);
    if (out->len > start) {
        append_text(out, " " VALUE_EDGE);
        return out->str + start;
    }
    g_string_truncate(out, start > strlen(VALUE_EDGE) ? start : 0);
    return NULL;
}

void words_divide_at_elisions(GString *folded, size_t start)
{
    for (const char *at; (at = strchr(folded->str + start, *ELISION_TOKEN));) {
        static const char division[] = ELISION_TOKEN " " VALUE_EDGE " ";
        start = at - folded->str + sizeof division;
        g_string_insert(folded, at - folded->str, division);
    }
}

/* A repeat is left out if it is the same as the one before it, or as the `original` tokens. */
static void add_repeat(record_words *words, cql_field field, const char *text, const char *original)
{
    GString *out = words->repeats[field];
    size_t start = out->len;
    const char *added = append_value(out, text);
    if (added && field == FIELD_DESCRIPTION) {
        size_t at = added - out->str;
        words_divide_at_elisions(out, at);
        added = out->str + at;
    }
    size_t length = added ? strlen(added) : 0;
    if (added && (g_strcmp0(added, original) == 0 ||
                  (start > length && memcmp(added - length, added, length) == 0)))
        g_string_truncate(out, start);
    words->with_repeats |= field_bit(field);
}

/* The first spelling is that of one who types without accents, and the second that of a native. */
static void add_respelt(record_words *words, cql_field field, const char *text,
                        const char *original)
{
    if (!(RESPELT_FIELDS & field_bit(field)) || !respell_changes(text))
        return;
    respelling how = {respell_and_word(NULL), .shortens = field == FIELD_DESCRIPTION};
    add_repeat(words, field, respell(words->respelt, text, how), original);
    how.and_word = respell_and_word(words->language);
    how.writes_out_umlauts = true;
    const char *end = text + strlen(text);
    if (simd_find(text, end, simd_not_ascii) < end || strchr(text, '&'))
        add_repeat(words, field, respell(words->respelt, text, how), original);
}

void words_add_value(record_words *words, cql_field field, const char *text)
{
    const char *added =
        text && words_want(words, field) ? append_value(words->fields[field], text) : NULL;
    if (added)
        add_respelt(words, field, text, added);
}

bool words_want_shortened(const record_words *words, cql_field field, const char *text)
{
    if (!(words->wanted_shortened & field_bit(field)))
        return false;
    size_t letters = 0;
    for (size_t run = 0; words->longest_shortened < G_MAXSIZE; text++) {
        bool is_letter = g_ascii_isalpha(*text);
        letters += !is_letter && run > sizeof(short_word) ? run : 0;
        run = is_letter ? run + 1 : 0;
        if (letters > words->longest_shortened || !*text || *text == ':' || *text == '=')
            break;
    }
    return letters <= words->longest_shortened;
}

void words_add_shortened(record_words *words, cql_field field, const char *text, bool is_whole)
{
    if (!words_want(words, field))
        return;
    field = field == FIELD_TITLE && !is_whole ? FIELD_MAIN_TITLE : field;
    add_repeat(words, field, text, NULL);
    add_respelt(words, field, text, NULL);
}

void words_finish(record_words *words)
{
    FOR_EACH_FIELD (field, words->with_repeats) {
        GString *repeats = words->repeats[field];
        if (repeats->len == 0)
            continue;
        if (words->fields[field]->len == 0)
            append_text(words->fields[field], VALUE_EDGE);
        append_bytes(words->fields[field], repeats->str, repeats->len);
        append_restart(repeats);
    }
    words->with_repeats = 0;
}

void words_add_heading(record_words *words, cql_field field, const char *text, const char *spelling)
{
    if (text && words_want_headings(words, field))
        g_array_append_vals(words->headings, &(heading){field, text, spelling}, 1);
}

/* An id is not respelt, which would make "ocm" a word of every record from OCLC. */
void words_add_id(record_words *words, const char *id)
{
    if (id && words_want(words, FIELD_OTHER))
        append_value(words->fields[FIELD_OTHER], id);
}

void words_clear(record_words *words)
{
    for (cql_field field = 0; field < FIELD_COUNT; field++)
        append_restart(words->fields[field]);
    g_array_set_size(words->headings, 0);
    words->has_date = false;
    words->language = NULL;
}

record_words words_new(void)
{
    record_words words = {.wanted = ALL_FIELDS,
                          .wanted_headings = HEADING_FIELDS,
                          .wanted_shortened = ALL_FIELDS,
                          .longest_shortened = G_MAXSIZE,
                          .headings = g_array_new(false, false, sizeof(heading)),
                          .joined = g_string_new(NULL),
                          .respelt = g_string_new(NULL)};
    for (cql_field field = 0; field < FIELD_COUNT; field++) {
        words.fields[field] = g_string_new(NULL);
        words.repeats[field] = g_string_new(NULL);
    }
    return words;
}

void words_free(record_words *words)
{
    g_array_unref(words->headings);
    g_string_free(words->joined, true);
    g_string_free(words->respelt, true);
    for (cql_field field = 0; field < FIELD_COUNT; field++) {
        g_string_free(words->fields[field], true);
        g_string_free(words->repeats[field], true);
    }
}
