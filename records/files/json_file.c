/* Jansson reads only whole values. So this file finds where each record ends, by its brackets, and
 * gives Jansson one record at a time. */
#include "records/files/json_file.h"

#include "base/io/text_file.h"
#include "records/files/marc_draft.h"

#include <jansson.h>
#include <string.h>

G_DEFINE_AUTOPTR_CLEANUP_FUNC(json_t, json_decref)

typedef struct {
    input_file *file;
    marc_draft *draft;
    bool has_record_per_line;
    size_t offset;
    size_t line;
    size_t open_arrays;
} json_parser;

typedef struct {
    size_t depth;
    bool is_in_string;
    bool is_escaped;
} bracket_count;

/* An element of "fields" is an object whose key is a tag. */
#define FIELDS "\"fields\"\\s*+:\\s*+\\[\\s*+\\{\\s*+\"(?!tag)\\w{3}\"\\s*+:"

/* It is an empty array, or its first object is a record, or that is damaged and a later line has
 * one. */
bool json_file_recognise(input_file *text)
{
    return input_file_start_matches(text,
                                    "^\\s*+\\[\\s*+\\]\\s*+$"
                                    "|^\\s*+\\[?\\s*+\\{(?:[^[]*?|.*?\\n\\{[^[\\n]*?)" FIELDS);
}

/* Returns -1 at the end of the file. */
static int peek(const json_parser *self)
{
    size_t length;
    const char *next = input_file_view(self->file, self->offset, 1, &length);
    return length > 0 ? (guchar)*next : -1;
}

/* No string goes on past a line end, which keeps a stray quote from affecting later lines. */
static void count_byte(bracket_count *count, char c)
{
    if (count->is_in_string) {
        count->is_in_string = c != '\n' && (count->is_escaped || c != '"');
        count->is_escaped = count->is_in_string && !count->is_escaped && c == '\\';
    } else {
        count->is_in_string = c == '"';
        count->depth += (c == '{') - (c == '}');
    }
}

/* Moves past the object that begins here. Returns false if it is never closed. */
static bool skip_object(json_parser *self)
{
    bracket_count count = {0};
    char before = '\0';
    for (size_t length = 1; length > 0;) {
        const char *bytes = input_file_view(self->file, self->offset, 1, &length);
        for (const char *c = bytes; c < bytes + length; before = *c++) {
            if (*c == '{' && before == '\n' && self->has_record_per_line)
                return false;
            count_byte(&count, *c);
            self->offset++;
            self->line += *c == '\n';
            if (count.depth == 0)
                return true;
        }
    }
    return false;
}

/* Some programs write an id or an indicator as a number. */
static void add_text(marc_draft *draft, const json_t *value)
{
    char number[32];
    if (json_is_string(value))
        marc_draft_add_text(draft, json_string_value(value), (gssize)json_string_length(value));
    else if (json_is_integer(value))
        marc_draft_add_text(
            draft, number,
            g_snprintf(number, sizeof number, "%" JSON_INTEGER_FORMAT, json_integer_value(value)));
    else if (!json_is_null(value))
        marc_draft_fail(draft, "one of its fields has something other than a text");
}

static char indicator(const json_t *field, const char *name)
{
    const json_t *value = json_object_get(field, name);
    if (json_is_integer(value) && json_integer_value(value) >= 0 && json_integer_value(value) <= 9)
        return (char)('0' + json_integer_value(value));
    return json_string_length(value) > 0 ? *json_string_value(value) : ' ';
}

/* A code that is not one byte is kept at the start of the text, under an illegal code. */
static void add_subfields(marc_draft *draft, const char *tag, json_t *subfields)
{
    if (!json_is_array(subfields))
        marc_draft_fail(draft, "its field %s has no array of subfields", tag);
    for (size_t i = 0; i < json_array_size(subfields); i++) {
        const char *code;
        json_t *text;
        if (!json_is_object(json_array_get(subfields, i)))
            marc_draft_fail(draft, "a subfield of its field %s is not an object", tag);
        json_object_foreach (json_array_get(subfields, i), code, text) {
            bool is_code = strlen(code) == 1;
            marc_draft_add_subfield(draft, is_code ? *code : '\x7F', is_code ? "" : code, -1);
            add_text(draft, text);
        }
    }
}

