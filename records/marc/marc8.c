/* YAZ's encoder has the tables, but it decomposes only Latin-1, cuts references to four digits, and
 * puts accents into the wrong character set. So it is given one letter at a time, with its accents,
 * and its bytes are used only if they read back as that letter. */
#include "records/marc/marc8.h"

#include "records/marc/charset.h"

#define ESCAPE '\x1B'

/* A tie or a double tilde spans two letters. Unicode has one mark for it, and also two halves. */
static const struct {
    const char *whole;
    const char *halves[2];
} double_marks[] = {{"\u0361", {"\uFE20", "\uFE21"}}, {"\u0360", {"\uFE22", "\uFE23"}}};

typedef struct {
    arena *arena;
    yaz_iconv_t converter; /* NULL until it is needed */
    charset_decoder checker;
    GString *out;
    char script[4];     /* the escape that began the last letter, if that is not Latin; or "" */
    size_t return_size; /* of the escape that ended it */
} marc8_encoder;

static void encoder_clear(marc8_encoder *self)
{
    g_clear_pointer(&self->converter, yaz_iconv_close);
    charset_decoder_clear(&self->checker);
    if (self->out)
        g_string_free(self->out, true);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(marc8_encoder, encoder_clear)

/* Returns NULL if YAZ refuses it. The bytes begin and end in the Latin sets. */
static const char *convert(marc8_encoder *self, arena *scratch, const char *letter)
{
    enum { MOST_GROWTH = 8, SPARE = 32 };
    size_t length = strlen(letter);
    size_t room = length * MOST_GROWTH + SPARE;
    char *bytes = arena_alloc(scratch, room + 1);
    char *input = (char *)letter;
    char *output = bytes;
    if (!self->converter)
        self->converter = yaz_iconv_open("MARC8", "UTF-8");
    yaz_iconv(self->converter, &input, &length, &output, &room);
    bool has_failed = length > 0 || yaz_iconv_error(self->converter);
    yaz_iconv(self->converter, NULL, NULL, &output, &room);
    return has_failed ? NULL : bytes;
}

/* Takes the last accent off the first character, so that ớ becomes ơ and an acute; or gives NULL.
 */
static const char *split_accent(arena *scratch, const char *letter)
{
    gunichar base;
    gunichar accent;
    if (!g_unichar_decompose(g_utf8_get_char(letter), &base, &accent) || !g_unichar_ismark(accent))
        return NULL;
    char parts[2][8] = {0};
    g_unichar_to_utf8(base, parts[0]);
    g_unichar_to_utf8(accent, parts[1]);
    return arena_printf(scratch, "%s%s%s", parts[0], parts[1], g_utf8_next_char(letter));
}

static const char *join_halves(arena *scratch, const char *letter)
{
    for (size_t i = 0; i < G_N_ELEMENTS(double_marks); i++) {
        const char *left = strstr(letter, double_marks[i].halves[0]);
        const char *right = left ? strstr(left, double_marks[i].halves[1]) : NULL;
        const char *between = left ? g_utf8_next_char(left) : NULL;
        if (right)
            return arena_printf(scratch, "%.*s%s%.*s%s", (int)(left - letter), letter,
                                double_marks[i].whole, (int)(right - between), between,
                                g_utf8_next_char(right));
    }
    return letter;
}

/* A letter follows in the test, since an accent in the wrong place would move on to that. */
static bool reads_back(marc8_encoder *self, arena *scratch, const char *bytes, const char *letter)
{
    const char *followed = arena_printf(scratch, "%sx", bytes);
    const char *read =
        charset_decode(&self->checker, scratch, followed, strlen(followed), &(unsigned){0});
    return g_str_has_prefix(read, letter) && g_str_equal(read + strlen(letter), "x");
}

static const char *encode_letter(marc8_encoder *self, arena *scratch, const char *letter)
{
    letter = join_halves(scratch, letter);
    for (const char *form = letter; form; form = split_accent(scratch, form)) {
        const char *bytes = convert(self, scratch, form);
        if (bytes && reads_back(self, scratch, bytes, letter))
            return bytes;
    }
    return NULL;
}

/* Letters of one script share one pair of escapes. */
static void append_letter(marc8_encoder *self, const char *bytes)
{
    const char *last = strrchr(bytes, ESCAPE);
    bool is_enclosed = *bytes == ESCAPE && strchr(bytes + 1, ESCAPE) == last &&
                       (g_str_equal(last + 1, "(B") || g_str_equal(last + 1, "s"));
    size_t opening = !is_enclosed ? 0 : g_ascii_isalpha(bytes[1]) ? 2 : 3;
    bool continues = opening > 0 && strncmp(self->script, bytes, opening) == 0;
    if (continues)
        g_string_truncate(self->out, self->out->len - self->return_size);
    g_string_append(self->out, bytes + (continues ? opening : 0));
    g_strlcpy(self->script, bytes, opening + 1);
    self->return_size = is_enclosed ? strlen(last) : 0;
}

/* For a letter that MARC-8 lacks, or one of whose accents it lacks. */
static void append_characters(marc8_encoder *self, arena *scratch, const char *letter)
{
    for (; *letter; letter = g_utf8_next_char(letter)) {
        gunichar c = g_utf8_get_char(letter);
        const char *alone = arena_strndup(scratch, letter, g_utf8_next_char(letter) - letter);
        bool needs_reference = c < ' ' || c == '&' || g_unichar_ismark(c);
        const char *bytes = needs_reference ? NULL : encode_letter(self, scratch, alone);
        append_letter(self, bytes ? bytes : arena_printf(scratch, "&#x%04X;", c));
    }
}

static bool spans_next_letter(const char *mark)
{
    for (size_t i = 0; i < G_N_ELEMENTS(double_marks); i++)
        if (strncmp(mark, double_marks[i].whole, strlen(double_marks[i].whole)) == 0 ||
            strncmp(mark, double_marks[i].halves[0], strlen(double_marks[i].halves[0])) == 0)
            return true;
    return false;
}

static const char *end_of_letter(const char *text)
{
    bool spans = false;
    for (text = g_utf8_next_char(text); *text; text = g_utf8_next_char(text)) {
        bool is_mark = (guchar)*text >= 0x80 && g_unichar_ismark(g_utf8_get_char(text));
        if (!is_mark && (!spans || *text == '&'))
            break;
        spans = is_mark && (spans || spans_next_letter(text));
    }
    return text;
}

/* Text that only looks like a reference must not be read as one. A reader that meets a real one may
 * also resolve XML's other references beside it. */
static bool begins_reference(const char *text, bool of_any_kind)
{
    return *text == '&' && (strncmp(text, "&#x", 3) == 0 ||
                            (of_any_kind && (text[1] == '#' || g_ascii_isalpha(text[1]))));
}

static void encode_all(marc8_encoder *self, const char *text, bool has_references)
{
    g_autoptr(arena) scratch = arena_new();
    g_string_truncate(self->out, 0);
    *self->script = '\0';
    for (const char *end; *text; text = end) {
        end = end_of_letter(text);
        bool is_plain = end == text + 1 && g_ascii_isprint(*text);
        if (is_plain && !begins_reference(text, has_references)) {
            g_string_append_c(self->out, *text);
            *self->script = '\0';
            continue;
        }
        const char *letter = arena_strndup(scratch, text, end - text);
        const char *bytes =
            end == g_utf8_next_char(text) ? NULL : encode_letter(self, scratch, letter);
        if (bytes)
            append_letter(self, bytes);
        else
            append_characters(self, scratch, letter);
    }
}

static const char *encode(marc8_encoder *self, const char *text)
{
    const char *first = text;
    while (first && g_ascii_isprint(*first) && *first != '&')
        first++;
    if (!first || !*first)
        return text;
    if (!self->out)
        self->out = g_string_new(NULL);
    encode_all(self, text, false);
    if (strchr(text, '&') && strstr(self->out->str, "&#x"))
        encode_all(self, text, true);
    return arena_strndup(self->arena, self->out->str, self->out->len);
}

const char *marc8_from_text(arena *arena, const char *text)
{
    g_auto(marc8_encoder) encoder = {.arena = arena};
    return encode(&encoder, text);
}

void marc8_convert_record(marc_record *marc)
{
    g_auto(marc8_encoder) encoder = {.arena = marc->arena};
    marc->leader[LEADER_CODING] = ' ';
    for (marc_field *field = marc->controls; field; field = field->next) {
        field->text = encode(&encoder, field->text);
        field->original = NULL;
    }
    for (marc_field *field = marc->fields; field; field = field->next) {
        for (marc_subfield *part = field->subfields; part; part = part->next)
            part->text = encode(&encoder, part->text);
        field->original = NULL;
    }
}
