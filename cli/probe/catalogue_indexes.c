/* Finds which of the main indexes a catalogue has, and under which attributes or names. An index
 * works if it finds nothing for nonsense, finds the right kind of record for a term from the
 * sample, and is not "any word" under another name. */
#include "base/for_each.h"
#include "base/text/text.h"
#include "base/text/text_array.h"
#include "cli/probe/catalogue.h"
#include "cli/probe/sample.h"
#include "cql/years.h"

#include <string.h>

enum { RECORDS_TO_CHECK = 10, YEARS_TO_CHECK = 6 };

typedef struct {
    const char *name;
    /* Other Bib-1 attributes for it, with commas between them. FOLIO and Evergreen find a number
     * only with 3=3, and Koha's Zebra compares years only with 4=109. */
    const char *attributes;
    const char *names;       /* Its usual names at SRU servers, without a prefix. */
    const char *rarer_names; /* These are tried only if an explain record lists them. */
    /* For an index of codes, how many different ones the sample must have. All must be found. */
    size_t least_codes;
} main_index;

static const main_index main_indexes[] = {
    {"cql.serverChoice", "1=1035,1=1017", "keyword anywhere", "all_for_ui any all", 0},
    {"dc.title", "", "title", "tit", 0},
    {"dc.creator", "1=1004,1=1", "creator author contributors", "", 0},
    {"dc.subject", "", "subject subjects", "", 0},
    {"dc.publisher", "", "publisher", "", 0},
    {"dc.date", "1=31 4=109,1=30", "date year", "main_pub_date", 0},
    {"dc.language", "", "language languages", "", 1},
    {"dc.type", "", "", "type", 2},
    {"bath.isbn", "1=7 3=3,1=1007", "isbn", "", 0},
    {"bath.issn", "1=8 3=3,1=1007", "issn", "", 0},
    {"rec.identifier", "1=12 3=3", "rec.id hrid", "id recordid mms_id", 0},
};

/* ---- Mappings ---- */

static const char *standard_mapping(const catalogue_probe *self, const char *index)
{
    return self->z3950
               ? arena_printf(self->session.arena, "1=%d", cql_index_find(index, false)->use)
               : index;
}

/* Gives what the map says of the index, as a config would; or NULL. */
static const char *mapping_in(arena *arena, const cql_index_map *map, const char *index)
{
    const cql_index_map *entry = cql_index_map_find(map, index);
    if (!entry || entry->count == 0)
        return !entry ? NULL : entry->renamed ? entry->renamed : "none";
    const char *text = "";
    FOR_EACH_IN (const bib1_attribute, each, entry->attributes, entry->count)
        text = arena_printf(arena, "%s %d=%s", text, each->type, each->value);
    return text + 1;
}

/* Gives the mapping that the index has if the config says nothing of it. */
static const char *profile_mapping(const catalogue_probe *self, const char *index,
                                   bool lacks_others)
{
    const char *listed = mapping_in(self->session.arena, self->profile->indexes, index);
    return listed ? listed : lacks_others ? "none" : standard_mapping(self, index);
}

static void add_mapping(GPtrArray *mappings, const char *mapping)
{
    if (*mapping && !g_str_equal(mapping, "none"))
        text_array_take_once(mappings, g_strdup(mapping));
}

static void add_other_mappings(const catalogue_probe *self, const main_index *index,
                               GPtrArray *mappings)
{
    bool is_listed = *self->explained.indexes;
    g_auto(GStrv) others =
        self->z3950 ? g_strsplit(index->attributes, ",", -1)
                    : g_strsplit(is_listed ? self->explained.indexes : index->names, " ", -1);
    for (char **other = others; *other; other++) {
        const char *own_name = strchr(*other, '.') ? strchr(*other, '.') + 1 : *other;
        if (!is_listed || text_is_one_of(own_name, index->names) ||
            text_is_one_of(own_name, index->rarer_names))
            add_mapping(mappings, *other);
    }
}

