#include "ingest/describe/document_store.h"

#include "base/error.h"
#include "ingest/describe/checking.h"
#include "ingest/describe/reading.h"
#include "ingest/describe/renewal.h"
#include "records/dc/qualified_writer.h"
#include "records/formats/formats.h"
#include "store/items.h"
#include "store/store.h"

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
static bool is_copy(const char *place, const document_store_mark *mark)
{
    g_autofree char *path = g_uri_unescape_string(place, NULL);
    return path && mark->location && !g_str_equal(path, mark->location) &&
           (*path != '/' || g_file_test(path, G_FILE_TEST_EXISTS));
}

static bool find(db *db, arena *arena, const document_store_mark *mark, entry *found,
                 GError **error)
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

typedef struct {
    arena *arena;
    const document_store_mark *mark;
    entry *found;
} lookup;

static bool find_marked(void *context, db *db, GError **error)
{
    const lookup *self = context;
    return find(db, self->arena, self->mark, self->found, error);
}

/* A store that is not there yet holds nothing. One that cannot be read may hold URNs and
 * corrections, which must not be overwritten. */
static bool look_up(db_address store, arena *arena, const document_store_mark *mark, entry *found,
                    GError **error)
{
    *found = (entry){0};
    g_autoptr(GError) fault = NULL;
    if (store_read(store, (db_limit){0}, find_marked, &(lookup){arena, mark, found}, &fault) ||
        fault->code == ERROR_GONE)
        return true;
    g_propagate_prefixed_error(error, g_steal_pointer(&fault), "%s: ", store_label(store.url));
    return false;
}

static bool is_same_work(const entry *earlier, const dc_record *dc)
{
    return earlier->id && (earlier->has_same_bytes || descriptions_share_title(earlier->dc, dc));
}

dc_record *document_store_find(db_address store, arena *arena, const document_store_mark *mark,
                               GError **error)
{
    entry found;
    return look_up(store, arena, mark, &found, error) ? found.dc : NULL;
}

dc_record *document_store_recall(db_address store, dc_record *fresh,
                                 const document_store_mark *mark, GError **error)
{
    entry earlier;
    if (!look_up(store, fresh->arena, mark, &earlier, error))
        return NULL;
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

bool document_store_save(db_address store, const dc_record *dc, const document_store_mark *mark,
                         GError **error)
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

bool document_store_remove(db_address store, const char *location, GError **error)
{
    g_autoptr(arena) scratch = arena_new();
    g_autoptr(store_writer) writer = store_writer_open(store, (db_limit){0}, error);
    entry found;
    if (!writer ||
        !find(writer->db, scratch, &(document_store_mark){.location = location}, &found, error) ||
        (found.id && !items_delete(writer, &(item_key){.record = found.id}, NULL, error)))
        return false;
    db_query(writer->db, "DELETE FROM documents WHERE record = ?1", DB_NUMBER(found.id));
    return finish(writer, error);
}

static bool read_nothing(void *context, db *db, GError **error)
{
    (void)context, (void)db, (void)error;
    return true;
}

void document_store_prepare(db_address store)
{
    g_autoptr(GError) absence = NULL;
    if (store_read(store, (db_limit){0}, read_nothing, NULL, &absence) ||
        absence->code != ERROR_GONE)
        return;
    g_autoptr(store_writer) writer = store_writer_open(store, (db_limit){0}, NULL);
    if (writer && store_writer_commit(writer, NULL))
        store_writer_settle(writer, NULL);
}

typedef struct {
    arena *arena;
    GArray *marks;
} mark_list;

static bool list_marks(void *context, db *db, GError **error)
{
    const mark_list *self = context;
    g_array_set_size(self->marks, 0);
    db_start(db, "SELECT location, sha256 FROM documents JOIN records ON id = record ORDER BY id",
             NULL, 0);
    while (db_next(db)) {
        document_store_mark mark = {
            arena_take(self->arena, g_uri_unescape_string(db_text(db, 0), NULL)),
            arena_strdup(self->arena, db_text(db, 1)), NULL};
        g_array_append_val(self->marks, mark);
    }
    return db_finish(db, error);
}

GArray *document_store_list(db_address store, arena *arena, GError **error)
{
    g_autoptr(GArray) marks = g_array_new(false, false, sizeof(document_store_mark));
    return store_read(store, (db_limit){0}, list_marks, &(mark_list){arena, marks}, error)
               ? g_steal_pointer(&marks)
               : NULL;
}
