/* A description as the fields of the template page. */
#pragma once

#include "gateway/frontends/web/site.h"

/* A value's place on the page: its element, and its number among that element's, from 0. */
typedef struct {
    dc_element element;
    size_t number;
} form_row;

/* Its texts are in the description's arena, and are never NULL. */
typedef struct {
    dc_record *dc;
    const char
        *action; /* the button that was pressed: add, suggest, use, urn, save, another or check */
    const char *details; /* what follows the colon in that */
    const char *draft;   /* what a description without a document is saved under */
    const char *stored;  /* the title of the record that saving would replace */
    const char *token;
    const char *format;
    bool is_simple;

    /* For add, suggest and use. The row is the one after the last if it was empty. */
    form_row row;
    const char *typed;
} describe_form;

/* False if it is not a form of this page's, or has too many values. */
bool describe_form_read(describe_form *form, arena *arena, const GString *body);

/* What the template needs. `offers` are headings for the form's row, or NULL. */
json_t *describe_form_values(const describe_form *form, bool can_suggest, const GPtrArray *offers);
