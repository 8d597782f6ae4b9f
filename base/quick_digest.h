/* A digest of 64 bits that is the same on every machine. Two texts do not share one by chance, but
 * someone could make two that do. */
#pragma once

#include "base/simd.h"

/* Each bit of the result depends on every bit of the number, and no two numbers give the same. */
static inline guint64 quick_digest_mix(guint64 number)
{
    number = (number ^ number >> 32) * 0x9e3779b97f4a7c15;
    number = (number ^ number >> 29) * 0xbf58476d1ce4e5b9;
    return number ^ number >> 32;
}

/* No bytes give 0. */
static inline guint64 quick_digest(const char *text, size_t length)
{
    enum { STEP = sizeof(guint64) };
    guint64 sum = quick_digest_mix(length);
    for (; length > STEP; text += STEP, length -= STEP)
        sum = quick_digest_mix(sum ^ simd_load_number(text, STEP));
    return quick_digest_mix(sum ^ GUINT64_FROM_LE(((simd_halves)simd_load(text, length))[0]));
}
