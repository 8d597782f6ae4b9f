/* Hits are taken in tiers, and within one by the length of their title: of two titles that have all
 * the words, the shorter is more about them. */
#include "backends/sql/store/rank.h"

#include "backends/sql/store/titles.h"
#include "base/fold.h"
#include "cql/sql/for_store.h"

#include <string.h>

#define F(name) (1U << FIELD_##name)
#define HEADINGS (TITLE_FIELDS | F(PERSON) | F(BODY) | F(MEETING) | F(CREATOR) | F(SUBJECT))
#define IDENTIFIERS (F(ISBN) | F(ISSN) | F(LCCN) | F(IDENTIFIER))

typedef enum { IDENTIFIED, WHOLE_TITLE, ALL_IN_TITLE, ALL_IN_HEADINGS, ANY_IN_TITLE, TIERS } tier;

/* So few are all ranked by the gateway at once. */
enum { FEW = 20 };

static const condition *having_identifier(arena *arena, const keywords *wanted)
{
    const condition *row = NULL;
    for (guint i = 0; i < wanted->identifiers->len; i++)
        row = condition_join(
            arena, row, CQL_OR,
            condition_for_words(arena, IDENTIFIERS, wanted->identifiers->pdata[i], true));
    return row;
}

static const condition *having_headings(arena *arena, const keywords *wanted)
{
    const condition *row = NULL;
    for (const keyword *word = wanted->words; word < wanted->words + wanted->count; word++) {
        const char *text =
            word->is_prefix ? arena_printf(arena, "%s%c", word->text, MASK_ANY) : word->text;
        if (word->fields & F(TITLE))
            row = condition_join(arena, row, CQL_AND,
                                 condition_for_words(arena, HEADINGS, text, false));
    }
    return row;
}

/* Gives rows as titles.h does, with no lengths. */
static bool select_records(db *db, sql_writer *sql, const condition *test)
{
    if (test)
        db_start_written(db, sql,
                         sql_printf(sql, "SELECT id * %d FROM (%s) AS tier ORDER BY id",
                                    TITLE_LENGTHS, sql_for_store(sql, test)));
    return test;
}

static bool select_tier(db *db, sql_writer *sql, const keywords *wanted, tier which)
{
    switch (which) {
    case IDENTIFIED:
        return select_records(db, sql, having_identifier(sql->arena, wanted));
    case WHOLE_TITLE:
        return titles_select_whole(db, sql->arena, wanted);
    case ALL_IN_TITLE:
        return titles_select_words(db, sql->arena, wanted, CQL_AND);
    case ALL_IN_HEADINGS:
        return select_records(db, sql, having_headings(sql->arena, wanted));
    default:
        return wanted->count > 1 && titles_select_words(db, sql->arena, wanted, CQL_OR);
    }
}

/* Moves the ids that the statement gives to the front, by a counting sort; and says how many. */
static size_t take_rows(db *db, gint64 *ids, size_t count)
{
    g_autofree gint64 *rows = g_new(gint64, count);
    size_t starts[TITLE_LENGTHS + 1] = {0};
    size_t taken = 0;
    size_t at = 0;
    while (at < count && db_next(db)) {
        gint64 row = db_number(db, 0);
        for (; at < count && ids[at] < row / TITLE_LENGTHS; at++)
            ids[at - taken] = ids[at];
        if (at < count && ids[at] == row / TITLE_LENGTHS) {
            rows[taken++] = row;
            starts[row % TITLE_LENGTHS + 1]++;
            at++;
        }
    }
    memmove(ids + taken, ids, (at - taken) * sizeof *ids);
    for (size_t length = 1; length < TITLE_LENGTHS; length++)
        starts[length] += starts[length - 1];
    for (size_t i = 0; i < taken; i++)
        ids[starts[rows[i] % TITLE_LENGTHS]++] = rows[i] / TITLE_LENGTHS;
    return taken;
}

bool store_rank(db *db, const keywords *wanted, GArray *ids, size_t needed, size_t *ranked,
                GError **error)
{
    for (tier next = 0; next < TIERS && ids->len > FEW; next++) {
        if (*ranked >= MIN(needed, ids->len))
            return true;
        g_autoptr(sql_writer) sql = sql_writer_new(db_dialect(db));
        if (!select_tier(db, sql, wanted, next))
            continue;
        *ranked += take_rows(db, &g_array_index(ids, gint64, *ranked), ids->len - *ranked);
        if (!db_finish(db, error))
            return false;
    }
    *ranked = ids->len;
    return true;
}
