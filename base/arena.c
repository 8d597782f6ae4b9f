#include "base/arena.h"

#include <string.h>
#include <yaz/nmem.h>

enum { FIRST_CAPACITY = 4 };

arena *arena_new(void)
{
    return nmem_create();
}

void arena_free(arena *arena)
{
    nmem_destroy(arena);
}

size_t arena_size(arena *arena)
{
    return nmem_total(arena);
}

void *arena_alloc(arena *arena, size_t size)
{
    return memset(nmem_malloc(arena, size), 0, size);
}

void *arena_memdup(arena *arena, const void *bytes, size_t size)
{
    return size ? memcpy(nmem_malloc(arena, size), bytes, size) : NULL;
}

char *arena_strdup(arena *arena, const char *text)
{
    return nmem_strdup_null(arena, text);
}

char *arena_strndup(arena *arena, const char *text, size_t length)
{
    return nmem_strdupn(arena, text, length);
}

char *arena_printf(arena *arena, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    char *text = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    return arena_take(arena, text);
}

char *arena_take(arena *arena, char *text)
{
    char *copy = arena_strdup(arena, text);
    g_free(text);
    return copy;
}

void *arena_grow(arena *arena, void *items, size_t count, size_t item_size)
{
    if (count == 0)
        return nmem_malloc(arena, FIRST_CAPACITY * item_size);
    /* Capacities are powers of two, so the count alone tells when an array is full. */
    if (count < FIRST_CAPACITY || (count & (count - 1)) != 0)
        return items;
    return memcpy(nmem_malloc(arena, 2 * count * item_size), items, count * item_size);
}
