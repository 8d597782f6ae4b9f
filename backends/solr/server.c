#include "backends/solr/server.h"

#include "backends/solr/replies.h"
#include "backends/solr/requests.h"
#include "base/error.h"
#include "cql/solr/query.h"

enum { SURVEY_LIFE = 10 * 60 * 1000, MOST_RESULTS = 20000 };

/* The message does not repeat the address, which may hold a password. */
source *solr_server_open(const source_settings *settings, loop *loop, GError **error)
{
    if (!http_source_is_address(settings->url) || strchr(settings->url, '?')) {
        error_set(error, "the address is wrong; write solr+https://host/solr/NAME, with the name "
                         "of a core or collection and without parameters");
        return NULL;
    }
    solr_server *self = g_new(solr_server, 1);
    *self = (solr_server){http_source_new(settings, loop), loop,
                          .results = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL)};
    return &self->http.source;
}

void solr_server_close(source *source)
{
    solr_server *self = (solr_server *)source;
    g_clear_pointer(&self->layout, solr_layout_unref);
    g_hash_table_unref(self->results);
    http_source_close(source);
}

/* An index that is empty, perhaps because it is being rebuilt, shows none of its dynamic fields. */
static bool needs_survey(const solr_server *self)
{
    return !self->layout || loop_now(self->loop) - self->surveyed >= SURVEY_LIFE ||
           self->layout->survey->documents == 0;
}

static void lay_out(solr_server *self, const solr_survey *survey)
{
    self->laid_out_for = self->http.source.settings;
    solr_layout *layout = solr_layout_new(solr_settings_of(self->laid_out_for), survey);
    g_clear_pointer(&self->layout, solr_layout_unref);
    self->layout = layout;
}

const solr_layout *solr_server_layout(solr_server *server)
{
    if (needs_survey(server))
        return NULL;
    if (server->laid_out_for != server->http.source.settings)
        lay_out(server, server->layout->survey);
    return server->layout;
}

char *solr_server_clue(const solr_server *server)
{
    const solr_survey *survey = server->layout->survey;
    GString *clue = g_string_new(" ");
    for (guint i = 0; i < survey->names->len; i++)
        g_string_append_printf(clue, "%s ", (const char *)survey->names->pdata[i]);
    return g_string_free(clue, survey->documents == 0);
}

/* ---- Translating ---- */

typedef struct {
    const solr_server *server;
    const solr_layout *layout;
} known_facts;

static char *digest_of(const char *control)
{
    return g_compute_checksum_for_string(G_CHECKSUM_SHA256, control, -1);
}

static solr_type type_of(const void *context, const char *field)
{
    return solr_layout_type(((const known_facts *)context)->layout, field);
}

static solr_control_result result_of(const void *context, const char *control)
{
    const solr_server *self = ((const known_facts *)context)->server;
    g_autofree char *digest = digest_of(control);
    return GPOINTER_TO_INT(g_hash_table_lookup(self->results, digest));
}

void solr_server_note_results(solr_server *server, const GPtrArray *controls,
                              const solr_control_result *results)
{
    if (g_hash_table_size(server->results) > MOST_RESULTS)
        g_hash_table_remove_all(server->results);
    for (guint i = 0; i < controls->len; i++)
        g_hash_table_insert(server->results, digest_of(controls->pdata[i]),
                            GINT_TO_POINTER(results[i]));
}

/* Whether a field takes a relation or a mask depends on its type. */
char *solr_translate_unsurveyed(const source_settings *settings, const cql_query *query,
                                diag **problem)
{
    const solr_map *map = &solr_settings_of(settings)->map;
    solr_target target = {settings->indexes, map->key ? map->key : "id", .facets = map->facets};
    g_autoptr(diag) refusal = NULL;
    char *text = settings->indexes ? cql_to_solr(query, &target, NULL, &refusal) : NULL;
    if (refusal && refusal->code != DIAG_RELATION_AND_INDEX && refusal->code != DIAG_MASKING)
        *problem = g_steal_pointer(&refusal);
    return text;
}

char *solr_server_translate(const solr_server *server, const solr_layout *layout,
                            const cql_query *query, GPtrArray *controls, diag **problem)
{
    solr_target target = {layout->indexes,
                          layout->map.key,
                          layout->map.facets,
                          type_of,
                          result_of,
                          &(known_facts){server, layout},
                          layout->map.marc != NULL};
    return cql_to_solr(query, &target, controls, problem);
}

/* ---- The survey ---- */

