#include "records/works/work_title.h"

#include "base/text/fold.h"
#include "base/text/text.h"
#include "records/marc/marc_text.h"
#include "records/match/numerals.h"
#include "records/match/word_list.h"
#include "records/works/vocabulary.h"
#include "records/works/work_part.h"

#define OWN_CODES "abfgks"
#define UNIFORM_CODES "admnpr"

typedef enum {
    SUBTITLE_GENERIC,     /* "a novel", "an authoritative text" */
    SUBTITLE_DESCRIPTIVE, /* "a history of salt", which another edition may lack */
    SUBTITLE_DISTINCTIVE, /* "the two towers", "town of Warren", "a workbook" */
} subtitle_kind;

/* A title statement, taken apart. Each text is "" if the statement lacks it. */
typedef struct {
    const char *main;
    const char *parallel; /* the main title in another language */
    const char *rest;     /* the subtitle, or the titles of further works */
    bool has_further_works;
    /* The field that says all this; NULL if some of it comes from others. */
    const marc_field *field;

    /* These are set by classify_statement(). */
    word_classes in_rest;
    subtitle_kind kind; /* SUBTITLE_GENERIC if there is no subtitle */
    bool is_collective;
} title_statement;

/* ---- Its own title ---- */

static bool begins_alternative_title(const char *text)
{
    char start[sizeof " anebo, "];
    g_strlcpy(start, text, text_cut(text, strnlen(text, sizeof start), sizeof start - 1) + 1);
    return vocabulary_scan(start).first & WORD_OR;
}

/* After a semicolon, a capital begins the title of another work, and a small letter a subtitle. */
static bool has_further_title(const char *text)
{
    for (const char *c = text; (c = strchr(c, ';')); c++) {
        const char *next = c + 1 + strspn(c + 1, " ");
        bool is_spaced = c > text && c[-1] == ' ';
        if (*next && (is_spaced || !g_unichar_islower(g_utf8_get_char(next))) &&
            !begins_alternative_title(next))
            return true;
    }
    return false;
}

static size_t main_title_length(const char *whole, const char *first_subfield)
{
    size_t most = strlen(g_str_has_prefix(whole, first_subfield) ? first_subfield : whole);
    for (const char *c = whole; c < whole + most; c++)
        if (*c == ':' || *c == ';' || ((guchar)*c >= 0x80 && g_str_has_prefix(c, "：")) ||
            (*c == ',' && begins_alternative_title(c + 1)))
            return c - whole;
    return most;
}

static title_statement read_statement(const marc_record *marc, const marc_field *field)
{
    const char *whole = marc_text(marc, field, OWN_CODES);
    const char *first = marc_text(marc, field, "a");
    whole = whole ? whole : "";
    size_t length = main_title_length(whole, first ? first : whole);
    title_statement self = {arena_strndup(marc->arena, whole, length), "", whole + length,
                            has_further_title(whole), .field = field};
    const char *mark = self.rest + strspn(self.rest, " ");
    if (*mark == '=') {
        self.rest = mark + strcspn(mark, ":;");
        self.parallel = arena_strndup(marc->arena, mark + 1, self.rest - mark - 1);
    }

    /* "Emma / Jane Austen. Shirley / Charlotte Brontë" has its second title in $c. */
    const char *statement = marc_text(marc, field, "c");
    const char *slash = statement ? strstr(statement, " / ") : NULL;
    if (slash && !memchr(statement, '=', slash - statement)) {
        self.rest = arena_printf(marc->arena, "%s %s", self.rest, statement);
        self.has_further_works = true;
    }
    return self;
}

/* In "town of Warren, revised text", the word comes too late to say what the subtitle is. */
static unsigned classes_at_start(arena *arena, const char *subtitle)
{
    const char *start = subtitle + strspn(subtitle, " :;,.");
    return vocabulary_scan(arena_strndup(arena, start, strcspn(start, ",:;"))).any;
}

/* "A critical study" goes with the work, but "the text, with criticism" contains it. */
static bool names_companion(arena *arena, const title_statement *title)
{
    unsigned found = title->in_rest.any;
    return found & WORD_COMPANION ||
           (found & WORD_STUDY && !(classes_at_start(arena, title->rest) & WORD_TEXT));
}

static subtitle_kind kind_of_subtitle(arena *arena, const title_statement *title)
{
    word_classes found = title->in_rest;
    bool names_volume = found.any & WORD_VOLUME && *numerals_of(arena, title->rest);
    if (title->has_further_works || names_volume || names_companion(arena, title) ||
        title->is_collective)
        return SUBTITLE_DISTINCTIVE;
    unsigned at_start = classes_at_start(arena, title->rest);
    if (at_start & WORD_TEXT || vocabulary_is_only(title->rest, WORD_GENRE, WORD_FILLER))
        return SUBTITLE_GENERIC;
    bool describes = found.first & (WORD_INDEFINITE | WORD_OR) || at_start & WORD_EDITION;
    return describes && !strpbrk(title->rest, DIGITS) ? SUBTITLE_DESCRIPTIVE : SUBTITLE_DISTINCTIVE;
}

