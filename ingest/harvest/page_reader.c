#include "ingest/harvest/page_reader.h"

#include "base/error.h"
#include "base/io/log.h"

enum { MOST_RESTARTS = 3, MOST_EMPTY_PAGES = 1000, MOST_WAITING_BYTES = 32 * 1024 * 1024 };

struct page_reader {
    GThread *thread;
    GMutex mutex; /* It guards the fields up to `error`. */
    GCond changed;
    GQueue waiting;
    size_t waiting_bytes;
    bool is_stopped;
    bool has_ended;
    GError *error;

    /* Only the reading thread uses the remaining fields. */
    const harvest_request *request;
    origin *origin;
    size_t part;
    gint64 since;
    char *token;
    GHashTable *digests; /* Those of the pages since the list began. */
    size_t pages;
    size_t empty_pages; /* How many have come in a row. */
    size_t restarts;
    bool keeps_token;   /* The repository sends the same token for every page. */
    bool changes_token; /* It has been seen not to. */
};

/* ---- Following the lists ---- */

/* NULL stands for the start of the list. */
static void set_token(page_reader *self, const char *token)
{
    g_free(self->token);
    self->token = g_strdup(token);
    if (!token)
        g_hash_table_remove_all(self->digests);
}

/* Fails if the list goes round in a circle. Tokens cannot show that: a token may stay the same
 * while the list moves on, or change while it does not. So the pages are compared. */
static bool check_progress(page_reader *self, const harvest_page *page, GError **error)
{
    g_autoptr(GChecksum) sum = g_checksum_new(G_CHECKSUM_MD5);
    for (guint i = 0; i < page->records->len; i++) {
        const harvested_record *each = &g_array_index(page->records, harvested_record, i);
        const char *line =
            arena_printf(page->arena, "%s %s\n", each->identifier ? each->identifier : "",
                         each->datestamp ? each->datestamp : "");
        g_checksum_update(sum, (const guchar *)line, -1);
    }
    self->empty_pages = page->records->len > 0 ? 0 : self->empty_pages + 1;
    bool is_new =
        !page->token ||
        g_hash_table_add(self->digests, g_strdup(page->records->len > 0 ? g_checksum_get_string(sum)
                                                                        : page->token));
    return (is_new && self->empty_pages < MOST_EMPTY_PAGES) ||
           error_fail(
               error,
               "its resumption token gives the same page again, so the list would never end");
}

/* A repository whose token never changes moves on with each request. If a reply was lost, asking
 * again would skip a page, so the list must be begun again. Only a second token shows whether the
 * repository is of that kind. Until then it is taken to be. */
static bool check_for_gap(page_reader *self, harvest_page *page, GError **error)
{
    if (self->token && page->token) {
        self->keeps_token |= g_str_equal(self->token, page->token);
        self->changes_token = !self->keeps_token;
    }
    page->is_unplaced = !self->changes_token;
    if (!self->token || self->changes_token || (!page->was_retried && self->pages > 0))
        return true;
    page->is_expired = true;
    return error_fail(error, "its token does not say where to go on");
}

/* A token that an earlier harvest has left may have expired, and not every repository says so with
 * badResumptionToken. So any failure of the first page counts as that. */
static bool may_restart(page_reader *self, const harvest_page *page)
{
    return self->token && (page->is_expired || self->pages == 0) && !*self->request->cancelled &&
           self->restarts++ < MOST_RESTARTS;
}

static harvest_page *read_page(page_reader *self, GError **error)
{
    for (;;) {
        g_autoptr(GError) fault = NULL;
        g_autoptr(harvest_page) page = harvest_page_new();
        page->is_first = !self->token;
        harvest_position at = {self->part, self->since, self->token};
        if (self->origin->read(self->origin, &at, page, &fault) &&
            check_for_gap(self, page, &fault))
            return check_progress(self, page, error) ? g_steal_pointer(&page) : NULL;
        if (!may_restart(self, page)) {
            g_propagate_error(error, g_steal_pointer(&fault));
            return NULL;
        }
        log_line("%s: page %zu: %s; the list is read again from its start",
                 self->request->settings->label, self->pages + 1, fault->message);
        set_token(self, NULL);
    }
}

/* ---- Handing the pages over ---- */

static bool is_full(const page_reader *self)
{
    return self->waiting_bytes >= MOST_WAITING_BYTES;
}

static void add_page(page_reader *self, harvest_page *page)
{
    size_t bytes = harvest_page_memory(page);
    g_mutex_lock(&self->mutex);
    g_queue_push_tail(&self->waiting, page);
    self->waiting_bytes += bytes;
    g_cond_signal(&self->changed);
    g_mutex_unlock(&self->mutex);
}

/* Returns false if no more pages are wanted. */
static bool wait_for_room(page_reader *self)
{
    G_GNUC_UNUSED g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&self->mutex);
    while (is_full(self) && !self->is_stopped)
        g_cond_wait(&self->changed, &self->mutex);
    return !self->is_stopped;
}

static void *read_all(void *context)
{
    page_reader *self = context;
    GError *error = NULL;
    harvest_page *page;
    while (self->part < self->origin->parts && wait_for_room(self) &&
           (page = read_page(self, &error))) {
        self->pages++;
        self->part += !page->token;
        set_token(self, page->token);
        add_page(self, page);
    }
    g_mutex_lock(&self->mutex);
    self->has_ended = true;
    self->error = error;
    g_cond_signal(&self->changed);
    g_mutex_unlock(&self->mutex);
    return NULL;
}

page_reader *page_reader_new(const harvest_request *request, origin *origin, harvest_position from)
{
    page_reader *self = g_new(page_reader, 1);
    *self = (page_reader){.request = request,
                          .origin = origin,
                          .part = from.part,
                          .since = from.since,
                          .token = g_strdup(from.token),
                          .changes_token = from.token != NULL,
                          .digests = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL)};
    g_mutex_init(&self->mutex);
    g_cond_init(&self->changed);
    self->thread = g_thread_new("harvest", read_all, self);
    return self;
}

void page_reader_free(page_reader *reader)
{
    g_mutex_lock(&reader->mutex);
    reader->is_stopped = true;
    g_cond_signal(&reader->changed);
    g_mutex_unlock(&reader->mutex);
    g_thread_join(reader->thread);

    g_queue_clear_full(&reader->waiting, (GDestroyNotify)harvest_page_free);
    g_clear_error(&reader->error);
    g_hash_table_unref(reader->digests);
    g_free(reader->token);
    g_cond_clear(&reader->changed);
    g_mutex_clear(&reader->mutex);
    g_free(reader);
}

bool page_reader_wait(page_reader *reader, GTimeSpan longest, GError **error)
{
    G_GNUC_UNUSED g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&reader->mutex);
    while (!reader->has_ended && reader->waiting.length == 0)
        g_cond_wait(&reader->changed, &reader->mutex);
    gint64 end = g_get_monotonic_time() + longest;
    while (!reader->has_ended && !is_full(reader) && g_get_monotonic_time() < end)
        g_cond_wait_until(&reader->changed, &reader->mutex, end);
    if (reader->waiting.length == 0)
        g_propagate_error(error, g_steal_pointer(&reader->error));
    return reader->waiting.length > 0;
}

harvest_page *page_reader_take(page_reader *reader)
{
    G_GNUC_UNUSED g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&reader->mutex);
    harvest_page *page = g_queue_pop_head(&reader->waiting);
    reader->waiting_bytes -= page ? harvest_page_memory(page) : 0;
    g_cond_signal(&reader->changed);
    return page;
}
