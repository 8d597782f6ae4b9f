/* The pages that readers and integrators see. */
#pragma once

#include "gateway/frontends/exchange.h"

exchange_fn browse_page_serve, subjects_page_serve;
exchange_fn search_page_serve, record_page_serve, export_serve, integrate_page_serve, openurl_serve,
    request_page_serve, status_serve, describe_page_serve;
