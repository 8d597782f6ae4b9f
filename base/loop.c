#include "base/loop.h"

#include <event2/dns.h>
#include <event2/event.h>
#include <signal.h>

typedef struct {
    struct event *event;
    loop_fn *fire;
    void *context;
} trigger;

struct loop {
    struct event_base *base;
    struct evdns_base *resolver;
    struct event *signals[2];
    trigger hangup;
    bool interrupted;
};

struct timer {
    trigger trigger;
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

static void on_event(evutil_socket_t fd, short what, void *context)
{
    (void)fd, (void)what;
    const trigger *self = context;
    self->fire(self->context);
}

void loop_on_hangup(loop *loop, loop_fn *fire, void *context)
{
    loop->hangup =
        (trigger){evsignal_new(loop->base, SIGHUP, on_event, &loop->hangup), fire, context};
    event_add(loop->hangup.event, NULL);
}

timer *timer_new(loop *loop, loop_fn *fire, void *context)
{
    timer *self = g_new(timer, 1);
    self->trigger = (trigger){evtimer_new(loop->base, on_event, &self->trigger), fire, context};
    return self;
}

void timer_start(timer *timer, milliseconds delay)
{
    delay = MAX(delay, 0);
    evtimer_add(timer->trigger.event, (&(struct timeval){delay / 1000, delay % 1000 * 1000}));
}

void timer_stop(timer *timer)
{
    evtimer_del(timer->trigger.event);
}

bool timer_is_running(const timer *timer)
{
    return evtimer_pending(timer->trigger.event, NULL);
}

void timer_free(timer *timer)
{
    event_free(timer->trigger.event);
    g_free(timer);
}

watch *watch_new(loop *loop, int fd, watch_kind kind, loop_fn *fire, void *context)
{
    watch *self = g_new(watch, 1);
    short what = (kind == WATCH_READ ? EV_READ : EV_WRITE) | EV_PERSIST;
    self->trigger =
        (trigger){event_new(loop->base, fd, what, on_event, &self->trigger), fire, context};
    event_add(self->trigger.event, NULL);
    return self;
}

void watch_free(watch *watch)
{
    event_free(watch->trigger.event);
    g_free(watch);
}
