#include "gateway/frontends/web/refusal_page.h"

#include "gateway/frontends/web/language_choice.h"
#include "gateway/frontends/web/site.h"

typedef struct {
    unsigned status;
    bool (*applies)(const exchange *exchange); /* or NULL, if the status is enough */
    const char *heading;
    const char *advice;
} refusal_words;

static bool is_post(const exchange *exchange)
{
    return http_message_is_post(exchange->http);
}

static bool is_signed_in(const exchange *exchange)
{
    return exchange->caller.user;
}

static bool sends_password(const exchange *exchange)
{
    return *http_message_header(exchange->http, "Authorization");
}

/* The first row that fits is used. The last one is for any other status. */
static const refusal_words refusals[] = {
    {HTTP_UNAUTHORIZED, sends_password, N_("Please sign in"),
     N_("The name or the password that your browser has sent is wrong. Reload this page to give "
        "them again.")},
    {HTTP_UNAUTHORIZED, is_post, N_("Please sign in"),
     N_("You are not signed in, so nothing was done. To keep what you have typed, sign in in "
        "another tab, and then reload this page.")},
    {HTTP_UNAUTHORIZED, NULL, N_("Please sign in"),
     N_("This page is not open to everyone. Sign in to see it, or ask the library for an "
        "account.")},
    {HTTP_FORBIDDEN, is_signed_in, N_("This page is not open to you"),
     N_("Your account may not use it. Sign out and use another account, or ask the library.")},
    {HTTP_FORBIDDEN, NULL, N_("This page is not open to you"),
     N_("It cannot be used from where you are. Ask the library how to reach it.")},
    {HTTP_NOT_FOUND, NULL, N_("There is no such page"),
     N_("Check the address, or begin a new search.")},
    {HTTP_TOO_LARGE, NULL, N_("That is too much to send"),
     N_("Go back, and send a shorter text or a smaller file.")},
    {HTTP_TOO_MANY_REQUESTS, NULL, N_("Please wait a minute"),
     N_("Too many requests or wrong passwords have come from your network. Wait a minute, and "
        "then reload this page.")},
    {HTTP_UNAVAILABLE, NULL, N_("Please try again"),
     N_("The site is busy, or a library's catalogue did not answer. Wait a moment, and then "
        "reload this page.")},
    {0, NULL, N_("That request could not be used"),
     N_("The link or form that led here is faulty. Go back, or begin a new search.")},
};

static const refusal_words *find_words(const exchange *exchange, unsigned status)
{
    const refusal_words *each = refusals;
    while (each->status && (each->status != status || (each->applies && !each->applies(exchange))))
        each++;
    return each;
}

void refusal_page_send(exchange *exchange, unsigned status)
{
    const translation *language = exchange->language = language_choice_of(exchange);
    const refusal_words *words = find_words(exchange, status);
    /* Other refusals can come before it is known whether the reader has signed in. */
    bool is_caller_known =
        status == HTTP_UNAUTHORIZED || status == HTTP_FORBIDDEN || status == HTTP_NOT_FOUND;
    site_reply(exchange, status, "message",
               json_pack("{s:s, s:s, s:b, s:b, s:b}", "heading",
                         translate(language, words->heading), "message",
                         translate(language, words->advice), "needs_sign_in",
                         status == HTTP_UNAUTHORIZED && !sends_password(exchange), "keeps_form",
                         is_post(exchange), "hides_sign_in", !is_caller_known));
}

/* A browser that is offered Basic shows a dialog in the place of our page, and then keeps the
 * password, with no way to sign out. So it is offered Basic only if it uses that already. */
void refusal_add_challenge(exchange *exchange, bool may_be_page)
{
    bool is_page = may_be_page && site_is_asked_by_browser(exchange);
    http_message_add_header(exchange->http, "WWW-Authenticate",
                            is_page && !sends_password(exchange)
                                ? "Form realm=\"srugate\""
                                : "Basic realm=\"srugate\", charset=\"UTF-8\"");
}
