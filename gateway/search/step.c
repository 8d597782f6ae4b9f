#include "gateway/search/step.h"

#include "records/formats.h"
#include "records/holding.h"

#include <string.h>

#define TEXTS "amay"
#define RECORD "(" TEXTS "aya(" TEXTS "i))"
#define BRANCH "(ay" TEXTS "iaumam" RECORD ")"
#define STEP "(a" BRANCH "at)"

#define PLAIN(member)                                                                              \
    {                                                                                              \
        offsetof(branch, member), sizeof(((branch *)NULL)->member)                                 \
    }

/* The members that hold no pointers, and that a fetch changes. */
static const struct {
    size_t offset;
    size_t size;
} plain_members[] = {
    PLAIN(report.state),   PLAIN(report.counted), PLAIN(report.hits),    PLAIN(report.reachable),
    PLAIN(report.partial), PLAIN(report.changed), PLAIN(report.fetched), PLAIN(report.skipped),
    PLAIN(report.repairs), PLAIN(report.spent),   PLAIN(start),          PLAIN(order),
    PLAIN(mark.position),  PLAIN(mark.hits),      PLAIN(mark.shift),     PLAIN(first_hits),
    PLAIN(furthest),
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

static GVariant *write_record(const record *found)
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

static record *read_record(GVariant *written)
{
    g_autoptr(GVariant) texts = g_variant_get_child_value(written, 0);
    g_autoptr(GVariant) bytes = g_variant_get_child_value(written, 1);
    g_autoptr(GVariant) holdings = g_variant_get_child_value(written, 2);
    record_original original = {format_named(text_at(texts, 0)), g_intern_string(text_at(texts, 1)),
                                g_bytes_new(g_variant_get_data(bytes), g_variant_get_size(bytes)),
                                text_at(texts, 2) ? g_ref_string_new(text_at(texts, 2)) : NULL,
                                text_at(texts, 3) ? g_ref_string_new(text_at(texts, 3)) : NULL};
    record *found = record_read(&original, NULL);
    record_original_clear(&original);
    for (size_t i = 0; found && i < g_variant_n_children(holdings); i++) {
        g_autoptr(GVariant) where = NULL;
        int status;
        g_variant_get_child(holdings, i, "(@" TEXTS "i)", &where, &status);
        holdings_add(&found->holdings,
                     &(holding){text_at(where, 0), text_at(where, 1), text_at(where, 2), status});
    }
    return found;
}

static GVariant *write_array(const char *type, const GArray *items, size_t item_size)
{
    return g_variant_new_fixed_array(G_VARIANT_TYPE(type), items ? items->data : NULL,
                                     items ? items->len : 0, item_size);
}

static GArray *read_array(GVariant *parent, size_t index, size_t item_size)
{
    g_autoptr(GVariant) items = g_variant_get_child_value(parent, index);
    return g_array_append_vals(g_array_new(false, false, item_size), g_variant_get_data(items),
                               g_variant_n_children(items));
}

static GVariant *write_branch(const branch *from)
{
    g_autoptr(GArray) plain = g_array_new(false, false, 1);
    for (size_t i = 0; i < G_N_ELEMENTS(plain_members); i++)
        g_array_append_vals(plain, (const char *)from + plain_members[i].offset,
                            plain_members[i].size);
    g_auto(GVariantBuilder) arrived = G_VARIANT_BUILDER_INIT(G_VARIANT_TYPE("am" RECORD));
    for (guint i = 0; from->arrived && i < from->arrived->len; i++)
        g_variant_builder_add(&arrived, "m@" RECORD,
                              from->arrived->pdata[i] ? write_record(from->arrived->pdata[i])
                                                      : NULL);
    const diag *problem = from->report.problem;
    const char *texts[] = {from->report.first_fault, problem ? problem->details : NULL,
                           problem ? problem->reason : NULL};
    return g_variant_new("(@ay@" TEXTS "i@aum@am" RECORD ")", write_array("y", plain, 1),
                         write_texts(texts, G_N_ELEMENTS(texts)), problem ? problem->code : 0,
                         write_array("u", from->mark.last_read, sizeof(guint)),
                         from->arrived ? g_variant_builder_end(&arrived) : NULL);
}

static void restore_branch(branch *to, GVariant *written)
{
    g_autoptr(GVariant) texts = NULL;
    g_autoptr(GVariant) arrived = NULL;
    int code;
    g_variant_get(written, "(@ay@" TEXTS "i@aum@am" RECORD ")", NULL, &texts, &code, NULL,
                  &arrived);
    bookmark_clear(&to->mark);
    to->mark.last_read = read_array(written, 3, sizeof(guint));
    g_autoptr(GArray) plain = read_array(written, 0, 1);
    for (size_t i = 0, at = 0; i < G_N_ELEMENTS(plain_members); at += plain_members[i++].size)
        memcpy((char *)to + plain_members[i].offset, plain->data + at, plain_members[i].size);
    to->cursor->is_sorted = to->order == ORDER_CLAIMED;

    g_free(to->report.first_fault);
    to->report.first_fault = g_strdup(text_at(texts, 0));
    diag_free(to->report.problem);
    to->report.problem = code ? diag_new(code, text_at(texts, 1), "%s", text_at(texts, 2)) : NULL;

    g_clear_pointer(&to->arrived, g_ptr_array_unref);
    to->arrived = arrived ? branch_new_arrivals() : NULL;
    for (size_t i = 0; arrived && i < g_variant_n_children(arrived); i++) {
        g_autoptr(GVariant) each = NULL;
        g_variant_get_child(arrived, i, "m@" RECORD, &each);
        g_ptr_array_add(to->arrived, each ? read_record(each) : NULL);
    }
}

GBytes *step_write(const GPtrArray *branches, const tail *tail)
{
    GVariantBuilder all;
    g_variant_builder_init(&all, G_VARIANT_TYPE("a" BRANCH));
    for (guint i = 0; i < branches->len; i++)
        g_variant_builder_add_value(&all, write_branch(branches->pdata[i]));
    g_autoptr(GArray) marks = tail ? tail_marks(tail) : NULL;
    g_autoptr(GVariant) step = g_variant_ref_sink(
        g_variant_new("(a" BRANCH "@at)", &all, write_array("t", marks, sizeof(guint64))));
    return g_variant_get_data_as_bytes(step);
}

void step_restore(GBytes *step, const GPtrArray *branches, tail *tail)
{
    g_autoptr(GVariant) written =
        g_variant_ref_sink(g_variant_new_from_bytes(G_VARIANT_TYPE(STEP), step, false));
    g_autoptr(GVariant) all = g_variant_get_child_value(written, 0);
    for (guint i = 0; i < branches->len; i++) {
        g_autoptr(GVariant) each = g_variant_get_child_value(all, i);
        restore_branch(branches->pdata[i], each);
    }
    g_autoptr(GArray) marks = read_array(written, 1, sizeof(guint64));
    if (tail)
        tail_restore(tail, marks);
}
