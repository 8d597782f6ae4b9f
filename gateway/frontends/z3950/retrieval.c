#include "gateway/frontends/z3950/retrieval.h"

#include "gateway/frontends/z3950/record_syntax.h"
#include "gateway/frontends/z3950/shortfall.h"
#include "gateway/search/holders/holder_search.h"

#include <yaz/diagbib1.h>

/* These are bytes: of a reply without its records, of a surrogate diagnostic, and of a record that
 * is shorter than most. */
enum { AROUND_RECORDS = 64, SURROGATE_SIZE = 160, SHORT_RECORD = 512 };

/* A record is in memory as it is made, and again when it is encoded. As XML it is larger than the
 * hit that it is made from. */
enum { REPLY_COPIES = 2, RECORD_GROWTH = 4 };

typedef struct {
    z_operation *operation;
    retrieval_request asked;
    retrieved_fn *done;
    record_form form;
    bool has_searched_again;

    size_t range;    /* the index of the present one */
    size_t position; /* of the next record */
    size_t left;     /* of the present range */

    Z_NamePlusRecordList *list;
    size_t most_records;
    size_t room; /* the bytes that the reply may still take */
    bool is_full;
} retrieval;

static void go_on(retrieval *self);

/* ---- Ending ---- */

static void finish(retrieval *self, Z_PresentStatus status)
{
    const named_set *set = self->asked.set;
    retrieved_records retrieved = {
        .count = self->list->num_records,
        .next_position = self->position <= named_set_end(set) ? (Odr_int)self->position : 0,
        .status = status,
        .shortfall = z_shortfall_as_text(&self->operation->writer, set->shortfall)};
    if (retrieved.count > 0) {
        retrieved.records = odr_malloc(self->operation->writer.odr, sizeof(Z_Records));
        *retrieved.records = (Z_Records){Z_Records_DBOSD, {self->list}};
    }
    self->done(self->operation, &retrieved);
}

/* A reply cannot have both records and a diagnostic. So the client gets the records, and meets the
 * problem when it asks for the rest. `page` has the problems, or else the operation has one. */
static void fail(retrieval *self, const result_page *page)
{
    z_operation *operation = self->operation;
    if (self->list->num_records > 0) {
        finish(self, Z_PresentStatus_partial_4);
        return;
    }
    z_operation_note_failure(operation, page ? page->problems->pdata[0] : operation->problem);
    Z_Records *diagnostics = page ? z_page_failure(&operation->writer, page)
                                  : z_failure(&operation->writer, operation->problem);
    self->done(operation, &(retrieved_records){.records = diagnostics,
                                               .next_position = (Odr_int)self->position,
                                               .status = Z_PresentStatus_failure});
}

/* ---- Filling the reply ---- */

/* The first always has room, so that every request makes progress. */
static void add(retrieval *self, Z_NamePlusRecord *record, size_t size)
{
    self->is_full = size > self->room && self->list->num_records > 0;
    if (self->is_full)
        return;
    self->list->records[self->list->num_records++] = record;
    self->room -= MIN(size, self->room);
    self->position++;
    self->left--;
}

static void add_surrogate(retrieval *self, int condition, const char *text)
{
    add(self, zget_surrogateDiagRec(self->operation->writer.odr, NULL, condition, text),
        SURROGATE_SIZE);
}

static void add_record(retrieval *self, const hit *hit)
{
    z_operation *operation = self->operation;
    const z_client *client = operation->client;
    const char *database =
        hit ? z_write_text(&operation->writer,
                           z_databases_name_of(&operation->databases, hit->holders->source))
            : NULL;
    size_t size = 0;
    Z_NamePlusRecord *record =
        record_form_make(&self->form, hit, database, operation->writer.odr, &size);
    bool is_record = record->which == Z_NamePlusRecord_databaseRecord;
    size_t own_size = is_record && record->u.databaseRecord->which == Z_External_octet
                          ? (size_t)record->u.databaseRecord->u.octet_aligned->len
                          : size;
    if (is_record && own_size > client->record_size)
        add_surrogate(self, YAZ_BIB1_RECORD_EXCEEDS_MAXIMUM_RECORD_SIZE, "");
    else if (is_record && own_size > client->message_size && !self->asked.is_for_one_record)
        add_surrogate(self, YAZ_BIB1_RECORD_EXCEEDS_PREFERRED_MESSAGE_SIZE,
                      "ask for this record alone");
    else
        add(self, record, size);
}

