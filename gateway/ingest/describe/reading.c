#include "gateway/ingest/describe/reading.h"

#include "base/error.h"
#include "base/text.h"

#include <string.h>

static const char *tidy(arena *arena, const char *text)
{
    return text ? text_squeeze(arena, text_clean(arena, text, strlen(text), &(unsigned){0})) : NULL;
}

void reading_add(dc_record *dc, const char *name, const char *text, const char *language,
                 const char *scheme)
{
    dc_value value = {.text = tidy(dc->arena, text), .language = tidy(dc->arena, language)};
    dc_element element = dc_term_find(name, &value.term);
    value.scheme = dc_scheme_find(element, scheme);
    if (element != DC_COUNT)
        dc_add_value(dc, element, value);
}

static void add_each(dc_record *dc, const char *name, const char *separator, const char *text)
{
    g_auto(GStrv) parts = g_regex_split_simple(separator, text, 0, 0);
    for (char **part = parts; *part; part++)
        reading_add(dc, name, *part, NULL, NULL);
}

/* "Čapek, Karel" is one name, and "Karel Čapek, Josef Čapek" is two. */
void reading_add_names(dc_record *dc, const char *text)
{
    text = text ? tidy(dc->arena, text) : "";
    bool has_whole_names = g_regex_match_simple(
        "^([^, ]+ [^,]*\\pL\\pL(, ?|$)){2,}|^(\\p{Han}{2,4}(, ?|$)){2,}$", text, 0, 0);
    add_each(dc, "creator", has_whole_names && !strchr(text, ';') ? ",( and )?| and " : "[;；、，]",
             text);
}

void reading_add_keywords(dc_record *dc, const char *text)
{
    text = text ? tidy(dc->arena, text) : "";
    add_each(dc, "subject", strchr(text, ';') || strstr(text, "；") ? "[;；]" : "[,，、]", text);
}

void reading_add_doi(dc_record *dc, const char *text, const char *scheme)
{
    reading_add(dc, "identifier",
                text_find(dc->arena, "\\b(10\\.\\d{4,9}/[!#-~]*[a-z0-9])", tidy(dc->arena, text)),
                NULL, scheme);
}

unsigned reading_fill(dc_record *dc, const dc_record *more)
{
    unsigned filled = 0;
    for (dc_element element = 0; element < DC_COUNT; element++) {
        if ((dc->values[element] && element != DC_IDENTIFIER) || !more->values[element])
            continue;
        for (const dc_value *each = more->values[element]; each; each = each->next)
            dc_add_value(dc, element, *each);
        filled |= 1U << element;
    }
    return filled;
}

xmlDoc *reading_parse_xml(const void *bytes, size_t length, GError **error)
{
    xmlDoc *document = xmlReadMemory(bytes, (int)length, NULL, NULL, XML_READER_OPTIONS);
    const xmlError *problem = document ? NULL : xmlGetLastError();
    if (!document)
        error_set(error, "its XML is damaged at line %d: %s", problem ? problem->line : 1,
                  problem ? g_strchomp(problem->message) : "there is none");
    return document;
}
