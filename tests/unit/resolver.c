/* Tests of reading an OpenURL, and of answering it from the holdings. */
#include "gateway/resolver/answer.h"
#include "records/citation/openurl_reader.h"
#include "tests/unit/unit.h"

#include <glib/gstdio.h>
#include <string.h>

enum { TODAY = 20240315 };

static citation read_link(arena *arena, const char *query)
{
    g_autoptr(GArray) citations = openurl_read(arena, query, strlen(query), 3);
    g_assert_cmpuint(citations->len, ==, 1);
    return g_array_index(citations, citation, 0);
}

TEST(resolver, each_senders_style_of_link_is_read)
{
    static const struct {
        const char *query;
        const char *values; /* all of the citation's, with | between them */
    } cases[] = {
        {"genre=article&issn=0000006X&volume=III&spage=&func=x&res_id=http://127.0.0.1:1/",
         "genre=article|issn=0000-006X|volume=III"},
        {"sid=A:b&id=doi:10.1/x&id=pmid:12&id=bibcode:1999A%26A&id=oai:arXiv:1&pid=%3Cp%3E&"
         "auinit1=J&auinitm=K&aulast=Doe&coden=NATUAS&eissn=12345679&stitle=J&part=B&pages=+5-9&"
         "artnum=e1&ssn=fall&quarter=2&date=199905&atitle=T",
         "genre=article|sid=A:b|doi=10.1/x|pmid=12|bibcode=1999A&A|oai=oai:arXiv:1|pid=<p>|"
         "auinit=JK|aulast=Doe|au=Doe, JK|coden=NATUAS|eissn=1234-5679|stitle=J|part=B|"
         "pages=5-9|spage=5|epage=9|artnum=e1|ssn=fall|quarter=2|date=1999-05|atitle=T"},
        {"rft_val_fmt=info:ofi/fmt:kev:mtx:dc&rft.title=J&rft.issn=1234-5679&rft.date=1921",
         "genre=journal|title=J|jtitle=J|issn=1234-5679|date=1921"},
        {"rft.genre=book&rft.btitle=B&rft.publisher=P&rft_id=urn:ISBN:0-8044-2957-X&title=lesser",
         "genre=book|title=B|btitle=B|pub=P|isbn=080442957X"},
        {"rft_val_fmt=info:ofi/fmt:kev:mtx:dissertation&amp;rft.title=T&amp;rft.inst=UK",
         "genre=dissertation|title=T|inst=UK"},
        {"ctx_enc=info:ofi/enc:ISO-8859-1&title=M%FCller+100%&aulast=C%26%23226%3Brstea,+D.",
         "genre=unknown|title=Müller 100%|btitle=Müller 100%|aulast=Cârstea|aufirst=D.|"
         "au=Cârstea, D."},
        {"genre=bookitem&isbn=9780131103627&&title=A%20&%20B&atitle=C&id=doi:&date=20090102",
         "genre=bookitem|isbn=9780131103627|title=A & B|btitle=A & B|atitle=C|date=2009-01-02"},
        {"sici=0002-8231(199412)45:10<737:T>2.3.TX;2-M",
         "genre=article|sici=0002-8231(199412)45:10<737:T>2.3.TX;2-M|issn=0002-8231|"
         "date=1994-12|volume=45|issue=10|spage=737"},
        {"genre=book&title=Japan%92s", "genre=book|title=Japan\uFFFDs|btitle=Japan\uFFFDs"},
        {"genre=book&title=Japan%E2%80%99s", "genre=book|title=Japan’s|btitle=Japan’s"},
        {"genre=book&title=%C3%A9&ctx_enc=info%3Aofi%2Fenc%3AISO-8859-1",
         "genre=book|title=Ã©|btitle=Ã©"},
        {"genre=book&title=babi%E8ka&ctx_enc=info:ofi/enc:ISO-8859-2",
         "genre=book|title=babička|btitle=babička"},
    };
    g_autoptr(arena) memory = arena_new();
    FOR_EACH (row, cases) {
        citation cited = read_link(memory, row->query);
        json_auto_t *found = citation_as_json(&cited);
        g_auto(GStrv) expected = g_strsplit(row->values, "|", -1);
        g_assert_cmpuint(json_object_size(found), ==, g_strv_length(expected));
        for (char **each = expected; *each; each++) {
            g_auto(GStrv) pair = g_strsplit(*each, "=", 2);
            g_assert_cmpstr(json_string_value(json_object_get(found, pair[0])), ==, pair[1]);
        }
    }
}

static const char title_list[] =
    "publication_title;print_identifier;online_identifier;date_first_issue_online;"
    "num_first_vol_online;date_last_issue_online;title_url;embargo_info;coverage_depth;first_"
    "author\n"
    "Časopis, \"nový\";0000-006X;1234-5679;1997-03-15;3;;https://a.example/j\n"
    "Elsewhere;;1234-5679;1950;;1960-06;https://b.example/e\n"
    "Walled;0028-0836;;1900;;;https://a.example/w;\"R5Y;P6M\"\n"
    "Only abstracts;2222-2227;;;;;https://a.example/x;;abstracts\n"
    "Poems;978-0-306-40615-7;;;;;https://a.example/poems;;;Holan\n";

static knowledge_base *load_title_list(arena *arena)
{
    char *path = NULL;
    g_close(g_file_open_tmp(NULL, &path, NULL), NULL);
    g_assert_true(g_file_set_contents(path, title_list, -1, NULL));
    holdings_settings *file = arena_array(arena, holdings_settings, 1);
    file->path = arena_take(arena, path);
    knowledge_base *titles = knowledge_base_load(file, NULL);
    g_unlink(file->path);
    g_assert_nonnull(titles);
    return titles;
}

