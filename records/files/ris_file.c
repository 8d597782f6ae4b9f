#include "records/files/ris_file.h"

#include "base/io/line_reader.h"
#include "base/io/text_file.h"
#include "base/text/identifier.h"
#include "base/text/text.h"
#include "records/files/reference.h"

#include <string.h>

/* The names are those that the crosswalk from Dublin Core knows. */
static const struct {
    const char *codes;
    const char *name;
} types[] = {
    {"JOUR EJOUR MGZN NEWS INPR ABST", "Article"},
    {"BOOK EBOOK EDBOOK", "Book"},
    {"CHAP ECHAP", "Chapter"},
    {"CPAPER CONF", "Conference paper"},
    {"THES", "Thesis"},
    {"RPRT", "Report"},
    {"JFULL", "Journal"},
    {"VIDEO MPCT", "Video"},
    {"SOUND", "Sound"},
    {"ART FIGURE SLIDE", "Image"},
    {"MAP", "Map"},
    {"COMP", "Software"},
    {"DATA", "Dataset"},
    {"ELEC WEB BLOG", "Web page"},
    {"GEN", ""},
};

/* These types are whole works, whose secondary title is that of a series. */
#define WHOLE_WORKS "BOOK EBOOK EDBOOK THES RPRT JFULL VIDEO MPCT SOUND MAP COMP DATA ELEC WEB BLOG"

/* Where several rows have one part, the values of the earlier row come first. */
static const struct {
    const char *tags;
    reference_part part;
} tags[] = {
    {"ID", REF_ID},          {"AN", REF_ACCESSION_NUMBER},
    {"TI T1 CT", REF_TITLE}, {"TT ST", REF_OTHER_TITLE},
    {"AU A1", REF_AUTHOR},   {"A2 ED", REF_EDITOR},
    {"A4", REF_TRANSLATOR},  {"A3", REF_CONTRIBUTOR},
    {"PY Y1", REF_DATE},     {"DA", REF_DATE},
    {"PB", REF_PUBLISHER},   {"CY PP", REF_PLACE},
    {"ET", REF_EDITION},     {"T3", REF_SERIES},
    {"JF T2 BT", REF_HOST},  {"JO JA J1 J2", REF_HOST},
    {"VL", REF_VOLUME},      {"IS", REF_ISSUE},
    {"SP", REF_PAGES},       {"EP", REF_LAST_PAGE},
    {"SN", REF_ISBN},        {"DO DI", REF_DOI},
    {"UR LK", REF_LINK},     {"LA", REF_LANGUAGE},
    {"KW", REF_SUBJECT},     {"AB N2", REF_ABSTRACT},
    {"N1 M3", REF_NOTE},     {"CN", REF_CALL_NUMBER},
    {"", REF_UNKNOWN},
};

typedef struct {
    char tag[3];
    size_t row;   /* Its row in `tags`. */
    size_t start; /* Where its text is in `texts`. */
} ris_value;

typedef struct {
    marc_draft *draft;
    GArray *values;
    GString *texts; /* The texts of the record's values, with a NUL between them. */
} ris_parser;

#define SPACE "(?: |\u00A0)"

/* Databases put lines about themselves before the first record. */
bool ris_file_recognise(input_file *text)
{
    return input_file_start_matches(text, "(?:^|[\\r\\n])TY" SPACE "++(?:-|–)" SPACE "*+[A-Za-z]");
}

static const char *skip_spaces(const char *text)
{
    for (const char *rest; (rest = text_after(text, *text == ' ' ? " " : "\u00A0"));)
        text = rest;
    return text;
}

/* Returns what follows the tag and its dash, or NULL if the line has no tag. The standard has two
 * spaces and a hyphen. Some programs write one space, and web pages and word processors put their
 * own spaces and dashes in. */
static const char *after_tag(const char *line)
{
    if (!g_ascii_isupper(line[0]) || !(g_ascii_isupper(line[1]) || g_ascii_isdigit(line[1])))
        return NULL;
    const char *dash = skip_spaces(line + 2);
    const char *rest = dash > line + 2 ? text_after(dash, *dash == '-' ? "-" : "–") : NULL;
    return rest ? skip_spaces(rest) : NULL;
}

static void add_value(ris_parser *self, const char *tag, const char *text)
{
    ris_value value = {{tag[0], tag[1]}, .start = self->texts->len + 1};
    while (tags[value.row].part && !text_is_one_of(value.tag, tags[value.row].tags))
        value.row++;
    g_array_append_val(self->values, value);
    g_string_append(g_string_append_c(self->texts, '\0'), text);
}

/* A line without a tag goes on with the value before it. EndNote lists keywords and links so. */
static void continue_value(ris_parser *self, const char *line)
{
    ris_value last = g_array_index(self->values, ris_value, self->values->len - 1);
    if (text_is_one_of(last.tag, "KW UR AU A1"))
        add_value(self, last.tag, line);
    else
        g_string_append(g_string_append_c(self->texts, ' '), line);
}

