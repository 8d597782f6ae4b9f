#include "records/formats/unimarc.h"

#include "base/text/text.h"
#include "records/formats/marc_conversion.h"

#include <string.h>

/* Positions in 100 $a. */
enum { ENTERED = 2, DATE_TYPE = 8, CATALOGUED_IN = 22, CHARSETS = 26, CHARSETS_END = 30 };

#define PERSON "aa ba, gq db cc, fd, 44"
#define BODY "aa bb. ca, dn ec fd 44"
#define MEETING "aa be. dn ec fd 44"
#define SUBDIVISIONS " jv xx yz zy 22"
#define IMPRINT "aa; cb: dc,"
#define LINK "aa tt eb vg xx yz 0w"

/* clang-format off */
static const conversion_rule unimarc_to_marc21_rules[] = {
    {"020", "015  ", "ba"},           {"010", "020  ", "aa bq dc zz"},
    {"011", "022  ", "aa yz zy"},     {"013", "0242 ", "aa"},
    {"073", "0243 ", "aa"},           {"017", "0247 ", "aa 22"},
    {"071", "02852", "aa bb"},        {"035", "035  ", "aa zz"},
    {"801", "040  ", "ba"},           {"101", "041  ", "aa ch db"},
    {"680", "050 4", "aa bb"},        {"675", "080  ", "aa v2"},
    {"676", "08204", "aa v2"},        {"686", "084  ", "aa 22"},
    {"690", "084  ", "aa"}, /* This is the Chinese Library Classification. */
    {"700", "1001 ", PERSON},         {"710", "1102 ", BODY},
    {"710 1X", "1112 ", MEETING},
    {"720", "1003 ", "aa fd"},        {"531", "2101 ", "aa bb"},
    {"530", "222 0", "aa bb"},        {"500", "24010", "aa hn ip kf ml"},
    {"200", "24500", "aa; bh ca. db= eb: hn. ip, fc/ gc;"},
    {"200", "24633", "9a Aa"}, /* CNMARC gives the title in pinyin here. */
    {"510", "24631", "aa eb: hn ip"}, {"51X", "2463 ", "aa eb: hn ip"},
    {"532", "2463 ", "aa"},           {"540", "2463 ", "aa"},
    {"541", "24200", "aa eb:"},       {"205", "250  ", "aa ba, fb/ gb;"},
    {"206", "255  ", "aa"},           {"210", "260  ", IMPRINT " ee gf hg"},
    /* The publisher comes first, then the producer, distributor, printer and copyright date. */
    {"214", "264 1", IMPRINT},        {"214 X1", "264 0", IMPRINT},
    {"214 X2", "264 2", IMPRINT},     {"214 X3", "264 3", IMPRINT},
    {"214 X4", "264 4", IMPRINT},     {"215", "300  ", "aa cb: dc; ee+"},
    {"326", "310  ", "aa bb"},        {"207", "3620 ", "aa"},
    {"225", "4900 ", "aa da= ea: ha. ia, xx, vv;"},
    {"3XX", "500  ", "aa"},           {"328", "502  ", "aa bb ec dd"},
    {"320", "504  ", "aa"},           {"327", "5050 ", "aa; ba;"},
    {"371", "506  ", "aa"},           {"330", "520  ", "aa"},
    {"333", "521  ", "aa"},           {"345", "541  ", "aa"},
    {"317", "561  ", "aa"},           {"318", "583  ", "aa"},
    {"316", "590  ", "aa"},
    {"600", "60014", PERSON SUBDIVISIONS},
    {"602", "60034", "aa fd" SUBDIVISIONS},
    {"601", "61024", BODY SUBDIVISIONS},
    {"601 1X", "61124", MEETING SUBDIVISIONS},
    {"605", "63004", "aa hn ip" SUBDIVISIONS},
    {"606", "650 4", "aa" SUBDIVISIONS},
    {"607", "651 4", "aa" SUBDIVISIONS},
    {"610", "653  ", "aa"},
    {"608", "655 4", "aa" SUBDIVISIONS},
    {"701", "7001 ", PERSON},         {"702", "7001 ", PERSON},
    {"711", "7102 ", BODY},           {"712", "7102 ", BODY},
    {"711 1X", "7112 ", MEETING},     {"712 1X", "7112 ", MEETING},
    {"730", "720  ", "aa"},           {"410", "7600 ", LINK},
    {"454", "7650 ", LINK},           {"453", "7670 ", LINK},
    {"421", "7700 ", LINK},           {"422", "7720 ", LINK},
    {"461", "7730 ", LINK},           {"463", "7730 ", LINK},
    {"464", "7740 ", LINK},           {"451", "7750 ", LINK},
    {"452", "7760 ", LINK},           {"43X", "78000", LINK},
    {"44X", "78500", LINK},           {"488", "7870 ", LINK},
    {"852", "852  ", "aa bb jh"},
    {"995", "852  ", "ba eb kh fp"}, /* French libraries list their copies here. */
    {"856", "8564 ", "uu qq zz 2y"},
    {0},
};
#define NAME_AND_TITLE "aa tt. jv xx yz zy"

