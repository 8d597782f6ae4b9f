#include "cql/scope.h"

#include <string.h>

static const char *assigned_uri(const cql_scope *scope, const char *prefix)
{
    for (; scope; scope = scope->outer) {
        const char *name = scope->assignment->name;
        if (name && prefix ? g_ascii_strcasecmp(name, prefix) == 0 : name == prefix)
            return scope->assignment->uri;
    }
    return NULL;
}

const char *cql_scope_resolve(const cql_scope *scope, arena *arena, const char *written,
                              cql_name_role role)
{
    g_autofree char *name = g_ascii_strdown(written, -1);
    const char *dot = strchr(name, '.');
    if (!dot && role != NAME_OF_INDEX)
        return arena_printf(arena, "%s.%s", role == NAME_IN_CQL_SET ? "cql" : "sort", name);

    g_autofree char *prefix = dot ? g_strndup(name, dot - name) : NULL;
    const char *uri = assigned_uri(scope, prefix);
    if (!uri)
        return arena_strdup(arena, name);

    const char *local = dot ? dot + 1 : name;
    const char *standard = cql_prefix_for_uri(uri);
    /* Every use repeats the URI, so only enough of it to be recognised in a message. */
    return standard ? arena_printf(arena, "%s.%s", standard, local)
                    : arena_printf(arena, "{%.200s}%s", uri, local);
}
