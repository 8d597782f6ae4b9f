#include "records/works/work_profile.h"

#include "base/append.h"
#include "base/text/fold.h"
#include "records/dc/web_original.h"
#include "records/marc/marc_text.h"
#include "records/match/extent.h"
#include "records/works/vocabulary.h"

typedef enum {
    MEDIUM_NONE,
    MEDIUM_TEXT,
    MEDIUM_MUSIC,
    MEDIUM_MAP,
    MEDIUM_FILM,
    MEDIUM_DATA
} medium;

/* The codes in leader/06. A book that is read aloud is still that book. */
static const char *const types_of_medium[] = {
    [MEDIUM_TEXT] = "ati", [MEDIUM_MUSIC] = "cdj", [MEDIUM_MAP] = "ef",
    [MEDIUM_FILM] = "g",   [MEDIUM_DATA] = "m",
};

static medium medium_of(record *record, const work_title *title)
{
    const marc_record *marc = record_marc(record);
    bool is_part =
        strchr("ab", marc->leader[LEADER_LEVEL]) && (record->is_dc || marc_find(marc, "773"));
    if (is_part || record_kind_of(record) != KIND_BIBLIOGRAPHIC || !title->own)
        return MEDIUM_NONE;
    /* A site may give all its documents one title and one author. */
    if (record->is_dc && web_original_is_in(record_dc(record)))
        return MEDIUM_NONE;
    /* Older rules made a computer file of every electronic book. */
    if (marc->leader[LEADER_TYPE] == 'm' && title->is_translation)
        return MEDIUM_TEXT;
    for (medium each = MEDIUM_TEXT; each < G_N_ELEMENTS(types_of_medium); each++)
        if (strchr(types_of_medium[each], marc->leader[LEADER_TYPE]))
            return each;
    return MEDIUM_NONE;
}

/* Returns the part of the statement of responsibility that says "retold by Jane Doe", or NULL. */
static const char *find_adapter(const marc_record *marc)
{
    const char *statement = marc_text(marc, marc_find(marc, "245"), "c");
    g_auto(GStrv) parts = g_strsplit(statement ? statement : "", ";", -1);
    for (char **part = parts; *part; part++)
        if (vocabulary_scan(*part).any & (WORD_ADAPTED | WORD_REWORKED))
            return arena_strdup(marc->arena, *part);
    return NULL;
}

/* Returns the field's text if it says that the publication is an adaptation, a graded reader or a
 * study aid, or else NULL. A note must begin by saying so, since it may go on to tell of a film
 * that was adapted from the book. */
static const char *adaptation_in(const marc_record *marc, const marc_field *field)
{
    enum { IN_SERIES = WORD_ADAPTED | WORD_STUDY_AID | WORD_GRADE };
    static const struct {
        const char *tag;
        const char *codes;
        unsigned classes;
        bool only_first_word;
    } places[] = {
        {"250", "ab", IN_SERIES | WORD_REWORKED, false},
        {"440", "anpv", IN_SERIES, false},
        {"490", "av", IN_SERIES, false},
        {"500", "a", WORD_ADAPTED, true},
        {"508", "a", WORD_ADAPTED, true},
        {"511", "a", WORD_ADAPTED, true},
        {"600", "v", WORD_ADAPTED | WORD_STUDY_AID, false},
        {"650", "av", WORD_STUDY_AID, false},
        {"655", "a", WORD_ADAPTED | WORD_STUDY_AID, false},
        {"700", "e4", WORD_ADAPTED, false},
        {"830", "anpv", IN_SERIES, false},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(places); i++) {
        if (!marc_is(field, places[i].tag))
            continue;
        word_classes found = vocabulary_scan(marc_text(marc, field, places[i].codes));
        if ((places[i].only_first_word ? found.first : found.any) & places[i].classes)
            return marc_text(marc, field, "ab");
    }
    return NULL;
}

/* An adaptation that does not name its adapter is told from others by its publisher. */
static void append_adaptation(GString *out, const marc_record *marc, bool is_translation)
{
    const char *adapter = find_adapter(marc);
    adapter = adapter ? adapter : work_other_writer(marc, is_translation);
    const char *said = adapter;
    for (const marc_field *field = marc->fields; field && !said; field = field->next)
        said = adaptation_in(marc, field);
    const char *publisher = said && !adapter ? marc_text(marc, marc_imprint(marc), "b") : NULL;
    fold_append(out, said ? said : "");
    fold_append(out, publisher ? publisher : "");
}