typedef struct {
    cursor *cursor;
    void *context;
    source_request **request;
    solr_survey_fn *done;
    diag *problem;
    solr_schema *schema;
    json_t *sample;   /* The "response" with a few documents. */
    GPtrArray *cores; /* Those that have yet to say which fields they use. */
    solr_survey *survey;
} survey_job;

static void free_job(void *job)
{
    survey_job *self = job;
    diag_free(self->problem);
    g_clear_pointer(&self->schema, solr_schema_free);
    json_decref(self->sample);
    g_clear_pointer(&self->cores, g_ptr_array_unref);
    g_clear_pointer(&self->survey, solr_survey_unref);
    g_free(self);
}

/* A handler's invariants override a request's parameters. */
static bool check_parser(const json_t *reply, diag **problem)
{
    const json_t *used = json_object_get(json_object_get(reply, "responseHeader"), "params");
    const char *parser = json_string_value(json_object_get(used, "defType"));
    return !parser || g_str_equal(parser, "lucene") ||
           diag_fail(problem, DIAG_SYSTEM, NULL,
                     "Solr's handler insists on its own query parser; name another with handler:");
}

/* Many sites let strangers search and do nothing else, so the schema and the list of fields may be
 * refused. But they are not given up for a failure that may pass. */
static json_t *read_unless_refused(survey_job *self, const http_reply *http)
{
    json_t *reply = solr_reply_read(http, &(unsigned){0}, &self->problem);
    if (!http->failure && http->status < HTTP_TOO_MANY_REQUESTS)
        g_clear_pointer(&self->problem, diag_free);
    return reply;
}

static void read_schema(void *job, const http_reply *http)
{
    survey_job *self = job;
    json_auto_t *reply = read_unless_refused(self, http);
    self->schema = solr_schema_read(reply);
}

static void read_sample(void *job, const http_reply *http)
{
    survey_job *self = job;
    json_auto_t *reply = solr_reply_read(http, &(unsigned){0}, &self->problem);
    const json_t *response = reply ? solr_response_of(reply, &self->problem) : NULL;
    if (!response || !check_parser(reply, &self->problem)) {
        if (diag_is_about_query(self->problem))
            self->problem->code = DIAG_SYSTEM; /* It is about the config's filter. */
    } else if (self->schema) {
        self->sample = json_incref((json_t *)response);
        self->cores = solr_cores_of(reply);
    } else {
        self->survey = solr_survey_new(NULL, response);
    }
}

static void read_luke(void *job, const http_reply *http)
{
    survey_job *self = job;
    json_auto_t *reply = read_unless_refused(self, http);
    if (self->problem || (solr_schema_add_used(self->schema, reply) && self->cores->len > 0))
        return;
    self->survey = solr_survey_new(g_steal_pointer(&self->schema), self->sample);
    g_clear_pointer(&self->sample, json_decref);
}

/* The new request gets a copy of the job, which takes over what has been read. */
static void send_next(survey_job *job, http_client_request request, const reply_steps *steps)
{
    survey_job *next = g_memdup2(job, sizeof *job);
    *job = (survey_job){0};
    *next->request = source_request_send(next->cursor, next->context, 0, request, steps, next);
}

static void end_survey(survey_job *self)
{
    solr_server *server = (solr_server *)self->cursor->source;
    if (self->survey) {
        if (needs_survey(server))
            g_hash_table_remove_all(server->results);
        lay_out(server, self->survey);
        server->surveyed = loop_now(server->loop);
    }
    self->done(self->cursor, g_steal_pointer(&self->problem));
}

static void on_read(void *job)
{
    static const reply_steps of_sample = {read_sample, on_read, free_job};
    static const reply_steps of_luke = {read_luke, on_read, free_job};
    survey_job *self = job;
    const source_settings *settings = self->cursor->source->settings;
    g_autoptr(arena) scratch = arena_new();
    if (self->problem || self->survey) {
        end_survey(self);
    } else if (!self->sample) {
        send_next(self, solr_sample_request(scratch, settings), &of_sample);
    } else {
        g_autofree char *core =
            self->cores->len > 0 ? g_ptr_array_steal_index(self->cores, 0) : NULL;
        send_next(self, solr_luke_request(scratch, settings, core), &of_luke);
    }
}

void solr_server_survey(cursor *cursor, void *context, source_request **request,
                        solr_survey_fn *done)
{
    static const reply_steps steps = {read_schema, on_read, free_job};
    g_autoptr(arena) scratch = arena_new();
    send_next(&(survey_job){cursor, context, request, .done = done},
              solr_schema_request(scratch, cursor->source->settings), &steps);
}
