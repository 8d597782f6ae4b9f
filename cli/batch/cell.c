#include "cli/batch/cell.h"

#include "base/for_each.h"
#include "base/text/identifier.h"
#include "base/text/text.h"
#include "records/files/csv_cells.h"

/* docs/batch.md states the first two. */
enum { MOST_VALUES = 20, LONGEST_CELL = 4000, SHORT_ISBN = 10, LONG_ISBN = 13, ISSN_DIGITS = 8 };

#define DAMAGED_BY_SPREADSHEET                                                                     \
    "a spreadsheet has damaged it, and its digits are lost; format the column as text and fill "   \
    "it in again"

#define ISBN_LABEL "(?:urn:|e-?)?isbn(?:[- ]?1[03](?![\\dX-]))?"
#define ISSN_LABEL "(?:urn:|e-?)?issn"
#define ISBN_13 "97[89](?:[- ]?\\d){10}"
#define DIVIDED_ISBN_10 "(?=[\\d -]{12}[\\dX])\\d{1,5}[- ]\\d{1,7}[- ]\\d{1,7}[- ][\\dX]"

/* An old DOI may have a semicolon or a comma in it, but not before a space or a long number. */
#define BETWEEN_VALUES                                                                             \
    "\\s*(?:[|\\n、]|[;,](?=\\s|$|[\\d-]{7}|10\\.\\d{4})| (?=10\\.\\d{4,}/)(?<=[^:] )(?<!doi "    \
    "))\\s*"

/* Each pattern's groups are what shows the kind, which may be absent, and the identifier. */
static const struct {
    sought_kind kind;
    const char *pattern;
} forms[] = {
    {SOUGHT_DOI, "^((?:doi:? *|info:doi/|(?:https?://)?(?:dx\\.|www\\.)?doi\\.org/)?)"
                 "(10\\.\\d{4,}[\\d.]*(?:/|%2F)\\S+)$"},
    {SOUGHT_URN, "^((?:https?://\\S+?[/=])?)(urn:(?!is[bs]n:)\\S+)$"},
    {SOUGHT_NBN, "^()(cnb\\d{9})$"},
    {SOUGHT_OCLC, "^((?:info:oclcnum/|\\(ocolc\\) ?|oclc[:# ]*|\\S*worldcat\\.org/oclc/)"
                  "(?:oc[mn]|on)?|oc[mn]|on(?=\\d{10}))?0*([1-9]\\d{0,11})$"},
    {SOUGHT_LCCN, "^(info:lccn/|lccn[:# ]*|\\S*lccn\\.loc\\.gov/)?"
                  "([a-z]{0,3} *(?:\\d{8}|\\d{10}|\\d\\d(?:\\d\\d)?-\\d{1,6}))(?: */.*)?$"},
    {SOUGHT_NBN, "^(nbn:)?(.*\\d.*)$"},
};

/* A list has thousands of cells, so each pattern is compiled only once. */
static GRegex *compiled(const char *pattern)
{
    static GHashTable *known;
    known = known ? known : g_hash_table_new(NULL, NULL);
    if (!g_hash_table_contains(known, pattern))
        g_hash_table_insert(known, (char *)pattern,
                            g_regex_new(pattern, G_REGEX_CASELESS, 0, NULL));
    return g_hash_table_lookup(known, pattern);
}

static bool matches(const char *pattern, const char *text)
{
    return g_regex_match(compiled(pattern), text, 0, NULL);
}

/* Undoes what keyboards, web pages and spreadsheets do to a number: full-width digits, dashes,
 * invisible marks and thousands separators. Returns NULL if digits have been lost. */
static const char *as_number(arena *arena, const char *text)
{
    g_autofree char *normal = g_utf8_normalize(text, -1, G_NORMALIZE_NFKC);
    g_autoptr(GString) plain = g_string_new(NULL);
    for (const char *c = normal; *c; c = g_utf8_next_char(c)) {
        GUnicodeType type = g_unichar_type(g_utf8_get_char(c));
        if (type != G_UNICODE_FORMAT)
            g_string_append_unichar(plain,
                                    type == G_UNICODE_DASH_PUNCTUATION ? '-' : g_utf8_get_char(c));
    }
    return csv_cell_as_number(arena, g_strstrip(plain->str));
}

