/* The formats in which records come and go. */
#pragma once

#include "records/record.h"

extern const record_format format_iso2709;
extern const record_format format_marcxml;
extern const record_format format_dc;

/* Ends with NULL. */
extern const record_format *const record_formats[];

/* These return NULL if there is none. */
const record_format *format_named(const char *name);
const record_format *format_for_schema(const char *name_or_uri);
const record_format *format_with_element(const xmlNode *element);
const record_format *format_with_part(const xmlNode *element);
