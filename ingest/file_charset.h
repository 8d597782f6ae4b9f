/* Keeps the records of a file out of a store if they would be read in the wrong charset. One record
 * says little about its charset, so in doubt the whole file decides. */
#pragma once

#include "records/charset_doubt.h"
#include "records/files/record_file.h"

/* A number of records that have been treated alike. */
typedef struct {
    size_t count;
    file_position first; /* The first of them that was doubted. Its number is 0 if none was. */
    char why[100];       /* The doubt about that record. */
} doubted_records;

typedef struct {
    /* The caller sets `file` and `how` as for reading the file, and the rest to zero. */
    const input_file *file;
    record_sink how;

    /* Each member of an archive is judged by itself. */
    const char *member;
    charset_counts so_far;
    GHashTable *wholes;   /* It has each member's counts, and is NULL until a doubt calls for it. */
    bool has_unconfirmed; /* An earlier member's records did not confirm its charset. */
    doubted_records refused;
    doubted_records loaded[CHARSET_RATINGS];
} file_charset;

/* Says whether the record may be stored. Call it for each record in turn. It may read the whole
 * file once more. */
bool file_charset_admits(file_charset *self, const record *record, const file_position *position);

/* Logs which records were refused or doubtful, and how to name their charset. Call it once, at the
 * end, since it also frees what was kept. */
void file_charset_report(file_charset *self, const char *path);
