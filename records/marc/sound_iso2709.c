#include "records/marc/sound_iso2709.h"

#include "base/simd.h"
#include "base/text/text.h"
#include "records/marc/iso2709.h"

enum { LEADER_OWN_PART = 22, FIRST_DATA_TAG = 10, INDICATORS = 2 };

/* It goes from one stop to the next, in a copy of the fields that ends with a block of NULs. A stop
 * is a byte that is not printable ASCII. The texts are cut out of the copy in place. */
typedef struct {
    char *block;
    unsigned stops; /* Those in the block that are still to come. */
    marc_record *marc;
    bool has_cleaned; /* It has changed a text of the present field. */
} field_reader;

G_ALWAYS_INLINE static inline char *next_stop(field_reader *self)
{
    while (!self->stops) {
        self->block += SIMD_SIZE;
        self->stops = simd_bits(simd_not_printable(simd_load(self->block, SIMD_SIZE)));
    }
    char *stop = self->block + __builtin_ctz(self->stops);
    self->stops &= self->stops - 1;
    return stop;
}

/* Reads up to the next control character, which it replaces with a NUL and returns. Sets `*next` to
 * what follows. Returns NUL if the text is not UTF-8. */
G_ALWAYS_INLINE static inline char read_text(field_reader *self, const char **text, char **next)
{
    char *stop = next_stop(self);
    if (G_UNLIKELY((guchar)*stop >= 0x80)) {
        while ((guchar)*stop >= 0x80)
            stop = next_stop(self);
        if (!text_is_plainly_clean(*text, stop - *text)) {
            if (!text_is_utf8(*text, stop - *text))
                return '\0';
            *text = text_clean(self->marc->arena, *text, stop - *text, &self->marc->repairs);
            self->has_cleaned = true;
        }
    }
    char mark = *stop;
    *stop = '\0';
    *next = stop + 1;
    return mark;
}

/* These two return where the next field starts, or NULL if this one is not sound. */
G_ALWAYS_INLINE static inline char *read_control_field(field_reader *self, marc_field *field,
                                                       char *at)
{
    field->text = at;
    return read_text(self, &field->text, &at) == ISO2709_END_OF_FIELD ? at : NULL;
}

G_ALWAYS_INLINE static inline char *read_data_field(field_reader *self, marc_field *field, char *at)
{
    if (next_stop(self) != at + INDICATORS || !marc_is_legal_indicator(at[0]) ||
        !marc_is_legal_indicator(at[1]))
        return NULL;
    memcpy(field->indicators, at, INDICATORS);
    char mark = at[INDICATORS];
    at += INDICATORS + 1;
    for (marc_subfield **link = &field->subfields; mark == ISO2709_DELIMITER;) {
        if (!g_ascii_isalnum(*at))
            return NULL;
        marc_subfield *part = *link = arena_reserve(self->marc->arena, sizeof *part);
        *part = (marc_subfield){*at, at + 1, NULL};
        link = &part->next;
        mark = read_text(self, &part->text, &at);
        if (G_UNLIKELY(part->code == '6'))
            marc_read_linkage(field, part->text);
    }
    return mark == ISO2709_END_OF_FIELD && field->subfields ? at : NULL;
}

/* Reads eight digits at once, or gives -1. */
static inline gint64 read_eight_digits(const char *digits)
{
    const guint64 each_byte = 0x0101010101010101;
    guint64 values = simd_load_number(digits, 8) ^ '0' * each_byte;
    if (((values + (0x80 - 10) * each_byte) | values) & 0x80 * each_byte)
        return -1;
    values = (values * 10 + (values >> 8)) & 0x00FF00FF00FF00FF;
    values = (values * 100 + (values >> 16)) & 0x0000FFFF0000FFFF;
    return (gint64)((values * 10000 + (values >> 32)) & G_MAXUINT32);
}

/* An entry has four digits for the field's length, and five for its offset. Gives the length, or 0
 * if the entry is not for a field at that offset. */
