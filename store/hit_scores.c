#include "store/hit_scores.h"

#include "base/for_each.h"
#include "records/ranking/title_match.h"
#include "store/handle.h"
#include "store/search.h"

/* Some hits, with a score and a tier for each. */
typedef struct {
    const hit_scorer *scorer;
    const gint64 *ids;
    size_t count;
    const row_set *rows; /* The same as `ids`. */
    record_score *scores;
    guint8 *tiers;
} hit_block;

static cql_fields fields_of_kind(record_kind kind)
{
    return kind == KIND_AUTHORITY ? FIELDS_BETWEEN(HEADING, AUTHORITY_NOTE) : EVERY_WORD;
}

cql_fields hit_scorer_fields(const hit_scorer *scorer, size_t keyword)
{
    return scorer->wanted->words[keyword].fields & fields_of_kind(scorer->kind);
}

/* ---- Statistics ---- */

static bool read_field_lengths(const hit_scorer *self, term_statistics *statistics, GError **error)
{
    db *db = self->store->db;
    for (db_start(db, "SELECT field, records, length FROM field_lengths", NULL, 0); db_next(db);) {
        guint64 field = db_number(db, 0);
        if (field < RANKED_FIELDS && fields_of_kind(self->kind) & field_bit(field)) {
            statistics->records[field] = (double)db_number(db, 1);
            statistics->lengths[field] = (double)db_number(db, 2);
        }
    }
    return db_finish(db, error);
}

bool hit_scorer_read_statistics(hit_scorer *scorer, term_statistics *statistics, GError **error)
{
    if (!read_field_lengths(scorer, statistics, error))
        return false;
    for (size_t i = 0; i < scorer->wanted->count; i++)
        if (!keyword_count_rows(scorer->store, &scorer->wanted->words[i],
                                hit_scorer_fields(scorer, i), &statistics->having[i], error))
            return false;
    scorer->weights = term_weights_of(statistics);
    return true;
}

/* ---- The keywords' places ---- */

/* A word such as "u*", in a million government papers, has too many places to hold. It is then
 * counted only in titles, or failing that not at all. */
static GArray *read_keyword(const hit_block *block, size_t keyword, GError **error)
{
    static const cql_fields ever_fewer[] = {ALL_FIELDS, FIELD_BIT(TITLE), 0};
    const hit_scorer *scorer = block->scorer;

    for (const cql_fields *kept = ever_fewer;; kept++) {
        place_request request = {hit_scorer_fields(scorer, keyword), block->rows, *kept,
                                 MOST_PLACES_HELD};
        g_autoptr(GArray) places =
            keyword_places_find(scorer->store, &scorer->wanted->words[keyword], &request, error);
        if (!places || request.room > 0)
            return g_steal_pointer(&places);
    }
}

static void score_places(const hit_block *block, size_t keyword, const GArray *places,
                         const GArray *before)
{
    g_autoptr(GArray) own = g_array_new(false, false, sizeof(keyword_place));
    g_autoptr(GArray) earlier = g_array_new(false, false, sizeof(keyword_place));
    place_reader readers[] = {{places, 0, own}, {before, 0, earlier}};
    for (size_t i = 0; i < block->count && readers[0].next < places->len; i++) {
        keyword_places found = place_reader_read(&readers[0], block->ids[i]);
        if (found.count > 0)
            score_keyword(&block->scorer->weights, block->scorer->wanted, keyword, found,
                          place_reader_read(&readers[1], block->ids[i]), &block->scores[i]);
    }
}

static bool score_keywords(const hit_block *block, GError **error)
{
    g_autoptr(GArray) before = g_array_new(false, false, sizeof(found_place));
    for (size_t keyword = 0; keyword < block->scorer->wanted->count; keyword++) {
        GArray *places = read_keyword(block, keyword, error);
        if (!places)
            return false;
        score_places(block, keyword, places, before);
        g_array_unref(before);
        before = places;
    }
    return true;
}

/* ---- Titles and identifiers ---- */

