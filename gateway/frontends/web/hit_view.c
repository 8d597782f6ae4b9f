#include "gateway/frontends/web/hit_view.h"

#include "base/text/language.h"
#include "gateway/frontends/web/resolver_choice.h"
#include "records/links.h"
#include "records/marc/holding.h"
#include "records/marc/marc_text.h"

enum { MOST_NAMES = 4 };

static json_t *first_values(const dc_value *each, size_t most)
{
    json_t *values = json_array();
    for (; each && json_array_size(values) < most; each = each->next)
        json_array_append_new(values, json_string(each->text));
    return values;
}

json_t *hit_view_brief(record *record)
{
    static const char *const kinds[] = {[GENRE_BOOK] = "Book",
                                        [GENRE_CHAPTER] = "Chapter",
                                        [GENRE_JOURNAL] = "Journal",
                                        [GENRE_ARTICLE] = "Article",
                                        [GENRE_THESIS] = "Thesis"};
    const dc_record *dc = record_dc(record);
    const marc_record *marc = record_marc(record);
    const dc_value *title = dc->values[DC_TITLE];
    const char *tag = language_tag(marc_languages(marc)[0]);
    citation cited = citation_of(marc);
    return json_pack("{s:s, s:s?, s:s?, s:o, s:s?, s:s?, s:s?, s:s?, s:s?}", "title",
                     title ? title->text : "[No title]", "other_title",
                     title && title->next ? title->next->text : NULL, "lang",
                     tag && title && !language_is_romanised(tag, title->text) ? tag : NULL,
                     "creators", first_values(dc->values[DC_CREATOR], MOST_NAMES), "kind",
                     kinds[cited.genre] ? kinds[cited.genre] : dc_first(dc, DC_TYPE), "year",
                     cited.parts[CITE_DATE], "edition", cited.parts[CITE_EDITION], "publisher",
                     cited.parts[CITE_PUBLISHER], "host",
                     citation_is_part(&cited) ? dc_first(dc, DC_SOURCE) : NULL);
}

static json_t *describe_holder(const holder *each)
{
    size_t counts[COPY_UNAVAILABLE + 1] = {0};
    const char *call_number = NULL;
    for (guint i = 0; each->holdings && i < each->holdings->len; i++) {
        const holding *copy = &g_array_index(each->holdings, holding, i);
        counts[copy->status]++;
        call_number = call_number ? call_number : copy->call_number;
    }
    return json_pack(
        "{s:s, s:s?, s:s?, s:b, s:b, s:o}", "label", source_title(each->source), "id", each->id,
        "call_number", call_number, "is_available", counts[COPY_AVAILABLE] > 0, "is_out",
        counts[COPY_UNAVAILABLE] > 0 && counts[COPY_AVAILABLE] + counts[COPY_UNKNOWN] == 0,
        "holdings", each->holdings ? holdings_as_json(each->holdings) : json_array());
}

const char *hit_view_link(const search_form *form, const hit *hit, size_t position,
                          const char *format)
{
    return search_form_link(form, "/record", "at", arena_printf(form->given.arena, "%zu", position),
                            "source", hit->holders->source->name, "id",
                            hit->holders->id ? hit->holders->id : "", "format", format, NULL);
}

json_t *hit_view(const search_form *form, const hit *hit, record *record, size_t position)
{
    json_t *holders = json_array();
    g_assert(hit->holders);
    for (const holder *each = hit->holders; each; each = each->next)
        json_array_append_new(holders, describe_holder(each));
    const named_resolver *chosen = resolver_choice_of(form->exchange);
    citation cited = citation_of(record_marc(record));
    json_t *view = hit_view_brief(record);
    json_object_update_new(
        view, json_pack("{s:I, s:s, s:s, s:s, s:s?, s:o}", "position", (json_int_t)position, "link",
                        hit_view_link(form, hit, position, ""), "find_it",
                        openurl_for(record->arena, &cited,
                                    chosen ? chosen->resolver
                                           : exchange_resolver(form->exchange, form->database)),
                        "coins", openurl_context(record->arena, &cited), "online",
                        record_links(record)[0], "holders", holders));
    return view;
}
