#include "records/works/work_author.h"

#include "base/text/fold.h"
#include "base/text/text.h"
#include "records/marc/marc_text.h"
#include "records/match/word_list.h"
#include "records/works/vocabulary.h"

#define PARTICLES "de du van von der"
#define BODY_CODES "abcdn"
/* The vocabulary knows how these languages credit an editor or a translator. */
#define LANGUAGES_OF_CREDITS "eng ger fre cze"

enum { YEAR_DIGITS = 4, OUTLINE_CHARACTERS = 2, SHORTEST_OUTLINE = sizeof "~stn" - 1 };

static const char *outline_of(arena *arena, const char *surname)
{
    char *outline = arena_strdup(arena, surname);
    const char *end = surname + strlen(surname) - (g_str_has_suffix(surname, "ova") ? 3 : 0);
    char *next = outline;
    for (const char *c = surname; c < end; c++)
        if (c == surname || !strchr("aeiouyj", *c))
            *next++ = *c;
    *next = '\0';
    return arena_printf(arena, "~%s", outline);
}

/* A comma in such a name comes before a foreigner's forename, which most records leave out. */
static void add_unspaced_name(work_author *self, arena *arena, const char *name,
                              bool is_translation)
{
    g_autofree char *words =
        fold(is_translation ? arena_strndup(arena, name, strcspn(name, ",(")) : name);
    self->unspaced_name = digest_of(words);
    digest_set_add(&self->names, self->unspaced_name);
    if (word_list_count(words) > OUTLINE_CHARACTERS) {
        *g_utf8_offset_to_pointer(words, (glong)strlen(" x") * OUTLINE_CHARACTERS) = '\0';
        digest_set_add(&self->outlines, digest_of(words));
    }
}

/* "Gogh, Vincent van", "van Gogh, Vincent" and "Vincent van Gogh" are read alike. */
static void add_spaced_name(work_author *self, arena *arena, const char *name)
{
    const char *comma = strchrnul(name, ',');
    const char *family = word_list_of(arena, arena_strndup(arena, name, comma - name), PARTICLES);
    const char *given = word_list_of(
        arena, *comma ? arena_strndup(arena, comma, 1 + strcspn(comma + 1, ",(" DIGITS)) : NULL,
        PARTICLES);
    const char *last_space = strrchr(family, ' ');
    if (!last_space)
        return;
    const char *surname = last_space + 1;
    digest_set_add(&self->names, digest_of(surname));
    digest_set_add(&self->outlines, digest_of(outline_of(arena, surname)));
    const char *rest = arena_printf(arena, "%s%.*s", given, (int)(last_space - family), family);
    if (*self->forenames || !*rest)
        return;
    g_strlcpy(self->forenames, rest, sizeof self->forenames);
    self->outline_of_forenames = digest_of(outline_of(arena, rest + 1));
}

static const char *find_year(const char *text)
{
    while ((text = strpbrk(text, DIGITS)) && strspn(text, DIGITS) != YEAR_DIGITS)
        text += strspn(text, DIGITS);
    return text;
}

/* A year that no hyphen follows is one of death or of activity. */
static void read_years(work_author *self, arena *arena, const char *name)
{
    const char *birth = find_year(name);
    if (self->born || !birth || birth[YEAR_DIGITS] != '-')
        return;
    const char *death = find_year(birth + YEAR_DIGITS);
    self->born = (int)g_ascii_strtoll(birth, NULL, 10);
    self->life = death ? digest_of(arena_printf(arena, "%.4s-%.4s", birth, death)) : 0;
    digest_set_add(&self->outlines, self->life);
}

/* "Jr." and "fils" are read alike. Without a $c, they may follow the forenames after a comma. */
static text_digest read_addition(const marc_record *marc, const marc_field *field, const char *name)
{
    const char *addition = marc_text(marc, field, "c");
    const char *forenames = strchr(name, ',');
    const char *after_forenames = forenames ? strchr(forenames + 1, ',') : NULL;
    unsigned found = vocabulary_scan(addition ? addition : after_forenames).any;
    if (found & (WORD_YOUNGER | WORD_ELDER))
        return digest_of(found & WORD_YOUNGER ? "younger" : "elder");
    return digest_of_words(addition);
}

