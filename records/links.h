/* Where a record says that its item is online. */
#pragma once

#include "records/record.h"

/* The addresses in it that are http or https and lead to the item itself, and then NULL. */
const char **record_links(record *record);
