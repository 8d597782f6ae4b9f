/* Reading files of records in each form. */
#include "base/text/text.h"
#include "records/files/record_file.h"
#include "records/formats/formats.h"
#include "records/marc/marc_text.h"
#include "tests/unit/records.h"
#include "tests/unit/unit.h"

#include <string.h>

typedef struct {
    const char *file;
    /* Each record's fields but the 008, with | between them, and a line end after the last. A fault
     * is its line and a !, and a failure of the whole file is "failed". */
    const char *expected;
} file_case;

static void show_fields(GString *out, const marc_field *field)
{
    for (; field; field = field->next) {
        if (marc_is(field, "008"))
            continue;
        g_string_append_printf(out, "%s%s ", out->len && out->str[out->len - 1] != '\n' ? "|" : "",
                               field->tag);
        g_string_append_len(out, field->text ? field->text : field->indicators,
                            field->text ? -1 : 2);
        for (const marc_subfield *part = field->subfields; part; part = part->next)
            g_string_append_printf(out, "$%c%s", part->code, part->text);
    }
}

static bool show_record(void *out, record *given, const file_position *position, const char *fault)
{
    g_autoptr(record) found = given;
    if (fault) {
        g_string_append_printf(out, "%zu!\n", position->line);
        return true;
    }
    show_fields(out, record_marc(found)->controls);
    show_fields(out, record_marc(found)->fields);
    g_string_append(out, record_marc(found)->leader[LEADER_STATUS] == 'd' ? "|deleted\n" : "\n");
    return true;
}

static char *read_file(const char *bytes, size_t length, record_sink sink)
{
    GString *out = sink.context = g_string_new(NULL);
    sink.take = show_record;
    sink.max_record = sink.max_record ? sink.max_record : 100000;
    g_autoptr(input_file) file = input_file_of_bytes(bytes, length);
    if (!record_file_read(file, &sink, NULL))
        g_string_append(out, "failed");
    return g_string_free(out, false);
}

static void expect_with(record_sink sink, file_case given)
{
    g_autofree char *shown = read_file(given.file, strlen(given.file), sink);
    if (!g_str_equal(shown, given.expected))
        g_test_fail_printf("%s\ngives\n%s", given.file, shown);
}

static void expect(file_case given)
{
    expect_with((record_sink){0}, given);
}

#define MARC8_LEADER "=LDR  00000nam\\\\2200000\\a\\4500\n"
#define UTF8_LEADER "=LDR  00000nam a2200000 a 4500\n"

TEST(files, mrk)
{
    static const file_case cases[] = {
        {"\uFEFF=001  a\\b\r\n=020  \\\\$c{dollar}5 {lcub}acute{rcub} {bsol} C:\\x {foo}\r\n",
         "001 a b|020   $c$5 {acute} \\ C:\\x {foo}\n"},
        {MARC8_LEADER "=245  10$aDvo{caron}r{acute}ak, {Lstrok}{oacute}d{E2}z {copy}&#x4E2D;",
         "245 10$aDvořák, Łódź ©中\n"},
        {MARC8_LEADER "=245  10$a{esc}(NwOJNA{esc}(B", "245 10$aВойна\n"},
        {UTF8_LEADER "=245  10$a{acute}ø ž {AB} {E2}", "245 10$aǿ ž {AB} {E2}\n"},
        {"=010  \\\\$a\\\\85\\\r=245  10$aTwo \rlines\r", "010   $a  85 |245 10$aTwo lines\n"},
        {UTF8_LEADER "=001  a\n\n=245  10$aA\n" UTF8_LEADER "=001  b\n\n\uFEFF=001  c\n\x1A",
         "001 a|245 10$aA\n001 b\n001 c\n"},
        {"=LDR  00000nam a2200000 a 4500 \n=001  a \n", "001 a\n"},
        {"=001  a\n=24  10$aA\n\n=001  b\n", "1!\n001 b\n"},
        {"=001  a\n=245  10$aŽŽ\n\n=001  b\n=245  10$a\xE9\n", "001 a|245 10$aŽŽ\n4!\n"},
    };
    FOR_EACH (row, cases)
        expect(*row);
}

