/* Each source is asked by itself, one query after another, until a record matches by the rules that
 * merge a list. A source works through the page's hits at its own pace, so a slow one delays no
 * other. */
#include "gateway/search/holders/holder_search.h"

#include "base/for_each.h"
#include "gateway/search/holders/holder_queries.h"
#include "records/match/comparison.h"
#include "records/match/match.h"

enum { HITS_PER_QUERY = 50, LOOKUPS_PER_SOURCE = 3 };

typedef struct holder_search holder_search;

/* What is known of one hit at one source. */
typedef struct {
    bool is_open; /* the source has still to be asked */
    holder_doubt doubt;
    hit *found; /* a copy; or NULL */
} finding;

typedef struct {
    hit *hit; /* or NULL */
    const match_profile *profile;
    holder_queries queries;
    finding *findings; /* one for each source of the database */
} wanted_hit;

typedef struct {
    size_t index; /* in the database */
    const source_settings *settings;
    size_t next_wanted;
    bool has_failed; /* it is not asked about any further hit */
} asked_source;

/* The search for one hit after another at one source. */
typedef struct {
    holder_search *search;
    asked_source *source;
    const wanted_hit *wanted; /* NULL when there is no more to do */
    finding *finding;
    size_t next_query;
    pending_search *pending; /* or NULL */
    task *comparing;         /* or NULL */
    result_page *answer;     /* to the last query; or NULL */
    guint next_hit;
    const hit *best; /* in `answer`; or NULL */
    int best_score;
} source_lookup;

struct holder_search {
    pending_search pending;
    holder_search_spec spec;
    result_page *page; /* its arena has all that is not freed by itself */
    bool trusts_list;  /* see holder_search_complete() */
    task *preparing;
    timer *deadline;
    wanted_hit *wanted; /* one for each hit of the page */
    size_t prepared;
    source_lookup *lookups;
    size_t lookup_count;
    size_t unfinished;
    page_fn *done;
    void *context;
};

static const GPtrArray *sources_of(const holder_search *self)
{
    return self->spec.database->sources;
}

/* ---- The end ---- */

static void stop_lookups(holder_search *self)
{
    FOR_EACH_IN (source_lookup, each, self->lookups, self->lookup_count) {
        pending_search *asking = g_steal_pointer(&each->pending);
        if (asking)
            asking->cancel(asking);
        g_clear_pointer(&each->comparing, task_cancel);
        g_clear_pointer(&each->answer, result_page_free);
    }
}

static void free_search(pending_search *pending)
{
    holder_search *self = (holder_search *)pending;
    g_clear_pointer(&self->preparing, task_cancel);
    g_clear_pointer(&self->deadline, timer_free);
    stop_lookups(self);
    FOR_EACH_IN (const wanted_hit, wanted, self->wanted, self->prepared)
        FOR_EACH_IN (const finding, each, wanted->findings, sources_of(self)->len)
            hit_copy_clear(each->found);
    result_page_free(self->page);
    g_free(self);
}

static void add_findings(holder_search *self, const wanted_hit *wanted)
{
    holder **holders = &wanted->hit->holders;
    possible_holder **possible = &wanted->hit->possible_holders;
    for (guint i = 0; i < sources_of(self)->len; i++) {
        const finding *each = &wanted->findings[i];
        holder_doubt doubt = MAX(each->doubt, each->is_open ? DOUBT_UNSEARCHED : DOUBT_NONE);
        while (*holders)
            holders = &(*holders)->next;
        if (each->found) {
            *holders = g_steal_pointer(&each->found->holders);
            wanted->hit->holders_memory += each->found->holders_memory;
        } else if (doubt != DOUBT_NONE) {
            *possible = arena_array(self->page->arena, possible_holder, 1);
            **possible = (possible_holder){sources_of(self)->pdata[i], doubt, NULL};
            possible = &(*possible)->next;
        }
    }
}

static void finish(holder_search *self)
{
    FOR_EACH_IN (const wanted_hit, each, self->wanted, self->prepared)
        if (each->hit)
            add_findings(self, each);
    self->done(self->context, self->page);
    free_search(&self->pending);
}

static void finish_lookup(holder_search *self)
{
    if (--self->unfinished == 0)
        finish(self);
}

static void on_deadline(void *context)
{
    holder_search *self = context;
    stop_lookups(self);
    FOR_EACH_IN (const source_lookup, each, self->lookups, self->lookup_count)
        if (each->wanted)
            each->finding->doubt = DOUBT_UNANSWERED;
    finish(self);
}

/* ---- Asking one source ---- */

static void go_on(source_lookup *self);

static void add_doubt(source_lookup *self, holder_doubt doubt)
{
    self->finding->doubt = MAX(self->finding->doubt, doubt);
}

