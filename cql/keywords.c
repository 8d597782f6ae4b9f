#include "cql/keywords.h"

#include "base/append.h"
#include "base/for_each.h"
#include "base/text/fold.h"
#include "base/text/text.h"
#include "base/words/function_words.h"
#include "cql/local_indexes.h"
#include "cql/sought_words.h"

enum { MOST_READINGS = 4, LONGEST_TITLE = 2000, MOST_NAME_WORDS = 3 };

/* Beside other words these add little to a score, and would take most of a store's time. */
#define COMMONEST_WORDS "and for in of on the to"

/* ---- Words ---- */

void keyword_add_form(query_keywords *keywords, query_keyword *to, const char *folded,
                      const char *language, bool is_typed)
{
    FOR_EACH_IN (const keyword_form, each, to->forms, to->count)
        if (g_str_equal(each->text, folded) && (!each->language || each->language == language))
            return;
    keyword_form form = {arena_strdup(keywords->arena, folded), language, 0, is_typed};
    FOR_EACH_TOKEN (token, folded)
        form.tokens++;
    to->forms = arena_grow(keywords->arena, to->forms, to->count, sizeof form);
    to->forms[to->count++] = form;
}

/* Whatever follows a mask is left out. It gives NULL if that leaves nothing. */
static const char *fold_form(arena *scratch, const char *text)
{
    char *folded = arena_take(scratch, fold(text));
    char *mask = strpbrk(folded, MASKS);
    if (mask && mask[-1] == ' ')
        mask[-1] = '\0';
    else if (mask)
        memcpy(mask, (char[]){MASK_ANY, '\0'}, 2);
    return *folded ? folded : NULL;
}

/* Gives NULL if there is no such keyword, and no room for another. */
static query_keyword *find_keyword(query_keywords *self, const char *folded)
{
    FOR_EACH_IN (query_keyword, each, self->words, self->count)
        if (g_str_equal(each->forms[0].text, folded))
            return each;
    return self->count < MAX_KEYWORDS ? &self->words[self->count++] : NULL;
}

static query_keyword *add_word(query_keywords *self, arena *scratch, const sought_word *word,
                               cql_fields fields)
{
    const char *typed = fold_form(scratch, word->forms[0].text);
    query_keyword *keyword = typed ? find_keyword(self, typed) : NULL;
    if (!keyword)
        return NULL;
    keyword->fields |= (fields & ALL_FIELDS) | fields_of_authorities(fields);
    keyword->is_in_text |= fields_have_text(fields);
    FOR_EACH_IN (const word_form, form, word->forms, word->count) {
        const char *folded = fold_form(scratch, form->text);
        if (folded)
            keyword_add_form(self, keyword, folded, form->language, form->kind == FORM_TYPED);
    }
    return keyword;
}

static void add_phrase(query_keywords *self, arena *scratch, const sought_word *first,
                       cql_fields fields)
{
    const char *text = first->typed.text;
    for (const sought_word *next = first + 1; next->continues_part; next++)
        text = arena_printf(scratch, "%s%s", text, next->typed.text);
    sought_word whole = sought_phrase(scratch, &(cql_word){.text = text});
    query_keyword *keyword = add_word(self, scratch, &whole, fields);
    if (keyword)
        keyword->is_phrase = true;
}

static void add_words(query_keywords *self, arena *scratch, const cql_match *match,
                      const word_forms *forms)
{
    cql_fields fields = match->clause->index->fields;
    const sought_word *words = sought_words_of(scratch, match, forms);
    for (const sought_word *each = words; each->count > 0; each++)
        if (words[1].count == 0 || !text_is_one_of(each->typed.text, COMMONEST_WORDS))
            add_word(self, scratch, each, fields);
        else
            self->passed_over++;
    for (const sought_word *each = words; each->count > 0; each++)
        if (!each->continues_part && each[1].continues_part)
            add_phrase(self, scratch, each, fields);
}

/* ---- Identifiers ---- */

