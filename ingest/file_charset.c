#include "ingest/file_charset.h"

#include "base/io/log.h"

static bool count_record(void *counts, record *given, const file_position *position,
                         const char *fault)
{
    (void)position, (void)fault;
    g_autoptr(record) found = given;
    if (found)
        charset_counts_add(counts, found);
    return true;
}

static void count_whole_file(file_charset *self)
{
    record_sink counter = self->how;
    counter.take = count_record;
    counter.context = &self->whole;
    g_autoptr(input_file) again = input_file_share(self->file);
    record_file_read(again, &counter, NULL);
}

static bool is_refused(const charset_counts *whole, charset_rating rating)
{
    /* In a file of another charset, a record that looks like MARC-8 does so by chance. */
    return charset_counts_refutes(whole) &&
           (rating != CHARSET_RIGHT || whole->of[CHARSET_WRONG] > whole->of[CHARSET_RIGHT]);
}

bool file_charset_admits(file_charset *self, const record *record, const file_position *position)
{
    charset_doubt doubt = charset_counts_add(&self->so_far, record);
    if (doubt.rating == CHARSET_NOT_ASSUMED)
        return true;
    if (self->whole.all == 0 &&
        (doubt.rating == CHARSET_WRONG || !charset_counts_confirms(&self->so_far)))
        count_whole_file(self);

    bool is_admitted = !is_refused(&self->whole, doubt.rating);
    doubted_records *alike = is_admitted ? &self->loaded[doubt.rating] : &self->refused;
    alike->count++;
    if (doubt.why && alike->first_number == 0) {
        alike->first_number = position->number;
        g_strlcpy(alike->why, doubt.why, sizeof alike->why);
    }
    return is_admitted;
}

void file_charset_report(const file_charset *self, const char *path)
{
    const doubted_records *refused = &self->refused;
    if (refused->count > 0)
        log_line("%s: record %zu is skipped: %s; records skipped for their charset: %zu. Name it "
                 "with --charset, or with charset: in the config, " CHARSET_EXAMPLES,
                 path, refused->first_number, refused->why, refused->count);

    bool believes_unsure = charset_counts_confirms(&self->so_far) && refused->count == 0;
    for (charset_rating rating = CHARSET_UNSURE; rating <= CHARSET_WRONG; rating++) {
        const doubted_records *loaded = &self->loaded[rating];
        if (loaded->count > 0 && !(rating == CHARSET_UNSURE && believes_unsure))
            log_line("%s: check record %zu: %s; such records: %zu. They were read like the rest "
                     "of the file (--charset names another charset for all)",
                     path, loaded->first_number, loaded->why, loaded->count);
    }
}
