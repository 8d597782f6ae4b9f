#include "base/text/name_forms.h"

#include "base/text/fold.h"
#include "base/text/regex.h"
#include "base/text/text.h"

#define ROLES "author editor translator illustrator compiler composer creator contributor ed. eds."

/* Names in Hebrew and Arabic have marks of direction beside their commas. */
#define COMMA "(?:[,，][ \\p{Cf}]*)+"
#define DASH "[-–־]"

/* Such as "b.", "active" and "nar. asi" may stand before a year. */
#define ABOUT "(?:\\p{Ll}++\\.? ?|\\p{Hebrew}{1,2}['׳] |בערך ){0,3}"
#define YEAR DASH "?" ABOUT "(?:\\d{3,4}\\b|\\d\\d?\\p{Ll}\\p{Ll} cent|\\d\\d?\\. stol)[^,()]*"
#define BIRTH ABOUT "\\d{1,4}[?.]*(?: B\\.C\\.| [A-Z][a-z]+ \\d\\d?)?"
#define LIFE BIRTH " ?" DASH " ?(?:" ABOUT "\\d[^,()]*)?"

/* One year is enough after a comma. Elsewhere it may be that of a meeting, or part of the name. */
#define DATES "(?:" COMMA YEAR "|(?:" COMMA "| (?=\\d{4}))" LIFE "| ?[(（]" LIFE "[)）])[.,]?$"

/* Each of the next three gives where its addition begins, or NULL. */

static const char *find_dates(const char *name)
{
    static GRegex *dates;
    g_autoptr(GMatchInfo) match = NULL;
    int start = 0;
    return strpbrk(name, DIGITS) &&
                   g_regex_match(regex_once(&dates, DATES, G_REGEX_OPTIMIZE), name, 0, &match) &&
                   g_match_info_fetch_pos(match, 0, &start, NULL)
               ? name + start
               : NULL;
}

static const char *find_role(const char *name)
{
    const char *comma = strrchr(name, ',');
    return comma && comma[1] == ' ' && g_ascii_islower(comma[2]) && text_is_one_of(comma + 2, ROLES)
               ? comma
               : NULL;
}

/* In a body's name, a full stop begins a department, and a colon is in a meeting's qualifier. */
static const char *find_fuller_form(const char *name)
{
    const char *comma = strchr(name, ',');
    const char *open = comma ? strstr(name, " (") : NULL;
    bool is_of_person = open && open > comma && g_str_has_suffix(open, ")") &&
                        !memchr(name, '.', comma - name) &&
                        !memchr(comma + 1, ',', open - comma - 1) && !strpbrk(open, DIGITS ":,");
    return is_of_person && (open[-1] == '.' || comma[2] == open[2]) ? open : NULL;
}

const char *name_without_additions(arena *arena, const char *name)
{
    enum { MOST_ADDITIONS = 6, LONGEST_NAME = 300 };
    for (int i = 0; i < MOST_ADDITIONS && strlen(name) <= LONGEST_NAME; i++) {
        const char *end = find_role(name);
        end = end ? end : find_dates(name);
        end = end ? end : find_fuller_form(name);
        if (!end || end == name)
            break;
        name = arena_strndup(arena, name, end - name);
    }
    return name;
}

const char *name_in_direct_order(arena *arena, const char *name)
{
    const char *comma = strchr(name, ',');
    return comma && !strchr(comma + 1, ',') && !fold_has_unspaced(name)
               ? arena_printf(arena, "%s %.*s", comma + 1, (int)(comma - name), name)
               : name;
}
