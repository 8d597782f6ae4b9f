/* Has several stores each work out an answer on their own workers, and waits for them until a
 * deadline. */
#pragma once

#include "gateway/search/result_page.h"

typedef struct store_questions store_questions;

typedef struct {
    const char *caller;
    /* It gets a question's data on the store's worker, and may be called again for another try. */
    bool (*read)(void *data, struct store *store, GError **error);
    GDestroyNotify free_data;
    /* It is called later, when all have answered or the time is up. It may free the questions. */
    loop_fn *done;
    void *context;
} store_questions_spec;

store_questions *store_questions_new(loop *loop, const store_questions_spec *spec);

/* It takes over `data`, which outlives the questions if the store's worker is still using it. */
void store_questions_ask(store_questions *questions, source *store, void *data);

/* Call it after the last question, to say how long the stores have. */
void store_questions_wait(store_questions *questions, milliseconds time);

size_t store_questions_count(const store_questions *questions);

/* These are for the question of that index, in the order of asking. The state is SOURCE_TIMEOUT
 * until the store has answered, and the data is NULL unless it is SOURCE_OK. */
source_state store_questions_state(const store_questions *questions, size_t index);
void *store_questions_data(const store_questions *questions, size_t index);

void store_questions_free(store_questions *questions);
