/* What a list has to show while its sources are still being waited for. */
#pragma once

#include "gateway/search/result_page.h"

/* `sources` is an array of source_search, and `placed` has the hits that have positions. */
search_progress list_progress_of(const GPtrArray *sources, const GPtrArray *placed, size_t most);
