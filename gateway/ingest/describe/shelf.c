#include "gateway/ingest/describe/shelf.h"

#include "backends/sql/store/items.h"
#include "backends/sql/store/store.h"
#include "base/text.h"
#include "gateway/ingest/describe/checking.h"
#include "records/formats.h"
#include "records/qualified/forms.h"
#include "records/qualified/terms.h"

#include <string.h>

/* One that was made from the checksum of other bytes names another version. */
static void keep_urns(dc_record *dc, const dc_record *earlier)
{
    const char *md5 = description_identifier(dc, "md5:");
    static const dc_element elements[] = {DC_IDENTIFIER, DC_RELATION};
    for (size_t i = 0; i < G_N_ELEMENTS(elements); i++) {
        for (const dc_value *each = earlier->values[elements[i]]; each; each = each->next) {
            const char *sum = text_find(dc->arena, "^urn:nbn:.*a-([0-9a-f]{32})$", each->text);
            dc_value kept = {.text = arena_strdup(dc->arena, each->text)};
            if (sum || (elements[i] == DC_IDENTIFIER && text_after(each->text, "urn:nbn:")))
                dc_add_value(dc,
                             sum && g_strcmp0(sum, md5) != 0 ? dc_term_find("replaces", &kept.term)
                                                             : DC_IDENTIFIER,
                             kept);
        }
    }
}

static char *key_of(const char *name)
{
    return g_compute_checksum_for_string(G_CHECKSUM_SHA256, name, -1);
}

static bool find_earlier(db *db, const char *name, dc_record *dc, gint64 *id, gint64 *digest,
                         GError **error)
{
    db_query(db,
             "SELECT " STORE_ORIGINAL
             ", id, digest FROM documents JOIN records ON id = record WHERE name = ?1",
             DB_TEXT(name));
    if (db_next(db)) {
        record_original original = store_original(db);
        g_autoptr(record) earlier = record_read(&original, NULL);
        record_original_clear(&original);
        if (earlier)
            keep_urns(dc, record_dc(earlier));
        *id = db_number(db, STORE_ORIGINAL_COLUMNS);
        *digest = db_number(db, STORE_ORIGINAL_COLUMNS + 1);
    }
    return db_finish(db, error);
}

static record *record_of(const dc_record *dc, GError **error)
{
    g_autoptr(GPtrArray) faults = g_ptr_array_new();
    g_autoptr(GString) xml = g_string_new(NULL);
    descriptions_write((dc_record *[]){description_check(dc, faults)}, 1, "dc", false, xml);
    g_autoptr(GBytes) bytes =
        g_bytes_new(xml->str + strlen(XML_DECLARATION), xml->len - strlen(XML_DECLARATION) - 1);
    return record_read(&(record_original){.format = &format_dc, .bytes = bytes}, error);
}

bool shelf_save(db_address store, const dc_record *dc, const shelf_mark *mark, GError **error)
{
    g_autoptr(store_writer) writer = store_writer_open(store, (db_limit){0}, error);
    g_autofree char *name = key_of(mark->name);
    dc_record *sure = dc_without_guesses(dc, false);
    gint64 id = 0;
    gint64 digest = 0;
    g_autoptr(record) made = writer && find_earlier(writer->db, name, sure, &id, &digest, error)
                                 ? record_of(sure, error)
                                 : NULL;
    if (!made || (!(id && digest == store_digest(made)) &&
                  !items_put_loaded(writer, made, store_digest(made), id, error)))
        return false;
    /* A file's name need not be UTF-8. */
    g_autofree char *location =
        mark->location ? g_uri_escape_string(mark->location, "/:", true) : NULL;
    db_query(writer->db,
             "INSERT INTO documents VALUES (?1, ?2, ?3, ?4) ON CONFLICT (name) DO UPDATE SET "
             "record = ?2, sha256 = ?4",
             DB_TEXT(name), DB_NUMBER(id ? id : writer->last_id), DB_TEXT(location),
             DB_TEXT(mark->sha256));
    if (!db_finish(writer->db, error) || !store_writer_commit(writer, error))
        return false;
    store_writer_settle(writer);
    return true;
}

void shelf_recall(db_address store, const char *name, dc_record *dc)
{
    g_autoptr(GError) absence = NULL;
    g_autoptr(db) open = store_open_to_read(store, &absence);
    g_autofree char *key = key_of(name);
    if (open)
        find_earlier(open, key, dc, &(gint64){0}, &(gint64){0}, &absence);
}

void shelf_prepare(db_address store)
{
    g_autoptr(GError) absence = NULL;
    g_autoptr(GError) fault = NULL;
    g_autoptr(db) found = store_open_to_read(store, &absence);
    g_autoptr(store_writer) writer = found ? NULL : store_writer_open(store, (db_limit){0}, &fault);
    if (writer && store_writer_commit(writer, &fault))
        store_writer_settle(writer);
}

GArray *shelf_list(db_address store, arena *arena, GError **error)
{
    g_autoptr(db) open = store_open_to_read(store, error);
    if (!open)
        return NULL;
    g_autoptr(GArray) marks = g_array_new(false, false, sizeof(shelf_mark));
    db_start(
        open,
        "SELECT own_id, location, sha256 FROM documents JOIN records ON id = record ORDER BY id",
        NULL, 0);
    while (db_next(open))
        g_array_append_vals(
            marks,
            &(shelf_mark){arena_strdup(arena, db_text(open, 0)),
                          arena_take(arena, g_uri_unescape_string(db_text(open, 1), NULL)),
                          arena_strdup(arena, db_text(open, 2))},
            1);
    return db_finish(open, error) ? g_steal_pointer(&marks) : NULL;
}
