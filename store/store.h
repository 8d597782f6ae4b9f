/* A store is srugate's own database of records, in SQLite or PostgreSQL. This header is the only
 * way to it: no other folder knows its tables. docs/store.md describes the format.
 *
 * A store keeps two things for each work. The record has the bytes and the index, is known by its
 * number, and goes when it is deleted. The item is what OAI-PMH publishes: it has a name for good,
 * and stays as a notice of the deletion.
 *
 * Every call blocks, and a handle is for one thread at a time. A function that can fail returns
 * false or NULL. One that takes an arena puts the texts of its result there; the caller frees any
 * array. Callbacks are called at once, before the function returns. Times are seconds since 1970.
 */
#pragma once

#include "cql/keywords.h"
#include "cql/parser.h"
#include "cql/sql/condition.h"
#include "db/pool.h"
#include "records/facets.h"
#include "records/formats/record_stream.h"
#include "records/ranking/statistics.h"
#include "records/sorting.h"

typedef struct store store;

/* ---- Opening and transactions ----
 *
 * These functions ignore the `access` of an address. */

/* The handle lasts until it returns. It may be called again, in a new transaction, if a writer has
 * come in between. It must not wait for anybody, since the end of a load may be waiting for it. */
typedef bool store_read_fn(void *context, store *store, GError **error);

/* Connects, and calls `read`, unless that is NULL, in a transaction that only reads. The store may
 * be of an earlier format, so `read` must call store_check_format() before it uses the index or the
 * settings. */
bool store_read(db_address address, db_limit to_connect, db_limit to_read, store_read_fn *read,
                void *context, GError **error);

/* Makes a pool of connections for store_read_pooled(). It connects only when it is used. */
db_pool *store_pool_new(db_address address);

/* Calls `read` in a transaction on one of the pool's connections. It leaves store_check_format() to
 * `read`, which can skip that when it only goes on with an earlier search. */
bool store_read_pooled(db_pool *pool, db_limit limit, store_read_fn *read, void *context,
                       GError **error);

/* Fails unless the store has the current format: with ERROR_GONE if there is no store yet, and with
 * ERROR_OLD_FORMAT if opening it to write would upgrade it. */
bool store_check_format(store *store, GError **error);

/* Opens a store for writing, and begins the first transaction, in which it is created or migrated
 * if need be. If `indexes` is neither NULL nor what the store has, it is indexed anew with those.
 * A writer goes like this, and after any failure can only close the store:
 *
 *     store_open(), changes, store_commit(),
 *     store_begin(), more changes, store_commit(),
 *     store_finish(), store_close() */
store *store_open(db_address address, const local_indexes *indexes, db_limit limit, GError **error);
bool store_begin(store *store, GError **error);
bool store_commit(store *store, GError **error);

/* For a writer that runs for long and commits often. From its next transaction on, SQLite keeps a
 * quarter of the usual number of pages in memory. */
void store_use_small_cache(store *store);

/* Dates the last commit, tidies the index, and brings everything into the store's own file. Report
 * success to the user only if this succeeds. */
bool store_finish(store *store, GError **error);

/* Opens the store to write, and finishes. With `always`, it rebuilds the index in any case. */
bool store_reindex(db_address address, const local_indexes *indexes, bool always, GError **error);

/* Undoes whatever has not been committed. */
void store_close(store *store);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(store, store_close)

/* Whether another file has taken the open store's place. This may be asked after a failure. */
bool store_is_replaced(const store *store);

/* A random number, given at creation, that tells a store from one that is later put in its place.
 */
bool store_identity(store *store, gint64 *identity, GError **error);

/* A number that is different after any change to the records. It also tells apart two copies of one
 * store, which have the same identity, once each has had changes of its own. */
bool store_version(store *store, gint64 *version, GError **error);

/* Whether the store has ever had a record or a successful harvest. */
bool store_was_filled(store *store, bool *was_filled, GError **error);

bool store_has_kind(store *store, record_kind kind, bool *has_any, GError **error);

/* The indexes that it was last built with. */
const local_indexes *store_local_indexes(store *store, arena *arena, GError **error);

/* What to call a store in a message, since its address may hold a password. */
const char *store_label(const char *url);

