/* Reading a document's text and links, and quoting from it. */
#include "cql/parser.h"
#include "ingest/describe/extraction.h"
#include "ingest/describe/html_content.h"
#include "ingest/describe/hyphens.h"
#include "ingest/describe/robots_tag.h"
#include "records/ranking/snippet.h"
#include "records/ranking/text_score.h"
#include "tests/unit/unit.h"

#include <signal.h>
#include <sys/wait.h>
#include <unistd.h>

static char *joined(const address_list *list)
{
    char *all = g_memdup2(list->all->str, list->all->len + 1);
    for (size_t i = 0; i + 1 < list->all->len; i++)
        all[i] = (char)(all[i] ? all[i] : '|');
    return all;
}

/* Its `base` and `canonical` are interned. */
static collected_content *read_page(const char *html)
{
    GumboOutput *tree = gumbo_parse(html);
    collected_content *content = content_new();
    g_autoptr(GString) text = g_string_new(NULL);
    html_read_content(tree->root, content, text, G_MAXSIZE);
    content_set_text(content, text->str);
    content->base = g_intern_string(content->base);
    content->canonical = g_intern_string(content->canonical);
    gumbo_destroy_output(&kGumboDefaultOptions, tree);
    return content;
}

TEST(full_text, a_page_gives_the_text_that_a_reader_sees)
{
    static const char *const cases[][2] = {
        {"<title>T</title><p>un<b>believ</b><code>able</code><p>a<br>b", "unbelievable\na\nb"},
        {"a<script>b</script><style>c</style><template>d</template><!-- e -->", "a"},
        {"<table><tr><td>a<td>b<tr><td>c</table><ul><li>d<li>e", "a b\nc\nd\ne"},
        {"<p>one\n two&nbsp;three in&shy;side</p><pre>a\nb</pre>", "one two three inside\na\nb"},
        {"<ruby>漢<rt>kan</rt></ruby>字", "漢字"},
        {"<header>a</header><nav>b</nav><article><header>c</header>d</article><footer>e", "c\nd"},
        {"a<main>b<nav>c</nav><footer>d</footer></main>e", "b\nd"},
        {"a<div role=main>b</div>", "b"},
        {"<div role=navigation>a</div><form>b<select><option>c</select></form><main> </main>", "b"},
        {"<nav>only this</nav>", "only this"},
    };
    FOR_EACH (row, cases) {
        g_autoptr(collected_content) content = read_page((*row)[0]);
        g_assert_cmpstr(content->text->str, ==, (*row)[1]);
    }
}

TEST(full_text, a_page_that_closes_no_tag_is_read_to_its_end)
{
    g_autoptr(GString) html = g_string_new(NULL);
    for (int i = 0; i < 400; i++)
        g_string_append(html, "<div>");
    g_autoptr(collected_content) content = read_page(g_string_append(html, "<a href=x>end")->str);
    g_assert_cmpstr(content->text->str, ==, "end");
    g_assert_cmpstr(content->links.all->str, ==, "x");
}

TEST(full_text, a_page_gives_its_links_and_requisites)
{
    g_autoptr(collected_content) content = read_page(
        "<base href=/one/><base href=/two/><link rel=Canonical href=c><link rel='shortcut icon' "
        "href=i>"
        "<link rel=stylesheet href=s><link rel=preconnect href=no><style>@import 'm';</style>"
        "<meta http-equiv=Refresh content=\"0; URL = 'r?a=1&amp;b'\"><meta http-equiv=refresh "
        "content=9>"
        "<nav><a href=' a\n1 '></a></nav><a href=a1></a><a href=#top></a><a rel='ugc NOFOLLOW' "
        "href=no></a>"
        "<map><area href=b></map><iframe src=f></iframe><p style='background: url(g)'>"
        "<img src='data:image/png,x' srcset='x,1.png 1x,y.png, z.png 3x'><script src=no></script>");
    g_autofree char *links = joined(&content->links);
    g_autofree char *requisites = joined(&content->requisites);
    g_assert_cmpstr(links, ==, "r?a=1&b|a1|b|f");
    g_assert_cmpstr(requisites, ==, "i|s|m|g|x,1.png|y.png|z.png");
    g_assert_cmpstr(content->base, ==, "/one/");
    g_assert_cmpstr(content->canonical, ==, "c");
}

