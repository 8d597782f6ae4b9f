/* Changing the index that postings.h describes. */
#include "store/posting_pieces.h"
#include "store/postings.h"
#include "store/term_rows.h"

enum { MAX_MEMORY = 80 * 1024 * 1024 };

struct postings_writer {
    db *db;
    bool has_begun;    /* The transaction has made a change, so `last_saved` is set. */
    gint64 last_saved; /* No stored piece has a later row. */
    gint64 last_noted;
    noted_postings *noted;
    /* What is to be added to `field_lengths`. */
    gint64 records[FIELD_TEXT + 1];
    gint64 lengths[FIELD_TEXT + 1];
};

postings_writer *postings_writer_new(db *db)
{
    postings_writer *self = g_new(postings_writer, 1);
    *self = (postings_writer){.db = db, .noted = noted_postings_new()};
    return self;
}

void postings_writer_free(postings_writer *writer)
{
    noted_postings_free(writer->noted);
    g_free(writer);
}

/* ---- Noting changes ---- */

static bool is_full(const postings_writer *self)
{
    return noted_postings_memory(self->noted) >= MAX_MEMORY;
}

/* There is a text for each field from `first` up to `end`. */
static void note_fields(postings_writer *self, row_change change, gint64 row,
                        const char *const *texts, cql_field first, cql_field end)
{
    word_reader fields[FIELD_COUNT];
    size_t count = 0;
    gint64 sign = change == ROW_ADDED ? 1 : -1;
    for (cql_field field = first; field < end; field++) {
        if (!*texts[field - first])
            continue;
        word_reader words = fields[count++] = word_reader_new(texts[field - first], field);
        if (field < (cql_field)RANKED_FIELDS || field == FIELD_TEXT) {
            self->records[field] += sign;
            self->lengths[field] += sign * field_length(words.place.extent);
        }
    }
    self->last_noted = MAX(self->last_noted, row);
    noted_postings_add(self->noted, change, row, fields, count);
}

static void note_record(postings_writer *self, row_change change, gint64 row, const word_row *words)
{
    note_fields(self, change, row, words->texts, 0, FIELD_COUNT);
}

static void note_text(postings_writer *self, row_change change, gint64 row, const char *words)
{
    note_fields(self, change, row, &words, FIELD_TEXT, FIELD_TEXT + 1);
}

/* ---- Saving ---- */

static bool save_terms(db *db, const GPtrArray *terms, GError **error)
{
    g_auto(term_rows) rows = {.db = db, .table = "terms"};
    for (guint i = 0; i < terms->len; i++) {
        noted_terms_prefetch(terms, i);
        cql_fields fields = noted_term_fields(terms->pdata[i]);
        if (fields && !term_rows_add(&rows, noted_term_word(terms->pdata[i]), fields, NULL, error))
            return false;
    }
    return term_rows_finish(&rows, error);
}

/* A writer that has noted much has enough postings for pieces of their own. */
static bool save_postings(postings_writer *self, GError **error)
{
    bool has_few = noted_postings_memory(self->noted) < MAX_MEMORY / 4;
    piece_options options = {self->db, self->last_saved, self->last_saved > 0 && has_few};
    for (term_list list = 0; list < TERM_LISTS; list++) {
        g_autoptr(GPtrArray) terms = noted_postings_terms(self->noted, list);
        if (!posting_pieces_save(options, list, terms, error) ||
            !save_terms(self->db, terms, error))
            return false;
    }
    noted_postings_free(self->noted);
    self->noted = noted_postings_new();
    self->last_saved = MAX(self->last_saved, self->last_noted);
    return true;
}

static bool save_lengths(postings_writer *self, GError **error)
{
    for (size_t field = 0; field < G_N_ELEMENTS(self->records); field++) {
        if (self->records[field] == 0 && self->lengths[field] == 0)
            continue;
        db_query(self->db,
                 "INSERT INTO field_lengths AS t VALUES (?1, ?2, ?3) ON CONFLICT (field) DO UPDATE"
                 " SET records = t.records + excluded.records, length = t.length + excluded.length",
                 DB_NUMBER(field), DB_NUMBER(self->records[field]),
                 DB_NUMBER(self->lengths[field]));
        self->records[field] = self->lengths[field] = 0;
        if (!db_finish(self->db, error))
            return false;
    }
    return true;
}

bool postings_finish(postings_writer *writer, GError **error)
{
    writer->has_begun = false;
    return save_postings(writer, error) && save_lengths(writer, error);
}

/* ---- Changing a record's words ---- */

static bool begin_change(postings_writer *self, GError **error)
{
    if (!self->has_begun &&
        !db_one_number(self->db, "SELECT max(rowid) FROM words", &self->last_saved, error))
        return false;
    self->has_begun = true;
    return !is_full(self) || save_postings(self, error);
}

bool postings_put(postings_writer *writer, gint64 row, const word_row *words, GBytes *original,
                  GError **error)
{
    if (!begin_change(writer, error))
        return false;
    note_record(writer, ROW_ADDED, row, words);
    return word_row_insert(writer->db, row, words, original, error);
}

bool postings_delete(postings_writer *writer, gint64 row, GError **error)
{
    if (!begin_change(writer, error))
        return false;
    db *db = writer->db;
    g_autofree char *sql =
        g_strconcat("DELETE FROM words WHERE rowid = ?1 RETURNING ", word_row_columns(db), NULL);
    db_start_for_keys(db, (db_keys){row, row}, sql, DB_VALUES(DB_NUMBER(row)));
    while (db_next(db)) {
        g_autoptr(arena) scratch = arena_new();
        word_row words = word_row_read(db, scratch);
        note_record(writer, ROW_REMOVED, row, &words);
    }
    return db_finish(db, error);
}

bool postings_put_text(postings_writer *writer, gint64 row, const char *words, db_value sections,
                       GError **error)
{
    if (!begin_change(writer, error))
        return false;
    note_text(writer, ROW_ADDED, row, words);
    return db_insert(writer->db, "text_words(id, sections, words)",
                     DB_VALUES(DB_NUMBER(row), sections, DB_TEXT(words)), error);
}

bool postings_delete_text(postings_writer *writer, gint64 row, GError **error)
{
    if (!begin_change(writer, error))
        return false;
    db *db = writer->db;
    db_start_for_keys(db, (db_keys){row, row},
                      "DELETE FROM text_words WHERE id = ?1 RETURNING words",
                      DB_VALUES(DB_NUMBER(row)));
    while (db_next(db))
        note_text(writer, ROW_REMOVED, row, db_text(db, 0));
    return db_finish(db, error);
}
