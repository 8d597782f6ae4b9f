#include "gateway/search/fetching/record_key.h"

#include "base/append.h"
#include "base/simd.h"

#include <gnutls/crypto.h>
#include <string.h>

enum { SHA256_SIZE = 32, KEYS_IN_BLOCK = 32, BLOCK_OVERHEAD = 48, INDEX_OVERHEAD = 32 };

/* A record's holdings change whenever a copy is lent, and are no part of its description. */
static bool is_description(const record *record, const holding_rule *map, const marc_field *field)
{
    return !holding_map_has(NULL, record->syntax, field) &&
           !(map && holding_map_has(map, record->syntax, field));
}

static void digest(guint8 id[RECORD_ID_SIZE], const void *bytes, size_t length)
{
    if (length <= RECORD_ID_SIZE) {
        memcpy(id, bytes, length);
        return;
    }
    guint8 whole[SHA256_SIZE];
    gnutls_hash_fast(GNUTLS_DIG_SHA256, bytes, length, whole);
    memcpy(id, whole, RECORD_ID_SIZE);
}

static inline guint64 hash_block(guint64 hash, simd_block block)
{
    const guint64 multiplier = 0x9e3779b97f4a7c15;
    guint64 first = (hash ^ ((simd_halves)block)[0]) * multiplier;
    return (first << 29 | first >> 35) + ((simd_halves)block)[1];
}

/* It only has to tell apart the few records that share an id, and reads every byte of every record.
 * So it does less for each byte than quick_digest(). */
static inline guint64 quick_hash(guint64 hash, const char *bytes, size_t length)
{
    for (; length >= SIMD_SIZE; length -= SIMD_SIZE, bytes += SIMD_SIZE)
        hash = hash_block(hash, simd_load(bytes, SIMD_SIZE));
    return hash_block(hash_block(hash, simd_load(bytes, length)), (simd_block){1});
}

/* Hashes the bytes between the copies, and so needs no other field to have been read. Returns false
 * if it is not known where those bytes are. */
static bool hash_original(const record *record, const holding_rule *map, guint64 *hash)
{
    const marc_record *marc = record_own_marc(record);
    const char *start = marc->original_fields;
    for (const marc_field *field = marc->fields; field && start; field = field->next) {
        if (is_description(record, map, field))
            continue;
        if (!field->original)
            return false;
        if (field->original > start)
            *hash = quick_hash(*hash, start, field->original - start);
        start = field->original + field->original_length;
    }
    if (start && start < marc->original_end)
        *hash = quick_hash(*hash, start, marc->original_end - start);
    return start;
}

static guint64 hash_description(record *record, const holding_rule *map)
{
    guint64 hash = 0;
    if (hash_original(record, map, &hash))
        return hash;
    hash = 0;
    record_read_rest(record);
    for (const marc_field *field = record_own_marc(record)->fields; field; field = field->next) {
        if (!is_description(record, map, field))
            continue;
        hash += simd_load_number(field->tag, sizeof field->tag);
        for (const marc_subfield *part = field->subfields; part; part = part->next)
            hash = quick_hash(hash, part->text, strlen(part->text));
    }
    return hash;
}

static void digest_description(guint8 id[RECORD_ID_SIZE], record *record, const holding_rule *map)
{
    record_read_rest(record);
    g_autoptr(GString) text = g_string_sized_new(g_bytes_get_size(record->original.bytes));
    for (const marc_field *field = record_own_marc(record)->fields; field; field = field->next) {
        if (!is_description(record, map, field))
            continue;
        append_text(text, field->tag);
        for (const marc_subfield *part = field->subfields; part; part = part->next)
            append_bytes(text, part->text, strlen(part->text) + 1);
    }
    digest(id, text->str, text->len);
}

record_key record_key_of(record *record, const holding_rule *map)
{
    record_key key = {0};
    const char *id = record_id(record);
    gsize length;
    const char *bytes = g_bytes_get_data(record->original.bytes, &length);
    if (id)
        digest(key.id, id, strlen(id));
    else if (record->is_dc)
        digest(key.id, bytes, length);
    else
        digest_description(key.id, record, map);
    /* An id that the source gives beside the record, such as a table's key, is unique. */
    if (id && !record->original.id)
        key.description =
            record->is_dc ? quick_hash(0, bytes, length) : hash_description(record, map);
    return key;
}

void record_key_add_copies(record_key *key, const GArray *holdings)
{
    for (guint i = 0; holdings && i < holdings->len; i++) {
        const holding *copy = &g_array_index(holdings, holding, i);
        const char *name = copy->barcode ? copy->barcode : copy->call_number;
        key->description += name ? quick_hash(0, name, strlen(name)) : 1;
    }
}

guint record_key_hash(const void *key)
{
    return (guint)quick_hash(0, key, sizeof(record_key));
}

static bool has_same_id(const record_key *a, const record_key *b)
{
    return memcmp(a->id, b->id, sizeof a->id) == 0;
}

gboolean record_key_equal(const void *a, const void *b)
{
    return has_same_id(a, b) &&
           ((const record_key *)a)->description == ((const record_key *)b)->description;
}

bool record_key_matches(const record_key *known, const record_key *previous,
                        const record_key *found)
{
    return has_same_id(known, found) &&
           (known->description == found->description || !previous || !has_same_id(known, previous));
}

typedef struct {
    guint32 present; /* a bit for each key that has been put */
    record_key keys[KEYS_IN_BLOCK];
} key_block;

struct key_table {
    GHashTable *blocks; /* by their numbers */
    GHashTable *index;  /* of positions, by key; NULL until it is needed */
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
        g_hash_table_insert(table->index, &block->keys[position % KEYS_IN_BLOCK],
                            GSIZE_TO_POINTER(position));
}

const record_key *key_table_at(const key_table *table, size_t position)
{
    const key_block *block = block_of(table, position);
    size_t i = position % KEYS_IN_BLOCK;
    return block && block->present & 1U << i ? &block->keys[i] : NULL;
}

static void index_block(void *number, void *data, void *index)
{
    key_block *block = data;
    for (size_t i = 0; i < KEYS_IN_BLOCK; i++)
        if (block->present & 1U << i)
            g_hash_table_insert(index, &block->keys[i],
                                GSIZE_TO_POINTER(GPOINTER_TO_SIZE(number) * KEYS_IN_BLOCK + i));
}

size_t key_table_find(key_table *table, const record_key *key)
{
    if (!table->index) {
        table->index = g_hash_table_new(record_key_hash, record_key_equal);
        g_hash_table_foreach(table->blocks, index_block, table->index);
    }
    return GPOINTER_TO_SIZE(g_hash_table_lookup(table->index, key));
}
