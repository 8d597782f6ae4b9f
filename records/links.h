/* Finds the links in a record that lead to its item online. */
#pragma once

#include "records/record.h"

/* Returns the http and https addresses of the item itself, in a list that ends with NULL. Links to
 * its cover, its table of contents or a review are left out. The list belongs to the record. */
const char **record_links(record *record);