static void add_field(marc_draft *draft, const char *tag, json_t *field)
{
    if (strlen(tag) != MARC_TAG_LENGTH) {
        marc_draft_fail(draft, "one of its fields has no tag of three characters");
        return;
    }
    marc_draft_add_field(draft, tag);
    if (json_is_object(field)) {
        marc_draft_add_indicators(draft, indicator(field, "ind1"), indicator(field, "ind2"));
        add_subfields(draft, tag, json_object_get(field, "subfields"));
    } else {
        add_text(draft, field);
    }
}

static void add_record(marc_draft *draft, const json_t *object)
{
    const char *leader = json_string_value(json_object_get(object, "leader"));
    marc_draft_set_leader(draft, leader ? leader : "");
    const json_t *fields = json_object_get(object, "fields");
    for (size_t i = 0; i < json_array_size(fields); i++) {
        const char *tag;
        json_t *field;
        if (!json_is_object(json_array_get(fields, i)))
            marc_draft_fail(draft, "one of its fields is not an object");
        json_object_foreach (json_array_get(fields, i), tag, field)
            add_field(draft, tag, field);
    }
}

static void parse_record(const json_parser *self, size_t start)
{
    size_t length;
    const char *bytes = input_file_view(self->file, start, self->offset - start, &length);
    json_error_t fault;
    g_autoptr(json_t) object = json_loadb(bytes, MIN(length, self->offset - start),
                                          JSON_REJECT_DUPLICATES | JSON_ALLOW_NUL, &fault);
    if (object)
        add_record(self->draft, object);
    else if (json_error_code(&fault) == json_error_invalid_utf8)
        marc_draft_fail(self->draft, "it is not valid UTF-8; " TEXT_CHARSET_ADVICE);
    else
        marc_draft_fail(self->draft, "it is not valid JSON: %s", fault.text);
}

/* What is not an object counts as one bad record, which reaches to the next line's object. */
static void skip_damage(json_parser *self)
{
    bool is_first_in_line = false;
    for (int c; (c = peek(self)) >= 0 && !(c == '{' && is_first_in_line); self->offset++) {
        self->line += c == '\n';
        is_first_in_line = c == '\n' || (c == ',' && !self->has_record_per_line) ||
                           (is_first_in_line && g_ascii_isspace(c));
    }
}

static void read_record(json_parser *self)
{
    size_t start = self->offset;
    size_t most = self->draft->sink->max_record;
    marc_draft_begin(self->draft, start, self->line);
    if (peek(self) != '{') {
        marc_draft_fail(self->draft, "it is not a JSON object");
        skip_damage(self);
    } else if (!skip_object(self)) {
        marc_draft_fail(self->draft, "its closing brace is missing%s",
                        peek(self) < 0 ? ", or " RECORD_CUT_SHORT : "");
    } else if (self->offset - start > most) {
        marc_draft_fail(self->draft, RECORD_TOO_LONG, most);
    } else {
        parse_record(self, start);
    }
    if (self->draft->fault && peek(self) < 0)
        self->open_arrays = 0;
}

/* Moves past what stands between records. Returns false at the end of the file. */
static bool find_record(json_parser *self)
{
    for (int c; (c = peek(self)) >= 0; self->offset++) {
        if (!g_ascii_isspace(c) && c != ',' && c != '[' && !(c == ']' && self->open_arrays > 0))
            return true;
        self->line += c == '\n';
        self->open_arrays += (c == '[') - (c == ']');
    }
    return false;
}

bool json_file_read(input_file *text, const record_sink *sink, GError **error)
{
    (void)error;
    g_auto(marc_draft) draft = marc_draft_new(sink);
    bool has_record_per_line =
        input_file_start_matches(text, "(?:^[\\s[]*+|\\n)\\{[^\\n]*?" FIELDS);
    json_parser self = {text, &draft, has_record_per_line, .line = 1};
    while (find_record(&self)) {
        read_record(&self);
        if (!marc_draft_deliver(&draft))
            return true;
    }
    if (self.open_arrays > 0)
        record_sink_fault(sink, &(file_position){.offset = self.offset, .line = self.line},
                          RECORD_CUT_SHORT ": the closing bracket of its array is missing");
    return true;
}
