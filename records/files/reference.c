#include "records/files/reference.h"

#include "base/text/identifier.h"
#include "base/text/language.h"
#include "base/text/text.h"
#include "records/filing.h"

#include <string.h>

struct reference_value {
    const char *label;
    const char *text;
    reference_value *next;
};

/* Each value of these parts, unless it has been used already, makes one field. */
static const struct {
    reference_part part;
    const char *tag;   /* A tag, two indicators and a subfield code. */
    const char *extra; /* The code and the text of a further subfield, or NULL. */
} plain_fields[] = {
    {REF_ISBN, "020  a", NULL},
    {REF_ISSN, "022  a", NULL},
    {REF_DOI, "0247 a", "2doi"},
    {REF_IDENTIFIER, "0248 a", NULL},
    {REF_ACCESSION_NUMBER, "035  a", NULL},
    {REF_CLASS_NUMBER, "084  a", NULL},
    {REF_OTHER_TITLE, "2463 a", NULL},
    {REF_EDITION, "250  a", NULL},
    {REF_EXTENT, "300  a", NULL},
    {REF_SERIES, "4900 a", NULL},
    {REF_NOTE, "500  a", NULL},
    {REF_ABSTRACT, "520  a", NULL},
    {REF_RIGHTS, "540  a", NULL},
    {REF_LANGUAGE, "546  a", NULL},
    {REF_SUBJECT, "653  a", NULL},
    {REF_TYPE, "655 7a", "2local"},
    {REF_AUTHOR, "7001 a", NULL},
    {REF_EDITOR, "7001 a", "eeditor"},
    {REF_TRANSLATOR, "7001 a", "etranslator"},
    {REF_CONTRIBUTOR, "7001 a", "econtributor"},
    {REF_BODY, "7102 a", NULL},
    {REF_BARCODE, "852  p", NULL},
    {REF_LINK, "85640u", NULL},
};

static reference_part part_of_identifier(arena *arena, const char **text)
{
    static const reference_part parts[] = {[IDENTIFIER_OTHER] = REF_IDENTIFIER,
                                           [IDENTIFIER_ISBN] = REF_ISBN,
                                           [IDENTIFIER_ISSN] = REF_ISSN,
                                           [IDENTIFIER_LCCN] = REF_IDENTIFIER,
                                           [IDENTIFIER_DOI] = REF_DOI};
    identifier found = identifier_recognise(arena, *text);
    *text = found.kind == IDENTIFIER_DOI ? found.value : *text;
    return text_is_web_address(*text) ? REF_LINK : parts[found.kind];
}

void reference_add(reference *ref, reference_part part, const char *label, const char *text)
{
    text = text_squeeze(ref->arena, text);
    if (part == REF_IDENTIFIER)
        part = part_of_identifier(ref->arena, &text);
    else if (part == REF_DOI)
        text = identifier_read(ref->arena, IDENTIFIER_DOI, text).value;
    reference_value *last = ref->last[part];
    /* Exports often give one value under two names. Two authors may have one name, though. */
    if (!*text || (last && part != REF_UNKNOWN && g_str_equal(last->text, text) &&
                   !g_str_equal(last->label, label)))
        return;
    reference_value *value = arena_array(ref->arena, reference_value, 1);
    *value = (reference_value){label, text, NULL};
    *(last ? &last->next : &ref->first[part]) = value;
    ref->last[part] = value;
}

static const char *peek(const reference *ref, reference_part part)
{
    return ref->first[part] ? ref->first[part]->text : NULL;
}

/* Removes the part's first value, and returns it or NULL. */
static const char *take(reference *ref, reference_part part)
{
    const char *text = peek(ref, part);
    if (text)
        ref->first[part] = ref->first[part]->next;
    return text;
}

static void begin_field(marc_draft *draft, const char *tag)
{
    marc_draft_add_field(draft, tag);
    marc_draft_add_indicators(draft, tag[MARC_TAG_LENGTH], tag[MARC_TAG_LENGTH + 1]);
}

static void add_if_given(marc_draft *draft, char code, const char *text)
{
    if (text)
        marc_draft_add_subfield(draft, code, text, -1);
}

