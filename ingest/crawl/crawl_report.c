#include "ingest/crawl/crawl_report.h"

#include "base/io/log.h"

enum { MOST_NAMED = 20 };

static const char *const reason_names[SKIP_REASONS] = {
    [SKIP_FORBIDDEN] = "forbidden by robots.txt",
    [SKIP_TOO_DEEP] = "too deep",
    [SKIP_ENDLESS] = "in endless series",
    [SKIP_REDIRECT] = "redirected",
    [SKIP_TOO_LARGE] = "too large",
    [SKIP_UNREADABLE] = "unreadable",
    [SKIP_MISSING] = "not found",
    [SKIP_FAILED] = "failed",
};

void report_skip(crawl_report *report, skip_reason reason, const char *address, const char *format,
                 ...)
{
    size_t earlier = report->skipped[reason]++;
    if (earlier > MOST_NAMED)
        return;
    progress_hide(report->bar);
    if (earlier == MOST_NAMED) {
        log_line("%s: further addresses that are counted as \"%s\" are not named", report->site,
                 reason_names[reason]);
        return;
    }
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *message = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    log_line("%s: %s", address, message);
}

void report_session(crawl_report *report, const char *address)
{
    if (report->has_told_of_sessions)
        return;
    report->has_told_of_sessions = true;
    progress_hide(report->bar);
    log_line("%s: it has links with a session id, which is left out of all addresses", address);
}

static void add_count(GString *out, size_t count, const char *name)
{
    if (count > 0)
        g_string_append_printf(out, ", %zu %s", count, name);
}

char *report_summary(const crawl_report *report)
{
    GString *out = g_string_new(NULL);
    g_string_printf(out, "%zu new, %zu changed, %zu unchanged, %zu gone", report->added,
                    report->changed, report->unchanged, report->gone);
    add_count(out, report->copies, report->copies == 1 ? "copy" : "copies");
    add_count(out, report->moved, "moved");
    add_count(out, report->withdrawn, "withdrawn");
    const char *before = "; skipped: ";
    for (skip_reason reason = 0; reason < SKIP_REASONS; reason++) {
        if (report->skipped[reason] == 0)
            continue;
        g_string_append_printf(out, "%s%zu %s", before, report->skipped[reason],
                               reason_names[reason]);
        before = ", ";
    }
    if (report->limit)
        g_string_append_printf(out, "; it has stopped at its limit (%s:)", report->limit);
    return g_string_free(out, false);
}
