#include "cli/batch/sought.h"

#include "base/text/text.h"

static const struct {
    const char *name;
    const char *title;
} kinds[] = {
    [SOUGHT_ANY] = {"", "identifier"},
    [SOUGHT_ISBN] = {"isbn", "ISBN"},
    [SOUGHT_ISSN] = {"issn", "ISSN"},
    [SOUGHT_DOI] = {"doi", "DOI"},
    [SOUGHT_LCCN] = {"lccn", "LCCN"},
    [SOUGHT_OCLC] = {"oclc", "OCLC number"},
    [SOUGHT_NBN] = {"nbn", "national bibliography number"},
    [SOUGHT_URN] = {"urn", "URN"},
    [SOUGHT_ID] = {"id", "record id"},
    [SOUGHT_TITLE] = {"title", "title"},
    [SOUGHT_QUERY] = {"query", "query"},
};

sought_kind sought_kind_named(const char *name)
{
    for (sought_kind kind = SOUGHT_ISBN; kind <= SOUGHT_QUERY; kind++)
        if (text_is_one_of(name, kinds[kind].name))
            return kind;
    return SOUGHT_ANY;
}

const char *sought_kind_title(sought_kind kind)
{
    return kinds[kind].title;
}
