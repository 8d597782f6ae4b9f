#include "store/store.h"

#include "base/error.h"
#include "base/text/text.h"
#include "records/formats/formats.h"

const store_engine *store_engine_of(const db *db)
{
    return db_dialect(db) == &sql_sqlite ? &store_in_sqlite : &store_in_postgres;
}

const sql_dialect *store_dialect(const char *url)
{
    return db_kind_of(url) == DB_POSTGRES ? &sql_postgres : &sql_sqlite;
}

char *store_word_columns(const char *suffix)
{
    GString *columns = g_string_new(NULL);
    for (cql_field field = 0; field < FIELD_COUNT; field++)
        g_string_append_printf(columns, "%s%s%s", field > 0 ? ", " : "", cql_field_names[field],
                               suffix);
    return g_string_free(columns, false);
}

char *store_publishing_schema(const char *key, const char *text)
{
    return g_strdup_printf(
        "CREATE TABLE items(change %s PRIMARY KEY, name %s NOT NULL UNIQUE, record bigint UNIQUE, "
        "sets text NOT NULL,"
        " harvest bigint, origin %s, run bigint, stamp text, namespace text, harvested bigint);"
        "CREATE UNIQUE INDEX items_by_origin ON items(harvest, origin) WHERE harvest IS NOT NULL;"
        "CREATE TABLE commits(last_change %s PRIMARY KEY, stamp bigint);"
        "CREATE INDEX commits_by_stamp ON commits(stamp, last_change);"
        "CREATE TABLE harvests(id %s PRIMARY KEY, key text NOT NULL, base_url text, selection text,"
        " since bigint, last_success bigint, last_full bigint, last_failure bigint, failure text, "
        "run bigint,"
        " is_running bigint, is_full bigint, is_doubtful bigint, started bigint, part bigint, "
        "received bigint,"
        " kept bigint, token text, filled bigint, is_short bigint, announced bigint);"
        "CREATE TABLE documents(record bigint PRIMARY KEY, place text, location text, sha256 text,"
        " draft text);"
        "CREATE INDEX documents_by_place ON documents(place);"
        "CREATE INDEX documents_by_sha256 ON documents(sha256);"
        "CREATE INDEX documents_by_draft ON documents(draft);",
        key, text, text, key, key);
}

const char *store_label(const char *url)
{
    return db_sqlite_path(url) ? db_sqlite_path(url) : "PostgreSQL";
}

bool store_refuse_claim(GError **error)
{
    g_set_error(error, SRUGATE_ERROR, ERROR_CLAIMED, "another harvest of it is under way");
    return false;
}

static bool check_format(gint64 format, GError **error)
{
    if (format == 0) {
        g_set_error(error, SRUGATE_ERROR, ERROR_GONE,
                    "the store is empty; load or harvest into it, or name a table with table:");
        return false;
    }
    return format == STORE_FORMAT ||
           error_fail(error,
                      "the store has format %" G_GINT64_FORMAT
                      ", and this srugate reads format %d; upgrade srugate",
                      format, STORE_FORMAT);
}

bool store_check(db *db, GError **error)
{
    gint64 format = 0;
    return store_engine_of(db)->read_format(db, &format, error) && check_format(format, error);
}

bool store_read(db_address address, db_limit to_connect,
                bool (*read)(void *context, db *db, GError **error), void *context, GError **error)
{
    enum { MOST_TRIES = 100 };
    address.access = DB_READ_STORE;
    g_autoptr(db) store = db_open(&address, to_connect, error);
    for (int tries = 1; store; tries++) {
        g_autoptr(GError) fault = NULL;
        if (db_begin(store, (db_limit){0}, &fault) && store_check(store, &fault) &&
            read(context, store, &fault))
            return true;
        if (fault->code != ERROR_TRY_AGAIN || tries == MOST_TRIES || !db_end(store)) {
            g_propagate_error(error, g_steal_pointer(&fault));
            break;
        }
    }
    return false;
}

