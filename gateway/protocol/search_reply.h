/* The searchRetrieveResponse. */
#pragma once

#include "gateway/protocol/sru_request.h"

typedef struct {
    const sru_request *request;
    const database_settings *database; /* NULL, like the rest, if the request has a problem */
    const page *page;
    const char *resolver;
} search_reply;

void search_reply_write(const search_reply *reply, xml_writer *xml);
