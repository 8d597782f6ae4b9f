/* Delete: forgets some or all of a session's result sets. */
#include "gateway/frontends/z3950/services.h"

static void delete_listed(z_operation *operation, const Z_DeleteResultSetRequest *asked,
                          Z_DeleteResultSetResponse *reply)
{
    Z_ListStatuses *list = arena_array(operation->arena, Z_ListStatuses, 1);
    list->num = asked->num_resultSetList;
    list->elements = arena_array(operation->arena, Z_ListStatus *, list->num);
    for (int i = 0; i < list->num; i++) {
        char *name = asked->resultSetList[i];
        bool has_existed = named_sets_remove(&operation->client->sets, name);
        Z_ListStatus status = {name, odr_intdup(operation->writer.odr,
                                                has_existed ? Z_DeleteStatus_success
                                                            : Z_DeleteStatus_resultSetDidNotExist)};
        list->elements[i] = arena_memdup(operation->arena, &status, sizeof status);
        if (!has_existed)
            *reply->deleteOperationStatus = Z_DeleteStatus_notAllRequestedResultSetsDeleted;
    }
    reply->deleteListStatuses = list->num > 0 ? list : NULL;
}

void z_delete_serve(z_operation *operation)
{
    const Z_DeleteResultSetRequest *asked = operation->request->u.deleteResultSetRequest;
    Z_DeleteResultSetResponse *reply =
        z_operation_begin_reply(operation, Z_APDU_deleteResultSetResponse)
            ->u.deleteResultSetResponse;
    reply->referenceId = asked->referenceId;
    *reply->deleteOperationStatus = Z_DeleteStatus_success;
    if (operation->problem) {
        *reply->deleteOperationStatus = Z_DeleteStatus_resourceControlAtTarget;
        reply->deleteMessage = z_write_text(&operation->writer, operation->problem->reason);
        z_operation_note_failure(operation, operation->problem);
    } else if (*asked->deleteFunction == Z_DeleteResultSetRequest_all) {
        named_sets_clear(&operation->client->sets);
    } else {
        delete_listed(operation, asked, reply);
    }
    z_operation_answer(operation);
}