TEST(files, aleph)
{
    static const file_case cases[] = {
        {"000000017 FMT   L BK\n000000017 007   L a^b\n000000017 020   L $$cUS$$$d$5 ^\n"
         "000000018 001   L own\n000000018 OWN   L MAIN\n",
         "001 000000017|007 a b|020   $cUS$$d$5 ^\n001 own|OWN   $aMAIN\n"},
        {"000000001 5050  L $$aOne^\n000000001 5050  L $$9^^$$atwo\n000000001 5050  L $$9^$$tThree",
         "001 000000001|505 0 $aOne two$tThree\n"},
        {"000000001 DEL   L $$aY\n", "001 000000001|DEL   $aY|deleted\n"},
        {"000000000 LDR   L 0\n000000000 24500 L $$aA\n000000000 LDR   L 0\n000000000 24500 L $$aB",
         "245 00$aA\n245 00$aB\n"},
        {"000000001 24500 L $$aA\nstray\n000000002 001   L b\n", "1!\n001 b\n"},
    };
    FOR_EACH (row, cases)
        expect(*row);
    expect_with((record_sink){.id_field = "SYS"},
                (file_case){"000000017 001   L a\n000000017 003   L X\n000000017 24500 L $$aA\n",
                            "001 000000017|035   $a(X)a|245 00$aA\n"});
}

#define JSON(id) "{\"leader\":\"\",\"fields\":[{\"001\":\"" id "\"}]}"

TEST(files, json)
{
    static const file_case cases[] = {
        {JSON("}\\\"{\\\\") JSON("\\u010D"), "001 }\"{\\\n001 č\n"},
        {"{\"fields\":[{\"001\":7},{\"245\":{\"subfields\":[{\"a\":\"A\"}],\"ind1\":1}}]}",
         "001 7|245 1 $aA\n"},
        {JSON("a") "\n{\"fields\":[{\"001\":\"b\n" JSON("c") "\n", "001 a\n2!\n001 c\n"},
        {"[" JSON("a") ",\nnull,\n{\"fields\":3}," JSON("c") "]", "001 a\n2!\n3!\n001 c\n"},
        {"{\"fields\":[{\"001\":\"a\",\"001\":\"b\"}]}", "1!\n"},
        {"{\"fie\n" JSON("b"), "1!\n001 b\n"},
        {"{\"records\":[" JSON("a") "]}", "failed"},
        {"[]", "failed"},
    };
    FOR_EACH (row, cases)
        expect(*row);
}

/* The second field has a letter on both sides of the line end. */
#define ISIS                                                                                       \
    "000940000000000610004500001000200000245002100002700000900023#1#No. #1 ^Bso on Z\xC5\r\n"      \
    "\xBD###1#^aDoe^##\r\n"

TEST(files, isis)
{
    const char *shown = "001 1|245   $aNo. #1 $bso on ZŽ##|700 1 $aDoe^\n";
    g_autofree char *both = g_strconcat(shown, "3!\n", shown, NULL);
    expect((file_case){ISIS, shown});
    expect((file_case){ISIS "000940000000000610004500001\r\n" ISIS, both});
}

TEST(files, ris)
{
    static const file_case cases[] = {
        {"Provider: X\n\nTY  - JOUR\nJO  - J. Pond\nT1  - The long\n  title\nJF  - Pond Journal\n"
         "SN  - 1234-5679 (Print)\nY1  - 2001/05//\nKW  - a\nb\nZZ  - odd\nAN  - 77\n"
         "DO  - https://doi.org/10.1000/x\nER  -",
         "001 77|024 7 $a10.1000/x$2doi|245 04$aThe long title|260   $c2001-05|500   $aJO: J. Pond|"
         "590   $aZZ: odd|653   $aa|653   $ab|655  7$aArticle$2local|"
         "773 0 $7nnas$tPond Journal$x1234-5679\n"},
        {"TY - BOOK\nTI - A\nT2 - Series\nVL - 3\nSP - 350\nSN - 0-306-40615-2\nED - Doe, J.\n"
         "LA - Czech\nER - \n",
         "020   $a0-306-40615-2|041   $acze|245 00$aA|300   $a350 p.|490 0 $aSeries$v3|"
         "655  7$aBook$2local|700 1 $aDoe, J.$eeditor\n"},
        {"TY\u00A0 – GEN\nTI\u00A0\u00A0-\u00A0A\nER  –", "245 00$aA\n"},
        {"TY  - GEN\nTI  - A\nTY  - GEN\nTI  - B\nER  - \nTI  - C\nER  - \n",
         "1!\n245 00$aB\n6!\n"},
    };
    FOR_EACH (row, cases)
        expect(*row);
}

#define SALT "245 00$aSalt|260   $c1999\n"

TEST(files, csv_as_it_is_saved)
{
    static const char *const files[] = {
        "title,year\nSalt,1999",
        "sep=;\r\n\"TITLE\";\"Year Published\"\r\n;\r\n\r\n\"Salt\";1999,00\r\n",
        "\uFEFFOur books, by title\t\n\t\nNázev\tRok vydání\t\nSalt\t1 999\t\n",
        "书名|出版年（必填）\rSalt|1999.0\r",
        "dc.title[en], dc.date.issued\n Salt , \"1,999\" \n",
        "Title,Year,Format\nSalt,１９９９,\nTotal:,,12\n",
        ",Title,Year\n,Salt,=\"1999\"\n,Title,Year\nTotal,,\n",
    };
    FOR_EACH (file, files)
        expect((file_case){*file, SALT});
}

