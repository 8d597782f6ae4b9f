/* The table `document_addresses`, which says where crawls have found a record's document. */
#include "store/crawling.h"
#include "store/documents.h"
#include "store/handle.h"

#include <string.h>

#define COLUMNS                                                                                    \
    "id, harvest, record, state, since, address, subjects, sha256, md5, size, markup_key,"         \
    " text_key, title_key, urns, parted_from, is_absorbed, has_just_parted"
#define SELECT_ADDRESSES "SELECT " COLUMNS " FROM document_addresses WHERE "

static stored_address address_in_row(db *db, arena *arena)
{
    stored_address row;
    size_t column = 0;
    row.id = db_number(db, column++);
    row.harvest = db_number(db, column++);
    row.record = db_number(db, column++);
    row.state = db_number(db, column++);
    row.since = db_number(db, column++);
    row.address = arena_strdup(arena, db_text(db, column++));
    row.subjects = arena_strdup(arena, db_text(db, column++));
    row.content.sha256 = arena_strdup(arena, db_text(db, column++));
    row.content.md5 = arena_strdup(arena, db_text(db, column++));
    row.content.size = db_number(db, column++);
    row.content.markup_key = arena_strdup(arena, db_text(db, column++));
    row.content.text_key = arena_strdup(arena, db_text(db, column++));
    row.content.title_key = arena_strdup(arena, db_text(db, column++));
    row.content.urns = arena_strdup(arena, db_text(db, column++));
    row.parted_from = db_number(db, column++);
    row.is_absorbed = db_number(db, column++);
    row.has_just_parted = db_number(db, column);
    return row;
}

static void select_addresses(db *db, const store_address_query *query, const char *place)
{
    const db_value limit = DB_NUMBER(STORE_MOST_ADDRESSES);
    if (query->address)
        db_query(db, SELECT_ADDRESSES "place = ?1 ORDER BY id", DB_TEXT(place));
    else if (query->target)
        db_query(db, SELECT_ADDRESSES "target = ?1 LIMIT ?2", DB_TEXT(place), limit);
    else if (query->markup_key)
        db_query(db, SELECT_ADDRESSES "markup_key = ?1 ORDER BY markup_key, id LIMIT 8",
                 DB_TEXT(query->markup_key));
    else if (query->text_key)
        db_query(db, SELECT_ADDRESSES "text_key = ?1 ORDER BY text_key, id LIMIT 8",
                 DB_TEXT(query->text_key));
    else if (query->just_parted_from)
        db_query(db, SELECT_ADDRESSES "parted_from = ?1 AND has_just_parted = 1 LIMIT 8",
                 DB_NUMBER(query->just_parted_from));
    else if (query->record)
        db_query(db,
                 SELECT_ADDRESSES "record = ?1 ORDER BY state, is_absorbed, length, id LIMIT ?2",
                 DB_NUMBER(query->record), limit);
    else
        db_query(db, SELECT_ADDRESSES "harvest = ?1 AND id > ?2 ORDER BY id LIMIT ?3",
                 DB_NUMBER(query->site.harvest), DB_NUMBER(query->site.after), limit);
}

GArray *store_find_addresses(store *store, arena *arena, store_address_query query, GError **error)
{
    g_autoptr(GArray) rows = g_array_new(false, false, sizeof(stored_address));
    g_autofree char *place = digest_location(query.address ? query.address : query.target);
    select_addresses(store->db, &query, place);
    while (db_next(store->db))
        g_array_append_vals(rows, (stored_address[]){address_in_row(store->db, arena)}, 1);
    return db_finish(store->db, error) ? g_steal_pointer(&rows) : NULL;
}

