#include "gateway/access/passwords.h"

#include "base/io/workers.h"
#include "base/secret.h"

#include <crypt.h>
#include <gnutls/gnutls.h>
#include <string.h>

enum { MOST_CHECKS = 200, REMEMBERED = 10 * 60 * 1000 };

struct passwords {
    expiring_table *table;
    workers *workers;
    GHashTable *checks; /* by their digests */
    char secret[SECRET_SIZE];
    _Atomic bool is_ending;
};

typedef struct {
    password_fn *done;
    void *context;
} waiter;

struct password_check {
    passwords *owner;
    char *digest;
    char *password;
    char *hash;
    password_verdict verdict;
    GArray *waiters;
};

passwords *passwords_new(loop *loop, expiring_table *table)
{
    passwords *self = g_new(passwords, 1);
    *self = (passwords){.table = table,
                        .workers = workers_new(loop, 1),
                        .checks = g_hash_table_new(g_str_hash, g_str_equal)};
    secret_make(self->secret, 'k');
    return self;
}

void passwords_free(passwords *passwords)
{
    passwords->is_ending = true;
    workers_free(passwords->workers);
    g_hash_table_unref(passwords->checks);
    g_free(passwords);
}

static char *digest_of(const passwords *self, const char *password, const char *hash)
{
    g_autofree char *both = g_strconcat(hash, "\n", password, NULL);
    return g_compute_hmac_for_string(G_CHECKSUM_SHA256, (const guchar *)self->secret,
                                     sizeof self->secret, both, -1);
}

bool passwords_know(passwords *passwords, const char *password, const char *hash)
{
    g_autofree char *digest = digest_of(passwords, password, hash);
    return expiring_table_note(passwords->table, digest, NULL, REMEMBERED);
}

bool passwords_are_full(const passwords *passwords)
{
    return g_hash_table_size(passwords->checks) >= MOST_CHECKS;
}

static void work(void *context)
{
    password_check *self = context;
    g_autofree struct crypt_data *room = g_new0(struct crypt_data, 1);
    const char *made =
        self->owner->is_ending ? NULL : crypt_rn(self->password, self->hash, room, sizeof *room);
    bool is_right = made && strlen(made) == strlen(self->hash) &&
                    gnutls_memcmp(made, self->hash, strlen(made)) == 0;
    self->verdict = is_right ? PASSWORD_RIGHT : PASSWORD_WRONG;
}

static void finish(void *context)
{
    g_autofree password_check *self = context;
    g_hash_table_remove(self->owner->checks, self->digest);
    if (self->verdict == PASSWORD_RIGHT)
        expiring_table_note(self->owner->table, self->digest, "right", REMEMBERED);
    for (guint i = 0; i < self->waiters->len; i++) {
        const waiter *each = &g_array_index(self->waiters, waiter, i);
        each->done(each->context, self->verdict);
    }
    g_array_unref(self->waiters);
    g_free(self->digest);
    g_free(self->password);
    g_free(self->hash);
}

password_check *passwords_await(passwords *passwords, const char *password, const char *hash,
                                password_fn *done, void *context)
{
    g_autofree char *digest = digest_of(passwords, password, hash);
    password_check *self = g_hash_table_lookup(passwords->checks, digest);
    if (!self) {
        self = g_new(password_check, 1);
        *self = (password_check){passwords,          g_strdup(digest),
                                 g_strdup(password), g_strdup(hash),
                                 PASSWORD_UNTRIED,   g_array_new(false, false, sizeof(waiter))};
        g_hash_table_insert(passwords->checks, self->digest, self);
    }
    return g_array_append_vals(self->waiters, &(waiter){done, context}, 1)->len == 1 ? self : NULL;
}

void password_check_start(password_check *check, const char *client)
{
    workers_order(check->owner->workers, &(work_order){client, work, finish, .context = check});
}

void password_check_drop(password_check *check)
{
    finish(check);
}
