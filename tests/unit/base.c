/* Tests arenas, and the rules for text that every other folder relies on. */
#include "base/arena.h"
#include "base/text/date.h"
#include "base/text/edit_distance.h"
#include "base/text/fold.h"
#include "base/text/identifier.h"
#include "base/text/language.h"
#include "base/text/quantity.h"
#include "base/text/text.h"
#include "base/text/unfold.h"
#include "base/xml/reader.h"
#include "base/xml/writer.h"
#include "tests/unit/unit.h"

#include <string.h>

TEST(base, folding_drops_case_accents_and_punctuation)
{
    static const char *const cases[][2] = {
        {"Příliš ŽLUŤOUČKÝ kůň", " prilis zlutoucky kun"},
        {"Łódź, Straße & Ærø!", " lodz strasse aero"},
        {"圖書館ABC学", " 图 书 馆 abc 学"},
        {"ＣＯＶＩＤ－１９", " covid 19"},
        {"Чехов", " чехов"},
        {"Han-chʻao", " han chao"},
        {"?!", ""},
    };
    FOR_EACH (row, cases) {
        g_autofree char *folded = fold((*row)[0]);
        g_assert_cmpstr(folded, ==, (*row)[1]);
    }
}

TEST(base, clean_text_is_composed_and_counts_its_repairs)
{
    g_autoptr(arena) memory = arena_new();
    unsigned repairs = 0;
    const char dirty[] = "Mu\xCC\x88ller\x0B\xFF\0!";
    g_assert_cmpstr(text_clean(memory, dirty, sizeof dirty - 1, &repairs), ==,
                    "Müller" TEXT_REPLACEMENT TEXT_REPLACEMENT TEXT_REPLACEMENT "!");
    g_assert_cmpuint(repairs, ==, 3);
}

TEST(base, identifiers_have_one_spelling)
{
    static const struct {
        const char *text;
        identifier expected;
    } cases[] = {
        {"978-0-306-40615-7", {IDENTIFIER_ISBN, "9780306406157", "0306406152"}},
        {"urn:isbn:0-8044-2957-x (pbk.)", {IDENTIFIER_ISBN, "080442957X", "9780804429573"}},
        {"979-10-90636-07-1", {IDENTIFIER_ISBN, "9791090636071", NULL}},
        {"ISSN 00280836", {IDENTIFIER_ISSN, "0028-0836", "00280836"}},
        {"https://doi.org/10.1000/a%3Cb", {IDENTIFIER_DOI, "10.1000/a<b", NULL}},
        {"info:lccn/n 78-890351", {IDENTIFIER_LCCN, "n78890351", NULL}},
        {"0306406153", {IDENTIFIER_OTHER, "0306406153", NULL}},
    };
    g_autoptr(arena) memory = arena_new();
    FOR_EACH (row, cases) {
        identifier id = identifier_recognise(memory, row->text);
        g_assert_cmpstr(id.value, ==, row->expected.value);
        g_assert_cmpstr(id.variant, ==, row->expected.variant);
        g_assert_cmpint(id.kind, ==, row->expected.kind);
    }
}

TEST(base, dates_are_spans)
{
    date_span span;
    g_assert_true(date_find("[c1921?]", &span));
    g_assert_true(span.first == 19210101 && span.last == 19211231);
    g_assert_true(date_find("2020-02-29T10:00:00Z", &span));
    g_assert_true(span.first == 20200229 && span.last == 20200229);
    g_assert_false(date_find("no. 12345", &span));
    g_assert_false(date_parse("2021-02-29", &span));
}

TEST(base, languages_become_marc_codes)
{
    g_assert_cmpstr(language_marc_code("cs"), ==, "cze");
    g_assert_cmpstr(language_marc_code("zh-Hans"), ==, "chi");
    g_assert_cmpstr(language_marc_code("ENG"), ==, "eng");
    g_assert_null(language_marc_code("Czech"));
}

TEST(base, quantities_have_units)
{
    gint64 time;
    size_t size;
    g_assert_true(quantity_of_time("1.5s", &time) && time == 1500);
    g_assert_true(quantity_of_time("10 Min", &time) && time == 600000);
    g_assert_true(quantity_of_time("8", &time) && time == 8000);
    g_assert_true(quantity_of_bytes("64KiB", &size) && size == 65536);
    g_assert_false(quantity_of_time("1,5s", &time));
    g_assert_false(quantity_of_time("-1", &time));
    g_assert_false(quantity_of_bytes("8 apples", &size));
}

static size_t plain_distance(const char *a, const char *b)
{
    if (!*a || !*b)
        return strlen(a) + strlen(b);
    size_t changed = plain_distance(a + 1, b + 1) + (*a != *b);
    size_t without_a = plain_distance(a + 1, b) + 1;
    size_t without_b = plain_distance(a, b + 1) + 1;
    size_t swapped = a[1] == b[0] && a[0] == b[1] ? plain_distance(a + 2, b + 2) + 1 : changed;
    return MIN(MIN(changed, swapped), MIN(without_a, without_b));
}

