#include "cql/local_indexes.h"

#include "base/error.h"
#include "base/text/text.h"
#include "cql/bib1.h"

enum { DEFAULT_COUNT = FIELD_DEFINED - FIELD_CALL_NUMBER };

/* The call numbers and barcodes of the copies that records/marc/holding_rules.c finds are indexed
 * too. Czech libraries have call numbers in 910. */
const local_indexes default_local_indexes = {
    .names = {"callNumber", "classNumber", "barcode", "oclc"},
    .subfields = {"050ab 090ab 092ab 099aef 852hij 852hijkm 910b 952o 996c AVAd Z303",
                  "050a 060a 080a 082a 083a 084a 090a 092a",
                  "852p 876p 877p 878p 945i 949i 952p 996b 999i Z305", "001 019a 035a 035z"},
};

static const struct {
    cql_index_kind kind;
    const char *aliases;
} defaults[DEFAULT_COUNT] = {
    {INDEX_TEXT, "call-number shelfmark"},
    {INDEX_TEXT, "class-number classification bib.classification"},
    {INDEX_IDENTIFIER, ""},
    {INDEX_IDENTIFIER, "oclcNumber oclcnum"},
};

const cql_index full_text_index = {
    "fullText", INDEX_TEXT,           0, FIELD_BIT(TEXT), "Full text of the document",
    "",         "fullText full-text", 0};

const cql_index authority_indexes[] = {
    {"heading", INDEX_NAME, 0, FIELD_BIT(HEADING), "Authorised heading", "", "", 0},
    {"variant", INDEX_NAME, 0, FIELD_BIT(VARIANT), "Variant of a heading", "", "see-from", 0},
    {"subdivision", INDEX_TEXT, 47, FIELD_BIT(AUTHORITY_SUBDIVISION), "Subject subdivision", "",
     "bath.subjectSubdivision subjectSubdivision", 0},
    {0},
};

/* Where authority records have what a standard index looks for. */
static const struct {
    cql_fields of_books;
    cql_fields of_authorities;
} authority_fields[] = {
    {FIELD_BIT(PERSON), FIELD_BIT(AUTHORITY_PERSON)},
    {FIELD_BIT(BODY), FIELD_BIT(AUTHORITY_BODY)},
    {FIELD_BIT(MEETING), FIELD_BIT(AUTHORITY_MEETING)},
    {FIELD_BIT(UNIFORM_TITLE) | FIELD_BIT(SERIES), FIELD_BIT(AUTHORITY_TITLE)},
    {FIELD_BIT(SUBJECT), FIELD_BIT(AUTHORITY_SUBJECT)},
    {FIELD_BIT(PLACE), FIELD_BIT(AUTHORITY_PLACE)},
    {FIELD_BIT(GENRE), FIELD_BIT(AUTHORITY_GENRE)},
    {FIELD_BIT(DESCRIPTION), FIELD_BIT(AUTHORITY_NOTE)},
    {FIELD_BIT(LCCN) | FIELD_BIT(IDENTIFIER), FIELD_BIT(AUTHORITY_IDENTIFIER)},
    {FIELD_BIT(OTHER), FIELD_BIT(AUTHORITY_SUBDIVISION)},
};

/* A name may be written without a prefix, or with "local". */
static const char *without_prefix(const char *name)
{
    const char *rest = text_after(name, "local.");
    return rest ? rest : text_skip_prefix(name, "dc.");
}

/* Gives the element with that name, or else the first that is free, or else LOCAL_FIELD_COUNT. */
static size_t find_element(const local_indexes *indexes, const char *name)
{
    size_t at = 0;
    while (at < LOCAL_FIELD_COUNT && indexes->names[at] &&
           !text_is_one_of(name, indexes->names[at]) &&
           !(at < DEFAULT_COUNT && text_is_one_of(name, defaults[at].aliases)))
        at++;
    return at;
}

static const cql_index *find_authority_index(const char *name)
{
    for (const cql_index *index = authority_indexes; index->name; index++)
        if (text_is_one_of(name, index->name) || text_is_one_of(name, index->aliases))
            return index;
    return NULL;
}

