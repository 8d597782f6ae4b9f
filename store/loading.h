/* Loading records from files into a store. A load never touches a record that was harvested. */
#pragma once

#include "store/store.h"

/* What has become of a record that was loaded or harvested. */
typedef enum {
    STORED_NEW,
    STORED_SAME_ID,   /* It is new, though a different record has its id. */
    STORED_REPLACED,  /* It has taken the place of an earlier version. */
    STORED_UNCHANGED, /* The store had it already, byte for byte. */
    STORED_OUTDATED,  /* The store has a later version, which stays. */
    /* The remaining outcomes are those of a record that asks for a deletion. */
    STORED_DELETED,
    STORED_NONE_TO_DELETE,
    STORED_SEVERAL_TO_DELETE, /* It fits several records, so none is deleted. */
    STORE_OUTCOMES,
} store_outcome;

/* An indexer works out a record's index words without the database, so that one thread can do that
 * while another writes. It also collects their stems and the headings. */
typedef struct store_indexer store_indexer;
typedef struct indexed_record indexed_record;

store_indexer *store_indexer_new(const store *store);
void store_indexer_free(store_indexer *indexer);

/* The writer's own indexer, whose words are saved with each commit. */
store_indexer *store_own_indexer(const store *store);

/* The result is in the record's arena. */
const indexed_record *store_index_record(store_indexer *indexer, record *record);

/* Whether it has collected so many words that they should be saved now. */
bool store_indexer_is_full(const store_indexer *indexer);

/* Saves the collected words. Every indexer's must be saved before its records are committed. */
bool store_save_vocabulary(store *store, store_indexer *indexer, GError **error);

typedef struct {
    /* The field that has the records' ids, such as "999c"; or NULL. Records with the same id are
     * then versions of one record. The store takes its ids from that field in later loads too. */
    const char *id_field;
    const char *id_option; /* What the user gave to --id, which may be a column of a table. */
    bool replaces;         /* The files are to be all of the store's loaded records. */
} store_load_options;

/* One load, of any number of files, in the store's current transaction. Make it before any indexer.
 */
typedef struct store_loader store_loader;
store_loader *store_loader_new(store *store, store_load_options options, GError **error);
void store_loader_free(store_loader *loader);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(store_loader, store_loader_free)

/* Gives the `id_option` of this load, or else of the last one that had any; or NULL. */
const char *store_loader_id_option(const store_loader *loader);

/* Call it before each file's first record. Two records with one id are usually versions of one
 * record if they come from different files, and usually different records if from one file. */
void store_begin_file(store_loader *loader);

/* Adds, replaces or deletes a record, as the one given calls for. */
bool store_load(store_loader *loader, const indexed_record *indexed, store_outcome *outcome,
                GError **error);

/* Most of a nightly export is unchanged, and need not be parsed. store_may_have() says, on any
 * thread, whether a load that replaces must call store_load_unread(), in the same order. If that
 * does not find the record unchanged, it must be loaded as usual. */
bool store_may_have(const store_loader *loader, const record_original *original, gint64 *digest);
bool store_load_unread(store_loader *loader, const record_original *original, gint64 digest,
                       bool *is_unchanged, GError **error);

/* Deletes the loaded record that has this id, unless several have it. */
bool store_delete_id(store_loader *loader, record_kind kind, const char *id, store_outcome *outcome,
                     GError **error);

typedef struct {
    /* If the load replaces: how many loaded records of each kind there were, and will be. */
    size_t before[RECORD_KINDS];
    size_t after[RECORD_KINDS];
    size_t without_id_field; /* How many records have lacked the field that was named. */
} store_load_balance;

store_load_balance store_loader_balance(const store_loader *loader);

/* Ends a load that replaces. It deletes the loaded records that the files have not had, and adds
 * their number to `*deleted`. Described documents stay. */
bool store_withdraw_unlisted(store_loader *loader, size_t *deleted, GError **error);

/* Counts the holdings records whose book the store lacks. */
bool store_count_stray_holdings(store *store, gint64 *count, GError **error);

/* Whether a store that is being written has had no record, not even in this transaction. */
bool store_is_unused(const store *store);

/* Removes the blank file that SQLite leaves when a new store is closed without a commit. */
void store_remove_if_blank(const char *url);