/* Whether a database that was opened as somebody else's turns out to hold a store. */
bool store_is_in(db *external);

/* Whether a store has an SQL table of that name, which is given without a schema. */
bool store_has_table_named(const char *name);

/* Whoever keeps tables of their own in an SQLite file that may also be a store puts this in the
 * address, so that the store's write-ahead log is treated as the store itself would. */
extern const struct sqlite_application store_application;

/* ---- Searching and scanning ----
 *
 * Hits are a GArray of record numbers, as gint64. */

/* Gives the hits in ascending order. The condition must have been made in the scope for that kind.
 */
GArray *store_search(store *store, record_kind kind, const condition *condition, GError **error);

/* Does the same for a source whose own map says which copies are on the shelf. */
GArray *store_search_with_map(store *store, record_kind kind, const condition *condition,
                              const holding_rule *map, GError **error);

/* Whether the condition looks in the full text, and some record has one. */
bool store_searches_texts(store *store, const condition *condition, bool *does, GError **error);

/* Gives the books that would be hits if no record had a full text. */
GArray *store_search_metadata(store *store, const condition *condition, const holding_rule *map,
                              GError **error);

/* Sorts the hits, and removes those that the order leaves out. If the order cannot be applied, it
 * sets `*problem` and still succeeds. */
bool store_sort(store *store, const sort_order *order, GArray *hits, diag **problem,
                GError **error);

/* Adds the forms that the store's own words give to those of a query's words. */
bool store_add_forms(store *store, word_forms *forms, GError **error);

/* Gives the words in those fields that are within typos_allowed() of a folded word. A record may no
 * longer have one of them. A typo in the first `sure_letters`, which are 1 or 2, is found only if
 * it is the word's only typo. `take` must not use the store. */
typedef void store_similar_fn(void *context, const char *term, size_t typos);
bool store_find_similar(store *store, const char *word, cql_fields fields, size_t sure_letters,
                        store_similar_fn *take, void *context, GError **error);

/* A correction with which a query has hits. See cql/correction.h. */
typedef struct {
    const char *correction; /* Its new words are spelt as one of the hits spells them. */
    const char *folded;     /* The same with those words folded, as any store would give it. */
    size_t words;           /* See word_group_weight(). */
    size_t hits;
    size_t in_headings;  /* The hits with all the words in their titles, names or subjects. */
    size_t whole_titles; /* The hits that have the corrected query as their title. */
} store_correction;

typedef struct {
    GArray *corrections;        /* Its items are store_corrections. */
    GHashTable *known;          /* The query's suspects that some record has. */
    GHashTable *found_together; /* Those that a record has with all the other words. */
    arena *arena;
} store_corrections;

/* Looks for corrections of a query that has no hits. It changes no count in the query, so several
 * threads may share that. */
store_corrections *store_find_corrections(store *store, const cql_query *query,
                                          const cql_options *options, GError **error);
void store_corrections_free(store_corrections *found);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(store_corrections, store_corrections_free)

/* Ranks hits, and gives the statistics of the whole store. `*ranked` counts the hits that have
 * their final positions, and starts at 0. The first call puts the best few hundred first, and the
 * second ranks all the rest. `by_metadata` is what store_search_metadata() has given, or NULL if no
 * full text has been searched. */
bool store_rank(store *store, record_kind kind, const query_keywords *wanted, GArray *hits,
                const GArray *by_metadata, size_t *ranked, term_statistics *statistics,
                GError **error);

/* Its `original` is empty if the record has been deleted. */
typedef struct {
    record_original original;
    GArray *holdings; /* All its copies, if holdings records give it any; or NULL. */
} store_hit;

/* Reads up to STORE_FETCH_LIMIT records into `hits`, which must be zeroed. The caller owns what
 * they hold, even after a failure. Each record's `source_id` finds it first. `map`
 * says where the copies are, and may be NULL. */
enum { STORE_FETCH_LIMIT = 500 };
bool store_fetch(store *store, const gint64 *numbers, size_t count, const holding_rule *map,
                 store_hit *hits, GError **error);

