#include "records/ranking/text_score.h"

#include "base/for_each.h"

/* For a record that is a hit by its metadata, the text only decides between near equals. */
static const float SHARE_BESIDE_METADATA = 0.1F;

/* ---- Counting ---- */

/* Gives those of the places that follow one of `ends`, with no more than `gap` tokens between. The
 * result has the position after each. */
static GArray *continue_phrase(const GArray *ends, keyword_places found, size_t gap)
{
    GArray *longer = g_array_new(false, false, sizeof(guint32));
    guint next = 0;
    FOR_EACH_IN (const keyword_place, each, found.places, found.count) {
        while (ends && next < ends->len &&
               g_array_index(ends, guint32, next) + gap < each->position)
            next++;
        if (!ends || (next < ends->len && g_array_index(ends, guint32, next) <= each->position))
            g_array_append_vals(longer, &(guint32){each->position + each->tokens}, 1);
    }
    return longer;
}

static bool has_phrase(const query_keywords *wanted, const keyword_places *found)
{
    g_autoptr(GArray) ends = NULL;
    size_t words = 0;
    for (size_t i = 0; i < wanted->count && (!ends || ends->len > 0); i++) {
        if (wanted->words[i].is_phrase || !wanted->words[i].is_in_text)
            continue;
        g_autoptr(GArray) shorter = ends;
        ends = continue_phrase(shorter, found[i], wanted->passed_over);
        words++;
    }
    return words > 1 && ends && ends->len > 0;
}

text_evidence text_evidence_of(const query_keywords *wanted, const keyword_places *found,
                               bool is_needed)
{
    text_evidence evidence = {
        .count = wanted->count, .is_needed = is_needed, .has_phrase = has_phrase(wanted, found)};
    for (size_t i = 0; i < wanted->count; i++) {
        keyword_counts *counts = &evidence.keywords[i];
        FOR_EACH_IN (const keyword_place, each, found[i].places, found[i].count) {
            evidence.length = field_length(each->extent);
            counts->all++;
            counts->typed += (float)each->is_typed;
        }
        if (i > 0 && !wanted->words[i - 1].is_phrase)
            counts->pairs = places_count_pairs(found[i], found[i - 1]);
    }
    return evidence;
}

rank_tier text_add_score(const term_weights *weights, const query_keywords *wanted,
                         const text_evidence *evidence, rank_tier tier, record_score *score)
{
    float weight = weigh_text(weights, evidence->length);
    float share = evidence->is_needed ? 1 : SHARE_BESIDE_METADATA;
    for (size_t i = 0; i < MIN(wanted->count, evidence->count); i++) {
        const keyword_counts *counts = &evidence->keywords[i];
        const float *idf = &weights->idf_in_text[i];
        if (wanted->words[i].is_phrase)
            continue;
        score->text += share * score_of_word(*idf, weight * counts->all, weight * counts->typed);
        if (i > 0)
            score->text += share * score_of_pairs(MIN(*idf, idf[-1]), weight * counts->pairs);
    }
    return !evidence->is_needed ? tier : evidence->has_phrase ? TIER_PHRASE_IN_TEXT : TIER_TEXT;
}

/* ---- The best passage ---- */

typedef struct {
    guint32 position;
    guint8 tokens;
    guint8 keyword;
    bool is_typed;
} text_place;

static int by_position(const void *a, const void *b)
{
    const text_place *one = a, *other = b;
    return (one->position > other->position) - (one->position < other->position);
}

/* A further keyword counts for more than any nearness, and that for more than the typed form. */
static unsigned rate_passage(const text_place *first, const text_place *end)
{
    enum { FOR_KEYWORD = 10000, FOR_NEIGHBOUR = 100, FOR_TYPED = 1 };
    keyword_set seen = 0;
    unsigned rating = 0;
    for (const text_place *each = first;
         each < end && each->position < first->position + PASSAGE_TOKENS; each++) {
        keyword_set bit = (keyword_set)1 << each->keyword;
        if (seen & bit)
            continue;
        seen |= bit;
        rating += FOR_KEYWORD + FOR_TYPED * each->is_typed;
        guint32 free_from = each > first ? each[-1].position + each[-1].tokens : 0;
        if (each > first && each[-1].keyword + 1 == each->keyword)
            rating += FOR_NEIGHBOUR / (1 + MAX(each->position, free_from) - free_from);
    }
    return rating;
}

guint32 text_best_passage(const query_keywords *wanted, const keyword_places *found)
{
    g_autoptr(GArray) all = g_array_new(false, false, sizeof(text_place));
    for (size_t i = 0; i < wanted->count; i++)
        FOR_EACH_IN (const keyword_place, each, found[i].places, found[i].count)
            if (!wanted->words[i].is_phrase)
                g_array_append_vals(
                    all, &(text_place){each->position, each->tokens, i, each->is_typed}, 1);
    g_array_sort(all, by_position);
    const text_place *places = (const text_place *)all->data;
    guint32 best = 0;
    for (unsigned i = 0, highest = 0; i < all->len; i++) {
        unsigned rating = rate_passage(places + i, places + all->len);
        best = rating > highest ? places[i].position : best;
        highest = MAX(highest, rating);
    }
    return best;
}

/* ---- On its way to the gateway ---- */

/* Only the counts of the query's keywords are packed. */
static size_t packed_size(size_t keywords)
{
    return offsetof(text_evidence, keywords) + keywords * sizeof(keyword_counts);
}

GBytes *text_match_pack(const text_evidence *evidence, const char *snippet)
{
    size_t size = packed_size(evidence->count);
    size_t length = strlen(snippet) + 1;
    char *packed = g_malloc(size + length);
    memcpy(mempcpy(packed, evidence, size), snippet, length);
    return g_bytes_new_take(packed, size + length);
}

const char *text_match_unpack(GBytes *packed, text_evidence *evidence)
{
    size_t size = 0;
    const char *bytes = packed ? g_bytes_get_data(packed, &size) : NULL;
    guint32 count = G_MAXUINT32;
    if (size > packed_size(0))
        memcpy(&count, bytes + offsetof(text_evidence, count), sizeof count);
    bool is_sound = count <= MAX_KEYWORDS && size > packed_size(count) && !bytes[size - 1];
    if (evidence)
        memset(evidence, 0, packed_size(0));
    if (evidence && is_sound)
        memcpy(evidence, bytes, packed_size(count));
    return is_sound ? bytes + packed_size(count) : "";
}
