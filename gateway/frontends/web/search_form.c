#include "gateway/frontends/web/search_form.h"

#include "base/text/text.h"
#include "cql/correction.h"
#include "cql/to_cql.h"
#include "gateway/frontends/web/causes.h"
#include "gateway/frontends/web/narrowing.h"
#include "gateway/frontends/web/search_box.h"
#include "gateway/search/corrected_search.h"

#include <string.h>

enum { LIST_NAME_LENGTH = 12 };

static const struct {
    const char *key;
    const char *index;
    const char *relation;
} fields[] = {
    {"title", "dc.title", "all"},     {"creator", "dc.creator", "all"},
    {"subject", "dc.subject", "all"}, {"identifier", "dc.identifier", "="},
    {"from", "dc.date", ">="},        {"until", "dc.date", "<="},
};

static const struct {
    const char *name;
    const char *label;
    filing_field field;
    bool descending;
} orders[] = {
    {NULL, N_("Relevance"), 0, false},
    {"newest", N_("Newest"), FILE_BY_DATE, true},
    {"oldest", N_("Oldest"), FILE_BY_DATE, false},
    {"title", N_("Title"), FILE_BY_TITLE, false},
    {"creator", N_("Author"), FILE_BY_CREATOR, false},
};

static const char *typed_value(const search_form *self, const char *key)
{
    const char *value = parameters_get(&self->given, key);
    value = value ? text_squeeze(self->given.arena, value) : "";
    return *value ? value : NULL;
}

static void add_clause(GString *out, const char *clause)
{
    g_string_append_printf(out, "%s%s", out->len > 0 ? " and " : "", clause);
}

static const char *compose_cql(const search_form *self)
{
    arena *arena = self->given.arena;
    g_autoptr(GString) rest = g_string_new(NULL);
    for (size_t i = 0; i < G_N_ELEMENTS(fields); i++)
        if (typed_value(self, fields[i].key))
            add_clause(rest, (g_str_equal(fields[i].relation, "all") ? search_box_read_field
                                                                     : cql_clause_with_relation)(
                                 arena, fields[i].index, fields[i].relation,
                                 typed_value(self, fields[i].key)));
    const char *narrowing = narrowing_clause(&self->given);
    if (narrowing)
        add_clause(rest, narrowing);
    const char *box =
        typed_value(self, "query")
            ? search_box_read(arena, self->exchange->caller.config, typed_value(self, "query"))
            : NULL;
    if (!box || rest->len == 0)
        return rest->len > 0 ? arena_strdup(arena, rest->str) : box;
    /* Any sortBy must stay at the end. */
    const char *last_quote = strrchr(box, '"');
    const char *sorting = strcasestr(last_quote ? last_quote : box, " sortBy ");
    sorting = sorting ? sorting : box + strlen(box);
    return arena_printf(arena, "(%.*s) and %s%s", (int)(sorting - box), box, rest->str, sorting);
}

static bool read_correction(search_form *self)
{
    const char *text = typed_value(self, "correct");
    bool is_wanted = true;
    self->correction = text && !text_to_flag(text, &is_wanted) ? text : NULL;
    self->correcting = is_wanted ? CORRECTION_APPLIED : CORRECTION_UNWANTED;
    return !self->correction ||
           correction_read(self->given.arena, text, (word_change[MOST_CHANGES]){0}) > 0;
}

static const database_settings *searched_database(const search_form *self)
{
    return narrowing_database(&self->given, self->exchange->caller.config, self->database);
}

static bool is_filter(const parameter *given)
{
    return g_ascii_strncasecmp(given->name, "with-", strlen("with-")) == 0;
}

/* The form sends the list's filters again, and as `narrowed` the words that they were chosen for.
 * They are left out if the reader has typed other words into the box, or has chosen a database
 * without the library among them. */
static void drop_outdated_filters(search_form *self)
{
    bool is_outdated = parameters_has(&self->given, "narrowed") &&
                       (g_strcmp0(typed_value(self, "narrowed"), typed_value(self, "query")) != 0 ||
                        !searched_database(self));
    for (parameter *each = self->given.first; each; each = each->next)
        if (g_ascii_strcasecmp(each->name, "narrowed") == 0 || (is_outdated && is_filter(each)))
            each->value = "";
}

