/* Reads Word and PowerPoint files from before 2007. libgsf reads their streams and properties, but
 * not their text, which is found here. */
#include "base/error.h"
#include "base/text/decode.h"
#include "base/text/text.h"
#include "ingest/describe/container.h"

#include <string.h>

/* The "Current User" stream of an encrypted PowerPoint file has this number. */
#define ENCRYPTED_SLIDES 0xF3D1C4DF

/* Reads a little-endian number of `size` bytes. Returns 0 if that is past the end of the stream. */
static guint32 number_at(GBytes *stream, size_t at, size_t size)
{
    guint32 number = 0;
    const void *bytes = stream ? g_bytes_get_region(stream, size, at, 1) : NULL;
    if (bytes)
        memcpy(&number, bytes, size);
    return GUINT32_FROM_LE(number);
}

static void add_text(GString *text, GBytes *stream, size_t at, size_t length, const char *charset)
{
    length = MIN(length, MOST_FULL_TEXT);
    const char *bytes = length > 0 ? g_bytes_get_region(stream, length, at, 1) : NULL;
    g_autoptr(GBytes) utf8 = bytes ? text_decode(bytes, length, charset, &(unsigned){0}) : NULL;
    if (utf8)
        g_string_append_len(text, g_bytes_get_data(utf8, NULL), (gssize)g_bytes_get_size(utf8));
}

/* A field, such as a link, is a mark, its instructions, another mark, its text and a last mark. The
 * other control characters stand for pictures, notes and hyphens. */
static void drop_word_codes(GString *text)
{
    enum { FIELD_START = 0x13, FIELD_TEXT_START, FIELD_END, FIXED_HYPHEN = 0x1E };
    size_t kept = 0;
    size_t depth = 0;
    /* The depth of the outermost field whose instructions are being read. */
    size_t hidden_from = 0;
    for (size_t i = 0; i < text->len; i++) {
        char c = text->str[i];
        depth += c == FIELD_START;
        if (c == FIELD_START && !hidden_from)
            hidden_from = depth;
        else if ((c == FIELD_TEXT_START || c == FIELD_END) && hidden_from == depth)
            hidden_from = 0;
        depth -= c == FIELD_END && depth > 0;
        if (!hidden_from &&
            ((guchar)c >= ' ' || (c && strchr("\t\r\n\a\v\f", c)) || c == FIXED_HYPHEN))
            text->str[kept++] = (char)(c == FIXED_HYPHEN ? '-' : c);
    }
    g_string_truncate(text, kept);
}

/* Word keeps its text in pieces, each in windows-1252 or UTF-16. The header says where the table of
 * those pieces is. */
static bool read_word(extracted_document *self, GsfInfile *file, GBytes *word, GError **error)
{
    enum { FLAGS = 0x0A, IS_ENCRYPTED = 0x100, SECOND_TABLE = 0x200, TABLE_START = 0x1A2 };
    enum { FORMATTING = 1, PIECE_SIZE = 8, IS_NARROW = 0x40000000 };
    guint32 flags = number_at(word, FLAGS, 2);
    g_autoptr(GBytes) table = container_part(file, flags & SECOND_TABLE ? "1Table" : "0Table");
    size_t at = number_at(word, TABLE_START, 4);
    while (number_at(table, at, 1) == FORMATTING)
        at += 3 + number_at(table, at + 1, 2);
    size_t count = number_at(table, at + 1, 4) / (4 + PIECE_SIZE);
    size_t ends = at + 5;
    for (size_t i = 0; i < MIN(count, MOST_TEXT) && self->text->len < self->most_text; i++) {
        size_t length = number_at(table, ends + 4 * i + 4, 4) - number_at(table, ends + 4 * i, 4);
        guint32 start = number_at(table, ends + 4 * (count + 1) + PIECE_SIZE * i + 2, 4);
        if (start & IS_NARROW)
            add_text(self->text, word, (start - IS_NARROW) / 2, length, "WINDOWS-1252");
        else
            add_text(self->text, word, start, 2 * length, "UTF-16LE");
    }
    drop_word_codes(self->text);
    self->media_type = "application/msword";
    return !(flags & IS_ENCRYPTED) ||
           document_fail(error, DOCUMENT_ENCRYPTED, DOCUMENT_IS_ENCRYPTED);
}

