/* Recognises the parts of a site that make new addresses without end, in memory of a fixed size.
 *
 * An address's shape is what is left without its numbers and the values in its query. So all the
 * pages of a calendar, such as /events/2031/05?view=day, have the same few shapes. */
#pragma once

#include <glib.h>
#include <stdbool.h>

typedef struct trap_detector trap_detector;
trap_detector *traps_new(void);
void traps_free(trap_detector *traps);

/* Counts a newly found path, and says how many of its shape have been found. */
gint64 traps_count_shape(trap_detector *traps, const char *path);

/* A hash of a page's text without its digits. It is never 0. */
gint64 traps_digest(const char *text, size_t length);

/* A number for the path's shape. It is never 0. */
gint64 traps_series(const char *path);

/* Says whether an earlier page has had that digest. If not, the series in which the page was found,
 * unless that is 0, has led to something new. So a list of back issues is not endless, although its
 * own pages may differ only in their digits. */
bool traps_note_page(trap_detector *traps, const char *path, gint64 digest, gint64 found_in);

/* Whether the path has a query, a date or a long code in it, and many pages of its shape in a row
 * have had nothing new to say, and have led to nothing new. */
bool traps_is_endless(const trap_detector *traps, const char *path);

/* Whether it is like /a/b/a/b/a/b/a/b/, which a wrong relative link makes. */
bool traps_repeats_folders(const char *path);

/* Takes any session id out of the path, in place, and says whether there was one. */
bool traps_drop_session(char *path);

guint64 traps_hash(const char *text);
