/* srugate search --batch: looks up each row of a list, and says how the batch has gone. */
#pragma once

#include "cli/batch/list_file.h"
#include "cli/command.h"
#include "cli/output.h"

/* Returns the exit status. It stops the searcher. */
int search_batch(command_searcher *running, list_file *list, search_output output);
