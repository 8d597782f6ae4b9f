/* Search: reads the query, names its result set, and adds the first records if they are wanted. */
#include "cql/from_rpn.h"
#include "cql/to_cql.h"
#include "gateway/frontends/z3950/guessed_terms.h"
#include "gateway/frontends/z3950/retrieval.h"
#include "gateway/frontends/z3950/services.h"
#include "gateway/frontends/z3950/shortfall.h"
#include "gateway/search/sort_keys.h"

#include <yaz/diagbib1.h>
#include <yaz/proto.h>

typedef struct {
    z_operation *operation;
    const Z_SearchRequest *asked;
    Z_SearchResponse *reply;
    sort_order order;
    bool is_guess_confirmed; /* The terms whose charset is guessed have hits of their own. */
} search_call;

/* ---- The query ---- */

/* An operand stands for the query that made the set, so both must be of the same sources. */
static const char *query_of_set(void *context, const char *name, diag **problem)
{
    z_operation *operation = context;
    const named_set *set = z_operation_find_set(operation, name, problem);
    g_auto(z_databases) own = {0};
    if (!set || !z_databases_find(&own, operation->arena, operation->caller.config, set->databases,
                                  problem))
        return NULL;
    if (z_databases_equal(&own, &operation->databases))
        return set->query;
    diag_set_bib1(problem, YAZ_BIB1_COMBI_OF_SPECIFIED_DATABASES_UNSUPP, NULL,
                  "result set \"%s\" is of another database", name);
    return NULL;
}

static const char *query_of_clause(void *operation, const cql_node *clause, diag **problem)
{
    return query_of_set(operation, clause->term.written, problem);
}

/* The terms of a result set were read in an earlier request, and say nothing of this one's. */
static const char *placeholder_for_set(void *operation, const char *name, diag **problem)
{
    return query_of_set(operation, name, problem) ? "cql.allRecords = 1" : NULL;
}

/* In cql.resultSetId, a client gives its own name for a set. */
static cql_query *read_cql(search_call *self, const char *bytes, bool expands_sets)
{
    z_operation *operation = self->operation;
    const cql_options *options = &operation->caller.config->cql;
    diag **problem = &operation->problem;
    const char *text =
        term_charset_decode(&operation->charset, operation->arena, bytes, strlen(bytes), problem);
    g_autoptr(cql_query) query = text ? cql_parse(text, options, problem) : NULL;
    if (!query || !sort_keys_from_query(query, &self->order, problem))
        return NULL;
    if (!expands_sets)
        return g_steal_pointer(&query);
    g_autofree char *expanded =
        cql_expand_result_sets(query, query_of_clause, operation, options->max_length, problem);
    return expanded ? cql_parse_again(expanded, options, problem) : NULL;
}

static cql_query *read_query(search_call *self, bool expands_sets)
{
    z_operation *operation = self->operation;
    const Z_Query *query = self->asked->query;
    self->order.count = 0;
    if (query->which == Z_Query_type_1 || query->which == Z_Query_type_101) {
        rpn_reader reader = z_operation_reader(operation);
        reader.find_set = expands_sets ? query_of_set : placeholder_for_set;
        return cql_from_rpn(query->u.type_1, &reader, &operation->problem);
    }
    if (query->which == Z_Query_type_104 && query->u.type_104->which == Z_External_CQL)
        return read_cql(self, query->u.type_104->u.cql, expands_sets);
    diag_set_bib1(&operation->problem, YAZ_BIB1_QUERY_TYPE_UNSUPP, NULL,
                  "send a query of type 1 or 101, or CQL as type 104");
    return NULL;
}

/* ---- The reply ---- */

/* `page` has the problems, or else the operation has one. */
static void fail(search_call *self, const result_page *page)
{
    z_operation *operation = self->operation;
    const diag *problem = page ? page->problems->pdata[0] : operation->problem;
    /* Otherwise a Present would give the records of an earlier search. */
    if (*self->asked->replaceIndicator)
        named_sets_remove(&operation->client->sets, self->asked->resultSetName);
    *self->reply->searchStatus = false;
    self->reply->resultSetStatus = odr_intdup(operation->writer.odr, Z_SearchResponse_none);
    self->reply->records =
        page ? z_page_failure(&operation->writer, page) : z_failure(&operation->writer, problem);
    z_operation_note_failure(operation, problem);
    z_operation_answer(operation);
}

static void on_retrieved(z_operation *operation, const retrieved_records *retrieved)
{
    Z_SearchResponse *reply = operation->reply->u.searchResponse;
    const named_set *set = named_sets_find(&operation->client->sets,
                                           operation->request->u.searchRequest->resultSetName);
    *reply->resultCount = (Odr_int)named_set_end(set);
    *reply->numberOfRecordsReturned = retrieved->count;
    *reply->nextResultSetPosition = retrieved->next_position;
    reply->presentStatus = odr_intdup(operation->writer.odr, retrieved->status);
    reply->records = retrieved->records;
    reply->otherInfo = retrieved->shortfall;
    if (set->shortfall)
        reply->resultSetStatus = odr_intdup(operation->writer.odr, Z_SearchResponse_subset);
    z_operation_answer(operation);
}

