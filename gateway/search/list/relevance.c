#include "gateway/search/list/relevance.h"

#include "base/for_each.h"
#include "base/text/fold.h"
#include "records/marc/marc_text.h"
#include "records/ranking/keyword_finder.h"
#include "records/ranking/text_score.h"
#include "records/ranking/title_match.h"
#include "records/store_words.h"

/* A source that gives no statistics. */
typedef struct {
    size_t hits;
    term_statistics sample;
} sampled_source;

struct relevance {
    query_keywords *wanted;
    term_weights weights;

    /* These are NULL after the first round. */
    term_statistics *known;
    GPtrArray *sampled; /* It has a sampled_source, or NULL, for each source. */

    keyword_finder *finder; /* It lasts for one round. */
};

struct record_evidence {
    rank_tier tier;             /* By its metadata. */
    text_evidence *text;        /* It follows the places; or is NULL. */
    guint32 ends[MAX_KEYWORDS]; /* Where each keyword's places end. */
    keyword_place places[];
};

relevance *relevance_new(query_keywords *wanted, size_t source_count)
{
    relevance *self = g_new(relevance, 1);
    *self = (relevance){.wanted = wanted,
                        .known = g_new0(term_statistics, 1),
                        .sampled = g_ptr_array_new_with_free_func(g_free)};
    g_ptr_array_set_size(self->sampled, (int)source_count);
    return self;
}

static void stop_reading(relevance *self)
{
    g_clear_pointer(&self->finder, keyword_finder_free);
    g_clear_pointer(&self->sampled, g_ptr_array_unref);
    g_clear_pointer(&self->known, g_free);
}

void relevance_free(relevance *relevance)
{
    stop_reading(relevance);
    query_keywords_free(relevance->wanted);
    g_free(relevance);
}

size_t relevance_memory(const relevance *relevance)
{
    return sizeof *relevance + arena_size(relevance->wanted->arena);
}

/* ---- Statistics ---- */

void relevance_add_statistics(relevance *relevance, GBytes *packed)
{
    term_statistics exact = statistics_unpack(packed, relevance->wanted);
    statistics_add(relevance->known, &exact);
}

void relevance_expect_sample(relevance *relevance, size_t source, size_t hits)
{
    relevance->sampled->pdata[source] =
        g_memdup2(&(sampled_source){.hits = hits}, sizeof(sampled_source));
}

static void add_to_sample(const relevance *self, term_statistics *sample, const record_words *words,
                          const record_score *score)
{
    FOR_EACH_FIELD (field, words->wanted & (field_bit(RANKED_FIELDS) - 1)) {
        const GString *text = words->fields[field];
        if (text->len == 0)
            continue;
        sample->records[field]++;
        sample->lengths[field] += field_length(field_extent(text->str));
    }
    for (size_t i = 0; i < self->wanted->count; i++)
        sample->having[i] += (double)(score->found >> i & 1);
}

void relevance_end_round(relevance *relevance)
{
    if (relevance->known) {
        term_statistics all = *relevance->known;
        for (guint i = 0; i < relevance->sampled->len; i++) {
            const sampled_source *each = relevance->sampled->pdata[i];
            if (!each)
                continue;
            term_statistics estimate =
                statistics_estimate(relevance->wanted, &each->sample, each->hits, relevance->known);
            statistics_add(&all, &estimate);
        }
        relevance->weights = term_weights_of(&all);
    }
    stop_reading(relevance);
}

/* ---- Scores ---- */

static keyword_places places_of(record_evidence *evidence, size_t keyword)
{
    guint32 start = keyword > 0 ? evidence->ends[keyword - 1] : 0;
    return (keyword_places){evidence->places + start, evidence->ends[keyword] - start};
}

static void add_keyword(const relevance *self, record_evidence *evidence, size_t keyword,
                        record_score *score)
{
    score_keyword(&self->weights, self->wanted, keyword, places_of(evidence, keyword),
                  keyword > 0 ? places_of(evidence, keyword - 1) : (keyword_places){0}, score);
}

static record_score score_of(const relevance *self, record_evidence *evidence)
{
    record_score score = {0};
    for (size_t keyword = 0; keyword < self->wanted->count; keyword++)
        add_keyword(self, evidence, keyword, &score);
    return score;
}