TEST(files, csv_cells)
{
    static const file_case cases[] = {
        {"Title,Author,Author 2\n\"A \"\"b\"\",\nc\",\"Doe, J. and Roe, K.\",Food and Drink\n",
         "100 1 $aDoe, J.|245 10$aA \"b\", c|700 1 $aRoe, K.|700 1 $aFood and Drink\n"},
        {"Title,Call number,Barcode,Price,\nA,QA 1,b1; b2,5,x\n",
         "245 00$aA|590   $aPrice: 5|590   $aColumn 5: x|852   $hQA 1$pb1|852   $hQA 1$pb2\n"},
        {"Title;ISBN;ISSN\nA;9,780306406157E+12;280836\nB;306406152, 9780306406157;\n",
         "020   $a9780306406157|022   $a0028-0836|245 00$aA\n"
         "020   $a0306406152|020   $a9780306406157|245 00$aB\n"},
        {"Title;ISBN;Year;Pages\nA;9780310000000;35504;5-Sep\n",
         "245 00$aA|590   $aISBN, damaged by a spreadsheet: 9780310000000|"
         "590   $aYear, damaged by a spreadsheet: 35504|"
         "590   $aPages, damaged by a spreadsheet: 5-Sep\n"},
        {"ID,Title\n9.91E+15,A\n1,B, C\n2,D\n", "2!\n3!\n001 2|245 00$aD\n"},
        {"id,title,journal,number\n7.0,Total,J,2\n",
         "001 7|245 00$aTotal|773 0 $7nnas$tJ$gno. 2\n"},
        {"Title,Year\nA\nB", "245 00$aA\n245 00$aB\n"},
        {"Title,Year\n\"A\nB\",1\nC,2,3\n", "245 00$aA B|260   $c1\n4!\n"},
        {"Title,Year,Note\nA,,\nB, b,1999,\n", "245 00$aA\n3!\n"},
        {"Title\nSalt\n", "245 00$aSalt\n"},
        {"Title,Year\n", "failed"},
    };
    FOR_EACH (row, cases)
        expect(*row);
    const char *file = "ID,Title,Přír. číslo\n1,A,x7\n";
    expect_with((record_sink){.id_field = "přír. číslo"},
                (file_case){file, "001 x7|024 8 $a1|245 00$aA\n"});
    expect_with((record_sink){.id_field = "Barcode"}, (file_case){file, "failed"});
}

#define XML(text) "<record><controlfield tag=\"001\">" text "</controlfield></record>\n"

TEST(files, xml_is_repaired)
{
    static const file_case cases[] = {
        {"<c>" XML("a\x0B") XML("R & D&eacute;") XML("č\xC4") "</c>",
         "001 a" TEXT_REPLACEMENT "\n001 R & Dé\n001 č" TEXT_REPLACEMENT "\n"},
        {XML("&#1;"), "001 " TEXT_REPLACEMENT "\n"},
        {"<?xml version='1.0' encoding='iso-8859-2'?><c>" XML("\xE8") XML("\xE8&") XML("b") "</c>",
         "001 č\n001 č&\n001 b\n"},
        {"<c>" XML("&<i>") XML("b") "</c>", "1!\n001 b\n"},
    };
    FOR_EACH (row, cases)
        expect(*row);
}

/* A harvest and a source's reply are read in this way. */
TEST(files, a_split_letter_is_joined_in_a_reply)
{
    const char *reply = "<record><datafield tag='245' ind1='0' ind2='0'><subfield code='\xE4'>"
                        "\xB8\xADx</subfield></datafield></record>";
    unsigned repairs = 0;
    g_autoptr(xmlDoc) document =
        xml_parse_repairing(XML_KIND_REPLY, reply, strlen(reply), NULL, &repairs, NULL);
    g_autoptr(record) found =
        record_from_element(&format_marcxml, xmlDocGetRootElement(document), NULL);
    g_assert_cmpstr(record_marc(found)->fields->subfields->text, ==, "中x");
    g_assert_cmpuint(repairs + found->repairs, ==, 1);
}

