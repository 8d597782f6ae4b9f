#include "gateway/search/store_questions.h"

#include "base/io/workers.h"

typedef struct {
    store_questions *all; /* It is NULL once those have been freed. */
    char *caller;
    void *data;
    bool (*read)(void *data, struct store *store, GError **error);
    GDestroyNotify free_data;
    worker_job *job; /* It is NULL once the store has answered. */
    atomic_bool is_cancelled;
    source_state state;
} question;

struct store_questions {
    store_questions_spec spec;
    GPtrArray *asked;
    size_t awaited;
    timer *deadline;
};

static void free_question(question *self)
{
    self->free_data(self->data);
    g_free(self->caller);
    g_free(self);
}

static void drop_question(void *context)
{
    question *self = context;
    if (!self->job) {
        free_question(self);
        return;
    }
    self->all = NULL;
    self->is_cancelled = true;
    workers_withdraw(self->job);
}

static bool read_store(void *context, struct store *store, GError **error)
{
    const question *self = context;
    return self->read(self->data, store, error);
}

static void on_answer(void *context, const GError *error)
{
    question *self = context;
    self->job = NULL;
    self->state = error ? SOURCE_ERROR : SOURCE_OK;
    if (!self->all)
        free_question(self);
    else if (--self->all->awaited == 0)
        timer_start(self->all->deadline, 0);
}

store_questions *store_questions_new(loop *loop, const store_questions_spec *spec)
{
    store_questions *self = g_new(store_questions, 1);
    *self = (store_questions){*spec, g_ptr_array_new_with_free_func(drop_question), 0,
                              timer_new(loop, spec->done, spec->context)};
    return self;
}

void store_questions_ask(store_questions *questions, source *store, void *data)
{
    const store_questions_spec *spec = &questions->spec;
    question *added = g_new(question, 1);
    *added = (question){questions,  g_strdup(spec->caller), data,
                        spec->read, spec->free_data,        .state = SOURCE_TIMEOUT};
    g_ptr_array_add(questions->asked, added);
    questions->awaited++;
    added->job = store->backend->read_store(
        store, &(store_task){added->caller, &added->is_cancelled, read_store, on_answer, added});
}

void store_questions_wait(store_questions *questions, milliseconds time)
{
    timer_start(questions->deadline, time);
}

size_t store_questions_count(const store_questions *questions)
{
    return questions->asked->len;
}

source_state store_questions_state(const store_questions *questions, size_t index)
{
    return ((const question *)questions->asked->pdata[index])->state;
}

void *store_questions_data(const store_questions *questions, size_t index)
{
    const question *each = questions->asked->pdata[index];
    return each->state == SOURCE_OK ? each->data : NULL;
}

void store_questions_free(store_questions *questions)
{
    g_ptr_array_unref(questions->asked);
    timer_free(questions->deadline);
    g_free(questions);
}
