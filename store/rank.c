/* Hits are taken in tiers, and within one by the length of their title: of two titles that have all
 * the words, the shorter is more about them. */
#include "store/rank.h"

#include "base/text/fold.h"
#include "store/query.h"
#include "store/store.h"
#include "store/titles.h"

#include <string.h>

#define HEADINGS                                                                                   \
    (TITLE_FIELDS | FIELD_BIT(PERSON) | FIELD_BIT(BODY) | FIELD_BIT(MEETING) |                     \
     FIELD_BIT(CREATOR) | FIELD_BIT(SUBJECT))
#define IDENTIFIERS (FIELD_BIT(ISBN) | FIELD_BIT(ISSN) | FIELD_BIT(LCCN) | FIELD_BIT(IDENTIFIER))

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
        if (word->fields & FIELD_BIT(TITLE))
            row = condition_join(arena, row, CQL_AND,
                                 condition_for_words(arena, HEADINGS, text, false));
    }
    return row;
}

/* Gives rows as titles.h does, with no lengths. */
static const char *select_records(sql_writer *sql, const condition *test)
{
    return test ? sql_printf(sql, "SELECT id * %d AS id FROM (%s) AS tier", TITLE_LENGTHS,
                             sql_for_store(sql, test))
                : NULL;
}

/* NULL if the query has nothing for that tier. */
static const char *select_tier(const db *db, sql_writer *sql, const keywords *wanted, tier which)
{
    switch (which) {
    case IDENTIFIED:
        return select_records(sql, having_identifier(sql->arena, wanted));
    case WHOLE_TITLE:
        return titles_select_whole(db, sql, wanted);
    case ALL_IN_TITLE:
        return titles_select_words(db, sql, wanted, CQL_AND);
    case ALL_IN_HEADINGS:
        return select_records(sql, having_headings(sql->arena, wanted));
    default:
        return wanted->count > 1 ? titles_select_words(db, sql, wanted, CQL_OR) : NULL;
    }
}

/* Moves the ids that have a row to the front, by a counting sort; and says how many. */
static size_t take_rows(GArray *listed, gint64 *ids, size_t count)
{
    gint64 *rows = (gint64 *)listed->data;
    size_t starts[TITLE_LENGTHS + 1] = {0};
    size_t taken = 0;
    size_t at = 0;
    for (size_t i = 0; i < listed->len; i++) {
        for (; at < count && ids[at] < rows[i] / TITLE_LENGTHS; at++)
            ids[at - taken] = ids[at];
        if (at < count && ids[at] == rows[i] / TITLE_LENGTHS) {
            starts[rows[i] % TITLE_LENGTHS + 1]++;
            rows[taken++] = rows[i];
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
        const char *select = select_tier(db, sql, wanted, next);
        if (!select)
            continue;
        g_autoptr(GArray) rows = store_list(db, sql, select, error);
        if (!rows)
            return false;
        *ranked += take_rows(rows, &g_array_index(ids, gint64, *ranked), ids->len - *ranked);
    }
    *ranked = ids->len;
    return true;
}
