#include "records/citation/openurl_identifiers.h"

#include "base/text/text.h"
#include "base/text/web_address.h"
#include "records/citation/typed_doi.h"

#include <string.h>

/* A full stop, or the rest of an address. */
#define AFTER_IDENTIFIER "(?:[/.]?|/?[?#]\\S*)$"

/* `prefixes` is an expression for what may stand before an identifier, such as "info:doi/". `shape`
 * is an expression for the identifier itself. */
static const struct {
    citation_part part;
    const char *key;
    const char *prefixes;
    const char *shape;
} identifiers[] = {
    {CITE_PMID, "pmid",
     "info:pmid/|(?:pmid|pubmed(?: ?id)?)[:# ]*|"
     "(?:https?://)?(?:pubmed\\.ncbi\\.nlm\\.nih\\.gov|(?:www\\.)?ncbi\\.nlm\\.nih\\.gov/pubmed)/",
     "\\d{1,10}"},
    {CITE_BIBCODE, "bibcode", "info:bibcode/|bibcode:", "\\S+"},
    {CITE_OAI, "oai", "info:oai/|oai:(?=oai:)|(?=oai:)", "\\S{5,}"},
    {CITE_URN, "urn", "(?:https?://\\S+?/)?(?=urn:nbn:)", "urn:nbn:\\S+"},
    {CITE_OCLC, "oclcnum",
     "(?:info:oclcnum/|\\(ocolc\\)|oclc[:# "
     "]*|(?:https?://)?\\w+\\.worldcat\\.org/oclc/)(?:oc[mn]|on)?0*|oc[mn]0*",
     "\\d+"},
    {CITE_LCCN, "lccn", "info:lccn/", "[a-z]*[\\d -]+"},
};

void item_set_number(openurl_item *self, citation_part part, identifier_kind kind, const char *text)
{
    text = item_ascii_digits(self, text);
    const char *found =
        text_find(self->arena,
                  kind == IDENTIFIER_ISSN
                      ? "(?<![\\d-])(\\d{4}[- ]?\\d{3}[\\dX])(?![\\d-])"
                      : "(?<![\\d-])(97[89](?:[- ]?\\d){10}|\\d(?:-?\\d){8}-?[\\dX])(?!\\d)",
                  text);
    if (found)
        item_set(self, part,
                 identifier_read(self->arena, kind,
                                 g_strdelimit(arena_strdup(self->arena, found), " ", '-'))
                     .value);
}

/* Reads the identifiers that say what they are, as "PMID 11515146" does, one to a line. Returns
 * whether there is any. */
static bool read_labelled(openurl_item *self, const char *lines)
{
    bool has_any = false;
    for (size_t i = 0; i < G_N_ELEMENTS(identifiers) && lines && *lines; i++) {
        const char *found = text_find(self->arena,
                                      arena_printf(self->arena, "^(?:%s)((?>%s))" AFTER_IDENTIFIER,
                                                   identifiers[i].prefixes, identifiers[i].shape),
                                      lines);
        item_set(self, identifiers[i].part, found);
        has_any |= found != NULL;
    }
    return has_any;
}

/* A program's info:doi/ is taken as it stands, since a few DOIs do end in a full stop. */
static void read_doi(openurl_item *self, const char *ids)
{
    arena *arena = self->arena;
    item_set(self, CITE_DOI, text_find(arena, "^info:doi/(10\\.\\d+(?:\\.\\d+)*/\\S.*)$", ids));
    item_set(self, CITE_DOI,
             typed_doi_find(
                 arena, text_find(arena, "^((?=10\\.|(?:info:|urn:)?doi|http).*10\\.\\d.*)", ids)));
    item_set(self, CITE_DOI,
             typed_doi_find(arena, item_ascii_digits(self, item_value(self, "doi"))));
}

/* An address such as https://doi.org/10.1086/422081 has been read as the identifier in it. */
static bool read_address(openurl_item *self, const char *lines)
{
    const char *const *parts = self->cited.parts;
    const char *address = text_find(self->arena, "^(https?://\\S+)$", lines);
    if (address && !parts[CITE_DOI] && !parts[CITE_PMID] && !parts[CITE_URN] && !parts[CITE_OCLC])
        item_set(self, CITE_ADDRESS, arena_take(self->arena, web_address_resolve(NULL, address)));
    return address && parts[CITE_ADDRESS];
}

/* Gives the values of the keys that may have any kind of identifier, one to a line; or NULL. */
static const char *all_ids(const openurl_item *self)
{
    static const char *const keys[] = {"rft_id", "id", "identifier"};
    const char *all = NULL;
    for (size_t i = 0; i < G_N_ELEMENTS(keys); i++) {
        const char *values = item_values(self, keys[i]);
        if (values)
            all = all ? arena_printf(self->arena, "%s\n%s", all, values) : values;
    }
    return all;
}

