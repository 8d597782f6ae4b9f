/* How the records of a file are read, and where they go. */
#pragma once

#include "records/record.h"

typedef struct {
    /* Records are counted from 1, including the damaged ones, and anew in each member of an
     * archive. Damage that is outside any record has the number 0. */
    size_t number;
    size_t offset;
    size_t line;        /* It is 0 unless the file is XML or text. */
    const char *member; /* The interned name of a member of an archive, or NULL. */
    size_t progress;    /* How far the reading has come, from 0 to the size of the whole file. */
} file_position;

typedef struct {
    const char *charset;       /* An interned name, or NULL. XML declares its own charset. */
    marc_syntax syntax;        /* The syntax of ISO 2709 records. */
    const char *id_field;      /* What the user gave to --id, such as "999c"; or NULL. */
    bool id_field_is_optional; /* It was given to an earlier load, so a table may lack it. */
    bool *has_id_column; /* Unless it is NULL, it is set if a table has a column of that name. */
    size_t max_record;   /* A record with more bytes than this is refused. */
    /* An archive that unpacks to more bytes than this is refused. 0 means DEFAULT_UNPACKED. */
    size_t max_unpacked;
    /* With this set, whatever may be a sign of lost records is a fault: a long gap in ISO 2709, a
     * text file without records in an archive, or a last line without a line end in a MarcEdit or
     * Aleph file. */
    bool must_be_whole;
    /* Unless it is NULL, a file_note is added to it for each thing that the user should know, but
     * that costs no record. Make it with file_notes_new(). */
    GArray *notes;
    /* Is called for each record, and must free it. For a record that cannot be read, it gets NULL
     * and the reason. It returns false to stop the reading. */
    bool (*take)(void *context, record *record, const file_position *position, const char *fault);
    /* If it is not NULL, it is offered each record before that is parsed, unless the file is XML.
     * It returns true if it has dealt with the record, which is then neither parsed nor given to
     * `take`. */
    bool (*take_unread)(void *context, const record_original *original,
                        const file_position *position);
    void *context;
} record_sink;

/* A million records in indented MARCXML take about 7 GB. */
#define DEFAULT_UNPACKED ((size_t)MIN(G_GUINT64_CONSTANT(16) << 30, G_MAXSIZE))

#define RECORD_TOO_LONG "it is longer than %zu bytes (limits: record-size)"
#define RECORD_CUT_SHORT "the file is cut short"

/* Returns a text for the caller to free, such as "dump.zip: books.mrk:12: record 3" or
 * "books.mrc: record 3, at byte 2040". Outside a record, it is such as "books.xml:12". */
char *file_position_describe(const file_position *position, const char *path);

typedef struct {
    file_position position;
    char *text;
} file_note;

GArray *file_notes_new(void);

/* The rest is for the readers of files. Those that return a bool return false to stop them. */

/* Gives the sink a record in ISO 2709, or the reason why it cannot be read. */
bool record_sink_offer(const record_sink *sink, const file_position *position,
                       const record_original *original);

G_GNUC_PRINTF(3, 4)
bool record_sink_fault(const record_sink *sink, const file_position *position, const char *format,
                       ...);

G_GNUC_PRINTF(3, 4)
void record_sink_note(const record_sink *sink, const file_position *position, const char *format,
                      ...);
