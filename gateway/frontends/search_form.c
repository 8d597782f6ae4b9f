#include "gateway/frontends/search_form.h"

#include "base/text/form.h"
#include "base/text/text.h"
#include "cql/correction.h"
#include "cql/to_cql.h"
#include "gateway/frontends/narrowing.h"
#include "gateway/frontends/search_box.h"
#include "gateway/search/corrections/corrected_search.h"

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
    filing_field field;
    bool descending;
} orders[] = {
    {"relevance", 0, false},
    {"newest", FILE_BY_DATE, true},
    {"oldest", FILE_BY_DATE, false},
    {"title", FILE_BY_TITLE, false},
    {"creator", FILE_BY_CREATOR, false},
};

const char *search_form_value(const search_form *form, const char *key)
{
    return parameters_get_squeezed(&form->given, key);
}

const char *search_form_box(const search_form *form)
{
    const char *words = search_form_value(form, "query");
    return words ? words : search_form_value(form, "cql");
}

const char *search_form_field(size_t index)
{
    return index < G_N_ELEMENTS(fields) ? fields[index].key : NULL;
}

bool search_form_has_parameter(const char *name)
{
    for (size_t i = 0; i < G_N_ELEMENTS(fields); i++)
        if (text_is_one_of(name, fields[i].key))
            return true;
    for (facet each = 0; each < FACET_COUNT; each++)
        if (text_is_one_of(name, narrowing_key(each)))
            return true;
    return text_is_one_of(name,
                          "query cql db sort start group work correct list narrowed " HEADING_KEY
                          " " WITHOUT_KEY);
}

static bool takes_words(size_t field)
{
    return g_str_equal(fields[field].relation, "all");
}

static void add_clause(GString *out, const char *clause)
{
    if (clause)
        text_append_item(out, " and ", clause);
}

/* Returns where the query's sortBy begins, or else its end. */
static const char *find_sorting(const char *query)
{
    bool is_quoted = false;
    const char *next = query;
    for (; *next; next++) {
        bool follows_term = next > query && (g_ascii_isspace(next[-1]) || strchr(")\"", next[-1]));
        const char *rest = follows_term && !is_quoted ? text_after(next, "sortBy") : NULL;
        if (rest && g_ascii_isspace(*rest))
            return next;
        is_quoted ^= *next == '"';
        next += *next == '\\' && next[1];
    }
    return next;
}

/* Gives NULL if the field is empty. */
static const char *clause_of_field(const search_form *self, size_t field)
{
    arena *arena = self->given.arena;
    const char *typed = search_form_value(self, fields[field].key);
    if (!typed)
        return NULL;
    return takes_words(field)
               ? search_box_read_field(arena, fields[field].index, fields[field].relation, typed)
               : cql_clause_with_relation(arena, fields[field].index, fields[field].relation,
                                          typed);
}

static const char *compose_cql(const search_form *self)
{
    arena *arena = self->given.arena;
    g_autoptr(GString) rest = g_string_new(NULL);
    for (size_t i = 0; i < G_N_ELEMENTS(fields); i++)
        add_clause(rest, clause_of_field(self, i));
    add_clause(rest, narrowing_clause(&self->given));
    const char *typed = search_form_value(self, "query");
    const char *box = typed ? search_box_read(arena, self->exchange->caller.config, typed)
                            : parameters_get(&self->given, "cql");
    if (!box || rest->len == 0)
        return rest->len > 0 ? arena_strdup(arena, rest->str) : box;
    /* Any sortBy must stay at the end. */
    const char *sorting = find_sorting(box);
    return arena_printf(arena, "(%.*s) and %s%s%s", (int)(sorting - box), box, rest->str,
                        *sorting ? " " : "", sorting);
}