/* The stream is a sequence of records, some of which hold others. Master slides are skipped, since
 * their text is only a placeholder. */
static bool read_slides(extracted_document *self, GsfInfile *file, GBytes *slides, GError **error)
{
    enum { HEADER = 8, HOLDS_OTHERS = 0xF, MASTER = 1016, WIDE_TEXT = 4000, NARROW_TEXT = 4008 };
    for (size_t at = 0; at < g_bytes_get_size(slides) && self->text->len < self->most_text;
         at += HEADER) {
        guint32 type = number_at(slides, at + 2, 2);
        size_t length = number_at(slides, at + 4, 4);
        if (type == WIDE_TEXT || type == NARROW_TEXT) {
            add_text(self->text, slides, at + HEADER, length,
                     type == WIDE_TEXT ? "UTF-16LE" : "ISO-8859-1");
            g_string_append_c(self->text, '\n');
        }
        at += (number_at(slides, at, 1) & 0xF) == HOLDS_OTHERS && type != MASTER ? 0 : length;
    }
    self->media_type = "application/vnd.ms-powerpoint";
    g_autoptr(GBytes) user = container_part(file, "Current User");
    return number_at(user, HEADER + 4, 4) != ENCRYPTED_SLIDES ||
           document_fail(error, DOCUMENT_ENCRYPTED, DOCUMENT_IS_ENCRYPTED);
}

static void add_property(void *key, void *property, void *dc)
{
    const GValue *value = gsf_doc_prop_get_val(property);
    if (G_VALUE_HOLDS_STRING(value)) {
        container_add_property(dc, key, g_value_get_string(value));
    } else if (VAL_IS_GSF_TIMESTAMP(value)) {
        g_autofree char *timestamp = gsf_timestamp_as_string(g_value_get_boxed(value));
        /* A date that was never set comes out as 1601 or 1970, or as that one second in 2009. */
        if (strcmp(timestamp, "1971") > 0 && strcmp(timestamp, "2200") < 0 &&
            !g_str_has_prefix(timestamp, "2009-04-22T19:24:48"))
            container_add_property(
                dc, g_str_equal(key, GSF_META_NAME_DATE_MODIFIED) ? "modified" : key, timestamp);
    }
}

static void read_properties(dc_record *dc, GsfInfile *file, const char *name)
{
    g_autoptr(GObject) stream = G_OBJECT(gsf_infile_child_by_name(file, name));
    g_autoptr(GObject) all = G_OBJECT(gsf_doc_meta_data_new());
    g_autoptr(GError) fault =
        stream ? gsf_doc_meta_data_read_from_msole(GSF_DOC_META_DATA(all), GSF_INPUT(stream))
               : NULL;
    if (!fault)
        gsf_doc_meta_data_foreach(GSF_DOC_META_DATA(all), add_property, dc);
}

bool ole_extract(extracted_document *document, GError **error)
{
    g_autoptr(GObject) opened = container_open(document->bytes, gsf_infile_msole_new, error);
    if (!opened)
        return false;
    GsfInfile *file = GSF_INFILE(opened);
    read_properties(document->dc, file, "\05SummaryInformation");
    read_properties(document->dc, file, "\05DocumentSummaryInformation");
    g_autoptr(GBytes) word = container_part(file, "WordDocument");
    g_autoptr(GBytes) slides = container_part(file, "PowerPoint Document");
    g_autoptr(GBytes) cipher = container_part(file, "EncryptionInfo");
    if (word || slides)
        return word ? read_word(document, file, word, error)
                    : read_slides(document, file, slides, error);
    g_autoptr(GObject) workbook = G_OBJECT(gsf_infile_child_by_name(file, "Workbook"));
    if (workbook) {
        document->media_type = "application/vnd.ms-excel";
        return true;
    }
    return cipher ? document_fail(error, DOCUMENT_ENCRYPTED, DOCUMENT_IS_ENCRYPTED)
                  : document_fail(error, DOCUMENT_OF_OTHER_KIND,
                                  "it is an Office file, but not of Word, PowerPoint or Excel");
}
