#include "gateway/search/relevance.h"

#include "base/text/fold.h"
#include "records/filing.h"
#include "records/marc/marc_text.h"

#include <string.h>

/* The points for each kind of match. TITLE_COVERED is earned in proportion to the words of the
 * title that are in the query, and each WORDS_IN in proportion to the words of the query that are
 * found. */
enum {
    OWN_IDENTIFIER = 1000000,
    WHOLE_TITLE = 100000,
    MAIN_TITLE = 90000,
    PHRASE_IN_TITLE = 1500,
    WORDS_IN_TITLE = 10000,
    TITLE_COVERED = 6000,
    WORDS_IN_MAIN_NAME = 8000,
    WORDS_IN_OTHER_HEADINGS = 4000,
};

typedef struct {
    const query_keywords *wanted;
    int worth[MAX_KEYWORDS]; /* for each word, the points of the best field that has it */
    bool is_initial[256];    /* whether a wanted word begins with that byte */
    GString *folded;
} relevance_scorer;

static const char *refold(relevance_scorer *self, const char *text)
{
    fold_append(g_string_truncate(self->folded, 0), text ? text : "");
    return self->folded->str;
}

static bool is_listed(GPtrArray *list, const char *folded)
{
    return g_ptr_array_find_with_equal_func(list, folded, g_str_equal, NULL);
}

/* Gives `worth` to the wanted words in the text. Returns the text's part of TITLE_COVERED. */
static int find_words(relevance_scorer *self, const char *folded, cql_field field, int worth)
{
    int words = 0;
    int covered = 0;
    FOR_EACH_TOKEN (word, folded) {
        words++;
        if (!self->is_initial[(guchar)*word])
            continue;
        bool is_wanted = false;
        for (size_t i = 0; i < self->wanted->count; i++) {
            const query_keyword *each = &self->wanted->words[i];
            if (*word != *each->text || !g_str_has_prefix(word, each->text) ||
                (!each->is_prefix && strlen(each->text) != fold_token_length(word)))
                continue;
            /* A word that the query seeks in another field is worth half. */
            bool belongs = each->fields & field_bit(field);
            self->worth[i] = MAX(self->worth[i], belongs ? worth : worth / 2);
            is_wanted |= belongs;
        }
        covered += is_wanted;
    }
    return words > 0 ? (int)((gint64)TITLE_COVERED * covered / words) : 0;
}

/* Scores a query that is the title without its leading article, or without its subtitle. */
static int score_part_of_title(relevance_scorer *self, const marc_record *marc,
                               const marc_field *field)
{
    GPtrArray *titles = self->wanted->titles;
    const char *filed = marc_filing_title(marc, field);
    const char *main = filed ? arena_strndup(marc->arena, filed, strcspn(filed, ":=")) : NULL;
    if (is_listed(titles, refold(self, filed)))
        return WHOLE_TITLE;
    return is_listed(titles, refold(self, main)) ||
                   is_listed(titles, refold(self, marc_subfield_text(field, 'a')))
               ? MAIN_TITLE
               : 0;
}

static int score_title(relevance_scorer *self, const marc_record *marc, const marc_field *field)
{
    GPtrArray *titles = self->wanted->titles;
    const char *whole = refold(self, marc_text(marc, field, MARC_TITLE_CODES));
    bool has_phrase = titles->len > 0 && strstr(whole, titles->pdata[0]);
    int score = has_phrase * PHRASE_IN_TITLE + find_words(self, whole, FIELD_TITLE, WORDS_IN_TITLE);
    if (is_listed(titles, whole))
        return score + WHOLE_TITLE + 1;
    for (guint i = 0; i < titles->len; i++)
        if (strstr(whole, (char *)titles->pdata[i] + strspn(titles->pdata[i], " ")))
            return score + score_part_of_title(self, marc, field);
    return score;
}

static bool can_gain(const relevance_scorer *self, int worth)
{
    for (size_t i = 0; i < self->wanted->count; i++)
        if (self->worth[i] < worth)
            return true;
    return false;
}

static void score_heading(relevance_scorer *self, const marc_field *field)
{
    bool is_name = (marc_is(field, "1XX") || marc_is(field, "7XX")) && field->role[1] <= '2';
    bool is_title = marc_is(field, "24X") || marc_is(field, "130");
    int worth = is_name && field->role[0] == '1' ? WORDS_IN_MAIN_NAME : WORDS_IN_OTHER_HEADINGS;
    if ((!is_name && !is_title && !marc_is(field, "6XX")) || !can_gain(self, worth))
        return;
    g_string_truncate(self->folded, 0);
    for (const marc_subfield *part = field->subfields; part; part = part->next)
        if (g_ascii_islower(part->code))
            fold_append(self->folded, part->text);
    find_words(self, self->folded->str,
               is_name    ? FIELD_PERSON
               : is_title ? FIELD_TITLE
                          : FIELD_SUBJECT,
               worth);
}

/* A cancelled number, or that of another edition, is not the record's own. */
static bool has_identifier(relevance_scorer *self, const marc_record *marc)
{
    for (const marc_field *field = marc->fields; field && self->wanted->identifiers->len > 0;
         field = field->next) {
        const char *own = marc_identifier(marc, field).value;
        if (own && is_listed(self->wanted->identifiers, refold(self, own)))
            return true;
    }
    return false;
}

int relevance_of(record *record, const query_keywords *wanted)
{
    const marc_record *marc = record_marc(record);
    g_autoptr(GString) folded = g_string_sized_new(500);
    relevance_scorer self = {.wanted = wanted, .folded = folded};
    for (size_t i = 0; i < wanted->count; i++)
        self.is_initial[(guchar)*wanted->words[i].text] = true;
    /* An authority record's heading counts as its title. */
    bool is_authority = record_kind_of(record) == KIND_AUTHORITY;
    int by_title = 0;
    for (const marc_field *field = marc->fields; field && wanted->count > 0; field = field->next) {
        if (marc_is(field, is_authority ? "1XX" : "245")) {
            int score = score_title(&self, marc, field);
            by_title = MAX(by_title, score);
        } else {
            score_heading(&self, field);
        }
    }
    int by_words = 0;
    for (size_t i = 0; i < wanted->count; i++)
        by_words += self.worth[i];

    /* A chapter's record carries its book's ISBN, and must come after the book. */
    int by_identifier = !has_identifier(&self, marc)               ? 0
                        : strchr("ab", marc->leader[LEADER_LEVEL]) ? OWN_IDENTIFIER / 2
                                                                   : OWN_IDENTIFIER;
    return by_identifier + by_title + (wanted->count > 0 ? by_words / (int)wanted->count : 0);
}
