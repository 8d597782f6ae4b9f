#include "gateway/access/auth.h"

#include "base/secret.h"
#include "gateway/access/passwords.h"
#include "gateway/cluster/login_table.h"

#include <string.h>

enum { MINUTE = 60 * 1000 };

/* Wrong passwords are counted for each user at a client, and for the client as a whole. The whole
 * may have more, since one address can stand for a portal's readers or for a campus. */
enum { FAILURES_OF_USER, FAILURES_OF_CLIENT, FAILURE_COUNTS };
enum { USERS_AT_A_CLIENT = 10 };

struct auth {
    expiring_table *table;
    passwords *passwords;
    login_table *logins;
};

/* It has an arena of its own, since it goes on after it is cancelled. Otherwise a client could
 * guess passwords without being counted, by leaving early. */
struct auth_attempt {
    arena *arena;
    auth *auth;
    const config *config;
    client_address client;
    credentials given;
    auth_fn *done; /* It is NULL once the attempt has been cancelled. */
    void *context;

    const user_settings *user; /* The user whom the credentials name, or NULL. */
    const char *failure_keys[FAILURE_COUNTS];
    size_t counts_read;
    password_check *check; /* It is set if this attempt has to start the check of its password. */
    milliseconds retry_after;
    login login;         /* The one whose key was given. */
    const char *new_key; /* Of the login that it has begun. */
};

static void finish(auth_attempt *self, auth_result result)
{
    if (self->done)
        self->done(self->context, &result);
    config_unref(self->config);
    arena_free(self->arena);
}

static void accept_user(void *context)
{
    auth_attempt *self = context;
    finish(self, (auth_result){AUTH_ACCEPTED, self->user, .token = self->given.token,
                               .login_key = self->new_key});
}

static void refuse(auth_attempt *self, auth_status status, const char *reason)
{
    finish(self, (auth_result){status, .reason = reason, .retry_after = self->retry_after});
}

static const char *digest_of(const auth_attempt *self, const char *text)
{
    return arena_take(self->arena, g_compute_checksum_for_string(G_CHECKSUM_SHA256, text, -1));
}

static bool is_user_allowed_here(const auth_attempt *self)
{
    return self->user && user_may_call_from(self->user, self->client.address);
}

/* ---- Tokens ---- */

/* What is kept under a token. It names the user's hash too, so a new password ends old tokens. */
static const char *token_owner(const auth_attempt *self)
{
    return arena_printf(self->arena, "%s:%s", digest_of(self, self->user->hash), self->user->name);
}

static void on_token_owner(void *context, const expiring_value *owner)
{
    auth_attempt *self = context;
    const char *colon = owner->text ? strchr(owner->text, ':') : NULL;
    self->user = colon ? g_hash_table_lookup(self->config->access.users, colon + 1) : NULL;
    if (is_user_allowed_here(self) && g_strcmp0(owner->text, token_owner(self)) == 0)
        accept_user(self);
    else
        refuse(self, AUTH_UNKNOWN_TOKEN, "The token is not known, or has expired; sign in again");
}

/* With an `owner` this registers the token, and with NULL it looks the token up. */
static void renew_token(auth_attempt *self, const char *owner)
{
    expiring_table_renew(self->auth->table, digest_of(self, self->given.token), owner,
                         self->config->limits.token_idle, on_token_owner, self);
}

/* A client that sends its password with every request is given the same token each time. */
static void give_token(auth_attempt *self)
{
    expiring_table *table = self->auth->table;
    const char *key =
        arena_printf(self->arena, "token of %s %s", self->client.name, token_owner(self));
    milliseconds idle = self->config->limits.token_idle;
    const char *token = expiring_table_renew_locally(table, key, NULL, idle);
    char fresh[SECRET_SIZE];
    if (!token) {
        secret_make(fresh, 't');
        token = expiring_table_renew_locally(table, key, fresh, idle);
    }
    self->given.token = arena_strdup(self->arena, token);
    renew_token(self, token_owner(self));
}

/* ---- Logins ---- */

/* It covers the user's hash too, so a new password ends old logins. */
static char *login_owner(const user_settings *user)
{
    g_autofree char *both = g_strconcat(user->hash, "\n", user->name, NULL);
    return g_compute_checksum_for_string(G_CHECKSUM_SHA256, both, -1);
}

