#include "gateway/access/auth.h"

#include "base/secret.h"
#include "base/text/text.h"
#include "gateway/config/rights.h"

#include <string.h>

/* One address may fail for several users: a portal's readers, or a whole campus. */
enum { MINUTE = 60 * 1000, USERS_AT_AN_ADDRESS = 10 };
enum { AS_THAT_USER, AS_ANYONE, TALLIES };

/* It has an arena of its own, since the client may leave while Redis or a worker is waited for. */
typedef struct {
    arena *arena;
    const auth *auth;
    const config *config;
    exchange *exchange; /* NULL once the client has left */
    const route *route;
    caller caller;

    const user_settings *user; /* who it claims to be; or NULL */

    const char *tallies[TALLIES]; /* the keys of its failures */
    size_t tallies_seen;
    password_check *check; /* if it is the first to bring a password that is not known */
    milliseconds wait;
} admission;

static void end(admission *self)
{
    config_unref(self->config);
    arena_free(self->arena);
}

static void on_departure(void *context)
{
    ((admission *)context)->exchange = NULL;
}

static void turn_away(admission *self, unsigned status, milliseconds wait, const char *reason)
{
    if (self->exchange)
        exchange_postpone(self->exchange, status, wait, reason);
    end(self);
}

static name_list groups_of(const admission *self)
{
    name_list groups = self->user ? self->user->groups : NULL;
    for (const network_group *each = self->config->access.groups; each; each = each->next)
        if (ip_is_among(self->caller.address, each->networks))
            groups = names_join(self->arena, groups, (const char *[]){each->name, NULL});
    return groups;
}

static void let_in(admission *self)
{
    exchange *request = self->exchange;
    if (request) {
        name_list groups = groups_of(self);
        request->config = rights_view(self->config, groups);
        request->groups = groups ? names_join(request->arena, NULL, groups) : NULL;
        request->client = arena_strdup(request->arena, self->caller.client);
        request->user = self->user ? self->user->name : NULL;
        request->caller = arena_printf(request->arena, "%s %s", request->user ? request->user : "",
                                       self->caller.client);
        request->is_monitor =
            self->caller.is_local || names_meet(self->config->access.monitors, groups);
        request->is_private = self->user || self->route->audience >= FOR_DESCRIBERS ||
                              request->config != rights_view(self->config, NULL);
        request->abandon = NULL;
        routes_serve(self->route, request);
    }
    end(self);
}

static void refuse(admission *self, unsigned status, const char *reason)
{
    self->user = NULL;
    if (self->exchange) {
        self->exchange->token = NULL;
        self->exchange->refusal = reason;
        self->exchange->refusal_status = status;
    }
    let_in(self);
}

static const char *digest_of(const admission *self, const char *text)
{
    return arena_take(self->arena, g_compute_checksum_for_string(G_CHECKSUM_SHA256, text, -1));
}

static bool may_be_here(const admission *self)
{
    return self->user &&
           (!self->user->networks || ip_is_among(self->caller.address, self->user->networks));
}

/* What a token stands for. A new password ends the tokens that the old one was given. */
static const char *bearer_of(const admission *self)
{
    return arena_printf(self->arena, "%s:%s", digest_of(self, self->user->hash), self->user->name);
}

static void on_token(void *context, const expiring_table_entry *entry)
{
    admission *self = context;
    const char *name = entry->text ? strchr(entry->text, ':') : NULL;
    self->user = name ? g_hash_table_lookup(self->config->access.users, name + 1) : NULL;
    if (may_be_here(self) && g_strcmp0(entry->text, bearer_of(self)) == 0)
        let_in(self);
    else
        refuse(self, HTTP_FORBIDDEN, "The token is not known, or has expired; sign in again");
}

static void keep_token(admission *self, const char *token, const char *bearer)
{
    self->exchange->token = arena_strdup(self->exchange->arena, token);
    expiring_table_keep(self->auth->table, digest_of(self, token), bearer,
                        self->config->limits.token_idle, on_token, self);
}

/* A client that sends its password every time keeps one token. */
static void welcome(admission *self)
{
    if (!self->exchange || !self->route->find_token) {
        let_in(self);
        return;
    }
    const char *key =
        arena_printf(self->arena, "token of %s %s", self->caller.client, bearer_of(self));
    milliseconds idle = self->config->limits.token_idle;
    const char *token = expiring_table_note(self->auth->table, key, NULL, idle);
    char fresh[SECRET_SIZE];
    if (!token) {
        secret_make(fresh, 't');
        token = expiring_table_note(self->auth->table, key, fresh, idle);
    }
    keep_token(self, token, bearer_of(self));
}

static void charge(const admission *self, gint64 amount)
{
    for (size_t i = 0; i < TALLIES; i++)
        expiring_table_add(self->auth->table, self->tallies[i], amount, MINUTE, NULL, NULL);
}

