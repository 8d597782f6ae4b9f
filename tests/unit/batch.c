/* Reading the lists that `search --batch` is given. */
#include "base/for_each.h"
#include "cli/batch/list_file.h"
#include "tests/unit/unit.h"

#include <glib/gstdio.h>
#include <unistd.h>

#define SALT "9780306406157"
#define SHORT_SALT "0306406152"
#define OTHER "9780804429573"
#define SHORT_OTHER "080442957X"

/* Gives such as "ISBN 0306406152+DOI 10.1000/a", or "!" for a bad row. */
static void show_sought(GString *out, const sought *wanted)
{
    if (wanted->fault) {
        g_string_append_c(out, '!');
        return;
    }
    FOR_EACH_IN (const sought_value, each, wanted->values, wanted->count)
        g_string_append_printf(out, "%s%s %s", each == wanted->values ? "" : "+",
                               sought_kind_title(each->kind), each->text);
}

TEST(batch, cells)
{
    static const struct {
        sought_kind kind;
        bool is_stated;
        const char *cell;
        const char *expected;
    } cases[] = {
        {SOUGHT_ISBN, true, "ISBN-13: \u200E978–0–306–40615–7 (pbk., 2 vols.)", "ISBN " SALT},
        {SOUGHT_ISBN, true, "978 0 306 40615 7 : 250 Kč", "ISBN " SALT},
        {SOUGHT_ISBN, true, "９７８０３０６４０６１５７", "ISBN " SALT},
        {SOUGHT_ISBN, true, "0-8044-2957-x", "ISBN " SHORT_OTHER},
        {SOUGHT_ISBN, true, "'" SHORT_SALT, "ISBN " SHORT_SALT},
        {SOUGHT_ISBN, true, "=\"" SHORT_SALT "\"", "ISBN " SHORT_SALT},
        {SOUGHT_ISBN, true, "9,780,306,406,157", "ISBN " SALT},
        {SOUGHT_ISBN, true, SALT ".0", "ISBN " SALT},
        {SOUGHT_ISBN, true, "9.780306406157E+12", "ISBN " SALT},
        {SOUGHT_ISBN, true, "9.78031E+12", "!"},
        {SOUGHT_ISBN, true, "9780200000000", "!"}, /* Its check digit is right by chance. */
        {SOUGHT_ISBN, true, "9780306406158", "!"},
        {SOUGHT_ISBN, true, "978030640615", "!"},
        {SOUGHT_ISBN, true, SALT "1", "!"},
        {SOUGHT_ISBN, true, "#N/A", "!"},
        {SOUGHT_ISBN, true, "none", "!"},
        {SOUGHT_ISBN, true, "title = salt", "!"},
        {SOUGHT_ISBN, false, "title = salt", "query title = salt"},
        {SOUGHT_ISBN, false, "306406152", "ISBN " SHORT_SALT},
        {SOUGHT_ISBN, false, "306406153", "!"},
        {SOUGHT_ISBN, true, "60935464", "ISBN 0060935464"},
        {SOUGHT_ISBN, false, "60935464", "!"},
        {SOUGHT_ISBN, true, "0028-0836", "ISSN 0028-0836"},
        {SOUGHT_ISBN, true, SALT " " SHORT_OTHER, "ISBN " SALT "+ISBN " SHORT_OTHER},
        {SOUGHT_ISBN, true, SALT " (v. 1)," OTHER "\n" SHORT_SALT, "ISBN " SALT "+ISBN " OTHER},
        {SOUGHT_ISBN, true, SALT "/" OTHER, "ISBN " SALT "+ISBN " OTHER},
        {SOUGHT_ISBN, true, SALT "; 9780804429574", "!"},
        {SOUGHT_ISSN, true, "280836", "ISSN 0028-0836"},
        {SOUGHT_ISSN, true, "0028-0837", "!"},
        {SOUGHT_ANY, false, SHORT_SALT, "!"},
        {SOUGHT_ANY, false, "ISBN " SHORT_SALT, "ISBN " SHORT_SALT},
        {SOUGHT_ANY, false, "doi: 10.1000/(a)1:2;2-b", "DOI 10.1000/(a)1:2;2-b"},
        {SOUGHT_ANY, false, "https://doi.org/10.1000%2Fa", "DOI 10.1000/a"},
        {SOUGHT_DOI, true, "10.1000/a 10.1000/b;10.1000/c",
         "DOI 10.1000/a+DOI 10.1000/b+DOI 10.1000/c"},
        {SOUGHT_OCLC, true, SHORT_SALT, "OCLC number 306406152"},
        {SOUGHT_OCLC, true, "ocm00000012; none", "!"},
        {SOUGHT_LCCN, true, "n 79-1234", "LCCN n79001234"},
        {SOUGHT_LCCN, true, "12345", "!"},
        {SOUGHT_NBN, true, "GBA123456", "national bibliography number GBA123456"},
        {SOUGHT_ID, true, "'0012", "record id 0012"},
        {SOUGHT_ID, true, "9.9E+15", "!"},
        {SOUGHT_TITLE, true, SALT, "title " SALT},
        {SOUGHT_QUERY, false, "\033[1msalt", "!"},
        {SOUGHT_QUERY, false, "1984", "query 1984"},
        {SOUGHT_QUERY, false, "1914-1919", "query 1914-1919"},
        {SOUGHT_QUERY, false, "12345678", "!"},
        {SOUGHT_QUERY, false, SALT, "ISBN " SALT},
    };
    FOR_EACH (row, cases) {
        g_autoptr(arena) scratch = arena_new();
        g_autoptr(GString) shown = g_string_new(NULL);
        sought wanted = cell_read(scratch, (cell_rule){row->kind, row->is_stated}, row->cell);
        show_sought(shown, &wanted);
        g_assert_cmpstr(arena_printf(scratch, "%s: %s", row->cell, shown->str), ==,
                        arena_printf(scratch, "%s: %s", row->cell, row->expected));
    }
}

