#include "backends/solr/schema.h"

#include "base/for_each.h"
#include "base/text/text.h"

/* Fields and patterns beyond this many are not known by name. */
enum { MOST_NAMES = 2000 };

enum { LONGEST_SOURCES = 1000 };

typedef struct {
    const char *pattern; /* It begins or ends with a star. */
    solr_type type;
} dynamic_field;

struct solr_schema {
    arena *arena;
    const char *key;
    GHashTable *declared; /* It leads from a field's name to its solr_type. */
    GPtrArray *names;     /* Those that are declared or in use. */
    GHashTable *used;     /* The set of those in use. It is empty if they are not known. */
    GHashTable *copies;   /* It leads from a field's name to the names that are copied into it. */
    dynamic_field *dynamic;
    size_t dynamic_count;
};

/* The first pattern that a type's class matches gives its kind. */
static const struct {
    const char *pattern;
    solr_kind kind;
} classes[] = {
    {"TextField$", SOLR_WORDS},
    {"(Str|UUID)Field$", SOLR_STRING},
    {"(Int|Long|Float|Double)(Point)?Field$", SOLR_NUMBER},
    {"Date(Point|Range)?Field$", SOLR_TIME},
    {"(Bool|Collation)Field$", SOLR_HEADING},
    {"", SOLR_UNSEARCHABLE},
};

static const char *text_at(const json_t *object, const char *key)
{
    const char *text = json_string_value(json_object_get(object, key));
    return text ? text : "";
}

/* A part of an analyser is given by its class, or by a short name. */
static bool is_part(const json_t *part, const char *pattern)
{
    const char *name = *text_at(part, "class") ? text_at(part, "class") : text_at(part, "name");
    return text_matches(pattern, name);
}

/* With keywordRepeat, a word is indexed beside its stem. */
static bool stems(const json_t *analyzer)
{
    const json_t *filters = json_object_get(analyzer, "filters");
    for (size_t i = 0; i < json_array_size(filters); i++) {
        if (is_part(json_array_get(filters, i), "keywordRepeat"))
            return false;
        if (is_part(json_array_get(filters, i), "stem|porter|morfologik|lemmat"))
            return true;
    }
    return false;
}

/* A field has the properties of its type, unless it gives its own. */
static bool has_property(const json_t *field, const json_t *type, const char *name, bool usually)
{
    const json_t *value = json_object_get(json_object_get(field, name) ? field : type, name);
    return value ? json_is_true(value) : usually;
}

static solr_type read_type(arena *arena, const json_t *type)
{
    size_t row = 0;
    while (!g_regex_match_simple(classes[row].pattern, text_at(type, "class"), 0, 0))
        row++;
    const json_t *analyzer = json_object_get(type, "indexAnalyzer");
    analyzer = analyzer ? analyzer : json_object_get(type, "analyzer");
    bool is_heading = is_part(json_object_get(analyzer, "tokenizer"), "keyword|pathHierarchy");
    return (solr_type){.kind = is_heading ? SOLR_HEADING : classes[row].kind,
                       .name = arena_strdup(arena, text_at(type, "name")),
                       .is_stemmed = stems(analyzer)};
}

/* Gives a field's type with its own properties. Only in schemas of version 1.7 and later do fields
 * have doc values without saying so, and that is not relied on. */
static solr_type adapt_type(solr_type result, const json_t *field, const json_t *type)
{
    bool has_gap = g_ascii_strtoll(text_at(type, "positionIncrementGap"), NULL, 10) > 0 ||
                   json_integer_value(json_object_get(type, "positionIncrementGap")) > 0;
    if (!has_property(field, type, "indexed", true) &&
        !has_property(field, type, "docValues", false))
        result.kind = SOLR_UNSEARCHABLE;
    result.is_stored = has_property(field, type, "stored", true);
    result.is_repeated = has_property(field, type, "multiValued", false);
    result.lacks_phrases = (result.is_repeated && !has_gap) ||
                           has_property(field, type, "omitPositions", false) ||
                           has_property(field, type, "omitTermFreqAndPositions", false);
    return result;
}

typedef struct {
    const json_t *stated;
    solr_type read;
} known_type;

static solr_type type_of_field(GHashTable *types, const json_t *field)
{
    const known_type *type = g_hash_table_lookup(types, text_at(field, "type"));
    return type ? adapt_type(type->read, field, type->stated)
                : (solr_type){.kind = SOLR_UNSEARCHABLE};
}

static void add_name(solr_schema *self, const char *name)
{
    if (self->names->len < MOST_NAMES && solr_is_field_name(name))
        g_ptr_array_add(self->names, arena_strdup(self->arena, name));
}

static void read_fields(solr_schema *self, const json_t *schema, GHashTable *types)
{
    const json_t *declared = json_object_get(schema, "fields");
    for (size_t i = 0; i < json_array_size(declared); i++) {
        const json_t *field = json_array_get(declared, i);
        solr_type type = type_of_field(types, field);
        type.is_declared = true;
        add_name(self, text_at(field, "name"));
        g_hash_table_insert(self->declared, arena_strdup(self->arena, text_at(field, "name")),
                            arena_memdup(self->arena, &type, sizeof type));
    }
    const json_t *dynamic = json_object_get(schema, "dynamicFields");
    self->dynamic = arena_array(self->arena, dynamic_field, json_array_size(dynamic) + 1);
    for (; self->dynamic_count < MIN(json_array_size(dynamic), MOST_NAMES); self->dynamic_count++) {
        const json_t *field = json_array_get(dynamic, self->dynamic_count);
        self->dynamic[self->dynamic_count] = (dynamic_field){
            arena_strdup(self->arena, text_at(field, "name")), type_of_field(types, field)};
    }
}

