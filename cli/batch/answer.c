#include "cli/batch/answer.h"

#include "base/for_each.h"
#include "cli/batch/lookup.h"
#include "records/match/detail_score.h"
#include "records/match/match.h"

const char *row_state_name(row_state state)
{
    static const char *const names[] = {"found", "doubtful", "not found", "unknown", "bad"};
    return names[state];
}

void row_answer_clear(row_answer *answer)
{
    hit_copy_clear(answer->best);
    *answer = (row_answer){.arena = answer->arena};
}

static void add_note(row_answer *self, const char *note)
{
    self->note = self->note ? arena_printf(self->arena, "%s; %s", self->note, note)
                            : arena_strdup(self->arena, note);
}

void row_answer_refuse(row_answer *answer, const char *fault)
{
    answer->state = ROW_BAD;
    answer->note = arena_strdup(answer->arena, fault);
}

static bool is_missing(const row_answer *self, const source_settings *source)
{
    FOR_EACH_IN (const missing_source, each, self->missing, self->missing_count)
        if (each->source == source)
            return true;
    return false;
}

void row_answer_add_missing(row_answer *answer, const source_settings *source, const char *reason)
{
    if (is_missing(answer, source))
        return;
    answer->missing =
        arena_grow(answer->arena, answer->missing, answer->missing_count, sizeof(missing_source));
    answer->missing[answer->missing_count++] =
        (missing_source){source, arena_strdup(answer->arena, reason)};
}

static bool lacks_needed_source(const row_answer *self)
{
    FOR_EACH_IN (const missing_source, each, self->missing, self->missing_count)
        if (!each->source->is_optional)
            return true;
    return false;
}

bool row_answer_is_complete(const row_answer *answer)
{
    return answer->state < ROW_UNKNOWN && !lacks_needed_source(answer);
}

/* ---- The records that an identifier has found ---- */

typedef struct {
    const hit *hit;
    record *record;
    sought_fit fit;
    const match_profile *profile;
    size_t first_duplicate; /* Its own index, or that of an earlier record of the same item. */
} candidate;

static void clear_candidate(void *item)
{
    record_free(((candidate *)item)->record);
}

static candidate *candidate_at(const GArray *found, size_t index)
{
    return &g_array_index(found, candidate, index);
}

static const source_settings *source_of(const candidate *each)
{
    return each->hit->holders->source;
}

/* Gives the records in the order of their sources in the config. */
static GArray *read_candidates(const sought *wanted, const result_page *page)
{
    GArray *found = g_array_new(false, false, sizeof(candidate));
    g_array_set_clear_func(found, clear_candidate);
    for (guint s = 0; s < page->reports->len; s++) {
        const source_report *report = page->reports->pdata[s];
        for (guint i = 0; i < page->hits->len; i++) {
            candidate each = {.hit = page->hits->pdata[i]};
            if (!each.hit || source_of(&each) != report->source)
                continue;
            each.record = hit_record(each.hit);
            each.fit = sought_fit_of(wanted, each.record, each.hit->holders);
            g_array_append_val(found, each);
        }
    }
    return found;
}

static bool is_duplicate(const GArray *found, size_t first, size_t index)
{
    const candidate *later = candidate_at(found, index);
    for (size_t i = first; i < index; i++)
        if (candidate_at(found, i)->first_duplicate == first &&
            source_of(candidate_at(found, i)) == source_of(later))
            return false;
    const match_profile *earlier = candidate_at(found, first)->profile;
    return match_compare(earlier, later->profile).strength > 0 ||
           profile_equal(earlier, later->profile);
}

static size_t count_items(GArray *found)
{
    size_t count = 0;
    for (size_t i = 0; i < found->len; i++) {
        candidate *each = candidate_at(found, i);
        each->profile = found->len > 1 ? profile_of(each->record->arena, each->record) : NULL;
        size_t first = 0;
        while (first < i && !(candidate_at(found, first)->first_duplicate == first &&
                              is_duplicate(found, first, i)))
            first++;
        each->first_duplicate = first;
        count += first == i;
    }
    return count;
}

/* Makes one hit of the fullest record and the holders of all. */
static hit *join_candidates(arena *arena, const GArray *found)
{
    size_t fullest = 0;
    size_t most = 0;
    for (size_t i = 0; i < found->len; i++) {
        size_t score = record_detail_score(candidate_at(found, i)->record);
        fullest = score > most ? i : fullest;
        most = MAX(most, score);
    }
    hit *best = hit_copy(arena, candidate_at(found, fullest)->hit);
    holder *last = best->holders;
    for (size_t i = 0; i < found->len; i++) {
        hit *copy = i == fullest ? NULL : hit_copy(arena, candidate_at(found, i)->hit);
        if (copy)
            last = last->next = g_steal_pointer(&copy->holders);
        hit_copy_clear(copy);
    }
    return best;
}

