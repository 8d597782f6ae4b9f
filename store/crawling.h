/* What a store keeps for its crawls. A crawl is a harvest. */
#pragma once

#include "store/harvesting.h"

/* ---- The addresses of a site ----
 *
 * Each run has a queue of addresses. */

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
