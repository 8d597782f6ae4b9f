/* A page as JSON on standard output. docs/commands.md gives the form. */
#pragma once

#include "gateway/search/page.h"

void page_print_json(const page *page, link_resolver resolver);
