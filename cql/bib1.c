#include "cql/bib1.h"

#include "base/text/text.h"
#include "cql/index.h"

#include <yaz/matchstr.h>

#define NUMBERED "bib1-"

/* The names are those by which Zebra's and Koha's clients know the numbers. */
static const struct {
    int use;
    const char *name;
    const char *indexes; /* NULL if index.c has the number, or if it stays a number */
    const char *local;   /* see bib1_local_index() */
} uses[] = {
    {1, "Personal-name", NULL, NULL},
    {2, "Corporate-name", NULL, NULL},
    {3, "Conference-name", NULL, NULL},
    {5, "Title-series", NULL, NULL},
    {6, "Title-uniform", NULL, NULL},
    {9, "LC-card-number", NULL, NULL},
    {12, "Local-number", NULL, NULL},
    {13, "Dewey-classification", NULL, "classNumber"},
    {14, "UDC-classification", NULL, "classNumber"},
    {16, "LC-call-number", NULL, "callNumber"},
    {17, "NLM-call-number", NULL, "classNumber"},
    {20, "Local-classification", NULL, "classNumber"},
    {21, "Subject-heading", NULL, NULL},
    {30, "Date", "dc.date", NULL},
    {31, "Date-of-publication", NULL, NULL},
    {33, "Title-key", NULL, NULL},
    {47, "Subject-subdivision", NULL, "subdivision"},
    {53, "Number-local-call", NULL, "callNumber"},
    {54, "Code-language", NULL, NULL},
    {58, "Name-geographic", NULL, NULL},
    {63, "Note", NULL, NULL},
    {1000, "Author-title", "dc.creator dc.title", NULL},
    {1004, "Author-name-personal", "bath.personalName", NULL},
    {1005, "Author-name-corporate", "bath.corporateName", NULL},
    {1006, "Author-name-conference", "bath.conferenceName", NULL},
    {1007, "Identifier-standard", NULL, NULL},
    {1017, "Server-choice", "cql.serverChoice", NULL},
    {1031, "Material-type", NULL, NULL},
    {1033, "Host-item", NULL, NULL},
    {1034, "Content-type", NULL, NULL},
    {1035, "Anywhere", "cql.serverChoice", NULL},
    {1036, "Author-title-subject", "dc.creator dc.title dc.subject", NULL},
    {1211, "OCLC-number", NULL, "oclc"},
};

const char *bib1_indexes_of_use(arena *arena, int use)
{
    for (size_t i = 0; i < G_N_ELEMENTS(uses); i++)
        if (uses[i].use == use && uses[i].indexes)
            return uses[i].indexes;
    const cql_index *index = cql_index_for_use(use);
    return index ? index->name : arena_printf(arena, NUMBERED "%d", use);
}

int bib1_use_named(const char *name)
{
    for (size_t i = 0; i < G_N_ELEMENTS(uses); i++)
        if (yaz_matchstr(name, uses[i].name) == 0)
            return uses[i].use;
    return 0;
}

int bib1_use_of_index(const char *name)
{
    const char *digits = name ? text_after(name, NUMBERED) : NULL;
    size_t use = 0;
    return digits && text_to_count(digits, &use) && use <= G_MAXINT ? (int)use : 0;
}

const char *bib1_local_index(const char *name)
{
    int use = bib1_use_of_index(name);
    for (size_t i = 0; use && i < G_N_ELEMENTS(uses); i++)
        if (uses[i].use == use)
            return uses[i].local;
    return NULL;
}