typedef struct {
    arena *arena;
    cell_rule column;
    sought result;
} cell_reader;

static void fail(cell_reader *self, const char *fault)
{
    self->result.fault = self->result.fault ? self->result.fault : fault;
}

static void add_value(cell_reader *self, sought_value value)
{
    sought *result = &self->result;
    FOR_EACH_IN (const sought_value, each, result->values, result->count)
        if (each->kind == value.kind &&
            (g_str_equal(each->text, value.text) || g_strcmp0(each->variant, value.text) == 0))
            return;
    result->values = arena_grow(self->arena, result->values, result->count, sizeof value);
    result->values[result->count++] = value;
    if (result->count > MOST_VALUES)
        fail(self, arena_printf(self->arena, "it has more than %d identifiers", MOST_VALUES));
}

/* ---- Identifiers other than ISBNs and ISSNs ---- */

static const char *normal_form(arena *arena, sought_kind kind, const char *label, const char *text)
{
    if (kind == SOUGHT_LCCN)
        return identifier_read(arena, IDENTIFIER_LCCN, text).value;
    if (kind == SOUGHT_DOI && strstr(label, "doi.org"))
        return identifier_read(arena, IDENTIFIER_DOI,
                               arena_printf(arena, "https://doi.org/%s", text))
            .value;
    return text;
}

static bool read_by_form(cell_reader *self, const char *text)
{
    for (size_t i = 0; i < G_N_ELEMENTS(forms); i++) {
        g_autoptr(GMatchInfo) match = NULL;
        int label_start = -1;
        if (!g_regex_match(compiled(forms[i].pattern), text, 0, &match))
            continue;
        g_match_info_fetch_pos(match, 1, &label_start, NULL);
        if (label_start < 0 && forms[i].kind != self->column.kind)
            continue;
        const char *label = arena_take(self->arena, g_match_info_fetch(match, 1));
        const char *value = arena_take(self->arena, g_match_info_fetch(match, 2));
        add_value(self,
                  (sought_value){forms[i].kind,
                                 .text = normal_form(self->arena, forms[i].kind, label, value)});
        return true;
    }
    return false;
}

/* ---- ISBNs and ISSNs ---- */

static const char *with_zeros(arena *arena, const char *digits, size_t length)
{
    return arena_printf(arena, "%.*s%s", (int)(length - strlen(digits)), "0000000000", digits);
}

static void add_checked(cell_reader *self, sought_kind kind, const char *typed, const char *number)
{
    identifier id = identifier_recognise(self->arena, number);
    if (id.kind == IDENTIFIER_OTHER)
        fail(self, arena_printf(self->arena, "%s is no %s: a digit is wrong, missing or extra",
                                typed, sought_kind_title(kind)));
    else
        add_value(self, (sought_value){kind, id.value, id.variant});
}

static void note_zeros(cell_reader *self, const char *typed, const char *number)
{
    self->result.note = arena_printf(self->arena, "%s is read as %s", typed, number);
}

static void read_issn(cell_reader *self, const char *typed, const char *digits)
{
    bool is_short = strlen(digits) < ISSN_DIGITS && g_str_equal(typed, digits);
    const char *all = is_short ? with_zeros(self->arena, digits, ISSN_DIGITS) : digits;
    const char *number = identifier_read(self->arena, IDENTIFIER_ISSN, all).value;
    if (is_short)
        note_zeros(self, typed, number);
    add_checked(self, SOUGHT_ISSN, typed, number);
}

/* Every ISSN is an ISBN after two zeros, so more than one is restored only in a column that is
 * known to have nothing but ISBNs. A spreadsheet drops none from a number that has hyphens. */
