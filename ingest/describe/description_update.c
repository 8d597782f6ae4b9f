#include "ingest/describe/description_update.h"

#include "base/text/fold.h"
#include "base/text/text.h"
#include "ingest/describe/description_check.h"
#include "records/dc/qualified_terms.h"

static const char *folded_title(const dc_record *dc)
{
    const char *title = dc_first(dc_without_guesses(dc, false), DC_TITLE);
    return arena_take(dc->arena, fold(title ? title : ""));
}

bool descriptions_share_title(const dc_record *one, const dc_record *other)
{
    return g_str_equal(folded_title(one), folded_title(other));
}

static bool is_checksum_or_size(const dc_value *value)
{
    return g_regex_match_simple("^(md5:|sha256:|\\d+ bytes$)", value->text, 0, 0);
}

/* A URN that was made from another checksum names an earlier version of the document, so it moves
 * from the identifiers to dcterms:replaces. */
static void add_earlier(dc_record *dc, dc_element element, dc_value value, const char *md5)
{
    const char *sum = text_find(dc->arena, "^urn:nbn:.*a-([0-9a-f]{32})$", value.text);
    if (sum) {
        value = (dc_value){.text = value.text};
        element = g_strcmp0(sum, md5) == 0 ? DC_IDENTIFIER : dc_term_find("replaces", &value.term);
    }
    dc_add_value(dc, element, value);
}

dc_record *description_update(const dc_record *earlier, bool is_corrected, const dc_record *fresh)
{
    dc_record *dc = dc_new(fresh->arena);
    const char *md5 = description_identifier(fresh, "md5:");
    for (dc_element element = 0; element < DC_COUNT; element++) {
        for (const dc_value *each = earlier->values[element]; each; each = each->next)
            if (is_corrected ? !is_checksum_or_size(each)
                             : text_after(each->text, "urn:nbn:") &&
                                   (element == DC_IDENTIFIER || each->term))
                add_earlier(dc, element, *each, md5);
        for (const dc_value *each = fresh->values[element]; each; each = each->next)
            if (!is_corrected || is_checksum_or_size(each) ||
                (element == DC_IDENTIFIER && !each->next && text_is_web_address(each->text)))
                dc_add_value(dc, element, *each);
    }
    return dc;
}
