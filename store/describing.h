/* What a store keeps for the documents that its records describe. */
#pragma once

#include "store/harvesting.h"

/* ---- Described documents ----
 *
 * For a record that describes a document, the store also notes which document that is. The note is
 * never published. */

/* What a description is found by again. Any of the three may be NULL. */
typedef struct {
    const char *location; /* A full path, or a URL. */
    const char *sha256;
    const char *draft; /* It names the form that first saved it, so a person has corrected it. */
} document_key;

typedef struct {
    gint64 record;
    const char *id; /* The record's id; or NULL. */
    document_key key;
} stored_document;

/* Gives an array of stored_document, in the order of their records, and without their drafts.
 * It leaves out crawled documents, unless they have a location that is not crawled. */
GArray *store_list_documents(store *store, arena *arena, GError **error);

/* Gives an array of the stored_document that share any part of the key. Those with the same
 * location or draft come before those that only have the same checksum. */
GArray *store_find_documents(store *store, arena *arena, const document_key *key, GError **error);

/* Set only one of the three ways to select. */
typedef struct {
    gint64 record;
    const char *id; /* As a hit has it. */
    gint64 digest;  /* See store_digest(). */
} store_document_query;

/* If there is none, `found->record` is 0. */
bool store_find_document(store *store, arena *arena, store_document_query query,
                         stored_document *found, GError **error);

/* Saves the description in place of the record with that number, or as a new one for 0, and sets
 * the number. A part of the key that is NULL keeps its earlier value, and so does any draft. */
bool store_put_document(store *store, gint64 *number, record *description, const document_key *key,
                        GError **error);

/* Keeps the description, when another document has taken its document's location. */
bool store_forget_location(store *store, gint64 record, GError **error);

bool store_delete_document(store *store, gint64 record, GError **error);

/* ---- Full text ----
 *
 * A record may have the text of its document beside it. The text is searched, and is never
 * published. It stays when the record is replaced, and goes when the record is deleted. */

/* Saves clean text for a record that store_put_item() or store_put_document() has saved, in place
 * of any that it had. NULL or "" takes its text away. The same text again changes nothing. Call it
 * in the same transaction, so that the record and its text are saved together. */
bool store_put_text(store *store, const store_item_key *key, const char *text, GError **error);

bool store_has_texts(store *store, bool *has_any, GError **error);

/* Gives the record's text, which is "" if it has none. The caller frees it. */
char *store_read_text(store *store, gint64 record, GError **error);

/* ---- The subjects of documents ---- */

typedef struct {
    gint64 record;
    gint64 digest; /* See store_digest(). */
} document_digest;

/* Gives a document_digest for each described or crawled document, in the order of their records. */
GArray *store_list_document_digests(store *store, GError **error);

/* Whether each of its bibliographic records is such a document's. */
bool store_has_only_documents(store *store, bool *has_only, GError **error);

/* Calls `take` for each of those records that can be read. It must not use the store. */
typedef void store_subjects_fn(void *context, gint64 record, const dc_value *subjects);
bool store_read_subjects(store *store, const gint64 *numbers, size_t count, store_subjects_fn *take,
                         void *context, GError **error);
