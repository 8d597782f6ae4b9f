/* What is known about one catalogue: which system it runs, and what it has been seen to misread. */
#pragma once

#include "backends/catalogue/findings.h"
#include "backends/catalogue/sample.h"
#include "backends/systems.h"
#include "cql/split.h"

typedef struct {
    source source;
    source *protocol; /* Its own back end's source, whose settings include the profile's. */
    loop *loop;
    arena *arena;

    const system_profile *system; /* Or NULL. */
    bool is_identified;           /* It has told what it can of itself, or need not. */
    /* If it answers searches but not that question, it is asked again at growing intervals. */
    milliseconds ask_again_at;
    milliseconds pause;
    GQueue identifying; /* The searches that are asking it now. */

    cql_features lacking; /* By its settings. */
    findings *findings;
    catalogue_sample sample;
} catalogue;

catalogue *catalogue_new(const source_settings *settings, loop *loop, GError **error);
void catalogue_free(catalogue *catalogue);

static inline const source_settings *catalogue_settings(const catalogue *catalogue)
{
    return catalogue->protocol->settings;
}

bool catalogue_needs_identifying(const catalogue *catalogue);

/* Notes that it has answered a search without identifying itself, and puts off the next try. */
void catalogue_note_no_identity(catalogue *catalogue);

/* Chooses a profile by the clues, and returns whether that has changed the settings. */
bool catalogue_take_clues(catalogue *catalogue, system_clues clues);

/* What it lacks by its settings, or has been found to misread. */
cql_features catalogue_lacking(const catalogue *catalogue);

cql_abilities catalogue_abilities(catalogue *catalogue, cql_features lacking);

/* Gives a cursor of its own back end for a tree that outlives the cursor; or NULL and the reason.
 * `problem` may be NULL. */
cursor *catalogue_translate(catalogue *catalogue, const cql_node *root, diag **problem);