/* Chinese catalogues add a foreigner's own name in brackets: "奥斯丁 (Austen, Jane)". */
static const char *find_bracketed_name(arena *arena, const char *text)
{
    for (const char *c = text; c && (c = strchr(c, '(')); c++)
        if (g_ascii_isupper(c[1]))
            return arena_strndup(arena, c + 1, strcspn(c + 1, ")"));
    return NULL;
}

static void add_person(work_author *self, const marc_record *marc, const marc_field *field,
                       bool is_translation)
{
    const char *name = marc_text(marc, field, "ab");
    if (!name)
        return;
    name = arena_strndup(marc->arena, name, strcspn(name, ":"));
    const char *whole = marc_text(marc, field, "acdq");
    if (fold_has_unspaced(name)) {
        add_unspaced_name(self, marc->arena, name, is_translation);
        const char *statement = marc_text(marc, marc_find(marc, "245"), "c");
        name = find_bracketed_name(marc->arena, whole);
        if (!name && statement)
            name = find_bracketed_name(
                marc->arena, arena_strndup(marc->arena, statement, strcspn(statement, ";")));
    } else if (!self->addition) {
        self->addition = read_addition(marc, field, name);
    }
    if (name)
        add_spaced_name(self, marc->arena, name);
    read_years(self, marc->arena, whole ? whole : "");
}

/* The tags all begin with the same digit. */
static bool is_name(const marc_field *field, const char *tags)
{
    return field->role[0] == *tags && text_is_one_of(field->role, tags) &&
           marc_subfield_text(field, 'a') &&
           (field->role[0] == '1' || !marc_subfield_text(field, 't'));
}

static const marc_field *find_name(const marc_record *marc, const char *tags)
{
    const marc_field *field = marc->fields;
    while (field && !is_name(field, tags))
        field = field->next;
    return field;
}

/* Dublin Core does not tell bodies from persons, so a 100 may be "Ministry of Health". */
static bool is_body(const marc_record *marc, const marc_field *field)
{
    const char *name = marc_subfield_text(field, 'a');
    const char *start = name ? arena_strndup(marc->arena, name, strcspn(name, ",")) : "";
    return field->role[1] == '1' || ((strchr(start, ' ') || fold_has_unspaced(start)) &&
                                     vocabulary_scan(start).any & WORD_BODY);
}

/* Some Chinese catalogues put the role after the name and a colon. */
static unsigned role_of(const marc_record *marc, const marc_field *field)
{
    const char *role = marc_text(marc, field, "e4");
    return vocabulary_scan(role ? role : strchr(marc_subfield_text(field, 'a'), ':')).first;
}

/* Some catalogues have no main entries. The first name is then the author's if its role says so, or
 * if it has no other role in a translation. */
static author_kind kind_of(const marc_record *marc, const marc_field *field, bool is_translation)
{
    bool is_main = field->role[0] == '1';
    if (is_body(marc, field))
        return is_main ? NAMED_BY_BODY : NAMED_BY_OTHER;
    unsigned role = role_of(marc, field);
    bool is_author =
        role & WORD_AUTHOR || ((is_main || is_translation) && !(role & WORD_NOT_AUTHOR));
    return is_author ? NAMED_BY_AUTHOR : NAMED_BY_OTHER;
}

static void add_name(work_author *self, const marc_record *marc, const marc_field *field,
                     bool is_translation)
{
    if (is_body(marc, field))
        digest_set_add(&self->names, digest_of_words(marc_text(marc, field, BODY_CODES)));
    else
        add_person(self, marc, field, is_translation);
}

static const marc_field *find_other_script(const marc_field *first)
{
    const marc_field *other = first->next;
    while (other && !(g_str_equal(other->tag, "880") && marc_is(other, first->role)))
        other = other->next;
    return other;
}

work_author work_author_of(const marc_record *marc, bool is_translation)
{
    work_author self = {0};
    const marc_field *first = find_name(marc, "100 110 111");
    /* A work that is entered under a uniform title has no author, whoever translated it. */
    if (!first && marc_find(marc, "130") && marc->leader[LEADER_LEVEL] == 'm') {
        digest_set_add(&self.names,
                       digest_of_words(marc_text(marc, find_name(marc, "710"), BODY_CODES)));
        return self;
    }
    first = first ? first : find_name(marc, "700 710 711");
    if (!first) {
        digest_set_add(&self.names, digest_of_words(marc_text(marc, marc_imprint(marc), "b")));
        self.kind = NAMED_BY_OTHER;
        return self;
    }
    self.kind = kind_of(marc, first, is_translation);
    add_name(&self, marc, first, is_translation);
    const marc_field *other = first->role[0] == '1' ? find_other_script(first) : NULL;
    if (other)
        add_name(&self, marc, other, is_translation);
    return self;
}

