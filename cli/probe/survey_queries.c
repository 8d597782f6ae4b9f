/* What a catalogue can be asked: indexes, truncation, sorting and scan. Where it can, a trial looks
 * for something that the sample has, since some catalogues find nothing instead of refusing. */
#include "base/text/date.h"
#include "base/text/text.h"
#include "cli/probe/survey.h"
#include "records/citation/citation.h"

#include <string.h>

enum { SORTED_SAMPLE = 20, SHORTEST_TO_TRUNCATE = 4, SCANNED = 3 };

typedef struct {
    const char *name;
    dc_element element;
    const char *any_term;
    const char *other_uses; /* Bib-1 attributes that mean much the same */
    const char *other_names;
} tried_index;

static const tried_index indexes[] = {
    {"cql.serverChoice", DC_TITLE, "history", "1=1035 1=1017", "all_for_ui anywhere any all"},
    {"dc.title", DC_TITLE, "history", "", "title tit"},
    {"dc.creator", DC_CREATOR, "smith", "1=1004 1=1", "creator author"},
    {"dc.subject", DC_SUBJECT, "history", "", "subject subjects"},
    {"dc.publisher", DC_PUBLISHER, "press", "", "publisher"},
    {"dc.date", DC_DATE, "2000", "1=30", "date year main_pub_date"},
    {"bath.isbn", DC_IDENTIFIER, "9780306406157", "1=1007", "isbn"},
    {"bath.issn", DC_COUNT, "0028-0836", "1=1007", "issn"},
    {"rec.identifier", DC_COUNT, "1", "", "id recordid mms_id"},
};

static const char *known_term(survey *self, dc_element element)
{
    if (element != DC_DATE && element != DC_IDENTIFIER)
        return element == DC_COUNT ? NULL : survey_word(self, element, true);
    for (guint i = 0; i < self->sample->len; i++) {
        for (const dc_value *value = record_dc(self->sample->pdata[i])->values[element]; value;
             value = value->next) {
            date_span span;
            identifier id = identifier_recognise(self->trials.arena, value->text);
            if (element == DC_DATE && date_find(value->text, &span))
                return arena_printf(self->trials.arena, "%d", span.first / DATE_YEAR);
            if (id.kind == IDENTIFIER_ISBN)
                return id.value;
        }
    }
    return NULL;
}

static const char *first_name(survey *self)
{
    for (guint i = 0; i < self->sample->len; i++) {
        const char *name = citation_of(record_marc(self->sample->pdata[i])).parts[CITE_LAST_NAME];
        if (name && g_str_is_ascii(name))
            return name;
    }
    return NULL;
}

typedef enum { WORKS, FINDS_NOTHING, IS_REFUSED, HAS_FAILED } verdict;

static verdict try_index(survey *self, const tried_index *index)
{
    const char *known = known_term(self, index->element);
    g_auto(outcome) result = trials_search(
        &self->trials, cql_clause(self->trials.arena, index->name, known ? known : index->any_term),
        0);
    if (result.problem)
        return diag_is_about_query(result.problem) ? IS_REFUSED : HAS_FAILED;
    if (!known || result.hits > 0)
        return WORKS;
    /* The word may be from a part of the field that is not indexed. */
    const char *other = index->element == DC_CREATOR ? first_name(self) : index->any_term;
    g_auto(outcome) second = trials_search(
        &self->trials, cql_clause(self->trials.arena, index->name, other ? other : index->any_term),
        0);
    return second.hits > 0 ? WORKS : FINDS_NOTHING;
}

/* Leaves the one that works in the map, and returns it; or NULL. */
static const char *find_other(survey *self, const tried_index *index)
{
    const cql_index_map **map = &self->trials.settings->indexes;
    g_auto(GStrv) others =
        g_strsplit(self->z3950 ? index->other_uses : self->explained.indexes, " ", -1);
    for (char **other = others; *other; other++) {
        const char *own_name = strchr(*other, '.') ? strchr(*other, '.') + 1 : *other;
        if (!self->z3950 &&
            (!text_is_one_of(own_name, index->other_names) || text_is_one_of(*other, index->name)))
            continue;
        const cql_index_map *before = *map;
        if ((self->z3950 ? cql_index_map_set_attributes : cql_index_map_rename)(
                map, self->trials.arena, index->name, *other, NULL) &&
            try_index(self, index) == WORKS)
            return arena_strdup(self->trials.arena, *other);
        *map = before;
    }
    return NULL;
}

static void note_list(survey *self, const char *what, const GString *list)
{
    if (list->len > 0)
        entry_note(self->entry, "%s: %s.", what, list->str);
}

