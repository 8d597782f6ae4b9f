/* The table `documents`, which says what document a record describes. */
#include "store/documents.h"

#include "store/describing.h"
#include "store/handle.h"
#include "store/items.h"
#include "store/query.h"

#define FROM_DOCUMENTS " FROM documents JOIN records ON id = record"
#define SELECT_DOCUMENTS "SELECT id, location, sha256, draft, own_id" FROM_DOCUMENTS
#define LIST_DOCUMENTS "SELECT id, location, sha256, NULL, own_id" FROM_DOCUMENTS
#define NOT_ONLY_CRAWLED                                                                           \
    " WHERE NOT EXISTS (SELECT 1 FROM document_addresses AS a WHERE a.record = documents.record"   \
    " AND (documents.place IS NULL OR a.place = documents.place))"

/* A location is stored percent-encoded, since a file's name need not be UTF-8. */
static char *encode_location(const char *location)
{
    return location ? g_uri_escape_string(location, "/:", true) : NULL;
}

char *digest_location(const char *location)
{
    return location ? g_compute_checksum_for_string(G_CHECKSUM_SHA256, location, -1) : NULL;
}

static GArray *read_documents(db *db, arena *arena, GError **error)
{
    g_autoptr(GArray) documents = g_array_new(false, false, sizeof(stored_document));
    while (db_next(db)) {
        stored_document each = {db_number(db, 0),
                                arena_strdup(arena, db_text(db, 4)),
                                {arena_take(arena, g_uri_unescape_string(db_text(db, 1), NULL)),
                                 arena_strdup(arena, db_text(db, 2)),
                                 arena_strdup(arena, db_text(db, 3))}};
        g_array_append_val(documents, each);
    }
    return db_finish(db, error) ? g_steal_pointer(&documents) : NULL;
}

GArray *store_list_documents(store *store, arena *arena, GError **error)
{
    db_start(store->db,
             store_check_format(store, NULL) ? LIST_DOCUMENTS NOT_ONLY_CRAWLED " ORDER BY id"
                                             : LIST_DOCUMENTS " ORDER BY id",
             NULL, 0);
    return read_documents(store->db, arena, error);
}

GArray *store_find_documents(store *store, arena *arena, const document_key *key, GError **error)
{
    g_autofree char *digest = digest_location(key->location);
    db_query(store->db,
             SELECT_DOCUMENTS " WHERE place = ?1 OR draft = ?2 OR sha256 = ?3"
                              " ORDER BY CASE WHEN place = ?1 OR draft = ?2 THEN 0 ELSE 1 END, id",
             DB_TEXT(digest), DB_TEXT(key->draft), DB_TEXT(key->sha256));
    return read_documents(store->db, arena, error);
}

bool store_find_document(store *store, arena *arena, store_document_query query,
                         stored_document *found, GError **error)
{
    g_autoptr(sql_writer) sql = sql_writer_new(db_dialect(store->db));
    const char *test = query.id ? sql_test_id(sql, query.id)
                       : query.record
                           ? sql_printf(sql, "id = %s", sql_bind_integer(sql, query.record))
                           : sql_printf(sql, "digest = %s", sql_bind_integer(sql, query.digest));
    db_start_written(store->db, sql,
                     sql_printf(sql, SELECT_DOCUMENTS " WHERE %s ORDER BY id LIMIT 1", test));
    g_autoptr(GArray) rows = read_documents(store->db, arena, error);
    *found = rows && rows->len > 0 ? g_array_index(rows, stored_document, 0) : (stored_document){0};
    return rows;
}

/* An unchanged description is left alone, so that it is not published again. */
static bool put_description(store *self, gint64 replaced, record *description, GError **error)
{
    db_query(self->db, "SELECT 1 FROM records WHERE id = ?1 AND digest = ?2", DB_NUMBER(replaced),
             DB_NUMBER(store_digest(description)));
    bool is_unchanged = db_next(self->db);
    return db_finish(self->db, error) &&
           (is_unchanged || items_put_loaded(self, store_index_record(self->indexer, description),
                                             replaced, error));
}

bool store_put_document(store *store, gint64 *number, record *description, const document_key *key,
                        GError **error)
{
    if (!put_description(store, *number, description, error))
        return false;
    *number = *number ? *number : store->last_id;
    g_autofree char *digest = digest_location(key->location);
    g_autofree char *location = encode_location(key->location);
    db_query(store->db,
             "INSERT INTO documents(record, place, location, sha256, draft)"
             " VALUES (?1, ?2, ?3, ?4, ?5) ON CONFLICT (record) DO UPDATE SET"
             " place = coalesce(?2, documents.place), location = coalesce(?3, documents.location),"
             " sha256 = coalesce(?4, documents.sha256), draft = coalesce(documents.draft, ?5)",
             DB_NUMBER(*number), DB_TEXT(digest), DB_TEXT(location), DB_TEXT(key->sha256),
             DB_TEXT(key->draft));
    return db_finish(store->db, error);
}

bool store_forget_location(store *store, gint64 record, GError **error)
{
    db_query(store->db, "UPDATE documents SET place = NULL, location = NULL WHERE record = ?1",
             DB_NUMBER(record));
    return db_finish(store->db, error);
}

bool store_delete_document(store *store, gint64 record, GError **error)
{
    if (!store_delete_item(store, &(store_item_key){.record = record}, NULL, error))
        return false;
    db_query(store->db, "DELETE FROM documents WHERE record = ?1", DB_NUMBER(record));
    return db_finish(store->db, error);
}
