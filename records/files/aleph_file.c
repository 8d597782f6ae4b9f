#include "records/files/aleph_file.h"

#include "base/io/line_reader.h"
#include "base/text/text.h"
#include "records/files/marc_draft.h"

#include <string.h>

/* These are the columns of a line. */
enum { NUMBER_LENGTH = 9, TAG = 10, INDICATORS = 13, CONTENT = 18 };

typedef struct {
    marc_draft *draft;
    char number[NUMBER_LENGTH + 1]; /* The record's system number. */
    bool has_leader;
    bool is_deleted;
    GString *field; /* The line of the last field, with any lines that continue it. */
} aleph_parser;

bool aleph_file_recognise(input_file *text)
{
    return input_file_start_matches(text, "^\\s*\\d{9} \\w{3}[^\\r\\n]{2} \\w ");
}

/* A run of three signs is a text that ends in one, and then the two that begin a subfield. */
static char *find_delimiter(char *text)
{
    char *found = strstr(text, "$$");
    return found ? found + strspn(found, "$") - 2 : text + strlen(text);
}

static void add_subfields(marc_draft *draft, char *content)
{
    char *end = find_delimiter(content);
    if (end > content)
        marc_draft_add_subfield(draft, 'a', content, end - content);
    while (*end && end[2]) {
        char *text = end + 3;
        end = find_delimiter(text);
        marc_draft_add_subfield(draft, text[-1], text, end - text);
    }
}

static void finish_field(aleph_parser *self)
{
    if (self->field->len == 0)
        return;
    char *line = self->field->str;
    const char *tag = line + TAG;
    char *content = line + MIN(CONTENT, self->field->len);
    self->is_deleted |= text_after(tag, "DEL")
                            ? text_after(content, "$$aY") != NULL
                            : text_after(tag, "STA") && text_after(content, "$$aDELETED");
    if (text_after(tag, "LDR")) {
        marc_draft_set_leader(self->draft, g_strdelimit(content, "^", ' '));
    } else if (marc_is_control_tag(tag)) {
        marc_draft_add_field(self->draft, tag);
        marc_draft_add_text(self->draft, g_strdelimit(content, "^", ' '), -1);
    } else if (!text_after(tag, "FMT")) {
        marc_draft_add_field(self->draft, tag);
        marc_draft_add_indicators(self->draft, line[INDICATORS], line[INDICATORS + 1]);
        add_subfields(self->draft, content);
    } else if (!self->has_leader && text_is_one_of(content, "SE")) {
        self->draft->leader[LEADER_LEVEL] = 's';
    }
    g_string_truncate(self->field, 0);
}

/* Aleph splits a field of over 2,000 bytes. The next part begins with $$9^ if the split is between
 * subfields. If it is at a space inside one, the part begins with $$9^^ and the subfield's code. */
static bool continue_field(aleph_parser *self, const char *line)
{
    GString *field = self->field;
    const char *rest = field->len > CONTENT && strncmp(field->str, line, INDICATORS + 2) == 0 &&
                               strlen(line) > CONTENT
                           ? text_after(line + CONTENT, "$$9^")
                           : NULL;
    const char *same_subfield = rest ? text_after(rest, "^$$") : NULL;
    if (!rest || !(same_subfield ? *same_subfield : text_after(rest, "$$") != NULL))
        return false;
    size_t most = self->draft->sink->max_record;
    if (field->len > most) {
        marc_draft_fail(self->draft, RECORD_TOO_LONG, most);
        return true;
    }
    g_string_truncate(field, field->len - (field->str[field->len - 1] == '^'));
    if (same_subfield)
        g_string_append_c(field, ' ');
    g_string_append(field, same_subfield ? same_subfield + 1 : rest);
    return true;
}

/* Records that Aleph has yet to load have the system number 0, which is no id. */
static bool finish_record(aleph_parser *self)
{
    marc_draft *draft = self->draft;
    if (!draft->is_begun)
        return true;
    finish_field(self);
    const char *id = marc_draft_find(draft, "001");
    const char *id_field = draft->sink->id_field;
    if (draft->fields->len > 0 && strspn(self->number, "0") < NUMBER_LENGTH &&
        (!id || !id[strspn(id, " ")] || (id_field && text_is_one_of(id_field, "SYS"))))
        marc_draft_set_id(draft, self->number);
    if (self->is_deleted)
        draft->leader[LEADER_STATUS] = 'd';
    return marc_draft_deliver(draft);
}

static bool begins_record(const aleph_parser *self, const char *line)
{
    return strncmp(line, self->number, NUMBER_LENGTH) != 0 ||
           (self->has_leader && text_after(line + TAG, "LDR"));
}

/* Returns false to stop the reading. */
static bool read_line(aleph_parser *self, const line_reader *lines)
{
    const char *line = lines->text->str;
    size_t length = lines->text->len;
    bool has_number = strspn(line, DIGITS) == NUMBER_LENGTH && length >= INDICATORS;
    if (has_number ? begins_record(self, line) : !self->draft->is_begun) {
        if (!finish_record(self))
            return false;
        *self = (aleph_parser){self->draft, .field = self->field};
        g_strlcpy(self->number, line, sizeof self->number);
        marc_draft_begin(self->draft, lines->offset, lines->number);
    }
    if (!lines->has_end)
        marc_draft_check_last_line(self->draft, length > CONTENT);
    if (length > lines->longest) {
        marc_draft_fail(self->draft, RECORD_TOO_LONG, lines->longest);
    } else if (!has_number || length < CONTENT - 1 || line[INDICATORS + 2] != ' ') {
        marc_draft_fail(self->draft, "line %zu does not begin with a system number and a tag",
                        lines->number);
    } else if (!continue_field(self, line)) {
        finish_field(self);
        self->has_leader |= text_after(line + TAG, "LDR") != NULL;
        g_string_assign(self->field, line);
    }
    return true;
}

bool aleph_file_read(input_file *text, const record_sink *sink, GError **error)
{
    (void)error;
    g_auto(line_reader) lines = line_reader_new(text, sink->max_record);
    g_auto(marc_draft) draft = marc_draft_new(sink);
    g_autoptr(GString) field = g_string_new(NULL);
    aleph_parser self = {&draft, .field = field};
    while (line_reader_next(&lines))
        if (!read_line(&self, &lines))
            return true;
    finish_record(&self);
    return true;
}
