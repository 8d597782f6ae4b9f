/* A record in Dublin Core. Only descriptions that srugate makes have qualifiers. */
#pragma once

#include "base/arena.h"

#include <stdbool.h>

typedef enum {
    DC_TITLE,
    DC_CREATOR,
    DC_SUBJECT,
    DC_DESCRIPTION,
    DC_PUBLISHER,
    DC_CONTRIBUTOR,
    DC_DATE,
    DC_TYPE,
    DC_FORMAT,
    DC_IDENTIFIER,
    DC_SOURCE,
    DC_LANGUAGE,
    DC_RELATION,
    DC_COVERAGE,
    DC_RIGHTS,
    DC_COUNT,
} dc_element;

typedef struct dc_value {
    const char *text;
    const char *language;       /* of the text, or NULL */
    const struct dc_term *term; /* these two are qualifiers, or NULL: see qualified/terms.h */
    const char *scheme;
    struct dc_value *next;
} dc_value;

typedef struct {
    arena *arena;
    const char *id; /* at its source, where that is not its first identifier; or NULL */
    dc_value *values[DC_COUNT];
    dc_value *last[DC_COUNT];
    bool simplified; /* it was read from XML that said more than simple DC can */
    unsigned repairs;
} dc_record;

dc_record *dc_new(arena *arena);

/* `text` is clean and belongs to the arena. NULL, "" and a repeat of the value before it add
 * nothing. */
void dc_add(dc_record *dc, dc_element element, const char *text, const char *language);

void dc_add_value(dc_record *dc, dc_element element, dc_value value);

/* NULL if the record lacks the element. */
const char *dc_first(const dc_record *dc, dc_element element);

/* Such as "title"; and the same with the prefix dc:. */
const char *dc_name(dc_element element);
const char *dc_prefixed_name(dc_element element);
