/* A profile holds the details of a record that matching compares, in a normal form. All of it is in
 * the arena that it was made in, so it outlives the record. */
#pragma once

#include "records/match/carrier.h"
#include "records/match/extent.h"
#include "records/match/title_form.h"
#include "records/record.h"

typedef enum { ID_DOI, ID_URN, ID_OCLC, ID_LCCN, ID_ISBN, ID_ISSN, ID_KINDS } id_kind;

/* The level is 0 where it is not known. A part is an article or a chapter. */
typedef enum { LEVEL_WHOLE = 1, LEVEL_SERIAL, LEVEL_PART } bibliographic_level;

enum { PROFILE_TITLES = 2, PROFILE_IDS = 12 };

enum { REVISED_EDITION = -1 };

typedef struct personal_name {
    const char *surname;   /* This is a single word: " gogh" for "van Gogh, Vincent". */
    const char *family;    /* The words before the comma, or NULL if the name is not inverted. */
    const char *forenames; /* The words after the comma, or else the whole name. */
    const struct personal_name *next;
} personal_name;

/* Unless a comment says otherwise, a text is a word list such as " salt marshes", and is "" where
 * the record does not say. A number is 0 where the record does not say. */
typedef struct {
    title_form titles[PROFILE_TITLES]; /* The 245, and the 880 that gives it in another script. */
    size_t title_count;
    const char *part; /* 245 $n and $p, whose words are in the titles too. */

    const char *surnames;
    const personal_name *persons;
    const char *bodies; /* Corporate bodies and meetings. */
    const char *publisher;
    const char *host; /* The journal or book that a part is in. */
    const char *language;
    int year;
    /* It is 1 if a MARC record names no edition, and REVISED_EDITION for "Rev. ed." */
    int edition;
    bool names_edition;
    const char *edition_words; /* The statement of an edition that has no number. */
    /* The numbers in the date of a sale, a recording or another event (518). */
    const char *event_date;
    /* An online item's address, such as "example.org/1.pdf". It is not a word list. */
    const char *link;
    const char *checksum; /* The SHA-256 of a document that was fetched from there; or NULL. */
    int pages;
    playing_extent playing;
    int scale;
    const char *numbering; /* Its number in its series. */
    /* The numbers that its publisher or agency gave it, such as a report number. */
    const char *own_numbers;
    const char *volume;
    const char *issue;
    const char *first_page;
    const char *last_page;
    int month; /* The month of the issue that a part is in. */

    char type; /* The type of record, as in leader/06. */
    carrier carrier;
    disc_kind disc;
    bibliographic_level level;

    struct {
        id_kind kind;
        const char *value;
    } ids[PROFILE_IDS];
    size_t id_count;
    bool is_complete;
} match_profile;

/* Makes a complete profile. */
const match_profile *profile_of(arena *arena, record *record);

/* The fields that a partial profile is made from, unless the record is a part or Dublin Core. */
#define PARTIAL_PROFILE_TAGS "010 020 022 024 027 028 035 086 088 245 260 264 300 856"

/* Makes a partial profile, which has only what match_keys() and match_is_possible() need. Most
 * records resemble no other, so the rest of the work is often saved. */
match_profile *partial_profile_of(arena *arena, record *record);

/* Reads the remaining details from the same record. It does nothing if the profile is complete. */
void profile_complete(match_profile *self, arena *arena, record *record);

/* Whether both are complete and have the same details, so that any third profile compares alike
 * with them. A member that is added to the profile must be compared here too. */
bool profile_equal(const match_profile *a, const match_profile *b);

/* A Dublin Core record of unknown level counts as a part if it names a source. */
static inline bool profile_is_part(const match_profile *self)
{
    return self->level == LEVEL_PART || (!self->level && *self->host);
}