static bool add_next_record(void *context)
{
    retrieval *self = context;
    const result_page *page = self->operation->page;
    add_record(self, page->hits->pdata[self->position - page->start]);
    return !self->is_full && self->position - page->start < page->hits->len;
}

static void on_records_added(void *context)
{
    retrieval *self = context;
    z_operation *operation = self->operation;
    const result_page *page = operation->page;
    operation->task = NULL;
    for (size_t position = page->start; position < self->position; position++)
        named_sets_note_served(&operation->client->sets, self->asked.set, position,
                               page->hits->pdata[position - page->start]);
    z_operation_drop_page(operation);
    go_on(self);
}

/* Fails the retrieval if there is no room. */
static bool hold_memory(retrieval *self, size_t size)
{
    if (request_quota_set_reply_size(&self->operation->quota, size, false))
        return true;
    diag_set(&self->operation->problem, DIAG_UNAVAILABLE, NULL, NO_BUFFERS);
    fail(self, NULL);
    return false;
}

static void add_records(void *context, const result_page *page)
{
    retrieval *self = context;
    z_operation *operation = self->operation;
    operation->pending = NULL;
    size_t memory = result_page_memory(page);
    size_t made =
        odr_total(operation->writer.odr) + MIN(RECORD_GROWTH * memory, self->room + memory);
    if (!hold_memory(self, memory + REPLY_COPIES * made))
        return;
    operation->page = result_page_copy(page);
    z_operation_start_task(operation,
                           (task_spec){.size = self->form.is_slow ? TASK_ON_WORKER : memory,
                                       .step = add_next_record,
                                       .done = on_records_added,
                                       .context = self});
}

static void complete_holders(retrieval *self, const result_page *page)
{
    z_operation *operation = self->operation;
    if (!hold_memory(self, result_page_memory(page)))
        return;
    holder_search_spec spec = {z_operation_searcher(operation), operation->caller.config,
                               operation->databases.searched, .caller = operation->caller.name};
    operation->pending = holder_search_complete(&spec, page, add_records, self);
}

/* ---- Reading the set ---- */

/* Returns false, with the operation's problem, if the search cannot begin. */
static bool search(retrieval *self, const char *query, search_request request, page_fn *done)
{
    z_operation *operation = self->operation;
    g_autoptr(cql_query) parsed =
        cql_parse_again(query, &operation->caller.config->cql, &operation->problem);
    request.query = parsed;
    operation->pending = parsed ? searcher_search(z_operation_searcher(operation), &request, done,
                                                  self, &operation->problem)
                                : NULL;
    return operation->pending;
}

static void give_up_set(retrieval *self)
{
    diag_set(&self->operation->problem, DIAG_NO_RESULT_SET, NULL,
             "the result set has expired, and its list cannot be continued; search again");
    fail(self, NULL);
}

static void on_searched_again(void *context, const result_page *page)
{
    retrieval *self = context;
    self->operation->pending = NULL;
    if (page->problems->len > 0) {
        fail(self, page);
    } else if (!named_set_agrees_with(self->asked.set, page)) {
        give_up_set(self);
    } else {
        named_sets_follow(&self->operation->client->sets, self->asked.set, page);
        go_on(self);
    }
}

/* The searcher no longer has the set, or the caller's sources have changed. A new list takes its
 * place if that has the same records at all the positions that have been served. */
static void search_again(retrieval *self)
{
    const named_set *set = self->asked.set;
    g_clear_pointer(&self->operation->problem, diag_free);
    if (self->has_searched_again || !named_set_can_be_compared(set)) {
        give_up_set(self);
        return;
    }
    self->has_searched_again = true;
    search_request request = z_operation_search_request(self->operation);
    request.count = set->last_served;
    request.order = set->order ? *set->order : request.order;
    if (!search(self, set->query, request, on_searched_again))
        fail(self, NULL);
}

static void on_page(void *context, const result_page *page)
{
    retrieval *self = context;
    self->operation->pending = NULL;
    const diag *problem = page->problems->len > 0 ? page->problems->pdata[0] : NULL;
    bool is_past_end =
        page->total < self->position && (!problem || problem->code == DIAG_START_OUT_OF_RANGE);
    if (problem && problem->code == DIAG_NO_RESULT_SET) {
        search_again(self);
        return;
    }
    if (problem && !is_past_end) {
        fail(self, page);
        return;
    }
    named_sets_follow(&self->operation->client->sets, self->asked.set, page);
    if (is_past_end)
        go_on(self);
    else if (page->hits->len == 0)
        give_up_set(self);
    else if (self->form.needs_holders)
        complete_holders(self, page);
    else
        add_records(self, page);
}

