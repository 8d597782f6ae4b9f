/* A MARC record in UTF-8: MARC 21, unless it is said to be another. Whatever it is built from, it
 * is valid as MARCXML. */
#pragma once

#include "base/arena.h"

#include <stdbool.h>

enum { MARC_LEADER_LENGTH = 24, MARC_TAG_LENGTH = 3 };
enum { LEADER_STATUS = 5, LEADER_TYPE = 6, LEADER_LEVEL = 7, LEADER_CODING = 9 };

/* Which MARC a record's tags belong to. */
typedef enum { SYNTAX_UNSTATED, SYNTAX_MARC21, SYNTAX_UNIMARC, SYNTAX_CCF } marc_syntax;

typedef struct marc_subfield {
    char code;
    const char *text;
    struct marc_subfield *next;
} marc_subfield;

typedef struct marc_field {
    char tag[MARC_TAG_LENGTH + 1];
    char role[MARC_TAG_LENGTH + 1]; /* the tag, or for an 880 the one that it gives in its script */
    char indicators[2];
    const char *text; /* of a control field; NULL in a data field */
    marc_subfield *subfields;
    struct marc_field *next;
} marc_field;

typedef struct {
    arena *arena;
    char leader[MARC_LEADER_LENGTH + 1];
    marc_field *controls;
    marc_field *fields;
    unsigned repairs; /* illegal codes and characters that were replaced */
    /* Where the next of each is added. */
    marc_field *last_control;
    marc_field *last_field;
    marc_subfield *last_subfield;
} marc_record;

/* Building. Texts are clean and belong to the arena. A tag need not end in a NUL. */
marc_record *marc_new(arena *arena);
void marc_set_leader(marc_record *marc, const char *leader, size_t length);
bool marc_is_control_tag(const char *tag);
void marc_add_control(marc_record *marc, const char *tag, const char *text);
void marc_add_field(marc_record *marc, const char *tag, char first, char second);
void marc_add_subfield(marc_record *marc, char code, const char *text);

/* Makes `id` the 001. Another that it had goes into a 035, with its 003. */
void marc_set_id(marc_record *marc, const char *id);

/* Whether the field stands for a tag such as "245" or "5XX". */
static inline bool marc_is(const marc_field *field, const char *tag)
{
    return field->role[0] == tag[0] && (field->role[1] == tag[1] || tag[1] == 'X') &&
           (field->role[2] == tag[2] || tag[2] == 'X');
}

/* These give the first that there is, or NULL, and take NULL for a field. marc_find() turns to an
 * 880 only where the field itself is missing. */
const char *marc_control(const marc_record *marc, const char *tag);
const marc_field *marc_find(const marc_record *marc, const char *tag);
const char *marc_subfield_text(const marc_field *field, char code);

/* Some positions of the 008, or NULL if it is too short or they are not filled in. */
const char *marc_fixed(const marc_record *marc, size_t start, size_t length);
enum { FIXED_YEAR = 7, FIXED_CONTENTS = 24, FIXED_LANGUAGE = 35 };
