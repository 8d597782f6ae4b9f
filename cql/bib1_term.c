#include "cql/bib1_term.h"

#include "base/text/date.h"
#include "base/text/fold.h"
#include "base/text/text.h"
#include "cql/bib1_masks.h"
#include "cql/local_indexes.h"
#include "cql/to_cql.h"

#include <yaz/diagbib1.h>

enum { LC_CALL_NUMBER = 16, DEWEY_NUMBER = 13, DEWEY_DIGITS = 3, LCCN_SERIAL_DIGITS = 6 };

typedef struct {
    arena *arena;
    const bib1_attributes *attributes;
    const int *of; /* the attributes' values */
    diag **problem;
    const char *indexes;
    const cql_index *index; /* as a store has it; NULL if it is unknown, or there are several */
    cql_word *words;
    size_t word_count;
    const char *relation;
} term_translation;

static term_translation begin(arena *arena, const bib1_attributes *attributes, diag **problem)
{
    const cql_node *clause = cql_empty_clause(arena, attributes->indexes, "=");
    return (term_translation){.arena = arena,
                              .attributes = attributes,
                              .of = attributes->of,
                              .problem = problem,
                              .indexes = attributes->indexes,
                              .index = local_index_of_books(arena, &default_local_indexes, clause)};
}

static bool is_of_kind(const term_translation *self, cql_index_kind kind)
{
    return self->index && self->index->kind == kind;
}

/* The other indexes hold numbers, codes or dates, which are always compared whole. */
static bool is_of_words(const term_translation *self)
{
    return !self->index || self->index->kind <= INDEX_ANYWHERE;
}

static bool is_truncated(const int *of)
{
    return of[BIB1_TRUNCATION] >= BIB1_RIGHT && of[BIB1_TRUNCATION] <= BIB1_BOTH;
}

/* ---- The words ---- */

static bool read_words(term_translation *self, const char *term)
{
    g_autoptr(GString) written = g_string_new(NULL);
    if (!bib1_write_masks(written, self->attributes, term, self->problem))
        return false;
    cql_term read = cql_term_read(self->arena, written->str, 0, true);
    self->words = (cql_word *)read.words;
    self->word_count = read.word_count;
    return true;
}

/* Bib-1 writes a date as YYYYMMDD, with zeros for a month or day that is not given. */
static const char *respell_date(const term_translation *self, const char *term)
{
    size_t length = strlen(term);
    date_span span;
    if (self->of[BIB1_STRUCTURE] == BIB1_FREE_DATE && self->of[BIB1_RELATION] != BIB1_WITHIN &&
        date_find(term, &span))
        return date_write(self->arena, span);
    if (strspn(term, DIGITS) != length ||
        (length != strlen("YYYYMM") && length != strlen("YYYYMMDD")))
        return term;
    char *date = arena_printf(self->arena, "%.4s-%.2s-%s", term, term + 4, term + 6);
    while (g_str_has_suffix(date, "-") || g_str_has_suffix(date, "-00"))
        *strrchr(date, '-') = '\0';
    return date;
}

/* ---- The relation ---- */

static const char *comparison_of(int relation)
{
    static const char *const comparisons[] = {NULL, "<", "<=", NULL, ">=", ">", "<>"};
    if (relation == BIB1_WITHIN)
        return "within";
    return relation <= BIB1_UNEQUAL ? comparisons[relation] : NULL;
}

static const char *modifier_of(int relation)
{
    static const char *const modifiers[] = {"/phonetic", "/stem", "/relevant"};
    return relation >= BIB1_PHONETIC && relation <= BIB1_RELEVANCE
               ? modifiers[relation - BIB1_PHONETIC]
               : "";
}

static bool is_list(int structure)
{
    return structure == BIB1_WORD_LIST || structure == BIB1_FREE_TEXT ||
           structure == BIB1_DOCUMENT_TEXT;
}

/* Whether the client has left it to the server how several words belong together. */
static bool is_loose(int structure)
{
    return structure == 0 || structure == BIB1_WORD || structure == BIB1_NAME ||
           structure == BIB1_FREE_NAME;
}

static bool asks_for_whole_value(const int *of)
{
    bool is_string = of[BIB1_STRUCTURE] == BIB1_STRING || of[BIB1_STRUCTURE] == BIB1_KEY;
    return of[BIB1_COMPLETENESS] == BIB1_WHOLE_FIELD || (is_string && !of[BIB1_COMPLETENESS]);
}

