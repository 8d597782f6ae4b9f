/* Reads the records of a WARC file that srugate has written, in little memory however large they
 * are. A fault in the file's bytes has the code ERROR_DAMAGED, and a failure to read it has not. */
#pragma once

#include "ingest/archive/warc_head.h"

typedef struct warc_record {
    arena *arena;
    warc_head fields;
    warc_head http; /* Only a response has it, and a revisit with a block. */
    /* The `url` is NULL unless the record is of a warc_kind. The `file` is not set. The
     * `md5` and `length` are set once the end has been read. */
    warc_capture capture;
    struct record_input *input;
} warc_record;

/* Reads the heads of the record at the offset. It has a descriptor of its own for the file. */
warc_record *warc_record_open(int file, gint64 offset, GError **error);
void warc_record_free(warc_record *record);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(warc_record, warc_record_free)

/* Reads the next part of the body. Returns its length, 0 at the end, or -1. The last part is given
 * only if the record's checksum and digests are right. */
gssize warc_record_read(warc_record *record, void *buffer, size_t size, GError **error);

/* Reads the rest, and so checks the record. */
bool warc_record_check(warc_record *record, GError **error);

typedef struct {
    gint64 start;
    gint64 end;
    /* Gets each sound record, after it has been checked. */
    bool (*on_record)(void *context, const warc_record *record, GError **error);
    /* Gets each stretch of damage, after which the scan goes on. If it is NULL, the scan ends at
     * the first. */
    bool (*on_damage)(void *context, gint64 start, gint64 end, const char *fault, GError **error);
    void *context;
} warc_scan;

bool warc_scan_file(int file, const warc_scan *scan, GError **error);
