#include "gateway/search/record_key.h"

#include <gnutls/crypto.h>
#include <string.h>

enum { SHA256_SIZE = 32, KEYS_IN_BLOCK = 32, BLOCK_OVERHEAD = 48, INDEX_OVERHEAD = 24 };

static guint64 hash_title(record *record)
{
    if (record->is_dc)
        return record->dc->values[DC_TITLE] ? g_str_hash(dc_first(record->dc, DC_TITLE)) : 0;
    guint64 hash = 0;
    for (const marc_field *field = record->marc->fields; field; field = field->next) {
        if (!marc_is(field, "245") && !marc_is(field, "250") && !marc_is(field, "26X"))
            continue;
        for (const marc_subfield *part = field->subfields; part; part = part->next)
            hash = hash * G_MAXUINT32 + g_str_hash(part->text);
    }
    return hash;
}

record_key record_key_of(record *record)
{
    const char *id = record_id(record);
    gsize length = id ? strlen(id) : 0;
    const void *bytes = id ? id : g_bytes_get_data(record->original.bytes, &length);
    guint8 digest[SHA256_SIZE];
    gnutls_hash_fast(GNUTLS_DIG_SHA256, bytes, length, digest);

    /* An id that the source gives beside the record, such as a table's key, is unique. */
    record_key key = {.title = record->original.id ? 0 : hash_title(record)};
    memcpy(key.id, digest, sizeof key.id);
    return key;
}

guint record_key_hash(const void *key)
{
    guint start;
    memcpy(&start, ((const record_key *)key)->id, sizeof start);
    return start ^ g_int64_hash(&((const record_key *)key)->title);
}

static bool has_same_id(const record_key *a, const record_key *b)
{
    return memcmp(a->id, b->id, sizeof a->id) == 0;
}

gboolean record_key_equal(const void *a, const void *b)
{
    return has_same_id(a, b) && ((const record_key *)a)->title == ((const record_key *)b)->title;
}

bool record_key_matches(const record_key *known, const record_key *previous,
                        const record_key *found)
{
    return has_same_id(known, found) &&
           (known->title == found->title || !previous || !has_same_id(known, previous));
}

typedef struct {
    guint32 present; /* a bit for each */
    record_key keys[KEYS_IN_BLOCK];
} key_block;

struct key_table {
    GHashTable *blocks; /* by their numbers */
    GHashTable *index;  /* of all the keys; NULL until it is needed */
};

key_table *key_table_new(void)
{
    key_table *self = g_new(key_table, 1);
    *self = (key_table){.blocks = g_hash_table_new_full(NULL, NULL, NULL, g_free)};
    return self;
}

void key_table_free(key_table *table)
{
    g_clear_pointer(&table->index, g_hash_table_unref);
    g_hash_table_unref(table->blocks);
    g_free(table);
}

size_t key_table_memory(const key_table *table)
{
    return g_hash_table_size(table->blocks) * (sizeof(key_block) + BLOCK_OVERHEAD) +
           (table->index ? (size_t)g_hash_table_size(table->index) * INDEX_OVERHEAD : 0);
}

static key_block *block_of(const key_table *self, size_t position)
{
    return g_hash_table_lookup(self->blocks, GSIZE_TO_POINTER(position / KEYS_IN_BLOCK));
}

void key_table_put(key_table *table, size_t position, const record_key *key)
{
    key_block *block = block_of(table, position);
    if (!block) {
        block = g_new0(key_block, 1);
        g_hash_table_insert(table->blocks, GSIZE_TO_POINTER(position / KEYS_IN_BLOCK), block);
    }
    block->present |= 1U << position % KEYS_IN_BLOCK;
    block->keys[position % KEYS_IN_BLOCK] = *key;
    if (table->index)
        g_hash_table_add(table->index, &block->keys[position % KEYS_IN_BLOCK]);
}

const record_key *key_table_at(const key_table *table, size_t position)
{
    const key_block *block = block_of(table, position);
    size_t i = position % KEYS_IN_BLOCK;
    return block && block->present & 1U << i ? &block->keys[i] : NULL;
}

static void index_block(void *number, void *data, void *index)
{
    (void)number;
    key_block *block = data;
    for (size_t i = 0; i < KEYS_IN_BLOCK; i++)
        if (block->present & 1U << i)
            g_hash_table_add(index, &block->keys[i]);
}

bool key_table_has(key_table *table, const record_key *key)
{
    if (!table->index) {
        table->index = g_hash_table_new(record_key_hash, record_key_equal);
        g_hash_table_foreach(table->blocks, index_block, table->index);
    }
    return g_hash_table_contains(table->index, key);
}
