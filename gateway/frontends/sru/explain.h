/* Writes an explainResponse, which is a ZeeRex record of what one database can do. */
#pragma once

#include "gateway/frontends/sru/writer.h"

void explain_write(const sru_reply *reply, xml_writer *xml);
