#include "gateway/frontends/z3950/sort.h"

#include "base/text/text.h"
#include "cql/bib1_attributes.h"
#include "gateway/search/sort_keys.h"

#include <yaz/diagbib1.h>

static const char *index_of_attributes(arena *arena, const Z_SortAttributes *given, diag **problem)
{
    bib1_attributes attributes;
    if (!bib1_attributes_read(arena, given->list, given->id, &attributes, problem))
        return NULL;
    /* Records are filed under their first author, of whatever kind. */
    return g_str_equal(attributes.indexes, "bath.personalName") ? "dc.creator" : attributes.indexes;
}

static const char *index_of_key(arena *arena, const Z_SortElement *element, diag **problem)
{
    if (element->which != Z_SortElement_generic) {
        diag_set_bib1(problem, YAZ_BIB1_DATABASE_SPECIFIC_SORT_UNSUPP, NULL,
                      "a sort key must be the same for all databases");
        return NULL;
    }
    const Z_SortKey *key = element->u.generic;
    if (key->which == Z_SortKey_sortAttributes)
        return index_of_attributes(arena, key->u.sortAttributes, problem);
    const char *index =
        key->which == Z_SortKey_sortField ? bib1_indexes_named(arena, key->u.sortField) : NULL;
    if (!index)
        diag_set(problem, DIAG_SORT_PATH, NULL,
                 "a sort key is a use attribute, or the name title, author or date");
    return index;
}

static bool read_direction_and_case(const Z_SortKeySpec *spec, sort_key *key, diag **problem)
{
    Odr_int direction = *spec->sortRelation;
    Odr_int letter_case = *spec->caseSensitivity;
    if (direction != Z_SortKeySpec_ascending && direction != Z_SortKeySpec_descending)
        return diag_fail(problem, DIAG_SORT_DIRECTION, NULL,
                         "records sort in ascending or descending order");
    if (letter_case != Z_SortKeySpec_caseSensitive && letter_case != Z_SortKeySpec_caseInsensitive)
        return diag_fail(problem, DIAG_SORT_CASE, NULL, "caseSensitivity is 0 or 1");
    key->descending = direction == Z_SortKeySpec_descending;
    key->respects_case = letter_case == Z_SortKeySpec_caseSensitive;
    return true;
}

/* YAZ's clients send "null" unless they are told otherwise. Those records then go last, as they do
 * with CQL's sortBy. */
static bool read_missing_action(arena *arena, const Z_SortKeySpec *spec, const rpn_reader *reader,
                                sort_key *key, diag **problem)
{
    if (spec->which == Z_SortKeySpec_abort && spec->u.abort)
        key->missing = MISSING_FAIL;
    if (spec->which != Z_SortKeySpec_missingValueData || !spec->u.missingValueData)
        return true;
    const Odr_oct *bytes = spec->u.missingValueData;
    const char *value = rpn_reader_decode(reader, arena, bytes->buf, bytes->len, problem);
    return value && sort_key_set_missing_value(key, text_repair(arena, value, NULL), problem);
}

bool z_read_sort_keys(const Z_SortKeySpecList *keys, const rpn_reader *reader, sort_order *order,
                      diag **problem)
{
    g_autoptr(arena) scratch = arena_new();
    *order = (sort_order){0};
    if (keys->num_specs == 0)
        return diag_fail_bib1(problem, YAZ_BIB1_SORT_ILLEGAL_SORT, NULL, "there is no sort key");
    for (int i = 0; i < keys->num_specs; i++) {
        const Z_SortKeySpec *spec = keys->specs[i];
        const char *index = index_of_key(scratch, spec->sortElement, problem);
        sort_key *key = index ? sort_keys_add(order, index, index, problem) : NULL;
        if (!key || !read_direction_and_case(spec, key, problem) ||
            !read_missing_action(scratch, spec, reader, key, problem))
            return false;
    }
    return true;
}
