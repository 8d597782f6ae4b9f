/* A # is also an ordinary character, so only the directory shows where a field ends. Its numbers
 * count the bytes of the original charset, and leave the line ends out. */
#include "records/files/isis_file.h"

#include "base/error.h"
#include "base/io/text_file.h"
#include "base/text/decode.h"
#include "base/text/text.h"
#include "records/files/marc_draft.h"
#include "records/marc/iso2709.h"

#include <string.h>

enum { LINE_LENGTH = 80, BASE = 12, LAYOUT = 20, LENGTH_DIGITS = 4, OFFSET_DIGITS = 5 };

typedef struct {
    input_file *file;
    const char *charset; /* It is NULL for UTF-8. */
    marc_draft *draft;
    size_t offset;
    size_t line;
    GString *record; /* The bytes of the current record, without line ends. */
} isis_parser;

/* A first record with the usual terminators is ISIS's if it is broken into lines, or has ^ in the
 * place of the usual delimiter. */
bool isis_file_recognise(input_file *file)
{
    return input_file_start_matches(
        file, "^(?:\\xEF\\xBB\\xBF)?\\s*+(?=\\d{5}.{7}\\d{5}.{3}45..)(?:"
              ".{24}[\\dA-Za-z\\r\\n]{12,}+#"
              "|[^\\r\\n\\x1D]{80}\\r?\\n(?:[^\\r\\n\\x1D]{80}\\r?\\n|[^\\r\\n]{0,79}\\x1D)"
              "|(?=[^\\x1F\\x1D]*+\\x1D)[^\\x1D]*?\\x1E.{0,2}\\^\\w)");
}

static size_t number_at(const char *digits, size_t count)
{
    size_t value = 0;
    for (size_t i = 0; i < count; i++) {
        if (!g_ascii_isdigit(digits[i]))
            return 0;
        value = value * 10 + g_ascii_digit_value(digits[i]);
    }
    return value;
}

/* Returns the length that the leader at `offset` gives its record, or 0 if no leader is there. */
static size_t stated_length(const isis_parser *self, size_t offset)
{
    char leader[MARC_LEADER_LENGTH];
    if (input_file_copy(self->file, offset, leader, sizeof leader) < sizeof leader)
        return 0;
    size_t length = number_at(leader, OFFSET_DIGITS);
    size_t base = number_at(leader + BASE, OFFSET_DIGITS);
    bool is_leader = base > MARC_LEADER_LENGTH && base < length &&
                     (base - MARC_LEADER_LENGTH) % ISO2709_ENTRY_SIZE == 1 &&
                     memcmp(leader + LAYOUT, "45", 2) == 0;
    return is_leader ? length : 0;
}

/* Returns -1 at the end of the file. */
static int peek(const isis_parser *self)
{
    size_t length;
    const char *next = input_file_view(self->file, self->offset, 1, &length);
    return length > 0 ? (guchar)*next : -1;
}

static void advance(isis_parser *self)
{
    self->line += peek(self) == '\n';
    self->offset++;
}

/* A damaged record ends early, at a short line that a leader follows. */
static void gather(isis_parser *self, size_t length)
{
    GString *record = g_string_truncate(self->record, 0);
    for (int c; record->len < length && (c = peek(self)) >= 0;) {
        g_string_append_c(record, (char)c);
        advance(self);
        if (c == '\n' && stated_length(self, self->offset))
            return;
        if (record->len % LINE_LENGTH == 0 && peek(self) == '\r')
            advance(self);
        if (record->len % LINE_LENGTH == 0 && peek(self) == '\n')
            advance(self);
    }
}

static void skip_to_leader(isis_parser *self)
{
    for (int before = '\n', c; (c = peek(self)) >= 0; before = c, advance(self))
        if ((before < ' ' || before == '#') && stated_length(self, self->offset))
            return;
}

/* ISIS ignores the case of a code, so people type either. In a field that has both, the case has a
 * meaning, as in CNMARC. */
static bool has_small_code(const char *text, const char *end)
{
    for (; end - text > 1; text++)
        if (text[0] == '^' && g_ascii_islower(text[1]))
            return true;
    return false;
}

/* Two characters before the first subfield are indicators, as MARC databases in ISIS have them. Any
 * other text there is the first subfield. */