/* In UNIMARC/Authorities, 2XX is the heading, 4XX are its variants, and 5XX are related ones. */
#define HEADINGS(from, to) \
    {from "00", to "001 ", PERSON SUBDIVISIONS},   {from "20", to "003 ", "aa fd" SUBDIVISIONS}, \
    {from "10", to "102 ", BODY SUBDIVISIONS},     {from "40", to "001 ", NAME_AND_TITLE}, \
    {from "10 1X", to "112 ", MEETING SUBDIVISIONS}, \
    {from "30", to "30 0", "aa hn ip" SUBDIVISIONS}, {from "50", to "50  ", "aa" SUBDIVISIONS}, \
    {from "15", to "51  ", "aa" SUBDIVISIONS},     {from "80", to "55  ", "aa" SUBDIVISIONS}

static const conversion_rule authority_rules[] = {
    {"035", "035  ", "aa zz"}, {"801", "040  ", "ba"},
    HEADINGS("2", "1"), HEADINGS("4", "4"), HEADINGS("5", "5"),
    {"810", "670  ", "aa bb"}, {"340", "678  ", "aa"}, {"300", "680  ", "ai"}, {"330", "680  ", "ai"},
    {0},
};
/* clang-format on */

static const char *general_data(const marc_record *marc, size_t least_length)
{
    const char *data = marc_subfield_text(marc_find(marc, "100"), 'a');
    return data && strlen(data) >= least_length && g_str_is_ascii(data) ? data : NULL;
}

bool unimarc_recognise(const marc_record *marc)
{
    const char *data = general_data(marc, DATE_TYPE);
    return !marc_find(marc, "245") &&
           (marc_find(marc, "200") || (data && strspn(data, DIGITS) >= DATE_TYPE));
}

const char *unimarc_charset(const marc_record *marc)
{
    static const struct {
        const char *codes;
        const char *charset;
    } declared[] = {
        {"10 20 21", "GB18030"}, {"02 99", "KOI8-R"}, {"79", "CP866"}, {"89", "CP1251"}};

    const char *data = general_data(marc, CHARSETS_END);
    for (size_t i = 0; data && i < G_N_ELEMENTS(declared); i++)
        for (const char *code = data + CHARSETS; code < data + CHARSETS_END; code += 2)
            if (text_is_one_of((char[]){code[0], code[1], '\0'}, declared[i].codes))
                return declared[i].charset;
    /* Chinese systems often declare Unicode whatever they write. */
    return data && g_str_has_prefix(data + CATALOGUED_IN, "chi") ? "GB18030" : "ISO5426";
}

/* The leader of an authority record gives the type of its heading, where MARC 21 has the charset.
 */
static char type_of_entity(const marc_record *marc)
{
    static const char *const headings[] = {"200a", "210b", "215c", "216d", "220e", "230f",
                                           "235g", "240h", "245i", "250j", "260k", "280l"};
    for (size_t i = 0; i < G_N_ELEMENTS(headings); i++)
        if (marc_find(marc, headings[i]))
            return headings[i][MARC_TAG_LENGTH];
    return ' ';
}

