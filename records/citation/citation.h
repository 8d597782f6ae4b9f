/* A citation has the details that are needed to cite an item, or to ask a link resolver for it. It
 * is made from a record or from an OpenURL. */
#pragma once

#include "records/marc/marc.h"

typedef enum {
    GENRE_OTHER,
    GENRE_BOOK,
    GENRE_CHAPTER,
    GENRE_JOURNAL,
    GENRE_ARTICLE,
    GENRE_THESIS,
} citation_genre;

typedef enum {
    CITE_TITLE,
    CITE_HOST, /* The title of the journal or book that the item is in. */
    CITE_AUTHOR,
    CITE_LAST_NAME,
    CITE_FIRST_NAME,
    CITE_BODY,
    CITE_DATE,
    CITE_PUBLISHER,
    CITE_PLACE,
    CITE_EDITION,
    CITE_SERIES,
    CITE_VOLUME,
    CITE_ISSUE,
    CITE_FIRST_PAGE,
    CITE_LAST_PAGE,
    CITE_INSTITUTION,
    CITE_DEGREE,
    CITE_ISBN,
    CITE_ISSN,
    CITE_DOI,
    CITE_LCCN,
    CITE_OCLC,
    CITE_URN,
    /* The rest come only from OpenURLs. */
    CITE_SHORT_HOST,
    CITE_INITIALS,
    CITE_SEASON,
    CITE_QUARTER,
    CITE_PART,
    CITE_PAGES,
    CITE_ARTICLE_NUMBER,
    CITE_EISSN,
    CITE_CODEN,
    CITE_SICI,
    CITE_BICI,
    CITE_PMID,
    CITE_BIBCODE,
    CITE_OAI,
    CITE_ADDRESS, /* The item's on the web, in the form of web_address_resolve(). */
    CITE_SENDER,
    CITE_PRIVATE,
    CITE_RECORD, /* In a link of our own, the record that it was made from: see openurl.h. */
    CITE_COUNT,
} citation_part;

typedef struct {
    citation_genre genre;
    const char *parts[CITE_COUNT]; /* A part is NULL if it is not known. */
} citation;

/* A value in a link is cut to this many characters, because servers refuse long addresses. */
enum { LONGEST_CITED = 200 };

static inline bool citation_is_of_serial(const citation *cited)
{
    return cited->genre == GENRE_JOURNAL || cited->genre == GENRE_ARTICLE;
}

static inline bool citation_is_part(const citation *cited)
{
    return cited->genre == GENRE_ARTICLE || cited->genre == GENRE_CHAPTER;
}

/* Whether it has that ISBN or ISSN, with the right check digit. One with a typo is no evidence
 * against a title that agrees. */
bool citation_has_valid_number(const citation *cited, citation_part part);

/* Gives "12" for a text such as "(OCoLC)ocm00012", and NULL for any other text or for NULL. */
const char *citation_oclc_number(arena *arena, const char *text);

/* The texts belong to the record's arena. */
citation citation_of(const marc_record *marc);

/* Reads only the item's own identifiers, which is quicker than citation_of(). */
citation citation_numbers_of(const marc_record *marc);

/* Gives the genre that citation_of() would, but more quickly. */
citation_genre citation_genre_of(const marc_record *marc);
