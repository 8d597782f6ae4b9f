#include "gateway/ingest/describe/shelf.h"

#include "backends/sql/store/items.h"
#include "backends/sql/store/store.h"
#include "gateway/ingest/describe/checking.h"
#include "gateway/ingest/describe/reading.h"
#include "gateway/ingest/describe/renewal.h"
#include "records/formats.h"
#include "records/qualified/forms.h"

#include <string.h>

typedef struct {
    gint64 id; /* 0 if there is none */
    gint64 digest;
    dc_record *dc;
    bool is_corrected;
    bool has_same_bytes;
} entry;

/* A file's name need not be UTF-8. */
static const char *escaped(arena *arena, const char *location)
{
    return location ? arena_take(arena, g_uri_escape_string(location, "/:", true)) : NULL;
}

/* An address may be longer than PostgreSQL can index. */
static const char *key_of(arena *arena, const char *location)
{
    return location
               ? arena_take(arena, g_compute_checksum_for_string(G_CHECKSUM_SHA256, location, -1))
               : NULL;
}

static dc_record *read_stored(arena *arena, db *db)
{
    record_original original = store_original(db);
    g_autoptr(xmlDoc) tree = xml_parse(XML_KIND_OWN, g_bytes_get_data(original.bytes, NULL),
                                       g_bytes_get_size(original.bytes), NULL, NULL);
    record_original_clear(&original);
    dc_record *dc = dc_new(arena);
    if (tree)
        rdf_add(dc, xmlDocGetRootElement(tree), "", NULL);
    return dc;
}

/* The same bytes in another place are a copy, unless the file has moved from there. */
static bool is_copy(const char *place, const shelf_mark *mark)
{
    g_autofree char *path = g_uri_unescape_string(place, NULL);
    return path && mark->location && !g_str_equal(path, mark->location) &&
           (*path != '/' || g_file_test(path, G_FILE_TEST_EXISTS));
}

static bool find(db *db, arena *arena, const shelf_mark *mark, entry *found, GError **error)
{
    enum { ID = STORE_ORIGINAL_COLUMNS, DIGEST, LOCATION, SHA256, DRAFT };
    db_query(db,
             "SELECT " STORE_ORIGINAL ", id, digest, location, sha256, draft FROM documents"
             " JOIN records ON id = record WHERE place = ?1 OR draft = ?2 OR sha256 = ?3"
             " ORDER BY CASE WHEN place = ?1 OR draft = ?2 THEN 0 ELSE 1 END, id",
             DB_TEXT(key_of(arena, mark->location)), DB_TEXT(mark->draft), DB_TEXT(mark->sha256));
    *found = (entry){0};
    while (!found->id && db_next(db))
        if (!is_copy(db_text(db, LOCATION), mark))
            *found = (entry){db_number(db, ID), db_number(db, DIGEST), read_stored(arena, db),
                             db_text(db, DRAFT) != NULL,
                             g_strcmp0(db_text(db, SHA256), mark->sha256) == 0};
    return db_finish(db, error);
}

static entry look_up(db_address store, arena *arena, const shelf_mark *mark)
{
    g_autoptr(GError) absence = NULL;
    g_autoptr(db) open = store_open_to_read(store, &absence);
    entry found = {0};
    if (open)
        find(open, arena, mark, &found, &absence);
    return found;
}

static bool is_same_work(const entry *earlier, const dc_record *dc)
{
    return earlier->id && (earlier->has_same_bytes || descriptions_share_title(earlier->dc, dc));
}

dc_record *shelf_find(db_address store, arena *arena, const shelf_mark *mark)
{
    return look_up(store, arena, mark).dc;
}

dc_record *shelf_recall(db_address store, dc_record *fresh, const shelf_mark *mark)
{
    entry earlier = look_up(store, fresh->arena, mark);
    return is_same_work(&earlier, fresh)
               ? description_renew(earlier.dc, earlier.is_corrected, fresh)
               : fresh;
}

