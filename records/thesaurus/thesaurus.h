/* A library's headings, with their labels and the links between them. reading.h makes a thesaurus,
 * and finding.h looks for typed words in it. Any thread may use one.
 *
 * The headings that are listed make up the subject directory. The others are only suggested to
 * those who describe a document, and have no links. */
#pragma once

#include "base/arena.h"
#include "records/thesaurus/heading.h"

#include <stdbool.h>

typedef struct thesaurus thesaurus;

void thesaurus_free(thesaurus *thesaurus);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(thesaurus, thesaurus_free)

/* One more than the highest number. */
size_t thesaurus_size(const thesaurus *thesaurus);
size_t thesaurus_count_listed(const thesaurus *thesaurus);

/* Two thesauri with the same digest have the same headings, under the same numbers. */
const char *thesaurus_digest(const thesaurus *thesaurus);

/* ---- Names ---- */

/* Gives a short name for links, which stays the same while the heading keeps its URI or, in MARC,
 * its text. */
const char *thesaurus_id(arena *arena, const thesaurus *thesaurus, heading_number heading);

/* Gives the listed heading with that id, label or URI; or else THESAURUS_TOP. */
heading_number thesaurus_named(const thesaurus *thesaurus, const char *name);

/* Appends each listed heading that has a record's subject as a label or URI. Case, a final full
 * stop, and the spaces around "--" make no difference, but accents do. */
void thesaurus_match(const thesaurus *thesaurus, const char *subject, GArray *headings);

/* ---- Texts ---- */

/* Gives all its texts, in the order of the files. */
const heading_text *thesaurus_texts(const thesaurus *thesaurus, heading_number heading);

/* Gives the `script` of a language's tag. */
const char *thesaurus_script_of(arena *arena, const char *tag);

/* Gives the first text of that kind in the language that suits a reader of `script` best; or NULL.
 * Every listed heading has a TEXT_PREFERRED. */
const heading_text *thesaurus_best_text(const thesaurus *thesaurus, heading_number heading,
                                        heading_text_kind kind, const char *script);

/* ---- Links ---- */

/* The links may go round in a circle. THESAURUS_TOP is broader than each top heading. */
heading_range thesaurus_links(const thesaurus *thesaurus, heading_number heading,
                              heading_link kind);

/* Gives the broader heading on the shortest way to THESAURUS_TOP, which every heading has. */
heading_number thesaurus_parent(const thesaurus *thesaurus, heading_number heading);

/* Gives the narrower headings in the alphabetical order of a language. The first call for a
 * language sorts the whole thesaurus, so call it on a worker. */
heading_range thesaurus_sorted_narrower(const thesaurus *thesaurus, heading_number heading,
                                        const char *tag);

/* Sorts an array of heading_numbers in that same order, and may take as long. */
void thesaurus_sort(const thesaurus *thesaurus, GArray *headings, const char *tag);

/* Replaces an array of headings with all that they lead to by one kind of link, themselves
 * included, each once. `seen` has a zero for each number, and is left so. */
void thesaurus_follow(const thesaurus *thesaurus, GArray *headings, heading_link kind, bool *seen);
