/* An arena is a region of memory from which pieces are allocated one by one and freed all at once.
 * Reading one record allocates some 150 times, so the usual case is inline, which YAZ's NMEM is
 * not. */
#pragma once

#include <glib.h>
#include <string.h>

/* The fields are private. They are here only so that arena_reserve() can be inline. */
typedef struct {
    char *next;
    char *end;
    size_t size;
    void *blocks;
} arena;

arena *arena_new(void);

/* Makes an arena that has room for that many bytes before it must grow. */
arena *arena_sized_new(size_t room);

void arena_free(arena *arena);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(arena, arena_free)

/* Returns how many bytes the arena occupies, whether they are in use or not. */
size_t arena_size(const arena *arena);

/* This is the slow path of arena_reserve(), and is not for other callers. */
void *arena_extend(arena *arena, size_t size);

/* Allocates memory that is not zeroed. */
static inline void *arena_reserve(arena *arena, size_t size)
{
    if (size >= (size_t)(arena->end - arena->next))
        return arena_extend(arena, size);
    void *found = arena->next;
    arena->next += (size + sizeof(gint64) - 1) & -sizeof(gint64);
    return found;
}

/* Allocates memory that is zeroed. */
static inline void *arena_alloc(arena *arena, size_t size)
{
    return memset(arena_reserve(arena, size), 0, size);
}
#define arena_array(arena, type, count) ((type *)arena_alloc(arena, sizeof(type) * (count)))

void *arena_memdup(arena *arena, const void *bytes, size_t size);
char *arena_strdup(arena *arena, const char *text);
char *arena_strndup(arena *arena, const char *text, size_t length);
char *arena_printf(arena *arena, const char *format, ...) G_GNUC_PRINTF(2, 3);

/* Copies a list that ends with NULL, and its texts. */
const char **arena_strdupv(arena *arena, const char *const *texts);

/* Moves a g_malloc()ed string into the arena. NULL stays NULL. */
char *arena_take(arena *arena, char *text);

/* Returns `items`, or a larger copy, with room for one item after the first `count`. The array must
 * have started as NULL, and have grown only by this function. */
void *arena_grow(arena *arena, void *items, size_t count, size_t item_size);
