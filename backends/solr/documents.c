#include "backends/solr/documents.h"

#include "base/text/text.h"
#include "records/dc/dcxml.h"
#include "records/files/json_file.h"
#include "records/formats/formats.h"
#include "records/marc/iso2709.h"

typedef enum { STORED_OTHER, STORED_ISO2709, STORED_XML, STORED_JSON } stored_form;

/* How indexers write ISO 2709's three control characters, which XML cannot carry. */
static const char *const escapes[][3] = {
    {"#29;", "#30;", "#31;"}, {"\\u001d", "\\u001e", "\\u001f"}, {"\\u001D", "\\u001E", "\\u001F"}};

static size_t count_values(const json_t *field)
{
    return json_is_array(field) ? json_array_size(field) : field != NULL;
}

static const json_t *value_at(const json_t *field, size_t i)
{
    return json_is_array(field) ? json_array_get(field, i) : field;
}

/* Gives the first value without the white space before it, or "". */
static const char *stored_text(const json_t *field, size_t *length)
{
    const json_t *value = value_at(field, 0);
    const char *text = json_is_string(value) ? json_string_value(value) : "";
    size_t space = strspn(text, " \t\r\n");
    *length = json_string_length(value) - space;
    return text + space;
}

static stored_form form_of(const char *text)
{
    if (strspn(text, DIGITS) >= 5 && strlen(text) > MARC_LEADER_LENGTH)
        return STORED_ISO2709;
    if (*text == '<')
        return STORED_XML;
    return (*text == '{' || *text == '[') && strstr(text, "\"leader\"") ? STORED_JSON
                                                                        : STORED_OTHER;
}

bool solr_value_is_marc(const json_t *value)
{
    const char *text = stored_text(value, &(size_t){0});
    stored_form form = form_of(text);
    return form == STORED_JSON || (form == STORED_XML && strstr(text, "subfield code=")) ||
           (form == STORED_ISO2709 && (strchr(text, ISO2709_END_OF_FIELD) || strstr(text, "#30;") ||
                                       strcasestr(text, "\\u001e")));
}

/* Solr holds characters and not bytes, so the record is in UTF-8 whatever its leader says. */
static void add_iso2709(batch *batch, const char *text, size_t length, marc_syntax syntax)
{
    g_autoptr(GString) bytes = g_string_sized_new(length);
    size_t form = 0;
    while (form < G_N_ELEMENTS(escapes) && !strstr(text, escapes[form][1]))
        form++;
    bool is_escaped = form < G_N_ELEMENTS(escapes) && !strchr(text, ISO2709_END_OF_FIELD);
    for (const char *c = text; c < text + length;) {
        size_t which = is_escaped ? 0 : 3;
        while (which < 3 && !g_str_has_prefix(c, escapes[form][which]))
            which++;
        g_string_append_c(bytes, which < 3 ? (char)(ISO2709_END_OF_RECORD + which) : *c);
        c += which < 3 ? strlen(escapes[form][which]) : 1;
    }
    batch_add(batch, format_for_syntax(syntax), g_intern_static_string("utf-8"), bytes->str,
              bytes->len);
}

/* Solr's text is in UTF-8, so an XML declaration that may name another charset is dropped. */
static void add_xml(batch *batch, const char *text, size_t length)
{
    const char *end = g_str_has_prefix(text, "<?xml") ? strstr(text, "?>") : NULL;
    size_t skipped = end ? (size_t)(end - text) + strlen("?>") : 0;
    batch_add_xml_text(batch, text + skipped, length - skipped);
}

static bool take_first(void *batch, record *found, const file_position *position, const char *fault)
{
    (void)position;
    g_autoptr(record) owned = found;
    if (owned)
        batch_move_in(batch, &(fetched_record){.original = record_original_copy(&owned->original)});
    else
        batch_add_fault(batch, "%s", fault);
    return false;
}

static void add_json(batch *batch, const char *text, size_t length, marc_syntax syntax)
{
    g_autoptr(input_file) file = input_file_of_bytes(text, length);
    record_sink sink = {
        .syntax = syntax, .max_record = G_MAXSIZE / 2, .take = take_first, .context = batch};
    json_file_read(file, &sink, NULL);
}

/* Gives NULL for a value that is neither a text nor a number. */
static const char *text_of(arena *arena, const json_t *value, unsigned *repairs)
{
    if (json_is_string(value))
        return g_strstrip(
            text_clean(arena, json_string_value(value), json_string_length(value), repairs));
    return json_is_number(value) ? arena_take(arena, json_dumps(value, JSON_ENCODE_ANY)) : NULL;
}

/* Solr's dates always have a time, and a bare year can only be kept as its first moment. */
static const char *date_of(arena *arena, const char *text)
{
    const char *year = text_find(arena, "^([0-9]{4})-01-01T00:00:00Z\\z", text);
    const char *day = text_find(arena, "^([0-9-]{10})T[0-9:.]+Z\\z", text);
    return year ? year : day ? day : text;
}

static bool add_values(dc_record *dc, dc_element element, const json_t *field)
{
    for (size_t i = 0; i < count_values(field); i++) {
        const char *text = text_of(dc->arena, value_at(field, i), &dc->repairs);
        dc_add(dc, element, element == DC_DATE ? date_of(dc->arena, text) : text, NULL);
    }
    return dc->values[element];
}

/* Adds nothing if the document has none of the fields. */
static void add_elements(batch *batch, const json_t *document, const solr_map *map)
{
    g_autoptr(arena) scratch = arena_new();
    dc_record *dc = dc_new(scratch);
    bool has_any = false;
    for (dc_element element = 0; element < DC_COUNT; element++) {
        g_auto(GStrv) names =
            g_strsplit(map->elements[element] ? map->elements[element] : "", " ", -1);
        for (char **name = names; *name; name++)
            has_any |= add_values(dc, element, json_object_get(document, *name));
    }
    if (!has_any)
        return;
    g_autoptr(GString) text = g_string_new(NULL);
    g_auto(xml_writer) xml = xml_writer_on(text);
    dcxml_write(dc, NULL, &xml);
    batch_add(batch, &format_dc, NULL, text->str, text->len);
    batch->repairs += dc->repairs;
}

static void add_stored(batch *batch, const json_t *field, marc_syntax syntax)
{
    size_t length;
    const char *text = stored_text(field, &length);
    stored_form form = form_of(text);
    if (form == STORED_ISO2709)
        add_iso2709(batch, text, length, syntax);
    else if (form == STORED_JSON)
        add_json(batch, text, length, syntax);
    else if (form == STORED_XML)
        add_xml(batch, text, length);
}

/* VuFind keeps any kind of XML where it keeps MARC, and then only its other fields can be read. */
void solr_document_add(batch *to, const json_t *document, const solr_map *map, marc_syntax syntax)
{
    g_auto(batch) one = batch_empty();
    if (map->marc)
        add_stored(&one, json_object_get(document, map->marc), syntax);
    if (one.records->len == 0 || g_array_index(one.records, fetched_record, 0).fault)
        add_elements(&one, document, map);
    if (one.records->len == 0)
        batch_add_fault(&one, "it has none of the stored fields that marc: and fields: name");

    g_autoptr(arena) scratch = arena_new();
    const char *id = text_of(scratch, json_object_get(document, map->key), &one.repairs);
    fetched_record *item = &g_array_index(one.records, fetched_record, one.records->len - 1);
    if (id && !item->fault)
        item->original.source_id = g_ref_string_new(id);
    batch_move_in(to, item);
    to->repairs += one.repairs;
}
