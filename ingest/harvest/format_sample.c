#include "ingest/harvest/format_sample.h"

#include "records/citation/citation.h"
#include "records/formats/generated_marc.h"
#include "records/links.h"
#include "records/marc/marc_text.h"

/* A list may begin with many pages of deletions. */
enum { FEWEST_RECORDS = 5, MOST_RECORDS = 200, MOST_PAGES = 20 };

/* By this many points a record, one format is clearly better than another. */
#define MARGIN 0.5

/* A record gets a point for each of these that it has. Dublin Core has no room for a place or an
 * edition, so a catalogued record gains by them. */
static const dc_element scored_elements[] = {DC_TITLE, DC_SUBJECT, DC_DESCRIPTION, DC_PUBLISHER};
static const citation_part scored_parts[] = {CITE_DATE,       CITE_ISBN,  CITE_ISSN,
                                             CITE_DOI,        CITE_HOST,  CITE_VOLUME,
                                             CITE_FIRST_PAGE, CITE_PLACE, CITE_EDITION};

static int score_description(record *record)
{
    const marc_record *marc = record_marc(record);
    const dc_record *dc = record_dc(record);
    citation cited = citation_of(marc);
    const char *language = *marc_languages(marc);
    bool states_kind =
        cited.genre != GENRE_BOOK &&
        (cited.genre != GENRE_OTHER || !g_str_has_prefix(marc->leader + LEADER_TYPE, "am"));
    int score = (dc->values[DC_CREATOR] || dc->values[DC_CONTRIBUTOR]) +
                (language && !g_str_equal(language, "und")) + record_has_full_text(record) +
                states_kind;
    for (size_t i = 0; i < G_N_ELEMENTS(scored_elements); i++)
        score += dc->values[scored_elements[i]] != NULL;
    for (size_t i = 0; i < G_N_ELEMENTS(scored_parts); i++)
        score += cited.parts[scored_parts[i]] != NULL;
    return score;
}

/* MARC that was made from Dublin Core can say no more than that did. Other MARC says much that is
 * not scored here, if it has the signs of coming from a catalogue. */
static int score_form(record *record)
{
    if (record->is_dc)
        return 1;
    const marc_record *marc = record_marc(record);
    if (marc_is_generated(marc))
        return 0;
    return 1 + (marc_control(marc, "008") != NULL) +
           (marc_control(marc, "001") || marc_system_number(marc));
}

format_sample format_sample_new(void)
{
    return (format_sample){.scores = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL)};
}

void format_sample_clear(format_sample *sample)
{
    g_hash_table_unref(sample->scores);
}

void format_sample_add(format_sample *sample, const harvest_page *page)
{
    if (sample->pages++ == 0)
        sample->listed = page->token ? page->announced : page->records->len;
    for (guint i = 0; i < page->records->len && g_hash_table_size(sample->scores) < MOST_RECORDS;
         i++) {
        const harvested_record *each = &g_array_index(page->records, harvested_record, i);
        if (each->is_deleted || !each->identifier)
            continue;
        int score = each->record ? score_description(each->record) + score_form(each->record) : 0;
        sample->readable += each->record != NULL;
        sample->unreadable += each->record == NULL;
        g_hash_table_insert(sample->scores, g_strdup(each->identifier), GINT_TO_POINTER(score));
    }
}

bool format_sample_is_small(const format_sample *sample)
{
    return g_hash_table_size(sample->scores) < FEWEST_RECORDS && sample->pages < MOST_PAGES;
}

/* Only the records that both samples have are counted, unless there are none. */
static double mean_score(const format_sample *self, const format_sample *other)
{
    struct {
        double sum;
        size_t count;
    } all = {0}, shared = {0};
    GHashTableIter each;
    g_hash_table_iter_init(&each, self->scores);
    for (void *identifier, *score; g_hash_table_iter_next(&each, &identifier, &score);) {
        bool is_shared = g_hash_table_contains(other->scores, identifier);
        all.sum += GPOINTER_TO_INT(score);
        all.count++;
        shared.sum += is_shared ? GPOINTER_TO_INT(score) : 0;
        shared.count += is_shared;
    }
    return shared.count > 0 ? shared.sum / (double)shared.count
                            : all.sum / (double)MAX(all.count, 1);
}

/* A record that the usual format does not list counts as one without a point. */
bool format_sample_is_better(const format_sample *other, const format_sample *usual)
{
    double share =
        other->listed > 0 && usual->listed > 0 ? (double)usual->listed / (double)other->listed : 1;
    if ((other->unreadable > 0) != (usual->unreadable > 0))
        return share <= 1 && other->unreadable == 0;
    return share <= 1 && mean_score(other, usual) >= share * mean_score(usual, other) + MARGIN;
}
