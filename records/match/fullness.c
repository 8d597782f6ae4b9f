#include "records/match/fullness.h"

#include "base/text/text.h"

#include <string.h>

size_t record_fullness(record *record)
{
    /* A field counts for more than its length, and local fields tell a reader nothing. */
    enum { FOR_A_FIELD = 40, MOST_FOR_TEXT = 200 };
    size_t fullness = 0;
    for (const marc_field *field = record_marc(record)->fields; field; field = field->next) {
        if (field->tag[0] >= '9' || text_is_one_of(field->tag, "035 040 049 852 876 877 878"))
            continue;
        size_t length = 0;
        for (const marc_subfield *part = field->subfields; part; part = part->next)
            length += strlen(part->text);
        fullness += FOR_A_FIELD + MIN(length, MOST_FOR_TEXT);
    }
    return fullness;
}