TEST(files, a_record_over_the_limit_costs_only_itself)
{
    g_autofree char *text = g_strnfill(2000, 'x');
    static const char *const files[][2] = {
        {"=001  a\n=500  \\\\$a", "\n\n=001  b\n=245  00$aB\n"},
        {"000000001 500   L $$a", "\n000000002 24500 L $$aB\n"},
        {"[{\"fields\":[{\"001\":\"", "\"}]},{\"fields\":[{\"245\":\"00B\"}]}]"},
        {"TY  - GEN\nTI  - ", "\nER  -\nTY  - GEN\nTI  - B\nER  -\n"},
        {"Title,Year\n\"", "\",1\nB,\n"},
    };
    FOR_EACH (row, files) {
        g_autofree char *file = g_strconcat((*row)[0], text, (*row)[1], NULL);
        g_autofree char *shown = read_file(file, strlen(file), (record_sink){.max_record = 1000});
        g_assert_true(g_regex_match_simple("^\\d!\\n.*245 .*B\\n$", shown, 0, 0));
    }
}

#define ISO2709 "00062nam a2200049   4500001000200000245001000002\036a\03600\037aTitle\036\035"

/* Wherever a file is cut, that is noticed, or what is left is whole lines of the whole result. */
TEST(files, a_file_that_is_cut_short_is_noticed)
{
    static const struct {
        const char *file;
        bool has_end_mark;
    } cases[] = {
        {ISO2709 ISO2709, false},
        {ISIS ISIS, false},
        {"<c>" XML("a") XML("b") "</c>", true},
        {"<c>" XML("&") XML("b") XML("\x0B") "</c>", true},
        {"[" JSON("a") ",\n" JSON("č") "]", true},
        {JSON("a") "\n" JSON("b"), false},
        {"TY  - GEN\nTI  - A\nER  -\nTY  - GEN\nTI  - Č\nER  -", false},
        {"=001  abc\n\n=001  def\n", false},
        {"000000001 001   L abc\n000000002 001   L def\n", false},
        {"Title,Year\n\"A\",\"1999\"\n\"Č, D\",\"\"", false},
    };
    const record_sink strict = {.must_be_whole = true};
    FOR_EACH (row, cases) {
        g_autofree char *whole = read_file(row->file, strlen(row->file), strict);
        g_assert_null(strchr(whole, '!'));
        for (size_t length = 0; length < strlen(row->file); length++) {
            g_autofree char *shown = read_file(row->file, length, strict);
            /* A row that ends just after its last separator has all its cells. */
            if (!strchr(shown, '!') && !strstr(shown, "failed") &&
                (row->has_end_mark || !g_str_has_prefix(whole, shown)) &&
                (length == 0 || row->file[length - 1] != ','))
                g_test_fail_printf("%.*s\ngives\n%s", (int)length, row->file, shown);
        }
    }
    expect(
        (file_case){"00062nam a2200049   4500001000200000245001000002\036a\03600\037aTitle\036\r\n",
                    "001 a|245 00$aTitle\n"});
}

TEST(files, dates_of_reprints_and_manuscripts)
{
    static const struct {
        const char *dates;
        const char *imprint;
        int year;
    } cases[] = {
        {"r18732010", "2010", 2010}, {"r18732010", "", 2010},     {"r1873    ", "c2010", 2010},
        {"r20101873", "1873", 2010}, {"r19931994", "1993", 1993}, {"r1996    ", "2539", 1996},
        {"m18991900", "1900", 1899}, {"s0987    ", "", 987},      {"s0987    ", "1987", 1987},
        {"s0000    ", "", 0},        {"s    0000", "0987", 987},  {"s    0000", "no. 0987", 0},
    };
    FOR_EACH (row, cases) {
        g_autofree char *fixed = g_strconcat("008 260101", row->dates, NULL);
        g_autofree char *imprint = g_strconcat("260    $c", row->imprint, NULL);
        g_autoptr(record) found = read_marc_lines(BOOK("A", fixed, imprint));
        date_span span = {0};
        marc_date_span(record_marc(found), &span);
        g_assert_cmpint(span.first / DATE_YEAR, ==, row->year);
    }
}

TEST(files, non_filing_marks)
{
    static const char *const cases[][2] = {
        {"<<The >>20th year", "The 20th year"},
        {"<<L'>>esprit :$b<<le>> tour", "L'esprit : le tour"},
        {"Beethoven, Ludwig <<van>>", "Beethoven, Ludwig van"},
        {"a << b >> c", "a << b >> c"},
        {"cout<<x>>y", "cout<<x>>y"},
        {"<<红楼梦>>研究", "<<红楼梦>>研究"},
    };
    FOR_EACH (row, cases) {
        g_autoptr(record) found = read_marc_lines(BOOK((*row)[0]));
        g_assert_cmpstr(marc_title(record_marc(found)), ==, (*row)[1]);
    }
}
