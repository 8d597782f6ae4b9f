#include "backends/z3950/safe_ber.h"

#include <string.h>
#include <yaz/odr.h>

enum { DEEPEST = 64, LONG_LENGTH = 0x84, CONSTRUCTED = 0x20, EXPLICIT_0 = 0xA0 };

/* A reply of 100 records with 200 copies each has about this many values. */
enum { MOST_VALUES = 300000 };

typedef struct {
    const char *next;
    const char *end;
    GByteArray *out;
    size_t *values;
} ber_copier;

static bool copy_value(ber_copier *self, int depth, bool follows_oid);

static bool has_more(const ber_copier *self, bool is_indefinite)
{
    return is_indefinite ? self->end - self->next < 2 || self->next[0] || self->next[1]
                         : self->next < self->end;
}

/* Tags are implicit, so a constructed string can be recognised only by its first member being an
 * OCTET STRING. That is legitimate in a SEQUENCE, and in the tag that follows the OID of an
 * EXTERNAL, for which `may_hold_octets` is set. */
static bool copy_members(ber_copier *self, bool is_indefinite, int depth, bool may_hold_octets)
{
    guint start = self->out->len;
    for (bool follows_oid = false; has_more(self, is_indefinite);) {
        const char *member = self->next;
        if (!copy_value(self, depth + 1, follows_oid))
            return false;
        follows_oid = *member == ODR_OID;
    }
    self->next += is_indefinite ? 2 : 0;
    int class = 0;
    int tag = 0;
    ber_dectag((const char *)self->out->data + start, &class, &tag, &(int){0},
               (int)(self->out->len - start));
    return may_hold_octets || class != ODR_UNIVERSAL || tag != ODR_OCTETSTRING;
}

static bool copy_value(ber_copier *self, int depth, bool follows_oid)
{
    const char *start = self->next;
    int length = 0;
    int tag_size = ber_dectag(start, &(int){0}, &(int){0}, &(int){0}, (int)(self->end - start));
    int length_size =
        tag_size > 0 ? ber_declen(start + tag_size, &length, (int)(self->end - start - tag_size))
                     : 0;
    if (++*self->values > MOST_VALUES || length_size <= 0 || depth > DEEPEST ||
        length > self->end - start - tag_size - length_size)
        return false;
    self->next += tag_size + length_size;
    GByteArray *out = self->out;
    if (!(*start & CONSTRUCTED)) {
        self->next += MAX(length, 0);
        g_byte_array_append(out, (const guint8 *)start, self->next - start);
        return length >= 0;
    }

    guint before = out->len;
    g_byte_array_append(out, (const guint8 *)start, tag_size);
    guint content = g_byte_array_append(out, (const guint8[]){LONG_LENGTH, 0, 0, 0, 0}, 5)->len;
    bool is_sequence = *start == (CONSTRUCTED | ODR_SEQUENCE);
    ber_copier inside = {self->next, length < 0 ? self->end : self->next + length, out,
                         self->values};
    if (!copy_members(&inside, length < 0, depth,
                      is_sequence || (follows_oid && (guint8)*start == EXPLICIT_0)))
        return false;
    self->next = inside.next;
    memcpy(out->data + content - 4, &(guint32){GUINT32_TO_BE(out->len - content)}, 4);
    /* An empty constructed value is a string or a list, and leaving either out loses nothing. */
    if (out->len == content && !is_sequence)
        g_byte_array_set_size(out, before);
    return true;
}

bool safe_ber_copy(const char *value, int length, GByteArray *out)
{
    return copy_value(&(ber_copier){value, value + length, out, &(size_t){0}}, 0, false);
}

gssize safe_ber_measure(safe_ber_progress *progress, const char *bytes, size_t length)
{
    while (progress->length == 0 || progress->open > 0) {
        const char *start = bytes + MIN(progress->length, length);
        int left = (int)(bytes + length - start);
        int content = 0;
        int tag_size = ber_dectag(start, &(int){0}, &(int){0}, &(int){0}, left);
        int length_size =
            tag_size > 0 ? ber_declen(start + tag_size, &content, left - tag_size) : 0;
        if (length_size <= 0)
            return length_size < -1 ? -1 : 0;
        progress->length += tag_size + length_size + MAX(content, 0);
        progress->open += content < 0;
        progress->open -= progress->open > 0 && !start[0] && !start[1];
    }
    return progress->length <= length ? (gssize)progress->length : 0;
}