/* A small set comes whole, a large one not at all, and a medium one in part. */
static void add_first_records(search_call *self, named_set *set)
{
    z_operation *operation = self->operation;
    const Z_SearchRequest *asked = self->asked;
    Odr_int total = (Odr_int)set->total;
    bool is_small = total <= *asked->smallSetUpperBound;
    Odr_int count = is_small ? total
                    : total < *asked->largeSetLowerBound
                        ? MIN(*asked->mediumSetPresentNumber, total)
                        : 0;
    if (count <= 0) {
        z_operation_answer(operation);
        return;
    }
    retrieval_request request = {
        .set = set,
        .ranges = arena_memdup(operation->arena, &(z_range){1, count}, sizeof(z_range)),
        .range_count = 1,
        .is_for_one_record = count == 1,
        .syntax = asked->preferredRecordSyntax,
        .element_sets =
            is_small ? asked->smallSetElementSetNames : asked->mediumSetElementSetNames};
    retrieval_begin(operation, &request, on_retrieved);
}

static void count_search(z_operation *operation, const result_page *page)
{
    const config *view = operation->caller.config;
    const z_databases *named = &operation->databases;
    counted_search search = {
        PROTOCOL_Z3950, named->searched == &named->joined ? &view->everything : named->searched,
        .query =
            view->logs_queries ? arena_take(operation->arena, cql_to_cql(operation->query)) : ""};
    operation->search = usage_counts_add(operation->settings.services->usage, &search, page);
}

static void begin_search(search_call *self);

static bool has_found_nothing(const result_page *page)
{
    return page->total == 0 && page->problems->len == 0;
}

static void search_with_next_guess(search_call *self)
{
    if (term_charset_guess_again(&self->operation->charset, &self->operation->problem))
        begin_search(self);
    else
        fail(self, NULL);
}

static void on_page(void *context, const result_page *page)
{
    search_call *self = context;
    z_operation *operation = self->operation;
    term_charset *charset = &operation->charset;
    operation->pending = NULL;
    if (charset->has_guessed && !self->is_guess_confirmed && has_found_nothing(page)) {
        search_with_next_guess(self);
        return;
    }
    count_search(operation, page);
    const char *note = charset->has_guessed
                           ? arena_printf(operation->arena, "terms read as %s", charset->used)
                           : NULL;
    self->reply->additionalSearchInfo = z_shortfall_by_source(&operation->writer, page, note);
    if (page->problems->len > 0) {
        fail(self, page);
        return;
    }
    *self->reply->resultCount = (Odr_int)page->total;
    *self->reply->nextResultSetPosition = page->total > 0;
    bool is_complete = result_page_is_complete(page);
    if (!is_complete || (!page->is_exact && !operation->writer.is_version_2))
        self->reply->resultSetStatus =
            odr_intdup(operation->writer.odr,
                       is_complete ? Z_SearchResponse_estimate : Z_SearchResponse_subset);
    add_first_records(self, named_sets_add(&operation->client->sets, self->asked->resultSetName,
                                           operation->databases.names, &self->order, page,
                                           operation->caller.config->limits.z3950_sets));
}

/* A request for the count fetches the first round, so the first Present asks no source. */
static void send_search(search_call *self)
{
    z_operation *operation = self->operation;
    search_request request = z_operation_search_request(operation);
    request.order = self->order;
    if (sort_keys_from_query(operation->query, &self->order, &operation->problem))
        operation->pending = searcher_search(z_operation_searcher(operation), &request, on_page,
                                             self, &operation->problem);
    if (!operation->pending)
        fail(self, NULL);
}

/* If the sources cannot take the terms alone, the guess is judged by the whole query. */
static void on_guessed_terms(void *context, const result_page *page)
{
    search_call *self = context;
    self->operation->pending = NULL;
    self->is_guess_confirmed = page->total > 0;
    if (has_found_nothing(page))
        search_with_next_guess(self);
    else
        send_search(self);
}

/* Returns whether it has begun a search: see guessed_terms.h. */
static bool try_guessed_terms(search_call *self)
{
    z_operation *operation = self->operation;
    g_autoptr(cql_query) typed = operation->charset.has_guessed ? read_query(self, false) : NULL;
    g_autoptr(cql_query) terms = typed ? guessed_terms_query(typed) : NULL;
    if (!terms)
        return false;
    g_autoptr(diag) refusal = NULL;
    search_request request = z_operation_search_request(operation);
    request.query = terms;
    operation->pending = searcher_search(z_operation_searcher(operation), &request,
                                         on_guessed_terms, self, &refusal);
    return operation->pending;
}

static void begin_search(search_call *self)
{
    z_operation *operation = self->operation;
    do {
        g_clear_pointer(&operation->query, cql_query_unref);
        operation->query = read_query(self, true);
    } while (operation->charset.guess_has_failed &&
             term_charset_guess_again(&operation->charset, &operation->problem));

    if (!operation->query)
        fail(self, NULL);
    else if (!try_guessed_terms(self))
        send_search(self);
}

static bool may_take_name(search_call *self)
{
    z_operation *operation = self->operation;
    const char *name = self->asked->resultSetName;
    return named_set_check_name(name, &operation->problem) &&
           (*self->asked->replaceIndicator || !named_sets_find(&operation->client->sets, name) ||
            diag_fail_bib1(&operation->problem,
                           YAZ_BIB1_RESULT_SET_EXISTS_AND_REPLACE_INDICATOR_OFF, name,
                           "this session has such a result set already"));
}

void z_search_serve(z_operation *operation)
{
    search_call *self = arena_array(operation->arena, search_call, 1);
    self->operation = operation;
    self->asked = operation->request->u.searchRequest;
    self->reply = z_operation_begin_reply(operation, Z_APDU_searchResponse)->u.searchResponse;
    self->reply->referenceId = self->asked->referenceId;
    if (!operation->problem && may_take_name(self) &&
        z_operation_read_databases(operation, self->asked->databaseNames,
                                   self->asked->num_databaseNames))
        begin_search(self);
    else
        fail(self, NULL);
}
