#include "base/text/form.h"

#include "base/append.h"
#include "base/text/decode.h"

#include <string.h>

bool form_next_field(form_span *rest, form_field *field)
{
    const char *start = rest->start;
    const char *end = start + rest->length;
    while (start < end && *start == '&')
        start++;
    if (start == end)
        return false;
    const char *ampersand = memchr(start, '&', end - start);
    const char *stop = ampersand ? ampersand : end;
    const char *equals = memchr(start, '=', stop - start);
    *field = equals ? (form_field){{start, equals - start}, {equals + 1, stop - equals - 1}}
                    : (form_field){.name = {start, stop - start}};
    *rest = (form_span){stop, end - stop};
    return true;
}

/* Returns the byte that the %XX at the start of the span stands for, or 0 if there is none. */
static char escaped_byte(const char *at, size_t length)
{
    if (length < 3 || *at != '%' || !g_ascii_isxdigit(at[1]) || !g_ascii_isxdigit(at[2]))
        return 0;
    return (char)(g_ascii_xdigit_value(at[1]) * 16 + g_ascii_xdigit_value(at[2]));
}

/* Returns how many bytes it wrote. GLib's function would give up at the first bad escape. */
static size_t unescape(form_span encoded, char *out, unsigned *bad_escapes)
{
    size_t length = 0;
    for (size_t i = 0; i < encoded.length; i++) {
        char c = encoded.start[i];
        char escaped = escaped_byte(encoded.start + i, encoded.length - i);
        if (escaped) {
            out[length++] = escaped;
            i += 2;
        } else {
            out[length++] = c == '+' ? ' ' : c;
            *bad_escapes += c == '%' || c == '\0';
        }
    }
    return length;
}

form_text form_decode(arena *arena, form_span encoded, const char *charset)
{
    form_text decoded = {0};
    g_autofree char *bytes = g_malloc(encoded.length);
    size_t length = unescape(encoded, bytes, &decoded.bad_escapes);
    g_autoptr(GBytes) utf8 = text_decode(bytes, length, charset, &decoded.repairs);
    if (!utf8)
        return decoded;
    const char *text = g_bytes_get_data(utf8, &length);
    /* A charset such as UTF-7 can spell a NUL, at which the text would end unnoticed. */
    decoded.bad_escapes += charset && memchr(text, '\0', length);
    decoded.text = arena_strndup(arena, text, length);
    return decoded;
}

const char *form_encode(arena *arena, const char *text)
{
    g_autoptr(GString) encoded = g_string_sized_new(strlen(text) * sizeof "%20");
    form_append_encoded(encoded, text, strlen(text));
    return arena_strdup(arena, encoded->str);
}

void form_add_to_address(GString *address, const char *name, const char *value)
{
    if (!value || !*value)
        return;
    g_string_append_c(address, strchr(address->str, '?') ? '&' : '?');
    g_string_append_uri_escaped(address, name, NULL, false);
    g_string_append_uri_escaped(g_string_append_c(address, '='), value, NULL, false);
}

typedef struct {
    char text[3];
    guint8 length;
} encoded_byte;

static void *list_encoded_bytes(void *unused)
{
    static encoded_byte all[G_MAXUINT8 + 1];
    for (int byte = 1; byte <= G_MAXUINT8; byte++) {
        g_autofree char *text = g_uri_escape_string((char[]){(char)byte, '\0'}, NULL, false);
        all[byte].length = strlen(text);
        memcpy(all[byte].text, text, all[byte].length);
    }
    (void)unused;
    return all;
}

void form_append_encoded(GString *out, const char *text, size_t length)
{
    static GOnce once = G_ONCE_INIT;
    const encoded_byte *all = g_once(&once, list_encoded_bytes, NULL);
    char *next = append_begin(out, sizeof *all * length);
    for (const char *end = text + length; text < end; text++) {
        const encoded_byte *each = &all[(guchar)*text];
        next = (char *)memcpy(next, each, sizeof *each) + each->length;
    }
    append_end(out, next);
}