/* Under a key such as "pmid", an identifier need not say what it is. */
static void read_own_keys(openurl_item *self)
{
    for (size_t i = 0; i < G_N_ELEMENTS(identifiers); i++) {
        const char *shape = arena_printf(self->arena, "^(?:%s)?((?>%s))" AFTER_IDENTIFIER,
                                         identifiers[i].prefixes, identifiers[i].shape);
        const char *text = item_ascii_digits(self, item_value(self, identifiers[i].key));
        item_set(self, identifiers[i].part, text_find(self->arena, shape, text));
    }
}

static void read_standard_numbers(openurl_item *self, const char *ids)
{
    arena *arena = self->arena;
    const char *issns = item_values(self, "issn");
    item_set_number(self, CITE_ISSN, IDENTIFIER_ISSN, issns);
    item_set_number(self, CITE_ISSN, IDENTIFIER_ISSN,
                    text_find(arena, "^(?:urn:|info:)?issn[:/ ](.*)", ids));
    item_set_number(self, CITE_EISSN, IDENTIFIER_ISSN, item_values(self, "eissn"));
    /* The ISSNs of the print and the online edition may stand in one value. */
    item_set_number(self, CITE_EISSN, IDENTIFIER_ISSN,
                    text_find(arena, "[\\dX][;,\\s]+(\\d{4}-?\\d{3}[\\dX])", issns));
    item_set_number(self, CITE_ISBN, IDENTIFIER_ISBN, item_values(self, "isbn eisbn"));
    item_set_number(self, CITE_ISBN, IDENTIFIER_ISBN,
                    text_find(arena, "^(?:urn:|info:)?isbn[:/ ](.*)", ids));
    item_set_number(self, CITE_ISBN, IDENTIFIER_ISBN,
                    text_find(arena, "^(97[89][\\d-]{10,14})$", ids));
}

/* People paste an identifier into any box of the form. Returns whether the text is nothing else. */
static bool read_pasted(openurl_item *self, const char *text)
{
    if (!text || strlen(text) > LONGEST_PASTED)
        return false;
    if (!strpbrk(text, DIGITS))
        return read_address(self, text);
    text = item_ascii_digits(self, text);
    const char *doi = typed_doi_find(self->arena, text);
    /* A title may have "10.5/12" in it, but a DOI's prefix has four digits or more. */
    if (doi && strcspn(doi, "/") >= strlen("10.1000")) {
        item_set(self, CITE_DOI, doi);
        return text_matches("^(?:doi\\W*)?\\S+$", text);
    }
    identifier number = identifier_recognise(self->arena, text);
    if ((number.kind == IDENTIFIER_ISBN || number.kind == IDENTIFIER_ISSN) &&
        text_matches("^(?:is[bs]n\\S* *)?[\\d -]{8,}x?\\.?$", text) &&
        !text_matches("^(?:1[5-9]|20)\\d\\d-(?:1[5-9]|20)\\d\\d$", text)) {
        item_set(self, number.kind == IDENTIFIER_ISBN ? CITE_ISBN : CITE_ISSN, number.value);
        return true;
    }
    if (read_labelled(self, text) || read_address(self, text))
        return true;
    /* A reference in any style may end in its identifier. */
    item_set(self, CITE_PMID, text_find(self->arena, "\\. PMID:? ?(\\d{1,10})\\b", text));
    if (!item_value(self, "atitle jtitle"))
        item_set_number(self, CITE_ISBN, IDENTIFIER_ISBN,
                        text_find(self->arena, "[.,] ISBN(.*)", text));
    return false;
}

static void read_pasted_identifiers(openurl_item *self)
{
    read_pasted(self, self->cited.parts[CITE_DOI] ? NULL : item_value(self, "doi"));
    read_pasted(self, self->cited.parts[CITE_PMID] ? NULL : item_value(self, "pmid"));
    static const char *const titles[] = {"atitle", "title"};
    for (size_t i = 0; i < G_N_ELEMENTS(titles); i++)
        if (read_pasted(self, item_value(self, titles[i])))
            self->used_keys = arena_printf(self->arena, "%s %s", titles[i], self->used_keys);
}

void item_read_identifiers(openurl_item *self)
{
    const char *ids = all_ids(self);
    read_doi(self, ids);
    read_labelled(self, ids);
    read_own_keys(self);
    read_address(self, ids);
    const char **oai = &self->cited.parts[CITE_OAI];
    if (*oai && !text_after(*oai, "oai:"))
        *oai = arena_printf(self->arena, "oai:%s", *oai);
    read_standard_numbers(self, ids);
    read_pasted_identifiers(self);
}
