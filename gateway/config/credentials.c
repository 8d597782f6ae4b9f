#include "gateway/config/credentials.h"

#include "gateway/config/access.h"

#include <string.h>

/* A password before a host, a parameter with a telling name, or ODBC's PWD. */
#define BEFORE_HOST "^[\\w.+-]+:(?://)?[^/:@]*:([^/]*)@"
#define TELLING_NAME "[\\w.-]*(?:key|token|pass|secret|auth|access|pwd)[\\w.-]*"
#define SECRET_IN_ADDRESS BEFORE_HOST "|[?&;:]" TELLING_NAME " *=(\\{[^}]*\\}|[^&;]*)"
#define USER_IN_ADDRESS "^[^/]*(//)?[^/]*@|[?&;:](x-)?(user|username|uid) *="

static bool is_in_address(const char *url)
{
    return url && *url != '/' && !g_str_has_prefix(url, "sqlite:") &&
           g_regex_match_simple(USER_IN_ADDRESS "|" SECRET_IN_ADDRESS, url,
                                G_REGEX_CASELESS | G_REGEX_RAW, 0);
}

bool harvest_has_credentials(const harvest_settings *harvest)
{
    return harvest->user || harvest->password || is_in_address(harvest->url) ||
           (harvest->table && source_has_credentials(harvest->table));
}

bool source_has_credentials(const source_settings *source)
{
    for (const harvest_settings *each = source->harvests; each; each = each->next)
        if (harvest_has_credentials(each))
            return true;
    return source->user || source->password || source->group || is_in_address(source->url);
}

static name_list add_secrets(arena *arena, name_list all, const char *url, const char *password)
{
    all = names_join(arena, all, (const char *[]){password, NULL});
    g_autoptr(GRegex) regex =
        g_regex_new(SECRET_IN_ADDRESS, G_REGEX_CASELESS | G_REGEX_RAW, 0, NULL);
    g_autoptr(GMatchInfo) match = NULL;
    for (g_regex_match(regex, is_in_address(url) ? url : "", 0, &match);
         g_match_info_matches(match); g_match_info_next(match, NULL)) {
        char *written =
            arena_take(arena, g_match_info_fetch(match, g_match_info_get_match_count(match) - 1));
        all =
            names_join(arena, all,
                       (const char *[]){
                           written, arena_take(arena, g_uri_unescape_string(written, NULL)), NULL});
    }
    return all;
}

const char **source_list_secrets(arena *arena, const source_settings *source)
{
    name_list all = add_secrets(arena, NULL, source->url, source->password);
    for (const harvest_settings *each = source->harvests; each; each = each->next)
        all = add_secrets(arena, all, each->url, each->password);
    return all;
}