static void classify_statement(arena *arena, title_statement *title)
{
    title->in_rest = vocabulary_scan(title->rest);
    title->is_collective = vocabulary_is_collective(title->main);
    title->kind = *title->rest ? kind_of_subtitle(arena, title) : SUBTITLE_GENERIC;
}

/* Returns the digest by which that main title is looked up, given the statement's subtitle. */
static text_digest with_subtitle(arena *arena, const char *main, const title_statement *title)
{
    bool keeps_rest = *main && title->kind == SUBTITLE_DISTINCTIVE;
    return digest_of_title(keeps_rest ? arena_printf(arena, "%s : %s", main, title->rest) : main);
}

/* `first` is the statement that `self->main` comes from. Most records have no other. */
static void add_own_title(work_title *self, const marc_record *marc, const marc_field *field,
                          const title_statement *first)
{
    title_statement title = *first;
    if (field != first->field) {
        title = read_statement(marc, field);
        classify_statement(marc->arena, &title);
    }
    bool is_main = field == first->field && title.kind != SUBTITLE_DISTINCTIVE;
    text_digest own = is_main ? self->main : with_subtitle(marc->arena, title.main, &title);
    self->own = self->own ? self->own : own;
    self->unspaced = fold_has_unspaced(title.main) ? own : self->unspaced;
    digest_set_add(&self->all, own);
}

static void add_own_titles(work_title *self, const marc_record *marc, const title_statement *first)
{
    const char *parallel = first->parallel;
    for (const marc_field *field = marc->fields; field; field = field->next) {
        if (!*parallel && marc_is(field, "246") && field->indicators[1] == '1' &&
            marc_text(marc, field, "a"))
            parallel = marc_text(marc, field, "anp");
        if (marc_is(field, "245") && self->all.count < DIGESTS_IN_SET)
            add_own_title(self, marc, field, first);
    }
    digest_set_add(&self->all, with_subtitle(marc->arena, parallel, first));
}

/* ---- The uniform title, or that of the original ---- */

/* Reads a note such as "Translation of: Válka s mloky". */
static const char *title_in_note(const marc_record *marc, const marc_field *field)
{
    const char *note = marc_subfield_text(field, 'a');
    const char *colon = note ? strchr(note, ':') : NULL;
    if (!colon ||
        !vocabulary_is_only(arena_strndup(marc->arena, note, colon - note), WORD_ORIGINAL, 0))
        return NULL;
    const char *title = colon + 1 + strspn(colon + 1, " ");
    return *title == '"' ? arena_strndup(marc->arena, title + 1, strcspn(title + 1, "\"")) : title;
}

/* A 534 is about the original of a translation only if the record says that it is one. */
static const char *uniform_title_in(const marc_record *marc, const marc_field *field,
                                    bool is_translated)
{
    if (marc_is(field, "130") || marc_is(field, "240"))
        return marc_text(marc, field, UNIFORM_CODES);
    if (marc_is(field, "765") || (marc_is(field, "534") && is_translated))
        return marc_text(marc, field, "t");
    if (marc_is(field, "246") &&
        vocabulary_scan(marc_subfield_text(field, 'i')).any & WORD_ORIGINAL)
        return marc_text(marc, field, "anp");
    return marc_is(field, "500") ? title_in_note(marc, field) : NULL;
}

/* Returns the first uniform title, or NULL. A second one in a field with the same tag is that of a
 * further work. */
static const char *find_uniform_title(const marc_record *marc, title_statement *own)
{
    const marc_field *first = NULL;
    const char *title = NULL;
    bool is_translated = marc_subfield_text(marc_find(marc, "041"), 'h');
    for (const marc_field *field = marc->fields; field; field = field->next) {
        bool is_wanted = first ? g_str_equal(field->tag, first->tag) : field->tag[0] != '8';
        const char *found = is_wanted ? uniform_title_in(marc, field, is_translated) : NULL;
        if (found && title && !g_str_equal(found, title)) {
            own->has_further_works = true;
            own->field = NULL;
        }
        first = first || !found ? first : field;
        title = title ? title : found;
    }
    return title;
}

/* Whether an added entry names a work that the publication contains besides the one with that
 * title, as on a disc with two symphonies. */
static bool contains_other_work(const marc_record *marc, const char *title)
{
    text_digest wanted = digest_of_title(title);
    for (const marc_field *field = marc->fields; field; field = field->next) {
        const char *other =
            marc_is(field, "700") && field->indicators[1] == '2' && marc_subfield_text(field, 't')
                ? marc_text(marc, field, "tmnpr")
                : NULL;
        if (other && digest_of_title(other) != wanted)
            return true;
    }
    return false;
}

