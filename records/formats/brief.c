#include "records/formats/brief.h"

/* Numbers, the main entry or heading, the title, the edition, the imprint, the extent and the host.
 */
#define BRIEF_MARC21 "010 020 022 024 1XX 245 250 260 264 300 773"
#define BRIEF_UNIMARC "010 011 100 101 200 205 210 214 215 461 463 700 710 720"
#define BRIEF_UNIMARC_AUTHORITY "100 101 2XX"

static bool is_among(const marc_field *field, const char *tags)
{
    for (; *tags; tags += MARC_TAG_LENGTH + (tags[MARC_TAG_LENGTH] == ' '))
        if (marc_is(field, tags))
            return true;
    return false;
}

static void keep_fields(marc_record *marc, const char *tags)
{
    marc->last_field = NULL;
    marc->last_subfield = NULL;
    for (marc_field **link = &marc->fields; *link;) {
        if (is_among(*link, tags))
            link = &(marc->last_field = *link)->next;
        else
            *link = (*link)->next;
    }
}

static void keep_elements(dc_record *dc)
{
    static const dc_element dropped[] = {DC_SUBJECT,  DC_DESCRIPTION, DC_CONTRIBUTOR,
                                         DC_RELATION, DC_COVERAGE,    DC_RIGHTS};
    for (size_t i = 0; i < G_N_ELEMENTS(dropped); i++)
        dc_take(dc, dropped[i]);
}

void record_make_brief(record *record)
{
    if (record->syntax == SYNTAX_UNIMARC)
        keep_fields((marc_record *)record->other_marc, record_kind_of(record) == KIND_AUTHORITY
                                                           ? BRIEF_UNIMARC_AUTHORITY
                                                           : BRIEF_UNIMARC);
    if (record->dc)
        keep_elements(record->dc);
    if (record->marc)
        keep_fields(record->marc, BRIEF_MARC21);
}