/* Gives a `text_match` to each of the fetched hits that has a keyword in its full text. */
bool store_match_texts(store *store, const query_keywords *wanted, const GArray *by_metadata,
                       const gint64 *numbers, size_t count, store_hit *hits, GError **error);

/* Gives a `source_id` without the number that the store has added to make it unique, as in
 * "17;204"; or NULL if the record has no id of its own. */
const char *store_plain_id(arena *arena, const char *id);

/* Gives one record's original bytes, which are empty if it has been deleted. */
GBytes *store_read_bytes(store *store, gint64 number, GError **error);

/* Counts all the hits. A value is spelled as most of them spell it. `on_growth` is told of each
 * further amount of memory that the counts take. Books on the shelf are not counted if there is a
 * map of holdings, or the store has holdings records. */
typedef void store_growth_fn(void *context, size_t bytes);
facet_counts *store_count_facets(store *store, const GArray *hits, facet_selection wanted,
                                 const holding_rule *map, store_growth_fn *on_growth, void *context,
                                 GError **error);

/* Which list of terms to scan, and from where. */
typedef struct store_scan store_scan;

/* Needs no database. Gives NULL and a diagnostic for an index that has no list of terms. */
const store_scan *store_scan_new(arena *arena, const cql_query *query, condition_scope scope,
                                 diag **problem);

/* Gives the same scan for authority records; or NULL if they have no such index. */
const store_scan *store_scan_for_authorities(arena *arena, const store_scan *of_books);

typedef void store_term_fn(void *context, const char *term, gint64 records);

/* Gives up to `before` terms that precede the starting point, and up to `after` terms from that
 * point on, in their order. */
bool store_scan_terms(store *store, const store_scan *scan, size_t before, size_t after,
                      store_term_fn *take, void *context, GError **error);

/* These give the SQL for people to read, without connecting. The caller frees it. */
char *store_show_search(const char *url, record_kind kind, const condition *condition);
char *store_show_scan(const store_scan *scan);

/* ---- Loading ----
 *
 * A load never touches a record that was harvested. */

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
 * while another writes. It also collects the words, for the lists that scans use. */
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

/* ---- Harvesting: the state of each harvest ----
 *
 * An origin is a repository, feed or table that the store is filled from. A run is one pass over
 * its records, and may outlast several processes. An origin's list has one part for each set. */

/* It is saved with each page. The fields are named after the columns of `harvests`, where flags are
 * numbers too. A time of 0 means never, and any text but the key may be NULL. */
typedef struct {
    gint64 id;             /* It is 0 until the state has been saved. */
    const char *key;       /* See harvest_settings. */
    const char *base_url;  /* The address that is published as the records' provenance. */
    const char *selection; /* The format and the sets that were asked for. */
    gint64 since;          /* Every change before this time, by the origin's clock, is stored. */
    gint64 last_success;
    gint64 last_full;
    gint64 last_failure;
    const char *failure;    /* The message, if it has failed since the last success. */
    gint64 run;             /* The number of the latest run. */
    gint64 filled;          /* A bit for each part that has ever given a record. */
    gint64 was_restricted;  /* It has run while the store was closed to some users. */
    gint64 has_credentials; /* It has run with a password or a key. */
    gint64 lost;            /* Records lately deleted for being absent, less the new ones since. */
    gint64 lost_since;      /* When the first of those was deleted. */
    gint64 has_copies;      /* It has listed records that the store had from another origin. */
    gint64 reported_absent; /* How many absent records the user was last told were being kept. */
    gint64 reported_left;   /* How many the user was told it had left, on leaving the config. */
    const char *compared;   /* Two formats that have been compared, the better first. */

    /* The remaining fields describe the run that is under way, if `is_running`. */
    gint64 is_running;
    gint64 is_full;     /* It asks for all records, and not only for changes. */
    gint64 is_doubtful; /* The bits of `filled` whose parts were empty this time. */
    gint64 is_short;    /* A part has ended early, so the next run must ask for the same again. */
    gint64 started;     /* When it began, by the origin's clock. */
    gint64 part;        /* The part that it has reached, from 0. */
    gint64 announced;   /* How many records that part is said to have. */
    gint64 received;    /* How many of them have come. */
    gint64 kept;        /* How many of those were not deletions. */
    const char *token;  /* The resumption token for the next page. */
} harvest_state;