/* Evergreen calls an ISBN a word list, and one ISBN may be typed with spaces. */
static bool is_list_of_values(const term_translation *self)
{
    for (size_t i = 0; is_of_kind(self, INDEX_IDENTIFIER) && i < self->word_count; i++)
        if (!identifier_recognise(self->arena, self->words[i].text).kind)
            return false;
    return is_list(self->of[BIB1_STRUCTURE]);
}

static const char *relation_of_words(const term_translation *self, bool in_prox)
{
    int structure = self->of[BIB1_STRUCTURE];
    if (asks_for_whole_value(self->of))
        return "==";
    if (!is_loose(structure) && !is_list(structure))
        return "adj";
    if (self->word_count < 2)
        return "=";
    if (is_list(structure))
        return structure == BIB1_WORD_LIST ? "all" : "any";
    bool is_shelf = self->index && self->index->fields & SHELF_FIELDS;
    return in_prox || is_shelf || self->of[BIB1_POSITION] == BIB1_FIRST_IN_FIELD ? "adj" : "all";
}

static const char *choose_relation(const term_translation *self, bool in_prox)
{
    if (comparison_of(self->of[BIB1_RELATION]))
        return comparison_of(self->of[BIB1_RELATION]);
    if (is_of_words(self))
        return relation_of_words(self, in_prox);
    if (self->word_count < 2 || !is_list_of_values(self))
        return "=";
    return self->of[BIB1_STRUCTURE] == BIB1_WORD_LIST ? "all" : "any";
}

static bool check_subfields(const term_translation *self)
{
    static const char *const why = "sources are not searched by subfield";
    if (is_of_words(self) && self->of[BIB1_POSITION] == BIB1_FIRST_IN_SUBFIELD)
        return bib1_refuse(self->attributes, BIB1_POSITION, why, self->problem);
    if (is_of_words(self) && self->of[BIB1_COMPLETENESS] == BIB1_WHOLE_SUBFIELD)
        return bib1_refuse(self->attributes, BIB1_COMPLETENESS, why, self->problem);
    return true;
}

static bool check_combination(const term_translation *self)
{
    const int *of = self->of;
    bool is_range = comparison_of(of[BIB1_RELATION]) && of[BIB1_RELATION] != BIB1_UNEQUAL;
    if (is_range && is_truncated(of) && !is_of_kind(self, INDEX_DATE))
        return bib1_refuse_pair(self->attributes, BIB1_RELATION, BIB1_TRUNCATION, self->problem);
    if (comparison_of(of[BIB1_RELATION]) && strchr(self->indexes, ' '))
        return bib1_refuse_pair(self->attributes, BIB1_USE, BIB1_RELATION, self->problem);
    if (is_of_words(self) && self->word_count > 1 && is_list(of[BIB1_STRUCTURE]) &&
        of[BIB1_COMPLETENESS] == BIB1_WHOLE_FIELD)
        return bib1_refuse_pair(self->attributes, BIB1_STRUCTURE, BIB1_COMPLETENESS, self->problem);
    return check_subfields(self);
}

/* ---- Truncation at the ends ---- */

static bool is_by_words(const term_translation *self)
{
    return text_is_one_of(self->relation, "all any within");
}

/* Koha truncates every ISBN and ISSN, to get past a "(pbk.)" after it. A whole number is better
 * sought without a mask, since it is then found in all its spellings. Ten digits that begin with
 * 978 or 979 are more likely the start of a longer number. */
static bool is_whole_number(const term_translation *self, const char *term)
{
    if (!is_of_kind(self, INDEX_IDENTIFIER) || self->of[BIB1_TRUNCATION] != BIB1_RIGHT)
        return false;
    identifier id = identifier_read(self->arena, self->index->identifier, term);
    size_t length = strlen(id.value);
    if (id.kind == IDENTIFIER_ISSN)
        return id.variant;
    bool has_prefix = text_after(id.value, "978") || text_after(id.value, "979");
    return id.kind == IDENTIFIER_ISBN && length == (has_prefix ? 13 : 10);
}

