/* Writes hits to the reply as a file for a reference manager or a catalogue. */
#pragma once

#include "gateway/frontends/web/form_values.h"

/* The values that the parameter `format` may have, and then NULL. */
extern const char *const hit_file_formats[];

typedef struct hit_file hit_file;

/* A file in the format that the form names. If there is no such format, this answers the request
 * and returns NULL. */
hit_file *hit_file_new(const search_form *form);
void hit_file_free(hit_file *file);

/* Begins the reply. */
void hit_file_begin(hit_file *file);
void hit_file_add(hit_file *file, const hit *hit);

/* Adds a note, such as on what is missing, in a form that the programs that read the file ignore.
 * It does nothing for NULL. */
void hit_file_note(hit_file *file, const char *note);
void hit_file_end(hit_file *file);
