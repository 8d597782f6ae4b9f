#include "gateway/search/journal_entry.h"

#include "records/formats/formats.h"
#include "records/marc/holding.h"

#include <string.h>

#define TEXTS "amay"
#define RECORD "(" TEXTS "aya(" TEXTS "i))"
#define ARRIVAL "(aybm" RECORD ")" /* its key, which is empty if it cannot be read */
#define BRANCH "(ay" TEXTS "ima" ARRIVAL ")"
#define STEP "a" BRANCH

#define PLAIN(member)                                                                              \
    {                                                                                              \
        offsetof(source_search, member), sizeof(((source_search *)NULL)->member)                   \
    }

/* The members that hold no pointers, and that a fetch changes. */
static const struct {
    size_t offset;
    size_t size;
} plain_members[] = {
    PLAIN(report.state),     PLAIN(report.counted), PLAIN(report.hits),
    PLAIN(report.reachable), PLAIN(report.partial), PLAIN(report.changed),
    PLAIN(report.fetched),   PLAIN(report.skipped), PLAIN(report.repairs),
    PLAIN(report.spent),     PLAIN(start),          PLAIN(order),
    PLAIN(mark.position),    PLAIN(mark.hits),      PLAIN(mark.shift),
    PLAIN(first_hits),       PLAIN(furthest),       PLAIN(wanted),
    PLAIN(purpose),          PLAIN(report.doubted), PLAIN(report.first_doubted),
};

static GVariant *write_texts(const char *const *texts, size_t count)
{
    GVariantBuilder all;
    g_variant_builder_init(&all, G_VARIANT_TYPE(TEXTS));
    for (size_t i = 0; i < count; i++)
        g_variant_builder_add(&all, "m@ay", texts[i] ? g_variant_new_bytestring(texts[i]) : NULL);
    return g_variant_builder_end(&all);
}

/* It lasts as long as the step's bytes. */
static const char *text_at(GVariant *texts, size_t index)
{
    g_autoptr(GVariant) text = NULL;
    g_variant_get_child(texts, index, "m@ay", &text);
    return text ? g_variant_get_bytestring(text) : NULL;
}

static GVariant *write_record(const arrival *found)
{
    const record_original *original = &found->original;
    GVariantBuilder holdings;
    g_variant_builder_init(&holdings, G_VARIANT_TYPE("a(" TEXTS "i)"));
    for (guint i = 0; found->holdings && i < found->holdings->len; i++) {
        const holding *each = &g_array_index(found->holdings, holding, i);
        const char *texts[] = {each->library, each->location, each->call_number};
        g_variant_builder_add(&holdings, "(@" TEXTS "i)", write_texts(texts, G_N_ELEMENTS(texts)),
                              each->status);
    }
    const char *texts[] = {original->format->name, original->charset, original->id,
                           original->origin};
    return g_variant_new("(@" TEXTS "@aya(" TEXTS "i))", write_texts(texts, G_N_ELEMENTS(texts)),
                         g_variant_new_from_bytes(G_VARIANT_TYPE_BYTESTRING, original->bytes, true),
                         &holdings);
}

static void read_record(arrival *to, GVariant *written)
{
    g_autoptr(GVariant) texts = g_variant_get_child_value(written, 0);
    g_autoptr(GVariant) bytes = g_variant_get_child_value(written, 1);
    g_autoptr(GVariant) holdings = g_variant_get_child_value(written, 2);
    to->original =
        (record_original){format_named(text_at(texts, 0)), g_intern_string(text_at(texts, 1)),
                          g_bytes_new(g_variant_get_data(bytes), g_variant_get_size(bytes)),
                          text_at(texts, 2) ? g_ref_string_new(text_at(texts, 2)) : NULL,
                          text_at(texts, 3) ? g_ref_string_new(text_at(texts, 3)) : NULL};
    for (size_t i = 0; i < g_variant_n_children(holdings); i++) {
        g_autoptr(GVariant) where = NULL;
        int status;
        g_variant_get_child(holdings, i, "(@" TEXTS "i)", &where, &status);
        holdings_add(&to->holdings,
                     &(holding){text_at(where, 0), text_at(where, 1), text_at(where, 2), status});
    }
}