/* A mask after the full stop of "Capek, K." would ask for a further word. */
static const char *truncate_right(const term_translation *self, const char *word)
{
    size_t length = strlen(word);
    while (is_of_words(self) && length > 0 && strchr(".,:;/!?)]\"", word[length - 1]))
        length--;
    return arena_printf(self->arena, "%.*s%c", (int)length, word, MASK_ANY);
}

/* A term of nothing but signs gets no mask, which would then find every record. */
static void truncate_words(term_translation *self)
{
    int truncation = self->of[BIB1_TRUNCATION];
    size_t last = self->word_count - 1;
    while (last > 0 && !fold_has_tokens(self->words[last].text))
        last--;
    for (size_t i = 0; i <= last && fold_has_tokens(self->words[last].text); i++) {
        cql_word *word = &self->words[i];
        bool is_each = is_by_words(self) && fold_has_tokens(word->text);
        if (truncation != BIB1_LEFT && (is_each || i == last))
            word->text = truncate_right(self, word->text);
        if (truncation != BIB1_RIGHT && (is_each || i == 0))
            word->text = arena_printf(self->arena, "%c%s", MASK_ANY, word->text);
    }
}

/* ---- Writing ---- */

/* The words may be found in any of the indexes. */
static void write_alternatives(const term_translation *self, GString *out, const char *relation,
                               const cql_word *words, size_t count)
{
    g_auto(GStrv) indexes = g_strsplit(self->indexes, " ", -1);
    g_string_append(out, indexes[1] ? "(" : "");
    for (char **index = indexes; *index; index++) {
        g_string_append(out, index > indexes ? " or " : "");
        cql_write_text(out, *index);
        g_string_append_printf(out, " %s%s \"", relation, modifier_of(self->of[BIB1_RELATION]));
        for (size_t i = 0; i < count; i++)
            cql_write_word(g_string_append(out, i > 0 ? " " : ""), &words[i]);
        g_string_append_c(out, '"');
    }
    g_string_append(out, indexes[1] ? ")" : "");
}

/* Each word may be in another of the indexes. A sign stays with the word before it. */
static void write_each_word(const term_translation *self, GString *out)
{
    g_string_append_c(out, '(');
    for (size_t first = 0, end = 0; first < self->word_count; first = end) {
        while (end < self->word_count && !fold_has_tokens(self->words[end++].text))
            continue;
        while (end < self->word_count && !fold_has_tokens(self->words[end].text))
            end++;
        g_string_append(out, first > 0 ? " and " : "");
        write_alternatives(self, out, "=", self->words + first, end - first);
    }
    g_string_append_c(out, ')');
}

static const char *write_clauses(const term_translation *self)
{
    GString *out = g_string_new(NULL);
    if (strchr(self->indexes, ' ') && g_str_equal(self->relation, "all"))
        write_each_word(self, out);
    else
        write_alternatives(self, out, self->relation, self->words, self->word_count);
    return arena_take(self->arena, g_string_free(out, false));
}

/* Asks for the records that have any value in the index. */
static const char *write_any_value(term_translation *self)
{
    if (is_of_kind(self, INDEX_ANYWHERE) || is_of_kind(self, INDEX_RECORD_ID) ||
        is_of_kind(self, INDEX_ALL_RECORDS))
        return "cql.allRecords = 1";
    self->words = arena_array(self->arena, cql_word, 1);
    self->words->text = arena_printf(self->arena, "%c", MASK_ANY);
    self->word_count = 1;
    self->relation = "=";
    return write_clauses(self);
}

/* A hyphen in an LCCN stands for the zeros that fill its serial number up to six digits. Gives the
 * number of those in a right-truncated term, or 0. */
static size_t zeros_left_out(const term_translation *self)
{
    const char *hyphen = strrchr(self->words[self->word_count - 1].text, '-');
    if (!hyphen || !self->index || self->index->identifier != IDENTIFIER_LCCN ||
        self->of[BIB1_TRUNCATION] != BIB1_RIGHT || !g_str_equal(self->relation, "="))
        return 0;
    size_t digits = strspn(hyphen + 1, DIGITS);
    return digits > 0 && !hyphen[1 + digits] ? LCCN_SERIAL_DIGITS - MIN(digits, LCCN_SERIAL_DIGITS)
                                             : 0;
}

