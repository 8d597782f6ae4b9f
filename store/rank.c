/* Bringing a store's likeliest hits to the front, where the gateway ranks them as it does any
 * source's. The hits are taken by the kind of their match, in the order of `match_kind`. Within one
 * kind, short titles come first: of two titles that have all the words, the shorter is more about
 * them. */
#include "base/text/fold.h"
#include "store/handle.h"
#include "store/id_sets.h"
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
static GArray *find_records(store *store, const condition *test, GError **error)
{
    GArray *rows = test ? store_search(store, KIND_BIBLIOGRAPHIC, test, error) : ids_new();
    for (guint i = 0; rows && i < rows->len; i++)
        g_array_index(rows, gint64, i) *= ROWIDS_PER_RECORD;
    return rows;
}

static GArray *find_matches(store *store, const query_keywords *wanted, match_kind kind,
                            GError **error)
{
    g_autoptr(arena) scratch = arena_new();
    switch (kind) {
    case SAME_IDENTIFIER:
        return find_records(store, having_identifier(scratch, wanted), error);
    case WHOLE_TITLE:
        return titles_find_whole(store->db, wanted, error);
    case ALL_IN_TITLE:
        return titles_find_words(store->db, wanted, CQL_AND, error);
    case ALL_IN_HEADINGS:
        return find_records(store, having_headings(scratch, wanted), error);
    default:
        return wanted->count > 1 ? titles_find_words(store->db, wanted, CQL_OR, error) : ids_new();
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
        g_autoptr(GArray) rows = find_matches(store, wanted, kind, error);
        if (!rows)
            return false;
        *ranked += move_to_front(rows, &g_array_index(hits, gint64, *ranked), hits->len - *ranked);
    }
    *ranked = hits->len;
    return true;
}
