/* The searchRetrieveResponse. */
#pragma once

#include "gateway/frontends/sru/writer.h"

/* For a request that is refused, and so has no page. */
void search_reply_write(const sru_reply *reply, xml_writer *xml);

/* A reply in steps: what stands before the records, each of them, and the rest. `*failure` keeps
 * the first error of a user's stylesheet. */
void search_reply_begin(const sru_reply *reply, xml_writer *xml);
void search_reply_add(const sru_reply *reply, size_t index, xml_writer *xml, GError **failure);
void search_reply_end(const sru_reply *reply, xml_writer *xml);
