#include "cli/batch/number_trials.h"

#include "base/for_each.h"
#include "cli/batch/lookup.h"
#include "cli/probe/common_words.h"
#include "cql/to_cql.h"

enum { SAMPLE_RECORDS = 50, MOST_FAILURES = 3 };

typedef struct {
    number_trials *trials;
    const source_settings *source;
    sought_value number; /* Its text is NULL until a record with such a number has been found. */
    size_t word;         /* The index of the common word whose hits are to be looked through. */
    size_t failures;
    pending_search *pending; /* or NULL */
    bool is_done;
    const char *doubt; /* It is NULL if the source has passed. */
} trial;

struct number_trials {
    arena *arena;
    searcher *searcher;
    GPtrArray *all; /* Of trial. */
};

number_trials *number_trials_new(searcher *searcher)
{
    arena *memory = arena_new();
    number_trials self = {memory, searcher, g_ptr_array_new()};
    return arena_memdup(memory, &self, sizeof self);
}

void number_trials_free(number_trials *trials)
{
    for (guint i = 0; i < trials->all->len; i++) {
        pending_search *pending = ((trial *)trials->all->pdata[i])->pending;
        if (pending)
            pending->cancel(pending);
    }
    g_ptr_array_unref(trials->all);
    arena_free(trials->arena);
}

/* ---- One trial ---- */

static void end_trial(trial *self, const char *doubt)
{
    self->is_done = true;
    self->doubt = doubt;
}

/* A number that is also in the record's id could be found by that alone, so another is better. */
static void choose_number(trial *self, const result_page *page)
{
    for (guint i = 0; i < page->hits->len; i++) {
        const hit *each = page->hits->pdata[i];
        g_autoptr(record) found = each ? hit_record(each) : NULL;
        const char *number = found ? sought_number_in(found, self->number.kind) : NULL;
        bool is_in_id = number && each->holders->id && strstr(each->holders->id, number);
        if (number && (!is_in_id || !self->number.text))
            self->number.text = arena_strdup(self->trials->arena, number);
        if (number && !is_in_id)
            return;
    }
}

static bool has_number(trial *self, const result_page *page)
{
    for (guint i = 0; i < page->hits->len; i++) {
        const hit *each = page->hits->pdata[i];
        g_autoptr(record) found = each ? hit_record(each) : NULL;
        if (found &&
            sought_fit_of(&(sought){&self->number, .count = 1}, found, each->holders) == NUMBER_OWN)
            return true;
    }
    return false;
}

static void go_on(trial *self);

static void on_page(void *context, const result_page *page)
{
    trial *self = context;
    const source_report *report = page->reports->len > 0 ? page->reports->pdata[0] : NULL;
    const char *title = sought_kind_title(self->number.kind);
    self->pending = NULL;
    if (!report || report->state > SOURCE_UNSUPPORTED) {
        /* The next row that the source answers goes on with the trial. */
        if (++self->failures == MOST_FAILURES)
            end_trial(self, arena_printf(self->trials->arena,
                                         "it fails when it is tried with its own %ss", title));
    } else if (self->number.text) {
        end_trial(self, has_number(self, page)
                            ? NULL
                            : arena_printf(self->trials->arena,
                                           "it does not find its own records by their %s", title));
    } else {
        choose_number(self, page);
        self->word++;
        go_on(self);
    }
}

static bool ask(trial *self)
{
    arena *arena = self->trials->arena;
    const config *settings = searcher_config(self->trials->searcher);
    const char *text = self->number.text
                           ? sought_query(arena, &(sought){&self->number, .count = 1}, settings)
                           : cql_clause(arena, "dc.title", common_words[self->word]);
    g_autoptr(diag) problem = NULL;
    g_autoptr(cql_query) query = cql_parse(text, &settings->cql, &problem);
    search_request asked = {.database = config_database(settings, self->source->name),
                            .query = query,
                            .start = 1,
                            .count = SAMPLE_RECORDS,
                            .caller = "",
                            .has_lifetime = true};
    self->pending =
        query ? searcher_search(self->trials->searcher, &asked, on_page, self, &problem) : NULL;
    return self->pending;
}

static void go_on(trial *self)
{
    bool can_ask = self->number.text || self->word < G_N_ELEMENTS(common_words);
    if (!can_ask || !ask(self))
        end_trial(self, arena_printf(self->trials->arena,
                                     "nothing shows that its records can be found by their %s",
                                     sought_kind_title(self->number.kind)));
}

/* ---- All trials ---- */

static trial *find_trial(const number_trials *self, const source_settings *source, sought_kind kind)
{
    for (guint i = 0; i < self->all->len; i++) {
        trial *each = self->all->pdata[i];
        if (each->source == source && each->number.kind == kind)
            return each;
    }
    return NULL;
}

static bool lacks_own_index(sought_kind kind)
{
    return kind == SOUGHT_DOI || kind == SOUGHT_URN || kind == SOUGHT_OCLC || kind == SOUGHT_NBN;
}

/* Stores and tables are searched by srugate itself. */
static void begin_trial(number_trials *self, const source_settings *source, sought_kind kind)
{
    if (source->backend->fetches_cheaply || !lacks_own_index(kind))
        return;
    trial *found = find_trial(self, source, kind);
    if (!found) {
        found =
            arena_memdup(self->arena, &(trial){self, source, .number.kind = kind}, sizeof(trial));
        g_ptr_array_add(self->all, found);
    }
    if (!found->is_done && !found->pending)
        go_on(found);
}

bool number_trials_begin(number_trials *trials, const sought *wanted, const result_page *page)
{
    for (guint i = 0; i < page->reports->len; i++) {
        const source_report *report = page->reports->pdata[i];
        FOR_EACH_IN (const sought_value, each, wanted->values, wanted->count)
            if (report->state == SOURCE_OK)
                begin_trial(trials, report->source, each->kind);
    }
    return number_trials_are_running(trials);
}

bool number_trials_are_running(const number_trials *trials)
{
    for (guint i = 0; i < trials->all->len; i++)
        if (((const trial *)trials->all->pdata[i])->pending)
            return true;
    return false;
}

const char *number_trials_doubt(const number_trials *trials, const sought *wanted,
                                const source_settings *source)
{
    FOR_EACH_IN (const sought_value, each, wanted->values, wanted->count) {
        const trial *found = find_trial(trials, source, each->kind);
        if (found && found->doubt)
            return found->doubt;
    }
    return NULL;
}
