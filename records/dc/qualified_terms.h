/* The terms that refine Dublin Core's elements, and the schemes that its values may be in. */
#pragma once

#include "records/dc/dc.h"

#define DC_TERMS_NAMESPACE "http://purl.org/dc/terms/"

/* A value has this as its scheme if srugate has guessed it from the text of a document. */
#define DC_SUGGESTED "suggested"

typedef struct dc_term {
    const char *name;
    dc_element element;
    /* Its values go after the element's main ones, so that the first date is the date of issue and
     * not that of the last change. */
    bool is_lesser;
} dc_term;

/* The refinements are in the order in which their values are listed. The last has a NULL name. */
extern const dc_term dc_refinements[];

/* Finds an element or a refinement by its name, in any case, and returns the element. `*refinement`
 * is NULL for a plain element. Returns DC_COUNT if the name is unknown. */
dc_element dc_term_find(const char *name, const dc_term **refinement);

/* Returns the vocabularies that an element's values may come from, in a list that ends with
 * NULL. */
const char *const *dc_vocabularies(dc_element element);

/* Returns the static name of one of the element's vocabularies: "dcterms:lcsh" gives "LCSH". It
 * also knows DC_SUGGESTED, and returns NULL for anything else. */
const char *dc_scheme_find(dc_element element, const char *name);

static inline bool dc_is_suggested(const dc_value *value)
{
    return g_strcmp0(value->scheme, DC_SUGGESTED) == 0;
}

/* Returns a copy without the suggested values, in the same arena. With `keeps_subjects`, suggested
 * subjects stay. */
dc_record *dc_without_guesses(const dc_record *dc, bool keeps_subjects);
