#include "gateway/search/subject_counts.h"

#include "backends/store/backend.h"
#include "base/for_each.h"

typedef struct subject_counting subject_counting;

/* One store's part. It outlives a count that ends before the store's worker does. */
typedef struct {
    subject_counting *counting; /* It is NULL once that has ended. */
    guint position;
    source *source;
    char *caller;
    worker_job *job; /* It is NULL once the store has answered. */
    atomic_bool is_cancelled;
    subject_index *found;
} store_question;

struct subject_counting {
    pending_search pending;
    GArray *stores;
    GPtrArray *questions;
    size_t awaited;
    timer *deadline;
    subject_counts_fn *done;
    void *context;
};

static bool read_store(void *context, store *store, GError **error)
{
    store_question *self = context;
    g_clear_pointer(&self->found, subject_index_unref);
    self->found = store_source_subjects(self->source, store, error);
    return self->found;
}

static void free_question(store_question *self)
{
    g_clear_pointer(&self->found, subject_index_unref);
    g_free(self->caller);
    g_free(self);
}

static void drop_question(void *data)
{
    store_question *self = data;
    if (!self->job) {
        free_question(self);
        return;
    }
    self->counting = NULL;
    self->is_cancelled = true;
    workers_withdraw(self->job);
}

static void free_counting(pending_search *pending)
{
    subject_counting *self = (subject_counting *)pending;
    g_ptr_array_unref(self->questions);
    g_array_unref(self->stores);
    timer_free(self->deadline);
    g_free(self);
}

static void finish(void *context)
{
    subject_counting *self = context;
    self->done(self->context, self->stores);
    free_counting(&self->pending);
}

static void on_answer(void *context, const GError *error)
{
    store_question *self = context;
    self->job = NULL;
    if (!self->counting) {
        free_question(self);
        return;
    }
    store_subjects *answer = &g_array_index(self->counting->stores, store_subjects, self->position);
    answer->index = error ? NULL : g_steal_pointer(&self->found);
    answer->report.state = answer->index ? SOURCE_OK : SOURCE_ERROR;
    if (--self->counting->awaited == 0)
        finish(self->counting);
}

static void ask(subject_counting *self, source *store, const source_settings *settings,
                const char *caller)
{
    store_question *question = g_new(store_question, 1);
    *question = (store_question){.counting = self,
                                 .position = self->stores->len,
                                 .source = store,
                                 .caller = g_strdup(caller)};
    g_array_append_vals(self->stores,
                        &(store_subjects){.report = {.source = settings, .state = SOURCE_TIMEOUT}},
                        1);
    g_ptr_array_add(self->questions, question);
    self->awaited++;
    question->job =
        store->backend->read_store(store, &(store_task){question->caller, &question->is_cancelled,
                                                        read_store, on_answer, question});
}

static void clear_answer(void *answer)
{
    g_clear_pointer(&((store_subjects *)answer)->index, subject_index_unref);
}

pending_search *subject_counts_begin(searcher *searcher, const GPtrArray *sources,
                                     const char *caller, subject_counts_fn *done, void *context)
{
    subject_counting *self = g_new(subject_counting, 1);
    *self = (subject_counting){.pending.cancel = free_counting,
                               .stores = g_array_new(false, false, sizeof(store_subjects)),
                               .questions = g_ptr_array_new_with_free_func(drop_question),
                               .deadline = timer_new(searcher_loop(searcher), finish, self),
                               .done = done,
                               .context = context};
    g_array_set_clear_func(self->stores, clear_answer);
    milliseconds longest = 0;
    for (guint i = 0; i < sources->len; i++) {
        const source_settings *each = sources->pdata[i];
        if (!each->thesaurus)
            continue;
        ask(self, searcher_source(searcher, each), each, caller);
        longest = MAX(longest, each->timeout);
    }
    timer_start(self->deadline, longest);
    return &self->pending;
}

size_t subject_counts_sum(const GArray *stores, heading_number heading)
{
    size_t sum = 0;
    FOR_EACH_IN (const store_subjects, each, (store_subjects *)stores->data, stores->len)
        sum += each->index ? subject_index_count(each->index, heading) : 0;
    return sum;
}
