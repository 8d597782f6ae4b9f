#include "backends/sql/vocabulary.h"

#include "backends/sql/store.h"
#include "base/fold.h"
#include "cql/pattern.h"

#include <string.h>

#define UNLESS_KNOWN " ON CONFLICT DO UPDATE SET fields = fields | ?2 WHERE fields | ?2 != fields"

enum { MAX_WAITING = 32 * 1024 * 1024, ENTRY_OVERHEAD = 64, MAX_HEADING = 1000 };

typedef struct {
    const char *term;
    const char *display;
    cql_fields fields;
} entry;

struct vocabulary {
    arena *arena;
    GHashTable *terms;
    GHashTable *headings;
    GString *folded;
    size_t waiting; /* bytes */
};

vocabulary *vocabulary_new(void)
{
    vocabulary *self = g_new(vocabulary, 1);
    *self = (vocabulary){arena_new(), g_hash_table_new(g_str_hash, g_str_equal),
                         g_hash_table_new(g_str_hash, g_str_equal), g_string_new(NULL), 0};
    return self;
}

void vocabulary_free(vocabulary *vocabulary)
{
    arena_free(vocabulary->arena);
    g_hash_table_unref(vocabulary->terms);
    g_hash_table_unref(vocabulary->headings);
    g_string_free(vocabulary->folded, true);
    g_free(vocabulary);
}

static void note(vocabulary *self, GHashTable *list, const char *term, const char *display,
                 cql_field field)
{
    entry *known = g_hash_table_lookup(list, term);
    if (!known) {
        known = arena_array(self->arena, entry, 1);
        *known = (entry){arena_strdup(self->arena, term), arena_strdup(self->arena, display), 0};
        g_hash_table_insert(list, (char *)known->term, known);
        self->waiting += ENTRY_OVERHEAD + strlen(term) * (display ? 2 : 1);
    }
    known->fields |= 1U << field;
}

bool vocabulary_add(vocabulary *vocabulary, sqlite3 *db, record_words *words, GError **error)
{
    for (cql_field field = 0; field < FIELD_COUNT; field++) {
        char *rest = words->fields[field]->str;
        for (const char *term; (term = strsep(&rest, " "));)
            if (*term && *term != *VALUE_EDGE)
                note(vocabulary, vocabulary->terms, term, NULL, field);
    }
    for (guint i = 0; i < words->headings->len; i++) {
        const heading *each = &g_array_index(words->headings, heading, i);
        GString *folded = g_string_truncate(vocabulary->folded, 0);
        fold_append(folded, each->text);
        if (folded->len > 0 && folded->len <= MAX_HEADING)
            note(vocabulary, vocabulary->headings, folded->str + 1, each->text, each->field);
    }
    return vocabulary->waiting < MAX_WAITING || vocabulary_flush(vocabulary, db, error);
}

static int by_term(const void *a, const void *b)
{
    return strcmp(((const entry *)a)->term, ((const entry *)b)->term);
}

/* In order, so that the table's pages are visited once each. */
static bool write_list(GHashTable *list, sqlite3 *db, const char *sql, GError **error)
{
    g_autoptr(sqlite3_stmt) put = store_prepare(db, sql, error);
    g_autoptr(GList) entries = g_list_sort(g_hash_table_get_values(list), by_term);
    g_hash_table_remove_all(list);
    for (const GList *link = entries; link && put; link = link->next) {
        const entry *each = link->data;
        sqlite3_bind_text(put, 1, each->term, -1, SQLITE_STATIC);
        sqlite3_bind_int64(put, 2, each->fields);
        if (each->display)
            sqlite3_bind_text(put, 3, each->display, -1, SQLITE_STATIC);
        sqlite3_step(put);
        if (!store_finish(put, error))
            return false;
    }
    return put;
}

bool vocabulary_flush(vocabulary *vocabulary, sqlite3 *db, GError **error)
{
    if (!write_list(vocabulary->terms, db, "INSERT INTO terms VALUES (?1, ?2)" UNLESS_KNOWN,
                    error) ||
        !write_list(vocabulary->headings, db,
                    "INSERT INTO headings VALUES (?1, ?2, ?3)" UNLESS_KNOWN, error))
        return false;
    arena_free(vocabulary->arena);
    vocabulary->arena = arena_new();
    vocabulary->waiting = 0;
    return true;
}
