#include "records/match/detail_score.h"

#include "base/text/text.h"

#include <string.h>

size_t record_detail_score(record *record)
{
    /* Each field earns some points, and one more for each byte up to a limit, so that one long note
     * does not outweigh many fields. Local fields, control numbers and holdings earn none. */
    enum { POINTS_PER_FIELD = 40, MOST_POINTS_FOR_TEXT = 200 };
    size_t score = 0;
    record_read_rest(record);
    for (const marc_field *field = record_marc(record)->fields; field; field = field->next) {
        if (field->tag[0] >= '9' || text_is_one_of(field->tag, "035 040 049 852 876 877 878"))
            continue;
        size_t length = 0;
        for (const marc_subfield *part = field->subfields; part; part = part->next)
            length += strlen(part->text);
        score += POINTS_PER_FIELD + MIN(length, MOST_POINTS_FOR_TEXT);
    }
    return score;
}