/* Of an index that the profile lacks, only the standard mapping is tried. */
GStrv probe_index_mappings(const catalogue_probe *probe, const char *index)
{
    GPtrArray *mappings = g_ptr_array_new();
    const char *expected = profile_mapping(probe, index, probe->profile->lacks_other_indexes);
    add_mapping(mappings, expected);
    add_mapping(mappings, standard_mapping(probe, index));
    FOR_EACH_IN (const main_index, each, main_indexes, G_N_ELEMENTS(main_indexes))
        if (g_str_equal(each->name, index) && !g_str_equal(expected, "none"))
            add_other_mappings(probe, each, mappings);
    g_ptr_array_add(mappings, NULL);
    return (GStrv)g_ptr_array_free(mappings, false);
}

bool probe_map_index(catalogue_probe *probe, const char *index, const char *mapping)
{
    source_settings *settings = probe->session.settings;
    const cql_index_map *entry = NULL;
    if (!(probe->z3950 ? cql_index_map_set_attributes
                       : cql_index_map_rename)(&entry, probe->session.arena, index, mapping, NULL))
        return false;
    settings->indexes = cql_index_map_join(probe->session.arena, entry, settings->indexes);
    return true;
}

/* ---- Trying one mapping ---- */

typedef enum { WORKS, NOT_SHOWN, IS_REFUSED, FINDS_NONSENSE, MISSES, IS_ANY_WORD } index_verdict;

typedef struct {
    const main_index *about;
    const cql_index *index;
    examples examples;
    const char *word_outside;
    index_verdict verdict;
    const char *mapping; /* The one that works or has not been shown to; otherwise "none". */
    const char *found;   /* A term by which it has found a record. */
} index_trial;

static const control *control_of(catalogue_probe *self, const cql_index *index, const char *known)
{
    return control_for_index(self->session.arena, &(cql_node){.index = index}, known);
}

static bool finds(catalogue_probe *self, const cql_index *index, const char *term, size_t least)
{
    const cql_node *clause = literal_clause(self->session.arena, index, term);
    g_auto(probe_result) result =
        probe_session_search_tree(&self->session, clause, RECORDS_TO_CHECK);
    return result.hits >= least && count_fitting(result.records, clause) > 0;
}

/* One word is enough, since another may be from a part of the field that is not indexed. */
static bool finds_any_example(catalogue_probe *self, index_trial *trial)
{
    FOR_EACH_IN (const char *const, term, trial->examples.terms, trial->examples.count) {
        bool has_hyphens = trial->index->kind == INDEX_IDENTIFIER && strchr(*term, '-');
        if (finds(self, trial->index, *term, 1) ||
            (has_hyphens &&
             finds(self, trial->index, text_without(self->session.arena, *term, "-"), 1))) {
            trial->found = *term;
            return true;
        }
    }
    return false;
}

/* A code may also stand in a few records as a word, so the hits are counted too. */
static bool finds_every_code(catalogue_probe *self, const index_trial *trial)
{
    FOR_EACH_IN (const char *const, code, trial->examples.terms, trial->examples.count) {
        size_t sampled =
            count_fitting(self->sample, literal_clause(self->session.arena, trial->index, *code));
        if (!finds(self, trial->index, *code, sampled / 2))
            return false;
    }
    return true;
}

/* An index of the imprint's words has 1984, but not the books that are dated c1984. */
static bool finds_all_of_a_year(catalogue_probe *self)
{
    arena *arena = self->session.arena;
    const cql_node *sampled = probe_session_parse(&self->session, self->query);
    g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);
    for (guint i = 0; sampled && i < self->sample->len; i++) {
        int year = plain_year_of(self->sample->pdata[i]);
        if (!year || g_hash_table_size(seen) == YEARS_TO_CHECK ||
            !g_hash_table_add(seen, GINT_TO_POINTER(year)))
            continue;
        gint64 known = 0;
        for (guint later = i; later < self->sample->len; later++)
            known += plain_year_of(self->sample->pdata[later]) == year;
        gint64 found = probe_session_count(
            &self->session, cql_join(arena, sampled, CQL_AND, cql_year_clause(arena, "=", year)));
        if (found != REFUSED && found < known)
            return false;
    }
    return true;
}

