#include "gateway/search/list/list_progress.h"

#include "gateway/search/fetching/source_searches.h"

/* Progress is read on the loop, and often, so it leaves out records larger than this. */
enum { LARGEST_IN_PROGRESS = 32 * 1024 };

static void add_to_progress(search_progress *progress, const record_original *original, size_t most)
{
    if (progress->records->len < most && original->bytes &&
        g_bytes_get_size(original->bytes) <= LARGEST_IN_PROGRESS)
        g_ptr_array_add(progress->records, record_read(original, NULL));
}

/* Before any hit has a position, progress shows one record from each source in turn. */
static void add_received_to_progress(const GPtrArray *sources, search_progress *progress,
                                     size_t most)
{
    for (guint turn = 0; turn < most; turn++) {
        for (guint i = 0; i < sources->len; i++) {
            const GPtrArray *received = source_search_at(sources, i)->received;
            if (received && turn < received->len)
                add_to_progress(progress, &received_record_at(received, turn)->original, most);
        }
    }
}

search_progress list_progress_of(const GPtrArray *sources, const GPtrArray *placed, size_t most)
{
    search_progress progress = search_progress_new();

    source_searches_report(sources, progress.reports);
    for (guint i = 0; i < sources->len; i++)
        if (source_search_is_fetching(source_search_at(sources, i)))
            g_ptr_array_add(progress.awaited, progress.reports->pdata[i]);
    for (guint i = 0; i < placed->len && i < most; i++)
        add_to_progress(&progress, &((const hit *)placed->pdata[i])->original, most);
    if (placed->len == 0)
        add_received_to_progress(sources, &progress, most);
    return progress;
}
