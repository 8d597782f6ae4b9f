/* Tells whether the -wal or -journal beside an SQLite file was written for this very file.
 *
 * SQLite goes by the name alone. If a backup is put in a file's place after a crash, SQLite would
 * replay the old file's log onto it. These functions go by content, so a log stays valid when the
 * whole folder is moved or copied. Where the content does not tell, they answer true. The caller
 * holds a shared lock on the file. */
#pragma once

#include "db/sqlite_pages.h"

enum { WAL_HEADER = 32, FRAME_HEADER = 24 };

/* A position in a -wal. A copy of a cursor moves on independently. */
typedef struct {
    int file;
    guint8 header[WAL_HEADER];
    size_t page_size; /* That of the database file. */
    off_t next;
    guint8 frame[FRAME_HEADER];
    guint8 sums_before[2 * sizeof(guint32)];
    guint32 page_number;
    guint32 pages_at_commit; /* It is 0 unless the frame ends a transaction. */
} wal_cursor;

/* Nothing in SQLite's own format ties a -wal to its file. Only the application that wrote both can
 * tell, from something that it keeps in its tables. */
typedef struct sqlite_application {
    guint32 id; /* Its files have this as their PRAGMA application_id. */
    /* Whether the log was written for the file. The cursor stands before the first frame. */
    bool (*wal_fits)(const wal_cursor *wal, sqlite3_file *file, const file_header *header);
    const struct db_function *function; /* Its statements may call this. */
} sqlite_application;

/* `application` may be NULL, here and below. */
static inline bool file_is_of(const file_header *header, const sqlite_application *application)
{
    return application && header->application_id == application->id;
}

bool wal_belongs_to(int wal, sqlite3_file *file, const file_header *header,
                    const sqlite_application *application);
bool journal_belongs_to(int journal, sqlite3_file *file, const file_header *header);

/* The remaining functions are for an application's `wal_fits`. */

bool wal_has_page_size(const wal_cursor *wal, size_t size);
bool wal_next_frame(wal_cursor *wal);

/* Reads the current frame's page. It fails if that is torn, or is still being written. */
bool wal_read_page(const wal_cursor *wal, guint8 *page);

/* Whether a writer has begun the log anew since the cursor was made. */
bool wal_has_restarted(const wal_cursor *wal);
