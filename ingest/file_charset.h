/* Keeps the records of a file out of a store if they would be read in the wrong charset. */
#pragma once

#include "records/charset_doubt.h"
#include "records/formats/record_file.h"

/* Records that have had one fate, and the first of them. */
typedef struct {
    size_t count;
    size_t number;
    char why[100];
} doubted_records;

typedef struct {
    const input_file *file; /* the caller sets these two, as for reading the file */
    record_sink how;

    charset_tally so_far;
    charset_tally whole; /* empty until it is needed */
    doubted_records refused;
    doubted_records loaded[CHARSET_VERDICTS];
} file_charset;

/* Takes each record in turn. It may read the whole file once more. */
bool file_charset_admits(file_charset *self, const record *record, const file_place *place);

/* Logs what was refused or doubtful, and the way out. */
void file_charset_report(const file_charset *self, const char *path);