static void read_isbn(cell_reader *self, const char *typed, const char *digits, bool is_stated)
{
    size_t length = strlen(digits);
    size_t shortest = is_stated ? SHORT_ISBN - 3 : SHORT_ISBN - 1;
    bool is_short = length < SHORT_ISBN && length >= shortest && !typed[strspn(typed, DIGITS)];
    const char *number = is_short ? with_zeros(self->arena, digits, SHORT_ISBN) : digits;
    if (is_short)
        note_zeros(self, typed, number);
    if (length == LONG_ISBN && g_str_has_suffix(typed, "000000"))
        fail(self, DAMAGED_BY_SPREADSHEET);
    else if (length == ISSN_DIGITS && !is_stated)
        fail(self, arena_printf(self->arena,
                                "%s may be an ISSN, or an ISBN that has lost its zeros; name the "
                                "column's kind with --kind",
                                typed));
    else
        add_checked(self, SOUGHT_ISBN, typed, number);
}

static void read_standard_number(cell_reader *self, cell_rule kind, const char *typed)
{
    const char *number = g_strdelimit(text_without(self->arena, typed, "- "), "x", 'X');
    bool is_plainly_isbn = matches("^(?:" ISBN_13 "|" DIVIDED_ISBN_10 "|\\d{9}X)$", typed);
    if (matches("^\\d{4}-\\d{3}[\\dX]$", typed) || (kind.kind == SOUGHT_ISSN && !is_plainly_isbn))
        read_issn(self, typed, number);
    else if (kind.kind == SOUGHT_ISBN || is_plainly_isbn)
        read_isbn(self, typed, number, kind.is_stated);
    else
        fail(self,
             arena_printf(self->arena,
                          "nothing shows which kind of number %s is; name it with --kind", typed));
}

/* What stands in brackets is a qualifier, and a short number is a price or a volume. */
static bool read_standard_numbers(cell_reader *self, const char *text)
{
    cell_rule kind = matches("^" ISBN_LABEL, text)   ? (cell_rule){SOUGHT_ISBN, true}
                     : matches("^" ISSN_LABEL, text) ? (cell_rule){SOUGHT_ISSN, true}
                                                     : self->column;
    if (!matches("^(?:\\d|" ISBN_LABEL "|" ISSN_LABEL ")", text))
        return false;
    g_autofree char *bare = g_regex_replace_literal(
        compiled("\\([^)]*\\)?|" ISBN_LABEL "|" ISSN_LABEL), text, -1, 0, " ", 0, NULL);
    g_autoptr(GMatchInfo) match = NULL;
    bool has_any = g_regex_match(compiled("(?<![\\w.-])(?:" ISBN_13 "|" DIVIDED_ISBN_10
                                          "|\\d[\\d-]{5,}[\\dX]|^\\d{5,6}$)(?![\\dX]|-\\d)"),
                                 bare, 0, &match);
    for (; g_match_info_matches(match); g_match_info_next(match, NULL))
        read_standard_number(self, kind, arena_take(self->arena, g_match_info_fetch(match, 0)));
    return has_any;
}

/* ---- A whole cell ---- */

/* Only an ISBN or an ISSN may be followed by other words, such as "pbk., 2 vols". */
static void read_identifiers(cell_reader *self, const char *text)
{
    bool is_standard = self->column.kind <= SOUGHT_ISSN;
    bool is_whole = true;
    g_auto(GStrv) parts = g_regex_split(compiled(BETWEEN_VALUES), text, 0);
    for (char **part = parts; *part && is_whole; part++)
        is_whole = !**part || read_by_form(self, *part) ||
                   (is_standard && (read_standard_numbers(self, *part) || self->result.count > 0));
    if (!is_whole || self->result.count == 0)
        fail(self, arena_printf(self->arena, "it is no %s%s", sought_kind_title(self->column.kind),
                                self->column.is_stated
                                    ? ""
                                    : "; to search for words as well, give --kind query"));
}

