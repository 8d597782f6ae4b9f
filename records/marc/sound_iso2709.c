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

/* An entry has four digits for the field's length, and five for its offset. */
static inline bool is_entry_for(const char *entry, gint64 length, gint64 offset)
{
    enum { OFFSETS = 100000, LAST_LENGTHS = 1000 };
    const char *digits = entry + MARC_TAG_LENGTH;
    gint64 rest = read_eight_digits(digits + 1);
    return offset < OFFSETS && rest >= 0 && g_ascii_isdigit(*digits) &&
           (gint64)(*digits - '0') * LAST_LENGTHS * OFFSETS + rest == length * OFFSETS + offset;
}

static inline void append_field(marc_field **first, marc_field **last, marc_field *field)
{
    *(*last ? &(*last)->next : first) = field;
    *last = field;
}

static bool read_fields(marc_record *marc, const char *directory, const char *data, size_t size)
{
    size_t count = (data - directory) / ISO2709_ENTRY_SIZE;
    marc_field *field = arena_array(marc->arena, marc_field, count);
    char *copy = memcpy(arena_reserve(marc->arena, size + 2 * (size_t)SIMD_SIZE), data, size);
    memset(copy + size, 0, 2 * (size_t)SIMD_SIZE);
    field_reader reader = {copy, simd_bits(simd_not_printable(simd_load(copy, SIMD_SIZE))), marc,
                           false};
    char *start = copy;
    for (const char *entry = directory; count-- > 0; entry += ISO2709_ENTRY_SIZE, field++) {
        memcpy(field->tag, entry, MARC_TAG_LENGTH);
        memcpy(field->role, entry, MARC_TAG_LENGTH);
        unsigned tag = marc_tag_number(entry);
        char *next = tag >= FIRST_DATA_TAG ? read_data_field(&reader, field, start)
                     : tag > 0             ? read_control_field(&reader, field, start)
                                           : NULL;
        if (!next || !is_entry_for(entry, next - start, start - copy))
            return false;
        field->original = reader.has_cleaned ? NULL : data + (start - copy);
        reader.has_cleaned = false;
        field->original_length = next - start;
        if (tag >= FIRST_DATA_TAG)
            append_field(&marc->fields, &marc->last_field, field);
        else
            append_field(&marc->controls, &marc->last_control, field);
        start = next;
    }
    return start == copy + size;
}

marc_record *sound_iso2709_read(arena *arena, const char *bytes, size_t length)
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
    marc_record *marc = marc_new(arena);
    marc_set_leader(marc, bytes, MARC_LEADER_LENGTH);
    const char *data = directory_end + 1;
    return read_fields(marc, directory, data, last - data) ? marc : NULL;
}
