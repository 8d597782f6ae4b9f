/* The metadata formats that the provider offers. */
#pragma once

#include "records/record.h"

#define XSI_NAMESPACE "http://www.w3.org/2001/XMLSchema-instance"

typedef struct {
    const char *prefix;
    const char *namespace;
    const char *schema;
    const char *element;
    const char *declaration; /* the attribute that gives the element its namespace */
    void (*write_content)(record *record, xml_writer *xml);
} oai_format;

/* The list ends with a format that has no prefix. */
extern const oai_format oai_formats[];

/* NULL if there is none. */
const oai_format *oai_format_find(const char *prefix);

void oai_format_write(const oai_format *format, record *record, xml_writer *xml);
