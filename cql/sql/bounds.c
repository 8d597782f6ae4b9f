#include "cql/sql/bounds.h"

#include "base/text/fold.h"
#include "base/text/text.h"
#include "cql/sql/pattern.h"

#include <string.h>

bool bounds_is_number(const char *text)
{
    return *text && !text[strspn(text, DIGITS)];
}

int bounds_compare(const char *value, const char *bound)
{
    if (bounds_is_number(value) && bounds_is_number(bound)) {
        value += strspn(value, "0");
        bound += strspn(bound, "0");
        if (strlen(value) != strlen(bound))
            return strlen(value) < strlen(bound) ? -1 : 1;
    }
    return strcmp(value, bound);
}

static bool admits(const cql_bound *bound, const char *value)
{
    if (!bound->comparison)
        return true;
    int order = bounds_compare(value, bound->value);
    return order == 0 ? bound->comparison[1] == '=' : (order < 0) == (bound->comparison[0] == '<');
}

bool bounds_admit(const cql_bound bounds[2], const char *value)
{
    return admits(&bounds[0], value) && admits(&bounds[1], value);
}

/* What follows an elision is not the start of a value. */
bool bounds_admit_one(const cql_bound bounds[2], const char *field)
{
    g_auto(GStrv) values = g_strsplit(field, VALUE_EDGE, -1);
    for (char **value = values; *value; value++)
        if (*g_strstrip(*value) && **value != *ELISION_TOKEN && bounds_admit(bounds, *value))
            return true;
    return false;
}