/* Keeps every other process from harvesting the origin with that key, until it is unlocked. It does
 * not wait: if another has the lock, it fails with ERROR_LOCKED. */
typedef struct harvest_lock harvest_lock;
harvest_lock *store_lock_harvest(db_address address, const char *key, db_limit limit,
                                 GError **error);
void store_unlock_harvest(harvest_lock *lock);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(harvest_lock, store_unlock_harvest)

/* Gives an array of harvest_state. */
GArray *store_list_harvests(store *store, arena *arena, GError **error);

/* A key that the store does not know gives a blank state with that key. */
bool store_find_harvest(store *store, arena *arena, const char *key, harvest_state *state,
                        GError **error);
bool store_save_harvest(store *store, harvest_state *state, GError **error);

/* For a harvest whose records have been taken away: if it is ever run again, it starts afresh. */
bool store_reset_harvest(store *store, const harvest_state *state, GError **error);

/* Those of a crawl count too. */
bool store_harvest_has_records(store *store, const harvest_state *state, bool *has_any,
                               GError **error);

/* ---- Harvesting: the items ---- */

/* These limits, in bytes, keep identifiers and set names within what PostgreSQL can index. */
enum { STORE_LONGEST_IDENTIFIER = 2000, STORE_LONGEST_SET = 500 };

/* An item is found by its record's number, or if that is 0, by the id of its harvest and the
 * identifier that the origin gave it. */
typedef struct {
    gint64 record;
    gint64 harvest;
    const char *identifier;
} store_item_key;

/* What an origin says about a record. */
typedef struct {
    store_item_key key;
    gint64 run;
    const char *datestamp;  /* In OAI-PMH's form; or NULL. */
    const char *namespace;  /* That of its metadata; or NULL. */
    const char *sets;       /* Each name is followed by a space. */
    const char *provenance; /* NULL if the record was made at the origin itself. */
} store_item_header;

bool store_put_item(store *store, record *record, const store_item_header *header,
                    store_outcome *outcome, GError **error);

/* Notes that the run has listed the item, so that it does not count as absent. */
bool store_keep_item(store *store, const store_item_header *header, GError **error);

/* Deletes the item's record, if it has one, and then adds 1 to `*deleted` unless that is NULL. */
bool store_delete_item(store *store, const store_item_key *key, size_t *deleted, GError **error);

/* Enough of an item to compare it with a harvested record. */
typedef struct {
    store_item_key key;     /* Its `record` is 0 if that has been deleted. */
    const char *provenance; /* As in its header. */
    gint64 digest;          /* See store_digest(). */
    filing filing;
    bool is_transferred; /* It has been transferred, and its new harvest has yet to list it. */
} store_item;

/* Set only one of the four ways to select. */
typedef struct {
    const store_item_key *key; /* The item with this harvest and identifier. */
    const char *name;          /* The item that is published under this name. */
    const char *provenance;    /* The items whose provenance has the same first step as this. */
    struct {
        gint64 harvest;
        size_t count;
    } latest; /* That harvest's most recently changed records, the latest first. */
} store_item_query;

/* Gives an array of store_item. */
GArray *store_find_items(store *store, arena *arena, store_item_query query, GError **error);

/* Whether any item was made somewhere else than at the origin that it was harvested from. */
bool store_has_provenance(store *store, bool *has_any, GError **error);

/* A hash of the record's original bytes. */
gint64 store_digest(const record *record);

/* Whether the item has that title, and neither its creator nor its date contradicts the other. */
bool store_item_agrees(const store_item *item, const filing *other);

/* Whether two items have the same bytes, or agree as store_item_agrees() says. */
bool store_items_match(const store_item *item, const store_item *other);

/* A harvest's record is absent if its latest run has neither put nor kept it. */
typedef struct {
    const char *set; /* NULL in the count for the whole harvest. */
    gint64 total;
    gint64 absent;
} absent_count;

bool store_count_absent(store *store, const harvest_state *harvest, absent_count *count,
                        GError **error);

/* Gives an array with an absent_count for each set. */
GArray *store_count_absent_by_set(store *store, arena *arena, const harvest_state *harvest,
                                  GError **error);

