/* The records that a Z39.50 client is sent: chooses their form from a request, and makes a hit into
 * a record of that form. docs/z3950-records.md describes the forms. */
#pragma once

#include "gateway/frontends/hit_schema.h"

#include <yaz/proto.h>

typedef enum { FORM_MARC21, FORM_UNIMARC, FORM_XML, FORM_SUTRS, FORM_OPAC } record_form_kind;

/* What a Present, or a Search that carries records, asks for. */
typedef struct {
    const config *config; /* the caller's view */
    const database_settings *database;
    const char *charset;   /* "UTF-8" or "MARC-8" if the session has negotiated one; or NULL */
    const Odr_oid *syntax; /* or NULL */
    const Z_ElementSetNames *element_sets;  /* a Search's; or NULL */
    const Z_RecordComposition *composition; /* a Present's; or NULL */
} record_form_request;

/* It points to the request's config and database, but not into the PDU. */
typedef struct {
    /* Give the page to holder_search_complete() before its records are made. */
    bool needs_holders;
    /* Its records must be made on a worker: see TASK_ON_WORKER. */
    bool is_slow;

    record_form_kind kind;
    const Odr_oid *syntax;
    hit_schema schema; /* of FORM_XML */
    bool is_brief;
    bool is_marc8;
    const database_settings *database;
    bool has_logged_failure;
} record_form;

/* Returns 0, or the number of a Bib-1 diagnostic. Its additional information, or NULL, is then in
 * `*addinfo`, which belongs to `odr`. */
int record_form_choose(record_form *form, const record_form_request *request, ODR odr,
                       const char **addinfo);

/* Makes the record, or a surrogate diagnostic if it cannot be given in that form. `hit` may be
 * NULL, as on a page. `*size` is at least the number of bytes that the result adds to a PDU. Any
 * thread may call this, if no other uses the form or the ODR meanwhile. */
Z_NamePlusRecord *record_form_make(record_form *form, const hit *hit, const char *database_name,
                                   ODR odr, size_t *size);
