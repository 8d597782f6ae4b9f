/* Present: checks the ranges that a client asks for, and gives their records. */
#include "base/text/text.h"
#include "gateway/frontends/z3950/retrieval.h"
#include "gateway/frontends/z3950/services.h"

#include <yaz/diagbib1.h>

static void on_retrieved(z_operation *operation, const retrieved_records *retrieved)
{
    Z_PresentResponse *reply =
        z_operation_begin_reply(operation, Z_APDU_presentResponse)->u.presentResponse;
    reply->referenceId = operation->request->u.presentRequest->referenceId;
    *reply->numberOfRecordsReturned = retrieved->count;
    *reply->nextResultSetPosition = retrieved->next_position;
    *reply->presentStatus = retrieved->status;
    reply->records = retrieved->records;
    reply->otherInfo = retrieved->shortfall;
    z_operation_answer(operation);
}

/* Many clients ask for a whole page however few hits are left, so the last range may run past the
 * end. An earlier one may not, since the client knows each record only by its place in the reply.
 */
static bool read_range(const named_set *set, const Z_Range *asked, bool is_last, z_range *range,
                       diag **problem)
{
    Odr_int start = *asked->startingPosition;
    Odr_int count = *asked->numberOfRecords;
    Odr_int end = (Odr_int)set->announced;
    if (start < 1 || start > end || count < 0 || (!is_last && count > end - start + 1))
        return diag_fail_bib1(problem, YAZ_BIB1_PRESENT_REQUEST_OUT_OF_RANGE, NULL,
                              "the result set has %zu record%s", set->total,
                              plural_ending(set->total));
    *range = (z_range){start, MIN(count, end - start + 1)};
    return true;
}

static bool read_request(z_operation *operation, retrieval_request *request)
{
    const Z_PresentRequest *asked = operation->request->u.presentRequest;
    named_set *set = z_operation_find_set(operation, asked->resultSetId, &operation->problem);
    if (!set || !z_operation_find_databases(operation, set->databases))
        return false;
    size_t count = 1 + asked->num_ranges;
    z_range *ranges = arena_array(operation->arena, z_range, count);
    const Z_Range first = {asked->resultSetStartPoint, asked->numberOfRecordsRequested};
    for (size_t i = 0; i < count; i++)
        if (!read_range(set, i == 0 ? &first : asked->additionalRanges[i - 1], i + 1 == count,
                        &ranges[i], &operation->problem))
            return false;
    *request = (retrieval_request){.set = set,
                                   .ranges = ranges,
                                   .range_count = count,
                                   .is_for_one_record = count == 1 && ranges[0].count == 1,
                                   .syntax = asked->preferredRecordSyntax,
                                   .composition = asked->recordComposition};
    return true;
}

void z_present_serve(z_operation *operation)
{
    retrieval_request request;
    if (!operation->problem && read_request(operation, &request)) {
        retrieval_begin(operation, &request, on_retrieved);
        return;
    }
    z_operation_note_failure(operation, operation->problem);
    on_retrieved(operation,
                 &(retrieved_records){.records = z_failure(&operation->writer, operation->problem),
                                      .status = Z_PresentStatus_failure});
}
