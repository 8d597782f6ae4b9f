/* Every table and column of a store is defined here, for both engines.
 *
 * Some tables hold what cannot be had again, and are changed by migrations. The others are the
 * index, which is made anew from the records after any migration.
 *
 * To change the format, write a function for each engine, add a row to `migrations`, and describe
 * the result in docs/store.md. Never edit a migration that has been released: a new store is made
 * by running them all, so that it is the same as one that has been upgraded. */
#include "store/schema.h"

#include "base/error.h"
#include "base/io/log.h"
#include "base/text/text.h"
#include "store/engine.h"
#include "store/handle.h"
#include "store/query.h"
#include "store/word_rows.h"

#define INDEX_TABLES                                                                               \
    "filing kinds facets terms headings stems words text_words postings field_lengths"
#define FORMER_INDEX_TABLE "titles"
#define INDEX_VIEW "book_holdings"
#define OTHER_TABLES                                                                               \
    "about records members items commits harvests addresses documents document_addresses"          \
    " texts settings"

bool store_has_table_named(const char *name)
{
    return text_is_one_of(name,
                          OTHER_TABLES " " INDEX_TABLES " " INDEX_VIEW " " FORMER_INDEX_TABLE);
}

/* ---- Format 1 ---- */

#define BYTEWISE " text COLLATE \"C\""

/* These tables are the same in both engines, but for two types: `key` is that of a number that is a
 * table's primary key, and `text` is that of text that sorts by its bytes. */
#define COMMON_TABLES(key, text)                                                                   \
    "CREATE TABLE items(change " key " PRIMARY KEY, name " text " NOT NULL UNIQUE,"                \
    " record bigint UNIQUE, sets text NOT NULL, harvest bigint, origin " text ", run bigint,"      \
    " stamp text, namespace text, harvested bigint);"                                              \
    "CREATE UNIQUE INDEX items_by_origin ON items(harvest, origin) WHERE harvest IS NOT NULL;"     \
    "CREATE TABLE commits(last_change " key " PRIMARY KEY, stamp bigint);"                         \
    "CREATE INDEX commits_by_stamp ON commits(stamp, last_change);"                                \
    "CREATE TABLE harvests(id " key " PRIMARY KEY, key text NOT NULL, base_url text,"              \
    " selection text, since bigint, last_success bigint, last_full bigint, last_failure bigint,"   \
    " failure text, run bigint, is_running bigint, is_full bigint, is_doubtful bigint,"            \
    " started bigint, part bigint, received bigint, kept bigint, token text, filled bigint,"       \
    " is_short bigint, announced bigint);"                                                         \
    "CREATE TABLE documents(record bigint PRIMARY KEY, place text, location text, sha256 text,"    \
    " draft text);"                                                                                \
    "CREATE INDEX documents_by_place ON documents(place);"                                         \
    "CREATE INDEX documents_by_sha256 ON documents(sha256);"                                       \
    "CREATE INDEX documents_by_draft ON documents(draft);"

/* clang-format off */

/* `about` must come first: that puts it on the page where sqlite_stamp.c looks for it. */
static const char sqlite_tables[] =
    "CREATE TABLE about(identity INTEGER NOT NULL, last_id INTEGER NOT NULL,"
    " last_change INTEGER NOT NULL);"
    "INSERT INTO about VALUES (random(), 0, 0);"
    "CREATE TABLE records(id INTEGER PRIMARY KEY, own_id TEXT, digest INTEGER NOT NULL,"
    " first_day INTEGER, last_day INTEGER, format TEXT NOT NULL, charset TEXT, data BLOB NOT NULL,"
    " origin TEXT, agency TEXT NOT NULL);"
    "CREATE INDEX records_by_own_id ON records(own_id);"
    "CREATE INDEX records_by_digest ON records(digest);"
    "CREATE INDEX records_by_date ON records(first_day, last_day);"
    "CREATE TABLE members(spec TEXT, change INTEGER, PRIMARY KEY (spec, change)) WITHOUT ROWID;"
    COMMON_TABLES("INTEGER", "TEXT")
    "PRAGMA application_id = %d;";

