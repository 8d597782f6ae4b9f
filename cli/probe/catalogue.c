#include "cli/probe/catalogue.h"

#include "base/error.h"
#include "base/text/fold.h"
#include "cli/probe/probe.h"

#include <string.h>

/* Catalogues divide Chinese into words in different ways, but all find a short run. */
enum { UNSPACED_WORD = 2 };

const char *sample_word(catalogue_probe *probe, dc_element element, bool is_ascii)
{
    const char *longest = "";
    for (guint i = 0; i < probe->sample->len; i++) {
        const char *text = dc_first(record_dc(probe->sample->pdata[i]), element);
        /* A word beside an apostrophe or a hyphen may be indexed with its neighbour. */
        g_auto(GStrv) words = g_regex_split_simple("\\S*['’-]\\S*|\\PL+?", text ? text : "", 0, 0);
        for (char **word = words; *word; word++)
            if (g_str_is_ascii(*word) == is_ascii && strlen(*word) > strlen(longest))
                longest = arena_strdup(probe->session.arena, *word);
    }
    if (fold_has_unspaced(longest) && g_utf8_strlen(longest, -1) > UNSPACED_WORD)
        return arena_take(probe->session.arena, g_utf8_substring(longest, 0, UNSPACED_WORD));
    return *longest ? longest : NULL;
}

static void clear_probe(catalogue_probe *self)
{
    g_ptr_array_unref(self->sample);
    g_string_free(self->proposal, true);
    probe_session_clear(&self->session);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(catalogue_probe, clear_probe)

/* Keeps only the settings that are needed to reach the source. The rest is to be found out. */
static void start_settings(catalogue_probe *self, const source_settings *given)
{
    source_settings *plain = self->session.settings =
        source_settings_new(self->session.arena, given->backend);
    plain->name = given->name;
    plain->where = given->where;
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
            proposal_set(self->proposal, "charset",
                         proposal_quote(self->session.arena, self->sru->reply_charset));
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
    g_auto(catalogue_probe)
        self = {.session = {.config = config, .arena = arena_new(), .loop = loop_new()},
                .explained = {"", ""},
                .proposal = proposal_new(settings),
                .word = word,
                .sample = g_ptr_array_new()};
    start_settings(&self, settings);
    if (!probe_session_reopen(&self.session, error) || !probe_search(&self, error) ||
        !probe_records(&self, error))
        return NULL;
    probe_charsets(&self);
    probe_indexes(&self);
    probe_truncation(&self);
    probe_sorting(&self);
    probe_scan(&self);
    if (self.session.is_ended) {
        error_set(error, "the probe was cut short after %zu questions", self.session.count);
        return NULL;
    }
    proposal_note(self.proposal, "It was asked %zu questions.", self.session.count);
    return g_strdup(self.proposal->str);
}
