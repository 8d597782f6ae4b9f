#include "gateway/search/holders/hit_lookup.h"

#include "cql/to_cql.h"

/* A catalogue may index ids as words, and then finds other records too. */
enum { MOST_CANDIDATES = 50 };

typedef struct {
    pending_search pending;
    holder_search_spec spec;
    char *id;
    pending_search *step; /* the search that is under way */
    page_fn *done;
    void *context;
} hit_lookup;

static void free_lookup(hit_lookup *self)
{
    g_free(self->id);
    g_free(self);
}

static void cancel_lookup(pending_search *pending)
{
    hit_lookup *self = (hit_lookup *)pending;
    self->step->cancel(self->step);
    free_lookup(self);
}

static void finish(hit_lookup *self, const result_page *page)
{
    self->done(self->context, page);
    free_lookup(self);
}

static void report_silence(result_page *page, const source_settings *source)
{
    diag why = {.code = DIAG_UNAVAILABLE, .reason = "it did not say whether it holds the item"};
    source_report report = {.source = source,
                            .state = SOURCE_ERROR,
                            .problem = arena_memdup(page->arena, &why, sizeof why)};
    g_ptr_array_add(page->reports, arena_memdup(page->arena, &report, sizeof report));
}

static void on_holders(void *context, const result_page *one)
{
    result_page *page = result_page_copy(one);
    const hit *found = page->hits->pdata[0];
    for (const possible_holder *each = found->possible_holders; each; each = each->next)
        if (each->doubt == DOUBT_UNANSWERED)
            report_silence(page, each->source);
    finish(context, page);
    result_page_free(page);
}

/* Since the id was given out, a store may have gained or lost another record with the same id. A
 * search for the id still finds the right one first. */
static hit *find_wanted(const hit_lookup *self, const GPtrArray *hits)
{
    g_autoptr(arena) scratch = arena_new();
    for (guint i = 0; i < hits->len; i++) {
        hit *each = hits->pdata[i];
        const holder *own = each ? each->holders : NULL;
        const char *plain = own ? source_plain_id(scratch, own->source, own->id) : NULL;
        if ((own && g_strcmp0(own->id, self->id) == 0) ||
            (plain && g_strcmp0(plain, source_plain_id(scratch, own->source, self->id)) == 0))
            return each;
    }
    return NULL;
}

/* The record is absent only if all that the source found has been seen. */
static void check_absence(result_page *page, const result_page *answer)
{
    for (guint i = 0; i < answer->problems->len; i++)
        g_ptr_array_add(page->problems, diag_copy(answer->problems->pdata[i]));
    if (page->problems->len > 0 ||
        (result_page_is_complete(answer) && answer->total <= answer->hits->len))
        return;
    g_autofree char *why = result_page_shortfall(answer);
    g_ptr_array_add(page->problems,
                    diag_new(DIAG_UNAVAILABLE, NULL, "%s",
                             why ? why : "the source finds too many other records for that id"));
}

static void on_candidates(void *context, const result_page *answer)
{
    hit_lookup *self = context;
    hit *wanted = find_wanted(self, answer->hits);
    g_auto(result_page) one = result_page_new(1);
    one.is_exact = one.has_all_holders = true;
    one.set.query = answer->set.query;
    one.set.is_new_search = answer->set.is_new_search;
    g_ptr_array_extend(one.reports, answer->reports, NULL, NULL);
    if (wanted)
        g_ptr_array_add(one.hits, wanted);
    else
        check_absence(&one, answer);
    one.total = one.hit_total = one.hits->len;
    if (wanted && self->spec.database && self->spec.database->matches)
        self->step = holder_search_begin(&self->spec, &one, on_holders, self);
    else
        finish(self, &one);
}

pending_search *hit_lookup_begin(const holder_search_spec *spec, const source_settings *source,
                                 const char *id, page_fn *done, void *context, diag **problem)
{
    g_autoptr(arena) scratch = arena_new();
    g_autoptr(cql_query) query =
        cql_parse(cql_clause(scratch, "rec.id", id), &spec->config->cql, problem);
    if (!query)
        return NULL;
    hit_lookup *self = g_new(hit_lookup, 1);
    *self = (hit_lookup){.pending.cancel = cancel_lookup,
                         .spec = *spec,
                         .id = g_strdup(id),
                         .done = done,
                         .context = context};
    search_request asked = {.database = config_own_database(spec->config, source),
                            .query = query,
                            .start = 1,
                            .count = MIN(MOST_CANDIDATES, spec->config->limits.page_size),
                            .caller = spec->caller,
                            .timeout = spec->timeout};
    self->step = searcher_search(spec->searcher, &asked, on_candidates, self, problem);
    if (self->step)
        return &self->pending;
    free_lookup(self);
    return NULL;
}