TEST(full_text, robots_tags_are_read_for_all_and_for_srugate)
{
    static const struct {
        const char *html;
        unsigned robots;
    } cases[] = {
        {"<meta name=ROBOTS content='NoIndex,follow'>", ROBOTS_NOINDEX},
        {"<meta name=srugate content=none>", ROBOTS_NOINDEX | ROBOTS_NOFOLLOW},
        {"<meta name=robots content=all><meta name=srugate content='nofollow noarchive'>",
         ROBOTS_NOFOLLOW | ROBOTS_NOARCHIVE},
        {"<meta name=googlebot content=none>", 0},
        {"<meta name=robots content='max-image-preview: none'>", 0},
        {"<meta name=robots content='noindex; max-snippet: 0'>", ROBOTS_NOINDEX | ROBOTS_NOSNIPPET},
    };
    FOR_EACH (row, cases) {
        g_autoptr(collected_content) content = read_page(row->html);
        g_assert_cmpuint(content->robots, ==, row->robots);
    }
}

TEST(full_text, a_stylesheet_gives_its_requisites)
{
    static const char *const cases[][2] = {
        {"@import \"a\"; @IMPORT /**/ url( 'b' ) print; p { background: URL( c d ) }", "a|b|c d"},
        {"/* url(no) */ p::after { content: 'url(no)'; mask: url(#no), url(data:no) }", ""},
        {"p { background: url(a\\29 b\\).png), image-set('x' 1x, 'y' type('no')) }",
         "a)b).png|x|y"},
        {"@namespace svg url(no); p { src: url(\"cut", "cut"},
        {"url(\\", ""},
    };
    FOR_EACH (row, cases) {
        g_autoptr(collected_content) content = content_new();
        address_list_add_css(&content->requisites, (*row)[0]);
        g_autofree char *found = joined(&content->requisites);
        g_assert_cmpstr(found, ==, (*row)[1]);
    }
}

TEST(full_text, a_long_text_is_cut_after_a_word)
{
    g_autoptr(GString) text = g_string_new(NULL);
    while (text->len <= EXTRACTION_LONGEST_TEXT)
        g_string_append(text, "žluťoučký ");
    g_autoptr(collected_content) content = content_new();
    content_set_text(content, text->str);
    g_assert_true(content->is_text_cut && g_str_has_suffix(content->text->str, " žluťoučký"));
    g_assert_cmpuint(EXTRACTION_LONGEST_TEXT - content->text->len, <, 20);
}

TEST(full_text, words_that_lines_divide_are_joined)
{
    static const char *const cases[][2] = {
        {"inter-\nnation\u00AD\n\nal", "international"},
        {"Well-known, well-\nknown", "Well-known, well-known"},
        {"Anglo-\nSaxon INTER-\nNAL česko-\n-polský", "Anglo-Saxon INTERNAL česko-polský"},
        {"1914-\n1918 a -\nb c-\n", "1914-\n1918 a -\nb c-\n"},
    };
    FOR_EACH (row, cases) {
        g_autoptr(GString) text = g_string_new((*row)[0]);
        hyphens_join_lines(text);
        g_assert_cmpstr(text->str, ==, (*row)[1]);
    }
}

static pid_t only_child(void)
{
    g_autofree char *path = g_strdup_printf("/proc/self/task/%d/children", getpid());
    g_autofree char *listed = NULL;
    g_assert_true(g_file_get_contents(path, &listed, NULL, NULL));
    char *rest;
    pid_t child = (pid_t)g_ascii_strtoll(listed, &rest, 10);
    g_assert_cmpint(child, >, 0);
    g_assert_cmpstr(rest, ==, " ");
    return child;
}

/* Gives the text, or the first requisite, or else the error. */
static const char *extract(extraction_process *process, arena *arena, const char *document,
                           extraction_request request)
{
    g_autoptr(GBytes) bytes = g_bytes_new_static(document, strlen(document));
    request.bytes = bytes;
    request.time = request.time ? request.time : 60000;
    request.wants_content = true;
    extraction found;
    g_autoptr(GError) error = NULL;
    if (!extraction_process_run(process, arena, &request, &found, &error))
        return arena_strdup(arena, error->message);
    return request.is_stylesheet ? found.content.requisites[0] : found.content.text;
}

