/* Where a record has been, as stores tell each other in OAI-PMH. It is a list of steps with spaces
 * between them, each of the form PLACE/NAME:
 *
 *     5d41…c592/oai:repo.example.org:17 store:8146/oai:repo.example.org:17
 *
 * The first step, the root, is where the record was made. A store is named by its identity, which
 * depends on neither its address nor its name. Any other place is the digest of its address, or
 * empty if that does not matter. The name is percent-encoded. */
#pragma once

#include "base/arena.h"

#include <stdbool.h>

/* The target of the processing instruction that carries it. OAI-PMH allows an element only with a
 * schema that every validator knows, and the standard provenance has no room for an identity. */
#define PROVENANCE_INSTRUCTION "srugate-provenance"

/* `name` is that of an item, which is encoded already. */
const char *provenance_store_step(arena *arena, gint64 identity, const char *name);

/* `key` is that of a harvest; or NULL. */
const char *provenance_web_step(arena *arena, const char *key, const char *identifier);

/* The decoded name in the first step of the text; or NULL. */
const char *provenance_name(arena *arena, const char *steps);

bool provenance_starts_in_store(const char *steps);

/* `provenance` may be NULL. */
size_t provenance_count_stores(const char *provenance);

/* What the root is indexed by; NULL for NULL. */
const char *provenance_root_digest(arena *arena, const char *provenance);
