/* What becomes of the markup and the styles in a kept page. */
#include "gateway/frontends/archive/html_rewriter.h"
#include "tests/unit/unit.h"

TEST(kept_pages, markup_is_rewritten)
{
    /* The page is http://h/d/p, the archive's prefix is A, and the notice is N. */
    static const char *const cases[][2] = {
        {"<!DOCTYPE html><title>a<b</title><BODY Class=x>t",
         "<!DOCTYPE html><title>a&lt;b</title><body class=\"x\">Nt"},
        {"<frameset><frame src=f></frameset>",
         "<frameset><frame src=\"A/http://h/d/f\"></frameset>"},
        {"<iframe src=//o/ srcdoc=x><b></iframe>", "N<iframe src=\"A/http://o/\">&lt;b></iframe>"},
        {"<base href=/e/><base href=/f/><a href='x?a=1&amp;b#c d'>",
         "N<a href=\"A/http://h/e/x?a=1&amp;b#c%20d\">"},
        {"<a href=#top><a href=data:text/html,x><a href=mailto:a@b>", "N<a href=\"#top\"><a><a>"},
        {"<img srcset='a,b.png 1x,/c.png, d.png 3x' src=data:,x>",
         "N<img srcset=\"Aim_/http://h/d/a,b.png 1x, Aim_/http://h/c.png, Aim_/http://h/d/d.png "
         "3x\""
         " src=\"data:,x\">"},
        {"<object data=a.svg width=5></object>",
         "N<img src=\"Aim_/http://h/d/a.svg\" data=\"a.svg\" width=\"5\">"},
        {"<embed src=a.pdf>", "N<a href=\"A/http://h/d/a.pdf\">a.pdf</a>"},
        {"<link rel='Stylesheet\tprefetch' href=s><link rel='alternate stylesheet' href=t>",
         "<link href=\"Aim_/http://h/d/s\" rel=\"stylesheet\">N"},
        {"<!-->a<!-- <b> --><script>'</b>'</script ><x>b</x> < c", "Nab &lt; c"},
        {"<my-card title='\"><b>'>a</my-card>",
         "N<my-card title=\"&quot;&gt;&lt;b&gt;\">a</my-card>"},
        {"<p style='background: URL(&quot;a b&quot;)'>",
         "N<p style=\"background: url(&quot;Aim_/http://h/d/a%20b&quot;)\">"},
        {"<body style='a: b !important; c: d ! important; e: url(f!)'>",
         "<body style=\"a: b ; c: d \\21  important; e: url(&quot;Aim_/http://h/d/f\\21 "
         "&quot;)\">N"},
        {"<style>@import 'a'; p { content: 'url(b)<' } /* url(c) */</style>",
         "<style>@import \"Aim_/http://h/d/a\"; p { content: 'url(b)\\3c ' } /**/</style>N"},
        {"<style>a { b: image-set('c' type('d'), url(\\65 \\)) 2x); e: 'f' }</style>",
         "<style>a { b: image-set(\"Aim_/http://h/d/c\" type('d'), url(\"Aim_/http://h/d/e)\") 2x);"
         " e: 'f' }</style>N"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_auto(link_rewriter) links = link_rewriter_new("A", "http://h/d/p");
        g_autoptr(GString) out = g_string_new(NULL);
        html_rewrite(&links, cases[i][0], false, (copy_marks){"", "N"}, out);
        g_assert_cmpstr(out->str, ==, cases[i][1]);
    }
}