bool local_indexes_define(local_indexes *indexes, const char *name, const char *subfields,
                          GError **error)
{
    name = without_prefix(name);
    size_t at = find_element(indexes, name);
    if (cql_index_find(name, true) || find_authority_index(name))
        return error_fail(error, "\"%s\" is one of srugate's own indexes; choose another name",
                          name);
    if (at >= DEFAULT_COUNT && !g_regex_match_simple("^[A-Za-z][A-Za-z0-9_-]*$", name, 0, 0))
        return error_fail(error, "the name \"%s\" must be one word of the letters a to z", name);
    if (at == LOCAL_FIELD_COUNT)
        return error_fail(error, "a store can have %d indexes of your own",
                          LOCAL_FIELD_COUNT - DEFAULT_COUNT);
    if (indexes->subfields[at] != default_local_indexes.subfields[at])
        return error_fail(error, "\"%s\" is defined twice", name);
    indexes->names[at] = at < DEFAULT_COUNT ? indexes->names[at] : name;
    indexes->subfields[at] = subfields;
    return true;
}

bool local_indexes_equal(const local_indexes *one, const local_indexes *other)
{
    for (size_t i = 0; i < LOCAL_FIELD_COUNT; i++)
        if (g_strcmp0(one->names[i], other->names[i]) != 0 ||
            g_strcmp0(one->subfields[i], other->subfields[i]) != 0)
            return false;
    return true;
}

const cql_index *local_index_of_text(const cql_node *clause)
{
    return !clause->index && text_is_one_of(without_prefix(clause->index_name.resolved),
                                            full_text_index.aliases)
               ? &full_text_index
               : NULL;
}

const cql_index *local_index_of_books(arena *arena, const local_indexes *indexes,
                                      const cql_node *clause)
{
    if (clause->index)
        return clause->index;
    const char *name = without_prefix(clause->index_name.resolved);
    size_t at = find_element(indexes, name);
    if ((at == LOCAL_FIELD_COUNT || !indexes->names[at]) && bib1_local_index(name))
        at = find_element(indexes, bib1_local_index(name));
    if (at == LOCAL_FIELD_COUNT || !indexes->names[at])
        return local_index_of_text(clause);
    cql_index found = {.name = indexes->names[at],
                       .kind = at < DEFAULT_COUNT ? defaults[at].kind : INDEX_TEXT,
                       .fields = field_bit(FIELD_CALL_NUMBER + at)};
    return arena_memdup(arena, &found, sizeof found);
}

cql_fields fields_of_authorities(cql_fields of_books)
{
    cql_fields found = 0;
    for (size_t i = 0; i < G_N_ELEMENTS(authority_fields); i++)
        if (of_books & authority_fields[i].of_books)
            found |= authority_fields[i].of_authorities;
    return found;
}

const cql_index *local_index_of_authorities(arena *arena, const cql_node *clause)
{
    if (!clause->index) {
        const char *name = without_prefix(clause->index_name.resolved);
        return find_authority_index(bib1_local_index(name) ? bib1_local_index(name) : name);
    }
    cql_index *found = arena_memdup(arena, clause->index, sizeof *found);
    found->fields = fields_of_authorities(found->fields);
    return found;
}

static const char *space_letters_from_digits(arena *arena, const char *text)
{
    char *spaced = arena_reserve(arena, 2 * strlen(text) + 1);
    for (char *out = spaced; (*out++ = *text); text++)
        if (g_ascii_isalnum(text[0]) && g_ascii_isalnum(text[1]) &&
            g_ascii_isdigit(text[0]) != g_ascii_isdigit(text[1]))
            *out++ = ' ';
    return spaced;
}

static const char *without_punctuation(arena *arena, const char *text)
{
    char *joined = arena_reserve(arena, strlen(text) + 1);
    for (char *out = joined; (*out = *text); text++)
        out += *text != ' ' && !g_ascii_ispunct(*text);
    return joined;
}

static const char *bare_oclc_number(const char *text)
{
    static const char *const prefixes[] = {"OCoLC", "ocm", "ocn", "ocl7", "on"};
    for (size_t i = 0; i < G_N_ELEMENTS(prefixes); i++)
        text = text_skip_prefix(text, prefixes[i]);
    return text + strspn(text, "0");
}

bool is_oclc_number(const char *text)
{
    text = text_skip_prefix(text, "(OCoLC)");
    const char *digits = bare_oclc_number(text + strspn(text, " "));
    return *digits && !digits[strspn(digits, DIGITS)];
}

const char *local_index_spelling(arena *arena, cql_fields fields, const char *text)
{
    if (fields & SHELF_FIELDS)
        return space_letters_from_digits(arena, text);
    if (fields & FIELD_BIT(OCLC))
        return bare_oclc_number(without_punctuation(arena, text));
    return fields & FIELD_BIT(BARCODE) ? without_punctuation(arena, text) : NULL;
}
