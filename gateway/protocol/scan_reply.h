/* The scanResponse. */
#pragma once

#include "gateway/protocol/sru_writer.h"

void scan_reply_write(const sru_reply *reply, xml_writer *xml);