static rank_tier add_text(const relevance *self, const record_evidence *evidence,
                          record_score *score)
{
    return evidence->text
               ? text_add_score(&self->weights, self->wanted, evidence->text, evidence->tier, score)
               : evidence->tier;
}

gint64 relevance_score(const relevance *relevance, record_evidence *evidence)
{
    record_score score = score_of(relevance, evidence);
    return score_as_number(add_text(relevance, evidence, &score), &score);
}

/* A cancelled number, or that of another edition, is not the record's own. A chapter's record
 * carries its book's ISBN, and must come after the book. */
static rank_tier tier_of_identifiers(const query_keywords *wanted, record *record)
{
    const marc_record *marc = wanted->identifiers->len > 0 ? record_marc(record) : NULL;
    for (const marc_field *field = marc ? marc->fields : NULL; field; field = field->next) {
        const char *own = marc_identifier(marc, field).value;
        g_autofree char *folded = own ? fold(own) : NULL;
        if (own && g_ptr_array_find_with_equal_func(wanted->identifiers, folded, g_str_equal, NULL))
            return strchr("ab", marc->leader[LEADER_LEVEL]) ? TIER_PART_OF_IDENTIFIED
                                                            : TIER_IDENTIFIER;
    }
    return TIER_WORDS;
}

static record_evidence *collect_places(const relevance *self, GBytes *text_match)
{
    size_t count = 0;
    for (size_t i = 0; i < self->wanted->count; i++)
        count += keyword_finder_places(self->finder, i).count;
    record_evidence *evidence = g_malloc0(sizeof *evidence + count * sizeof *evidence->places +
                                          (text_match ? sizeof(text_evidence) : 0));
    if (text_match)
        text_match_unpack(text_match, evidence->text = (void *)(evidence->places + count));
    for (size_t i = 0, end = 0; i < self->wanted->count; i++) {
        keyword_places found = keyword_finder_places(self->finder, i);
        for (size_t n = 0; n < found.count; n++)
            evidence->places[end++] = found.places[n];
        evidence->ends[i] = end;
    }
    return evidence;
}

static cql_fields fields_of_titles(const query_keywords *wanted)
{
    cql_fields fields = 0;
    for (size_t i = 0; i < TITLE_KINDS && wanted->title_count > 0; i++)
        fields |= title_kinds[i].fields;
    return fields;
}

/* Only the fields that can add to a score are read. Titles always are, since the statistics count
 * a sample's records by its commonest field. */
static cql_fields fields_to_read(const query_keywords *wanted)
{
    cql_fields fields = FIELD_BIT(TITLE) | FIELD_BIT(HEADING) | FIELD_BIT(LANGUAGE);
    FOR_EACH_IN (const query_keyword, word, wanted->words, wanted->count)
        fields |= word->fields;
    return (fields | fields_of_titles(wanted)) & ~IDENTIFIER_FIELDS;
}

void relevance_add_tags(const relevance *relevance, marc_tags *tags)
{
    words_add_tags(tags, fields_to_read(relevance->wanted));
    if (relevance->wanted->identifiers->len > 0)
        marc_tags_add(tags, MARC_IDENTIFIER_TAGS);
}

static void free_words(void *words)
{
    words_free(words);
    g_free(words);
}

/* Making a record_words costs as much as reading several records, so each thread keeps one, unless
 * a large record has made it grow. */
static GPrivate kept_words = G_PRIVATE_INIT(free_words);
enum { LARGE_RECORD = 100 * 1000 };

static const record_words *read_words(const query_keywords *wanted, record *record)
{
    record_words *words = g_private_get(&kept_words);
    if (!words) {
        words = g_new(record_words, 1);
        *words = words_new();
        words->wanted_headings = 0;
        g_private_set(&kept_words, words);
    }
    words->wanted = fields_to_read(wanted);
    /* A shorter form has no word that its value lacks, and so counts only if it is a sought title.
     */
    words->wanted_shortened = fields_of_titles(wanted);
    words->longest_shortened = 0;
    FOR_EACH_IN (const sought_title, title, wanted->titles, wanted->title_count)
        words->longest_shortened = MAX(words->longest_shortened, strlen(title->exact));
    if (wanted->count > 0)
        words_for_store(record, NULL, words);
    else
        words_clear(words);
    return words;
}

