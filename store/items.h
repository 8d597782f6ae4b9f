/* A store's records as the items that it publishes. An item has a name for good, and stays when its
 * record is deleted. Each change gives it the store's next change number, so a reader who goes by
 * those numbers misses nothing. */
#pragma once

#include "store/writer.h"

typedef enum {
    STORED_NEW,
    STORED_BESIDE,  /* new, though a different record has its id */
    STORED_OVER,    /* in place of its earlier self */
    STORED_ALREADY, /* byte for byte */
    STORED_LATER,   /* its later self is there, and stays */
    /* The rest are for deletions. */
    STORED_DELETED,
    STORED_NONE_TO_DELETE,
    STORED_SEVERAL_TO_DELETE, /* so that none is */
    STORED_KINDS,
} store_outcome;

/* Both fit an entry of PostgreSQL's indexes. */
enum { LONGEST_ORIGIN = 2000, LONGEST_SET = 500 };

#define UNESCAPED_IN_NAMES ":/@=+$,"

/* An item is found by its record, or else by the harvest and the identifier that it came with. */
typedef struct {
    gint64 record;
    gint64 harvest;
    const char *origin;
} item_key;

/* What a repository says of a record. */
typedef struct {
    item_key key;
    gint64 run;        /* of the harvest */
    const char *stamp; /* in OAI-PMH's form; these two may be NULL */
    const char *namespace;
    const char *sets;       /* with a space after each */
    const char *provenance; /* see provenance.h; NULL if it comes straight from its root */
} item_header;

/* `id` is the record to replace, or 0. */
bool items_put_loaded(store_writer *writer, const store_entry *entry, gint64 id, GError **error);
bool items_put_harvested(store_writer *writer, record *record, const item_header *header,
                         store_outcome *outcome, GError **error);

/* Adds 1 to `*count`, unless it is NULL, if there was a record to delete. */
bool items_delete(store_writer *writer, const item_key *key, size_t *count, GError **error);

/* Notes that the run has seen it, so that it is not absent. */
bool items_keep(store_writer *writer, const item_header *header, GError **error);
