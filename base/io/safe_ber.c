#include "base/io/safe_ber.h"

#include <string.h>
#include <yaz/proto.h>

enum { LONG_LENGTH = 0x84, CONSTRUCTED = 0x20 };

/* These are tags of the context-specific class. */
enum { SINGLE_TYPE = 0, OCTET_ALIGNED = 1, QUERY = 21, ATTRIBUTE_LIST = 44 };

typedef struct {
    const char *next;
    const char *end;
    GByteArray *out;
    safe_ber_limits *left;
} ber_copier;

/* One value of the message. */
typedef struct ber_value {
    const struct ber_value *parent; /* or NULL */
    int depth;
    int class;
    int tag;
    int is_constructed;
    int length; /* of its content, or -1 if that is indefinite */
    const char *start;
    int tag_size;

    /* These say what has been found among its members so far. */
    bool ends_with_oid;
    bool names_known_type; /* It has the OID of a type that YAZ decodes in an EXTERNAL. */
} ber_value;

static bool copy_value(ber_copier *self, ber_value *parent);

static bool has_tag(const ber_value *value, int class, int tag)
{
    return value && value->class == class && value->tag == tag;
}

static bool read_header(ber_copier *self, ber_value *value)
{
    int left = (int)(self->end - self->next);
    value->start = self->next;
    value->tag_size =
        ber_dectag(self->next, &value->class, &value->tag, &value->is_constructed, left);
    if (value->tag_size <= 0)
        return false;
    left -= value->tag_size;
    int length_size = ber_declen(self->next + value->tag_size, &value->length, left);
    if (length_size <= 0 || value->length > left - length_size)
        return false;
    self->next += value->tag_size + length_size;
    return value->is_constructed || value->length >= 0;
}

static bool is_known_type(const char *content, int length)
{
    Odr_oid oid[OID_SIZE + 1] = {0};
    size_t count = 1;
    for (int i = 0; i < length && count < OID_SIZE; i++) {
        oid[count] = (Odr_oid)((guint)oid[count] << 7 | (content[i] & 0x7F));
        count += !(content[i] & 0x80);
    }
    oid[count] = -1;
    oid[0] = (Odr_oid)MIN(oid[1] / 40, 2);
    oid[1] = (Odr_oid)(oid[1] - 40 * oid[0]);
    return z_ext_getentbyref(oid);
}

/* Tags are mostly implicit, so a constructed string can be recognised only by its first member
 * being an OCTET STRING. That is legitimate in a SEQUENCE, in the tag that follows the OID of an
 * EXTERNAL, and in the types of query that are plain text. */
static bool may_hold_octets(const ber_value *value)
{
    const ber_value *parent = value->parent;
    return has_tag(value, ODR_UNIVERSAL, ODR_SEQUENCE) ||
           (has_tag(value, ODR_CONTEXT, SINGLE_TYPE) && parent && parent->ends_with_oid) ||
           (value->depth == 2 && has_tag(parent, ODR_CONTEXT, QUERY));
}

static bool has_more(const ber_copier *self, bool is_indefinite)
{
    return is_indefinite ? self->end - self->next < 2 || self->next[0] || self->next[1]
                         : self->next < self->end;
}

static bool copy_members(ber_copier *self, ber_value *value)
{
    guint start = self->out->len;
    while (has_more(self, value->length < 0))
        if (!copy_value(self, value))
            return false;
    self->next += value->length < 0 ? 2 : 0;
    ber_value first = {0};
    ber_dectag((const char *)self->out->data + start, &first.class, &first.tag,
               &first.is_constructed, (int)(self->out->len - start));
    return !has_tag(&first, ODR_UNIVERSAL, ODR_OCTETSTRING) || may_hold_octets(value);
}

/* Copies a value whose content is BER, and gives it a definite length. An empty constructed value
 * is left out unless it is known to be no string. Only a list of attributes is needed when empty.
 */