static inline size_t length_in_entry(const char *entry, size_t offset)
{
    enum { OFFSETS = 100000, LAST_LENGTHS = 1000 };
    const char *digits = entry + MARC_TAG_LENGTH;
    gint64 rest = read_eight_digits(digits + 1);
    return rest >= 0 && g_ascii_isdigit(*digits) && (size_t)(rest % OFFSETS) == offset
               ? (size_t)(*digits - '0') * LAST_LENGTHS + rest / OFFSETS
               : 0;
}

static inline void add_unread_field(marc_record *marc, const char *tag, bool is_control,
                                    const char *start, size_t length)
{
    marc_field *field = arena_reserve(marc->arena, sizeof *field);
    *field = (marc_field){.original = start, .original_length = length};
    memcpy(field->tag, tag, MARC_TAG_LENGTH);
    memcpy(field->role, tag, MARC_TAG_LENGTH);
    marc_field **last = is_control ? &marc->last_control : &marc->last_field;
    *(*last ? &(*last)->next : is_control ? &marc->controls : &marc->fields) = field;
    *last = field;
}

static inline bool has_sound_ends(const char *field, size_t length)
{
    return length > INDICATORS + 1 && marc_is_legal_indicator(field[0]) &&
           marc_is_legal_indicator(field[1]) && field[INDICATORS] == ISO2709_DELIMITER &&
           field[length - 1] == ISO2709_END_OF_FIELD;
}

/* Library systems have tags of their own, such as AVA and Z30. */
static bool is_lettered_tag(const char *tag)
{
    return g_ascii_isupper(tag[0]) && (g_ascii_isupper(tag[1]) || g_ascii_isdigit(tag[1])) &&
           (g_ascii_isupper(tag[2]) || g_ascii_isdigit(tag[2]));
}

/* Lists the wanted fields, and gives the sum of their lengths; or 0 if the directory is not sound.
 */
static size_t read_directory(marc_record *marc, const char *entry, const char *data, size_t size,
                             const marc_tags *wanted)
{
    size_t offset = 0;
    size_t listed = 0;
    for (size_t length; entry + 1 < data; entry += ISO2709_ENTRY_SIZE, offset += length) {
        length = length_in_entry(entry, offset);
        unsigned tag = marc_tag_number(entry);
        if (length == 0 || length > size - offset || (tag == 0 && !is_lettered_tag(entry)))
            return 0;
        bool is_control = tag > 0 && tag < FIRST_DATA_TAG;
        if (!wanted || tag < FIRST_DATA_TAG || marc_tags_have(wanted, tag)) {
            add_unread_field(marc, entry, is_control, data + offset, length);
            listed += length;
        } else if (!has_sound_ends(data + offset, length)) {
            return 0;
        }
        if (!is_control && !marc->original_fields)
            marc->original_fields = data + offset;
    }
    return offset == size ? listed : 0;
}

static char *copy_fields(char *out, const marc_field *field)
{
    while (field) {
        const char *start = field->original;
        const char *end = start;
        for (; field && field->original == end; field = field->next)
            end += field->original_length;
        out = mempcpy(out, start, end - start);
    }
    return out;
}

/* Returns where the next list starts, or NULL if a field is not sound. */
G_ALWAYS_INLINE static inline char *read_list(field_reader *self, marc_field *field, char *start,
                                              bool is_control)
{
    for (; field; start += field->original_length, field = field->next) {
        char *next = is_control ? read_control_field(self, field, start)
                                : read_data_field(self, field, start);
        if (next != start + field->original_length)
            return NULL;
        field->original = self->has_cleaned ? NULL : field->original;
        self->has_cleaned = false;
    }
    return start;
}