static const char postgres_tables[] =
    "CREATE TABLE about(identity bigint NOT NULL, last_id bigint NOT NULL,"
    " last_change bigint NOT NULL, format integer NOT NULL);"
    "INSERT INTO about VALUES (random() * 1e18, 0, 0, 0);"
    "CREATE TABLE records(id bigint PRIMARY KEY, own_id" BYTEWISE ", digest bigint NOT NULL,"
    " first_day integer, last_day integer, format text NOT NULL, charset text, data bytea NOT NULL,"
    " origin text, agency text NOT NULL);"
    "CREATE INDEX ON records USING spgist(own_id);"
    "CREATE INDEX ON records(digest);"
    "CREATE INDEX ON records(first_day, last_day);"
    "CREATE TABLE members(spec" BYTEWISE ", change bigint, PRIMARY KEY (spec, change));"
    COMMON_TABLES("bigint", BYTEWISE);

/* In SQLite, db/sqlite_functions.c provides is_within() and has_value(). */
static const char postgres_functions[] =
    "CREATE FUNCTION admits(value text, comparison text, bound text) RETURNS boolean"
    " LANGUAGE sql IMMUTABLE AS $$ SELECT comparison IS NULL OR position("
    "  CASE WHEN value ~ '^[0-9]+$' AND bound ~ '^[0-9]+$'"
    "  THEN substr('<=>',"
    " CAST(sign(CAST(value AS numeric) - CAST(bound AS numeric)) AS integer) + 2, 1)"
    "  WHEN value < bound COLLATE \"C\" THEN '<' WHEN value = bound THEN '=' ELSE '>' END"
    "  IN comparison) > 0 $$;"
    "CREATE FUNCTION is_within(text, text, text, text, text) RETURNS boolean LANGUAGE sql IMMUTABLE"
    " AS $$ SELECT $1 IS NOT NULL AND srugate.admits($1, $2, $3) AND srugate.admits($1, $4, $5) $$;"
    "CREATE FUNCTION has_value(text, text, text, text, text) RETURNS boolean LANGUAGE sql IMMUTABLE"
    " AS $$ SELECT EXISTS (SELECT FROM unnest(string_to_array($1, '" VALUE_EDGE "')) AS value"
    "  WHERE btrim(value) <> '' AND srugate.is_within(btrim(value), $2, $3, $4, $5)) $$;";

/* clang-format on */

static bool create_in_sqlite(store *store, GError **error)
{
    g_autofree char *tables = g_strdup_printf(sqlite_tables, STORE_APPLICATION_ID);
    return db_run(store->db, tables, error);
}

static bool create_in_postgres(store *store, GError **error)
{
    db *db = store->db;
    if (db_dialect(db) != &sql_postgres)
        return error_fail(error, "a store needs a database whose encoding is UTF8");
    /* An administrator may have made the schema for a user who is not allowed to. */
    gint64 has_schema;
    return db_one_number(db, "SELECT count(to_regnamespace('srugate'))", &has_schema, error) &&
           (has_schema || db_run(db, "CREATE SCHEMA srugate", error)) &&
           db_run(db, postgres_tables, error) && db_run(db, postgres_functions, error);
}

/* ---- Format 2 ---- */

/* A store of format 1 may have these columns already. */
static bool add_harvest_columns(store *store, GError **error)
{
    static const char *const added[] = {"was_restricted", "has_credentials", "lost",
                                        "lost_since",     "has_copies",      "reported_absent",
                                        "reported_left"};
    db_start(store->db, "SELECT * FROM harvests LIMIT 0", NULL, 0);
    db_next(store->db);
    bool is_enabled = false;
    for (size_t i = 0; i < db_column_count(store->db); i++)
        is_enabled |= g_str_equal(db_column_name(store->db, i), added[0]);
    if (!db_finish(store->db, error))
        return false;
    if (is_enabled)
        return true;
    g_autoptr(GString) sql =
        g_string_new("ALTER TABLE items ADD provenance text; ALTER TABLE items ADD root text;"
                     "CREATE INDEX items_by_root ON items(root) WHERE root IS NOT NULL;");
    for (size_t i = 0; i < G_N_ELEMENTS(added); i++)
        g_string_append_printf(sql, "ALTER TABLE harvests ADD %s bigint;", added[i]);
    return db_run(store->db, sql->str, error);
}

static bool add_texts(store *store, GError **error)
{
    return db_run(store->db,
                  store_engine_of(store->db) == &store_in_sqlite
                      ? "CREATE TABLE texts(id INTEGER PRIMARY KEY, text TEXT NOT NULL)"
                      : "CREATE TABLE texts(id bigint PRIMARY KEY, text text NOT NULL)",
                  error);
}

