/* Keeps the records of a file out of a store if they would be read in the wrong charset. */
#pragma once

#include "records/charset_doubt.h"
#include "records/record_file.h"

typedef struct {
    const input_file *file; /* the caller sets these two, as for reading the file */
    record_sink how;

    charset_tally so_far;
    enum { FILE_CHARSET_UNDECIDED, FILE_CHARSET_CONFIRMED, FILE_CHARSET_REFUSED } verdict;
    size_t refused;
    size_t first_number; /* of the first record that was in doubt, or refused if any is */
    char first_doubt[100];
} file_charset;

/* Takes each record in turn. It may read the whole file once more. */
bool file_charset_admits(file_charset *self, const record *record, const file_place *place);

/* Logs what was refused or doubtful, and the way out. */
void file_charset_report(const file_charset *self, const char *path);
