#include "records/files/record_sink.h"

enum { MOST_NOTES = 20 };

char *file_position_describe(const file_position *position, const char *path)
{
    GString *text = g_string_new(path);
    if (position->member)
        g_string_append_printf(text, ": %s", position->member);
    if (position->line)
        g_string_append_printf(text, ":%zu", position->line);
    if (position->number)
        g_string_append_printf(text, ": record %zu", position->number);
    if (position->number && !position->line)
        g_string_append_printf(text, ", at byte %zu", position->offset);
    return g_string_free(text, false);
}

static void clear_note(void *note)
{
    g_free(((file_note *)note)->text);
}

GArray *file_notes_new(void)
{
    GArray *notes = g_array_new(false, false, sizeof(file_note));
    g_array_set_clear_func(notes, clear_note);
    return notes;
}

bool record_sink_offer(const record_sink *sink, const file_position *position,
                       const record_original *original)
{
    if (sink->take_unread && sink->take_unread(sink->context, original, position))
        return true;
    g_autoptr(GError) fault = NULL;
    record *found = record_read(original, &fault);
    return sink->take(sink->context, found, position, found ? NULL : fault->message);
}

bool record_sink_fault(const record_sink *sink, const file_position *position, const char *format,
                       ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *fault = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    return sink->take(sink->context, NULL, position, fault);
}

void record_sink_note(const record_sink *sink, const file_position *position, const char *format,
                      ...)
{
    if (!sink->notes || sink->notes->len > MOST_NOTES)
        return;
    va_list arguments;
    va_start(arguments, format);
    file_note note = sink->notes->len < MOST_NOTES
                         ? (file_note){*position, g_strdup_vprintf(format, arguments)}
                         : (file_note){.text = g_strdup("further such messages are left out")};
    va_end(arguments);
    g_array_append_val(sink->notes, note);
}
