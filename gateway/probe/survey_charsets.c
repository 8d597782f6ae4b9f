/* The charsets of a target's records and terms. */
#include "base/fold.h"
#include "gateway/probe/survey.h"
#include "records/charset.h"
#include "records/formats.h"

#include <string.h>
#include <unicode/ucsdet.h>

enum { FEW = 5 };

static const char *const usual_charsets[] = {"marc-8",  "iso5426", "windows-1250", "iso-8859-2",
                                             "gb18030", "big5",    "windows-1251", "iso-8859-1"};

/* What a wrong charset leaves: lost bytes, accents that fit no letter, signs and capitals within
 * words. */
static size_t count_oddities(record *record)
{
    size_t odd = record->repairs;
    for (dc_element element = DC_TITLE; element <= DC_CONTRIBUTOR; element++) {
        for (const dc_value *value = record_dc(record)->values[element]; value;
             value = value->next) {
            gunichar previous = ' ';
            for (const char *p = value->text; *p;
                 previous = g_utf8_get_char(p), p = g_utf8_next_char(p)) {
                gunichar c = g_utf8_get_char(p);
                bool is_in_word = g_unichar_isalpha(previous) &&
                                  g_unichar_isalpha(g_utf8_get_char(g_utf8_next_char(p)));
                odd +=
                    c >= 0x80 && (g_unichar_ismark(c) ||
                                  (is_in_word && !g_unichar_isalpha(c) && !g_unichar_iswide(c)) ||
                                  (g_unichar_islower(previous) && !g_unichar_islower(c) &&
                                   g_unichar_isalpha(c)));
            }
        }
    }
    return odd;
}

static GPtrArray *read_again(const GPtrArray *sample, const char *charset, size_t *oddities)
{
    GPtrArray *records = g_ptr_array_new_with_free_func((GDestroyNotify)record_free);
    *oddities = 0;
    for (guint i = 0; i < sample->len; i++) {
        record_original original = ((const record *)sample->pdata[i])->original;
        original.charset = g_intern_string(charset);
        record *read = record_read(&original, NULL);
        *oddities += read ? count_oddities(read) : 1;
        if (read)
            g_ptr_array_add(records, read);
    }
    return records;
}

/* ICU's opinion of the words that are not ASCII, in the records that are not UTF-8; or NULL. */
static const char *detect(survey *self)
{
    g_autoptr(GString) text = g_string_new(NULL);
    for (guint i = 0; i < self->sample->len; i++) {
        const record_original *original = &((const record *)self->sample->pdata[i])->original;
        size_t length;
        const char *bytes = g_bytes_get_data(original->bytes, &length);
        if (!format_is_iso2709(original->format) || g_utf8_validate_len(bytes, length, NULL))
            continue;
        g_auto(GStrv) parts =
            g_strsplit_set(arena_strndup(self->trials.arena, bytes, length), "\x1E\x1F", -1);
        for (char **part = parts; *part; part++)
            if (!g_str_is_ascii(*part))
                g_string_append_printf(text, "%s ", *part + 1);
    }
    UErrorCode status = U_ZERO_ERROR;
    UCharsetDetector *detector = ucsdet_open(&status);
    ucsdet_setText(detector, text->str, (int32_t)text->len, &status);
    const UCharsetMatch *match = text->len > 0 ? ucsdet_detect(detector, &status) : NULL;
    const char *name =
        match ? arena_take(self->trials.arena, g_ascii_strdown(ucsdet_getName(match, &status), -1))
        : text->len > 0 ? usual_charsets[0]
                        : NULL;
    ucsdet_close(detector);
    return name;
}

static void find_record_charset(survey *self)
{
    const char *detected = detect(self);
    size_t least = 0;
    g_ptr_array_unref(read_again(self->sample, NULL, &least));
    for (size_t i = 0; detected && least > 0 && i <= G_N_ELEMENTS(usual_charsets); i++) {
        const char *charset = i == 0 ? detected : usual_charsets[i - 1];
        size_t oddities = 0;
        g_autoptr(GPtrArray) records =
            charset_check(charset, NULL) ? read_again(self->sample, charset, &oddities) : NULL;
        if (!records || oddities >= least)
            continue;
        least = oddities;
        self->trials.settings.charset = g_intern_string(charset);
        g_ptr_array_unref(self->sample);
        self->sample = g_steal_pointer(&records);
    }
    if (!self->trials.settings.charset)
        return;
    const char *word = survey_word(self, DC_TITLE, false);
    entry_note(self->entry, "The charset is a guess.%s%s",
               word ? " Check that this is a word: " : "", word ? word : "");
    entry_set(self->entry, "charset", self->trials.settings.charset);
}

/* A term in the wrong charset may fall apart into scraps that have hits of their own. */
static bool finds(survey *self, const char *word)
{
    g_auto(outcome) result =
        trials_search(&self->trials, cql_clause(self->trials.arena, self->word_index, word), FEW);
    g_autofree char *wanted = fold(word);
    for (guint i = 0; i < result.records->len; i++) {
        for (const dc_value *title = record_dc(result.records->pdata[i])->values[DC_TITLE]; title;
             title = title->next) {
            g_autofree char *folded = fold(title->text);
            if (strstr(folded, wanted))
                return true;
        }
    }
    return false;
}

static bool finds_after_negotiating(survey *self, const char *word)
{
    self->trials.settings.negotiates = true;
    trials_reopen(&self->trials, NULL);
    if (finds(self, word))
        return true;
    self->trials.settings.negotiates = false;
    trials_reopen(&self->trials, NULL);
    return false;
}

static void find_query_charset(survey *self, const char *word)
{
    source_settings *settings = &self->trials.settings;
    if (finds(self, word)) {
        entry_note(self->entry, "It finds %s in UTF-8.", word);
        return;
    }
    if (self->is_z3950 && finds_after_negotiating(self, word)) {
        entry_set(self->entry, "negotiate", "true");
        return;
    }
    for (size_t i = !settings->charset; self->is_z3950 && i <= G_N_ELEMENTS(usual_charsets); i++) {
        settings->query_charset = i == 0 ? settings->charset : usual_charsets[i - 1];
        if (finds(self, word)) {
            entry_set(self->entry, "query-charset", settings->query_charset);
            return;
        }
    }
    settings->query_charset = NULL;
    entry_note(self->entry, "It does not find %s, in any charset that was tried.", word);
}

void survey_charsets(survey *survey)
{
    if (survey->is_z3950)
        find_record_charset(survey);
    const char *word = survey->word && !g_str_is_ascii(survey->word)
                           ? survey->word
                           : survey_word(survey, DC_TITLE, false);
    if (word)
        find_query_charset(survey, word);
    else
        entry_note(survey->entry, "Only ASCII terms were tried; give --word one with accents.");
}