/* Adds their number to `*deleted`, unless that is NULL. */
bool store_delete_absent(store *store, const harvest_state *harvest, size_t *deleted,
                         GError **error);

/* How an origin's identifiers have changed: each that began with `before` now begins with `after`.
 */
typedef struct {
    const char *before;
    const char *after;
} prefix_change;

const char *prefix_change_apply(arena *arena, prefix_change change, const char *identifier);

/* Hands one harvest's items to another, when an origin has moved. They keep their names, and count
 * as absent until they are harvested again. If `to` already has an item's identifier, the item is
 * deleted as a duplicate; but if the two records differ, it stays with `from`. */
bool store_transfer_items(store *store, gint64 from, gint64 to, prefix_change change,
                          GError **error);

/* Gives a transferred record back to its former harvest, under its former identifier. */
bool store_undo_transfer(store *store, gint64 record, GError **error);

/* ---- Crawling: the addresses of a site ----
 *
 * A crawl is a harvest. Each of its runs has a queue of addresses. */

typedef enum { ADDRESS_CONTENT, ADDRESS_SITEMAP, ADDRESS_ROBOTS } address_kind;

/* Why an address should no longer have a record. */
typedef enum { LOSS_NONE, LOSS_GONE, LOSS_MOVED, LOSS_UNWANTED, LOSS_NEW_SCHEME } address_loss;

/* It is known by its kind and its address, which has at most STORE_LONGEST_IDENTIFIER bytes. */
typedef struct {
    address_kind kind;
    const char *address;
    gint64 depth;     /* How many links lead to it from the start. */
    gint64 redirects; /* How many redirects in a row have led to it. */
    gint64 series; /* If it was found on a page whose text repeats another's, that page's series. */
    gint64 checked; /* The last run that has dealt with it. */

    /* These describe the last answer that was not a passing fault. Any text may be NULL. */
    gint64 status;
    const char *etag;
    const char *modified;
    gint64 stamp;      /* How much of its body has been read. */
    gint64 robots;     /* The bits for what its headers and meta tags forbid. */
    gint64 digest;     /* A hash of its text. */
    const char *links; /* Where it leads. For robots.txt, it is the text of the file. */

    bool is_recorded;
    address_loss loss;
} store_address;

/* Queues it with the fields before `checked`, unless this run has already done so with no greater
 * depth. The priority is at least 1, and the lowest comes first. */
bool store_queue_address(store *store, const harvest_state *crawl, const store_address *address,
                         gint64 priority, GError **error);

/* Queues the addresses that have a record, and that this run has not queued. */
bool store_queue_unlinked(store *store, const harvest_state *crawl, GError **error);

bool store_clear_queue(store *store, const harvest_state *crawl, GError **error);

/* Gives an array of the first store_addresses in the queue. */
GArray *store_list_queued(store *store, arena *arena, const harvest_state *crawl, size_t most,
                          GError **error);

/* Fills in the rest of an address that the store knows, and leaves any other as it is. */
bool store_find_address(store *store, arena *arena, const harvest_state *crawl,
                        store_address *address, GError **error);

/* Saves what is known of an address that has been queued, and takes it out of the queue. */
bool store_save_address(store *store, const harvest_state *crawl, const store_address *address,
                        GError **error);

/* Of the addresses with a record that this run has checked, it counts those with a loss as absent,
 * unless that is only a change from http to https or back. */
bool store_count_lost_addresses(store *store, const harvest_state *crawl, absent_count *count,
                                GError **error);

/* Gives an array of those store_addresses, in their order, from the first that follows `after`. */
GArray *store_list_lost_addresses(store *store, arena *arena, const harvest_state *crawl,
                                  const char *after, size_t most, GError **error);

/* Of the addresses without a record, it forgets those that have never answered. If the run has seen
 * the whole site, it also forgets those that the run has not met. */
bool store_forget_addresses(store *store, const harvest_state *crawl, bool has_seen_all,
                            GError **error);

