#include "gateway/frontends/web/describe_form.h"

#include "base/text/form.h"
#include "base/text/text.h"
#include "records/dc/qualified_terms.h"
#include "records/dc/qualified_writer.h"

#include <string.h>

enum { MOST_FIELDS = 20000, LONG_VALUE = 90 };

static const struct {
    const char *label;
    const char *hint;
    bool has_language;
    bool has_authority;
} elements[DC_COUNT] = {
    [DC_TITLE] = {"Title", NULL, true, false},
    [DC_CREATOR] = {"Creator", "Last name, first name", false, true},
    [DC_SUBJECT] = {"Subject", NULL, true, true},
    [DC_DESCRIPTION] = {"Description", NULL, true, false},
    [DC_PUBLISHER] = {"Publisher", NULL, false, false},
    [DC_CONTRIBUTOR] = {"Contributor", "An editor, translator or supervisor", false, true},
    [DC_DATE] = {"Date", "YYYY, YYYY-MM or YYYY-MM-DD", false, false},
    [DC_TYPE] = {"Type", "Such as Text, Article or Thesis", false, false},
    [DC_FORMAT] = {"Format", NULL, false, false},
    [DC_IDENTIFIER] = {"Identifier", "Its address, DOI or ISBN", false, false},
    [DC_SOURCE] = {"Source", "The journal or book that it is in", false, false},
    [DC_LANGUAGE] = {"Language", "Such as cs, zh or en", false, false},
    [DC_RELATION] = {"Relation", NULL, false, false},
    [DC_COVERAGE] = {"Coverage", "A place or time", true, false},
    [DC_RIGHTS] = {"Rights", NULL, true, false},
};

/* The browser sends a row's fields in this order: its kind, which is a term or "element/scheme";
 * its language, if it has one; and its value. */
typedef struct {
    describe_form *form;
    dc_element element;
    dc_value value;
    size_t rows;           /* How many have been read, counting the empty ones. */
    size_t kept[DC_COUNT]; /* How many values each element has got. */
    size_t pressed;        /* The row whose button was pressed. */
} form_parser;

static void read_kind(form_parser *self, const char *kind)
{
    const char *slash = strchr(kind, '/');
    self->value = (dc_value){0};
    self->element = dc_term_find(arena_strndup(self->form->dc->arena, kind, strcspn(kind, "/")),
                                 &self->value.term);
    self->value.scheme = dc_scheme_find(self->element, slash);
}

static void add_row(form_parser *self, const char *text)
{
    describe_form *form = self->form;
    if (self->element == DC_COUNT)
        return;
    if (self->rows++ == self->pressed) {
        form->row = (form_row){self->element, self->kept[self->element]};
        form->typed = text;
        text = g_str_equal(form->action, "use") && strchr(form->details, ':')
                   ? strchr(form->details, ':') + 1
                   : text;
    }
    const dc_value *last = form->dc->last[self->element];
    self->value.text = text;
    dc_add_value(form->dc, self->element, self->value);
    self->kept[self->element] += form->dc->last[self->element] != last;
}

static void read_field(form_parser *self, const char *name, const char *text)
{
    describe_form *form = self->form;
    if (g_str_equal(name, "kind")) {
        read_kind(self, text);
    } else if (g_str_equal(name, "lang")) {
        self->value.language = *text ? text : NULL;
    } else if (g_str_equal(name, "accept")) {
        self->value.scheme = NULL;
    } else if (g_str_equal(name, "value")) {
        add_row(self, text);
    } else if (g_str_equal(name, "simple")) {
        form->is_simple = true;
    } else if (g_str_equal(name, "format")) {
        form->format = text_is_one_of(text, DESCRIPTION_FORMS) ? text : form->format;
    } else if (text_is_one_of(name, "draft stored token")) {
        *(*name == 'd' ? &form->draft : *name == 's' ? &form->stored : &form->token) = text;
    }
}

/* Names and values in turn; NULL if it is no such form. */
static GPtrArray *read_fields(arena *arena, const GString *body)
{
    g_autoptr(GPtrArray) fields = g_ptr_array_new();
    form_span rest = {body->str, body->len};
    for (form_field field; form_next_field(&rest, &field);) {
        form_text name = form_decode(arena, field.name, NULL);
        form_text value = form_decode(arena, field.value, NULL);
        if (!field.value.start || !form_text_is_sound(name) || !form_text_is_sound(value) ||
            fields->len + 2 > MOST_FIELDS)
            return NULL;
        g_ptr_array_add(fields, (char *)name.text);
        g_ptr_array_add(fields, text_tidy(arena, value.text, NULL));
    }
    return g_steal_pointer(&fields);
}

/* The next description starts as a copy, without what can only be true of the last document. */
static void begin_another(describe_form *form)
{
    static const dc_element own[] = {DC_TITLE, DC_FORMAT, DC_IDENTIFIER};
    for (size_t i = 0; i < G_N_ELEMENTS(own); i++)
        form->dc->values[own[i]] = form->dc->last[own[i]] = NULL;
    form->draft = form->stored = "";
    form->row = (form_row){DC_TITLE, 0};
}

