#include "backends/location.h"
#include "backends/sru/settings.h"
#include "backends/store/settings.h"
#include "backends/table/settings.h"
#include "backends/z3950/settings.h"
#include "tests/unit/unit.h"

/* The registry cannot be linked here, since whole back ends need the real loop. */
static const backend *backend_accepting(const char *url, const char *keys)
{
    static const backend backends[] = {{.config = &table_config},
                                       {.config = &store_config},
                                       {.config = &sru_config},
                                       {.config = &z3950_config}};
    FOR_EACH (each, backends)
        if (each->config->accepts(url, keys))
            return each;
    g_assert_not_reached();
}

static source_location *locate(const char *url, const char *table)
{
    g_autoptr(arena) scratch = arena_new();
    source_settings *settings =
        source_settings_new(scratch, backend_accepting(url, table ? "table" : ""));
    settings->url = url;
    if (table)
        ((table_settings *)settings)->table.name = table;
    return source_location_new(settings);
}

static bool overlap(const char *url, const char *table, const char *other_url,
                    const char *other_table)
{
    g_autoptr(source_location) one = locate(url, table);
    g_autoptr(source_location) other = locate(other_url, other_table);
    return source_locations_overlap(one, other);
}

TEST(locations, spellings_of_one_address_overlap)
{
    static const struct {
        const char *one;
        const char *other;
        bool is_same;
    } cases[] = {
        {"z3950://127.0.0.1:2100/a", "z3950://LocalHost.:2100/A", true},
        {"z3950://127.0.0.1:2100/a", "tcp:[::1]:2100/a", true},
        {"z3950://z.example.org:210/Default", "z3950://Z.example.org", true},
        {"z3950://z.example.org/a", "z3950://z.example.org:2100/a", false},
        {"z3950://z.example.org/a", "z3950://z.example.org/ab", false},
        {"z3950://z.example.org/b", "z3950://z.example.org/b+b", true},
        {"z3950://z.example.org/a+B", "z3950://z.example.org/c+b", true},
        {"z3950://z.example.org/a+b", "z3950://z.example.org/c+d", false},
        {"z3950://z.example.org/a", "z3950://y.example.org/a", false},
        {"http://[2001:db8::1]:80/f?x=1", "https://[2001:DB8:0::1]/%66/?x=1", true},
        {"http://example.org/f?x=1", "http://example.org/f?x=2", false},
        {"http://example.org/f?x=1&y=a+b", "http://example.org/f?y=a%20b&&x=1", true},
        {"http://example.org/f?x=1&y=2", "http://example.org/f?x=2&y=1", false},
        {"http://example.org/a/f", "http://example.org/./a/b/../f/.", true},
        {"http://example.org/f", "http://example.org/a%2Fb/%2e%2E/f", true},
        {"http://example.org/a/f", "http://example.org/a/../f", false},
        {"z3950://lib%2Fsecret@z.example.org/a", "z3950://lib:secret@z.example.org/a", true},
        {"z3950://lib%2Fsecret@z.example.org/a", "z3950://bib:secret@z.example.org/a", false},
        {"https://ann@example.org/f", "https://bob@example.org/f", false},
        {"postgresql:///books", "postgres://ann@localhost:5432/books?connect_timeout=5", true},
        {"postgresql://db.example.org:6/books",
         "postgresql://?dbname=books&port=6&host=DB.example.org", true},
        {"postgresql://ann@db.example.org", "postgresql://db.example.org/ann", true},
        {"postgresql:///books", "postgresql:///books?host=db.example.org", false},
        {"postgresql:///books", "postgresql:///theses", false},
        {"odbc:DSN=one;UID=ann", "odbc:dsn=ONE;uid=ann", true},
        {"odbc:DSN=one", "odbc:DSN=two", false},
        {"odbc:one", "odbc:DSN=one;Charset=utf8;", true},
        {"odbc:Driver=M;Server=h;Database=a", "odbc:database={a}; SERVER=H;Port=3306;Driver={M};",
         true},
        {"odbc:Driver=M;Server=h;Database=a", "odbc:Driver=M;Server=h;Database=b", false},
        {"odbc:Driver=M;Server=h;Database=a", "odbc:Driver=M;Server=g;Database=a", false},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++)
        g_assert_cmpint(overlap(cases[i].one, NULL, cases[i].other, NULL), ==, cases[i].is_same);
}

TEST(locations, a_store_overlaps_its_own_tables_and_no_others)
{
    g_assert_true(overlap("sqlite:/a.db", NULL, "sqlite:/a.db", "filing"));
    g_assert_false(overlap("sqlite:/a.db", "loans", "sqlite:/a.db", "books"));
    g_assert_true(
        overlap("postgresql://ann@h/a", "t", "odbc:Driver=P;Server=h;Database=a;UID=ann", "t"));
    g_assert_true(
        overlap("postgresql://h/a", NULL, "odbc:Driver=P;Server=h;Database=a", "srugate.records"));
    g_assert_true(overlap("postgresql:///a", NULL, "postgresql://ann@/a", "srugate.records"));
    g_assert_false(overlap("postgresql://ann@/a", NULL, "postgresql://ann@/a", "books"));
    g_assert_false(overlap("postgresql:///a", NULL, "postgresql:///a", "books"));
}

TEST(locations, a_table_is_the_same_with_and_without_its_schema)
{
    static const struct {
        const char *one;
        const char *other;
        bool is_same;
    } cases[] = {
        {"loans", "public.loans", true},          {"\"Public\".\"LOANS\"", "loans", true},
        {"a.public.loans", "public.loans", true}, {"VÝPŮJČKY", "[dbo].`výpůjčky`", true},
        {"public.loans", "archive.loans", false}, {"loans", "public.old_loans", false},
        {"records", "srugate.records", true},     {NULL, "Records", true},
        {NULL, "a.\"srugate\".records", true},    {NULL, "public.records", false},
    };
    FOR_EACH (row, cases)
        g_assert_cmpint(overlap("postgresql:///a", row->one, "postgresql:///a", row->other), ==,
                        row->is_same);
}
