#include "records/files/iso2709_file.h"

#include "records/formats/formats.h"
#include "records/marc/iso2709.h"

#include <string.h>

/* An ISO 2709 record's directory always ends within this many bytes of its start. */
enum { LOOK_AHEAD = 128 * 1024 };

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
    if (length > sink->max_record)
        return record_sink_fault(sink, position, RECORD_TOO_LONG, sink->max_record);
    /* The bytes are still in view after find_record(). */
    g_autoptr(GBytes) bytes =
        g_bytes_new(input_file_view(file, position->offset, length, &(size_t){0}), length);
    record_original original = {format_for_syntax(sink->syntax), sink->charset, .bytes = bytes};
    return record_sink_offer(sink, position, &original);
}

/* Tapes pad their last block, but a longer gap is where records have been zeroed. */
static bool check_gap(size_t start, size_t end, const record_sink *sink)
{
    enum { TAPE_BLOCK = 2048 };
    return !sink->must_be_whole || end - start <= TAPE_BLOCK ||
           record_sink_fault(sink, &(file_position){.offset = start},
                             "the %zu bytes from byte %zu on hold no record", end - start, start);
}

bool iso2709_file_read(input_file *file, const record_sink *sink, GError **error)
{
    (void)error;
    for (file_position position = {.number = 1};; position.number++) {
        size_t end_of_last = position.offset;
        size_t length = find_record(file, &position.offset, sink->max_record);
        if (!check_gap(end_of_last, length ? position.offset : input_file_size(file), sink) ||
            length == 0 || !read_record(file, &position, length, sink))
            return true;
        position.offset += length;
    }
}

/* The first record may be damaged, so it is enough to find the end of any directory, and a subfield
 * or the end of a record. A file that is cut short before those still starts with a leader. */
bool iso2709_file_recognise(input_file *file)
{
    return (input_file_start_matches(file, "\\d{5}\\w?\\x1E") &&
            input_file_start_matches(file, "\\x1F|\\x1E\\x1D")) ||
           input_file_start_matches(file, "^\\d{5}.{5}22\\d{5}.{3}45..\\w");
}
