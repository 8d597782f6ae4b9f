/* Chooses between a repository's MARC and its Dublin Core. docs/harvesting.md has the rules. */
#pragma once

#include "ingest/harvest/oai_client.h"

/* Sets the client's `format`, and its origin's `compared`. Without a list of formats, it keeps the
 * last run's. */
bool format_choose(oai_client *self, GError **error);
