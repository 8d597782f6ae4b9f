#include "backends/source.h"

#include "base/error.h"
#include "records/formats/formats.h"
#include "store/searching.h"

#include <string.h>

enum { DEFAULT_CONNECTIONS = 4, FULL_BATCH = 4 * 1024 * 1024 };

source_settings *source_settings_new(arena *arena, const backend *backend)
{
    const backend_config *config = backend->config;
    source_settings *self = config->defaults ? arena_memdup(arena, config->defaults, config->size)
                                             : (void *)arena_array(arena, char, config->size);
    *self = (source_settings){.backend = backend,
                              .connections = DEFAULT_CONNECTIONS,
                              .page_size = DEFAULT_SOURCE_PAGE,
                              .given_keys = "",
                              .keeps_hyphens = true,
                              .has_open_ranges = true,
                              .checks_answers = true,
                              .sends_word_forms = true,
                              .asks_for_title = true};
    return self;
}

const char *source_plain_id(arena *arena, const source_settings *settings, const char *id)
{
    return id && source_is_store(settings) ? store_plain_id(arena, id) : id;
}

bool source_is_local(const source_settings *settings)
{
    const backend_config *config = settings->backend->config;
    g_autoptr(arena) scratch = arena_new();
    return config->resolve_path && config->resolve_path(scratch, settings->url, NULL);
}

const harvest_settings *source_harvests(const source_settings *settings)
{
    const backend_config *config = settings->backend->config;
    return config->harvests ? config->harvests(settings) : NULL;
}

bool source_has_harvest(const source_settings *settings, const char *key)
{
    const harvest_settings *each = source_harvests(settings);
    while (each && !g_str_equal(each->key, key))
        each = each->next;
    return each;
}

bool source_is_mirror_of(const source_settings *store, const source_settings *table)
{
    const harvest_settings *each = source_harvests(store);
    while (each && each->table != table)
        each = each->next;
    return each;
}

bool source_may_sort(const source_settings *settings, const sort_order *order)
{
    for (size_t i = 0; i < order->count; i++)
        if (!(settings->sorts & 1U << order->keys[i].field))
            return false;
    return true;
}

void cursor_report_size(const cursor *cursor, void *context, size_t bytes)
{
    if (cursor->on_size)
        cursor->on_size(context, bytes);
}

static void clear_fetched(void *data)
{
    fetched_record *item = data;
    record_original_clear(&item->original);
    g_clear_pointer(&item->holdings, g_array_unref);
    g_free(item->fault);
}

static void clear_term(void *data)
{
    const scan_term *term = data;
    g_free(term->value);
    g_free(term->display);
}

batch batch_empty(void)
{
    batch empty = {.reachable = G_MAXSIZE,
                   .records = g_array_new(false, false, sizeof(fetched_record))};
    g_array_set_clear_func(empty.records, clear_fetched);
    return empty;
}

void batch_clear(batch *batch)
{
    g_clear_pointer(&batch->facets, facet_counts_unref);
    g_clear_pointer(&batch->statistics, g_bytes_unref);
    g_clear_pointer(&batch->problem, diag_free);
    g_clear_pointer(&batch->clue, g_free);
    g_clear_pointer(&batch->records, g_array_unref);
    g_clear_pointer(&batch->terms, g_array_unref);
}

void batch_discard(batch *batch, tasks *tasks)
{
    tasks_discard(tasks, batch->size, (GDestroyNotify)g_array_unref,
                  g_steal_pointer(&batch->records));
    batch_clear(batch);
}

void batch_move_in(batch *batch, fetched_record *item)
{
    batch->size += item->original.bytes ? g_bytes_get_size(item->original.bytes) : 0;
    g_array_append_val(batch->records, *item);
    *item = (fetched_record){0};
}

void batch_add(batch *batch, const record_format *format, const char *charset, const void *bytes,
               size_t length)
{
    batch_move_in(batch, &(fetched_record){
                             .original = {format, charset, .bytes = g_bytes_new(bytes, length)}});
}

void batch_add_unread_xml(batch *batch, const char *bytes, size_t length)
{
    batch_add(batch, NULL, NULL, bytes, length);
}

void batch_add_xml(batch *batch, xmlNode *element)
{
    xmlNode *found = NULL;
    const record_format *format = format_find(element, &found);
    if (!format) {
        batch_add_fault(batch, "it is XML of a kind that srugate does not read");
        return;
    }
    batch_move_in(batch, &(fetched_record){.original = {format, .bytes = xml_serialise(found)}});
}

void batch_add_xml_text(batch *batch, const char *bytes, size_t length)
{
    g_autoptr(GError) error = NULL;
    g_autoptr(xmlDoc) document =
        xml_parse_repairing(XML_KIND_RESULTS, bytes, length, NULL, &batch->repairs, &error);
    if (document)
        batch_add_xml(batch, xmlDocGetRootElement(document));
    else
        batch_add_fault(batch, "it is %s: %s", xml_fault_name(error), error->message);
}

void batch_add_term(batch *batch, const char *value, const char *display, gint64 count)
{
    if (!batch->terms) {
        batch->terms = g_array_new(false, false, sizeof(scan_term));
        g_array_set_clear_func(batch->terms, clear_term);
    }
    scan_term term = {g_strdup(value), g_strdup(display), count >= 0, MAX(count, 0)};
    g_array_append_val(batch->terms, term);
    batch->size += sizeof term + strlen(value) + (display ? strlen(display) : 0);
}

bool batch_can_end(const batch *batch)
{
    return batch->records->len >= 2;
}

bool batch_is_full(const batch *batch)
{
    return batch->size >= FULL_BATCH && batch_can_end(batch);
}

void batch_add_fault(batch *batch, const char *fault, ...)
{
    va_list arguments;
    va_start(arguments, fault);
    fetched_record item = {.fault = g_strdup_vprintf(fault, arguments)};
    va_end(arguments);
    g_array_append_val(batch->records, item);
}

static record *read_unread_xml(GBytes *xml, GError **error)
{
    g_auto(batch) one = batch_empty();
    batch_add_xml_text(&one, g_bytes_get_data(xml, NULL), g_bytes_get_size(xml));
    record *found = fetched_record_read(&g_array_index(one.records, fetched_record, 0), error);
    if (found)
        found->repairs += one.repairs;
    return found;
}

record *fetched_record_read(const fetched_record *item, GError **error)
{
    return fetched_record_read_part(item, NULL, error);
}

record *fetched_record_read_part(const fetched_record *item, const marc_tags *wanted,
                                 GError **error)
{
    if (item->fault) {
        error_set(error, "%s", item->fault);
        return NULL;
    }
    record *found = item->original.format ? record_read_part(&item->original, wanted, error)
                                          : read_unread_xml(item->original.bytes, error);
    if (found && item->holdings)
        found->holdings = g_array_ref(item->holdings);
    return found;
}
