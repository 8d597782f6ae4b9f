#include "records/filing.h"

#include "base/text/language.h"
#include "base/text/text.h"
#include "records/marc/marc_text.h"

#include <string.h>

/* Dublin Core cannot mark an article, so the language decides: "Die" is skipped in a German title,
 * but not in "Die hard". */
static const struct {
    const char *language;
    const char *articles;
} articles[] = {
    {"eng", "the a an"},
    {"ger", "der die das ein eine"},
    {"fre", "le la les l un une"},
    {"spa", "el la los las un una"},
    {"ita", "il lo la gli le l un una"},
    {NULL, "the"},
};

static const char *skip_article(const char *title, const char *language)
{
    size_t length = strcspn(title, " '");
    g_autofree char *first = g_strndup(title, length);
    const char *code = language ? language_marc_code(language) : NULL;
    for (size_t i = 0; i < G_N_ELEMENTS(articles) && title[length] && title[length + 1]; i++)
        if (g_strcmp0(articles[i].language, code) == 0 &&
            text_is_one_of(first, articles[i].articles))
            return title + length + 1;
    return title;
}

const char *marc_filing_title(const marc_record *marc, const marc_field *field)
{
    const marc_subfield *start = field ? field->subfields : NULL;
    while (start && start->code != 'a')
        start = start->next;
    if (!start)
        return marc_text(marc, field, MARC_TITLE_CODES);

    marc_subfield first = *start;
    first.text = g_utf8_offset_to_pointer(start->text, (glong)marc_non_filing(field));
    return marc_text(marc, &(marc_field){.role = "245", .subfields = &first}, MARC_TITLE_CODES);
}

const char *filing_title(record *record)
{
    if (record_kind_of(record) == KIND_AUTHORITY)
        return dc_first(record_dc(record), DC_TITLE);
    if (!record->is_dc)
        return marc_filing_title(record_marc(record), marc_find(record_marc(record), "245"));
    const dc_record *dc = record_dc(record);
    const dc_value *title = dc->values[DC_TITLE];
    if (!title)
        return NULL;
    if (dc->filing_title)
        return dc->filing_title;
    const char *text = text_squeeze(record->arena, text_skip_non_filing(title->text));
    return skip_article(text, title->language ? title->language : dc_first(dc, DC_LANGUAGE));
}

static const char *filing_creator(record *record)
{
    if (record->is_dc)
        return dc_first(record_dc(record), DC_CREATOR);
    static const char *const tags[] = {"100", "110", "111", "700", "710", "711", "720"};
    const marc_record *marc = record_marc(record);
    const char *name = NULL;
    for (size_t i = 0; i < G_N_ELEMENTS(tags) && !name; i++)
        name = marc_text(marc, marc_find(marc, tags[i]), "abcdnq");
    return name;
}

filing filing_of(record *record)
{
    date_span span;
    bool dated =
        record_kind_of(record) == KIND_BIBLIOGRAPHIC && marc_date_span(record_marc(record), &span);
    return (filing){
        {[FILE_BY_TITLE] = filing_title(record),
         [FILE_BY_CREATOR] = filing_creator(record),
         [FILE_BY_DATE] = dated ? arena_printf(record->arena, "%08d", span.first) : NULL}};
}
