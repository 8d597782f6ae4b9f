/* The table of the formats in which records are read and written, and ways to look one up. A lookup
 * returns NULL if there is no such format. */
#pragma once

#include "records/record.h"

extern const record_format format_iso2709;
extern const record_format format_marcxml;
extern const record_format format_dc;

/* This lists every format, and ends with NULL. */
extern const record_format *const record_formats[];

/* Returns the ISO 2709 format for a MARC syntax. With SYNTAX_UNSTATED, each record's own fields
 * show whether it is MARC 21 or UNIMARC. */
const record_format *format_for_syntax(marc_syntax syntax);
bool format_is_iso2709(const record_format *format);

/* The name is one such as "marcxml", in any case. */
const record_format *format_named(const char *name);

/* Like format_named(), but finds only formats that can be written. */
const record_format *format_for_output(const char *name);

/* Finds a format by what an SRU client gives as its recordSchema. */
const record_format *format_for_schema(const char *name_or_uri);

/* Finds the format in which this element is a record, such as <mods>. */
const record_format *format_with_element(const xmlNode *element);

/* Finds the format in which this element stands inside a record, such as <datafield>. */
const record_format *format_with_part(const xmlNode *element);

/* Finds the first record at or inside an element. Returns its format, and its element in
 * `*found`. */
const record_format *format_find(xmlNode *element, xmlNode **found);
