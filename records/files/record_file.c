#include "records/files/record_file.h"

#include "base/error.h"
#include "base/io/text_file.h"
#include "base/text/decode.h"
#include "base/text/text.h"
#include "records/files/aleph_file.h"
#include "records/files/archive.h"
#include "records/files/csv_file.h"
#include "records/files/file_type.h"
#include "records/files/isis_file.h"
#include "records/files/iso2709_file.h"
#include "records/files/json_file.h"
#include "records/files/mrk_file.h"
#include "records/files/ris_file.h"
#include "records/files/xml_file.h"

/* These are names of members that are not a part of a catalogue. A readme is never read, since it
 * may quote records or a header. The others are passed over only if no record is found in them. */
#define README "(?:^|/)(?:read.?me|[cč]ti.?m[ěe]|说明)(?:[^/.]*|[^/]*\\.(?:txt|md))$"
#define BOILERPLATE "(?:^|/)(?:read.?me|licen[cs]e|copying|manifest)\\b[^/]*$|\\.(?:xsd|xslt?|dtd)$"
#define DOCUMENT "\\.(?:txt|md|rtf|pdf|docx|odt|html?|css|png|jpe?g|gif|log|md5|sha\\d*)$|sums$"

typedef struct {
    bool (*recognise)(input_file *file);
    bool (*read)(input_file *file, const record_sink *sink, GError **error);
} file_form;

/* Each list is tried in order. The first is of the forms that have their own rules for charsets. */
static const file_form byte_forms[] = {
    {xml_file_recognise, xml_file_read},
    {isis_file_recognise, isis_file_read},
    {iso2709_file_recognise, iso2709_file_read},
    {0},
};
static const file_form text_forms[] = {
    {mrk_file_recognise, mrk_file_read},   {aleph_file_recognise, aleph_file_read},
    {json_file_recognise, json_file_read}, {ris_file_recognise, ris_file_read},
    {csv_file_recognise, csv_file_read},   {0},
};
static const file_form wide_xml = {xml_file_recognise, xml_file_read_converted};

/* A file, or a member of an archive, that is ready to be read. */
typedef struct {
    input_file *bytes;
    input_file *text; /* It is NULL for one of the byte_forms. */
    const file_form *form;
} opened_file;

