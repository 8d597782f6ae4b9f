/* A digest stands for a text that is only ever compared for equality. It has the same size however
 * long the text is, and is the same on every machine. */
#pragma once

#include <glib.h>
#include <stdbool.h>

/* It is 0 where a record does not say. */
typedef guint64 text_digest;

/* NULL and "" give 0. */
text_digest digest_of(const char *text);

/* The digest of the text's words, without case, accents or punctuation. `text` may be NULL. */
text_digest digest_of_words(const char *text);

/* Like digest_of_words(), but a first article, "and" and the division into words do not count. */
text_digest digest_of_title(const char *title);

static inline bool digests_agree(text_digest a, text_digest b)
{
    return a && a == b;
}

static inline bool digests_conflict(text_digest a, text_digest b)
{
    return a && b && a != b;
}

enum { DIGESTS_IN_SET = 4 };

/* The digests are in the order in which they were added. */
typedef struct {
    text_digest items[DIGESTS_IN_SET];
    size_t count;
} digest_set;

/* Does nothing for 0, for a digest that the set has, or if the set is full. */
void digest_set_add(digest_set *set, text_digest added);
bool digest_set_has(const digest_set *set, text_digest wanted);
bool digest_sets_overlap(const digest_set *a, const digest_set *b);
