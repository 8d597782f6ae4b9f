/* Whole sessions of a Z39.50 client, with a gateway that has one user and one target. */
#include "gateway/frontends/z3950/connection.h"
#include "tests/fuzz/fuzz.h"

/* In the input, the client's requests stand before this, and the target's replies after it. */
#define DIVIDER "<target>"

static void keep(void *context)
{
    (void)context;
}

static config *make_config(void)
{
    static user_settings user = {.name = "u", .hash = "$1$salt$0000000000000000000000"};
    config *settings = config_new();
    settings->limits.sort_records = settings->limits.page_size = settings->limits.z3950_sets = 3;
    settings->limits.client_requests = G_MAXINT;
    g_hash_table_insert(settings->access.users, (char *)user.name, &user);
    config_add_url(settings, "z3950://localhost/books", NULL)->sorts = ~0U;
    return settings;
}

void fuzz_z3950_server(const char *input, size_t length)
{
    static config *settings;
    static services shared;
    static quotas all_quotas;
    static request_counts counts;
    if (!settings) {
        settings = make_config();
        shared = (services){.loop = loop_new(), .usage = usage_counts_new()};
        shared.auth = auth_new(shared.loop, NULL);
        all_quotas = quotas_new(1000);
        counts = request_counts_new();
    }
    const char *divider = memmem(input, length, DIVIDER, strlen(DIVIDER));
    const char *replies = divider ? divider + strlen(DIVIDER) : input + length;
    fuzz_set_client_requests(input, divider ? (size_t)(divider - input) : length);
    fuzz_set_target_replies(replies, input + length - replies);

    g_autoptr(searcher) sources = searcher_open(settings, shared.loop, NULL);
    shared.searcher = sources;
    z_connections all = {
        {settings, &shared, NULL, -1, keep, keep, NULL}, &all_quotas, .counts = &counts};
    z_connection_begin(&all, -1, (ip_address){0});
    loop_run(shared.loop);
    g_assert_cmpuint(all.open.length, ==, 0);
    g_assert_cmpuint(all_quotas.buffers.total + all_quotas.searches.total, ==, 0);
}
