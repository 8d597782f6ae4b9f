/* Ranking a store's hits from its index, without reading any record. The gateway then ranks the
 * first of them again, with those of its other sources. */
#include "base/for_each.h"
#include "base/text/fold.h"
#include "records/ranking/title_match.h"
#include "store/handle.h"
#include "store/searching.h"
#include "store/text_rank.h"

typedef struct {
    store *store;
    record_kind kind;
    const query_keywords *wanted;
    const GArray *by_metadata;
    text_reader *texts; /* It is NULL if no full text has been searched. */
    term_statistics *statistics;
    term_weights weights;

    /* The hits are scored a block at a time, so that few places and scores are held. */
    const gint64 *ids; /* They ascend. */
    size_t count;
    const row_set *hits;
    record_score *scores; /* There is one for each hit of the block, and so is there a tier. */
    guint8 *tiers;
} store_ranker;

static cql_fields fields_of_kind(const store_ranker *self)
{
    return self->kind == KIND_AUTHORITY ? FIELDS_BETWEEN(HEADING, AUTHORITY_NOTE) : EVERY_WORD;
}

/* ---- Statistics ---- */

static bool read_field_lengths(store_ranker *self, GError **error)
{
    db *db = self->store->db;

    for (db_start(db, "SELECT field, records, length FROM field_lengths", NULL, 0); db_next(db);) {
        guint64 field = db_number(db, 0);
        if (field < RANKED_FIELDS && fields_of_kind(self) & field_bit(field)) {
            self->statistics->records[field] = (double)db_number(db, 1);
            self->statistics->lengths[field] = (double)db_number(db, 2);
        }
    }
    self->weights = term_weights_of(self->statistics);
    return db_finish(db, error);
}

/* ---- The keywords' places ---- */

/* A word such as "u*", in a million government papers, has too many places to hold. It is then
 * counted only in titles, or failing that not at all. */
static GArray *read_keyword(store_ranker *self, size_t keyword, GError **error)
{
    enum { MOST_PLACES = 2 * 1024 * 1024 };
    static const cql_fields ever_fewer[] = {ALL_FIELDS, FIELD_BIT(TITLE), 0};
    const query_keyword *word = &self->wanted->words[keyword];

    for (const cql_fields *kept = ever_fewer;; kept++) {
        place_request request = {.fields = word->fields & fields_of_kind(self),
                                 .hits = self->hits,
                                 .kept_fields = *kept,
                                 .room = MOST_PLACES,
                                 .having = (size_t)self->statistics->having[keyword]};
        g_autoptr(GArray) places = keyword_places_find(self->store, word, &request, error);
        if (places && request.room == 0)
            continue;
        self->statistics->having[keyword] = (double)request.having;
        term_weights_set_idf(&self->weights, self->statistics, keyword);
        return g_steal_pointer(&places);
    }
}

static void score_places(store_ranker *self, size_t keyword, const GArray *places,
                         const GArray *before)
{
    g_autoptr(GArray) own = g_array_new(false, false, sizeof(keyword_place));
    g_autoptr(GArray) earlier = g_array_new(false, false, sizeof(keyword_place));
    place_reader readers[] = {{places, 0, own}, {before, 0, earlier}};
    for (size_t i = 0; i < self->count && readers[0].next < places->len; i++) {
        keyword_places found = place_reader_read(&readers[0], self->ids[i]);
        if (found.count > 0)
            score_keyword(&self->weights, self->wanted, keyword, found,
                          place_reader_read(&readers[1], self->ids[i]), &self->scores[i]);
    }
}

static bool score_keywords(store_ranker *self, GError **error)
{
    g_autoptr(GArray) before = g_array_new(false, false, sizeof(found_place));
    for (size_t keyword = 0; keyword < self->wanted->count; keyword++) {
        GArray *places = read_keyword(self, keyword, error);
        if (!places)
            return false;
        score_places(self, keyword, places, before);
        g_array_unref(before);
        before = places;
    }
    return true;
}

/* ---- Titles and identifiers ---- */

static GArray *find_identified(const store_ranker *self, const char *identifier, GError **error)
{
    g_autoptr(arena) scratch = arena_new();
    return store_search(self->store, self->kind,
                        condition_for_words(scratch, IDENTIFIER_FIELDS, identifier, true), error);
}

/* Frees the rows. Without a title, they are those that have an identifier. */
static bool raise_tiers(store_ranker *self, GArray *rows, const title_kind *kind,
                        const sought_title *title)
{
    g_autoptr(GArray) owned = rows;
    for (guint i = 0; rows && self->ids && i < rows->len; i++) {
        const gint64 *hit = bsearch(&g_array_index(rows, gint64, i), self->ids, self->count,
                                    sizeof *self->ids, compare_ids);
        size_t at = hit ? (size_t)(hit - self->ids) : 0;
        if (hit)
            self->tiers[at] =
                MAX(self->tiers[at],
                    title ? tier_of_like_title(kind, title, &self->scores[at]) : TIER_IDENTIFIER);
    }
    return owned;
}

static bool any_has_name(const store_ranker *self, keyword_set name)
{
    for (size_t i = 0; i < self->count; i++)
        if ((self->scores[i].in_first_name & name) == name)
            return true;
    return false;
}

