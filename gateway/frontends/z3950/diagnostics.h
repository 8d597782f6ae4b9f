/* Says what has gone wrong in Z39.50's terms, as a diagnostic of the Bib-1 set. To raise a number
 * that SRU has no equivalent for, call diag_set_bib1(). */
#pragma once

#include "gateway/search/result_page.h"

#include <yaz/z-core.h>

/* Where the parts of a reply are made, and how its client reads text. */
typedef struct {
    ODR odr;
    bool is_version_2; /* its addinfo can only be ASCII */
    /* Returns text in the client's character set, in `odr`. It may be NULL for UTF-8. */
    const char *(*encode)(void *context, ODR odr, const char *text);
    void *context;
} z_writer;

/* Copies text into the reply, in the client's character set. */
char *z_write_text(const z_writer *writer, const char *text);

/* Gives the diagnostic's Bib-1 number. */
int z_bib1_number(const diag *problem);

Z_DefaultDiagFormat *z_diagnostic(const z_writer *writer, const diag *problem);

/* Gives a list of one diagnostic. */
Z_DiagRec **z_diagnostic_list(const z_writer *writer, const diag *problem);

/* These give the `records` of a Search or Present that has failed. The page must have problems, of
 * which a client of version 2 gets only the first. */
Z_Records *z_failure(const z_writer *writer, const diag *problem);
Z_Records *z_page_failure(const z_writer *writer, const result_page *page);
