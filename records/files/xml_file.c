/* An XML parser cannot go on after an error, so a new one is started at the next record. It is
 * first given the file's opening again, which is everything before the first record. That has the
 * encoding and the namespaces. */
#include "records/files/xml_file.h"

#include "base/error.h"
#include "base/io/text_file.h"
#include "base/text/decode.h"
#include "base/text/text.h"
#include "base/xml/repair.h"
#include "records/files/file_type.h"
#include "records/formats/formats.h"

#include <string.h>

/* The opening is read again for each damaged record. A huge opening and many damaged records would
 * take quadratic time, so reading gives up after 64 MiB plus 32 times the size of the file. */
enum { REREAD_BYTES = 64 << 20, REREAD_FILE_SIZES = 32 };

typedef struct {
    input_file *file;
    size_t length;
    size_t start;
    const char *encoding;
    const record_sink *sink;
    file_position position; /* The position of the last record that was begun. */
    bool stopped;
    size_t opening_end; /* Where the first record starts. */
    char *start_tag;    /* The start of a record's tag, such as "<marc:record". */
    size_t opening_bytes_read;
    bool has_lost_nesting; /* Tags have been passed over, so the last ones may not pair up. */
    bool is_repaired;      /* It is a copy of one record, which needs no second repair. */
    enum { UTF8_UNCHECKED, UTF8_MOSTLY, UTF8_NOT } utf8;

    /* The remaining members are for the current parser. It reads `opening_length` bytes of the
     * opening, which is 0 for the first parser, and then the file from `resume_offset`. */
    size_t opening_length;
    size_t resume_offset;
    size_t handled_up_to; /* Everything before this offset has been dealt with. */
    xmlNode *record;
    char *record_name; /* The name of its element, with any prefix. */
    bool is_root;
    const record_format *format;
    bool needs_new_parser;
    GError *fault;
    size_t fault_offset;
} xml_file_parser;

static size_t read_input(xml_parser *parser, char *buffer, size_t room)
{
    const xml_file_parser *self = parser->context;
    if (parser->fed < self->opening_length)
        return input_file_copy(self->file, self->start + parser->fed, buffer,
                               MIN(room, self->opening_length - parser->fed));
    return input_file_copy(self->file, self->resume_offset + parser->fed - self->opening_length,
                           buffer, room);
}

static size_t offset_of(const xml_file_parser *self, const xml_parser *parser)
{
    long consumed = xmlByteConsumed(parser->libxml);
    size_t past_opening = MAX(consumed, (long)self->opening_length) - self->opening_length;
    return MIN(self->resume_offset + past_opening, self->length);
}

static void move_position(xml_file_parser *self, size_t offset)
{
    for (size_t length = 1; self->position.offset < offset && length > 0;
         self->position.offset += length) {
        const char *bytes = input_file_view(self->file, self->position.offset, 1, &length);
        length = MIN(length, offset - self->position.offset);
        for (size_t i = 0; i < length; i++)
            self->position.line += bytes[i] == '\n';
    }
}

static void on_failure(xml_parser *parser)
{
    xml_file_parser *self = parser->context;
    self->fault_offset = offset_of(self, parser);
}

/* The element's _private holds the offset at which its start tag ends. on_start() put it there. */
static void begin_record(xml_file_parser *self, xmlNode *element, const record_format *format)
{
    self->record = element;
    self->format = format;
    self->handled_up_to = GPOINTER_TO_SIZE(element->_private);
    self->position.number++;
    move_position(self, self->handled_up_to);
    const char *prefix = element->ns && element->ns->prefix ? (char *)element->ns->prefix : "";
    g_free(self->record_name);
    self->record_name = g_strconcat(prefix, *prefix ? ":" : "", element->name, NULL);
    self->is_root = !element->parent || element->parent->type != XML_ELEMENT_NODE;
    if (self->start_tag)
        return;
    self->start_tag = g_strconcat("<", self->record_name, NULL);
    size_t length;
    const char *opening = input_file_view(self->file, 0, self->handled_up_to, &length);
    const char *tag = memrchr(opening, '<', MIN(length, self->handled_up_to));
    self->opening_end = tag ? (size_t)(tag - opening) : self->start;
}

