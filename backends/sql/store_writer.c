#include "backends/sql/store_writer.h"

#include "backends/sql/store.h"
#include "backends/sql/vocabulary.h"
#include "records/filing.h"
#include "records/revision.h"

#include <string.h>

/* The limit keeps a file in which all records have one id from taking quadratic time. */
#define MOST_NAMESAKES 16

typedef enum {
    FIND_COPY,
    FIND_NAMESAKES,
    PUT_RECORD,
    DROP_RECORD,
    DROP_FILING,
    DROP_WORDS,
    PUT_FILING,
    PUT_WORDS,
    STATEMENTS
} statement;

static const char *const statement_texts[PUT_WORDS] = {
    [FIND_COPY] =
        "SELECT id, charset IS ?3, format IS ?4 FROM records WHERE digest = ?1 AND data = ?2",
    [FIND_NAMESAKES] =
        "SELECT " STORE_ORIGINAL
        ", id FROM records WHERE own_id = ?1 ORDER BY id LIMIT " G_STRINGIFY(MOST_NAMESAKES),
    [PUT_RECORD] =
        "REPLACE INTO records(digest, data, charset, id, own_id, format, first_day, last_day)"
        " VALUES (?1, ?2, ?3, ?4, ?5, ?6, ?7, ?8)",
    [DROP_RECORD] = "DELETE FROM records WHERE id = ?1",
    [DROP_FILING] = "DELETE FROM filing WHERE rowid = ?1",
    [DROP_WORDS] = "DELETE FROM words WHERE rowid = ?1",
    [PUT_FILING] = "REPLACE INTO filing VALUES (?1, ?2, ?3, ?4)",
};

struct store_writer {
    sqlite3 *db;
    sqlite3_stmt *statements[STATEMENTS];
    record_words words;
    vocabulary *vocabulary;
    gint64 last_id;
    /* The present file has given every row after `earlier_rows`, and those in `revisited`. */
    gint64 earlier_rows;
    GHashTable *revisited;
};

static bool prepare(store_writer *self, GError **error)
{
    g_autoptr(GString) put_words = g_string_new("INSERT INTO words(rowid");
    for (cql_field field = 0; field < FIELD_COUNT; field++)
        g_string_append_printf(put_words, ", %s", cql_field_names[field]);
    g_string_append(put_words, ") VALUES (?");
    for (cql_field field = 0; field < FIELD_COUNT; field++)
        g_string_append(put_words, ", ?");
    g_string_append(put_words, ")");

    for (statement i = 0; i < STATEMENTS; i++) {
        self->statements[i] =
            store_prepare(self->db, i == PUT_WORDS ? put_words->str : statement_texts[i], error);
        if (!self->statements[i])
            return false;
    }
    return true;
}

store_writer *store_writer_open(const char *path, GError **error)
{
    g_autoptr(store_writer) self = g_new0(store_writer, 1);
    self->words = words_new();
    self->vocabulary = vocabulary_new();
    self->revisited = g_hash_table_new(NULL, NULL);
    self->db = store_open_to_write(path, error);
    if (!self->db || !prepare(self, error))
        return NULL;
    self->last_id = store_number(self->db, "SELECT max(id) FROM records");
    return g_steal_pointer(&self);
}