/* Returns the name of a parameter whose value is wrong, or NULL. */
static const char *read_choices(search_form *self)
{
    const char *start = typed_value(self, "start");
    search_request asked = {.group = GROUP_WORKS};
    const char *faulty = NULL;
    if (start && (!text_to_count(start, &self->start) || self->start == 0))
        faulty = "start";
    else if (!search_request_read_group(&asked, typed_value(self, "group")))
        faulty = "group";
    else if (!search_request_read_work(&asked, typed_value(self, "work")))
        faulty = "work";
    else if (!read_correction(self))
        faulty = "correct";
    else if (!searched_database(self))
        faulty = narrowing_key(FACET_SOURCE);
    self->group = asked.group;
    self->work = asked.work;
    self->list = typed_value(self, "list");
    return faulty;
}

void search_form_refuse_parameter(search_form *form, const char *name)
{
    form->fault = translate_format(
        form->exchange->arena, form->exchange->language,
        "The address of this page has a faulty value for \"%s\". Begin a new search.", name);
}

search_form search_form_read(exchange *exchange)
{
    const config *settings = exchange->caller.config;
    search_form self = {.exchange = exchange, .given.arena = exchange->arena, .start = 1};
    http_message_read_form(exchange->http, &self.given);
    g_autoptr(diag) problem = g_steal_pointer(&self.given.problem);
    const char *name = typed_value(&self, "db");
    const database_settings *named = config_database(settings, name ? name : "");
    self.database = named ? named : &settings->everything;
    drop_outdated_filters(&self);
    const char *faulty = read_choices(&self);
    self.searched = faulty ? self.database : searched_database(&self);
    self.cql = compose_cql(&self);
    if (problem)
        self.fault = cause_of_problem(exchange, problem);
    else if (!named)
        self.fault = translate_format(exchange->arena, exchange->language,
                                      "There is no database \"%s\". Begin a new search.", name);
    else if (faulty)
        search_form_refuse_parameter(&self, faulty);
    return self;
}

void search_form_name_list(search_form *form)
{
    if (form->list)
        return;
    char name[SECRET_SIZE];
    secret_make(name, 'l');
    form->list = arena_strndup(form->given.arena, name, LIST_NAME_LENGTH);
}

static size_t chosen_order(const search_form *self)
{
    size_t i = G_N_ELEMENTS(orders) - 1;
    while (i > 0 && g_strcmp0(orders[i].name, typed_value(self, "sort")) != 0)
        i--;
    return i;
}

cql_query *search_form_fill(const search_form *form, search_request *asked, diag **problem)
{
    const exchange *exchange = form->exchange;
    cql_query *query = form->cql && !form->fault
                           ? cql_parse(form->cql, &exchange->caller.config->cql, problem)
                           : NULL;
    size_t order = query && !query->sort_keys ? chosen_order(form) : 0;
    asked->database = form->searched;
    asked->query = query;
    asked->caller = exchange->caller.name;
    asked->group = form->group;
    asked->work = form->work;
    asked->correcting = form->correcting;
    asked->correction = form->correction;
    g_strlcpy(asked->list, form->list ? form->list : "", sizeof asked->list);
    asked->order = (sort_order){
        .keys = {{.field = orders[order].field, .descending = orders[order].descending}},
        .count = order > 0};
    return query;
}

const char *search_form_refuse(search_form *form, const diag *problem)
{
    if (!form->fault)
        form->fault = problem ? cause_of_problem(form->exchange, problem)
                              : translate(form->exchange->language,
                                          "There is no word to search for. Type one.");
    return form->fault;
}

pending_search *search_form_ask(search_form *form, search_request asked, page_fn *done,
                                void *context)
{
    g_autoptr(diag) problem = NULL;
    g_autoptr(cql_query) query = search_form_fill(form, &asked, &problem);
    pending_search *begun = query ? corrected_search_begin(form->exchange->services->searcher,
                                                           &asked, done, context, &problem)
                                  : NULL;
    if (!begun)
        search_form_refuse(form, problem);
    return begun;
}

void search_form_keep_correction(search_form *form, const result_page *page)
{
    if (page->correction.is_applied)
        form->correction = arena_strdup(form->given.arena, page->correction.changes);
}

static bool has_only_words(const search_form *form)
{
    for (size_t i = 0; i < G_N_ELEMENTS(fields); i++)
        if (typed_value(form, fields[i].key))
            return false;
    return !narrowing_clause(&form->given);
}

void search_form_count(const search_form *form, search_protocol protocol, const result_page *page)
{
    const char *query = has_only_words(form) ? typed_value(form, "query") : form->cql;
    exchange_count_search(
        form->exchange, (counted_search){protocol, form->searched, query, form->correction}, page);
}

