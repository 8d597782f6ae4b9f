/* Stores the records of a harvested page, and applies its deletions. */
#pragma once

#include "ingest/harvest/harvest_context.h"

/* It needs an open transaction, and updates the harvest's state and counts. */
bool page_write(const harvest_context *harvest, const harvest_page *page, GError **error);
