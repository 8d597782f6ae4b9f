#include "records/marc/iso2709.h"

#include "base/append.h"
#include "base/error.h"
#include "base/simd.h"
#include "base/text/decode.h"
#include "records/marc/charset.h"

#include <string.h>

enum {
    END_OF_RECORD = ISO2709_END_OF_RECORD,
    END_OF_FIELD = ISO2709_END_OF_FIELD,
    DELIMITER = ISO2709_DELIMITER,
    LENGTH_DIGITS = 4,
    OFFSET_DIGITS = 5,
    ENTRY_SIZE = ISO2709_ENTRY_SIZE
};
enum { LEADER_COUNTS = 10, LEADER_BASE = 12, LEADER_LAYOUT = 20, LEADER_OWN_PART = 22 };
enum { MAX_FIELD = 9999, MAX_RECORD = 99999 };

typedef struct {
    marc_record *marc;
    charset_decoder *decoder;
    const char *directory;
    const char *data; /* The fields, which follow the directory's terminator. */
    const char *end;
    long entry_size; /* The size of one entry in the directory. */
    char *copy; /* A copy of `data`. Subfields that need no decoding are cut out of it in place. */
} iso2709_parser;

/* Returns -1 unless all of them are digits. */
static inline long read_digits(const char *digits, size_t count)
{
    long value = 0;
    bool are_digits = true;
#pragma GCC unroll 5
    for (size_t i = 0; i < count; i++) {
        are_digits &= (guchar)(digits[i] - '0') <= 9;
        value = value * 10 + (digits[i] - '0');
    }
    return are_digits ? value : -1;
}

static const char *find(const char *start, const char *end, char byte)
{
    const char *found = memchr(start, byte, end - start);
    return found ? found : end;
}

static const char *decode(iso2709_parser *r, const char *start, const char *end)
{
    return charset_decode(r->decoder, r->marc->arena, start, end - start, &r->marc->repairs);
}

static void read_subfields(iso2709_parser *r, const char *delimiter, const char *end)
{
    while (delimiter < end) {
        const char *code = delimiter + 1;
        delimiter = simd_find(code, r->end, simd_not_printable);
        bool is_plain = delimiter == end || *delimiter == DELIMITER;
        delimiter = is_plain ? delimiter : find(code, end, DELIMITER);
        if (code == delimiter)
            continue;
        /* If the code was left out, its place may hold the first byte of a letter. Keep that
         * byte. */
        const char *start = code + ((guchar)*code < 0x80);
        r->copy[delimiter - r->data] = '\0';
        marc_add_subfield(r->marc, *code,
                          is_plain && !r->decoder->has_references ? r->copy + (start - r->data)
                                                                  : decode(r, start, delimiter));
    }
}

/* Reads a control field, or a field that does not start with two indicators and a subfield. */
static void read_other_field(iso2709_parser *r, const char *tag, const char *start, const char *end)
{
    const char *delimiter = find(start, end, DELIMITER);
    if (marc_is_control_tag(tag) || (delimiter == end && g_ascii_isalpha(tag[0]))) {
        marc_add_control(r->marc, tag, decode(r, start, end));
        return;
    }
    /* Text before the first delimiter is kept as $a. So are letters in the place of the indicators,
     * if more text follows them. */
    const char *text = start;
    while (text < delimiter && text < start + 2 && (guchar)*text < 0x80)
        text++;
    if (delimiter - start > 2 && (g_ascii_isalpha(start[0]) || g_ascii_isalpha(start[1])))
        text = start;
    marc_add_field(r->marc, tag, text > start ? start[0] : ' ', text > start + 1 ? start[1] : ' ');
    if (text < delimiter) {
        marc_add_subfield(r->marc, 'a', decode(r, text, delimiter));
        r->marc->repairs++;
    }
    read_subfields(r, delimiter, end);
}

static void read_field(iso2709_parser *r, const char *tag, const char *start, const char *end)
{
    if (!marc_is_control_tag(tag) && end - start > 2 && start[2] == DELIMITER &&
        (gint8)start[0] >= ' ' && (gint8)start[1] >= ' ') {
        marc_add_field(r->marc, tag, start[0], start[1]);
        read_subfields(r, start + 2, end);
    } else {
        read_other_field(r, tag, start, end);
    }
}