db *store_open_to_write(db_address address, db_limit limit, GError **error)
{
    address.access = DB_WRITE_STORE;
    g_autoptr(db) store = db_open(&address, limit, error);
    if (!store)
        return NULL;
    db_heed(store, limit.cancelled);
    const store_engine *engine = store_engine_of(store);
    gint64 format = 0;
    bool is_ready = engine->lock(store, error) && engine->read_format(store, &format, error) &&
                    (format == 0 ? engine->create(store, error) : check_format(format, error));
    return is_ready ? g_steal_pointer(&store) : NULL;
}

gint64 store_digest_of(const void *bytes, size_t length)
{
    g_autofree char *hex = g_compute_checksum_for_data(G_CHECKSUM_MD5, bytes, length);
    hex[15] = '\0';
    return g_ascii_strtoll(hex, NULL, 16);
}

bool store_original_is_intact(db *db)
{
    size_t length;
    const char *data = db_bytes(db, 2, &length);
    return data && db_text(db, 0) && store_digest_of(data, length) == db_number(db, 5);
}

record_original store_original(db *db)
{
    if (!store_original_is_intact(db)) {
        db_note_damage(db, "a record's bytes are not those that were stored");
        return (record_original){.format = &format_iso2709, .bytes = g_bytes_new_static("", 0)};
    }
    const record_format *format = format_named(db_text(db, 0));
    const char *charset = g_intern_string(db_text(db, 1));
    size_t length;
    const char *data = db_bytes(db, 2, &length);
    /* A harvested record may have been given an id that is not in its bytes. */
    const char *origin = db_text(db, 3);
    g_autoptr(arena) scratch = origin ? arena_new() : NULL;
    const char *id = origin ? db_text(db, 4) : NULL;
    /* Bytes under a name that is not known will fail to read, as any damaged record does. */
    return (record_original){.format = format ? format : &format_iso2709,
                             .charset = charset,
                             .bytes = g_bytes_new(data, length),
                             .id = id && g_str_equal(id, text_squeeze(scratch, origin))
                                       ? g_ref_string_new(origin)
                                       : NULL,
                             .origin = origin ? g_ref_string_new(origin) : NULL};
}

static int ascending(const void *a, const void *b)
{
    return (*(const gint64 *)a > *(const gint64 *)b) - (*(const gint64 *)a < *(const gint64 *)b);
}

GArray *store_list(db *db, sql_writer *sql, const char *select, GError **error)
{
    g_autoptr(GArray) ids = g_array_new(false, false, sizeof(gint64));
    db_start_written(
        db, sql,
        sql_printf(sql, "SELECT %s FROM (%s) AS listed", store_engine_of(db)->packed_ids, select));
    size_t length = 0;
    const char *packed = db_next(db) ? db_bytes(db, 0, &length) : NULL;
    gint64 *all = (gint64 *)g_array_append_vals(ids, packed, length / sizeof *all)->data;
    bool is_in_order = true;
    for (size_t i = 0; i < ids->len; i++) {
        all[i] = GINT64_FROM_BE(all[i]);
        is_in_order &= i == 0 || all[i - 1] < all[i];
    }
    if (!is_in_order)
        g_array_sort(ids, ascending);
    return db_finish(db, error) ? g_steal_pointer(&ids) : NULL;
}

void store_select_among(db *db, const char *select, const gint64 *ids, size_t count)
{
    g_autoptr(GString) sql = g_string_new(select);
    db_value values[STORE_CHUNK];
    count = MIN(count, STORE_CHUNK);
    for (size_t i = 0; i < count; i++) {
        g_string_append_printf(sql, "%s?%zu", i == 0 ? " IN (" : ", ", i + 1);
        values[i] = DB_NUMBER(ids[i]);
    }
    db_start(db, g_string_append_c(sql, ')')->str, values, count);
}
