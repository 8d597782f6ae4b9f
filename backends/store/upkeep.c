/* Bringing a store's format and indexes up to date before it is searched. */
#include "backends/sql/address.h"
#include "backends/store/backend.h"
#include "base/error.h"
#include "base/io/log.h"
#include "base/secret.h"
#include "store/store.h"

typedef struct {
    arena *arena;
    const local_indexes *indexes;
} index_lookup;

static bool read_indexes(void *context, store *store, GError **error)
{
    index_lookup *self = context;
    return store_check_format(store, error) &&
           (self->indexes = store_local_indexes(store, self->arena, error));
}

/* Any other fault of the store is reported when it is opened as a source. */
const local_indexes *store_source_prepare(const source_settings *settings, arena *arena)
{
    const local_indexes *wanted = settings->local_indexes;
    index_lookup found = {arena, NULL};
    db_limit limit = restriction_time_limit(settings);
    g_autoptr(GError) fault = NULL;
    bool is_due = store_read(sql_address_of(settings), limit, limit, read_indexes, &found, &fault)
                      ? wanted && !local_indexes_equal(wanted, found.indexes)
                      : fault->code == ERROR_OLD_FORMAT;
    g_clear_error(&fault);
    if (is_due && !store_reindex(sql_address_of(settings), wanted, false, &fault)) {
        secret_hide(&fault->message, settings->secrets, NULL);
        log_line("%s cannot be brought up to date: %s", settings->where, fault->message);
    }
    return wanted ? wanted : found.indexes;
}