static const char *language_code(const char *text)
{
    g_autofree char *tag = language_marc_code(text) ? NULL : language_tag_of(text);
    return language_marc_code(tag ? tag : text);
}

/* Returns the main language's code, or NULL. Languages that are not known are left for a note. */
static const char *add_languages(reference *ref, marc_draft *draft)
{
    const char *main = NULL;
    for (const char *code;
         peek(ref, REF_LANGUAGE) && (code = language_code(peek(ref, REF_LANGUAGE)));
         take(ref, REF_LANGUAGE)) {
        if (!main)
            begin_field(draft, "041  ");
        add_if_given(draft, 'a', code);
        main = main ? main : code;
    }
    return main;
}

/* The crosswalk from Dublin Core knows how types are named, and the filing rules know which words
 * are articles. This gives them what they need. */
static record *as_dublin_core(const reference *ref, const char *language)
{
    dc_record *dc = dc_new(ref->arena);
    dc_add(dc, DC_TITLE, text_repair(ref->arena, peek(ref, REF_TITLE), NULL), NULL);
    dc_add(dc, DC_TYPE, text_repair(ref->arena, peek(ref, REF_TYPE), NULL), NULL);
    dc_add(dc, DC_DATE, text_repair(ref->arena, peek(ref, REF_DATE), NULL), NULL);
    dc_add(dc, DC_LANGUAGE, language, NULL);
    return record_from_dc(dc);
}

static void add_fixed_fields(const reference *ref, const marc_record *model, marc_draft *draft)
{
    enum { ENTRY_DATE_LENGTH = 6 };
    marc_draft_set_leader(draft, model->leader);
    if (peek(ref, REF_HOST) && !strchr("ab", draft->leader[LEADER_LEVEL]))
        draft->leader[LEADER_LEVEL] = peek(ref, REF_ISBN) && !peek(ref, REF_ISSN) ? 'a' : 'b';
    /* The date of entry is not known. A made-up one would make different records seem alike. */
    marc_draft_add_field(draft, "008");
    marc_draft_add_text(draft, "      ", ENTRY_DATE_LENGTH);
    marc_draft_add_text(draft, marc_control(model, "008") + ENTRY_DATE_LENGTH, -1);
}

static void add_title(reference *ref, record *model, marc_draft *draft)
{
    const char *author = take(ref, REF_AUTHOR);
    const char *body = author ? NULL : take(ref, REF_BODY);
    if (author || body) {
        begin_field(draft, author ? "1001 " : "1102 ");
        add_if_given(draft, 'a', author ? author : body);
    }
    if (!peek(ref, REF_TITLE))
        return;
    long article = g_utf8_strlen(dc_first(record_dc(model), DC_TITLE), -1) -
                   g_utf8_strlen(filing_title(model), -1);
    marc_draft_add_field(draft, "245");
    marc_draft_add_indicators(draft, author || body ? '1' : '0',
                              (char)('0' + (article > 0 && article <= 9 ? article : 0)));
    add_if_given(draft, 'a', take(ref, REF_TITLE));
    add_if_given(draft, 'b', take(ref, REF_SUBTITLE));
}

static void add_imprint(reference *ref, marc_draft *draft)
{
    if (!peek(ref, REF_PLACE) && !peek(ref, REF_PUBLISHER) && !peek(ref, REF_DATE))
        return;
    begin_field(draft, "260  ");
    add_if_given(draft, 'a', take(ref, REF_PLACE));
    add_if_given(draft, 'b', take(ref, REF_PUBLISHER));
    add_if_given(draft, 'c', take(ref, REF_DATE));
}

static void append_number(GString *out, const char *caption, const char *number)
{
    if (number)
        g_string_append_printf(out, "%s%s %s", out->len ? ", " : "", caption, number);
}

