/* What a front end uses to answer a request. A reload makes new services, and a request keeps those
 * that it began with. */
#pragma once

#include "gateway/access/auth.h"
#include "gateway/access/quota.h"
#include "gateway/frontends/request_counts.h"
#include "gateway/frontends/usage_counts.h"
#include "gateway/search/searcher.h"

typedef struct {
    loop *loop;
    searcher *searcher;
    const struct site *site; /* The pages' templates and files. */
    workers *upload_readers;
    const quotas *quotas;
    const request_counts *counts;
    auth *auth;
    usage_counts *usage;
} services;