static text_digest version_of(const marc_record *marc, medium medium, const work_title *title)
{
    g_autoptr(GString) text = g_string_new(NULL);
    append_decimal(text, medium);
    append_text(text, title->part);
    append_byte(text, '/');
    if (medium == MEDIUM_TEXT)
        append_adaptation(text, marc, title->is_translation);
    return digest_of(text->str);
}

/* Whether it is the catalogue or the papers of an exhibition, a sale or a meeting. */
static bool is_of_event(const marc_record *marc)
{
    for (const marc_field *field = marc->fields; field; field = field->next) {
        const char *codes = marc_is(field, "245") ? "ab" : marc_is(field, "655") ? "a" : "v";
        if ((marc_is(field, "245") || marc_is(field, "6XX")) &&
            vocabulary_scan(marc_text(marc, field, codes)).any & WORD_EVENT)
            return true;
    }
    return false;
}

static work_certainty certainty_of(const work_profile *self, const marc_record *marc, medium medium)
{
    const work_title *title = &self->title;
    if (strchr("si", marc->leader[LEADER_LEVEL]))
        return WORK_SERIAL;
    bool is_published = title->uniform || marc_find(marc, "020");
    if (title->is_periodic || (title->is_document && !is_published) || is_of_event(marc))
        return WORK_RECURRING;
    bool has_author = medium == MEDIUM_TEXT && self->author.kind == NAMED_BY_AUTHOR;
    bool has_uniform_title = title->uniform && self->author.kind != NAMED_BY_OTHER;
    return has_author || (has_uniform_title && medium != MEDIUM_MAP) ? WORK_NAMED : WORK_UNCERTAIN;
}

/* Returns the field with the first of the tags that the record has, or NULL. */
static const marc_field *find_any(const marc_record *marc, const char *const *tags)
{
    const marc_field *found = NULL;
    for (; *tags && !found; tags++)
        found = marc_find(marc, *tags);
    return found;
}

static text_digest read_occasion(const marc_record *marc)
{
    g_autoptr(GString) words = g_string_new(NULL);
    for (const marc_field *field = marc->fields; field; field = field->next) {
        const char *text =
            marc_is(field, "518") || marc_is(field, "255") ? marc_text(marc, field, "acd") : NULL;
        if (text)
            fold_append(words, text);
    }
    return digest_of(words->str);
}

static void read_publication(work_profile *self, record *record)
{
    const marc_record *marc = record_marc(record);
    date_span span;
    self->year = marc_date_span(marc, &span) ? span.first / DATE_YEAR : 0;
    self->pages = record->is_dc ? 0 : extent_in_pages(marc);
    self->carrier = record->is_dc ? 0 : carrier_of(marc);
    self->edition = digest_of_words(marc_text(marc, marc_find(marc, "250"), "a"));
    const marc_field *series = find_any(marc, (const char *[]){"830", "490", "440", NULL});
    self->series = digest_of_words(marc_text(marc, series, "a"));
    self->number_in_series = digest_of_words(marc_text(marc, series, "v"));
    self->document_number = digest_of_words(marc_text(marc, marc_find(marc, "086"), "a"));
    const marc_field *report =
        find_any(marc, (const char *[]){"088", "027", self->is_text ? NULL : "028", NULL});
    self->report_number = digest_of_words(marc_text(marc, report, "a"));
    self->occasion = read_occasion(marc);
}

work_profile work_profile_of(record *record)
{
    const marc_record *marc = record_marc(record);
    work_profile self = {.title = work_title_of(marc)};
    medium medium = medium_of(record, &self.title);
    if (medium == MEDIUM_NONE)
        return (work_profile){.certainty = WORK_NONE, .title.own = self.title.own};
    self.author = work_author_of(marc, self.title.is_translation);
    self.version = version_of(marc, medium, &self.title);
    self.title.part = NULL;
    self.is_text = medium == MEDIUM_TEXT;
    self.certainty = certainty_of(&self, marc, medium);
    read_publication(&self, record);
    return self;
}