static size_t count_of_source(const GArray *found, const source_settings *source, sought_fit least)
{
    size_t count = 0;
    for (size_t i = 0; i < found->len; i++)
        count +=
            source_of(candidate_at(found, i)) == source && candidate_at(found, i)->fit >= least;
    return count;
}

/* Names the sources that are no holders, but are not known to lack the item either. */
static void note_other_sources(row_answer *self, const GArray *found, const sought *wanted,
                               const result_page *page, const number_trials *trials)
{
    for (guint i = 0; i < page->reports->len; i++) {
        const source_report *report = page->reports->pdata[i];
        const source_settings *source = report->source;
        if (count_of_source(found, source, NUMBER_OWN) > 0)
            continue;
        const char *doubt = number_trials_doubt(trials, wanted, source);
        if (doubt)
            row_answer_add_missing(self, source, doubt);
        if (page->total > page->hits->len &&
            source_report_hits(report) > count_of_source(found, source, NUMBER_ABSENT))
            row_answer_add_missing(self, source, "it finds too many records to test them all");
        if (count_of_source(found, source, NUMBER_MENTIONED) > 0)
            add_note(self, arena_printf(self->arena,
                                        "%s finds it in a record that does not have it as its own "
                                        "number",
                                        source->name));
    }
}

static sought_fit keep_best_fit(GArray *found)
{
    sought_fit best = NUMBER_MENTIONED;
    for (size_t i = 0; i < found->len; i++)
        best = MAX(best, candidate_at(found, i)->fit);
    for (guint i = found->len; i-- > 0;)
        if (candidate_at(found, i)->fit < best)
            g_array_remove_index(found, i);
    return best;
}

static void read_records(row_answer *self, const sought *wanted, const result_page *page,
                         const number_trials *trials)
{
    g_autoptr(GArray) found = read_candidates(wanted, page);
    note_other_sources(self, found, wanted, page, trials);
    bool is_own = keep_best_fit(found) == NUMBER_OWN;
    if (found->len == 0)
        return;
    self->best = join_candidates(self->arena, found);
    size_t unread = page->total - MIN(page->total, page->hits->len);
    self->count = count_items(found) + unread;
    self->is_exact = unread == 0;
    self->state = is_own ? ROW_FOUND : ROW_DOUBTFUL;
    if (is_own && wanted->values[0].kind == SOUGHT_ID && self->count > 1) {
        self->state = ROW_DOUBTFUL;
        add_note(self, "different records have this id; name one source with -s");
    }
}

/* ---- Any row ---- */

static void read_first_hit(row_answer *self, const result_page *page)
{
    self->best = page->hits->len > 0 ? hit_copy(self->arena, page->hits->pdata[0]) : NULL;
    if (!self->best)
        return;
    self->state = ROW_FOUND;
    self->count = page->total;
    self->is_exact = page->is_exact;
}

static void read_reports(row_answer *self, const result_page *page)
{
    for (guint i = 0; i < page->reports->len; i++) {
        const source_report *report = page->reports->pdata[i];
        g_autofree char *shortfall = source_report_shortfall(report);
        if (shortfall)
            row_answer_add_missing(self, report->source, shortfall);
    }
}

static bool has_any_answer(const row_answer *self, const result_page *page)
{
    for (guint i = 0; i < page->reports->len; i++)
        if (!is_missing(self, ((const source_report *)page->reports->pdata[i])->source))
            return true;
    return false;
}

void row_answer_read(row_answer *answer, const sought *wanted, const result_page *page,
                     const number_trials *trials)
{
    read_reports(answer, page);
    g_autofree char *fault = result_page_fault(page);
    answer->is_exact = true;
    if (wanted->note)
        add_note(answer, wanted->note);
    if (fault && answer->missing_count == 0)
        add_note(answer, fault);
    if (!fault && sought_is_identifier(wanted))
        read_records(answer, wanted, page, trials);
    else if (!fault)
        read_first_hit(answer, page);
    if (!answer->best)
        answer->state = has_any_answer(answer, page) && !fault && !lacks_needed_source(answer)
                            ? ROW_NOT_FOUND
                            : ROW_UNKNOWN;
    if (!answer->is_exact)
        add_note(answer, "the count may be too high, since not every hit was read");
}

void row_answer_doubt_author(row_answer *answer)
{
    answer->state = ROW_DOUBTFUL;
    add_note(answer, "the title is found, but not with this author");
}

void row_answer_read_holders(row_answer *answer, const result_page *one)
{
    hit_copy_clear(answer->best);
    answer->best = hit_copy(answer->arena, one->hits->pdata[0]);
    for (const possible_holder *each = ((const hit *)one->hits->pdata[0])->possible_holders; each;
         each = each->next) {
        if (each->doubt == DOUBT_UNANSWERED)
            row_answer_add_missing(answer, each->source, "it did not say whether it has this hit");
        else
            add_note(answer, arena_printf(answer->arena, "%s may have it too", each->source->name));
    }
}
