/* A region of memory that is freed all at once. Reading a record allocates some 150 times, which is
 * why this is inline and not YAZ's NMEM. */
#pragma once

#include <glib.h>
#include <string.h>

/* Its fields are its own. */
typedef struct {
    char *next;
    char *end;
    size_t size;
    void *blocks;
} arena;

/* The second has room for that many bytes from the start. */
arena *arena_new(void);
arena *arena_sized_new(size_t room);
void arena_free(arena *arena);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(arena, arena_free)

/* The bytes that it takes. */
size_t arena_size(const arena *arena);

void *arena_extend(arena *arena, size_t size);

/* The memory is not zeroed. */
static inline void *arena_reserve(arena *arena, size_t size)
{
    if (size >= (size_t)(arena->end - arena->next))
        return arena_extend(arena, size);
    void *found = arena->next;
    arena->next += (size + sizeof(gint64) - 1) & -sizeof(gint64);
    return found;
}

/* The memory is zeroed. */
static inline void *arena_alloc(arena *arena, size_t size)
{
    return memset(arena_reserve(arena, size), 0, size);
}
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