static void on_checked(void *context, password_verdict verdict)
{
    admission *self = context;
    bool has_failed = verdict != PASSWORD_RIGHT || !may_be_here(self);
    if (verdict == PASSWORD_UNTRIED) {
        turn_away(self, HTTP_TOO_MANY_REQUESTS, self->wait,
                  "Too many sign-ins have failed (limits: sign-in-failures).");
        return;
    }
    if (has_failed != (self->check != NULL))
        charge(self, has_failed ? 1 : -1);
    if (has_failed)
        refuse(self, HTTP_UNAUTHORIZED, "The name or the password is wrong");
    else
        welcome(self);
}

static void on_failures(void *context, const expiring_table_entry *entry);

/* An attempt counts as failed until it is known not to be, or many could be made at once. */
static void count_failures(admission *self)
{
    expiring_table_add(self->auth->table, self->tallies[self->tallies_seen], self->check != NULL,
                       MINUTE, on_failures, self);
}

static void on_failures(void *context, const expiring_table_entry *entry)
{
    admission *self = context;
    size_t most = self->config->limits.sign_in_failures *
                  (self->tallies_seen == AS_ANYONE ? USERS_AT_AN_ADDRESS : 1);
    bool is_full = (size_t)entry->count >= most + (self->check != NULL);
    self->wait = entry->left;
    if (!is_full && ++self->tallies_seen < TALLIES)
        count_failures(self);
    else if (self->check && is_full)
        password_check_drop(self->check);
    else if (self->check)
        password_check_start(self->check, self->caller.client);
    else
        on_checked(self, is_full ? PASSWORD_UNTRIED : PASSWORD_RIGHT);
}

/* A name that is not known takes as long to refuse as one that is. */
static const char *any_hash(const admission *self)
{
    GHashTableIter users;
    void *user = NULL;
    g_hash_table_iter_init(&users, self->config->access.users);
    return g_hash_table_iter_next(&users, NULL, &user) ? ((user_settings *)user)->hash : "";
}

static void sign_in(admission *self, const char *encoded)
{
    gsize length;
    g_autofree guchar *decoded = g_base64_decode(encoded, &length);
    char *name = arena_strndup(self->arena, (const char *)decoded, length);
    char *colon = strchr(name, ':');
    const char *password = colon ? colon + 1 : "";
    name[strcspn(name, ":")] = '\0';
    self->user = g_hash_table_lookup(self->config->access.users, name);
    const char *hash = self->user ? self->user->hash : any_hash(self);
    password = self->user ? password : arena_printf(self->arena, "%s\n%s", name, password);
    self->tallies[AS_ANYONE] = arena_printf(self->arena, "failures %s", self->caller.client);
    self->tallies[AS_THAT_USER] =
        arena_printf(self->arena, "%s %s", self->tallies[AS_ANYONE], digest_of(self, name));
    passwords *checker = self->auth->passwords;
    bool is_known = passwords_know(checker, password, hash);
    if (!is_known && passwords_are_full(checker))
        turn_away(self, HTTP_UNAVAILABLE, 0, "Too many passwords are waiting to be checked.");
    else if (is_known || (self->check = passwords_await(checker, password, hash, on_checked, self)))
        count_failures(self);
}

static void on_counted(void *context, const expiring_table_entry *entry)
{
    admission *self = context;
    exchange *request = self->exchange;
    if (!request || (size_t)entry->count > self->config->limits.client_requests) {
        turn_away(self, HTTP_TOO_MANY_REQUESTS, entry->left,
                  "This address has made too many requests in a minute (limits: client-requests).");
        return;
    }
    /* Without users, a password is meant for some proxy on the way. */
    bool has_users = g_hash_table_size(self->config->access.users) > 0;
    const char *basic =
        has_users ? text_after(request->header(request, "Authorization"), "Basic ") : NULL;
    const char *token =
        has_users && !basic && self->route->find_token ? self->route->find_token(request) : NULL;
    if (basic)
        sign_in(self, basic);
    else if (token)
        keep_token(self, token, NULL);
    else
        let_in(self);
}

void auth_admit(const auth *auth, exchange *exchange, const route *route, caller caller)
{
    arena *memory = arena_new();
    admission *self = arena_array(memory, admission, 1);
    *self = (admission){.arena = memory,
                        .auth = auth,
                        .config = config_ref(searcher_config(exchange->searcher)),
                        .exchange = exchange,
                        .route = route,
                        .caller = caller};
    self->caller.client = arena_strdup(memory, caller.client);
    exchange->abandon = on_departure;
    exchange->abandon_context = self;
    if (route->audience == FOR_ANYONE)
        let_in(self);
    else
        expiring_table_add(auth->table, arena_printf(memory, "requests %s", caller.client), 1,
                           MINUTE, on_counted, self);
}
