/* A progress bar on standard error, if that is a terminal. */
#pragma once

#include <glib.h>
#include <stdbool.h>

typedef struct {
    const char *label;
    gint64 drawn_at; /* 0 while it is not on the screen */
} progress;

/* Cheap enough to call for every record. */
void progress_show(progress *bar, size_t done, size_t whole, size_t records);

/* Call it before writing anything else. */
void progress_hide(progress *bar);
