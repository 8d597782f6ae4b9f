#include "ingest/harvest/leftovers.h"

#include "backends/sql/address.h"
#include "base/io/log.h"
#include "ingest/harvest/loss.h"
#include "store/absent.h"
#include "store/store.h"

static bool review_place(const harvest_order *order, store_writer *writer, harvest_state *place,
                         GString *report, GError **error)
{
    /* All of its records are absent from a run that has yet to be made. */
    harvest_state next = {.id = place->id, .run = place->run + 1};
    absent_count count;
    if (!absent_count_all(writer->db, &next, &count, error))
        return false;
    if (count.held == 0)
        return true;
    g_string_append_printf(
        report, "%s: %s is no longer in its harvest:, and has left %" G_GINT64_FORMAT " record%s",
        order->store->name, place->key, count.held, count.held == 1 ? "" : "s");
    if (loss_is_accepted(order, count.held, place->reported_left)) {
        g_string_append(report, ", now deleted\n");
        return absent_delete(writer, &next, &(size_t){0}, error) &&
               harvest_state_reset(writer->db, place, error);
    }
    g_string_append_printf(report,
                           " in the store. To delete what it has left, run: srugate harvest -c %s "
                           "--accept-loss %s\n",
                           order->config->path, order->store->name);
    place->reported_left = count.held;
    return harvest_state_save(writer->db, place, error);
}

static bool review_places(const harvest_order *order, store_writer *writer, GString *report,
                          GError **error)
{
    g_autoptr(arena) scratch = arena_new();
    g_autoptr(GArray) places = harvest_states_read(writer->db, scratch, error);
    for (guint i = 0; places && i < places->len; i++) {
        harvest_state *each = &g_array_index(places, harvest_state, i);
        if (!intake_is_configured(order, each->key) &&
            !review_place(order, writer, each, report, error))
            return false;
    }
    return places;
}

typedef struct {
    const harvest_order *order;
    bool has_any;
} leftover_search;

static bool find_any(void *context, db *db, GError **error)
{
    leftover_search *self = context;
    g_autoptr(arena) scratch = arena_new();
    g_autoptr(GArray) places = harvest_states_read(db, scratch, error);
    for (guint i = 0; places && i < places->len && !self->has_any; i++) {
        const harvest_state *each = &g_array_index(places, harvest_state, i);
        if (!intake_is_configured(self->order, each->key) &&
            !harvest_has_records(db, each, &self->has_any, error))
            return false;
    }
    return places;
}

bool leftovers_review(const harvest_order *order, GError **error)
{
    db_address address = sql_address_of(order->store, DB_WRITE_STORE);
    db_limit limit = {.cancelled = order->cancelled};
    /* Most stores have none, and need not wait for another writer. */
    leftover_search search = {order, false};
    if (!store_read(address, limit, find_any, &search, error))
        return false;
    if (!search.has_any)
        return true;
    g_autoptr(GString) report = g_string_new(NULL);
    g_autoptr(store_writer) writer = store_writer_open(address, limit, error);
    if (!writer || !review_places(order, writer, report, error) ||
        !store_writer_commit(writer, error))
        return false;
    g_auto(GStrv) lines = g_strsplit(report->str, "\n", -1);
    for (char **line = lines; *line && **line; line++)
        log_line("%s", *line);
    return store_writer_settle(writer, error);
}
