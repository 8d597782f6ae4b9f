/* Makes one thesaurus of files of SKOS in RDF/XML, and of MARC 21 authority records. */
#pragma once

#include "records/thesaurus/thesaurus.h"

typedef struct {
    const char *path;
    const char *where; /* What a message about it begins with. */
    enum { LIST_NOTHING, LIST_SUBJECTS, LIST_NAMES_TOO } listing;
} thesaurus_file;

/* There may be no files. */
thesaurus *thesaurus_read(const thesaurus_file *files, size_t count, GError **error);
