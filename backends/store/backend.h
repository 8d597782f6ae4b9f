/* The back end for a store, and the rule that keeps a harvested store closed.
 *
 * Removing lines from the config must not open a store to everyone. So a store without an allow: of
 * its own is closed if it holds records that were harvested:
 *
 * - from a table, or with credentials, by a harvest that is no longer in its harvest:; or
 * - while it was restricted, and the config now names no groups for it.
 *
 * A table source that reads the SQL tables of such a store is closed too. */
#pragma once

#include "backends/source.h"
#include "db/db.h"

extern const backend backend_store;

/* A file of records has this back end until it has been loaded into a store in memory. */
extern const backend backend_file;

/* This is a store's `prepare` method. */
const local_indexes *store_source_prepare(const source_settings *settings, arena *arena);

/* For a `read_store` task of a source that has a thesaurus: see subject_index.h. It fails where a
 * search would. */
struct subject_index *store_source_subjects(source *source, struct store *store, GError **error);

#define RESTRICTION_NOT_SEEN                                                                       \
    "the store may have restricted records, which it did not show when the config was read; give " \
    "the source an allow:"

/* How long the check may wait for a store while the config is being read. */
db_limit restriction_time_limit(const source_settings *settings);

/* This is a store's `find_restriction` method. */
const char *restriction_find(const source_settings *settings, arena *arena);

/* Fails if the store should be closed and is not. That happens when it could not be read together
 * with the config, or when another store has taken its place since. */
bool restriction_check(struct store *store, const source_settings *settings, GError **error);