/* An index that finds nothing must not pass for one that has no hits. */
void survey_indexes(survey *survey)
{
    arena *arena = survey->trials.arena;
    g_autoptr(GString) map = g_string_new(NULL);
    g_autoptr(GString) working = g_string_new(NULL);
    g_autoptr(GString) empty = g_string_new(NULL);
    g_autoptr(GString) failed = g_string_new(NULL);
    for (const tried_index *index = indexes; index < indexes + G_N_ELEMENTS(indexes); index++) {
        verdict first = try_index(survey, index);
        const char *other = first == WORKS ? NULL : find_other(survey, index);
        if (other || first != IS_REFUSED)
            entry_add_item(first == WORKS || other  ? working
                           : first == FINDS_NOTHING ? empty
                                                    : failed,
                           index->name);
        if (other || first == IS_REFUSED || first == FINDS_NOTHING)
            entry_add_item(map, arena_printf(arena, "%s: %s", index->name,
                                             entry_quote(arena, other ? other : "none")));
    }
    note_list(survey, "Indexes that work", working);
    note_list(survey, "Indexes that find nothing, even what its records have", empty);
    note_list(survey, "Indexes at which it failed", failed);
    if (map->len > 0)
        entry_set(survey->entry, "indexes", arena_printf(arena, "{%s}", map->str));
}

void survey_truncation(survey *survey)
{
    arena *arena = survey->trials.arena;
    const char *word = survey_word(survey, DC_TITLE, true);
    int length = word ? (int)strlen(word) : 0;
    if (length < SHORTEST_TO_TRUNCATE) {
        entry_note(survey->entry, "Truncation was not tried, for want of a word.");
        return;
    }
    const char *const terms[] = {arena_printf(arena, "%.*s*", length - 1, word),
                                 arena_printf(arena, "*%s", word + 1),
                                 arena_printf(arena, "*%.*s*", length - 2, word + 1),
                                 arena_printf(arena, "%.2s?%s", word, word + 3)};
    g_auto(GStrv) kinds = g_strsplit(PQF_TRUNCATIONS, " ", -1);
    g_autoptr(GString) working = g_string_new(NULL);
    size_t count = 0;
    for (size_t i = 0; i < G_N_ELEMENTS(terms); i++) {
        g_auto(outcome) result = trials_search(
            &survey->trials, arena_printf(arena, "%s = %s", survey->word_index, terms[i]), 0);
        count += result.hits > 0;
        if (result.hits > 0)
            entry_add_item(working, kinds[i]);
    }
    if (survey->z3950 && count < G_N_ELEMENTS(terms))
        entry_set(survey->entry, "truncation",
                  count > 0 ? arena_printf(arena, "[%s]", working->str) : "none");
    else
        entry_note(survey->entry, "Truncation that works: %s.", count > 0 ? working->str : "none");
}

/* By srugate's own keys, since its hits are to be merged with others. */
static bool sorts(survey *self, filing_field field, bool descending)
{
    source_query asked = {
        .order = {.keys = {{.field = field, .descending = descending}}, .count = 1}};
    g_auto(outcome) result =
        trials_ask(&self->trials, asked, self->query, MIN(self->hits, SORTED_SAMPLE));
    g_autoptr(sorter) keys = sorter_new(&asked.order);
    g_autoptr(diag) never = NULL;
    const char *previous = NULL;
    bool has_risen = false;
    for (guint i = 0; i < result.records->len; i++) {
        filing under = filing_of(result.records->pdata[i]);
        const char *key = arena_take(self->trials.arena, sorter_key(keys, &under, &never));
        if (g_strcmp0(previous, key) > 0)
            return false;
        has_risen |= previous && g_strcmp0(previous, key) < 0;
        previous = key;
    }
    return result.is_sorted && has_risen;
}

void survey_sorting(survey *survey)
{
    static const char *const names[] = {
        [FILE_BY_TITLE] = "title", [FILE_BY_CREATOR] = "creator", [FILE_BY_DATE] = "date"};
    g_autoptr(GString) working = g_string_new(NULL);
    survey->trials.settings->sorts = ~0U;
    for (filing_field field = 0; field < FILING_FIELDS && survey->hits > 1; field++)
        if (sorts(survey, field, false) && sorts(survey, field, true))
            entry_add_item(working, names[field]);
    if (working->len > 0)
        entry_set(survey->entry, "sorts", arena_printf(survey->trials.arena, "[%s]", working->str));
    else
        entry_note(survey->entry, "It was not seen to sort.");
}

void survey_scan(survey *survey)
{
    g_auto(outcome) result =
        trials_ask(&survey->trials, (source_query){.is_scan = true},
                   cql_clause(survey->trials.arena, survey->word_index, "a"), SCANNED);
    entry_note(survey->entry, result.terms > 0 ? "Scan works." : "Scan does not work.");
}
