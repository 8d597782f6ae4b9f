#include "store/key_filter.h"

#include "base/text/text.h"

/* With a million records, one key in 200 that is absent seems to be there. With five million it is
 * one in four, and a load is only slower for that. */
enum { INDEX_BITS = 20, BITS_FOR_KEY = 4 };

/* One record's look-ups take as long as reading the keys of about this many. */
enum { KEYS_FOR_LOOKUP = 50 };

/* Small loads are not worth the memory. */
enum { FEWEST_RECORDS = 20 };

gint64 key_of_id(const char *id)
{
    return (gint64)text_hash(id);
}

/* A name is usually the same text as the id. */
gint64 key_of_item_name(const char *name)
{
    return ~key_of_id(name);
}

gint64 key_of_written_id(const char *id)
{
    return key_of_id(id) ^ G_MININT64;
}

/* Gives the key's bits, which are all in one word, so that they cost one read from memory. */
static guint64 bits_of(gint64 key, size_t *word)
{
    enum { BIT_NUMBER = 6 };
    guint64 hash = ((guint64)key ^ (guint64)key >> 32) * 0x9E3779B97F4A7C15U;
    *word = hash >> (64 - INDEX_BITS);
    guint64 bits = 0;
    for (int i = 1; i <= BITS_FOR_KEY; i++)
        bits |= (guint64)1 << (hash >> (64 - INDEX_BITS - i * BIT_NUMBER)) % 64;
    return bits;
}

void key_filter_add(key_filter *filter, gint64 key)
{
    size_t word;
    guint64 bits = bits_of(key, &word);
    if (filter->bits)
        filter->bits[word] |= bits;
}

bool key_filter_may_have(const key_filter *filter, gint64 key)
{
    size_t word;
    guint64 bits = bits_of(key, &word);
    return !filter->bits || (filter->bits[word] & bits) == bits;
}

static bool read_keys(key_filter *filter, db *db, GError **error)
{
    filter->bits = g_new0(guint64, 1 << INDEX_BITS);
    /* This sends the rows that were written before there was a filter to note them in. */
    if (!db_run(db, "SELECT 1", error))
        return false;
    for (db_start(db, "SELECT digest, own_id FROM records", NULL, 0); db_next(db);) {
        key_filter_add(filter, db_number(db, 0));
        key_filter_add(filter, key_of_id(db_text(db, 1)));
    }
    if (!db_finish(db, error))
        return false;
    for (db_start(db, "SELECT name FROM items", NULL, 0); db_next(db);)
        key_filter_add(filter, key_of_item_name(db_text(db, 0)));
    return db_finish(db, error);
}

bool key_filter_expect_record(key_filter *filter, db *db, gint64 stored, GError **error)
{
    return filter->bits || ++filter->records < MAX(FEWEST_RECORDS, stored / KEYS_FOR_LOOKUP) ||
           read_keys(filter, db, error);
}

void key_filter_clear(key_filter *filter)
{
    g_free(filter->bits);
    *filter = (key_filter){0};
}
