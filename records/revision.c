#include "records/revision.h"

#include "base/distance.h"
#include "base/identifier.h"
#include "records/match/evidence.h"

#include <string.h>

/* In a short title, one letter makes another word. */
enum { ENTRY_DATE_LENGTH = 6, SHORTEST_CORRECTED_TITLE = 8 };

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
           strlen(one->letters) >= SHORTEST_CORRECTED_TITLE &&
           g_str_equal(one->marks, other->marks) &&
           edit_distance(one->letters, other->letters, 1) <= 1;
}

static int count_conflicts(const agreement *findings, size_t count)
{
    int conflicts = 0;
    for (size_t i = 0; i < count; i++)
        conflicts += findings[i] == CONFLICT;
    return conflicts;
}

#define CONFLICTS(...)                                                                             \
    count_conflicts((agreement[]){__VA_ARGS__},                                                    \
                    sizeof(agreement[]){__VA_ARGS__} / sizeof(agreement))

static bool describe_one_thing(record *incoming, record *stored)
{
    g_autoptr(arena) scratch = arena_new();
    const profile *a = profile_of(scratch, incoming);
    const profile *b = profile_of(scratch, stored);
    evidence e = evidence_of(a, b);
    bool is_version = has_same_history(record_marc(incoming), record_marc(stored));
    bool shares_number = false;
    for (id_kind kind = 0; kind < ID_ISSN; kind++)
        shares_number |= e.ids[kind] == AGREE;
    if (is_version && e.ids[ID_OCLC] == AGREE)
        return true;

    /* Records that are loaded in a batch share an entry date, so it excuses one correction only. */
    int corrections = CONFLICTS(e.names, e.bodies, e.year, e.pages, e.publisher, e.numbering,
                                e.own_number, e.language, e.volume, e.first_page);
    int fundamental = CONFLICTS(e.kind, e.carrier, e.edition, e.part, e.occasion);
    if (shares_number)
        return fundamental == 0 && (is_version || e.names != CONFLICT) &&
               (e.title > TITLES_DIFFER || is_corrected_title(a, b) ||
                (corrections == 0 && !incoming->is_dc && (is_version || e.names == AGREE)));

    fundamental +=
        CONFLICTS(e.ids[ID_DOI], e.ids[ID_URN], e.ids[ID_OCLC], e.ids[ID_LCCN], e.ids[ID_ISBN]);
    bool is_retitled = e.title == TITLES_CONTAINED && (is_version || e.names == AGREE);
    bool alike = e.title >= TITLES_NEAR || is_corrected_title(a, b);
    corrections += e.link == CONFLICT;
    return fundamental == 0 &&
           (alike ? corrections <= (int)is_version : is_retitled && corrections == 0);
}

bool record_is_deletion(record *record)
{
    return !record->is_dc && record_marc(record)->leader[LEADER_STATUS] == 'd';
}

bool record_deletes(record *deletion, record *stored)
{
    const marc_record *marc = record_marc(deletion);
    if (marc_find(marc, "245"))
        return record_revision(deletion, stored) == REVISION_LATER;
    return compare_controls(marc, record_marc(stored), "003") == 0 &&
           compare_controls(marc, record_marc(stored), "005") >= 0;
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