/* Returns the first letter of the host of each full text. */
static const char *full_text_hosts(arena *arena, const json_t *answer)
{
    const char *letters = "";
    size_t i;
    const json_t *each;
    json_array_foreach (json_object_get(answer, "services"), i, each)
        if (g_str_equal(json_string_value(json_object_get(each, "type")), "fulltext"))
            letters =
                arena_printf(arena, "%s%c", letters,
                             json_string_value(json_object_get(each, "url"))[strlen("https://")]);
    return letters;
}

TEST(resolver, there_is_full_text_or_the_reason_why_not)
{
    static const struct {
        const char *query, *hosts, *reason;
    } cases[] = {
        {"issn=0000-006X&date=1997-03", "a", ""},
        {"eissn=1234-5679&date=2020", "a", ""},
        {"issn=0000-006X&date=1955", "b", ""},
        {"issn=0000-006X&date=1960-07", "", "this is later"},
        {"issn=0000-006X&date=1997-02", "", "from 1997-03 (vol. 3), but this is earlier"},
        {"issn=0000-006X&date=1997&volume=II", "", "earlier"},
        {"rft.genre=journal&rft.date=1921&rft.issn=0000-006X", "ab", ""},
        {"title=casopis+novy&atitle=x&date=2000", "a", ""},
        {"title=casopis+novy&atitle=x&issn=9999-9994", "", "not among"},
        {"issn=2222-2227", "", "not among"},
        {"id=pmid:1", "", "does not say which"},
        {"isbn=0306406152", "a", ""},
        {"genre=book&title=Poems&aulast=Holan", "a", ""},
        {"genre=book&title=Poems&aulast=Seifert", "", "not among"},
        {"issn=0028-0836&date=2022", "a", ""},
        {"issn=0028-0836&date=2024-03-15", "", "embargo"},
        {"issn=0028-0836&date=1990", "", "too old"},
        {"genre=book&title=Poems:+1913-1956", "", "not among"},
        {"genre=book&title=Poems:+1913-1956&au=Vladimír+Holan", "a", ""},
        {"genre=book&title=Poems&au=Holan+Smith+Jones,+J.", "a", ""},
        {"genre=book&title=On+poems", "", "not among"},
        {"issn=0000–006X&date=１９９７&volume=Vol.+2", "", "earlier"},
        {"issn=0000-006X&date=1997&volume=第２卷", "", "earlier"},
    };
    static const config settings = {
        .linking = {.doi = "{doi}", .pubmed = "{pmid}", .ads = "{bibcode}", .urn = "{urn}"}};
    g_autoptr(arena) memory = arena_new();
    knowledge_base *titles = load_title_list(memory);
    FOR_EACH (row, cases) {
        citation cited = read_link(memory, row->query);
        json_auto_t *answer =
            resolver_answer(&(resolver){&settings, titles, "http://gateway", TODAY, NULL, NULL},
                            &cited, NULL, NULL);
        const json_t *reasons = json_object_get(answer, "reasons");
        g_assert_cmpstr(full_text_hosts(memory, answer), ==, row->hosts);
        g_assert_cmpint(json_array_size(reasons) > 0, ==, *row->reason != '\0');
        g_autofree char *said = json_dumps(reasons, 0);
        g_assert_nonnull(strstr(said, row->reason));
    }
    knowledge_base_free(titles);
}

TEST(resolver, a_wall_moves_by_its_own_unit)
{
    static const struct {
        const char *embargo;
        const char *date;
        coverage_result result;
    } cases[] = {
        {"P1Y", "2023-12-31", COVERED},
        {"P1Y", "2024-01-01", EMBARGOED},
        {"P365D", "2023-03-16", COVERED},
        {"P365D", "2023-03-17", EMBARGOED},
        {"P365D", "2023", COVERED},
        {"R2Y", "2023-01-01", COVERED},
        {"R2Y", "2022-12-31", BEFORE_MOVING_WALL},
        {"R1D", "2024-03-14", BEFORE_MOVING_WALL},
        {"R5Y;P6M", "2019", BEFORE_MOVING_WALL},
        {"R5Y;P6M", "2020", COVERED},
        {"R5Y;P6M", "2023-09-30", COVERED},
        {"r5y; p6m", "2023-10", EMBARGOED},
        {"P0Y", "2024-03-15", COVERED},
        {"P2Y", NULL, COVERED},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        coverage held = {0};
        g_assert_true(coverage_read_embargo(&held, cases[i].embargo));
        g_assert_cmpint(
            coverage_check(&held, &(citation){.parts[CITE_DATE] = cases[i].date}, TODAY), ==,
            cases[i].result);
    }
}

TEST(resolver, volumes_and_issues_decide_in_the_first_and_last_year)
{
    const coverage held = {.first = {19970101, 5, 3}, .last = {20031001, 11, 4}};
    static const struct {
        const char *date;
        const char *volume;
        const char *issue;
        coverage_result result;
    } cases[] = {
        {"1997", "5", "2", BEFORE_COVERAGE}, {"1997", "5", "2/3", COVERED},
        {NULL, "IV", NULL, BEFORE_COVERAGE}, {NULL, "12", NULL, AFTER_COVERAGE},
        {"2003-12", "11", "4", COVERED},     {"2003-12", "11", NULL, AFTER_COVERAGE},
        {"2000", "1", "1", COVERED},         {"1996", "6", NULL, BEFORE_COVERAGE},
        {NULL, "5", "S1", COVERED},          {"2004", "11", "4", COVERED},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        citation article = {.parts = {[CITE_DATE] = cases[i].date,
                                      [CITE_VOLUME] = cases[i].volume,
                                      [CITE_ISSUE] = cases[i].issue}};
        g_assert_cmpint(coverage_check(&held, &article, TODAY), ==, cases[i].result);
    }
}