/* The surname may be inflected, respelt or mistyped. */
static bool has_surname(arena *arena, const char *words, const char *surname)
{
    const char *outline = outline_of(arena, surname);
    FOR_EACH_TOKEN (word, words) {
        const char *alone = arena_strndup(arena, word, fold_token_length(word));
        if (g_str_has_prefix(alone, surname) ||
            (strlen(outline) >= SHORTEST_OUTLINE && g_str_equal(outline, outline_of(arena, alone))))
            return true;
    }
    return word_list_has(words, surname, OR_MISSPELT);
}

static bool mentions(arena *arena, const char *text, const char *name)
{
    const char *words = word_list_of(arena, text, "");
    const char *family =
        word_list_of(arena, arena_strndup(arena, name, strcspn(name, ",(:")), PARTICLES);
    if (fold_has_unspaced(name) || !*family) {
        g_autofree char *start = g_utf8_substring(
            family, 0, MIN(g_utf8_strlen(family, -1), (glong)strlen(" x") * OUTLINE_CHARACTERS));
        return strstr(words, start);
    }
    const char *last = strrchr(family, ' ') + 1;
    const char *first = arena_strndup(arena, family + 1, fold_token_length(family + 1));
    return has_surname(arena, words, last) || has_surname(arena, words, first);
}

/* A foreigner's name has many spellings in Chinese characters, even within one record. */
static bool can_read_credit(const marc_record *marc, const char *credit, const char *name,
                            bool is_translation)
{
    if (fold_has_unspaced(name) || fold_has_unspaced(credit))
        return fold_has_unspaced(name) && fold_has_unspaced(credit) && !is_translation;
    const char *language = marc_languages(marc)[0];
    return !language || text_is_one_of(language, LANGUAGES_OF_CREDITS);
}

const char *work_other_writer(const marc_record *marc, bool is_translation)
{
    const marc_field *author = find_name(marc, "100");
    const char *name = marc_text(marc, author, "a");
    const char *statement = marc_text(marc, marc_find(marc, "245"), "c");
    if (!name || !statement || is_body(marc, author))
        return NULL;
    const char *credit = arena_strndup(marc->arena, statement, strcspn(statement, ";"));
    if (!can_read_credit(marc, credit, name, is_translation) || mentions(marc->arena, credit, name))
        return NULL;
    /* Before the translator's name may come the author's in any spelling, such as "Tschechow". */
    unsigned roles = vocabulary_scan(is_translation ? statement : credit).any;
    return roles & (WORD_CONTRIBUTED | WORD_NOT_AUTHOR) ? NULL : credit;
}

/* "J. R." agrees with "John Ronald" and with "John", but "Jan" does not agree with "Jana". */
static bool forenames_agree(const char *a, const char *b)
{
    while (*a++ && *b++) {
        size_t a_length = fold_token_length(a);
        size_t b_length = fold_token_length(b);
        const char *shorter = a_length < b_length ? a : b;
        size_t length = MIN(a_length, b_length);
        bool is_initial = length <= (size_t)g_utf8_skip[(guchar)*shorter];
        if (memcmp(a, b, length) != 0 || (a_length != b_length && !is_initial))
            return false;
        a += a_length;
        b += b_length;
    }
    return true;
}

bool work_authors_conflict(const work_author *a, const work_author *b, bool may_be_respelt)
{
    if (a->born && b->born && a->born != b->born)
        return true;
    /* One person may be "Sir" in one record and "Baron" in another. */
    if (!(a->born && b->born) && digests_conflict(a->addition, b->addition))
        return true;
    if (may_be_respelt && a->outline_of_forenames == b->outline_of_forenames)
        return false;
    return !digests_agree(a->life, b->life) && !forenames_agree(a->forenames, b->forenames);
}
