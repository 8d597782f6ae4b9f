#include "gateway/frontends/web/hit_file.h"

#include "base/text/text.h"
#include "records/citation/references.h"
#include "records/formats/formats.h"

typedef enum { AS_RIS, AS_BIBTEX, AS_MARCXML, FILE_KINDS } file_kind;

const char *const hit_file_formats[] = {
    [AS_RIS] = "ris", [AS_BIBTEX] = "bibtex", [AS_MARCXML] = "marcxml", [FILE_KINDS] = NULL};

static const struct {
    const char *type;
    const char *disposition;
} files[FILE_KINDS] = {
    [AS_RIS] = {"application/x-research-info-systems; charset=utf-8",
                "attachment; filename=\"records.ris\""},
    [AS_BIBTEX] = {"application/x-bibtex; charset=utf-8", "attachment; filename=\"records.bib\""},
    [AS_MARCXML] = {"application/marcxml+xml; charset=utf-8",
                    "attachment; filename=\"records.xml\""},
};

struct hit_file {
    exchange *exchange;
    file_kind kind;
    GHashTable *bibtex_keys; /* Those that have been used. */
    xml_writer xml;
};

hit_file *hit_file_new(const search_form *form)
{
    file_kind kind = 0;
    while (kind < FILE_KINDS &&
           g_strcmp0(hit_file_formats[kind], parameters_get(&form->given, "format")) != 0)
        kind++;
    if (kind == FILE_KINDS) {
        const translation *language = form->exchange->language;
        site_reply_message(form->exchange, HTTP_BAD_REQUEST, translate(language, "No such format"),
                           translate(language, "The formats are ris, bibtex and marcxml."));
        return NULL;
    }
    hit_file *self = g_new(hit_file, 1);
    *self = (hit_file){form->exchange, kind,
                       g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL),
                       xml_writer_on(form->exchange->http->reply)};
    self->xml.indent = true;
    return self;
}

void hit_file_free(hit_file *file)
{
    g_hash_table_unref(file->bibtex_keys);
    xml_writer_clear(&file->xml);
    g_free(file);
}

void hit_file_begin(hit_file *file)
{
    http_message_add_header(file->exchange->http, "Content-Disposition",
                            files[file->kind].disposition);
    http_message_begin(file->exchange->http, HTTP_OK, files[file->kind].type);
    if (file->kind != AS_MARCXML)
        return;
    g_string_append(file->xml.out, XML_DECLARATION);
    xml_open(&file->xml, format_marcxml.collection);
    xml_attribute(&file->xml, "xmlns", format_marcxml.namespace);
}

void hit_file_add(hit_file *file, const hit *hit)
{
    g_autoptr(record) found = hit_record(hit);
    if (file->kind == AS_RIS)
        ris_write(found, file->exchange->http->reply);
    else if (file->kind == AS_BIBTEX)
        bibtex_write(found, file->bibtex_keys, file->exchange->http->reply);
    else
        format_marcxml.write(found, NULL, &file->xml);
}

/* RIS and BibTeX ignore a line between records, but in BibTeX an @ begins a record anywhere. */
void hit_file_note(hit_file *file, const char *note)
{
    g_autofree char *line = note ? text_one_line(note) : NULL;
    if (line && file->kind == AS_MARCXML)
        xml_comment(&file->xml, line);
    else if (line)
        g_string_append_printf(file->exchange->http->reply, "%% %s%s", g_strdelimit(line, "@", ' '),
                               file->kind == AS_RIS ? "\r\n" : "\n");
}

void hit_file_end(hit_file *file)
{
    if (file->kind == AS_MARCXML)
        xml_close(&file->xml);
}
