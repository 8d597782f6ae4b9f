/* The formats in which records come and go. */
#pragma once

#include "records/record.h"

extern const record_format format_iso2709;
extern const record_format format_marcxml;
extern const record_format format_dc;

/* Ends with NULL. */
extern const record_format *const record_formats[];

/* ISO 2709 in a stated MARC, or in whichever each record shows. */
const record_format *format_for_syntax(marc_syntax syntax);
bool format_is_iso2709(const record_format *format);

/* These return NULL if there is none. */
const record_format *format_named(const char *name);
const record_format *format_for_output(const char *name);
const record_format *format_for_schema(const char *name_or_uri);
const record_format *format_with_element(const xmlNode *element);
const record_format *format_with_part(const xmlNode *element);

/* The format of the first record at or inside an element, and in `*found` the record. */
const record_format *format_find(xmlNode *element, xmlNode **found);