static bool check_length(xml_file_parser *self, xml_parser *parser)
{
    /* The number of bytes fed is cheaper to get than the parser's offset, and is never less. */
    size_t limit = self->handled_up_to + self->sink->max_record;
    if (self->resume_offset + parser->fed <= limit || offset_of(self, parser) <= limit)
        return true;
    xml_parser_fail(parser, ERROR_PLAIN, RECORD_TOO_LONG, self->sink->max_record);
    return false;
}

/* A record is recognised by its own name or by that of a child, since a DC record's element may
 * have any name. */
static void on_start(xml_parser *parser, xmlNode *element)
{
    xml_file_parser *self = parser->context;
    if (!check_length(self, parser))
        return;
    if (self->record) {
        if (element->parent == self->record &&
            xml_is_named(element, (const char *)self->record->name))
            xml_parser_fail(parser, ERROR_PLAIN, "its end tag is missing");
        return;
    }
    element->_private = GSIZE_TO_POINTER(offset_of(self, parser));
    bool has_parent = element->parent && element->parent->type == XML_ELEMENT_NODE;
    const record_format *format = has_parent ? format_with_part(element) : NULL;
    if (format)
        begin_record(self, element->parent, format);
    else if ((format = format_with_element(element)))
        begin_record(self, element, format);
}

static void deliver(xml_file_parser *self, xml_parser *parser)
{
    g_autoptr(GError) fault = NULL;
    record *found = record_from_element(self->format, self->record, &fault);
    self->stopped = !self->sink->take(self->sink->context, found, &self->position,
                                      found ? NULL : fault->message);
    self->record = NULL;
    self->handled_up_to = offset_of(self, parser);
    /* Some programs make up a new namespace prefix for each record. Start a new parser before those
     * add up to the limit on names. */
    self->needs_new_parser =
        parser->libxml->node && xmlDictSize(parser->libxml->dict) > XML_MAX_NAMES / 2;
    if (self->stopped || self->needs_new_parser)
        xml_parser_stop(parser);
}

static void on_end(xml_parser *parser, xmlNode *element)
{
    xml_file_parser *self = parser->context;
    if (self->record && element == self->record && check_length(self, parser))
        deliver(self, parser);
    else if (self->record || GPOINTER_TO_SIZE(element->_private) >= self->handled_up_to)
        return;
    /* The element is a record or has held one, and is no longer needed. */
    xml_parser_discard(element);
}

static void run_parser(xml_file_parser *self)
{
    xml_parser parser = {.kind = XML_KIND_RECORDS,
                         .encoding = self->encoding,
                         .read = read_input,
                         .on_start = on_start,
                         .on_end = on_end,
                         .on_failure = on_failure,
                         .context = self};
    self->handled_up_to = self->resume_offset;
    self->record = NULL;
    self->needs_new_parser = false;
    xmlFreeDoc(xml_parser_run(&parser));
    self->fault = parser.error;
}

/* Returns where the next record starts, or the file's length if there is none. */
static size_t find_start_tag(const xml_file_parser *self, size_t from)
{
    size_t size = strlen(self->start_tag);
    for (size_t length;; from += length - size) {
        const char *bytes = input_file_view(self->file, from, size + 1, &length);
        if (length <= size)
            return self->length;
        const char *last = bytes + length - 1;
        for (const char *at = bytes; (at = memmem(at, last - at, self->start_tag, size)); at++)
            if (at[size] == '>' || g_ascii_isspace(at[size]))
                return from + (at - bytes);
    }
}

