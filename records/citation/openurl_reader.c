#include "records/citation/openurl_reader.h"

#include "base/text/decode.h"
#include "base/text/form.h"
#include "base/text/text.h"
#include "records/citation/openurl_values.h"

#include <string.h>

/* The keys and values that describe one item. The values of a repeated key are joined by line
 * breaks. */
typedef struct {
    arena *arena;
    const char *charset; /* The charset that the link declares, or NULL. */
    GHashTable *values;  /* It maps each key, in lower case, to a GString. */
    GString *last;       /* The value of the field that was just read, or NULL if it had none. */
} openurl_fields;

static void free_string(void *text)
{
    g_string_free(text, true);
}

static openurl_fields fields_new(arena *arena, const char *charset)
{
    return (openurl_fields){
        arena, charset, g_hash_table_new_full(g_str_hash, g_str_equal, NULL, free_string), NULL};
}

/* Returns the charset that a field such as ctx_enc=info:ofi/enc:ISO-8859-1 declares. Returns NULL
 * if there is no such field, or its charset is not known. */
static const char *declared_charset(arena *arena, const char *query)
{
    const char *key = strcasestr(query, "ctx_enc=");
    form_field field;
    if (!key || !form_next_field(&(form_span){key, strlen(key)}, &field))
        return NULL;
    const char *value = form_decode(arena, field.value, NULL).text;
    return charset_find(strrchr(value, ':') ? strrchr(value, ':') + 1 : value);
}

static const char *decode(const openurl_fields *self, form_span encoded)
{
    form_text decoded = form_decode(self->arena, encoded, self->charset);
    g_autofree char *resolved = text_resolve_references(decoded.text ? decoded.text : "");
    return text_tidy(self->arena, resolved, NULL);
}

/* Senders leave the & of "Gilded Age & Progressive Era" unescaped, which makes a field of the
 * title's second half. */
static bool is_rest_of_value(const form_field *field)
{
    const char *name = field->name.start;
    return !field->value.start && (*name == ' ' || *name == '+' || text_after(name, "%20"));
}

/* Senders also leave the "amp;" of HTML, or the "?" of the address, before a key. */
static char *read_key(const openurl_fields *self, form_span name)
{
    const char *key = decode(self, name);
    key = text_after(key, "amp;") ? text_after(key, "amp;") : key;
    return arena_take(self->arena, g_ascii_strdown(key + (*key == '?'), -1));
}

static void add_field(openurl_fields *self, const form_field *field)
{
    if (self->last && is_rest_of_value(field))
        g_string_append_printf(self->last, " & %s", decode(self, field->name));
    self->last = NULL;
    const char *value = decode(self, field->value);
    /* A value such as "doi:", with nothing after its prefix, counts as empty. */
    if (!*value || g_regex_match_simple("^(info:\\w+/|doi:|pmid:)$", value, 0, 0))
        return;
    char *key = read_key(self, field->name);
    self->last = g_hash_table_lookup(self->values, key);
    if (self->last)
        g_string_append_printf(self->last, "\n%s", value);
    else
        g_hash_table_insert(self->values, key, self->last = g_string_new(value));
}

static openurl_fields read_fields(arena *arena, const char *text, const char *charset)
{
    openurl_fields self = fields_new(arena, charset);
    form_span rest = {text, strlen(text)};
    for (form_field field; form_next_field(&rest, &field);)
        add_field(&self, &field);
    return self;
}

static bool has_any(const openurl_fields *self, const char *const *keys)
{
    while (*keys && !g_hash_table_contains(self->values, *keys))
        keys++;
    return *keys;
}

/* OpenURL 0.1 puts && between two items, but some senders leave it in the middle of one. What
 * follows is another item if it repeats a key, as in "atitle=A&&atitle=B", though the "rft" keys of
 * Z39.88-2004 may be repeated. In a 0.1 link it is also another if an identifier came before it,
 * and it has an identifier, a sid or a genre of its own. */
static bool starts_another_item(const openurl_fields *before, const openurl_fields *next)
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

static void add_all(openurl_fields *self, const openurl_fields *more)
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
    const openurl_fields *self = context;
    const GString *value = g_hash_table_lookup(self->values, key);
    return value ? arena_strdup(self->arena, value->str) : NULL;
}

/* Also frees the fields. */
static void add_citation(openurl_fields *self, GArray *citations)
{
    citation cited = citation_from_values(self->arena, look_up, self);
    g_array_append_val(citations, cited);
    g_hash_table_unref(self->values);
}

GArray *openurl_read(arena *arena, const char *query, size_t length, size_t most)
{
    GArray *citations = g_array_new(false, false, sizeof(citation));
    const char *link = arena_strndup(arena, query, length);
    const char *charset = declared_charset(arena, link);
    g_auto(GStrv) parts = g_strsplit(link, "&&", -1);
    openurl_fields current = fields_new(arena, charset);
    for (char **part = parts; *part && citations->len + 1 < most; part++) {
        openurl_fields next = read_fields(arena, *part, charset);
        if (starts_another_item(&current, &next)) {
            add_citation(&current, citations);
            current = fields_new(arena, charset);
        }
        add_all(&current, &next);
        g_hash_table_unref(next.values);
    }
    add_citation(&current, citations);
    return citations;
}