/* Finds where a directory entry says that its field starts and ends. Returns false if there are no
 * field terminators at those places. */
static bool locate_field(const iso2709_parser *r, const char *entry, const char **start,
                         const char **end)
{
    long length = read_digits(entry + MARC_TAG_LENGTH, LENGTH_DIGITS);
    long offset = read_digits(entry + MARC_TAG_LENGTH + LENGTH_DIGITS, OFFSET_DIGITS);
    if (length < 1 || offset < 0 || offset + length > r->end - r->data)
        return false;
    *start = r->data + offset;
    *end = *start + length - 1;
    return (*start)[-1] == END_OF_FIELD && **end == END_OF_FIELD;
}

/* The extra part of a CCF entry begins with the field's segment. The item itself is segment 0. */
static void note_segment(marc_field *field, const char *entry)
{
    char segment = entry[ENTRY_SIZE];
    if (field && !marc_is_control_tag(entry) && g_ascii_isalnum(segment) && segment != '0')
        field->segment = segment;
}

/* Reads the fields where the directory says that they are. Returns false unless their lengths add
 * up to that of the data. */
static bool read_by_directory(iso2709_parser *r)
{
    long unlisted = r->end - r->data;
    for (const char *entry = r->directory; entry < r->data - 1; entry += r->entry_size) {
        const char *start;
        const char *end;
        if (!locate_field(r, entry, &start, &end) || (unlisted -= end + 1 - start) < 0)
            return false;
        read_field(r, entry, start, end);
        if (r->entry_size > ENTRY_SIZE)
            note_segment(r->marc->last_field, entry);
    }
    return unlisted == 0;
}

/* A field of 10,000 bytes overflows the four digits for its length. Some programs then clip the
 * number, and others write a wider entry. Returns the size that this entry really has. */
static size_t entry_width(const iso2709_parser *r, const char *entry, const char *start,
                          const char *end)
{
    char wide[48];
    size_t length = g_snprintf(wide, sizeof wide, "%04td%05td", end + 1 - start, start - r->data);
    const char *numbers = entry + MARC_TAG_LENGTH;
    bool grown = numbers + length < r->data && memcmp(numbers, wide, length) == 0;
    return grown ? MARC_TAG_LENGTH + length : ENTRY_SIZE;
}

/* Returns how many more fields there are than entries in the directory. */
static long count_surplus(const iso2709_parser *r)
{
    long surplus = -((r->data - r->directory) / ENTRY_SIZE);
    for (const char *c = r->data; c < r->end; c++)
        surplus += *c == END_OF_FIELD;
    return surplus;
}

/* Some converters break a field in two, and list only the first part in the directory. While there
 * are more fields than entries, one that does not start with $a is taken for such a second part,
 * and joins the field before it. Returns where the next field starts. */
static const char *read_continuations(iso2709_parser *r, const char *start, long *surplus)
{
    enum { CODE = 3 };
    for (; *surplus > 0 && r->end - start > CODE && start[CODE - 1] == DELIMITER &&
           start[CODE] != 'a';
         --*surplus) {
        const char *end = find(start, r->end, END_OF_FIELD);
        read_subfields(r, start + CODE - 1, end);
        r->marc->repairs++;
        start = end + (end < r->end);
    }
    return start;
}

/* Reads a record whose directory has wrong lengths, as happens when it outgrows the format or is
 * converted carelessly. The terminators still show where the fields end, and the directory gives
 * their tags. */
static bool read_by_terminators(iso2709_parser *r, GError **error)
{
    const char *entry = r->directory;
    const char *start = r->data;
    long surplus = count_surplus(r);
    while (entry + ENTRY_SIZE < r->data && start < r->end) {
        const char *end = find(start, r->end, END_OF_FIELD);
        /* A terminator may have strayed into the field. */
        long length = read_digits(entry + MARC_TAG_LENGTH, LENGTH_DIGITS);
        if (length > end - start && length <= r->end - start && start[length - 1] == END_OF_FIELD)
            for (; end < start + length - 1; surplus--)
                end = find(end + 1, r->end, END_OF_FIELD);
        read_field(r, entry, start, end);
        bool has_subfields = !marc_is_control_tag(entry) && find(start, end, DELIMITER) < end;
        entry += entry_width(r, entry, start, end);
        start = end + (end < r->end);
        start = has_subfields ? read_continuations(r, start, &surplus) : start;
    }
    if (entry + ENTRY_SIZE < r->data)
        return error_fail(error,
                          "it is cut short: the directory lists a field %.3s that is missing",
                          g_ascii_isalnum(*entry) ? entry : "");
    return (entry == r->data - 1 && start == r->end) ||
           error_fail(error, "its directory does not match its fields");
}

