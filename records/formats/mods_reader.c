/* Reads MODS as Dublin Core, and converts that to MARC 21. The id, the edition and the issuance are
 * then added, because matching and links need them. */
#include "records/formats/mods.h"

#include "base/error.h"
#include "base/text/text.h"
#include "records/dc/crosswalk.h"
#include "records/marc/name_roles.h"

#include <string.h>

typedef struct {
    const char *parent;
    const char *children; /* If it is NULL, the parent's own text is taken. */
    dc_element element;
    const char *separator; /* It joins the children. If it is NULL, each child is a value. */
} mods_to_dc_rule;

static const mods_to_dc_rule mods_to_dc[] = {
    {"titleInfo", "nonSort title subTitle partNumber partName", DC_TITLE, " : "},
    {"name", "namePart", DC_CREATOR, ", "},
    {"subject", "topic name titleInfo geographic temporal genre", DC_SUBJECT, " -- "},
    {"abstract", NULL, DC_DESCRIPTION, NULL},
    {"tableOfContents", NULL, DC_DESCRIPTION, NULL},
    {"note", NULL, DC_DESCRIPTION, NULL},
    {"originInfo", "publisher", DC_PUBLISHER, NULL},
    {"originInfo", "dateIssued dateCreated copyrightDate", DC_DATE, NULL},
    {"typeOfResource", NULL, DC_TYPE, NULL},
    {"genre", NULL, DC_TYPE, NULL},
    {"physicalDescription", "extent internetMediaType", DC_FORMAT, NULL},
    {"identifier", NULL, DC_IDENTIFIER, NULL},
    {"location", "url", DC_IDENTIFIER, NULL},
    {"language", "languageTerm", DC_LANGUAGE, NULL},
    {"relatedItem", "titleInfo part", DC_RELATION, ", "},
    {"accessCondition", NULL, DC_RIGHTS, NULL},
};

static const char *read_text(dc_record *dc, const xmlNode *element)
{
    return text_tidy(dc->arena, xml_content(dc->arena, element), &dc->repairs);
}

static bool has_attribute(const dc_record *dc, const xmlNode *element, const char *name,
                          const char *values)
{
    const char *value = xml_property(dc->arena, element, name);
    return value && text_is_one_of(value, values);
}

static const char *own_text(dc_record *dc, const xmlNode *element)
{
    const char *text = read_text(dc, element);
    if (has_attribute(dc, element, "type", "lccn"))
        return arena_printf(dc->arena, "info:lccn/%s", text);
    return has_attribute(dc, element, "invalid", "yes") ? NULL : text;
}

/* Gives the role of a name if that is only such as a distributor's or a printer's; or NULL. */
static const char *role_unless_creator(dc_record *dc, const xmlNode *name)
{
    const char *text = NULL;
    unsigned roles = 0;
    for (const xmlNode *role = name->children; role; role = role->next) {
        const xmlNode *term = xml_is_named(role, "role") ? xml_child(role, "roleTerm") : NULL;
        text = term ? read_text(dc, term) : text;
        roles |= term ? name_roles_in(text) : 0;
    }
    return roles == ROLE_NOT_CREATOR ? text : NULL;
}

static void apply_rule(dc_record *dc, const xmlNode *element, const mods_to_dc_rule *rule)
{
    if (rule->element == DC_PUBLISHER &&
        has_attribute(dc, element, "eventType", "manufacture distribution"))
        return;
    if (!rule->children) {
        dc_add(dc, rule->element, own_text(dc, element), NULL);
        return;
    }
    g_autoptr(GString) joined = g_string_new(NULL);
    const char *separator = "";
    for (const xmlNode *child = element->children; child; child = child->next) {
        if (child->type != XML_ELEMENT_NODE ||
            !text_is_one_of((const char *)child->name, rule->children))
            continue;
        const char *text = read_text(dc, child);
        if (!rule->separator) {
            dc_add(dc, rule->element, text, NULL);
        } else if (*text) {
            g_string_append_printf(joined, "%s%s", separator, text);
            bool is_elided = g_str_has_suffix(text, "'");
            separator = !xml_is_named(child, "nonSort") ? rule->separator : is_elided ? "" : " ";
        }
    }
    bool is_host = rule->element == DC_RELATION && has_attribute(dc, element, "type", "host");
    dc_add(dc, is_host ? DC_SOURCE : rule->element, arena_strdup(dc->arena, joined->str), NULL);
}

/* A title with a type, such as a uniform or a translated one, is not the main one. */
static void read_values(dc_record *dc, const xmlNode *mods, bool lesser_ones)
{
    for (const xmlNode *child = mods->children; child; child = child->next) {
        bool is_lesser = xml_is_named(child, "titleInfo") && xml_property(dc->arena, child, "type");
        for (size_t i = 0; is_lesser == lesser_ones && i < G_N_ELEMENTS(mods_to_dc); i++)
            if (xml_is_named(child, mods_to_dc[i].parent) && !role_unless_creator(dc, child))
                apply_rule(dc, child, &mods_to_dc[i]);
    }
}

static const char *find_text(dc_record *dc, const xmlNode *mods, const char *parent,
                             const char *name)
{
    for (const xmlNode *group = mods->children; group; group = group->next) {
        const xmlNode *found = xml_is_named(group, parent) ? xml_child(group, name) : NULL;
        if (found)
            return read_text(dc, found);
    }
    return NULL;
}

/* Dublin Core would lose their roles, so they go straight to MARC. */
static void add_other_names(marc_record *marc, dc_record *dc, const xmlNode *mods)
{
    static const mods_to_dc_rule rule = {"name", "namePart", DC_CONTRIBUTOR, ", "};
    for (const xmlNode *name = mods->children; name; name = name->next) {
        const char *role = xml_is_named(name, rule.parent) ? role_unless_creator(dc, name) : NULL;
        dc_take(dc, DC_CONTRIBUTOR);
        if (role)
            apply_rule(dc, name, &rule);
        if (!dc->values[DC_CONTRIBUTOR])
            continue;
        marc_add_field(marc, "720", ' ', ' ');
        marc_add_subfield(marc, 'a', dc_first(dc, DC_CONTRIBUTOR));
        marc_add_subfield(marc, 'e', role);
    }
}

marc_record *mods_read(arena *arena, const xmlNode *element, GError **error)
{
    dc_record *dc = dc_new(arena);
    read_values(dc, element, false);
    read_values(dc, element, true);
    const char *id = find_text(dc, element, "recordInfo", "recordIdentifier");
    if (!id && !dc_first(dc, DC_TITLE) && !dc_first(dc, DC_IDENTIFIER)) {
        error_set(error, "it has no title and no identifier");
        return NULL;
    }

    marc_record *marc = crosswalk_to_marc(dc);
    const char *issuance = find_text(dc, element, "originInfo", "issuance");
    if (issuance && text_is_one_of(issuance, "serial continuing"))
        marc->leader[LEADER_LEVEL] = 's';
    if (id)
        marc_add_control(marc, "001", id);
    const char *edition = find_text(dc, element, "originInfo", "edition");
    if (edition) {
        marc_add_field(marc, "250", ' ', ' ');
        marc_add_subfield(marc, 'a', edition);
    }
    add_other_names(marc, dc, element);
    marc->repairs += dc->repairs;
    return marc;
}
