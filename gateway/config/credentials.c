#include "gateway/config/credentials.h"

#include "base/secret.h"

#include <string.h>

/* A password before a host, a parameter with a telling name, or ODBC's PWD. */
#define SECRET_IN_ADDRESS                                                                          \
    "^[\\w.+-]+:(?://)?[^/:@]*:([^/]*)@|[?&;:][\\w.-]*(?:key|token|pass|secret|auth|pwd)[\\w.-]* " \
    "*="                                                                                           \
    "(\\{[^}]*\\}|[^&;]*)"
#define USER_IN_ADDRESS "^[^/]*(//)?[^/]*@|[?&;:](x-)?(user|username|uid) *="

static bool is_in_address(const char *url)
{
    return url && *url != '/' && !g_str_has_prefix(url, "sqlite:") &&
           g_regex_match_simple(USER_IN_ADDRESS "|" SECRET_IN_ADDRESS, url,
                                G_REGEX_CASELESS | G_REGEX_RAW, 0);
}

bool source_has_credentials(const source_settings *source)
{
    for (const harvest_settings *each = source->harvests; each; each = each->next)
        if (each->user || each->password || is_in_address(each->url) ||
            (each->table && source_has_credentials(each->table)))
            return true;
    return source->user || source->password || source->group || is_in_address(source->url);
}

static void note_secrets(const char *url, const char *password)
{
    secret_note(password);
    g_autoptr(GRegex) regex =
        g_regex_new(SECRET_IN_ADDRESS, G_REGEX_CASELESS | G_REGEX_RAW, 0, NULL);
    g_autoptr(GMatchInfo) match = NULL;
    for (g_regex_match(regex, is_in_address(url) ? url : "", 0, &match);
         g_match_info_matches(match); g_match_info_next(match, NULL)) {
        g_autofree char *written =
            g_match_info_fetch(match, g_match_info_get_match_count(match) - 1);
        g_autofree char *plain = g_uri_unescape_string(written, NULL);
        secret_note(written);
        secret_note(plain);
    }
}

void source_note_secrets(const source_settings *source)
{
    note_secrets(source->url, source->password);
    for (const harvest_settings *each = source->harvests; each; each = each->next)
        note_secrets(each->url, each->password);
}
