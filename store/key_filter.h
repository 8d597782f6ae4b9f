/* A load looks up each record's digest, id and name, and for a new record finds none of them. This
 * Bloom filter of the keys that the store has lets it skip nearly all such look-ups, each of which
 * would be a round trip to PostgreSQL. It lasts for one transaction. */
#pragma once

#include "db/db.h"

typedef struct {
    guint64 *bits;  /* It is NULL while any key may be there. */
    gint64 records; /* How many have been expected. */
} key_filter;

/* Call it before a record's look-ups. It reads the store's keys as soon as there have been so many
 * records that this is worth its time, given that about `stored` are there. */
bool key_filter_expect_record(key_filter *filter, db *db, gint64 stored, GError **error);
void key_filter_clear(key_filter *filter);

/* A key is a record's digest, or what one of these gives. */
gint64 key_of_id(const char *id);
gint64 key_of_item_name(const char *name);

/* This one stands for a record whose rows may still be waiting to be sent: see db_insert(). */
gint64 key_of_written_id(const char *id);

/* Whoever writes a key to the store must add it. */
void key_filter_add(key_filter *filter, gint64 key);
bool key_filter_may_have(const key_filter *filter, gint64 key);
