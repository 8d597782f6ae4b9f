#include "records/citation/openurl_reader.h"

#include "base/text/text.h"
#include "records/citation/openurl_values.h"

#include <curl/curl.h>
#include <string.h>

/* One description's values. Those of a repeated key are joined by line breaks. */
typedef struct {
    arena *arena;
    GHashTable *values; /* of GString, by key in lower case */
    GString *last;
} description;

static void free_string(void *text)
{
    g_string_free(text, true);
}

static description description_new(arena *arena)
{
    return (description){arena, g_hash_table_new_full(g_str_hash, g_str_equal, NULL, free_string),
                         NULL};
}

/* Senders declare one charset and write the other, so the bytes decide. A stray % is itself. */
static const char *decode(arena *arena, const char *text, size_t length)
{
    g_autofree char *spaced = g_strdelimit(g_strndup(text, length), "+", ' ');
    int size = 0;
    char *bytes = curl_easy_unescape(NULL, spaced, 0, &size);
    g_autofree char *converted =
        g_utf8_validate(bytes, size, NULL)
            ? NULL
            : g_convert(bytes, size, "UTF-8", "WINDOWS-1252", NULL, NULL, NULL);
    const char *plain = text_clean(arena, converted ? converted : bytes,
                                   converted ? strlen(converted) : (size_t)size, &(unsigned){0});
    curl_free(bytes);
    g_autofree char *resolved = text_resolve_references(plain);
    return text_tidy(arena, resolved, NULL);
}

static void add_pair(description *self, const char *pair)
{
    const char *equals = strchr(pair, '=');
    /* An & that was not escaped, as in "Gilded Age & Progressive Era". */
    if (!equals && self->last && (text_after(pair, "%20") || (*pair && strchr(" +", *pair))))
        g_string_append_printf(self->last, " & %s", decode(self->arena, pair, strlen(pair)));
    self->last = NULL;
    pair = text_after(pair, "amp;") ? text_after(pair, "amp;") : pair;
    const char *value = equals ? decode(self->arena, equals + 1, strlen(equals + 1)) : "";
    /* Such as id=doi: is empty too. */
    if (!*value || g_regex_match_simple("^(info:\\w+/|doi:|pmid:)$", value, 0, 0))
        return;
    char *key = arena_take(self->arena, g_ascii_strdown(decode(self->arena, pair + (*pair == '?'),
                                                               equals - pair - (*pair == '?')),
                                                        -1));
    self->last = g_hash_table_lookup(self->values, key);
    if (self->last)
        g_string_append_printf(self->last, "\n%s", value);
    else
        g_hash_table_insert(self->values, key, self->last = g_string_new(value));
}

static description read_description(arena *arena, const char *text)
{
    description self = description_new(arena);
    g_auto(GStrv) pairs = g_strsplit(text, "&", -1);
    for (char **pair = pairs; *pair; pair++)
        add_pair(&self, *pair);
    return self;
}

static bool has_any(const description *self, const char *const *keys)
{
    while (*keys && !g_hash_table_contains(self->values, *keys))
        keys++;
    return *keys;
}

/* Some senders leave && in the middle of one description. */
static bool is_another(const description *before, const description *next)
{
    static const char *const markers[] = {"url_ver", "ctx_ver", "rft_val_fmt", NULL};
    static const char *const identifiers[] = {"id", "issn", "eissn", "isbn", NULL};
    GHashTableIter all;
    g_hash_table_iter_init(&all, next->values);
    for (void *key; g_hash_table_iter_next(&all, &key, NULL);)
        if (g_hash_table_contains(before->values, key) && !g_str_has_prefix(key, "rft"))
            return true;
    return !has_any(before, markers) && has_any(before, identifiers) &&
           (has_any(next, identifiers) || has_any(next, (const char *[]){"sid", "genre", NULL}));
}

static void absorb(description *self, const description *more)
{
    GHashTableIter all;
    g_hash_table_iter_init(&all, more->values);
    for (void *key, *value; g_hash_table_iter_next(&all, &key, &value);) {
        GString *known = g_hash_table_lookup(self->values, key);
        if (known)
            g_string_append_printf(known, "\n%s", ((GString *)value)->str);
        else
            g_hash_table_insert(self->values, key, g_string_new(((GString *)value)->str));
    }
}

static const char *look_up(void *context, const char *key)
{
    const description *self = context;
    const GString *value = g_hash_table_lookup(self->values, key);
    return value ? arena_strdup(self->arena, value->str) : NULL;
}

static void finish(description *self, GArray *citations)
{
    citation cited = citation_from_values(self->arena, look_up, self);
    g_array_append_val(citations, cited);
    g_hash_table_unref(self->values);
}

GArray *openurl_read(arena *arena, const char *query, size_t length, size_t most)
{
    GArray *citations = g_array_new(false, false, sizeof(citation));
    g_auto(GStrv) parts = g_strsplit(arena_strndup(arena, query, length), "&&", -1);
    description present = description_new(arena);
    for (char **part = parts; *part && citations->len + 1 < most; part++) {
        description next = read_description(arena, *part);
        if (is_another(&present, &next)) {
            finish(&present, citations);
            present = description_new(arena);
        }
        absorb(&present, &next);
        g_hash_table_unref(next.values);
    }
    finish(&present, citations);
    return citations;
}
