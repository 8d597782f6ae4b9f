/* The crawler's rules for addresses, robots.txt and sitemaps. */
#include "base/text/web_address.h"
#include "ingest/crawl/robots.h"
#include "ingest/crawl/scope.h"
#include "ingest/crawl/sitemap.h"
#include "ingest/crawl/traps.h"
#include "ingest/describe/robots_tag.h"
#include "tests/unit/unit.h"

#include <string.h>

TEST(crawl, an_address_has_one_form)
{
    static const char *const cases[][2] = {
        {"", "http://a.example/b/c?q"},
        {"?r#top", "http://a.example/b/c?r"},
        {" d\n e ", "http://a.example/b/d%20e"},
        {"../../../%7ed/./%2e%2E/e", "http://a.example/e"},
        {"HTTPS://A.Example:443", "https://a.example/"},
        {"//a.example:8080/%c4%8d/č", "http://a.example:8080/%C4%8D/%C4%8D"},
        {"http://例子.example/红?书=100%", "http://xn--fsqu00a.example/%E7%BA%A2?%E4%B9%A6=100%25"},
        {"http://[::1]:80/a%2fb", "http://[::1]/a%2Fb"},
        {"\\\\b.example\\c?\\", "http://b.example/c?%5C"},
        {"http://a.example@b.example/", NULL},
        {"http://a.example%2F.b.example/", NULL},
        {"http://a.example:99999/", NULL},
        {"javascript:go()", NULL},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autofree char *address = web_address_resolve("http://a.example/b/c?q", cases[i][0]);
        g_assert_cmpstr(address, ==, cases[i][1]);
    }
}

TEST(crawl, a_site_is_a_folder_of_one_server)
{
    static const struct {
        const char *site;
        const char *address;
        bool is_inside;
    } cases[] = {
        {"https://a.example/b", "https://a.example/b/c", true},
        {"https://a.example/b", "https://a.example/bc", false},
        {"https://a.example/b/", "https://a.example/b?c", true},
        {"https://a.example/b/index.php?c=/d/e", "https://a.example/b/f", true},
        {"https://a.example/v1.2", "https://a.example/v1.3/", false},
        {"https://a.example/", "http://a.example/b", true},
        {"http://a.example/", "https://a.example/b", false},
        {"http://a.example/", "http://a.example.org/", false},
        {"http://a.example/", "http://a.example:81/", false},
        {"http://a.example/b/", "http://a.example/b/10.1%2Fc..d?e=..%2F", true},
        {"http://a.example/b/", "http://a.example/b/c%2F..%2F..", false},
        {"http://a.example/b/", "http://a.example/b/%00", false},
    };
    g_autoptr(arena) scratch = arena_new();
    FOR_EACH (row, cases) {
        site_settings site = {.url = row->site};
        site_scope scope = scope_of(scratch, &site);
        const char *path = scope_path(&scope, row->address);
        g_assert_cmpint(path && scope_contains(&scope, path), ==, row->is_inside);
    }
}

#define ANY "User-agent: *\n"

TEST(crawl, robots_txt_is_read_as_rfc_9309_says)
{
    static const struct {
        const char *file;
        const char *path;
        bool is_allowed;
    } cases[] = {
        {"Disallow: /", "/a", true},
        {ANY "Disallow:", "/a", true},
        {"\xEF\xBB\xBFuser-AGENT : * # all\rDISALLOW\t: /a # b", "/ab", false},
        {ANY "Disallow: /a", "/A", true},
        {ANY "Allow: /a\nDisallow: /a/b", "/a/b", false},
        {ANY "Disallow: /a\nAllow: /a", "/a", true},
        {ANY "Allow: /$\nDisallow: /", "/", true},
        {ANY "Allow: /$\nDisallow: /", "/?a", false},
        {ANY "Disallow: /*a*b$", "/a/b/ab", false},
        {ANY "Disallow: /*ab*b$", "/ab", true},
        {ANY "Disallow: /a%2A", "/a*", false},
        {ANY "Disallow: /a%2A", "/ab", true},
        {ANY "Disallow: /a$b", "/a$b", false},
        {ANY "Disallow: /红/%c4%8d/%62", "/%E7%BA%A2/%C4%8D/b", false},
        {ANY "Disallow: /a%2Fb", "/a/b", true},
        {ANY "Disallow: /a?b=https://c", "/a?b=https%3A%2F%2Fc", false},
        {ANY "Disallow: /\nUser-agent: srugate\n", "/a", true},
        {"User-agent: srugate/1\nAllow: /b\n" ANY "Disallow: /", "/a", true},
        {"User-agent: srugate\n\nSitemap: /s\nUser-agent: b\nDisallow: /a", "/a", false},
        {"User-agent: srugate\nAllow: /b\nUser-agent: b\nDisallow: /a", "/a", true},
        {"User-agent: srugate\nAllow: /b\nUser-agent: SRUGATE\nDisallow: /a", "/a", false},
        {"User-agent: srugate-news\nUser-agent: sru\nDisallow: /", "/a", true},
    };
    FOR_EACH (row, cases) {
        g_autofree char *text = robots_text(row->file, strlen(row->file), false);
        robots_file *robots = robots_parse(text);
        if (robots_allow(robots, row->path) != row->is_allowed)
            g_test_fail_printf("%s in %s", row->path, row->file);
        robots_free(robots);
    }
}

