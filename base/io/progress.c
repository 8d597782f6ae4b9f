#include "base/io/progress.h"

#include "base/io/log.h"
#include "base/text/text.h"

#include <stdatomic.h>
#include <stdio.h>
#include <unistd.h>

#define CLEAR_LINE "\r\033[K"

enum { WIDTH = 25, LABEL_CHARACTERS = 24, INTERVAL = 100 * G_TIME_SPAN_MILLISECOND };
enum { LOG_INTERVAL = 5 * G_TIME_SPAN_SECOND };

void progress_show(progress *bar, size_t done, size_t whole, size_t records)
{
    static atomic_int is_terminal = -1;
    if (is_terminal < 0)
        is_terminal = isatty(STDERR_FILENO);
    gint64 now = g_get_monotonic_time();
    if (!is_terminal && bar->is_logged && (done == whole || now - bar->logged_at >= LOG_INTERVAL)) {
        bar->logged_at = now;
        log_line("%s: %zu%%, %zu records", bar->label, done * 100 / MAX(whole, 1), records);
    }
    if (!is_terminal || now - bar->drawn_at < INTERVAL)
        return;
    bar->drawn_at = now;

    g_autofree char *label = text_one_line(bar->label);
    g_autofree char *filled = g_strnfill(done * WIDTH / MAX(whole, 1), '#');
    if (g_utf8_strlen(label, -1) > LABEL_CHARACTERS)
        *g_utf8_offset_to_pointer(label, LABEL_CHARACTERS) = '\0';
    fprintf(stderr, CLEAR_LINE "[%-*s] %3zu%% %8zu records  %s", WIDTH, filled,
            done * 100 / MAX(whole, 1), records, label);
}

void progress_hide(progress *bar)
{
    if (bar->drawn_at)
        fputs(CLEAR_LINE, stderr);
    bar->drawn_at = 0;
}
