#include "store/writer.h"

#include "base/text/text.h"
#include "base/timestamp.h"
#include "db/sqlite_store.h"
#include "records/match/revision.h"
#include "store/query.h"
#include "store/store.h"
#include "store/titles.h"

#include <string.h>

/* A tsvector holds less than 1 MiB. */
enum { MOST_LEXEMES = 512 * 1024 };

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

static bool read_counters(store_writer *self, GError **error)
{
    db_start(self->db, "SELECT last_id, last_change FROM about", NULL, 0);
    if (db_next(self->db)) {
        self->last_id = db_number(self->db, 0);
        self->last_change = self->committed_change = db_number(self->db, 1);
    }
    return db_finish(self->db, error);
}

store_writer *store_writer_open(db_address address, db_limit limit, GError **error)
{
    db *store = store_open_to_write(address, limit, error);
    if (!store)
        return NULL;
    g_autoptr(store_writer) self = g_new(store_writer, 1);
    *self = (store_writer){.db = store,
                           .put_words = write_put_words(store_engine_of(store)->lists_tokens),
                           .words = words_new(),
                           .vocabulary = vocabulary_new()};
    if (!read_counters(self, error))
        return NULL;
    self->earlier_ids = self->last_id;
    return g_steal_pointer(&self);
}

void store_writer_free(store_writer *writer)
{
    db_close(writer->db);
    g_free(writer->put_words);
    words_free(&writer->words);
    vocabulary_free(writer->vocabulary);
    g_free(writer);
}

bool store_writer_begin(store_writer *writer, GError **error)
{
    return store_engine_of(writer->db)->lock(writer->db, error) && read_counters(writer, error);
}

/* Dates the earlier commits, which everyone can see by now. Never before one that they follow. */
static bool date_commits(db *db, GError **error)
{
    gint64 latest;
    if (!db_one_number(db, "SELECT max(stamp) FROM commits", &latest, error))
        return false;
    gint64 now = timestamp_now();
    db_query(db, "UPDATE commits SET stamp = ?1 WHERE stamp IS NULL", DB_NUMBER(MAX(now, latest)));
    return db_finish(db, error);
}

static bool note_commit(store_writer *self, GError **error)
{
    db_query(self->db, "UPDATE about SET last_id = ?1, last_change = ?2", DB_NUMBER(self->last_id),
             DB_NUMBER(self->last_change));
    if (!db_finish(self->db, error))
        return false;
    db_query(self->db, "INSERT INTO commits(last_change) VALUES (?1)",
             DB_NUMBER(self->last_change));
    return db_finish(self->db, error);
}

bool store_writer_commit(store_writer *writer, GError **error)
{
    return vocabulary_flush(writer->vocabulary, writer->db, error) &&
           date_commits(writer->db, error) &&
           (writer->last_change == writer->committed_change || note_commit(writer, error)) &&
           db_run(writer->db, "COMMIT", error);
}

bool store_writer_settle(store_writer *writer, GError **error)
{
    const store_engine *engine = store_engine_of(writer->db);
    /* Nothing is lost if this fails. Another writer that has come in between will do it. */
    if (store_writer_begin(writer, NULL) && store_writer_commit(writer, NULL))
        engine->tidy(writer->db, writer->last_id > 2 * writer->earlier_ids);
    return !engine->checkpoint || engine->checkpoint(writer->db, error);
}

bool store_writer_is_replaced(const store_writer *writer)
{
    return store_engine_of(writer->db) == &store_in_sqlite && db_sqlite_is_replaced(writer->db);
}

store_entry store_writer_prepare(store_writer *writer, record *record)
{
    return store_entry_of(record, &writer->words, writer->vocabulary);
}

db_value store_bytes(const record *record)
{
    GBytes *bytes = record->original.bytes;
    return DB_BYTES(g_bytes_get_data(bytes, NULL), g_bytes_get_size(bytes));
}

