/* Giving a store the content of a backup.
 *
 * A store is rewritten in one transaction, so that its file, owner and other tables stay. An SQLite
 * store gets a new file instead if it is missing or damaged, or is to have another identity, since
 * its write-ahead log is tied to that. */
#include "base/error.h"
#include "base/io/log.h"
#include "store/engine.h"
#include "store/handle.h"
#include "store/harvesting.h"
#include "store/maintenance.h"
#include "store/new_file.h"
#include "store/rebuild.h"
#include "store/republish.h"
#include "store/schema.h"
#include "store/survey.h"
#include "store/table_copy.h"
#include "store/verify.h"

#include <sys/stat.h>

#define ORDER "the order is \"srugate restore FILE STORE\""

typedef struct {
    const char *backup_path;
    db_address address;
    const char *path; /* That of the store; or NULL if it is in PostgreSQL. */
    store_restore_options options;
    store_restore_counts *counts;

    db *copy; /* A private copy of the backup. */
    store_survey backup;
    store_survey present; /* It is all 0 if there is no store, or none that can be read. */
    bool is_absent;
    bool is_damaged;
    gint64 last_id; /* These two are the counters that the restored store will have. */
    gint64 last_change;
} restoration;

/* ---- Before anything is changed ---- */

static bool copy_backup(restoration *self, GError **error)
{
    g_autofree char *url = url_of_file(self->backup_path);
    file_survey file;
    store_summary summary = {0};
    if (!g_file_test(self->backup_path, G_FILE_TEST_EXISTS))
        return error_fail(error, "there is no such file; " ORDER);
    if (!survey_file(self->backup_path, &file, error))
        return false;
    if (file.nature != FILE_IS_STORE)
        return error_fail(error, "it is not a backup, but seems to be %s", file.description);
    if (!survey_store((db_address){.url = url}, &self->backup, error) ||
        !(self->copy = verify_copy_of(url, &summary, error))) {
        verify_locate_damage((db_address){.url = url}, &summary, error);
        return false;
    }
    self->counts->records = summary.records;
    store copy = {.db = self->copy, .label = "the copy to be restored"};
    return db_run(self->copy, "BEGIN", error) && schema_migrate(&copy, &(bool){false}, error);
}

static bool is_same_file(const char *one, const char *other)
{
    struct stat a, b;
    return stat(one, &a) == 0 && stat(other, &b) == 0 && a.st_dev == b.st_dev &&
           a.st_ino == b.st_ino;
}

static bool survey_present_file(restoration *self, GError **error)
{
    file_survey file;
    if (is_same_file(self->path, self->backup_path))
        return error_fail(error, "FILE and STORE are the same file");
    if (!survey_file(self->path, &file, error))
        return false;
    self->is_absent = file.nature == FILE_IS_ABSENT;
    self->is_damaged = file.nature == FILE_IS_BINARY;
    return file.nature != FILE_IS_OTHER ||
           error_fail(error, "it is not a store, but seems to be %s; " ORDER, file.description);
}

static bool survey_present(restoration *self, GError **error)
{
    if (self->path && !survey_present_file(self, error))
        return false;
    g_autoptr(GError) fault = NULL;
    if (self->is_absent || self->is_damaged || survey_store(self->address, &self->present, &fault))
        return true;
    self->is_damaged = self->path && fault->code == ERROR_DAMAGED;
    if (self->is_damaged || fault->code == ERROR_GONE)
        return true;
    g_propagate_error(error, g_steal_pointer(&fault));
    return false;
}

/* A plain copy of a store's file is not marked as a backup, but it is behind the store. */
static bool seem_swapped(const restoration *self)
{
    bool is_ahead = self->backup.last_change > self->present.last_change;
    return self->path && (self->backup.is_backup ? is_ahead && self->present.is_backup
                                                 : is_ahead || self->present.is_backup);
}

static bool check_intent(const restoration *self, GError **error)
{
    if (self->options.accepts_loss || !self->present.identity || self->present.is_empty)
        return true;
    if (self->present.identity != self->backup.identity)
        return error_fail(error,
                          "it has records, and %s is a backup of another store; to replace them "
                          "all the same, add --accept-loss",
                          self->backup_path);
    return !seem_swapped(self) || error_fail(error,
                                             "it seems to be the backup, and %s the store; " ORDER
                                             "; if that is what you gave, add --accept-loss",
                                             self->backup_path);
}

static bool needs_new_file(restoration *self)
{
    g_autoptr(GError) fault = NULL;
    if (!self->path || self->is_absent || self->is_damaged)
        return self->path;
    store_verify(self->address, DB_NO_LIMIT, &(store_summary){0}, &fault);
    self->is_damaged = fault && fault->code == ERROR_DAMAGED;
    return self->is_damaged || self->present.identity != self->backup.identity;
}

/* ---- What is taken over from the present store, which is locked by now ---- */

/* A harvest that is under way would go on from a position whose records are gone. One that begins
 * after this waits for the restore, and then reads the restored position. */
static bool check_no_harvest(const restoration *self, store *present, GError **error)
{
    g_autoptr(GArray) states =
        store_list_harvests(present, present->arena, self->is_damaged ? NULL : error);
    for (guint i = 0; states && i < states->len; i++) {
        const char *key = g_array_index(states, harvest_state, i).key;
        g_autoptr(GError) fault = NULL;
        g_autoptr(harvest_lock) lock = store_lock_harvest(self->address, key, DB_NO_LIMIT, &fault);
        if (!lock && fault->code == ERROR_LOCKED)
            return error_fail(error, "a harvest into it is under way; stop that, or let it end");
    }
    return states || self->is_damaged;
}

