/* The terms that refine Dublin Core's elements, and the schemes that its values may be in. */
#pragma once

#include "records/dc/dc.h"

#define DC_TERMS_NAMESPACE "http://purl.org/dc/terms/"

/* In the place of a scheme: srugate has guessed the value from the text. */
#define DC_SUGGESTED "suggested"

typedef struct dc_term {
    const char *name;
    dc_element element;
    bool is_lesser; /* it should follow the values that say what a record mainly is */
} dc_term;

/* In the order in which their values stand. It ends with a NULL name. */
extern const dc_term dc_refinements[];

/* For the name of an element or of a refinement, in any case; DC_COUNT if it is neither. */
dc_element dc_term_find(const char *name, const dc_term **refinement);

/* The schemes that an element's values can be said to be from, and then NULL. */
const char *const *dc_vocabularies(dc_element element);

/* The static name of such a scheme, with or without a prefix, or DC_SUGGESTED; or NULL. */
const char *dc_scheme_find(dc_element element, const char *name);

static inline bool dc_is_suggested(const dc_value *value)
{
    return g_strcmp0(value->scheme, DC_SUGGESTED) == 0;
}

/* A copy in the same arena. It keeps suggested subjects if `keeps_subjects`, and no other guess. */
dc_record *dc_without_guesses(const dc_record *dc, bool keeps_subjects);