/* "2001/05/07/" gives "2001-05-07", and "2001///" gives "2001". */
static const char *plain_date(arena *arena, const char *text)
{
    if (strspn(text, DIGITS) != 4 || text[4] != '/' || strspn(text + 5, DIGITS) > 2)
        return text;
    char *date = arena_strdup(arena, text);
    char *end = date + strlen(date);
    while (end[-1] == '/' || end[-1] == ' ')
        *--end = '\0';
    g_strdelimit(date, "/", '-');
    return strstr(date, "--") ? text : date;
}

/* SN has ISBNs or ISSNs, perhaps several, and for a report its number. */
static void add_standard_numbers(reference *ref, const char *text)
{
    g_auto(GStrv) words = g_strsplit_set(text, " ;,", -1);
    size_t count = 0;
    for (char **word = words; *word; word++) {
        identifier isbn = identifier_read(ref->arena, IDENTIFIER_ISBN, *word);
        size_t length = g_ascii_isdigit(**word) ? strlen(isbn.value) : 0;
        if (length != 8 && length != 10 && length != 13)
            continue;
        reference_add(ref, length == 8 ? REF_ISSN : REF_ISBN, "SN", *word);
        count++;
    }
    if (count == 0)
        reference_add(ref, REF_IDENTIFIER, "SN", text);
}

static const char *type_name(const char *code)
{
    for (size_t i = 0; i < G_N_ELEMENTS(types); i++)
        if (text_is_one_of(code, types[i].codes))
            return types[i].name;
    return code;
}

static void add_to_reference(reference *ref, const ris_value *value, const char *text,
                             const char *type)
{
    reference_part part = tags[value->row].part;
    if (part == REF_HOST && text_is_one_of(type, WHOLE_WORKS))
        part = g_str_equal(value->tag, "BT") && !ref->first[REF_TITLE] ? REF_TITLE : REF_SERIES;
    if (part == REF_ISBN)
        add_standard_numbers(ref, text);
    else
        reference_add(ref, part, value->tag,
                      part == REF_DATE ? plain_date(ref->arena, text) : text);
}

static int compare_rows(const void *a, const void *b)
{
    return (int)((const ris_value *)a)->row - (int)((const ris_value *)b)->row;
}

static void convert(ris_parser *self)
{
    g_autoptr(arena) scratch = arena_new();
    reference ref = {.arena = scratch};
    const char *type = text_squeeze(scratch, self->texts->str + 1);
    reference_add(&ref, REF_TYPE, "TY", type_name(type));
    g_array_remove_index(self->values, 0);
    g_array_sort(self->values, compare_rows);
    for (guint i = 0; i < self->values->len; i++) {
        const ris_value *value = &g_array_index(self->values, ris_value, i);
        add_to_reference(&ref, value, self->texts->str + value->start, type);
    }
    reference_to_marc(&ref, self->draft);
}

static bool begin_record(ris_parser *self, const line_reader *lines)
{
    marc_draft_fail(self->draft, "it does not end with ER");
    if (!marc_draft_deliver(self->draft))
        return false;
    marc_draft_begin(self->draft, lines->offset, lines->number);
    g_array_set_size(self->values, 0);
    g_string_truncate(self->texts, 0);
    if (!g_str_has_prefix(lines->text->str, "TY"))
        marc_draft_fail(self->draft, "it does not begin with TY");
    return true;
}

/* Returns false to stop the reading. */
static bool read_line(ris_parser *self, const line_reader *lines)
{
    marc_draft *draft = self->draft;
    const char *line = lines->text->str;
    const char *text = after_tag(line);
    bool is_cut_type = !lines->has_end && g_str_has_prefix("TY  ", line);
    if (((text && (!draft->is_begun || g_str_has_prefix(line, "TY"))) || is_cut_type) &&
        !begin_record(self, lines))
        return false;
    if (!draft->is_begun || is_cut_type)
        return true;
    if (text && g_str_has_prefix(line, "ER")) {
        if (!draft->fault)
            convert(self);
        return marc_draft_deliver(draft);
    }
    if (self->texts->len + lines->text->len > lines->longest)
        marc_draft_fail(draft, RECORD_TOO_LONG, lines->longest);
    if (!text_is_utf8(line, lines->text->len))
        marc_draft_fail(draft, "line %zu is not valid UTF-8; " TEXT_CHARSET_ADVICE, lines->number);
    if (!draft->fault && text)
        add_value(self, line, text);
    else if (!draft->fault)
        continue_value(self, line);
    return true;
}

bool ris_file_read(input_file *text, const record_sink *sink, GError **error)
{
    (void)error;
    g_auto(line_reader) lines = line_reader_new(text, sink->max_record);
    g_auto(marc_draft) draft = marc_draft_new(sink);
    g_autoptr(GArray) values = g_array_new(false, false, sizeof(ris_value));
    g_autoptr(GString) texts = g_string_new(NULL);
    ris_parser self = {&draft, values, texts};
    while (line_reader_next(&lines))
        if (!read_line(&self, &lines))
            return true;
    marc_draft_fail(&draft, "it does not end with ER, so " RECORD_CUT_SHORT);
    marc_draft_deliver(&draft);
    return true;
}