/* A store that has been lost may have given out further change numbers, which are in clients'
 * resumption tokens. It has not given out more than one in each microsecond since 1970. */
static void advance_counters(restoration *self, const store *present)
{
    gint64 last_id = present ? present->last_id : self->present.last_id;
    gint64 last_change = present ? present->last_change : self->present.last_change;
    self->last_id = MAX(self->backup.last_id, last_id);
    self->last_change = MAX(MAX(self->backup.last_change, last_change) + 1, g_get_real_time());
}

/* `present` is NULL if it cannot be opened. */
static bool take_over(restoration *self, store *present, GError **error)
{
    advance_counters(self, present);
    if (present && !check_no_harvest(self, present, error))
        return false;
    if (present ? present->last_change == 0 : !self->is_damaged)
        return true;
    if (present && republish_read_present(self->copy, present->db, self->is_damaged ? NULL : error))
        return republish_differences(self->copy, self->present.identity == self->backup.identity,
                                     &self->last_change, self->counts, error);
    if (self->is_damaged)
        log_line("the damaged store does not tell what has changed since the backup, so anyone who "
                 "harvests it should harvest it in full once");
    return self->is_damaged;
}

/* The store's own register of URNs is later than the backup's, and so it is the one that stays. It
 * is put into the copy, from which it reaches any new file. */
static bool take_register(const restoration *self, store *present, GError **error)
{
    bool backup_has_one;
    bool store_has_one = false;
    if (!has_urn_register(self->copy, &backup_has_one, error))
        return false;
    if (!self->path) {
        if (backup_has_one)
            log_line("the file's register of URNs is no part of the store, and is not copied to "
                     "PostgreSQL");
        return true;
    }
    bool is_read = present ? has_urn_register(present->db, &store_has_one, NULL) : self->is_absent;
    if (is_read && store_has_one)
        return copy_urn_register(present->db, self->copy, error);
    if (!is_read && (backup_has_one || store_has_one) && !self->options.accepts_loss)
        return error_fail(error, "the register of URNs in its file cannot be read, and without it "
                                 "numbers may be given out twice; to go on, add --accept-loss");
    if (backup_has_one)
        log_line("the register of URNs is the backup's, and lacks any that were given out since");
    return true;
}

/* ---- Writing ---- */

static bool build_index(const restoration *self, store *store, GError **error)
{
    store->last_id = self->last_id;
    store->last_change = self->last_change;
    return index_prepare(store, self->options.indexes, true, error);
}

static bool write_new_file(const restoration *self, const new_file *file, GError **error)
{
    g_autoptr(store) store = new_file_fill(file, self->copy, error);
    return store && build_index(self, store, error) && store_commit(store, error) &&
           store_finish(store, error);
}

static bool restore_to_new_file(restoration *self, GError **error)
{
    g_autoptr(new_file) file =
        new_file_begin(self->path, self->is_absent ? self->backup_path : self->path, error);
    if (!file)
        return false;
    g_autoptr(GError) fault = NULL;
    g_autoptr(store) present =
        self->is_absent ? NULL
                        : store_open_unindexed(self->address, DB_NO_LIMIT, &(bool){false}, &fault);
    /* A damaged store whose first pages can be read must still be locked against other writers. */
    if (fault && (!self->is_damaged || (self->present.identity && fault->code != ERROR_DAMAGED))) {
        g_propagate_error(error, g_steal_pointer(&fault));
        return false;
    }
    return take_register(self, present, error) && take_over(self, present, error) &&
           write_new_file(self, file, error) && new_file_finish(file, !self->is_absent, error);
}

static bool restore_in_place(restoration *self, bool *may_have_changed, GError **error)
{
    g_autoptr(store) store =
        store_open_unindexed(self->address, DB_NO_LIMIT, &(bool){false}, error);
    if (!store || !take_register(self, store, error) ||
        (self->path && !copy_urn_register(self->copy, store->db, error)) ||
        !take_over(self, store, error) || !copy_primary_tables(self->copy, store, error) ||
        !build_index(self, store, error))
        return false;
    *may_have_changed = true;
    return store_commit(store, error) && store_finish(store, error);
}

bool store_restore(const char *path, db_address address, store_restore_options options,
                   store_restore_counts *counts, GError **error)
{
    *counts = (store_restore_counts){0};
    restoration self = {path, address, db_sqlite_path(address.url), options, .counts = counts};
    bool is_copied = copy_backup(&self, error);
    G_GNUC_UNUSED g_autoptr(db) copy = self.copy;
    bool may_have_changed = false;
    if (is_copied && survey_present(&self, error) && check_intent(&self, error) &&
        (needs_new_file(&self) ? restore_to_new_file(&self, error)
                               : restore_in_place(&self, &may_have_changed, error)))
        return true;
    /* A commit that reports a failure may have taken effect. */
    g_prefix_error(error, "%s: %s: ", is_copied ? store_label(address.url) : path,
                   may_have_changed
                       ? "the restore is not complete; run it again when this is mended"
                       : "nothing was restored");
    return false;
}
