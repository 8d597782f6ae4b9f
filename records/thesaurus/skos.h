/* Reads SKOS in RDF/XML. */
#pragma once

#include "base/io/input_file.h"
#include "records/thesaurus/builder.h"

bool skos_read(thesaurus_builder *builder, input_file *file, bool is_listed, GError **error);
