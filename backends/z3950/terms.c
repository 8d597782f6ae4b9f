#include "backends/z3950/terms.h"

#include "cql/to_pqf.h"

#include <string.h>
#include <yaz/yaz-iconv.h>

/* MARC-8 may need escapes on both sides of a character. */
enum { MOST_GROWTH = 8 };

static GString *convert(const GString *text, const char *to, const char *from)
{
    yaz_iconv_t converter = yaz_iconv_open(to, from);
    if (!converter)
        return NULL;
    size_t left = text->len;
    size_t room = MOST_GROWTH * (left + 1);
    GString *out = g_string_sized_new(room);
    char *input = text->str;
    char *output = out->str;
    bool worked = yaz_iconv(converter, &input, &left, &output, &room) != (size_t)-1 &&
                  yaz_iconv(converter, NULL, NULL, &output, &room) != (size_t)-1;
    yaz_iconv_close(converter);
    g_string_set_size(out, output - out->str);
    return worked ? out : (GString *)g_string_free(out, true);
}

/* Some converters silently drop characters that they lack, so the result is converted back and
 * compared with the term. Returns NULL if they differ. */
static GString *encode(const GString *term, const char *charset, GNormalizeMode form)
{
    g_autofree char *normal = g_utf8_normalize(term->str, -1, form);
    g_autoptr(GString) input = g_string_new(normal);
    g_autoptr(GString) encoded = convert(input, charset, "UTF-8");
    g_autoptr(GString) back = encoded ? convert(encoded, "UTF-8", charset) : NULL;
    g_autofree char *composed = back ? g_utf8_normalize(back->str, -1, G_NORMALIZE_NFC) : NULL;
    g_autofree char *original = g_utf8_normalize(term->str, -1, G_NORMALIZE_NFC);
    bool is_whole =
        encoded && g_strcmp0(composed, original) == 0 && strlen(encoded->str) == encoded->len;
    return is_whole ? g_steal_pointer(&encoded) : NULL;
}

char *z_encode_terms(const char *pqf, const char *charset, diag **problem)
{
    if (!charset)
        return g_strdup(pqf);
    g_autoptr(GString) out = g_string_new(NULL);
    for (const char *c = pqf; *c; c++) {
        if (*c != '"') {
            g_string_append_c(out, *c);
            continue;
        }
        g_autoptr(GString) term = g_string_new(NULL);
        for (c++; *c != '"'; c++)
            g_string_append_c(term, *(c += *c == '\\'));
        /* MARC-8 and ISO 5426 have accents only as characters of their own. */
        g_autoptr(GString) encoded = encode(term, charset, G_NORMALIZE_NFC);
        encoded = encoded ? encoded : encode(term, charset, G_NORMALIZE_NFD);
        if (!encoded) {
            diag_set(problem, DIAG_TERM_FORMAT, NULL,
                     "\"%s\" cannot be written in %s, its query-charset", term->str, charset);
            return NULL;
        }
        /* The second byte of a Chinese character may be one that PQF must escape. */
        pqf_append_quoted(out, encoded->str);
    }
    return g_string_free(g_steal_pointer(&out), false);
}
