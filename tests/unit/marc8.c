/* Text that is written in MARC-8, and read back. */
#include "records/marc/marc8.h"

#include "base/text/text.h"
#include "records/marc/charset.h"
#include "tests/unit/unit.h"

#define ESC "\x1B"

static void expect_round_trip(const char *text)
{
    g_autoptr(arena) scratch = arena_new();
    const char *clean = text_repair(scratch, text, NULL);
    const char *bytes = marc8_from_text(scratch, clean);
    g_auto(charset_decoder) decoder = {.has_references = true};
    unsigned repairs = 0;
    g_assert_cmpstr(charset_decode(&decoder, scratch, bytes, strlen(bytes), &repairs), ==, clean);
    g_assert_cmpuint(repairs, ==, 0);
}

TEST(marc8, text_gets_the_codes_of_the_standard)
{
    static const char *const cases[][2] = {
        {"Salt & pepper", "Salt & pepper"},
        {"Čůł", "\xE9"
                "C\xEAu\xB1"},
        {"ợ", "\xF2\xBC"},
        {"t\u0361s", "\xEBt\xECs"},
        {"t\uFE20s\uFE21", "\xEBt\xECs"},
        {"中文 a", ESC "$1!04!BX" ESC "(B a"},
        {"мир", ESC "(NMIR" ESC "(B"},
        {"H₂O", "H" ESC "b2" ESC "sO"},
        {"\xC2\x98The \xC2\x9Csalt", "\x88The \x89salt"},
        {"ก𠮷\n", "&#x0E01;&#x20BB7;&#x000A;"},
        {"&#x41;", "&#x0026;#x41;"},
        {"a&amp;b", "a&amp;b"},
    };
    g_autoptr(arena) scratch = arena_new();
    FOR_EACH (row, cases)
        g_assert_cmpstr(marc8_from_text(scratch, (*row)[0]), ==, (*row)[1]);
}

TEST(marc8, every_kind_of_character_reads_back)
{
    for (gunichar c = ' '; c < 0x21000; c += c < 0x2200 ? 1 : 37) {
        char text[8] = {0};
        g_unichar_to_utf8(c, text);
        g_autofree char *repeated = g_strconcat(text, "a", text, text, "b", NULL);
        if (g_unichar_validate(c))
            expect_round_trip(repeated);
    }
}

TEST(marc8, any_mixture_of_scripts_and_accents_reads_back)
{
    static const char *const pieces[] = {
        "a",      "Ř",      "ệ",  " ",      "&",      "&amp;",  "&#65;",  "&#x41;",
        "#",      ";",      "中", "书",     "한",     "й",      "ё",      "Ґ",
        "ά",      "Ω",      "ש",  "\u05B8", "ب",      "\u064E", "²",      "₂",
        "ก",      "\u0E31", "𠮷", "\u0301", "\u030C", "\u0350", "\u0361", "\u0360",
        "\uFE21", "\u200D", "\t", "\u3000", "€",      "ß"};
    g_autoptr(GRand) random = g_rand_new_with_seed(SEED);
    for (int i = 0; i < 5000; i++) {
        g_autoptr(GString) text = g_string_new(NULL);
        for (int left = g_rand_int_range(random, 1, 8); left > 0; left--)
            g_string_append(text, PICK(random, pieces));
        expect_round_trip(text->str);
    }
}