/* It asks for no more hits than are likely to fit into the reply. */
static void read_page(retrieval *self)
{
    z_operation *operation = self->operation;
    search_request request = z_operation_search_request(operation);
    request.start = self->position;
    request.count = MIN(self->left, self->most_records - self->list->num_records);
    request.count = MIN(request.count, self->room / SHORT_RECORD + 1);
    const char *query = arena_printf(operation->arena, "cql.resultSetId = %s", self->asked.set->id);
    if (search(self, query, request, on_page))
        return;
    if (operation->problem->code == DIAG_NO_RESULT_SET)
        search_again(self);
    else
        fail(self, NULL);
}

/* Returns false if no record is left to be given. */
static bool find_next_position(retrieval *self)
{
    while (self->left == 0 && self->range + 1 < self->asked.range_count) {
        const z_range *next = &self->asked.ranges[++self->range];
        self->position = next->start;
        self->left = next->count;
    }
    /* The last range stops at the true end of the list, unless it lies wholly beyond that. */
    size_t end = named_set_end(self->asked.set);
    bool has_reached_end = self->position > end && self->range + 1 == self->asked.range_count &&
                           self->asked.ranges[self->range].start <= end;
    return self->left > 0 && !has_reached_end;
}

/* The count falls as duplicates are found, but a client cannot be told so. Each position that it
 * asks for beyond the new count gets a surrogate. An empty reply would make ZOOM report a system
 * error, and a diagnostic for the whole request would make Perl's ZOOM die. */
static void add_position_past_end(retrieval *self)
{
    const named_set *set = self->asked.set;
    add_surrogate(self,
                  set->shortfall ? YAZ_BIB1_SYSTEM_ERROR_IN_PRESENTING_RECORDS
                                 : YAZ_BIB1_RECORD_DELETED,
                  arena_printf(self->operation->arena, "%s at record %zu",
                               set->shortfall ? "a source's records are missing, so the list ends"
                                              : "the list has turned out to end",
                               set->total));
}

static void go_on(retrieval *self)
{
    while (find_next_position(self)) {
        if (self->is_full || (size_t)self->list->num_records == self->most_records) {
            finish(self, self->is_full ? Z_PresentStatus_partial_2 : Z_PresentStatus_partial_4);
            return;
        }
        if (self->position <= self->asked.set->total) {
            read_page(self);
            return;
        }
        add_position_past_end(self);
    }
    finish(self, Z_PresentStatus_success);
}

static bool choose_form(retrieval *self)
{
    z_operation *operation = self->operation;
    const z_client *client = operation->client;
    const config *view = operation->caller.config;
    const database_settings *database = operation->databases.searched;
    record_form_request request = {.config = view,
                                   .database = database,
                                   .charset =
                                       client->wants_records_in_charset ? client->charset : NULL,
                                   .syntax = self->asked.syntax,
                                   .element_sets = self->asked.element_sets,
                                   .composition = self->asked.composition};
    const char *addinfo = NULL;
    int condition = record_form_choose(&self->form, &request, operation->writer.odr, &addinfo);
    return condition == 0 || diag_fail_bib1(&operation->problem, condition, addinfo,
                                            "records cannot be given in that form");
}

void retrieval_begin(z_operation *operation, const retrieval_request *request, retrieved_fn *done)
{
    size_t wanted = 0;
    for (size_t i = 0; i < request->range_count; i++)
        wanted += request->ranges[i].count;
    size_t most = MIN(wanted, operation->caller.config->limits.page_size);
    size_t size = operation->client->message_size;
    retrieval *self = arena_reserve(operation->arena, sizeof *self);
    *self = (retrieval){.operation = operation,
                        .asked = *request,
                        .done = done,
                        .position = request->ranges[0].start,
                        .left = request->ranges[0].count,
                        .list = arena_array(operation->arena, Z_NamePlusRecordList, 1),
                        .most_records = most,
                        .room = size - MIN(AROUND_RECORDS, size)};
    self->list->records = arena_array(operation->arena, Z_NamePlusRecord *, most);
    if (choose_form(self))
        go_on(self);
    else
        fail(self, NULL);
}
