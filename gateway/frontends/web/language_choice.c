#include "gateway/frontends/web/language_choice.h"

#include "base/text/language.h"
#include "gateway/frontends/web/site.h"

#define COOKIE "srugate-language"

const translation *language_choice_of(const exchange *exchange)
{
    const site_files *files = &exchange->services->site->files;
    const site_language *chosen =
        site_files_language(files, http_message_cookie(exchange->http, COOKIE));
    if (chosen)
        return chosen->translation;
    const GPtrArray *all = files->languages;
    const char **tags = arena_array(exchange->arena, const char *, all->len);
    for (guint i = 0; i < all->len; i++)
        tags[i] = translation_tag(((const site_language *)all->pdata[i])->translation);
    chosen = all->pdata[language_negotiate(http_message_header(exchange->http, "Accept-Language"),
                                           tags, all->len)];
    return chosen->translation;
}

void language_choice_change(exchange *exchange, const char *tag)
{
    const site_language *chosen = site_files_language(&exchange->services->site->files, tag);
    if (!chosen)
        return;
    site_remember(exchange, COOKIE, tag);
    exchange->language = chosen->translation;
}

void language_choice_serve(exchange *exchange)
{
    parameters given = http_message_parameters(exchange->http);
    const char *tag = parameters_get(&given, "choose");
    site_remember(exchange, COOKIE,
                  site_files_language(&exchange->services->site->files, tag) ? tag : NULL);
    site_go_back(exchange, parameters_get(&given, "back"));
}
