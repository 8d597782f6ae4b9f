#include "backends/sql/store/writer.h"

#include "backends/sql/store/store.h"
#include "backends/sql/store/vocabulary.h"
#include "cql/sql/for_store.h"
#include "records/filing.h"
#include "records/revision.h"

#include <string.h>

/* The limit keeps a file in which all records have one id from taking quadratic time. */
#define MOST_NAMESAKES 16

#define FIND_NAMESAKES                                                                             \
    "SELECT " STORE_ORIGINAL ", id FROM records WHERE own_id = ?1 ORDER BY id"                     \
    " LIMIT " G_STRINGIFY(MOST_NAMESAKES)

/* A tsvector holds less than 1 MiB. */
enum { MOST_LEXEMES = 512 * 1024 };

struct store_writer {
    db *db;
    char *put_words;
    record_words words;
    vocabulary *vocabulary;
    gint64 last_id;
    /* The present file has given every row after `earlier_rows`, and those in `revisited`. */
    gint64 earlier_rows;
    GHashTable *revisited;
};

static char *write_put_words(bool lists_tokens)
{
    g_autofree char *columns = store_word_columns("");
    GString *sql = g_string_new(NULL);
    g_string_printf(sql, "INSERT INTO words(rowid, %s%s) VALUES (?1", columns,
                    lists_tokens ? ", tokens" : "");
    for (int i = 0; i < FIELD_COUNT + lists_tokens; i++)
        g_string_append_printf(sql, ", ?%d", i + 2);
    return g_string_free(g_string_append_c(sql, ')'), false);
}

store_writer *store_writer_open(const char *url, GError **error)
{
    db *store = store_open_to_write(url, error);
    if (!store)
        return NULL;
    store_writer *self = g_new(store_writer, 1);
    *self = (store_writer){.db = store,
                           .put_words = write_put_words(store_engine_of(store)->lists_tokens),
                           .words = words_new(),
                           .vocabulary = vocabulary_new(),
                           .last_id = db_one_number(store, "SELECT last_id FROM about"),
                           .revisited = g_hash_table_new(NULL, NULL)};
    return self;
}

void store_writer_free(store_writer *writer)
{
    db_close(writer->db);
    g_free(writer->put_words);
    words_free(&writer->words);
    vocabulary_free(writer->vocabulary);
    g_hash_table_unref(writer->revisited);
    g_free(writer);
}

void store_writer_next_file(store_writer *writer)
{
    writer->earlier_rows = writer->last_id;
    g_hash_table_remove_all(writer->revisited);
}

static gint64 digest_of(GBytes *bytes)
{
    g_autofree char *hex = g_compute_checksum_for_bytes(G_CHECKSUM_MD5, bytes);
    hex[15] = '\0';
    return g_ascii_strtoll(hex, NULL, 16);
}

static db_value bytes_of(const record *record)
{
    GBytes *bytes = record->original.bytes;
    return DB_BYTES(g_bytes_get_data(bytes, NULL), g_bytes_get_size(bytes));
}

/* The same bytes under another charset or syntax replace what was misread before. */
static bool find_copy(store_writer *self, record *record, gint64 digest, gint64 *id,
                      store_outcome *outcome, GError **error)
{
    const record_original *original = &record->original;
    db_query(self->db, "SELECT id, charset, format FROM records WHERE digest = ?1 AND data = ?2",
             DB_NUMBER(digest), bytes_of(record));
    if (db_next(self->db)) {
        *id = db_number(self->db, 0);
        bool same =
            (!original->charset || g_strcmp0(db_text(self->db, 1), original->charset) == 0) &&
            (!original->format->syntax ||
             g_strcmp0(db_text(self->db, 2), original->format->name) == 0);
        *outcome = same ? STORED_ALREADY : STORED_OVER;
    }
    return db_finish(self->db, error);
}

static record *read_row(db *db)
{
    record_original original = store_original(db);
    record *stored = record_read(&original, NULL);
    record_original_clear(&original);
    return stored;
}

static store_outcome outcome_beside(db *db, record *incoming, bool *is_likeliest)
{
    static const store_outcome outcomes[] = {[REVISION_NONE] = STORED_BESIDE,
                                             [REVISION_LATER] = STORED_OVER,
                                             [REVISION_EARLIER] = STORED_LATER};
    g_autoptr(record) stored = read_row(db);
    return outcomes[stored ? record_revision(incoming, stored, is_likeliest) : REVISION_NONE];
}

static bool find_earlier_self(store_writer *self, record *record, gint64 *id,
                              store_outcome *outcome, GError **error)
{
    db_query(self->db, FIND_NAMESAKES, DB_TEXT(record_id(record)));
    for (bool is_likeliest = false; !is_likeliest && db_next(self->db);) {
        gint64 candidate = db_number(self->db, STORE_ORIGINAL_COLUMNS);
        bool replaceable = candidate <= self->earlier_rows &&
                           !g_hash_table_contains(self->revisited, GSIZE_TO_POINTER(candidate));
        store_outcome found =
            replaceable ? outcome_beside(self->db, record, &is_likeliest) : STORED_BESIDE;
        if (!*id || is_likeliest) {
            *outcome = found;
            *id = found == STORED_BESIDE ? 0 : candidate;
        }
    }
    return db_finish(self->db, error);
}

