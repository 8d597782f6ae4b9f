#include "ingest/harvest/format_choice.h"

#include "base/io/log.h"
#include "base/text/text.h"
#include "ingest/harvest/format_check.h"
#include "ingest/harvest/format_sample.h"

#include <string.h>

#define PLAIN_FORMAT "oai_dc"

typedef struct {
    bool is_known;    /* The repository has named a format. */
    const char *marc; /* The prefix of its fullest MARC; or NULL. */
    bool has_dc;
    bool has_stored; /* It has named the format that the store's records are in. */
} offered_formats;

/* Gives 0 unless the format is MARC. Of several with one namespace, a usual prefix such as marc21
 * ranks higher, since the others may be extracts. */
static size_t rank_marc(const char *namespace, const char *prefix)
{
    static const char *const preferred[] = {"loc.gov/MARC21/slim", "marcxchange", "oai_marc"};
    for (size_t i = 0; namespace && prefix && i < G_N_ELEMENTS(preferred); i++)
        if (strcasestr(namespace, preferred[i]))
            return 2 * (G_N_ELEMENTS(preferred) - i) +
                   text_is_one_of(prefix, "marc21 marcxml marc21-xml marc");
    return 0;
}

static bool list_formats(oai_client *self, const char *stored, offered_formats *offered,
                         GError **error)
{
    g_autoptr(xmlDoc) document = NULL;
    g_autoptr(GError) fault = NULL;
    const xmlNode *top =
        oai_client_ask(self, "verb=ListMetadataFormats", &document, &(unsigned){0}, &fault);
    xmlNode *list = xml_child(top, "ListMetadataFormats");
    arena *arena = self->fetcher->options.arena;
    *offered = (offered_formats){0};
    size_t best = 0;
    for (xmlNode *each = xmlFirstElementChild(list); each; each = xmlNextElementSibling(each)) {
        const char *prefix = xml_child_text(arena, each, "metadataPrefix");
        size_t rank = rank_marc(xml_child_text(arena, each, "metadataNamespace"), prefix);
        offered->marc = rank > best ? prefix : offered->marc;
        offered->has_dc |= g_strcmp0(prefix, PLAIN_FORMAT) == 0;
        offered->has_stored |= stored && g_strcmp0(prefix, stored) == 0;
        offered->is_known |= prefix != NULL;
        best = MAX(best, rank);
    }
    /* A temporary fault must not choose the format of a whole store. */
    long status = self->fetcher->status;
    if (top || (status > HTTP_OK && status < HTTP_TOO_MANY_REQUESTS))
        return true;
    g_propagate_error(error, g_steal_pointer(&fault));
    return false;
}

/* Reads the start of the list in that format. After a fault, the sample has what came before. */
static format_sample take_sample(oai_client *self, const char *format)
{
    format_sample sample = format_sample_new();
    self->format = format;
    for (harvest_position at = {0};
         at.part < self->origin.parts && format_sample_is_small(&sample);) {
        g_autoptr(harvest_page) page = harvest_page_new();
        if (!self->origin.read(&self->origin, &at, page, NULL))
            break;
        format_sample_add(&sample, page);
        at.token = arena_strdup(self->fetcher->options.arena, page->token);
        at.part += !page->token;
    }
    return sample;
}

static const char *ranking(const oai_client *self, const char *better, const char *worse)
{
    return arena_printf(self->fetcher->options.arena, "%s %s", better, worse);
}

static bool is_remembered(const oai_client *self, const char *better, const char *worse)
{
    return g_strcmp0(self->fetcher->options.compared, ranking(self, better, worse)) == 0;
}

/* Gives `other` only if it has every record that `usual` has. If it lacks some, `usual` is
 * remembered as better than `rival`. After a fault nothing is, so the next harvest tries again. */
