/* The parts of a heading in a thesaurus. */
#pragma once

#include <glib.h>

/* Headings are numbered from 1. THESAURUS_TOP stands above the top headings, and has no label. */
typedef guint32 heading_number;
enum { THESAURUS_TOP = 0 };

/* It lasts as long as the thesaurus. */
typedef struct {
    const heading_number *numbers;
    size_t count;
} heading_range;

typedef enum {
    TEXT_PREFERRED,
    TEXT_VARIANT,
    TEXT_HIDDEN, /* A variant that is not shown, such as a common misspelling. */
    TEXT_URI,
    TEXT_NOTE,
} heading_text_kind;

typedef struct heading_text {
    const char *text;
    const char *language; /* A tag; or "". */
    const char *script;   /* The language and its script, such as "zh_Hant"; or "". */
    struct heading_text *next;
    heading_text_kind kind;
} heading_text;

typedef enum { LINK_BROADER, LINK_NARROWER, LINK_RELATED, LINK_KINDS } heading_link;