static record *record_of(const dc_record *dc, GError **error)
{
    g_autoptr(GPtrArray) faults = g_ptr_array_new();
    g_autoptr(GString) xml = g_string_new(NULL);
    descriptions_write((dc_record *[]){description_check(dc_without_guesses(dc, false), faults)}, 1,
                       "dc", false, xml);
    g_autoptr(GBytes) bytes =
        g_bytes_new(xml->str + strlen(XML_DECLARATION), xml->len - strlen(XML_DECLARATION) - 1);
    return record_read(&(record_original){.format = &format_dc, .bytes = bytes}, error);
}

static bool put(store_writer *writer, const dc_record *dc, const entry *earlier, GError **error)
{
    g_autoptr(record) made = record_of(dc, error);
    if (!made || (earlier->id && earlier->digest == store_digest(made)))
        return made;
    store_entry prepared = store_writer_prepare(writer, made);
    return items_put_loaded(writer, &prepared, earlier->id, error);
}

static bool finish(store_writer *writer, GError **error)
{
    return db_finish(writer->db, error) && store_writer_commit(writer, error) &&
           store_writer_settle(writer, error);
}

bool shelf_save(db_address store, const dc_record *dc, const shelf_mark *mark, GError **error)
{
    g_autoptr(store_writer) writer = store_writer_open(store, (db_limit){0}, error);
    entry earlier;
    if (!writer || !find(writer->db, dc->arena, mark, &earlier, error))
        return false;
    if (earlier.id && !mark->draft && !is_same_work(&earlier, dc) &&
        (earlier.is_corrected || description_identifier(earlier.dc, "urn:nbn:"))) {
        db_query(writer->db, "UPDATE documents SET place = NULL, location = NULL WHERE record = ?1",
                 DB_NUMBER(earlier.id));
        earlier.id = 0;
        if (!db_finish(writer->db, error))
            return false;
    }
    if (!put(writer, dc, &earlier, error))
        return false;
    db_query(writer->db,
             "INSERT INTO documents VALUES (?1, ?2, ?3, ?4, ?5) ON CONFLICT (record) DO UPDATE SET"
             " place = coalesce(?2, documents.place), location = coalesce(?3, documents.location),"
             " sha256 = coalesce(?4, documents.sha256), draft = coalesce(?5, documents.draft)",
             DB_NUMBER(earlier.id ? earlier.id : writer->last_id),
             DB_TEXT(key_of(dc->arena, mark->location)),
             DB_TEXT(escaped(dc->arena, mark->location)), DB_TEXT(mark->sha256),
             DB_TEXT(mark->draft));
    return finish(writer, error);
}

bool shelf_remove(db_address store, const char *location, GError **error)
{
    g_autoptr(arena) scratch = arena_new();
    g_autoptr(store_writer) writer = store_writer_open(store, (db_limit){0}, error);
    entry found;
    if (!writer || !find(writer->db, scratch, &(shelf_mark){.location = location}, &found, error) ||
        (found.id && !items_delete(writer, &(item_key){.record = found.id}, NULL, error)))
        return false;
    db_query(writer->db, "DELETE FROM documents WHERE record = ?1", DB_NUMBER(found.id));
    return finish(writer, error);
}

void shelf_prepare(db_address store)
{
    g_autoptr(GError) absence = NULL;
    g_autoptr(GError) fault = NULL;
    g_autoptr(db) found = store_open_to_read(store, &absence);
    g_autoptr(store_writer) writer = found ? NULL : store_writer_open(store, (db_limit){0}, &fault);
    if (writer && store_writer_commit(writer, &fault))
        store_writer_settle(writer, &fault);
}

GArray *shelf_list(db_address store, arena *arena, GError **error)
{
    g_autoptr(db) open = store_open_to_read(store, error);
    if (!open)
        return NULL;
    g_autoptr(GArray) marks = g_array_new(false, false, sizeof(shelf_mark));
    db_start(open, "SELECT location, sha256 FROM documents JOIN records ON id = record ORDER BY id",
             NULL, 0);
    while (db_next(open))
        g_array_append_vals(
            marks,
            &(shelf_mark){arena_take(arena, g_uri_unescape_string(db_text(open, 0), NULL)),
                          arena_strdup(arena, db_text(open, 1)), NULL},
            1);
    return db_finish(open, error) ? g_steal_pointer(&marks) : NULL;
}
