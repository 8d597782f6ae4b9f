#include "cli/probe/proposal.h"

#include "backends/credentials.h"
#include "base/text/text.h"

#include <jansson.h>

#define INDENT "    "

const char *proposal_quote(arena *arena, const char *text)
{
    if (g_regex_match_simple("^\\pL[\\pL\\pN_.-]*\\z", text, 0, 0) && !text_is_one_of(text, "null"))
        return text;
    g_autofree char *valid = g_utf8_make_valid(text, -1);
    json_auto_t *string = json_string(valid);
    return arena_take(arena, json_dumps(string, JSON_ENCODE_ANY));
}

void proposal_set(GString *proposal, const char *key, const char *value)
{
    g_string_append_printf(proposal, INDENT "%s:%s%s\n", key, *value ? " " : "", value);
}

void proposal_note(GString *proposal, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *note = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    g_autofree char *line = text_one_line(note);
    g_string_append_printf(proposal, INDENT "# %s\n", line);
}

void proposal_note_list(GString *proposal, const char *heading, const char *items)
{
    if (items && *items)
        proposal_note(proposal, "%s: %s.", heading, items);
}

void proposal_add_item(GString *list, const char *item)
{
    text_append_item(list, ", ", item);
}

GString *proposal_new(const source_settings *settings)
{
    g_autoptr(arena) scratch = arena_new();
    GString *proposal = g_string_new(NULL);
    g_string_printf(proposal, "sources:\n  %s:\n", proposal_quote(scratch, settings->name));
    const char *const given[][2] = {{"url", settings->url},
                                    {"user", settings->user},
                                    {"group", source_other_credential(settings)},
                                    {"ca-file", settings->ca_file}};
    for (size_t i = 0; i < G_N_ELEMENTS(given); i++)
        if (given[i][1])
            proposal_set(proposal, given[i][0], proposal_quote(scratch, given[i][1]));
    if (settings->password)
        proposal_note(proposal, "password: as before");
    return proposal;
}
