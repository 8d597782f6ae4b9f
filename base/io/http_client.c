#include "base/io/http_client.h"

#include "base/io/fair_queue.h"

struct http_client {
    loop *loop;
    http_options options;
    CURLM *multi;
    timer *curl_timer;
    GHashTable *sockets; /* of watched_socket, by descriptor */
    fair_queue *queue;
    GQueue transfers;   /* of http_call; the newest is last */
    task *timeout_task; /* handles libcurl's timeout in a caller's turn; or NULL */
};

struct http_call {
    http_client *client;
    http_transfer transfer;
    struct curl_slist *headers;
    fair_job queued;
    GList link; /* among the transfers, while its data is set */
    atomic_bool *is_waiting;
    tasks *tasks;
    const char *caller;
    http_reply_fn *done;
    void *context;
};

typedef struct {
    http_client *client;
    curl_socket_t fd;
    watch *readable;
    watch *writable;
    tasks *tasks; /* NULL while no call uses it */
    char *caller;
    task *task; /* serves the socket in the caller's turn; or NULL */
} watched_socket;

/* The timeout is handled in the turn of the newest transfer's caller, so it must be queued anew
 * whenever a transfer starts or stops. */
static void requeue_timeout(http_client *self)
{
    if (self->timeout_task)
        timer_start(self->curl_timer, 0);
    g_clear_pointer(&self->timeout_task, task_cancel);
}

static void start_call(void *owner)
{
    http_call *call = owner;
    *call->is_waiting = false;
    call->link.data = call;
    g_queue_push_tail_link(&call->client->transfers, &call->link);
    requeue_timeout(call->client);
    curl_multi_add_handle(call->client->multi, call->transfer.handle);
}

static void stop_transfer(http_call *call)
{
    if (!g_steal_pointer(&call->link.data))
        return;
    g_queue_unlink(&call->client->transfers, &call->link);
    curl_multi_remove_handle(call->client->multi, call->transfer.handle);
    requeue_timeout(call->client);
}

static void interrupt_call(void *owner)
{
    http_call *call = owner;
    stop_transfer(call);
    g_string_free(http_take_body(call), true);
    call->transfer.on_size(call->context, 0);
    *call->is_waiting = true;
    fair_queue_put_back(call->client->queue, &call->queued);
}

void http_client_allow(http_client *client, size_t calls)
{
    curl_multi_setopt(client->multi, CURLMOPT_MAXCONNECTS, (long)MAX(calls, 1));
    fair_queue_resize(client->queue, calls);
}

size_t http_client_running(const http_client *client)
{
    return client->transfers.length;
}

size_t http_client_waiting(const http_client *client)
{
    return fair_queue_waiting(client->queue);
}

void http_end(http_call *call)
{
    bool is_answered = !call->queued.can_restart;
    stop_transfer(call);
    (is_answered ? fair_queue_finish : fair_queue_abandon)(call->client->queue, &call->queued);
    http_transfer_clear(&call->transfer);
    curl_slist_free_all(call->headers);
    g_free(call);
}

GString *http_take_body(http_call *call)
{
    GString *body = call->transfer.body;
    call->transfer.body = g_string_new(NULL);
    return body;
}

static void finish(http_call *call, CURLcode result)
{
    http_reply reply = http_transfer_reply(&call->transfer, result);
    stop_transfer(call);
    call->queued.can_restart = false;
    call->done(call->context, &reply);
}

static void run_curl(http_client *self, curl_socket_t fd, int events)
{
    curl_multi_socket_action(self->multi, fd, events, &(int){0});
    for (const CURLMsg *message; (message = curl_multi_info_read(self->multi, &(int){0}));) {
        void *call = NULL;
        curl_easy_getinfo(message->easy_handle, CURLINFO_PRIVATE, &call);
        finish(call, message->data.result);
    }
}

static void handle_timeout(void *context)
{
    http_client *self = context;
    self->timeout_task = NULL;
    run_curl(self, CURL_SOCKET_TIMEOUT, 0);
}

/* libcurl also uses its timer to go on reading a long reply, so this too waits for a turn. */
static void on_curl_timer(void *context)
{
    http_client *self = context;
    const http_call *newest = g_queue_peek_tail(&self->transfers);
    if (!newest || !newest->tasks)
        handle_timeout(self);
    else if (!self->timeout_task)
        self->timeout_task = task_start(
            newest->tasks, &(task_spec){newest->caller, .done = handle_timeout, .context = self});
}

static void handle_socket(void *context)
{
    watched_socket *socket = context;
    socket->task = NULL;
    run_curl(socket->client, socket->fd, 0);
}