static GVariant *write_bytes(const void *bytes, size_t length)
{
    return g_variant_new_fixed_array(G_VARIANT_TYPE_BYTE, bytes, length, 1);
}

static GVariant *write_arrivals(const GPtrArray *arrivals, bool has_records)
{
    GVariantBuilder all;
    g_variant_builder_init(&all, G_VARIANT_TYPE("a" ARRIVAL));
    for (guint i = 0; i < arrivals->len; i++) {
        const arrival *each = arrival_at(arrivals, i);
        g_variant_builder_add(
            &all, "(@aybm@" RECORD ")", write_bytes(&each->key, each->fault ? 0 : sizeof each->key),
            each->is_outdated, has_records && !each->fault ? write_record(each) : NULL);
    }
    return g_variant_builder_end(&all);
}

static GPtrArray *read_arrivals(GVariant *written)
{
    GPtrArray *all = arrivals_new();
    for (size_t i = 0; i < g_variant_n_children(written); i++) {
        g_autoptr(GVariant) key = NULL;
        g_autoptr(GVariant) found = NULL;
        gboolean is_outdated;
        g_variant_get_child(written, i, "(@aybm@" RECORD ")", &key, &is_outdated, &found);
        arrival *each = g_new0(arrival, 1);
        each->is_outdated = is_outdated;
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

static GVariant *write_search(const source_search *from, bool has_records)
{
    g_autoptr(GArray) plain = g_array_new(false, false, 1);
    for (size_t i = 0; i < G_N_ELEMENTS(plain_members); i++)
        g_array_append_vals(plain, (const char *)from + plain_members[i].offset,
                            plain_members[i].size);

    const diag *problem = from->report.problem;
    const char *texts[] = {from->report.first_fault, problem ? problem->details : NULL,
                           problem ? problem->reason : NULL};
    return g_variant_new("(@ay@" TEXTS "im@a" ARRIVAL ")", write_bytes(plain->data, plain->len),
                         write_texts(texts, G_N_ELEMENTS(texts)), problem ? problem->code : 0,
                         from->arrived ? write_arrivals(from->arrived, has_records) : NULL);
}

static void restore_search(source_search *to, GVariant *written)
{
    g_autoptr(GVariant) members = NULL;
    g_autoptr(GVariant) texts = NULL;
    g_autoptr(GVariant) arrived = NULL;
    int code;
    g_variant_get(written, "(@ay@" TEXTS "im@a" ARRIVAL ")", &members, &texts, &code, &arrived);

    const char *plain = g_variant_get_data(members);
    for (size_t i = 0; i < G_N_ELEMENTS(plain_members); plain += plain_members[i++].size)
        memcpy((char *)to + plain_members[i].offset, plain, plain_members[i].size);
    to->cursor->is_sorted = to->order == ORDER_CLAIMED;

    g_free(to->report.first_fault);
    to->report.first_fault = g_strdup(text_at(texts, 0));
    diag_free(to->report.problem);
    to->report.problem = code ? diag_new(code, text_at(texts, 1), "%s", text_at(texts, 2)) : NULL;
    source_search_set_arrived(to, arrived ? read_arrivals(arrived) : NULL);
}

GBytes *step_write(const GPtrArray *searches, bool has_records)
{
    GVariantBuilder all;
    g_variant_builder_init(&all, G_VARIANT_TYPE(STEP));
    for (guint i = 0; i < searches->len; i++)
        g_variant_builder_add_value(&all, write_search(searches->pdata[i], has_records));
    g_autoptr(GVariant) step = g_variant_ref_sink(g_variant_builder_end(&all));
    return g_variant_get_data_as_bytes(step);
}

void step_restore(GBytes *step, const GPtrArray *searches)
{
    g_autoptr(GVariant) written =
        g_variant_ref_sink(g_variant_new_from_bytes(G_VARIANT_TYPE(STEP), step, false));
    for (guint i = 0; i < searches->len; i++) {
        g_autoptr(GVariant) each = g_variant_get_child_value(written, i);
        restore_search(searches->pdata[i], each);
    }
}
