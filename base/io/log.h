/* Writes messages for the operator to standard error. */
#pragma once

#include <glib.h>

/* Writes one line. Control characters in it are shown as spaces, so outside text cannot forge a
 * line or steer the terminal. */
void log_line(const char *format, ...) G_GNUC_PRINTF(1, 2);
