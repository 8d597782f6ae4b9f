#include "records/revision.h"

#include "base/fold.h"
#include "records/citation.h"

#include <string.h>

enum { ENTRY_DATE_LENGTH = 6, MAX_WORDS = 100 };

static bool conflict(const char *a, const char *b)
{
    return a && b && *a && *b && g_ascii_strcasecmp(a, b) != 0;
}

static bool agree(const char *a, const char *b)
{
    return a && b && !conflict(a, b);
}

/* Two thirds of the shorter title's words are in the longer. */
static bool titles_are_alike(const char *a, const char *b)
{
    g_autofree char *folded_a = fold(a ? a : "");
    g_autofree char *folded_b = fold(b ? b : "");
    g_auto(GStrv) shorter = g_strsplit(g_strchug(folded_a), " ", MAX_WORDS);
    g_auto(GStrv) longer = g_strsplit(g_strchug(folded_b), " ", MAX_WORDS);
    bool swapped = g_strv_length(shorter) > g_strv_length(longer);

    guint count = 0;
    guint shared = 0;
    for (char **word = swapped ? longer : shorter; *word; word++, count++)
        shared += g_strv_contains((const char *const *)(swapped ? shorter : longer), *word);
    return count > 0 && 3 * shared >= 2 * count;
}

/* A catalogue never changes the day on which a record was entered, and stamps each change. */
static bool has_later_stamp(const marc_record *newer, const marc_record *older)
{
    const char *new_stamp = marc_control(newer, "005");
    const char *old_stamp = marc_control(older, "005");
    return new_stamp && old_stamp && strcmp(new_stamp, old_stamp) > 0 &&
           agree(marc_fixed(newer, 0, ENTRY_DATE_LENGTH), marc_fixed(older, 0, ENTRY_DATE_LENGTH));
}

bool record_revises(record *newer, record *older)
{
    const marc_record *a = record_marc(newer);
    const marc_record *b = record_marc(older);
    if (conflict(marc_control(a, "003"), marc_control(b, "003")))
        return false;

    citation new_one = citation_of(a);
    citation old_one = citation_of(b);
    /* The first identifier of a DC record may be one that it shares with its book or journal. */
    for (citation_part part = newer->is_dc ? CITE_DOI : CITE_ISBN; part <= CITE_OCLC; part++)
        if (agree(new_one.parts[part], old_one.parts[part]))
            return true;
    return titles_are_alike(new_one.parts[CITE_TITLE], old_one.parts[CITE_TITLE]) ||
           has_later_stamp(a, b);
}
