#include "base/io/loop.h"

#include <event2/dns.h>
#include <event2/event.h>
#include <signal.h>

/* The number is small so that timers that start each other cannot keep the sockets waiting. */
enum { IMMEDIATE_TIMERS_PER_EVENT = 4 };

typedef struct {
    loop *loop;
    struct event *event;
    loop_fn *fire;
    void *context;
} event_handler;

struct loop {
    struct event_base *base;
    struct evdns_base *resolver;
    struct event *signals[2];
    event_handler hangup;
    GQueue immediate; /* timers that were started without a delay */
    bool interrupted;
};

struct timer {
    event_handler handler;
    GList link; /* in the loop's `immediate`, while its data is set */
};

struct watch {
    event_handler handler;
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
    static const int stop_signals[] = {SIGINT, SIGTERM};
    loop *self = g_new0(loop, 1);
    self->base = event_base_new();
    for (size_t i = 0; i < G_N_ELEMENTS(stop_signals); i++) {
        self->signals[i] = evsignal_new(self->base, stop_signals[i], on_signal, self);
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

/* Timers that an event starts without a delay fire before the next event is handled. Under load,
 * requests then finish one by one, and the others wait in the kernel's buffers instead of lying
 * half done in our memory. */
static void on_event(evutil_socket_t fd, short what, void *context)
{
    (void)fd, (void)what;
    const event_handler *self = context;
    loop *owner = self->loop;
    self->fire(self->context);
    for (int i = 0; i < IMMEDIATE_TIMERS_PER_EVENT && owner->immediate.head; i++) {
        timer *next = owner->immediate.head->data;
        timer_stop(next);
        next->handler.fire(next->handler.context);
    }
}

static void on_timer(evutil_socket_t fd, short what, void *context)
{
    timer_stop(context);
    on_event(fd, what, context);
}

void loop_on_hangup(loop *loop, loop_fn *fire, void *context)
{
    loop->hangup = (event_handler){loop, evsignal_new(loop->base, SIGHUP, on_event, &loop->hangup),
                                   fire, context};
    event_add(loop->hangup.event, NULL);
}

timer *timer_new(loop *loop, loop_fn *fire, void *context)
{
    timer *self = g_new0(timer, 1);
    self->handler = (event_handler){loop, evtimer_new(loop->base, on_timer, self), fire, context};
    return self;
}

static void leave_immediate(timer *self)
{
    if (g_steal_pointer(&self->link.data))
        g_queue_unlink(&self->handler.loop->immediate, &self->link);
}

void timer_start(timer *timer, milliseconds delay)
{
    leave_immediate(timer);
    if (delay <= 0) {
        delay = 0;
        timer->link.data = timer;
        g_queue_push_tail_link(&timer->handler.loop->immediate, &timer->link);
    }
    evtimer_add(timer->handler.event, (&(struct timeval){delay / 1000, delay % 1000 * 1000}));
}

void timer_start_after_poll(timer *timer)
{
    leave_immediate(timer);
    evtimer_add(timer->handler.event, &(struct timeval){0});
}

void timer_stop(timer *timer)
{
    leave_immediate(timer);
    evtimer_del(timer->handler.event);
}

bool timer_is_running(const timer *timer)
{
    return evtimer_pending(timer->handler.event, NULL);
}

void timer_free(timer *timer)
{
    leave_immediate(timer);
    event_free(timer->handler.event);
    g_free(timer);
}

watch *watch_new(loop *loop, int fd, watch_kind kind, loop_fn *fire, void *context)
{
    watch *self = g_new(watch, 1);
    short what = (kind == WATCH_READ ? EV_READ : EV_WRITE) | EV_PERSIST;
    self->handler = (event_handler){loop, event_new(loop->base, fd, what, on_event, &self->handler),
                                    fire, context};
    watch_start(self);
    return self;
}

void watch_start(watch *watch)
{
    event_add(watch->handler.event, NULL);
}

void watch_stop(watch *watch)
{
    event_del(watch->handler.event);
}

void watch_free(watch *watch)
{
    event_free(watch->handler.event);
    g_free(watch);
}
