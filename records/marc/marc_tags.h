/* A set of numeric MARC tags. */
#pragma once

#include "records/marc/marc.h"

typedef struct {
    guint64 bits[MARC_TAGS / 64 + 1];
} marc_tags;

static inline bool marc_tags_have(const marc_tags *tags, unsigned number)
{
    return tags->bits[number / 64] >> number % 64 & 1;
}

static inline void marc_tags_add_number(marc_tags *tags, unsigned number)
{
    tags->bits[number / 64] |= (guint64)1 << number % 64;
}

/* `list` is such as "020 245". */
static inline void marc_tags_add(marc_tags *tags, const char *list)
{
    for (; *list; list += MARC_TAG_LENGTH + (list[MARC_TAG_LENGTH] == ' '))
        marc_tags_add_number(tags, marc_tag_number(list));
}

static inline void marc_tags_add_all(marc_tags *tags, const marc_tags *more)
{
    for (size_t i = 0; i < G_N_ELEMENTS(tags->bits); i++)
        tags->bits[i] |= more->bits[i];
}
