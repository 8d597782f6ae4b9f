#include "gateway/frontends/narrowing.h"

#include "base/text/text.h"
#include "cql/to_cql.h"

static const char *const facet_keys[FACET_COUNT] = {[FACET_CREATOR] = "with-creator",
                                                    [FACET_SUBJECT] = "with-subject",
                                                    [FACET_DATE] = "with-date",
                                                    [FACET_LANGUAGE] = "with-language",
                                                    [FACET_TYPE] = "with-type",
                                                    [FACET_SOURCE] = "with-library",
                                                    [FACET_AVAILABILITY] = "with-availability"};

const char *narrowing_key(facet which)
{
    return facet_keys[which];
}

bool narrowing_is_key(const char *name)
{
    return text_after(name, "with-");
}

const char *narrowing_value(const parameters *given, facet which)
{
    return parameters_get_squeezed(given, facet_keys[which]);
}

const char *narrowing_clause(const parameters *given)
{
    const char *heading = parameters_get(given, HEADING_KEY);
    const char *all = heading ? cql_clause(given->arena, HEADING_INDEX, heading) : NULL;
    for (facet each = 0; each < FACET_COUNT; each++) {
        const char *value = narrowing_value(given, each);
        const char *clause =
            value ? facet_clause(given->arena, each, value, SAMPLE_OF_A_CATALOGUE) : NULL;
        if (clause)
            all = all ? arena_printf(given->arena, "%s and %s", all, clause) : clause;
    }
    return all;
}

GPtrArray *narrowing_sources(const parameters *given, const database_settings *database)
{
    const char *heading = parameters_get(given, HEADING_KEY);
    const char *unwanted = parameters_get(given, WITHOUT_KEY);
    GPtrArray *left = heading || unwanted ? g_ptr_array_new() : NULL;
    for (guint i = 0; left && i < database->sources->len; i++) {
        source_settings *each = database->sources->pdata[i];
        if ((!heading || each->thesaurus) && !(unwanted && text_is_one_of(each->name, unwanted)))
            g_ptr_array_add(left, each);
    }
    return left;
}

const database_settings *narrowing_database(const parameters *given, const config *config,
                                            const database_settings *chosen)
{
    const char *name = narrowing_value(given, FACET_SOURCE);
    if (!name)
        return chosen;
    const source_settings *library = config_source(config, name);
    return library && g_ptr_array_find(chosen->sources, library, NULL)
               ? config_own_database(config, library)
               : NULL;
}