void unimarc_declare_unicode(marc_record *marc)
{
    enum { AUTHORITY_CHARSETS = 13, CODES_LENGTH = 8 };
    bool is_authority = strchr("xyz", marc->leader[LEADER_TYPE]);
    size_t start = is_authority ? AUTHORITY_CHARSETS : CHARSETS;
    marc->leader[LEADER_CODING] = is_authority ? type_of_entity(marc) : ' ';
    marc->leader[MARC_LEADER_LENGTH - 1] = ' ';
    marc_field *general = (marc_field *)marc_find(marc, "100");
    for (marc_subfield *part = general ? general->subfields : NULL; part; part = part->next) {
        if (part->code != 'a' || !g_str_is_ascii(part->text))
            continue;
        const char *rest = part->text + MIN(strlen(part->text), start + CODES_LENGTH);
        part->text = arena_printf(marc->arena, "%-*.*s%-*s%s", (int)start, (int)start, part->text,
                                  CODES_LENGTH, "50", rest);
        general->original = NULL;
    }
}

/* Takes a subfield of an embedded field, and returns the code that the same data has as a plain
 * subfield of a link field, or 0. For example, the title in an embedded 200 $a is $t. */
static char standard_code(const char *tag, char code)
{
    if (g_str_has_prefix(tag, "200") || *tag == '5')
        return conversion_code(code, "aev", "tev", 0);
    if (g_str_has_prefix(tag, "01"))
        return code == 'a' ? conversion_code(tag[2], "01", "yx", 0) : 0;
    return *tag == '7' && code == 'a' ? 'a' : 0;
}

/* A link field (4XX) may embed whole fields, each begun by a $1 with its tag. The copy has plain
 * subfields in their place. */
static void copy_field(marc_record *to, const marc_field *field)
{
    const char *embedded = NULL;
    marc_add_field(to, field->tag, field->indicators[0], field->indicators[1]);
    for (const marc_subfield *part = field->subfields; part; part = part->next) {
        if (part->code == '1' && field->tag[0] == '4')
            embedded = part->text;
        char code = embedded ? standard_code(embedded, part->code) : part->code;
        marc_add_subfield(to, code ? code : '1', part->text);
    }
}

static fixed_data read_fixed_data(const marc_record *unimarc)
{
    const char *data = general_data(unimarc, DATE_TYPE + strlen("d20002001"));
    bool is_electronic = unimarc->leader[LEADER_TYPE] == 'l' || marc_find(unimarc, "135");
    fixed_data fixed = {.language = marc_subfield_text(marc_find(unimarc, "101"), 'a'),
                        .form = is_electronic               ? 's'
                                : marc_find(unimarc, "130") ? 'b'
                                                            : ' '};
    if (data) {
        char type = conversion_code(data[DATE_TYPE], "abcdefghij", "cdusrqmtpe", 's');
        fixed.entered = data + ENTERED;
        fixed.dates = arena_printf(unimarc->arena, "%c%s", type, data + DATE_TYPE + 1);
    }
    return fixed;
}

marc_record *unimarc_to_marc21(const marc_record *unimarc)
{
    marc_record *marc = marc_new(unimarc->arena);
    const char *leader = unimarc->leader;
    marc->leader[LEADER_STATUS] = conversion_code(leader[LEADER_STATUS], "cdp", "cdp", 'n');
    if (strchr("xyz", leader[LEADER_TYPE])) {
        marc->leader[LEADER_TYPE] = 'z';
        marc->leader[LEADER_LEVEL] = ' ';
        conversion_add_controls(marc, unimarc, (fixed_data){0});
        conversion_apply(marc, unimarc, authority_rules, "unimarc");
        return marc;
    }
    marc->leader[LEADER_LEVEL] = conversion_code(leader[LEADER_LEVEL], "acis", "acis", 'm');
    /* UNIMARC's type "l", an electronic resource, becomes text. The 008 says that it is
     * electronic. */
    marc->leader[LEADER_TYPE] =
        conversion_code(leader[LEADER_TYPE], "bcdefgijkmr", "tcdefgijkor", 'a');
    conversion_add_controls(marc, unimarc, read_fixed_data(unimarc));

    marc_record *flat = marc_new(unimarc->arena);
    for (const marc_field *field = unimarc->fields; field; field = field->next)
        copy_field(flat, field);
    conversion_apply(marc, flat, unimarc_to_marc21_rules, "unimarc");
    return marc;
}
