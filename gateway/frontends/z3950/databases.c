#include "gateway/frontends/z3950/databases.h"

#include "base/text/text.h"
#include "gateway/config/rights.h"

#include <yaz/diagbib1.h>

static const database_settings *find_one(const config *view, const char *name, diag **problem)
{
    bool is_default = text_is_one_of(name, "Default") && !config_database(view->whole, name);
    const char *own_name = is_default ? "" : name;
    const database_settings *database = config_database(view, own_name);
    if (!database && rights_withhold(view, own_name))
        diag_set_bib1(problem, YAZ_BIB1_ACCESS_TO_SPECIFIED_DATABASE_DENIED, name,
                      "\"%s\" is not open to this caller", name);
    else if (!database)
        diag_set_bib1(problem, YAZ_BIB1_DATABASE_DOES_NOT_EXIST, name,
                      "there is no database or source \"%s\"", name);
    return database;
}

/* The joined database has the options at the top of the config. It keeps duplicates apart if any of
 * its parts does. */
static void join(z_databases *self, arena *arena, const config *view)
{
    g_autoptr(GString) name = g_string_new(NULL);
    database_settings *joined = &self->joined;
    *joined = view->everything;
    joined->sources = g_ptr_array_new();
    for (size_t i = 0; i < self->count; i++) {
        const database_settings *part = self->each[i];
        g_string_append_printf(name, "+%s", part->name);
        joined->matches &= part->matches;
        for (guint j = 0; j < part->sources->len; j++)
            if (!g_ptr_array_find(joined->sources, part->sources->pdata[j], NULL))
                g_ptr_array_add(joined->sources, part->sources->pdata[j]);
    }
    joined->name = arena_strdup(arena, name->str + 1);
    self->searched = joined;
}

bool z_databases_find(z_databases *found, arena *arena, const config *view,
                      const char *const *names, diag **problem)
{
    size_t count = g_strv_length((char **)names);
    *found =
        (z_databases){names, arena_array(arena, const database_settings *, count), .count = count};
    bool are_several = false;
    for (size_t i = 0; i < count; i++) {
        found->each[i] = find_one(view, names[i], problem);
        if (!found->each[i])
            return false;
        are_several |= found->each[i] != found->each[0];
    }
    found->searched = found->each[0];
    if (are_several)
        join(found, arena, view);
    return true;
}

void z_databases_clear(z_databases *databases)
{
    g_clear_pointer(&databases->joined.sources, g_ptr_array_unref);
}

bool z_databases_equal(const z_databases *a, const z_databases *b)
{
    const GPtrArray *sources = a->searched->sources;
    for (guint i = 0; i < sources->len; i++)
        if (!g_ptr_array_find(b->searched->sources, sources->pdata[i], NULL))
            return false;
    return sources->len == b->searched->sources->len;
}

const char *z_databases_name_of(const z_databases *databases, const source_settings *source)
{
    for (size_t i = 0; i + 1 < databases->count; i++) {
        const GPtrArray *sources = databases->each[i]->sources;
        /* A hit's source may be of an earlier config, so only its name can be compared. */
        for (guint j = 0; j < sources->len; j++)
            if (g_str_equal(((const source_settings *)sources->pdata[j])->name, source->name))
                return databases->names[i];
    }
    return databases->names[databases->count - 1];
}
