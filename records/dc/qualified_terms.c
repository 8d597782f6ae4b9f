#include "records/dc/qualified_terms.h"

#include <string.h>

const dc_term dc_refinements[] = {
    {"alternative", DC_TITLE, true},
    {"abstract", DC_DESCRIPTION, false},
    {"tableOfContents", DC_DESCRIPTION, true},
    {"issued", DC_DATE, false},
    {"created", DC_DATE, true},
    {"dateCopyrighted", DC_DATE, true},
    {"dateAccepted", DC_DATE, true},
    {"available", DC_DATE, true},
    {"dateSubmitted", DC_DATE, true},
    {"modified", DC_DATE, true},
    {"valid", DC_DATE, true},
    {"extent", DC_FORMAT, true},
    {"medium", DC_FORMAT, true},
    {"bibliographicCitation", DC_IDENTIFIER, true},
    {"isPartOf", DC_RELATION, true},
    {"hasPart", DC_RELATION, true},
    {"isVersionOf", DC_RELATION, true},
    {"hasVersion", DC_RELATION, true},
    {"isFormatOf", DC_RELATION, true},
    {"hasFormat", DC_RELATION, true},
    {"replaces", DC_RELATION, true},
    {"isReplacedBy", DC_RELATION, true},
    {"requires", DC_RELATION, true},
    {"isRequiredBy", DC_RELATION, true},
    {"references", DC_RELATION, true},
    {"isReferencedBy", DC_RELATION, true},
    {"conformsTo", DC_RELATION, true},
    {"spatial", DC_COVERAGE, true},
    {"temporal", DC_COVERAGE, true},
    {"accessRights", DC_RIGHTS, true},
    {"license", DC_RIGHTS, true},
    {"rightsHolder", DC_RIGHTS, true},
    {0},
};

dc_element dc_term_find(const char *name, const dc_term **refinement)
{
    *refinement = NULL;
    for (dc_element element = 0; element < DC_COUNT; element++)
        if (g_ascii_strcasecmp(name, dc_name(element)) == 0)
            return element;
    for (const dc_term *each = dc_refinements; each->name; each++)
        if (g_ascii_strcasecmp(name, each->name) == 0)
            return (*refinement = each)->element;
    return DC_COUNT;
}

const char *const *dc_vocabularies(dc_element element)
{
    static const char *const subjects[] = {"LCSH", "MESH", "DDC", "LCC", "UDC", "NLM", NULL};
    static const char *const places[] = {"TGN", "ISO3166", "Point", "Box", "Period", NULL};
    static const char *const none[] = {NULL};
    return element == DC_SUBJECT ? subjects : element == DC_COVERAGE ? places : none;
}

const char *dc_scheme_find(dc_element element, const char *name)
{
    name = name ? name : "";
    for (const char *end; (end = strpbrk(name, ".:/#"));)
        name = end + 1;
    const char *const *each = dc_vocabularies(element);
    while (*each && g_ascii_strcasecmp(*each, name) != 0)
        each++;
    return g_str_equal(name, DC_SUGGESTED) ? DC_SUGGESTED : *each;
}

dc_record *dc_without_guesses(const dc_record *dc, bool keeps_subjects)
{
    dc_record *copy = dc_new(dc->arena);
    FOR_EACH_VALUE (element, each, dc)
        if (!dc_is_suggested(each) || (keeps_subjects && element == DC_SUBJECT))
            dc_add_value(copy, element, *each);
    return copy;
}