bool store_put_address(store *store, stored_address *row, GError **error)
{
    if (!row->id &&
        !db_one_number(store->db, "SELECT coalesce(max(id), 0) + 1 FROM document_addresses",
                       &row->id, error))
        return false;
    g_autofree char *place = digest_location(row->address);
    const address_content *content = &row->content;
    db_query(store->db,
             "INSERT INTO document_addresses(" COLUMNS ", place, length) VALUES (?1, ?2, ?3, ?4,"
             " ?5, ?6, ?7, ?8, ?9, ?10, ?11, ?12, ?13, ?14, ?15, ?16, ?17, ?18, ?19)"
             " ON CONFLICT (id)"
             " DO UPDATE SET harvest = ?2, record = ?3, state = ?4, since = ?5, subjects = ?7,"
             " sha256 = ?8, md5 = ?9, size = ?10, markup_key = ?11, text_key = ?12,"
             " title_key = ?13, urns = ?14, parted_from = ?15, is_absorbed = ?16,"
             " has_just_parted = ?17,"
             " target = CASE WHEN excluded.state = 0 THEN NULL ELSE document_addresses.target END",
             DB_NUMBER(row->id), DB_NUMBER(row->harvest), DB_NUMBER(row->record),
             DB_NUMBER(row->state), DB_NUMBER(row->since), DB_TEXT(row->address),
             DB_TEXT(row->subjects), DB_TEXT(content->sha256), DB_TEXT(content->md5),
             DB_NUMBER(content->size), DB_TEXT(content->markup_key), DB_TEXT(content->text_key),
             DB_TEXT(content->title_key), DB_TEXT(content->urns), DB_NUMBER(row->parted_from),
             DB_NUMBER(row->is_absorbed), DB_NUMBER(row->has_just_parted), DB_TEXT(place),
             DB_NUMBER(strlen(row->address)));
    return db_finish(store->db, error);
}
G_STATIC_ASSERT(ADDRESS_PRESENT == 0);

bool store_delete_address(store *store, const stored_address *row, GError **error)
{
    db_query(store->db, "DELETE FROM document_addresses WHERE id = ?1", DB_NUMBER(row->id));
    return db_finish(store->db, error);
}

bool store_redirect_address(store *store, const char *address, const char *target, GError **error)
{
    g_autofree char *from = digest_location(address);
    g_autofree char *to = digest_location(target);
    db_query(store->db,
             "UPDATE document_addresses SET target = ?2 WHERE (place = ?1 OR target = ?1)"
             " AND coalesce(target, '') <> ?2",
             DB_TEXT(from), DB_TEXT(to));
    return db_finish(store->db, error);
}

bool store_vacate_address(store *store, const char *address, GError **error)
{
    g_autofree char *place = digest_location(address);
    db_query(store->db, "UPDATE document_addresses SET place = NULL WHERE place = ?1",
             DB_TEXT(place));
    return db_finish(store->db, error);
}

bool store_move_addresses(store *store, gint64 from, gint64 to, bool only_absorbed, GError **error)
{
    db_query(store->db,
             "UPDATE document_addresses SET record = ?2 WHERE record = ?1 AND is_absorbed >= ?3",
             DB_NUMBER(from), DB_NUMBER(to), DB_NUMBER(only_absorbed));
    return db_finish(store->db, error);
}

bool store_outdate_addresses(store *store, gint64 record, GError **error)
{
    db_query(store->db,
             "UPDATE document_addresses SET markup_key = NULL, text_key = NULL"
             " WHERE record = ?1 AND state > 0 AND markup_key IS NOT NULL",
             DB_NUMBER(record));
    return db_finish(store->db, error);
}

bool store_delete_addresses(store *store, gint64 record, GError **error)
{
    db_query(store->db, "DELETE FROM document_addresses WHERE record = ?1", DB_NUMBER(record));
    return db_finish(store->db, error);
}

bool store_count_crawled(store *store, gint64 harvest, gint64 *count, GError **error)
{
    db_query(store->db,
             "SELECT count(DISTINCT record) FROM document_addresses AS a WHERE harvest = ?1"
             " AND EXISTS (SELECT 1 FROM records WHERE records.id = a.record)",
             DB_NUMBER(harvest));
    *count = db_next(store->db) ? db_number(store->db, 0) : 0;
    return db_finish(store->db, error);
}

const char *store_read_crawl_note(store *store, arena *arena, gint64 record, GError **error)
{
    db_query(store->db, "SELECT coalesce(crawl_note, '') FROM documents WHERE record = ?1",
             DB_NUMBER(record));
    const char *note = db_next(store->db) ? arena_strdup(arena, db_text(store->db, 0)) : "";
    return db_finish(store->db, error) ? note : NULL;
}

bool store_put_crawl_note(store *store, gint64 record, const char *note, GError **error)
{
    db_query(store->db, "UPDATE documents SET crawl_note = ?2 WHERE record = ?1", DB_NUMBER(record),
             DB_TEXT(note));
    return db_finish(store->db, error);
}
