/* Reads the headings of MARC 21 authority records, from any form of file. */
#pragma once

#include "base/io/input_file.h"
#include "records/thesaurus/builder.h"

/* `*unread` is how many records were too faulty to be read. A file without any records adds
 * nothing, and is no failure. */
bool marc_authorities_read(thesaurus_builder *builder, input_file *file, bool lists_subjects,
                           bool lists_names, size_t *unread, GError **error);
