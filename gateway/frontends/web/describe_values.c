#include "gateway/frontends/web/describe_values.h"

#include "cql/to_cql.h"
#include "gateway/frontends/web/describe_link.h"
#include "ingest/describe/description_update.h"
#include "records/dc/qualified_writer.h"

#include <string.h>

enum {
    LONG_VALUE = 90,
    WITH_LANGUAGE =
        1 << DC_TITLE | 1 << DC_SUBJECT | 1 << DC_DESCRIPTION | 1 << DC_COVERAGE | 1 << DC_RIGHTS,
    WITH_AUTHORITY = 1 << DC_CREATOR | 1 << DC_SUBJECT | 1 << DC_CONTRIBUTOR,
};

typedef struct {
    const exchange *exchange;
    const describe_form *form;
    const GPtrArray *suggestions;
    size_t rows;
} form_renderer;

static const char *kind_of(const exchange *exchange, dc_element element, const dc_value *value)
{
    const char *scheme = dc_scheme_find(element, value->scheme);
    return arena_printf(exchange->arena, "%s%s%s",
                        value->term ? value->term->name : dc_name(element), scheme ? "/" : "",
                        scheme ? scheme : "");
}

/* Gives such as "Abstract", "Subject (LCSH)" or "Spatial coverage (TGN)". */
static const char *label_of(const exchange *exchange, dc_element element, const dc_value *value)
{
    const char *label = value->term ? describe_term_label(exchange, value->term)
                                    : describe_element_texts(exchange, element).label;
    const char *scheme = dc_scheme_find(element, value->scheme);
    return scheme ? arena_printf(exchange->arena, "%s (%s)", label, scheme) : label;
}

static void add_choice(json_t *choices, const char *kind, const char *label, const char *chosen)
{
    json_array_append_new(choices, json_pack("{s:s, s:s, s:b}", "value", kind, "name", label,
                                             "is_chosen", g_str_equal(kind, chosen)));
}

/* The list is empty if the element has no qualifiers. */
static json_t *list_kinds(const exchange *exchange, dc_element element, const dc_value *value)
{
    const char *chosen = kind_of(exchange, element, value);
    json_t *choices = json_array();
    add_choice(choices, dc_name(element), translate(exchange->language, "(no qualifier)"), chosen);
    for (const dc_term *each = dc_refinements; each->name; each++)
        if (each->element == element)
            add_choice(choices, each->name, describe_term_label(exchange, each), chosen);
    for (const char *const *each = dc_vocabularies(element); *each; each++)
        add_choice(choices, kind_of(exchange, element, &(dc_value){.scheme = *each}), *each,
                   chosen);
    if (value->term && strchr(chosen, '/'))
        add_choice(choices, chosen, label_of(exchange, element, value), chosen);
    if (json_array_size(choices) == 1)
        json_array_clear(choices);
    return choices;
}

/* A field of one line would drop the line breaks of a value. */
static bool is_long(dc_element element, const char *text)
{
    return element == DC_DESCRIPTION || strchr(text, '\n') || g_utf8_strlen(text, -1) > LONG_VALUE;
}

static json_t *row_values(form_renderer *self, form_row row, const dc_value *value)
{
    const describe_form *form = self->form;
    bool is_pressed = row.element == form->row.element && row.number == form->row.number;
    json_t *suggestions = json_array();
    for (guint i = 0; is_pressed && self->suggestions && i < self->suggestions->len; i++)
        json_array_append_new(suggestions, json_string(self->suggestions->pdata[i]));
    return json_pack("{s:I, s:I, s:s, s:s?, s:s, s:o, s:b, s:b, s:b, s:o, s:b}", "row",
                     (json_int_t)self->rows++, "number", (json_int_t)row.number + 1, "text",
                     value->text, "language", value->language, "kind",
                     kind_of(self->exchange, row.element, value), "kinds",
                     list_kinds(self->exchange, row.element, value), "is_suggested",
                     dc_is_suggested(value), "is_long", is_long(row.element, value->text),
                     "has_focus", is_pressed, "offers", suggestions, "has_no_offer",
                     is_pressed && self->suggestions && self->suggestions->len == 0);
}

static json_t *list_rows(form_renderer *self, dc_element element)
{
    json_t *rows = json_array();
    bool has_own = false;
    for (const dc_value *each = self->form->draft.dc->values[element]; each; each = each->next) {
        json_array_append_new(rows,
                              row_values(self, (form_row){element, json_array_size(rows)}, each));
        has_own |= !dc_is_suggested(each);
    }
    form_row next = {element, json_array_size(rows)};
    if (!has_own || (self->form->row.element == element && self->form->row.number == next.number))
        json_array_append_new(rows, row_values(self, next, &(dc_value){.text = ""}));
    return rows;
}

static json_t *list_elements(form_renderer *self)
{
    const config *settings = self->exchange->caller.config;
    bool can_suggest =
        settings->describing.authorities || settings->thesaurus_files.paths ||
        (settings->describing.scan && config_database(settings, settings->describing.scan));
    json_t *groups = json_array();
    for (dc_element element = 0; element < DC_COUNT; element++) {
        element_texts texts = describe_element_texts(self->exchange, element);
        json_array_append_new(groups,
                              json_pack("{s:s, s:s, s:s, s:s, s:s?, s:b, s:b, s:o}", "element",
                                        dc_name(element), "label", texts.label, "noun", texts.noun,
                                        "another", texts.another, "hint", texts.hint,
                                        "has_language", WITH_LANGUAGE & 1 << element, "can_suggest",
                                        can_suggest && WITH_AUTHORITY & 1 << element, "rows",
                                        list_rows(self, element)));
    }
    return groups;
}

