/* What the unit tests share. */
#pragma once

#include <glib.h>
#include <stdbool.h>

/* Defines a test and registers it under that path. */
#define TEST(module, name)                                                                         \
    static void test_##name(void);                                                                 \
    __attribute__((constructor)) static void register_##name(void)                                 \
    {                                                                                              \
        unit_register("/" #module "/" #name, test_##name);                                         \
    }                                                                                              \
    static void test_##name(void)

void unit_register(const char *path, void (*test)(void));

#define FOR_EACH(row, table)                                                                       \
    for (const __typeof__((table)[0]) *(row) = (table); (row) < (table) + G_N_ELEMENTS(table);     \
         (row)++)

#define PICK(random, table) (table)[g_rand_int_range(random, 0, G_N_ELEMENTS(table))]

/* Property tests always see the same cases. */
enum { SEED = 20040213 };
