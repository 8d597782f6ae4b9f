#include "ingest/replacement.h"

#include "base/error.h"
#include "ingest/unusual_loss.h"

#define WAY_OUT "; if that is intended, add --accept-loss"

static bool check_length(const store_loader *loader, GError **error)
{
    static const char *const names[RECORD_KINDS] = {"", "authority ", "holdings "};
    store_load_balance counts = store_loader_balance(loader);
    for (record_kind kind = 0; kind < RECORD_KINDS; kind++)
        if (loss_is_unusual((gint64)counts.before[kind] - (gint64)counts.after[kind],
                            (gint64)counts.before[kind]))
            return error_fail(error,
                              "the files have only %zu %srecords, and would replace %zu" WAY_OUT,
                              counts.after[kind], names[kind], counts.before[kind]);
    return true;
}

static bool check_whole(const load_counts *counts, GError **error)
{
    if (counts->empty_files > 0)
        return error_fail(error, "a file has no records" WAY_OUT);
    return counts->bad_records == 0 ||
           error_fail(
               error,
               "a file is damaged, and the records that it has lost would be deleted" WAY_OUT);
}

bool replacement_finish(store_loader *loader, bool accepts_loss, load_counts *counts,
                        GError **error)
{
    if (counts->bad_files > counts->empty_files)
        return error_fail(error, "--replace needs every file to be read");
    return (accepts_loss || (check_whole(counts, error) && check_length(loader, error))) &&
           store_withdraw_unlisted(loader, &counts->stored[STORED_DELETED], error);
}