/* Two records may agree in title and year, and say too little else to be merged. */
static bool are_similar(const match_profile *a, const match_profile *b)
{
    profile_comparison cmp = profiles_compare(a, b);
    return cmp.title == TITLES_EQUAL && a->year == b->year && cmp.publisher != CONFLICT;
}

/* Two sources may have copies of the same two records, which differ in little but the id. And a
 * copy of a record, with its id, is of the same item however little it says. */
static void compare(source_lookup *self, const hit *candidate)
{
    const match_profile *wanted = self->wanted->profile;
    g_autoptr(record) found = hit_record(candidate);
    const match_profile *profile = profile_of(found->arena, found);
    match_result match = match_compare(wanted, profile);
    const char *id = candidate->holders->id;
    bool has_same_id = id && g_strcmp0(id, self->wanted->hit->holders->id) == 0;
    bool is_item = match.strength > 0 || (has_same_id && profile_equal(wanted, profile));
    int score = is_item ? 2 * match.strength + has_same_id : 0;
    if (score > self->best_score) {
        self->best = candidate;
        self->best_score = score;
    }
    if (!is_item && !match.forbidden && are_similar(wanted, profile))
        add_doubt(self, DOUBT_SIMILAR);
}

static bool compare_next_hit(void *context)
{
    source_lookup *self = context;
    const GPtrArray *hits = self->answer->hits;
    const hit *candidate = self->next_hit < hits->len ? hits->pdata[self->next_hit++] : NULL;
    if (candidate)
        compare(self, candidate);
    return self->next_hit < hits->len;
}

static void on_compared(void *context)
{
    source_lookup *self = context;
    self->comparing = NULL;
    self->finding->found = hit_copy(self->search->page->arena, g_steal_pointer(&self->best));
    g_clear_pointer(&self->answer, result_page_free);
    go_on(self);
}

static void note_answer(source_lookup *self, const result_page *page)
{
    const source_report *report = page->reports->len > 0 ? page->reports->pdata[0] : NULL;
    bool is_decisive = self->wanted->queries.items[self->next_query - 1].is_decisive;
    if (!report || report->state > SOURCE_UNSUPPORTED) {
        self->source->has_failed = true;
        add_doubt(self, DOUBT_UNANSWERED);
    } else if (is_decisive && (!source_report_is_complete(report) || page->problems->len > 0 ||
                               page->total > page->hits->len)) {
        add_doubt(self, DOUBT_UNSEARCHED);
    }
}

static void on_answer(void *context, const result_page *page)
{
    source_lookup *self = context;
    const holder_search_spec *spec = &self->search->spec;
    self->pending = NULL;
    note_answer(self, page);
    self->answer = result_page_copy(page);
    self->next_hit = 0;
    self->best_score = 0;
    self->comparing = task_start(
        searcher_tasks(spec->searcher),
        &(task_spec){spec->caller, result_page_memory(page), compare_next_hit, on_compared, self});
}

static pending_search *begin_query(source_lookup *self, const char *text)
{
    const holder_search_spec *spec = &self->search->spec;
    g_autoptr(diag) problem = NULL;
    g_autoptr(cql_query) query = cql_parse(text, &spec->config->cql, &problem);
    search_request asked = {.database = config_own_database(spec->config, self->source->settings),
                            .query = query,
                            .start = 1,
                            .count = HITS_PER_QUERY,
                            .caller = spec->caller,
                            .timeout = spec->config->linking.timeout};
    return query && asked.database
               ? searcher_search(spec->searcher, &asked, on_answer, self, &problem)
               : NULL;
}

/* Returns false if there is no more to ask about the present hit. */
static bool ask_next(source_lookup *self)
{
    const holder_queries *queries = &self->wanted->queries;
    while (!self->pending && !self->finding->found && self->next_query < queries->count) {
        const holder_query *query = &queries->items[self->next_query++];
        if (query->is_for_catalogues && self->source->settings->backend->fetches_cheaply)
            continue;
        self->pending = self->source->has_failed ? NULL : begin_query(self, query->cql);
        if (self->source->has_failed)
            add_doubt(self, DOUBT_UNANSWERED);
        else if (!self->pending && query->is_decisive)
            add_doubt(self, DOUBT_UNSEARCHED);
    }
    return self->pending;
}

static bool take_next_hit(source_lookup *self)
{
    while (self->source->next_wanted < self->search->prepared) {
        self->wanted = &self->search->wanted[self->source->next_wanted++];
        self->finding = &self->wanted->findings[self->source->index];
        self->next_query = 0;
        if (self->finding->is_open) {
            self->finding->is_open = false;
            return true;
        }
    }
    self->wanted = NULL;
    return false;
}

static void go_on(source_lookup *self)
{
    while (!self->wanted || !ask_next(self)) {
        if (!take_next_hit(self)) {
            finish_lookup(self->search);
            return;
        }
    }
}

/* ---- The beginning ---- */

