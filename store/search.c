/* Searching a store, and sorting the hits. */
#include "store/search.h"

#include "store/describing.h"
#include "store/engine.h"
#include "store/handle.h"
#include "store/id_sets.h"
#include "store/postings.h"
#include "store/query.h"
#include "store/searching.h"
#include "store/shelf.h"
#include "store/text_search.h"

#include <string.h>

/* The ids come packed into one value, since a row for each would take longer than the search. */
GArray *select_ids(db *db, sql_writer *sql, const char *select, GError **error)
{
    g_autoptr(GArray) ids = ids_new();
    db_start_written(
        db, sql,
        sql_printf(sql, "SELECT %s FROM (%s) AS listed", store_engine_of(db)->packed_ids, select));
    size_t length = 0;
    const char *packed = db_next(db) ? db_bytes(db, 0, &length) : NULL;
    gint64 *all = (gint64 *)g_array_append_vals(ids, packed, length / sizeof *all)->data;
    for (size_t i = 0; i < ids->len; i++)
        all[i] = GINT64_FROM_BE(all[i]);
    return db_finish(db, error) ? ids_put_in_order(g_steal_pointer(&ids)) : NULL;
}

static GArray *search_by_sql(db *db, record_kind kind, const condition *test, GError **error)
{
    g_autoptr(sql_writer) sql = sql_writer_new(db_dialect(db));
    return select_ids(db, sql, sql_for_store(sql, kind, test), error);
}

/* PostgreSQL would take five times as long to compare the values, with has_value(). */
static GArray *find_values(db *db, const condition *test, GError **error)
{
    g_autoptr(sql_writer) sql = sql_writer_new(db_dialect(db));
    g_autoptr(GArray) rows = ids_new();
    for (db_start(db, sql_for_texts(sql, test->fields), NULL, 0); db_next(db);)
        if (bounds_admit_one(test->bounds, db_text(db, 1)))
            g_array_append_vals(rows, &(gint64){db_number(db, 0)}, 1);
    return db_finish(db, error) ? ids_put_in_order(g_steal_pointer(&rows)) : NULL;
}

static GArray *search_fields(db *db, const condition *test, GError **error)
{
    bool is_range = test->kind == TEST_VALUES;
    g_autoptr(GArray) rows = (is_range ? find_values : postings_find)(db, test, error);
    bool is_decided = is_range || postings_decide(test);
    if (!rows || rows->len == 0 || (is_decided && !(test->fields & LOCAL_FIELDS)))
        return g_steal_pointer(&rows);
    g_autoptr(sql_writer) sql = sql_writer_new(db_dialect(db));
    return select_ids(db, sql, sql_for_candidates(sql, test, rows, is_decided), error);
}

typedef struct {
    store *store;
    record_kind kind;
    const holding_rule *map;
    bool is_shelf_indexed;
    bool searches_texts;
} search_scope;

static bool tests_shelf(const condition *test)
{
    return test->kind == TEST_BOOLEAN ? tests_shelf(test->left) || tests_shelf(test->right)
                                      : test->is_of_shelf;
}

static bool needs_records(const search_scope *scope, const condition *test)
{
    return test->is_of_shelf && !scope->is_shelf_indexed;
}

static GArray *search_words(const search_scope *scope, const condition *test, GError **error)
{
    db *db = scope->store->db;
    GArray *found = test->fields == FIELD_BIT(TEXT) ? ids_new()
                    : postings_narrow(test)         ? search_fields(db, test, error)
                                                    : search_by_sql(db, scope->kind, test, error);
    return found && scope->searches_texts && fields_have_text(test->fields)
               ? ids_combine(found, CQL_OR, text_search(db, test, error))
               : found;
}

/* The database cannot read posting lists, so each test is run by itself, and the sets combined
 * here.
 */
static GArray *search_with_postings(const search_scope *scope, const condition *test,
                                    GError **error)
{
    db *db = scope->store->db;
    if (test->kind == TEST_HEADING && test->records)
        return g_array_copy(test->records);
    if (needs_records(scope, test))
        return shelf_keep_available(
            scope->store,
            search_by_sql(db, scope->kind, &(condition){.kind = TEST_EVERYTHING}, error),
            scope->map, error);
    if (test->kind == TEST_WORDS)
        return search_words(scope, test, error);
    if (test->kind == TEST_VALUES)
        return search_fields(db, test, error);
    if (test->kind != TEST_BOOLEAN)
        return search_by_sql(db, scope->kind, test, error);
    GArray *left = search_with_postings(scope, test->left, error);
    if (!left || (left->len == 0 && test->op != CQL_OR))
        return left;
    if (test->op == CQL_AND && needs_records(scope, test->right))
        return shelf_keep_available(scope->store, left, scope->map, error);
    return ids_combine(left, test->op, search_with_postings(scope, test->right, error));
}

static GArray *search_in(search_scope scope, const condition *condition, GError **error)
{
    if (tests_shelf(condition) &&
        !store_indexes_shelf(scope.store, scope.map, &scope.is_shelf_indexed, error))
        return NULL;
    /* The hits may be kept for long, and the set may once have been much larger. */
    g_autoptr(GArray) hits = search_with_postings(&scope, condition, error);
    return hits ? g_array_append_vals(ids_new(), hits->data, hits->len) : NULL;
}

