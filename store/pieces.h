/* Reading only those pieces of a term's posting list that may have certain records. */
#pragma once

#include "store/store.h"

/* `first` is the piece's first record. The list is followed by a NUL. */
typedef void piece_fn(void *context, gint64 first, const char *list, size_t length);

/* Gives them in ascending order. `rows` is a set of id_sets.h. `take` must not use the store. */
bool pieces_read(store *store, const char *term, const GArray *rows, piece_fn *take, void *context,
                 GError **error);
