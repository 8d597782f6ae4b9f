#include "gateway/search/list/journal_entry.h"

#include "gateway/search/fetching/source_search.h"
#include "records/formats/formats.h"
#include "records/marc/holding.h"

#include <string.h>

/* The layout, as GVariant types. */

/* Byte strings, each of which may be NULL. */
#define TEXTS "amay"
/* Its library, location, call number, barcode and due date; and its status. */
#define HOLDING "(" TEXTS "i)"
/* Its format, charset and three ids; its bytes; its holdings; and its text_match. */
#define RECORD "(" TEXTS "aya" HOLDING "may)"
/* Its record_key, which is empty if it is unreadable; whether it is outdated, and excluded; and
 * its record. */
#define RECEIVED "(aybbm" RECORD ")"
/* Its source_snapshot; the report's first fault and the problem's details and reason; the problem's
 * code or 0; what it has received; its early records; and its statistics. */
#define SOURCE "(ay" TEXTS "ima" RECEIVED "ma" RECEIVED "may)"
#define ENTRY "a" SOURCE

/* Everything but texts and records that a fetch changes in a source_search. It is sent as raw
 * bytes. What changes only when a round is added to the list, each node works out for itself. */
typedef struct {
    fetch_state fetch;

    /* These are from the source_report. */
    size_t hits;
    size_t reachable;
    size_t fetched;
    size_t skipped;
    size_t repairs;
    size_t doubted;
    size_t first_doubted;
    milliseconds spent;
    source_state state;
    bool counted;
    bool partial;
    bool changed;
    bool is_cut_by_filter;
} source_snapshot;

static source_snapshot take_snapshot(const source_search *from)
{
    const source_report *report = &from->report;
    return (source_snapshot){.fetch = from->fetch,
                             .hits = report->hits,
                             .reachable = report->reachable,
                             .fetched = report->fetched,
                             .skipped = report->skipped,
                             .repairs = report->repairs,
                             .doubted = report->doubted,
                             .first_doubted = report->first_doubted,
                             .spent = report->spent,
                             .state = report->state,
                             .counted = report->counted,
                             .partial = report->partial,
                             .changed = report->changed,
                             .is_cut_by_filter = report->is_cut_by_filter};
}

static void apply_snapshot(source_search *to, const source_snapshot *snapshot)
{
    source_report *report = &to->report;
    source_search_set_state(to, &snapshot->fetch);
    report->hits = snapshot->hits;
    report->reachable = snapshot->reachable;
    report->fetched = snapshot->fetched;
    report->skipped = snapshot->skipped;
    report->repairs = snapshot->repairs;
    report->doubted = snapshot->doubted;
    report->first_doubted = snapshot->first_doubted;
    report->spent = snapshot->spent;
    report->state = snapshot->state;
    report->counted = snapshot->counted;
    report->partial = snapshot->partial;
    report->changed = snapshot->changed;
    report->is_cut_by_filter = snapshot->is_cut_by_filter;
    /* If the source sorted for the other node, it must sort when this node searches it too. */
    to->cursor->is_sorted = snapshot->fetch.order == ORDER_BY_SOURCE;
}

/* NULL gives NULL, here and in the next function. */
static GVariant *share_bytes(GBytes *bytes)
{
    return bytes ? g_variant_new_from_bytes(G_VARIANT_TYPE_BYTESTRING, bytes, true) : NULL;
}

static GBytes *copy_bytes(GVariant *written)
{
    return written ? g_bytes_new(g_variant_get_data(written), g_variant_get_size(written)) : NULL;
}

static GVariant *write_texts(const char *const *texts, size_t count)
{
    GVariantBuilder all;
    g_variant_builder_init(&all, G_VARIANT_TYPE(TEXTS));
    for (size_t i = 0; i < count; i++)
        g_variant_builder_add(&all, "m@ay", texts[i] ? g_variant_new_bytestring(texts[i]) : NULL);
    return g_variant_builder_end(&all);
}

/* The text lasts as long as the entry's bytes. */
static const char *text_at(GVariant *texts, size_t index)
{
    g_autoptr(GVariant) text = NULL;
    g_variant_get_child(texts, index, "m@ay", &text);
    return text ? g_variant_get_bytestring(text) : NULL;
}

static GVariant *write_record(const received_record *found)
{
    const record_original *original = &found->original;
    GVariantBuilder holdings;
    g_variant_builder_init(&holdings, G_VARIANT_TYPE("a" HOLDING));
    for (guint i = 0; found->holdings && i < found->holdings->len; i++) {
        const holding *each = &g_array_index(found->holdings, holding, i);
        const char *texts[] = {each->library, each->location, each->call_number, each->barcode,
                               each->due};
        g_variant_builder_add(&holdings, "(@" TEXTS "i)", write_texts(texts, G_N_ELEMENTS(texts)),
                              each->status);
    }
    const char *texts[] = {original->format->name, original->charset, original->id,
                           original->harvested_id, original->source_id};
    return g_variant_new("(@" TEXTS "@aya" HOLDING "m@ay)", write_texts(texts, G_N_ELEMENTS(texts)),
                         share_bytes(original->bytes), &holdings,
                         share_bytes(original->text_match));
}

static char *shared_text_at(GVariant *texts, size_t index)
{
    return text_at(texts, index) ? g_ref_string_new(text_at(texts, index)) : NULL;
}

