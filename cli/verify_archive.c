#include "cli/verify_archive.h"

#include "base/io/log.h"
#include "base/text/text.h"
#include "ingest/archive/warc_verify.h"

#include <stdio.h>

static const char *const fault_names[WARC_FAULT_KINDS] = {"missing", "damaged", "lost",
                                                          "no original", "wrong index"};

typedef struct {
    const char *folder;
    size_t counts[WARC_FAULT_KINDS];
    size_t total;
} fault_tally;

static void print_fault(void *context, const warc_fault *fault)
{
    fault_tally *tally = context;
    tally->counts[fault->kind]++;
    tally->total++;
    g_autofree char *path = g_build_filename(tally->folder, fault->file, NULL);
    g_autofree char *shown = text_one_line(path);
    g_autofree char *text = text_one_line(fault->text);
    printf("%s\t%s\t%" G_GINT64_FORMAT "\t%s\n", fault_names[fault->kind], shown, fault->offset,
           text);
}

bool verify_archive(const char *folder)
{
    g_autoptr(GError) error = NULL;
    fault_tally tally = {.folder = folder};
    warc_totals totals;
    bool is_checked = warc_verify(folder, print_fault, &tally, &totals, &error);
    fflush(stdout);
    if (!is_checked) {
        log_line("%s", error->message);
        return false;
    }
    log_line("%s: %zu sound capture%s in %zu file%s, and %zu fault%s", folder, totals.captures,
             plural_ending(totals.captures), totals.files, plural_ending(totals.files), tally.total,
             plural_ending(tally.total));
    if (tally.total > tally.counts[WARC_FAULT_INDEX])
        log_line("put the missing or damaged WARC files back from a backup, if you have one; then "
                 "run `srugate reindex %s`, and the next crawl fetches again what is still lost",
                 folder);
    else if (tally.total > 0)
        log_line("the WARC files are sound, and `srugate reindex %s` mends the indexes", folder);
    return tally.total == 0;
}
