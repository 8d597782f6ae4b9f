#include "store/provenance.h"

#include "store/harvesting.h"

#include <string.h>

#define STORE_STEP "store:"

const char *provenance_store_step(arena *arena, gint64 identity, const char *name)
{
    return arena_printf(arena, STORE_STEP "%" G_GINT64_FORMAT "/%s", identity, name);
}

const char *provenance_origin_step(arena *arena, const char *key, const char *identifier)
{
    g_autofree char *digest = key ? g_compute_checksum_for_string(G_CHECKSUM_MD5, key, -1) : NULL;
    g_autofree char *name = g_uri_escape_string(identifier, UNESCAPED_IN_NAMES, false);
    return arena_printf(arena, "%s/%s", digest ? digest : "", name);
}

const char *provenance_first_name(arena *arena, const char *provenance)
{
    const char *end = provenance + strcspn(provenance, " ");
    const char *slash = memchr(provenance, '/', end - provenance);
    char *name = slash ? arena_take(arena, g_uri_unescape_segment(slash + 1, end, NULL)) : NULL;
    return name && g_utf8_validate(name, -1, NULL) ? name : NULL;
}

bool provenance_starts_in_store(const char *provenance)
{
    return g_str_has_prefix(provenance, STORE_STEP);
}

size_t provenance_count_stores(const char *provenance)
{
    size_t count = 0;
    for (const char *step = provenance; step; step = strchr(step, ' ')) {
        step += *step == ' ';
        count += strncmp(step, STORE_STEP, strlen(STORE_STEP)) == 0;
    }
    return count;
}

const char *provenance_root_digest(arena *arena, const char *provenance)
{
    return provenance
               ? arena_take(arena, g_compute_checksum_for_string(G_CHECKSUM_SHA256, provenance,
                                                                 (gssize)strcspn(provenance, " ")))
               : NULL;
}