static cell_shape shape_of_number(arena *arena, const char *text)
{
    if (matches("^(?:" ISBN_LABEL "\\W*\\d[\\d -]{6}|(?:97[89][\\d-]{8,}|" ISBN_13
                "|" DIVIDED_ISBN_10 "|\\d{9}X)(?!\\d))",
                text))
        return SHAPE_ISBN;
    size_t length = strspn(text, DIGITS);
    if ((length == SHORT_ISBN || length == SHORT_ISBN - 1) &&
        identifier_recognise(arena,
                             with_zeros(arena, arena_strndup(arena, text, length), SHORT_ISBN))
                .kind == IDENTIFIER_ISBN)
        return length == SHORT_ISBN ? SHAPE_LIKELY_ISBN : SHAPE_SHORT_ISBN;
    cell_reader reader = {.arena = arena};
    bool is_issn =
        matches("^(?:" ISSN_LABEL "\\W*\\d[\\d -]{6}|\\d{4}-\\d{3}[\\dX](?:$| *[(;,|]))", text);
    if (is_issn || !g_ascii_isdigit(*text) || text_after(text, "10."))
        read_identifiers(&reader, text);
    if (reader.result.count > 0)
        return SHAPE_IDENTIFIER;
    return matches("^\\d[\\d .,;X-]*$", text) ? SHAPE_NUMBER : SHAPE_WORDS;
}

cell_shape cell_shape_of(const char *cell)
{
    if (strlen(cell) > LONGEST_CELL || !text_is_utf8(cell, strlen(cell)))
        return SHAPE_WORDS;
    g_autoptr(arena) scratch = arena_new();
    const char *text = as_number(scratch, cell);
    if (!text)
        return matches("9[.,]\\d+E\\+?12", cell) ? SHAPE_ISBN : SHAPE_NUMBER;
    if (!*text)
        return SHAPE_EMPTY;
    if (matches("^\\(*(?-i:[a-z])[\\w.]+ *(?:[=<>]|(?:all|any|adj) +\")", text))
        return SHAPE_CQL;
    return shape_of_number(scratch, text);
}

/* A list of queries may have identifiers in it, and a list of identifiers may have CQL. But a
 * remark in such a list, or a number among queries, would find some book that was not meant. */
static cell_rule kind_for(cell_rule column, const char *cell)
{
    bool is_mixed = column.kind == SOUGHT_QUERY || !column.is_stated;
    cell_shape shape = is_mixed && column.kind != SOUGHT_TITLE ? cell_shape_of(cell) : SHAPE_EMPTY;
    if (shape == SHAPE_CQL)
        return (cell_rule){.kind = SOUGHT_QUERY};
    bool is_long_number = shape >= SHAPE_NUMBER && !matches("^\\d{1,6}$|\\d{4}-\\d{4}$", cell);
    if (column.kind == SOUGHT_QUERY &&
        (shape >= SHAPE_ISBN || (is_long_number && !column.is_stated)))
        return (cell_rule){.kind = SOUGHT_ANY};
    return column;
}

sought cell_read(arena *arena, cell_rule column, const char *cell)
{
    if (strlen(cell) > LONGEST_CELL)
        return (sought){.fault = arena_printf(arena, "it has more than %d bytes", LONGEST_CELL)};
    if (matches("[\\x01-\\x08\\x0E-\\x1F]", cell))
        return (sought){.fault = "it has a control character in it"};
    cell_reader self = {arena, .column = kind_for(column, cell)};
    bool is_text = self.column.kind >= SOUGHT_ID;
    const char *text = is_text ? csv_cell_as_text(arena, cell) : as_number(arena, cell);
    if (!text)
        fail(&self,
             *cell == '#' ? "it is a spreadsheet's error, and no value" : DAMAGED_BY_SPREADSHEET);
    else if (!*text)
        fail(&self, "the cell is empty");
    else if (is_text)
        add_value(&self, (sought_value){self.column.kind, .text = text_tidy(arena, text, NULL)});
    else
        read_identifiers(&self, text);
    return self.result;
}

/* Initials, dates and what follows a comma are left out, since catalogues differ in those. */
const char *cell_read_author(arena *arena, const char *cell)
{
    const char *text = strlen(cell) <= LONGEST_CELL ? csv_cell_as_text(arena, cell) : NULL;
    g_autofree char *words = g_regex_replace_literal(
        compiled(
            "(?s)(?:[,;/|&(\\[\\n、，；（]| and | et al\\b).*|\\b\\pL\\b(?!['’])|[\\d.]|\\p{Cc}"),
        text ? text : "", -1, 0, " ", 0, NULL);
    return words && matches("\\pL", words) ? text_squeeze(arena, words) : NULL;
}
