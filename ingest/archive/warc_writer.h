/* Adds HTTP exchanges to an archive, which is a folder of WARC files (docs/archive.md). Several
 * writers may share a folder. A writer is used by one thread at a time, and its calls block. */
#pragma once

#include <glib.h>
#include <stdbool.h>

typedef struct warc_writer warc_writer;

typedef struct {
    const char *site; /* These three describe the crawl in each file, and may be NULL. */
    const char *user_agent;
    const char *admin;
    size_t file_size; /* A file is closed once it is this large. 0 stands for 1 GB. */
} warc_writer_options;

typedef struct {
    const char *url;
    gint64 date;            /* when the request was sent, as a timestamp; 0 stands for now */
    const char *ip_address; /* the server's; may be NULL */
    /* The request line and headers as sent. Passwords and cookies are left out of the archive. */
    const char *request;
    /* The status line and headers as received. Of several heads, the last one counts. */
    const char *head;
    /* The body as libcurl gives it, without chunks and without its Content-Encoding. The head that
     * is kept is made to match it. */
    const void *body;
    size_t length;
    bool is_truncated; /* The body was too long, and this is its beginning. */
} warc_exchange;

/* Makes the folder if there is none, and finishes the files that a killed writer has left. */
warc_writer *warc_writer_open(const char *folder, const warc_writer_options *options,
                              GError **error);

/* The conditions of a request. Either may be NULL. */
typedef struct {
    const char *etag;
    const char *modified;
} warc_version;

/* Sets `has` to whether a 304 for that version could be kept: it is the address's last capture with
 * the status 200, and its body is still there. If not, ask for the address without conditions. */
bool warc_writer_has_copy(warc_writer *writer, const char *url, warc_version version, bool *has,
                          GError **error);

/* Content that the archive already has becomes a revisit record, and so does a 304. A 304 fails
 * with ERROR_GONE unless the archive has the very version that the request names. The caller then
 * asks again without conditions. */
bool warc_writer_add(warc_writer *writer, const warc_exchange *exchange, GError **error);

/* Notes that the page has said "noarchive" at that date. Readers then get none of its copies, by
 * http or by https, until a new one is added. It writes nothing if they get none anyway. */
bool warc_writer_add_noarchive(warc_writer *writer, const char *url, gint64 date, GError **error);

/* Once this has succeeded, what was added is on the disk and readers find it. */
bool warc_writer_flush(warc_writer *writer, GError **error);

/* Flushes, and closes the current file with its CDXJ index. */
bool warc_writer_finish(warc_writer *writer, GError **error);

/* A file that has not been finished is left to the next writer. */
void warc_writer_free(warc_writer *writer);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(warc_writer, warc_writer_free)