const char *search_form_words(const search_form *form, const char *correction)
{
    arena *arena = form->given.arena;
    const char *words = typed_value(form, "query");
    for (size_t i = 0; i < G_N_ELEMENTS(fields); i++) {
        const char *value = typed_value(form, fields[i].key);
        if (value && g_str_equal(fields[i].relation, "all"))
            words = words ? arena_printf(arena, "%s, %s", words, value) : value;
    }
    return correction ? correction_apply_to_text(arena, correction, words) : words;
}

static void add_pair(GString *link, const char *name, const char *value)
{
    if (!value || !*value)
        return;
    g_string_append_c(link, strchr(link->str, '?') ? '&' : '?');
    g_string_append_uri_escaped(link, name, NULL, false);
    g_string_append_uri_escaped(g_string_append_c(link, '='), value, NULL, false);
}

/* Puts a value of the form's own among the changes, unless they name that parameter already. */
static void keep_pair(GPtrArray *changes, GString *dropped, const char *name, const char *value)
{
    if (!value || text_is_one_of(name, dropped->str))
        return;
    g_string_append_printf(dropped, " %s", name);
    g_ptr_array_add(changes, (char *)name);
    g_ptr_array_add(changes, (char *)value);
}

const char *search_form_link(const search_form *form, const char *path, ...)
{
    g_autoptr(GString) link = g_string_append(g_string_new(site_root(form->exchange)), path);
    g_autoptr(GPtrArray) changes = g_ptr_array_new();
    g_autoptr(GString) dropped = g_string_new("start at source id format");
    va_list arguments;
    va_start(arguments, path);
    for (char *name; (name = va_arg(arguments, char *));) {
        g_string_append_printf(dropped, " %s", name);
        g_ptr_array_add(changes, name);
        g_ptr_array_add(changes, va_arg(arguments, char *));
    }
    va_end(arguments);
    keep_pair(changes, dropped, "list", form->list);
    keep_pair(changes, dropped, "correct", form->correction);
    for (const parameter *each = form->given.first; each; each = each->next)
        add_pair(link, each->name, text_is_one_of(each->name, dropped->str) ? NULL : each->value);
    for (guint i = 0; i < changes->len; i += 2)
        add_pair(link, changes->pdata[i], changes->pdata[i + 1]);
    return arena_strdup(form->given.arena, link->str);
}

const char *search_form_page_link(const search_form *form, size_t start)
{
    return search_form_link(form, "/", "start",
                            start > 1 ? arena_printf(form->given.arena, "%zu", start) : "", NULL);
}

json_t *search_form_databases(const config *config, const database_settings *chosen)
{
    json_t *all = json_array();
    for (guint i = 0; i < config->databases->len && config->databases->len > 1; i++) {
        const database_settings *each = config->databases->pdata[i];
        json_array_append_new(all, json_pack("{s:s, s:s, s:b}", "name", each->name, "label",
                                             database_title(each), "is_chosen", each == chosen));
    }
    return all;
}

json_t *search_form_choices(const search_form *form)
{
    json_t *sorts = json_array();
    for (size_t i = 0; i < G_N_ELEMENTS(orders); i++)
        json_array_append_new(
            sorts, json_pack("{s:s, s:s, s:b}", "label",
                             translate(form->exchange->language, orders[i].label), "link",
                             search_form_link(form, "/", "sort",
                                              orders[i].name ? orders[i].name : "", NULL),
                             "is_chosen", i == chosen_order(form)));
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
        if (*each->value && (is_filter(each) || text_is_one_of(each->name, "sort")))
            json_array_append_new(
                all, json_pack("{s:s, s:s}", "name", each->name, "value", each->value));
        is_narrowed |= *each->value && is_filter(each);
    }
    const char *words = typed_value(form, "query");
    if (is_narrowed)
        json_array_append_new(
            all, json_pack("{s:s, s:s}", "name", "narrowed", "value", words ? words : ""));
    return all;
}

json_t *search_form_values(const search_form *form)
{
    json_t *typed = json_object();
    const char *words = typed_value(form, "query");
    for (size_t i = 0; i < G_N_ELEMENTS(fields); i++) {
        const char *value = typed_value(form, fields[i].key);
        if (value)
            json_object_set_new(typed, fields[i].key, json_string(value));
        words = words ? words : value;
    }
    return json_pack("{s:o, s:b, s:s?, s:s?, s:b, s:o, s:o}", "kept", kept_values(form),
                     "lists_editions", form->group == GROUP_NONE, "heading", words, "query",
                     typed_value(form, "query"), "is_advanced", json_object_size(typed) > 0,
                     "typed", typed, "databases",
                     search_form_databases(form->exchange->caller.config, form->database));
}
