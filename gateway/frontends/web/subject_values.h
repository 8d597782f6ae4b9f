/* What a page of the subject directory shows. */
#pragma once

#include "records/thesaurus/thesaurus.h"

#include <jansson.h>

typedef struct {
    const thesaurus *thesaurus;
    const GArray *stores;     /* See subject_counts.h. */
    const GPtrArray *sources; /* The source_settings of all that the reader may search. */
    const char *root;         /* What links begin with. */
    const char *language;     /* The reader's tag. */
    heading_number heading;
    const char *typed; /* If it is not NULL, the page lists the headings that fit it. */
    size_t start;      /* The position of the first heading in the page's list, from 1. */
} subject_view;

/* It may take long, and any thread may call it. */
json_t *subject_values(const subject_view *view);
