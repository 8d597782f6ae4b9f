#include "cli/probe/survey.h"

#include "base/error.h"
#include "base/text/fold.h"
#include "cli/probe/probe.h"

#include <string.h>

/* Catalogues divide Chinese into words in different ways, but all find a short run. */
enum { UNSPACED_WORD = 2 };

const char *survey_word(survey *survey, dc_element element, bool is_ascii)
{
    const char *longest = "";
    for (guint i = 0; i < survey->sample->len; i++) {
        const char *text = dc_first(record_dc(survey->sample->pdata[i]), element);
        /* A word beside an apostrophe or a hyphen may be indexed with its neighbour. */
        g_auto(GStrv) words = g_regex_split_simple("\\S*['’-]\\S*|\\PL+?", text ? text : "", 0, 0);
        for (char **word = words; *word; word++)
            if (g_str_is_ascii(*word) == is_ascii && strlen(*word) > strlen(longest))
                longest = arena_strdup(survey->trials.arena, *word);
    }
    if (fold_has_unspaced(longest) && g_utf8_strlen(longest, -1) > UNSPACED_WORD)
        return arena_take(survey->trials.arena, g_utf8_substring(longest, 0, UNSPACED_WORD));
    return *longest ? longest : NULL;
}

static void clear_survey(survey *self)
{
    g_ptr_array_unref(self->sample);
    g_string_free(self->entry, true);
    trials_clear(&self->trials);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(survey, clear_survey)

/* Keeps only the settings that are needed to reach the source. The rest is to be found out. */
static void start_settings(survey *self, const source_settings *given)
{
    source_settings *plain = self->trials.settings =
        source_settings_new(self->trials.arena, given->backend);
    plain->name = given->name;
    plain->place = given->place;
    plain->url = given->url;
    plain->user = given->user;
    plain->password = given->password;
    plain->ca_file = given->ca_file;
    plain->max_record = given->max_record;
    plain->timeout = given->timeout;
    plain->connections = 1;
    if (given->backend->config == &sru_config) {
        self->sru = (sru_settings *)plain;
        self->sru->reply_charset = sru_settings_of(given)->reply_charset;
        if (self->sru->reply_charset)
            entry_set(self->entry, "charset",
                      entry_quote(self->trials.arena, self->sru->reply_charset));
    } else {
        self->z3950 = (z3950_settings *)plain;
        self->z3950->group = z3950_settings_of(given)->group;
        self->z3950->piggybacks = false;
        /* With a charset, no record is withheld from the sample. */
        plain->charset = g_intern_static_string("marc-8");
    }
}

bool probe_takes_as_catalogue(const source_settings *settings)
{
    return settings->backend->config == &z3950_config || settings->backend->config == &sru_config;
}

char *probe_catalogue(const config *config, const source_settings *settings, const char *word,
                      GError **error)
{
    g_auto(survey) self = {.trials = {.config = config, .arena = arena_new(), .loop = loop_new()},
                           .explained = {"", ""},
                           .entry = entry_new(settings),
                           .word = word,
                           .sample = g_ptr_array_new()};
    start_settings(&self, settings);
    if (!trials_reopen(&self.trials, error) || !survey_search(&self, error) ||
        !survey_records(&self, error))
        return NULL;
    survey_charsets(&self);
    survey_indexes(&self);
    survey_truncation(&self);
    survey_sorting(&self);
    survey_scan(&self);
    if (self.trials.is_ended) {
        error_set(error, "the probe was cut short after %zu questions", self.trials.count);
        return NULL;
    }
    entry_note(self.entry, "It was asked %zu questions.", self.trials.count);
    return g_strdup(self.entry->str);
}