static void add_subfields(marc_draft *draft, const char *text, const char *end)
{
    char delimiter = memchr(text, ISO2709_DELIMITER, end - text) ? ISO2709_DELIMITER : '^';
    bool has_indicators = end - text > 2 && text[2] == delimiter && text[0] != delimiter &&
                          g_ascii_isprint(text[0]) && g_ascii_isprint(text[1]);
    marc_draft_add_indicators(draft, has_indicators && text[0] != '#' ? text[0] : ' ',
                              has_indicators && text[1] != '#' ? text[1] : ' ');
    bool keeps_case = delimiter != '^' || has_small_code(text, end);
    for (text += has_indicators ? 2 : 0; text < end;) {
        char code = 'a';
        if (*text == delimiter && end - text > 1 && g_ascii_isgraph(text[1])) {
            code = keeps_case ? text[1] : g_ascii_tolower(text[1]);
            text += 2;
        }
        const char *next = text;
        while (next < end && !(*next == delimiter && end - next > 1 && g_ascii_isalnum(next[1])))
            next++;
        marc_draft_add_subfield(draft, code, text, next - text);
        text = next;
    }
}

static void add_field(const isis_parser *self, const char *tag, const char *bytes, size_t length)
{
    unsigned repairs = 0;
    g_autoptr(GBytes) decoded =
        self->charset ? text_decode(bytes, length, self->charset, &repairs) : NULL;
    if (repairs > 0)
        marc_draft_fail(self->draft, "it is not valid in %s; " TEXT_CHARSET_ADVICE,
                        self->draft->sink->charset);
    const char *text = decoded ? g_bytes_get_data(decoded, &length) : bytes;
    marc_draft_add_field(self->draft, tag);
    if (marc_is_control_tag(tag))
        marc_draft_add_text(self->draft, text, (gssize)length);
    else
        add_subfields(self->draft, text, text + length);
}

/* Returns false unless the directory matches the fields. */
static bool add_fields(const isis_parser *self)
{
    const char *bytes = self->record->str;
    size_t base = number_at(bytes + BASE, OFFSET_DIGITS);
    char terminator = bytes[base - 1];
    /* ISIS itself fills the leader with zeros. */
    if (g_ascii_isalpha(bytes[LEADER_TYPE]) || g_ascii_isalpha(bytes[LEADER_STATUS]))
        marc_draft_set_leader(self->draft, bytes);
    for (size_t at = MARC_LEADER_LENGTH; at < base - 1 && !self->draft->fault;
         at += ISO2709_ENTRY_SIZE) {
        const char *numbers = bytes + at + MARC_TAG_LENGTH;
        size_t length = number_at(numbers, LENGTH_DIGITS);
        size_t start = base + number_at(numbers + LENGTH_DIGITS, OFFSET_DIGITS);
        if (length == 0 || start + length > self->record->len ||
            bytes[start + length - 1] != terminator)
            return false;
        add_field(self, bytes + at, bytes + start, length - 1);
    }
    return true;
}

static void read_record(isis_parser *self)
{
    marc_draft *draft = self->draft;
    marc_draft_begin(draft, self->offset, self->line);
    size_t length = stated_length(self, self->offset);
    gather(self, length);
    if (length == 0)
        marc_draft_fail(draft, "it has no ISO 2709 leader");
    else if (self->record->len + 1 < length)
        marc_draft_fail(draft, "it is cut short");
    else if (!add_fields(self))
        marc_draft_fail(draft, "its directory does not match its fields");
    if (draft->fault)
        skip_to_leader(self);
}

static bool find_record(isis_parser *self)
{
    while (peek(self) >= 0 && peek(self) <= ' ')
        advance(self);
    return peek(self) >= 0;
}

/* A line may end in the middle of a character, so the check is made on a copy without line ends. */
static bool check_utf8(input_file *file, GError **error)
{
    g_autoptr(input_file) joined = input_file_new_temporary();
    g_autoptr(GString) block = g_string_new(NULL);
    for (size_t offset = 0, length = 1; length > 0; offset += length) {
        const char *bytes = input_file_view(file, offset, 1, &length);
        g_string_truncate(block, 0);
        for (size_t i = 0; i < length; i++)
            if (bytes[i] != '\r' && bytes[i] != '\n')
                g_string_append_c(block, bytes[i]);
        if (!input_file_append(joined, block->str, block->len, error))
            return false;
    }
    return text_file_check_utf8(joined, NULL) ||
           error_fail(error, "it is ISIS's ISO 2709, but not in UTF-8; name its charset with "
                             "--charset or with charset: in the config, such as cp850 for ISIS "
                             "under DOS or windows-1252");
}

bool isis_file_read(input_file *file, const record_sink *sink, GError **error)
{
    const char *charset = charset_find(sink->charset);
    if (!charset && !check_utf8(file, error))
        return false;
    g_auto(marc_draft) draft = marc_draft_new(sink);
    g_autoptr(GString) record = g_string_new(NULL);
    size_t start = input_file_has(file, 0, "\uFEFF") ? strlen("\uFEFF") : 0;
    isis_parser self = {file, charset, &draft, start, .line = 1, .record = record};
    while (find_record(&self)) {
        read_record(&self);
        if (!marc_draft_deliver(&draft))
            break;
    }
    return true;
}