/* ---- Provenance ----
 *
 * A record's provenance says where it has been, so that stores that harvest each other can tell
 * copies. It is a list of steps of the form HOLDER/NAME, with spaces between them:
 *
 *     5d41…c592/oai:repo.example.org:17 store:8146/oai:repo.example.org:17
 *
 * The first step, the root, is where the record was made. A store is named by its identity, which
 * depends on neither its address nor its name. Any other holder is the digest of its harvest's key,
 * or empty if that is not known. The name is percent-encoded. These functions need no database. */

/* In OAI-PMH it travels in a processing instruction with this target. An element would need a
 * schema that every validator knows, and the standard provenance has no room for an identity. */
#define PROVENANCE_INSTRUCTION "srugate-provenance"

/* The step for an item of a store. An item's name is encoded already. */
const char *provenance_store_step(arena *arena, gint64 identity, const char *name);

/* The step for a record at any other origin. `key` is that of its harvest, or NULL. */
const char *provenance_origin_step(arena *arena, const char *key, const char *identifier);

/* The decoded name in the first step; or NULL. */
const char *provenance_first_name(arena *arena, const char *provenance);

bool provenance_starts_in_store(const char *provenance);

/* `provenance` may be NULL. */
size_t provenance_count_stores(const char *provenance);

/* ---- Publishing ----
 *
 * Each change gives an item the store's next change number, and items are listed in that order, so
 * a client that goes on from the last number that it saw misses nothing.
 *
 * A change is dated some time after its commit, and until then it is shown as dated `now`. Say that
 * a load runs from 10:00 to 10:20, and a client asks at 10:10. The records get a date from 10:20
 * on, so the client's next request, from 10:10, finds them. For that to hold, take `now` before the
 * transaction that reads begins. */

typedef struct {
    const char *name; /* Selects this one item; or NULL. */
    const char *set;  /* Or NULL. */
    gint64 after;     /* A change number. */
    gint64 from;
    gint64 until;
    gint64 now;
    size_t limit;
    bool with_records;
    bool only_books; /* Authority and holdings records are left out, except by name. */
} published_selection;

/* Its texts last until the cursor moves on. */
typedef struct {
    gint64 change;
    const char *name;
    gint64 datestamp;
    const char *sets; /* Each name is followed by a space. */
    bool is_deleted;
    /* Where it was harvested. `base_url` is NULL if it was loaded, or if that is not to be told. */
    struct {
        const char *base_url;
        const char *identifier;
        const char *datestamp;
        const char *namespace;
        gint64 harvested;
    } origin;
} published_item;

/* The store can be used for nothing else until the cursor is closed, which reports any failure. */
typedef struct published_cursor published_cursor;
published_cursor *store_list_published(store *store, const published_selection *selection);
bool published_next(published_cursor *cursor, published_item *item);
bool published_close(published_cursor *cursor, GError **error);

/* Reads the current item's record. It needs `with_records`, and an item that is not deleted. */
record *published_record(published_cursor *cursor, GError **error);

/* The current item's provenance, whose last step is this store, with that identity. */
const char *published_provenance(published_cursor *cursor, arena *arena, gint64 identity);

/* Counts the selected items, whatever the selection's limit is. */
bool store_count_published(store *store, const published_selection *selection, size_t *count,
                           GError **error);

/* Gives the names of the sets, in order. */
GPtrArray *store_list_sets(store *store, arena *arena, GError **error);

bool store_earliest_datestamp(store *store, gint64 now, gint64 *earliest, GError **error);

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

/* ---- The addresses of crawled documents ----
 *
 * A crawled record is a described document, with a row for each address and site where a crawl has
 * found it. The rows outlast the record, so that one that a person deletes is not made again. */

/* These numbers are part of the store's format. */
typedef enum { ADDRESS_PRESENT, ADDRESS_WITHDRAWN, ADDRESS_GONE } address_state;

/* What was last found at an address. Documents with the same markup key or text key are copies. */
typedef struct {
    const char *sha256;
    const char *md5;
    gint64 size;
    const char *markup_key; /* Each of the keys may be NULL. */
    const char *text_key;
    const char *title_key;
    const char *urns; /* Those that it states, with spaces between them. */
} address_content;

