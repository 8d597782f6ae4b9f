#include "ingest/crawl/traps.h"

#include "base/text/text.h"

#include <string.h>

enum { SHAPES = 1 << 14, DIGESTS = 1 << 14 };
enum { MOST_REPEATED_PAGES = 25, MOST_REPEATED_FOLDERS = 3, SHORTEST_CODE = 16 };

#define FNV_START 0xCBF29CE484222325U
#define FNV_PRIME 0x100000001B3U

typedef struct {
    guint64 shape;
    guint32 found;
    guint32 repeats; /* How many of its pages in a row have had a text that was seen before. */
} shape_counts;

/* Each hash has one place in its table, where it replaces whatever was there. */
struct trap_detector {
    shape_counts shapes[SHAPES];
    gint64 digests[DIGESTS];
};

trap_detector *traps_new(void)
{
    return g_new0(trap_detector, 1);
}

void traps_free(trap_detector *traps)
{
    g_free(traps);
}

static guint64 add_byte(guint64 hash, char byte)
{
    return (hash ^ (guchar)byte) * FNV_PRIME;
}

static guint64 finish_hash(guint64 hash)
{
    return hash ^ hash >> 32;
}

guint64 traps_hash(const char *text)
{
    guint64 hash = FNV_START;
    for (; *text; text++)
        hash = add_byte(hash, *text);
    return finish_hash(hash);
}

gint64 traps_digest(const char *text, size_t length)
{
    guint64 hash = FNV_START;
    for (size_t i = 0; i < length; i++)
        if (!g_ascii_isdigit(text[i]) && !g_ascii_isspace(text[i]))
            hash = add_byte(hash, text[i]);
    return (gint64)(finish_hash(hash) >> 2) + 1;
}

/* ---- Shapes ---- */

static size_t word_length(const char *text)
{
    size_t length = 0;
    while (g_ascii_isalnum(text[length]))
        length++;
    return length;
}

static bool has_digit(const char *word, size_t length)
{
    return strcspn(word, DIGITS) < length;
}

static guint64 shape_of(const char *path)
{
    guint64 hash = FNV_START;
    bool is_in_query = false;
    for (const char *at = path; *at;) {
        is_in_query |= *at == '?';
        size_t length = *at == '%' ? strlen("%20") : MAX(word_length(at), 1);
        bool is_value = is_in_query && *at == '=';
        bool is_number = *at != '%' && has_digit(at, length);
        for (size_t i = 0; i < length && !is_number; i++)
            hash = add_byte(hash, at[i]);
        at += is_value ? strcspn(at, "&") : length;
    }
    return finish_hash(hash);
}

static shape_counts *counts_for(trap_detector *self, const char *path)
{
    guint64 shape = shape_of(path);
    shape_counts *counts = &self->shapes[shape % SHAPES];
    if (counts->shape != shape)
        *counts = (shape_counts){.shape = shape};
    return counts;
}

gint64 traps_count_shape(trap_detector *traps, const char *path)
{
    return ++counts_for(traps, path)->found;
}

gint64 traps_series(const char *path)
{
    return (gint64)(shape_of(path) % SHAPES) + 1;
}

bool traps_note_page(trap_detector *traps, const char *path, gint64 digest, gint64 found_in)
{
    gint64 *seen = &traps->digests[digest % DIGESTS];
    shape_counts *counts = counts_for(traps, path);
    counts->repeats = *seen == digest ? counts->repeats + 1 : 0;
    if (*seen != digest && found_in)
        traps->shapes[(guint64)(found_in - 1) % SHAPES].repeats = 0;
    *seen = digest;
    return counts->repeats > 0;
}

/* Numbered pages, such as /tables/17.html, may well differ only in their digits. */
static bool looks_generated(const char *path)
{
    for (const char *at = path; *at; at += MAX(word_length(at), 1)) {
        size_t length = word_length(at);
        bool is_date = length == strlen("2031") && strspn(at, DIGITS) == length &&
                       (at[length] == '/' || at[length] == '-') && g_ascii_isdigit(at[length + 1]);
        if (*at == '?' || is_date || (length >= SHORTEST_CODE && has_digit(at, length)))
            return true;
    }
    return false;
}

bool traps_is_endless(const trap_detector *traps, const char *path)
{
    guint64 shape = shape_of(path);
    const shape_counts *counts = &traps->shapes[shape % SHAPES];
    return counts->shape == shape && counts->repeats >= MOST_REPEATED_PAGES &&
           looks_generated(path);
}

/* ---- What an address alone shows ---- */

bool traps_repeats_folders(const char *path)
{
    g_autofree char *bare = g_strndup(path + 1, strcspn(path + 1, "?"));
    g_auto(GStrv) names = g_strsplit(bare, "/", -1);
    for (char **name = names; *name; name++) {
        size_t count = 0;
        for (char **other = name; *other; other++)
            count += g_str_equal(*name, *other);
        if (count > MOST_REPEATED_FOLDERS && (!**name || (*name)[strspn(*name, DIGITS)]))
            return true;
    }
    return false;
}

/* In "session=12", the session may be that of a parliament. */
static bool is_session(const char *parameter, size_t length)
{
    size_t name_length = strcspn(parameter, "=");
    if (name_length >= length)
        return false;
    g_autofree char *name = g_strndup(parameter, name_length);
    return text_after(name, "aspsessionid") ||
           text_is_one_of(name, "jsessionid phpsessid cfid cftoken oscsid zenid") ||
           (length - name_length > SHORTEST_CODE &&
            text_is_one_of(name, "sid sess sessid session sessionid session_id session-id"));
}

bool traps_drop_session(char *path)
{
    bool has_dropped = false;
    for (char *at = path; (at = strpbrk(at, ";?&"));) {
        size_t length = strcspn(at + 1, *at == ';' ? ";?&/" : ";&");
        if (!is_session(at + 1, length)) {
            at++;
            continue;
        }
        const char *rest = at + 1 + length;
        size_t kept = *at == '?' && *rest;
        memmove(at + kept, rest + kept, strlen(rest + kept) + 1);
        has_dropped = true;
    }
    return has_dropped;
}
