#include "cql/keywords.h"

#include "base/text/fold.h"
#include "base/text/text.h"

#include <string.h>

#define FINDING_RELATIONS "cql.= cql.== cql.adj cql.all cql.any cql.exact cql.scr"

static void add_text(query_keywords *self, GPtrArray *list, const char *folded)
{
    if (*folded && !strpbrk(folded, MASKS) && list->len < MAX_KEYWORDS)
        g_ptr_array_add(list, arena_strdup(self->arena, folded));
}

static void add_identifier(query_keywords *self, const cql_index *index, const char *text)
{
    identifier id = identifier_read(self->arena, index->identifier, text);
    if (id.kind == IDENTIFIER_OTHER && index->kind == INDEX_ANYWHERE)
        return;
    add_text(self, self->identifiers, arena_take(self->arena, fold(id.value)));
    add_text(self, self->identifiers, arena_take(self->arena, fold(id.variant ? id.variant : "")));
}

static void add_words(query_keywords *self, const char *folded, cql_fields fields)
{
    for (const char *word = folded; *word && self->count < MAX_KEYWORDS;
         word += strcspn(word, " ")) {
        size_t length = strcspn(++word, " " MASKS);
        if (length > 0)
            self->words[self->count++] =
                (query_keyword){arena_strndup(self->arena, word, length),
                                word[length] && word[length] != ' ', fields};
    }
}

/* `title` gathers the words of all title clauses that are joined by "and". */
static void add_clause(query_keywords *self, const cql_node *clause, GString *title)
{
    const cql_index *index = clause->index;
    if (!index || index->kind > INDEX_IDENTIFIER ||
        !text_is_one_of(clause->relation.resolved, FINDING_RELATIONS))
        return;
    g_autoptr(GString) folded = g_string_new(NULL);
    for (size_t i = 0; i < clause->term.word_count; i++) {
        fold_append(folded, clause->term.words[i].text);
        if (index->kind == INDEX_IDENTIFIER || index->kind == INDEX_ANYWHERE)
            add_identifier(self, index, clause->term.words[i].text);
    }
    if (index->kind <= INDEX_ANYWHERE)
        add_words(self, folded->str, index->fields);
    if (index->fields & FIELD_BIT(TITLE)) {
        add_text(self, self->titles, folded->str);
        g_string_append(title, folded->str);
    }
}

static void add_node(query_keywords *self, const cql_node *node, GString *title)
{
    if (node->op == CQL_CLAUSE) {
        add_clause(self, node, title);
        return;
    }
    g_autoptr(GString) alternative = node->op == CQL_OR ? g_string_new(NULL) : NULL;
    add_node(self, node->left, alternative ? alternative : title);
    if (node->op != CQL_NOT)
        add_node(self, node->right, alternative ? alternative : title);
}

query_keywords *query_keywords_of(const cql_query *query)
{
    arena *memory = arena_new();
    query_keywords *self = arena_array(memory, query_keywords, 1);
    self->arena = memory;
    self->titles = g_ptr_array_new();
    self->identifiers = g_ptr_array_new();
    g_autoptr(GString) title = g_string_new(NULL);
    add_node(self, query->root, title);

    /* The query "white and plague" may be for the title "White plague", but not for "White". */
    if (title->len > 0) {
        g_ptr_array_set_size(self->titles, 0);
        add_text(self, self->titles, title->str);
    }
    return self;
}

void query_keywords_free(query_keywords *keywords)
{
    g_ptr_array_unref(keywords->titles);
    g_ptr_array_unref(keywords->identifiers);
    arena_free(keywords->arena);
}