record_evidence *relevance_read(relevance *relevance, record *record, size_t source, bool is_sample)
{
    const query_keywords *wanted = relevance->wanted;
    if (!relevance->finder)
        relevance->finder = keyword_finder_new(wanted);
    const record_words *words = read_words(wanted, record);
    keyword_finder_read(relevance->finder, words);
    record_evidence *evidence = collect_places(relevance, record->original.text_match);

    record_score score = score_of(relevance, evidence);
    rank_tier by_title = tier_of_titles(words, wanted, &score);
    rank_tier by_identifier = tier_of_identifiers(wanted, record);
    rank_tier by_words = score_tier(wanted, &score);
    evidence->tier = MAX(MAX(by_title, by_identifier), by_words);
    sampled_source *sampled = relevance->sampled ? relevance->sampled->pdata[source] : NULL;
    if (sampled && is_sample)
        add_to_sample(relevance, &sampled->sample, words, &score);
    if (g_bytes_get_size(record->original.bytes) > LARGE_RECORD)
        g_private_replace(&kept_words, NULL);
    return evidence;
}

/* ---- Explaining ---- */

static const char *const tier_reasons[] = {
    [TIER_TEXT] = "it is a hit only by its full text",
    [TIER_PHRASE_IN_TEXT] = "it is a hit only by its full text, which has the words in order",
    [TIER_TYPED] = "it has the word as it was typed",
    [TIER_PHRASE] = "it has the whole phrase",
    [TIER_WORDS_OF_TITLE] = "the query is the words of its title",
    [TIER_NAME_AND_OTHER_TITLE] = "the query is its author and a variant or uniform title",
    [TIER_NAME_AND_MAIN_TITLE] = "the query is its author and main title",
    [TIER_NAME_AND_TITLE] = "the query is its author and title",
    [TIER_OTHER_TITLE] = "the query is a variant or uniform title",
    [TIER_LIKE_MAIN_TITLE] = "the query is nearly its main title",
    [TIER_LIKE_TITLE] = "the query is nearly its title",
    [TIER_MAIN_TITLE] = "the query is its main title",
    [TIER_TITLE] = "the query is its title",
    [TIER_PART_OF_IDENTIFIED] = "the query identifies what it is part of",
    [TIER_IDENTIFIER] = "the query is its identifier",
};

static void explain_places(GString *out, keyword_places found, double in_text)
{
    const char *comma = "";
    for (size_t first = 0, end; first < found.count; first = end) {
        bool is_typed = false;
        for (end = first; end < found.count && found.places[end].field == found.places[first].field;
             end++)
            is_typed |= found.places[end].is_typed;
        /* A main title is a part of the title, and does not count again. */
        if (found.places[first].field == FIELD_MAIN_TITLE)
            continue;
        g_autofree char *name = g_strdup(cql_field_names[found.places[first].field]);
        g_string_append_printf(out, "%s %zu in %s%s", comma, end - first,
                               g_strdelimit(name, "_", ' '), is_typed ? "" : " (in another form)");
        comma = ",";
    }
    if (in_text > 0)
        g_string_append_printf(out, "%s %.0f in full text", comma, in_text);
    else if (found.count == 0)
        g_string_append(out, " nowhere");
}

char *relevance_explain(const relevance *relevance, record_evidence *evidence)
{
    record_score whole = score_of(relevance, evidence);
    rank_tier tier = add_text(relevance, evidence, &whole);
    GString *out = g_string_new(NULL);
    g_string_printf(out, "score %.2f = words %.2f + nearness %.2f",
                    whole.words + whole.nearness + whole.text, whole.words, whole.nearness);
    if (evidence->text)
        g_string_append_printf(out, " + full text %.2f", whole.text);
    if (tier_reasons[tier])
        g_string_append_printf(out, "\ngoes %s: %s", tier < TIER_WORDS ? "behind" : "ahead",
                               tier_reasons[tier]);
    for (size_t i = 0; i < relevance->wanted->count; i++) {
        const query_keyword *word = &relevance->wanted->words[i];
        record_score part = {0};
        add_keyword(relevance, evidence, i, &part);
        if (word->is_phrase)
            continue;
        g_autofree char *typed = g_strdelimit(g_strdup(word->forms[0].text + 1), MASKS, '*');
        g_string_append_printf(out, "\n%s %.2f, rarity %.2f:", typed, part.words,
                               relevance->weights.idf[i]);
        explain_places(out, places_of(evidence, i),
                       evidence->text ? evidence->text->keywords[i].all : 0);
    }
    return g_string_free(out, false);
}
