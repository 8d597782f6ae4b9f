#include "backends/catalogue/year_slices.h"

#include "cql/to_cql.h"

/* A slice of several years is fetched whole before any of it is listed, so it is kept small. */
enum { FEW_HITS = 30, MANY_HITS = 150 };

/* A record whose 008 has no year, or a vague one, may have an exact date elsewhere. So each of
 * these kinds is fetched first, if there are no more than this. */
enum { FEW_UNDATED = 500 };

/* The first slice of the oldest ends here. */
enum { OLD_YEAR = 1800 };

/* Lists of years go no further back than this. */
enum { EARLIEST_LISTED = 1400 };

static cql_features date_index(void)
{
    return index_feature_bit(cql_index_find("dc.date", false));
}

/* The features that slices are made with, unless they are lists of years. */
static cql_features features_of_slices(void)
{
    return date_index() | FEATURE_BIT(AND) | FEATURE_BIT(OR) | FEATURE_BIT(NOT) |
           FEATURE_BIT(RANGES);
}

static bool lists_undated_first(const sort_key *key)
{
    return key->missing == MISSING_FAIL || sort_key_puts_missing_first(key);
}

bool year_slices_can_sort(const sort_order *order, cql_features lacking)
{
    const sort_key *key = order->keys;
    if (order->count == 0 || key->field != FILE_BY_DATE || key->missing == MISSING_VALUE ||
        lacking & (date_index() | FEATURE_BIT(AND)))
        return false;
    return !(lacking & features_of_slices()) ||
           (!lists_undated_first(key) && (key->descending || !(lacking & FEATURE_BIT(OR))));
}

static int year_at(const year_slices *self, int offset)
{
    return self->key.descending ? LAST_YEAR - offset : 1 + offset;
}

static int offset_of(const year_slices *self, int year)
{
    return self->key.descending ? LAST_YEAR - year : year - 1;
}

/* Gives the offset after the last year that is asked for. */
static int end_of(const year_slices *self)
{
    int last_year = self->key.descending ? EARLIEST_LISTED : cql_latest_year();
    return self->has_ranges ? LAST_YEAR : offset_of(self, last_year) + 1;
}

year_slices year_slices_begin(const sort_order *order, cql_features lacking, size_t total)
{
    bool has_ranges = !(lacking & features_of_slices());
    year_slices self = {.key = order->keys[0],
                        .has_ranges = has_ranges,
                        .widest = has_ranges                  ? LAST_YEAR
                                  : lacking & FEATURE_BIT(OR) ? 1
                                                              : MOST_LISTED_YEARS,
                        .stage = has_ranges ? UNDATED_FIRST : DATED,
                        .total = total};
    int latest = cql_latest_year();
    if (has_ranges) {
        self.width = offset_of(&self, self.key.descending ? latest : OLD_YEAR) + 1;
    } else {
        self.edge = offset_of(&self, self.key.descending ? latest : EARLIEST_LISTED);
        self.width = 1;
    }
    return self;
}

/* Gives the clause for the years before that offset. */
static const cql_node *before(const year_slices *self, arena *arena, int offset)
{
    return cql_year_clause(arena, self->key.descending ? ">=" : "<=", year_at(self, offset - 1));
}

/* MARC writes a century as 19uu, and a decade as 198u. */
static const cql_node *vague_years(arena *arena)
{
    enum { FIRST_CENTURY = 17, FIRST_DECADE = 188 };
    const cql_node *any = NULL;
    for (int digits = FIRST_CENTURY; digits <= cql_latest_year() / 10;
         digits = digits == cql_latest_year() / 100 ? FIRST_DECADE : digits + 1) {
        const char *year = arena_printf(arena, "%d%s", digits, digits < FIRST_DECADE ? "uu" : "u");
        cql_node *next = cql_simple_clause(arena, "dc.date", "=", year);
        next->is_literal = true;
        any = cql_join(arena, any, CQL_OR, next);
    }
    return any;
}

const cql_node *year_slices_query(const year_slices *slices, arena *arena, const cql_node *query)
{
    int end = slices->edge + slices->width;
    if (slices->stage == ENDED)
        return NULL;
    if (slices->stage == VAGUE)
        return cql_join(arena, cql_join(arena, query, CQL_AND, before(slices, arena, LAST_YEAR)),
                        CQL_AND, vague_years(arena));
    if (slices->stage != DATED)
        return cql_join(arena, query, CQL_NOT, before(slices, arena, LAST_YEAR));
    if (!slices->has_ranges) {
        int first = year_at(slices, slices->edge);
        int last = year_at(slices, end - 1);
        return cql_join(arena, query, CQL_AND,
                        cql_list_years(arena, (year_range){MIN(first, last), MAX(first, last)}));
    }
    query = cql_join(arena, query, CQL_AND, before(slices, arena, end));
    query = slices->had_vague ? cql_join(arena, query, CQL_NOT, vague_years(arena)) : query;
    return slices->edge > 0 ? cql_join(arena, query, CQL_NOT, before(slices, arena, slices->edge))
                            : query;
}

date_bound year_slices_bound(const year_slices *slices)
{
    bool is_undated =
        slices->stage == UNDATED_FIRST ? lists_undated_first(&slices->key) : slices->stage > DATED;
    return (date_bound){.year = is_undated ? 0 : year_at(slices, slices->edge)};
}

bool year_slices_is_one_year(const year_slices *slices)
{
    return slices->stage == DATED && slices->width == 1;
}

static void set_width(year_slices *self, int width)
{
    if (self->crowded > self->edge)
        width = MIN(width, (self->crowded - self->edge + 1) / 2);
    self->width = CLAMP(MIN(width, end_of(self) - self->edge), 1, self->widest);
}

static bool accept_dated(year_slices *self, size_t hits)
{
    /* What lies beyond the present year is not divided, since it is mostly such as "9999". */
    bool is_future = self->key.descending && self->edge == 0;
    if (hits > MANY_HITS && self->width > 1 && !is_future) {
        self->crowded = self->edge + self->width;
        set_width(self, self->width);
        return false;
    }
    self->edge += self->width;
    set_width(self, is_future ? 4 : self->width * (hits == 0 ? 4 : hits < FEW_HITS ? 2 : 1));
    if (self->edge >= end_of(self))
        self->stage = self->has_undated ? UNDATED_LAST : ENDED;
    return true;
}

bool year_slices_accept(year_slices *slices, size_t hits)
{
    bool is_used = true;
    if (slices->stage == DATED) {
        is_used = accept_dated(slices, hits);
    } else if (slices->stage == UNDATED_FIRST) {
        is_used = hits <= FEW_UNDATED || lists_undated_first(&slices->key);
        slices->has_undated = !is_used;
        slices->stage = VAGUE;
    } else if (slices->stage == VAGUE) {
        is_used = hits <= FEW_UNDATED;
        slices->had_vague = is_used && hits > 0;
        slices->stage = DATED;
    } else {
        slices->stage = ENDED;
    }
    slices->listed += is_used ? hits : 0;
    if (slices->has_ranges && slices->listed >= slices->total)
        slices->stage = ENDED;
    return is_used;
}

bool year_slices_skip(year_slices *slices)
{
    return slices->stage == VAGUE && year_slices_accept(slices, 0);
}

/* In lists of years, a record may come twice, so that there are more positions than hits. */
size_t year_slices_total(const year_slices *slices)
{
    return MAX(slices->total, slices->listed + (slices->stage != ENDED));
}

bool year_slices_have_ended(const year_slices *slices)
{
    return slices->stage == ENDED;
}
