#include "gateway/frontends/hit_view.h"

#include "base/text/language.h"
#include "base/text/translation.h"
#include "records/marc/holding.h"
#include "records/marc/marc_text.h"
#include "records/ranking/snippet.h"
#include "records/ranking/text_score.h"

static const char *const genre_names[] = {[GENRE_BOOK] = "Book",
                                          [GENRE_CHAPTER] = "Chapter",
                                          [GENRE_JOURNAL] = "Journal",
                                          [GENRE_ARTICLE] = "Article",
                                          [GENRE_THESIS] = "Thesis"};

static void set_titles(hit_view *view)
{
    const dc_value *title = view->dc->values[DC_TITLE];
    if (!title)
        return;
    const char *tag = language_tag(marc_languages(record_marc(view->record))[0]);
    view->title = title->text;
    view->other_title = title->next ? title->next->text : NULL;
    /* The crosswalk from MARC puts the title of an 880 last. */
    view->title_in_script = view->record->is_dc ? title->text : view->dc->last[DC_TITLE]->text;
    view->title_language = tag && !language_is_romanised(tag, title->text) ? tag : NULL;
}

static const char *kind_of(const hit_view *view)
{
    const char *genre = record_kind_of(view->record) == KIND_BIBLIOGRAPHIC
                            ? genre_names[view->citation.genre]
                            : NULL;
    const char *type = dc_first(view->dc, DC_TYPE);
    return genre ? genre : !type && view->record->is_dc ? "Document" : type;
}

hit_view hit_view_of_record(record *record)
{
    hit_view view = {
        .record = record, .dc = record_dc(record), .citation = citation_of(record_marc(record))};
    set_titles(&view);
    view.kind = kind_of(&view);
    view.host = citation_is_part(&view.citation) ? dc_first(view.dc, DC_SOURCE) : NULL;
    return view;
}

hit_view hit_view_new(const hit *hit, size_t position)
{
    hit_view view = hit_view_of_record(hit_record(hit));
    view.holders = hit->holders;
    view.position = position;
    return view;
}

void hit_view_clear(hit_view *view)
{
    record_free(view->record);
}

const char *hit_view_openurl(const hit_view *view, link_resolver resolver)
{
    return openurl_of(view->record, &view->citation,
                      view->holders ? view->holders->source->name : NULL, resolver);
}

json_t *hit_view_snippet(const hit_view *view)
{
    return snippet_as_json(text_match_unpack(view->record->original.text_match, NULL));
}

const char *hit_view_label(dc_element element)
{
    static const char *const labels[DC_COUNT] = {
        N_("Title"), N_("Author"), N_("Subject"), N_("Description"), N_("Publisher"),
        N_("Contributor"), N_("Date"), N_("Type"), N_("Format"), N_("Identifier"),
        /* Translators: the journal or book that the item is in follows. */
        N_("In"), N_("Language"), N_("Related"), N_("Place or time"), N_("Rights")};
    return labels[element];
}

holder_summary holder_summarise(const holder *holder)
{
    size_t counts[COPY_UNAVAILABLE + 1] = {0};
    const char *call_number = NULL;
    for (guint i = 0; holder->holdings && i < holder->holdings->len; i++) {
        const holding *copy = &g_array_index(holder->holdings, holding, i);
        bool is_first_available = ++counts[copy->status] == 1 && copy->status == COPY_AVAILABLE;
        if (is_first_available || (!call_number && counts[COPY_AVAILABLE] == 0))
            call_number = copy->call_number;
    }
    return (holder_summary){call_number, counts[COPY_AVAILABLE] > 0,
                            counts[COPY_UNAVAILABLE] > 0 &&
                                counts[COPY_AVAILABLE] + counts[COPY_UNKNOWN] == 0};
}

static json_t *dc_as_json(const dc_record *dc)
{
    json_t *elements = json_object();
    for (dc_element element = 0; element < DC_COUNT; element++) {
        json_t *values = dc->values[element] ? json_array() : NULL;
        for (const dc_value *value = dc->values[element]; value; value = value->next)
            json_array_append_new(values, json_string(value->text));
        if (values)
            json_object_set_new(elements, dc_name(element), values);
    }
    return elements;
}

static json_t *holder_as_json(const holder *each)
{
    json_t *copies = each->holdings ? holdings_as_json(each->holdings) : NULL;
    return json_pack("{s:s, s:s*, s:s*, s:s*, s:o*}", "name", each->source->name, "id", each->id,
                     "origin", each->harvested_id, "merged", each->reason, "holdings", copies);
}

/* A position whose record can no longer be had has nothing but its number. */
static json_t *hit_as_json(const hit *hit, size_t position, link_resolver resolver)
{
    if (!hit)
        return json_pack("{s:I}", "position", (json_int_t)position);
    g_auto(hit_view) view = hit_view_new(hit, position);
    json_t *holders = json_array();
    for (const holder *each = view.holders; each; each = each->next)
        json_array_append_new(holders, holder_as_json(each));
    return json_pack("{s:I, s:o, s:s*, s:o, s:o*}", "position", (json_int_t)position, "sources",
                     holders, "openurl", hit_view_openurl(&view, resolver), "dc",
                     dc_as_json(view.dc), "snippet", hit_view_snippet(&view));
}

static json_t *work_as_json(const result_page *page, const page_work *work, link_resolver resolver)
{
    g_autoptr(arena) scratch = arena_new();
    json_t *editions = work->editions ? json_array() : NULL;
    for (guint i = 0; editions && i < work->editions->len; i++)
        json_array_append_new(editions, hit_as_json(work->editions->pdata[i], i + 1, resolver));
    return json_pack("{s:s*, s:I, s:b, s:o*}", "id",
                     work->id ? work_id_text(scratch, work->id) : NULL, "count",
                     (json_int_t)work->edition_count, "complete", result_page_is_all_grouped(page),
                     "editions", editions);
}

json_t *hit_view_row_as_json(const result_page *page, size_t index, link_resolver resolver)
{
    json_t *row = hit_as_json(page->hits->pdata[index], page->start + index, resolver);
    const page_work *work = result_page_work(page, index);
    if (work)
        json_object_set_new(row, "work", work_as_json(page, work, resolver));
    return row;
}
