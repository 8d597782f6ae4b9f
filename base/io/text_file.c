#include "base/io/text_file.h"

#include "base/error.h"
#include "base/text/decode.h"
#include "base/text/text.h"

#include <unicode/ucnv.h>

G_DEFINE_AUTOPTR_CLEANUP_FUNC(UConverter, ucnv_close)

enum { BLOCK = 64 * 1024, PIVOT = 1024 };

/* Returns the number of the line that has the byte at `offset`. */
static size_t line_at(input_file *file, size_t offset)
{
    size_t line = 1;
    for (size_t at = 0, length = 1; at < offset && length > 0; at += length) {
        const char *bytes = input_file_view(file, at, 1, &length);
        for (size_t i = 0; i < MIN(length, offset - at); i++)
            line += bytes[i] == '\n';
    }
    return line;
}

/* Converts as much as is valid. `*status` tells what stopped it. */
static bool convert(input_file *from, size_t offset, const char *charset, input_file *to,
                    UErrorCode *status, GError **error)
{
    g_autoptr(UConverter) decoder = ucnv_open(charset, status);
    g_autoptr(UConverter) encoder = ucnv_open("UTF-8", status);
    ucnv_setToUCallBack(decoder, UCNV_TO_U_CALLBACK_STOP, NULL, NULL, NULL, status);
    g_autofree char *block = g_malloc(BLOCK);
    UChar pivot[PIVOT];
    UChar *pivot_read = pivot;
    UChar *pivot_written = pivot;
    for (bool has_more = U_SUCCESS(*status); has_more;) {
        size_t length;
        const char *bytes = input_file_view(from, offset, 1, &length);
        const char *unread = bytes;
        char *written = block;
        *status = U_ZERO_ERROR;
        ucnv_convertEx(encoder, decoder, &written, block + BLOCK, &unread, bytes + length, pivot,
                       &pivot_read, &pivot_written, pivot + PIVOT, false, length == 0, status);
        offset += unread - bytes;
        has_more = *status == U_BUFFER_OVERFLOW_ERROR || (U_SUCCESS(*status) && length > 0);
        if (!input_file_append(to, block, written - block, error))
            return false;
    }
    /* After an error, the last of the valid text is still in the pivot. */
    char *written = block;
    ucnv_fromUnicode(encoder, &written, block + BLOCK, (const UChar **)&pivot_read, pivot_written,
                     NULL, true, &(UErrorCode){U_ZERO_ERROR});
    return input_file_append(to, block, written - block, error);
}

input_file *text_file_open(input_file *file, const char *charset, GError **error)
{
    char first[4];
    byte_order_mark mark =
        byte_order_mark_find(first, input_file_copy(file, 0, first, sizeof first));
    /* A charset that only MARC records have, such as MARC-8, is meant for other files. */
    const char *name = mark.charset ? mark.charset : charset_find(charset);
    if (!name || g_str_equal(name, "UTF-8"))
        return input_file_part(file, mark.length, input_file_size(file) - mark.length);

    g_autoptr(input_file) text = input_file_new_temporary();
    UErrorCode status = U_ZERO_ERROR;
    if (!convert(file, mark.length, name, text, &status, error))
        return NULL;
    if (U_SUCCESS(status))
        return g_steal_pointer(&text);
    if (status == U_TRUNCATED_CHAR_FOUND) {
        /* The caller finds the end damaged, as it would in a file of UTF-8 that is cut short. */
        return input_file_append(text, "\xC3", 1, error) ? g_steal_pointer(&text) : NULL;
    }
    size_t line = line_at(text, input_file_size(text));
    if (mark.charset)
        error_set(error, "it starts as %s, but is not valid in that at line %zu; save it as UTF-8",
                  name, line);
    else
        error_set(error, "line %zu is not valid in %s; " TEXT_CHARSET_ADVICE, line, charset);
    return NULL;
}

bool text_file_check_utf8(input_file *file, GError **error)
{
    enum { LONGEST_CHARACTER = 4 };
    long balance = 0;
    size_t first_invalid = G_MAXSIZE;
    for (size_t offset = 0, length = 1; length > 0;) {
        const char *bytes = input_file_view(file, offset, BLOCK, &length);
        const char *end = bytes + length;
        bool is_last = offset + length == input_file_size(file);
        const char *c = bytes;
        /* A character may go on in the next view. At the end of the file, it may be cut short. */
        while (end - c >= (is_last ? 1 : LONGEST_CHARACTER)) {
            gint32 code = (guchar)*c < 0x80 ? *c++ : text_next(&c, end);
            balance += (code >= 0x80) - (code < 0 && c < end);
            if (code < 0)
                first_invalid = MIN(first_invalid, offset + (c - bytes) - 1);
        }
        offset += c - bytes;
    }
    return balance >= 0 || error_fail(error, "line %zu is not valid UTF-8; " TEXT_CHARSET_ADVICE,
                                      line_at(file, first_invalid));
}
