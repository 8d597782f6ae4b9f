/* A MARC record in memory, in UTF-8. Its tags are those of MARC 21, unless its owner says
 * otherwise. Illegal codes are replaced as it is built, so it can always be written as valid
 * MARCXML. */
#pragma once

#include "base/arena.h"

#include <stdbool.h>

enum { MARC_LEADER_LENGTH = 24, MARC_TAG_LENGTH = 3, MARC_TAGS = 1000 };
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
    /* The tag that the field stands for. It is "245" in an 880 that gives the title in another
     * script, and otherwise equals `tag`. */
    char role[MARC_TAG_LENGTH + 1];
    char indicators[2];
    char segment;     /* In CCF, the letter or digit of the related item that it describes; or 0. */
    const char *text; /* A control field's text. It is NULL in a data field. */
    marc_subfield *subfields;
    struct marc_field *next;
    /* The bytes that it was read from, if they are just what ISO 2709 would have for it; or NULL.
     * Whoever changes the field's text must set this to NULL. */
    const char *original;
    size_t original_length;
} marc_field;

typedef struct {
    arena *arena;
    char leader[MARC_LEADER_LENGTH + 1];
    marc_field *controls;
    marc_field *fields;
    unsigned repairs; /* How many illegal codes and characters were replaced. */
    /* Where its data fields start and end, if it was read from sound ISO 2709; or NULL. */
    const char *original_fields;
    const char *original_end;
    /* These are the ends of the lists, where the next field or subfield is added. */
    marc_field *last_control;
    marc_field *last_field;
    marc_subfield *last_subfield;
} marc_record;

/* These functions build a record. The texts must have been through text_clean(), and must live as
 * long as the arena. A tag need not end in a NUL. A subfield goes into the last field. */
marc_record *marc_new(arena *arena);
void marc_set_leader(marc_record *marc, const char *leader, size_t length);
void marc_add_control(marc_record *marc, const char *tag, const char *text);
void marc_add_field(marc_record *marc, const char *tag, char first, char second);
void marc_add_subfield(marc_record *marc, char code, const char *text);

/* Makes `id` the 001. An earlier 001 moves to a 035, together with its 003, as in "(DLC)123". */
void marc_set_id(marc_record *marc, const char *id);

static inline bool marc_is_control_tag(const char *tag)
{
    return tag[0] == '0' && tag[1] == '0' && tag[2] != '0' && g_ascii_isalnum(tag[2]);
}

static inline bool marc_is_legal_indicator(char indicator)
{
    return indicator == ' ' || g_ascii_isdigit(indicator) || g_ascii_islower(indicator);
}

static inline bool marc_is_legal_code(char code)
{
    return g_ascii_isgraph(code) && code != '@' && code != '|';
}

/* Gives an 880 the role that the text of its $6 names. It leaves other fields alone. */
void marc_read_linkage(marc_field *field, const char *text);

/* Gives a number below MARC_TAGS, which is 0 unless the tag is three digits. */
static inline unsigned marc_tag_number(const char *tag)
{
    unsigned digits[] = {(guchar)tag[0] - '0', (guchar)tag[1] - '0', (guchar)tag[2] - '0'};
    return digits[0] <= 9 && digits[1] <= 9 && digits[2] <= 9
               ? 100 * digits[0] + 10 * digits[1] + digits[2]
               : 0;
}

/* Whether the field stands for a tag such as "245" or "5XX". */
static inline bool marc_is(const marc_field *field, const char *tag)
{
    return field->role[0] == tag[0] && (field->role[1] == tag[1] || tag[1] == 'X') &&
           (field->role[2] == tag[2] || tag[2] == 'X');
}

/* These return the first match, or NULL. marc_find() returns an 880 only if the field that it
 * stands for is missing. marc_subfield_text() accepts NULL for the field. */
const char *marc_control(const marc_record *marc, const char *tag);
const marc_field *marc_find(const marc_record *marc, const char *tag);
const char *marc_subfield_text(const marc_field *field, char code);

/* Returns `length` characters of the 008, or NULL if it is too short or they are not filled in. */
const char *marc_fixed(const marc_record *marc, size_t start, size_t length);
enum { FIXED_YEAR = 7, FIXED_CONTENTS = 24, FIXED_LANGUAGE = 35 };