/* The i of "sensopillit'i" is no Roman numeral. */
static bool ends_in_elision(const char *title)
{
    const char *apostrophe = strrchr(title, '\'');
    return apostrophe && !strchr(apostrophe, ' ');
}

/* Each volume of a translation may have the uniform title of the whole. Returns what tells them
 * apart in a title such as "Vojna a mír II" or "战争与和平 : 上", or "". */
static const char *volume_in_title(arena *arena, const title_statement *title, const char *uniform)
{
    const char *whole = arena_printf(arena, "%s%s", title->main, title->rest);
    g_autofree char *words = fold(whole);
    const char *last = strrchr(words, ' ');
    g_autoptr(GString) volume = g_string_new(NULL);
    bool names_volume = vocabulary_scan(whole).any & WORD_VOLUME;
    if (last && names_volume)
        FOR_EACH_TOKEN (word, words)
            numerals_append_designators(volume, word);
    else if (last && last > words && !ends_in_elision(whole))
        numerals_append_designators(volume, last + 1);
    /* The 5 of "Symphony no. 5" is one of the numbers of "Symphonies, no. 5, op. 67". */
    const char *numbers = numerals_of(arena, uniform);
    bool is_in_uniform = g_str_equal(volume->str, numbers) ||
                         (!names_volume && word_list_is_within(volume->str, numbers, AS_SPELT));
    return is_in_uniform ? "" : arena_strdup(arena, volume->str);
}

/* "Sonatas, op. 13" is one work, and so is a poet's "Poems (1817)". But many different books are a
 * state's "Laws, etc. (Session laws)", or a work's "Selections" ($k) or arrangements ($o). */
static bool names_one_work(const marc_record *marc, const char *uniform)
{
    const marc_field *field = uniform_title_field(marc);
    const char *start = marc_text(marc, field, "a");
    if (marc_text(marc, field, "ko"))
        return false;
    if (start && marc_find(marc, "110"))
        start = arena_strndup(marc->arena, start, strcspn(start, "("));
    return marc_text(marc, field, "np") || !vocabulary_is_collective(start ? start : uniform);
}

static text_digest digest_of_uniform(const marc_record *marc, const char *uniform,
                                     const title_statement *own)
{
    if (!names_one_work(marc, uniform) || own->has_further_works || has_further_title(uniform) ||
        names_companion(marc->arena, own) || contains_other_work(marc, uniform))
        return 0;
    /* The title of an original may have a subtitle too. */
    size_t length = main_title_length(uniform, uniform);
    title_statement title = {arena_strndup(marc->arena, uniform, length), "", uniform + length,
                             .has_further_works = false};
    classify_statement(marc->arena, &title);
    const char *volume = volume_in_title(marc->arena, own, uniform);
    return with_subtitle(marc->arena, arena_printf(marc->arena, "%s %s", title.main, volume),
                         &title);
}

static bool is_series(const marc_field *field)
{
    return marc_is(field, "440") || marc_is(field, "490") || marc_is(field, "800") ||
           marc_is(field, "830");
}

/* Of several series, the one with the uniform title is preferred. */
static text_digest read_series(const marc_record *marc, const work_title *title)
{
    text_digest series = 0;
    for (const marc_field *field = marc->fields; field; field = field->next) {
        const char *text =
            is_series(field) ? marc_text(marc, field, marc_is(field, "800") ? "t" : "a") : NULL;
        text_digest found = text ? digest_of_title(text) : 0;
        if (!series || digests_agree(found, title->uniform))
            series = found;
    }
    return series == title->main ? 0 : series;
}

work_title work_title_of(const marc_record *marc)
{
    title_statement title = read_statement(marc, marc_find(marc, "245"));
    const char *uniform = find_uniform_title(marc, &title);
    classify_statement(marc->arena, &title);
    bool has_subtitle = title.kind != SUBTITLE_GENERIC;
    word_classes found = vocabulary_scan(title.main);
    const char *after_article = found.first & WORD_ARTICLE ? strchr(title.main, ' ') : NULL;
    unsigned first = after_article ? vocabulary_scan(after_article).first : found.first;
    work_title self = {
        .uniform = uniform ? digest_of_uniform(marc, uniform, &title) : 0,
        .main = digest_of_title(title.main),
        .subtitle = has_subtitle ? digest_of_title(title.rest) : 0,
        .genre = has_subtitle ? 0 : title.in_rest.any & (WORD_NOVEL | WORD_DRAMA),
        .is_collective = title.is_collective,
        .is_periodic = (found.any | title.in_rest.any) & WORD_PERIODIC,
        .is_document = first & WORD_DOCUMENT,
    };
    digest_set_add(&self.all, self.uniform);
    add_own_titles(&self, marc, &title);
    self.is_translation = self.uniform && self.uniform != self.own;
    self.series = read_series(marc, &self);
    self.part = work_part_of(marc, self.main);
    return self;
}
