/* The table `addresses`, which has a row for each store_address. It is also a crawl's queue. */
#include "store/crawling.h"
#include "store/handle.h"

#define COLUMNS                                                                                    \
    "kind, address, depth, redirects, checked, status, etag, modified, stamp, robots, digest,"     \
    " links, is_recorded, loss, series"
#define THIS_ADDRESS "harvest = ?1 AND kind = ?2 AND address = ?3"

/* A list ends early if the links of its addresses take this much. */
enum { MOST_BYTES = 8 << 20 };

static store_address address_in_row(db *db, arena *arena)
{
    return (store_address){.kind = (address_kind)db_number(db, 0),
                           .address = arena_strdup(arena, db_text(db, 1)),
                           .depth = db_number(db, 2),
                           .redirects = db_number(db, 3),
                           .checked = db_number(db, 4),
                           .status = db_number(db, 5),
                           .etag = arena_strdup(arena, db_text(db, 6)),
                           .modified = arena_strdup(arena, db_text(db, 7)),
                           .stamp = db_number(db, 8),
                           .robots = db_number(db, 9),
                           .digest = db_number(db, 10),
                           .links = arena_strdup(arena, db_text(db, 11)),
                           .is_recorded = db_number(db, 12),
                           .loss = (address_loss)db_number(db, 13),
                           .series = db_number(db, 14)};
}

static GArray *read_addresses(db *db, arena *arena, GError **error)
{
    g_autoptr(GArray) all = g_array_new(false, false, sizeof(store_address));
    while (arena_size(arena) < MOST_BYTES && db_next(db)) {
        store_address each = address_in_row(db, arena);
        g_array_append_val(all, each);
    }
    return db_finish(db, error) ? g_steal_pointer(&all) : NULL;
}

bool store_queue_address(store *store, const harvest_state *crawl, const store_address *address,
                         gint64 priority, GError **error)
{
    db_query(store->db,
             "INSERT INTO addresses(harvest, kind, address, run, priority, depth, redirects,"
             " series) VALUES (?1, ?2, ?3, ?4, ?5, ?6, ?7, ?8)"
             " ON CONFLICT (harvest, kind, address) DO UPDATE"
             " SET run = ?4, priority = ?5, depth = ?6, redirects = ?7, series = ?8"
             " WHERE addresses.run < ?4 OR addresses.depth > ?6",
             DB_NUMBER(crawl->id), DB_NUMBER(address->kind), DB_TEXT(address->address),
             DB_NUMBER(crawl->run), DB_NUMBER(priority), DB_NUMBER(address->depth),
             DB_NUMBER(address->redirects), DB_NUMBER(address->series));
    return db_finish(store->db, error);
}

bool store_queue_unlinked(store *store, const harvest_state *crawl, GError **error)
{
    db_query(store->db,
             "UPDATE addresses SET run = ?2, priority = 1"
             " WHERE harvest = ?1 AND run < ?2 AND is_recorded = 1",
             DB_NUMBER(crawl->id), DB_NUMBER(crawl->run));
    return db_finish(store->db, error);
}

bool store_clear_queue(store *store, const harvest_state *crawl, GError **error)
{
    db_query(store->db, "UPDATE addresses SET priority = 0 WHERE harvest = ?1 AND priority > 0",
             DB_NUMBER(crawl->id));
    return db_finish(store->db, error);
}

GArray *store_list_queued(store *store, arena *arena, const harvest_state *crawl, size_t most,
                          GError **error)
{
    db_query(store->db,
             "SELECT " COLUMNS " FROM addresses WHERE harvest = ?1 AND priority > 0"
             " ORDER BY priority, address LIMIT ?2",
             DB_NUMBER(crawl->id), DB_NUMBER(most));
    return read_addresses(store->db, arena, error);
}

bool store_find_address(store *store, arena *arena, const harvest_state *crawl,
                        store_address *address, GError **error)
{
    db_query(store->db, "SELECT " COLUMNS " FROM addresses WHERE " THIS_ADDRESS,
             DB_NUMBER(crawl->id), DB_NUMBER(address->kind), DB_TEXT(address->address));
    if (db_next(store->db))
        *address = address_in_row(store->db, arena);
    return db_finish(store->db, error);
}

bool store_save_address(store *store, const harvest_state *crawl, const store_address *address,
                        GError **error)
{
    db_query(store->db,
             "UPDATE addresses SET priority = 0, checked = ?4, status = ?5, etag = ?6,"
             " modified = ?7, stamp = ?8, robots = ?9, digest = ?10, links = ?11,"
             " is_recorded = ?12, loss = ?13 WHERE " THIS_ADDRESS,
             DB_NUMBER(crawl->id), DB_NUMBER(address->kind), DB_TEXT(address->address),
             DB_NUMBER(address->checked), DB_NUMBER(address->status), DB_TEXT(address->etag),
             DB_TEXT(address->modified), DB_NUMBER(address->stamp), DB_NUMBER(address->robots),
             DB_NUMBER(address->digest), DB_TEXT(address->links), DB_NUMBER(address->is_recorded),
             DB_NUMBER(address->loss));
    return db_finish(store->db, error);
}

bool store_count_lost_addresses(store *store, const harvest_state *crawl, absent_count *count,
                                GError **error)
{
    db_query(store->db,
             "SELECT count(*), count(CASE WHEN loss > 0 AND loss <> ?3 THEN 1 END) FROM addresses"
             " WHERE harvest = ?1 AND checked = ?2 AND is_recorded = 1",
             DB_NUMBER(crawl->id), DB_NUMBER(crawl->run), DB_NUMBER(LOSS_NEW_SCHEME));
    *count = db_next(store->db)
                 ? (absent_count){NULL, db_number(store->db, 0), db_number(store->db, 1)}
                 : (absent_count){0};
    return db_finish(store->db, error);
}

GArray *store_list_lost_addresses(store *store, arena *arena, const harvest_state *crawl,
                                  const char *after, size_t most, GError **error)
{
    db_query(store->db,
             "SELECT " COLUMNS " FROM addresses WHERE harvest = ?1 AND kind = ?2 AND address > ?3"
             " AND checked = ?4 AND is_recorded = 1 AND loss > 0 ORDER BY address LIMIT ?5",
             DB_NUMBER(crawl->id), DB_NUMBER(ADDRESS_CONTENT), DB_TEXT(after),
             DB_NUMBER(crawl->run), DB_NUMBER(most));
    return read_addresses(store->db, arena, error);
}

bool store_forget_addresses(store *store, const harvest_state *crawl, bool has_seen_all,
                            GError **error)
{
    db_query(store->db,
             "DELETE FROM addresses WHERE harvest = ?1 AND is_recorded = 0"
             " AND (status = 0 OR run < ?2)",
             DB_NUMBER(crawl->id), DB_NUMBER(has_seen_all ? crawl->run : 0));
    return db_finish(store->db, error);
}
