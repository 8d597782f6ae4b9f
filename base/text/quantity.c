#include "base/text/quantity.h"

#include "base/text/text.h"

#include <string.h>

#define LARGEST 1e13

typedef struct {
    const char *names;
    double factor;
} quantity_unit;

/* A number without a unit has the first unit in its table. */
static const quantity_unit times[] = {
    {"s sec secs second seconds", 1e3},
    {"ms msec millisecond milliseconds", 1},
    {"m min mins minute minutes", 6e4},
    {"h hr hour hours", 36e5},
    {"d day days", 864e5},
    {0},
};
static const quantity_unit sizes[] = {
    {"b byte bytes", 1}, {"k kb kib", 1 << 10}, {"m mb mib", 1 << 20}, {"g gb gib", 1 << 30}, {0},
};

static bool read_quantity(const char *text, const quantity_unit *units, double *value)
{
    char *name;
    double number = g_ascii_strtod(text, &name);
    if (name == text || (size_t)(name - text) != strspn(text, "0123456789."))
        return false;
    name += strspn(name, " ");
    while (*name && units->names && !text_is_one_of(name, units->names))
        units++;
    *value = number * units->factor + 0.5;
    return units->names && *value <= LARGEST;
}

bool quantity_of_time(const char *text, gint64 *milliseconds)
{
    double value;
    if (!read_quantity(text, times, &value))
        return false;
    *milliseconds = (gint64)value;
    return true;
}

bool quantity_of_bytes(const char *text, size_t *bytes)
{
    double value;
    if (!read_quantity(text, sizes, &value))
        return false;
    *bytes = (size_t)value;
    return true;
}