TEST(crawl, the_delay_is_that_of_the_group_and_a_cut_line_does_not_count)
{
    const char *file = ANY "Crawl-delay: 9\nUser-agent: srugate\nCrawl-delay: 0.5\nDisallow: /";
    g_autofree char *text = robots_text(file, strlen(file), true);
    robots_file *robots = robots_parse(text);
    g_assert_cmpint(robots->delay, ==, 500);
    g_assert_true(robots_allow(robots, "/a"));
    robots_free(robots);
}

TEST(crawl, a_robots_header_may_be_for_another_crawler)
{
    g_assert_cmpuint(robots_read_header("NONE"), ==, ROBOTS_NOINDEX | ROBOTS_NOFOLLOW);
    g_assert_cmpuint(robots_read_header("noarchive, bot: noindex, nofollow"), ==, ROBOTS_NOARCHIVE);
    g_assert_cmpuint(robots_read_header("max-image-preview: none, nofollow"), ==, ROBOTS_NOFOLLOW);
    g_assert_cmpuint(robots_read_header("bot: none, srugate: noindex"), ==, ROBOTS_NOINDEX);
}

TEST(crawl, session_ids_are_dropped)
{
    static const char *const cases[][2] = {
        {"/a;jsessionid=1F?b=2", "/a?b=2"},
        {"/a?PHPSESSID=1&b=2", "/a?b=2"},
        {"/a?b=2&sid=0123456789abcdef", "/a?b=2"},
        {"/a?CFID=1&CFTOKEN=2", "/a"},
        {"/a?session=12&sid=7", "/a?session=12&sid=7"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autofree char *path = g_strdup(cases[i][0]);
        traps_drop_session(path);
        g_assert_cmpstr(path, ==, cases[i][1]);
    }
}

static void add_address(void *all, const char *address, bool is_sitemap)
{
    g_string_append_printf(all, "%s%s ", is_sitemap ? "+" : "", address);
}

TEST(crawl, a_sitemap_gives_the_addresses_before_any_fault)
{
    static const struct {
        const char *file;
        const char *addresses;
        bool is_sound;
    } cases[] = {
        {"\n<?xml version='1.0'?><urlset><url><image><loc>i</loc></image><loc>a&amp;b</loc></url>"
         "<url/></urlset>",
         "a&b ", true},
        {"<sitemapindex><sitemap><loc><![CDATA[a]]></loc></sitemap></sitemapindex>", "+a ", true},
        {"<urlset><url><loc>a</loc></url><url><loc>b", "a ", false},
        {"http://a.example/b\nwords\n\nhttp://a.example/c",
         "http://a.example/b http://a.example/c ", true},
        {"\x1F\x8B damaged", "", false},
    };
    FOR_EACH (row, cases) {
        g_autoptr(GString) all = g_string_new(NULL);
        g_assert_cmpint(sitemap_read(row->file, strlen(row->file), add_address, all, NULL), ==,
                        row->is_sound);
        g_assert_cmpstr(all->str, ==, row->addresses);
    }
}
