#include "backends/z3950/plain_records.h"

#include <stdbool.h>

/* These are the first bytes of values, and so include the class and the constructed bit. */
enum {
    SEARCH_RESPONSE = 0xB7,
    PRESENT_RESPONSE = 0xB9,
    RESPONSE_RECORDS = 0xBC,
    NAME_PLUS_RECORD = 0x30,
    DATABASE_NAME = 0x80,
    RECORD = 0xA1,
    RETRIEVAL_RECORD = 0xA1,
    EXTERNAL = 0x28,
    DIRECT_REFERENCE = 0x06,
    OCTET_ALIGNED = 0x81,

    CONSTRUCTED = 0x20,
    LONG_TAG = 0x1F,
    INDEFINITE = 0x80,
};

enum { MOST_RECORDS = 10000 };

/* The content of a value. One of indefinite length may reach to the end of the value around it. */
typedef struct {
    const char *next;
    const char *end;
    bool is_indefinite;
} content;

static inline bool is_next(const content *outer, guchar tag)
{
    return outer->end - outer->next >= 2 && (guchar)*outer->next == tag;
}

/* Finds the content of the next value, if that has the tag. */
static inline bool enter(const content *outer, guchar tag, content *inner)
{
    if (!is_next(outer, tag))
        return false;
    guchar first = outer->next[1];
    const char *start = outer->next + 2;
    size_t length = first < INDEFINITE ? first : 0;
    if (first > INDEFINITE + 4 || first - INDEFINITE > outer->end - start)
        return false;
    for (int i = INDEFINITE; i < first; i++)
        length = length << 8 | (guchar)*start++;
    if (length > (size_t)(outer->end - start) || (first == INDEFINITE && !(tag & CONSTRUCTED)))
        return false;
    *inner =
        (content){start, first == INDEFINITE ? outer->end : start + length, first == INDEFINITE};
    return true;
}

/* Moves past the value that was entered, if all its content has been read. */
static inline bool leave(content *outer, const content *inner)
{
    if (inner->is_indefinite ? !is_next(inner, 0) || inner->next[1] : inner->next != inner->end)
        return false;
    outer->next = inner->next + (inner->is_indefinite ? 2 : 0);
    return true;
}

static inline bool read_primitive(content *outer, guchar tag, content *inner)
{
    if (!enter(outer, tag, inner))
        return false;
    outer->next = inner->end;
    return true;
}

typedef struct {
    ODR odr;
    content syntax_bytes; /* of the last record, whose syntax the next mostly has too */
    Odr_oid *syntax;
} record_reader;

static bool read_syntax(record_reader *self, content *external)
{
    const char *start = external->next;
    content oid;
    if (!read_primitive(external, DIRECT_REFERENCE, &oid))
        return false;
    const content *last = &self->syntax_bytes;
    if (self->syntax && oid.end - oid.next == last->end - last->next &&
        memcmp(oid.next, last->next, oid.end - oid.next) == 0)
        return true;
    self->syntax_bytes = oid;
    odr_setbuf(self->odr, (char *)start, (int)(oid.end - start), 0);
    return odr_oid(self->odr, &self->syntax, 0, NULL);
}

static Z_NamePlusRecord *new_record(const record_reader *self, content bytes)
{
    struct {
        Z_NamePlusRecord item;
        Z_External external;
        Odr_oct octets;
    } *all = odr_malloc(self->odr, sizeof *all);
    all->octets = (Odr_oct){(char *)bytes.next, (int)(bytes.end - bytes.next)};
    all->external = (Z_External){.direct_reference = self->syntax,
                                 .which = Z_External_octet,
                                 .u.octet_aligned = &all->octets};
    all->item = (Z_NamePlusRecord){.which = Z_NamePlusRecord_databaseRecord,
                                   .u.databaseRecord = &all->external};
    return &all->item;
}

static Z_NamePlusRecord *read_record(record_reader *self, content *list)
{
    content item, name, record, retrieval, external, bytes;
    bool is_plain =
        enter(list, NAME_PLUS_RECORD, &item) &&
        (!is_next(&item, DATABASE_NAME) || read_primitive(&item, DATABASE_NAME, &name)) &&
        enter(&item, RECORD, &record) && enter(&record, RETRIEVAL_RECORD, &retrieval) &&
        enter(&retrieval, EXTERNAL, &external) && read_syntax(self, &external) &&
        read_primitive(&external, OCTET_ALIGNED, &bytes) && leave(&retrieval, &external) &&
        leave(&record, &retrieval) && leave(&item, &record) && leave(list, &item);
    return is_plain ? new_record(self, bytes) : NULL;
}

static Z_Records *read_list(ODR odr, content *members)
{
    content list;
    if (!enter(members, RESPONSE_RECORDS, &list))
        return NULL;
    record_reader reader = {.odr = odr};
    g_autoptr(GPtrArray) items = g_ptr_array_sized_new(32);
    while (!leave(members, &list)) {
        Z_NamePlusRecord *item = items->len < MOST_RECORDS ? read_record(&reader, &list) : NULL;
        if (!item)
            return NULL;
        g_ptr_array_add(items, item);
    }
    size_t size = items->len * sizeof *items->pdata;
    Z_NamePlusRecordList *all = odr_malloc(odr, sizeof *all);
    *all =
        (Z_NamePlusRecordList){(int)items->len, memcpy(odr_malloc(odr, size), items->pdata, size)};
    Z_Records *records = odr_malloc(odr, sizeof *records);
    *records = (Z_Records){Z_Records_DBOSD, {.databaseOrSurDiagnostics = all}};
    return items->len > 0 ? records : NULL;
}

/* Before the list, both responses have a few numbers and flags. After it, they have only remarks
 * that srugate does not read. */
Z_Records *plain_records_take(ODR odr, const char *apdu, size_t length, GByteArray *rest)
{
    content whole = {apdu, apdu + length, false};
    content members, member;
    if (!enter(&whole, SEARCH_RESPONSE, &members) && !enter(&whole, PRESENT_RESPONSE, &members))
        return NULL;
    const char *first = members.next;
    while (members.next < members.end && !(*members.next & CONSTRUCTED) &&
           (*members.next & LONG_TAG) != LONG_TAG && members.next - first < INDEFINITE)
        if (!read_primitive(&members, *members.next, &member))
            return NULL;
    guint8 head[] = {*apdu, members.next - first};
    Z_Records *records = members.next - first < INDEFINITE ? read_list(odr, &members) : NULL;
    if (records)
        g_byte_array_append(g_byte_array_append(rest, head, sizeof head), (guint8 *)first, head[1]);
    else
        odr_reset(odr);
    return records;
}
