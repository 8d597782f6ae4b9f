/* Counts what a crawl has done, and logs the addresses that it has passed over. */
#pragma once

#include "base/io/progress.h"

typedef enum {
    SKIP_FORBIDDEN,
    SKIP_TOO_DEEP,
    SKIP_ENDLESS,
    SKIP_REDIRECT,
    SKIP_TOO_LARGE,
    SKIP_UNREADABLE,
    SKIP_MISSING,
    SKIP_FAILED,
    SKIP_REASONS,
} skip_reason;

typedef struct {
    const char *site;
    progress *bar;
    size_t added;
    size_t changed;
    size_t unchanged;
    size_t copies;
    size_t gone;
    size_t moved;
    size_t withdrawn;
    size_t skipped[SKIP_REASONS];
    bool has_told_of_sessions;
    const char *limit; /* The key of the limit that has ended the crawl; or NULL. */
} crawl_report;

/* Only the first few addresses for each reason are logged. */
void report_skip(crawl_report *report, skip_reason reason, const char *address, const char *format,
                 ...) G_GNUC_PRINTF(4, 5);

void report_session(crawl_report *report, const char *address);

/* Gives a text such as "3 new, 1 changed, 0 unchanged, 2 gone; skipped: 1 too large". The caller
 * frees it. */
char *report_summary(const crawl_report *report);
