#include "gateway/server/server.h"

#include "base/error.h"
#include "base/io/log.h"
#include "base/text/fold.h"
#include "gateway/access/access_log.h"
#include "gateway/config/past_rights.h"
#include "gateway/frontends/z3950/server.h"
#include "gateway/http/listener.h"
#include "gateway/http/server.h"
#include "gateway/server/dispatch.h"
#include "gateway/server/harvest_schedule.h"
#include "gateway/server/memory_trimmer.h"

#include <unistd.h>

/* When the server stops, a slow client has this long to finish, beyond the time of a search. */
enum { CLOSING_GRACE = 15 * 1000 };

enum { MOST_CONNECTIONS = 1000000, UPLOAD_READERS = 2 };

struct gateway_server {
    loop *loop;
    char *url;
    redis *redis; /* or NULL */
    quotas quotas;
    dispatcher dispatcher;
    usage_counts *usage;
    http_server *http;
    z_server *z3950;
    workers *upload_readers;
    harvest_schedule *harvests;
    memory_trimmer *trimmer;
    bool is_closing;

    enum { NOT_RELOADING, RELOADING, RELOADING_AND_ASKED_AGAIN } reload;
    config_fn *read_config;
    void *context;
    workers *config_reader;
    /* What the config reader has made, or else why it has failed. Only it touches them meanwhile.
     */
    config_generation *next;
    GError *reload_error;
};

static bool open_access_log(config_generation *fresh, GError **error)
{
    const char *path = fresh->config->access_log;
    fresh->access_log = path ? access_log_open(path, error) : -1;
    return !path || fresh->access_log >= 0;
}

/* `searcher` is NULL if it could not be opened, and then this returns false. */
static bool set_services(gateway_server *self, config_generation *fresh, searcher *searcher)
{
    fresh->services = (services){self->loop,
                                 searcher,
                                 fresh->site,
                                 self->upload_readers,
                                 &self->quotas,
                                 &self->dispatcher.counts,
                                 self->dispatcher.auth,
                                 self->usage};
    return searcher;
}

static http_settings http_settings_of(const config_generation *generation)
{
    return (http_settings){generation->config, generation->certificate, generation->access_log,
                           searcher_tasks(generation->services.searcher)};
}

static void hold_generation(void *generation)
{
    config_generation_ref(generation);
}

static void release_generation(void *generation)
{
    config_generation_unref(generation);
}

static z_settings z3950_settings_of(config_generation *generation)
{
    return (z_settings){generation->config,
                        &generation->services,
                        generation->certificate,
                        generation->access_log,
                        hold_generation,
                        release_generation,
                        generation};
}

/* The socket, the HTTP server and Redis are set up once. This names the first of their settings
 * that differs, or gives NULL. */
static const char *find_fixed_change(const config *a, const config *b)
{
    if (!listen_address_equal(&a->listen, &b->listen))
        return "listen:";
    if (!a->access.certificate != !b->access.certificate)
        return "whether there is tls:";
    if (g_strcmp0(a->redis.host, b->redis.host) != 0 || a->redis.port != b->redis.port ||
        g_strcmp0(a->redis.database, b->redis.database) != 0 ||
        g_strcmp0(a->redis.password, b->redis.password) != 0 ||
        a->redis.is_secure != b->redis.is_secure || g_strcmp0(a->redis.user, b->redis.user) != 0 ||
        g_strcmp0(a->redis.ca_file, b->redis.ca_file) != 0)
        return "redis:";
    return a->cql.max_length != b->cql.max_length ? "query-length:" : NULL;
}

static bool switch_to(gateway_server *self, config_generation *fresh, GError **error)
{
    config_generation *before = self->dispatcher.generation;
    const char *fixed = find_fixed_change(before->config, fresh->config);
    if (fixed)
        return error_fail(error, "%s can change only at a restart", fixed);
    const listen_address *z3950_before = &before->config->z3950_listen;
    if (!open_access_log(fresh, error) ||
        !z_server_listen(self->z3950, &fresh->config->z3950_listen, error))
        return false;
    if (!set_services(self, fresh,
                      searcher_reopen(before->services.searcher, fresh->config, error))) {
        z_server_listen(self->z3950, z3950_before, NULL);
        return false;
    }
    if (!listen_address_equal(z3950_before, &fresh->config->z3950_listen))
        gateway_server_log_z3950(self);
    auth_end_former_logins(self->dispatcher.auth, fresh->config);
    harvest_schedule_stop(self->harvests);
    self->harvests = harvest_schedule_start(self->loop, fresh->services.searcher);
    self->dispatcher.generation = config_generation_ref(fresh);
    http_server_reconfigure(self->http, http_settings_of(fresh));
    z_server_reconfigure(self->z3950, z3950_settings_of(fresh));
    config_generation_unref(before);
    return true;
}

static config_generation *read_generation(config *settings, GError **error)
{
    config_generation *generation = config_generation_read(settings, error);
    if (generation) {
        past_rights_save(settings);
        config_prepare_sources(settings);
    }
    return generation;
}

static void read_next_generation(void *context)
{
    gateway_server *self = context;
    config *settings = self->read_config(self->context, &self->reload_error);
    self->next = settings ? read_generation(settings, &self->reload_error) : NULL;
}

static void on_hangup(void *context);

static void on_generation_read(void *context)
{
    gateway_server *self = context;
    g_autoptr(config_generation) fresh = g_steal_pointer(&self->next);
    g_autoptr(GError) error = g_steal_pointer(&self->reload_error);
    if (self->is_closing)
        return;
    bool has_worked = fresh && switch_to(self, fresh, &error);
    self->dispatcher.counts.reloads += has_worked;
    self->dispatcher.counts.failed_reloads += !has_worked;
    if (has_worked)
        log_line("srugate has reloaded its config");
    else
        log_line("srugate has not reloaded, and goes on as it was: %s", error->message);

    bool is_asked_again = self->reload == RELOADING_AND_ASKED_AGAIN;
    self->reload = NOT_RELOADING;
    if (is_asked_again)
        on_hangup(self);
}

