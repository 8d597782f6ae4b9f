#include "cli/probe/survey.h"

#include "backends/registry.h"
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

/* Only the way to reach it is kept: the rest is what is to be found out. */
static source_settings plain_settings(const source_settings *given)
{
    return (source_settings){.name = given->name,
                             .place = given->place,
                             .url = given->url,
                             .user = given->user,
                             .password = given->password,
                             .group = given->group,
                             .ca_file = given->ca_file,
                             /* With a charset, no record is withheld from the sample. */
                             .charset = g_intern_static_string("marc-8"),
                             .connections = 1,
                             .max_record = given->max_record,
                             .timeout = given->timeout,
                             .page_size = DEFAULT_SOURCE_PAGE,
                             .version = REMOTE_1_2};
}

char *probe_catalogue(const config *config, const source_settings *settings, const char *word,
                      GError **error)
{
    g_auto(survey) self = {.trials = {.config = config,
                                      .arena = arena_new(),
                                      .loop = loop_new(),
                                      .settings = plain_settings(settings)},
                           .is_z3950 = backend_for(settings)->index_mapping == MAPS_TO_ATTRIBUTES,
                           .explained = {"", ""},
                           .entry = entry_new(settings),
                           .word = word,
                           .sample = g_ptr_array_new()};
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