/* The counts alone might agree by chance, so the records must show it too. */
static bool is_any_word(catalogue_probe *self, const index_trial *trial)
{
    const control *as_unknown = control_of(self, trial->index, trial->word_outside)->next;
    if (!as_unknown || probe_session_count(&self->session, as_unknown->question) <= 0)
        return false;
    control as_any = *as_unknown;
    as_any.baseline = literal_clause(self->session.arena, cql_index_find("cql.serverChoice", false),
                                     trial->word_outside);
    if (probe_control(self, &as_any) == CONTROL_PASSED &&
        probe_control(self, as_unknown) == CONTROL_PASSED)
        return false;
    g_auto(probe_result) result =
        probe_session_search_tree(&self->session, as_any.question, RECORDS_TO_CHECK);
    return count_fitting(result.records, as_any.question) < result.records->len;
}

static index_verdict try_mapping(catalogue_probe *self, index_trial *trial)
{
    const control *nonsense = control_of(self, trial->index, NULL);
    g_auto(probe_result) result = probe_session_search_tree(&self->session, nonsense->question, 0);
    diag_code refusal = result.problem ? result.problem->code : 0;
    if (refusal == DIAG_INDEX || refusal == DIAG_CONTEXT_SET)
        return IS_REFUSED;
    if (control_judge(nonsense, refusal ? REFUSED : (gint64)result.hits, 0) == CONTROL_FAILED)
        return FINDS_NONSENSE;
    size_t least_codes = trial->about->least_codes;
    if (trial->examples.count == 0)
        return NOT_SHOWN;
    if (!(least_codes ? finds_every_code(self, trial) : finds_any_example(self, trial)))
        return refusal ? IS_REFUSED : MISSES;
    if (trial->index->kind == INDEX_DATE && !finds_all_of_a_year(self))
        return MISSES;
    return is_any_word(self, trial)              ? IS_ANY_WORD
           : trial->examples.count < least_codes ? NOT_SHOWN
                                                 : WORKS;
}

/* ---- Choosing among the mappings ---- */

/* Whether a mapping that works leaves no reason to try another. */
static bool is_final(catalogue_probe *self, const index_trial *trial)
{
    if (trial->index->kind != INDEX_DATE)
        return true;
    self->year = trial->found;
    return !self->z3950 || self->profile->lacking & FEATURE_BIT(RANGES) || probe_has_ranges(self);
}

/* It leaves the mapping that works in force. If none does, the verdict is that of the first. */
static index_trial try_index(catalogue_probe *self, const main_index *about)
{
    arena *arena = self->session.arena;
    const cql_index *index = cql_index_find(about->name, false);
    index_trial trial = {about, index, sample_examples(arena, self->sample, index),
                         sample_word_outside(arena, self->sample, index), .mapping = "none"};
    /* A small sample may lack the years for which a profile avoids its system's index. */
    if (index->kind == INDEX_DATE &&
        g_strcmp0(mapping_in(arena, self->profile->indexes, index->name), "none") == 0) {
        trial.verdict = NOT_SHOWN;
        return trial;
    }
    const cql_index_map *best = self->session.settings->indexes;
    g_auto(GStrv) mappings = probe_index_mappings(self, about->name);
    for (size_t i = 0; mappings[i] && (i == 0 || trial.examples.count > 0); i++) {
        index_verdict verdict = probe_map_index(self, about->name, mappings[i])
                                    ? try_mapping(self, &trial)
                                    : IS_REFUSED;
        bool is_last = verdict == WORKS && is_final(self, &trial);
        if (i == 0 || is_last || (verdict == WORKS && trial.verdict != WORKS)) {
            trial.verdict = verdict;
            trial.mapping = verdict <= NOT_SHOWN ? arena_strdup(arena, mappings[i]) : "none";
            best = verdict == WORKS ? self->session.settings->indexes : best;
        }
        if (is_last || trial.verdict == NOT_SHOWN)
            break;
    }
    self->session.settings->indexes = best;
    return trial;
}

/* ---- The proposal ---- */

/* A catalogue that takes any index without complaint can be trusted only with those that were
 * tried. */
static bool refuses_unknown_indexes(catalogue_probe *self)
{
    const char *word = *self->known.word ? self->known.word : NONSENSE_WORD;
    const control *with_unknown = control_of(self, cql_index_find("dc.title", false), word)->next;
    return probe_session_count(&self->session, with_unknown->baseline) == REFUSED;
}

