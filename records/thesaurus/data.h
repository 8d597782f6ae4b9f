/* What a thesaurus holds. Only this folder may use it. */
#pragma once

#include "base/arena.h"
#include "records/thesaurus/heading.h"

#include <stdbool.h>

typedef struct {
    guint64 id;
    heading_text *texts;
    heading_text *last_text;
    heading_number parent;
    bool is_name; /* It is that of a person, a body or a meeting. */
    bool is_listed;
    bool is_top;      /* Its file says so. */
    bool is_left_out; /* It is obsolete, or is such as a scheme, and is neither listed nor
                         suggested. */
} heading_data;

/* The headings that heading n is linked to are `targets` from starts[n] up to starts[n + 1]. */
typedef struct {
    guint32 *starts;
    heading_number *targets;
} link_table;

/* The headings that share a key. */
typedef struct keyed_heading {
    heading_number number;
    struct keyed_heading *next;
} keyed_heading;

/* The index has one of these for each word of each label. */
typedef struct {
    const char *word;      /* It points into `folded`, at the space before the word. */
    const char *folded;    /* The label. */
    const char *preferred; /* The heading's label in the same language, or else its first. */
    heading_number heading;
} label_word;

typedef struct thesaurus {
    arena *arena;
    GArray *headings; /* Its items are heading_data. */
    size_t listed;
    const char *digest;
    link_table links[LINK_KINDS];
    GHashTable *by_id;  /* It has the numbers of the listed headings. */
    GHashTable *by_key; /* Its values are keyed_headings. */
    GArray *words;      /* Its items are label_words, sorted by `word`. */

    GMutex lock;        /* It guards `orders`, the one thing that changes. */
    GHashTable *orders; /* It has the order of each language that has been asked for. */
} thesaurus;

static inline heading_data *heading_at(const thesaurus *thesaurus, heading_number number)
{
    return &g_array_index(thesaurus->headings, heading_data, number);
}

thesaurus *thesaurus_new(void);

/* Two subjects are the same if their keys are. The caller frees it. */
char *thesaurus_key(const char *text);
