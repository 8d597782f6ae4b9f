#include "records/revision.h"

#include "base/distance.h"
#include "base/identifier.h"
#include "records/match/evidence.h"

#include <string.h>

enum { ENTRY_DATE_LENGTH = 6 };

/* 0 unless both have the field. */
static int compare_controls(const marc_record *a, const marc_record *b, const char *tag)
{
    const char *one = marc_control(a, tag);
    const char *other = marc_control(b, tag);
    return one && other && *one && *other ? g_ascii_strcasecmp(one, other) : 0;
}

/* A catalogue never changes the day on which a record was entered, and stamps each change. */
static bool has_same_history(const marc_record *a, const marc_record *b)
{
    const char *entered = marc_fixed(a, 0, ENTRY_DATE_LENGTH);
    return entered && g_strcmp0(entered, marc_fixed(b, 0, ENTRY_DATE_LENGTH)) == 0 &&
           compare_controls(a, b, "005") != 0;
}

static bool is_corrected_title(const profile *a, const profile *b)
{
    const title_form *one = a->titles;
    const title_form *other = b->titles;
    return a->title_count > 0 && b->title_count > 0 && one->is_latin &&
           g_str_equal(one->marks, other->marks) &&
           edit_distance(one->letters, other->letters, 1) <= 1;
}

static bool describe_one_thing(record *incoming, record *stored)
{
    g_autoptr(arena) scratch = arena_new();
    const profile *a = profile_of(scratch, incoming);
    const profile *b = profile_of(scratch, stored);
    evidence e = evidence_of(a, b);
    bool shares_number = false;
    bool numbers_differ = false;
    for (id_kind kind = 0; kind < ID_ISSN; kind++) {
        shares_number |= e.ids[kind] == AGREE;
        numbers_differ |= e.ids[kind] == CONFLICT;
    }
    bool alike = e.title >= TITLES_CONTAINED || is_corrected_title(a, b);
    if (has_same_history(record_marc(incoming), record_marc(stored)))
        return alike || shares_number || (e.title == TITLES_OVERLAP && e.names != CONFLICT);
    if (e.names == CONFLICT || e.part == CONFLICT)
        return false;
    if (shares_number)
        return alike || e.title == TITLES_OVERLAP || (e.names == AGREE && !incoming->is_dc);
    return alike && !numbers_differ && e.year != CONFLICT && e.volume != CONFLICT &&
           e.first_page != CONFLICT;
}

revision record_revision(record *incoming, record *stored)
{
    const marc_record *a = record_marc(incoming);
    const marc_record *b = record_marc(stored);
    /* The first identifier of a DC record may be its journal's. */
    bool has_borrowed_id =
        incoming->is_dc && a->leader[LEADER_LEVEL] != 's' &&
        identifier_recognise(incoming->arena, record_id(incoming)).kind == IDENTIFIER_ISSN;
    if (has_borrowed_id || compare_controls(a, b, "003") != 0 ||
        !describe_one_thing(incoming, stored))
        return REVISION_NONE;
    return compare_controls(a, b, "005") < 0 ? REVISION_EARLIER : REVISION_LATER;
}