static bool find_tiers(store_ranker *self, GError **error)
{
    const query_keywords *wanted = self->wanted;
    for (size_t i = 0; i < self->count; i++)
        self->tiers[i] = score_tier(wanted, &self->scores[i]);
    g_autoptr(GString) token = g_string_new(NULL);
    FOR_EACH_IN (const sought_title, title, wanted->titles, wanted->title_count) {
        for (size_t i = 0; i < TITLE_KINDS && any_has_name(self, title->name); i++) {
            title_append_token(g_string_truncate(token, 0), &title_kinds[i], title->loose);
            g_autoptr(row_set) rows =
                postings_find_text(self->store, token->str, FIELD_BIT(KEYS), error);
            if (!raise_tiers(self, row_set_list(rows), &title_kinds[i], title))
                return false;
        }
    }
    for (guint i = 0; i < wanted->identifiers->len; i++)
        if (!raise_tiers(self, find_identified(self, wanted->identifiers->pdata[i], error), NULL,
                         NULL))
            return false;
    return true;
}

/* ---- The order ---- */

static void score_texts(store_ranker *self)
{
    for (size_t i = 0; i < self->count; i++) {
        text_evidence evidence = text_reader_read(self->texts, self->ids[i], self->by_metadata);
        self->tiers[i] = text_add_score(&self->weights, self->wanted, &evidence, self->tiers[i],
                                        &self->scores[i]);
    }
}

/* Adds a key for each hit of the block. It is lower for a better hit, and among equals for the
 * earlier one. Its low half is the hit's number. */
static bool score_block(store_ranker block, GArray *keys, GError **error)
{
    g_autoptr(row_set) hits = row_set_of(block.ids, block.count);
    g_autofree record_score *scores = g_new0(record_score, block.count);
    g_autofree guint8 *tiers = g_new0(guint8, block.count);
    block.hits = hits;
    block.scores = scores;
    block.tiers = tiers;
    if (!score_keywords(&block, error) || !find_tiers(&block, error))
        return false;
    if (block.texts)
        score_texts(&block);
    size_t had = keys->len;
    g_array_set_size(keys, had + block.count);
    for (size_t i = 0; i < block.count; i++)
        g_array_index(keys, gint64, had + i) =
            (G_MAXINT32 - score_as_number(tiers[i], &scores[i]) / 2) << 32 | (guint32)block.ids[i];
    return true;
}

/* The places of a word with a mask cannot be read for a few hits alone. */
static size_t block_size(const query_keywords *wanted, size_t count)
{
    enum { LEAST_BLOCK = 8192, MOST_BLOCKS = 32 };
    FOR_EACH_IN (const query_keyword, word, wanted->words, wanted->count)
        FOR_EACH_IN (const keyword_form, form, word->forms, word->count)
            if (strpbrk(form->text, MASKS))
                return count;
    return MAX(LEAST_BLOCK, count / MOST_BLOCKS + 1);
}

/* Gives the keys of the best hits, in order. Even without hits, it sets the statistics. */
static GArray *find_best(store_ranker *self, const gint64 *ids, size_t count, size_t best,
                         GError **error)
{
    g_autoptr(GArray) keys = ids_new();
    size_t size = block_size(self->wanted, count);
    size_t done = 0;
    do {
        self->ids = done > 0 ? ids + done : ids;
        self->count = MIN(size, count - done);
        if (!score_block(*self, keys, error))
            return NULL;
        done += self->count;
        if (best < count || done == count)
            ids_keep_lowest(keys, best);
    } while (done < count);
    return g_steal_pointer(&keys);
}

/* Puts the best hits first, and leaves the others after them in ascending order. */
static void move_to_front(gint64 *ids, size_t count, const GArray *keys)
{
    g_autoptr(GArray) best = g_array_set_size(ids_new(), keys->len);
    gint64 *moved = (gint64 *)best->data;
    for (guint i = 0; i < keys->len; i++)
        moved[i] = (guint32)g_array_index(keys, gint64, i);
    size_t left = keys->len < count ? ids_put_in_order(best)->len : 0;
    for (size_t from = count, to = count; to > keys->len && from-- > 0;) {
        if (left > 0 && ids[from] == moved[left - 1])
            left--;
        else
            ids[--to] = ids[from];
    }
    for (guint i = 0; i < keys->len; i++)
        ids[i] = (guint32)g_array_index(keys, gint64, i);
}

/* Most readers stay within the first few hits, and finding those is quicker than sorting all. */
enum { FIRST_RANKED = 320 };

bool store_rank(store *store, record_kind kind, const query_keywords *wanted, GArray *hits,
                const GArray *by_metadata, size_t *ranked, term_statistics *statistics,
                GError **error)
{
    size_t count = hits->len - *ranked;
    gint64 *ids = count > 0 ? &g_array_index(hits, gint64, *ranked) : NULL;
    *statistics = (term_statistics){0};
    g_autoptr(row_set) unranked = by_metadata ? row_set_of(ids, count) : NULL;
    g_autoptr(text_reader) texts =
        by_metadata ? text_reader_new(store, wanted, unranked, statistics, error) : NULL;
    store_ranker self = {store, kind, wanted, by_metadata, texts, .statistics = statistics};
    if ((by_metadata && !texts) || !read_field_lengths(&self, error))
        return false;
    size_t best = *ranked == 0 ? MIN(count, FIRST_RANKED) : count;
    g_autoptr(GArray) keys = find_best(&self, ids, count, best, error);
    if (keys && count > 0)
        move_to_front(ids, count, keys);
    *ranked += keys ? best : 0;
    return keys;
}
