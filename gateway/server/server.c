#include "gateway/server/server.h"

#include "base/error.h"
#include "base/io/log.h"
#include "gateway/http/access_log.h"
#include "gateway/http/daemon.h"
#include "gateway/http/listener.h"
#include "gateway/server/harvest_schedule.h"
#include "gateway/server/memory_trimmer.h"

#include <unistd.h>

/* For a slow client to finish in, beyond the time of a search. */
enum { CLOSING_GRACE = 15 * 1000 };

struct server {
    server_state state;
    http_daemon *daemon;
    redis *redis;
    schedule *harvests;
    memory_trimmer *trimmer;

    config_fn *reread;
    void *context;
    workers *reader;
    enum { RESTING, READING, READING_AND_ASKED_AGAIN } reload;
    config_generation *next; /* these two are the reader's while it reads */
    GError *fault;
};

static bool open_log(config_generation *fresh, GError **error)
{
    const char *path = fresh->config->access_log;
    fresh->access_log = path ? access_log_open(path, error) : -1;
    return !path || fresh->access_log >= 0;
}

/* The first key that differs, of those that the socket, the daemon and Redis were set up with. */
static const char *find_fixed_change(const config *a, const config *b)
{
    if (!g_str_equal(a->listen.host, b->listen.host) || a->listen.port != b->listen.port)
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

static bool take_over(server *self, config_generation *fresh, GError **error)
{
    config_generation *before = self->state.generation;
    const char *fixed = find_fixed_change(before->config, fresh->config);
    if (fixed)
        return error_fail(error, "%s can change only at a restart", fixed);
    if (!open_log(fresh, error) ||
        !(fresh->searcher = searcher_reopen(before->searcher, fresh->config, error)))
        return false;
    schedule_stop(self->harvests);
    self->harvests = schedule_start(self->state.loop, fresh->searcher);
    self->state.generation = config_generation_ref(fresh);
    config_generation_unref(before);
    return true;
}

static void read_next(void *context)
{
    server *self = context;
    config *settings = self->reread(self->context, &self->fault);
    self->next = settings ? config_generation_read(settings, &self->fault) : NULL;
}

static void on_hangup(void *context);

static void on_read(void *context)
{
    server *self = context;
    g_autoptr(config_generation) fresh = g_steal_pointer(&self->next);
    g_autoptr(GError) error = g_steal_pointer(&self->fault);
    if (self->state.is_closing)
        return;
    bool has_worked = fresh && take_over(self, fresh, &error);
    self->state.traffic.reloads += has_worked;
    self->state.traffic.failed_reloads += !has_worked;
    if (has_worked)
        log_line("srugate has reloaded its config");
    else
        log_line("srugate has not reloaded, and goes on as it was: %s", error->message);

    bool is_asked_again = self->reload == READING_AND_ASKED_AGAIN;
    self->reload = RESTING;
    if (is_asked_again)
        on_hangup(self);
}

static void on_hangup(void *context)
{
    server *self = context;
    if (self->reload == RESTING)
        workers_submit(self->reader, read_next, on_read, self);
    self->reload = self->reload == RESTING ? READING : READING_AND_ASKED_AGAIN;
}

/* No two processes listen at one address on one machine, and a restart keeps the name. */
static char *name_node(const char *url)
{
    g_autofree char *boot = NULL;
    g_file_get_contents("/proc/sys/kernel/random/boot_id", &boot, NULL, NULL);
    return g_strjoin(" ", g_get_host_name(), url, boot ? g_strchomp(boot) : NULL, NULL);
}

static bool open_sources(server *self, GError **error)
{
    server_state *state = &self->state;
    const config *settings = state->generation->config;
    if (settings->redis.host && !(self->redis = redis_new(state->loop, &settings->redis, error)))
        return false;
    state->auth.table = expiring_table_new(state->loop, self->redis);
    state->auth.passwords = passwords_new(state->loop, state->auth.table);
    g_autofree char *node = name_node(state->url);
    state->generation->searcher =
        searcher_open_node(settings, state->loop, self->redis, node, error);
    return state->generation->searcher;
}

server *server_start(config *first, config_fn *reread, void *context, GError **error)
{
    g_autoptr(server) self = g_new(server, 1);
    *self = (server){.state = {.loop = loop_new(),
                               .traffic = traffic_new(),
                               .host_shape = g_regex_new(
                                   "^([\\w.-]{1,253}|\\[[[:xdigit:]:.]{2,45}\\])(:\\d{1,5})?\\z",
                                   G_REGEX_RAW, 0, NULL)},
                     .reread = reread,
                     .context = context};
    server_state *state = &self->state;
    self->trimmer = memory_trimmer_new(state->loop);
    self->reader = workers_new(state->loop, 1);
    state->upload_readers = workers_new(state->loop, 2);
    loop_on_hangup(state->loop, on_hangup, self);
    listen_address address = first->listen;
    state->generation = config_generation_read(first, error);
    int listener = state->generation && open_log(state->generation, error)
                       ? listener_open(&address, error)
                       : -1;
    if (listener < 0)
        return NULL;
    state->url = listen_address_url(&address, state->generation->certificate);
    if (!open_sources(self, error)) {
        close(listener);
        return NULL;
    }
    self->daemon = daemon_start(state, listener, error);
    return self->daemon ? g_steal_pointer(&self) : NULL;
}

static milliseconds longest_timeout(const config *settings)
{
    milliseconds longest = 0;
    for (guint i = 0; i < settings->everything.sources->len; i++)
        longest =
            MAX(longest, ((source_settings *)settings->everything.sources->pdata[i])->timeout);
    return longest;
}

static void give_up(void *loop)
{
    loop_stop(loop);
}

void server_run(server *server)
{
    server_state *state = &server->state;
    server->harvests = schedule_start(state->loop, state->generation->searcher);
    loop_run(state->loop);
    searcher_make_way(state->generation->searcher);
    daemon_close_doors(server->daemon);
    timer *patience = timer_new(state->loop, give_up, state->loop);
    timer_start(patience, longest_timeout(state->generation->config) + CLOSING_GRACE);
    loop_run(state->loop);
    timer_free(patience);
}

void server_free(server *server)
{
    server_state *state = &server->state;
    state->is_closing = true;
    g_clear_pointer(&server->daemon, daemon_stop);
    g_clear_pointer(&server->harvests, schedule_stop);
    memory_trimmer_free(server->trimmer);
    workers_free(server->reader);
    workers_free(state->upload_readers);
    g_clear_pointer(&state->generation, config_generation_unref);
    /* Admissions that are still out end with these answers. */
    if (server->redis)
        redis_close(server->redis);
    g_clear_pointer(&state->auth.passwords, passwords_free);
    g_clear_pointer(&state->auth.table, expiring_table_free);
    g_clear_pointer(&server->redis, redis_free);
    traffic_clear(&state->traffic);
    g_regex_unref(state->host_shape);
    g_free(state->url);
    loop_free(state->loop);
    g_free(server);
}

const char *server_url(const server *server)
{
    return server->state.url;
}
