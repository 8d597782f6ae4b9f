#include "records/ranking/title_match.h"

#include "base/for_each.h"
#include "base/text/fold.h"
#include "base/words/function_words.h"
#include "cql/sql/pattern.h"

const title_kind title_kinds[TITLE_KINDS] = {
    {FIELD_BIT(TITLE) | FIELD_BIT(HEADING), 't', TIER_TITLE, TIER_LIKE_TITLE, TIER_NAME_AND_TITLE},
    {FIELD_BIT(MAIN_TITLE), 'm', TIER_MAIN_TITLE, TIER_LIKE_MAIN_TITLE, TIER_NAME_AND_MAIN_TITLE},
    {FIELD_BIT(OTHER_TITLE) | FIELD_BIT(UNIFORM_TITLE) | FIELD_BIT(VARIANT), 'o', TIER_OTHER_TITLE,
     TIER_OTHER_TITLE, TIER_NAME_AND_OTHER_TITLE},
};

/* The title is folded, and is not followed by a NUL. */
typedef void title_fn(void *context, const title_kind *kind, const char *title, size_t length);

static void for_each_title(const record_words *words, title_fn *take, void *context)
{
    FOR_EACH_IN (const title_kind, kind, title_kinds, TITLE_KINDS) {
        FOR_EACH_FIELD (field, kind->fields) {
            for (const char *title = words->fields[field]->str, *end; *title;
                 title = end + !!*end) {
                end = strchrnul(title, *VALUE_EDGE);
                if (end > title)
                    take(context, kind, title, end - 1 - title);
            }
        }
    }
}

rank_tier tier_of_like_title(const title_kind *kind, const sought_title *title,
                             const record_score *score)
{
    return !title->name                                          ? kind->alike
           : (score->in_first_name & title->name) == title->name ? kind->named
                                                                 : TIER_WORDS;
}

typedef struct {
    const query_keywords *wanted;
    const record_score *score;
    rank_tier best;
} title_comparison;

/* This quick test saves most titles from having their keys written. A key begins with the title's
 * first word, or with the first that is no function word. */
static bool may_be_sought(const query_keywords *wanted, const char *title, size_t length)
{
    for (const char *token = title + 1; token < title + length;) {
        size_t size = fold_token_length(token);
        FOR_EACH_IN (const sought_title, sought, wanted->titles, wanted->title_count)
            if ((*sought->exact == *token && strncmp(sought->exact, token, size) == 0) ||
                (*sought->loose == *token && strncmp(sought->loose, token, size) == 0))
                return true;
        if (!is_function_word(token, size))
            break;
        token += size + 1;
    }
    return false;
}

static void compare_title(void *context, const title_kind *kind, const char *title, size_t length)
{
    title_comparison *self = context;
    if (!may_be_sought(self->wanted, title, length))
        return;
    g_autoptr(GString) loose = g_string_sized_new(length);
    g_autoptr(GString) exact = g_string_sized_new(length);
    title_loose_key(loose, title, length);
    title_exact_key(exact, title, length);
    for (size_t i = 0; i < self->wanted->title_count; i++) {
        const sought_title *sought = &self->wanted->titles[i];
        if (!sought->name && g_str_equal(exact->str, sought->exact))
            self->best = MAX(self->best, kind->exact);
        else if (g_str_equal(loose->str, sought->loose))
            self->best = MAX(self->best, tier_of_like_title(kind, sought, self->score));
    }
}

rank_tier tier_of_titles(const record_words *words, const query_keywords *wanted,
                         const record_score *score)
{
    title_comparison self = {wanted, score, TIER_WORDS};
    if (wanted->title_count > 0)
        for_each_title(words, compare_title, &self);
    return self.best;
}

/* The hash is FNV-1a. It only puts hits in order, so it does no harm if two titles share one. */
void title_append_token(GString *out, const title_kind *kind, const char *loose_key)
{
    guint32 hash = 2166136261U;
    for (; *loose_key; loose_key++)
        hash = (hash ^ (guchar)*loose_key) * 16777619U;
    g_string_append_printf(out, " %c%x", kind->letter, hash);
}

typedef struct {
    GString *out;
    GString *key;
    size_t last; /* Where the last token starts. */
} token_writer;

/* A title's repeats mostly have its own key. */
static void append_title(void *context, const title_kind *kind, const char *title, size_t length)
{
    token_writer *self = context;
    size_t start = self->out->len;
    title_append_token(self->out, kind, title_loose_key(self->key, title, length));
    size_t size = self->out->len - start;
    if (start - self->last == size &&
        memcmp(self->out->str + self->last, self->out->str + start, size) == 0)
        g_string_truncate(self->out, start);
    else
        self->last = start;
}

void title_append_tokens(GString *out, const record_words *words)
{
    g_autoptr(GString) key = g_string_new(NULL);
    for_each_title(words, append_title, &(token_writer){out, key, out->len});
}
