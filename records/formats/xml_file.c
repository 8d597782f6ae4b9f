/* An XML parser cannot go on after an error. So a new one is started at the next record, and is
 * first given the file's opening again, which has the encoding and the namespaces. */
#include "records/formats/xml_file.h"

#include "base/error.h"
#include "records/formats/formats.h"

#include <string.h>

/* The opening is read again for each damaged record, which must not outweigh the file itself. */
enum { REPLAY_ALLOWANCE = 64 << 20, REPLAY_FACTOR = 32 };

typedef struct {
    input_file *file;
    size_t length;
    size_t start;
    const char *encoding;
    const record_sink *sink;
    file_place place; /* of the last record begun */
    bool stopped;
    size_t opening_end; /* where the first record starts */
    char *start_tag;    /* "<" and a record's name */
    size_t all_replayed;

    /* One parser's run. It reads the opening up to `replayed`, then the file from `resumed`. */
    size_t replayed;
    size_t resumed;
    size_t settled; /* everything before this has been dealt with */
    xmlNode *record;
    const record_format *format;
    bool needs_new_parser;
    GError *fault;
    size_t fault_offset;
} reader;

static size_t feed(xml_parser *parser, char *buffer, size_t room)
{
    const reader *r = parser->context;
    if (parser->fed < r->replayed)
        return input_file_copy(r->file, r->start + parser->fed, buffer,
                               MIN(room, r->replayed - parser->fed));
    return input_file_copy(r->file, r->resumed + parser->fed - r->replayed, buffer, room);
}

static size_t offset_of(const reader *r, const xml_parser *parser)
{
    long consumed = xmlByteConsumed(parser->libxml);
    size_t past_opening = MAX(consumed, (long)r->replayed) - r->replayed;
    return MIN(r->resumed + past_opening, r->length);
}

static void move_place(reader *r, size_t offset)
{
    for (size_t length = 1; r->place.offset < offset && length > 0; r->place.offset += length) {
        const char *bytes = input_file_view(r->file, r->place.offset, 1, &length);
        length = MIN(length, offset - r->place.offset);
        for (size_t i = 0; i < length; i++)
            r->place.line += bytes[i] == '\n';
    }
}

static void on_failure(xml_parser *parser)
{
    reader *r = parser->context;
    r->fault_offset = offset_of(r, parser);
}

/* Elements outside records remember where their start tag ends. */
static void begin_record(reader *r, xmlNode *element, const record_format *format)
{
    r->record = element;
    r->format = format;
    r->settled = GPOINTER_TO_SIZE(element->_private);
    r->place.number++;
    move_place(r, r->settled);
    if (r->start_tag)
        return;
    const char *prefix = element->ns && element->ns->prefix ? (char *)element->ns->prefix : "";
    r->start_tag = g_strconcat("<", prefix, *prefix ? ":" : "", element->name, NULL);
    size_t length;
    const char *opening = input_file_view(r->file, 0, r->settled, &length);
    const char *tag = memrchr(opening, '<', MIN(length, r->settled));
    r->opening_end = tag ? (size_t)(tag - opening) : r->start;
}

static bool check_length(reader *r, xml_parser *parser)
{
    /* What has been fed is never far ahead of the parser, and is cheaper to know. */
    size_t limit = r->settled + r->sink->max_record;
    if (r->resumed + parser->fed <= limit || offset_of(r, parser) <= limit)
        return true;
    xml_parser_fail(parser, ERROR_PLAIN, RECORD_TOO_LONG, r->sink->max_record);
    return false;
}

/* A record is also known by what it holds, since its own name may be anything. */
static void on_start(xml_parser *parser, xmlNode *element)
{
    reader *r = parser->context;
    if (!check_length(r, parser))
        return;
    if (r->record) {
        if (element->parent == r->record && xml_is_named(element, (const char *)r->record->name))
            xml_parser_fail(parser, ERROR_PLAIN, "its end tag is missing");
        return;
    }
    element->_private = GSIZE_TO_POINTER(offset_of(r, parser));
    bool has_parent = element->parent && element->parent->type == XML_ELEMENT_NODE;
    const record_format *format = has_parent ? format_with_part(element) : NULL;
    if (format)
        begin_record(r, element->parent, format);
    else if ((format = format_with_element(element)))
        begin_record(r, element, format);
}

