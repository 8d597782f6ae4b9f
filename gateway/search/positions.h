/* Positions in a list, which count from 1. */
#pragma once

#include <stddef.h>

typedef struct {
    size_t start;
    size_t count;
} position_range;

/* Compares two items of an array of size_t. */
static inline int positions_compare(const void *a, const void *b)
{
    return (*(const size_t *)a > *(const size_t *)b) - (*(const size_t *)a < *(const size_t *)b);
}