/* Reports the fault, and returns where to go on. */
static size_t recover(xml_file_parser *self)
{
    g_autoptr(GError) fault = g_steal_pointer(&self->fault);
    /* Each new parser starts further on than the last. */
    size_t next = find_start_tag(
        self, MAX(self->handled_up_to, self->resume_offset + (self->record != NULL)));
    if (!self->record && self->has_lost_nesting && next == self->length)
        return next; /* Only the closing tags are left, which no longer pair up. */
    /* The damage may be between records, or in a record's first tags, before it was recognised. */
    bool at_start = !self->record && next < self->length && next <= self->fault_offset;
    if (at_start) {
        self->position.number++;
        move_position(self, next);
        next = find_start_tag(self, next + 1);
    } else if (!self->record) {
        move_position(self, self->fault_offset);
    }
    self->has_lost_nesting = true;
    file_position position = self->position;
    position.number = self->record || at_start ? position.number : 0;
    self->stopped = !record_sink_fault(
        self->sink, &position, "%s%s",
        position.number ? "" : "the XML between records is damaged: ", fault->message);
    return next;
}

/* Returns a copy of the current record from its start tag to its end tag, and where that is.
 * Returns NULL if it has no end tag. */
static GString *copy_record(const xml_file_parser *self, size_t *end)
{
    enum { LONGEST_TAG = 8 * 1024 };
    g_autofree char *end_tag = g_strconcat("</", self->record_name, ">", NULL);
    size_t before = MIN(self->handled_up_to - self->resume_offset + 1, LONGEST_TAG);
    before = MIN(before, self->handled_up_to);
    for (size_t wanted = 2 * LONGEST_TAG;; wanted *= 2) {
        size_t length;
        const char *view =
            input_file_view(self->file, self->handled_up_to - before, wanted, &length);
        length = MIN(length, wanted);
        const char *start = length > before ? memrchr(view, '<', before) : NULL;
        if (!start)
            return NULL;
        const char *found = memmem(start, view + length - start, end_tag, strlen(end_tag));
        if (found) {
            *end = self->handled_up_to - before + (found - view) + strlen(end_tag);
            return g_string_new_len(start, found + strlen(end_tag) - start);
        }
        if (length < wanted || wanted > self->sink->max_record ||
            memmem(start + 1, view + length - start - 1, self->start_tag, strlen(self->start_tag)))
            return NULL;
    }
}

/* In a file of another encoding that does not declare it, a repair would replace every accent. */
static bool may_repair_bytes(xml_file_parser *self, const GString *text)
{
    if (g_utf8_validate_len(text->str, text->len, NULL))
        return true;
    if (self->utf8 == UTF8_UNCHECKED)
        self->utf8 = text_file_check_utf8(self->file, NULL) ? UTF8_MOSTLY : UTF8_NOT;
    if (self->utf8 == UTF8_MOSTLY)
        return true;
    g_clear_error(&self->fault);
    return error_fail(&self->fault,
                      "it is not valid UTF-8; name the file's charset in its first line, "
                      "as in <?xml version=\"1.0\" encoding=\"windows-1250\"?>");
}

/* Returns the opening and the record with their characters repaired, or NULL. An entity that the
 * file declares is never expanded, and its name must not pass for text. */
static GString *repair_text(xml_file_parser *self, GString *text, unsigned *repairs)
{
    size_t length;
    const char *opening =
        input_file_view(self->file, self->start, self->opening_end - self->start, &length);
    length = MIN(length, self->opening_end - self->start);
    if (memmem(opening, length, "<!ENTITY", strlen("<!ENTITY")) &&
        memchr(text->str, '&', text->len))
        return NULL;
    g_autofree char *label = self->encoding ? NULL : charset_in_xml_declaration(opening, length);
    g_string_prepend_len(text, opening, (gssize)length);
    self->opening_bytes_read += length;
    if (!label || g_strcmp0(charset_find(label), "UTF-8") == 0) {
        xml_join_split_letters(text->str, text->len);
        return may_repair_bytes(self, text) ? xml_repair(text->str, text->len, repairs) : NULL;
    }
    g_autoptr(GBytes) decoded = text_decode(text->str, text->len, label, repairs);
    return decoded ? xml_repair(g_bytes_get_data(decoded, NULL), g_bytes_get_size(decoded), repairs)
                   : NULL;
}