static void add_spelling(query_keywords *self, const char *text)
{
    char *folded = arena_take(self->arena, fold(text ? text : ""));
    if (*folded && !strpbrk(folded, MASKS) && self->identifiers->len < MAX_KEYWORDS)
        g_ptr_array_add(self->identifiers, folded);
}

static void add_identifiers(query_keywords *self, arena *scratch, const cql_node *clause)
{
    for (size_t i = 0; i < clause->term.word_count; i++) {
        identifier id =
            identifier_read(scratch, clause->index->identifier, clause->term.words[i].text);
        if (id.kind == IDENTIFIER_OTHER && clause->index->kind == INDEX_ANYWHERE)
            continue;
        add_spelling(self, id.value);
        add_spelling(self, id.variant);
    }
}

/* ---- Titles ---- */

static const char *write_key(GString *key, const char *title, size_t length, bool is_loose)
{
    g_string_truncate(key, 0);
    for (const char *token = title + 1; token < title + length;) {
        size_t size = fold_token_length(token);
        if (!is_loose || !is_function_word(token, size))
            append_bytes(key, token, size);
        token += size + 1;
    }
    return key->str;
}

const char *title_exact_key(GString *key, const char *title, size_t length)
{
    return write_key(key, title, length, false);
}

const char *title_loose_key(GString *key, const char *title, size_t length)
{
    return *write_key(key, title, length, true) ? key->str : write_key(key, title, length, false);
}

/* The titles that a part of the query may stand for. Each "or" gives another. */
typedef struct {
    const char *texts[MOST_READINGS];
    size_t count;
    bool is_bare;
} title_readings;

static void add_reading(title_readings *to, const char *text)
{
    if (to->count < MOST_READINGS && strlen(text) <= LONGEST_TITLE)
        to->texts[to->count++] = text;
}

/* In "pride and prejudice", the boolean is a word of the title. */
static title_readings join_readings(arena *scratch, title_readings left, title_readings right)
{
    if (left.count == 0 || right.count == 0)
        return left.count > 0 ? left : right;
    title_readings joined = {.is_bare = left.is_bare && right.is_bare};
    for (size_t i = 0; i < left.count * right.count; i++)
        add_reading(&joined,
                    arena_printf(scratch, joined.is_bare ? "%s and %s" : "%s %s",
                                 left.texts[i / right.count], right.texts[i % right.count]));
    return joined;
}

static title_readings add_clause(query_keywords *self, arena *scratch, const cql_node *clause,
                                 const word_forms *forms)
{
    title_readings readings = {.is_bare = !clause->index_name.written};
    g_autoptr(diag) problem = NULL;
    cql_match match;
    if (local_index_of_text(clause)) {
        cql_node *resolved = arena_memdup(scratch, clause, sizeof *clause);
        resolved->index = &full_text_index;
        clause = resolved;
    }
    if (!clause->index || clause->index->kind > INDEX_IDENTIFIER ||
        !cql_read_clause(scratch, clause, ~(unsigned)OPTION_FACET, false, &match, &problem) ||
        match.relation > MATCH_EXACT)
        return readings;
    if (match.kind == INDEX_IDENTIFIER || match.kind == INDEX_ANYWHERE)
        add_identifiers(self, scratch, clause);
    if (match.kind <= INDEX_ANYWHERE && self->count < MAX_KEYWORDS)
        add_words(self, scratch, &match, forms);
    if (clause->index->fields & FIELD_BIT(TITLE))
        add_reading(&readings, cql_term_joined(scratch, &clause->term).text);
    return readings;
}

static title_readings add_node(query_keywords *self, arena *scratch, const cql_node *node,
                               const word_forms *forms)
{
    if (node->op == CQL_CLAUSE)
        return add_clause(self, scratch, node, forms);
    title_readings left = add_node(self, scratch, node->left, forms);
    if (node->op == CQL_NOT)
        return left;
    title_readings right = add_node(self, scratch, node->right, forms);
    if (node->op != CQL_OR)
        return join_readings(scratch, left, right);
    for (size_t i = 0; i < left.count; i++)
        add_reading(&right, left.texts[i]);
    return right;
}

