#include "cql/solr/fields.h"

#include "base/for_each.h"
#include "base/text/text_array.h"

void solr_refuse_fields(solr_writer *w, const cql_match *match, const char *why, const char *name)
{
    const cql_node *clause = match->clause;
    const char *index = clause->index ? clause->index->name : clause->index_name.written;
    diag_set(w->problem, DIAG_INDEX, index, "'%s': Solr's field %s %s", index, name, why);
}

/* Any name that fits a pattern of the schema can be searched, even with a typo. */
static void check_is_filled(solr_writer *w, const cql_match *match, solr_fields fields)
{
    g_autoptr(GPtrArray) any = g_ptr_array_new();
    FOR_EACH_IN (const solr_field, field, fields.items, fields.count) {
        if (field->type.is_declared)
            return;
        text_array_add_once(any, arena_printf(w->arena, "%s:*", field->name));
    }
    if (solr_control_gives(w, solr_join(w, any, " OR "), CONTROL_FINDS_NONE))
        solr_refuse_fields(w, match, "is empty in every record", fields.items->name);
}

void solr_add_fields(solr_writer *w, solr_fields *fields, const char *list)
{
    const solr_target *target = w->target;
    g_auto(GStrv) items = g_strsplit(list ? list : "", " ", -1);
    for (char **item = items; *item; item++) {
        const char *name = solr_first_field(w->arena, *item);
        fields->items = arena_grow(w->arena, fields->items, fields->count, sizeof(solr_field));
        fields->items[fields->count++] =
            (solr_field){solr_escape(w, name, "-"), arena_strdup(w->arena, *item + strlen(name)),
                         target->type_of ? target->type_of(target->context, name) : (solr_type){0}};
    }
}

const char *solr_fields_for(const solr_writer *w, const char *index)
{
    const cql_index_map *mapped = cql_index_map_find(w->target->indexes, index);
    return mapped ? mapped->renamed : g_str_equal(index, "rec.identifier") ? w->target->key : NULL;
}

solr_fields solr_fields_of_clause(solr_writer *w, const cql_match *match)
{
    const cql_node *clause = match->clause;
    solr_fields fields = {0};
    if (match->kind != INDEX_RESULT_SET)
        solr_add_fields(
            w, &fields,
            solr_fields_for(w, clause->index ? clause->index->name : clause->index_name.resolved));
    FOR_EACH_IN (const solr_field, field, fields.items, fields.count)
        if (field->type.kind == SOLR_UNSEARCHABLE)
            solr_refuse_fields(w, match, "does not exist, or cannot be searched", field->name);
    if (fields.count > 0 && match->kind != INDEX_RECORD_ID)
        check_is_filled(w, match, fields);
    return fields;
}
