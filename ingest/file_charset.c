#include "ingest/file_charset.h"

#include "base/io/log.h"

static bool count_record(void *wholes, record *given, const file_position *position,
                         const char *fault)
{
    (void)fault;
    g_autoptr(record) found = given;
    if (!g_hash_table_contains(wholes, position->member))
        g_hash_table_insert(wholes, (char *)position->member, g_new0(charset_counts, 1));
    if (found)
        charset_counts_add(g_hash_table_lookup(wholes, position->member), found);
    return true;
}

static void count_whole_file(file_charset *self)
{
    record_sink counter = self->how;
    counter.notes = NULL;
    counter.has_id_column = NULL;
    counter.take = count_record;
    counter.context = self->wholes = g_hash_table_new_full(NULL, NULL, NULL, g_free);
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
    if (position->member != self->member) {
        self->has_unconfirmed |= !charset_counts_confirms(&self->so_far);
        self->member = position->member;
        self->so_far = (charset_counts){0};
    }
    charset_doubt doubt = charset_counts_add(&self->so_far, record);
    if (doubt.rating == CHARSET_NOT_ASSUMED)
        return true;
    if (!self->wholes && (doubt.rating == CHARSET_WRONG || !charset_counts_confirms(&self->so_far)))
        count_whole_file(self);

    const charset_counts *whole =
        self->wholes ? g_hash_table_lookup(self->wholes, self->member) : NULL;
    /* If the second reading has failed, the records so far must decide. */
    bool is_admitted = !is_refused(whole ? whole : &self->so_far, doubt.rating);
    doubted_records *alike = is_admitted ? &self->loaded[doubt.rating] : &self->refused;
    alike->count++;
    if (doubt.why && alike->first.number == 0) {
        alike->first = *position;
        g_strlcpy(alike->why, doubt.why, sizeof alike->why);
    }
    return is_admitted;
}

static char *name_file(const doubted_records *records, const char *path)
{
    return file_position_describe(&(file_position){.member = records->first.member}, path);
}

void file_charset_report(file_charset *self, const char *path)
{
    g_clear_pointer(&self->wholes, g_hash_table_unref);
    const doubted_records *refused = &self->refused;
    g_autofree char *refused_in = name_file(refused, path);
    if (refused->count > 0)
        log_line("%s: record %zu is skipped: %s; records skipped for their charset: %zu. Name it "
                 "with --charset, or with charset: in the config, " CHARSET_EXAMPLES,
                 refused_in, refused->first.number, refused->why, refused->count);

    bool believes_unsure =
        charset_counts_confirms(&self->so_far) && !self->has_unconfirmed && refused->count == 0;
    for (charset_rating rating = CHARSET_UNSURE; rating <= CHARSET_WRONG; rating++) {
        const doubted_records *loaded = &self->loaded[rating];
        g_autofree char *loaded_in = name_file(loaded, path);
        if (loaded->count > 0 && !(rating == CHARSET_UNSURE && believes_unsure))
            log_line("%s: check record %zu: %s; such records: %zu. They were read like the rest "
                     "of the file (--charset names another charset for all)",
                     loaded_in, loaded->first.number, loaded->why, loaded->count);
    }
}
