#include "records/files/mrk_file.h"

#include "base/io/line_reader.h"
#include "base/text/text.h"
#include "records/files/marc_draft.h"
#include "records/files/mrk_mnemonics.h"

#include <string.h>

enum { CONTENT = sizeof "=245  " - 1 };

typedef struct {
    line_reader *lines;
    marc_draft *draft;
    charset_decoder *marc8;
    GString *field;   /* The line of the last field, with any lines that continue it. */
    size_t last_line; /* The number of the last line that was not blank. */
    /* A bit for each of the fields that a record has only once, if this record has had it. */
    unsigned seen;
    /* Spaces follow its leader, so those that end other lines are no data either. */
    bool is_padded;
} mrk_parser;

bool mrk_file_recognise(input_file *text)
{
    return input_file_start_matches(text, "^(?:\\s|#[^\\r\\n]*+)*+=(?:LDR|\\d{3})  ");
}

static const char *with_blanks(char *text)
{
    return g_strdelimit(text, "\\", ' ');
}

static const char *resolve(mrk_parser *self, arena *arena, const char *text)
{
    return mrk_mnemonics_resolve(arena, text, self->draft->leader[LEADER_CODING] == 'a',
                                 self->marc8);
}

static void add_subfields(mrk_parser *self, arena *arena, char *content)
{
    /* A backslash in a text is meant as one, except in an LCCN, whose blanks are significant. */
    if (g_str_has_prefix(self->field->str, "=010"))
        with_blanks(content);
    const char *indicators = with_blanks(strsep(&content, "$"));
    marc_draft_add_text(self->draft, resolve(self, arena, indicators), -1);
    for (const char *part; (part = strsep(&content, "$"));)
        if (*part)
            marc_draft_add_subfield(self->draft, *part, resolve(self, arena, part + 1), -1);
}

static bool is_leader(const char *line)
{
    return g_str_has_prefix(line, "=LDR") || g_str_has_prefix(line, "=000");
}

static void finish_field(mrk_parser *self)
{
    if (self->field->len == 0)
        return;
    g_autoptr(arena) scratch = arena_sized_new(self->field->len);
    const char *tag = self->field->str + 1;
    char *content = self->field->str + MIN(CONTENT, self->field->len);
    if (self->is_padded)
        g_strchomp(content);
    if (is_leader(self->field->str)) {
        marc_draft_set_leader(self->draft, with_blanks(content));
    } else {
        marc_draft_add_field(self->draft, tag);
        if (marc_is_control_tag(tag))
            marc_draft_add_text(self->draft, resolve(self, scratch, with_blanks(content)), -1);
        else
            add_subfields(self, scratch, content);
    }
    g_string_truncate(self->field, 0);
}

static bool begins_field(const char *line)
{
    return line[0] == '=' &&
           strspn(line + 1, G_CSET_a_2_z G_CSET_A_2_Z DIGITS) == MARC_TAG_LENGTH &&
           (line[4] == '\0' || (line[4] == ' ' && (line[5] == ' ' || line[5] == '\0')));
}

static unsigned bit_of(const char *line)
{
    return g_str_has_prefix(line, "=001") | g_str_has_prefix(line, "=008") << 1 |
           g_str_has_prefix(line, "=245") << 2;
}

/* A blank line ends a record, but people also leave one inside a record by mistake. So a record
 * without a leader begins only where one of its fields would be there twice. */
static bool begins_record(const mrk_parser *self, const char *line, bool follows_blank)
{
    return !self->draft->is_begun || is_leader(line) ||
           (follows_blank && self->seen & bit_of(line));
}

/* Returns false to stop the reading. */
static bool read_line(mrk_parser *self)
{
    const line_reader *lines = self->lines;
    const char *line = lines->text->str;
    bool follows_blank = lines->number > self->last_line + 1;
    self->last_line = lines->number;
    if (*line == '#' && (follows_blank || self->field->len == 0))
        return true;

    if (begins_field(line)) {
        finish_field(self);
        if (begins_record(self, line, follows_blank)) {
            if (!marc_draft_deliver(self->draft))
                return false;
            marc_draft_begin(self->draft, lines->offset, lines->number);
            self->seen = 0;
            self->is_padded = is_leader(line) && lines->text->len > CONTENT + MARC_LEADER_LENGTH;
        }
        self->seen |= bit_of(line);
    } else if (follows_blank || self->field->len == 0 || (line[0] == '=' && line[1] != ' ')) {
        marc_draft_fail(self->draft, "line %zu does not begin with a tag, such as \"=245  \"",
                        lines->number);
        return true;
    }
    /* MARCMaker breaks a long field into lines, and keeps the space at the break. */
    size_t most = self->draft->sink->max_record;
    if (self->field->len + lines->text->len > most)
        marc_draft_fail(self->draft, RECORD_TOO_LONG, most);
    else
        g_string_append(self->field, line);
    if (!lines->has_end)
        marc_draft_check_last_line(self->draft, self->field->len > CONTENT);
    return true;
}

bool mrk_file_read(input_file *text, const record_sink *sink, GError **error)
{
    (void)error;
    g_auto(line_reader) lines = line_reader_new(text, sink->max_record);
    g_auto(marc_draft) draft = marc_draft_new(sink);
    g_auto(charset_decoder) marc8 = {0};
    g_autoptr(GString) field = g_string_new(NULL);
    mrk_parser self = {&lines, &draft, &marc8, .field = field};
    while (line_reader_next(&lines))
        if (!read_line(&self))
            return true;
    finish_field(&self);
    marc_draft_deliver(&draft);
    return true;
}
