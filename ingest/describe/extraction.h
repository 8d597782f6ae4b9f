/* Reads a document's own metadata, in a child process with limits on its time and memory, and none
 * of this one's environment or descriptors. The child follows no link. */
#pragma once

#include "base/io/loop.h"
#include "records/dc/dc.h"

/* The command that the child is run with. */
#define EXTRACTION_COMMAND "extract"
enum { EXTRACTION_MIB = 512 };

typedef struct {
    GBytes *bytes;
    const char *charset; /* these two may be NULL: see reading.h */
    const char *about;
    milliseconds time;
} extraction_order;

typedef struct {
    dc_record *dc;
    unsigned guessed;
    const char **links;  /* and then NULL */
    bool is_description; /* of some other document, so that nothing has been added to it */
} extraction;

/* It blocks, on any thread. What it finds is in the arena, and has not been checked. */
bool extraction_run(arena *arena, const extraction_order *order, extraction *found, GError **error);
