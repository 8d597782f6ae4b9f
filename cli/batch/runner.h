/* Looks up the rows of a batch, several at once, and hands over their answers in order. */
#pragma once

#include "cli/batch/answer.h"
#include "cli/batch/outages.h"

typedef struct {
    searcher *searcher;
    const database_settings *database;
    outages *outages;
    list_file *list;
    /* What it is given lasts only during the call. It returns false to end the batch. */
    bool (*take)(void *context, const list_row *row, const row_answer *answer);
    void *context;
} batch_spec;

/* Changes the limits that suit a server and not a batch. Call it before the searcher is opened. */
void batch_adjust_config(config *settings);

/* Runs the searcher's loop. Returns false if a signal or `take` has ended the batch early. */
bool batch_run(const batch_spec *spec);
