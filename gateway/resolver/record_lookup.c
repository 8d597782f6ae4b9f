#include "gateway/resolver/record_lookup.h"

#include "base/for_each.h"
#include "base/text/fold.h"
#include "base/text/text.h"
#include "cql/to_cql.h"
#include "records/dc/web_original.h"

#include <string.h>

enum { MOST_SEARCHES = 10, HITS_PER_SEARCH = 20, LONGEST_TITLE_TERM = LONGEST_CITED - 30 };
enum { MOST_TITLE_WORDS = 16 };

/* The ISBN, the title and so on are each a search of their own, and are not joined with "or". A
 * source that lacks one index then still answers the other searches. */
typedef struct {
    record_lookup *lookup;
    const database_settings *database;
    const char *query;
    pending_search *pending;
    result_page *page; /* a copy of the answer, until its hits have been compared; or NULL */
} lookup_search;

struct record_lookup {
    arena *arena;
    searcher *searcher;
    const config *config;
    prepared_citation prepared;
    const source_settings *named_source; /* of the record that the link names; or NULL */
    const char *named_id;
    const char *caller;
    lookup_search searches[MOST_SEARCHES];
    size_t count;
    size_t waiting;  /* how many searches have not been answered */
    task *comparing; /* compares the hits with the citation, once all searches are answered */
    size_t size;     /* the memory that their pages take */
    size_t next_search;
    guint next_hit;
    size_t hit_count; /* of those that have matched */
    lookup_results results;
    loop_fn *done;
    void *context;
};

static bool is_listed(const record_lookup *self, const holder *each)
{
    for (guint i = 0; i < self->results.records->len && each->id; i++) {
        const matching_record *candidate =
            &g_array_index(self->results.records, matching_record, i);
        if (candidate->source == each->source && g_strcmp0(candidate->id, each->id) == 0)
            return true;
    }
    return false;
}

/* A link's values have had their spaces tidied. */
static bool is_named(const record_lookup *self, const hit *merged)
{
    for (const holder *each = merged->holders; each; each = each->next)
        if (self->named_source && each->id &&
            g_str_equal(each->source->name, self->named_source->name) &&
            g_str_equal(text_squeeze(self->arena, each->id), self->named_id))
            return true;
    return false;
}

static const record_link *copy_links(arena *arena, const record_link *links)
{
    size_t count = 0;
    while (links[count].url)
        count++;
    record_link *copy = arena_array(arena, record_link, count + 1);
    for (size_t i = 0; i < count; i++)
        copy[i] = (record_link){arena_strdup(arena, links[i].url),
                                arena_strdup(arena, links[i].note), links[i].is_full_text};
    return copy;
}

static void add_if_matching(record_lookup *self, const lookup_search *asked, size_t position,
                            const hit *merged)
{
    g_autoptr(record) found = hit_record(merged);
    matching_record candidate = {
        .match = citation_match_record(&self->prepared, found, is_named(self, merged)),
        .database = *asked->database->name ? asked->database->name : NULL,
        .query = asked->query,
        .position = position};
    if (candidate.match.kind == MATCHES_NOTHING)
        return;
    candidate.hit_number = self->hit_count++;
    candidate.cited = citation_of(record_marc(found));
    for (citation_part part = 0; part < CITE_COUNT; part++)
        candidate.cited.parts[part] = arena_strdup(self->arena, candidate.cited.parts[part]);
    candidate.links = copy_links(self->arena, record_links(found));
    web_original original = web_original_of(record_dc(found));
    candidate.addresses = arena_strdupv(self->arena, original.addresses);
    candidate.has_original_gone = original.gone_since;
    for (const holder *each = merged->holders; each; each = each->next) {
        if (is_listed(self, each))
            continue;
        candidate.source = each->source;
        candidate.id = arena_strdup(self->arena, each->id);
        candidate.holdings = each->holdings ? g_array_ref(each->holdings) : NULL;
        g_array_append_val(self->results.records, candidate);
    }
}

static void note_failed_sources(record_lookup *self, const result_page *page)
{
    for (guint i = 0; i < page->reports->len; i++) {
        const source_report *report = page->reports->pdata[i];
        if (report->state > SOURCE_UNSUPPORTED &&
            !g_ptr_array_find(self->results.failed_sources, report->source, NULL))
            g_ptr_array_add(self->results.failed_sources, (void *)report->source);
    }
}

static bool compare_next_hit(void *context)
{
    record_lookup *self = context;
    lookup_search *asked = &self->searches[self->next_search];
    const GPtrArray *hits = asked->page ? asked->page->hits : NULL;
    if (hits && self->next_hit < hits->len) {
        const hit *merged = hits->pdata[self->next_hit++];
        if (merged)
            add_if_matching(self, asked, self->next_hit, merged);
        return true;
    }
    g_clear_pointer(&asked->page, result_page_free);
    self->next_hit = 0;
    if (++self->next_search < self->count)
        return true;
    records_choose(self->results.records, &self->prepared.cited);
    return false;
}

