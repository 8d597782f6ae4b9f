#include "backends/catalogue/search.h"

#include "backends/catalogue/plan.h"
#include "backends/catalogue/screening.h"
#include "backends/catalogue/trial.h"
#include "cql/to_cql.h"

/* The answer to a longer query is not checked. */
enum { MOST_TO_CHECK = 100 };

/* How many records are fetched only to have a sample. */
enum { SAMPLE_SIZE = 10 };

/* A request that only identifies a catalogue may take its timeout divided by this. */
enum { IDENTIFY_DIVISOR = 4 };

typedef struct {
    cursor cursor;
    catalogue *catalogue;
    query_plan plan;
    trial *trial;

    /* The rest is about the fetch that is under way. For a scan, `first` and `last` are the numbers
     * of terms before and after. */
    size_t first;
    size_t next;
    size_t last;
    bool has_asked; /* A part has answered since the plan was made. */
    bool has_tried_identity;
    batch batch;
    cursor *extra; /* It asks for the catalogue's identity, a sample or a control; or NULL. */
    cql_query *for_sample; /* The query by which a sample is being fetched; or NULL. */
    GList identifying;     /* Its link in the catalogue's list, while its data is set. */
    part_range reading;    /* What a part has been asked for. */
    screening *screening;
    timer *timer;
    bool is_starting; /* The fetch has not yet returned to its caller. */
    batch_fn *done;
    void *context;
} catalogue_search;

static void proceed(catalogue_search *self);

/* ---- Beginning and ending a fetch ---- */

static void start_over(catalogue_search *self)
{
    batch_discard(&self->batch, self->cursor.tasks);
    self->batch = batch_empty();
    self->next = self->first;
    self->has_asked = false;
}

static void on_size(void *context, size_t bytes)
{
    const catalogue_search *self = context;
    cursor_report_size(&self->cursor, self->context, self->batch.size + bytes);
}

/* Hands the fetch to a cursor of the catalogue's own back end. */
static cursor *delegate(catalogue_search *self, cursor *inner)
{
    inner->deadline = self->cursor.deadline;
    inner->caller = self->cursor.caller;
    inner->tasks = self->cursor.tasks;
    inner->on_size = on_size;
    inner->is_queued = false;
    self->cursor.is_queued = false;
    return self->cursor.delegate = inner;
}

static void drop_extra(catalogue_search *self)
{
    if (self->identifying.data)
        g_queue_unlink(&self->catalogue->identifying, &self->identifying);
    self->identifying.data = NULL;
    if (self->extra)
        self->extra->source->backend->release(g_steal_pointer(&self->extra));
}

static void stop_waiting(catalogue_search *self)
{
    cursor *inner = g_steal_pointer(&self->cursor.delegate);
    if (inner)
        inner->source->backend->cancel(inner);
    drop_extra(self);
    g_clear_pointer(&self->screening, screening_cancel);
    g_clear_pointer(&self->for_sample, cql_query_unref);
    timer_stop(self->timer);
}

static void show_plan(catalogue_search *self)
{
    self->cursor.native = plan_description(&self->plan);
    self->cursor.memory = sizeof *self + plan_memory(&self->plan);
}

/* It takes over `problem`. */
static void finish(catalogue_search *self, diag *problem)
{
    self->batch.problem = problem;
    show_plan(self);
    if (self->is_starting) {
        timer_start(self->timer, 0);
        return;
    }
    g_auto(batch) result = self->batch;
    self->batch = (batch){0};
    self->done(self->context, &result);
}

/* ---- Identifying the catalogue ---- */

/* Other searches may be waiting for a connection to ask the same question. They can now go on. */
static void wake_others_identifying(catalogue *catalogue)
{
    for (GList *link = catalogue->identifying.head; link; link = link->next)
        timer_start(((catalogue_search *)link->data)->timer, 0);
}

static void on_identified(void *context, const batch *answer)
{
    catalogue_search *self = context;
    self->cursor.delegate = NULL;
    if (!answer->problem)
        catalogue_take_clues(self->catalogue, (system_clues){.identity = answer->clue});
    stop_waiting(self);
    if (!answer->problem)
        wake_others_identifying(self->catalogue);
    if (answer->problem &&
        (!self->cursor.source->backend->identifies_apart || !self->plan.made_for))
        finish(self, diag_copy(answer->problem));
    else
        proceed(self);
}