/* 36-1234 is itself, and the start of 36-12345 and of 36-123456. Each has its own zeros. */
static const char *write_lccn_starts(const term_translation *self, size_t zeros)
{
    cql_word *last = &self->words[self->word_count - 1];
    const char *typed = last->text;
    const char *serial = strrchr(typed, '-') + 1;
    const char *clauses = write_clauses(self);
    while (zeros-- > 0) {
        last->text = arena_printf(self->arena, "%.*s%.*s%s%c", (int)(serial - typed), typed,
                                  (int)zeros, "00000", serial, MASK_ANY);
        clauses = arena_printf(self->arena, "%s or %s", clauses, write_clauses(self));
    }
    return arena_printf(self->arena, "(%s)", clauses);
}

/* Koha's Dewey box sends the attribute of LC call numbers, none of which begins with digits. */
static bool is_dewey_from_koha(const int *of, const char *term)
{
    return of[BIB1_USE] == LC_CALL_NUMBER && !of[BIB1_RELATION] && !of[BIB1_STRUCTURE] &&
           strspn(term, DIGITS) == DEWEY_DIGITS;
}

const char *bib1_term_to_cql(arena *arena, const bib1_attributes *attributes, const char *term,
                             bool in_prox, diag **problem)
{
    term_translation self = begin(arena, attributes, problem);
    const int *of = attributes->of;
    if (of[BIB1_RELATION] == BIB1_ALWAYS_MATCHES || is_of_kind(&self, INDEX_ALL_RECORDS))
        return write_any_value(&self);
    if (!read_words(&self, is_of_kind(&self, INDEX_DATE) ? respell_date(&self, term) : term) ||
        !check_combination(&self))
        return NULL;
    if (self.word_count == 0) {
        diag_set(problem, DIAG_EMPTY_TERM, NULL, "a term has nothing to look for");
        return NULL;
    }
    self.relation = choose_relation(&self, in_prox);
    size_t zeros = zeros_left_out(&self);
    if (zeros > 0)
        return write_lccn_starts(&self, zeros);
    if (is_truncated(of) && !is_whole_number(&self, term))
        truncate_words(&self);
    self.words->at_start = of[BIB1_POSITION] == BIB1_FIRST_IN_FIELD && is_of_words(&self) &&
                           text_is_one_of(self.relation, "= adj all any");
    if (is_dewey_from_koha(of, term))
        self.indexes =
            arena_printf(arena, "%s %s", self.indexes, bib1_indexes_of_use(arena, DEWEY_NUMBER));
    return write_clauses(&self);
}

/* The Bath profile asks for headings as phrases that are first in their field. */
static bool scans_headings(const int *of)
{
    if (asks_for_whole_value(of))
        return true;
    if (of[BIB1_STRUCTURE] == BIB1_WORD || is_list(of[BIB1_STRUCTURE]))
        return false;
    if (of[BIB1_POSITION])
        return of[BIB1_POSITION] == BIB1_FIRST_IN_FIELD;
    return of[BIB1_STRUCTURE] && !of[BIB1_COMPLETENESS];
}

/* Clients scan with the attributes that they search with. Right truncation does not move the place
 * where the list starts. */
static bool check_scan(const term_translation *self)
{
    static const char *const why = "a scan cannot have it";
    const int *of = self->of;
    if (strchr(self->indexes, ' '))
        return bib1_refuse(self->attributes, BIB1_USE, why, self->problem);
    if (of[BIB1_RELATION] && of[BIB1_RELATION] != BIB1_EQUAL)
        return bib1_refuse(self->attributes, BIB1_RELATION, why, self->problem);
    if (of[BIB1_TRUNCATION] > BIB1_RIGHT && of[BIB1_TRUNCATION] != BIB1_UNTRUNCATED)
        return bib1_refuse(self->attributes, BIB1_TRUNCATION, why, self->problem);
    if (of[BIB1_SORT])
        return diag_fail_bib1(self->problem, YAZ_BIB1_UNSUPP_ATTRIBUTE_TYPE, "7",
                              "a scan cannot be sorted");
    return check_subfields(self);
}

const char *bib1_term_to_scan_clause(arena *arena, const bib1_attributes *attributes,
                                     const char *term, diag **problem)
{
    term_translation self = begin(arena, attributes, problem);
    if (!check_scan(&self) || !read_words(&self, term))
        return NULL;
    self.relation = is_of_words(&self) && scans_headings(self.of) ? "==" : "=";
    return write_clauses(&self);
}
