#include "ingest/describe/description_update.h"

#include "base/text/fold.h"
#include "base/text/text.h"
#include "ingest/describe/description_check.h"
#include "records/dc/qualified_terms.h"

#include <string.h>

static const char *folded_title(const dc_record *dc)
{
    const char *title = dc_first(dc_without_guesses(dc, false), DC_TITLE);
    return arena_take(dc->arena, fold(title ? title : ""));
}

bool descriptions_share_title(const dc_record *one, const dc_record *other)
{
    return g_str_equal(folded_title(one), folded_title(other));
}

bool description_has_text(const dc_record *dc, dc_element element, const char *text)
{
    for (const dc_value *each = dc->values[element]; each; each = each->next)
        if (g_ascii_strcasecmp(each->text, text) == 0)
            return true;
    return false;
}

bool descriptions_share_urn(const dc_record *one, const dc_record *other)
{
    for (const dc_value *each = one->values[DC_IDENTIFIER]; each; each = each->next)
        if (description_is_urn(each) && description_has_text(other, DC_IDENTIFIER, each->text))
            return true;
    return false;
}

bool description_has_checksum(const dc_record *dc, const char *sha256)
{
    return sha256 &&
           description_has_text(dc, DC_IDENTIFIER, arena_printf(dc->arena, "sha256:%s", sha256));
}

dc_record *description_lacking(const dc_record *dc, const dc_record *other)
{
    const dc_record *own = description_check(dc, NULL);
    const dc_record *offered = description_check(other, NULL);
    dc_record *lacking = dc_new(dc->arena);
    for (dc_element element = 0; element < DC_COUNT; element++) {
        g_autoptr(GHashTable) keys = g_hash_table_new(g_str_hash, g_str_equal);
        for (const dc_value *each = own->values[element]; each; each = each->next)
            g_hash_table_add(keys, (char *)description_value_key(dc->arena, each));
        for (const dc_value *each = offered->values[element]; each; each = each->next)
            if (!g_hash_table_contains(keys, description_value_key(dc->arena, each)))
                dc_add_value(lacking, element, *each);
    }
    return lacking;
}

void description_add_all(dc_record *dc, const dc_record *more)
{
    /* Creators may repeat, so one that is there already would count as a second person. */
    const dc_record *lacking = description_lacking(dc, more);
    for (dc_element element = 0; element < DC_COUNT; element++)
        for (const dc_value *each = (element == DC_CREATOR ? lacking : more)->values[element]; each;
             each = each->next)
            dc_add_value(dc, element, *each);
}

const char *description_keep_urns(dc_record *dc, const dc_record *earlier)
{
    const char *added = NULL;
    for (const dc_value *each = earlier->values[DC_IDENTIFIER]; each; each = each->next) {
        if (!description_is_urn(each) || description_has_text(dc, DC_IDENTIFIER, each->text) ||
            description_has_text(dc, DC_RELATION, each->text))
            continue;
        dc_add_value(dc, DC_IDENTIFIER, *each);
        added = each->text;
    }
    return added;
}

static bool is_checksum_or_size(const dc_value *value)
{
    size_t digits = strspn(value->text, DIGITS);
    return g_str_has_prefix(value->text, "md5:") || g_str_has_prefix(value->text, "sha256:") ||
           (digits > 0 && g_str_equal(value->text + digits, " bytes"));
}

dc_record *description_without_checksums(const dc_record *dc)
{
    dc_record *copy = dc_new(dc->arena);
    FOR_EACH_VALUE (element, each, dc)
        if (!is_checksum_or_size(each))
            dc_add_value(copy, element, *each);
    return copy;
}

dc_record *description_without_urns(const dc_record *dc)
{
    dc_record *copy = dc_new(dc->arena);
    FOR_EACH_VALUE (element, each, dc)
        if (element != DC_IDENTIFIER || !description_is_urn(each))
            dc_add_value(copy, element, *each);
    return copy;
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
