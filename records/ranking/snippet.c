#include "records/ranking/snippet.h"

#include "base/for_each.h"
#include "base/text/fold.h"
#include "base/text/text.h"
#include "base/words/respell.h"
#include "records/ranking/text_score.h"

/* These count characters. */
enum { USUAL_WIDTH = 220, USUAL_LEAD = 60, MOST_WIDTH = 400 };

#define ELLIPSIS "…"

static bool is_unspaced(const char *at)
{
    if ((guchar)*at < 0x80)
        return false;
    char character[8] = "";
    return fold_has_unspaced(g_utf8_strncpy(character, at, 1));
}

const char *text_next_break(const char *at)
{
    while (((guchar)*at & 0xC0) == 0x80)
        at++;
    while (*at && !g_ascii_isspace(*at) && !is_unspaced(at))
        at = g_utf8_next_char(at);
    return at;
}

/* ---- Tokens ---- */

typedef struct {
    const char *start; /* The word that it comes from, which may give several. */
    const char *end;
    size_t folded; /* Where it is in the folded text, at the space before it. */
    bool is_marked;
} written_token;

/* Another spelling of some tokens, such as " email" for the two of "e-mail". */
typedef struct {
    guint first;
    guint count;
    const char *folded;
} respelt_tokens;

typedef struct {
    GString *folded;
    GArray *tokens;
    GArray *respelt; /* Of respelt_tokens, in the order of their first tokens. */
} folded_passage;

static bool is_in_word(const char *at)
{
    gunichar c = g_utf8_get_char(at);
    return c < 0x80 ? g_ascii_isalnum(*at)
                    : g_unichar_isalnum(c) || g_unichar_ismark(c) ||
                          g_unichar_type(c) == G_UNICODE_FORMAT;
}

/* A single letter keeps its signs, as in "C++". */
static const char *word_end(const char *start)
{
    const char *at = g_utf8_next_char(start);
    if (is_unspaced(start))
        return at;
    if (*at == '+' || *at == '#')
        return at + strspn(at, "+#");
    while (is_in_word(at) && !is_unspaced(at))
        at = g_utf8_next_char(at);
    return at;
}

static void fold_words(folded_passage *self, const char *at, const char *end)
{
    g_autoptr(GString) word = g_string_new(NULL);
    while (at < end) {
        if (!is_in_word(at)) {
            at = g_utf8_next_char(at);
            continue;
        }
        written_token token = {at, word_end(at), self->folded->len, false};
        fold_append(self->folded,
                    g_string_append_len(g_string_truncate(word, 0), at, token.end - at)->str);
        for (; token.folded < self->folded->len;
             token.folded += 1 + fold_token_length(self->folded->str + token.folded + 1))
            g_array_append_val(self->tokens, token);
        at = token.end;
    }
}

/* ---- Other spellings ---- */

/* Whether respelling may join the token to the next: only a sign, or a full stop and a space, is
 * between them. */
static bool may_join_next(const written_token *token)
{
    const char *gap = token->end;
    return token[1].start > gap && !g_ascii_isspace(*gap) &&
           token[1].start == g_utf8_next_char(gap) + (gap[0] == '.' && gap[1] == ' ');
}

/* A single word is also marked for a later part of its spelling, as "COVID19" is for "19". */
static void add_spellings(arena *arena, folded_passage *self, guint first, guint count)
{
    const written_token *tokens = &g_array_index(self->tokens, written_token, first);
    g_autofree char *text = g_strndup(tokens->start, tokens[count - 1].end - tokens->start);
    if (!respell_changes(text))
        return;
    g_autoptr(GString) other = g_string_new(NULL);
    for (int umlauts = 0; umlauts < 2; umlauts++) {
        respell(other, text, (respelling){respell_and_word(NULL), umlauts, false});
        const char *folded = arena_take(arena, fold(other->str));
        FOR_EACH_TOKEN (token, folded)
            if (count == 1 || token == folded + 1)
                g_array_append_vals(self->respelt, &(respelt_tokens){first, count, token - 1}, 1);
    }
}

static void respell_words(arena *arena, folded_passage *self)
{
    enum { MOST_JOINED = 8 };
    const written_token *tokens = (written_token *)self->tokens->data;
    for (guint i = 0; i < self->tokens->len; i++) {
        guint count = 1;
        add_spellings(arena, self, i, count);
        while (count < MOST_JOINED && i + count < self->tokens->len &&
               may_join_next(&tokens[i + count - 1]))
            add_spellings(arena, self, i, ++count);
    }
}

/* ---- Keywords ---- */

static bool stands_at(const keyword_form *form, const char *folded)
{
    const char *wanted = form->text;
    for (; *wanted && *wanted == *folded; wanted++)
        folded++;
    return *wanted == MASK_ANY || (!*wanted && (!*folded || *folded == ' '));
}

static const keyword_form *form_at(const query_keyword *word, const char *folded)
{
    FOR_EACH_IN (const keyword_form, form, word->forms, word->count)
        if (stands_at(form, folded))
            return form;
    return NULL;
}

