/* Collects what the files say about headings, in any order, and then makes the tree of it. */
#pragma once

#include "records/thesaurus/data.h"
#include "records/thesaurus/thesaurus.h"

typedef struct thesaurus_builder thesaurus_builder;

thesaurus_builder *thesaurus_builder_new(void);
void thesaurus_builder_free(thesaurus_builder *builder);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(thesaurus_builder, thesaurus_builder_free)

/* Gives the heading that the files know by that name, such as its URI, and adds it if it is new.
 * One that never gets a preferred label is left out in the end, with its links. */
heading_number builder_heading(thesaurus_builder *builder, const char *name);

/* The result lasts until another heading is added. */
heading_data *builder_data(const thesaurus_builder *builder, heading_number heading);

/* Either text may be NULL. It does nothing without a `text`. */
void builder_add_text(thesaurus_builder *builder, heading_number heading, heading_text_kind kind,
                      const char *text, const char *language);

/* The link in the other direction is added too. */
void builder_link(thesaurus_builder *builder, heading_number from, heading_link kind,
                  heading_number to);

/* How many labels have been added, counting those that were there already. */
size_t builder_count_labels(const thesaurus_builder *builder);

/* After this, the builder can only be freed. */
thesaurus *builder_finish(thesaurus_builder *builder);
