/* Time, tasks, sources and journals that exist only in a test. Linking this replaces
 * base/io/loop.c, base/io/tasks.c and gateway/cluster/journal.c. */
#pragma once

#include "gateway/search/breaker.h"

/* Fires the next timer, moving the clock to it. False if there is none. */
bool simulation_step(void);

/* For set_cache_new(): caches that are given it have one journal between them, until it is emptied.
 */
#define SIMULATION_REDIS ((struct redis *)simulation_step)
void simulation_empty_journal(void);

typedef struct {
    GArray *works;   /* of guint: which books it finds. 0 is a record that cannot be read */
    bool sorts;      /* then they are in order of title */
    size_t reach;    /* it gives no more than these */
    size_t fails_at; /* a fetch that covers this position fails; 0 for never */
    bool hangs;      /* in place of failing */
    GRand *delays;
    guint most_at_once; /* in a batch, as with large records; 0 for any number */
} script;

/* The script and the settings outlive it. */
source *simulation_source(const source_settings *settings, const script *script);
