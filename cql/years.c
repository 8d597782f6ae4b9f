#include "cql/years.h"

#include "cql/semantics.h"
#include "cql/to_cql.h"

/* Books are catalogued before they are published. */
enum { YEARS_AHEAD = 5 };

bool cql_read_years(const cql_node *node, year_range *years)
{
    g_autoptr(arena) scratch = arena_new();
    cql_match match;
    date_span low;
    date_span high;
    if (node->op != CQL_CLAUSE || !cql_read_any_clause(scratch, node, &match) ||
        match.kind != INDEX_DATE || match.options & ~OPTION_FACET ||
        match.relation == MATCH_UNEQUAL || match.relation == MATCH_ENCLOSES ||
        match.part_count != (match.relation == MATCH_WITHIN ? 2 : 1) ||
        !date_parse(match.parts[0].text, &low) || !date_is_whole_years(low) ||
        !date_parse(match.parts[match.part_count - 1].text, &high) || !date_is_whole_years(high))
        return false;
    int first = low.first / DATE_YEAR;
    int last = high.last / DATE_YEAR;
    *years = match.relation == MATCH_LESS       ? (year_range){FIRST_YEAR, first - 1}
             : match.relation == MATCH_AT_MOST  ? (year_range){FIRST_YEAR, last}
             : match.relation == MATCH_AT_LEAST ? (year_range){first, LAST_YEAR}
             : match.relation == MATCH_GREATER  ? (year_range){last + 1, LAST_YEAR}
                                                : (year_range){first, last};
    return true;
}

const cql_node *cql_year_clause(arena *arena, const char *relation, int year)
{
    return cql_simple_clause(arena, "dc.date", relation, arena_printf(arena, "%04d", year));
}

int cql_latest_year(void)
{
    g_autoptr(GDateTime) now = g_date_time_new_now_utc();
    return g_date_time_get_year(now) + YEARS_AHEAD;
}

const cql_node *cql_list_years(arena *arena, year_range years)
{
    int last = years.last == LAST_YEAR ? MAX(cql_latest_year(), years.first) : years.last;
    const cql_node *any = NULL;
    for (int year = years.first; year <= last && last - years.first < MOST_LISTED_YEARS; year++)
        any = cql_join(arena, any, CQL_OR, cql_year_clause(arena, "=", year));
    return any;
}
