#include "backends/source.h"

static void clear_delivery(void *data)
{
    delivery *item = data;
    record_original_clear(&item->original);
    g_free(item->fault);
}

batch batch_empty(void)
{
    batch empty = {.deliveries = g_array_new(false, false, sizeof(delivery))};
    g_array_set_clear_func(empty.deliveries, clear_delivery);
    return empty;
}

void batch_clear(batch *batch)
{
    g_clear_pointer(&batch->problem, diag_free);
    g_clear_pointer(&batch->deliveries, g_array_unref);
}

void batch_add(batch *batch, const record_format *format, const char *charset, const void *bytes,
               size_t length)
{
    delivery item = {{format, charset, g_bytes_new(bytes, length)}, NULL};
    g_array_append_val(batch->deliveries, item);
}

void batch_add_fault(batch *batch, const char *fault, ...)
{
    va_list arguments;
    va_start(arguments, fault);
    delivery item = {.fault = g_strdup_vprintf(fault, arguments)};
    va_end(arguments);
    g_array_append_val(batch->deliveries, item);
}
