#include "gateway/ingest/file_charset.h"

#include "base/log.h"

static bool count_record(void *tally, record *given, const file_place *place, const char *fault)
{
    (void)place, (void)fault;
    g_autoptr(record) found = given;
    if (found)
        charset_tally_add(tally, found);
    return true;
}

static bool whole_file_confirms(const file_charset *self)
{
    charset_tally whole = {0};
    record_sink counter = self->how;
    counter.take = count_record;
    counter.context = &whole;
    g_autoptr(input_file) again = input_file_share(self->file);
    record_file_read(again, &counter, NULL);
    return charset_tally_confirms(&whole);
}

static void take_doubt(file_charset *self, const char *doubt, const file_place *place)
{
    if (self->verdict == FILE_CHARSET_UNDECIDED && !charset_tally_confirms(&self->so_far))
        self->verdict = whole_file_confirms(self) ? FILE_CHARSET_CONFIRMED : FILE_CHARSET_REFUSED;
    if (self->first_number == 0 || self->verdict == FILE_CHARSET_REFUSED) {
        self->first_number = place->number;
        g_strlcpy(self->first_doubt, doubt, sizeof self->first_doubt);
    }
}

bool file_charset_admits(file_charset *self, const record *record, const file_place *place)
{
    if (!record->assumed_charset)
        return true;
    const char *doubt = self->refused == 0 ? charset_tally_add(&self->so_far, record) : NULL;
    if (doubt)
        take_doubt(self, doubt, place);
    /* In a file of another charset, a record that looks like MARC-8 does so by chance. */
    self->refused += self->verdict == FILE_CHARSET_REFUSED;
    return self->refused == 0;
}

void file_charset_report(const file_charset *self, const char *path)
{
    if (self->refused > 0)
        log_line("%s: record %zu is skipped: %s; records skipped for their charset: %zu. Name it "
                 "with --charset, or with charset: in the config, " CHARSET_EXAMPLES,
                 path, self->first_number, self->first_doubt, self->refused);
    else if (self->first_number > 0)
        log_line("%s: check record %zu: %s; such records: %zu. They were read like the rest of the "
                 "file (--charset names another charset for all)",
                 path, self->first_number, self->first_doubt, (size_t)self->so_far.doubtful);
}
