#include "gateway/search/list/replica.h"

#include "gateway/search/list/journal_entry.h"

struct replica {
    journal *journal;
    GBytes *offered; /* this node's entry, until the journal has answered; or NULL */
    GQueue missed;   /* of GBytes: other nodes' entries that have not been restored yet */
    bool may_be_behind;
    loop_fn *synced;
    void *context;
};

replica *replica_new(journal *journal, loop_fn *synced, void *context)
{
    replica *self = g_new(replica, 1);
    *self = (replica){.journal = journal, .synced = synced, .context = context};
    return self;
}

void replica_free(replica *replica)
{
    g_queue_clear_full(&replica->missed, (GDestroyNotify)g_bytes_unref);
    g_clear_pointer(&replica->offered, g_bytes_unref);
    g_free(replica);
}

void replica_encode_round(replica *replica, const GPtrArray *sources, bool with_records)
{
    replica->offered = journal_entry_write(sources, with_records);
}

static void on_journal_answer(void *context, const GPtrArray *missed)
{
    replica *self = context;
    g_clear_pointer(&self->offered, g_bytes_unref);
    for (guint i = 0; i < missed->len; i++)
        g_queue_push_tail(&self->missed, g_bytes_ref(missed->pdata[i]));
    self->may_be_behind = missed->len > 0;
    self->synced(self->context);
}

bool replica_sync(replica *replica)
{
    replica->may_be_behind = false;
    if (journal_offer(replica->journal, replica->offered, on_journal_answer, replica))
        return true;
    g_clear_pointer(&replica->offered, g_bytes_unref);
    return false;
}

bool replica_has_missed_round(const replica *replica)
{
    return replica->missed.head;
}

size_t replica_missed_size(const replica *replica)
{
    return g_bytes_get_size(replica->missed.head->data);
}

void replica_restore_round(replica *replica, const GPtrArray *sources)
{
    g_autoptr(GBytes) missed = g_queue_pop_head(&replica->missed);
    journal_entry_restore(missed, sources);
}

bool replica_may_be_behind(const replica *replica)
{
    return replica->may_be_behind;
}

size_t replica_memory(const replica *replica)
{
    return replica->offered ? g_bytes_get_size(replica->offered) : 0;
}
