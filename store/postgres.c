#include "store/store.h"

#include "base/error.h"

#define BYTEWISE " text COLLATE \"C\""

/* A B-tree's entry holds about 2,700 bytes. */
enum { LONGEST_TERM = 2000 };

/* The same tables as in SQLite, and the functions of db/functions.c. `tokens` has no positions,
 * since a tsvector keeps too few of them: it finds candidates, and the text decides. */
static const char schema[] =
    "CREATE TABLE about(identity bigint NOT NULL, last_id bigint NOT NULL, last_change bigint NOT "
    "NULL, format integer NOT "
    "NULL);"
    "INSERT INTO about VALUES (random() * 1e18, 0, 0, %d);"
    "CREATE TABLE records(id bigint PRIMARY KEY, own_id" BYTEWISE ", digest bigint NOT NULL,"
    " first_day integer, last_day integer, format text NOT NULL, charset text, data bytea NOT "
    "NULL, origin text, agency text NOT NULL);"
    "CREATE INDEX ON records USING spgist(own_id);"
    "CREATE INDEX ON records(digest);"
    "CREATE INDEX ON records(first_day, last_day);"
    "CREATE TABLE filing(id bigint PRIMARY KEY, title text, creator text, date text);"
    "CREATE TABLE terms(term" BYTEWISE " PRIMARY KEY, fields integer NOT NULL);"
    "CREATE TABLE headings(term" BYTEWISE
    " PRIMARY KEY, fields integer NOT NULL, display text NOT NULL);"
    "CREATE TABLE words(rowid bigint PRIMARY KEY, %s, tokens tsvector NOT NULL);"
    "CREATE INDEX ON words USING gin(tokens);"
    "CREATE TABLE titles(rowid bigint PRIMARY KEY, tokens tsvector NOT NULL);"
    "CREATE INDEX ON titles USING gin(tokens);"
    "CREATE TABLE members(spec" BYTEWISE ", change bigint, PRIMARY KEY (spec, change));"
    "%s"

    "CREATE FUNCTION admits(value text, comparison text, bound text) RETURNS boolean"
    " LANGUAGE sql IMMUTABLE AS $$ SELECT comparison IS NULL OR position("
    "  CASE WHEN value ~ '^[0-9]+$' AND bound ~ '^[0-9]+$'"
    "  THEN substr('<=>', CAST(sign(CAST(value AS numeric) - CAST(bound AS numeric)) AS integer) + "
    "2, 1)"
    "  WHEN value < bound COLLATE \"C\" THEN '<' WHEN value = bound THEN '=' ELSE '>' END"
    "  IN comparison) > 0 $$;"
    "CREATE FUNCTION is_within(text, text, text, text, text) RETURNS boolean LANGUAGE sql IMMUTABLE"
    " AS $$ SELECT $1 IS NOT NULL AND srugate.admits($1, $2, $3) AND srugate.admits($1, $4, $5) $$;"
    "CREATE FUNCTION has_value(text, text, text, text, text) RETURNS boolean LANGUAGE sql IMMUTABLE"
    " AS $$ SELECT EXISTS (SELECT FROM unnest(string_to_array($1, '" VALUE_EDGE "')) AS value"
    "  WHERE btrim(value) <> '' AND srugate.is_within(btrim(value), $2, $3, $4, $5)) $$;";

static bool read_format(db *db, gint64 *format, GError **error)
{
    return db_one_number(db, "SELECT count(to_regclass('srugate.about'))", format, error) &&
           (*format == 0 || db_one_number(db, "SELECT format FROM srugate.about", format, error));
}

/* A statement's plan is kept, and one made for an empty table would read all of a full one. */
static bool lock(db *db, GError **error)
{
    return db_run(db,
                  "BEGIN ISOLATION LEVEL READ COMMITTED; SET LOCAL search_path = srugate;"
                  " SET LOCAL enable_seqscan = off; SET LOCAL lock_timeout = 5000;"
                  " SELECT pg_advisory_xact_lock(x'53525547'::bigint)",
                  error);
}

static bool create(db *db, GError **error)
{
    if (db_dialect(db) != &sql_postgres)
        return error_fail(error, "a store needs a database whose encoding is UTF8");
    g_autofree char *columns = store_word_columns(BYTEWISE " NOT NULL");
    g_autofree char *publishing = store_publishing_schema("bigint", BYTEWISE);
    g_autofree char *sql = g_strdup_printf(schema, STORE_FORMAT, columns, publishing);
    /* An administrator may have made the schema for a user who could not. */
    gint64 has_schema;
    return db_one_number(db, "SELECT count(to_regnamespace('srugate'))", &has_schema, error) &&
           (has_schema || db_run(db, "CREATE SCHEMA srugate", error)) && db_run(db, sql, error);
}

static void tidy(db *db, bool has_doubled)
{
    (void)has_doubled;
    db_run(db,
           "SET LOCAL search_path = srugate; ANALYZE records, filing, terms, headings, words "
           "(tokens), titles, items, members, commits",
           NULL);
}

static bool claim(db *db, const char *url, guint32 number, int *file, GError **error)
{
    (void)url;
    *file = -1;
    db_query(db, "SELECT 1 WHERE pg_try_advisory_lock(x'53525548'::integer, ?1)",
             DB_NUMBER((gint32)number));
    bool is_free = db_next(db);
    return db_finish(db, error) && (is_free || store_refuse_claim(error));
}

const store_engine store_in_postgres = {
    .read_format = read_format,
    .lock = lock,
    .create = create,
    .tidy = tidy,
    .claim = claim,
    .lists_tokens = true,
    .longest_term = LONGEST_TERM,
    .packed_ids = "string_agg(int8send(id), '')",
    .titles = {"tokens @@ CAST(%s AS tsquery)", " & ", " | ", ":*"},
};
