/* Reads application/x-www-form-urlencoded, the syntax of query strings and of posted forms.
 * Splitting and decoding are separate steps, since a form may name its charset in a field. */
#pragma once

#include "base/arena.h"

#include <stdbool.h>

/* A stretch of a form, still percent-encoded. It does not end in a NUL. */
typedef struct {
    const char *start;
    size_t length;
} form_span;

/* A field without an equals sign has a value of no length, whose `start` is NULL. */
typedef struct {
    form_span name;
    form_span value;
} form_field;

/* How many bytes the whole field takes, from the start of its name. */
static inline size_t form_field_length(form_field field)
{
    return field.name.length + (field.value.start ? 1 + field.value.length : 0);
}

/* Takes the next field off the front of `rest`. Returns false if there is none. Nothing between
 * two ampersands is no field. */
bool form_next_field(form_span *rest, form_field *field);

typedef struct {
    const char *text;     /* UTF-8 in the arena; or NULL, if the charset is not known */
    unsigned bad_escapes; /* NULs, and percent signs that begin no escape, as in "100%" */
    unsigned repairs;     /* sequences that are not valid in the charset, and are now U+FFFD */
} form_text;

/* Decodes a name or a value. A NULL charset is UTF-8. A bad escape, or %00, stays as it was
 * written, and the caller decides whether to accept the text. */
form_text form_decode(arena *arena, form_span encoded, const char *charset);

static inline bool form_text_is_sound(form_text decoded)
{
    return decoded.text && !decoded.bad_escapes && !decoded.repairs;
}

/* Percent-encodes a name or a value. */
const char *form_encode(arena *arena, const char *text);

/* Adds a field to the query of an address, unless the value is NULL or empty. */
void form_add_to_address(GString *address, const char *name, const char *value);

/* Appends that many bytes as g_uri_escape_string() would write them. That function would take a
 * tenth of the time of a whole search, for the links of one page. */
void form_append_encoded(GString *out, const char *text, size_t length);
