#include "gateway/config/twins.h"
#include "tests/unit/unit.h"

TEST(twins, spellings_of_one_address_have_one_key)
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
        {"z3950://z.example.org/a", "z3950://y.example.org/a", false},
        {"http://[2001:db8::1]:80/f?x=1", "https://[2001:DB8:0::1]/%66/?x=1", true},
        {"http://example.org/f?x=1", "http://example.org/f?x=2", false},
        {"https://ann@example.org/f", "https://bob@example.org/f", false},
        {"postgresql:///books", "postgres://ann@localhost:5432/books?connect_timeout=5", true},
        {"postgresql://db.example.org:6/books",
         "postgresql://?dbname=books&port=6&host=DB.example.org", true},
        {"postgresql://ann@db.example.org", "postgresql://db.example.org/ann", true},
        {"postgresql:///books", "postgresql:///books?host=db.example.org", false},
        {"postgresql:///books", "postgresql:///theses", false},
        {"odbc:DSN=one;UID=ann", "odbc:dsn=ONE;uid=ann", true},
        {"odbc:DSN=one", "odbc:DSN=two", false},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autofree char *one = twin_key(&(source_settings){.url = cases[i].one});
        g_autofree char *other = twin_key(&(source_settings){.url = cases[i].other});
        if (cases[i].is_same)
            g_assert_cmpstr(one, ==, other);
        else
            g_assert_cmpstr(one, !=, other);
    }
}
