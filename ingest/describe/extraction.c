#include "ingest/describe/extraction.h"

#include "base/error.h"
#include "base/text/text.h"
#include "ingest/describe/extractor_messages.h"
#include "ingest/describe/robots_tag.h"
#include "records/dc/qualified_writer.h"

#include <errno.h>
#include <poll.h>
#include <signal.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

enum { LONGEST_REPORT = 1 << 20, CANCEL_CHECK_MS = 100 };

struct extraction_process {
    GPid child; /* 0 if none is running */
    int socket;
    milliseconds deadline; /* for the present document */
    const atomic_bool *cancelled;
    bool is_late;
};

/* ---- The child ---- */

static bool start_child(extraction_process *self, GError **error)
{
    const char *words[] = {"/proc/self/exe", EXTRACTION_COMMAND, NULL};
    g_autofree char *libraries = g_strconcat("LD_LIBRARY_PATH=", g_getenv("LD_LIBRARY_PATH"), NULL);
    int ends[2];
    if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) != 0)
        return error_fail(error, "no process can be started to read it: %s", g_strerror(errno));
    bool is_running = g_spawn_async_with_pipes_and_fds(
        NULL, words, (const char *[]){libraries, NULL},
        G_SPAWN_DO_NOT_REAP_CHILD | G_SPAWN_STDOUT_TO_DEV_NULL | G_SPAWN_STDERR_TO_DEV_NULL, NULL,
        NULL, ends[1], -1, -1, NULL, NULL, 0, &self->child, NULL, NULL, NULL, error);
    close(ends[1]);
    self->socket = ends[0];
    if (!is_running)
        close(ends[0]);
    return is_running;
}

static void end_child(extraction_process *self)
{
    if (!self->child)
        return;
    close(self->socket);
    kill(self->child, SIGKILL);
    while (waitpid(self->child, NULL, 0) < 0 && errno == EINTR)
        continue;
    self->child = 0;
}

extraction_process *extraction_process_new(void)
{
    return g_new0(extraction_process, 1);
}

void extraction_process_free(extraction_process *process)
{
    end_child(process);
    g_free(process);
}

/* ---- Talking to it ---- */

static milliseconds now(void)
{
    return g_get_monotonic_time() / G_TIME_SPAN_MILLISECOND;
}

/* Sends for POLLOUT, and receives for POLLIN. Fails if the child has gone or the time is up. */
static bool transfer(extraction_process *self, short direction, const void *bytes, size_t length)
{
    for (char *at = (char *)bytes; length > 0;) {
        ssize_t count = direction == POLLOUT
                            ? send(self->socket, at, length, MSG_DONTWAIT | MSG_NOSIGNAL)
                            : recv(self->socket, at, length, MSG_DONTWAIT);
        if (count > 0) {
            at += count;
            length -= count;
            continue;
        }
        if (count == 0 || (errno != EAGAIN && errno != EINTR))
            return false;
        milliseconds left = self->deadline - now();
        self->is_late = left <= 0 || (self->cancelled && *self->cancelled);
        if (self->is_late)
            return false;
        poll(&(struct pollfd){self->socket, direction, 0}, 1, (int)MIN(left, CANCEL_CHECK_MS));
    }
    return true;
}

static bool send_request(extraction_process *self, const extraction_request *request)
{
    extractor_request order = {.charset_length = request->charset ? strlen(request->charset) : 0,
                               .about_length = request->about ? strlen(request->about) : 0,
                               .length = g_bytes_get_size(request->bytes),
                               .wants_content = request->wants_content,
                               .is_stylesheet = request->is_stylesheet};
    return transfer(self, POLLOUT, &order, sizeof order) &&
           transfer(self, POLLOUT, request->charset, order.charset_length) &&
           transfer(self, POLLOUT, request->about, order.about_length) &&
           transfer(self, POLLOUT, g_bytes_get_data(request->bytes, NULL), order.length);
}

/* The result is followed by a NUL. */
static char *receive_part(extraction_process *self, arena *arena, size_t length, size_t longest)
{
    char *part = length <= longest ? arena_reserve(arena, length + 1) : NULL;
    if (part)
        part[length] = '\0';
    return part && transfer(self, POLLIN, part, length) ? part : NULL;
}

/* ---- What it has found ---- */

static const char **split_addresses(arena *arena, const char *all, size_t length)
{
    size_t count = 0;
    for (const char *each = all; each < all + length; each += strlen(each) + 1)
        count++;
    const char **list = arena_array(arena, const char *, count + 1);
    for (size_t i = 0; i < count; all += strlen(all) + 1)
        list[i++] = all;
    return list;
}