static void opened_file_clear(opened_file *file)
{
    g_clear_pointer(&file->text, input_file_free);
    g_clear_pointer(&file->bytes, input_file_free);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(opened_file, opened_file_clear)

static const file_form *find_form(const file_form *forms, input_file *file)
{
    while (forms->recognise && !forms->recognise(file))
        forms++;
    return forms->recognise ? forms : NULL;
}

static bool refuse_text(input_file *text, GError **error)
{
    const file_type *type = file_type_of_text(text);
    if (type)
        return file_type_refuse(type, error);
    if (input_file_skip_space(text, 0) == input_file_size(text))
        return error_fail_as(error, ERROR_EMPTY, "the file is empty");
    if (!text_file_check_utf8(text, error) || csv_file_explain(text, error))
        return false;
    return error_fail_as(error, ERROR_NOT_RECORDS,
                         "it seems to be plain text; it is not ISO 2709, XML, MarcEdit's .mrk, "
                         "Aleph sequential, MARC-in-JSON, RIS or CSV");
}

static bool open_as_text(opened_file *file, const char *charset, GError **error)
{
    file->text = text_file_open(file->bytes, charset, error);
    if (!file->text)
        return false;
    file->form = wide_xml.recognise(file->text) ? &wide_xml : find_form(text_forms, file->text);
    if (!file->form)
        refuse_text(file->text, error);
    return file->form;
}

static bool has_wide_mark(input_file *file)
{
    char first[4];
    const char *charset =
        byte_order_mark_find(first, input_file_copy(file, 0, first, sizeof first)).charset;
    return charset && !g_str_equal(charset, "UTF-8");
}

static bool open_member(const archive_member *member, const char *charset, opened_file *file,
                        GError **error)
{
    file->bytes = archive_member_open(member);
    const file_type *type = file_type_of_bytes(file->bytes);
    if (type) {
        file_type_refuse(type, error);
        return false;
    }
    file->form = has_wide_mark(file->bytes) ? NULL : find_form(byte_forms, file->bytes);
    if (!file->form && !open_as_text(file, charset, error))
        return false;
    return !file->text || file->form == &wide_xml || text_file_check_utf8(file->text, error);
}

/* Stands between the reader of one member and the caller's sink, to complete each position. */
typedef struct {
    const record_sink *sink;
    const char *member;
    size_t start; /* The progress at which the member begins. */
    double scale; /* The progress for each of its bytes. */
    size_t count; /* How many records and faults it has given. */
    bool is_stopped;
} member_reader;

static file_position complete(member_reader *self, const file_position *position)
{
    file_position whole = *position;
    whole.member = self->member;
    whole.progress = self->start + (size_t)(position->offset * self->scale);
    self->count++;
    return whole;
}

static bool pass_record(void *context, record *found, const file_position *position,
                        const char *fault)
{
    member_reader *self = context;
    file_position whole = complete(self, position);
    self->is_stopped = !self->sink->take(self->sink->context, found, &whole, fault);
    return !self->is_stopped;
}

static bool pass_unread(void *context, const record_original *original,
                        const file_position *position)
{
    member_reader *self = context;
    file_position whole = complete(self, position);
    return self->sink->take_unread(self->sink->context, original, &whole);
}

/* `share` is the part of the whole progress that the member makes. */
static bool read_member(member_reader *self, const archive_member *member, size_t share,
                        GError **error)
{
    g_auto(opened_file) file = {0};
    if (!open_member(member, self->sink->charset, &file, error))
        return false;
    input_file *content = file.text ? file.text : file.bytes;
    *self = (member_reader){self->sink, member->name, self->start,
                            .scale = (double)share / input_file_size(content)};
    record_sink sink = *self->sink;
    sink.take = pass_record;
    sink.take_unread = sink.take_unread ? pass_unread : NULL;
    sink.context = self;

    guint earlier_notes = sink.notes ? sink.notes->len : 0;
    bool is_read = file.form->read(content, &sink, error);
    for (guint i = earlier_notes; sink.notes && i < sink.notes->len; i++)
        g_array_index(sink.notes, file_note, i).position.member = member->name;
    self->start += share;
    return is_read && input_file_check(content, error) &&
           (self->count > 0 || error_fail_as(error, ERROR_EMPTY, "it holds no record"));
}

static bool stop_at_first(void *context, record *found, const file_position *position,
                          const char *fault)
{
    (void)context, (void)position, (void)fault;
    g_clear_pointer(&found, record_free);
    return false;
}

/* Reads the member as far as its first record. */
static bool try_member(const archive_member *member, const record_sink *sink, GError **error)
{
    record_sink trial = *sink;
    trial.notes = NULL;
    trial.take = stop_at_first;
    trial.take_unread = NULL;
    return read_member(&(member_reader){.sink = &trial}, member, 0, error);
}

/* A member that cannot be read may be a part of the catalogue, and then the others are not the
 * whole of it. So it is passed over only if its name agrees that it is a document. */
static bool check_member(const archive_member *member, const record_sink *sink, bool *has_records,
                         GError **error)
{
    g_autoptr(GError) fault = NULL;
    *has_records = !text_matches(README, member->name) && try_member(member, sink, &fault);
    if (*has_records)
        return true;
    file_position position = {.member = member->name};
    if (!fault || text_matches(BOILERPLATE, member->name) ||
        (fault->code == ERROR_NOT_RECORDS && text_matches(DOCUMENT, member->name) &&
         !(sink->must_be_whole && text_matches("\\.txt$", member->name))))
        record_sink_note(sink, &position, "it holds no records, and is passed over");
    else if (fault->code == ERROR_EMPTY)
        return record_sink_fault(sink, &position, "%s", fault->message) ||
               error_fail(error, "the reading was stopped");
    else
        return error_fail(error, "%s: %s", member->name, fault->message);
    return true;
}

/* Leaves only the members that hold records. If one cannot be read, it fails before any is. */
static bool choose_members(GArray *members, const record_sink *sink, GError **error)
{
    archive_member *all = (archive_member *)members->data;
    guint count = 0;
    for (guint i = 0; i < members->len; i++) {
        bool has_records = true;
        if (all[i].name && !check_member(&all[i], sink, &has_records, error))
            return false;
        if (has_records)
            all[count++] = all[i];
    }
    g_array_set_size(members, count);
    return count > 0 || error_fail(error, "it is an archive with no file of records in it");
}

static bool read_members(input_file *file, const record_sink *sink, GError **error)
{
    g_auto(unpacked_archive) unpacked = {0};
    size_t most = sink->max_unpacked ? sink->max_unpacked : DEFAULT_UNPACKED;
    if (!archive_unpack(file, most, &unpacked, error) ||
        !choose_members(unpacked.members, sink, error))
        return false;
    const archive_member *first = (archive_member *)unpacked.members->data;
    const archive_member *end = first + unpacked.members->len;
    size_t total = 0;
    for (const archive_member *member = first; member < end; member++)
        total += member->length;

    member_reader reader = {.sink = sink};
    for (const archive_member *member = first; member < end && !reader.is_stopped; member++) {
        double part = (double)member->length / MAX(total, 1);
        if (read_member(&reader, member, (size_t)(part * input_file_size(file)), error))
            continue;
        if (member->name)
            g_prefix_error(error, "%s: ", member->name);
        return false;
    }
    return true;
}

bool record_file_read(input_file *file, const record_sink *sink, GError **error)
{
    g_autoptr(GError) fault = NULL;
    bool is_read = read_members(file, sink, &fault);
    /* If the file changed while it was read, report that, since it probably caused any other
     * fault. */
    if (!input_file_check(file, error))
        return false;
    if (!is_read)
        g_propagate_error(error, g_steal_pointer(&fault));
    return is_read;
}
