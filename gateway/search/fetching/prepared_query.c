#include "gateway/search/fetching/prepared_query.h"

#include "base/text/language.h"
#include "cql/rewrite.h"
#include "cql/sought_words.h"

struct prepared_query {
    source_query asked;
    bool inflects; /* Some source cannot find the forms of words by itself. */
    bool is_czech;
    word_forms *forms;
    cql_query *widened;  /* Or NULL. */
    cql_query *by_title; /* See source_query. */
    cql_query *widened_by_title;
    cql_query *narrower[2]; /* Of the plain and of the widened query, once they are needed. */
    query_keywords *keywords;
    bool owns_keywords;
};

static bool has_words_to_inflect(const cql_node *node)
{
    if (node->op != CQL_CLAUSE)
        return has_words_to_inflect(node->left) || has_words_to_inflect(node->right);
    return node->modifiers || (node->index && node->index->kind == INDEX_ANYWHERE);
}

prepared_query *prepared_query_new(const search_plan *plan)
{
    const database_settings *database = plan->database;
    prepared_query *self = g_new(prepared_query, 1);
    *self =
        (prepared_query){.asked = plan->asked,
                         .is_czech = database->locale &&
                                     g_strcmp0(language_marc_code(database->locale), "cze") == 0};
    self->asked.may_wait = true;
    self->asked.query = cql_query_ref(plan->asked.query);
    for (guint i = 0; i < plan->breakers->len; i++) {
        const source_settings *each = breaker_source(plan->breakers->pdata[i])->settings;
        self->inflects |= !source_is_store(each) && each->sends_word_forms;
    }
    self->inflects &= has_words_to_inflect(plan->asked.query->root);
    return self;
}

void prepared_query_free(prepared_query *prepared)
{
    if (prepared->owns_keywords)
        query_keywords_free(prepared->keywords);
    g_clear_pointer(&prepared->by_title, cql_query_unref);
    g_clear_pointer(&prepared->widened_by_title, cql_query_unref);
    for (size_t i = 0; i < G_N_ELEMENTS(prepared->narrower); i++)
        g_clear_pointer(&prepared->narrower[i], cql_query_unref);
    g_clear_pointer(&prepared->widened, cql_query_unref);
    g_clear_pointer(&prepared->forms, word_forms_free);
    cql_query_unref((cql_query *)prepared->asked.query);
    g_free(prepared);
}

size_t prepared_query_memory(const prepared_query *prepared)
{
    return arena_size(prepared->asked.query->arena) +
           (prepared->forms ? arena_size(prepared->forms->arena) : 0) +
           (prepared->widened ? arena_size(prepared->widened->arena) : 0);
}

size_t prepared_query_work(const prepared_query *prepared)
{
    return prepared->inflects ? TASK_ON_WORKER : arena_size(prepared->asked.query->arena);
}

static bool narrows_by_facet(const cql_node *node)
{
    return node->op == CQL_AND ? narrows_by_facet(node->left) || narrows_by_facet(node->right)
                               : cql_facet_of(node) < FACET_SOURCE;
}

static cql_query *by_title(const prepared_query *self, const cql_query *query)
{
    return query && narrows_by_facet(query->root)
               ? cql_with_whole_title(query, self->keywords, self->forms)
               : NULL;
}

void prepared_query_prepare(prepared_query *prepared)
{
    const cql_query *query = prepared->asked.query;
    prepared->asked.forms = prepared->forms = words_to_inflect(query);
    if (prepared->inflects) {
        word_forms_inflect(prepared->forms, prepared->is_czech);
        prepared->widened = cql_with_word_forms(query, prepared->forms);
    }
    prepared->keywords = query_keywords_of(query, prepared->forms);
    prepared->owns_keywords = true;
    prepared->asked.by_title = prepared->by_title = by_title(prepared, query);
    prepared->widened_by_title = by_title(prepared, prepared->widened);
}

query_keywords *prepared_query_take_keywords(prepared_query *prepared)
{
    prepared->owns_keywords = false;
    return prepared->keywords;
}

source_search *prepared_query_translate(const prepared_query *prepared,
                                        const source_search_owner *owner, breaker *breaker)
{
    source_search *search = source_search_new(owner, breaker, &prepared->asked);
    const source_settings *settings = search->report.source;
    source_query widened = prepared->asked;
    widened.query = prepared->widened;
    widened.by_title = prepared->widened_by_title;
    widened.has_word_forms = true;
    if (search->cursor && widened.query && settings->backend->is_catalogue &&
        settings->sends_word_forms)
        source_search_prefer(search, &widened);
    return search;
}

const cql_query *prepared_query_narrower(prepared_query *prepared, const source_search *catalogue)
{
    bool is_widened = source_search_asks_preferred(catalogue);
    cql_query **narrower = &prepared->narrower[is_widened];
    if (!*narrower)
        *narrower = cql_with_whole_title(is_widened ? prepared->widened : prepared->asked.query,
                                         prepared->keywords, prepared->forms);
    return *narrower;
}

bool prepared_query_is_short(const prepared_query *prepared)
{
    enum { MOST_WORDS = 2 };
    return prepared->keywords->count <= MOST_WORDS && prepared->keywords->title_count > 0 &&
           prepared->keywords->identifiers->len == 0;
}
