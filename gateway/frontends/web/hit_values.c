#include "gateway/frontends/web/hit_values.h"

#include "gateway/frontends/kept_versions.h"
#include "gateway/frontends/web/code_names.h"
#include "gateway/frontends/web/resolver_choice.h"
#include "records/citation/credits.h"
#include "records/dc/web_original.h"
#include "records/links.h"
#include "records/marc/holding_words.h"

enum { MOST_CREATORS = 4 };

json_t *hit_values_brief(const exchange *exchange, const hit_view *view)
{
    json_t *creators = json_array();
    for (const dc_value *each = credits_in_dc(view->record)->values[DC_CREATOR];
         each && json_array_size(creators) < MOST_CREATORS; each = each->next)
        json_array_append_new(creators, json_string(each->text));
    const char *const *parts = view->citation.parts;
    return json_pack("{s:s, s:s?, s:s?, s:o, s:s?, s:s?, s:s?, s:s?, s:s?}", "title",
                     view->title ? view->title : translate(exchange->language, "[No title]"),
                     "other_title", view->other_title, "lang", view->title_language, "creators",
                     creators, "kind", view->kind ? name_of_type(exchange, view->kind) : NULL,
                     "year", parts[CITE_DATE], "edition", parts[CITE_EDITION], "publisher",
                     parts[CITE_PUBLISHER], "host", view->host);
}

static json_t *holder_values(const exchange *exchange, const holder *each)
{
    holder_summary copies = holder_summarise(each);
    return json_pack("{s:s, s:s?, s:s?, s:b, s:b, s:o}", "label", source_title(each->source), "id",
                     each->id, "call_number", copies.call_number, "is_available",
                     copies.is_available, "is_out", copies.is_out, "holdings",
                     each->holdings ? holdings_for_readers(each->holdings, exchange->language)
                                    : json_array());
}

const char *hit_link(const search_form *form, const hit_view *view, const char *format)
{
    const holder *first = view->holders;
    return search_form_link(
        form, "/record", "at", arena_printf(form->given.arena, "%zu", view->position), "source",
        first->source->name, "id", first->id ? first->id : "", "start",
        form->start % HITS_IN_PAGE == 1 ? "" : arena_printf(form->given.arena, "%zu", form->start),
        "format", format, NULL);
}

json_t *hit_values(const search_form *form, const hit_view *view)
{
    const char *link = hit_link(form, view, "");
    json_t *holders = json_array();
    for (const holder *each = view->holders; each; each = each->next)
        json_array_append_new(holders, holder_values(form->exchange, each));
    const named_resolver *chosen = resolver_choice_of(form->exchange);
    link_resolver resolver =
        chosen ? chosen->resolver : exchange_resolver(form->exchange, form->database);
    json_t *values = hit_values_brief(form->exchange, view);
    json_object_update_new(values, json_pack("{s:I, s:s, s:s?, s:s, s:s?, s:o}", "position",
                                             (json_int_t)view->position, "link", link, "find_it",
                                             hit_view_openurl(view, resolver), "coins",
                                             openurl_context(view->record->arena, &view->citation),
                                             "online", record_full_text_url(view->record),
                                             "holders", holders));
    if (view->record->is_dc)
        json_object_set_new(values, "gone_since",
                            json_string(web_original_of(record_dc(view->record)).gone_since));
    json_object_set_new(values, "snippet", hit_view_snippet(view));
    json_object_set_new(
        values, "kept",
        json_string(kept_link_of_hit(form->exchange->kept_sites, exchange_root(form->exchange),
                                     view->record, view->holders)));
    return values;
}

json_t *hit_values_editions(const search_form *form, const result_page *page, const page_work *work)
{
    if (!work || (work->edition_count == 1 && !work->may_grow))
        return json_null();
    return json_pack(
        "{s:s, s:o?, s:b}", "link",
        search_form_link(form, "/", "work", work_id_text(form->given.arena, work->id), NULL),
        "number", work->edition_count > 1 ? json_integer((json_int_t)work->edition_count) : NULL,
        "has_all", result_page_is_all_grouped(page));
}