static bool read_fields(marc_record *marc, size_t size)
{
    char *copy = arena_reserve(marc->arena, size + 2 * (size_t)SIMD_SIZE);
    memset(copy_fields(copy_fields(copy, marc->controls), marc->fields), 0, 2 * (size_t)SIMD_SIZE);
    field_reader reader = {copy, simd_bits(simd_not_printable(simd_load(copy, SIMD_SIZE))), marc,
                           false};
    char *rest = read_list(&reader, marc->controls, copy, true);
    return rest && read_list(&reader, marc->fields, rest, false);
}

/* U+FFFE and U+FFFF are UTF-8, but no XML may have them. */
static bool is_legal_utf8(const char *text, size_t size)
{
    for (const char *c = text; (c = memchr(c, '\xEF', text + size - c)); c++)
        if (text + size - c > 2 && c[1] == '\xBF' && (guchar)c[2] >= 0xBE)
            return false;
    return text_is_utf8(text, size);
}

typedef struct {
    simd_block all;
    simd_block faults;
    simd_block field_ends; /* A count for each place in a block. */
} text_findings;

G_ALWAYS_INLINE static inline void look_at(text_findings *found, simd_block bytes, simd_block next)
{
    found->all |= bytes;
    found->field_ends -= bytes == ISO2709_END_OF_FIELD;
    found->faults |=
        simd_between(bytes, 0, ISO2709_END_OF_RECORD) |
        ((bytes == ISO2709_DELIMITER) & (~simd_between(next, '!', 'z') | (next == '@')));
}

/* Whether reading that many fields would find nothing to repair between their ends. A byte follows
 * them. */
static bool has_sound_text(const char *data, size_t size, size_t field_count)
{
    text_findings found = {0};
    size_t field_ends = 0;
    const char *at = data;
    for (size_t left = size / SIMD_SIZE, count; (count = MIN(left, SIMD_MOST_SUMMED));
         left -= count) {
        for (const char *end = at + count * SIMD_SIZE; at < end; at += SIMD_SIZE)
            look_at(&found, simd_load(at, SIMD_SIZE), simd_load(at + 1, SIMD_SIZE));
        field_ends += simd_sum(found.field_ends);
        found.field_ends = (simd_block){0};
    }
    char last[SIMD_SIZE + 1];
    memcpy(memset(last, ' ', sizeof last), at, size % SIMD_SIZE);
    look_at(&found, simd_load(last, SIMD_SIZE), simd_load(last + 1, SIMD_SIZE));
    return !simd_bits(found.faults) && field_ends + simd_sum(found.field_ends) == field_count &&
           (!simd_bits(found.all) || is_legal_utf8(data, size));
}

marc_record *sound_iso2709_read(arena *arena, const char *bytes, size_t length,
                                const marc_tags *wanted)
{
    const char *directory = bytes + MIN(length, MARC_LEADER_LENGTH);
    const char *last = bytes + length - (length > 0);
    const char *directory_end =
        last > directory ? simd_find(bytes, last, simd_not_printable) : last;
    if (directory_end == last || directory_end <= directory ||
        *directory_end != ISO2709_END_OF_FIELD || *last != ISO2709_END_OF_RECORD ||
        (directory_end - directory) % ISO2709_ENTRY_SIZE != 0 ||
        (bytes[LEADER_OWN_PART] >= '1' && bytes[LEADER_OWN_PART] <= '9'))
        return NULL;
    /* Unless a record says that it is UTF-8, &#x stands for a character that MARC-8 lacks. */
    if (bytes[LEADER_CODING] != 'a' && memchr(bytes, '#', length) &&
        memmem(bytes, length, "&#x", 3))
        return NULL;
    const char *data = directory_end + 1;
    size_t size = last - data;
    if (wanted && !has_sound_text(data, size, (data - directory) / ISO2709_ENTRY_SIZE))
        return NULL;
    marc_record *marc = marc_new(arena);
    marc_set_leader(marc, bytes, MARC_LEADER_LENGTH);
    size_t listed = read_directory(marc, directory, data, size, wanted);
    marc->original_end = last;
    return listed > 0 && read_fields(marc, listed) ? marc : NULL;
}
