#include "gateway/frontends/web/resolver_choice.h"

#include "gateway/frontends/web/site.h"

#define COOKIE "srugate-resolver"

const named_resolver *resolver_choice_of(const exchange *exchange)
{
    g_autofree char *name =
        g_uri_unescape_string(http_message_cookie(exchange->http, COOKIE), NULL);
    const named_resolver *each = exchange->caller.config->linking.resolvers;
    while (each && g_strcmp0(each->name, name) != 0)
        each = each->next;
    return each;
}

static void remember_choice(exchange *exchange)
{
    parameters given = http_message_parameters(exchange->http);
    site_remember(exchange, COOKIE, parameters_get(&given, "resolver"));
    site_redirect(exchange, HTTP_SEE_OTHER,
                  arena_printf(exchange->arena, "%s/resolvers", exchange_root(exchange)));
}

void resolver_choice_serve(exchange *exchange)
{
    if (http_message_is_post(exchange->http)) {
        remember_choice(exchange);
        return;
    }
    const named_resolver *chosen = resolver_choice_of(exchange);
    json_t *all = json_array();
    for (const named_resolver *each = exchange->caller.config->linking.resolvers; each;
         each = each->next)
        json_array_append_new(all, json_pack("{s:s, s:s, s:b}", "name", each->name, "title",
                                             each->title, "is_chosen", each == chosen));
    site_reply(exchange, HTTP_OK, "resolvers",
               json_pack("{s:s, s:o, s:s?}", "heading",
                         translate(exchange->language, "Your library"), "resolvers", all, "chosen",
                         chosen ? chosen->title : NULL));
}
