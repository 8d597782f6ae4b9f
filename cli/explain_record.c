#include "cli/explain_record.h"

#include "base/text/text.h"
#include "cql/semantics.h"
#include "cql/to_cql.h"

/* Of a longer query, only some of the parts are tried. */
enum { MOST_SEARCHES = 100 };

typedef enum { NOT_FOUND, FOUND, NOT_KNOWN } trial_outcome;

/* The questions about the record at one source. */
typedef struct {
    command_searcher *running;
    const char *caller;
    database_settings database;
    const cql_node *with_id;
    arena *arena;
    FILE *out;
    size_t searches;
    trial_outcome outcome; /* That of the last search. */
} record_trial;

static void print_finding(const record_trial *self, const char *finding, const char *subject)
{
    g_autofree char *safe = text_one_line(subject);
    fprintf(self->out, "  %s%s\n", finding, safe);
}

static int take_count(void *context, const result_page *page, bool is_last)
{
    (void)is_last;
    record_trial *self = context;
    g_autofree char *fault = result_page_fault(page);
    self->outcome = fault ? NOT_KNOWN : page->total > 0 ? FOUND : NOT_FOUND;
    if (fault)
        print_finding(self, "it could not be asked: ", fault);
    return STATUS_OK;
}

/* Searches for the record among the hits of that part of the query, or for NULL among all. */
static trial_outcome try_part(record_trial *self, const cql_node *part)
{
    arena *memory = arena_new();
    g_autoptr(cql_query) query =
        cql_query_new(memory, cql_join(memory, part, CQL_AND, self->with_id));
    self->outcome = NOT_KNOWN;
    if (self->searches++ < MOST_SEARCHES)
        command_searcher_search(
            self->running, &(search_request){&self->database, query, 1, 0, .caller = self->caller},
            take_count, self);
    return self->outcome;
}

static void print_part(const record_trial *self, const char *finding, const cql_node *part)
{
    g_autofree char *text = cql_to_cql(&(cql_query){.root = part});
    print_finding(self, finding, text);
}

static void explain_failure(record_trial *self, const cql_node *part);

static void explain_if_failed(record_trial *self, const cql_node *part)
{
    if (try_part(self, part) == NOT_FOUND)
        explain_failure(self, part);
}

static void explain_clause(record_trial *self, const cql_node *clause)
{
    cql_match match;
    if (!cql_read_any_clause(self->arena, clause, &match) || match.relation != MATCH_ALL ||
        match.part_count < 2) {
        print_part(self, "it is not found by ", clause);
        return;
    }
    for (size_t i = 0; i < match.part_count; i++)
        explain_if_failed(self, cql_clause_with_word(self->arena, clause, &match.parts[i]));
}

/* The record is known not to be found by that part. */
static void explain_failure(record_trial *self, const cql_node *part)
{
    if (part->op == CQL_CLAUSE) {
        explain_clause(self, part);
    } else if (part->op == CQL_PROX) {
        print_part(self, "it is not found by ", part);
    } else {
        explain_if_failed(self, part->left);
        if (part->op != CQL_NOT)
            explain_if_failed(self, part->right);
        else if (try_part(self, part->right) == FOUND)
            print_part(self, "it is left out by: not ", part->right);
    }
}

static void explain_at_source(record_trial *self, const cql_node *whole)
{
    trial_outcome outcome = try_part(self, NULL);
    if (outcome == NOT_FOUND)
        print_finding(self, "there is no record with that id", "");
    if (outcome != FOUND)
        return;
    outcome = try_part(self, whole);
    if (outcome != NOT_KNOWN)
        print_finding(self, outcome == FOUND ? "it is a hit" : "it is not a hit", "");
    if (outcome == NOT_FOUND)
        explain_failure(self, whole);
}

void explain_record(command_searcher *running, const search_request *request, const char *id,
                    FILE *out)
{
    g_autoptr(arena) scratch = arena_new();
    g_autofree char *safe_id = text_one_line(id);
    const cql_node *with_id = cql_simple_clause(scratch, "rec.id", "=", id);
    for (guint i = 0; i < request->database->sources->len; i++) {
        const source_settings *source = request->database->sources->pdata[i];
        g_autoptr(GPtrArray) alone = g_ptr_array_new();
        g_ptr_array_add(alone, (void *)source);
        record_trial self = {running, request->caller, *request->database,
                             with_id, scratch,         .out = out};
        self.database.sources = alone;
        fprintf(out, "\nrecord %s at %s:\n", safe_id, source->name);
        explain_at_source(&self, request->query->root);
    }
}
