#include "records/marc/charset.h"

#include "base/error.h"
#include "base/text/regex.h"
#include "base/text/text.h"

#include <string.h>
#include <yaz/matchstr.h>

#define ESCAPE '\x1B'
/* This stands for bytes that cannot be converted. text_clean() then replaces it, and counts a
 * repair. */
#define UNREADABLE '\x1A'

enum { ASCII = 'B', ANSEL = 'E', EACC = '1', FIRST_COMBINING = 0xE0, MOST_GROWTH = 4 };

bool charset_check(const char *name, GError **error)
{
    yaz_iconv_t converter = *name ? yaz_iconv_open("UTF-8", name) : NULL;
    if (!converter)
        return error_fail(error,
                          "unknown charset \"%s\" (use marc-8, or a name that \"iconv -l\" lists, "
                          "such as utf-8, windows-1250 or gb18030)",
                          name);
    yaz_iconv_close(converter);
    return true;
}

bool charset_is_mostly_utf8(const char *bytes, size_t length)
{
    long balance = 0;
    for (const char *end = bytes + length; bytes < end;) {
        gint32 c = text_next(&bytes, end);
        balance += (c >= 0x80) - (c < 0);
    }
    return balance > 0;
}

bool charset_has_seven_bits(const char *name)
{
    return name && strstr(name, "2022");
}

static bool is_in_iso_2022(const char *record, size_t length, const char *configured)
{
    if (!charset_has_seven_bits(configured))
        return false;
    for (size_t i = 0; i < length; i++)
        if ((guchar)record[i] >= 0x80)
            return false;
    return true;
}

charset_decoder charset_decoder_for(const char *record, size_t length, const char *configured,
                                    bool declares_utf8)
{
    charset_decoder decoder = {.is_seven_bit = is_in_iso_2022(record, length, configured)};
    if ((!decoder.is_seven_bit && text_is_utf8(record, length)) ||
        (configured && yaz_matchstr(configured, "UTF8") == 0))
        decoder.is_utf8 = true;
    else if (!configured)
        decoder.is_utf8 = charset_is_mostly_utf8(record, length);
    else if (yaz_matchstr(configured, "MARC8") != 0)
        decoder.other = yaz_iconv_open("UTF-8", configured);
    decoder.has_references =
        !decoder.other && !(decoder.is_utf8 && declares_utf8) && memmem(record, length, "&#x", 3);
    return decoder;
}

void charset_decoder_clear(charset_decoder *decoder)
{
    g_clear_pointer(&decoder->marc8, yaz_iconv_close);
    g_clear_pointer(&decoder->other, yaz_iconv_close);
}

/* Appends what can be converted, and returns how many bytes that took. */
static size_t convert(yaz_iconv_t converter, const char *bytes, size_t length, GString *out)
{
    size_t used = out->len;
    size_t room = length * MOST_GROWTH;
    char *input = (char *)bytes;
    char *output = g_string_set_size(out, used + room)->str + used;
    yaz_iconv(converter, &input, &length, &output, &room);
    g_string_truncate(out, output - out->str);
    return input - bytes;
}

/* Some converters hold a letter back to see whether an accent follows. */
static void reset(yaz_iconv_t converter, GString *out)
{
    char held[16];
    char *output = held;
    yaz_iconv(converter, NULL, NULL, &output, &(size_t){sizeof held});
    g_string_append_len(out, held, output - held);
}

static void convert_other(yaz_iconv_t converter, const char *bytes, const char *end, GString *out)
{
    while (bytes < end) {
        bytes += convert(converter, bytes, end - bytes, out);
        reset(converter, out);
        if (bytes < end) {
            g_string_append_c(out, UNREADABLE);
            bytes++;
        }
    }
}

/* YAZ passes over undefined MARC-8 codes in silence. So it is given one letter at a time, with its
 * accents, and what comes out is counted against what went in. */
typedef struct {
    const char *next;
    const char *end;
    /* The character sets that are in force for bytes below 0x80, and from 0x80 on. */
    char sets[2];
} marc8_scanner;

static bool scan_escape(marc8_scanner *scan)
{
    bool upper = false;
    for (scan->next++; scan->next < scan->end && (*scan->next & 0xF0) == 0x20; scan->next++)
        upper |= *scan->next == ')' || *scan->next == '-';
    if (scan->next == scan->end || *scan->next == ESCAPE)
        return false;
    scan->sets[upper] = *scan->next++;
    return scan->sets[upper] && strchr("BsEgbp2NQ34S1", scan->sets[upper]);
}

