/* libxml2 is fed in pieces, which must give what it makes of the whole. */
#include "base/xml/reader.h"
#include "tests/unit/unit.h"

#include <libxml/HTMLparser.h>
#include <string.h>

enum { ROUNDS = 90 };

/* The middle is sometimes repeated, since a long run of one kind takes other paths. */
typedef struct {
    const char *start, *middle, *end;
} piece;

static const piece xml_pieces[] = {{"", "plain words ", ""},
                                   {"", "Žluťoučký kůň ", ""},
                                   {"", "图书馆𠀀", ""},
                                   {"", "\r\n", ""},
                                   {"\n", " ", ""},
                                   {"", "]] ", ""},
                                   {"", "&amp;&#x4E2D;", ""},
                                   {"<e", "é", "/>"},
                                   {"<![CDATA[", "a < ž ]] b", "]]>"},
                                   {"<!--", " a - ž\r\n", "-->"},
                                   {"<?do ", "ž", "?>"},
                                   {"<p:é xmlns:p='urn:p' p:a='", "ž\r\n&lt;", "'/>"},
                                   {"<e a='", "ascii", "' b='c'/>"},
                                   {"<e a = \"1\"", " ", "b='图'/>"},
                                   {"<e>text</e", "\n", ">"}};

static const piece html_pieces[] = {{"", "plain words ", ""},
                                    {"", "Žluťoučký kůň ", ""},
                                    {"", "图书馆𠀀", ""},
                                    {"", "\r\n", ""},
                                    {"", "&nbsp;&#x4E2D;& ", ""},
                                    {"", "<br><p></div>", ""},
                                    {"", "a < b", ""},
                                    {"<!--", " a - ž ", "-->"},
                                    {"<?do ", "ž", "?>"},
                                    {"<script>", "if (a<b) c('ž');", "</script>"},
                                    {"<style>", "a>b{}", "</style>"},
                                    {"<meta name=DC.title content='", "ž &amp; 图", "' checked>"},
                                    {"<img src=", "ascii", " alt=a>"},
                                    {"<a href=\"x?a&b\"", " ", ">ž</a  >"}};

static GString *generate(GRand *random, const piece *pieces, int count)
{
    GString *text = g_string_new("<html><body>");
    while (text->len < 20000) {
        const piece *next = &pieces[g_rand_int_range(random, 0, count)];
        g_string_append(text, next->start);
        for (int i = g_rand_int_range(random, 0, 50) ? 1 : g_rand_int_range(random, 1, 900); i; i--)
            g_string_append(text, next->middle);
        g_string_append(text, next->end);
    }
    return g_string_append(text, "</body></html>");
}

static void assert_same(xmlDoc *expected, xmlDoc *found)
{
    g_assert_nonnull(expected);
    g_assert_nonnull(found);
    /* The encoding decides which characters are written as references. */
    xmlFree((void *)g_steal_pointer(&expected->encoding));
    xmlFree((void *)g_steal_pointer(&found->encoding));
    g_autoptr(GBytes) one = xml_serialise(xmlDocGetRootElement(expected));
    g_autoptr(GBytes) other = xml_serialise(xmlDocGetRootElement(found));
    g_autofree char *a = g_strndup(g_bytes_get_data(one, NULL), g_bytes_get_size(one));
    g_autofree char *b = g_strndup(g_bytes_get_data(other, NULL), g_bytes_get_size(other));
    g_assert_cmpstr(a, ==, b);
}

TEST(xml, is_read_alike_wherever_the_pieces_end)
{
    static const struct {
        const char *start;
        const char *charset;
        const char *override;
    } forms[] = {
        {"", "UTF-8", NULL},
        {"\uFEFF", "UTF-8", NULL},
        {"\uFEFF", "UTF-8", "utf-8"},
        {"<?xml version='1.0' encoding='ISO-8859-2'?>", "UTF-8", "UTF-8"},
        {"\uFEFF", "UTF-16BE", NULL},
        {"\uFEFF", "UTF-16LE", "utf-16"},
        {"\uFEFF<?xml version='1.0' encoding='UTF-16'?>", "UTF-16LE", NULL},
        {"<?xml version='1.0' encoding='GB18030'?>", "GB18030", NULL},
        {"", "GB18030", "gb18030"},
    };
    g_autoptr(GRand) random = g_rand_new_with_seed(SEED);
    for (int i = 0; i < ROUNDS; i++) {
        g_autoptr(GString) text = generate(random, xml_pieces, G_N_ELEMENTS(xml_pieces));
        g_autoptr(xmlDoc) whole =
            xmlReadMemory(text->str, (int)text->len, NULL, NULL, XML_READER_OPTIONS);
        size_t form = i % G_N_ELEMENTS(forms);
        size_t length;
        g_string_prepend(text, forms[form].start);
        g_autofree char *bytes =
            g_convert(text->str, -1, forms[form].charset, "UTF-8", NULL, &length, NULL);
        g_autoptr(GError) error = NULL;
        g_autoptr(xmlDoc) fed =
            xml_parse(XML_KIND_REPLY, bytes, length, forms[form].override, &error);
        g_assert_no_error(error);
        assert_same(whole, fed);
    }
}

TEST(xml, html_is_read_alike_wherever_the_pieces_end)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(SEED);
    for (int i = 0; i < ROUNDS; i++) {
        g_autoptr(GString) text = generate(random, html_pieces, G_N_ELEMENTS(html_pieces));
        g_autoptr(xmlDoc) whole =
            htmlReadMemory(text->str, (int)text->len, NULL, "UTF-8",
                           HTML_PARSE_RECOVER | HTML_PARSE_NOERROR | HTML_PARSE_NOWARNING);
        g_autoptr(xmlDoc) fed = xml_parse(XML_KIND_HTML, text->str, text->len, "UTF-8", NULL);
        assert_same(whole, fed);
    }
}
