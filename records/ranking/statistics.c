#include "records/ranking/statistics.h"

#include "base/for_each.h"
#include "base/text/language.h"
#include "base/words/function_words.h"

/* A catalogue does not say how many records it has. A search is taken to find one in a hundred, and
 * a function word to be in every other record. */
static const double RECORDS_FOR_EACH_HIT = 100;
static const double SHARE_OF_FUNCTION_WORD = 0.5;

/* The statistics; and for each form its keyword, text and language. */
#define PACKED "(aya(yss))"

double statistics_size(const term_statistics *statistics)
{
    double size = 0;
    for (size_t field = 0; field < RANKED_FIELDS; field++)
        size = MAX(size, statistics->records[field]);
    return size;
}

void statistics_add(term_statistics *sum, const term_statistics *more)
{
    for (size_t field = 0; field < RANKED_FIELDS; field++) {
        sum->records[field] += more->records[field];
        sum->lengths[field] += more->lengths[field];
    }
    for (size_t i = 0; i < MAX_KEYWORDS; i++) {
        sum->having[i] += more->having[i];
        sum->having_in_text[i] += more->having_in_text[i];
    }
    sum->texts += more->texts;
    sum->text_lengths += more->text_lengths;
}

static double usual_share(const query_keywords *wanted, size_t keyword,
                          const term_statistics *known)
{
    const char *word = wanted->words[keyword].forms[0].text + 1;
    return statistics_size(known) > 0             ? known->having[keyword] / statistics_size(known)
           : is_function_word(word, strlen(word)) ? SHARE_OF_FUNCTION_WORD
                                                  : 0;
}

/* The sample shows how many of the hits have a keyword. Records that are no hits may have it too,
 * and are taken to have it as often as those of the known collections. */
term_statistics statistics_estimate(const query_keywords *wanted, const term_statistics *sample,
                                    size_t hits, const term_statistics *known)
{
    term_statistics estimate = {0};
    double sampled = statistics_size(sample);
    double size = RECORDS_FOR_EACH_HIT * (double)hits;
    for (size_t field = 0; field < RANKED_FIELDS && sampled > 0; field++) {
        estimate.records[field] = size * sample->records[field] / sampled;
        estimate.lengths[field] = size * sample->lengths[field] / sampled;
    }
    /* A keyword that no record of the sample has may still be in half of the next. */
    for (size_t i = 0; i < wanted->count && sampled > 0; i++)
        estimate.having[i] = MAX((double)hits * MAX(sample->having[i], 0.5) / sampled,
                                 size * usual_share(wanted, i, known));
    return estimate;
}

GBytes *statistics_pack(const term_statistics *statistics, const query_keywords *wanted)
{
    GVariantBuilder forms;
    g_variant_builder_init(&forms, G_VARIANT_TYPE("a(yss)"));
    for (size_t i = 0; i < wanted->count; i++) {
        const query_keyword *word = &wanted->words[i];
        FOR_EACH_IN (const keyword_form, form, word->forms, word->count)
            if (!form->is_typed)
                g_variant_builder_add(&forms, "(yss)", (guchar)i, form->text,
                                      form->language ? form->language : "");
    }
    GVariant *raw =
        g_variant_new_fixed_array(G_VARIANT_TYPE_BYTE, statistics, sizeof *statistics, 1);
    g_autoptr(GVariant) packed = g_variant_ref_sink(g_variant_new("(@aya(yss))", raw, &forms));
    return g_variant_get_data_as_bytes(packed);
}

term_statistics statistics_unpack(GBytes *packed, query_keywords *wanted)
{
    g_autoptr(GVariant) all =
        g_variant_ref_sink(g_variant_new_from_bytes(G_VARIANT_TYPE(PACKED), packed, false));
    g_autoptr(GVariant) raw = NULL;
    g_autoptr(GVariantIter) forms = NULL;
    g_variant_get(all, "(@aya(yss))", &raw, &forms);
    guchar keyword;
    for (const char *text, *language;
         g_variant_iter_next(forms, "(y&s&s)", &keyword, &text, &language);)
        if (keyword < wanted->count && *text == ' ')
            keyword_add_form(wanted, &wanted->words[keyword], text, language_marc_code(language),
                             false);
    term_statistics statistics = {0};
    if (g_variant_get_size(raw) == sizeof statistics)
        memcpy(&statistics, g_variant_get_data(raw), sizeof statistics);
    return statistics;
}