/* Whether an ISBN without its hyphens finds a record that has it only with them. */
static bool ignores_hyphens(catalogue_probe *self, const index_trial *trial)
{
    arena *arena = self->session.arena;
    if (trial->index->identifier != IDENTIFIER_ISBN || trial->verdict != WORKS ||
        !strchr(trial->found, '-'))
        return false;
    const cql_node *plain =
        literal_clause(arena, trial->index, text_without(arena, trial->found, "-"));
    g_auto(probe_result) result = probe_session_search_tree(&self->session, plain, 1);
    return count_fitting(result.records, plain) > 0 &&
           has_only_hyphenated_isbns(arena, result.records->pdata[0]);
}

static void add_entry(catalogue_probe *self, GString *map, const char *index, const char *mapping)
{
    arena *arena = self->session.arena;
    proposal_add_item(map, arena_printf(arena, "%s: %s", index, proposal_quote(arena, mapping)));
}

/* An index that fails is mapped to "none", so that a search in it is not answered wrongly. */
static void propose_mapping(catalogue_probe *self, const index_trial *trial, bool lacks_others,
                            GString *map)
{
    const char *name = trial->about->name;
    if (trial->verdict == NOT_SHOWN ||
        g_str_equal(trial->mapping, profile_mapping(self, name, lacks_others)))
        return;
    add_entry(self, map, name, trial->mapping);
    /* Bib-1 has one attribute for both, and few SRU servers have two indexes. */
    if (trial->index->kind == INDEX_NAME)
        add_entry(self, map, "dc.contributor", trial->mapping);
}

static cql_features bit_of(const char *index)
{
    return index_feature_bit(cql_index_find(index, false));
}

static void note_verdicts(catalogue_probe *self, const cql_features with[], cql_features avoided)
{
    static const char *const headings[] = {
        [WORKS] = "Indexes that work",
        [NOT_SHOWN] = "Indexes not shown, for want of a sample",
        [IS_REFUSED] = "Indexes that it refuses",
        [FINDS_NONSENSE] = "Indexes that find records even for nonsense",
        [MISSES] = "Indexes that do not find what its records have",
        [IS_ANY_WORD] = "Indexes that it takes for any word"};
    arena *arena = self->session.arena;
    for (index_verdict each = WORKS; each <= IS_ANY_WORD; each++)
        proposal_note_list(self->proposal, headings[each],
                           cql_features_list(arena, with[each] & ~avoided));
    proposal_note_list(self->proposal, "Indexes that work, though the profile avoids them",
                       cql_features_list(arena, with[WORKS] & avoided));
}

void probe_indexes(catalogue_probe *probe)
{
    const source_settings *profile = probe->profile;
    bool lacks_others = profile->lacks_other_indexes || !refuses_unknown_indexes(probe);
    g_autoptr(GString) map = g_string_new(NULL);
    cql_features with[IS_ANY_WORD + 1] = {0};
    cql_features avoided = 0;
    FOR_EACH_IN (const main_index, each, main_indexes, G_N_ELEMENTS(main_indexes)) {
        index_trial trial = try_index(probe, each);
        cql_features bit = bit_of(each->name);
        with[trial.verdict] |= bit;
        if (g_str_equal(profile_mapping(probe, each->name, profile->lacks_other_indexes), "none"))
            avoided |= bit;
        propose_mapping(probe, &trial, lacks_others, map);
        if (profile->keeps_hyphens && ignores_hyphens(probe, &trial))
            proposal_set(probe->proposal, "isbn-hyphens", "false");
    }
    if (!(with[WORKS] & bit_of(probe->word_index)) && with[WORKS] & bit_of("cql.serverChoice"))
        probe->word_index = "cql.serverChoice";
    note_verdicts(probe, with, avoided);
    if (map->len > 0)
        proposal_set(probe->proposal, "indexes",
                     arena_printf(probe->session.arena, "{%s}", map->str));
    if (lacks_others && !profile->lacks_other_indexes) {
        proposal_note(probe->proposal, "It does not refuse an index that it lacks, so it is sent "
                                       "only those that were shown to work.");
        proposal_set(probe->proposal, "other-indexes", "none");
    }
}
