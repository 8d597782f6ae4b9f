/* Writes MARC 21 records as MODS. */
#include "records/formats/mods.h"

#include "base/text/text.h"
#include "records/marc/marc_text.h"

#include <string.h>

enum { MOST_DEPTH = 3 };

typedef struct {
    const char *tags;
    const char *codes;
    const char *path[MOST_DEPTH];
    const char *type; /* The type attribute of the outermost element, or NULL. */
} marc_to_mods_rule;

static const marc_to_mods_rule marc21_to_mods[] = {
    {"130 240", "anp", {"titleInfo", "title"}, "uniform"},
    {"246", "abnp", {"titleInfo", "title"}, "alternative"},
    {"100 700 720", "abcdq", {"name", "namePart"}, "personal"},
    {"110 710", "abcdn", {"name", "namePart"}, "corporate"},
    {"111 711", "acdenq", {"name", "namePart"}, "conference"},
    {"655", "a", {"genre"}, NULL},
    {"300", "abce", {"physicalDescription", "extent"}, NULL},
    {"520", "ab", {"abstract"}, NULL},
    {"505", "agrt", {"tableOfContents"}, NULL},
    {"506 540", "abcd", {"accessCondition"}, NULL},
    {"500 501 502 504 508 511 518 530 533 534 538 546 550", "abcd", {"note"}, NULL},
    {"600 610 611", "abcdqtvxyz", {"subject", "name", "namePart"}, NULL},
    {"630 650 653", "avxyz", {"subject", "topic"}, NULL},
    {"651", "avxyz", {"subject", "geographic"}, NULL},
    {"050 080 082 084", "ab", {"classification"}, NULL},
    {"440 490", "anpv", {"relatedItem", "titleInfo", "title"}, "series"},
    {"773", "tg", {"relatedItem", "titleInfo", "title"}, "host"},
    {"780", "t", {"relatedItem", "titleInfo", "title"}, "preceding"},
    {"785", "t", {"relatedItem", "titleInfo", "title"}, "succeeding"},
    {"776", "t", {"relatedItem", "titleInfo", "title"}, "otherFormat"},
};

static const char *const identifier_types[] = {[IDENTIFIER_ISBN] = "isbn",
                                               [IDENTIFIER_ISSN] = "issn",
                                               [IDENTIFIER_LCCN] = "lccn",
                                               [IDENTIFIER_DOI] = "doi"};

static const char *resource_type(const marc_record *marc)
{
    static const struct {
        const char *codes;
        const char *name;
    } types[] = {{"ef", "cartographic"},
                 {"cd", "notated music"},
                 {"i", "sound recording-nonmusical"},
                 {"j", "sound recording-musical"},
                 {"k", "still image"},
                 {"g", "moving image"},
                 {"r", "three dimensional object"},
                 {"m", "software, multimedia"},
                 {"op", "mixed material"}};
    for (size_t i = 0; i < G_N_ELEMENTS(types); i++)
        if (strchr(types[i].codes, marc->leader[LEADER_TYPE]))
            return types[i].name;
    return "text";
}

static void write_nested(xml_writer *xml, const char *const path[MOST_DEPTH], const char *type,
                         const char *text)
{
    size_t depth = 0;
    for (; text && depth < MOST_DEPTH && path[depth]; depth++) {
        xml_open(xml, path[depth]);
        xml_attribute(xml, "type", depth == 0 ? type : NULL);
    }
    if (depth > 0)
        xml_text(xml, text);
    while (depth-- > 0)
        xml_close(xml);
}

/* `title` is the field's text, which lacks any marks around the article. */
static const char *without_article(const marc_record *marc, const marc_field *field,
                                   const char *title)
{
    const char *given = marc_subfield_text(field, 'a');
    long count = (long)marc_non_filing(field);
    if (count > 0 && text_skip_non_filing(given) != given) {
        char *article = arena_strndup(marc->arena, given, text_skip_non_filing(given) - given);
        text_drop_angle_marks(article);
        count = g_utf8_strlen(text_squeeze(marc->arena, article), -1);
        count += count < g_utf8_strlen(title, -1) && *g_utf8_offset_to_pointer(title, count) == ' ';
    }
    return g_utf8_offset_to_pointer(title, MIN(count, g_utf8_strlen(title, -1) - 1));
}

