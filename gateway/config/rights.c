#include "gateway/config/rights.h"

#include "backends/credentials.h"
#include "backends/location.h"
#include "base/error.h"
#include "base/io/log.h"
#include "base/text/text_array.h"

/* A caller must meet each rule of a list. */
struct access_rule {
    name_list groups;
    const access_rule *next;
};

/* The groups of a source that has been closed. */
static const char *nobody[] = {NULL};

static void add_rule(config *self, database_settings *database, name_list groups)
{
    self->is_restricted |= groups != NULL;
    if (groups)
        database->rules =
            arena_memdup(self->arena, &(access_rule){groups, database->rules}, sizeof(access_rule));
}

static bool lists(const config *self, const database_settings *database,
                  const source_settings *source)
{
    return database != config_own_database(self, source) &&
           g_ptr_array_find(database->sources, source, NULL);
}

/* Gives the groups of the source's own allow:, or else those of its databases; or NULL. */
static name_list stated_groups(config *self, const source_settings *source)
{
    const database_settings *own = config_own_database(self, source);
    name_list groups = NULL;
    for (guint i = 0; i < self->databases->len && !own->allow; i++) {
        const database_settings *each = self->databases->pdata[i];
        if (each->allow && lists(self, each, source))
            groups = names_join(self->arena, groups, each->allow);
    }
    return own->allow ? own->allow : groups;
}

typedef struct {
    config *config;
    GHashTable *locations; /* It has the source_location of each source. */
} rule_deriver;

static GHashTable *find_locations(const GPtrArray *sources)
{
    GHashTable *locations =
        g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)source_location_free);
    for (guint i = 0; i < sources->len; i++)
        g_hash_table_insert(locations, sources->pdata[i], source_location_new(sources->pdata[i]));
    return locations;
}

/* Adds the restrictions of `source` to `database`, and then those of every source that has the same
 * records, as a mirror or at an overlapping location. It goes no further from a source that has an
 * allow: of its own. It never follows two overlaps in a row: host/a overlaps host/a+b, which
 * overlaps host/b, but host/a has none of host/b's records. */
static void inherit(const rule_deriver *deriver, database_settings *database,
                    const source_settings *source, bool is_reached_by_overlap, GHashTable *seen)
{
    config *self = deriver->config;
    name_list stated = stated_groups(self, source);
    g_hash_table_add(seen, (void *)source);
    add_rule(self, database, groups_are_allowed(stated, NULL) ? NULL : stated);
    const GPtrArray *sources = self->everything.sources;
    for (guint i = 0; i < sources->len && !config_own_database(self, source)->allow; i++) {
        const source_settings *other = sources->pdata[i];
        if (g_hash_table_contains(seen, other))
            continue;
        if (source_is_mirror_of(source, other) || (source_is_mirror_of(other, source) && !stated))
            inherit(deriver, database, other, false, seen);
        else if (!is_reached_by_overlap &&
                 source_locations_overlap(g_hash_table_lookup(deriver->locations, source),
                                          g_hash_table_lookup(deriver->locations, other)))
            inherit(deriver, database, other, true, seen);
    }
}

static void derive_for_source(const rule_deriver *deriver, database_settings *own,
                              const source_settings *source)
{
    config *self = deriver->config;
    add_rule(self, own, stated_groups(self, source));
    for (const harvest_settings *each = source_harvests(source); each && !own->allow;
         each = each->next) {
        name_list of_table = each->table ? stated_groups(self, each->table) : NULL;
        add_rule(self, own, of_table || !each->table ? of_table : self->access.allow);
    }
    add_rule(self, own, own->rules ? NULL : self->access.allow);
    g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);
    inherit(deriver, own, source, false, seen);
}

static void warn_of_empty_groups(const config *self, const char *name, name_list groups)
{
    for (; groups && *groups; groups++) {
        bool is_known = g_str_equal(*groups, EVERYONE);
        for (const network_group *each = self->access.groups; each; each = each->next)
            is_known |= g_str_equal(each->name, *groups);
        GHashTableIter users;
        g_hash_table_iter_init(&users, self->access.users);
        for (void *user; !is_known && g_hash_table_iter_next(&users, NULL, &user);)
            is_known = groups_are_allowed((const char *[]){*groups, NULL},
                                          ((user_settings *)user)->groups);
        if (!is_known)
            log_line("\"%s\" allows the group \"%s\", which has no user and no network", name,
                     *groups);
    }
}

static void summarise_rules(const config *self, const access_rule *rules, source_settings *source)
{
    source->has_groups = source->is_restricted = false;
    for (const access_rule *rule = rules; rule; rule = rule->next) {
        bool is_stated = rule->groups != self->access.allow;
        source->has_groups |= is_stated;
        source->is_restricted |= is_stated && !groups_are_allowed(rule->groups, NULL);
    }
}

const char *rights_describe(const config *config, const source_settings *source)
{
    g_autoptr(GPtrArray) lists = g_ptr_array_new_with_free_func(g_free);
    for (const access_rule *rule = config_own_database(config, source)->rules; rule;
         rule = rule->next) {
        g_autofree char *groups = g_strjoinv(" ", (char **)rule->groups);
        if (rule->groups != nobody && !groups_are_allowed(rule->groups, NULL))
            text_array_take_once(lists, g_strdup_printf("(%s)", groups));
    }
    g_ptr_array_sort(lists, text_array_compare);
    g_ptr_array_add(lists, NULL);
    return arena_take(config->arena, g_strjoinv("", (char **)lists->pdata));
}