/* The standard numbers of an article or a chapter are those of its host. */
static void add_host(reference *ref, marc_draft *draft)
{
    g_autoptr(GString) numbers = g_string_new(NULL);
    append_number(numbers, "Vol.", take(ref, REF_VOLUME));
    append_number(numbers, "no.", take(ref, REF_ISSUE));
    const char *pages = take(ref, REF_PAGES);
    append_number(numbers, "p.", pages);
    if (pages && peek(ref, REF_LAST_PAGE))
        g_string_append_printf(numbers, "-%s", take(ref, REF_LAST_PAGE));
    if (!numbers->len && !peek(ref, REF_HOST) && !peek(ref, REF_ISSN) && !peek(ref, REF_ISBN))
        return;
    begin_field(draft, "7730 ");
    add_if_given(draft, '7', draft->leader[LEADER_LEVEL] == 'a' ? "nnam" : "nnas");
    add_if_given(draft, 't', take(ref, REF_HOST));
    add_if_given(draft, 'g', numbers->len ? numbers->str : NULL);
    while (peek(ref, REF_ISSN))
        add_if_given(draft, 'x', take(ref, REF_ISSN));
    while (peek(ref, REF_ISBN))
        add_if_given(draft, 'z', take(ref, REF_ISBN));
}

static void add_extent_and_series(reference *ref, marc_draft *draft)
{
    const char *pages = peek(ref, REF_PAGES);
    if (pages && !peek(ref, REF_LAST_PAGE) && !peek(ref, REF_EXTENT)) {
        begin_field(draft, "300  ");
        add_if_given(draft, 'a', take(ref, REF_PAGES));
        marc_draft_add_text(draft, pages[strspn(pages, DIGITS)] ? "" : " p.", -1);
    }
    if (peek(ref, REF_SERIES)) {
        begin_field(draft, "4900 ");
        add_if_given(draft, 'a', take(ref, REF_SERIES));
        add_if_given(draft, 'v', take(ref, REF_VOLUME));
    }
}

/* Each barcode is one copy. All of them are at the one location, under the one call number. */
static void add_copies(reference *ref, marc_draft *draft)
{
    const char *location = take(ref, REF_LOCATION);
    const char *call_number = take(ref, REF_CALL_NUMBER);
    for (bool has_copy = location || call_number; has_copy; has_copy = peek(ref, REF_BARCODE)) {
        begin_field(draft, "852  ");
        add_if_given(draft, 'b', location);
        add_if_given(draft, 'h', call_number);
        add_if_given(draft, 'p', take(ref, REF_BARCODE));
    }
}

static void add_plain_fields(reference *ref, marc_draft *draft)
{
    for (size_t i = 0; i < G_N_ELEMENTS(plain_fields); i++) {
        for (const char *text; (text = take(ref, plain_fields[i].part));) {
            const char *extra = plain_fields[i].extra;
            begin_field(draft, plain_fields[i].tag);
            add_if_given(draft, plain_fields[i].tag[MARC_TAG_LENGTH + 2], text);
            if (extra)
                add_if_given(draft, *extra, extra + 1);
        }
    }
}

static void add_the_rest_as_notes(const reference *ref, marc_draft *draft)
{
    for (reference_part part = 0; part < REF_PARTS; part++) {
        for (const reference_value *value = ref->first[part]; value; value = value->next) {
            begin_field(draft, part == REF_UNKNOWN ? "590  " : "500  ");
            add_if_given(draft, 'a', value->label);
            marc_draft_add_text(draft, ": ", -1);
            marc_draft_add_text(draft, value->text, -1);
        }
    }
}

void reference_to_marc(reference *ref, marc_draft *draft)
{
    if (!peek(ref, REF_TITLE) && !peek(ref, REF_ISBN) && !peek(ref, REF_DOI) &&
        !peek(ref, REF_AUTHOR) && !peek(ref, REF_HOST))
        marc_draft_fail(draft, "it has no title");
    draft->syntax = SYNTAX_UNSTATED;
    const char *id = take(ref, peek(ref, REF_ID) ? REF_ID : REF_ACCESSION_NUMBER);
    if (id)
        marc_draft_set_id(draft, id);
    record *model = as_dublin_core(ref, add_languages(ref, draft));
    add_fixed_fields(ref, record_marc(model), draft);
    add_title(ref, model, draft);
    add_imprint(ref, draft);
    if (strchr("ab", draft->leader[LEADER_LEVEL]))
        add_host(ref, draft);
    else
        add_extent_and_series(ref, draft);
    add_copies(ref, draft);
    add_plain_fields(ref, draft);
    add_the_rest_as_notes(ref, draft);
    marc_draft_sort(draft);
}
