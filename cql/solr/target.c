#include "cql/solr/target.h"

#include "base/text/text.h"

bool solr_is_field_name(const char *text)
{
    return g_regex_match_simple("^[A-Za-z_][A-Za-z0-9_.-]*\\z", text, G_REGEX_RAW, 0) &&
           !text_is_one_of(text, "_query_ _val_ and or not score");
}

const char *solr_first_field(arena *arena, const char *list)
{
    return arena_strndup(arena, list, strcspn(list, " ^"));
}