static void on_compared(void *context)
{
    record_lookup *self = context;
    self->comparing = NULL;
    self->done(self->context);
}

static void on_page(void *context, const result_page *page)
{
    lookup_search *asked = context;
    record_lookup *self = asked->lookup;
    asked->pending = NULL;
    asked->page = result_page_copy(page);
    self->size += result_page_memory(page);
    note_failed_sources(self, page);
    if (--self->waiting == 0)
        self->comparing =
            task_start(searcher_tasks(self->searcher),
                       &(task_spec){self->caller, self->size, compare_next_hit, on_compared, self});
}

/* Does nothing for a NULL query, or for one that has been started already. */
static void start_search_in(record_lookup *self, const database_settings *database,
                            const char *text)
{
    for (size_t i = 0; i < self->count && text; i++)
        text = g_str_equal(self->searches[i].query, text) ? NULL : text;
    const config *settings = self->config;
    g_autoptr(diag) problem = NULL;
    g_autoptr(cql_query) query =
        text && self->count < MOST_SEARCHES ? cql_parse(text, &settings->cql, &problem) : NULL;
    if (!query)
        return;
    search_request asked = {.database = database,
                            .query = query,
                            .start = 1,
                            .count = HITS_PER_SEARCH,
                            .caller = self->caller,
                            .timeout = settings->linking.timeout};
    lookup_search *next = &self->searches[self->count++];
    *next = (lookup_search){self, database, text,
                            searcher_search(self->searcher, &asked, on_page, next, &problem), NULL};
    self->waiting += next->pending != NULL;
}

static void start_search(record_lookup *self, const char *text)
{
    start_search_in(self, config_linking_database(self->config), text);
}

static const char *clause(const record_lookup *self, const char *index, const char *term)
{
    return term ? cql_clause(self->arena, index, term) : NULL;
}

/* Returns the first words of a long title, since a link may have cut the last one short. */
static char *title_start(arena *arena, const char *title)
{
    const char *c = title;
    bool is_unspaced = fold_has_unspaced(title);
    for (int count = 0; *c && !(++count > LONGEST_TITLE_TERM && (*c == ' ' || is_unspaced));)
        c = g_utf8_next_char(c);
    return g_strchomp(arena_strndup(arena, title, c - title));
}

static bool has_words(const char *text)
{
    g_autofree char *folded = fold(text);
    return *folded;
}

/* Searches for the title up to its subtitle or the name of its part, as a phrase. Returns NULL if
 * there are no words. */
static const char *main_title_clause(const record_lookup *self, const char *title)
{
    if (!title)
        return NULL;
    const char *start = title_start(self->arena, title);
    const char *main = text_find(self->arena, "^(.+?)(?: *[:=;：]| /|(?<=\\pL{4})\\. )", start);
    main = main && has_words(main) ? main : start;
    return has_words(main) ? clause(self, "dc.title", main) : NULL;
}

/* Searches for the title's words in any order, since a catalogue may not find a phrase that runs
 * from the title into the subtitle. Short words are left out, as some refuse them as too common. */
static const char *title_words_clause(const record_lookup *self, const char *title)
{
    g_auto(GStrv) words =
        g_strsplit_set(title ? title_start(self->arena, title) : "", " :;=,()[]", -1);
    g_autoptr(GString) term = g_string_new(NULL);
    size_t count = 0;
    for (char **word = words; *word && count < MOST_TITLE_WORDS; word++) {
        if ((strlen(*word) <= strlen("the") && !g_ascii_isdigit(**word)) || !has_words(*word))
            continue;
        g_string_append_printf(term, "%s%s", count++ ? " " : "", *word);
    }
    return count < 2 ? main_title_clause(self, title)
                     : cql_clause_with_relation(self->arena, "dc.title", "all", term->str);
}

/* Returns "one and other", or just `one` if `other` is NULL. */
static const char *both(const record_lookup *self, const char *one, const char *other)
{
    return one && other ? arena_printf(self->arena, "%s and %s", one, other) : one;
}

static const char *either(const record_lookup *self, const char *one, const char *other)
{
    return one && other ? arena_printf(self->arena, "%s or %s", one, other) : one ? one : other;
}

const char *record_lookup_oclc_clause(arena *arena, const char *number)
{
    if (!number)
        return NULL;
    int length = (int)strlen(number);
    const char *prefix = length <= 8 ? "ocm" : length == 9 ? "ocn" : "on";
    return cql_clause_with_relation(
        arena, "cql.serverChoice", "any",
        arena_printf(arena, "%s %s%.*s%s", number, prefix, MAX(8 - length, 0), "00000000", number));
}

