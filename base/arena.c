#include "base/arena.h"

#include <stdio.h>

enum { FIRST_CAPACITY = 4, FIRST_ROOM = 960, LARGEST_ROOM = 32 * 1024, SHORT_TEXT = 256 };

typedef struct arena_block {
    struct arena_block *previous;
    gint64 bytes[];
} arena_block;

static size_t aligned_size(size_t size)
{
    return (size + sizeof(gint64) - 1) & -sizeof(gint64);
}

arena *arena_sized_new(size_t room)
{
    room = aligned_size(room);
    arena *self = g_malloc(sizeof *self + room);
    *self = (arena){(char *)(self + 1), (char *)(self + 1) + room, sizeof *self + room, NULL};
    return self;
}

arena *arena_new(void)
{
    return arena_sized_new(FIRST_ROOM);
}

void arena_free(arena *arena)
{
    while (arena && arena->blocks) {
        g_autofree arena_block *last = arena->blocks;
        arena->blocks = last->previous;
    }
    g_free(arena);
}

size_t arena_size(const arena *arena)
{
    return arena->size;
}

/* A large piece gets a block to itself, so that the rest of the current block stays in use. */
void *arena_extend(arena *arena, size_t size)
{
    size_t usual = aligned_size(MIN(arena->size / 2 + FIRST_ROOM, LARGEST_ROOM));
    size_t room = size > usual / 2 ? size : usual;
    arena_block *added = g_malloc(sizeof *added + room);
    added->previous = arena->blocks;
    arena->blocks = added;
    arena->size += room;
    if (room > size) {
        arena->next = (char *)added->bytes + aligned_size(size);
        arena->end = (char *)added->bytes + room;
    }
    return added->bytes;
}

void *arena_memdup(arena *arena, const void *bytes, size_t size)
{
    return size ? memcpy(arena_reserve(arena, size), bytes, size) : NULL;
}

char *arena_strdup(arena *arena, const char *text)
{
    return text ? arena_strndup(arena, text, strlen(text)) : NULL;
}

char *arena_strndup(arena *arena, const char *text, size_t length)
{
    char *copy = memcpy(arena_reserve(arena, length + 1), text, length);
    copy[length] = '\0';
    return copy;
}

const char **arena_strdupv(arena *arena, const char *const *texts)
{
    const char **copy = arena_array(arena, const char *, g_strv_length((char **)texts) + 1);
    for (size_t i = 0; texts[i]; i++)
        copy[i] = arena_strdup(arena, texts[i]);
    return copy;
}

char *arena_printf(arena *arena, const char *format, ...)
{
    char start[SHORT_TEXT];
    va_list arguments;
    va_start(arguments, format);
    size_t length = vsnprintf(start, sizeof start, format, arguments);
    va_end(arguments);
    if (length < sizeof start)
        return arena_strndup(arena, start, length);
    char *text = arena_reserve(arena, length + 1);
    va_start(arguments, format);
    vsnprintf(text, length + 1, format, arguments);
    va_end(arguments);
    return text;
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
        return arena_reserve(arena, FIRST_CAPACITY * item_size);
    /* Capacities are powers of two, so the count alone tells when an array is full. */
    if (count < FIRST_CAPACITY || (count & (count - 1)) != 0)
        return items;
    return memcpy(arena_reserve(arena, 2 * count * item_size), items, count * item_size);
}
