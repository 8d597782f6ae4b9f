/* The searchRetrieveResponse. */
#pragma once

#include "gateway/protocol/sru_writer.h"

void search_reply_write(const sru_reply *reply, xml_writer *xml);