static void write_title(const marc_record *marc, const marc_field *field, xml_writer *xml)
{
    const char *title = marc_text(marc, field, "afgks");
    const char *rest = title ? without_article(marc, field, title) : NULL;
    xml_open(xml, "titleInfo");
    xml_element(xml, "nonSort",
                rest != title ? arena_strndup(marc->arena, title, rest - title) : NULL);
    xml_element(xml, "title", rest);
    xml_element(xml, "subTitle", marc_text(marc, field, "b"));
    xml_element(xml, "partNumber", marc_text(marc, field, "n"));
    xml_element(xml, "partName", marc_text(marc, field, "p"));
    xml_close(xml);
}

static void write_origin(const marc_record *marc, xml_writer *xml)
{
    const marc_field *imprint = marc_imprint(marc);
    const char *date = marc_date(marc);
    xml_open(xml, "originInfo");
    write_nested(xml, (const char *[MOST_DEPTH]){"place", "placeTerm"}, NULL,
                 marc_text(marc, imprint, "a"));
    xml_element(xml, "publisher", marc_text(marc, imprint, "b"));
    xml_element(xml, "dateIssued", date ? date : marc_fixed(marc, FIXED_YEAR, strlen("YYYY")));
    xml_element(xml, "edition", marc_prose(marc, marc_find(marc, "250"), "a"));
    xml_element(xml, "issuance",
                strchr("bis", marc->leader[LEADER_LEVEL]) ? "continuing" : "monographic");
    xml_close(xml);
}

static void write_language(xml_writer *xml, const char *code)
{
    xml_open(xml, "language");
    xml_open(xml, "languageTerm");
    xml_attribute(xml, "type", "code");
    xml_attribute(xml, "authority", "iso639-2b");
    xml_text(xml, code);
    xml_close(xml);
    xml_close(xml);
}

static void write_address(xml_writer *xml, const char *address)
{
    if (address && xml_is_uri(address))
        write_nested(xml, (const char *[MOST_DEPTH]){"location", "url"}, NULL, address);
    else
        write_nested(xml, (const char *[MOST_DEPTH]){"identifier"}, "uri", address);
}

static void write_field(const marc_record *marc, const marc_field *field, xml_writer *xml)
{
    identifier id = marc_identifier(marc, field);
    write_nested(xml, (const char *[MOST_DEPTH]){"identifier"}, identifier_types[id.kind],
                 id.value);
    if (marc_is(field, "856"))
        write_address(xml, marc_subfield_text(field, 'u'));
    for (size_t i = 0; i < G_N_ELEMENTS(marc21_to_mods); i++) {
        const marc_to_mods_rule *rule = &marc21_to_mods[i];
        if (text_is_one_of(field->role, rule->tags))
            write_nested(
                xml, rule->path, rule->type,
                (strchr("35", field->role[0]) ? marc_prose : marc_text)(marc, field, rule->codes));
    }
}

void mods_write(const marc_record *marc, const char *link, xml_writer *xml)
{
    xml_open(xml, "mods");
    xml_attribute(xml, "xmlns", MODS_NAMESPACE);
    for (const marc_field *field = marc->fields; field; field = field->next)
        if (marc_is(field, "245"))
            write_title(marc, field, xml);
    xml_element(xml, "typeOfResource", resource_type(marc));
    write_origin(marc, xml);
    for (const char **code = marc_languages(marc); *code; code++)
        write_language(xml, *code);
    for (const marc_field *field = marc->fields; field; field = field->next)
        write_field(marc, field, xml);
    write_address(xml, link);
    write_nested(xml, (const char *[MOST_DEPTH]){"recordInfo", "recordIdentifier"}, NULL,
                 marc_control(marc, "001"));
    xml_close(xml);
}