static void deliver(reader *r, xml_parser *parser)
{
    g_autoptr(GError) fault = NULL;
    record *found = record_from_element(r->format, r->record, &fault);
    r->stopped = !r->sink->take(r->sink->context, found, &r->place, found ? NULL : fault->message);
    r->record = NULL;
    r->settled = offset_of(r, parser);
    /* Some writers coin a prefix for each record, and those must not add up to the limit. */
    r->needs_new_parser =
        parser->libxml->node && xmlDictSize(parser->libxml->dict) > XML_MAX_NAMES / 2;
    if (r->stopped || r->needs_new_parser)
        xml_parser_stop(parser);
}

static void on_end(xml_parser *parser, xmlNode *element)
{
    reader *r = parser->context;
    if (r->record && element == r->record && check_length(r, parser))
        deliver(r, parser);
    else if (r->record || GPOINTER_TO_SIZE(element->_private) >= r->settled)
        return;
    /* The element is a record or has held one. */
    xml_parser_discard(element);
}

static void run_parser(reader *r)
{
    xml_parser parser = {.kind = XML_KIND_RECORDS,
                         .encoding = r->encoding,
                         .read = feed,
                         .on_start = on_start,
                         .on_end = on_end,
                         .on_failure = on_failure,
                         .context = r};
    r->settled = r->resumed;
    r->record = NULL;
    r->needs_new_parser = false;
    xmlFreeDoc(xml_parser_run(&parser));
    r->fault = parser.error;
}

/* Where the next record starts, or the file's length. */
static size_t find_start_tag(const reader *r, size_t from)
{
    size_t size = strlen(r->start_tag);
    for (size_t length;; from += length - size) {
        const char *bytes = input_file_view(r->file, from, size + 1, &length);
        if (length <= size)
            return r->length;
        const char *last = bytes + length - 1;
        for (const char *at = bytes; (at = memmem(at, last - at, r->start_tag, size)); at++)
            if (at[size] == '>' || g_ascii_isspace(at[size]))
                return from + (at - bytes);
    }
}

/* Reports the fault, and returns where to go on. */
static size_t recover(reader *r)
{
    g_autoptr(GError) fault = g_steal_pointer(&r->fault);
    /* Each new parser starts further on than the last. */
    size_t next = find_start_tag(r, MAX(r->settled, r->resumed + (r->record != NULL)));
    if (!r->record && r->replayed > 0 && next == r->length)
        return next; /* end tags that no longer pair up */
    /* The damage may be between records, or at a record's start, before it could be known. */
    bool at_start = !r->record && next < r->length && next <= r->fault_offset;
    if (at_start) {
        r->place.number++;
        move_place(r, next);
        next = find_start_tag(r, next + 1);
    } else if (!r->record) {
        move_place(r, r->fault_offset);
    }
    file_place place = r->place;
    place.number = r->record || at_start ? place.number : 0;
    r->stopped = !r->sink->take(r->sink->context, NULL, &place, fault->message);
    return next;
}

/* Returns whether there is more to read. */
static bool prepare_next_parser(reader *r)
{
    if (r->stopped || !r->start_tag || (!r->fault && !r->needs_new_parser) ||
        !input_file_check(r->file, NULL))
        return false;
    r->resumed = r->fault ? recover(r) : r->settled;
    r->replayed = r->opening_end - r->start;
    r->all_replayed += r->replayed;
    return !r->stopped && r->resumed < r->length;
}

bool xml_file_read(input_file *file, size_t start, const char *encoding, const record_sink *sink,
                   GError **error)
{
    reader r = {file, input_file_size(file), start,           encoding,
                sink, .place.line = 1,       .resumed = start};
    size_t most_replayed = REPLAY_ALLOWANCE + REPLAY_FACTOR * r.length;
    do
        run_parser(&r);
    while (prepare_next_parser(&r) && r.all_replayed <= most_replayed);

    g_autoptr(GError) fault = r.fault;
    g_autofree char *start_tag = r.start_tag;
    if (r.all_replayed > most_replayed)
        return error_fail(error, "too many of its records are damaged; it was read up to line %zu",
                          r.place.line);
    if (start_tag)
        return true;
    if (fault)
        return error_fail(error, "it is %s: %s", xml_fault_name(fault), fault->message);
    return error_fail(error, "it holds no MARCXML or Dublin Core record");
}
