#include "store/word_tables.h"

#include "store/engine.h"
#include "store/postings.h"

static const char *const title_columns[] = {"tokens"};

static const struct {
    const char *name;
    const char *const *columns;
    cql_field count;
    const char *range; /* PostgreSQL plans a BETWEEN anew each time. */
} layouts[WORD_TABLES] = {
    [TABLE_WORDS] = {"words", cql_field_names, FIELD_COUNT, "= ?1"},
    [TABLE_TITLES] = {"titles", title_columns, G_N_ELEMENTS(title_columns), "BETWEEN ?1 AND ?2"},
};

typedef struct {
    char *target;              /* For db_insert(). */
    char *delete;              /* The statement, which gives the rows if `postings` needs them. */
    postings_writer *postings; /* It is NULL if the database keeps the index itself. */
} word_table_writer;

struct word_tables {
    db *db;
    word_table_writer *writers[WORD_TABLES]; /* Each is NULL until the transaction needs it. */
};

static word_table_writer *writer_new(word_table table, postings_writer *postings)
{
    GString *target = g_string_new(layouts[table].name);
    g_string_append(target, "(rowid");
    for (cql_field i = 0; i < layouts[table].count; i++)
        g_string_append_printf(target, ", %s", layouts[table].columns[i]);
    word_table_writer *self = g_new(word_table_writer, 1);
    *self =
        (word_table_writer){g_string_free(g_string_append_c(target, ')'), false),
                            g_strdup_printf("DELETE FROM %s WHERE rowid %s%s", layouts[table].name,
                                            layouts[table].range, postings ? " RETURNING *" : ""),
                            postings};
    return self;
}

static void writer_free(word_table_writer *self)
{
    g_clear_pointer(&self->postings, postings_writer_free);
    g_free(self->delete);
    g_free(self->target);
    g_free(self);
}

word_tables *word_tables_new(db *db)
{
    word_tables *self = g_new(word_tables, 1);
    *self = (word_tables){.db = db};
    return self;
}

void word_tables_free(word_tables *tables)
{
    for (word_table table = 0; table < WORD_TABLES; table++)
        g_clear_pointer(&tables->writers[table], writer_free);
    g_free(tables);
}

static word_table_writer *writer_of(word_tables *tables, word_table table, GError **error)
{
    if (tables->writers[table])
        return tables->writers[table];
    postings_writer *postings = NULL;
    if (store_engine_of(tables->db)->has_postings &&
        !(postings = postings_writer_new(tables->db, layouts[table].name, error)))
        return NULL;
    tables->writers[table] = writer_new(table, postings);
    return tables->writers[table];
}

bool word_table_put(word_tables *tables, word_table table, gint64 row, const char *const *texts,
                    GError **error)
{
    const word_table_writer *self = writer_of(tables, table, error);
    if (!self)
        return false;
    db_value values[1 + FIELD_COUNT] = {DB_NUMBER(row)};
    for (cql_field i = 0; i < layouts[table].count; i++) {
        values[1 + i] = DB_TEXT(texts[i]);
        if (self->postings)
            postings_note(self->postings, ROW_ADDED, row, i, texts[i]);
    }
    return db_insert(tables->db, self->target, values, 1 + layouts[table].count, error) &&
           (!self->postings || postings_save_if_full(self->postings, error));
}

bool word_table_delete(word_tables *tables, word_table table, gint64 first, gint64 last,
                       GError **error)
{
    const word_table_writer *self = writer_of(tables, table, error);
    if (!self)
        return false;
    db *db = tables->db;
    db_start_for_keys(db, (db_keys){first, last}, self->delete,
                      DB_VALUES(DB_NUMBER(first), DB_NUMBER(last)));
    while (db_next(db))
        for (cql_field i = 0; i < layouts[table].count; i++)
            postings_note(self->postings, ROW_REMOVED, db_number(db, 0), i, db_text(db, 1 + i));
    return db_finish(db, error) &&
           (!self->postings || postings_save_if_full(self->postings, error));
}

bool word_tables_save(word_tables *tables, GError **error)
{
    for (word_table table = 0; table < WORD_TABLES; table++) {
        const word_table_writer *each = tables->writers[table];
        if (each && each->postings && !postings_save(each->postings, error))
            return false;
        g_clear_pointer(&tables->writers[table], writer_free);
    }
    return true;
}
