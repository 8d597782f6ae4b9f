/* Writes a searchRetrieveResponse. */
#pragma once

#include "gateway/frontends/sru/writer.h"

/* Writes the whole reply to a request that is refused, and so has no page. */
void search_reply_write(const sru_reply *reply, xml_writer *xml);

/* Writes what stands before the records. */
void search_reply_begin(const sru_reply *reply, xml_writer *xml);

/* Writes the page's hit at `index`. `*failure` keeps the first error of a user's stylesheet. */
void search_reply_add(const sru_reply *reply, size_t index, xml_writer *xml, GError **failure);

/* Writes what follows the records. */
void search_reply_end(const sru_reply *reply, xml_writer *xml);
