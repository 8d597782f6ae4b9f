/* A Dublin Core record in memory. Only the records that srugate makes to describe a document have
 * qualifiers. Those from sources are simple Dublin Core. */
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
    const char *language; /* The language of the text, or NULL. */
    /* A refinement such as "abstract", or NULL. See qualified_terms.h. */
    const struct dc_term *term;
    const char *scheme; /* A scheme such as "LCSH", or NULL. */
    struct dc_value *next;
} dc_value;

typedef struct {
    arena *arena;
    const char *id;           /* Its id at its source, or NULL if that is its first identifier. */
    const char *filing_title; /* Its title without the article, if that was marked; or NULL. */
    dc_value *values[DC_COUNT];
    dc_value *last[DC_COUNT];
    bool simplified; /* It was read from XML that said more than simple DC can. */
    unsigned repairs;
} dc_record;

/* Steps through all the values of a record. */
/* NOLINTBEGIN(bugprone-macro-parentheses): it declares the names. */
#define FOR_EACH_VALUE(element, value, dc)                                                         \
    for (dc_element element = 0; (element) < DC_COUNT; (element)++)                                \
        for (const dc_value *value = (dc)->values[element]; (value); (value) = (value)->next)
/* NOLINTEND(bugprone-macro-parentheses) */

dc_record *dc_new(arena *arena);

/* Removes the values of one element, and returns the first of them. */
dc_value *dc_take(dc_record *dc, dc_element element);

/* `text` must have been through text_clean(), and must live as long as the arena. Nothing is added
 * for NULL, for "", or for a repeat of the element's last value. */
void dc_add(dc_record *dc, dc_element element, const char *text, const char *language);

/* Like dc_add(), but a creator may repeat the last one, since two people may have one name. */
void dc_add_value(dc_record *dc, dc_element element, dc_value value);

bool dc_repeats_last(const dc_record *dc, dc_element element, const dc_value *value);

/* Returns NULL if the record lacks the element. */
const char *dc_first(const dc_record *dc, dc_element element);

/* Returns a name such as "title". */
const char *dc_name(dc_element element);

/* Returns a name such as "dc:title". */
const char *dc_prefixed_name(dc_element element);
