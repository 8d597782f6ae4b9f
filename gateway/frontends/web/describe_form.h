/* Reads a description from the form of /describe, and gives the values that show it there again. */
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
    /* The button that was pressed: add, suggest, use, urn, save, another or check. */
    const char *action;
    const char *details; /* What follows the colon in the button's value. */
    const char *draft;   /* The key that a description without a document is saved under. */
    const char *stored;  /* The title of the record that saving would replace. */
    const char *token;   /* It must equal the cookie, so that another site cannot send the form. */
    const char *format;
    bool is_simple;

    /* For add, suggest and use: the row of the button, and what was typed in it. An empty row
     * counts as the one after the last. */
    form_row row;
    const char *typed;
} describe_form;

/* False if it is not a form of this page's, or has too many values. */
bool describe_form_read(describe_form *form, arena *arena, const GString *body);

/* What the template needs. `suggestions` are headings for the form's row, or NULL. */
json_t *describe_form_values(const describe_form *form, bool can_suggest,
                             const GPtrArray *suggestions);