TEST(base, edit_distance_agrees_with_its_definition)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(SEED);
    for (int round = 0; round < 3000; round++) {
        char texts[2][7] = {"", ""};
        for (int which = 0; which < 2; which++)
            for (int i = g_rand_int_range(random, 0, 7); i-- > 0;)
                texts[which][i] = (char)g_rand_int_range(random, 'a', 'd');
        size_t most = round % 4;
        size_t expected = plain_distance(texts[0], texts[1]);
        g_assert_cmpuint(edit_distance(texts[0], texts[1], most), ==, MIN(expected, most + 1));
    }
}

TEST(base, any_bytes_are_written_as_xml_that_reads_back)
{
    static const char *const pieces[] = {"<",  "]]>", "&",    "\"",   "\r",
                                         "\n", "\t",  "\x01", "a",    "č",
                                         "图", " ",   "\xFF", "\xC4", "\xEF\xBF\xBF"};
    g_autoptr(GRand) random = g_rand_new_with_seed(SEED);
    for (int round = 0; round < 2000; round++) {
        g_autoptr(GString) text = g_string_new(NULL);
        for (int i = 0; i < 8; i++)
            g_string_append(text, PICK(random, pieces));
        g_autoptr(GString) out = g_string_new(NULL);
        g_auto(xml_writer) xml = xml_writer_on(out);
        xml_open(&xml, "a");
        xml_attribute(&xml, "b", text->str);
        xml_text(&xml, text->str);
        xml_close(&xml);

        g_autoptr(xmlDoc) document = xml_parse(XML_KIND_OWN, out->str, out->len, NULL, NULL);
        g_assert_nonnull(document);
        g_autoptr(arena) memory = arena_new();
        const char *expected = text_clean(memory, text->str, text->len, &(unsigned){0});
        g_assert_cmpstr(xml_content(memory, xmlDocGetRootElement(document)), ==, expected);
        g_assert_cmpstr(xml_property(memory, xmlDocGetRootElement(document), "b"), ==, expected);
    }
}

TEST(base, unfolding_knows_every_character_that_gives_a_letter)
{
    for (gunichar c = '0'; c < 0x32000; c++) {
        if (!g_unichar_isalnum(c) && !g_unichar_ismark(c))
            continue;
        char text[8] = "";
        g_unichar_to_utf8(c, text);
        g_autofree char *folded = fold(text);
        for (const char *p = folded; *p; p = g_utf8_next_char(p)) {
            gunichar letter = g_utf8_get_char(p);
            bool is_known = letter == ' ' || letter == c;
            for (unfold_kind kind = 0; kind < UNFOLD_KIND_COUNT; kind++)
                is_known |= strstr(unfold(letter, kind), text) != NULL;
            if (!is_known)
                g_test_fail_printf("U+%04X gives U+%04X", c, letter);
        }
    }
}

static char *random_text(GRand *random, const char *alphabet)
{
    GString *text = g_string_new(NULL);
    for (int left = g_rand_int_range(random, 0, 70); left > 0; left--)
        g_string_append_c(text, alphabet[g_rand_int_range(random, 0, (int)strlen(alphabet))]);
    return g_string_free(text, false);
}

/* Adding a character that the function drops sends the same text down the slow path. */
TEST(base, plain_text_is_folded_and_squeezed_as_any_other)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(SEED);
    for (int i = 0; i < 20000; i++) {
        g_autoptr(arena) scratch = arena_new();
        g_autofree char *text = random_text(random, i % 2 ? "aZ  " : "azAZ09 @[`{/:~\x7F");
        g_autofree char *quick = fold(text);
        g_autofree char *slow = fold(arena_printf(scratch, "\u200B%s", text));
        g_assert_cmpstr(quick, ==, slow);
        g_assert_cmpstr(text_squeeze(scratch, text), ==,
                        text_squeeze(scratch, arena_printf(scratch, "%s\n", text)));
    }
}

TEST(base, a_bad_byte_is_found_at_any_place_in_a_block)
{
    for (size_t length = 1; length < 50; length++) {
        for (size_t at = 0; at < length; at++) {
            g_autoptr(arena) scratch = arena_new();
            g_autofree char *text = g_strnfill(length, 'a');
            g_assert_true(text_is_utf8(text, length));
            text[at] = '\xFF';
            g_assert_false(text_is_utf8(text, length));
            unsigned repairs = 0;
            const char *clean = text_clean(scratch, text, length, &repairs);
            g_assert_cmpuint(repairs, ==, 1);
            g_assert_true(strstr(clean, TEXT_REPLACEMENT) == clean + at);
        }
    }
}

TEST(base, pieces_of_an_arena_are_aligned_and_apart)
{
    enum { PIECES = 2000 };
    g_autoptr(GRand) random = g_rand_new_with_seed(SEED);
    g_autoptr(arena) memory = arena_sized_new(13);
    guchar *pieces[PIECES];
    size_t sizes[PIECES];
    for (int i = 0; i < PIECES; i++) {
        sizes[i] = g_rand_int_range(random, 0, i % 50 ? 100 : 70000);
        pieces[i] = memset(arena_reserve(memory, sizes[i]), i % 256, sizes[i]);
        g_assert_cmpuint(GPOINTER_TO_SIZE(pieces[i]) % sizeof(gint64), ==, 0);
    }
    for (int i = 0; i < PIECES; i++)
        for (size_t at = 0; at < sizes[i]; at++)
            g_assert_cmpuint(pieces[i][at], ==, i % 256);
}
