#include "backends/source.h"

#include "base/text.h"
#include "records/formats.h"

const source_syntax *source_syntax_named(const char *name)
{
    static const source_syntax syntaxes[] = {
        {"marc21", SYNTAX_MARC21, ASK_FOR_MARC},  {"unimarc", SYNTAX_UNIMARC, ASK_FOR_MARC},
        {"cnmarc", SYNTAX_UNIMARC, ASK_FOR_MARC}, {"ccf", SYNTAX_CCF, ASK_FOR_MARC},
        {"opac", SYNTAX_UNSTATED, ASK_FOR_OPAC},  {"xml", SYNTAX_UNSTATED, ASK_FOR_XML},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(syntaxes); i++)
        if (g_ascii_strcasecmp(name, syntaxes[i].name) == 0)
            return &syntaxes[i];
    return NULL;
}

bool source_may_sort(const source_settings *settings, const sort_order *order)
{
    for (size_t i = 0; i < order->count; i++)
        if (!(settings->sorts & 1U << order->keys[i].field))
            return false;
    return true;
}

static void clear_delivery(void *data)
{
    delivery *item = data;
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
                   .deliveries = g_array_new(false, false, sizeof(delivery))};
    g_array_set_clear_func(empty.deliveries, clear_delivery);
    return empty;
}

void batch_clear(batch *batch)
{
    g_clear_pointer(&batch->problem, diag_free);
    g_clear_pointer(&batch->deliveries, g_array_unref);
    g_clear_pointer(&batch->terms, g_array_unref);
}

void batch_add(batch *batch, const record_format *format, const char *charset, const void *bytes,
               size_t length)
{
    delivery item = {.original = {format, charset, g_bytes_new(bytes, length), NULL, NULL}};
    g_array_append_val(batch->deliveries, item);
}

void batch_add_xml(batch *batch, xmlNode *element)
{
    xmlNode *found = NULL;
    const record_format *format = format_find(element, &found);
    if (!format) {
        batch_add_fault(batch, "it is XML of a kind that srugate does not read");
        return;
    }
    delivery item = {.original = {format, NULL, xml_serialise(found), NULL, NULL}};
    g_array_append_val(batch->deliveries, item);
}

void batch_add_xml_text(batch *batch, const char *bytes, size_t length)
{
    g_autoptr(GError) error = NULL;
    g_autoptr(xmlDoc) document = xml_parse_mending(bytes, length, NULL, &batch->repairs, &error);
    if (document)
        batch_add_xml(batch, xmlDocGetRootElement(document));
    else
        batch_add_fault(batch, "it is %s: %s", xml_fault_name(error), error->message);
}

/* A fault for the delivery if its charset is in doubt; or NULL. The caller frees it. */
static char *find_charset_doubt(const delivery *item, charset_tally *tally)
{
    const record_original *original = &item->original;
    if (item->fault || original->charset || !format_is_iso2709(original->format))
        return NULL;
    size_t length;
    const char *bytes = g_bytes_get_data(original->bytes, &length);
    if (length == 0 || text_is_utf8(bytes, length))
        return NULL;
    g_autoptr(record) found = record_read(original, NULL);
    const char *doubt = found ? charset_tally_add(tally, found) : NULL;
    return doubt ? g_strdup_printf("%s; " CHARSET_SETTING_ADVICE, doubt) : NULL;
}

void batch_check_charset(batch *batch, size_t first, charset_tally *tally)
{
    if (charset_tally_is_settled(tally))
        return;
    g_autoptr(GPtrArray) faults = g_ptr_array_new_with_free_func(g_free);
    for (size_t i = first; i < batch->deliveries->len; i++)
        g_ptr_array_add(faults,
                        find_charset_doubt(&g_array_index(batch->deliveries, delivery, i), tally));
    if (charset_tally_confirms(tally))
        return;
    for (guint i = 0; i < faults->len; i++) {
        delivery *item = &g_array_index(batch->deliveries, delivery, first + i);
        if (faults->pdata[i]) {
            clear_delivery(item);
            *item = (delivery){.fault = g_steal_pointer(&faults->pdata[i])};
        }
    }
}

void batch_add_term(batch *batch, const char *value, const char *display, gint64 count)
{
    if (!batch->terms) {
        batch->terms = g_array_new(false, false, sizeof(scan_term));
        g_array_set_clear_func(batch->terms, clear_term);
    }
    scan_term term = {g_strdup(value), g_strdup(display), count >= 0, MAX(count, 0)};
    g_array_append_val(batch->terms, term);
}

diag *batch_excess(const batch *batch, const source_settings *settings)
{
    size_t most = MAX(4 * settings->max_record, (size_t)64 << 20);
    size_t size = 0;
    for (guint i = 0; i < batch->deliveries->len; i++) {
        GBytes *bytes = g_array_index(batch->deliveries, delivery, i).original.bytes;
        size += bytes ? g_bytes_get_size(bytes) : 0;
    }
    return size <= most ? NULL
                        : diag_new(DIAG_RECORD_TOO_LARGE, NULL,
                                   "the records of one fetch take more than %zu bytes (limits: "
                                   "record-size)",
                                   most);
}

void batch_add_fault(batch *batch, const char *fault, ...)
{
    va_list arguments;
    va_start(arguments, fault);
    delivery item = {.fault = g_strdup_vprintf(fault, arguments)};
    va_end(arguments);
    g_array_append_val(batch->deliveries, item);
}