static const char *change_if_safe(oai_client *self, const char *usual, const char *other,
                                  const char *rival)
{
    self->format = usual;
    g_autoptr(GHashTable) wanted = format_list_readable(&self->origin);
    self->format = other;
    g_autoptr(GHashTable) listed =
        wanted && g_hash_table_size(wanted) > 0 ? format_list_readable(&self->origin) : NULL;
    size_t missing = listed ? format_count_missing(wanted, listed) : 0;
    if (listed && missing == 0)
        return other;
    self->origin.compared = listed ? ranking(self, usual, rival) : NULL;
    if (listed)
        log_line("%s: it is harvested as %s, since %s lacks %zu of its records",
                 self->fetcher->options.settings->label, usual, other, missing);
    return usual;
}

/* `usual` is kept unless `other` is clearly better. If either gives no record, nothing is
 * remembered, so that the next harvest compares them again. A store's records meanwhile stay in the
 * format that they are in. */
static const char *compare_formats(oai_client *self, const char *usual, const char *other,
                                   const char *stored)
{
    g_auto(format_sample) of_usual = take_sample(self, usual);
    g_auto(format_sample) of_other = take_sample(self, other);
    if (of_usual.readable == 0 || of_other.readable == 0)
        return stored ? stored : of_other.readable > 0 ? other : usual;
    bool changes = format_sample_is_better(&of_other, &of_usual);
    self->origin.compared = changes ? ranking(self, other, usual) : ranking(self, usual, other);
    if (changes && !stored && (of_usual.listed == 0 || of_other.listed == 0))
        return change_if_safe(self, usual, other, other);
    return changes ? other : usual;
}

/* `stored` is the format of the store's records, or NULL. */
static const char *best_offered(oai_client *self, offered_formats offered, const char *stored)
{
    const char *marc = offered.marc;
    if (marc && (!offered.has_dc || is_remembered(self, marc, PLAIN_FORMAT)))
        return marc;
    if (!marc || is_remembered(self, PLAIN_FORMAT, marc))
        return PLAIN_FORMAT;
    return g_strcmp0(stored, PLAIN_FORMAT) == 0 ? compare_formats(self, PLAIN_FORMAT, marc, stored)
                                                : compare_formats(self, marc, PLAIN_FORMAT, stored);
}

/* A list of formats may be wrong for a while, so the format itself is asked for. */
static bool is_withdrawn(oai_client *self, const char *format)
{
    g_autoptr(harvest_page) page = harvest_page_new();
    self->format = format;
    return !self->origin.read(&self->origin, &(harvest_position){0}, page, NULL) &&
           page->lacks_format;
}

static const char *choose_for_stored(oai_client *self, offered_formats offered, const char *stored)
{
    if (!offered.has_stored)
        return is_withdrawn(self, stored) ? best_offered(self, offered, NULL) : stored;
    const char *rival =
        offered.marc && !g_str_equal(offered.marc, stored) ? offered.marc : PLAIN_FORMAT;
    const char *best =
        is_remembered(self, stored, rival) ? stored : best_offered(self, offered, stored);
    return g_str_equal(best, stored) ? stored : change_if_safe(self, stored, best, rival);
}

bool format_choose(oai_client *self, GError **error)
{
    const origin_options *options = &self->fetcher->options;
    const char *last =
        options->selection && *options->selection
            ? arena_strndup(options->arena, options->selection, strcspn(options->selection, " "))
            : NULL;
    const char *stored = options->has_records ? last : NULL;
    offered_formats offered;
    if (!list_formats(self, stored, &offered, error))
        return false;
    if (!offered.is_known)
        self->format = last ? last : PLAIN_FORMAT;
    else if (stored)
        self->format = choose_for_stored(self, offered, stored);
    else
        self->format = best_offered(self, offered, NULL);
    if (stored && !g_str_equal(stored, self->format))
        log_line("%s: its records are harvested again as %s, in place of %s",
                 options->settings->label, self->format, stored);
    return true;
}
