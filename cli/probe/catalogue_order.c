/* Finds what a catalogue can put in order: its hits, by sorting, and its terms, by a scan. */
#include "cli/probe/catalogue.h"

enum { SORTED_SAMPLE = 20, SCANNED = 3 };

/* The order must agree with srugate's own keys, since the hits will be merged with others. */
static bool sorts(catalogue_probe *self, filing_field field, bool descending)
{
    source_query asked = {
        .order = {.keys = {{.field = field, .descending = descending}}, .count = 1}};
    g_auto(probe_result) result =
        probe_session_ask(&self->session, asked, self->query, MIN(self->hits, SORTED_SAMPLE));
    g_autoptr(sorter) keys = sorter_new(&asked.order);
    g_autoptr(diag) never = NULL;
    const char *previous = NULL;
    bool has_risen = false;
    for (guint i = 0; i < result.records->len; i++) {
        filing under = filing_of(result.records->pdata[i]);
        const char *key = arena_take(self->session.arena, sorter_key(keys, &under, &never));
        if (g_strcmp0(previous, key) > 0)
            return false;
        has_risen |= previous && g_strcmp0(previous, key) < 0;
        previous = key;
    }
    return result.is_sorted && has_risen;
}

void probe_sorting(catalogue_probe *probe)
{
    g_autoptr(GString) working = g_string_new(NULL);
    unsigned shown = 0;
    probe->session.settings->sorts = ~0U;
    for (filing_field field = 0; field < FILING_FIELDS && probe->hits > 1; field++) {
        if (sorts(probe, field, false) && sorts(probe, field, true)) {
            proposal_add_item(working, source_sort_names[field]);
            shown |= 1U << field;
        }
    }
    if (!shown)
        proposal_note(probe->proposal, "It was not seen to sort.");
    else if (shown != probe->profile->sorts)
        proposal_set(probe->proposal, "sorts",
                     arena_printf(probe->session.arena, "[%s]", working->str));
}

void probe_scan(catalogue_probe *probe)
{
    g_auto(probe_result) result =
        probe_session_ask(&probe->session, (source_query){.is_scan = true},
                          cql_clause(probe->session.arena, probe->word_index, "a"), SCANNED);
    proposal_note(probe->proposal, result.terms > 0 ? "Scan works." : "Scan does not work.");
}