static bool add_addresses(store *store, GError **error)
{
    g_autofree char *sql = g_strdup_printf(
        "CREATE TABLE addresses(harvest bigint NOT NULL, kind bigint NOT NULL, address %s NOT NULL,"
        " run bigint NOT NULL, priority bigint NOT NULL, depth bigint NOT NULL,"
        " redirects bigint NOT NULL, series bigint NOT NULL, checked bigint, status bigint NOT "
        "NULL DEFAULT 0,"
        " is_recorded bigint NOT NULL DEFAULT 0, loss bigint, etag text, modified text,"
        " stamp bigint, robots bigint, digest bigint, links text,"
        " PRIMARY KEY (harvest, kind, address));"
        "CREATE INDEX addresses_queued ON addresses(harvest, priority, address) WHERE priority > 0",
        store_engine_of(store->db) == &store_in_sqlite ? "TEXT" : BYTEWISE);
    return db_run(store->db, sql, error);
}

static bool add_document_addresses(store *store, GError **error)
{
    g_autofree char *sql = g_strdup_printf(
        "ALTER TABLE documents ADD crawl_note text;"
        "CREATE TABLE document_addresses(id %s PRIMARY KEY, harvest bigint NOT NULL,"
        " record bigint NOT NULL, state bigint NOT NULL, since bigint NOT NULL,"
        " address text NOT NULL, length bigint NOT NULL, place text, target text,"
        " subjects text NOT NULL, sha256 text NOT NULL, md5 text NOT NULL, size bigint NOT NULL,"
        " markup_key text, text_key text, title_key text, urns text NOT NULL,"
        " parted_from bigint NOT NULL, is_absorbed bigint NOT NULL,"
        " has_just_parted bigint NOT NULL);"
        "CREATE INDEX document_addresses_just_parted ON document_addresses(parted_from)"
        " WHERE has_just_parted = 1;"
        "CREATE INDEX document_addresses_by_harvest ON document_addresses(harvest, id);"
        "CREATE INDEX document_addresses_by_record"
        " ON document_addresses(record, state, is_absorbed, length, id);"
        "CREATE INDEX document_addresses_by_place ON document_addresses(place);"
        "CREATE INDEX document_addresses_by_target ON document_addresses(target)"
        " WHERE target IS NOT NULL;"
        "CREATE INDEX document_addresses_by_markup ON document_addresses(markup_key, id);"
        "CREATE INDEX document_addresses_by_text ON document_addresses(text_key, id)",
        store_engine_of(store->db) == &store_in_sqlite ? "INTEGER" : "bigint");
    return db_run(store->db, sql, error);
}

static bool add_settings(store *store, GError **error)
{
    return add_harvest_columns(store, error) && add_addresses(store, error) &&
           add_texts(store, error) && add_document_addresses(store, error) &&
           db_run(store->db,
                  "ALTER TABLE harvests ADD compared text;"
                  "CREATE INDEX items_by_harvest ON items(harvest, change)"
                  " WHERE harvest IS NOT NULL AND record IS NOT NULL;"
                  "CREATE TABLE settings(name text PRIMARY KEY, value text NOT NULL)",
                  error);
}

/* PostgreSQL would compress rows of over 2 kB, which takes longer than the rest of storing them. */
#define UNCOMPRESSED "toast_tuple_target = 8160"

/* With `id` in the index, a search for a date reads no record. The index of format 1 has the name
 * that PostgreSQL chose. Every reader begins with `about`, so locking that first rules out a
 * deadlock with one. The wait may be as long as a backup. */
static bool add_settings_in_postgres(store *store, GError **error)
{
    return db_run(store->db, "SET LOCAL lock_timeout = 0; LOCK TABLE about", error) &&
           add_settings(store, error) &&
           db_run(store->db,
                  "ALTER TABLE records SET (" UNCOMPRESSED ");"
                  "DROP INDEX IF EXISTS records_first_day_last_day_idx;"
                  "CREATE INDEX records_first_day_last_day_idx ON records(first_day, last_day)"
                  " INCLUDE (id)",
                  error);
}

/* ---- The index ---- */

/* clang-format off */

/* A holdings record has the control number of its book. Where two books have that number, and only
 * one of them is from the same agency as the holdings record, it belongs to that one. */
#define COMMON_INDEX(key, text) \
    "CREATE TABLE filing(id " key " PRIMARY KEY, title text, creator text, date text);" \
    "CREATE TABLE field_lengths(field " key " PRIMARY KEY, records bigint NOT NULL," \
    " length bigint NOT NULL);" \
    "CREATE TABLE facets(id " key " PRIMARY KEY, list text NOT NULL);" \
    "CREATE TABLE kinds(id " key " PRIMARY KEY, kind integer NOT NULL, control_number " text "," \
    " agency text NOT NULL);" \
    "CREATE INDEX kinds_by_number ON kinds(kind, control_number);" \
    "CREATE VIEW book_holdings AS SELECT b.id AS book, h.id AS holdings" \
    " FROM kinds AS b JOIN kinds AS h ON h.kind = 2 AND h.control_number = b.control_number" \
    " WHERE b.kind = 0 AND (b.agency = h.agency OR NOT EXISTS (SELECT 1 FROM kinds WHERE kind = 0" \
    " AND control_number = h.control_number AND agency = h.agency));"
