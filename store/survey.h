/* Finding out what a file or a store is, before `backup` or `restore` reads or replaces it. */
#pragma once

#include "store/store.h"

/* Gives the address of a store at that path, for the caller to free. */
char *url_of_file(const char *path);

typedef enum {
    FILE_IS_ABSENT, /* It is not there, or is empty. */
    FILE_IS_STORE,  /* Its header says so. The rest may be damaged. */
    FILE_IS_BINARY, /* It may be a store whose header is damaged. */
    FILE_IS_OTHER,
} file_nature;

typedef struct {
    file_nature nature;
    const char *description; /* It is such as "a gzip file". */
} file_survey;

/* Goes by the file's first bytes. It fails if they cannot be read, or are those of a store of a
 * later format. Call it only while this process has no connection to the file. */
bool survey_file(const char *path, file_survey *found, GError **error);

typedef struct {
    gint64 identity;
    gint64 last_id;
    gint64 last_change;
    bool is_empty;  /* It is known to have no records. */
    bool is_backup; /* It was made by `backup`, and has not been written to since. */
} store_survey;

/* After a failure, all fields are 0. */
bool survey_store(db_address address, store_survey *found, GError **error);

/* A backup is known by a bit of its stamp that no writer sets: see sqlite_stamp.h. This statement
 * gives it a new stamp too, so that no write-ahead log of its store is ever applied to it. */
#define MARK_AS_BACKUP "UPDATE about SET rowid = (random() & 0x3fffffffffffffff) | (1 << 62)"
