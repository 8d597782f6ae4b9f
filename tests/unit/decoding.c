/* Tests of base/text/decode.h and base/text/form.h. */
#include "base/text/decode.h"
#include "base/text/form.h"
#include "tests/unit/unit.h"

#include <string.h>
#include <unicode/ucnv.h>

#define BYTES(literal) literal, sizeof(literal) - 1

TEST(decoding, bytes_are_read_in_the_declared_charset)
{
    static const struct {
        const char *bytes;
        size_t length;
        const char *charset, *text;
        unsigned repairs;
    } cases[] = {
        {BYTES(""), "cp1250", "", 0},
        {BYTES("Kůň"), NULL, "Kůň", 0},
        {BYTES("K\xF9\xF2"), NULL, "K\uFFFD\uFFFD", 2},
        {BYTES("K\xF9\xF2"), "Windows-1250", "Kůň", 0},
        {BYTES("é"), "latin1", "Ã©", 0},
        {BYTES("\x92\x9C"), "ISO-8859-1", "’œ", 0},
        {BYTES("é"), "us-ascii", "\uFFFD\uFFFD", 2},
        {BYTES("\xE9\x46\x95\x34\xB2\x35"), "gb2312", "镕𠮷", 0},
        {BYTES("\xCD<\xCD\xBC\xCD"), "gbk", "\uFFFD<图\uFFFD", 2},
        {BYTES("\x1B$B?^=q\x1B(B"), "iso-2022-jp", "図書", 0},
        {BYTES("a\0\x00\xD8z\0"), "utf-16", "a\uFFFDz", 1},
        {BYTES("\uFEFFKůň"), "cp1250", "Kůň", 0},
        {BYTES("\uFEFF"), NULL, "", 0},
        {BYTES("\xFF\xFEK\0\x6F\x01"), "unknown", "Ků", 0},
        {BYTES("\xFE\xFF\0K\x01"), NULL, "K\uFFFD", 1},
        {BYTES("\xFF\xFE\0\0K\0\0\0"), NULL, "K", 0},
    };
    FOR_EACH (row, cases) {
        unsigned repairs = 0;
        g_autoptr(GBytes) text = text_decode_file(row->bytes, row->length, row->charset, &repairs);
        g_assert_cmpmem(g_bytes_get_data(text, NULL), g_bytes_get_size(text), row->text,
                        strlen(row->text));
        g_assert_cmpuint(repairs, ==, row->repairs);
    }
}

TEST(decoding, an_unknown_charset_gives_nothing)
{
    static const char *const labels[] = {"", "marc-8", "../file", "utf-8,locale=ja"};
    FOR_EACH (label, labels)
        g_assert_null(text_decode("a", 1, *label, &(unsigned){0}));
}

TEST(decoding, any_bytes_in_any_charset_give_valid_utf8)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(SEED);
    for (int i = 0; i < 100 * ucnv_countAvailable(); i++) {
        char bytes[24];
        size_t length = g_rand_int_range(random, 1, sizeof bytes);
        for (size_t at = 0; at < length; at++)
            bytes[at] = (char)g_rand_int(random);
        const char *charset = ucnv_getAvailableName(i % ucnv_countAvailable());
        g_autoptr(GBytes) decoded = text_decode(bytes, length, charset, &(unsigned){0});
        const char *text = g_bytes_get_data(decoded, &length);
        /* GLib stops at a NUL, which is valid here. */
        for (const char *stop, *end = text + length; text < end; text = stop + 1)
            g_assert_true(g_utf8_validate_len(text, end - text, &stop) || !*stop);
    }
}

TEST(decoding, declarations_are_found)
{
    static const struct {
        char *(*find)(const char *bytes, size_t length);
        const char *text, *label;
    } cases[] = {
        {charset_in_xml_declaration, " <?xml version='1.0' encoding = 'koi8-r'?>", "koi8-r"},
        {charset_in_xml_declaration, "<?xml version='1.0'?><a encoding='koi8-r'/>", NULL},
        {charset_in_xml_declaration, "<?xml version='1.0' encoding='UTF-16'?>", "UTF-8"},
        {charset_in_xml_declaration, "<a encoding='koi8-r'/>", NULL},
        {charset_in_html_meta, "<p>\xFF<META CHARSET=gbk>", "gbk"},
        {charset_in_html_meta, "<meta content='text/html; charset=big5' http-equiv=x>", "big5"},
        {charset_in_html_meta, "<meta name=a><script charset=gbk>", NULL},
        {charset_in_html_meta, "<!-- <meta charset=gbk> --><meta charset=big5>", "big5"},
        {charset_in_html_meta, "<script>w('<meta charset=gbk>')</script>", NULL},
        {charset_in_html_meta, "<script src='a'/><meta name='a' charset='gbk'/>", "gbk"},
        {charset_in_html_meta, "<meta name=a content='on charset=gbk'><meta charset=big5>", "big5"},
    };
    FOR_EACH (row, cases) {
        g_autofree char *label = row->find(row->text, strlen(row->text));
        g_assert_cmpstr(label, ==, row->label);
    }
}

TEST(decoding, a_form_is_split_into_fields)
{
    g_autoptr(arena) memory = arena_new();
    g_autoptr(GString) found = g_string_new(NULL);
    form_span rest = {BYTES("&a=1&&b&c=&=d&e=f=%26&")};
    for (form_field field; form_next_field(&rest, &field);)
        g_string_append_printf(found, "[%s|%s]", form_decode(memory, field.name, NULL).text,
                               field.value.start ? form_decode(memory, field.value, NULL).text
                                                 : "none");
    g_assert_cmpstr(found->str, ==, "[a|1][b|none][c|][|d][e|f=&]");
}

TEST(decoding, what_is_wrong_in_a_field_is_counted)
{
    static const struct {
        const char *encoded, *charset;
        form_text expected;
    } cases[] = {
        {"a+b%2B%c5%BE", NULL, {"a b+ž", 0, 0}},
        {"100%+%2+%zz%4", NULL, {"100% %2 %zz%4", 4, 0}},
        {"a%00b", NULL, {"a%00b", 1, 0}},
        {"%FF%FEa", NULL, {"\uFFFD\uFFFDa", 0, 2}},
        {"babi%E8ka", "ISO-8859-2", {"babička", 0, 0}},
        {"a%2BAAA-b", "utf-7", {"a", 1, 0}},
        {"a", "unknown", {NULL, 0, 0}},
    };
    g_autoptr(arena) memory = arena_new();
    FOR_EACH (row, cases) {
        form_text found =
            form_decode(memory, (form_span){row->encoded, strlen(row->encoded)}, row->charset);
        g_assert_cmpstr(found.text, ==, row->expected.text);
        g_assert_cmpuint(found.bad_escapes, ==, row->expected.bad_escapes);
        g_assert_cmpuint(found.repairs, ==, row->expected.repairs);
    }
}
