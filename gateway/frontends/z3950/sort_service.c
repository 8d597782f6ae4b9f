/* Sort: searches a named set's query again in another order, and names the new list. */
#include "gateway/frontends/z3950/services.h"
#include "gateway/frontends/z3950/shortfall.h"
#include "gateway/frontends/z3950/sort.h"

#include <yaz/diagbib1.h>

typedef struct {
    z_operation *operation;
    const Z_SortRequest *asked;
    Z_SortResponse *reply;
    const named_set *input;
    sort_order order;
} sort_call;

static void fail(sort_call *self, const diag *problem)
{
    z_operation *operation = self->operation;
    bool exists = named_sets_find(&operation->client->sets, self->asked->sortedResultSetName);
    *self->reply->sortStatus = Z_SortResponse_failure;
    self->reply->resultSetStatus =
        odr_intdup(operation->writer.odr, exists ? Z_SortResponse_unchanged : Z_SortResponse_none);
    self->reply->num_diagnostics = 1;
    self->reply->diagnostics = z_diagnostic_list(&operation->writer, problem);
    z_operation_note_failure(operation, problem);
    z_operation_answer(operation);
}

/* Most clients go on with the count that the Search gave them, so that stays announced. */
static void on_page(void *context, const result_page *page)
{
    sort_call *self = context;
    z_operation *operation = self->operation;
    operation->pending = NULL;
    if (page->problems->len > 0) {
        fail(self, page->problems->pdata[0]);
        return;
    }
    size_t announced = self->input->announced;
    named_set *sorted = named_sets_add(&operation->client->sets, self->asked->sortedResultSetName,
                                       self->input->databases, &self->order, page,
                                       operation->caller.config->limits.z3950_sets);
    sorted->announced = MAX(sorted->announced, announced);
    *self->reply->sortStatus =
        result_page_is_complete(page) ? Z_SortResponse_success : Z_SortResponse_partial_1;
    self->reply->otherInfo = z_shortfall_as_text(&operation->writer, sorted->shortfall);
    if (operation->client->wants_sort_count)
        self->reply->resultCount = odr_intdup(operation->writer.odr, (Odr_int)page->total);
    z_operation_answer(operation);
}

static bool begin_sort(sort_call *self)
{
    z_operation *operation = self->operation;
    const Z_SortRequest *asked = self->asked;
    diag **problem = &operation->problem;
    if (asked->num_inputResultSetNames != 1)
        return diag_fail_bib1(problem, YAZ_BIB1_SORT_TOO_MANY_INPUT_RESULTS, "1",
                              "one result set is sorted at a time");
    rpn_reader reader = z_operation_reader(operation);
    self->input = z_operation_find_set(operation, asked->inputResultSetNames[0], problem);
    if (!self->input || !named_set_check_name(asked->sortedResultSetName, problem) ||
        !z_operation_find_databases(operation, self->input->databases) ||
        !z_read_sort_keys(asked->sortSequence, &reader, &self->order, problem))
        return false;
    operation->query = cql_parse_again(self->input->query, reader.options, problem);
    search_request request = z_operation_search_request(operation);
    request.order = self->order;
    if (operation->query)
        operation->pending =
            searcher_search(z_operation_searcher(operation), &request, on_page, self, problem);
    return operation->pending;
}

void z_sort_serve(z_operation *operation)
{
    sort_call *self = arena_array(operation->arena, sort_call, 1);
    self->operation = operation;
    self->asked = operation->request->u.sortRequest;
    self->reply = z_operation_begin_reply(operation, Z_APDU_sortResponse)->u.sortResponse;
    self->reply->referenceId = self->asked->referenceId;
    if (operation->problem || !begin_sort(self))
        fail(self, operation->problem);
}
