#include "cql/rewrite.h"

#include "base/for_each.h"
#include "base/text/fold.h"
#include "base/text/han.h"
#include "base/text/text.h"
#include "base/text/text_array.h"
#include "base/words/dictionary.h"
#include "cql/sought_words.h"
#include "cql/to_cql.h"

/* Catalogues limit the terms of a query, and each term costs them time. The words of a query share
 * MOST_ADDED further terms. A query with more than MOST_INFLECTED bare words is a program's, and
 * gets none. */
enum { MOST_ADDED = 32, MOST_FOR_A_WORD = 10, MOST_TITLES = 6, LONG_TITLE = 5 };

/* ---- Word forms ---- */

typedef struct {
    arena *arena;
    const word_forms *forms;
    size_t added; /* How many further terms there are so far. */
    size_t share; /* How many each word may have. */
} query_widener;

/* A catalogue would find the pinyin "wo men" for every search for women. */
static bool is_worth_sending(const sought_word *word, const word_form *form)
{
    g_autofree char *folded = form->kind == FORM_SYLLABLES ? fold(word->typed.text) : NULL;
    return folded ? !dictionary_has(DICTIONARY_ENGLISH, folded + 1, true)
                  : form->kind <= FORM_LIKELY && !strchr(word->typed.text, '&');
}

/* The typed word comes first. The caller frees the array. */
static GPtrArray *texts_to_send(const sought_word *word)
{
    GPtrArray *texts = g_ptr_array_new_with_free_func(g_free);
    text_array_take_once(texts, g_strdup(word->typed.text));
    for (han_form form = 0; form < HAN_FORMS && fold_has_unspaced(word->typed.text); form++)
        text_array_take_once(texts, han_convert(word->typed.text, form));
    for (const word_form *form = word->forms + 1; form < word->forms + word->count; form++)
        if (is_worth_sending(word, form))
            text_array_take_once(texts, g_strdup(form->text));
    return texts;
}

static const cql_node *widen_word(query_widener *self, const cql_node *clause,
                                  const sought_word *word, bool *is_changed)
{
    g_autoptr(GPtrArray) texts = texts_to_send(word);
    size_t count = MIN(texts->len, 1 + MIN(self->share, MOST_ADDED - self->added));
    self->added += count - 1;
    const cql_node *any = NULL;
    for (size_t i = 0; i < count; i++) {
        cql_word form = {texts->pdata[i], word->typed.at_start, word->typed.at_end};
        any = cql_join(self->arena, any, CQL_OR, cql_clause_with_word(self->arena, clause, &form));
    }
    *is_changed |= count > 1;
    return any;
}

/* Widens the words of one part, and moves `*word` past them. A catalogue may divide Chinese in its
 * own way, so the part is also sent whole. */
static const cql_node *widen_part(query_widener *self, const cql_node *clause, const cql_word *part,
                                  const sought_word **word, bool *is_changed)
{
    const cql_node *all = widen_word(self, clause, (*word)++, is_changed);
    if (!(*word)->continues_part)
        return all;
    while ((*word)->continues_part)
        all = cql_join(self->arena, all, CQL_AND, widen_word(self, clause, (*word)++, is_changed));
    *is_changed = true;
    return cql_join(self->arena, cql_clause_with_word(self->arena, clause, part), CQL_OR, all);
}

static const cql_node *widen_clause(query_widener *self, const cql_node *clause)
{
    g_autoptr(arena) scratch = arena_new();
    g_autoptr(diag) problem = NULL;
    cql_match match;
    if (clause->modifiers || !cql_read_clause(scratch, clause, 0, false, &match, &problem) ||
        !match_is_bare(&match))
        return clause;
    const sought_word *word = sought_words_of(scratch, &match, self->forms);
    const cql_node *all = NULL;
    bool is_changed = false;
    for (size_t i = 0; i < match.part_count; i++)
        all = cql_join(self->arena, all, match.relation == MATCH_ANY ? CQL_OR : CQL_AND,
                       widen_part(self, clause, &match.parts[i], &word, &is_changed));
    return is_changed ? all : clause;
}

/* Returns the node itself if nothing in it changes. */
static const cql_node *widen(query_widener *self, const cql_node *node)
{
    if (node->op == CQL_CLAUSE)
        return widen_clause(self, node);
    if (node->op == CQL_PROX)
        return node;
    cql_node copy = *node;
    copy.left = widen(self, node->left);
    copy.right = widen(self, node->right);
    return copy.left == node->left && copy.right == node->right
               ? node
               : arena_memdup(self->arena, &copy, sizeof copy);
}