/* Moves past one letter and its accents. Returns how many characters they should give, or -1 after
 * an escape that names no known set. */
static long scan_letter(marc8_scanner *scan)
{
    long count = 0;
    while (scan->next < scan->end) {
        guchar byte = *scan->next;
        if (byte == ESCAPE) {
            if (!scan_escape(scan))
                return -1;
            continue;
        }
        char set = scan->sets[byte >> 7];
        scan->next += set == EACC && byte > ' ' ? MIN(3, scan->end - scan->next) : 1;
        /* MARC-8 writes the tie in "t͡s" as two halves, but Unicode has one mark for it. */
        count += !(set == ANSEL && (byte == 0xEC || byte == 0xFB));
        if (byte <= ' ' || strchr("Bsgbp1N", set) || (set == ANSEL && byte < FIRST_COMBINING))
            break;
    }
    return count;
}

static void convert_marc8(yaz_iconv_t converter, const char *bytes, const char *end, GString *out)
{
    marc8_scanner scan = {bytes, end, {ASCII, ANSEL}};
    while (scan.next < end) {
        const char *start = scan.next;
        size_t written = out->len;
        long count = scan_letter(&scan);
        size_t length = scan.next - start;
        bool failed = count < 0 || convert(converter, start, length, out) < length;
        if (failed || g_utf8_strlen(out->str + written, -1) < count)
            g_string_append_c(out, UNREADABLE);
        if (failed) {
            reset(converter, out);
            scan = (marc8_scanner){scan.next, end, {ASCII, ANSEL}};
        }
    }
    reset(converter, out);
}

/* A careless conversion to UTF-8 leaves MARC-8's escapes among the ASCII. */
static void convert_escapes(yaz_iconv_t converter, const char *bytes, const char *end, GString *out)
{
    while (bytes < end) {
        const char *start = bytes;
        while (bytes < end && (guchar)*bytes < 0x80)
            bytes++;
        convert_marc8(converter, start, bytes, out);
        while (bytes < end && (guchar)*bytes >= 0x80)
            g_string_append_c(out, *bytes++);
    }
}

/* MARC-8 puts an accent before its letter, and conversion moves it behind the next character. If
 * the letter is a reference such as &#x4E2D;, the accent lands after the &. Move it after the ;. */
static char *resolve_references(const char *text)
{
    static GRegex *kept;
    const GRegex *accented = regex_once(&kept, "&(\\pM+)(#x[[:xdigit:]]+;)", 0);
    g_autofree char *moved = g_utf8_validate(text, -1, NULL)
                                 ? g_regex_replace(accented, text, -1, 0, "&\\2\\1", 0, NULL)
                                 : NULL;
    return text_resolve_references(moved ? moved : text);
}

char *charset_decode(charset_decoder *decoder, arena *arena, const char *bytes, size_t length,
                     unsigned *repairs)
{
    guchar bits = 0;
    for (size_t i = 0; i < length; i++)
        bits |= (guchar)bytes[i];
    bool needs_converting = (bits >= 0x80 && !decoder->is_utf8) || decoder->is_seven_bit ||
                            memchr(bytes, ESCAPE, length);
    bool has_reference = decoder->has_references && memmem(bytes, length, "&#x", 3);
    if (!needs_converting && !has_reference)
        return text_clean(arena, bytes, length, repairs);

    g_autoptr(GString) text = g_string_sized_new(length);
    if (!needs_converting) {
        g_string_append_len(text, bytes, (gssize)length);
    } else if (decoder->other) {
        convert_other(decoder->other, bytes, bytes + length, text);
    } else {
        if (!decoder->marc8)
            decoder->marc8 = yaz_iconv_open("UTF-8", "MARC8c");
        (decoder->is_utf8 ? convert_escapes : convert_marc8)(decoder->marc8, bytes, bytes + length,
                                                             text);
    }
    const char *clean = text_clean(arena, text->str, text->len, repairs);
    g_autofree char *resolved = has_reference ? resolve_references(clean) : NULL;
    return resolved ? text_repair(arena, resolved, repairs) : (char *)clean;
}

char *charset_decode_alone(arena *arena, const char *bytes, size_t length, const char *configured)
{
    g_auto(charset_decoder) decoder = charset_decoder_for(bytes, length, configured, true);
    return charset_decode(&decoder, arena, bytes, length, &(unsigned){0});
}
