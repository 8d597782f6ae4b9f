/* Bringing a store's likeliest hits to the front, where the gateway ranks them as it does any
 * source's. The hits are taken by the kind of their match, in the order of `match_kind`. Within one
 * kind, short titles come first: of two titles that have all the words, the shorter is more about
 * them. */
#include "base/text/fold.h"
#include "store/handle.h"
#include "store/query.h"
#include "store/search.h"
#include "store/titles.h"

#include <string.h>

#define HEADINGS                                                                                   \
    (TITLE_FIELDS | FIELD_BIT(PERSON) | FIELD_BIT(BODY) | FIELD_BIT(MEETING) |                     \
     FIELD_BIT(CREATOR) | FIELD_BIT(SUBJECT))
#define IDENTIFIERS (FIELD_BIT(ISBN) | FIELD_BIT(ISSN) | FIELD_BIT(LCCN) | FIELD_BIT(IDENTIFIER))

typedef enum {
    SAME_IDENTIFIER,
    WHOLE_TITLE,
    ALL_IN_TITLE,
    ALL_IN_HEADINGS,
    ANY_IN_TITLE,
    MATCH_KINDS
} match_kind;

/* With no more hits than this, the gateway fetches and ranks them all at once. */
enum { FEW_HITS = 20 };

static const condition *having_identifier(arena *arena, const query_keywords *wanted)
{
    const condition *test = NULL;
    for (guint i = 0; i < wanted->identifiers->len; i++)
        test = condition_join(
            arena, test, CQL_OR,
            condition_for_words(arena, IDENTIFIERS, wanted->identifiers->pdata[i], true));
    return test;
}

static const condition *having_headings(arena *arena, const query_keywords *wanted)
{
    const condition *test = NULL;
    for (const query_keyword *word = wanted->words; word < wanted->words + wanted->count; word++) {
        const char *text =
            word->is_prefix ? arena_printf(arena, "%s%c", word->text, MASK_ANY) : word->text;
        if (word->fields & FIELD_BIT(TITLE))
            test = condition_join(arena, test, CQL_AND,
                                  condition_for_words(arena, HEADINGS, text, false));
    }
    return test;
}

/* Gives the records in the form of row numbers of `titles`, each with a title length of 0. */
static const char *select_records(sql_writer *sql, const condition *test)
{
    return test ? sql_printf(sql, "SELECT id * %d AS id FROM (%s) AS matches", ROWIDS_PER_RECORD,
                             sql_for_store(sql, KIND_BIBLIOGRAPHIC, test))
                : NULL;
}

/* Gives NULL if the query has nothing for that kind of match. */
static const char *select_matches(const db *db, sql_writer *sql, const query_keywords *wanted,
                                  match_kind kind)
{
    switch (kind) {
    case SAME_IDENTIFIER:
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

/* `listed` has row numbers of `titles`, and is overwritten. Both it and `ids` ascend. This moves
 * the ids that are listed to the front, with a counting sort by title length, and returns their
 * number. */
static size_t move_to_front(GArray *listed, gint64 *ids, size_t count)
{
    gint64 *rows = (gint64 *)listed->data;
    size_t starts[ROWIDS_PER_RECORD + 1] = {0};
    size_t taken = 0;
    size_t at = 0;
    for (size_t i = 0; i < listed->len; i++) {
        for (; at < count && ids[at] < rows[i] / ROWIDS_PER_RECORD; at++)
            ids[at - taken] = ids[at];
        if (at < count && ids[at] == rows[i] / ROWIDS_PER_RECORD) {
            starts[rows[i] % ROWIDS_PER_RECORD + 1]++;
            rows[taken++] = rows[i];
            at++;
        }
    }
    memmove(ids + taken, ids, (at - taken) * sizeof *ids);
    for (size_t length = 1; length < ROWIDS_PER_RECORD; length++)
        starts[length] += starts[length - 1];
    for (size_t i = 0; i < taken; i++)
        ids[starts[rows[i] % ROWIDS_PER_RECORD]++] = rows[i] / ROWIDS_PER_RECORD;
    return taken;
}

bool store_rank(store *store, const query_keywords *wanted, GArray *hits, size_t needed,
                size_t *ranked, GError **error)
{
    for (match_kind kind = 0; kind < MATCH_KINDS && hits->len > FEW_HITS; kind++) {
        if (*ranked >= MIN(needed, hits->len))
            return true;
        g_autoptr(sql_writer) sql = sql_writer_new(db_dialect(store->db));
        const char *select = select_matches(store->db, sql, wanted, kind);
        if (!select)
            continue;
        g_autoptr(GArray) rows = select_ids(store->db, sql, select, error);
        if (!rows)
            return false;
        *ranked += move_to_front(rows, &g_array_index(hits, gint64, *ranked), hits->len - *ranked);
    }
    *ranked = hits->len;
    return true;
}