static row_set *find_titled(store *store, const title_kind *kind, const sought_title *title,
                            GError **error)
{
    g_autoptr(GString) token = g_string_new(NULL);
    title_append_token(token, kind, title->loose);
    return postings_find_text(store, token->str, FIELD_BIT(KEYS), error);
}

static row_set *find_identified(const hit_scorer *self, GError **error)
{
    g_autoptr(arena) scratch = arena_new();
    const GPtrArray *identifiers = self->wanted->identifiers;
    row_set *rows = row_set_empty();
    for (guint i = 0; rows && i < identifiers->len; i++) {
        const condition *test =
            condition_for_words(scratch, IDENTIFIER_FIELDS, identifiers->pdata[i], true);
        rows = row_set_combine(rows, CQL_OR, search_rows(self->store, self->kind, test, error));
    }
    return rows;
}

row_set *find_raised_rows(const hit_scorer *scorer, GError **error)
{
    const query_keywords *wanted = scorer->wanted;
    row_set *rows = find_identified(scorer, error);
    FOR_EACH_IN (const sought_title, title, wanted->titles, wanted->title_count)
        for (size_t i = 0; rows && i < TITLE_KINDS; i++)
            rows = row_set_combine(rows, CQL_OR,
                                   find_titled(scorer->store, &title_kinds[i], title, error));
    return rows;
}

/* Releases the rows, which may be NULL. Without a title, they are those with an identifier. */
static bool raise_tiers(const hit_block *block, row_set *rows, const title_kind *kind,
                        const sought_title *title)
{
    g_autoptr(row_set) among_hits = row_set_combine(rows, CQL_AND, row_set_ref(block->rows));
    g_autoptr(GArray) ids = row_set_list(among_hits);
    for (guint i = 0; ids && i < ids->len; i++) {
        size_t at = ids_count_below(block->ids, block->count, g_array_index(ids, gint64, i));
        block->tiers[at] =
            MAX(block->tiers[at],
                title ? tier_of_like_title(kind, title, &block->scores[at]) : TIER_IDENTIFIER);
    }
    return ids;
}

static bool any_has_name(const hit_block *block, keyword_set name)
{
    for (size_t i = 0; i < block->count; i++)
        if ((block->scores[i].in_first_name & name) == name)
            return true;
    return false;
}

static bool find_tiers(const hit_block *block, GError **error)
{
    const query_keywords *wanted = block->scorer->wanted;
    for (size_t i = 0; i < block->count; i++)
        block->tiers[i] = score_tier(wanted, &block->scores[i]);
    FOR_EACH_IN (const sought_title, title, wanted->titles, wanted->title_count) {
        size_t kinds = any_has_name(block, title->name) ? TITLE_KINDS : 0;
        FOR_EACH_IN (const title_kind, kind, title_kinds, kinds)
            if (!raise_tiers(block, find_titled(block->scorer->store, kind, title, error), kind,
                             title))
                return false;
    }
    return raise_tiers(block, find_identified(block->scorer, error), NULL, NULL);
}

/* ---- Keys ---- */

static void score_texts(const hit_block *block)
{
    const hit_scorer *scorer = block->scorer;
    for (size_t i = 0; i < block->count; i++) {
        text_evidence evidence =
            text_reader_read(scorer->texts, block->ids[i], scorer->by_metadata);
        block->tiers[i] = text_add_score(&scorer->weights, scorer->wanted, &evidence,
                                         block->tiers[i], &block->scores[i]);
    }
}

bool score_hits(const hit_scorer *scorer, const gint64 *ids, size_t count, GArray *keys,
                GError **error)
{
    g_autoptr(row_set) rows = row_set_of(ids, count);
    g_autofree record_score *scores = g_new0(record_score, count);
    g_autofree guint8 *tiers = g_new0(guint8, count);
    hit_block block = {scorer, ids, count, rows, scores, tiers};
    if (!score_keywords(&block, error) || !find_tiers(&block, error))
        return false;
    if (scorer->texts)
        score_texts(&block);
    size_t had = keys->len;
    g_array_set_size(keys, had + count);
    for (size_t i = 0; i < count; i++)
        g_array_index(keys, gint64, had + i) =
            hit_key(score_as_number(tiers[i], &scores[i]), ids[i]);
    return true;
}
