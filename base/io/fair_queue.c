#include "base/io/fair_queue.h"

/* It exists while it has tickets. */
typedef struct fair_caller {
    char *name;
    size_t running;
    GQueue waiting;
    GQueue late;
    GList link; /* among those that wait, while its data is set */
} fair_caller;

struct fair_queue {
    loop *loop;
    fair_rules rules;
    size_t slots;
    GHashTable *callers; /* by name */
    GQueue turns;        /* the callers that wait; the one that was served longest ago is first */
    GQueue running;      /* the oldest ticket is first */
    size_t waiting;
    milliseconds usual; /* how long a slot is kept, on a moving average */
    timer *clock;
    const fair_ticket *stopping; /* it has been interrupted, and has yet to stop; or NULL */
};

/* It stands in for work that has been abandoned. */
typedef struct {
    fair_ticket ticket;
    fair_queue *queue;
    timer *end;
} held_slot;

static void free_held_slot(held_slot *held)
{
    timer_free(held->end);
    g_free(held);
}

static void free_caller(void *data)
{
    g_free(((fair_caller *)data)->name);
    g_free(data);
}

static fair_caller *caller_named(fair_queue *self, const char *name)
{
    fair_caller *found = g_hash_table_lookup(self->callers, name);
    if (!found) {
        found = g_new0(fair_caller, 1);
        found->name = g_strdup(name);
        g_hash_table_insert(self->callers, found->name, found);
    }
    return found;
}

static void leave_turns(fair_queue *self, fair_caller *caller)
{
    if (g_steal_pointer(&caller->link.data))
        g_queue_unlink(&self->turns, &caller->link);
}

static void join_turns(fair_queue *self, fair_caller *caller)
{
    if (caller->link.data)
        return;
    caller->link.data = caller;
    g_queue_push_tail_link(&self->turns, &caller->link);
}

static size_t count_waiting(const fair_caller *caller)
{
    return caller->waiting.length + caller->late.length;
}

static void take_out(fair_queue *self, fair_ticket *ticket)
{
    fair_caller *caller = ticket->caller;
    if (ticket->state == TICKET_RUNNING) {
        g_queue_unlink(&self->running, &ticket->link);
        caller->running--;
        self->stopping = self->stopping == ticket ? NULL : self->stopping;
        return;
    }
    g_queue_unlink(ticket->state == TICKET_LATE ? &caller->late : &caller->waiting, &ticket->link);
    self->waiting--;
    if (count_waiting(caller) == 0)
        leave_turns(self, caller);
}

/* If none has time enough, the one with the most may yet be lucky. */
static fair_ticket *next_of(const fair_queue *self, fair_caller *caller, milliseconds now)
{
    while (caller->waiting.head) {
        fair_ticket *first = caller->waiting.head->data;
        if (!first->deadline || first->deadline - now >= self->usual + self->usual / 2)
            return first;
        first->state = TICKET_LATE;
        g_queue_push_tail_link(&caller->late, g_queue_pop_head_link(&caller->waiting));
    }
    return caller->late.tail->data;
}

/* Lower goes first. */
static size_t priority_of(const fair_ticket *ticket)
{
    return 2 * ticket->caller->running + (ticket->state == TICKET_LATE);
}

static bool goes_before(const fair_ticket *a, const fair_ticket *b)
{
    if (priority_of(a) != priority_of(b))
        return priority_of(a) < priority_of(b);
    return a->state == TICKET_LATE && a->deadline > b->deadline;
}

/* NULL if nothing waits. */
static fair_ticket *choose_next(const fair_queue *self)
{
    fair_ticket *best = NULL;
    milliseconds now = loop_now(self->loop);
    for (GList *link = self->turns.head; link && !(best && priority_of(best) == 0);
         link = link->next) {
        fair_ticket *next = next_of(self, link->data, now);
        best = !best || goes_before(next, best) ? next : best;
    }
    return best;
}

static void start_ticket(fair_queue *self, fair_ticket *ticket)
{
    take_out(self, ticket);
    leave_turns(self, ticket->caller);
    if (count_waiting(ticket->caller) > 0)
        join_turns(self, ticket->caller);
    ticket->state = TICKET_RUNNING;
    ticket->since = loop_now(self->loop);
    ticket->caller->running++;
    g_queue_push_tail_link(&self->running, &ticket->link);
    self->rules.start(ticket->owner);
}

static void fill_slots(fair_queue *self)
{
    while (self->running.length < self->slots && self->waiting > 0)
        start_ticket(self, choose_next(self));
    if (self->waiting > 0 && self->rules.interrupt && !timer_is_running(self->clock))
        timer_start(self->clock, self->rules.patience);
}

