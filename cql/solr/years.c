#include "cql/solr/years.h"

#include "base/for_each.h"

/* Gives a regular expression for text in which date_find() reads one of those years, such as
 * "c1984." or "[1984]". A field's analyser may drop a ^, so only a string is sent one. */
static const char *year_pattern(solr_writer *w, const solr_field *field, int first, int last)
{
    const char *other = field->type.kind == SOLR_STRING ? "[^0-9]" : "[ -\\/:-\U0010FFFD]";
    const char *no_year = "([0-9]{1,3}|[0-9]{5,7}|[0-9]{9,}|[03-9][0-9]*)";
    const char *years = arena_printf(w->arena, "<%04d-%04d>", first, last);
    return arena_printf(w->arena, "/(%s?%s)*(%s&[12]...)([0-9]{4})?(%s.*)?|(%s&0[1-9]..)(\\-.*)?/",
                        no_year, other, years, other, years);
}

static bool has_text(const solr_field *field)
{
    return field->type.kind == SOLR_UNKNOWN ? field->type.has_text : field->type.kind < SOLR_NUMBER;
}

/* A range stops short of the next year, so that it has every day of the last. Its ends are never
 * left open, since a field of unknown type may have "n.d.", which sorts after every year. */
static void add_years(solr_writer *w, GPtrArray *any, solr_fields fields, int first, int last)
{
    int end = CLAMP(last + 1, 0, SOLR_LAST_YEAR);
    FOR_EACH_IN (const solr_field, field, fields.items, fields.count) {
        const char *rest = field->type.kind == SOLR_TIME ? "-01-01T00:00:00Z" : "";
        solr_add_term(w, any, field,
                      has_text(field) && first < end
                          ? year_pattern(w, field, first, end - 1)
                          : arena_printf(w->arena, "[\"%04d%s\" TO \"%04d%s\"}", MIN(first, end),
                                         rest, end, rest));
    }
}

static date_span read_years(solr_writer *w, const cql_match *match, const cql_word *part)
{
    date_span span = {0};
    if (cql_read_date(match, part, &span, w->problem) && !date_is_whole_years(span))
        cql_refuse_term(match->clause, DIAG_TERM_FORMAT, "Solr is asked only for whole years",
                        w->problem);
    return (date_span){span.first / DATE_YEAR, span.last / DATE_YEAR};
}

const char *solr_write_years(solr_writer *w, const cql_match *match, solr_fields fields,
                             const cql_word *part)
{
    g_autoptr(GPtrArray) any = g_ptr_array_new();
    cql_relation relation = match->relation;
    date_span low = read_years(w, match, part);
    date_span high = relation == MATCH_WITHIN ? read_years(w, match, part + 1) : low;
    if (relation == MATCH_LESS || relation == MATCH_UNEQUAL)
        add_years(w, any, fields, 0, low.first - 1);
    if (relation == MATCH_GREATER || relation == MATCH_UNEQUAL)
        add_years(w, any, fields, low.last + 1, SOLR_LAST_YEAR);
    if (relation == MATCH_ENCLOSES)
        cql_refuse_relation(match->clause, w->problem);
    if (any->len == 0)
        add_years(w, any, fields, relation == MATCH_AT_MOST ? 0 : low.first,
                  relation == MATCH_AT_LEAST ? SOLR_LAST_YEAR : high.last);
    if (any->len == 0)
        cql_refuse_index(match->clause, w->problem);
    return solr_join(w, any, " OR ");
}
