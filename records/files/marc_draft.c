#include "records/files/marc_draft.h"

#include "base/io/text_file.h"
#include "base/text/text.h"
#include "records/formats/formats.h"
#include "records/marc/iso2709.h"
#include "records/marc/marcxml.h"

#include <string.h>

/* It takes the place of a byte that ISO 2709 cannot hold in a text. Reading the record replaces it
 * in turn, and counts a repair. */
#define UNREADABLE '\x1A'

static void free_field(void *field)
{
    g_string_free(field, true);
}

marc_draft marc_draft_new(const record_sink *sink)
{
    return (marc_draft){sink, sink->syntax, .fields = g_ptr_array_new_with_free_func(free_field)};
}

void marc_draft_clear(marc_draft *draft)
{
    g_ptr_array_unref(draft->fields);
    g_free(draft->fault);
}

void marc_draft_begin(marc_draft *draft, size_t offset, size_t line)
{
    g_ptr_array_set_size(draft->fields, 0);
    g_free(draft->fault);
    *draft = (marc_draft){draft->sink,
                          draft->syntax,
                          {.number = draft->position.number + 1, .offset = offset, .line = line},
                          .is_begun = true,
                          .leader = "00000nam a2200000   4500",
                          .fields = draft->fields};
}

void marc_draft_fail(marc_draft *draft, const char *format, ...)
{
    if (draft->fault)
        return;
    va_list arguments;
    va_start(arguments, format);
    draft->fault = g_strdup_vprintf(format, arguments);
    va_end(arguments);
}

void marc_draft_check_last_line(marc_draft *draft, bool may_be_whole)
{
    if (!may_be_whole)
        marc_draft_fail(draft, RECORD_CUT_SHORT " in its last line");
    else if (draft->sink->must_be_whole)
        marc_draft_fail(draft, RECORD_CUT_SHORT ", or else its last line needs a line end");
}

void marc_draft_set_leader(marc_draft *draft, const char *leader)
{
    for (size_t i = 0; i < MARC_LEADER_LENGTH && leader[i]; i++)
        draft->leader[i] = g_ascii_isprint(leader[i]) ? leader[i] : ' ';
}

static bool make_room(marc_draft *draft, size_t length)
{
    draft->size += length;
    if (draft->size > draft->sink->max_record)
        marc_draft_fail(draft, RECORD_TOO_LONG, draft->sink->max_record);
    return !draft->fault;
}

static GString *last_field(const marc_draft *draft)
{
    return draft->fields->pdata[draft->fields->len - 1];
}

void marc_draft_add_text(marc_draft *draft, const char *text, gssize length)
{
    length = length < 0 ? (gssize)strlen(text) : length;
    if (!make_room(draft, length))
        return;
    GString *field = g_string_append_len(last_field(draft), text, length);
    for (char *c = field->str + field->len - length; c < field->str + field->len; c++)
        if (*c == '\0' || (*c >= ISO2709_END_OF_RECORD && *c <= ISO2709_DELIMITER))
            *c = UNREADABLE;
}

void marc_draft_add_field(marc_draft *draft, const char *tag)
{
    if (make_room(draft, ISO2709_ENTRY_SIZE))
        g_ptr_array_add(draft->fields, g_string_new(NULL));
    for (size_t i = 0; i < MARC_TAG_LENGTH && !draft->fault; i++)
        g_string_append_c(last_field(draft), g_ascii_isprint(tag[i]) ? tag[i] : '?');
}

void marc_draft_add_indicators(marc_draft *draft, char first, char second)
{
    char both[] = {g_ascii_isprint(first) ? first : '?', g_ascii_isprint(second) ? second : '?'};
    marc_draft_add_text(draft, both, sizeof both);
}

void marc_draft_add_subfield(marc_draft *draft, char code, const char *text, gssize length)
{
    if (make_room(draft, 1))
        g_string_append_c(last_field(draft), ISO2709_DELIMITER);
    marc_draft_add_text(draft, &code, 1);
    marc_draft_add_text(draft, text, length);
}

static int compare_tag(const GString *field, const char *tag)
{
    return memcmp(field->str, tag, MARC_TAG_LENGTH);
}

