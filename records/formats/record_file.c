#include "records/formats/record_file.h"

#include "base/error.h"
#include "base/text/decode.h"
#include "records/formats/formats.h"
#include "records/formats/xml_file.h"
#include "records/marc/iso2709.h"

#include <string.h>

/* An ISO 2709 record's directory always ends within this many bytes of its start. */
enum { LOOK_AHEAD = 128 * 1024 };

/* These files are often given by mistake, and get advice in place of a plain refusal. */
static const struct {
    const char *start;
    const char *advice;
} other_kinds[] = {
    {"\x1F\x8B", "it is compressed; unpack it with gunzip"},
    {"PK\x03\x04", "it is a zip archive; unpack it"},
    {"SQLite format", "it is a SQLite database; a store is named as sqlite:PATH"},
    {"=LDR", "it is MarcEdit's text form; compile it to .mrc with MarcMaker"},
};

static size_t skip_blanks(input_file *file, size_t offset)
{
    size_t length;
    while (g_ascii_isspace(*input_file_view(file, offset, 1, &length)))
        offset++;
    return offset;
}

static size_t skip_past_terminator(input_file *file, size_t offset)
{
    for (size_t length = 1; length > 0; offset += length) {
        const char *bytes = input_file_view(file, offset, 1, &length);
        const char *terminator = memchr(bytes, '\x1D', length);
        if (terminator)
            return offset + (terminator + 1 - bytes);
    }
    return offset;
}

/* Moves `*start` to the next record and returns its length, or 0 if there is none. The end of a
 * damaged record is certain only once the next leader has been seen, so more and more of the file
 * is viewed until then. */
static size_t find_record(input_file *file, size_t *start, size_t max_record)
{
    for (size_t wanted = LOOK_AHEAD;;) {
        size_t length;
        const char *view = input_file_view(file, *start, wanted, &length);
        const char *end = view + length;
        const char *first = view;
        const char *next = iso2709_next(&first, end);
        bool is_last_view = length < wanted || *start + length == input_file_size(file);
        *start += first - view;
        if (is_last_view || (end - first >= LOOK_AHEAD && end - next > MARC_LEADER_LENGTH))
            return next - first;
        if ((size_t)(next - first) > max_record + LOOK_AHEAD)
            return skip_past_terminator(file, *start + (next - first) - 1) - *start;
        wanted = MAX(LOOK_AHEAD, 2 * (size_t)(next - first));
    }
}

/* Returns false to stop the reading. */
static bool read_record(input_file *file, const file_position *position, size_t length,
                        const record_sink *sink)
{
    g_autoptr(GError) fault = NULL;
    if (length > sink->max_record) {
        error_set(&fault, RECORD_TOO_LONG, sink->max_record);
        return sink->take(sink->context, NULL, position, fault->message);
    }
    /* The bytes are still in view after find_record(). */
    g_autoptr(GBytes) bytes =
        g_bytes_new(input_file_view(file, position->offset, length, &(size_t){0}), length);
    record_original original = {format_for_syntax(sink->syntax), sink->charset, .bytes = bytes};
    if (sink->take_unread && sink->take_unread(sink->context, &original, position))
        return true;
    record *found = record_read(&original, &fault);
    return sink->take(sink->context, found, position, found ? NULL : fault->message);
}

static void read_iso2709(input_file *file, const record_sink *sink)
{
    file_position position = {.number = 1};
    for (size_t length; (length = find_record(file, &position.offset, sink->max_record)) &&
                        read_record(file, &position, length, sink);
         position.number++)
        position.offset += length;
}

/* After a damaged record, xml_file_read() looks for the next start tag byte by byte. So a file in
 * UTF-16 or UTF-32 is first turned into UTF-8. If it was cut short, half a character is dropped. */
static bool read_wide_xml(input_file *file, const char *charset, const record_sink *sink,
                          GError **error)
{
    size_t length;
    const char *bytes = input_file_view(file, 0, input_file_size(file), &length);
    unsigned repairs = 0;
    g_autoptr(GBytes) text = text_decode_file(bytes, length & ~1UL, NULL, &repairs);
    if (repairs)
        return error_fail(error, "it starts as %s, but is not valid in that; save it as UTF-8",
                          charset);
    g_autoptr(input_file) converted =
        input_file_of_bytes(g_bytes_get_data(text, NULL), g_bytes_get_size(text));
    return xml_file_read(converted, skip_blanks(converted, 0), "UTF-8", sink, error);
}

static bool file_has(input_file *file, size_t offset, const char *text)
{
    size_t length;
    const char *bytes = input_file_view(file, offset, strlen(text), &length);
    return length >= strlen(text) && memcmp(bytes, text, strlen(text)) == 0;
}

static bool is_iso2709(input_file *file)
{
    size_t length;
    const char *bytes = input_file_view(file, 0, LOOK_AHEAD, &length);
    length = MIN(length, LOOK_AHEAD);
    return memchr(bytes, '\x1E', length) &&
           (memchr(bytes, '\x1F', length) || memmem(bytes, length, "\x1E\x1D", 2));
}

static bool read_any_kind(input_file *file, const record_sink *sink, GError **error)
{
    char first[4];
    byte_order_mark mark =
        byte_order_mark_find(first, input_file_copy(file, 0, first, sizeof first));
    size_t start = skip_blanks(file, mark.length);
    if (start == input_file_size(file))
        return error_fail_as(error, ERROR_EMPTY, "the file is empty");
    if (mark.charset && !g_str_equal(mark.charset, "UTF-8"))
        return read_wide_xml(file, mark.charset, sink, error);
    if (file_has(file, start, "<"))
        return xml_file_read(file, start, NULL, sink, error);

    for (size_t i = 0; i < G_N_ELEMENTS(other_kinds); i++)
        if (file_has(file, start, other_kinds[i].start))
            return error_fail(error, "%s", other_kinds[i].advice);
    if (!is_iso2709(file))
        return error_fail(error, "it is not ISO 2709, MARCXML or DC XML");
    read_iso2709(file, sink);
    return true;
}

bool record_file_read(input_file *file, const record_sink *sink, GError **error)
{
    g_autoptr(GError) fault = NULL;
    bool is_read = read_any_kind(file, sink, &fault);
    /* If the file changed while it was read, report that, since it probably caused any other
     * fault. */
    if (!input_file_check(file, error))
        return false;
    if (!is_read)
        g_propagate_error(error, g_steal_pointer(&fault));
    return is_read;
}
