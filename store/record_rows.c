#include "store/record_rows.h"

#include "base/text/text.h"
#include "records/citation/citation.h"
#include "records/formats/formats.h"
#include "records/match/revision.h"
#include "records/ranking/title_match.h"
#include "store/facets.h"
#include "store/handle.h"
#include "store/harvesting.h"
#include "store/packed_record.h"
#include "store/query.h"
#include "store/vocabulary.h"

#include <string.h>

/* ---- Indexing ---- */

struct store_indexer {
    record_words words; /* It is overwritten for each record. */
    vocabulary *vocabulary;
    arena *arena;
    const local_rules *rules;
    const marc_selector *id_field; /* Or NULL. */
};

store_indexer *store_indexer_new(const store *store)
{
    store_indexer *self = g_new(store_indexer, 1);
    *self = (store_indexer){words_new(), vocabulary_new(), arena_new(), store->rules, NULL};
    store_indexer_use_id_field(self, store);
    return self;
}

void store_indexer_use_id_field(store_indexer *indexer, const store *store)
{
    indexer->id_field = marc_selectors_read(indexer->arena, store->id_field);
}

store_indexer *store_own_indexer(const store *store)
{
    return store->indexer;
}

void store_indexer_free(store_indexer *indexer)
{
    words_free(&indexer->words);
    vocabulary_free(indexer->vocabulary);
    arena_free(indexer->arena);
    g_free(indexer);
}

void store_indexer_add_text(store_indexer *indexer, const char *text, const char *language)
{
    vocabulary_add_text(indexer->vocabulary, text, language);
}

bool store_indexer_is_full(const store_indexer *indexer)
{
    return vocabulary_is_full(indexer->vocabulary);
}

bool store_save_vocabulary(store *store, store_indexer *indexer, GError **error)
{
    return vocabulary_flush(indexer->vocabulary, store->db, error);
}

/* It is the first 60 bits of the MD5, which is part of the store's format. */
static gint64 digest_of(GBytes *bytes)
{
    g_autofree char *hex = g_compute_checksum_for_bytes(G_CHECKSUM_MD5, bytes);
    hex[15] = '\0';
    return g_ascii_strtoll(hex, NULL, 16);
}

gint64 original_digest(const record_original *original)
{
    return original->bytes ? digest_of(original->bytes) : 0;
}

gint64 store_digest(const record *record)
{
    return original_digest(&record->original);
}

const char *record_chosen_id(const store_indexer *indexer, record *record)
{
    const char *id = NULL;
    if (record->is_dc || record->original.harvested_id)
        return NULL;
    for (const marc_selector *each = indexer->id_field; each && *each->tag && !id; each++)
        id = marc_first_value(record->other_marc ? record->other_marc : record_marc(record), each);
    return id;
}

/* Gives the 001, or else the number that its library system has put in a field of its own. */
static const char *usual_id(record *record)
{
    const char *id = record_own_id(record);
    return id || record->is_dc
               ? id
               : marc_system_number(record->other_marc ? record->other_marc : record_marc(record));
}

/* A record that comes from the store keeps the id that it has. */
static void set_ids(const store_indexer *indexer, indexed_record *indexed)
{
    record *record = indexed->record;
    const char *chosen = record_chosen_id(indexer, record);
    const char *usual = usual_id(record);
    if (!record->original.source_id && (chosen || usual))
        record->original.source_id = g_ref_string_new(chosen ? chosen : usual);
    indexed->has_chosen_id = chosen || (record->is_dc && record->dc->id);
    const char *number =
        indexed->kind == KIND_HOLDINGS ? marc_related_number(record_marc(record)) : usual;
    indexed->control_number = number && strlen(number) <= STORE_LONGEST_IDENTIFIER ? number : NULL;
}

