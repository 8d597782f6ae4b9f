/* What a record says that bears on whether another describes the same thing. */
#pragma once

#include "records/match/carrier.h"
#include "records/match/extent.h"
#include "records/match/title_form.h"
#include "records/record.h"

typedef enum { ID_DOI, ID_URN, ID_OCLC, ID_LCCN, ID_ISBN, ID_ISSN, ID_KINDS } id_kind;

/* Zero is "not known". */
typedef enum { LEVEL_WHOLE = 1, LEVEL_SERIAL, LEVEL_PART } bibliographic_level;

enum { PROFILE_TITLES = 2, PROFILE_IDS = 12 };

typedef struct person {
    const char *surname;   /* one word */
    const char *family;    /* what stands before the comma; NULL where the order is not known */
    const char *forenames; /* what follows it, or the whole name */
    const struct person *next;
} person;

/* Texts are words as wording.h has them, and are "" where the record does not say. */
typedef struct {
    title_form titles[PROFILE_TITLES]; /* the second is that of an 880 */
    size_t title_count;
    const char *part; /* 245 $n and $p, which are in the titles too */

    const char *surnames;
    const person *persons;
    const char *bodies;
    const char *publisher;
    const char *host;
    const char *language;
    int year;
    int edition; /* 1 where a catalogue record names none; -1 for a revised one without a number */
    bool names_edition;
    const char *edition_words; /* of one without a number */
    const char *occasion;      /* the numbers in the date of a sale, a recording or other event */
    const char *link;          /* to the thing itself, from its host's name on; not words */
    int pages;
    playing_extent playing;
    int scale;
    const char *numbering;   /* in its series */
    const char *own_numbers; /* from its publisher or agency, such as a report's */
    const char *volume;
    const char *issue;
    const char *first_page;
    const char *last_page;
    int month; /* of a part's issue */

    char type; /* leader/06 */
    carrier carrier;
    disc_kind disc;
    bibliographic_level level;

    struct {
        id_kind kind;
        const char *value;
    } ids[PROFILE_IDS];
    size_t id_count;
    bool is_complete;
} profile;

/* Everything that it holds is in the arena, and outlives the record. */
const profile *profile_of(arena *arena, record *record);

/* The same in two steps, since most records are like no other. The first gives what match_keys()
 * and match_is_possible() need. The second does nothing to one that is complete. */
profile *profile_sketch(arena *arena, record *record);
void profile_complete(profile *self, arena *arena, record *record);

/* Whether both are complete and say the same, so that any third compares alike with them. It must
 * look at every member. */
bool profile_equal(const profile *a, const profile *b);