void store_writer_free(store_writer *writer)
{
    for (statement i = 0; i < STATEMENTS; i++)
        sqlite3_finalize(writer->statements[i]);
    sqlite3_close_v2(writer->db);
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

static bool run(sqlite3_stmt *command, GError **error)
{
    sqlite3_step(command);
    return store_finish(command, error);
}

static gint64 digest_of(GBytes *bytes)
{
    g_autofree char *hex = g_compute_checksum_for_bytes(G_CHECKSUM_MD5, bytes);
    hex[15] = '\0';
    return g_ascii_strtoll(hex, NULL, 16);
}

static sqlite3_stmt *bind_original(sqlite3_stmt *target, const record *record, gint64 digest)
{
    size_t length;
    const void *data = g_bytes_get_data(record->original.bytes, &length);
    sqlite3_bind_int64(target, 1, digest);
    sqlite3_bind_blob64(target, 2, data, length, SQLITE_STATIC);
    sqlite3_bind_text(target, 3, record->original.charset, -1, SQLITE_STATIC);
    return target;
}

/* The same bytes under another charset or syntax replace what was misread before. */
static bool find_copy(store_writer *self, record *record, gint64 digest, gint64 *id,
                      store_outcome *outcome, GError **error)
{
    sqlite3_stmt *copy = bind_original(self->statements[FIND_COPY], record, digest);
    sqlite3_bind_text(copy, 4, record->original.format->name, -1, SQLITE_STATIC);
    if (sqlite3_step(copy) == SQLITE_ROW) {
        *id = sqlite3_column_int64(copy, 0);
        bool same = (sqlite3_column_int(copy, 1) || !record->original.charset) &&
                    (sqlite3_column_int(copy, 2) || !record->original.format->syntax);
        *outcome = same ? STORED_ALREADY : STORED_OVER;
    }
    return store_finish(copy, error);
}

static record *read_row(sqlite3_stmt *row)
{
    record_original original = store_original(row);
    record *stored = record_read(&original, NULL);
    record_original_clear(&original);
    return stored;
}

static store_outcome outcome_beside(sqlite3_stmt *row, record *incoming)
{
    static const store_outcome outcomes[] = {[REVISION_NONE] = STORED_BESIDE,
                                             [REVISION_LATER] = STORED_OVER,
                                             [REVISION_EARLIER] = STORED_LATER};
    g_autoptr(record) stored = read_row(row);
    return outcomes[stored ? record_revision(incoming, stored) : REVISION_NONE];
}

static bool find_earlier_self(store_writer *self, record *record, gint64 *id,
                              store_outcome *outcome, GError **error)
{
    sqlite3_stmt *row = self->statements[FIND_NAMESAKES];
    sqlite3_bind_text(row, 1, record_id(record), -1, SQLITE_STATIC);
    while (!*id && sqlite3_step(row) == SQLITE_ROW) {
        gint64 candidate = sqlite3_column_int64(row, STORE_ORIGINAL_COLUMNS);
        bool replaceable = candidate <= self->earlier_rows &&
                           !g_hash_table_contains(self->revisited, GSIZE_TO_POINTER(candidate));
        *outcome = replaceable ? outcome_beside(row, record) : STORED_BESIDE;
        *id = *outcome == STORED_BESIDE ? 0 : candidate;
    }
    return store_finish(row, error);
}

static bool put_record(store_writer *self, record *record, gint64 digest, gint64 id, GError **error)
{
    sqlite3_stmt *put = self->statements[PUT_RECORD];
    sqlite3_clear_bindings(put);
    bind_original(put, record, digest);
    sqlite3_bind_int64(put, 4, id);
    sqlite3_bind_text(put, 5, record_id(record), -1, SQLITE_STATIC);
    sqlite3_bind_text(put, 6, record->original.format->name, -1, SQLITE_STATIC);
    if (self->words.has_date) {
        sqlite3_bind_int(put, 7, self->words.date.first);
        sqlite3_bind_int(put, 8, self->words.date.last);
    }
    return run(put, error);
}

static bool put_words(store_writer *self, gint64 id, bool replacing, GError **error)
{
    sqlite3_bind_int64(self->statements[DROP_WORDS], 1, id);
    if (replacing && !run(self->statements[DROP_WORDS], error))
        return false;
    sqlite3_stmt *put = self->statements[PUT_WORDS];
    sqlite3_bind_int64(put, 1, id);
    for (cql_field field = 0; field < FIELD_COUNT; field++) {
        const GString *text = self->words.fields[field];
        sqlite3_bind_text(put, 2 + (int)field, text->str, (int)text->len, SQLITE_STATIC);
    }
    return run(put, error);
}

static bool put_filing(store_writer *self, record *record, gint64 id, GError **error)
{
    sqlite3_stmt *put = self->statements[PUT_FILING];
    filing under = filing_of(record);
    sqlite3_bind_int64(put, 1, id);
    for (filing_field field = 0; field < FILING_FIELDS; field++)
        sqlite3_bind_text(put, 2 + (int)field, under.values[field], -1, SQLITE_STATIC);
    return run(put, error);
}

static bool apply_deletion(store_writer *self, record *deletion, store_outcome *outcome,
                           GError **error)
{
    sqlite3_stmt *row = self->statements[FIND_NAMESAKES];
    sqlite3_bind_text(row, 1, record_id(deletion), -1, SQLITE_STATIC);
    gint64 id = 0;
    int namesakes = 0;
    int named = 0;
    for (; sqlite3_step(row) == SQLITE_ROW; namesakes++) {
        g_autoptr(record) stored = read_row(row);
        if (stored && record_deletes(deletion, stored) && named++ == 0)
            id = sqlite3_column_int64(row, STORE_ORIGINAL_COLUMNS);
    }
    *outcome = named > 1 || namesakes == MOST_NAMESAKES ? STORED_SEVERAL_TO_DELETE
               : named == 1                             ? STORED_DELETED
                                                        : STORED_NONE_TO_DELETE;
    bool worked = store_finish(row, error);
    for (statement drop = DROP_RECORD; *outcome == STORED_DELETED && drop <= DROP_WORDS; drop++) {
        sqlite3_bind_int64(self->statements[drop], 1, id);
        worked = worked && run(self->statements[drop], error);
    }
    return worked;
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
    return put_record(writer, record, digest, id, error) &&
           put_words(writer, id, *outcome == STORED_OVER, error) &&
           put_filing(writer, record, id, error) &&
           vocabulary_add(writer->vocabulary, writer->db, &writer->words, error);
}

bool store_writer_commit(store_writer *writer, GError **error)
{
    return vocabulary_flush(writer->vocabulary, writer->db, error) &&
           store_commit(writer->db, error);
}
