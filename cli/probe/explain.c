#include "cli/probe/explain.h"

#include "backends/sru/replies.h"
#include "backends/sru/requests.h"

#include <string.h>

typedef struct {
    trials *trials;
    GString *indexes;
    GString *schemas;
    bool is_done;
} reader;

static void add_name(GString *list, const char *prefix, const char *name)
{
    if (name && *name && !strpbrk(name, " \t\n"))
        g_string_append_printf(list, "%s%s%s%s", list->len ? " " : "", prefix ? prefix : "",
                               prefix ? "." : "", name);
}

static void read_names(reader *self, xmlNode *element)
{
    arena *arena = self->trials->arena;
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
    reader *self = context;
    g_auto(remote_reply) reply =
        remote_reply_read(http, sru_settings_of(self->trials->settings)->reply_charset, "explain");
    if (reply.document)
        read_names(self, xmlDocGetRootElement(reply.document));
    self->is_done = true;
    loop_stop(self->trials->loop);
}

explanation explanation_of(trials *trials)
{
    const source_settings *settings = trials->settings;
    http_options options = {1, settings->max_record, settings->ca_file, settings->user,
                            settings->password};
    http_client *client = http_client_new(trials->loop, &options, source_interrupt_after(settings));
    http_client_request request =
        remote_request(trials->arena, settings, sru_settings_of(settings)->version, "explain",
                       (const char *[]){NULL});
    atomic_bool is_waiting = false;
    request.is_waiting = &is_waiting;
    reader self = {trials, g_string_new(NULL), g_string_new(NULL), false};
    http_call *call = http_send(client, &request, on_reply, &self);
    trials_wait(trials, settings->timeout);
    http_end(call);
    http_client_free(client);
    return (explanation){arena_take(trials->arena, g_string_free(self.indexes, false)),
                         arena_take(trials->arena, g_string_free(self.schemas, false))};
}