static GString *find(const marc_draft *draft, const char *tag)
{
    for (guint i = 0; i < draft->fields->len; i++)
        if (compare_tag(draft->fields->pdata[i], tag) == 0)
            return draft->fields->pdata[i];
    return NULL;
}

const char *marc_draft_find(const marc_draft *draft, const char *tag)
{
    const GString *field = find(draft, tag);
    return field ? field->str + MARC_TAG_LENGTH : NULL;
}

/* Moves the last field in front of the first with a later tag. */
static void move_last_into_order(marc_draft *draft)
{
    if (draft->fault)
        return;
    GString *field = g_ptr_array_steal_index(draft->fields, draft->fields->len - 1);
    guint place = 0;
    while (place < draft->fields->len && compare_tag(draft->fields->pdata[place], field->str) <= 0)
        place++;
    g_ptr_array_insert(draft->fields, (gint)place, field);
}

void marc_draft_set_id(marc_draft *draft, const char *id)
{
    const char *before = marc_draft_find(draft, "001");
    if (g_strcmp0(before, id) == 0)
        return;
    if (before && *before) {
        const char *agency = marc_draft_find(draft, "003");
        g_autofree char *number = agency ? g_strconcat("(", agency, ")", before, NULL) : NULL;
        marc_draft_add_field(draft, "035");
        marc_draft_add_indicators(draft, ' ', ' ');
        marc_draft_add_subfield(draft, 'a', number ? number : before, -1);
        move_last_into_order(draft);
        g_ptr_array_remove(draft->fields, find(draft, "003"));
    }
    g_ptr_array_remove(draft->fields, find(draft, "001"));
    marc_draft_add_field(draft, "001");
    marc_draft_add_text(draft, id, -1);
    move_last_into_order(draft);
}

static int compare_fields(const void *a, const void *b)
{
    return compare_tag(*(GString *const *)a, (*(GString *const *)b)->str);
}

void marc_draft_sort(marc_draft *draft)
{
    g_ptr_array_sort(draft->fields, compare_fields);
}

/* A leader of MARC 21 must say that the record is in UTF-8, or other programs would garble it in an
 * export. One that has references such as &#x4E2D; is left alone, so that they are resolved. */
static void declare_utf8(const marc_draft *draft, GString *bytes)
{
    if (find(draft, "008") && !g_str_is_ascii(bytes->str) && !strstr(bytes->str, "&#x"))
        bytes->str[LEADER_CODING] = 'a';
}

static bool deliver_as_marcxml(const marc_draft *draft, const record_original *too_long)
{
    g_autoptr(GError) fault = NULL;
    g_autoptr(record) read = record_read(too_long, &fault);
    if (!read)
        return record_sink_fault(draft->sink, &draft->position, "%s", fault->message);
    GString *out = g_string_new(NULL);
    g_auto(xml_writer) xml = xml_writer_on(out);
    marcxml_write(read->syntax == SYNTAX_UNIMARC ? read->other_marc : record_marc(read), NULL,
                  &xml);
    g_autoptr(GBytes) bytes = g_string_free_to_bytes(out);
    record *found = record_read(&(record_original){&format_marcxml, .bytes = bytes}, &fault);
    if (found)
        found->repairs = read->repairs;
    return draft->sink->take(draft->sink->context, found, &draft->position,
                             found ? NULL : fault->message);
}

bool marc_draft_deliver(marc_draft *draft)
{
    if (!draft->is_begun)
        return true;
    draft->is_begun = false;
    if (draft->fields->len == 0)
        marc_draft_fail(draft, "it has no fields");
    if (draft->fault)
        return record_sink_fault(draft->sink, &draft->position, "%s", draft->fault);

    GString *out = g_string_sized_new(draft->size);
    bool fits = iso2709_assemble(draft->leader, draft->fields, out);
    bool is_valid = text_is_utf8(out->str, out->len);
    declare_utf8(draft, out);
    g_autoptr(GBytes) bytes = g_string_free_to_bytes(out);
    if (!is_valid)
        return record_sink_fault(draft->sink, &draft->position,
                                 "it is not valid UTF-8; " TEXT_CHARSET_ADVICE);
    record_original original = {format_for_syntax(draft->syntax), .bytes = bytes};
    return fits ? record_sink_offer(draft->sink, &draft->position, &original)
                : deliver_as_marcxml(draft, &original);
}