TEST(batch, authors)
{
    static const char *const cases[][2] = {
        {"Austen, Jane, 1775-1817", "Austen"},
        {"J.R.R. Tolkien and C. Tolkien", "Tolkien"},
        {"Karel Čapek; Josef Čapek", "Karel Čapek"},
        {"Š. O'Neill et al.", "O'Neill"},
        {"曹雪芹 著，高鹗 续", "曹雪芹"},
        {"-", NULL},
        {"#N/A", NULL},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autoptr(arena) scratch = arena_new();
        g_assert_cmpstr(cell_read_author(scratch, cases[i][0]), ==, cases[i][1]);
    }
}

/* Gives each row's number and what it seeks, or the message that refuses the file. */
static char *show_list(const char *text, const char *column, sought_kind kind)
{
    g_autofree char *path = NULL;
    close(g_file_open_tmp(NULL, &path, NULL));
    g_assert_true(g_file_set_contents_full(path, text, -1, G_FILE_SET_CONTENTS_NONE, 0600, NULL));
    g_autoptr(GError) error = NULL;
    g_autoptr(list_file) list = list_file_open(&(list_options){path, NULL, column, kind}, &error);
    g_unlink(path);
    GString *out = g_string_new(list ? "" : error->message + strlen(path) + strlen(": "));
    g_autoptr(arena) scratch = arena_new();
    for (list_row row; list && list_file_next(list, scratch, &row);) {
        g_string_append_printf(out, "%s%zu ", out->len > 0 ? "|" : "", row.number);
        show_sought(out, &row.wanted);
    }
    return g_string_free(out, false);
}

#define CHOOSE "; choose one with --column, by its name or number"
#define NO_KIND(name)                                                                              \
    "nothing shows which kind of number \"" name                                                   \
    "\" has; name it with --kind, which is " SOUGHT_KIND_NAMES

TEST(batch, layouts)
{
    static const struct {
        const char *text;
        const char *column;
        sought_kind kind;
        const char *expected;
    } cases[] = {
        {SALT "\r\n\r\n" SHORT_OTHER, .expected = "1 ISBN " SALT "|3 ISBN " SHORT_OTHER},
        {"\uFEFFISBN\n" SALT "\n\uFEFFISBN\n" OTHER, .expected = "2 ISBN " SALT "|4 ISBN " OTHER},
        {"Our list\nwanted\n" SALT "\nnone\n" OTHER,
         .expected = "3 ISBN " SALT "|4 !|5 ISBN " OTHER},
        {"978030640615\n" SALT, .expected = "1 !|2 ISBN " SALT},
        {"9,78E+12\n" SALT, .expected = "1 !|2 ISBN " SALT},
        {"sep=;\nID;Název;ISBN 13\n1;a, b;" SALT "\n2;c;", .expected = "3 ISBN " SALT "|4 !"},
        {"书名,书号\n\"a\nb\"," SALT "\nc," OTHER, .expected = "2 ISBN " SALT "|3 ISBN " OTHER},
        {"Salt\t" SALT "\t2002\nb\t" OTHER "\t1999", .expected = "1 ISBN " SALT "|2 ISBN " OTHER},
        {"co|kód\na|none\nb|" SALT, .expected = "2 !|3 ISBN " SALT},
        {"Title,Code\nSalt," SALT, .expected = "2 ISBN " SALT},
        {"ISSN,ISBN\n," SALT, .expected = "2 ISBN " SALT},
        {"ISSN,ISBN\n0028-0836," SALT, .kind = SOUGHT_ISSN, .expected = "2 ISSN 0028-0836"},
        {"ISSN,ISBN\n0028-0836," SALT, "isbn", .expected = "2 ISBN " SALT},
        {"ISSN,ISBN\n0028-0836," SALT, "1", .expected = "2 ISSN 0028-0836"},
        {"ISSN,ISBN\n0028-0836," SALT,
         .expected = "any of these columns could be meant: \"ISSN\", \"ISBN\"" CHOOSE},
        {"ISSN,ISBN\n0028-0836," SALT, "DOI",
         .expected = "it has no column \"DOI\", but only: \"ISSN\", \"ISBN\"" CHOOSE},
        {"a;Číslo\nb;12", "cislo", SOUGHT_OCLC, "2 OCLC number 12"},
        {"ID,Title\n1,Salt\n2,Salt, a history", .expected = "2 title Salt|3 !"},
        {"Čapek, Karel\nHrabal, Bohumil",
         .expected = "1 query Čapek, Karel|2 query Hrabal, Bohumil"},
        {"Time, Place\nsalt", .expected = "1 query Time, Place|2 query salt"},
        {"salt\ntitle\npepper", .expected = "1 query salt|2 query title|3 query pepper"},
        {"# wanted\nsalt\n\xFF\nžluťoučký", .expected = "2 query salt|3 !|4 query žluťoučký"},
        {"OCLC no.\n" SHORT_SALT, .expected = "2 OCLC number 306406152"},
        {"1306406150\n" SHORT_SALT "\n1306406151", .expected = NO_KIND("column 1")},
        {"ID\nb1\nb2", .expected = NO_KIND("ID")},
        {"ISBN\n", .expected = "it has no rows to look up"},
        {"%PDF-1.4", .expected = "it seems to be a PDF document; save the list as CSV or plain "
                                 "text, in UTF-8"},
    };
    FOR_EACH (row, cases) {
        g_autofree char *shown = show_list(row->text, row->column, row->kind);
        g_assert_cmpstr(shown, ==, row->expected);
    }
}
