#include "gateway/search/holders/holder_queries.h"

#include "base/for_each.h"
#include "base/text/fold.h"
#include "cql/to_cql.h"
#include "records/citation/citation.h"
#include "records/marc/marc_text.h"

#include <string.h>

#define MAIN_TITLE_ENDS ":=/;"

enum { LONGEST_TITLE_TERM = 150, SHORTEST_TELLING_WORD = 4 };

typedef struct {
    arena *arena;
    const marc_record *marc;
    citation cited;
    const char *year; /* or NULL */
    holder_queries list;
} query_writer;

/* Adds nothing if the query is NULL or is there already. */
static void add_query(query_writer *self, holder_query query)
{
    FOR_EACH_IN (const holder_query, each, self->list.items, self->list.count)
        if (g_strcmp0(each->cql, query.cql) == 0)
            return;
    if (query.cql)
        self->list.items[self->list.count++] = query;
}

static const char *clause(const query_writer *self, const char *index, const char *term)
{
    return term ? cql_clause(self->arena, index, term) : NULL;
}

/* Gives `one` alone if `other` is NULL, and NULL if `one` is. */
static const char *both(const query_writer *self, const char *one, const char *other)
{
    return one && other ? arena_printf(self->arena, "%s and %s", one, other) : one;
}

static char *text_before(const query_writer *self, const char *text, const char *ends)
{
    return g_strstrip(arena_strndup(self->arena, text, strcspn(text, ends)));
}

/* Asks for the title's words up to any character in `ends`, and of a long title for the first. */
static const char *title_clause(const query_writer *self, const char *title, const char *ends)
{
    char *words = text_before(self, title, ends);
    if (g_utf8_strlen(words, -1) > LONGEST_TITLE_TERM) {
        *g_utf8_offset_to_pointer(words, LONGEST_TITLE_TERM) = '\0';
        char *last_space = strrchr(words, ' ');
        *(last_space ? last_space : strchr(words, '\0')) = '\0';
    }
    g_autofree char *folded = fold(words);
    return *folded ? cql_clause_with_relation(self->arena, "dc.title", "all", words) : NULL;
}

static const char *year_clause(const query_writer *self, const char *year)
{
    return year ? arena_printf(self->arena, "dc.date = %s", year) : NULL;
}

static const char *name_or_year(const query_writer *self, const char *name, const char *year)
{
    return name ? clause(self, "dc.creator", name) : year_clause(self, year);
}

static void add_number_queries(query_writer *self)
{
    const char *const *parts = self->cited.parts;
    add_query(self, (holder_query){.cql = clause(self, "dc.identifier", parts[CITE_DOI])});
    add_query(self, (holder_query){.cql = clause(self, "dc.identifier", parts[CITE_URN])});
    if (citation_is_part(&self->cited))
        return;
    add_query(self, (holder_query){.cql = clause(self, "bath.isbn", parts[CITE_ISBN])});
    if (self->cited.genre == GENRE_JOURNAL)
        add_query(self, (holder_query){.cql = clause(self, "bath.issn", parts[CITE_ISSN])});
}

static void add_title_queries(query_writer *self, const dc_record *dc)
{
    const char *title = dc->values[DC_TITLE]->text;
    const char *in_script = dc->last[DC_TITLE]->text;
    const char *year = year_clause(self, self->year);
    const char *narrower = name_or_year(self, self->cited.parts[CITE_LAST_NAME], self->year);
    add_query(self, (holder_query){.cql = both(self, title_clause(self, title, ""), year),
                                   .is_decisive = true});
    add_query(self, (holder_query){
                        .cql = both(self, title_clause(self, title, MAIN_TITLE_ENDS), narrower)});
    if (in_script != title)
        add_query(self,
                  (holder_query){
                      .cql = both(self, title_clause(self, in_script, MAIN_TITLE_ENDS), year)});
}

/* Gives the words that are all ASCII, or "" if they are all too short to tell titles apart. */
static const char *plain_words(const query_writer *self, const char *text)
{
    g_auto(GStrv) words = g_strsplit(text, " ", -1);
    g_autoptr(GString) plain = g_string_new(NULL);
    size_t longest = 0;
    for (char **each = words; *each; each++) {
        if (g_str_is_ascii(*each)) {
            g_string_append_printf(plain, "%s ", *each);
            longest = MAX(longest, strlen(*each));
        }
    }
    return longest >= SHORTEST_TELLING_WORD ? arena_strdup(self->arena, plain->str) : "";
}

/* A catalogue may leave a part's number and name (245 $n and $p) out of its title index. It may
 * have "19uu" or blanks for a year, and may not find an accent that is joined to its letter. So
 * this asks without those, and then for the record's id, which libraries that copy a record often
 * keep. */
static void add_catalogue_queries(query_writer *self, const char *title, const char *id)
{
    const char *proper = marc_text(self->marc, marc_find(self->marc, "245"), "a");
    const char *main = text_before(self, proper ? proper : title, MAIN_TITLE_ENDS);
    const char *coded_year = marc_fixed(self->marc, FIXED_YEAR, 4);
    const char *year = g_strcmp0(coded_year, self->year) == 0 ? self->year : NULL;
    const char *name = self->cited.parts[CITE_LAST_NAME];
    bool is_plain = g_str_is_ascii(main);
    bool is_cut =
        year != self->year || !g_str_equal(main, text_before(self, title, MAIN_TITLE_ENDS));
    if (!is_cut && *title && g_str_is_ascii(title))
        return;
    const char *words = title_clause(self, is_plain ? main : plain_words(self, main), "");
    name = name && g_str_is_ascii(name) ? name : NULL;
    const char *query = words
                            ? both(self, words, name_or_year(self, name, year))
                            : both(self, clause(self, "dc.creator", name), year_clause(self, year));
    add_query(self, (holder_query){query, words && is_cut && is_plain, true});
    add_query(self, (holder_query){clause(self, "rec.id", id), false, true});
}

static void ensure_decisive_query(holder_queries *list)
{
    FOR_EACH_IN (const holder_query, each, list->items, list->count)
        if (each->is_decisive)
            return;
    FOR_EACH_IN (holder_query, each, list->items, list->count)
        each->is_decisive = true;
}

holder_queries holder_queries_of(arena *arena, record *wanted, int year, const char *id)
{
    query_writer self = {.arena = arena, .marc = record_marc(wanted)};
    self.cited = citation_of(self.marc);
    if (year > 0 && self.cited.genre != GENRE_JOURNAL)
        self.year = arena_printf(arena, "%04d", year);
    const dc_record *dc = record_dc(wanted);
    add_number_queries(&self);
    if (dc->values[DC_TITLE])
        add_title_queries(&self, dc);
    add_catalogue_queries(&self, dc->values[DC_TITLE] ? dc_first(dc, DC_TITLE) : "", id);
    ensure_decisive_query(&self.list);
    return self.list;
}
