/* Counts durations in the buckets of a Prometheus histogram. */
#pragma once

#include "base/io/loop.h"

enum { HISTOGRAM_BUCKETS = 12 };

static const milliseconds histogram_bounds[HISTOGRAM_BUCKETS] = {1,   5,   10,   25,   50,   100,
                                                                 250, 500, 1000, 2500, 5000, 10000};

typedef struct {
    size_t within[HISTOGRAM_BUCKETS]; /* how many took no longer than each bound */
    size_t count;
    milliseconds sum;
} histogram;

static inline void histogram_add(histogram *histogram, milliseconds time)
{
    for (size_t i = 0; i < HISTOGRAM_BUCKETS; i++)
        histogram->within[i] += time <= histogram_bounds[i];
    histogram->count++;
    histogram->sum += time;
}
