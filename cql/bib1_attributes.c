#include "cql/bib1_attributes.h"

#include "base/text/text.h"
#include "cql/index.h"

#include <yaz/diagbib1.h>
#include <yaz/oid_db.h>

enum { MAX_NAME = 100 };

static const struct {
    const char *name;
    int refusal;
    const char *values;
} types[] = {
    [BIB1_USE] = {"use", YAZ_BIB1_UNSUPP_USE_ATTRIBUTE, NULL},
    [BIB1_RELATION] = {"relation", YAZ_BIB1_UNSUPP_RELATION_ATTRIBUTE,
                       "1 2 3 4 5 6 100 101 102 103 104"},
    [BIB1_POSITION] = {"position", YAZ_BIB1_UNSUPP_POSITION_ATTRIBUTE, "1 2 3"},
    [BIB1_STRUCTURE] = {"structure", YAZ_BIB1_UNSUPP_STRUCTURE_ATTRIBUTE,
                        "1 2 3 4 5 6 100 101 102 104 105 106 107 108 109"},
    /* Evergreen sends 0 for no truncation. */
    [BIB1_TRUNCATION] = {"truncation", YAZ_BIB1_UNSUPP_TRUNCATION_ATTRIBUTE,
                         "0 1 2 3 100 101 102 104 105"},
    [BIB1_COMPLETENESS] = {"completeness", YAZ_BIB1_UNSUPP_COMPLETENESS_ATTRIBUTE, "1 2 3"},
    [BIB1_SORT] = {"sort", YAZ_BIB1_ILLEGAL_SORT_RELATION, "1 2"},
};

static bool refuse_value(int type, const char *value, const char *why, diag **problem)
{
    return diag_fail_bib1(problem, types[type].refusal, value, "%s attribute %s%s%s",
                          types[type].name, value, why ? ": " : "", why ? why : "");
}

bool bib1_refuse(const bib1_attributes *attributes, int type, const char *why, diag **problem)
{
    g_autofree char *value = g_strdup_printf("%d", attributes->of[type]);
    return refuse_value(type, attributes->of[type] ? value : attributes->indexes, why, problem);
}

bool bib1_refuse_pair(const bib1_attributes *attributes, int type, int other, diag **problem)
{
    return diag_fail_bib1(problem, YAZ_BIB1_UNSUPP_ATTRIBUTE_COMBI, NULL,
                          "%s attribute %d with %s attribute %d", types[type].name,
                          attributes->of[type], types[other].name, attributes->of[other]);
}

static bool is_name(const char *name)
{
    size_t length = strspn(name, G_CSET_A_2_Z G_CSET_a_2_z DIGITS "._-");
    return length > 0 && length <= MAX_NAME && !name[length];
}

const char *bib1_indexes_named(arena *arena, const char *name)
{
    if (!is_name(name))
        return NULL;
    const cql_index *index =
        cql_index_find(text_is_one_of(name, "_ALLRECORDS") ? "cql.allRecords" : name, true);
    if (index)
        return index->kind == INDEX_RESULT_SET ? NULL : index->name;
    int use = bib1_use_named(name);
    return use ? bib1_indexes_of_use(arena, use) : name;
}

static bool check_set(const Odr_oid *set, diag **problem)
{
    char dotted[OID_STR_MAX];
    if (!set || oid_oidcmp(set, yaz_oid_attset_bib_1) == 0)
        return true;
    oid_oid_to_dotstring(set, dotted);
    return diag_fail_bib1(problem, YAZ_BIB1_UNSUPP_ATTRIBUTE_SET, dotted,
                          "the attribute set is %s, and not Bib-1", dotted);
}

/* Gives a number or a name as text. */
static const char *value_of(arena *arena, const Z_AttributeElement *element, diag **problem)
{
    if (element->which == Z_AttributeValue_numeric)
        return arena_printf(arena, ODR_INT_PRINTF, *element->value.numeric);
    const Z_ComplexAttribute *complex = element->value.complex;
    if (complex->num_list != 1 || complex->num_semanticAction > 0) {
        diag_set_bib1(problem, YAZ_BIB1_TYPE_1_QUERY_COMPLEX_ATTRIBUTEVALUE_UNSUPP, NULL,
                      "an attribute can have one number or name");
        return NULL;
    }
    const Z_StringOrNumeric *value = complex->list[0];
    if (value->which == Z_StringOrNumeric_numeric)
        return arena_printf(arena, ODR_INT_PRINTF, *value->u.numeric);
    return text_repair(arena, arena_printf(arena, "%.*s", MAX_NAME + 1, value->u.string), NULL);
}

static bool read_value(arena *arena, int type, const char *value, bib1_attributes *attributes)
{
    size_t number = 0;
    bool is_number = text_to_count(value, &number) && number <= G_MAXINT;
    attributes->of[type] = is_number ? (int)number : 0;
    if (type != BIB1_USE)
        return is_number && text_is_one_of(value, types[type].values);
    if (attributes->of[type])
        attributes->indexes = bib1_indexes_of_use(arena, attributes->of[type]);
    else
        attributes->indexes = strchr(DIGITS "-", *value) ? NULL : bib1_indexes_named(arena, value);
    return attributes->indexes;
}

static bool check_type(Odr_int type, diag **problem)
{
    if (type >= BIB1_USE && type <= BIB1_SORT)
        return true;
    g_autofree char *number = g_strdup_printf(ODR_INT_PRINTF, type);
    return diag_fail_bib1(problem, YAZ_BIB1_UNSUPP_ATTRIBUTE_TYPE, number, "attribute type %s",
                          number);
}

bool bib1_attributes_read(arena *arena, const Z_AttributeList *list, const Odr_oid *set,
                          bib1_attributes *attributes, diag **problem)
{
    const char *given[BIB1_SORT + 1] = {0};
    *attributes = (bib1_attributes){.indexes = "cql.serverChoice"};
    for (int i = 0; i < list->num_attributes; i++) {
        const Z_AttributeElement *element = list->attributes[i];
        if (!check_set(element->attributeSet ? element->attributeSet : set, problem) ||
            !check_type(*element->attributeType, problem))
            return false;
        int type = (int)*element->attributeType;
        const char *value = value_of(arena, element, problem);
        if (!value)
            return false;
        if (given[type] && !g_str_equal(given[type], value))
            return diag_fail_bib1(problem, YAZ_BIB1_UNSUPP_ATTRIBUTE_COMBI, NULL,
                                  "a term has the %s attributes %s and %s", types[type].name,
                                  given[type], value);
        given[type] = value;
        if (!read_value(arena, type, value, attributes))
            return refuse_value(type, value, NULL, problem);
    }
    return true;
}
