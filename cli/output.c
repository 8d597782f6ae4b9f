#include "cli/output.h"

#include "base/text/text.h"
#include "records/formats/formats.h"

output_form output_form_named(const char *format)
{
    if (!format || text_is_one_of(format, "table"))
        return OUTPUT_TABLE;
    if (text_is_one_of(format, "csv"))
        return OUTPUT_CSV;
    if (text_is_one_of(format, "json"))
        return OUTPUT_JSON;
    return format_for_output(format) ? OUTPUT_RECORDS : OUTPUT_UNKNOWN;
}

search_output output_new(config *settings, const database_settings *database, const char *format,
                         char separator)
{
    output_form form = output_form_named(format);
    const char *own_url = arena_take(
        settings->arena, listen_address_url(&settings->listen, settings->access.certificate));
    return (search_output){
        .form = form,
        .database = database,
        .resolver = config_resolver(settings, database, settings->arena, own_url),
        .csv = {.file = stdout, .separator = separator},
        .stream = {stdout, form == OUTPUT_RECORDS ? format_for_output(format) : NULL, false}};
}

bool output_record(const search_output *output, const hit *hit, GError **error)
{
    g_autoptr(record) found = hit_record(hit);
    const char *link = output->database->link_in_record
                           ? openurl_of(found, NULL, hit->holders->source->name, output->resolver)
                           : NULL;
    return record_stream_write(&output->stream, found, link, error);
}