static void read_record(received_record *to, GVariant *written)
{
    g_autoptr(GVariant) texts = g_variant_get_child_value(written, 0);
    g_autoptr(GVariant) bytes = g_variant_get_child_value(written, 1);
    g_autoptr(GVariant) holdings = g_variant_get_child_value(written, 2);
    g_autoptr(GVariant) match = NULL;
    g_variant_get_child(written, 3, "m@ay", &match);
    to->original = (record_original){format_named(text_at(texts, 0)),
                                     g_intern_string(text_at(texts, 1)),
                                     copy_bytes(bytes),
                                     shared_text_at(texts, 2),
                                     shared_text_at(texts, 3),
                                     shared_text_at(texts, 4),
                                     copy_bytes(match)};
    for (size_t i = 0; i < g_variant_n_children(holdings); i++) {
        g_autoptr(GVariant) where = NULL;
        int status;
        g_variant_get_child(holdings, i, "(@" TEXTS "i)", &where, &status);
        holdings_add(&to->holdings,
                     &(holding){text_at(where, 0), text_at(where, 1), text_at(where, 2),
                                text_at(where, 3), text_at(where, 4), status});
    }
}

static GVariant *write_bytes(const void *bytes, size_t length)
{
    return g_variant_new_fixed_array(G_VARIANT_TYPE_BYTE, bytes, length, 1);
}

static GVariant *write_received(const GPtrArray *records, bool with_records)
{
    GVariantBuilder all;
    g_variant_builder_init(&all, G_VARIANT_TYPE("a" RECEIVED));
    for (guint i = 0; i < records->len; i++) {
        const received_record *each = received_record_at(records, i);
        g_variant_builder_add(&all, "(@aybbm@" RECORD ")",
                              write_bytes(&each->key, each->fault ? 0 : sizeof each->key),
                              each->is_outdated, each->is_excluded,
                              with_records && !each->fault ? write_record(each) : NULL);
    }
    return g_variant_builder_end(&all);
}

static GPtrArray *read_received(GVariant *written)
{
    GPtrArray *all = received_records_new();
    for (size_t i = 0; i < g_variant_n_children(written); i++) {
        g_autoptr(GVariant) key = NULL;
        g_autoptr(GVariant) found = NULL;
        gboolean is_outdated;
        gboolean is_excluded;
        g_variant_get_child(written, i, "(@aybbm@" RECORD ")", &key, &is_outdated, &is_excluded,
                            &found);
        received_record *each = g_new0(received_record, 1);
        each->is_outdated = is_outdated;
        each->is_excluded = is_excluded;
        if (g_variant_get_size(key) == sizeof each->key)
            memcpy(&each->key, g_variant_get_data(key), sizeof each->key);
        else
            each->fault = g_strdup("another node could not read it");
        if (found)
            read_record(each, found);
        g_ptr_array_add(all, each);
    }
    return all;
}

static GVariant *write_source(const source_search *from, bool with_records)
{
    source_snapshot snapshot = take_snapshot(from);
    const diag *problem = from->report.problem;
    const char *texts[] = {from->report.first_fault, problem ? problem->details : NULL,
                           problem ? problem->reason : NULL};
    return g_variant_new("(@ay@" TEXTS "im@a" RECEIVED "m@a" RECEIVED "m@ay)",
                         write_bytes(&snapshot, sizeof snapshot),
                         write_texts(texts, G_N_ELEMENTS(texts)), problem ? problem->code : 0,
                         from->received ? write_received(from->received, with_records) : NULL,
                         from->early ? write_received(from->early, true) : NULL,
                         share_bytes(from->statistics));
}

static void restore_source(source_search *to, GVariant *written)
{
    g_autoptr(GVariant) raw = NULL;
    g_autoptr(GVariant) texts = NULL;
    g_autoptr(GVariant) received = NULL;
    g_autoptr(GVariant) early = NULL;
    g_autoptr(GVariant) statistics = NULL;
    int code;
    g_variant_get(written, "(@ay@" TEXTS "im@a" RECEIVED "m@a" RECEIVED "m@ay)", &raw, &texts,
                  &code, &received, &early, &statistics);

    source_snapshot snapshot;
    memcpy(&snapshot, g_variant_get_data(raw), sizeof snapshot);
    apply_snapshot(to, &snapshot);

    g_free(to->report.first_fault);
    to->report.first_fault = g_strdup(text_at(texts, 0));
    diag_free(to->report.problem);
    to->report.problem = code ? diag_new(code, text_at(texts, 1), "%s", text_at(texts, 2)) : NULL;
    source_search_set_received(to, received ? read_received(received) : NULL);
    source_search_set_early(to, early ? read_received(early) : NULL);
    g_clear_pointer(&to->statistics, g_bytes_unref);
    to->statistics = copy_bytes(statistics);
}

GBytes *journal_entry_write(const GPtrArray *sources, bool with_records)
{
    GVariantBuilder all;
    g_variant_builder_init(&all, G_VARIANT_TYPE(ENTRY));
    for (guint i = 0; i < sources->len; i++)
        g_variant_builder_add_value(&all, write_source(sources->pdata[i], with_records));
    g_autoptr(GVariant) entry = g_variant_ref_sink(g_variant_builder_end(&all));
    return g_variant_get_data_as_bytes(entry);
}

void journal_entry_restore(GBytes *bytes, const GPtrArray *sources)
{
    g_autoptr(GVariant) written =
        g_variant_ref_sink(g_variant_new_from_bytes(G_VARIANT_TYPE(ENTRY), bytes, false));
    for (guint i = 0; i < sources->len; i++) {
        g_autoptr(GVariant) each = g_variant_get_child_value(written, i);
        restore_source(sources->pdata[i], each);
    }
}
