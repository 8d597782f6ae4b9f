#include "records/match/revision.h"

#include "base/text/edit_distance.h"
#include "base/text/fold.h"
#include "base/text/identifier.h"
#include "records/match/comparison.h"

#include <string.h>

enum { ENTRY_DATE_LENGTH = 6 };

/* In a short title one letter makes another word, as in "Salt" and "Silt", and is no correction. */
enum { SHORTEST_CORRECTED_TITLE = 8 };

/* Compares a control field as strcmp() does, but ignoring case. Returns 0 if either record lacks
 * it. */
static int compare_controls(const marc_record *a, const marc_record *b, const char *tag)
{
    const char *one = marc_control(a, tag);
    const char *other = marc_control(b, tag);
    return one && other && *one && *other ? g_ascii_strcasecmp(one, other) : 0;
}

/* A catalogue never changes the day on which a record was entered (008/00-05), or who entered it
 * (040 $a). */
static bool were_entered_together(const marc_record *a, const marc_record *b)
{
    const char *entered = marc_fixed(a, 0, ENTRY_DATE_LENGTH);
    const char *one = marc_subfield_text(marc_find(a, "040"), 'a');
    const char *other = marc_subfield_text(marc_find(b, "040"), 'a');
    return (!one || !other || g_str_equal(one, other)) && entered &&
           strpbrk(entered, "123456789") &&
           g_strcmp0(entered, marc_fixed(b, 0, ENTRY_DATE_LENGTH)) == 0;
}

static bool is_corrected_title(const match_profile *a, const match_profile *b)
{
    const title_form *one = a->titles;
    const title_form *other = b->titles;
    return a->title_count > 0 && b->title_count > 0 && one->is_latin &&
           strlen(one->letters) >= SHORTEST_CORRECTED_TITLE &&
           g_str_equal(one->designators, other->designators) &&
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

/* Only the kinds before `end` count. */
static bool share_a_number(const profile_comparison *cmp, id_kind end)
{
    for (id_kind kind = 0; kind < end; kind++)
        if (cmp->ids[kind] == AGREE)
            return true;
    return false;
}

/* This is the strict test, which holds even if the records may be from two catalogues. The titles
 * must agree. The year, the publisher and the like may differ only if the records share a standard
 * number, such as an ISBN. */
static bool describe_one_thing(const profile_comparison *cmp, bool has_same_title)
{
    if (CONFLICTS(cmp->kind, cmp->carrier, cmp->edition, cmp->part, cmp->event_date, cmp->names) >
        0)
        return false;
    if (share_a_number(cmp, ID_ISSN))
        return has_same_title || cmp->title > TITLES_DIFFER;
    return (has_same_title || (cmp->title == TITLES_CONTAINED && cmp->names == AGREE)) &&
           CONFLICTS(cmp->ids[ID_DOI], cmp->ids[ID_URN], cmp->ids[ID_OCLC], cmp->ids[ID_LCCN],
                     cmp->ids[ID_ISBN], cmp->bodies, cmp->year, cmp->extent, cmp->publisher,
                     cmp->numbering, cmp->publisher_number, cmp->language, cmp->volume,
                     cmp->first_page, cmp->link) == 0;
}

/* This is the lenient test, for MARC records that have the same 003 or both have none. The same
 * title, a shared number or the same date of entry is enough, so a cataloguer may rewrite the title
 * of a record and still replace it. */
static bool share_any_detail(const marc_record *a, const marc_record *b,
                             const profile_comparison *cmp, bool has_same_title)
{
    return g_strcmp0(marc_control(a, "003"), marc_control(b, "003")) == 0 &&
           (has_same_title || share_a_number(cmp, ID_KINDS) || were_entered_together(a, b));
}

const char *record_agency(record *record)
{
    const char *agency = record->is_dc ? NULL : marc_control(record_marc(record), "003");
    return agency ? arena_take(record->arena, g_ascii_strdown(agency, -1)) : "";
}

bool record_is_other_version(record *one, record *other)
{
    return *record_agency(one) && g_str_equal(record_agency(one), record_agency(other)) &&
           compare_controls(record_marc(one), record_marc(other), "005") != 0;
}

bool record_is_older(record *one, record *other)
{
    return compare_controls(record_marc(one), record_marc(other), "005") < 0;
}

bool record_is_deletion(record *record)
{
    return !record->is_dc && record_marc(record)->leader[LEADER_STATUS] == 'd';
}

bool record_deletes(record *deletion, record *stored)
{
    const marc_record *marc = record_marc(deletion);
    if (marc_find(marc, "245"))
        return record_is_revision(deletion, stored, &(bool){false}) &&
               !record_is_older(deletion, stored);
    return (!*record_agency(deletion) ||
            g_str_equal(record_agency(deletion), record_agency(stored))) &&
           !record_is_older(deletion, stored);
}

static bool has_heading(const marc_record *marc, const char *folded)
{
    for (const marc_field *field = marc->fields; field; field = field->next) {
        const char *heading =
            marc_is(field, "1XX") || marc_is(field, "4XX") ? marc_subfield_text(field, 'a') : NULL;
        if (heading && g_str_equal(arena_take(marc->arena, fold(heading)), folded))
            return true;
    }
    return false;
}

/* Holdings stay with their book. A heading that is changed is usually kept as a variant. */
static bool have_one_subject(record_kind kind, const marc_record *incoming,
                             const marc_record *stored)
{
    if (kind == KIND_HOLDINGS)
        return g_strcmp0(marc_related_number(incoming), marc_related_number(stored)) == 0;
    const char *heading = marc_subfield_text(marc_find(stored, "1XX"), 'a');
    return heading && has_heading(incoming, arena_take(stored->arena, fold(heading)));
}

bool record_is_revision(record *incoming, record *stored, bool *is_likeliest)
{
    const marc_record *a = record_marc(incoming);
    const marc_record *b = record_marc(stored);
    /* The id of a DC record is its first identifier. If that is an ISSN, all the journal's articles
     * may have it. */
    bool has_borrowed_id =
        incoming->is_dc && a->leader[LEADER_LEVEL] != 's' &&
        identifier_recognise(incoming->arena, record_id(incoming)).kind == IDENTIFIER_ISSN;
    *is_likeliest = false;
    if (has_borrowed_id || compare_controls(a, b, "003") != 0)
        return false;

    if (record_kind_of(incoming) != KIND_BIBLIOGRAPHIC) {
        *is_likeliest = have_one_subject(record_kind_of(incoming), a, b);
        return *is_likeliest || were_entered_together(a, b);
    }

    g_autoptr(arena) scratch = arena_new();
    const match_profile *one = profile_of(scratch, incoming);
    const match_profile *other = profile_of(scratch, stored);
    profile_comparison cmp = profiles_compare(one, other);
    bool has_same_title = cmp.title >= TITLES_NEAR || is_corrected_title(one, other);
    *is_likeliest = describe_one_thing(&cmp, has_same_title);
    return *is_likeliest ||
           (!incoming->is_dc && !stored->is_dc && share_any_detail(a, b, &cmp, has_same_title));
}
