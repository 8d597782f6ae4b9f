#include "records/match/extent.h"

#include "base/text/text.h"
#include "records/match/word_list.h"

#include <string.h>

#define HOURS " h hr hrs hour hours heure heures hod hodin hodina hodiny std stunde stunden 小"
#define MINUTES " min mins minut minute minutes minuten minuty 分"

enum { MINUTES_IN_HOUR = 60, LARGEST_NUMBER = 100000 };

static const char *statement_of(const marc_record *marc)
{
    const char *text = marc_subfield_text(marc_find(marc, "300"), 'a');
    return text ? text : "";
}

/* Reads a number, and moves `*at` to the word after it, such as "min". */
static int take_number(const char **at)
{
    char *end;
    gint64 number = g_ascii_strtoll(*at, &end, 10);
    *at = end + strspn(end, " ");
    return (int)MIN(number, LARGEST_NUMBER);
}

static bool is_size(const char *unit)
{
    return text_after(unit, "cm") || text_after(unit, "mm") || text_after(unit, "kb") ||
           text_after(unit, "mb");
}

int extent_in_pages(const marc_record *marc)
{
    int most = 0;
    for (const char *at = statement_of(marc); (at = strpbrk(at, DIGITS));) {
        int number = take_number(&at);
        if (number > most && !is_size(at))
            most = number;
    }
    /* "1 volume (unpaged)" and "1 online resource" say nothing of length. */
    return most > 1 ? most : 0;
}

static int count_minutes(const char *words)
{
    int minutes = 0;
    for (const char *at = words; (at = strpbrk(at, DIGITS));) {
        int number = take_number(&at);
        if (word_list_has(HOURS, at, AS_SPELT))
            minutes += number * MINUTES_IN_HOUR;
        else if (word_list_has(MINUTES, at, AS_SPELT))
            minutes += number;
        else
            return 0; /* A part of the time would mislead: "45:30 min." is not 30 minutes. */
    }
    return minutes;
}

playing_extent extent_in_play(const marc_record *marc)
{
    const char *words = word_list_of(marc->arena, statement_of(marc), "");
    int pieces = take_number(&words);
    return (playing_extent){pieces, count_minutes(words)};
}