static bool read_correction(search_form *self)
{
    const char *text = search_form_value(self, "correct");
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

/* The list under a heading has each record that the directory has counted, so nothing is merged.
 * It returns the name of a parameter whose value is wrong, or NULL. */
static const char *leave_out_sources(search_form *self)
{
    exchange *exchange = self->exchange;
    const char *heading = parameters_get(&self->given, HEADING_KEY);
    if (heading && caller_has_directory(&exchange->caller))
        self->heading = thesaurus_named(exchange->caller.config->thesaurus, heading);
    GPtrArray *left = narrowing_sources(&self->given, self->searched);
    if (!left)
        return NULL;
    database_settings *part = exchange_part_of_database(exchange, self->searched, left);
    if (left->len == 0 || (heading && !self->heading))
        return heading ? HEADING_KEY : WITHOUT_KEY;
    part->matches &= !heading;
    self->searched = part;
    return NULL;
}

/* The form sends the list's filters again, and as `narrowed` the words that they were chosen for.
 * They are left out if the reader has typed other words into the box, or has chosen a database
 * without the library among them. */
static void drop_outdated_filters(search_form *self)
{
    bool is_outdated =
        parameters_has(&self->given, "narrowed") &&
        (g_strcmp0(search_form_value(self, "narrowed"), search_form_box(self)) != 0 ||
         !searched_database(self));
    for (parameter *each = self->given.first; each; each = each->next)
        if (g_ascii_strcasecmp(each->name, "narrowed") == 0 ||
            (is_outdated && narrowing_is_key(each->name)))
            each->value = "";
}

/* Returns the name of a parameter whose value is wrong, or NULL. */
static const char *read_choices(search_form *self)
{
    const char *start = search_form_value(self, "start");
    search_request asked = {.group = GROUP_WORKS};
    const char *faulty = NULL;
    if (start && (!text_to_count(start, &self->start) || self->start == 0))
        faulty = "start";
    else if (!search_request_read_group(&asked, search_form_value(self, "group")))
        faulty = "group";
    else if (!search_request_read_work(&asked, search_form_value(self, "work")))
        faulty = "work";
    else if (!read_correction(self))
        faulty = "correct";
    else if (search_form_value(self, "query") && search_form_value(self, "cql"))
        faulty = "cql";
    else if (!searched_database(self))
        faulty = narrowing_key(FACET_SOURCE);
    self->group = asked.group;
    self->work = asked.work;
    self->list = search_form_value(self, "list");
    self->continues_list = self->list;
    return faulty;
}

void search_form_refuse(search_form *form, const diag *problem)
{
    arena *arena = form->given.arena;
    if (form->problem)
        return;
    diag copy = {.code = problem ? problem->code : DIAG_EMPTY_TERM,
                 .details = problem ? arena_strdup(arena, problem->details) : NULL,
                 .reason = arena_strdup(arena, problem ? problem->reason : "the form is empty")};
    form->problem = arena_memdup(arena, &copy, sizeof copy);
}

void search_form_refuse_parameter(search_form *form, const char *name)
{
    g_autoptr(diag) problem = diag_new(DIAG_PARAMETER_VALUE, name, "%s has a wrong value", name);
    form->faulty = form->problem ? form->faulty : name;
    search_form_refuse(form, problem);
}

search_form search_form_read(exchange *exchange)
{
    const config *settings = exchange->caller.config;
    search_form self = {.exchange = exchange,
                        .given.arena = exchange->arena,
                        .root = exchange_root(exchange),
                        .start = 1};
    http_message_read_form(exchange->http, &self.given);
    g_autoptr(diag) problem = g_steal_pointer(&self.given.problem);
    const char *name = search_form_value(&self, "db");
    const database_settings *named = config_database(settings, name ? name : "");
    self.database = named ? named : &settings->everything;
    drop_outdated_filters(&self);
    const char *faulty = read_choices(&self);
    self.searched = faulty ? self.database : searched_database(&self);
    faulty = faulty ? faulty : leave_out_sources(&self);
    self.cql = compose_cql(&self);
    if (!named)
        diag_set(&problem, DIAG_DATABASE, name ? name : "", "there is no database or source \"%s\"",
                 name ? name : "");
    if (problem)
        search_form_refuse(&self, problem);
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
    while (i > 0 && g_strcmp0(orders[i].name, search_form_value(self, "sort")) != 0)
        i--;
    return i;
}

const char *search_form_order(const search_form *form)
{
    return orders[chosen_order(form)].name;
}

static size_t sample_size(const config *settings, const database_settings *database)
{
    for (guint i = 0; i < database->sources->len; i++)
        if (!((const source_settings *)database->sources->pdata[i])->backend->fetches_cheaply)
            return MIN(settings->limits.facet_records, SAMPLE_OF_A_CATALOGUE);
    return settings->limits.facet_records;
}

void search_form_ask_for_facets(const search_form *form, size_t values, search_request *asked)
{
    if (form->work || values == 0)
        return;
    asked->facets.most = values;
    asked->sample = sample_size(form->exchange->caller.config, form->searched);
}

bool search_form_is_narrowed_by(const search_form *form, facet which)
{
    return narrowing_value(&form->given, which) &&
           (which != FACET_SOURCE || searched_database(form) != form->database);
}

cql_query *search_form_fill(const search_form *form, search_request *asked, diag **problem)
{
    const exchange *exchange = form->exchange;
    cql_query *query = form->cql && !form->problem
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
    asked->continues_list = form->continues_list;
    asked->order = (sort_order){
        .keys = {{.field = orders[order].field, .descending = orders[order].descending}},
        .count = order > 0};
    return query;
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
        if (search_form_value(form, fields[i].key))
            return false;
    return !narrowing_clause(&form->given);
}

void search_form_count(const search_form *form, search_protocol protocol, const result_page *page)
{
    const char *query = has_only_words(form) ? search_form_box(form) : form->cql;
    exchange_count_search(
        form->exchange,
        (counted_search){protocol, searched_database(form), query, form->correction}, page);
}

const char *search_form_words(const search_form *form, const char *correction)
{
    arena *arena = form->given.arena;
    const char *words = search_form_box(form);
    for (size_t i = 0; i < G_N_ELEMENTS(fields); i++) {
        const char *value = search_form_value(form, fields[i].key);
        if (value && takes_words(i))
            words = words ? arena_printf(arena, "%s, %s", words, value) : value;
    }
    words = words ? words : "";
    return correction ? correction_apply_to_text(arena, correction, words) : words;
}

const char *search_form_left_out(const search_form *form)
{
    const GPtrArray *all = searched_database(form)->sources;
    g_autoptr(GString) names = g_string_new(NULL);
    for (guint i = 0; i < all->len; i++) {
        const source_settings *each = all->pdata[i];
        if (!g_ptr_array_find(form->searched->sources, each, NULL))
            text_append_item(names, " ", each->name);
    }
    return arena_strdup(form->given.arena, names->str);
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
    g_autoptr(GString) link = g_string_append(g_string_new(form->root), path);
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
        form_add_to_address(link, each->name,
                            text_is_one_of(each->name, dropped->str) ? NULL : each->value);
    for (guint i = 0; i < changes->len; i += 2)
        form_add_to_address(link, changes->pdata[i], changes->pdata[i + 1]);
    return arena_strdup(form->given.arena, link->str);
}

const char *search_form_page_link(const search_form *form, const char *path, size_t start)
{
    return search_form_link(form, path, "start",
                            start > 1 ? arena_printf(form->given.arena, "%zu", start) : "", NULL);
}
