/* Works out, without the store, how a crawled document is described and what its copies are known
 * by. */
#pragma once

#include "ingest/describe/extraction.h"
#include "store/crawling.h"

/* Gives the description, which has checksums and a title, and no address. `language` is the
 * Content-Language of the response, or NULL. */
dc_record *crawled_content_describe(const extraction *found, GBytes *bytes, const char *address,
                                    const char *language, address_content *content);

/* Whether both state a title, and that is the same. */
bool crawled_content_shares_title(const address_content *one, const address_content *other);

/* Whether both state URNs, and have none in common. */
bool crawled_content_is_other_work(const address_content *one, const address_content *other);
