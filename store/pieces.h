/* Reading only those parts of a term's posting list that may have certain records. */
#pragma once

#include "store/posting_list.h"
#include "store/store.h"

/* It gets some postings of one piece, of which none has a row below `first`. */
typedef void piece_fn(void *context, gint64 first, posting_reader postings);

/* Gives them in ascending order. `rows` is a set of id_sets.h. `take` must not use the store. */
bool pieces_read(store *store, const char *term, const GArray *rows, piece_fn *take, void *context,
                 GError **error);