G_STATIC_ASSERT(KIND_BIBLIOGRAPHIC == 0 && KIND_HOLDINGS == 2);

static const char sqlite_index[] =
    COMMON_INDEX("INTEGER", "TEXT")
    "CREATE TABLE terms(term TEXT PRIMARY KEY, fields INTEGER NOT NULL) WITHOUT ROWID;"
    "CREATE TABLE headings(term TEXT PRIMARY KEY, fields INTEGER NOT NULL, display TEXT NOT NULL)"
    " WITHOUT ROWID;"
    "CREATE TABLE stems(term TEXT PRIMARY KEY, fields INTEGER NOT NULL) WITHOUT ROWID;"
    "CREATE TABLE words(rowid INTEGER PRIMARY KEY, %s, packed BLOB NOT NULL);"
    "CREATE TABLE text_words(id INTEGER PRIMARY KEY, sections BLOB NOT NULL, words TEXT NOT NULL);"
    /* With a rowid, new pieces go to the end of the table, and only its index is changed all over. */
    "CREATE TABLE postings(term TEXT NOT NULL, first INTEGER NOT NULL, list BLOB NOT NULL,"
    " UNIQUE (term, first));";

static const char postgres_index[] =
    COMMON_INDEX("bigint", BYTEWISE)
    "CREATE TABLE terms(term" BYTEWISE " PRIMARY KEY, fields bigint NOT NULL);"
    "CREATE TABLE headings(term" BYTEWISE " PRIMARY KEY, fields bigint NOT NULL,"
    " display text NOT NULL);"
    "CREATE TABLE words(rowid bigint PRIMARY KEY, %s) WITH (" UNCOMPRESSED ");"
    "CREATE TABLE text_words(id bigint PRIMARY KEY, sections bytea NOT NULL, words text NOT NULL);"
    "CREATE TABLE stems(term" BYTEWISE " PRIMARY KEY, fields bigint NOT NULL);"
    "CREATE TABLE postings(term" BYTEWISE ", first bigint, list bytea NOT NULL,"
    " PRIMARY KEY (term, first));";

/* clang-format on */

/* Runs the statement, which lacks a table's name at its end, for each table of the index. */
static bool run_for_index_tables(db *db, const char *statement, GError **error)
{
    g_auto(GStrv) tables = g_strsplit(INDEX_TABLES, " ", -1);
    for (char **table = tables; *table; table++) {
        g_autofree char *sql = g_strconcat(statement, " ", *table, NULL);
        if (!db_run(db, sql, error))
            return false;
    }
    return true;
}

static bool drop_index(db *db, GError **error)
{
    return db_run(db,
                  "DROP VIEW IF EXISTS " INDEX_VIEW "; DROP TABLE IF EXISTS " FORMER_INDEX_TABLE,
                  error) &&
           run_for_index_tables(db, "DROP TABLE IF EXISTS", error);
}

static bool create_index(db *db, const char *tables, const char *column_type, GError **error)
{
    g_autoptr(arena) scratch = arena_new();
    const char *names = join_field_names(scratch, word_row_unpacked_fields(db_dialect(db)),
                                         arena_printf(scratch, "%s, ", column_type));
    const char *columns = arena_printf(scratch, "%s%s", names, column_type);
    return drop_index(db, error) && db_run(db, arena_printf(scratch, tables, columns), error);
}

/* The tables that a migration or a rebuild has made get the owner of `records`, and what has been
 * granted on it. So whoever could search or load before still can. The view is read with its
 * owner's rights. */
