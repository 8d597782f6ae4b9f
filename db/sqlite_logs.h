/* Whether the -wal or -journal beside a store was written for this very file. SQLite goes by the
 * name alone, and would replay the log of a file that has been replaced onto its successor. These
 * go by content, so a log stays valid when the whole folder is moved or copied. Where the content
 * does not tell, they answer true. The caller holds a shared lock on the file. */
#pragma once

#include "db/sqlite_pages.h"

bool wal_belongs_to(int wal, sqlite3_file *file, const file_header *header);
bool journal_belongs_to(int journal, sqlite3_file *file, const file_header *header);

enum { ABOUT_PAGE = 3 };

/* The one row of a store's `about`, which is on that page. Its rowid is its stamp. */
typedef struct {
    gint64 stamp;
    gint64 identity;
    gint64 last_id;
    gint64 last_change;
} about_row;

/* Each transaction gives the row a new stamp, which is half a hash of the row as it was, and half
 * random. So a -wal names the state that it follows, and two copies of a store part at their first
 * change. */
gint64 about_next_stamp(const about_row *row);