static void on_hangup(void *context)
{
    gateway_server *self = context;
    if (self->reload == NOT_RELOADING)
        workers_submit(self->config_reader, read_next_generation, on_generation_read, self);
    self->reload = self->reload == NOT_RELOADING ? RELOADING : RELOADING_AND_ASKED_AGAIN;
}

/* The name by which other nodes know this one. It is unique, since no two processes listen at one
 * address on one machine, and it stays the same after a restart. */
static char *name_node(const char *url)
{
    g_autofree char *boot = NULL;
    g_file_get_contents("/proc/sys/kernel/random/boot_id", &boot, NULL, NULL);
    return g_strjoin(" ", g_get_host_name(), url, boot ? g_strchomp(boot) : NULL, NULL);
}

static bool open_sources(gateway_server *self, config_generation *first, GError **error)
{
    const config *settings = first->config;
    if (settings->redis.host && !(self->redis = redis_new(self->loop, &settings->redis, error)))
        return false;
    self->dispatcher.auth = auth_new(self->loop, self->redis);
    auth_end_former_logins(self->dispatcher.auth, settings);
    g_autofree char *node = name_node(self->url);
    return set_services(self, first,
                        searcher_open_node(settings, self->loop, self->redis, node, error));
}

static bool start_serving(gateway_server *self, config_generation *first, GError **error)
{
    listen_address address = first->config->listen;
    int listener = open_access_log(first, error) ? listener_open(&address, "--listen", error) : -1;
    if (listener < 0)
        return false;
    self->url = listen_address_url(&address, first->certificate);
    if (!open_sources(self, first, error)) {
        close(listener);
        return false;
    }
    self->http =
        http_server_start(self->loop, listener, self->url, &self->quotas, http_settings_of(first),
                          dispatcher_handler(&self->dispatcher), error);
    self->z3950 = z_server_new(&self->quotas, &self->dispatcher.counts, z3950_settings_of(first));
    return self->http && z_server_listen(self->z3950, &first->config->z3950_listen, error);
}

gateway_server *gateway_server_start(config *first, config_fn *read_config, void *context,
                                     GError **error)
{
    loop *events = loop_new();
    g_autoptr(gateway_server) self = g_new(gateway_server, 1);
    /* Half of the descriptors are left for the sources. */
    *self = (gateway_server){.loop = events,
                             .quotas = quotas_new(MIN(listener_most_files() / 2, MOST_CONNECTIONS)),
                             .dispatcher.counts = request_counts_new(),
                             .usage = usage_counts_new(),
                             .upload_readers = workers_new(events, UPLOAD_READERS),
                             .trimmer = memory_trimmer_new(),
                             .read_config = read_config,
                             .context = context,
                             .config_reader = workers_new(events, 1)};
    loop_on_hangup(events, on_hangup, self);
    fold_load_tables();
    self->dispatcher.generation = read_generation(first, error);
    return self->dispatcher.generation && start_serving(self, self->dispatcher.generation, error)
               ? g_steal_pointer(&self)
               : NULL;
}

static milliseconds longest_timeout(const config *settings)
{
    milliseconds longest = 0;
    for (guint i = 0; i < settings->everything.sources->len; i++)
        longest =
            MAX(longest, ((source_settings *)settings->everything.sources->pdata[i])->timeout);
    return longest;
}

static void stop_loop(void *loop)
{
    loop_stop(loop);
}

static void on_http_idle(void *context)
{
    const gateway_server *self = context;
    if (!z_server_has_connections(self->z3950))
        loop_stop(self->loop);
}

void gateway_server_run(gateway_server *server)
{
    server->harvests =
        harvest_schedule_start(server->loop, server->dispatcher.generation->services.searcher);
    loop_run(server->loop);

    const config_generation *last = server->dispatcher.generation;
    server->is_closing = true;
    searcher_release_node_name(last->services.searcher);
    z_server_stop(server->z3950);
    http_server_stop_accepting(server->http, on_http_idle, server);
    timer *deadline = timer_new(server->loop, stop_loop, server->loop);
    timer_start(deadline, longest_timeout(last->config) + CLOSING_GRACE);
    loop_run(server->loop);
    timer_free(deadline);
}

void gateway_server_free(gateway_server *server)
{
    server->is_closing = true;
    g_clear_pointer(&server->z3950, z_server_free);
    g_clear_pointer(&server->http, http_server_free);
    g_clear_pointer(&server->harvests, harvest_schedule_stop);
    memory_trimmer_free(server->trimmer);
    workers_free(server->config_reader);
    workers_free(server->upload_readers);
    g_clear_pointer(&server->dispatcher.generation, config_generation_unref);
    if (server->redis)
        redis_close_now(server->redis);
    g_clear_pointer(&server->dispatcher.auth, auth_free);
    g_clear_pointer(&server->redis, redis_free);
    request_counts_clear(&server->dispatcher.counts);
    usage_counts_free(server->usage);
    quotas_clear(&server->quotas);
    g_free(server->url);
    loop_free(server->loop);
    g_free(server);
}

void gateway_server_log_z3950(const gateway_server *server)
{
    if (z_server_address(server->z3950))
        log_line("srugate is serving Z39.50 at %s", z_server_address(server->z3950));
}

const char *gateway_server_url(const gateway_server *server)
{
    return server->url;
}
