#include "ingest/describe/hyphens.h"

#include "base/text/text.h"

#define SOFT_HYPHEN "\u00AD"

/* Gives what follows a hyphen, a hyphen of Unicode's or a soft one; or NULL. */
static const char *after_hyphen(const char *at)
{
    if ((guchar)*at < 0x80)
        return *at == '-' ? at + 1 : NULL;
    return text_after(at, "\u2010") ? text_after(at, "\u2010") : text_after(at, SOFT_HYPHEN);
}

static const char *skip_letters(const char *at)
{
    while (text_is_letter(at))
        at = g_utf8_next_char(at);
    return at;
}

/* A word, a hyphen, and the word after that. */
typedef struct {
    const char *first;
    const char *hyphen;
    const char *second;
    bool is_at_line_end;
    bool is_repeated; /* Czech and Polish begin the next line with a compound's hyphen again. */
} hyphenated_pair;

/* Finds the next pair from `at` on. Its `second` is where to go on. */
static bool find_pair(const char *at, hyphenated_pair *pair)
{
    while (*at) {
        const char *end = skip_letters(at);
        const char *next = end > at ? after_hyphen(end) : NULL;
        bool is_at_line_end = next && *next == '\n';
        next = is_at_line_end ? next + strspn(next, "\n") : next;
        bool is_repeated = is_at_line_end && after_hyphen(next);
        next = is_repeated ? after_hyphen(next) : next;
        if (next && text_is_letter(next)) {
            *pair = (hyphenated_pair){at, end, next, is_at_line_end, is_repeated};
            return true;
        }
        at = end > at ? end : g_utf8_next_char(at);
    }
    return false;
}

static char *key_of(const hyphenated_pair *pair)
{
    g_autofree char *both =
        g_strdup_printf("%.*s-%.*s", (int)(pair->hyphen - pair->first), pair->first,
                        (int)(skip_letters(pair->second) - pair->second), pair->second);
    return g_utf8_strdown(both, -1);
}

static bool keeps_hyphen(const hyphenated_pair *pair, GHashTable *compounds)
{
    g_autofree char *key = key_of(pair);
    bool begins_name = g_unichar_isupper(g_utf8_get_char(pair->second)) &&
                       !g_unichar_isupper(g_utf8_get_char(g_utf8_prev_char(pair->hyphen)));
    return pair->is_repeated || begins_name || g_hash_table_contains(compounds, key);
}

void hyphens_join_lines(GString *text)
{
    g_autoptr(GHashTable) compounds = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    for (hyphenated_pair pair = {.second = text->str}; find_pair(pair.second, &pair);)
        if (!pair.is_at_line_end)
            g_hash_table_add(compounds, key_of(&pair));

    g_autoptr(GString) joined = g_string_sized_new(text->len);
    const char *copied = text->str;
    for (hyphenated_pair pair = {.second = text->str}; find_pair(pair.second, &pair);) {
        if (!pair.is_at_line_end)
            continue;
        g_string_append_len(joined, copied, pair.hyphen - copied);
        g_string_append(joined, keeps_hyphen(&pair, compounds) ? "-" : "");
        copied = pair.second;
    }
    g_string_assign(text, g_string_append(joined, copied)->str);
}