/* Lists values that are shown beside the form. One that is ticked is no longer a mere suggestion.
 */
static json_t *list_values(const exchange *exchange, const dc_record *dc)
{
    json_t *all = json_array();
    for (dc_element element = 0; dc && element < DC_COUNT; element++) {
        for (const dc_value *each = dc->values[element]; each; each = each->next) {
            dc_value value = *each;
            value.scheme = dc_is_suggested(each) ? NULL : each->scheme;
            json_array_append_new(all, json_pack("{s:s, s:s, s:s?, s:s}", "kind",
                                                 kind_of(exchange, element, &value), "label",
                                                 label_of(exchange, element, &value), "language",
                                                 value.language, "text", value.text));
        }
    }
    return all;
}

static json_t *conflict_values(const exchange *exchange, const describe_step *step)
{
    const dc_record *own = dc_without_guesses(step->form.draft.dc, false);
    return json_pack("{s:o, s:o, s:b}", "only_stored",
                     list_values(exchange, description_lacking(own, step->in_the_way)),
                     "only_typed",
                     list_values(exchange, description_lacking(step->in_the_way, own)),
                     "may_be_new", step->outcome == DESCRIBE_DUPLICATE);
}

static json_t *list_formats(const exchange *exchange, const char *chosen)
{
    static const char *const formats[][2] = {{"html", N_("HTML meta tags")},
                                             {"xhtml", N_("XHTML meta tags")},
                                             {"dc", "DC XML"},
                                             {"rdf", "RDF/XML"},
                                             {"marcxml", "MARCXML"},
                                             {"json", "JSON"}};
    json_t *choices = json_array();
    for (size_t i = 0; i < G_N_ELEMENTS(formats); i++)
        add_choice(choices, formats[i][0], translate(exchange->language, formats[i][1]), chosen);
    return choices;
}

static json_t *result_values(const exchange *exchange, const describe_step *step)
{
    const describe_form *form = &step->form;
    g_autoptr(GPtrArray) faults = g_ptr_array_new();
    dc_record *checked = description_check(dc_without_guesses(form->draft.dc, false), faults);
    g_autoptr(GString) text = g_string_new(NULL);
    descriptions_write(&checked, 1, form->format, form->is_simple, text);
    g_autofree char *most =
        g_format_size_full(step->config->limits.document_size, G_FORMAT_SIZE_IEC_UNITS);
    const char *message = describe_outcome_message(
        exchange, step->outcome, step->outcome == DESCRIBE_FILE_TOO_LARGE ? most : step->subject);
    bool has_failed = describe_outcome_status(step->outcome) != HTTP_OK;
    json_t *messages = has_failed ? json_pack("[s]", message) : json_array();
    for (guint i = 0; i < faults->len; i++)
        json_array_append_new(messages,
                              json_string(describe_fault_message(exchange, faults->pdata[i])));
    return json_pack("{s:s, s:o, s:s?, s:o, s:b, s:s}", "result", text->str, "faults", messages,
                     "news", has_failed ? NULL : message, "formats",
                     list_formats(exchange, form->format), "is_simple", form->is_simple,
                     "most_size", most);
}

static json_t *store_values(const exchange *exchange, const describe_step *step)
{
    const description_draft *draft = &step->form.draft;
    const source_settings *store =
        draft->record ? step->store : describe_link_store(step->config, NULL);
    const char *title =
        *draft->stored_title ? draft->stored_title : translate(exchange->language, "(no title)");
    g_autofree char *query =
        step->is_saved
            ? g_uri_escape_string(cql_clause(exchange->arena, "dc.title", title), NULL, false)
            : NULL;
    return json_pack("{s:b, s:s, s:s, s:s?, s:s?, s:o?}", "may_save", true, "store", store->name,
                     "store_title", source_title(store), "stored", draft->record ? title : NULL,
                     "saved_query", query, "conflict",
                     step->in_the_way ? conflict_values(exchange, step) : NULL);
}

json_t *describe_values(const exchange *exchange, const describe_step *step,
                        const GPtrArray *suggestions)
{
    const description_draft *draft = &step->form.draft;
    bool has_checksum = description_identifier(draft->dc, "md5:");
    json_t *values = json_pack(
        "{s:s, s:o, s:s, s:s, s:b, s:b, s:b, s:o}", "heading",
        translate(exchange->language, "Describe a document"), "elements",
        list_elements(&(form_renderer){exchange, &step->form, suggestions, 0}), "draft",
        draft_write_state(draft), "token", step->form.token, "gives_urns",
        step->config->urn.country != NULL, "has_checksum", has_checksum, "has_document",
        has_checksum || draft->record, "left_over", list_values(exchange, step->left_over));
    json_object_update_new(values, result_values(exchange, step));
    if (step->may_save)
        json_object_update_new(values, store_values(exchange, step));
    return values;
}
