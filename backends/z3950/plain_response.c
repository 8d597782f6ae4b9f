#include "backends/z3950/plain_response.h"

#include <stdbool.h>

/* These are the first bytes of values, and so include the class and the constructed bit. */
enum {
    SEARCH_RESPONSE = 0xB7,
    PRESENT_RESPONSE = 0xB9,
    RESULT_COUNT = 0x97,
    RECORDS_RETURNED = 0x98,
    NEXT_POSITION = 0x99,
    SEARCH_STATUS = 0x96,
    RESULT_SET_STATUS = 0x9A,
    PRESENT_STATUS = 0x9B,
    RESPONSE_RECORDS = 0xBC,
    NAME_PLUS_RECORD = 0x30,
    DATABASE_NAME = 0x80,
    RECORD = 0xA1,
    RETRIEVAL_RECORD = 0xA1,
    EXTERNAL = 0x28,
    DIRECT_REFERENCE = 0x06,
    OCTET_ALIGNED = 0x81,

    CONSTRUCTED = 0x20,
    INDEFINITE = 0x80,
};

#define ADDITIONAL_SEARCH_INFO "\xBF\x81\x4B"
#define OTHER_INFORMATION "\xBF\x81\x49"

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

/* Gives NULL, and does not move on, unless the next value has the tag and is such a number. */
static Odr_int *read_number(ODR odr, content *members, guchar tag)
{
    content rest = *members;
    content bytes;
    if (!read_primitive(&rest, tag, &bytes) || bytes.next == bytes.end ||
        bytes.end - bytes.next > (int)sizeof(gint32) || *bytes.next & 0x80)
        return NULL;
    Odr_int number = 0;
    while (bytes.next < bytes.end)
        number = number << 8 | (guchar)*bytes.next++;
    *members = rest;
    return odr_intdup(odr, number);
}

static Odr_bool *read_flag(ODR odr, content *members, guchar tag)
{
    content bytes;
    return read_primitive(members, tag, &bytes) && bytes.end - bytes.next == 1
               ? odr_booldup(odr, *bytes.next != 0)
               : NULL;
}

static bool begins_with(const content *members, const char *tag)
{
    return (size_t)(members->end - members->next) > strlen(tag) &&
           memcmp(members->next, tag, strlen(tag)) == 0;
}

/* Reads any records, and returns whether nothing but remarks follows. */
static bool read_rest(ODR odr, content *members, Z_Records **records)
{
    if (is_next(members, RESPONSE_RECORDS) && !(*records = read_list(odr, members)))
        return false;
    return begins_with(members, ADDITIONAL_SEARCH_INFO) ||
           begins_with(members, OTHER_INFORMATION) || leave(&(content){0}, members);
}

static bool read_search_response(ODR odr, content *members, Z_SearchResponse *out)
{
    *out = (Z_SearchResponse){.resultCount = read_number(odr, members, RESULT_COUNT)};
    out->numberOfRecordsReturned = read_number(odr, members, RECORDS_RETURNED);
    out->nextResultSetPosition = read_number(odr, members, NEXT_POSITION);
    out->searchStatus = read_flag(odr, members, SEARCH_STATUS);
    out->resultSetStatus = read_number(odr, members, RESULT_SET_STATUS);
    out->presentStatus = read_number(odr, members, PRESENT_STATUS);
    return out->resultCount && out->numberOfRecordsReturned && out->nextResultSetPosition &&
           out->searchStatus && read_rest(odr, members, &out->records);
}

static bool read_present_response(ODR odr, content *members, Z_PresentResponse *out)
{
    *out =
        (Z_PresentResponse){.numberOfRecordsReturned = read_number(odr, members, RECORDS_RETURNED)};
    out->nextResultSetPosition = read_number(odr, members, NEXT_POSITION);
    out->presentStatus = read_number(odr, members, PRESENT_STATUS);
    return out->numberOfRecordsReturned && out->nextResultSetPosition && out->presentStatus &&
           read_rest(odr, members, &out->records);
}

Z_APDU *plain_response_read(ODR odr, const char *apdu, size_t length)
{
    content whole = {apdu, apdu + length, false};
    content members;
    struct {
        Z_APDU apdu;
        Z_SearchResponse search;
        Z_PresentResponse present;
    } *all = odr_malloc(odr, sizeof *all);
    if (enter(&whole, SEARCH_RESPONSE, &members) &&
        read_search_response(odr, &members, &all->search))
        all->apdu = (Z_APDU){Z_APDU_searchResponse, {.searchResponse = &all->search}};
    else if (enter(&whole, PRESENT_RESPONSE, &members) &&
             read_present_response(odr, &members, &all->present))
        all->apdu = (Z_APDU){Z_APDU_presentResponse, {.presentResponse = &all->present}};
    else
        return NULL;
    return &all->apdu;
}
