#include "records/record_file.h"

#include "base/error.h"
#include "records/formats.h"
#include "records/iso2709.h"
#include "records/xml_file.h"

#include <string.h>

/* A directory ends within this many bytes. */
enum { SAMPLE = 128 * 1024 };

static const struct {
    const char *start;
    const char *advice;
} other_kinds[] = {
    {"\x1F\x8B", "it is compressed; unpack it with gunzip"},
    {"PK\x03\x04", "it is a zip archive; unpack it"},
    {"SQLite format", "it is a SQLite database; a store is named as sqlite:PATH"},
    {"=LDR", "it is MarcEdit's text form; compile it to .mrc with MarcMaker"},
};

static bool starts_with(const char *bytes, size_t length, const char *start)
{
    return length >= strlen(start) && memcmp(bytes, start, strlen(start)) == 0;
}

static void read_iso2709(const char *bytes, size_t length, const record_sink *sink)
{
    const char *end = bytes + length;
    const char *start = bytes;
    for (size_t number = 1;; number++) {
        const char *next = iso2709_next(&start, end);
        if (start == end)
            return;

        g_autoptr(GError) fault = NULL;
        record *found = NULL;
        if ((size_t)(next - start) > sink->max_record) {
            error_set(&fault, RECORD_TOO_LONG, sink->max_record);
        } else {
            g_autoptr(GBytes) original = g_bytes_new(start, next - start);
            found = record_read(&(record_original){format_for_syntax(sink->syntax), sink->charset,
                                                   .bytes = original},
                                &fault);
        }
        file_place place = {number, start - bytes, 0};
        if (!sink->take(sink->context, found, &place, found ? NULL : fault->message))
            return;
        start = next;
    }
}

/* Only where markup is single bytes can reading take up again after a damaged record. */
static bool read_utf16(const char *bytes, size_t length, const record_sink *sink, GError **error)
{
    size_t size;
    g_autofree char *text =
        g_convert(bytes, (gssize)(length & ~1UL), "UTF-8", "UTF-16", &(size_t){0}, &size, error);
    return text && xml_file_read(text, size, strspn(text, " \t\r\n"), "UTF-8", sink, error);
}

bool record_file_read(const char *bytes, size_t length, const record_sink *sink, GError **error)
{
    size_t blank = starts_with(bytes, length, "\xEF\xBB\xBF") ? 3 : 0;
    while (blank < length && g_ascii_isspace(bytes[blank]))
        blank++;
    if (blank == length)
        return error_fail(error, "the file is empty");
    if (starts_with(bytes, length, "\xFF\xFE") || starts_with(bytes, length, "\xFE\xFF"))
        return read_utf16(bytes, length, sink, error);
    if (bytes[blank] == '<')
        return xml_file_read(bytes, length, blank, NULL, sink, error);

    for (size_t i = 0; i < G_N_ELEMENTS(other_kinds); i++)
        if (starts_with(bytes + blank, length - blank, other_kinds[i].start))
            return error_fail(error, "%s", other_kinds[i].advice);
    if (!memmem(bytes, MIN(length, SAMPLE), "\x1E", 1) ||
        !(memmem(bytes, MIN(length, SAMPLE), "\x1F", 1) ||
          memmem(bytes, MIN(length, SAMPLE), "\x1E\x1D", 2)))
        return error_fail(error, "it is not ISO 2709, MARCXML or DC XML");
    read_iso2709(bytes, length, sink);
    return true;
}
