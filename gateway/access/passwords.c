#include "gateway/access/passwords.h"

#include "base/io/workers.h"
#include "base/secret.h"

#include <crypt.h>
#include <gnutls/gnutls.h>
#include <string.h>

enum { MOST_CHECKS = 200, REMEMBERED_FOR = 10 * 60 * 1000 };

struct passwords {
    expiring_table *table;
    workers *workers;
    GHashTable *checks; /* by their digests */
    char secret[SECRET_SIZE];
    _Atomic bool is_closing;
};

typedef struct {
    password_fn *done;
    void *context;
} password_waiter;

struct password_check {
    passwords *owner;
    char *digest;
    char *password;
    char *hash;
    password_result result;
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
    passwords->is_closing = true;
    workers_free(passwords->workers);
    g_hash_table_unref(passwords->checks);
    g_free(passwords);
}

/* A right password is remembered only by this digest, whose key never leaves the process. */
static char *digest_of(const passwords *self, const char *password, const char *hash)
{
    g_autofree char *both = g_strconcat(hash, "\n", password, NULL);
    return g_compute_hmac_for_string(G_CHECKSUM_SHA256, (const guchar *)self->secret,
                                     sizeof self->secret, both, -1);
}

bool passwords_was_right_lately(passwords *passwords, const char *password, const char *hash)
{
    g_autofree char *digest = digest_of(passwords, password, hash);
    return expiring_table_renew_locally(passwords->table, digest, NULL, REMEMBERED_FOR);
}

bool passwords_queue_is_full(const passwords *passwords)
{
    return g_hash_table_size(passwords->checks) >= MOST_CHECKS;
}

static void compare_hashes(void *context)
{
    password_check *self = context;
    g_autofree struct crypt_data *workspace = g_new0(struct crypt_data, 1);
    const char *made = self->owner->is_closing
                           ? NULL
                           : crypt_rn(self->password, self->hash, workspace, sizeof *workspace);
    bool is_right = made && strlen(made) == strlen(self->hash) &&
                    gnutls_memcmp(made, self->hash, strlen(made)) == 0;
    self->result = is_right ? PASSWORD_RIGHT : PASSWORD_WRONG;
}

static void finish(void *context)
{
    g_autofree password_check *self = context;
    g_hash_table_remove(self->owner->checks, self->digest);
    if (self->result == PASSWORD_RIGHT)
        expiring_table_renew_locally(self->owner->table, self->digest, "right", REMEMBERED_FOR);
    for (guint i = 0; i < self->waiters->len; i++) {
        const password_waiter *each = &g_array_index(self->waiters, password_waiter, i);
        each->done(each->context, self->result);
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
        *self = (password_check){passwords,
                                 g_strdup(digest),
                                 g_strdup(password),
                                 g_strdup(hash),
                                 PASSWORD_NOT_CHECKED,
                                 g_array_new(false, false, sizeof(password_waiter))};
        g_hash_table_insert(passwords->checks, self->digest, self);
    }
    return g_array_append_vals(self->waiters, &(password_waiter){done, context}, 1)->len == 1
               ? self
               : NULL;
}

void password_check_start(password_check *check, const char *client)
{
    workers_start_job(check->owner->workers,
                      &(worker_job_spec){client, compare_hashes, finish, .context = check});
}

void password_check_refuse_now(password_check *check)
{
    finish(check);
}
