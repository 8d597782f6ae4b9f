#include "gateway/resolver/completion.h"

#include "base/for_each.h"

/* Returns that part of the best record; or NULL, if a hit that matches as well differs in it. */
static const char *agreed_part(const GArray *records, citation_part part)
{
    const matching_record *best = (const matching_record *)records->data;
    FOR_EACH_IN (const matching_record, other, best, records->len)
        if (other->match.kind == best->match.kind && other->match.score == best->match.score &&
            best->match.kind != MATCHES_OWN_RECORD && other->hit_number != best->hit_number &&
            other->cited.parts[part] &&
            g_strcmp0(other->cited.parts[part], best->cited.parts[part]) != 0)
            return NULL;
    return best->cited.parts[part];
}

static void complete_from_item(citation *cited, const GArray *records)
{
    const matching_record *best = (const matching_record *)records->data;
    bool is_bare = !cited->parts[CITE_TITLE] && !cited->parts[CITE_HOST];
    bool has_author = cited->parts[CITE_AUTHOR];
    if (cited->genre == GENRE_OTHER || (is_bare && best->match.kind >= MATCHES_IDENTIFIER))
        cited->genre = best->cited.genre;
    for (citation_part part = 0; part < CITE_COUNT; part++) {
        bool is_name = part == CITE_LAST_NAME || part == CITE_FIRST_NAME;
        if (!cited->parts[part] && !(is_name && has_author) &&
            !(part == CITE_DATE && cited->genre == GENRE_JOURNAL))
            cited->parts[part] = agreed_part(records, part);
    }
}

static void complete_from_records(citation *cited, const GArray *records)
{
    const matching_record *all = (const matching_record *)records->data;
    if (records->len > 0 && all->is_item)
        complete_from_item(cited, records);
    FOR_EACH_IN (const matching_record, each, all, records->len)
        if (!cited->parts[CITE_HOST] && each->match.kind == MATCHES_HOST)
            cited->parts[CITE_HOST] = each->cited.parts[CITE_TITLE];
}

/* Returns the print (0) or the online (1) ISSN of the rows; or NULL if they differ in it. */
static const char *agreed_issn(arena *arena, const GPtrArray *rows, size_t which)
{
    const char *agreed = NULL;
    for (guint i = 0; i < rows->len; i++) {
        const char *issn = held_title_issn(arena, rows->pdata[i], which);
        if (issn && agreed && !g_str_equal(issn, agreed))
            return NULL;
        agreed = issn ? issn : agreed;
    }
    return agreed;
}

static void complete_issns(arena *arena, citation *cited, const GPtrArray *rows)
{
    static const citation_part parts[] = {CITE_ISSN, CITE_EISSN};
    for (size_t i = 0; i < G_N_ELEMENTS(parts); i++) {
        const char *issn = agreed_issn(arena, rows, i);
        if (issn && !citation_has_valid_number(cited, parts[i]) &&
            g_strcmp0(issn, cited->parts[parts[1 - i]]) != 0)
            cited->parts[parts[i]] = issn;
    }
}

static const char **whole_title(citation *cited)
{
    return &cited->parts[citation_is_part(cited) ? CITE_HOST : CITE_TITLE];
}

/* Puts a journal's title in the place of its abbreviation, if the holdings then have the item. */
static void expand_abbreviation(completed_citation *self, const knowledge_base *holdings)
{
    citation expanded = self->cited;
    const char *typed = *whole_title(&expanded);
    typed = typed ? typed : expanded.parts[CITE_SHORT_HOST];
    *whole_title(&expanded) = knowledge_base_expand(holdings, typed);
    expanded.parts[CITE_SHORT_HOST] = typed;
    g_autoptr(GPtrArray) rows =
        *whole_title(&expanded) ? knowledge_base_find(holdings, &expanded) : NULL;
    if (rows && rows->len > 0)
        *self = (completed_citation){expanded, typed};
}

/* The rows of a journal's earlier titles may share one of its numbers, so only a row that has a
 * number of the citation's own gives the title. */
static void complete_title(citation *cited, const GPtrArray *rows)
{
    for (guint i = 0; i < rows->len && !*whole_title(cited); i++) {
        const held_title *row = rows->pdata[i];
        if (!*row->title || !held_title_has_number(row, cited) ||
            (!row->is_book && !citation_is_of_serial(cited)))
            continue;
        *whole_title(cited) = row->title;
        if (cited->genre == GENRE_BOOK && !cited->parts[CITE_AUTHOR] && *row->author)
            cited->parts[CITE_AUTHOR] = row->author;
    }
}

static void complete_from_holdings(arena *arena, completed_citation *self,
                                   const knowledge_base *holdings)
{
    g_autoptr(GPtrArray) rows = knowledge_base_find(holdings, &self->cited);
    if (rows->len == 0) {
        expand_abbreviation(self, holdings);
        g_ptr_array_extend_and_steal(rows, knowledge_base_find(holdings, &self->cited));
    }
    complete_title(&self->cited, rows);
    if (citation_is_of_serial(&self->cited))
        complete_issns(arena, &self->cited, rows);
}

completed_citation citation_complete_journal(arena *arena, const citation *asked,
                                             const knowledge_base *holdings)
{
    completed_citation self = {*asked, NULL};
    if (citation_is_of_serial(asked))
        complete_from_holdings(arena, &self, holdings);
    return self;
}

completed_citation citation_complete(arena *arena, const citation *asked,
                                     const knowledge_base *holdings, const lookup_results *found)
{
    completed_citation self = citation_complete_journal(arena, asked, holdings);
    if (found)
        complete_from_records(&self.cited, found->records);
    if (!citation_is_of_serial(asked) || (found && found->records->len > 0))
        complete_from_holdings(arena, &self, holdings);
    return self;
}