static const char *genre_set_of(record *record)
{
    static const char *const genre_sets[] = {
        [GENRE_OTHER] = "kind-other",     [GENRE_BOOK] = "kind-book",
        [GENRE_CHAPTER] = "kind-chapter", [GENRE_JOURNAL] = "kind-journal",
        [GENRE_ARTICLE] = "kind-article", [GENRE_THESIS] = "kind-thesis"};
    record_kind kind = record_kind_of(record);
    return kind == KIND_AUTHORITY  ? AUTHORITY_SET
           : kind == KIND_HOLDINGS ? HOLDINGS_SET
                                   : genre_sets[citation_genre_of(record_marc(record))];
}

const indexed_record *store_index_record(store_indexer *indexer, record *record)
{
    record_words *words = &indexer->words;
    words_for_store(record, indexer->rules, words);
    GString *keys = g_string_append(words->fields[FIELD_KEYS], VALUE_EDGE);
    title_append_tokens(keys, words);
    indexed_record *indexed = arena_array(record->arena, indexed_record, 1);
    *indexed = (indexed_record){.record = record,
                                .digest = store_digest(record),
                                .kind = record_kind_of(record),
                                .facets = facets_list(record, keys),
                                .has_date = words->has_date,
                                .date = words->date,
                                .filing = filing_of(record),
                                .genre_set = genre_set_of(record)};
    g_string_append(keys, " " VALUE_EDGE);
    set_ids(indexer, indexed);
    for (cql_field field = 0; field < FIELD_COUNT; field++) {
        const GString *text = words->fields[field];
        indexed->words.texts[field] =
            text->len ? arena_strndup(record->arena, text->str, text->len) : "";
    }
    vocabulary_add(indexer->vocabulary, record, words);
    return indexed;
}

/* ---- Writing ---- */

static bool put_record(store *self, const indexed_record *indexed, gint64 id, GError **error)
{
    record *record = indexed->record;
    key_filter_add(&self->keys, indexed->digest);
    key_filter_add(&self->keys, key_of_id(record_id(record)));
    key_filter_add(&self->keys, key_of_written_id(record_id(record)));
    return db_insert(
        self->db,
        "records(id, own_id, digest, first_day, last_day, format, charset, data, origin, agency)",
        DB_VALUES(DB_NUMBER(id), DB_TEXT(record_id(record)), DB_NUMBER(indexed->digest),
                  indexed->has_date ? DB_NUMBER(indexed->date.first) : DB_TEXT(NULL),
                  indexed->has_date ? DB_NUMBER(indexed->date.last) : DB_TEXT(NULL),
                  DB_TEXT(record->original.format->name), DB_TEXT(record->original.charset),
                  packed_record_make(record->arena, record->original.bytes),
                  DB_TEXT(record->original.harvested_id), DB_TEXT(record_agency(record))),
        error);
}

static bool put_filing(store *self, const filing *filing, gint64 id, GError **error)
{
    return db_insert(self->db, "filing(id, title, creator, date)",
                     DB_VALUES(DB_NUMBER(id), DB_TEXT(filing->values[FILE_BY_TITLE]),
                               DB_TEXT(filing->values[FILE_BY_CREATOR]),
                               DB_TEXT(filing->values[FILE_BY_DATE])),
                     error);
}

static bool put_facets(store *self, const indexed_record *indexed, gint64 id, GError **error)
{
    return db_insert(self->db, "facets(id, list)",
                     DB_VALUES(DB_NUMBER(id), DB_TEXT(indexed->facets)), error);
}

/* Two repositories may both number their records from 1, and name no agency. So a harvested
 * record's agency also has the start of its identifier, as in "oai:repo.example.org". */
static bool put_kind(store *self, const indexed_record *indexed, gint64 id, GError **error)
{
    record *record = indexed->record;
    const char *harvested = record->original.harvested_id ? record->original.harvested_id : "";
    const char *end = strrchr(harvested, ':') ? strrchr(harvested, ':') : harvested;
    const char *agency = arena_printf(record->arena, "%s%.*s", record_agency(record),
                                      (int)(end - harvested), harvested);
    return db_insert(self->db, "kinds(id, kind, control_number, agency)",
                     DB_VALUES(DB_NUMBER(id), DB_NUMBER(indexed->kind),
                               DB_TEXT(indexed->control_number), DB_TEXT(agency)),
                     error);
}