static bool put_record(store_writer *self, record *record, gint64 digest, gint64 id, GError **error)
{
    const record_words *words = &self->words;
    db_query(self->db,
             "INSERT INTO records(id, own_id, digest, first_day, last_day, format, charset, data)"
             " VALUES (?1, ?2, ?3, ?4, ?5, ?6, ?7, ?8)",
             DB_NUMBER(id), DB_TEXT(record_id(record)), DB_NUMBER(digest),
             words->has_date ? DB_NUMBER(words->date.first) : DB_TEXT(NULL),
             words->has_date ? DB_NUMBER(words->date.last) : DB_TEXT(NULL),
             DB_TEXT(record->original.format->name), DB_TEXT(record->original.charset),
             bytes_of(record));
    return db_finish(self->db, error);
}

/* A tsvector, as PostgreSQL reads one. Tokens hold only letters and digits. */
static char *list_tokens(const record_words *words)
{
    GString *out = g_string_new(NULL);
    for (cql_field field = 0; field < FIELD_COUNT; field++) {
        for (const char *token = words->fields[field]->str;
             *(token += strspn(token, " " VALUE_EDGE));) {
            size_t length = strcspn(token, " ");
            const char *end = length > LONGEST_LEXEME
                                  ? g_utf8_find_prev_char(token, token + LONGEST_LEXEME + 1)
                                  : token + length;
            g_string_append_printf(out, "'%.*s' ", (int)(end - token), token);
            token += length;
        }
    }
    return g_string_free(out->len > MOST_LEXEMES ? g_string_assign(out, ANY_LEXEME) : out, false);
}

static bool put_words(store_writer *self, gint64 id, GError **error)
{
    g_autofree char *tokens =
        store_engine_of(self->db)->lists_tokens ? list_tokens(&self->words) : NULL;
    db_value values[FIELD_COUNT + 2] = {DB_NUMBER(id), [FIELD_COUNT + 1] = DB_TEXT(tokens)};
    for (cql_field field = 0; field < FIELD_COUNT; field++)
        values[field + 1] = DB_TEXT(self->words.fields[field]->str);
    db_start(self->db, self->put_words, values, G_N_ELEMENTS(values));
    return db_finish(self->db, error);
}

static bool put_filing(store_writer *self, record *record, gint64 id, GError **error)
{
    filing under = filing_of(record);
    db_query(self->db, "INSERT INTO filing VALUES (?1, ?2, ?3, ?4)", DB_NUMBER(id),
             DB_TEXT(under.values[FILE_BY_TITLE]), DB_TEXT(under.values[FILE_BY_CREATOR]),
             DB_TEXT(under.values[FILE_BY_DATE]));
    return db_finish(self->db, error);
}

static bool drop(store_writer *self, gint64 id, GError **error)
{
    static const char *const statements[] = {"DELETE FROM records WHERE id = ?1",
                                             "DELETE FROM filing WHERE id = ?1",
                                             "DELETE FROM words WHERE rowid = ?1"};
    for (size_t i = 0; i < G_N_ELEMENTS(statements); i++) {
        db_query(self->db, statements[i], DB_NUMBER(id));
        if (!db_finish(self->db, error))
            return false;
    }
    return true;
}

static bool apply_deletion(store_writer *self, record *deletion, store_outcome *outcome,
                           GError **error)
{
    gint64 id = 0;
    int namesakes = 0;
    int named = 0;
    db_query(self->db, FIND_NAMESAKES, DB_TEXT(record_id(deletion)));
    for (; db_next(self->db); namesakes++) {
        g_autoptr(record) stored = read_row(self->db);
        if (stored && record_deletes(deletion, stored) && named++ == 0)
            id = db_number(self->db, STORE_ORIGINAL_COLUMNS);
    }
    *outcome = named > 1 || namesakes == MOST_NAMESAKES ? STORED_SEVERAL_TO_DELETE
               : named == 1                             ? STORED_DELETED
                                                        : STORED_NONE_TO_DELETE;
    return db_finish(self->db, error) && (*outcome != STORED_DELETED || drop(self, id, error));
}

bool store_writer_add(store_writer *writer, record *record, store_outcome *outcome, GError **error)
{
    if (record_is_deletion(record))
        return apply_deletion(writer, record, outcome, error);
    gint64 digest = digest_of(record->original.bytes);
    gint64 id = 0;
    *outcome = STORED_NEW;
    if (!find_copy(writer, record, digest, &id, outcome, error) ||
        (!id && !find_earlier_self(writer, record, &id, outcome, error)))
        return false;
    if (id)
        g_hash_table_add(writer->revisited, GSIZE_TO_POINTER(id));
    if (*outcome == STORED_ALREADY || *outcome == STORED_LATER)
        return true;

    id = id ? id : ++writer->last_id;
    words_of(record, &writer->words);
    return (*outcome != STORED_OVER || drop(writer, id, error)) &&
           put_record(writer, record, digest, id, error) && put_words(writer, id, error) &&
           put_filing(writer, record, id, error) &&
           vocabulary_add(writer->vocabulary, writer->db, &writer->words, error);
}

bool store_writer_commit(store_writer *writer, GError **error)
{
    db_query(writer->db, "UPDATE about SET last_id = ?1", DB_NUMBER(writer->last_id));
    return db_finish(writer->db, error) &&
           vocabulary_flush(writer->vocabulary, writer->db, error) &&
           store_engine_of(writer->db)->commit(writer->db, error);
}
