#include "ingest/archive/surt.h"

#include "base/text/text.h"

/* Each has a group for what stands before a session id, and one for what follows it. */
static const char *const path_sessions[] = {
    "^(.*/)\\((?:[a-z]\\([0-9a-z]{24}\\))+\\)/([^?]+\\.aspx.*)$",
    "^(.*/)\\([0-9a-z]{24}\\)/([^?]+\\.aspx.*)$",
    NULL,
};
static const char *const query_sessions[] = {
    "^(.*)jsessionid=[0-9a-z]{32}(?:&(.*))?$",  "^(.*)phpsessid=[0-9a-z]{32}(?:&(.*))?$",
    "^(.*)sid=[0-9a-z]{32}(?:&(.*))?$",         "^(.*)aspsessionid[a-z]{8}=[a-z]{24}(?:&(.*))?$",
    "^(.*)cfid=[^&]+&cftoken=[^&]+(?:&(.*))?$", NULL,
};

static const char *without_sessions(arena *arena, const char *text, const char *const *patterns)
{
    for (; *patterns; patterns++) {
        g_autoptr(GRegex) pattern = g_regex_new(*patterns, G_REGEX_RAW, 0, NULL);
        char *rest = g_regex_replace(pattern, text, -1, 0, "\\1\\2", 0, NULL);
        text = rest ? arena_take(arena, rest) : text;
    }
    return text;
}

/* Decodes until nothing is left to decode, encodes only what must be, and gives lower case. */
static char *plain_form(arena *arena, const char *text, size_t length)
{
    guchar *bytes = arena_alloc(arena, length + 1);
    size_t count = 0;
    for (size_t i = 0; i < length; i++) {
        bytes[count++] = text[i];
        while (count >= 3 && bytes[count - 3] == '%' && g_ascii_isxdigit(bytes[count - 2]) &&
               g_ascii_isxdigit(bytes[count - 1])) {
            count -= 2;
            bytes[count - 1] = g_ascii_xdigit_value((char)bytes[count]) << 4 |
                               g_ascii_xdigit_value((char)bytes[count + 1]);
        }
    }
    GString *out = g_string_sized_new(length);
    for (size_t i = 0; i < count; i++)
        if (g_ascii_isgraph(bytes[i]) && bytes[i] != '#' && bytes[i] != '%')
            g_string_append_c(out, g_ascii_tolower((char)bytes[i]));
        else
            g_string_append_printf(out, "%%%02x", bytes[i]);
    return arena_take(arena, g_string_free(out, false));
}

static void append_host(GString *key, char *host, bool is_secure)
{
    char *bracket = *host == '[' ? strchr(host, ']') : NULL;
    char *port = strchr(bracket ? bracket : host, ':');
    if (port)
        *port++ = '\0';
    if (bracket) {
        *bracket = '\0';
        host++;
    }
    if (g_str_has_prefix(host, "www") && host[3 + strspn(host + 3, DIGITS)] == '.')
        host = strchr(host, '.') + 1;
    g_auto(GStrv) labels = g_strsplit(host, ".", -1);
    for (guint i = g_strv_length(labels); i-- > 0;)
        if (*labels[i])
            text_append_item(key, ",", labels[i]);
    if (port && *port && !g_str_equal(port, is_secure ? "443" : "80"))
        g_string_append_printf(key, ":%s", port);
}

/* The result has no dot segments, and no empty ones. */
static const char *tidy_path(arena *arena, const char *path)
{
    g_auto(GStrv) segments = g_strsplit(*path ? path + 1 : path, "/", -1);
    g_autoptr(GPtrArray) kept = g_ptr_array_new();
    for (char **each = segments; *each; each++)
        if (g_str_equal(*each, "..") && kept->len > 0)
            g_ptr_array_set_size(kept, (int)kept->len - 1);
        else if (!g_str_equal(*each, "."))
            g_ptr_array_add(kept, *each);
    GString *out = g_string_new(NULL);
    for (guint i = 0; i < kept->len; i++)
        if (*(char *)kept->pdata[i])
            g_string_append_printf(out, "/%s", (char *)kept->pdata[i]);
    if (out->len == 0)
        g_string_append_c(out, '/');
    return arena_take(arena, g_string_free(out, false));
}

/* Names are compared before values, so "a=2" comes before "a1=1". */
static int compare_parameters(const void *first, const void *second)
{
    const char *a = *(char *const *)first, *b = *(char *const *)second;
    size_t a_name = strcspn(a, "="), b_name = strcspn(b, "=");
    int order = strncmp(a, b, MIN(a_name, b_name));
    return order != 0 ? order : a_name == b_name ? strcmp(a, b) : a_name < b_name ? -1 : 1;
}

static void append_query(GString *key, const char *query)
{
    g_auto(GStrv) parameters = g_strsplit(query, "&", -1);
    qsort(parameters, g_strv_length(parameters), sizeof *parameters, compare_parameters);
    for (char **each = parameters; *each; each++)
        g_string_append_printf(key, "%c%s", each == parameters ? '?' : '&', *each);
}

const char *surt_key(arena *arena, const char *url)
{
    const char *host = strstr(url, "://");
    if (!host)
        return plain_form(arena, url, strlen(url));
    host += strlen("://");
    const char *path_start = host + strcspn(host, "/?#");
    const char *path_end = path_start + strcspn(path_start, "?#");
    GString *key = g_string_new(NULL);
    append_host(key, plain_form(arena, host, path_start - host), text_after(url, "https:"));
    const char *path = tidy_path(arena, plain_form(arena, path_start, path_end - path_start));
    g_string_append_c(key, ')');
    g_string_append(key,
                    strstr(path, ".aspx") ? without_sessions(arena, path, path_sessions) : path);
    if (*path_end == '?') {
        const char *query = plain_form(arena, path_end + 1, strcspn(path_end + 1, "#"));
        bool may_have_session =
            strstr(query, "sid=") || strstr(query, "sessionid") || strstr(query, "cfid=");
        append_query(key,
                     may_have_session ? without_sessions(arena, query, query_sessions) : query);
    }
    return arena_take(arena, g_string_free(key, false));
}