static void wait_for_identity(catalogue_search *self)
{
    if (self->cursor.source->backend->identifies_apart && self->plan.made_for)
        timer_start(self->timer, catalogue_settings(self->catalogue)->timeout / IDENTIFY_DIVISOR);
}

static void identify(catalogue_search *self)
{
    source *protocol = self->catalogue->protocol;
    self->has_tried_identity = true;
    self->extra = protocol->backend->translate(protocol, &(source_query){0}, NULL);
    self->identifying.data = self;
    g_queue_push_tail_link(&self->catalogue->identifying, &self->identifying);
    wait_for_identity(self);
    protocol->backend->identify(delegate(self, self->extra), on_identified, self);
}

static void on_timer(void *context)
{
    catalogue_search *self = context;
    if (!self->identifying.data) {
        finish(self, self->batch.problem);
        return;
    }
    /* A Z39.50 session that is opening will be needed for the search. */
    bool is_needless = self->catalogue->is_identified && self->extra->is_queued;
    bool has_hung = self->cursor.source->backend->identifies_apart && !self->extra->is_queued;
    if (is_needless || has_hung) {
        stop_waiting(self);
        proceed(self);
    } else {
        wait_for_identity(self);
    }
}

/* ---- Controls ---- */

static void on_control(void *context, const batch *answer)
{
    catalogue_search *self = context;
    self->cursor.delegate = NULL;
    drop_extra(self);
    diag *problem = trial_take_answer(self->trial, answer);
    if (problem)
        finish(self, problem);
    else
        proceed(self);
}

/* Returns whether a question has been sent. */
static bool ask_control(catalogue_search *self)
{
    self->extra = trial_next_question(self->trial);
    if (self->extra)
        self->extra->source->backend->fetch(delegate(self, self->extra), 1, 0, on_control, self);
    return self->extra;
}

/* ---- An empty answer ---- */

static screening_spec screening_spec_for(const catalogue_search *self, cql_query *sent)
{
    return (screening_spec){.sent = sent,
                            .max_record = catalogue_settings(self->catalogue)->max_record,
                            .holdings = catalogue_settings(self->catalogue)->holdings,
                            .sample = self->catalogue->sample};
}

static void keep_sample(catalogue_search *self, const screening_result *result)
{
    self->screening = NULL;
    if (result->sample.quality >= self->catalogue->sample.quality)
        self->catalogue->sample = result->sample;
}

static void doubt_empty(catalogue_search *self);

static void on_sample_read(void *context, const screening_result *result)
{
    keep_sample(context, result);
    doubt_empty(context);
}

static void on_sample(void *context, const batch *answer)
{
    catalogue_search *self = context;
    self->cursor.delegate = NULL;
    screening_spec spec = screening_spec_for(self, self->for_sample);
    spec.checks = true;
    if (!answer->problem && answer->records->len > 0)
        self->screening = screening_start(&self->cursor, spec, answer, on_sample_read, self);
    drop_extra(self);
    g_clear_pointer(&self->for_sample, cql_query_unref);
    if (!self->screening)
        doubt_empty(self);
}

static void doubt_empty(catalogue_search *self)
{
    g_autoptr(cql_query) query = trial_doubt_empty(self->trial, self->reading.part);
    self->extra = query ? catalogue_translate(self->catalogue, query->root, NULL) : NULL;
    if (!self->extra) {
        proceed(self);
        return;
    }
    self->for_sample = g_steal_pointer(&query);
    self->extra->source->backend->fetch(delegate(self, self->extra), 1, SAMPLE_SIZE, on_sample,
                                        self);
}

/* ---- Reading the parts ---- */

static void take_records(catalogue_search *self, GArray *records)
{
    search_part *part = self->reading.part;
    guint count = MIN(records->len, self->reading.count);
    for (guint i = 0; i < count; i++)
        batch_move_in(&self->batch, &g_array_index(records, fetched_record, i));
    self->next += count;
    if (count == 0 && self->reading.count > 0 && !plan_is_one_search(&self->plan))
        part->reachable = MIN(part->reachable, self->reading.start - 1);
    self->batch.has_more |= batch_is_full(&self->batch) && self->next <= self->last &&
                            self->next <= parts_reachable(self->plan.parts);
    proceed(self);
}

