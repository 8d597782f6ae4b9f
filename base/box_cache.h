/* Keeps values under texts, up to a number of bytes, and drops those that were used longest ago.
 * A value is a box from g_atomic_rc_box_alloc() that holds no pointer to anything of its own, and
 * never changes. Any thread may use the cache. A cache that is NULL keeps nothing. */
#pragma once

#include <glib.h>

typedef struct box_cache box_cache;
box_cache *box_cache_new(size_t most_bytes);
void box_cache_free(box_cache *cache);

/* Gives a new reference, or NULL. */
void *box_cache_get(box_cache *cache, const char *key);

/* Takes a reference of its own. A box that would take more than an eighth of the cache is not
 * kept. */
void box_cache_put(box_cache *cache, const char *key, void *box);

/* Writes a number into a key, more quickly than printf() would. */
static inline GString *key_append_number(GString *key, guint64 number)
{
    for (; number > 0; number /= 64)
        g_string_append_c(key, (char)('0' + number % 64));
    return key;
}

/* A box of texts, each with its NUL. An empty text ends the list. */
typedef char text_box;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(text_box, g_atomic_rc_box_release)

/* `texts` has the texts and their NULs. */
static inline text_box *text_box_of(const GString *texts)
{
    return g_atomic_rc_box_dup(texts->len + 1, texts->str);
}
