#include "gateway/search/browsing/subject_counts.h"

#include "backends/store/backend.h"
#include "base/for_each.h"
#include "gateway/search/store_questions.h"

typedef struct {
    source *source;
    subject_index *found;
} store_question;

typedef struct {
    pending_search pending;
    GArray *stores;
    store_questions *questions;
    subject_counts_fn *done;
    void *context;
} subject_counting;

static bool read_store(void *context, store *store, GError **error)
{
    store_question *self = context;
    g_clear_pointer(&self->found, subject_index_unref);
    self->found = store_source_subjects(self->source, store, error);
    return self->found;
}

static void free_question(void *context)
{
    g_autofree store_question *self = context;
    g_clear_pointer(&self->found, subject_index_unref);
}

static void free_counting(pending_search *pending)
{
    subject_counting *self = (subject_counting *)pending;
    store_questions_free(self->questions);
    g_array_unref(self->stores);
    g_free(self);
}

static void finish(void *context)
{
    subject_counting *self = context;
    for (guint i = 0; i < self->stores->len; i++) {
        store_subjects *answer = &g_array_index(self->stores, store_subjects, i);
        store_question *answered = store_questions_data(self->questions, i);
        answer->index = answered ? g_steal_pointer(&answered->found) : NULL;
        answer->report.state = store_questions_state(self->questions, i);
    }
    self->done(self->context, self->stores);
    free_counting(&self->pending);
}

static void clear_answer(void *answer)
{
    g_clear_pointer(&((store_subjects *)answer)->index, subject_index_unref);
}

pending_search *subject_counts_begin(searcher *searcher, const GPtrArray *sources,
                                     const char *caller, subject_counts_fn *done, void *context)
{
    subject_counting *self = g_new(subject_counting, 1);
    store_questions_spec spec = {caller, read_store, free_question, finish, self};
    *self = (subject_counting){{free_counting, NULL},
                               g_array_new(false, false, sizeof(store_subjects)),
                               store_questions_new(searcher_loop(searcher), &spec),
                               done,
                               context};
    g_array_set_clear_func(self->stores, clear_answer);
    milliseconds longest = 0;
    for (guint i = 0; i < sources->len; i++) {
        const source_settings *each = sources->pdata[i];
        if (!each->thesaurus)
            continue;
        store_question question = {searcher_source(searcher, each), NULL};
        g_array_append_vals(self->stores, &(store_subjects){.report.source = each}, 1);
        store_questions_ask(self->questions, question.source,
                            g_memdup2(&question, sizeof question));
        longest = MAX(longest, each->timeout);
    }
    store_questions_wait(self->questions, longest);
    return &self->pending;
}

size_t subject_counts_sum(const GArray *stores, heading_number heading)
{
    size_t sum = 0;
    FOR_EACH_IN (const store_subjects, each, (store_subjects *)stores->data, stores->len)
        sum += each->index ? subject_index_count(each->index, heading) : 0;
    return sum;
}
