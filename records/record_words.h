/* The words of one record, folded and sorted into the fields of cql/index.h, in the form that
 * cql/sql/pattern.h describes. Stores keep them, so a change to what comes out needs a new store
 * format. */
#pragma once

#include "base/text/date.h"
#include "cql/index.h"

/* A scan can list the whole values of these fields. */
#define HEADING_FIELDS                                                                             \
    (FIELDS_BETWEEN(TITLE, GENRE) | FIELD_BIT(PUBLISHER) |                                         \
     FIELDS_BETWEEN(HEADING, AUTHORITY_SUBDIVISION) |                                              \
     (LOCAL_FIELDS & ~FIELDS_BETWEEN(BARCODE, OCLC)))

typedef struct {
    cql_field field;
    /* These texts are not folded, and belong to the record. */
    const char *text;
    const char *spelling; /* The text as it is indexed. */
} heading;

/* This can be used for many records in turn, which saves allocating its strings again. */
typedef struct {
    GString *fields[FIELD_COUNT];
    GArray *headings;
    bool has_date;
    date_span date;
    const char
        *language; /* The MARC code of the record's main language, which is static; or NULL. */

    /* The fields that are read, and those whose headings are. words_new() wants them all. */
    cql_fields wanted;
    cql_fields wanted_headings;
    /* The fields that get shorter forms of their values. Such a form may be left out if it has more
     * letters than `longest_shortened`, not counting function words. */
    cql_fields wanted_shortened;
    size_t longest_shortened;

    /* The rest is used while a record is read. */
    GString *repeats[FIELD_COUNT];
    cql_fields with_repeats;
    GString *joined;
    GString *respelt;
} record_words;

record_words words_new(void);
void words_free(record_words *words);

void words_clear(record_words *words);

/* Makes each stretch between elisions a value, so that prox does not reach from one into the next.
 * The ELISION_TOKEN on both sides keeps the new edge from passing for a start or an end. */
void words_divide_at_elisions(GString *folded, size_t start);

/* Moves the repeats to the ends of their fields. Call it after a record's last value. */
void words_finish(record_words *words);

/* Each of these ignores a text that is NULL. */
void words_add_value(record_words *words, cql_field field, const char *text);
void words_add_heading(record_words *words, cql_field field, const char *text,
                       const char *spelling);
void words_add_id(record_words *words, const char *id);

/* Adds a shorter form of a value as a repeat. That of a title has a field of its own, unless
 * `is_whole`. */
void words_add_shortened(record_words *words, cql_field field, const char *text, bool is_whole);

static inline bool words_want(const record_words *words, cql_field field)
{
    return words->wanted & field_bit(field);
}

/* Whether to add those shorter forms of a value that have the text, up to any subtitle. */
bool words_want_shortened(const record_words *words, cql_field field, const char *text);

static inline bool words_want_headings(const record_words *words, cql_field field)
{
    return words->wanted_headings & field_bit(field);
}
