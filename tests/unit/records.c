#include "base/text/text.h"
#include "records/citation/enumeration.h"
#include "records/citation/openurl.h"
#include "records/formats/formats.h"
#include "records/marc/charset.h"
#include "records/marc/iso2709.h"
#include "tests/unit/unit.h"

#include <string.h>

#define LOST TEXT_REPLACEMENT

TEST(records, the_bytes_decide_the_charset)
{
    static const struct {
        const char *bytes;
        const char *configured;
        const char *text;
        unsigned repairs;
    } cases[] = {
        {"Caf\xC3\xA9", NULL, "Café", 0},
        {"Caf\xC3\xA9", "windows-1250", "Café", 0},
        {"Caf\xE2"
         "e",
         NULL, "Café", 0},
        {"A\x1Bp4\x1Bs", NULL, "A⁴", 0},
        {"85\x1Bp0\x1Bs26ʹ", NULL, "85⁰26ʹ", 0},
        {"\x1B$1!04!7o\x1B(B x", NULL, "中國 x", 0},
        {"\xEBt\xECs", NULL, "t͡s", 0},
        {"&#x4E2D; &#xZ; &#x110000;", NULL, "中 &#xZ; &#x110000;", 0},
        {"\x8A\xE1rka", "windows-1250", "Šárka", 0},
        {"\xCD\xBC\xCA\xE9\xB9\xDD", "gb18030", "图书馆", 0},
        {"a\xCD\xBC\xCA\xE9\xFFz", "gb18030", "a图书" LOST "z", 1},
        {"a\xD0z", NULL, "a" LOST "z", 1},
        {"a\x1B(Zbc", NULL, "a" LOST "bc", 1},
        {"end\xE2", NULL, "end" LOST, 1},
        {"čřž\xFF", NULL, "čřž" LOST, 1},
    };
    g_autoptr(arena) memory = arena_new();
    FOR_EACH (row, cases) {
        unsigned repairs = 0;
        size_t length = strlen(row->bytes);
        g_auto(charset_decoder) decoder =
            charset_decoder_for(row->bytes, length, row->configured, false);
        g_assert_cmpstr(charset_decode(&decoder, memory, row->bytes, length, &repairs), ==,
                        row->text);
        g_assert_cmpuint(repairs, ==, row->repairs);
    }
}

TEST(records, volume_issue_and_pages_are_found_in_many_styles)
{
    static const char *const cases[][2] = {
        {"Vol. 27, no. 3 (July 1948), p. 379-423", "27|3|379|423|1948"},
        {"New ser., v. 32, no. 4 (1973-74)", "32|4|||1973"},
        {"[Sv.] 22, (2008), s. 365-377", "22||365|377|2008"},
        {"Roč. 5, č. 1/2 (1999), s. 7", "5|1/2|7||1999"},
        {"no. 65, 1984, p. 6-15", "|65|6|15|1984"},
        {"第12卷第3期, 第45-50页", "12|3|45|50|"},
        {"176(1): 101-108", "176|1|101|108|"},
        {"Vitamin C in plants", "||||"},
    };
    g_autoptr(arena) memory = arena_new();
    FOR_EACH (row, cases) {
        enumeration found = enumeration_read(memory, (*row)[0]);
        const char *parts[] = {found.volume,    found.issue, found.first_page,
                               found.last_page, found.year,  NULL};
        for (size_t i = 0; i + 1 < G_N_ELEMENTS(parts); i++)
            parts[i] = parts[i] ? parts[i] : "";
        g_assert_cmpstr(arena_take(memory, g_strjoinv("|", (char **)parts)), ==, (*row)[1]);
    }
}

static GString *sample_record(void)
{
    static const char *const fields[][3] = {
        {"020", "a", "0306406152"},
        {"041", "a", "czeeng"},
        {"100", "a", "Čapek, Karel,"},
        {"245", "a", "The 图书 /"},
        {"260", "c", "c1921."},
        {"502", "a", "Thesis (Ph. D.)--Yale, 1984."},
        {"773", "g", "v. 1, no. 2, p. 3-4"},
        {"880", "6", "245-01"},
    };
    g_autoptr(arena) memory = arena_new();
    marc_record *marc = marc_new(memory);
    marc_add_control(marc, "008", "260101s1921    xx                  cze d");
    FOR_EACH (field, fields) {
        marc_add_field(marc, (*field)[0], '1', '4');
        marc_add_subfield(marc, *(*field)[1], (*field)[2]);
    }
    GString *bytes = g_string_new(NULL);
    g_assert_true(iso2709_write(marc, bytes, NULL));
    return bytes;
}

static void assert_writes_well(record *found, const record_format *format)
{
    g_autoptr(GString) out = g_string_new(NULL);
    g_auto(xml_writer) xml = xml_writer_on(out);
    format->write(found, openurl_of(found, (link_resolver){"http://resolver.example.org/", false}),
                  &xml);
    g_autoptr(xmlDoc) document = xml_parse(XML_KIND_OWN, out->str, out->len, NULL, NULL);
    g_assert_nonnull(document);
}

TEST(records, a_damaged_record_is_refused_or_can_be_written_in_every_format)
{
    static const char damage[] = "\x1D\x1E\x1F\x1B$(1p09 ab\xE2\xC3\xFF\0";
    g_autoptr(GRand) random = g_rand_new_with_seed(SEED);
    g_autoptr(GString) sound = sample_record();
    int read = 0;
    for (int round = 0; round < 10000; round++) {
        g_autoptr(GString) bytes = g_string_new_len(sound->str, (gssize)sound->len);
        for (int i = g_rand_int_range(random, 1, 6); i > 0; i--)
            bytes->str[g_rand_int_range(random, 0, (int)bytes->len)] = PICK(random, damage);
        if (round % 8 == 0)
            g_string_erase(bytes, g_rand_int_range(random, 0, (int)bytes->len),
                           round % 16 ? 1 : -1);

        g_autoptr(GBytes) original = g_bytes_new(bytes->str, bytes->len);
        g_autoptr(GError) error = NULL;
        g_autoptr(record) found =
            record_read(&(record_original){&format_iso2709, .bytes = original}, &error);
        g_assert_true(!found != !error);
        if (found) {
            read++;
            assert_writes_well(found, &format_marcxml);
            assert_writes_well(found, &format_dc);
        }
    }
    g_assert_cmpint(read, >, 2000);
}
