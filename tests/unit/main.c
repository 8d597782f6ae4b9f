#include "base/xml/reader.h"
#include "ingest/describe/extraction.h"
#include "ingest/describe/extractor_main.h"
#include "tests/unit/unit.h"

typedef struct {
    const char *path;
    void (*run)(void);
} unit;

static GArray *units;

void unit_register(const char *path, void (*test)(void))
{
    if (!units)
        units = g_array_new(false, false, sizeof(unit));
    g_array_append_vals(units, &(unit){path, test}, 1);
}

int main(int count, char **arguments)
{
    xml_reader_init();
    /* A test that reads a document starts this program again, as its child process. */
    if (g_strcmp0(arguments[1], EXTRACTION_COMMAND) == 0)
        extractor_run();
    g_test_init(&count, &arguments, NULL);
    for (guint i = 0; i < units->len; i++)
        g_test_add_func(g_array_index(units, unit, i).path, g_array_index(units, unit, i).run);
    return g_test_run();
}
