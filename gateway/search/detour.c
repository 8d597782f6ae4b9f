/* Among several nodes, a search first asks Redis for the result sets that it may be about. */
#include "gateway/search/planning.h"

typedef struct {
    pending_search pending;
    const searcher *searcher;
    search_request request;
    GPtrArray *keys;
    redis_call *call;
    pending_search *reading; /* once it has been answered */
    page_fn *done;
    void *context;
} detour;

static void free_detour(detour *self)
{
    cql_query_unref((cql_query *)self->request.query);
    g_free((char *)self->request.caller);
    g_ptr_array_unref(self->keys);
    g_free(self);
}

static void cancel(pending_search *pending)
{
    detour *self = (detour *)pending;
    if (self->reading)
        self->reading->cancel(self->reading);
    else
        redis_cancel(self->call);
    free_detour(self);
}

static search_progress take_progress(const pending_search *pending, size_t most)
{
    const detour *self = (const detour *)pending;
    return self->reading ? self->reading->progress(self->reading, most) : search_progress_new();
}

static void on_page(void *context, const result_page *answer)
{
    detour *self = context;
    self->done(self->context, answer);
    free_detour(self);
}

static void on_claims(void *context, const GPtrArray *values)
{
    detour *self = context;
    shared_claim claim;
    for (guint i = 0; i < self->keys->len; i++)
        if (journal_claim_at(values, i, &claim))
            planning_adopt(self->searcher, &self->request, self->keys->pdata[i], &claim);
    diag *problem = NULL;
    self->reading = planning_search(self->searcher, &self->request, on_page, self, &problem);
    if (self->reading)
        return;
    g_auto(result_page) refusal = page_new(self->request.start);
    g_ptr_array_add(refusal.problems, problem);
    on_page(self, &refusal);
}

pending_search *searcher_search(searcher *searcher, const search_request *request, page_fn *done,
                                void *context, diag **problem)
{
    redis *shared = searcher_redis(searcher);
    if (!redis_is_up(shared))
        return planning_search(searcher, request, done, context, problem);
    GPtrArray *keys = planning_keys(searcher, request, problem);
    if (!keys)
        return NULL;
    detour *self = g_new(detour, 1);
    *self = (detour){{cancel, take_progress}, searcher, *request, keys, NULL, NULL, done, context};
    self->request.query = cql_query_ref(request->query);
    self->request.caller = g_strdup(request->caller);
    self->call = journal_look_up(shared, keys, on_claims, self);
    return &self->pending;
}
