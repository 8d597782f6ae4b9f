#include "cli/probe/explain.h"

#include "backends/sru/replies.h"
#include "backends/sru/requests.h"

#include <string.h>

typedef struct {
    probe_session *session;
    GString *indexes;
    GString *schemas;
} explain_parser;

static void add_name(GString *list, const char *prefix, const char *name)
{
    if (name && *name && !strpbrk(name, " \t\n"))
        g_string_append_printf(list, "%s%s%s%s", list->len ? " " : "", prefix ? prefix : "",
                               prefix ? "." : "", name);
}

static void read_names(explain_parser *self, xmlNode *element)
{
    arena *arena = self->session->arena;
    if (xml_is_named(element, "name") && xml_is_named(element->parent, "map"))
        add_name(self->indexes, xml_property(arena, element, "set"),
                 g_strstrip(xml_content(arena, element)));
    if (xml_is_named(element, "schema"))
        add_name(self->schemas, NULL, xml_property(arena, element, "name"));
    for (xmlNode *child = xmlFirstElementChild(element); child;
         child = xmlNextElementSibling(child))
        read_names(self, child);
}

static void on_reply(void *context, const http_reply *http)
{
    explain_parser *self = context;
    g_auto(remote_reply) reply =
        remote_reply_read(http, sru_settings_of(self->session->settings)->reply_charset, "explain");
    if (reply.document)
        read_names(self, xmlDocGetRootElement(reply.document));
    loop_stop(self->session->loop);
}

explain_names explain_names_fetch(probe_session *session)
{
    const source_settings *settings = session->settings;
    http_options options = {1, settings->max_record, settings->ca_file, settings->user,
                            settings->password};
    http_client *client =
        http_client_new(session->loop, &options, source_interrupt_after(settings));
    http_client_request request =
        remote_request(session->arena, settings, sru_settings_of(settings)->version, "explain",
                       (const char *[]){NULL});
    atomic_bool is_waiting = false;
    request.is_waiting = &is_waiting;
    explain_parser self = {session, g_string_new(NULL), g_string_new(NULL)};
    http_call *call = http_send(client, &request, on_reply, &self);
    probe_session_wait(session, settings->timeout);
    http_end(call);
    http_client_free(client);
    return (explain_names){arena_take(session->arena, g_string_free(self.indexes, false)),
                           arena_take(session->arena, g_string_free(self.schemas, false))};
}
