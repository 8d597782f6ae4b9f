#include "gateway/resolver/finder.h"

#include "base/text/fold.h"
#include "cql/to_cql.h"
#include "records/links.h"

#include <string.h>

enum { MOST_INQUIRIES = 8, RECORDS_SEEN = 20, MOST_CHARACTERS = LONGEST_CITED - 30 };

/* Each is a search of its own, so that a source that lacks one index still answers the others. */
typedef struct {
    finder *finder;
    const char *query;
    pending_search *pending;
    result_page *page; /* a copy, from when it has come until it has been read; or NULL */
} inquiry;

struct finder {
    arena *arena;
    searcher *searcher;
    const config *config;
    sought_item sought;
    const char *caller;
    inquiry inquiries[MOST_INQUIRIES];
    size_t count;
    size_t waiting;
    task *reading; /* of the pages, once all have come */
    size_t size;
    size_t next_inquiry;
    guint next_hit;
    findings findings;
    loop_fn *done;
    void *context;
};

static bool is_known(const finder *self, const holder *each)
{
    for (guint i = 0; i < self->findings.copies->len && each->id; i++) {
        const found_copy *copy = &g_array_index(self->findings.copies, found_copy, i);
        if (copy->source == each->source && g_strcmp0(copy->id, each->id) == 0)
            return true;
    }
    return false;
}

static void take_hit(finder *self, const char *query, size_t position, const hit *entry)
{
    g_autoptr(record) found = hit_record(entry);
    found_copy copy = {.query = query, .position = position};
    copy.likeness = likeness_of(&self->sought, found, &copy.details);
    if (copy.likeness == UNLIKE)
        return;
    copy.cited = citation_of(record_marc(found));
    for (citation_part part = 0; part < CITE_COUNT; part++)
        copy.cited.parts[part] = arena_strdup(self->arena, copy.cited.parts[part]);
    const char **links = record_links(found);
    copy.links = arena_array(self->arena, const char *, g_strv_length((char **)links) + 1);
    for (size_t i = 0; links[i]; i++)
        copy.links[i] = arena_strdup(self->arena, links[i]);
    for (const holder *each = entry->holders; each; each = each->next) {
        if (is_known(self, each))
            continue;
        copy.source = each->source;
        copy.id = arena_strdup(self->arena, each->id);
        copy.holdings = each->holdings ? g_array_ref(each->holdings) : NULL;
        g_array_append_val(self->findings.copies, copy);
    }
}

static void note_silent_sources(finder *self, const result_page *answer)
{
    for (guint i = 0; i < answer->reports->len; i++) {
        const source_report *report = answer->reports->pdata[i];
        if (report->state > SOURCE_UNSUPPORTED &&
            !g_ptr_array_find(self->findings.silent, report->source, NULL))
            g_ptr_array_add(self->findings.silent, (void *)report->source);
    }
}

static bool read_next_hit(void *context)
{
    finder *self = context;
    inquiry *asked = &self->inquiries[self->next_inquiry];
    const GPtrArray *hits = asked->page ? asked->page->hits : NULL;
    if (hits && self->next_hit < hits->len) {
        const hit *entry = hits->pdata[self->next_hit++];
        if (entry)
            take_hit(self, asked->query, self->next_hit, entry);
        return true;
    }
    g_clear_pointer(&asked->page, page_free);
    self->next_hit = 0;
    return ++self->next_inquiry < self->count;
}

static void on_read(void *context)
{
    finder *self = context;
    self->reading = NULL;
    self->done(self->context);
}

static void on_page(void *context, const result_page *answer)
{
    inquiry *asked = context;
    finder *self = asked->finder;
    asked->pending = NULL;
    asked->page = page_copy(answer);
    self->size += page_memory(answer);
    note_silent_sources(self, answer);
    if (--self->waiting == 0)
        self->reading =
            task_start(searcher_tasks(self->searcher),
                       &(task_order){self->caller, self->size, read_next_hit, on_read, self});
}

static void ask(finder *self, const char *text)
{
    for (size_t i = 0; i < self->count && text; i++)
        text = g_str_equal(self->inquiries[i].query, text) ? NULL : text;
    const config *settings = self->config;
    g_autoptr(diag) problem = NULL;
    g_autoptr(cql_query) query =
        text && self->count < MOST_INQUIRIES ? cql_parse(text, &settings->cql, &problem) : NULL;
    if (!query)
        return;
    search_request asked = {.database = config_linking_database(settings),
                            .query = query,
                            .start = 1,
                            .count = RECORDS_SEEN,
                            .caller = self->caller,
                            .timeout = settings->linking.timeout};
    inquiry *next = &self->inquiries[self->count++];
    *next = (inquiry){self, text, searcher_search(self->searcher, &asked, on_page, next, &problem),
                      NULL};
    self->waiting += next->pending != NULL;
}

static const char *clause(const finder *self, const char *index, const char *term)
{
    return term ? cql_clause(self->arena, index, term) : NULL;
}

