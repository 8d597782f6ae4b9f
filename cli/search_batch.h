/* srugate search --batch: looks up each row of a list, and says how the batch has gone. */
#pragma once

#include "cli/command.h"
#include "cli/print_batch.h"

/* The printer must have been set up for that list. Returns the exit status. It stops the searcher.
 */
int search_batch(command_searcher *running, list_file *list, batch_printer *printer);
