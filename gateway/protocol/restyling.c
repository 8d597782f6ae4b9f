#include "gateway/protocol/restyling.h"

#include "base/log.h"

typedef struct {
    size_t offset;
    char *xml; /* the stylesheet's input, and then its output; NULL if it has failed */
} gap;

struct restyling {
    errand errand;
    const config *config; /* which has the schema */
    const user_schema *schema;
    GArray *gaps;
    GError *first_failure;
    atomic_bool cancelled;

    const sru_request *request;
    GString *reply;
    loop_fn *done;
    void *context;
};

static void cancel(errand *errand)
{
    ((restyling *)errand)->cancelled = true;
}

static void clear_gap(void *data)
{
    g_free(((gap *)data)->xml);
}

restyling *restyling_new(const sru_request *request, const config *config)
{
    restyling *self = g_new(restyling, 1);
    *self = (restyling){.errand.cancel = cancel,
                        .config = config_ref(config),
                        .schema = request->user_schema,
                        .gaps = g_array_new(false, false, sizeof(gap)),
                        .request = request};
    g_array_set_clear_func(self->gaps, clear_gap);
    return self;
}

void restyling_add(restyling *restyling, xml_writer *xml, sru_content_fn *write,
                   const void *context)
{
    GString *input = g_string_new(NULL);
    g_auto(xml_writer) inner = xml_writer_on(input);
    write(&inner, context);
    xml_text(xml, "");
    g_array_append_vals(restyling->gaps, &(gap){xml->out->len, g_string_free(input, false)}, 1);
}

static void work(void *context)
{
    restyling *self = context;
    for (guint i = 0; i < self->gaps->len && !self->cancelled; i++) {
        gap *each = &g_array_index(self->gaps, gap, i);
        g_autofree char *input = each->xml;
        each->xml = stylesheet_apply(self->schema->stylesheet, input,
                                     self->first_failure ? NULL : &self->first_failure);
    }
}

static void write_output(xml_writer *xml, const void *output)
{
    xml_markup(xml, output);
}

static void fill_gaps(const restyling *self)
{
    g_autofree char *around = g_strdup(self->reply->str);
    g_auto(xml_writer) xml = xml_writer_on(g_string_truncate(self->reply, 0));
    size_t copied = 0;
    for (guint i = 0; i < self->gaps->len; i++) {
        const gap *each = &g_array_index(self->gaps, gap, i);
        g_string_append_len(self->reply, around + copied, (gssize)(each->offset - copied));
        copied = each->offset;
        if (each->xml)
            sru_write_record_data(&xml, self->request, self->schema->identifier, write_output,
                                  each->xml);
        else
            sru_write_surrogate(&xml, self->request, DIAG_RECORD_NOT_IN_SCHEMA,
                                "the stylesheet has failed; srugate's log says why");
    }
    g_string_append(self->reply, around + copied);
}

static void finish(void *context)
{
    g_autofree restyling *self = context;
    if (self->first_failure)
        log_line("schema \"%s\": %s", self->schema->name, self->first_failure->message);
    if (!self->cancelled) {
        fill_gaps(self);
        self->done(self->context);
    }
    g_clear_error(&self->first_failure);
    g_array_unref(self->gaps);
    config_unref(self->config);
}

errand *restyling_start(restyling *restyling, workers *workers, GString *reply, loop_fn *done,
                        void *context)
{
    restyling->reply = reply;
    restyling->done = done;
    restyling->context = context;
    workers_submit(workers, work, finish, restyling);
    return &restyling->errand;
}