static const char *string_in(arena *arena, const json_t *report, const char *name)
{
    return text_repair(arena, json_string_value(json_object_get(report, name)), NULL);
}

static bool flag_in(const json_t *report, const char *name)
{
    return json_is_true(json_object_get(report, name));
}

static bool receive_content(extraction_process *self, arena *arena, const extractor_reply *reply,
                            const json_t *report, document_content *content)
{
    const char *text = receive_part(self, arena, reply->text_length, EXTRACTION_LONGEST_TEXT);
    const char *links =
        text ? receive_part(self, arena, reply->links_length, EXTRACTOR_LONGEST_LIST) : NULL;
    const char *requisites =
        links ? receive_part(self, arena, reply->requisites_length, EXTRACTOR_LONGEST_LIST) : NULL;
    if (!requisites || !text_is_utf8(text, reply->text_length))
        return false;
    *content = (document_content){
        .text = text,
        .is_text_cut = flag_in(report, "is_text_cut"),
        .base = string_in(arena, report, "base"),
        .canonical = string_in(arena, report, "canonical"),
        .links = split_addresses(arena, links, reply->links_length),
        .requisites = split_addresses(arena, requisites, reply->requisites_length),
        .are_links_cut = flag_in(report, "are_links_cut"),
        .robots = json_integer_value(json_object_get(report, "robots")) & ROBOTS_ALL_BITS};
    return true;
}

static void read_report(arena *arena, const json_t *report, extraction *found)
{
    const json_t *links = json_object_get(report, "links");
    found->dc = description_from_json(arena, json_object_get(report, "description"));
    found->guessed = json_integer_value(json_object_get(report, "guessed"));
    found->is_description = flag_in(report, "is_description");
    found->stated_checksum = string_in(arena, report, "stated_checksum");
    found->links = arena_array(arena, const char *, json_array_size(links) + 1);
    for (size_t i = 0; i < json_array_size(links); i++)
        found->links[i] = arena_strdup(arena, json_string_value(json_array_get(links, i)));
}

/* Gives NULL if the child has not answered in full. */
static json_t *ask_child(extraction_process *self, arena *arena, const extraction_request *request,
                         extractor_reply *reply, document_content *content)
{
    if (!send_request(self, request) || !transfer(self, POLLIN, reply, sizeof *reply))
        return NULL;
    const char *text = receive_part(self, arena, reply->report_length, LONGEST_REPORT);
    json_auto_t *report = text ? json_loads(text, 0, NULL) : NULL;
    bool has_content = request->wants_content || request->is_stylesheet;
    return report && (!has_content || receive_content(self, arena, reply, report, content))
               ? json_incref(report)
               : NULL;
}

static bool explain_failure(const extraction_process *self, const extraction_request *request,
                            const extractor_reply *reply, GError **error)
{
    if (self->is_late)
        return document_fail(error, DOCUMENT_TOO_COSTLY,
                             "reading it takes more than %g s (limits: document-time)",
                             request->time / 1000.0);
    if (reply->report_length > LONGEST_REPORT)
        return document_fail(error, DOCUMENT_TOO_COSTLY, "its metadata is longer than %d bytes",
                             LONGEST_REPORT);
    return error_fail(error, "it is damaged, or reading it takes more than %d MiB", EXTRACTION_MIB);
}

/* A child that has read other documents may have died of one of those, or between two. So a
 * document is blamed for a crash only if it was the child's first. */
bool extraction_process_run(extraction_process *process, arena *arena,
                            const extraction_request *request, extraction *found, GError **error)
{
    *found = (extraction){0};
    extractor_reply reply = {0};
    json_auto_t *report = NULL;
    while (!report) {
        bool is_first = !process->child;
        if (is_first && !start_child(process, error))
            return false;
        process->deadline = now() + request->time;
        process->cancelled = request->cancelled;
        process->is_late = false;
        report = ask_child(process, arena, request, &reply, &found->content);
        if (!report || reply.has_grown)
            end_child(process);
        if (!report && (is_first || process->is_late || reply.report_length > LONGEST_REPORT))
            return explain_failure(process, request, &reply, error);
    }
    const char *fault = json_string_value(json_object_get(report, "fault"));
    if (fault)
        return document_fail(error, json_integer_value(json_object_get(report, "code")), "%s",
                             fault);
    read_report(arena, report, found);
    return true;
}

bool extraction_run(arena *arena, const extraction_request *request, extraction *found,
                    GError **error)
{
    g_autoptr(extraction_process) process = extraction_process_new();
    return extraction_process_run(process, arena, request, found, error);
}