static void add_title(query_keywords *self, const char *typed, const char *folded, size_t length,
                      keyword_set name)
{
    g_autoptr(GString) key = g_string_new(NULL);
    if (length == 0 || self->title_count == MAX_SOUGHT_TITLES)
        return;
    sought_title *title = &self->titles[self->title_count++];
    *title = (sought_title){.typed = arena_strdup(self->arena, typed), .name = name};
    title->exact = arena_strdup(self->arena, title_exact_key(key, folded, length));
    title->loose = arena_strdup(self->arena, title_loose_key(key, folded, length));
}

/* Finds the keyword that the text starts or ends with, and could be part of a name; or gives -1. */
static int find_name_word(const query_keywords *self, const char *start, size_t length,
                          bool is_at_end)
{
    for (size_t i = 0; i < self->count; i++) {
        const char *word = self->words[i].forms[0].text;
        size_t size = strlen(word);
        if (self->words[i].fields & FIELD_BIT(PERSON) && size < length &&
            (is_at_end ? memcmp(start + length - size, word, size) == 0
                       : memcmp(start, word, size) == 0 && start[size] == ' '))
            return (int)i;
    }
    return -1;
}

/* "austen pride prejudice" may be Austen's "Pride prejudice", or Prejudice's "Austen pride". */
static void add_titles_with_name(query_keywords *self, const char *typed, const char *folded,
                                 bool is_at_end)
{
    keyword_set name = 0;
    size_t length = strlen(folded);
    for (int words = 0, found;
         words < MOST_NAME_WORDS && (found = find_name_word(self, folded, length, is_at_end)) >= 0;
         words++) {
        size_t size = strlen(self->words[found].forms[0].text);
        name |= (keyword_set)1 << found;
        folded += is_at_end ? 0 : size;
        length -= size;
        add_title(self, typed, folded, length, name);
    }
}

static int by_length(const void *a, const void *b)
{
    return (int)strlen(*(const char *const *)b) - (int)strlen(*(const char *const *)a);
}

/* A pasted title such as "War, not peace" is also read as CQL, which must not put "War" first. */
static bool is_part_of_title(const query_keywords *self, const char *folded)
{
    g_autoptr(GString) key = g_string_new(NULL);
    title_exact_key(key, folded, strlen(folded));
    for (size_t i = 0; i < self->title_count; i++)
        if (strstr(self->titles[i].exact, key->str))
            return true;
    return false;
}

static void add_titles(query_keywords *self, arena *scratch, title_readings readings)
{
    qsort(readings.texts, readings.count, sizeof *readings.texts, by_length);
    for (size_t i = 0; i < readings.count; i++) {
        sought_word title = sought_phrase(scratch, &(cql_word){.text = readings.texts[i]});
        bool is_left_out = strpbrk(title.typed.text, MASKS) ||
                           is_part_of_title(self, arena_take(scratch, fold(title.typed.text)));
        for (size_t n = 0; n < MIN(title.count, MOST_READINGS) && !is_left_out; n++) {
            const char *folded = arena_take(scratch, fold(title.forms[n].text));
            add_title(self, title.typed.text, folded, strlen(folded), 0);
        }
    }
    if (self->title_count == 0)
        return;
    const char *folded = arena_take(scratch, fold(self->titles[0].typed));
    add_titles_with_name(self, self->titles[0].typed, folded, false);
    add_titles_with_name(self, self->titles[0].typed, folded, true);
}

query_keywords *query_keywords_of(const cql_query *query, const word_forms *forms)
{
    arena *memory = arena_new();
    query_keywords *self = arena_array(memory, query_keywords, 1);
    self->arena = memory;
    self->identifiers = g_ptr_array_new();
    g_autoptr(arena) scratch = arena_new();
    add_titles(self, scratch, add_node(self, scratch, query->root, forms));
    return self;
}

void query_keywords_free(query_keywords *keywords)
{
    g_ptr_array_unref(keywords->identifiers);
    arena_free(keywords->arena);
}
