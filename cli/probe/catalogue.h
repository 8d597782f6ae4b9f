/* The steps of a catalogue's probe. Each step may change the settings that later ones search with,
 * and adds what it has found to the proposed config. */
#pragma once

#include "backends/sru/settings.h"
#include "backends/z3950/settings.h"
#include "cli/probe/explain.h"
#include "cli/probe/proposal.h"

typedef struct {
    probe_session session;
    /* One of these points to the session's settings, and the other is NULL. */
    z3950_settings *z3950;
    sru_settings *sru;
    explain_names explained;
    GString *proposal;
    const char *word;       /* The word that the user gave; or NULL. */
    const char *word_index; /* An index in which the catalogue finds the words of titles. */
    const char *query;      /* Of the queries that were tried, the one with the most hits. */
    size_t hits;
    GPtrArray *sample; /* Records that the catalogue has given for that query. */
} catalogue_probe;

/* Finds `word_index` and `query`. It fails if no search finds anything. */
bool probe_search(catalogue_probe *probe, GError **error);

/* Finds how to ask for records, and takes the sample. It fails if no record can be read. */
bool probe_records(catalogue_probe *probe, GError **error);

void probe_charsets(catalogue_probe *probe);
void probe_indexes(catalogue_probe *probe);
void probe_truncation(catalogue_probe *probe);
void probe_sorting(catalogue_probe *probe);
void probe_scan(catalogue_probe *probe);

/* Gives the longest word of that element in the sample; or NULL. `is_ascii` chooses between words
 * that have only ASCII letters and words that have others. */
const char *sample_word(catalogue_probe *probe, dc_element element, bool is_ascii);
