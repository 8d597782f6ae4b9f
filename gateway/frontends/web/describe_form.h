/* Reads what the form of /describe has sent. */
#pragma once

#include "ingest/describe/draft.h"

/* A value's place on the page: its element, and its number among that element's, from 0. */
typedef struct {
    dc_element element;
    size_t number;
} form_row;

/* Its texts are in the description's arena, and are never NULL. */
typedef struct {
    description_draft draft;
    /* The button that was pressed: add, suggest, use, read, show, urn, save, another or check. */
    const char *action;
    const char *details; /* What follows the colon in the button's value. */
    const char *token;   /* It must equal the cookie, so that another site cannot send the form. */
    const char *source;  /* The store that the draft is attached to, or "" for that of `into`. */
    const char *format;
    bool is_simple;

    /* For add, suggest and use: the row of the button, and what was typed in it. An empty row
     * counts as the one after the last. */
    form_row row;
    const char *typed;
} describe_form;

/* False if it is not a form of this page's, or has too many values. */
bool describe_form_read(describe_form *form, arena *arena, const GString *fields);

/* Whether the person wants a new record, in place of replacing the one that is in the way. */
bool describe_form_saves_as_new(const describe_form *form);
