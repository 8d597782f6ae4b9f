#include "backends/z3950/screening.h"

#include <string.h>
#include <yaz/odr.h>

enum { DEEPEST = 64, LONG_LENGTH = 0x84, CONSTRUCTED = 0x20, EXPLICIT_0 = 0xA0 };

/* A page of 100 records with 200 copies each has about as many. */
enum { MOST_VALUES = 300000 };

typedef struct {
    const char *next;
    const char *end;
    GByteArray *out;
    size_t *values;
} cursor;

static bool copy_value(cursor *at, int depth, bool follows_oid);

static bool has_more(const cursor *at, bool is_indefinite)
{
    return is_indefinite ? at->end - at->next < 2 || at->next[0] || at->next[1]
                         : at->next < at->end;
}

/* Tags are implicit, so a string in pieces can be known only by its first piece. The one place
 * where a tag truly stands around an OCTET STRING is after the OID of an EXTERNAL. */
static bool copy_members(cursor *at, bool is_indefinite, int depth, bool may_hold_octets)
{
    guint start = at->out->len;
    for (bool follows_oid = false; has_more(at, is_indefinite);) {
        const char *member = at->next;
        if (!copy_value(at, depth + 1, follows_oid))
            return false;
        follows_oid = *member == ODR_OID;
    }
    at->next += is_indefinite ? 2 : 0;
    int class = 0;
    int tag = 0;
    ber_dectag((const char *)at->out->data + start, &class, &tag, &(int){0},
               (int)(at->out->len - start));
    return may_hold_octets || class != ODR_UNIVERSAL || tag != ODR_OCTETSTRING;
}

static bool copy_value(cursor *at, int depth, bool follows_oid)
{
    const char *start = at->next;
    int length = 0;
    int tag_size = ber_dectag(start, &(int){0}, &(int){0}, &(int){0}, (int)(at->end - start));
    int length_size =
        tag_size > 0 ? ber_declen(start + tag_size, &length, (int)(at->end - start - tag_size)) : 0;
    if (++*at->values > MOST_VALUES || length_size <= 0 || depth > DEEPEST ||
        length > at->end - start - tag_size - length_size)
        return false;
    at->next += tag_size + length_size;
    GByteArray *out = at->out;
    if (!(*start & CONSTRUCTED)) {
        at->next += MAX(length, 0);
        g_byte_array_append(out, (const guint8 *)start, at->next - start);
        return length >= 0;
    }

    guint before = out->len;
    g_byte_array_append(out, (const guint8 *)start, tag_size);
    guint content = g_byte_array_append(out, (const guint8[]){LONG_LENGTH, 0, 0, 0, 0}, 5)->len;
    bool is_sequence = *start == (CONSTRUCTED | ODR_SEQUENCE);
    cursor inside = {at->next, length < 0 ? at->end : at->next + length, out, at->values};
    if (!copy_members(&inside, length < 0, depth,
                      is_sequence || (follows_oid && (guint8)*start == EXPLICIT_0)))
        return false;
    at->next = inside.next;
    memcpy(out->data + content - 4, &(guint32){GUINT32_TO_BE(out->len - content)}, 4);
    /* An empty one is a string or a list, and either may as well be absent. */
    if (out->len == content && !is_sequence)
        g_byte_array_set_size(out, before);
    return true;
}

bool screening_copy(const char *value, int length, GByteArray *out)
{
    return copy_value(&(cursor){value, value + length, out, &(size_t){0}}, 0, false);
}

gssize screening_measure(screening_progress *progress, const char *bytes, size_t length)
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
