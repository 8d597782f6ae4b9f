#include "gateway/config/redis_section.h"

#include "base/io/redis.h"
#include "base/settings/values.h"
#include "base/text/text.h"

#include <string.h>

enum { STANDARD_PORT = 6379 };

static bool read_url(settings_reader *reader, const setting *key, yaml_node_t *value, void *field)
{
    arena *arena = reader->arena;
    const char *text;
    if (!setting_text(reader, key, value, &text))
        return false;
    g_autoptr(GUri) uri =
        g_uri_parse(strstr(text, "://") ? text : arena_printf(arena, "redis://%s", text),
                    G_URI_FLAGS_HAS_PASSWORD, NULL);
    if (!uri || !text_is_one_of(g_uri_get_scheme(uri), "redis rediss") || !g_uri_get_host(uri) ||
        !*g_uri_get_host(uri) || g_uri_get_query(uri) ||
        !g_regex_match_simple("^(/\\d{0,5})?\\z", g_uri_get_path(uri), 0, 0))
        return settings_fail(reader, value, "expected an address such as redis://host:6379/0");
    const char *path = g_uri_get_path(uri);
    const char *user = g_uri_get_user(uri);
    *(redis_address *)field =
        (redis_address){.host = arena_strdup(arena, g_uri_get_host(uri)),
                        .port = g_uri_get_port(uri) > 0 ? g_uri_get_port(uri) : STANDARD_PORT,
                        .database = strlen(path) > 1 ? arena_strdup(arena, path + 1) : "0",
                        .user = user && *user ? arena_strdup(arena, user) : NULL,
                        .password = arena_strdup(arena, g_uri_get_password(uri)),
                        .is_secure = g_str_equal(g_uri_get_scheme(uri), "rediss")};
    return true;
}

bool redis_section_read(settings_reader *reader, const setting *key, yaml_node_t *value,
                        void *field)
{
    static const setting keys[] = {
        {"url", read_url, 0, 0},
        {"password", setting_verbatim, offsetof(redis_address, password), 0},
        {"ca-file", setting_ca_file, offsetof(redis_address, ca_file), 0},
        {0},
    };

    reader->subject = "redis: ";
    bool read = settings_find_key(reader, value, "url") ? settings_read(reader, value, keys, field)
                                                        : read_url(reader, key, value, field);
    reader->subject = "";
    return read;
}
