#include "backends/catalogue/catalogue.h"

#include "base/io/log.h"

/* How long to wait before a catalogue that has not identified itself is asked again. */
enum { FIRST_PAUSE = 10 * 1000, LONGEST_PAUSE = 3600 * 1000 };

static cql_features lacking_by_settings(const source_settings *settings)
{
    cql_features lacking =
        settings->lacking | (settings->has_open_ranges ? 0 : FEATURE_BIT(OPEN_RANGE));
    for (const cql_index *each = cql_indexes; settings->lacks_other_indexes && each->name; each++)
        if (!cql_index_map_find(settings->indexes, each->name))
            lacking |= index_feature_bit(each);
    return lacking;
}

/* Gives the settings that are in force with that profile, or NULL. */
static const source_settings *use_profile(catalogue *self, const system_profile *profile,
                                          GError **error)
{
    const source_settings *configured = self->source.settings;
    const source_settings *settings =
        profile ? system_apply(profile, configured, self->arena, error) : configured;
    if (settings) {
        self->system = profile;
        self->source.profiled = settings;
        self->lacking = lacking_by_settings(settings);
    }
    return settings;
}

catalogue *catalogue_new(const source_settings *settings, loop *loop, GError **error)
{
    g_autoptr(arena) memory = arena_new();
    catalogue *self = arena_array(memory, catalogue, 1);
    *self = (catalogue){.source.settings = settings,
                        .loop = loop,
                        .arena = memory,
                        .is_identified = !system_depends_on_clues(settings),
                        .pause = FIRST_PAUSE};
    const source_settings *in_force =
        use_profile(self, system_choose(settings, (system_clues){0}), error);
    self->protocol = in_force ? settings->backend->open(in_force, loop, error) : NULL;
    if (!self->protocol)
        return NULL;
    self->findings = findings_new(loop);
    self->arena = g_steal_pointer(&memory);
    return self;
}

void catalogue_free(catalogue *catalogue)
{
    catalogue->protocol->backend->close(catalogue->protocol);
    findings_free(catalogue->findings);
    arena_free(catalogue->arena);
}

bool catalogue_needs_identifying(const catalogue *catalogue)
{
    return !catalogue->is_identified && loop_now(catalogue->loop) >= catalogue->ask_again_at;
}

void catalogue_note_no_identity(catalogue *catalogue)
{
    if (!catalogue_needs_identifying(catalogue))
        return;
    catalogue->ask_again_at = loop_now(catalogue->loop) + catalogue->pause;
    catalogue->pause = MIN(2 * catalogue->pause, LONGEST_PAUSE);
}

bool catalogue_take_clues(catalogue *catalogue, system_clues clues)
{
    bool may_choose = clues.identity ? !catalogue->is_identified : !catalogue->system;
    const system_profile *chosen =
        may_choose ? system_choose(catalogue->source.settings, clues) : NULL;
    catalogue->is_identified |= clues.identity != NULL;
    if (!chosen || chosen == catalogue->system)
        return false;
    g_autoptr(GError) error = NULL;
    const source_settings *settings = use_profile(catalogue, chosen, &error);
    if (!settings) {
        log_line("source \"%s\": %s", catalogue->source.settings->name, error->message);
        return false;
    }
    catalogue->protocol->settings = settings;
    findings_forget(catalogue->findings);
    return true;
}

cql_features catalogue_lacking(const catalogue *catalogue)
{
    return catalogue->lacking | findings_failed(catalogue->findings);
}

cursor *catalogue_translate(catalogue *catalogue, const cql_node *root, diag **problem)
{
    g_autoptr(diag) ignored = NULL;
    g_autoptr(cql_query) query = cql_query_new(arena_new(), root);
    source *protocol = catalogue->protocol;
    return protocol->backend->translate(protocol, &(source_query){.query = query},
                                        problem ? problem : &ignored);
}

static bool accepts(void *context, const cql_node *node)
{
    cursor *trial = catalogue_translate(context, node, NULL);
    if (trial)
        trial->source->backend->release(trial);
    return trial;
}

cql_abilities catalogue_abilities(catalogue *catalogue, cql_features lacking)
{
    const source_settings *settings = catalogue_settings(catalogue);
    return (cql_abilities){lacking, settings->reserved, settings->keeps_hyphens, accepts,
                           catalogue};
}