static size_t count_bare_words(const cql_node *node)
{
    if (node->op != CQL_CLAUSE)
        return count_bare_words(node->left) + count_bare_words(node->right);
    return node->index && node->index->kind == INDEX_ANYWHERE ? node->term.word_count : 0;
}

cql_query *cql_with_word_forms(const cql_query *query, const word_forms *forms)
{
    if (count_bare_words(query->root) > MOST_INFLECTED)
        return NULL;
    g_autoptr(arena) memory = arena_new();
    query_widener self = {memory, forms, 0,
                          CLAMP(MOST_ADDED / MAX(forms->count, 1), 1, MOST_FOR_A_WORD)};
    const cql_node *root = widen(&self, query->root);
    return root != query->root ? cql_query_derive(query, g_steal_pointer(&memory), root) : NULL;
}

/* ---- The whole title ---- */

static bool asks_for_whole_title(const cql_node *node)
{
    if (node->op != CQL_CLAUSE)
        return node->op == CQL_AND &&
               (asks_for_whole_title(node->left) || asks_for_whole_title(node->right));
    return node->index && node->index->fields & FIELD_BIT(TITLE) &&
           (g_str_equal(node->relation.resolved, "cql.==") ||
            g_str_equal(node->relation.resolved, "cql.exact"));
}

/* Adds the title with each of its words in turn in its likeliest other form. That is not done for a
 * single word, where the other form's titles could crowd out the one that is meant. */
static void add_inflected_titles(GPtrArray *titles, const char *title, const word_forms *forms)
{
    g_auto(GStrv) words = g_strsplit(title, " ", -1);
    for (size_t i = g_strv_length(words); i-- > 0 && words[1];) {
        g_autofree char *small = g_utf8_strdown(words[i], -1);
        FOR_EACH_IN (const inflected_word, each, forms->words, forms->count) {
            if (!g_str_equal(each->word, small) || each->count == 0 ||
                each->forms[0].kind != FORM_LIKELY)
                continue;
            char *typed = words[i];
            words[i] = (char *)each->forms[0].text;
            text_array_take_once(titles, g_strjoinv(" ", words));
            words[i] = typed;
        }
    }
}

/* Catalogues differ on whether a whole title has its subtitle. Few titles have all of many words,
 * or all of a few with "not" among them, so that is asked for instead. */
static bool is_asked_by_words(const cql_query *query, const char *title)
{
    g_auto(GStrv) words = g_strsplit(title, " ", LONG_TITLE);
    bool is_specific = g_strv_length(words) == LONG_TITLE;
    for (char **word = words; *word; word++)
        is_specific |= text_is_one_of(*word, "or not");
    return is_specific && count_bare_words(query->root) > 0;
}

static const cql_node *with_all_words(arena *arena, const char *title)
{
    cql_node *clause = cql_simple_clause(arena, "dc.title", "all", title);
    clause->term = cql_term_read(arena, clause->term.written, 0, true);
    return clause;
}

static const cql_node *with_whole_title(arena *arena, const char *title, const word_forms *forms)
{
    g_autoptr(GPtrArray) titles = g_ptr_array_new_with_free_func(g_free);
    text_array_take_once(titles, g_strdup(title));
    /* Some catalogues count a title's article as part of it. */
    if (g_str_is_ascii(title) && g_ascii_strncasecmp(title, "the ", strlen("the ")) != 0)
        text_array_take_once(titles, g_strconcat("the ", title, NULL));
    add_inflected_titles(titles, title, forms);

    const cql_node *any = NULL;
    for (guint i = 0; i < MIN(titles->len, MOST_TITLES); i++)
        any = cql_join(arena, any, CQL_OR,
                       cql_simple_clause(arena, "dc.title", "==", titles->pdata[i]));
    return any;
}

cql_query *cql_with_whole_title(const cql_query *query, const query_keywords *keywords,
                                const word_forms *forms)
{
    if (keywords->title_count == 0 || keywords->identifiers->len > 0 ||
        asks_for_whole_title(query->root))
        return NULL;
    const char *title = keywords->titles[0].typed;
    arena *memory = arena_new();
    const cql_node *narrowing = is_asked_by_words(query, title)
                                    ? with_all_words(memory, title)
                                    : with_whole_title(memory, title, forms);
    return cql_query_derive(query, memory, cql_join(memory, query->root, CQL_AND, narrowing));
}
