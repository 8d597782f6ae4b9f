#include "records/marc/marc_kind.h"

#include "base/text/regex.h"
#include "base/text/text.h"
#include "records/marc/marc_selector.h"
#include "records/marc/marc_text.h"

record_kind marc_kind(const marc_record *marc)
{
    char type = marc->leader[LEADER_TYPE];
    if (!strchr("uvxyz", type) || marc_find(marc, "245"))
        return KIND_BIBLIOGRAPHIC;
    if (type == 'z')
        return KIND_AUTHORITY;
    /* UNIMARC gives its authority records the types x and y. */
    return marc_related_number(marc) || marc_find(marc, "852") || marc->leader[LEADER_STATUS] == 'd'
               ? KIND_HOLDINGS
               : KIND_BIBLIOGRAPHIC;
}

const char *marc_heading_text(const marc_record *marc, const marc_field *field, const char *codes)
{
    return marc_text(marc, &(marc_field){.role = "650", .subfields = field->subfields}, codes);
}

/* Koha's 999 has only $c and $d. In Symphony's, $c is the number of a copy. */
static const char *koha_number(const marc_record *marc)
{
    for (const marc_field *field = marc->fields; field; field = field->next) {
        const marc_subfield *other = marc_is(field, "999") ? field->subfields : NULL;
        while (other && strchr("cd", other->code))
            other = other->next;
        if (marc_is(field, "999") && !other && marc_subfield_text(field, 'c'))
            return marc_subfield_text(field, 'c');
    }
    return NULL;
}

/* Other systems have local fields 907 too, so it must look like ".b1234567x". */
static const char *sierra_number(const marc_record *marc)
{
    static GRegex *kept;
    const GRegex *shape = regex_once(&kept, "^\\.?b[0-9]{6,}[xa]?$", 0);
    const char *number = marc_first_value(marc, &(marc_selector){"907", "a"});
    return number && g_regex_match(shape, number, 0, NULL) ? number : NULL;
}

const char *marc_system_number(const marc_record *marc)
{
    const char *number = koha_number(marc);
    number = number ? text_squeeze(marc->arena, number) : sierra_number(marc);
    return number && *number ? number : marc_first_value(marc, &(marc_selector){"SYS", "a"});
}

/* Aleph has it in LKR, where MARC 21 has the 004. */
const char *marc_related_number(const marc_record *marc)
{
    const char *number = marc_first_value(marc, &(marc_selector){"004", ""});
    return number ? number : marc_first_value(marc, &(marc_selector){"LKR", "b"});
}
