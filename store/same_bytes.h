/* Finding the loaded record that has exactly the bytes of one from a file. */
#pragma once

#include "store/store.h"

typedef struct {
    gint64 id; /* It is 0 if there is no such record. */
    /* It is false if the bytes now come with another charset or syntax. They were misread before.
     */
    bool is_read_alike;
} same_bytes;

bool same_bytes_find(store *store, const record_original *original, gint64 digest,
                     same_bytes *found, GError **error);

/* For a load that expects to find nearly all its records: this looks up many at a time. */
typedef struct same_bytes_finder same_bytes_finder;

same_bytes_finder *same_bytes_finder_new(db *db, GError **error);
void same_bytes_finder_free(same_bytes_finder *finder);

/* Says, on any thread, whether a record had the same digest when the finder was made. If so, the
 * finder expects to be asked for it. */
bool same_bytes_expect(same_bytes_finder *finder, const record_original *original, gint64 *digest);

/* Ask once for each expected record, in their order. It may miss a record that the present load has
 * written. */
bool same_bytes_find_expected(same_bytes_finder *finder, const record_original *original,
                              gint64 digest, same_bytes *found, GError **error);

/* Call it for each record that is replaced or deleted. The finder may be NULL. */
void same_bytes_forget(same_bytes_finder *finder, gint64 id);