static iso2709_parser *start_again(iso2709_parser *r, arena *arena, const char *leader)
{
    r->marc = marc_new(arena);
    marc_set_leader(r->marc, leader, MARC_LEADER_LENGTH);
    return r;
}

marc_record *iso2709_read(arena *arena, const char *bytes, size_t length, const char *charset,
                          GError **error)
{
    /* A line end may follow a record that lacks its terminator. */
    while (length > 0 && (bytes[length - 1] == '\n' || bytes[length - 1] == '\r'))
        length--;
    bool terminated = length > 0 && bytes[length - 1] == END_OF_RECORD;
    const char *end = bytes + length - terminated;
    const char *directory = bytes + MIN(MARC_LEADER_LENGTH, end - bytes);
    const char *directory_end = find(directory, end, END_OF_FIELD);
    if (directory_end == end || directory_end - directory < ENTRY_SIZE) {
        error_set(error, "it has no ISO 2709 leader and directory");
        return NULL;
    }
    if (!terminated && end[-1] != END_OF_FIELD) {
        error_set(error, "it is cut short inside a field");
        return NULL;
    }

    g_auto(charset_decoder) decoder =
        charset_decoder_for(bytes, length, charset, bytes[LEADER_CODING] == 'a');
    const char *data = directory_end + 1;
    iso2709_parser r = {
        NULL, &decoder, directory, data, end, ENTRY_SIZE, arena_strndup(arena, data, end - data)};
    /* CCF's directory entries have an extra part, whose length is in the leader. */
    r.entry_size += MAX(read_digits(bytes + LEADER_OWN_PART, 1), 0);
    if (r.entry_size > ENTRY_SIZE && (directory_end - directory) % r.entry_size == 0 &&
        read_by_directory(start_again(&r, arena, bytes)))
        return r.marc;
    /* Where the leader has lost or gained a byte, the directory can be found from its end. */
    r.entry_size = ENTRY_SIZE;
    r.directory =
        directory_end - (directory_end - directory + ENTRY_SIZE / 2) / ENTRY_SIZE * ENTRY_SIZE;
    if (read_by_directory(start_again(&r, arena, bytes)))
        return r.marc;
    r.directory = directory;
    return read_by_terminators(start_again(&r, arena, bytes), error) ? r.marc : NULL;
}

static bool is_leader(const char *bytes, const char *end)
{
    return end - bytes > MARC_LEADER_LENGTH && g_ascii_isalpha(bytes[LEADER_TYPE]) &&
           read_digits(bytes, OFFSET_DIGITS) > 0 && memcmp(bytes + LEADER_COUNTS, "22", 2) == 0 &&
           read_digits(bytes + LEADER_BASE, OFFSET_DIGITS) > 0 &&
           memcmp(bytes + LEADER_LAYOUT, "45", 2) == 0;
}

const char *iso2709_next(const char **start, const char *end)
{
    /* Line ends, padding, a byte order mark and DOS's end-of-file mark come between records. */
    for (size_t padding = 1; *start < end && padding > 0; *start += padding)
        padding = (guchar)(*start)[0] <= ' ' ? 1 : utf8_mark_length(*start, end - *start);

    const char *first = *start;
    long declared = end - first > MARC_LEADER_LENGTH ? read_digits(first, OFFSET_DIGITS) : 0;
    if (declared > 0 && declared <= end - first &&
        find(first, first + declared, END_OF_RECORD) == first + declared - 1)
        return first + declared;

    for (const char *next = first + 1; next < end; next++)
        if (next[-1] == END_OF_RECORD || is_leader(next, end))
            return next;
    return end;
}

static inline char *write_digits(char *out, size_t value, size_t count)
{
#pragma GCC unroll 5
    for (size_t i = count; i-- > 0; value /= 10)
        out[i] = (char)('0' + value % 10);
    return out + count;
}