static bool tests_text(const condition *test)
{
    return test->kind == TEST_BOOLEAN ? tests_text(test->left) || tests_text(test->right)
                                      : test->kind == TEST_WORDS && fields_have_text(test->fields);
}

bool store_searches_texts(store *store, const condition *condition, bool *does, GError **error)
{
    *does = false;
    return !tests_text(condition) || store_has_texts(store, does, error);
}

GArray *store_search_with_map(store *store, record_kind kind, const condition *condition,
                              const holding_rule *map, GError **error)
{
    search_scope scope = {store, kind, map, true, false};
    return store_searches_texts(store, condition, &scope.searches_texts, error)
               ? search_in(scope, condition, error)
               : NULL;
}

GArray *store_search_metadata(store *store, const condition *condition, const holding_rule *map,
                              GError **error)
{
    return search_in((search_scope){store, KIND_BIBLIOGRAPHIC, map, true, false}, condition, error);
}

GArray *store_search(store *store, record_kind kind, const condition *condition, GError **error)
{
    return store_search_with_map(store, kind, condition, NULL, error);
}

char *store_show_search(const char *url, record_kind kind, const condition *condition)
{
    g_autoptr(sql_writer) sql =
        sql_writer_new(db_kind_of(url) == DB_POSTGRES ? &sql_postgres : &sql_sqlite);
    const char *statement = sql_for_store(sql, kind, condition);
    if (condition_needs(condition).fields)
        statement = sql_printf(
            sql, "%s\n-- srugate finds these in its postings, and adds the forms of bare words",
            statement);
    return sql_show(sql, statement);
}

static void select_among_array(db *db, const char *select, const gint64 *ids, size_t count)
{
    g_autofree char *sql = g_strconcat(select, " = ANY (CAST(?1 AS bigint[]))", NULL);
    g_autofree char *array = ids_as_array(ids, count);
    db_query(db, sql, DB_TEXT(array));
}

static void select_among_list(db *db, const char *select, const gint64 *ids, size_t count)
{
    g_autoptr(GString) sql = g_string_new(select);
    db_value values[STORE_FETCH_LIMIT];
    for (size_t i = 0; i < count; i++) {
        g_string_append_printf(sql, "%s?%zu", i == 0 ? " IN (" : ", ", i + 1);
        values[i] = DB_NUMBER(ids[i]);
    }
    db_start(db, g_string_append_c(sql, ')')->str, values, count);
}

void select_among(db *db, const char *select, const gint64 *ids, size_t count)
{
    (db_dialect(db) == &sql_sqlite ? select_among_list : select_among_array)(
        db, select, ids, MIN(count, STORE_FETCH_LIMIT));
}

/* ---- Sorting ---- */

typedef struct {
    gint64 id;
    char *key;
} sortable_hit;

static int by_id(const sortable_hit *a, const sortable_hit *b)
{
    return (a->id > b->id) - (a->id < b->id);
}

static int by_key(const void *a, const void *b)
{
    int order = strcmp(((const sortable_hit *)a)->key, ((const sortable_hit *)b)->key);
    return order ? order : by_id(a, b);
}

static int by_key_then_latest(const void *a, const void *b)
{
    int order = strcmp(((const sortable_hit *)a)->key, ((const sortable_hit *)b)->key);
    return order ? order : by_id(b, a);
}

static void clear_sortable_hit(void *each)
{
    g_free(((sortable_hit *)each)->key);
}

bool store_sort(store *store, const sort_order *order, GArray *hits, diag **problem, GError **error)
{
    db *db = store->db;
    g_autoptr(sorter) keys = sorter_new(order);
    g_autoptr(GArray) all = g_array_sized_new(false, false, sizeof(sortable_hit), hits->len);
    g_array_set_clear_func(all, clear_sortable_hit);
    for (size_t at = 0; at < hits->len && !*problem; at += STORE_FETCH_LIMIT) {
        select_among(db, "SELECT title, creator, date, id FROM filing WHERE id",
                     &g_array_index(hits, gint64, at), hits->len - at);
        size_t rows = 0;
        for (; db_next(db); rows++) {
            filing filed = {0};
            for (filing_field field = 0; field < FILING_FIELDS; field++)
                filed.values[field] = db_text(db, field);
            sortable_hit each = {db_number(db, FILING_FIELDS), sorter_key(keys, &filed, problem)};
            if (each.key)
                g_array_append_val(all, each);
        }
        if (rows != MIN(hits->len - at, STORE_FETCH_LIMIT))
            db_note_damage(db, "\"filing\" lacks a record that the index has");
        if (!db_finish(db, error))
            return false;
    }
    /* Of the books of one year, those that were stored last count as the newest. */
    bool is_newest_first = order->keys[0].field == FILE_BY_DATE && order->keys[0].descending;
    g_array_sort(all, is_newest_first ? by_key_then_latest : by_key);
    g_array_set_size(hits, all->len);
    for (guint i = 0; i < all->len; i++)
        g_array_index(hits, gint64, i) = g_array_index(all, sortable_hit, i).id;
    return true;
}
