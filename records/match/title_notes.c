#include "records/match/title_notes.h"

#include "base/fold.h"
#include "base/text.h"
#include "records/match/numerals.h"
#include "records/match/wording.h"

#define KINDS_OF_CONTRIBUTION                                                                      \
    "abstract extended summary poster panel tutorial keynote invited demo demonstration"

#define CORRECTIONS " erratum errata corrigendum corrigenda addendum oprava berichtigung"
#define RETRACTIONS " retraction"
#define COMMENTS " comment comments commentary kommentar commentaire"
#define REPLIES " reply replies rejoinder erwiderung"
#define CLEAR_RESPONSES CORRECTIONS RETRACTIONS COMMENTS REPLIES
#define RESPONSES CLEAR_RESPONSES " correction response re"

/* Where a note begins that points to a later erratum, comment or reprint, or counts references. */
#define LATER_ITEM                                                                                 \
    "(?:published )?(?:errat(?:um|a)|corrigendum|corrections?|retraction|retracted|comments?|"     \
    "expression of concern|update|addendum|reprint(?:ed)?|(?:corrected and )?republished)"         \
    "(?: appears?| published)? in\\b"
#define POINTER                                                                                    \
    "[[(] ?(?:" LATER_ITEM "|see comment|\\d+ refs|retracted article|with (?:comment|repl))|"      \
    "(?<=[.?] )" LATER_ITEM ":|\\.\\.\\. ?including comment"

enum { LONGEST_LABEL = 4 };

static void *compile_pointer(void *unused)
{
    (void)unused;
    return g_regex_new(POINTER, G_REGEX_CASELESS | G_REGEX_OPTIMIZE, 0, NULL);
}

/* Such a note runs to the end, even where the database has cut off its closing bracket. */
static void drop_pointer(char *title)
{
    static GOnce regex = G_ONCE_INIT;
    if (!strpbrk(title, "[(") && !strstr(title, " in:") && !strstr(title, "..."))
        return;
    g_autoptr(GMatchInfo) match = NULL;
    int start;
    if (g_regex_match_full(g_once(&regex, compile_pointer, NULL), title, -1,
                           (int)(g_utf8_next_char(title) - title), 0, &match, NULL) &&
        g_match_info_fetch_pos(match, 0, &start, NULL))
        title[start] = '\0';
}

/* As "[Vol. II]", "[Author's reply]" or "[Retraction of …]". */
static bool tells_items_apart(const char *note)
{
    g_autofree char *folded = fold(note);
    if (wording_count(folded) > LONGEST_LABEL)
        return wording_has(RESPONSES, folded + 1, AS_SPELT);
    g_autoptr(GString) marks = g_string_new(NULL);
    FOR_EACH_TOKEN (word, folded)
        numerals_append_marks(marks, word);
    return marks->len > 0 || wording_shared(folded, RESPONSES, AS_SPELT) > 0;
}

/* The bracket that opens the note with which the first `length` bytes end; or NULL. */
static char *find_last_note(char *title, size_t length)
{
    while (length > 0 && strchr(" .", title[length - 1]))
        length--;
    if (length == 0 || title[length - 1] != ']')
        return NULL;
    for (long depth = 0; length-- > 0;) {
        depth += (title[length] == ']') - (title[length] == '[');
        if (depth == 0)
            return title + length;
    }
    return NULL;
}

static void drop_last_notes(char *title)
{
    char *open = find_last_note(title, strlen(title));
    for (; open && open > title && !tells_items_apart(open);
         open = find_last_note(title, open - title))
        *open = '\0';
}

/* Indexers add such as "(poster abstract)", each in their own words and place. */
static void blank_kind_of_contribution(char *title)
{
    for (char *open = title; (open = strchr(open, '(')); open++) {
        g_autofree char *first = g_strndup(open + 1, MIN(strcspn(open + 1, " ()"), 20));
        size_t length = strcspn(open + 1, "()") + 1;
        if (open[length] == ')' && text_is_one_of(first, KINDS_OF_CONTRIBUTION))
            memset(open, ' ', length + 1);
    }
}

void title_notes_drop(char *title)
{
    drop_pointer(title);
    drop_last_notes(title);
    blank_kind_of_contribution(title);
}

bool title_notes_is_translation(const char *title)
{
    return *title == '[' && find_last_note((char *)title, strlen(title)) == title;
}

bool title_notes_responses_differ(const char *a, const char *b)
{
    static const char *const kinds[] = {CORRECTIONS " correction", RETRACTIONS, COMMENTS " re",
                                        REPLIES " response"};
    /* They are counted, since the title that is responded to may have such a word too. */
    for (size_t i = 0; i < G_N_ELEMENTS(kinds); i++)
        if (wording_shared(a, kinds[i], AS_SPELT) != wording_shared(b, kinds[i], AS_SPELT))
            return true;
    return false;
}

bool title_notes_is_clear_response(const char *words)
{
    return wording_shared(words, CLEAR_RESPONSES, AS_SPELT) > 0 ||
           g_str_has_prefix(words, " response to ") || g_str_has_prefix(words, " correction to ");
}
