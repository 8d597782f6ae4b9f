#include "gateway/frontends/web/form_values.h"

#include "base/text/text.h"
#include "gateway/frontends/narrowing.h"
#include "gateway/frontends/web/causes.h"

static const struct {
    const char *name;
    const char *label;
} orders[] = {
    {"relevance", N_("Relevance")}, {"newest", N_("Newest")},  {"oldest", N_("Oldest")},
    {"title", N_("Title")},         {"creator", N_("Author")},
};

const char *form_fault(const search_form *form)
{
    const exchange *exchange = form->exchange;
    if (form->faulty)
        return translate_format(
            exchange->arena, exchange->language,
            "The address of this page has a faulty value for \"%s\". Begin a new search.",
            form->faulty);
    if (form->problem && form->problem->code == DIAG_DATABASE)
        return translate_format(exchange->arena, exchange->language,
                                "There is no database \"%s\". Begin a new search.",
                                form->problem->details);
    return form->problem ? cause_of_problem(exchange, form->problem) : NULL;
}

json_t *form_databases(const config *config, const database_settings *chosen)
{
    json_t *all = json_array();
    for (guint i = 0; i < config->databases->len && config->databases->len > 1; i++) {
        const database_settings *each = config->databases->pdata[i];
        json_array_append_new(all, json_pack("{s:s, s:s, s:b}", "name", each->name, "label",
                                             database_title(each), "is_chosen", each == chosen));
    }
    return all;
}

json_t *form_choices(const search_form *form)
{
    json_t *sorts = json_array();
    for (size_t i = 0; i < G_N_ELEMENTS(orders); i++)
        json_array_append_new(
            sorts, json_pack("{s:s, s:s, s:b}", "label",
                             translate(form->exchange->language, orders[i].label), "link",
                             search_form_link(form, "/", "sort", i > 0 ? orders[i].name : "", NULL),
                             "is_chosen", g_str_equal(orders[i].name, search_form_order(form))));
    bool is_grouped = form->group == GROUP_WORKS;
    return json_pack("{s:o, s:b, s:s, s:s?}", "sorts", sorts, "is_grouped", is_grouped, "regroup",
                     search_form_link(form, "/", "group", is_grouped ? "none" : "", NULL),
                     "all_works",
                     form->work ? search_form_link(form, "/", "work", "", NULL) : NULL);
}

/* The choices that the form has no field for, and which it sends again unseen. */
static json_t *kept_values(const search_form *form)
{
    json_t *all = json_array();
    bool is_narrowed = false;
    for (const parameter *each = form->given.first; each; each = each->next) {
        if (*each->value && (narrowing_is_key(each->name) || text_is_one_of(each->name, "sort")))
            json_array_append_new(
                all, json_pack("{s:s, s:s}", "name", each->name, "value", each->value));
        is_narrowed |= *each->value && narrowing_is_key(each->name);
    }
    const char *words = search_form_box(form);
    if (is_narrowed)
        json_array_append_new(
            all, json_pack("{s:s, s:s}", "name", "narrowed", "value", words ? words : ""));
    return all;
}

const char *form_heading_label(const search_form *form)
{
    const exchange *exchange = form->exchange;
    return thesaurus_best_text(
               exchange->caller.config->thesaurus, form->heading, TEXT_PREFERRED,
               thesaurus_script_of(exchange->arena, translation_tag(exchange->language)))
        ->text;
}

static json_t *directory_values(const search_form *form)
{
    const thesaurus *thesaurus = form->exchange->caller.config->thesaurus;
    return form->heading ? json_pack("{s:s, s:s}", "label", form_heading_label(form), "id",
                                     thesaurus_id(form->given.arena, thesaurus, form->heading))
                         : json_false();
}

json_t *form_values(const search_form *form)
{
    json_t *typed = json_object();
    const char *words = search_form_box(form);
    for (size_t i = 0; search_form_field(i); i++) {
        const char *value = search_form_value(form, search_form_field(i));
        if (value)
            json_object_set_new(typed, search_form_field(i), json_string(value));
        words = words ? words : value;
    }
    words = words || !form->heading ? words : form_heading_label(form);
    return json_pack("{s:o, s:o, s:b, s:s?, s:s?, s:b, s:o, s:o}", "directory",
                     directory_values(form), "kept", kept_values(form), "lists_editions",
                     form->group == GROUP_NONE, "heading", words, "query", search_form_box(form),
                     "is_advanced", json_object_size(typed) > 0, "typed", typed, "databases",
                     form_databases(form->exchange->caller.config, form->database));
}
