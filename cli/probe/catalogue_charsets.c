/* Finds the charsets in which a catalogue sends its records and expects search terms. */
#include "base/text/fold.h"
#include "cli/probe/catalogue.h"
#include "cli/probe/sample.h"
#include "records/charset_doubt.h"
#include "records/formats/formats.h"
#include "records/marc/charset.h"

#include <string.h>
#include <unicode/ucsdet.h>

#define WESTERN "windows-1252"

enum { LEAST_SAMPLE = 5, RECORDS_TO_CHECK = 5 };

/* ICU gives its confidence out of 100. It answers windows-1252 for most Latin text, so that answer
 * needs more confidence. */
enum { ENOUGH_CONFIDENCE = 20, ENOUGH_FOR_WESTERN = 30 };

static const char *const usual_charsets[] = {"marc-8",     "iso5426", WESTERN, "windows-1250",
                                             "iso-8859-2", "gb18030", "big5",  "windows-1251"};

/* Whether `c`, which is not ASCII, suggests a wrong charset. An accent that fits no letter does,
 * and so does a sign, a capital or a letter of another script within a word. */
static bool is_odd(gunichar previous, gunichar c, gunichar next)
{
    bool is_in_word = g_unichar_isalpha(previous) && g_unichar_isalpha(next);
    if (!g_unichar_isalpha(c))
        return g_unichar_ismark(c) || (is_in_word && !g_unichar_iswide(c));
    bool is_latin = g_unichar_get_script(c) == G_UNICODE_SCRIPT_LATIN;
    return g_unichar_islower(previous) && (!g_unichar_islower(c) || (previous < 0x80 && !is_latin));
}

static size_t count_oddities(record *record)
{
    size_t odd = record->repairs;
    for (dc_element element = DC_TITLE; element <= DC_CONTRIBUTOR; element++) {
        for (const dc_value *value = record_dc(record)->values[element]; value;
             value = value->next) {
            gunichar previous = ' ';
            for (const char *p = value->text; *p; p = g_utf8_next_char(p)) {
                gunichar c = g_utf8_get_char(p);
                odd += c >= 0x80 && is_odd(previous, c, g_utf8_get_char(g_utf8_next_char(p)));
                previous = c;
            }
        }
    }
    return odd;
}

/* Reads the sample again in that charset, which may be NULL, and sets it for later records. */
static void use_charset(catalogue_probe *self, const char *charset)
{
    g_autoptr(GPtrArray) before = self->sample;
    self->sample = g_ptr_array_new_with_free_func((GDestroyNotify)record_free);
    self->session.settings->charset = g_intern_string(charset);
    for (guint i = 0; i < before->len; i++) {
        record_original original = ((const record *)before->pdata[i])->original;
        original.charset = self->session.settings->charset;
        record *read = record_read(&original, NULL);
        if (read)
            g_ptr_array_add(self->sample, read);
    }
}

static size_t count_oddities_with(catalogue_probe *self, const char *charset)
{
    use_charset(self, charset);
    size_t count = 0;
    for (guint i = 0; i < self->sample->len; i++)
        count += count_oddities(self->sample->pdata[i]);
    return count;
}

/* Collects the words that are not ASCII from the records whose charset had to be assumed. With the
 * other words, ICU would take a Czech name in an English record for Western text. */
static GString *collect_unknown_text(catalogue_probe *self)
{
    GString *text = g_string_new(NULL);
    for (guint i = 0; i < self->sample->len; i++) {
        const record *each = self->sample->pdata[i];
        if (!each->assumed_charset)
            continue;
        size_t length;
        const char *bytes = g_bytes_get_data(each->original.bytes, &length);
        g_auto(GStrv) words = g_regex_split_simple(
            "[ \x1E]|\x1F.", arena_strndup(self->session.arena, bytes, length), G_REGEX_RAW, 0);
        for (char **word = words; *word; word++)
            if (!g_str_is_ascii(*word))
                g_string_append_printf(text, "%s ", *word);
    }
    return text;
}

/* Gives ICU's guess at the charset of those words. ICU does not know MARC-8. */
static const char *detect(catalogue_probe *self, int *confidence)
{
    g_autoptr(GString) text = collect_unknown_text(self);
    UErrorCode status = U_ZERO_ERROR;
    UCharsetDetector *detector = ucsdet_open(&status);
    ucsdet_setText(detector, text->str, (int32_t)text->len, &status);
    const UCharsetMatch *match = ucsdet_detect(detector, &status);
    *confidence = match ? ucsdet_getConfidence(match, &status) : 0;
    const char *name = arena_take(self->session.arena,
                                  g_ascii_strdown(match ? ucsdet_getName(match, &status) : "", -1));
    ucsdet_close(detector);
    /* Records outside the sample may have the signs that Windows adds. */
    return g_str_equal(name, "iso-8859-1") || !charset_check(name, NULL) ? WESTERN : name;
}

