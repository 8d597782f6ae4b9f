#include "records/formats/record_stream.h"

#include "records/formats/formats.h"
#include "records/marc/iso2709.h"

void record_stream_begin(const record_stream *stream)
{
    if (stream->format->collection)
        fprintf(stream->file, XML_DECLARATION "<%s xmlns=\"%s\">\n", stream->format->collection,
                stream->format->namespace);
}

void record_stream_end(const record_stream *stream)
{
    if (stream->format->collection)
        fprintf(stream->file, "</%s>\n", stream->format->collection);
}

bool record_stream_note(const record_stream *stream, const char *note)
{
    g_autoptr(GString) out = g_string_new(NULL);
    g_auto(xml_writer) xml = xml_writer_on(out);
    xml_comment(&xml, note);
    if (stream->format->collection)
        fprintf(stream->file, "%s\n", out->str);
    return stream->format->collection;
}

static bool keeps_original(const record_stream *stream, record *record)
{
    const record_format *own = record->original.format;
    if (format_is_iso2709(stream->format))
        return stream->as_loaded && format_is_iso2709(own);
    /* Reading loses parts of qualified DC, and of XML formats that are not MARC, such as MODS. */
    return stream->as_loaded && stream->format == own &&
           (record->is_dc ? record_dc(record)->simplified : !record->syntax);
}

bool record_stream_write(const record_stream *stream, record *record, const char *link,
                         GError **error)
{
    g_autoptr(GString) out = g_string_new(NULL);
    if (keeps_original(stream, record)) {
        GBytes *bytes = record->original.bytes;
        g_string_append_len(out, g_bytes_get_data(bytes, NULL), (gssize)g_bytes_get_size(bytes));
    } else if (stream->format->write) {
        g_auto(xml_writer) xml = xml_writer_on(out);
        xml.indent = true;
        stream->format->write(record, link, &xml);
    } else if (!iso2709_write(record_marc(record), out, error)) {
        return false;
    }
    if (stream->format->write)
        g_string_append_c(out, '\n');
    fwrite(out->str, 1, out->len, stream->file);
    return true;
}
