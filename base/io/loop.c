#include "base/io/loop.h"

#include <event2/dns.h>
#include <event2/event.h>
#include <signal.h>

/* A few, so that a chain of them cannot keep sockets waiting. */
enum { DUE_AT_ONCE = 4 };

typedef struct {
    loop *loop;
    struct event *event;
    loop_fn *fire;
    void *context;
} trigger;

struct loop {
    struct event_base *base;
    struct evdns_base *resolver;
    struct event *signals[2];
    trigger hangup;
    GQueue due; /* timers that were started without a delay */
    bool interrupted;
};

struct timer {
    trigger trigger;
    GList link; /* its data is set while it is among the due */
};

struct watch {
    trigger trigger;
};

static void on_signal(evutil_socket_t number, short what, void *context)
{
    (void)number, (void)what;
    loop *self = context;
    self->interrupted = true;
    loop_stop(self);
}

loop *loop_new(void)
{
    static const int endings[] = {SIGINT, SIGTERM};
    loop *self = g_new0(loop, 1);
    self->base = event_base_new();
    for (size_t i = 0; i < G_N_ELEMENTS(endings); i++) {
        self->signals[i] = evsignal_new(self->base, endings[i], on_signal, self);
        event_add(self->signals[i], NULL);
    }
    return self;
}

void loop_free(loop *loop)
{
    if (loop->resolver) {
        /* Look-ups that are still out fail on the next turn, which lets them free themselves. */
        evdns_base_free(loop->resolver, true);
        event_base_loop(loop->base, EVLOOP_NONBLOCK);
    }
    for (size_t i = 0; i < G_N_ELEMENTS(loop->signals); i++)
        event_free(loop->signals[i]);
    g_clear_pointer(&loop->hangup.event, event_free);
    event_base_free(loop->base);
    g_free(loop);
}

bool loop_run(loop *loop)
{
    event_base_dispatch(loop->base);
    return !loop->interrupted;
}

void loop_stop(loop *loop)
{
    event_base_loopexit(loop->base, NULL);
}

milliseconds loop_now(const loop *loop)
{
    (void)loop;
    return g_get_monotonic_time() / G_TIME_SPAN_MILLISECOND;
}

struct evdns_base *loop_resolver(loop *loop)
{
    if (!loop->resolver) {
        loop->resolver = evdns_base_new(loop->base, 0);
        /* Without resolv.conf this fails, and numeric addresses and the hosts file still work. */
        evdns_base_resolv_conf_parse(loop->resolver, DNS_OPTIONS_ALL, "/etc/resolv.conf");
    }
    return loop->resolver;
}

/* What an event has made due is done before the next event. Under load, requests then end one by
 * one, and the others wait in the kernel's buffers and not, half done, in our memory. */
static void on_event(evutil_socket_t fd, short what, void *context)
{
    (void)fd, (void)what;
    const trigger *self = context;
    loop *owner = self->loop;
    self->fire(self->context);
    for (int i = 0; i < DUE_AT_ONCE && owner->due.head; i++) {
        timer *next = owner->due.head->data;
        timer_stop(next);
        next->trigger.fire(next->trigger.context);
    }
}

static void on_timer(evutil_socket_t fd, short what, void *context)
{
    timer_stop(context);
    on_event(fd, what, context);
}

void loop_on_hangup(loop *loop, loop_fn *fire, void *context)
{
    loop->hangup =
        (trigger){loop, evsignal_new(loop->base, SIGHUP, on_event, &loop->hangup), fire, context};
    event_add(loop->hangup.event, NULL);
}

timer *timer_new(loop *loop, loop_fn *fire, void *context)
{
    timer *self = g_new0(timer, 1);
    self->trigger = (trigger){loop, evtimer_new(loop->base, on_timer, self), fire, context};
    return self;
}

static void leave_due(timer *self)
{
    if (g_steal_pointer(&self->link.data))
        g_queue_unlink(&self->trigger.loop->due, &self->link);
}

void timer_start(timer *timer, milliseconds delay)
{
    leave_due(timer);
    if (delay <= 0) {
        delay = 0;
        timer->link.data = timer;
        g_queue_push_tail_link(&timer->trigger.loop->due, &timer->link);
    }
    evtimer_add(timer->trigger.event, (&(struct timeval){delay / 1000, delay % 1000 * 1000}));
}

void timer_start_after_poll(timer *timer)
{
    leave_due(timer);
    evtimer_add(timer->trigger.event, &(struct timeval){0});
}

void timer_stop(timer *timer)
{
    leave_due(timer);
    evtimer_del(timer->trigger.event);
}

bool timer_is_running(const timer *timer)
{
    return evtimer_pending(timer->trigger.event, NULL);
}

void timer_free(timer *timer)
{
    leave_due(timer);
    event_free(timer->trigger.event);
    g_free(timer);
}

watch *watch_new(loop *loop, int fd, watch_kind kind, loop_fn *fire, void *context)
{
    watch *self = g_new(watch, 1);
    short what = (kind == WATCH_READ ? EV_READ : EV_WRITE) | EV_PERSIST;
    self->trigger =
        (trigger){loop, event_new(loop->base, fd, what, on_event, &self->trigger), fire, context};
    event_add(self->trigger.event, NULL);
    return self;
}

void watch_free(watch *watch)
{
    event_free(watch->trigger.event);
    g_free(watch);
}