static void on_screened(void *context, const screening_result *result)
{
    catalogue_search *self = context;
    keep_sample(self, result);
    if (result->check) {
        answer_doubts doubts = answer_check_doubts(result->check);
        /* A record often fits several forms of a word. */
        doubts.inconclusive &=
            self->plan.asked.has_word_forms ? ~FEATURE_BIT(OR) : doubts.inconclusive;
        trial_take_doubts(self->trial, self->reading.part, doubts);
    }
    if (result->batch->problem)
        finish(self, diag_copy(result->batch->problem));
    else
        take_records(self, result->batch->records);
}

static void take_facts(catalogue_search *self, search_part *part, const batch *answer)
{
    batch *result = &self->batch;
    size_t hits = plan_hits_of(&self->plan, part, answer->hits);
    result->has_changed |= answer->has_changed || (part->is_counted && part->hits != hits);
    part->is_counted = true;
    part->hits = hits;
    part->reachable = MIN(part->reachable, answer->reachable);
    self->has_asked = true;
    self->cursor.is_sorted = part->cursor->is_sorted;
    result->partial |= answer->partial;
    result->may_omit |= answer->may_omit;
    result->is_from_new_search |= answer->is_from_new_search;
    result->has_more = answer->has_more;
    result->most_at_once = MAX(result->most_at_once, answer->most_at_once);
    result->order = answer->order;
    result->bound = answer->bound;
    result->repairs += answer->repairs;
    result->facets = answer->facets ? facet_counts_ref(answer->facets) : result->facets;
}

static bool is_to_be_checked(const catalogue_search *self, const search_part *part)
{
    return catalogue_settings(self->catalogue)->checks_answers && !self->plan.asked.is_aside &&
           (part->features & ~findings_settled(self->catalogue->findings) ||
            !*self->catalogue->sample.word) &&
           cql_count_words(part->sent->root) <= MOST_TO_CHECK;
}

static void take_failure(catalogue_search *self, const batch *answer)
{
    g_autoptr(diag) problem = diag_copy(answer->problem);
    if ((answer->clue &&
         catalogue_take_clues(self->catalogue, (system_clues){.diagnostic = answer->clue})) ||
        plan_avoid(&self->plan, problem)) {
        start_over(self);
        proceed(self);
    } else if (self->plan.is_by_years && diag_is_about_query(problem)) {
        finish(self, diag_new(DIAG_TOO_MANY_TO_SORT, NULL,
                              "it has too many hits to be fetched for sorting (limits: "
                              "sort-records), and cannot be asked for them by years: %s",
                              problem->reason));
    } else {
        finish(self, g_steal_pointer(&problem));
    }
}

static void on_part(void *context, const batch *answer)
{
    catalogue_search *self = context;
    search_part *part = self->reading.part;
    self->cursor.delegate = NULL;
    if (answer->problem) {
        take_failure(self, answer);
        return;
    }
    if (self->has_tried_identity)
        catalogue_note_no_identity(self->catalogue);
    if (self->plan.asked.is_scan) {
        self->cursor.plan.lacking = catalogue_lacking(self->catalogue);
        batch_clear(&self->batch);
        self->done(self->context, answer);
        return;
    }
    take_facts(self, part, answer);
    screening_spec spec = screening_spec_for(self, part->sent);
    spec.filter = part->filter;
    spec.checks = is_to_be_checked(self, part);
    if (answer->hits == 0 && !self->plan.asked.is_aside)
        doubt_empty(self);
    else if (self->reading.count > 0 && answer->records->len > 0 && (spec.filter || spec.checks))
        self->screening = screening_start(&self->cursor, spec, answer, on_screened, self);
    else
        take_records(self, answer->records);
}

static void read_part(catalogue_search *self, part_range range)
{
    const backend *kind = range.part->cursor->source->backend;
    self->reading = range;
    (self->plan.asked.is_scan ? kind->scan : kind->fetch)(delegate(self, range.part->cursor),
                                                          range.start, range.count, on_part, self);
}

/* ---- The next step ---- */

/* Its part is NULL if there is nothing more to read. */
static part_range next_range(catalogue_search *self, diag **problem)
{
    query_plan *plan = &self->plan;
    if (plan->asked.is_scan)
        return (part_range){part_at(plan->parts, 0), self->first, self->last};
    size_t last = MIN(self->last, plan_limit(plan));
    size_t wanted = self->batch.has_more || self->next > last ? 0 : last - self->next + 1;
    if (plan_is_one_search(plan))
        return (part_range){self->has_asked ? NULL : part_at(plan->parts, 0), self->next, wanted};
    return plan_next_range(plan, self->next, wanted, problem);
}