static bool copy_privileges(db *db, GError **error)
{
    db_start(
        db,
        "SELECT string_agg(statement, ';') FROM pg_class AS model,"
        " unnest(string_to_array('document_addresses texts settings addresses " INDEX_TABLES
        " " INDEX_VIEW "', ' ')) AS name,"
        " LATERAL (SELECT format('ALTER TABLE %I OWNER TO %s', name, CAST(relowner AS regrole))"
        "  UNION ALL SELECT format('GRANT %s ON %I TO %s %s', privilege_type, name,"
        "   CASE grantee WHEN 0 THEN 'PUBLIC' ELSE CAST(CAST(grantee AS regrole) AS text) END,"
        "   CASE WHEN is_grantable THEN 'WITH GRANT OPTION' END)"
        "  FROM aclexplode(relacl) WHERE grantee <> relowner) AS statements(statement)"
        " WHERE model.oid = CAST('records' AS regclass)",
        NULL, 0);
    g_autofree char *script = db_next(db) ? g_strdup(db_text(db, 0)) : NULL;
    return db_finish(db, error) && db_run(db, script, error);
}

/* Tables that are there are kept, and their rows deleted. After DROP or TRUNCATE, searches would
 * wait for the whole rebuild, and then see an empty index, because they began before it. */
static bool empty_index_in_postgres(db *db, GError **error)
{
    gint64 missing;
    if (!db_one_number(db,
                       "SELECT count(*) FROM unnest(string_to_array('" INDEX_TABLES " " INDEX_VIEW
                       "', ' ')) AS name WHERE to_regclass(name) IS NULL",
                       &missing, error))
        return false;
    if (missing == 0)
        return run_for_index_tables(db, "DELETE FROM", error);
    return create_index(db, postgres_index, BYTEWISE " NOT NULL", error) &&
           copy_privileges(db, error);
}

bool schema_recreate_index(store *store, GError **error)
{
    return store_engine_of(store->db) == &store_in_sqlite
               ? create_index(store->db, sqlite_index, " TEXT NOT NULL", error)
               : empty_index_in_postgres(store->db, error);
}

/* ---- Migrations ---- */

/* A migration is called in a transaction that writes, and leaves one open. The store gets its new
 * format number in that transaction, so a process that is killed leaves the earlier number, and the
 * next writer calls the migration again. */
typedef bool migration_fn(store *store, GError **error);

/* Row N takes a store from format N to format N + 1. Format 0 is a database without a store. */
static const struct {
    migration_fn *in_sqlite;
    migration_fn *in_postgres;
} migrations[] = {
    [0] = {create_in_sqlite, create_in_postgres},
    [1] = {add_settings, add_settings_in_postgres},
};

enum { CURRENT_FORMAT = G_N_ELEMENTS(migrations) };

bool schema_knows_format(gint64 format)
{
    return format >= 1 && format <= CURRENT_FORMAT;
}

bool schema_require_known(gint64 format, GError **error)
{
    if (format == 0) {
        g_set_error(error, SRUGATE_ERROR, ERROR_GONE,
                    "the store is empty; load or harvest into it, or name a table with table:");
        return false;
    }
    return schema_knows_format(format) ||
           error_fail(error,
                      "the store has format %" G_GINT64_FORMAT
                      ", and this srugate reads formats up to %d; upgrade srugate",
                      format, CURRENT_FORMAT);
}

bool schema_check_known(store *store, GError **error)
{
    gint64 format = 0;
    return store_engine_of(store->db)->read_format(store->db, &format, error) &&
           schema_require_known(format, error);
}

bool store_check_format(store *store, GError **error)
{
    gint64 format = 0;
    if (!store_engine_of(store->db)->read_format(store->db, &format, error) ||
        !schema_require_known(format, error))
        return false;
    if (format != CURRENT_FORMAT)
        g_set_error(error, SRUGATE_ERROR, ERROR_OLD_FORMAT,
                    "the store has format %" G_GINT64_FORMAT
                    ", which must be upgraded to format %d; run \"srugate reindex\" on it, as a "
                    "user who may write to it",
                    format, CURRENT_FORMAT);
    return format == CURRENT_FORMAT;
}

bool schema_migrate(store *store, bool *has_migrated, GError **error)
{
    const store_engine *engine = store_engine_of(store->db);
    gint64 format = 0;
    if (!engine->read_format(store->db, &format, error))
        return false;
    *has_migrated = format != CURRENT_FORMAT;
    if (*has_migrated && schema_knows_format(format))
        log_line("%s: upgrading the store from format %" G_GINT64_FORMAT " to format %d",
                 store->label, format, CURRENT_FORMAT);
    for (; format >= 0 && format < CURRENT_FORMAT; format++) {
        migration_fn *migrate = engine == &store_in_sqlite ? migrations[format].in_sqlite
                                                           : migrations[format].in_postgres;
        if (!migrate(store, error) || !engine->write_format(store->db, format + 1, error))
            return false;
    }
    return schema_require_known(format, error) &&
           (!*has_migrated || engine == &store_in_sqlite || drop_index(store->db, error));
}