static bool put_record(store_writer *self, const store_entry *entry, gint64 id, GError **error)
{
    record *record = entry->record;
    db_query(self->db,
             "INSERT INTO records(id, own_id, digest, first_day, last_day, format, charset, data, "
             "origin, agency)"
             " VALUES (?1, ?2, ?3, ?4, ?5, ?6, ?7, ?8, ?9, ?10)",
             DB_NUMBER(id), DB_TEXT(record_id(record)), DB_NUMBER(entry->digest),
             entry->has_date ? DB_NUMBER(entry->date.first) : DB_TEXT(NULL),
             entry->has_date ? DB_NUMBER(entry->date.last) : DB_TEXT(NULL),
             DB_TEXT(record->original.format->name), DB_TEXT(record->original.charset),
             store_bytes(record), DB_TEXT(record->original.origin), DB_TEXT(record_agency(record)));
    return db_finish(self->db, error);
}

/* A tsvector, as PostgreSQL reads one. Tokens hold only letters and digits. */
static char *list_tokens(const store_entry *entry)
{
    GString *out = g_string_new(NULL);
    for (cql_field field = 0; field < FIELD_COUNT; field++) {
        for (const char *token = entry->words[field]; *(token += strspn(token, " " VALUE_EDGE));) {
            size_t length = strcspn(token, " ");
            g_string_append_printf(out, "'%.*s' ", (int)text_cut(token, length, LONGEST_LEXEME),
                                   token);
            token += length;
        }
    }
    return g_string_free(out->len > MOST_LEXEMES ? g_string_assign(out, ANY_LEXEME) : out, false);
}

static bool put_words(store_writer *self, const store_entry *entry, gint64 id, GError **error)
{
    g_autofree char *tokens = store_engine_of(self->db)->lists_tokens ? list_tokens(entry) : NULL;

    db_value values[FIELD_COUNT + 2] = {DB_NUMBER(id), [FIELD_COUNT + 1] = DB_TEXT(tokens)};
    for (cql_field field = 0; field < FIELD_COUNT; field++)
        values[field + 1] = DB_TEXT(sql_stored_words(entry->record->arena, db_dialect(self->db),
                                                     field, entry->words[field]));
    db_start(self->db, self->put_words, values, G_N_ELEMENTS(values));
    return db_finish(self->db, error);
}

static bool put_filing(store_writer *self, const filing *under, gint64 id, GError **error)
{
    db_query(self->db, "INSERT INTO filing VALUES (?1, ?2, ?3, ?4)", DB_NUMBER(id),
             DB_TEXT(under->values[FILE_BY_TITLE]), DB_TEXT(under->values[FILE_BY_CREATOR]),
             DB_TEXT(under->values[FILE_BY_DATE]));
    return db_finish(self->db, error);
}

bool store_writer_drop(store_writer *writer, gint64 id, GError **error)
{
    static const char *const statements[] = {"DELETE FROM records WHERE id = ?1",
                                             "DELETE FROM filing WHERE id = ?1",
                                             "DELETE FROM words WHERE rowid = ?1"};
    for (size_t i = 0; i < G_N_ELEMENTS(statements); i++) {
        db_query(writer->db, statements[i], DB_NUMBER(id));
        if (!db_finish(writer->db, error))
            return false;
    }
    return titles_drop(writer->db, id, error);
}

bool store_writer_put(store_writer *writer, const store_entry *entry, gint64 *id, GError **error)
{
    if (*id && !store_writer_drop(writer, *id, error))
        return false;
    *id = *id ? *id : ++writer->last_id;
    return put_record(writer, entry, *id, error) && put_words(writer, entry, *id, error) &&
           put_filing(writer, &entry->under, *id, error) &&
           titles_put(writer->db, *id, entry->under.values[FILE_BY_TITLE], entry->title_tokens,
                      error) &&
           (!vocabulary_is_full(writer->vocabulary) ||
            vocabulary_flush(writer->vocabulary, writer->db, error));
}