/* A key is a secret, a full stop and the user's name, percent-encoded. This sets the attempt's
 * login, and returns the user; or NULL if the key names none. */
static const user_settings *read_login_key(auth_attempt *self, const char *key)
{
    const char *stop = key ? strchr(key, '.') : NULL;
    g_autofree char *name = stop ? g_uri_unescape_string(stop + 1, NULL) : NULL;
    const user_settings *user = name ? g_hash_table_lookup(self->config->access.users, name) : NULL;
    if (user)
        self->login = (login){arena_take(self->arena, login_owner(user)), digest_of(self, key)};
    return user;
}

static void add_login(void *context)
{
    auth_attempt *self = context;
    char secret[SECRET_SIZE];
    secret_make(secret, 'l');
    g_autofree char *name = g_uri_escape_string(self->user->name, NULL, false);
    self->new_key = arena_printf(self->arena, "%s.%s", secret, name);
    read_login_key(self, self->new_key);
    if (!login_table_add(self->auth->logins, self->login, self->config->limits.sign_in_time,
                         accept_user, self))
        accept_user(self);
}

static void end_login(auth_attempt *self, loop_fn *go_on)
{
    if (!read_login_key(self, self->given.login_key) ||
        !login_table_end(self->auth->logins, self->login, go_on, self))
        go_on(self);
}

static void on_login_refreshed(void *context)
{
    auth_attempt *self = context;
    if (!is_user_allowed_here(self) || !login_table_has(self->auth->logins, self->login))
        self->user = NULL;
    accept_user(self);
}

static void check_login(auth_attempt *self)
{
    self->user = read_login_key(self, self->given.login_key);
    if (!self->user ||
        !login_table_refresh(self->auth->logins, self->login, on_login_refreshed, self))
        on_login_refreshed(self);
}

void auth_end_former_logins(auth *auth, const config *config)
{
    g_autoptr(GPtrArray) owners = g_ptr_array_new_with_free_func(g_free);
    GHashTableIter users;
    g_hash_table_iter_init(&users, config->access.users);
    for (void *user; g_hash_table_iter_next(&users, NULL, &user);)
        g_ptr_array_add(owners, login_owner(user));
    g_ptr_array_add(owners, NULL);
    login_table_keep_only(auth->logins, (const char *const *)owners->pdata);
}

/* ---- Passwords ---- */

static void add_failures(const auth_attempt *self, gint64 amount)
{
    for (size_t i = 0; i < FAILURE_COUNTS; i++)
        expiring_table_add(self->auth->table, self->failure_keys[i], amount, MINUTE, NULL, NULL);
}

static void on_password_checked(void *context, password_result result)
{
    auth_attempt *self = context;
    if (result == PASSWORD_NOT_CHECKED) {
        refuse(self, AUTH_TOO_OFTEN, "Too many sign-ins have failed (limits: sign-in-failures).");
        return;
    }
    bool has_failed = result != PASSWORD_RIGHT || !is_user_allowed_here(self);
    bool was_counted_as_failed = self->check;
    if (has_failed != was_counted_as_failed)
        add_failures(self, has_failed ? 1 : -1);
    if (has_failed)
        refuse(self, AUTH_WRONG_PASSWORD, "The name or the password is wrong");
    else if (self->done && self->given.wants_token)
        give_token(self);
    else if (self->done && self->given.login_change == LOGIN_BEGIN)
        end_login(self, add_login);
    else
        accept_user(self);
}

static void on_failure_count(void *context, const expiring_value *failures);

/* A new password counts as wrong until its check has ended. Otherwise a client could send many
 * guesses at once, before the first had been counted. */
static void read_failure_count(auth_attempt *self)
{
    expiring_table_add(self->auth->table, self->failure_keys[self->counts_read],
                       self->check != NULL, MINUTE, on_failure_count, self);
}

