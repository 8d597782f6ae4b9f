#include "cql/solr/identifiers.h"

#include "base/for_each.h"
#include "base/text/fold.h"
#include "base/text/text.h"
#include "cql/solr/fields.h"
#include "cql/solr/words.h"

/* A string has a standard number as it was catalogued, such as "80-7023-149-1 (brož.)". */
static void add_number_as_catalogued(solr_writer *w, GPtrArray *any, const solr_field *field,
                                     const char *number)
{
    const char *plain = text_without(w->arena, number, "-");
    solr_add_term(
        w, any, field,
        arena_printf(w->arena, "/%s([ \\/\\(].*)?/", solr_pattern(w, plain, true, "[ \\-]*")));
}

static void add_identifier(solr_writer *w, GPtrArray *any, const cql_match *match,
                           const solr_field *field, identifier id, const char *typed)
{
    bool is_number = id.kind != IDENTIFIER_OTHER && id.kind != IDENTIFIER_DOI;
    const char *forms[] = {id.value, id.variant};
    if (match->clause->is_literal) {
        forms[0] = strchr(typed, '-') ? NULL : typed;
        forms[1] = NULL;
    }
    for (size_t i = 0; i < G_N_ELEMENTS(forms) && forms[i]; i++) {
        if (field->type.kind == SOLR_STRING && is_number)
            add_number_as_catalogued(w, any, field, forms[i]);
        else
            solr_add_value(w, any, match, field, forms[i], true);
    }
    if (!forms[0] || (field->type.kind != SOLR_STRING && !strchr(typed, ' ')))
        solr_add_term(w, any, field, solr_quote(w, typed));
}

/* An ISBN is also looked for in the fields of bath.isbn, whichever index it has been typed for. */
void solr_add_standard_number(solr_writer *w, GPtrArray *any, const cql_match *match,
                              const char *text)
{
    identifier id = identifier_recognise(w->arena, text);
    const cql_index *index = id.kind != IDENTIFIER_OTHER ? cql_index_for_identifier(id.kind) : NULL;
    solr_fields fields = {0};
    solr_add_fields(w, &fields,
                    index && !strpbrk(text, MASKS) ? solr_fields_for(w, index->name) : NULL);
    FOR_EACH_IN (const solr_field, field, fields.items, fields.count)
        if (field->type.kind < SOLR_NUMBER)
            add_identifier(w, any, match, field, id, text);
}

void solr_add_identifiers(solr_writer *w, GPtrArray *any, const cql_match *match,
                          solr_fields fields, const char *text)
{
    identifier_kind kind = match->clause->index->identifier;
    identifier id = identifier_read(w->arena, kind, text);
    solr_refuse_masks(w, match, text);
    solr_check_masks(w, match, text);
    FOR_EACH_IN (const solr_field, field, fields.items, fields.count) {
        /* A sound ISBN or ISSN is never a stop word, and each would cost a control. */
        if (solr_has_words(field) && !id.variant)
            solr_check_is_kept(w, match, field, id.value);
        add_identifier(w, any, match, field, id, text);
    }
    if (kind == IDENTIFIER_OTHER)
        solr_add_standard_number(w, any, match, text);
}
