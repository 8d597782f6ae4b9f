/* Things that a catalogue is known to have, because they stood in its records. Controls are made
 * with them. Each text is "" while none is known. */
#pragma once

#include "cql/index.h"
#include "records/record.h"

typedef struct {
    char word[64]; /* From a title. */
    int quality;   /* How well that suits the controls. */
    char language[4];
    char year[5];
    char type[24];
    char isbn[18]; /* As it is written there. */
} catalogue_sample;

/* Takes from the record what the sample lacks, and its word if that is better. */
void catalogue_sample_improve(catalogue_sample *sample, record *record);

/* Whether a sample can have a value for the index. */
bool catalogue_sample_suits(const cql_index *index);

/* Gives a code or number that a search in the index must find, or NULL. */
const char *catalogue_sample_value(const catalogue_sample *sample, const cql_index *index);

/* Gives the record's year, if a catalogue cannot have indexed another in its place; or else 0. */
int plain_year_of(record *record);