static void on_failure_count(void *context, const expiring_value *failures)
{
    auth_attempt *self = context;
    size_t limit = self->config->limits.sign_in_failures *
                   (self->counts_read == FAILURES_OF_CLIENT ? USERS_AT_A_CLIENT : 1);
    bool is_over_limit = (size_t)failures->count >= limit + (self->check != NULL);
    self->retry_after = failures->time_left;
    if (!is_over_limit && ++self->counts_read < FAILURE_COUNTS)
        read_failure_count(self);
    else if (self->check && is_over_limit)
        password_check_refuse_now(self->check);
    else if (self->check)
        password_check_start(self->check, self->client.name);
    else
        on_password_checked(self, is_over_limit ? PASSWORD_NOT_CHECKED : PASSWORD_RIGHT);
}

static const char *hash_of_any_user(const auth_attempt *self)
{
    GHashTableIter users;
    void *user = NULL;
    g_hash_table_iter_init(&users, self->config->access.users);
    return g_hash_table_iter_next(&users, NULL, &user) ? ((user_settings *)user)->hash : "";
}

static void check_password(auth_attempt *self)
{
    const char *name = self->given.user;
    self->user = g_hash_table_lookup(self->config->access.users, name);
    const char *of_client = arena_printf(self->arena, "failures %s", self->client.name);
    self->failure_keys[FAILURES_OF_CLIENT] = of_client;
    self->failure_keys[FAILURES_OF_USER] =
        arena_printf(self->arena, "%s %s", of_client, digest_of(self, name));

    /* An unknown name is checked against some user's hash, so that it takes as long to refuse. */
    const char *hash = self->user ? self->user->hash : hash_of_any_user(self);
    const char *password = self->user
                               ? self->given.password
                               : arena_printf(self->arena, "%s\n%s", name, self->given.password);
    passwords *checker = self->auth->passwords;
    bool is_known = passwords_was_right_lately(checker, password, hash);
    if (!is_known && passwords_queue_is_full(checker)) {
        refuse(self, AUTH_TOO_BUSY, "Too many passwords are waiting to be checked.");
        return;
    }
    self->check =
        is_known ? NULL : passwords_await(checker, password, hash, on_password_checked, self);
    /* Otherwise another attempt is checking the same password, and this one gets its result. */
    if (is_known || self->check)
        read_failure_count(self);
}

/* ---- Attempts ---- */

/* A login is ended even if the client has left. */
static void on_request_count(void *context, const expiring_value *requests)
{
    auth_attempt *self = context;
    if (self->given.login_change == LOGIN_END) {
        end_login(self, accept_user);
    } else if (!self->done || (size_t)requests->count > self->config->limits.client_requests) {
        self->retry_after = requests->time_left;
        refuse(self, AUTH_TOO_OFTEN,
               "This address has made too many requests in a minute (limits: client-requests).");
    } else if (self->given.user) {
        check_password(self);
    } else if (self->given.token) {
        renew_token(self, NULL);
    } else {
        check_login(self);
    }
}

auth_attempt *auth_begin(auth *auth, const config *config, const client_address *client,
                         const credentials *given, auth_fn *done, void *context)
{
    arena *memory = arena_new();
    auth_attempt *self = arena_array(memory, auth_attempt, 1);
    *self = (auth_attempt){
        .arena = memory,
        .auth = auth,
        .config = config_ref(config),
        .client = {client->address, arena_strdup(memory, client->name), client->is_local},
        .given = {arena_strdup(memory, given->user), arena_strdup(memory, given->password),
                  given->user ? NULL : arena_strdup(memory, given->token), given->wants_token,
                  arena_strdup(memory, given->login_key), given->login_change},
        .done = done,
        .context = context};
    expiring_table_add(auth->table, arena_printf(memory, "requests %s", client->name), 1, MINUTE,
                       on_request_count, self);
    return self;
}

void auth_cancel(auth_attempt *attempt)
{
    attempt->done = NULL;
}

auth *auth_new(loop *loop, redis *redis)
{
    auth *self = g_new(auth, 1);
    self->table = expiring_table_new(loop, redis);
    self->passwords = passwords_new(loop, self->table);
    self->logins = login_table_new(loop, redis);
    return self;
}

void auth_free(auth *auth)
{
    expiring_table_answer_now(auth->table);
    passwords_free(auth->passwords);
    expiring_table_free(auth->table);
    login_table_free(auth->logins);
    g_free(auth);
}
