/* A region of memory that is freed all at once. */
#pragma once

#include <glib.h>

typedef struct nmem_control arena;

arena *arena_new(void);
void arena_free(arena *arena);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(arena, arena_free)

/* The bytes that have been asked of it. */
size_t arena_size(arena *arena);

/* The memory is zeroed. */
void *arena_alloc(arena *arena, size_t size);
#define arena_array(arena, type, count) ((type *)arena_alloc(arena, sizeof(type) * (count)))

void *arena_memdup(arena *arena, const void *bytes, size_t size);
char *arena_strdup(arena *arena, const char *text);
char *arena_strndup(arena *arena, const char *text, size_t length);
char *arena_printf(arena *arena, const char *format, ...) G_GNUC_PRINTF(2, 3);

/* Moves a g_malloc()ed string into the arena. NULL stays NULL. */
char *arena_take(arena *arena, char *text);

/* Returns `items`, or a larger copy, with room for one item after the first `count`.
 * Only for arrays that started as NULL and have grown by this function alone. */
void *arena_grow(arena *arena, void *items, size_t count, size_t item_size);