/* The start of a title, since a link may have cut its last word short; NULL if it has no words. */
static const char *title_clause(const finder *self, const char *title, const char *ends)
{
    char *start = title ? arena_strndup(self->arena, title, strcspn(title, ends)) : "";
    char *c = start;
    bool is_unspaced = fold_has_unspaced(start);
    for (int count = 0; *c && !(++count > MOST_CHARACTERS && (*c == ' ' || is_unspaced));)
        c = g_utf8_next_char(c);
    start = g_strchomp(arena_strndup(self->arena, start, c - start));
    g_autofree char *folded = fold(start);
    return *folded ? clause(self, "dc.title", start) : NULL;
}

static const char *both(const finder *self, const char *one, const char *other)
{
    return one && other ? arena_printf(self->arena, "%s and %s", one, other) : one;
}

static void ask_all(finder *self)
{
    const citation *wanted = &self->sought.cited;
    const char *const *parts = wanted->parts;
    const char *year = parts[CITE_DATE] && wanted->genre != GENRE_JOURNAL
                           ? arena_strndup(self->arena, parts[CITE_DATE], strlen("YYYY"))
                           : NULL;
    const char *issn = parts[CITE_ISSN] ? parts[CITE_ISSN] : parts[CITE_EISSN];
    ask(self, clause(self, "dc.identifier", parts[CITE_DOI]));
    ask(self, clause(self, "bath.isbn", parts[CITE_ISBN]));
    ask(self, both(self, title_clause(self, parts[CITE_TITLE], ""), clause(self, "dc.date", year)));
    ask(self, both(self, title_clause(self, parts[CITE_TITLE], ":=/"),
                   clause(self, "dc.creator",
                          parts[parts[CITE_LAST_NAME] ? CITE_LAST_NAME : CITE_BODY])));
    ask(self, parts[CITE_ISBN] ? NULL : clause(self, "bath.issn", issn));
    ask(self, parts[CITE_ISBN] || issn ? NULL : title_clause(self, parts[CITE_HOST], ":"));
    ask(self, clause(self, "dc.identifier", parts[CITE_URN]));
    ask(self, parts[CITE_OAI]
                  ? arena_printf(self->arena, "%s or %s", clause(self, "rec.id", parts[CITE_OAI]),
                                 clause(self, "dc.identifier", parts[CITE_OAI]))
                  : NULL);
    if (parts[CITE_TITLE])
        return;
    ask(self, clause(self, "bath.lccn", parts[CITE_LCCN]));
    const citation_part others[] = {CITE_PMID, CITE_BIBCODE, CITE_OCLC};
    for (size_t i = 0; i < G_N_ELEMENTS(others); i++)
        ask(self, clause(self, "cql.serverChoice", parts[others[i]]));
    if (parts[CITE_VOLUME] && parts[CITE_FIRST_PAGE] && (issn || parts[CITE_HOST]))
        ask(self, both(self, clause(self, "cql.serverChoice", issn ? issn : parts[CITE_HOST]),
                       clause(self, "dc.source", parts[CITE_FIRST_PAGE])));
}

static void clear_copy(void *copy)
{
    g_clear_pointer(&((found_copy *)copy)->holdings, g_array_unref);
}

finder *finder_start(searcher *searcher, const config *config, const citation *wanted,
                     const char *caller, loop_fn *done, void *context)
{
    arena *memory = arena_new();
    finder *self = arena_array(memory, finder, 1);
    *self = (finder){.arena = memory,
                     .searcher = searcher,
                     .config = config,
                     .sought = likeness_prepare(memory, wanted),
                     .caller = caller,
                     .findings = {g_array_new(false, false, sizeof(found_copy)), g_ptr_array_new()},
                     .done = done,
                     .context = context};
    g_array_set_clear_func(self->findings.copies, clear_copy);
    if (config->linking.searches && config_linking_database(config))
        ask_all(self);
    return self;
}

bool finder_is_busy(const finder *finder)
{
    return finder->waiting > 0 || finder->reading;
}

void finder_free(finder *finder)
{
    g_clear_pointer(&finder->reading, task_cancel);
    for (inquiry *each = finder->inquiries; each < finder->inquiries + finder->count; each++) {
        if (each->pending)
            each->pending->cancel(each->pending);
        g_clear_pointer(&each->page, page_free);
    }
    g_array_unref(finder->findings.copies);
    g_ptr_array_unref(finder->findings.silent);
    arena_free(finder->arena);
}

/* It does not depend on which search was answered first. */
static int by_likeness(const void *a, const void *b)
{
    const found_copy *one = a;
    const found_copy *other = b;
    if (one->likeness != other->likeness || one->details != other->details)
        return one->likeness != other->likeness ? (int)other->likeness - (int)one->likeness
                                                : other->details - one->details;
    int order = strcmp(one->source->name, other->source->name);
    return order ? order : g_strcmp0(one->id, other->id);
}

const findings *finder_findings(finder *finder)
{
    GArray *copies = finder->findings.copies;
    g_array_sort(copies, by_likeness);
    /* Beside a record that is surer, a namesake is some other work. */
    for (guint i = copies->len; i-- > 0;)
        if (g_array_index(copies, found_copy, i).likeness == LIKE_NAMESAKE &&
            g_array_index(copies, found_copy, 0).likeness > LIKE_NAMESAKE)
            g_array_remove_index(copies, i);
    return &finder->findings;
}
