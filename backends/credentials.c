#include "backends/credentials.h"

#include "base/io/http_transfer.h"

/* A secret is a password before the host, or a parameter with a name such as apikey or PWD. */
#define BEFORE_HOST "^[\\w.+-]+:(?://)?[^/:@]*:([^/]*)@"
#define SECRET_NAME "[\\w.-]*(?:key|token|pass|secret|auth|access|pwd)[\\w.-]*"
#define SECRET_IN_ADDRESS BEFORE_HOST "|[?&;:]" SECRET_NAME " *=(\\{[^}]*\\}|[^&;]*)"
#define USER_IN_ADDRESS "^[^/]*(//)?[^/]*@|[?&;:](x-)?(user|username|uid) *="

static bool is_in_address(const char *url)
{
    return url && g_regex_match_simple(USER_IN_ADDRESS "|" SECRET_IN_ADDRESS, url,
                                       G_REGEX_CASELESS | G_REGEX_RAW, 0);
}

bool harvest_has_credentials(const harvest_settings *harvest)
{
    return harvest->user || harvest->password || is_in_address(harvest->url) ||
           (harvest->table && source_has_credentials(harvest->table));
}

/* A path holds no credentials, even if it has an @. */
static const char *remote_url(const source_settings *source)
{
    return source_is_local(source) ? NULL : source->url;
}

const char *source_other_credential(const source_settings *source)
{
    const backend_config *config = source->backend->config;
    return config->other_credential ? config->other_credential(source) : NULL;
}

bool source_has_credentials(const source_settings *source)
{
    for (const harvest_settings *each = source_harvests(source); each; each = each->next)
        if (harvest_has_credentials(each))
            return true;
    return source->user || source->password || source_other_credential(source) ||
           is_in_address(remote_url(source));
}

static void add_secret(GPtrArray *all, const char *secret)
{
    if (secret)
        g_ptr_array_add(all, (char *)secret);
}

static void add_secrets(arena *arena, GPtrArray *all, const char *url, const char *password)
{
    add_secret(all, password);
    g_autoptr(GRegex) regex =
        g_regex_new(SECRET_IN_ADDRESS, G_REGEX_CASELESS | G_REGEX_RAW, 0, NULL);
    g_autoptr(GMatchInfo) match = NULL;
    for (g_regex_match(regex, url ? url : "", 0, &match); g_match_info_matches(match);
         g_match_info_next(match, NULL)) {
        char *written =
            arena_take(arena, g_match_info_fetch(match, g_match_info_get_match_count(match) - 1));
        add_secret(all, written);
        add_secret(all, arena_take(arena, g_uri_unescape_string(written, NULL)));
    }
}

const char **source_list_secrets(arena *arena, const source_settings *source)
{
    g_autoptr(GPtrArray) all = g_ptr_array_new();
    add_secrets(arena, all, remote_url(source), source->password);
    for (const harvest_settings *each = source_harvests(source); each; each = each->next) {
        add_secrets(arena, all, each->url, each->password);
        add_secret(all, each->proxy ? each->proxy->password : NULL);
    }
    g_ptr_array_add(all, NULL);
    return arena_memdup(arena, all->pdata, all->len * sizeof *all->pdata);
}
