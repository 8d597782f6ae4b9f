#include "gateway/frontends/sru/record_identifier.h"

#include "base/text/form.h"
#include "base/text/text.h"
#include "records/citation/openurl.h"

typedef struct {
    const source_settings *source;
    char *id;
} named_record;

typedef struct {
    size_t start;
    size_t count;
    bool wants_sample;
    page_fn *done;
    void *context;
} identifier_search;

const char *record_identifier_of(arena *arena, const hit *hit)
{
    const holder *named = hit->holders;
    while (named && !named->id)
        named = named->next;
    if (!named)
        return NULL;
    g_autoptr(GString) text = g_string_append(g_string_sized_new(100), OPENURL_RECORD_PREFIX);
    form_append_encoded(text, named->source->name, strlen(named->source->name));
    form_append_encoded(g_string_append_c(text, ':'), named->id, strlen(named->id));
    return arena_strdup(arena, text->str);
}

static const source_settings *find_source(const database_settings *database, const char *name)
{
    for (guint i = 0; name && i < database->sources->len; i++) {
        const source_settings *each = database->sources->pdata[i];
        if (g_ascii_strcasecmp(each->name, name) == 0)
            return each;
    }
    return NULL;
}

/* A term that names no source of the database is an ordinary id. So a source that is closed to the
 * caller cannot be told from one that does not exist. The caller frees the id, which may be NULL.
 */
static named_record read_clause(const database_settings *database, const cql_node *clause)
{
    bool is_id = clause->index && g_str_equal(clause->index->name, "rec.identifier");
    const char *name = is_id ? text_after(clause->term.written, OPENURL_RECORD_PREFIX) : NULL;
    const char *colon = name ? strchr(name, ':') : NULL;
    g_autofree char *source = colon ? g_uri_unescape_segment(name, colon, NULL) : NULL;
    named_record named = {find_source(database, source), NULL};
    g_autofree char *id = named.source ? g_uri_unescape_string(colon + 1, NULL) : NULL;
    if (id && *id && g_utf8_validate(id, -1, NULL))
        named.id = g_steal_pointer(&id);
    return named;
}

static bool has_identifier(const database_settings *database, const cql_node *node)
{
    for (; node->op != CQL_CLAUSE; node = node->left)
        if (has_identifier(database, node->right))
            return true;
    g_autofree char *id = read_clause(database, node).id;
    return id;
}

bool record_identifier_is_sought(const search_request *request)
{
    return has_identifier(request->database, request->query->root);
}

static void on_found(void *context, const result_page *one)
{
    const identifier_search *self = context;
    result_page *page = result_page_copy(one);
    if (self->wants_sample && page->hits->len > 0)
        g_ptr_array_add(page->sample, hit_copy(page->arena, page->hits->pdata[0]));
    page->start = self->start;
    if (self->start > 1 || self->count == 0)
        g_ptr_array_set_size(page->hits, 0);
    if (self->start > 1 && self->count > 0 && page->problems->len == 0)
        g_ptr_array_add(page->problems, diag_new(DIAG_START_OUT_OF_RANGE, NULL,
                                                 "an identifier names only one record"));
    self->done(self->context, page);
    result_page_free(page);
}

static bool check_query(const cql_node *root, diag **problem)
{
    if (root->op != CQL_CLAUSE)
        return diag_fail(problem, DIAG_BOOLEAN, cql_operator_name(root->op),
                         "a recordIdentifier must be the whole query");
    if (root->modifiers)
        return diag_fail(problem, DIAG_RELATION_MODIFIER, root->modifiers->name.written,
                         "a recordIdentifier is searched with = alone");
    return text_is_one_of(root->relation.resolved, "cql.= cql.== cql.exact cql.scr") ||
           diag_fail(problem, DIAG_RELATION, root->relation.written,
                     "a recordIdentifier is searched with = alone");
}

pending_search *record_identifier_search(arena *arena, const holder_search_spec *spec,
                                         const search_request *request, page_fn *done,
                                         void *context, diag **problem)
{
    if (!check_query(request->query->root, problem))
        return NULL;
    named_record named = read_clause(request->database, request->query->root);
    g_autofree char *id = named.id;
    identifier_search *self = arena_array(arena, identifier_search, 1);
    *self = (identifier_search){request->start, request->count, request->sample > 0, done, context};
    return hit_lookup_begin(spec, named.source, id, on_found, self, problem);
}
