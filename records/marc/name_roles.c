#include "records/marc/name_roles.h"

#include "base/text/regex.h"
#include "base/text/text.h"

#include <string.h>

/* A role is stated by a code of MARC 21 or UNIMARC, or in words, of which the beginning is given
 * here. The first row that has it counts. A role that no row has is an author's, such as
 * "composer", "performer", "issuing body" or "Verfasser". */
static const struct {
    unsigned role;
    const char *codes;
    const char *words;
} stated_roles[] = {
    {ROLE_NOT_CREATOR,
     "dst fds pbl prt pop mfr bsl bnd str tyg own fmo dnr dpt rps col asn sgn ins dte hnr ths dgs "
     "dgg dgc opn cph 020 110 160 280 295 310 320 390 555 610 650 727",
     "(film |radio |television )?distribut|publish|pub\\b|print(er|ing)|manufactur|booksell|bind|"
     "stereotyp|typograph|(former |current )?owner|donor|deposit|repositor|associated name|sign|"
     "inscrib|dedicatee|hono?u?ree|(thesis |degree )?(advis|supervis)|degree |opponent|copyright|"
     "éditeur commercial|imprimeur|diffuseur|directeur de thèse|verlag|verleger|drucker|vertrieb|"
     "betreuer|nakladatel|tiskař|vedoucí práce|školitel|oponent|出版|[发發]行|印刷|指[导導]"},
    {ROLE_LESSER,
     "ill ctb oth spn fnd pat his orm act cng flm edm pro fmp prn adi cst std prs aui aft wpr win "
     "wst wac wat wam cwt ann cov bkd egr rcp crp ivr 005 080 075 205 212 350 440 570 630 723",
     "ill?u|ill?\\b|contribut|other|sponsor|fund|patron|host inst|organi[sz]er|act(or|ress)|"
     "cinematograph|director of photo|art director|film editor|editor of moving|(\\w+ )?produc|"
     "\\w+ design|presenter|(writer|author) of|annotat|engrav|recipient|addressee|correspondent|"
     "interviewer|préfac|mitwirk|[绘繪]|插[图圖]"},
    {ROLE_EDITOR, "edt edc com 220 340 651",
     "edit|édit|éd\\b|eds?\\b|compil|comp\\b|hrsg|hg\\b|herausg|redak|sestav|主?[编編](?![著剧劇]"
     ")"},
    {ROLE_TRANSLATOR, "trl 730", "tra(ns)?\\b|tr\\b|transl|trad|übers|překl|[编編翻]?[译譯]"},
};

enum { ALL_ROWS = G_N_ELEMENTS(stated_roles), NOT_CREATOR_ROWS = 1 };

/* Only the first `rows` of the table are tried. */
static unsigned role_of_term(const char *term, size_t rows)
{
    static GRegex *words[ALL_ROWS];
    if (text_is_one_of(term, "author aut")) /* Most roles are this one. */
        return ROLE_AUTHOR;
    for (size_t i = 0; i < rows; i++)
        if (text_is_one_of(term, stated_roles[i].codes) ||
            g_regex_match(
                regex_once(&words[i], stated_roles[i].words, G_REGEX_CASELESS | G_REGEX_ANCHORED),
                term, 0, NULL))
            return stated_roles[i].role;
    return ROLE_AUTHOR;
}

static unsigned roles_in_text(const char *text, size_t rows)
{
    g_autofree char *list = g_strdup(text_is_web_address(text) ? strrchr(text, '/') + 1 : text);
    for (char *word = list; (word = strstr(word, " and "));)
        memset(word, ',', strlen(" and "));
    unsigned roles = 0;
    for (char *rest = list; rest;) {
        const char *term = g_strchomp(g_strchug(strsep(&rest, ",;&.[]")));
        term = text_skip_prefix(term, "joint ");
        roles |= *term && !text_is_one_of(term, "etc") ? role_of_term(term, rows) : 0;
    }
    return roles;
}

/* Codes are surer than words, which may be in any language. */
static unsigned roles_in_field(const marc_field *field, size_t rows)
{
    bool is_meeting = field->role[2] == '1';
    char code = marc_subfield_text(field, '4') ? '4' : is_meeting ? 'j' : 'e';
    unsigned roles = 0;
    for (const marc_subfield *part = field->subfields; part; part = part->next)
        roles |= part->code == code ? roles_in_text(part->text, rows) : 0;
    return roles;
}

unsigned name_roles_of(const marc_field *field)
{
    return roles_in_field(field, ALL_ROWS);
}

unsigned name_roles_in(const char *text)
{
    return roles_in_text(text, ALL_ROWS);
}

bool name_is_not_creator(const marc_field *field)
{
    return roles_in_field(field, NOT_CREATOR_ROWS) == ROLE_NOT_CREATOR;
}
