#include "gateway/frontends/web/sign_in_page.h"

#include "base/text/text.h"
#include "gateway/frontends/web/refusal_page.h"
#include "gateway/frontends/web/site.h"

#include <string.h>

#define COOKIE "srugate-login"

typedef struct {
    exchange *exchange;
    const char *back; /* The page to return to, as the browser has given it; or NULL. */
    const char *name; /* As it was typed. */
} sign_in_call;

const char *sign_in_find_key(const exchange *exchange)
{
    return http_message_is_post(exchange->http) && site_is_sent_by_other_site(exchange)
               ? NULL
               : http_message_cookie(exchange->http, COOKIE);
}

/* The browser keeps the cookie until it is closed. NULL has it forget the cookie at once. */
static void set_cookie(exchange *exchange, const char *key)
{
    g_autofree char *path = g_uri_escape_string(exchange_root(exchange), "/%!$&'()*+,=:@", false);
    bool is_secure = text_after(exchange->http->base_url, "https:");
    http_message_add_header(exchange->http, "Set-Cookie",
                            arena_printf(exchange->arena,
                                         COOKIE "=%s; Path=%s; HttpOnly; SameSite=Lax%s%s",
                                         key ? key : "", *path ? path : "/",
                                         is_secure ? "; Secure" : "", key ? "" : "; Max-Age=0"));
}

/* Another site could otherwise sign a reader out, or in under a name of its own choice. */
static bool refuse_other_site(exchange *exchange)
{
    if (!site_is_sent_by_other_site(exchange))
        return false;
    const translation *language = exchange->language;
    site_reply_message(exchange, HTTP_FORBIDDEN, translate(language, "Nothing was done"),
                       translate(language,
                                 "That form came from another site. To sign in or out, use the "
                                 "link at the top of this page."));
    return true;
}

/* ---- Signing in ---- */

static void show_form(const sign_in_call *call, unsigned status, const char *fault)
{
    exchange *exchange = call->exchange;
    const char *back = site_page_or_home(exchange, call->back);
    g_autofree char *escaped = g_uri_escape_string(back, "/", false);
    if (status == HTTP_UNAUTHORIZED)
        refusal_add_challenge(exchange, true);
    http_message_add_header(exchange->http, "Cache-Control", "no-store");
    site_reply(exchange, status, "sign-in",
               json_pack("{s:s, s:s, s:o, s:s, s:o, s:s?, s:b}", "heading",
                         translate(exchange->language, "Sign in"), "back", back, "here",
                         json_sprintf("%s/sign-in?back=%s", exchange_root(exchange), escaped),
                         "escaped_back", escaped, "name", site_text(call->name), "fault", fault,
                         "hides_sign_in", true));
}

static void on_password_checked(void *context, const auth_result *result)
{
    const sign_in_call *call = context;
    exchange *exchange = call->exchange;
    const translation *language = exchange->language;
    http_message_wait(exchange->http, NULL, NULL);
    if (result->status == AUTH_ACCEPTED) {
        exchange->http->user = result->user->name;
        set_cookie(exchange, result->login_key);
        site_go_back(exchange, call->back);
    } else if (result->status == AUTH_WRONG_PASSWORD) {
        show_form(call, HTTP_UNAUTHORIZED,
                  translate(language, "The name or the password is wrong. Try again."));
    } else {
        http_message_add_retry_after(exchange->http, result->retry_after);
        show_form(call,
                  result->status == AUTH_TOO_OFTEN ? HTTP_TOO_MANY_REQUESTS : HTTP_UNAVAILABLE,
                  translate(language,
                            "There have been too many attempts. Wait a minute, and try again."));
    }
}

/* The password is read only from the body, since addresses get into logs and histories. */
static void check_password(sign_in_call *call)
{
    exchange *exchange = call->exchange;
    http_message *http = exchange->http;
    parameters posted = {.arena = exchange->arena};
    parameters_add_form(&posted, http->body->str, http->body->len, NULL);
    diag_free(posted.problem);
    call->name = parameters_get(&posted, "name");
    credentials given = {.user = call->name,
                         .password = parameters_get(&posted, "password"),
                         .login_key = sign_in_find_key(exchange),
                         .login_change = LOGIN_BEGIN};
    if (given.user && given.password)
        exchange_wait_for_auth(exchange,
                               auth_begin(exchange->services->auth, exchange->caller.config,
                                          &http->client, &given, on_password_checked, call));
    else
        show_form(call, HTTP_BAD_REQUEST,
                  translate(exchange->language, "Type both your name and your password."));
}

void sign_in_serve(exchange *exchange)
{
    parameters given = http_message_parameters(exchange->http);
    sign_in_call *call = arena_array(exchange->arena, sign_in_call, 1);
    *call = (sign_in_call){.exchange = exchange, .back = parameters_get(&given, "back")};

    if (!config_has_users(exchange->caller.config))
        site_reply_message(
            exchange, HTTP_FORBIDDEN, translate(exchange->language, "Sign in"),
            translate(exchange->language,
                      "This site has no accounts. You can search without signing in."));
    else if (!http_message_is_post(exchange->http) && exchange->caller.user)
        site_go_back(exchange, call->back);
    else if (!http_message_is_post(exchange->http))
        show_form(call, site_is_asked_by_browser(exchange) ? HTTP_OK : HTTP_UNAUTHORIZED, NULL);
    else if (!refuse_other_site(exchange))
        check_password(call);
}

/* ---- Signing out ---- */

/* It leads to the home page, so that the next person at the screen does not see the last list. */
static void on_login_ended(void *context, const auth_result *result)
{
    (void)result;
    exchange *exchange = context;
    http_message_wait(exchange->http, NULL, NULL);
    set_cookie(exchange, NULL);
    if (exchange->caller.user && *http_message_header(exchange->http, "Authorization"))
        site_reply_message(
            exchange, HTTP_OK, translate(exchange->language, "You are still signed in"),
            translate(exchange->language, "Your browser has kept your password, and sends it "
                                          "by itself. To sign out, close the browser."));
    else
        site_go_back(exchange, NULL);
}

void sign_out_serve(exchange *exchange)
{
    credentials given = {.login_key = sign_in_find_key(exchange), .login_change = LOGIN_END};
    if (!http_message_is_post(exchange->http))
        site_reply(exchange, HTTP_OK, "sign-out",
                   json_pack("{s:s, s:o}", "heading", translate(exchange->language, "Sign out"),
                             "here", json_sprintf("%s/", exchange_root(exchange))));
    else if (!refuse_other_site(exchange))
        exchange_wait_for_auth(
            exchange, auth_begin(exchange->services->auth, exchange->caller.config,
                                 &exchange->http->client, &given, on_login_ended, exchange));
}
