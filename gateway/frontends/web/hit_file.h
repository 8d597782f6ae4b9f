/* Hits as a file for a reference manager or a catalogue. */

#pragma once

#include "gateway/frontends/web/search_form.h"

/* Their names for `format`. It ends with NULL. */
extern const char *const hit_file_formats[];

typedef struct hit_file hit_file;

/* A file in the format that the form names. For any other, it answers the exchange and gives NULL.
 */
hit_file *hit_file_new(const search_form *form);
void hit_file_free(hit_file *file);

/* These write to the exchange's reply, which the first begins. A `note` on what is missing, unless
 * NULL, stands at the end in a form that the programs that read the file pass over. */
void hit_file_begin(hit_file *file);
void hit_file_add(hit_file *file, const hit *entry);
void hit_file_note(hit_file *file, const char *note);
void hit_file_end(hit_file *file);