/* Many sockets may be ready at once, each with much to read, so each waits for its caller's
 * turn. */
static void on_ready(void *context)
{
    watched_socket *socket = context;
    if (!socket->tasks)
        handle_socket(socket);
    else if (!socket->task)
        socket->task = task_start(
            socket->tasks, &(task_spec){socket->caller, .done = handle_socket, .context = socket});
}

static int set_curl_timer(CURLM *multi, long delay, void *context)
{
    (void)multi;
    const http_client *self = context;
    if (delay < 0)
        timer_stop(self->curl_timer);
    else
        timer_start(self->curl_timer, delay);
    return 0;
}

static void free_socket(void *data)
{
    watched_socket *socket = data;
    g_clear_pointer(&socket->readable, watch_free);
    g_clear_pointer(&socket->writable, watch_free);
    g_clear_pointer(&socket->task, task_cancel);
    g_free(socket->caller);
    g_free(socket);
}

static int watch_socket(CURL *transfer, curl_socket_t fd, int what, void *context, void *unused)
{
    (void)unused;
    http_client *self = context;
    g_hash_table_remove(self->sockets, GINT_TO_POINTER(fd));
    if (what == CURL_POLL_REMOVE)
        return 0;
    const http_call *call = NULL;
    curl_easy_getinfo(transfer, CURLINFO_PRIVATE, &call);
    watched_socket *socket = g_new(watched_socket, 1);
    *socket = (watched_socket){
        self,
        fd,
        what & CURL_POLL_IN ? watch_new(self->loop, fd, WATCH_READ, on_ready, socket) : NULL,
        what & CURL_POLL_OUT ? watch_new(self->loop, fd, WATCH_WRITE, on_ready, socket) : NULL,
        .tasks = call ? call->tasks : NULL,
        .caller = call ? g_strdup(call->caller) : NULL};
    g_hash_table_insert(self->sockets, GINT_TO_POINTER(fd), socket);
    return 0;
}

http_call *http_send(http_client *client, const http_client_request *request, http_reply_fn *done,
                     void *context)
{
    http_call *call = g_new(http_call, 1);
    *call = (http_call){.client = client,
                        /* Old servers do not answer "Expect: 100-continue". */
                        .headers = curl_slist_append(NULL, "Expect:"),
                        .queued = {call, request->deadline, .can_restart = true},
                        .is_waiting = request->is_waiting,
                        .tasks = request->tasks,
                        .caller = request->caller,
                        .done = done,
                        .context = context};
    for (const char *const *line = request->headers; line && *line; line++)
        call->headers = curl_slist_append(call->headers, *line);
    http_transfer_init(&call->transfer, &client->options);
    call->transfer.on_size = request->on_size;
    call->transfer.context = context;
    curl_easy_setopt(call->transfer.handle, CURLOPT_URL, request->url);
    curl_easy_setopt(call->transfer.handle, CURLOPT_HTTPHEADER, call->headers);
    curl_easy_setopt(call->transfer.handle, CURLOPT_PRIVATE, call);
    if (request->body)
        curl_easy_setopt(call->transfer.handle, CURLOPT_COPYPOSTFIELDS, request->body);

    *call->is_waiting = true;
    fair_queue_add(client->queue, &call->queued, request->caller);
    return call;
}

http_client *http_client_new(loop *loop, const http_options *options, milliseconds interrupt_after)
{
    http_client *self = g_new(http_client, 1);
    *self = (http_client){.loop = loop,
                          .options = *options,
                          .multi = curl_multi_init(),
                          .queue = fair_queue_new(
                              loop, options->connections,
                              (fair_queue_options){start_call, interrupt_call, interrupt_after, 0}),
                          .curl_timer = timer_new(loop, on_curl_timer, self),
                          .sockets = g_hash_table_new_full(NULL, NULL, NULL, free_socket)};
    curl_multi_setopt(self->multi, CURLMOPT_MAXCONNECTS, (long)options->connections);
    curl_multi_setopt(self->multi, CURLMOPT_SOCKETFUNCTION, watch_socket);
    curl_multi_setopt(self->multi, CURLMOPT_SOCKETDATA, self);
    curl_multi_setopt(self->multi, CURLMOPT_TIMERFUNCTION, set_curl_timer);
    curl_multi_setopt(self->multi, CURLMOPT_TIMERDATA, self);
    return self;
}

void http_client_free(http_client *client)
{
    curl_multi_cleanup(client->multi);
    g_hash_table_unref(client->sockets);
    timer_free(client->curl_timer);
    fair_queue_free(client->queue);
    g_free(client);
}
