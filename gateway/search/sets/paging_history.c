#include "gateway/search/sets/paging_history.h"

/* This many queries take about 20 MiB. */
enum { MOST_QUERIES = 100000, DIGEST_SIZE = 33 };

typedef struct {
    char client_query[DIGEST_SIZE];
    char fingerprint[DIGEST_SIZE];
    guint64 set_number;
    milliseconds expires;
    milliseconds mixed_until; /* until then, somebody may be reading an earlier list */
    GList link;
} last_page;

struct paging_history {
    GHashTable *pages; /* by client_query */
    GQueue by_age;     /* the oldest first */
};

paging_history *paging_history_new(void)
{
    paging_history *self = g_new(paging_history, 1);
    *self = (paging_history){.pages = g_hash_table_new_full(g_str_hash, g_str_equal, NULL, g_free)};
    return self;
}

void paging_history_free(paging_history *history)
{
    g_hash_table_unref(history->pages);
    g_free(history);
}

static void forget_old(paging_history *self, milliseconds now)
{
    for (last_page *oldest; (oldest = g_queue_peek_head(&self->by_age)) &&
                            (oldest->expires < now || self->by_age.length >= MOST_QUERIES);) {
        g_queue_unlink(&self->by_age, &oldest->link);
        g_hash_table_remove(self->pages, oldest->client_query);
    }
}

static last_page *add_query(paging_history *self, const char *client_query)
{
    last_page *added = g_new0(last_page, 1);
    g_strlcpy(added->client_query, client_query, sizeof added->client_query);
    added->link.data = added;
    g_hash_table_insert(self->pages, added->client_query, added);
    return added;
}

bool paging_history_note(paging_history *history, const served_page *served)
{
    forget_old(history, served->now);
    last_page *last = g_hash_table_lookup(history->pages, served->client_query);
    if (!last && !served->has_other_pages)
        return false;
    if (last)
        g_queue_unlink(&history->by_age, &last->link);
    else
        last = add_query(history, served->client_query);

    if (last->set_number != served->set_number &&
        !g_str_equal(last->fingerprint, served->fingerprint))
        last->mixed_until = last->expires;
    last->set_number = served->set_number;
    g_strlcpy(last->fingerprint, served->fingerprint, sizeof last->fingerprint);
    last->expires = served->now + served->lifetime;
    g_queue_push_tail_link(&history->by_age, &last->link);
    return served->now < last->mixed_until;
}