TEST(full_text, one_child_reads_many_documents_and_is_replaced_when_it_fails)
{
    g_autoptr(arena) memory = arena_new();
    g_autoptr(extraction_process) process = extraction_process_new();
    const extraction_request usual = {0};
    g_assert_cmpstr(extract(process, memory, "<p>one", usual), ==, "one");
    pid_t first = only_child();
    g_assert_cmpstr(extract(process, memory, "", usual), ==, "it is empty");
    g_assert_cmpstr(extract(process, memory, "<p>Le caf\xE9 est pr\xE8s de la gare", usual), ==,
                    "Le café est près de la gare");
    g_assert_cmpstr(
        extract(process, memory, "k\xF9\xF2", (extraction_request){.charset = "windows-1250"}), ==,
        "kůň");
    g_assert_cmpstr(
        extract(process, memory, "@import 'a';", (extraction_request){.is_stylesheet = true}), ==,
        "a");
    g_assert_cmpint(only_child(), ==, first);

    kill(first, SIGKILL);
    g_assert_cmpstr(extract(process, memory, "<p>two", usual), ==, "two");
    kill(only_child(), SIGSTOP);
    g_assert_cmpint(waitpid(only_child(), NULL, WUNTRACED), >, 0);
    g_assert_cmpstr(extract(process, memory, "<p>three", (extraction_request){.time = 1}), ==,
                    "reading it takes more than 0.001 s (limits: document-time)");
    g_assert_cmpstr(extract(process, memory, "<p>four", usual), ==, "four");
}

/* The marks become asterisks. */
static char *quote(const char *typed, const char *text)
{
    static const cql_options options = {.max_length = 1000, .max_clauses = 100, .max_nesting = 10};
    g_autoptr(diag) problem = NULL;
    g_autoptr(cql_query) query = cql_parse(typed, &options, &problem);
    g_autoptr(query_keywords) wanted = query_keywords_of(query, NULL);
    return g_strdelimit(snippet_of(wanted, text, 0, strlen(text)), SNIPPET_MARK, '*');
}

TEST(full_text, a_snippet_marks_the_words_as_they_are_written)
{
    static const char *const cases[][3] = {
        {"kun", "Žlutý KŮŇ,\nkůňský.", "Žlutý *KŮŇ*, kůňský."},
        {"\"rock salt\"", "Of rock salt mines", "Of *rock salt* mines"},
        {"mine*", "a <b>miner</b> b", "a <b>*miner*</b> b"},
        {"经济", "中國經\n濟史。", "中國*經濟*史。"},
        {"c++", "C and C++ too", "C and *C++* too"},
        {"fullText = salt not pepper", "salt and pepper", "*salt* and pepper"},
        {"title = salt", "salt", ""},
    };
    FOR_EACH (row, cases) {
        g_autofree char *snippet = quote((*row)[0], (*row)[1]);
        g_assert_cmpstr(snippet, ==, (*row)[2]);
    }
}

TEST(full_text, a_snippet_is_the_best_passage_in_whole_words)
{
    g_autoptr(GString) text = g_string_new("salt ");
    for (int i = 0; i < 120; i++)
        g_string_append(text, i == 40 ? "salt, then rock " : i == 80 ? "rock salt " : "píseň's ");
    g_autofree char *snippet = quote("rock and salt", text->str);
    g_assert_true(g_regex_match_simple("^…( píseň's){5,8} \\*rock salt\\*( píseň's){15,22} …$",
                                       snippet, 0, 0));
}

TEST(full_text, a_match_that_is_cut_short_is_read_as_none)
{
    text_evidence sent = {.length = 9, .count = 2, .is_needed = true, .keywords[1].all = 3}, got;
    g_autoptr(GBytes) packed = text_match_pack(&sent, "salt");
    g_assert_cmpstr(text_match_unpack(packed, &got), ==, "salt");
    g_assert_true(got.is_needed && got.length == 9 && got.keywords[1].all == 3);
    g_autoptr(GBytes) part = g_bytes_new_from_bytes(packed, 0, 20);
    g_assert_cmpstr(text_match_unpack(part, &got), ==, "");
    g_assert_false(got.is_needed || got.count);
}
