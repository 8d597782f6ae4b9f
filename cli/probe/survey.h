/* A catalogue's probe, step by step. Each step may change the settings that later ones are tried
 * with, and adds what it has found to the entry. */
#pragma once

#include "backends/sru/settings.h"
#include "backends/z3950/settings.h"
#include "cli/probe/entry.h"
#include "cli/probe/explain.h"

typedef struct {
    trials trials;
    /* One of these is the same as the session's settings, and the other is NULL. */
    z3950_settings *z3950;
    sru_settings *sru;
    explanation explained;
    GString *entry;
    const char *word;       /* the user's, or NULL */
    const char *word_index; /* one in which it finds the words of titles */
    const char *query;      /* one that it takes, with as many hits as could be found */
    size_t hits;
    GPtrArray *sample; /* records that it has given */
} survey;

/* These two may find that the source cannot be used. */
bool survey_search(survey *survey, GError **error);
bool survey_records(survey *survey, GError **error);

void survey_charsets(survey *survey);
void survey_indexes(survey *survey);
void survey_truncation(survey *survey);
void survey_sorting(survey *survey);
void survey_scan(survey *survey);

/* The longest word of that element in the sample that is all ASCII letters, or that has other
 * letters; NULL if there is none. */
const char *survey_word(survey *survey, dc_element element, bool is_ascii);
