#include "store/search.h"

#include "store/candidates.h"
#include "store/describing.h"
#include "store/handle.h"
#include "store/id_sets.h"
#include "store/postings_search.h"
#include "store/query.h"
#include "store/searching.h"
#include "store/select.h"
#include "store/shelf.h"
#include "store/text_search.h"
#include "store/value_search.h"

static row_set *search_by_sql(db *db, record_kind kind, const condition *test, GError **error)
{
    g_autoptr(sql_writer) sql = sql_writer_new(db_dialect(db));
    return row_set_take(select_ids(db, sql, sql_for_store(sql, kind, test), error));
}

/* Keeps the rows that match, and puts books in the place of their holdings records. It releases the
 * rows, which may be NULL. */
static row_set *check_rows(store *store, const condition *test, row_set *rows, bool is_decided,
                           GError **error)
{
    g_autoptr(row_set) owned = rows;
    if (!rows || row_set_is_empty(rows) || (is_decided && !(test->fields & LOCAL_FIELDS)))
        return g_steal_pointer(&owned);
    g_autoptr(GArray) candidates = row_set_list(rows);
    g_autoptr(sql_writer) sql = sql_writer_new(db_dialect(store->db));
    return row_set_take(
        select_ids(store->db, sql, sql_for_candidates(sql, test, candidates, is_decided), error));
}

static row_set *search_fields(store *store, const condition *test, GError **error)
{
    if (test->kind == TEST_VALUES)
        return check_rows(store, test, value_search(store, test, error), true, error);
    if (postings_decide(test))
        return check_rows(store, test, postings_find(store, test, error), true, error);
    row_set *unsure = NULL;
    row_set *sure = candidates_find(store, test, &unsure, error);
    return row_set_combine(sure, CQL_OR, check_rows(store, test, unsure, false, error));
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

static row_set *search_words(const search_scope *scope, const condition *test, GError **error)
{
    store *store = scope->store;
    row_set *found = test->fields == FIELD_BIT(TEXT) ? row_set_empty()
                     : postings_narrow(test)         ? search_fields(store, test, error)
                                             : search_by_sql(store->db, scope->kind, test, error);
    return found && scope->searches_texts && fields_have_text(test->fields)
               ? row_set_combine(found, CQL_OR, text_search(store, test, error))
               : found;
}

/* It releases the books, which may be NULL. */
static row_set *keep_available(const search_scope *scope, row_set *books, GError **error)
{
    g_autoptr(row_set) owned = books;
    return row_set_take(shelf_keep_available(scope->store, row_set_list(owned), scope->map, error));
}

/* The database cannot read posting lists, so each test is run alone, and the sets combined here. */
static row_set *search_with_postings(const search_scope *scope, const condition *test,
                                     GError **error)
{
    db *db = scope->store->db;
    if (test->kind == TEST_HEADING && test->records)
        return row_set_take(g_array_ref(test->records));
    if (needs_records(scope, test))
        return keep_available(
            scope, search_by_sql(db, scope->kind, &(condition){.kind = TEST_EVERYTHING}, error),
            error);
    if (test->kind == TEST_WORDS)
        return search_words(scope, test, error);
    if (test->kind == TEST_VALUES)
        return search_fields(scope->store, test, error);
    if (test->kind != TEST_BOOLEAN)
        return search_by_sql(db, scope->kind, test, error);
    row_set *left = search_with_postings(scope, test->left, error);
    if (!left || (test->op != CQL_OR && row_set_is_empty(left)))
        return left;
    if (test->op == CQL_AND && needs_records(scope, test->right))
        return keep_available(scope, left, error);
    return row_set_combine(left, test->op, search_with_postings(scope, test->right, error));
}

static row_set *search_in(search_scope scope, const condition *condition, GError **error)
{
    if (tests_shelf(condition) &&
        !store_indexes_shelf(scope.store, scope.map, &scope.is_shelf_indexed, error))
        return NULL;
    return search_with_postings(&scope, condition, error);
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

static row_set *search_with_texts(search_scope scope, const condition *condition, GError **error)
{
    return store_searches_texts(scope.store, condition, &scope.searches_texts, error)
               ? search_in(scope, condition, error)
               : NULL;
}

row_set *search_rows(store *store, record_kind kind, const condition *condition, GError **error)
{
    return search_with_texts((search_scope){store, kind, NULL, true, false}, condition, error);
}

GArray *store_search(store *store, record_kind kind, const condition *condition,
                     const holding_rule *map, GError **error)
{
    g_autoptr(row_set) hits =
        search_with_texts((search_scope){store, kind, map, true, false}, condition, error);
    return row_set_list(hits);
}

GArray *store_search_metadata(store *store, const condition *condition, const holding_rule *map,
                              GError **error)
{
    g_autoptr(row_set) hits =
        search_in((search_scope){store, KIND_BIBLIOGRAPHIC, map, true, false}, condition, error);
    return row_set_list(hits);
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
