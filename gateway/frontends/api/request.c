#include "gateway/frontends/api/request.h"

#include "base/text/text.h"

bool api_check_names(const parameters *given, bool (*is_known)(const char *name), diag **problem)
{
    for (const parameter *each = given->first; each; each = each->next)
        if (!is_known(each->name) && !text_after(each->name, "x-") && *each->name != '_')
            return diag_fail(problem, DIAG_PARAMETER, each->name,
                             "there is no parameter \"%s\"; /api/openapi.json lists them",
                             each->name);
    return true;
}

void api_add_token(const exchange *exchange, json_t *members)
{
    if (exchange->caller.token)
        json_object_set_new(members, "token", json_string(exchange->caller.token));
}

void api_write_document(exchange *exchange, json_t *document)
{
    g_autofree char *text = json_dumps(document, JSON_INDENT(2));
    json_decref(document);
    g_string_append_c(g_string_append(exchange->http->reply, text), '\n');
}
