#include "records/match/title_notes.h"

#include "base/text/text.h"
#include "base/words/function_words.h"
#include "records/match/word_list.h"

#include <string.h>

#define KINDS_OF_CONTRIBUTION                                                                      \
    "abstract extended summary poster panel tutorial keynote invited demo demonstration"

#define CORRECTIONS " erratum errata corrigendum corrigenda addendum oprava berichtigung"
#define RETRACTIONS " retraction"
#define COMMENTS " comment comments commentary kommentar commentaire"
#define REPLIES " reply replies rejoinder erwiderung"
#define CLEAR_RESPONSES CORRECTIONS RETRACTIONS COMMENTS REPLIES
#define RESPONSES CLEAR_RESPONSES " correction response re"

/* These match the start of a note that points to another item, such as "[Erratum appears in" or
 * "[see comment", or that counts references, such as "[45 refs". */
#define LATER_ITEM                                                                                 \
    "(?:published )?(?:errat(?:um|a)|corrigendum|corrections?|retraction|retracted|comments?|"     \
    "expression of concern|update|addendum|summary for patients|original "                         \
    "report|reprint(?:ed)?|(?:corrected and )?republished)"                                        \
    "(?: appears?| published)? in\\b"
#define CROSS_REFERENCE                                                                            \
    "[[(] ?(?:" LATER_ITEM "|see comment|\\d+ refs|retracted article|(?:update|reprint) "          \
    "of|republished from|with (?:comment|repl))|"                                                  \
    "(?<=[.?] )" LATER_ITEM ":|\\.\\.\\. ?including comment"

/* The first letters of the words with which such a note in brackets can begin. */
static const short_word beginnings[] = {"pub", "err", "cor", "ret", "com", "exp", "upd",
                                        "add", "sum", "ori", "rep", "see", "wit"};

static void *compile_cross_reference(void *unused)
{
    (void)unused;
    return g_regex_new(CROSS_REFERENCE, G_REGEX_CASELESS | G_REGEX_OPTIMIZE, 0, NULL);
}

/* This quick test saves most titles with brackets from the regular expression. */
static bool may_begin_note(const char *text)
{
    text += *text == ' ';
    if (g_ascii_isdigit(*text))
        return text_after(text + strspn(text, DIGITS), " refs");
    short_word start = {0};
    for (size_t i = 0; i < sizeof start - 1 && text[i]; i++)
        start[i] = g_ascii_tolower(text[i]);
    return is_among_short_words(start, sizeof start, beginnings, G_N_ELEMENTS(beginnings));
}

static const char *find_possible_note(const char *text)
{
    if (strstr(text, " in:") || strstr(text, "..."))
        return text;
    while ((text = strpbrk(text, "[(")) && !may_begin_note(text + 1))
        text++;
    return text;
}

/* The note is taken to run to the end of the title, since a database may have cut off its closing
 * bracket. */
static void drop_cross_reference(char *title)
{
    static GOnce regex = G_ONCE_INIT;
    const char *from = find_possible_note(*title ? g_utf8_next_char(title) : title);
    if (!from)
        return;
    g_autoptr(GMatchInfo) match = NULL;
    int start;
    if (g_regex_match_full(g_once(&regex, compile_cross_reference, NULL), title, -1,
                           (int)(from - title), 0, &match, NULL) &&
        g_match_info_fetch_pos(match, 0, &start, NULL))
        title[start] = '\0';
}

/* Indexers add notes such as "(poster abstract)", each in their own words and at their own
 * place. */
static void blank_kind_of_contribution(char *title)
{
    for (char *open = title; (open = strchr(open, '(')); open++) {
        if (!g_ascii_isalpha(open[1]))
            continue;
        g_autofree char *first = g_strndup(open + 1, MIN(strcspn(open + 1, " ()"), 20));
        size_t length = strcspn(open + 1, "()") + 1;
        if (open[length] == ')' && text_is_one_of(first, KINDS_OF_CONTRIBUTION))
            memset(open, ' ', length + 1);
    }
}

void title_notes_drop(char *title)
{
    drop_cross_reference(title);
    blank_kind_of_contribution(title);
}

bool title_notes_responses_differ(const char *a, const char *b)
{
    static const char *const kinds[] = {CORRECTIONS " correction", RETRACTIONS, COMMENTS " re",
                                        REPLIES " response"};
    /* The words are counted, since the article's own title may have one too:
     * "Response to: The immune response" has two, and its article has one. */
    for (size_t i = 0; i < G_N_ELEMENTS(kinds); i++)
        if (word_list_count_shared(a, kinds[i], AS_SPELT) !=
            word_list_count_shared(b, kinds[i], AS_SPELT))
            return true;
    return false;
}

bool title_notes_is_clear_response(const char *words)
{
    return word_list_count_shared(words, CLEAR_RESPONSES, AS_SPELT) > 0 ||
           g_str_has_prefix(words, " response to ") || g_str_has_prefix(words, " correction to ");
}