bool describe_form_read(describe_form *form, arena *arena, const GString *body)
{
    *form = (describe_form){dc_new(arena), "", "", "", "", "", "html", false, {DC_COUNT, 0}, ""};
    g_autoptr(GPtrArray) fields = read_fields(arena, body);
    for (guint i = 0; fields && i < fields->len; i += 2) {
        const char *text = fields->pdata[i + 1];
        if (!g_str_equal(fields->pdata[i], "do"))
            continue;
        form->action = arena_strndup(arena, text, strcspn(text, ":"));
        form->details = strchr(text, ':') ? strchr(text, ':') + 1 : "";
    }
    form_parser self = {.form = form,
                        .element = DC_COUNT,
                        .pressed = text_is_one_of(form->action, "suggest use")
                                       ? g_ascii_strtoull(form->details, NULL, 10)
                                       : G_MAXSIZE};
    for (guint i = 0; fields && i < fields->len; i += 2)
        read_field(&self, fields->pdata[i], fields->pdata[i + 1]);
    dc_element added = g_str_equal(form->action, "add")
                           ? dc_term_find(form->details, &(const dc_term *){0})
                           : DC_COUNT;
    if (added != DC_COUNT)
        form->row = (form_row){added, self.kept[added]};
    if (g_str_equal(form->action, "another"))
        begin_another(form);
    return fields;
}

static const char *kind_of(arena *arena, dc_element element, const dc_value *value)
{
    const char *scheme = dc_scheme_find(element, value->scheme);
    return arena_printf(arena, "%s%s%s", value->term ? value->term->name : dc_name(element),
                        scheme ? "/" : "", scheme ? scheme : "");
}

static void add_choice(json_t *choices, const char *kind, const char *label, const char *chosen)
{
    json_array_append_new(choices, json_pack("{s:s, s:s, s:b}", "value", kind, "name", label,
                                             "is_chosen", g_str_equal(kind, chosen)));
}

/* The list is empty if the element has no qualifiers. */
static json_t *list_kinds(arena *arena, dc_element element, const dc_value *value)
{
    const char *chosen = kind_of(arena, element, value);
    json_t *choices = json_array();
    add_choice(choices, dc_name(element), "(no qualifier)", chosen);
    for (const dc_term *each = dc_refinements; each->name; each++)
        if (each->element == element)
            add_choice(choices, each->name, each->name, chosen);
    for (const char *const *each = dc_vocabularies(element); *each; each++)
        add_choice(choices, kind_of(arena, element, &(dc_value){.scheme = *each}), *each, chosen);
    if (value->term && strchr(chosen, '/'))
        add_choice(choices, chosen, chosen, chosen);
    if (json_array_size(choices) == 1)
        json_array_clear(choices);
    return choices;
}

typedef struct {
    const describe_form *form;
    const GPtrArray *suggestions;
    size_t rows;
} form_renderer;

static json_t *row_values(form_renderer *self, form_row row, const dc_value *value)
{
    const describe_form *form = self->form;
    arena *arena = form->dc->arena;
    bool is_pressed = row.element == form->row.element && row.number == form->row.number;
    json_t *suggestions = json_array();
    for (guint i = 0; is_pressed && self->suggestions && i < self->suggestions->len; i++)
        json_array_append_new(suggestions, json_string(self->suggestions->pdata[i]));
    return json_pack(
        "{s:I, s:I, s:s, s:s?, s:s, s:o, s:b, s:b, s:b, s:o, s:b}", "row", (json_int_t)self->rows++,
        "number", (json_int_t)row.number + 1, "text", value->text, "language", value->language,
        "kind", kind_of(arena, row.element, value), "kinds", list_kinds(arena, row.element, value),
        "is_suggested", dc_is_suggested(value), "is_long",
        row.element == DC_DESCRIPTION || g_utf8_strlen(value->text, -1) > LONG_VALUE, "has_focus",
        is_pressed, "offers", suggestions, "has_no_offer",
        is_pressed && self->suggestions && self->suggestions->len == 0);
}

static json_t *list_rows(form_renderer *self, dc_element element)
{
    json_t *rows = json_array();
    bool has_own = false;
    for (const dc_value *each = self->form->dc->values[element]; each; each = each->next) {
        json_array_append_new(rows,
                              row_values(self, (form_row){element, json_array_size(rows)}, each));
        has_own |= !dc_is_suggested(each);
    }
    form_row next = {element, json_array_size(rows)};
    if (!has_own || (self->form->row.element == element && self->form->row.number == next.number))
        json_array_append_new(rows, row_values(self, next, &(dc_value){.text = ""}));
    return rows;
}

json_t *describe_form_values(const describe_form *form, bool can_suggest,
                             const GPtrArray *suggestions)
{
    static const char *const formats[][2] = {
        {"html", "HTML meta tags"}, {"xhtml", "XHTML meta tags"}, {"dc", "DC XML"},
        {"rdf", "RDF/XML"},         {"marcxml", "MARCXML"},       {"json", "JSON"}};
    form_renderer self = {form, suggestions, 0};
    json_t *groups = json_array();
    for (dc_element element = 0; element < DC_COUNT; element++)
        json_array_append_new(groups, json_pack("{s:s, s:s, s:s?, s:b, s:b, s:o}", "element",
                                                dc_name(element), "label", elements[element].label,
                                                "hint", elements[element].hint, "has_language",
                                                elements[element].has_language, "can_suggest",
                                                can_suggest && elements[element].has_authority,
                                                "rows", list_rows(&self, element)));
    json_t *choices = json_array();
    for (size_t i = 0; i < G_N_ELEMENTS(formats); i++)
        add_choice(choices, formats[i][0], formats[i][1], form->format);
    return json_pack("{s:o, s:o, s:b, s:s, s:s, s:s?}", "elements", groups, "formats", choices,
                     "is_simple", form->is_simple, "draft", form->draft, "token", form->token,
                     "stored", *form->stored ? form->stored : NULL);
}
