/* What a store keeps for its harvests: the state of each, its items, and their provenance.
 *
 * An origin is a repository, feed or table that the store is filled from. A run is one pass over
 * its records, and may outlast several processes. An origin's list has one part for each set. */
#pragma once

#include "records/sorting.h"
#include "store/loading.h"

/* ---- The state of each harvest ---- */

/* It is saved with each page. The fields are named after the columns of `harvests`, where flags are
 * numbers too. A time of 0 means never, and any text but the key may be NULL. */
typedef struct {
    gint64 id;             /* It is 0 until the state has been saved. */
    const char *key;       /* See harvest_settings. */
    const char *base_url;  /* The address that is published as the records' provenance. */
    const char *selection; /* The format and the sets that were asked for. */
    union {
        gint64 since;      /* Every change before this time, by the origin's clock, is stored. */
        gint64 not_before; /* A site has asked not to be crawled before this time. */
    };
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
    /* A crawl uses the same columns under the second name of each pair. */
    union {
        gint64 part; /* The part that it has reached, from 0. */
        gint64
            has_queued_unlinked; /* It has come to the addresses that nothing links to any more. */
    };
    union {
        gint64 announced; /* How many records that part is said to have. */
        gint64 requests;
    };
    union {
        gint64 received; /* How many of them have come. */
        gint64 documents_found;
    };
    union {
        gint64 kept; /* How many of those were not deletions. */
        gint64 bytes_fetched;
    };
    const char *token; /* The resumption token for the next page. */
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

/* ---- The items ---- */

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