static bool copy_container(ber_copier *self, ber_value *value)
{
    GByteArray *out = self->out;
    guint before = out->len;
    g_byte_array_append(out, (const guint8 *)value->start, value->tag_size);
    guint content = g_byte_array_append(out, (const guint8[]){LONG_LENGTH, 0, 0, 0, 0}, 5)->len;
    ber_copier inside = {self->next, value->length < 0 ? self->end : self->next + value->length,
                         out, self->left};
    if (!(value->is_constructed ? copy_members(&inside, value) : copy_value(&inside, value)))
        return false;
    self->next = value->length < 0 ? inside.next : inside.end;
    memcpy(out->data + content - 4, &(guint32){GUINT32_TO_BE(out->len - content)}, 4);
    if (out->len == content && !has_tag(value, ODR_UNIVERSAL, ODR_SEQUENCE) &&
        !has_tag(value, ODR_CONTEXT, ATTRIBUTE_LIST))
        g_byte_array_set_size(out, before);
    return true;
}

static bool copy_value(ber_copier *self, ber_value *parent)
{
    ber_value value = {.parent = parent, .depth = parent ? parent->depth + 1 : 0};
    if (self->left->values-- == 0 || value.depth > self->left->depth || !read_header(self, &value))
        return false;
    /* YAZ also decodes the octets of an EXTERNAL as BER, if it knows their type. */
    bool holds_ber = value.is_constructed || (parent && parent->names_known_type &&
                                              has_tag(&value, ODR_CONTEXT, OCTET_ALIGNED));
    if (holds_ber && !copy_container(self, &value))
        return false;
    if (!holds_ber) {
        self->next += value.length;
        g_byte_array_append(self->out, (const guint8 *)value.start, self->next - value.start);
    }
    if (parent) {
        parent->ends_with_oid = has_tag(&value, ODR_UNIVERSAL, ODR_OID);
        parent->names_known_type |=
            parent->ends_with_oid &&
            (holds_ber || is_known_type(self->next - value.length, value.length));
    }
    return true;
}

Z_APDU *safe_ber_decode(ODR decoder, const char *message, int length, safe_ber_limits limits)
{
    g_autoptr(GByteArray) safe = g_byte_array_sized_new(length + 256);
    if (!copy_value(&(ber_copier){message, message + length, safe, &limits}, NULL) ||
        safe->len == 0)
        return NULL;
    Z_APDU *apdu = NULL;
    odr_setbuf(decoder, (char *)safe->data, (int)safe->len, 0);
    bool is_valid = z_APDU(decoder, &apdu, 0, NULL);
    odr_setbuf(decoder, NULL, 0, 0);
    return is_valid ? apdu : NULL;
}

/* Gives the size of a value's tag and length; 0 if they have not all come; or -1 if they are wrong.
 * `content` gets the length, which is -1 if it is indefinite. */
static int measure_header(const char *start, int left, int *content)
{
    enum { LONG_TAG = 0x1F, INDEFINITE = 0x80 };
    if (left >= 2 && (start[0] & LONG_TAG) != LONG_TAG && (guchar)start[1] <= INDEFINITE) {
        *content = (guchar)start[1] == INDEFINITE ? -1 : start[1];
        return 2;
    }
    int tag_size = ber_dectag(start, &(int){0}, &(int){0}, &(int){0}, left);
    int length_size = tag_size > 0 ? ber_declen(start + tag_size, content, left - tag_size) : 0;
    return length_size > 0 ? tag_size + length_size : length_size < -1 ? -1 : 0;
}

gssize safe_ber_measure(safe_ber_progress *progress, const char *bytes, size_t length)
{
    /* Every message begins with a constructed, context-specific tag. Without this check, a web page
     * would be taken for the start of a long BER value. */
    if ((*bytes & 0xE0) != 0xA0)
        return -1;
    while (progress->length == 0 || progress->open > 0) {
        const char *start = bytes + MIN(progress->length, length);
        int left = (int)(bytes + length - start);
        int content = 0;
        int header_size = measure_header(start, left, &content);
        if (header_size <= 0)
            return header_size;
        progress->length += (size_t)header_size + MAX(content, 0);
        progress->open += content < 0;
        progress->open -= progress->open > 0 && !start[0] && !start[1];
    }
    return progress->length <= length ? (gssize)progress->length : 0;
}
