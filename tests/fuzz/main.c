/* One program holds every harness, and the environment's HARNESS chooses. */
#include "tests/fuzz/fuzz.h"

#include <stdint.h>
#include <string.h>
#include <yaz/log.h>

static const struct {
    const char *name;
    harness_fn *run;
} harnesses[] = {
    {"cql", fuzz_cql},
    {"sort-keys", fuzz_sort_keys},
    {"iso2709", fuzz_record_file},
    {"kbart", fuzz_kbart},
    {"openurl", fuzz_openurl},
    {"soap", fuzz_soap},
    {"z3950", fuzz_z3950},
    {"text-files", fuzz_record_file},
    {"archives", fuzz_record_file},
    {"kept-pages", fuzz_kept_page},
    {"solr", fuzz_solr},
    {"z3950-server", fuzz_z3950_server},
    {"warc", fuzz_warc},
};

void fuzz_require_xml(const GString *text)
{
    xmlDoc *document = xmlReadMemory(text->str, (int)text->len, NULL, "UTF-8",
                                     XML_PARSE_NONET | XML_PARSE_HUGE | XML_PARSE_NOWARNING);
    g_assert_nonnull(document);
    xmlFreeDoc(document);
}

static harness_fn *choose(void)
{
    xml_reader_init();
    yaz_log_init_level(0);
    for (size_t i = 0; i < G_N_ELEMENTS(harnesses); i++)
        if (g_strcmp0(g_getenv("HARNESS"), harnesses[i].name) == 0)
            return harnesses[i].run;
    g_error("HARNESS must name one, such as cql");
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    static harness_fn *chosen;
    chosen = chosen ? chosen : choose();
    g_autofree char *input = g_malloc0(size + 1);
    memcpy(input, data, size);
    chosen(input, size);
    return 0;
}