/* Marks the keyword's tokens, and gives its places. Their positions count from 1. */
static keyword_places find_keyword(arena *arena, folded_passage *self, const query_keyword *word)
{
    keyword_places found = {0};
    written_token *tokens = (written_token *)self->tokens->data;
    const respelt_tokens *others = (respelt_tokens *)self->respelt->data;
    for (guint i = 0, other = 0; word->is_in_text && i < self->tokens->len; i++) {
        const keyword_form *form = form_at(word, self->folded->str + tokens[i].folded);
        size_t count = form ? form->tokens : 0;
        for (; other < self->respelt->len && others[other].first == i; other++)
            if (!form && (form = form_at(word, others[other].folded)))
                count = others[other].count;
        if (!form)
            continue;
        for (size_t n = i; n < MIN(i + count, self->tokens->len); n++)
            tokens[n].is_marked = true;
        found.places = arena_grow(arena, found.places, found.count, sizeof *found.places);
        found.places[found.count++] = (keyword_place){
            .position = i + 1, .tokens = MIN(count, G_MAXUINT8), .is_typed = form->is_typed};
    }
    return found;
}

/* ---- Writing ---- */

/* A character of Chinese takes the room of two letters. */
static size_t width_between(const char *at, const char *end)
{
    size_t width = 0;
    for (; at < end; at = g_utf8_next_char(at))
        width += 1 + g_unichar_iswide(g_utf8_get_char(at));
    return width;
}

/* Whether a reader sees the two tokens as one word, as in "don't" and "3.14". */
static bool are_joined(const written_token *before, const written_token *after)
{
    return before->start == after->start ||
           (text_next_break(before->end) > after->start && !is_unspaced(before->start));
}

/* A line break between two characters of Chinese is no space. */
static void append_gap(GString *out, const written_token *before, const written_token *after)
{
    if (after->start == before->end + 1 && *before->end == '\n' && is_unspaced(before->start) &&
        is_unspaced(after->start))
        return;
    for (const char *at = before->end; at < after->start; at++)
        g_string_append_c(out, (guchar)*at < ' ' ? ' ' : *at);
}

static void append_tokens(GString *out, const written_token *first, const written_token *last)
{
    bool is_open = false;
    for (const written_token *each = first; each <= last; each++) {
        if (each > first && each->start == each[-1].start)
            continue;
        if (is_open && !each->is_marked)
            g_string_append(out, SNIPPET_MARK);
        if (each > first)
            append_gap(out, each - 1, each);
        if (!is_open && each->is_marked)
            g_string_append(out, SNIPPET_MARK);
        is_open = each->is_marked;
        g_string_append_len(out, each->start,
                            (gssize)text_cut(each->start, each->end - each->start, MOST_WIDTH));
    }
    g_string_append(out, is_open ? SNIPPET_MARK : "");
}

/* Adds the punctuation that follows the last word, and an ellipsis if the text goes on. */
static void append_end(GString *out, const char *at)
{
    enum { MOST_SIGNS = 3 };
    for (int i = 0; i < MOST_SIGNS && g_unichar_ispunct(g_utf8_get_char(at)); i++) {
        g_string_append_unichar(out, g_utf8_get_char(at));
        at = g_utf8_next_char(at);
    }
    g_string_append(out, *at ? " " ELLIPSIS : "");
}

static void write_passage(GString *out, const GArray *tokens, guint best, const char *text)
{
    const written_token *all = (const written_token *)tokens->data;
    guint first = best;
    while (first > 0 && width_between(all[first - 1].start, all[best].start) <= USUAL_LEAD)
        first--;
    while (first > 0 && first < best && are_joined(&all[first - 1], &all[first]))
        first++;
    guint last = best;
    for (size_t width = width_between(all[first].start, all[best].end); last + 1 < tokens->len;
         last++) {
        width += width_between(all[last].end, all[last + 1].end);
        if (width > (are_joined(&all[last], &all[last + 1]) ? MOST_WIDTH : USUAL_WIDTH))
            break;
    }
    g_string_append(out, all[first].start > text ? ELLIPSIS " " : "");
    append_tokens(out, &all[first], &all[last]);
    append_end(out, all[last].end);
}

char *snippet_of(const query_keywords *wanted, const char *text, size_t start, size_t end)
{
    g_autoptr(arena) scratch = arena_new();
    g_autoptr(GString) folded = g_string_new(NULL);
    g_autoptr(GArray) tokens = g_array_new(false, false, sizeof(written_token));
    g_autoptr(GArray) respelt = g_array_new(false, false, sizeof(respelt_tokens));
    folded_passage passage = {folded, tokens, respelt};
    fold_words(&passage, text + start, text + end);
    respell_words(scratch, &passage);
    keyword_places found[MAX_KEYWORDS];
    for (size_t i = 0; i < wanted->count; i++)
        found[i] = find_keyword(scratch, &passage, &wanted->words[i]);
    guint32 best = text_best_passage(wanted, found);
    GString *out = g_string_new(NULL);
    if (best)
        write_passage(out, tokens, best - 1, text);
    return g_string_free(out, false);
}

json_t *snippet_as_json(const char *snippet)
{
    json_t *parts = *snippet ? json_array() : NULL;
    for (bool is_marked = false; *snippet; is_marked = !is_marked) {
        size_t length = strcspn(snippet, SNIPPET_MARK);
        if (length > 0)
            json_array_append_new(
                parts, json_pack("{s:s%, s:b}", "text", snippet, length, "match", is_marked));
        snippet += length + (snippet[length] != '\0');
    }
    return parts;
}