bool record_rows_index(store *store, const indexed_record *indexed, gint64 id, GError **error)
{
    return postings_put(store->postings, id, &indexed->words, indexed->record->original.bytes,
                        error) &&
           put_filing(store, &indexed->filing, id, error) &&
           put_facets(store, indexed, id, error) && put_kind(store, indexed, id, error) &&
           (!store_indexer_is_full(store->indexer) ||
            store_save_vocabulary(store, store->indexer, error));
}

/* PostgreSQL gets the statements as one, which saves round trips. */
static bool delete_plain_rows(db *db, gint64 id, GError **error)
{
    static const char *const tables[] = {"records", "filing", "facets", "kinds"};
    g_autoptr(GString) sql = g_string_new(NULL);
    bool is_sqlite = db_dialect(db) == &sql_sqlite;
    for (size_t i = 0; i < G_N_ELEMENTS(tables); i++) {
        if (!is_sqlite && i + 1 < G_N_ELEMENTS(tables)) {
            g_string_append_printf(sql, "%s d%zu AS (DELETE FROM %s WHERE id = ?1) ",
                                   i ? "," : "WITH", i, tables[i]);
            continue;
        }
        g_string_append_printf(sql, "DELETE FROM %s WHERE id = ?1", tables[i]);
        db_start_for_keys(db, (db_keys){id, id}, sql->str, DB_VALUES(DB_NUMBER(id)));
        if (!db_finish(db, error))
            return false;
        g_string_truncate(sql, 0);
    }
    return true;
}

bool record_rows_delete(store *store, gint64 id, GError **error)
{
    return postings_delete(store->postings, id, error) && delete_plain_rows(store->db, id, error);
}

bool record_rows_put(store *store, const indexed_record *indexed, gint64 *id, GError **error)
{
    if (*id && !record_rows_delete(store, *id, error))
        return false;
    *id = *id ? *id : ++store->last_id;
    return put_record(store, indexed, *id, error) && record_rows_index(store, indexed, *id, error);
}

/* ---- Reading ---- */

/* The positions in ORIGINAL_COLUMNS. */
enum { FORMAT, CHARSET, DATA, IDENTIFIER, OWN_ID, DIGEST };

/* Gives NULL unless they are intact. */
static GBytes *intact_bytes(db *db)
{
    g_autoptr(GBytes) bytes = packed_record_read(db_bytes_value(db, DATA));
    return bytes && db_text(db, FORMAT) && digest_of(bytes) == db_number(db, DIGEST)
               ? g_steal_pointer(&bytes)
               : NULL;
}

bool original_is_intact(db *db)
{
    g_autoptr(GBytes) bytes = intact_bytes(db);
    return bytes;
}

record_original original_in_row(db *db)
{
    GBytes *bytes = intact_bytes(db);
    if (!bytes) {
        db_note_damage(db, "a record's bytes are not those that were stored");
        return (record_original){.format = &format_iso2709, .bytes = g_bytes_new_static("", 0)};
    }
    const record_format *format = format_named(db_text(db, FORMAT));
    const char *charset = g_intern_string(db_text(db, CHARSET));
    /* A harvested record may have been given an id that is not in its bytes. */
    const char *identifier = db_text(db, IDENTIFIER);
    g_autoptr(arena) scratch = identifier ? arena_new() : NULL;
    const char *id = db_text(db, OWN_ID);
    /* If the format's name is unknown, the bytes will fail to parse, as any damaged record does. */
    return (record_original){.format = format ? format : &format_iso2709,
                             .charset = charset,
                             .bytes = bytes,
                             .id = identifier && id &&
                                           g_str_equal(id, text_squeeze(scratch, identifier))
                                       ? g_ref_string_new(identifier)
                                       : NULL,
                             .harvested_id = identifier ? g_ref_string_new(identifier) : NULL,
                             .source_id = id ? g_ref_string_new(id) : NULL};
}

record *record_in_row(db *db, GError **error)
{
    record_original original = original_in_row(db);
    record *found = record_read(&original, error);
    record_original_clear(&original);
    return found;
}
