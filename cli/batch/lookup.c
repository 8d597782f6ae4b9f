#include "cli/batch/lookup.h"

#include "base/for_each.h"
#include "base/text/fold.h"
#include "base/text/text.h"
#include "cql/to_cql.h"
#include "gateway/frontends/search_box.h"
#include "gateway/resolver/record_lookup.h"
#include "records/marc/marc_text.h"

/* Few catalogues have an index for an OCLC or a national bibliography number, so those are sought
 * among all words. */
static const struct {
    const char *index;
    const char *relation;
    identifier_kind in_record;
} kinds[] = {
    [SOUGHT_ISBN] = {"bath.isbn", "=", IDENTIFIER_ISBN},
    [SOUGHT_ISSN] = {"bath.issn", "=", IDENTIFIER_ISSN},
    [SOUGHT_DOI] = {"dc.identifier", "=", IDENTIFIER_DOI},
    [SOUGHT_LCCN] = {"bath.lccn", "=", IDENTIFIER_LCCN},
    [SOUGHT_NBN] = {"cql.serverChoice", "adj", IDENTIFIER_OTHER},
    [SOUGHT_URN] = {"dc.identifier", "=", IDENTIFIER_OTHER},
    [SOUGHT_ID] = {"rec.id", "=", IDENTIFIER_OTHER},
    [SOUGHT_TITLE] = {"dc.title", "all", IDENTIFIER_OTHER},
};

static const char *query_for(arena *arena, const sought_value *value, const config *settings)
{
    if (value->kind == SOUGHT_QUERY)
        return search_box_read(arena, settings, value->text);
    if (value->kind == SOUGHT_OCLC)
        return record_lookup_oclc_clause(arena, value->text);
    return cql_clause_with_relation(arena, kinds[value->kind].index, kinds[value->kind].relation,
                                    value->text);
}

const char *sought_query(arena *arena, const sought *wanted, const config *settings)
{
    g_autoptr(GString) text = g_string_new(NULL);
    FOR_EACH_IN (const sought_value, each, wanted->values, wanted->count)
        g_string_append_printf(text, "%s%s", text->len > 0 ? " or " : "",
                               query_for(arena, each, settings));
    if (wanted->author)
        g_string_append_printf(
            text, " and %s", cql_clause_with_relation(arena, "dc.creator", "all", wanted->author));
    return arena_strdup(arena, text->str);
}

/* ---- Whether a record has the identifier as its own ---- */

static bool is_value(const sought_value *value, const char *text)
{
    return text && (g_ascii_strcasecmp(text, value->text) == 0 ||
                    (value->variant && g_str_equal(text, value->variant)));
}

static bool has_same_words(const char *one, const char *other)
{
    g_autofree char *first = fold(one);
    g_autofree char *second = fold(other);
    return g_str_equal(first, second);
}

/* Gives the DOI or URN in an 856, or NULL. The indicator or a $3 may say that the link leads to
 * something other than the item. */
static const char *number_in_link(sought_kind kind, const marc_record *marc,
                                  const marc_field *field)
{
    const char *link = marc_subfield_text(field, 'u');
    if (!link || field->indicators[1] == '2' || marc_subfield_text(field, '3'))
        return NULL;
    if (kind != SOUGHT_DOI)
        return kind == SOUGHT_URN ? strcasestr(link, "urn:") : NULL;
    identifier id = identifier_recognise(marc->arena, link);
    return id.kind == IDENTIFIER_DOI ? id.value : NULL;
}

/* Gives the number of that kind which the field states as the record's own, or NULL. */
static const char *number_in_field(sought_kind kind, const marc_record *marc,
                                   const marc_field *field)
{
    if (marc_is(field, "856"))
        return number_in_link(kind, marc, field);
    const char *text = marc_subfield_text(field, 'a');
    if (kind == SOUGHT_OCLC)
        return marc_is(field, "035") ? citation_oclc_number(marc->arena, text) : NULL;
    if (kind == SOUGHT_NBN)
        return marc_is(field, "015") && text ? text_squeeze(marc->arena, text) : NULL;
    if (kind == SOUGHT_URN)
        return marc_is(field, "024") && text && text_after(text, "urn:") ? text : NULL;
    identifier id = marc_identifier(marc, field);
    return id.kind == kinds[kind].in_record ? id.value : NULL;
}

static bool field_has(const sought_value *value, const marc_record *marc, const marc_field *field)
{
    const char *number = number_in_field(value->kind, marc, field);
    return number && value->kind == SOUGHT_NBN ? has_same_words(number, value->text)
                                               : is_value(value, number);
}

/* A catalogue may search a local field for the id, as Koha does 999 $c. */
static bool has_id(record *found, const holder *holder, const char *id)
{
    const char *names[] = {holder->id, holder->harvested_id, record_own_id(found),
                           holder->id ? source_plain_id(found->arena, holder->source, holder->id)
                                      : NULL};
    for (size_t i = 0; i < G_N_ELEMENTS(names); i++)
        if (names[i] && g_str_equal(text_squeeze(found->arena, names[i]), id))
            return true;
    for (const marc_field *field = record_marc(found)->fields; field; field = field->next)
        for (const marc_subfield *part = field->subfields; part; part = part->next)
            if (field->tag[0] == '9' && g_str_equal(part->text, id))
                return true;
    return false;
}

static bool has_number(const sought_value *value, const marc_record *marc)
{
    citation cited = citation_of(marc);
    if (citation_is_part(&cited) && (value->kind == SOUGHT_ISBN || value->kind == SOUGHT_ISSN))
        return false;
    if (value->kind == SOUGHT_OCLC && is_value(value, cited.parts[CITE_OCLC]))
        return true;
    for (const marc_field *field = marc->fields; field; field = field->next)
        if (field_has(value, marc, field))
            return true;
    return false;
}

/* Such as a number that OCLC has merged into another, in 019 or 035 $z, or a 776 $w. */
static bool mentions_oclc_number(const sought_value *value, const marc_record *marc)
{
    for (const marc_field *field = marc->fields; field; field = field->next)
        for (const marc_subfield *part = field->subfields; part; part = part->next)
            if (is_value(value, marc_is(field, "019")
                                    ? part->text + strspn(part->text, "0")
                                    : citation_oclc_number(marc->arena, part->text)))
                return true;
    return false;
}

sought_fit sought_fit_of(const sought *wanted, record *found, const holder *holder)
{
    sought_fit fit = NUMBER_ABSENT;
    FOR_EACH_IN (const sought_value, each, wanted->values, wanted->count) {
        if (each->kind == SOUGHT_ID ? has_id(found, holder, each->text)
                                    : has_number(each, record_marc(found)))
            return NUMBER_OWN;
        if (each->kind != SOUGHT_OCLC || mentions_oclc_number(each, record_marc(found)))
            fit = NUMBER_MENTIONED;
    }
    return fit;
}

const char *sought_number_in(record *found, sought_kind kind)
{
    const marc_record *marc = record_marc(found);
    if (kind == SOUGHT_OCLC)
        return citation_of(marc).parts[CITE_OCLC];
    const char *number = NULL;
    for (const marc_field *field = marc->fields; field && !number; field = field->next)
        number = number_in_field(kind, marc, field);
    return number;
}