static bool keep_first(void *kept, record *found, const file_position *position, const char *fault)
{
    (void)position, (void)fault;
    *(record **)kept = found;
    return false;
}

static bool read_file(xml_file_parser *self, GError **error);

/* Reads the damaged record again from a repaired copy. If that works, the record is delivered, and
 * the next parser starts after it. */
static bool repair_record(xml_file_parser *self)
{
    size_t end;
    unsigned repairs = 0;
    g_autoptr(GString) copy = self->record && !self->is_repaired && self->fault->code == ERROR_PLAIN
                                  ? copy_record(self, &end)
                                  : NULL;
    g_autoptr(GString) repaired = copy ? repair_text(self, copy, &repairs) : NULL;
    if (!repaired)
        return false;
    record *found = NULL;
    record_sink keeper = {
        .max_record = self->sink->max_record, .take = keep_first, .context = &found};
    g_autoptr(input_file) file = input_file_of_bytes(repaired->str, repaired->len);
    read_file(&(xml_file_parser){file, .encoding = "UTF-8", .sink = &keeper, .is_repaired = true},
              NULL);
    if (!found)
        return false;
    found->repairs += repairs;
    self->stopped = !self->sink->take(self->sink->context, found, &self->position, NULL);
    self->handled_up_to = end;
    self->has_lost_nesting |= self->is_root;
    g_clear_error(&self->fault);
    return true;
}

/* Returns whether there is more to read. */
static bool prepare_next_parser(xml_file_parser *self)
{
    if (self->stopped || !self->start_tag || (!self->fault && !self->needs_new_parser) ||
        !input_file_check(self->file, NULL))
        return false;
    bool is_skipped = self->fault && !repair_record(self);
    self->resume_offset = is_skipped ? recover(self) : self->handled_up_to;
    self->opening_length = self->opening_end - self->start;
    self->opening_bytes_read += self->opening_length;
    return !self->stopped && (self->resume_offset < self->length || !is_skipped);
}

static size_t find_start(input_file *file)
{
    return input_file_skip_space(file, input_file_has(file, 0, "\uFEFF") ? strlen("\uFEFF") : 0);
}

/* Says why a file has no record. `fault` may be NULL. */
static bool refuse(input_file *file, const GError *fault, GError **error)
{
    const file_type *type = file_type_of_text(file);
    if (type)
        return file_type_refuse(type, error);
    if (fault)
        return error_fail(error, "it is %s: %s", xml_fault_name(fault), fault->message);
    return error_fail_as(error, ERROR_EMPTY,
                         "it is XML, but holds no MARCXML or Dublin Core record");
}

/* The caller has set the file, the encoding and the sink. */
static bool read_file(xml_file_parser *self, GError **error)
{
    self->length = input_file_size(self->file);
    self->start = self->resume_offset = find_start(self->file);
    self->position.line = 1;
    size_t most_opening_bytes = REREAD_BYTES + REREAD_FILE_SIZES * self->length;
    do
        run_parser(self);
    while (prepare_next_parser(self) && self->opening_bytes_read <= most_opening_bytes);

    g_autoptr(GError) fault = self->fault;
    g_autofree char *start_tag = self->start_tag;
    g_free(self->record_name);
    if (self->opening_bytes_read > most_opening_bytes)
        return error_fail(error, "too many of its records are damaged; it was read up to line %zu",
                          self->position.line);
    return start_tag || refuse(self->file, fault, error);
}

bool xml_file_recognise(input_file *file)
{
    return input_file_has(file, find_start(file), "<");
}

bool xml_file_read(input_file *file, const record_sink *sink, GError **error)
{
    return read_file(&(xml_file_parser){file, .sink = sink}, error);
}

bool xml_file_read_converted(input_file *text, const record_sink *sink, GError **error)
{
    return read_file(&(xml_file_parser){text, .encoding = "UTF-8", .sink = sink}, error);
}