/* A catalogue that has failed one control gets the others before it is believed. */
static bool ask_any_control(catalogue_search *self)
{
    const query_plan *plan = &self->plan;
    if (plan->asked.is_scan || plan->asked.is_aside)
        return false;
    if (findings_failed(self->catalogue->findings))
        trial_require(self->trial, parts_features(plan->parts));
    return ask_control(self);
}

/* All parts have been read. This ends the fetch, unless their counts call for samples or slices of
 * years, and returns whether the fetch goes on. */
static bool complete_plan(catalogue_search *self)
{
    if (plan_add_samples(&self->plan)) {
        start_over(self);
        return true;
    }
    if (!plan_needs_years(&self->plan, &self->cursor, self->batch.order)) {
        self->cursor.plan = plan_fix(&self->plan, self->next, &self->batch);
        finish(self, NULL);
        return false;
    }
    /* Slices that were misread would lose records without a sign. */
    if (!trial_require(self->trial, FEATURE_BIT(RANGES) | FEATURE_BIT(NOT))) {
        plan_by_years(&self->plan);
        start_over(self);
    }
    return true;
}

/* Takes one step, and returns whether another is to follow at once. */
static bool step(catalogue_search *self, diag **problem)
{
    if (catalogue_needs_identifying(self->catalogue) && !self->has_tried_identity) {
        identify(self);
        return false;
    }
    plan_update_result update = plan_update(&self->plan, &self->cursor, problem);
    if (update == PLAN_CHANGED)
        start_over(self);
    if (update == PLAN_FAILED || ask_any_control(self))
        return false;
    if (!plan_is_current(&self->plan))
        return true;

    part_range range = next_range(self, problem);
    if (range.part)
        read_part(self, range);
    return !range.part && !*problem && complete_plan(self);
}

static void proceed(catalogue_search *self)
{
    diag *problem = NULL;
    while (step(self, &problem))
        ;
    if (problem)
        finish(self, problem);
}

/* ---- The methods ---- */

static void begin(catalogue_search *self, size_t first, size_t last, batch_fn *done, void *context)
{
    self->first = self->next = first;
    self->last = last;
    self->has_asked = self->has_tried_identity = false;
    self->batch = batch_empty();
    self->done = done;
    self->context = context;
    self->is_starting = true;
    proceed(self);
    self->is_starting = false;
}

void catalogue_search_fetch(cursor *cursor, size_t start, size_t count, batch_fn *done,
                            void *context)
{
    begin((catalogue_search *)cursor, start, start + count - 1, done, context);
}

void catalogue_search_scan(cursor *cursor, size_t before, size_t after, batch_fn *done,
                           void *context)
{
    begin((catalogue_search *)cursor, before, after, done, context);
}

void catalogue_search_cancel(cursor *cursor)
{
    catalogue_search *self = (catalogue_search *)cursor;
    stop_waiting(self);
    batch_discard(&self->batch, cursor->tasks);
}

/* A profile may give a catalogue an index, and Solr has none without one. */
static bool may_be_accepted_later(catalogue_search *self, const diag *problem)
{
    if (self->catalogue->is_identified)
        return false;
    g_autoptr(arena) scratch = arena_new();
    const cql_node *word = cql_simple_clause(scratch, "cql.serverChoice", "=", "word");
    cql_abilities abilities = catalogue_abilities(self->catalogue, 0);
    return (self->plan.asked.may_wait &&
            (problem->code == DIAG_INDEX || problem->code == DIAG_CONTEXT_SET)) ||
           !cql_can_send(&abilities, word);
}

cursor *catalogue_search_new(source *source, const source_query *asked, diag **problem)
{
    catalogue *owner = (catalogue *)source;
    catalogue_search *self = g_new(catalogue_search, 1);
    *self = (catalogue_search){.cursor.source = source,
                               .catalogue = owner,
                               .trial = trial_new(owner),
                               .timer = timer_new(owner->loop, on_timer, self)};
    g_autoptr(diag) refusal = NULL;
    if (plan_init(&self->plan, owner, asked, &refusal) || may_be_accepted_later(self, refusal)) {
        show_plan(self);
        return &self->cursor;
    }
    diag_move(problem, g_steal_pointer(&refusal));
    catalogue_search_free(&self->cursor);
    return NULL;
}

void catalogue_search_free(cursor *cursor)
{
    catalogue_search *self = (catalogue_search *)cursor;
    timer_free(self->timer);
    trial_free(self->trial);
    plan_clear(&self->plan);
    g_free(self);
}