bool iso2709_assemble(const char *leader, const GPtrArray *fields, GString *out)
{
    size_t base = MARC_LEADER_LENGTH + fields->len * ENTRY_SIZE + 1;
    g_string_set_size(out, base)->str[base - 1] = END_OF_FIELD;
    bool fits = true;
    for (guint i = 0; i < fields->len; i++) {
        const GString *field = fields->pdata[i];
        size_t length = field->len - MARC_TAG_LENGTH + 1;
        size_t offset = out->len - base;
        fits &= length <= MAX_FIELD && out->len + length < MAX_RECORD;
        char *entry =
            mempcpy(out->str + MARC_LEADER_LENGTH + i * ENTRY_SIZE, field->str, MARC_TAG_LENGTH);
        entry = write_digits(entry, fits ? length : 0, LENGTH_DIGITS);
        write_digits(entry, fits ? offset : 0, OFFSET_DIGITS);
        g_string_append_len(out, field->str + MARC_TAG_LENGTH, (gssize)length - 1);
        g_string_append_c(out, END_OF_FIELD);
    }
    g_string_append_c(out, END_OF_RECORD);
    memcpy(out->str, leader, MARC_LEADER_LENGTH);
    write_digits(out->str, fits ? out->len : 0, OFFSET_DIGITS);
    write_digits(out->str + LEADER_COUNTS, 22, 2);
    write_digits(out->str + LEADER_BASE, fits ? base : 0, OFFSET_DIGITS);
    write_digits(out->str + LEADER_LAYOUT, 450, 3);
    return fits;
}

/* With its terminator. */
static size_t field_length(const marc_field *field)
{
    if (field->original)
        return field->original_length;
    size_t length = 1 + (field->text ? strlen(field->text) : sizeof field->indicators);
    for (const marc_subfield *part = field->subfields; part; part = part->next)
        length += 2 + strlen(part->text);
    return length;
}

static bool measure_fields(const marc_field *field, size_t *base, size_t *data, GError **error)
{
    for (; field; field = field->next) {
        size_t length = field_length(field);
        if (length > MAX_FIELD)
            return error_fail(error,
                              "its field %s is longer than the %d bytes that ISO 2709 allows",
                              field->tag, MAX_FIELD);
        *base += ENTRY_SIZE;
        *data += length;
    }
    return true;
}

static char *write_field(const marc_field *field, char *out)
{
    if (field->original)
        return mempcpy(out, field->original, field->original_length);
    out = field->text ? stpcpy(out, field->text)
                      : mempcpy(out, field->indicators, sizeof field->indicators);
    for (const marc_subfield *part = field->subfields; part; part = part->next) {
        *out++ = DELIMITER;
        *out++ = part->code;
        out = stpcpy(out, part->text);
    }
    *out++ = END_OF_FIELD;
    return out;
}

/* Moves `*entry` through the directory, and returns where the next field goes. */
static char *write_fields(const marc_field *field, char **entry, const char *data, char *out)
{
    for (; field; field = field->next) {
        const char *start = out;
        out = write_field(field, out);
        *entry = mempcpy(*entry, field->tag, MARC_TAG_LENGTH);
        *entry = write_digits(*entry, out - start, LENGTH_DIGITS);
        *entry = write_digits(*entry, start - data, OFFSET_DIGITS);
    }
    return out;
}

bool iso2709_write(const marc_record *marc, GString *out, GError **error)
{
    size_t base = MARC_LEADER_LENGTH + 1;
    size_t data = 1;
    if (!measure_fields(marc->controls, &base, &data, error) ||
        !measure_fields(marc->fields, &base, &data, error))
        return false;
    if (base + data > MAX_RECORD)
        return error_fail(error, "it is longer than the %d bytes that ISO 2709 allows", MAX_RECORD);

    char *leader = append_begin(out, base + data);
    char *entry = mempcpy(leader, marc->leader, MARC_LEADER_LENGTH);
    write_digits(leader, base + data, OFFSET_DIGITS);
    write_digits(leader + LEADER_BASE, base, OFFSET_DIGITS);
    char *end = write_fields(marc->controls, &entry, leader + base, leader + base);
    end = write_fields(marc->fields, &entry, leader + base, end);
    *entry = END_OF_FIELD;
    *end++ = END_OF_RECORD;
    append_end(out, end);
    return true;
}