static bool is_holder(const hit *hit, const source_settings *source)
{
    for (const holder *each = hit->holders; each; each = each->next)
        if (g_str_equal(each->source->name, source->name))
            return true;
    return false;
}

static const source_report *report_on(const result_page *page, const source_settings *source)
{
    for (guint i = 0; i < page->reports->len; i++) {
        const source_report *report = page->reports->pdata[i];
        if (g_str_equal(report->source->name, source->name))
            return report;
    }
    return NULL;
}

/* What the list tells of a source that it does not name as a holder. One that has been read to its
 * end may still have the item, in a record that lacks the subject or the ISBN that was sought. */
static finding finding_from_list(const holder_search *self, const source_settings *source)
{
    const source_report *report = report_on(self->page, source);
    if (source->is_authority || (self->trusts_list && !self->spec.database->matches))
        return (finding){0};
    if (report &&
        (self->trusts_list ? report->state > SOURCE_UNSUPPORTED : report->state == SOURCE_TIMEOUT))
        return (finding){.doubt = DOUBT_UNANSWERED};
    return (finding){.is_open = true};
}

static void prepare_hit(const holder_search *self, wanted_hit *wanted)
{
    bool is_settled = true;
    for (guint i = 0; i < sources_of(self)->len; i++) {
        if (!is_holder(wanted->hit, sources_of(self)->pdata[i]))
            wanted->findings[i] = finding_from_list(self, sources_of(self)->pdata[i]);
        is_settled &= !wanted->findings[i].is_open && wanted->findings[i].doubt == DOUBT_NONE;
    }
    if (is_settled)
        return;
    arena *arena = self->page->arena;
    g_autoptr(record) own = hit_record(wanted->hit);
    if (record_kind_of(own) != KIND_BIBLIOGRAPHIC) {
        memset(wanted->findings, 0, sources_of(self)->len * sizeof(finding));
        return;
    }
    wanted->profile = profile_of(arena, own);
    wanted->queries =
        holder_queries_of(arena, own, wanted->profile->year, wanted->hit->holders->id);
}

static bool prepare_next_hit(void *context)
{
    holder_search *self = context;
    const GPtrArray *hits = self->page->hits;
    if (self->prepared == hits->len)
        return false;
    wanted_hit *wanted = &self->wanted[self->prepared];
    wanted->hit = hits->pdata[self->prepared++];
    wanted->findings = arena_array(self->page->arena, finding, sources_of(self)->len);
    if (wanted->hit)
        prepare_hit(self, wanted);
    return self->prepared < hits->len;
}

static void begin_lookups(holder_search *self, size_t index)
{
    asked_source *source = arena_array(self->page->arena, asked_source, 1);
    *source = (asked_source){.index = index, .settings = sources_of(self)->pdata[index]};
    for (size_t i = 0; i < LOOKUPS_PER_SOURCE; i++) {
        source_lookup *lookup = &self->lookups[self->lookup_count++];
        *lookup = (source_lookup){.search = self, .source = source};
        self->unfinished++;
        go_on(lookup);
    }
}

static void on_prepared(void *context)
{
    holder_search *self = context;
    size_t count = sources_of(self)->len;
    self->preparing = NULL;
    self->lookups = arena_array(self->page->arena, source_lookup, count * LOOKUPS_PER_SOURCE);
    if (self->spec.timeout > 0) {
        self->deadline = timer_new(searcher_loop(self->spec.searcher), on_deadline, self);
        timer_start(self->deadline, self->spec.timeout);
    }
    for (size_t i = 0; i < count; i++)
        begin_lookups(self, i);
    finish_lookup(self);
}

static pending_search *begin(const holder_search_spec *spec, const result_page *page,
                             bool trusts_list, page_fn *done, void *context)
{
    holder_search *self = g_new(holder_search, 1);
    *self = (holder_search){.pending.cancel = free_search,
                            .spec = *spec,
                            .page = result_page_copy(page),
                            .trusts_list = trusts_list,
                            .unfinished = 1, /* for on_prepared() */
                            .done = done,
                            .context = context};
    self->wanted = arena_array(self->page->arena, wanted_hit, page->hits->len);
    self->preparing = task_start(
        searcher_tasks(spec->searcher),
        &(task_spec){spec->caller, result_page_memory(page), prepare_next_hit, on_prepared, self});
    return &self->pending;
}

pending_search *holder_search_begin(const holder_search_spec *spec, const result_page *page,
                                    page_fn *done, void *context)
{
    return begin(spec, page, false, done, context);
}

pending_search *holder_search_complete(const holder_search_spec *spec, const result_page *page,
                                       page_fn *done, void *context)
{
    holder_search_spec limited = *spec;
    if (limited.timeout <= 0 || limited.timeout > spec->config->timeout)
        limited.timeout = spec->config->timeout;
    return begin(&limited, page, true, done, context);
}
