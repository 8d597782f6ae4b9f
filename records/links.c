#include "records/links.h"

#include "base/text/text.h"

const char **record_links(record *record)
{
    const char **links = NULL;
    size_t count = 0;
    for (const marc_field *field = record_marc(record)->fields; field; field = field->next) {
        const char *link = marc_is(field, "856") && field->indicators[1] != '2'
                               ? marc_subfield_text(field, 'u')
                               : NULL;
        const char *part = link ? marc_subfield_text(field, '3') : NULL;
        bool is_about_item =
            part && g_regex_match_simple(
                        "contents|cover|description|biograph|sample|review|obsah|obálk|inhalt|目录",
                        part, G_REGEX_CASELESS, 0);
        link = link && !is_about_item ? text_squeeze(record->arena, link) : NULL;
        if (!link || !text_is_web_address(link))
            continue;
        links = arena_grow(record->arena, links, count, sizeof *links);
        links[count++] = link;
    }
    links = arena_grow(record->arena, links, count, sizeof *links);
    links[count] = NULL;
    return links;
}