/* The link names the record as SOURCE:ID. A source outside the resolver's database is not asked. */
static void search_for_named_record(record_lookup *self, const char *name)
{
    const GPtrArray *sources = config_linking_database(self->config)->sources;
    for (guint i = 0; i < sources->len && !self->named_source; i++) {
        const source_settings *source = sources->pdata[i];
        const char *rest = text_after(name, source->name);
        const database_settings *database = config_database(self->config, source->name);
        if (!rest || *rest != ':' || !database)
            continue;
        self->named_source = source;
        self->named_id = rest + 1;
        start_search_in(self, database, clause(self, "rec.id", self->named_id));
    }
}

/* These searches are made only for a citation that has no title to search by. */
static void search_without_title(record_lookup *self, const char *issn)
{
    const char *const *parts = self->prepared.cited.parts;
    start_search(self, clause(self, "bath.lccn", parts[CITE_LCCN]));
    start_search(self, clause(self, "dc.identifier", parts[CITE_ADDRESS]));
    const citation_part others[] = {CITE_PMID, CITE_BIBCODE};
    for (size_t i = 0; i < G_N_ELEMENTS(others); i++)
        start_search(self, clause(self, "cql.serverChoice", parts[others[i]]));
    if (parts[CITE_VOLUME] && parts[CITE_FIRST_PAGE] && (issn || parts[CITE_HOST]))
        start_search(self,
                     both(self, clause(self, "cql.serverChoice", issn ? issn : parts[CITE_HOST]),
                          clause(self, "dc.source", parts[CITE_FIRST_PAGE])));
}

static void start_searches(record_lookup *self)
{
    const citation *wanted = &self->prepared.cited;
    const char *const *parts = wanted->parts;
    const char *year = parts[CITE_DATE] && wanted->genre != GENRE_JOURNAL
                           ? arena_strndup(self->arena, parts[CITE_DATE], strlen("YYYY"))
                           : NULL;
    const char *issn = parts[CITE_ISSN] ? parts[CITE_ISSN] : parts[CITE_EISSN];
    if (parts[CITE_RECORD])
        search_for_named_record(self, parts[CITE_RECORD]);
    start_search(self, clause(self, "dc.identifier", parts[CITE_DOI]));
    start_search(self, clause(self, "bath.isbn", parts[CITE_ISBN]));
    start_search(self, both(self, title_words_clause(self, parts[CITE_TITLE]),
                            clause(self, "dc.date", year)));
    start_search(self, both(self, main_title_clause(self, parts[CITE_TITLE]),
                            clause(self, "dc.creator",
                                   parts[parts[CITE_LAST_NAME] ? CITE_LAST_NAME : CITE_BODY])));
    if (!parts[CITE_ISBN])
        start_search(self, either(self, clause(self, "bath.issn", parts[CITE_ISSN]),
                                  clause(self, "bath.issn", parts[CITE_EISSN])));
    if (!citation_has_valid_number(wanted, CITE_ISBN) &&
        !citation_has_valid_number(wanted, parts[CITE_ISSN] ? CITE_ISSN : CITE_EISSN))
        start_search(self, main_title_clause(self, self->prepared.host.text));
    start_search(self, record_lookup_oclc_clause(self->arena, parts[CITE_OCLC]));
    start_search(self, clause(self, "dc.identifier", parts[CITE_URN]));
    start_search(self, either(self, clause(self, "rec.id", parts[CITE_OAI]),
                              clause(self, "dc.identifier", parts[CITE_OAI])));
    if (!parts[CITE_TITLE])
        search_without_title(self, issn);
}

static void clear_record(void *candidate)
{
    g_clear_pointer(&((matching_record *)candidate)->holdings, g_array_unref);
}

record_lookup *record_lookup_start(searcher *searcher, const config *config, const citation *wanted,
                                   const char *caller, loop_fn *done, void *context)
{
    arena *memory = arena_new();
    record_lookup *self = arena_array(memory, record_lookup, 1);
    *self = (record_lookup){
        .arena = memory,
        .searcher = searcher,
        .config = config,
        .prepared = citation_prepare(memory, wanted),
        .caller = caller,
        .results = {g_array_new(false, false, sizeof(matching_record)), g_ptr_array_new()},
        .done = done,
        .context = context};
    g_array_set_clear_func(self->results.records, clear_record);
    if (config->linking.searches && config_linking_database(config))
        start_searches(self);
    return self;
}

bool record_lookup_is_busy(const record_lookup *lookup)
{
    return lookup->waiting > 0 || lookup->comparing;
}

void record_lookup_free(record_lookup *lookup)
{
    g_clear_pointer(&lookup->comparing, task_cancel);
    FOR_EACH_IN (lookup_search, each, lookup->searches, lookup->count) {
        if (each->pending)
            each->pending->cancel(each->pending);
        g_clear_pointer(&each->page, result_page_free);
    }
    g_array_unref(lookup->results.records);
    g_ptr_array_unref(lookup->results.failed_sources);
    arena_free(lookup->arena);
}

const lookup_results *record_lookup_results(const record_lookup *lookup)
{
    return &lookup->results;
}