/* Sets the charset that reads best, and returns whether that is a sure choice. It is if ICU agrees,
 * or if all others read far worse. */
static bool guess_charset(catalogue_probe *self, size_t records)
{
    int confidence;
    const char *detected = detect(self, &confidence);
    const char *best = detected;
    size_t least = count_oddities_with(self, detected);
    size_t next_least = G_MAXSIZE;
    for (size_t i = 0; i < G_N_ELEMENTS(usual_charsets); i++) {
        if (g_str_equal(usual_charsets[i], detected))
            continue;
        size_t oddities = count_oddities_with(self, usual_charsets[i]);
        best = oddities < least ? usual_charsets[i] : best;
        next_least = MIN(MAX(oddities, least), next_least);
        least = MIN(oddities, least);
    }
    use_charset(self, best);
    int enough = g_str_equal(detected, WESTERN) ? ENOUGH_FOR_WESTERN : ENOUGH_CONFIDENCE;
    return records >= LEAST_SAMPLE &&
           ((best == detected && confidence >= enough) || (least == 0 && next_least >= records));
}

static void find_record_charset(catalogue_probe *self)
{
    if (self->profile->charset && count_oddities_with(self, self->profile->charset) == 0)
        return;
    use_charset(self, NULL);
    charset_counts counts = {0};
    for (guint i = 0; i < self->sample->len; i++)
        charset_counts_add(&counts, self->sample->pdata[i]);
    if (charset_counts_confirms(&counts)) {
        use_charset(self, self->profile->charset);
        return;
    }

    bool is_sure = guess_charset(self, charset_counts_doubts(&counts));
    const char *charset = self->session.settings->charset;
    if (charset == self->profile->charset)
        return;
    const char *word = sample_accented_word(self->session.arena, self->sample);
    proposal_note(self->proposal, "%s%s%s",
                  is_sure
                      ? "The charset is a guess."
                      : "Some records may be left out until their charset is set. The next line "
                        "is a doubtful guess.",
                  word ? " Check that this is a word: " : "", word ? word : "");
    if (is_sure)
        proposal_set(self->proposal, "charset", charset);
    else
        proposal_note(self->proposal, "charset: %s", charset);
}

/* A term in the wrong charset may fall into pieces that have hits, so the titles are checked. */
static bool finds(catalogue_probe *self, const char *word)
{
    g_auto(probe_result) result = probe_session_search(
        &self->session, cql_clause(self->session.arena, self->word_index, word), RECORDS_TO_CHECK);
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

static bool finds_after_negotiating(catalogue_probe *self, const char *word)
{
    if (self->z3950->negotiates)
        return false;
    self->z3950->negotiates = true;
    probe_session_reopen(&self->session, NULL);
    if (finds(self, word))
        return true;
    self->z3950->negotiates = false;
    probe_session_reopen(&self->session, NULL);
    return false;
}

static void find_query_charset(catalogue_probe *self, const char *word)
{
    const source_settings *settings = self->session.settings;
    const char *expected = self->z3950 ? self->z3950->query_charset : NULL;
    if (finds(self, word)) {
        proposal_note(self->proposal, "It finds %s in %s.", word, expected ? expected : "UTF-8");
        return;
    }
    if (self->z3950 && finds_after_negotiating(self, word)) {
        proposal_set(self->proposal, "negotiate", "true");
        return;
    }
    /* The charset of its records is tried first, if it has one. */
    for (size_t i = settings->charset ? 0 : 1; self->z3950 && i <= G_N_ELEMENTS(usual_charsets);
         i++) {
        self->z3950->query_charset = i == 0 ? settings->charset : usual_charsets[i - 1];
        if (finds(self, word)) {
            proposal_set(self->proposal, "query-charset", self->z3950->query_charset);
            return;
        }
    }
    if (self->z3950)
        self->z3950->query_charset = expected;
    proposal_note(self->proposal, "It does not find %s, in any charset that was tried.", word);
}

void probe_charsets(catalogue_probe *probe)
{
    if (probe->z3950)
        find_record_charset(probe);
    const char *word = probe->word && !g_str_is_ascii(probe->word)
                           ? probe->word
                           : sample_accented_word(probe->session.arena, probe->sample);
    if (word)
        find_query_charset(probe, word);
    else
        proposal_note(probe->proposal,
                      "Only ASCII terms were tried; give --word one with accents.");
}
