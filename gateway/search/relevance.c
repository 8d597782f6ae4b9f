#include "gateway/search/relevance.h"

#include "base/text/fold.h"
#include "records/filing.h"
#include "records/marc/marc_text.h"

#include <string.h>

/* What each is worth. The last five are shared out over the words of the query, or of the title. */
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
    const keywords *wanted;
    int worth[MAX_KEYWORDS]; /* of the best place in which each word has been found */
    bool is_initial[256];    /* of a wanted word */
    GString *folded;
} scorer;

static const char *refold(scorer *s, const char *text)
{
    fold_append(g_string_truncate(s->folded, 0), text ? text : "");
    return s->folded->str;
}

static bool is_listed(GPtrArray *list, const char *folded)
{
    return g_ptr_array_find_with_equal_func(list, folded, g_str_equal, NULL);
}

/* Returns the share of the text's words that the query has, out of TITLE_COVERED. */
static int find_words(scorer *s, const char *folded, cql_field field, int worth)
{
    int words = 0;
    int covered = 0;
    FOR_EACH_TOKEN (word, folded) {
        words++;
        if (!s->is_initial[(guchar)*word])
            continue;
        bool is_wanted = false;
        for (size_t i = 0; i < s->wanted->count; i++) {
            const keyword *each = &s->wanted->words[i];
            if (*word != *each->text || !g_str_has_prefix(word, each->text) ||
                (!each->is_prefix && strlen(each->text) != fold_token_length(word)))
                continue;
            /* A word that was looked for elsewhere still counts for something here. */
            bool belongs = each->fields & 1U << field;
            s->worth[i] = MAX(s->worth[i], belongs ? worth : worth / 2);
            is_wanted |= belongs;
        }
        covered += is_wanted;
    }
    return words > 0 ? (int)((gint64)TITLE_COVERED * covered / words) : 0;
}

/* For a query that is the title without its article, or without its subtitle. */
static int score_part_of_title(scorer *s, const marc_record *marc, const marc_field *field)
{
    GPtrArray *titles = s->wanted->titles;
    const char *filed = marc_filing_title(marc, field);
    const char *main = filed ? arena_strndup(marc->arena, filed, strcspn(filed, ":=")) : NULL;
    if (is_listed(titles, refold(s, filed)))
        return WHOLE_TITLE;
    return is_listed(titles, refold(s, main)) ||
                   is_listed(titles, refold(s, marc_subfield_text(field, 'a')))
               ? MAIN_TITLE
               : 0;
}

static int score_title(scorer *s, const marc_record *marc, const marc_field *field)
{
    GPtrArray *titles = s->wanted->titles;
    const char *whole = refold(s, marc_text(marc, field, MARC_TITLE_CODES));
    bool has_phrase = titles->len > 0 && strstr(whole, titles->pdata[0]);
    int score = has_phrase * PHRASE_IN_TITLE + find_words(s, whole, FIELD_TITLE, WORDS_IN_TITLE);
    if (is_listed(titles, whole))
        return score + WHOLE_TITLE + 1;
    for (guint i = 0; i < titles->len; i++)
        if (strstr(whole, (char *)titles->pdata[i] + strspn(titles->pdata[i], " ")))
            return score + score_part_of_title(s, marc, field);
    return score;
}

static bool can_gain(const scorer *s, int worth)
{
    for (size_t i = 0; i < s->wanted->count; i++)
        if (s->worth[i] < worth)
            return true;
    return false;
}

static void score_heading(scorer *s, const marc_field *field)
{
    bool is_name = (marc_is(field, "1XX") || marc_is(field, "7XX")) && field->role[1] <= '2';
    bool is_title = marc_is(field, "24X") || marc_is(field, "130");
    int worth = is_name && field->role[0] == '1' ? WORDS_IN_MAIN_NAME : WORDS_IN_OTHER_HEADINGS;
    if ((!is_name && !is_title && !marc_is(field, "6XX")) || !can_gain(s, worth))
        return;
    g_string_truncate(s->folded, 0);
    for (const marc_subfield *part = field->subfields; part; part = part->next)
        if (g_ascii_islower(part->code))
            fold_append(s->folded, part->text);
    find_words(s, s->folded->str,
               is_name    ? FIELD_PERSON
               : is_title ? FIELD_TITLE
                          : FIELD_SUBJECT,
               worth);
}

/* A cancelled number, or that of another edition, is not the record's own. */
static bool has_identifier(scorer *s, const marc_record *marc)
{
    for (const marc_field *field = marc->fields; field && s->wanted->identifiers->len > 0;
         field = field->next) {
        const char *own = marc_identifier(marc, field).value;
        if (own && is_listed(s->wanted->identifiers, refold(s, own)))
            return true;
    }
    return false;
}

int relevance_of(record *record, const keywords *wanted)
{
    const marc_record *marc = record_marc(record);
    g_autoptr(GString) folded = g_string_sized_new(500);
    scorer s = {.wanted = wanted, .folded = folded};
    for (size_t i = 0; i < wanted->count; i++)
        s.is_initial[(guchar)*wanted->words[i].text] = true;
    int by_title = 0;
    for (const marc_field *field = marc->fields; field && wanted->count > 0; field = field->next) {
        if (marc_is(field, "245")) {
            int score = score_title(&s, marc, field);
            by_title = MAX(by_title, score);
        } else {
            score_heading(&s, field);
        }
    }
    int by_words = 0;
    for (size_t i = 0; i < wanted->count; i++)
        by_words += s.worth[i];

    /* A chapter has its book's ISBN, and comes after it. */
    int by_identifier = !has_identifier(&s, marc)                  ? 0
                        : strchr("ab", marc->leader[LEADER_LEVEL]) ? OWN_IDENTIFIER / 2
                                                                   : OWN_IDENTIFIER;
    return by_identifier + by_title + (wanted->count > 0 ? by_words / (int)wanted->count : 0);
}
