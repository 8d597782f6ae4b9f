#include "gateway/frontends/web/describe_form.h"

#include "base/text/form.h"
#include "base/text/text.h"
#include "ingest/describe/description_update.h"
#include "ingest/describe/description_values.h"
#include "records/dc/qualified_writer.h"
#include "records/dc/web_original.h"

#include <string.h>

enum { MOST_FIELDS = 20000 };

/* The browser sends a row's fields in this order: its kind, which is a term or "element/scheme";
 * its language, if it has one; and its value. A value that was offered beside the rows comes as
 * "keep", and only if it has been ticked. */
typedef struct {
    describe_form *form;
    dc_element element;
    dc_value value;
    size_t rows;    /* How many have been read, counting the empty ones. */
    size_t pressed; /* The row whose button was pressed. */
    dc_record *ticked;
} form_parser;

static size_t count_values(const dc_record *dc, dc_element element)
{
    size_t count = 0;
    for (const dc_value *each = dc->values[element]; each; each = each->next)
        count++;
    return count;
}

static void read_kind(form_parser *self, const char *kind)
{
    const char *slash = strchr(kind, '/');
    self->value = (dc_value){0};
    self->element = dc_term_find(arena_strndup(self->ticked->arena, kind, strcspn(kind, "/")),
                                 &self->value.term);
    self->value.scheme = dc_scheme_find(self->element, slash);
}

static void add_row(form_parser *self, const char *text)
{
    describe_form *form = self->form;
    if (self->rows++ == self->pressed) {
        form->row = (form_row){self->element, count_values(form->draft.dc, self->element)};
        form->typed = text;
        text = g_str_equal(form->action, "use") && strchr(form->details, ':')
                   ? strchr(form->details, ':') + 1
                   : text;
    }
    self->value.text = text;
    dc_add_value(form->draft.dc, self->element, self->value);
}

static void read_value(form_parser *self, const char *name, const char *sent)
{
    arena *arena = self->ticked->arena;
    self->value.text = description_has_lines(self->element) ? description_tidy_lines(arena, sent)
                                                            : text_tidy(arena, sent, NULL);
    if (g_str_equal(name, "value"))
        add_row(self, self->value.text);
    else
        dc_add_value(self->ticked, self->element, self->value);
}

static void read_field(form_parser *self, const char *name, const char *text)
{
    describe_form *form = self->form;
    if (g_str_equal(name, "kind"))
        read_kind(self, text);
    else if (g_str_equal(name, "lang"))
        self->value.language = *text ? text : NULL;
    else if (g_str_equal(name, "accept"))
        self->value.scheme = NULL;
    else if (g_str_equal(name, "simple"))
        form->is_simple = true;
    else if (g_str_equal(name, "format") && text_is_one_of(text, DESCRIPTION_FORMS))
        form->format = text;
    else if (g_str_equal(name, "draft"))
        draft_read_state(&form->draft, text);
    else if (g_str_equal(name, "stored"))
        form->draft.stored_title = text;
    else if (g_str_equal(name, "source"))
        form->source = text;
    else if (g_str_equal(name, "token"))
        form->token = text;
}

/* Names and values in turn; NULL if it is no such form. */
static GPtrArray *split_fields(arena *arena, const GString *body)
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
        g_ptr_array_add(fields, (char *)value.text);
    }
    return g_steal_pointer(&fields);
}

static void read_action(describe_form *form, arena *arena, const GPtrArray *fields)
{
    for (guint i = 0; i < fields->len; i += 2) {
        if (!g_str_equal(fields->pdata[i], "do"))
            continue;
        const char *text = text_tidy(arena, fields->pdata[i + 1], NULL);
        form->action = arena_strndup(arena, text, strcspn(text, ":"));
        form->details = strchr(text, ':') ? strchr(text, ':') + 1 : "";
    }
}

static void read_rows(describe_form *form, arena *arena, const GPtrArray *fields)
{
    form_parser self = {.form = form,
                        .element = DC_COUNT,
                        .pressed = text_is_one_of(form->action, "suggest use")
                                       ? g_ascii_strtoull(form->details, NULL, 10)
                                       : G_MAXSIZE,
                        .ticked = dc_new(arena)};
    for (guint i = 0; i < fields->len; i += 2) {
        if (!text_is_one_of(fields->pdata[i], "value keep"))
            read_field(&self, fields->pdata[i], text_tidy(arena, fields->pdata[i + 1], NULL));
        else if (self.element != DC_COUNT)
            read_value(&self, fields->pdata[i], fields->pdata[i + 1]);
    }
    if (!describe_form_saves_as_new(form))
        description_add_all(form->draft.dc, self.ticked);
}

/* The next description starts as a copy, without what can only be true of the last document. */
static void begin_another(describe_form *form)
{
    static const dc_element own[] = {DC_TITLE, DC_FORMAT, DC_IDENTIFIER};
    dc_record *dc = form->draft.dc;
    for (size_t i = 0; i < G_N_ELEMENTS(own); i++)
        dc->values[own[i]] = dc->last[own[i]] = NULL;
    const dc_value *rights = g_steal_pointer(&dc->values[DC_RIGHTS]);
    for (dc->last[DC_RIGHTS] = NULL; rights; rights = rights->next)
        if (!web_original_former_address(rights->text))
            dc_add_value(dc, DC_RIGHTS, *rights);
    form->draft = draft_new(dc);
    form->row = (form_row){DC_TITLE, 0};
}

bool describe_form_read(describe_form *form, arena *arena, const GString *fields)
{
    *form =
        (describe_form){draft_new(dc_new(arena)), "", "", "", "", "html", false, {DC_COUNT, 0}, ""};
    g_autoptr(GPtrArray) split = split_fields(arena, fields);
    if (!split)
        return false;
    read_action(form, arena, split);
    read_rows(form, arena, split);
    if (g_str_equal(form->action, "add"))
        form->row.element = dc_term_find(form->details, &(const dc_term *){0});
    if (form->row.element != DC_COUNT && !*form->typed && !g_str_equal(form->action, "use"))
        form->row.number = count_values(form->draft.dc, form->row.element);
    if (g_str_equal(form->action, "another"))
        begin_another(form);
    return true;
}

bool describe_form_saves_as_new(const describe_form *form)
{
    return g_str_equal(form->action, "save") && g_str_equal(form->details, "new");
}