typedef struct {
    gint64 id; /* It is 0 until the row has been saved. */
    gint64 harvest;
    gint64 record;
    address_state state;
    gint64 since; /* When it was found to have gone. */
    const char *address;
    const char *subjects; /* Those of its site, one on each line. */
    address_content content;
    gint64 parted_from;   /* The record that it last left; or 0. */
    bool is_absorbed;     /* It had a record of its own, until it became a copy of this one. */
    bool has_just_parted; /* It has left that for a new record in its site's latest crawl. */
} stored_address;

/* Set only one of the ways to select. */
typedef struct {
    const char *address;
    const char *target; /* The addresses that redirect to this one. */
    const char *markup_key;
    const char *text_key;
    gint64 just_parted_from;
    gint64 record; /* They come in the order of their states, and then the shortest first. */
    struct {
        gint64 harvest;
        gint64 after; /* An id. */
    } site;
} store_address_query;

/* Gives an array of at most STORE_MOST_ADDRESSES stored_address, and for a key only the first few.
 */
enum { STORE_MOST_ADDRESSES = 100 };
GArray *store_find_addresses(store *store, arena *arena, store_address_query query, GError **error);

bool store_put_address(store *store, stored_address *row, GError **error);
bool store_delete_address(store *store, const stored_address *row, GError **error);
bool store_delete_addresses(store *store, gint64 record, GError **error);
bool store_move_addresses(store *store, gint64 from, gint64 to, bool only_absorbed, GError **error);

/* Notes the target of an address, and of those that redirect to it, until it is present again. */
bool store_redirect_address(store *store, const char *address, const char *target, GError **error);

/* The address's rows stay with their record, but are no longer found by the address. */
bool store_vacate_address(store *store, const char *address, GError **error);

/* Takes the keys from the record's addresses that are not present, when its document has changed.
 */
bool store_outdate_addresses(store *store, gint64 record, GError **error);

/* Counts the records that have an address of that site. */
bool store_count_crawled(store *store, gint64 harvest, gint64 *count, GError **error);

/* A text that is kept with a crawled record, and is "" at first. */
const char *store_read_crawl_note(store *store, arena *arena, gint64 record, GError **error);
bool store_put_crawl_note(store *store, gint64 record, const char *note, GError **error);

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

/* ---- Checking, mending, backup and export ----
 *
 * The `error` of these functions must not be NULL. */

typedef struct {
    gint64 records;
    gint64 format;
    bool is_outdated;           /* Opening it to write will upgrade its format. */
    bool lacks_checksums;       /* It is in SQLite, and its pages have no checksums. */
    bool has_only_index_damage; /* This is set after a failure. */
} store_summary;

/* Reads the whole store, and fails with ERROR_DAMAGED if it finds damage. An SQLite store is
 * checked in a temporary copy, so that loads need not wait. */
bool store_verify(db_address address, db_limit to_connect, store_summary *summary, GError **error);

/* Upgrades a store that exists, and makes its index anew, even if that is damaged. It refuses a
 * store with any other damage, of which the present index is evidence. */
bool store_repair_index(db_address address, const local_indexes *indexes, GError **error);

/* Verifies a store, and copies all of it into an SQLite store at `path`, which has checksums. The
 * file appears only when it is complete, and replaces nothing but an earlier backup of that store.
 */
bool store_back_up(db_address address, const char *path, store_summary *summary, GError **error);

typedef struct {
    const local_indexes *indexes; /* NULL stands for those of the backup. */
    bool accepts_loss;            /* It goes on even if the two seem to have been mixed up. */
} store_restore_options;

typedef struct {
    gint64 records;
    gint64 put_back;  /* Those of them that the store had lost, or had in another version. */
    gint64 withdrawn; /* The records that the store had, and the backup has not. */
} store_restore_counts;

/* Verifies the SQLite store at `path`, and gives its content to the store at the address, wholly or
 * not at all. What differs from that store's former content is published as a change. */
bool store_restore(const char *path, db_address address, store_restore_options options,
                   store_restore_counts *counts, GError **error);

/* Writes all records, in the order in which they were first stored. One that is damaged, or that
 * the format cannot hold, is logged and counted in `*skipped`. */
bool store_export(const char *url, const record_stream *stream, size_t *skipped, GError **error);
