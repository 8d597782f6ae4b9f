#include "ingest/crawl/robots.h"

#include "base/text/decode.h"
#include "base/text/quantity.h"
#include "base/text/text.h"
#include "base/text/web_address.h"

#include <string.h>

typedef struct {
    char *pattern;
    size_t length;
    bool allows;
} robots_rule;

/* ---- Patterns ---- */

/* Gives the form in which a path or a pattern is compared. The signs in `literal` are encoded, so
 * that they are no wildcards. In a query, "%2F" is the same as "/", and "%3A" as ":". */
static char *comparable(const char *text, const char *literal)
{
    GString *out = g_string_sized_new(strlen(text));
    bool is_in_query = false;
    for (const char *at = text; *at; at++) {
        is_in_query |= *at == '?';
        if (is_in_query && (text_after(at, "%2F") || text_after(at, "%3A"))) {
            g_string_append_c(out, at[1] == '2' ? '/' : ':');
            at += 2;
        } else if (strchr(literal, *at)) {
            g_string_append_printf(out, "%%%02X", *at);
        } else {
            g_string_append_c(out, *at);
        }
    }
    return g_string_free(out, false);
}

static char *prepare_pattern(const char *pattern)
{
    char *prepared = comparable(pattern, "$");
    if (g_str_has_suffix(pattern, "$"))
        memcpy(prepared + strlen(prepared) - strlen("%24"), "$", sizeof "$");
    return prepared;
}

/* Each piece between two stars is taken at its first place, so nothing is tried twice. */
static bool matches(const char *pattern, const char *path)
{
    size_t length = strcspn(pattern, "*$");
    if (strncmp(pattern, path, length) != 0)
        return false;
    const char *end = path + strlen(path);
    for (path += length, pattern += length; *pattern == '*'; path += length, pattern += length) {
        length = strcspn(++pattern, "*$");
        if (pattern[length] == '$')
            return (size_t)(end - path) >= length && memcmp(end - length, pattern, length) == 0;
        path = memmem(path, end - path, pattern, length);
        if (!path)
            return false;
    }
    return !*pattern || !*path;
}

bool robots_pattern_matches(const char *pattern, const char *path)
{
    g_autofree char *prepared = prepare_pattern(pattern);
    g_autofree char *compared = comparable(path, "*$");
    return matches(prepared, compared);
}

/* The longest pattern that matches decides. Of two that are as long, the one that allows wins. */
bool robots_allow(const robots_file *robots, const char *path)
{
    g_autofree char *compared = comparable(path, "*$");
    const robots_rule *best = NULL;
    for (guint i = 0; i < robots->rules->len; i++) {
        const robots_rule *each = &g_array_index(robots->rules, robots_rule, i);
        bool would_win =
            !best || each->length > best->length || (each->length == best->length && each->allows);
        if (would_win && matches(each->pattern, compared))
            best = each;
    }
    return !best || best->allows;
}

/* ---- The file ---- */

char *robots_text(const char *bytes, size_t length, bool is_cut)
{
    while (is_cut && length > 0 && bytes[length - 1] != '\n' && bytes[length - 1] != '\r')
        length--;
    GString *text = g_string_sized_new(length);
    for (size_t i = utf8_mark_length(bytes, length); i < length; i++) {
        guchar c = bytes[i];
        if (c == 0 || c >= 0x80)
            g_string_append_printf(text, "%%%02X", c);
        else
            g_string_append_c(text, (char)(c == '\r' ? '\n' : c));
    }
    return g_string_free(text, false);
}

typedef struct {
    robots_file *file;
    bool has_own_group; /* Once a group has named srugate, those for * no longer count. */
    bool applies;       /* The current group counts. */
    bool is_in_rules;   /* The next User-agent begins another group. */
} robots_parser;

static void clear_rule(void *rule)
{
    g_free(((robots_rule *)rule)->pattern);
}

static void read_agent(robots_parser *self, const char *value)
{
    if (self->is_in_rules)
        self->applies = self->is_in_rules = false;
    const char *rest = text_after(value, PACKAGE_NAME);
    bool is_srugate = rest && !g_ascii_isalpha(*rest) && *rest != '-' && *rest != '_';
    if (is_srugate && !self->has_own_group) {
        g_array_set_size(self->file->rules, 0);
        self->file->delay = 0;
        self->has_own_group = true;
    }
    self->applies |= is_srugate || (!self->has_own_group && g_str_equal(value, "*"));
}

static void read_rule(robots_parser *self, const char *value, bool allows)
{
    self->is_in_rules = true;
    if (!self->applies || !*value)
        return;
    g_autofree char *encoded = web_address_encode(value);
    robots_rule rule = {prepare_pattern(encoded), strlen(encoded), allows};
    g_array_append_val(self->file->rules, rule);
}

static void read_delay(robots_parser *self, const char *value)
{
    milliseconds delay;
    self->is_in_rules = true;
    if (self->applies && quantity_of_time(value, &delay))
        self->file->delay = MAX(self->file->delay, delay);
}

static void read_line(robots_parser *self, char *line)
{
    line[strcspn(line, "#")] = '\0';
    char *colon = strchr(line, ':');
    if (!colon)
        return;
    *colon = '\0';
    const char *name = g_strstrip(line);
    const char *value = g_strstrip(colon + 1);
    if (text_is_one_of(name, "user-agent"))
        read_agent(self, value);
    else if (text_is_one_of(name, "allow disallow"))
        read_rule(self, value, text_is_one_of(name, "allow"));
    else if (text_is_one_of(name, "crawl-delay"))
        read_delay(self, value);
    else if (text_is_one_of(name, "sitemap"))
        g_ptr_array_add(self->file->sitemaps, g_strdup(value));
}

robots_file *robots_parse(const char *text)
{
    robots_file *file = g_new(robots_file, 1);
    *file = (robots_file){.rules = g_array_new(false, false, sizeof(robots_rule)),
                          .sitemaps = g_ptr_array_new_with_free_func(g_free)};
    g_array_set_clear_func(file->rules, clear_rule);
    robots_parser parser = {.file = file};
    g_autofree char *copy = g_strdup(text);
    for (char *rest = copy; rest;)
        read_line(&parser, strsep(&rest, "\n"));
    return file;
}

void robots_free(robots_file *robots)
{
    g_array_unref(robots->rules);
    g_ptr_array_unref(robots->sitemaps);
    g_free(robots);
}
