/* A progress bar on standard error, if that is a terminal. */
#pragma once

#include <glib.h>
#include <stdbool.h>

typedef struct {
    const char *label;
    bool is_logged; /* Without a terminal, a line goes to the log every few seconds. */
    gint64 logged_at;
    gint64 drawn_at; /* It is 0 while the bar is not on the screen. */
} progress;

/* It draws at most ten times a second, so it may be called for every record. */
void progress_show(progress *bar, size_t done, size_t whole, size_t records);

/* Call it before writing anything else to the terminal. */
void progress_hide(progress *bar);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(progress, progress_hide)
