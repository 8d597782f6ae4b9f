#include "base/io/log.h"

#include "base/text/text.h"

#include <stdio.h>

void log_line(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *message = g_strdup_vprintf(format, arguments);
    va_end(arguments);

    g_autofree char *line = text_one_line(message);
    fprintf(stderr, "%s\n", line);
}
