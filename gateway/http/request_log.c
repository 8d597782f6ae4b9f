#include "gateway/http/request_log.h"

#include "base/text/form.h"

#include <string.h>

static bool names_secret(arena *arena, form_span encoded)
{
    form_text name = form_decode(arena, encoded, NULL);
    return !form_text_is_sound(name) || strcasestr(name.text, "token") ||
           strcasestr(name.text, "passw");
}

const char *request_log_parameters(const http_message *request)
{
    GString *kept = g_string_new(NULL);
    form_span rest = {request->query, strlen(request->query)};
    for (form_field field; form_next_field(&rest, &field);)
        if (!names_secret(request->arena, field.name))
            g_string_append_len(g_string_append(kept, kept->len ? "&" : ""), field.name.start,
                                (gssize)form_field_length(field));
    if (request->posted_query && request->body->len > 0)
        g_string_append_uri_escaped(g_string_append(kept, kept->len ? "&query=" : "query="),
                                    request->posted_query, NULL, false);
    return arena_take(request->arena, g_string_free(kept, false));
}