/* The newest work of the caller that has the most, since least is lost with it; or NULL. */
static fair_ticket *choose_to_interrupt(const fair_queue *self)
{
    fair_ticket *chosen = NULL;
    for (GList *link = self->running.head; link; link = link->next) {
        fair_ticket *each = link->data;
        if (each->can_restart && (!chosen || each->caller->running >= chosen->caller->running))
            chosen = each;
    }
    return chosen;
}

static void help_waiting(void *context)
{
    fair_queue *self = context;
    fair_ticket *waiting = choose_next(self);
    if (!waiting)
        return;
    timer_start(self->clock, self->rules.patience / 4 + 1);
    if (self->stopping || loop_now(self->loop) - waiting->since < self->rules.patience)
        return;

    fair_ticket *running = choose_to_interrupt(self);
    if (running && running->caller->running >= waiting->caller->running + 2) {
        self->stopping = running;
        self->rules.interrupt(running->owner);
    } else if (waiting->caller->running == 0 &&
               self->running.length < self->slots + self->rules.spare_slots) {
        start_ticket(self, waiting);
    }
}

fair_queue *fair_queue_new(loop *loop, size_t slots, fair_rules rules)
{
    fair_queue *self = g_new(fair_queue, 1);
    *self =
        (fair_queue){.loop = loop,
                     .rules = rules,
                     .slots = slots,
                     .callers = g_hash_table_new_full(g_str_hash, g_str_equal, NULL, free_caller),
                     .clock = timer_new(loop, help_waiting, self)};
    return self;
}

void fair_queue_free(fair_queue *queue)
{
    while (queue->running.head)
        free_held_slot(g_queue_pop_head_link(&queue->running)->data);
    timer_free(queue->clock);
    g_hash_table_unref(queue->callers);
    g_free(queue);
}

void fair_queue_resize(fair_queue *queue, size_t slots)
{
    queue->slots = slots;
    fill_slots(queue);
}

static void begin_waiting(fair_queue *self, fair_ticket *ticket, bool is_first)
{
    ticket->state = TICKET_WAITING;
    ticket->since = loop_now(self->loop);
    ticket->link = (GList){.data = ticket};
    (is_first ? g_queue_push_head_link : g_queue_push_tail_link)(&ticket->caller->waiting,
                                                                 &ticket->link);
    self->waiting++;
    join_turns(self, ticket->caller);
    fill_slots(self);
}

void fair_queue_add(fair_queue *queue, fair_ticket *ticket, const char *caller)
{
    ticket->caller = caller_named(queue, caller ? caller : "");

    begin_waiting(queue, ticket, false);
}

void fair_queue_put_back(fair_queue *queue, fair_ticket *ticket)
{
    take_out(queue, ticket);

    begin_waiting(queue, ticket, true);
}

void fair_queue_remove(fair_queue *queue, fair_ticket *ticket)
{
    take_out(queue, ticket);
    if (ticket->caller->running + count_waiting(ticket->caller) == 0)
        g_hash_table_remove(queue->callers, ticket->caller->name);
    fill_slots(queue);
}

void fair_queue_finish(fair_queue *queue, fair_ticket *ticket)
{
    queue->usual += (loop_now(queue->loop) - ticket->since - queue->usual) / 4;
    fair_queue_remove(queue, ticket);
}

static void release_held_slot(void *context)
{
    held_slot *held = context;
    fair_queue_remove(held->queue, &held->ticket);
    free_held_slot(held);
}

void fair_queue_abandon(fair_queue *queue, fair_ticket *ticket)
{
    milliseconds left = ticket->since + queue->rules.patience - loop_now(queue->loop);
    if (ticket->state == TICKET_RUNNING && left > 0) {
        held_slot *held = g_new(held_slot, 1);
        *held = (held_slot){{.state = TICKET_RUNNING, .caller = ticket->caller, .link.data = held},
                            queue,
                            timer_new(queue->loop, release_held_slot, held)};
        ticket->caller->running++;
        g_queue_push_tail_link(&queue->running, &held->ticket.link);
        timer_start(held->end, left);
    }
    fair_queue_remove(queue, ticket);
}

size_t fair_queue_running(const fair_queue *queue)
{
    return queue->running.length;
}

size_t fair_queue_waiting(const fair_queue *queue)
{
    return queue->waiting;
}

size_t fair_queue_count_of(const fair_queue *queue, const char *caller)
{
    const fair_caller *found = g_hash_table_lookup(queue->callers, caller);
    return found ? found->running + count_waiting(found) : 0;
}
