/* srugate search QUERY: prints the merged list a page at a time. */
#pragma once

#include "cli/command.h"
#include "cli/output.h"

/* `record_id`, unless it is NULL, is that of a record to explain: see explain_record.h. Returns the
 * exit status. */
int search_list(command_searcher *running, search_request request, search_output output,
                const char *record_id);
