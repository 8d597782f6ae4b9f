/* Writes a scanResponse. */
#pragma once

#include "gateway/frontends/sru/writer.h"

void scan_reply_write(const sru_reply *reply, xml_writer *xml);
