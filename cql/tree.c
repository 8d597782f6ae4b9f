#include "cql/tree.h"

#include "base/text/fold.h"
#include "base/text/text.h"

#include <string.h>

cql_query *cql_query_new(arena *arena, const cql_node *root)
{
    return arena_memdup(arena, &(cql_query){.arena = arena, .root = root}, sizeof(cql_query));
}

cql_query *cql_query_derive(const cql_query *base, arena *arena, const cql_node *root)
{
    cql_query *self = cql_query_new(arena, root);
    self->base = cql_query_ref(base);
    return self;
}

const cql_node *cql_join(arena *arena, const cql_node *left, cql_operator op, const cql_node *right)
{
    if (!left)
        return right;
    cql_node node = {.op = op, .left = left, .right = right};
    node.depth = MAX(left->depth, right->depth) + 1;
    return arena_memdup(arena, &node, sizeof node);
}

cql_node *cql_empty_clause(arena *arena, const char *index, const char *relation)
{
    cql_node clause = {.depth = 1,
                       .index_name = {index, index, 0},
                       .index = cql_index_find(index, true),
                       .relation = {relation, arena_printf(arena, "cql.%s", relation), 0}};
    return arena_memdup(arena, &clause, sizeof clause);
}

cql_query *cql_query_ref(const cql_query *query)
{
    cql_query *shared = (cql_query *)query;
    g_atomic_int_inc(&shared->extra_refs);
    return shared;
}

void cql_query_unref(cql_query *query)
{
    if (g_atomic_int_add(&query->extra_refs, -1) > 0)
        return;
    g_clear_pointer(&query->base, cql_query_unref);
    arena_free(query->arena);
}

const char *cql_operator_name(cql_operator op)
{
    static const char *const names[] = {
        [CQL_AND] = "and", [CQL_OR] = "or", [CQL_NOT] = "not", [CQL_PROX] = "prox"};
    return names[op];
}

static bool ends_word(const char *text)
{
    return !*text || g_unichar_isspace(g_utf8_get_char(text));
}

/* Reads the word at `text`, and returns where it ends. */
static const char *read_word(const char *text, bool masked, GString *out, cql_word *word,
                             diag_code *fault)
{
    for (const char *start = text; !ends_word(text); text = g_utf8_next_char(text)) {
        if (*text == '\\' && text[1] && strchr("*?^\"\\", text[1]))
            g_string_append_c(out, *++text);
        else if (!masked || !strchr("*?^\\", *text))
            g_string_append_unichar(out, g_utf8_get_char(text));
        else if (*text == '\\')
            *fault = DIAG_ESCAPE;
        else if (*text == '?')
            g_string_append_c(out, MASK_ONE);
        else if (*text == '*' && (out->len == 0 || out->str[out->len - 1] != MASK_ANY))
            g_string_append_c(out, MASK_ANY);
        else if (*text == '^' && text == start)
            word->at_start = true;
        else if (*text == '^' && ends_word(text + 1))
            word->at_end = true;
        else if (*text == '^')
            *fault = DIAG_ANCHOR_POSITION;
    }
    if (out->len == 0 && !*fault)
        *fault = DIAG_ANCHOR_POSITION;
    return text;
}

cql_term cql_term_read(arena *arena, const char *written, size_t position, bool masked)
{
    cql_term term = {.written = written, .position = position};
    cql_word *words = NULL;
    unsigned repairs = 0;
    g_autoptr(GString) word_text = g_string_new(NULL);

    for (const char *text = text_repair(arena, written, &repairs); *text;) {
        if (ends_word(text)) {
            text = g_utf8_next_char(text);
            continue;
        }
        cql_word word = {0};
        text = read_word(text, masked, g_string_truncate(word_text, 0), &word, &term.fault);
        word.text = arena_strdup(arena, word_text->str);
        words = arena_grow(arena, words, term.word_count, sizeof *words);
        words[term.word_count++] = word;
    }
    term.words = words;
    return term;
}