bool rights_close(config *config, const source_settings *source)
{
    database_settings *own = config_own_database(config, source);
    if (own->rules && own->rules->groups == nobody)
        return false;
    add_rule(config, own, nobody);
    return true;
}

void rights_derive(config *config)
{
    g_autoptr(GHashTable) locations = find_locations(config->everything.sources);
    for (guint i = 0; i < config->databases->len; i++) {
        database_settings *each = config->databases->pdata[i];
        source_settings *source = (source_settings *)config_source(config, each->name);
        each->rules = NULL;
        if (source)
            derive_for_source(&(rule_deriver){config, locations}, each, source);
        else
            add_rule(config, each, each->allow);
        if (source)
            summarise_rules(config, each->rules, source);
    }
}

/* A source that is in a restricted database and in an open one could be meant either way, so its
 * own allow: must decide. */
static bool check_databases_agree(const config *self, const source_settings *source, GError **error)
{
    const char *open = NULL;
    const char *restricted = NULL;
    for (guint i = 0; i < self->databases->len && !config_own_database(self, source)->allow; i++) {
        const database_settings *each = self->databases->pdata[i];
        if (lists(self, each, source))
            *(!each->allow || groups_are_allowed(each->allow, NULL) ? &open : &restricted) =
                each->name;
    }
    return !open || !restricted ||
           error_fail(error,
                      "%s is in the restricted database \"%s\" and in the open database \"%s\"; "
                      "give it its own allow: [GROUP] or allow: [everyone]",
                      source->where, restricted, open);
}

static bool is_private(const listen_address *listen)
{
    ip_address address;
    return !listen->host || g_ascii_strcasecmp(listen->host, "localhost") == 0 ||
           (ip_read(listen->host, &address) && ip_is_loopback(address));
}

/* Says how callers from other machines can reach the gateway, or gives NULL if they cannot. */
static const char *find_exposure(const config *self)
{
    return !is_private(&self->listen)         ? "listens beyond loopback"
           : !is_private(&self->z3950_listen) ? "listens for Z39.50 beyond loopback"
           : config_has_proxy(self)           ? "has a public-url or proxies"
                                              : NULL;
}

static bool check_credentials(const config *self, const source_settings *source, GError **error)
{
    return !find_exposure(self) || config_own_database(self, source)->rules ||
           !source_has_credentials(source) ||
           error_fail(error,
                      "%s has credentials, and the gateway %s; say who may use it, with "
                      "allow: [GROUP] or allow: [everyone] in a config file",
                      source->where, find_exposure(self));
}

bool rights_check_exposure(const config *config, GError **error)
{
    for (guint i = 0; i < config->databases->len; i++) {
        const database_settings *each = config->databases->pdata[i];
        warn_of_empty_groups(config, each->name, each->allow);
    }
    const GPtrArray *sources = config->everything.sources;
    for (guint i = 0; i < sources->len; i++)
        for (const harvest_settings *each = source_harvests(sources->pdata[i]); each;
             each = each->next)
            warn_of_empty_groups(config, each->label,
                                 each->site ? each->site->archive_allow : NULL);
    for (guint i = 0; i < sources->len; i++)
        if (!check_databases_agree(config, sources->pdata[i], error) ||
            !check_credentials(config, sources->pdata[i], error))
            return false;
    return true;
}

static bool permits(const database_settings *database, name_list groups)
{
    const access_rule *rule = database->rules;
    while (rule && groups_are_allowed(rule->groups, groups))
        rule = rule->next;
    return !rule;
}

static database_settings narrowed(const config *whole, const database_settings *database,
                                  name_list groups)
{
    database_settings copy = *database;
    copy.sources = g_ptr_array_new();
    for (guint i = 0; i < database->sources->len && permits(database, groups); i++)
        if (permits(config_own_database(whole, database->sources->pdata[i]), groups))
            g_ptr_array_add(copy.sources, database->sources->pdata[i]);
    return copy;
}

static config *new_view(const config *whole, name_list groups)
{
    config *view = arena_memdup(whole->arena, whole, sizeof *whole);
    view->everything = narrowed(whole, &whole->everything, groups);
    view->databases = g_ptr_array_new_with_free_func(database_clear);
    for (guint i = 0; i < whole->databases->len; i++) {
        database_settings copy = narrowed(whole, whole->databases->pdata[i], groups);
        if (copy.sources->len > 0)
            g_ptr_array_add(view->databases, arena_memdup(whole->arena, &copy, sizeof copy));
        else
            database_clear(&copy);
    }
    return view;
}

const config *rights_view(const config *whole, name_list groups)
{
    if (!whole->is_restricted)
        return whole;
    g_autofree char *permitted = g_strnfill(whole->databases->len, '-');
    for (guint i = 0; i < whole->databases->len; i++)
        permitted[i] = permits(whole->databases->pdata[i], groups) ? '+' : '-';
    if (!g_hash_table_contains(whole->views, permitted))
        g_hash_table_insert(whole->views, arena_strdup(whole->arena, permitted),
                            new_view(whole, groups));
    return g_hash_table_lookup(whole->views, permitted);
}

bool rights_withhold(const config *view, const char *name)
{
    return !config_database(view, name) && config_database(view->whole, name);
}
