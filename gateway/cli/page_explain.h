/* What each source was sent and gave, and why records on the page were merged. */
#pragma once

#include "gateway/search/page.h"

#include <stdio.h>

void page_explain(const page *page, FILE *out);
