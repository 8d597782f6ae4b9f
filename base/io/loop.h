/* The event loop that owns every socket, pool and result set. Nothing here is thread-safe. Every
 * callback is called later, from the loop, even that of a timer without a delay. */
#pragma once

#include <glib.h>
#include <stdbool.h>

typedef struct loop loop;
typedef struct timer timer;
typedef struct watch watch;
typedef void loop_fn(void *context);

/* A length of time, or a reading of the loop's clock. */
typedef gint64 milliseconds;

loop *loop_new(void);
void loop_free(loop *loop);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(loop, loop_free)

/* Runs until loop_stop(), and returns true; or until SIGINT or SIGTERM, and returns false. */
bool loop_run(loop *loop);
void loop_stop(loop *loop);

/* Calls `fire` on each SIGHUP. Call it once. */
void loop_on_hangup(loop *loop, loop_fn *fire, void *context);

milliseconds loop_now(const loop *loop);

/* Returns the loop's DNS resolver, for evdns_getaddrinfo(). */
struct evdns_base *loop_resolver(loop *loop);

/* A timer fires once for each start. Starting a timer that is running replaces its delay. */
timer *timer_new(loop *loop, loop_fn *fire, void *context);
void timer_start(timer *timer, milliseconds delay);
/* Fires once the loop has served every descriptor that is ready. */
void timer_start_after_poll(timer *timer);
void timer_stop(timer *timer);
bool timer_is_running(const timer *timer);
void timer_free(timer *timer);

/* A watch fires whenever its descriptor is ready, until it is freed. */
typedef enum { WATCH_READ, WATCH_WRITE } watch_kind;
watch *watch_new(loop *loop, int fd, watch_kind kind, loop_fn *fire, void *context);
void watch_free(watch *watch);

/* A new watch has been started. */
void watch_stop(watch *watch);
void watch_start(watch *watch);
