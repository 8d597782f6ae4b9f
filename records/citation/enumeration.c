#include "records/citation/enumeration.h"

#include "base/text/regex.h"

#include <stdbool.h>

enum { MAX_LENGTH = 1000 };

#define CAPTION(words) "(?<![\\pL\\d])\\[?(?:" words ")(?:\\.\\]?\\s*|\\]?\\s+)"
#define NUMBER "\\d+(?:[-/]\\d+)?|(?-i:[IVXLC]+)(?!\\pL)"
#define PAGES "(?<first>[a-z]?\\d+)\\]?(?:\\s*[-–]+\\s*\\[?(?<last>[a-z]?\\d+))?"
#define YEAR "(?:1[5-9]|20)\\d\\d"

#define VOLUME_WORDS "v|vol|volume|roč|ročník|sv|svazek|jg|jahrg|bd|band|t|tome"
#define ISSUE_WORDS "n|no|nos|nr|num|núm|number|issue|iss|č|čís|číslo|h|heft|fasc"
#define PAGE_WORDS "p|pp|page|pages|s|str"
#define ANY_CAPTION_BUT(words) "(?!(?:" words ")\\.? )[^\\d\\s]+ "
#define LAST_PAGES "(?<first>[a-z]?\\d+|[ivx]+)(?:\\s*[-–]+\\s*(?<last>[a-z]?\\d+|[ivx]+))?$"

/* First comes the form that OJS has in any language, such as "Том 5 № 2 (2020): Title; 12-19". Then
 * come the captions, such as "vol.", in English, Czech, German, French and Chinese, and then the
 * forms without captions, such as "176(1): 101-108". The first expression that finds a part wins.
 */
static const char *const expressions[] = {
    "(?:^|(?<=; ))" ANY_CAPTION_BUT(ISSUE_WORDS) "(?<volume>\\d+) " ANY_CAPTION_BUT(
        VOLUME_WORDS "|" PAGE_WORDS) "(?<issue>" NUMBER ") \\(" YEAR "\\)",
    "\\(" YEAR "\\)(?::.*)?; " LAST_PAGES,
    CAPTION(VOLUME_WORDS) "(?<volume>" NUMBER ")",
    CAPTION(ISSUE_WORDS) "(?<issue>" NUMBER ")",
    CAPTION(PAGE_WORDS) "\\[?" PAGES,
    "; (?!" YEAR ")" LAST_PAGES,
    "第?\\s*(?<volume>\\d+)\\s*卷",
    "第?\\s*(?<issue>\\d+)\\s*期",
    "第?\\s*" PAGES "\\s*[页頁]",
    "(?<![\\d.])(?<volume>\\d{1,3})\\s*\\((?<issue>\\d{1,3})\\)(?:\\s*[:,]\\s*" PAGES ")?",
    "[(,]\\s*(?:[\\pL.]+\\s+)?(?<year>" YEAR ")(?:[-/]\\d+)?\\s*(?:[),.年]|$)",
};

static void take(arena *arena, const GMatchInfo *match, const char *name, const char **part)
{
    const char *text = arena_take(arena, g_match_info_fetch_named(match, name));
    if (!*part && text && *text)
        *part = text;
}

enumeration enumeration_read(arena *arena, const char *text)
{
    static GRegex *compiled[G_N_ELEMENTS(expressions)];
    enumeration found = {0};
    bool any = false;
    for (size_t i = 0; i < G_N_ELEMENTS(expressions) && strlen(text) <= MAX_LENGTH; i++) {
        g_autoptr(GMatchInfo) match = NULL;
        int start;
        if (!g_regex_match(regex_once(&compiled[i], expressions[i], G_REGEX_CASELESS), text, 0,
                           &match) ||
            !g_match_info_fetch_pos(match, 0, &start, NULL))
            continue;
        take(arena, match, "volume", &found.volume);
        take(arena, match, "issue", &found.issue);
        take(arena, match, "first", &found.first_page);
        take(arena, match, "last", &found.last_page);
        take(arena, match, "year", &found.year);
        found.start = any ? MIN(found.start, (size_t)start) : (size_t)start;
        any = true;
    }
    return found;
}