/* A field with very many sources is taken to have one that fits any name. */
static void read_copies(solr_schema *self, const json_t *copies)
{
    for (size_t i = 0; i < json_array_size(copies); i++) {
        const char *source = text_at(json_array_get(copies, i), "source");
        char *field = arena_strdup(self->arena, text_at(json_array_get(copies, i), "dest"));
        const char *earlier = g_hash_table_lookup(self->copies, field);
        char *all = !earlier ? arena_strdup(self->arena, source)
                    : *earlier == '*' || strlen(earlier) > LONGEST_SOURCES
                        ? "*"
                        : arena_printf(self->arena, "%s %s", earlier, source);
        g_hash_table_insert(self->copies, field, all);
    }
}

solr_schema *solr_schema_read(const json_t *reply)
{
    const json_t *schema = json_object_get(reply, "schema");
    const json_t *stated = json_object_get(schema, "fieldTypes");
    if (!json_is_array(stated))
        return NULL;
    solr_schema *self = g_new(solr_schema, 1);
    *self = (solr_schema){arena_new(), .declared = g_hash_table_new(g_str_hash, g_str_equal),
                          g_ptr_array_new(), g_hash_table_new(g_str_hash, g_str_equal),
                          g_hash_table_new(g_str_hash, g_str_equal)};
    if (solr_is_field_name(text_at(schema, "uniqueKey")))
        self->key = arena_strdup(self->arena, text_at(schema, "uniqueKey"));

    g_autoptr(GHashTable) types = g_hash_table_new_full(g_str_hash, g_str_equal, NULL, g_free);
    for (size_t i = 0; i < json_array_size(stated); i++) {
        known_type type = {json_array_get(stated, i),
                           read_type(self->arena, json_array_get(stated, i))};
        g_hash_table_insert(types, (char *)type.read.name, g_memdup2(&type, sizeof type));
    }
    read_fields(self, schema, types);
    read_copies(self, json_object_get(schema, "copyFields"));
    return self;
}

static void forget_used(solr_schema *self)
{
    GPtrArray *names = self->names;
    while (names->len > 0 && !g_hash_table_contains(self->declared, names->pdata[names->len - 1]))
        g_ptr_array_remove_index(names, names->len - 1);
    g_hash_table_remove_all(self->used);
}

bool solr_schema_add_used(solr_schema *schema, const json_t *reply)
{
    json_t *used = json_object_get(reply, "fields");
    const char *name;
    json_t *properties;
    json_object_foreach (used, name, properties) {
        if (g_hash_table_size(schema->used) == MOST_NAMES ||
            g_hash_table_contains(schema->used, name))
            continue;
        g_hash_table_add(schema->used, arena_strdup(schema->arena, name));
        if (!g_hash_table_contains(schema->declared, name))
            add_name(schema, name);
    }
    if (!json_is_object(used))
        forget_used(schema);
    return json_is_object(used);
}

void solr_schema_free(solr_schema *schema)
{
    g_ptr_array_unref(schema->names);
    g_hash_table_unref(schema->declared);
    g_hash_table_unref(schema->used);
    g_hash_table_unref(schema->copies);
    arena_free(schema->arena);
    g_free(schema);
}

const char *solr_schema_key(const solr_schema *schema)
{
    return schema ? schema->key : NULL;
}

static bool fits(const char *pattern, const char *name)
{
    return *pattern == '*' ? g_str_has_suffix(name, pattern + 1)
                           : strncmp(pattern, name, strcspn(pattern, "*")) == 0;
}

/* Of the patterns that fit a name, Solr takes the longest. */
solr_type solr_schema_type(const solr_schema *schema, const char *field)
{
    if (!schema)
        return (solr_type){0};
    const solr_type *declared = g_hash_table_lookup(schema->declared, field);
    if (declared)
        return *declared;
    dynamic_field best = {"", {.kind = SOLR_UNSEARCHABLE}};
    FOR_EACH_IN (const dynamic_field, each, schema->dynamic, schema->dynamic_count)
        if (strlen(each->pattern) > strlen(best.pattern) && fits(each->pattern, field))
            best = *each;
    return best.type;
}

bool solr_schema_is_empty(const solr_schema *schema, const char *field)
{
    guint known = schema ? g_hash_table_size(schema->used) : 0;
    return known > 0 && known < MOST_NAMES && solr_is_field_name(field) &&
           !g_hash_table_contains(schema->used, field);
}

const char *solr_schema_copied_from(const solr_schema *schema, const char *field)
{
    return schema ? g_hash_table_lookup(schema->copies, field) : NULL;
}

const GPtrArray *solr_schema_names(const solr_schema *schema)
{
    return schema ? schema->names : NULL;
}
