/* Each fast path must give what the general way gives. These tests compare the two on generated
 * input. */
#include "backends/z3950/plain_response.h"
#include "backends/z3950/search_request.h"
#include "base/simd.h"
#include "base/text/fold.h"
#include "base/text/text.h"
#include "cql/parser.h"
#include "cql/to_pqf.h"
#include "db/sqlite_pages.h"
#include "gateway/search/fetching/record_key.h"
#include "records/filing.h"
#include "records/formats/formats.h"
#include "records/index_words.h"
#include "records/marc/iso2709.h"
#include "records/marc/marc_text.h"
#include "records/marc/marcxml.h"
#include "records/marc/sound_iso2709.h"
#include "records/match/profile.h"
#include "records/match/signs.h"
#include "records/match/title_form.h"
#include "tests/unit/unit.h"

#include <yaz/oid_db.h>
#include <yaz/pquery.h>

static char *random_text(GRand *random, const char *const *pieces, int count, int most)
{
    GString *text = g_string_new(NULL);
    for (int i = g_rand_int_range(random, 0, most + 1); i > 0; i--)
        g_string_append(text, pieces[g_rand_int_range(random, 0, count)]);
    return g_string_free(text, false);
}
#define RANDOM_TEXT(random, pieces, most) random_text(random, pieces, G_N_ELEMENTS(pieces), most)

/* ---- Text ---- */

TEST(fast_paths, blocks_are_searched_as_bytes_are)
{
    static const char *const pieces[] = {"a", "b", "c", "d", "e", "f", "g", " ", "\xC3"};
    g_autoptr(GRand) random = g_rand_new_with_seed(SEED);
    for (int i = 0; i < 5000; i++) {
        g_autofree char *text = RANDOM_TEXT(random, pieces, 50);
        size_t length = strlen(text);
        size_t spaces = 0;
        for (const char *c = text; *c; c++)
            spaces += *c == ' ';
        /* Under a sanitizer, a copy without its NUL shows any read past the end. */
        g_autofree char *bytes = memcpy(g_malloc(MAX(length, 1)), text, length);
        g_assert_cmpint(simd_find(bytes, bytes + length, simd_not_printable) - bytes, ==,
                        strcspn(text, "\xC3"));
        g_assert_cmpuint(simd_count(bytes, bytes + length, ' '), ==, spaces);
        g_assert_cmpint(simd_has_twice(bytes, bytes + length, ' '), ==, !!strstr(text, "  "));
    }
}

TEST(fast_paths, ascii_folds_alike_beside_other_letters)
{
    static const char *const pieces[] = {"a",  "Z",  "7", "salt", " ", " ",
                                         ", ", "--", "[", "`",    "~"};
    g_autoptr(GRand) random = g_rand_new_with_seed(SEED);
    for (int i = 0; i < 5000; i++) {
        g_autofree char *text = RANDOM_TEXT(random, pieces, 30);
        g_autofree char *longer = g_strconcat(text, " é", NULL);
        g_autofree char *plain = fold(text);
        g_autofree char *expected = g_strconcat(plain, " e", NULL);
        g_autofree char *found = fold(longer);
        g_assert_cmpstr(found, ==, expected);
    }
}

TEST(fast_paths, plainly_clean_text_is_legal_and_composed)
{
    size_t count = 0;
    for (gunichar c = 1; c <= 0xFFFF; c++) {
        char text[8] = "e";
        if (!text_is_plainly_clean(text, 1 + g_unichar_to_utf8(c, text + 1)))
            continue;
        g_autofree char *composed = g_utf8_normalize(text, -1, G_NORMALIZE_NFC);
        g_assert_cmpstr(composed, ==, text);
        g_assert_true(text_is_legal((gint32)c) && !g_unichar_ismark(c));
        count++;
    }
    g_assert_cmpuint(count, >, 20000);
}

/* ---- Titles ---- */

TEST(fast_paths, no_sign_is_passed_over)
{
    static const char *const pieces[] = {
        "a", "A", "B", "b", "č", "Č", "4", "20", " ",  " ",   "-",      "-",        "'",
        "(", ")", ",", "/", "^", "β", "µ", "ʹ",  "中", "maj", "Degree", "per cent", "."};
    g_autoptr(GRand) random = g_rand_new_with_seed(SEED);
    size_t spelt = 0;
    for (int i = 0; i < 30000; i++) {
        g_autofree char *middle = RANDOM_TEXT(random, pieces, 5);
        g_autofree char *title = g_strconcat(middle, " x", NULL);
        g_autofree char *with_sign = g_strconcat(title, "©", NULL);
        g_autofree char *quick = signs_spell(title);
        g_autofree char *thorough = signs_spell(with_sign);
        g_assert_cmpstr(g_strchomp(thorough), ==, quick ? quick : title);
        spelt += quick && !g_str_equal(quick, title);
    }
    g_assert_cmpuint(spelt, >, 1000);
}

TEST(fast_paths, similar_titles_may_be_similar)
{
    static const char *const pieces[] = {"salt ", "marshes ", "marshos ", "internationale ", "2 ",
                                         "of ",   ": ",       "a ",       "saltmarshes ",    "盐"};
    g_autoptr(GRand) random = g_rand_new_with_seed(SEED);
    size_t similar = 0;
    size_t ruled_out = 0;
    for (int i = 0; i < 5000; i++) {
        g_autoptr(arena) memory = arena_new();
        title_form a = title_form_of(memory, arena_take(memory, RANDOM_TEXT(random, pieces, 5)));
        title_form b = title_form_of(memory, arena_take(memory, RANDOM_TEXT(random, pieces, 5)));
        bool is_similar = title_compare(&a, &b) != TITLES_DIFFER;
        g_assert_true(!is_similar || title_may_be_similar(&a, &b));
        similar += is_similar;
        ruled_out += !title_may_be_similar(&a, &b);
    }
    g_assert_cmpuint(MIN(similar, ruled_out), >, 300);
}

/* ---- ISO 2709 ---- */

static GString *random_record(GRand *random)
{
    static const char *const tags[] = {"001", "008", "020", "245", "650", "880", "Z30"};
    static const char *const pieces[] = {"Salt ", "245-01", "é", "e\u0301", "盐", "&#x4E2D;", "<"};
    g_autoptr(arena) memory = arena_new();
    marc_record *marc = marc_new(memory);
    for (int fields = g_rand_int_range(random, 1, 6); fields > 0; fields--) {
        const char *tag = PICK(random, tags);
        if (marc_is_control_tag(tag))
            marc_add_control(marc, tag, arena_take(memory, RANDOM_TEXT(random, pieces, 8)));
        else
            marc_add_field(marc, tag, '1', ' ');
        for (int i = marc_is_control_tag(tag) ? 0 : g_rand_int_range(random, 1, 4); i > 0; i--)
            marc_add_subfield(marc, "ab6"[g_rand_int_range(random, 0, 3)],
                              arena_take(memory, RANDOM_TEXT(random, pieces, 8)));
    }
    GString *bytes = g_string_new(NULL);
    g_assert_true(iso2709_write(marc, bytes, NULL));
    bytes->str[LEADER_CODING] = g_rand_int_range(random, 0, 4) ? 'a' : ' ';
    return bytes;
}

static void damage(GRand *random, GString *bytes)
{
    static const char odd[] = {0,   '\n', 0x1B, 0x1D, 0x1E,   0x1F, ' ',
                               '#', '0',  '3',  'A',  '\xC3', '@',  '$'};
    int at = g_rand_int_range(random, 0, (int)bytes->len);
    if (g_rand_int_range(random, 0, 8) == 0)
        g_string_truncate(bytes, at);
    else
        bytes->str[at] = PICK(random, odd);
}

static char *describe(const marc_record *marc)
{
    GString *text = g_string_new(NULL);
    g_auto(xml_writer) xml = xml_writer_on(text);
    marcxml_write(marc, NULL, &xml);
    for (const marc_field *field = marc->fields; field; field = field->next)
        g_string_append(text, field->role);
    g_string_append_printf(text, " %u", marc->repairs);
    g_assert_true(iso2709_write(marc, text, NULL));
    return g_string_free(text, false);
}

TEST(fast_paths, sound_records_are_read_as_all_records_are)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(SEED);
    size_t sound = 0;
    for (int i = 0; i < 10000; i++) {
        g_autoptr(GString) made = random_record(random);
        bool is_whole = i % 4 == 0;
        if (!is_whole)
            damage(random, made);
        g_autofree char *bytes = memcpy(g_malloc(MAX(made->len, 1)), made->str, made->len);
        g_autoptr(arena) memory = arena_new();
        const marc_record *quick = sound_iso2709_read(memory, bytes, made->len, NULL);
        g_assert_true(quick || !is_whole || bytes[LEADER_CODING] != 'a');
        if (!quick)
            continue;
        g_autofree char *found = describe(quick);
        g_autofree char *expected = describe(iso2709_read(memory, bytes, made->len, NULL, NULL));
        g_assert_cmpstr(found, ==, expected);
        sound += !is_whole;
    }
    g_assert_cmpuint(sound, >, 500);
}

static void keep_only(marc_record *marc, const marc_tags *wanted)
{
    for (marc_field **link = &marc->fields; *link;)
        if (marc_tags_have(wanted, marc_tag_number((*link)->tag)))
            link = &(*link)->next;
        else
            *link = (*link)->next;
}

TEST(fast_paths, fields_that_are_left_out_hide_no_repair)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(SEED);
    marc_tags wanted = {0};
    marc_tags_add(&wanted, "245 880 Z30");
    size_t sound = 0;
    for (int i = 0; i < 10000; i++) {
        g_autoptr(GString) made = random_record(random);
        char *han = strstr(made->str, "盐");
        if (han && i % 8 == 0)
            g_string_overwrite(made, han - made->str, "\uFFFE");
        else
            damage(random, made);
        g_autofree char *bytes = memcpy(g_malloc(MAX(made->len, 1)), made->str, made->len);
        g_autoptr(arena) memory = arena_new();
        const marc_record *quick = sound_iso2709_read(memory, bytes, made->len, &wanted);
        if (!quick)
            continue;
        marc_record *whole = iso2709_read(memory, bytes, made->len, NULL, NULL);
        keep_only(whole, &wanted);
        g_autofree char *found = describe(quick);
        g_autofree char *expected = describe(whole);
        g_assert_cmpstr(found, ==, expected);
        sound++;
    }
    g_assert_cmpuint(sound, >, 500);
}

/* A record with a field for each of many tags, any of which might matter. */
static record_original record_with_random_tags(GRand *random)
{
    static const char *const texts[] = {"The salt",      "1999", "(OCoLC)12",
                                        "9780306406157", "cze",  "http://doi.org/10.1234/x",
                                        "12 p."};
    g_autoptr(arena) memory = arena_new();
    marc_record *marc = marc_new(memory);
    marc_add_control(marc, "001", "1");
    for (int tag = 10; tag < MARC_TAGS; tag++) {
        if (tag != 245 && g_rand_int_range(random, 0, 4) > 0)
            continue;
        marc_add_field(marc, arena_printf(memory, "%03d", tag), ' ', '1');
        for (const char *code = "abctu"; *code; code++)
            marc_add_subfield(marc, *code, PICK(random, texts));
    }
    GString *bytes = g_string_new(NULL);
    g_assert_true(iso2709_write(marc, bytes, NULL));
    return (record_original){&format_iso2709, .bytes = g_string_free_to_bytes(bytes)};
}

static record *read_part(const record_original *original, marc_tags wanted)
{
    record *part = record_read_part(original, &wanted, NULL);
    g_assert_true(part->is_partial);
    return part;
}

static void check_words_of_part(record *whole, cql_field field)
{
    marc_tags tags = {0};
    words_add_tags(&tags, field_bit(field));
    g_autoptr(record) part = read_part(&whole->original, tags);
    record_words words = words_new();
    words.wanted = field_bit(field);
    words_of(whole, &words);
    g_autofree char *expected = g_strdup(words.fields[field]->str);
    words_of(part, &words);
    g_assert_cmpstr(words.fields[field]->str, ==, expected);
    words_free(&words);
}

static void check_profile_of_part(record *whole)
{
    marc_tags tags = {0};
    marc_tags_add(&tags, PARTIAL_PROFILE_TAGS);
    g_autoptr(record) part = read_part(&whole->original, tags);
    g_assert_true(profile_equal(profile_of(whole->arena, part), profile_of(whole->arena, whole)));
}

static void check_filing_and_key_of_part(record *whole)
{
    marc_tags tags = {0};
    marc_tags_add(&tags, FILING_TAGS MARC_DATE_TAGS);
    holding_map_add_tags(&tags, NULL);
    g_autoptr(record) part = read_part(&whole->original, tags);
    for (filing_field field = 0; field < FILING_FIELDS; field++)
        g_assert_cmpstr(filing_of(part).values[field], ==, filing_of(whole).values[field]);
    record_key keys[] = {record_key_of(part, NULL), record_key_of(whole, NULL)};
    g_assert_true(record_key_equal(&keys[0], &keys[1]));
}

TEST(fast_paths, each_reader_of_a_partial_record_names_the_tags_that_it_needs)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(SEED);
    for (int i = 0; i < 60; i++) {
        record_original original = record_with_random_tags(random);
        g_autoptr(record) whole = record_read(&original, NULL);
        record_original_clear(&original);
        for (cql_field field = i % 4; field <= FIELD_OTHER; field += 4)
            if (!(field_bit(field) & (IDENTIFIER_FIELDS | FIELD_BIT(MAIN_TITLE))))
                check_words_of_part(whole, field);
        check_profile_of_part(whole);
        check_filing_and_key_of_part(whole);
    }
}

/* ---- Z39.50 ---- */

static GString *encoded_by_yaz(Z_APDU *apdu)
{
    ODR odr = odr_createmem(ODR_ENCODE);
    g_assert_true(z_APDU(odr, &apdu, 0, NULL));
    int length;
    const char *bytes = odr_getbuf(odr, &length, NULL);
    GString *copy = g_string_new_len(bytes, length);
    odr_destroy(odr);
    return copy;
}

static Z_APDU *decoded_by_yaz(ODR odr, const void *bytes, size_t length)
{
    Z_APDU *apdu = NULL;
    odr_setbuf(odr, (char *)bytes, (int)length, 0);
    g_assert_true(z_APDU(odr, &apdu, 0, NULL));
    g_assert_cmpint(odr_offset(odr), ==, length);
    return apdu;
}

static Z_APDU *search_by_yaz(ODR odr, const z_search_spec *spec)
{
    Z_APDU *apdu = zget_APDU(odr, Z_APDU_searchRequest);
    Z_SearchRequest *search = apdu->u.searchRequest;
    search->query = odr_malloc(odr, sizeof *search->query);
    *search->query = (Z_Query){Z_Query_type_1, {.type_1 = p_query_rpn(odr, spec->pqf)}};
    search->databaseNames = (char **)spec->databases;
    search->num_databaseNames = (int)spec->database_count;
    if (spec->piggybacked > 0) {
        Z_ElementSetNames *names = odr_malloc(odr, sizeof *names);
        *names = (Z_ElementSetNames){Z_ElementSetNames_generic, {.generic = "F"}};
        *search->smallSetUpperBound = *search->mediumSetPresentNumber = (Odr_int)spec->piggybacked;
        *search->largeSetLowerBound = G_MAXINT32;
        search->smallSetElementSetNames = search->mediumSetElementSetNames = names;
        search->preferredRecordSyntax = odr_oiddup(odr, spec->syntax);
    }
    return apdu;
}

static char *random_pqf(GRand *random, arena *memory)
{
    static const char *const clauses[] = {"salt and ",
                                          "title == \"a \\\"b\\\\ @attr 1=4\" or ",
                                          "creator = čap* not ",
                                          "date > 1953 and ",
                                          "(a prox/distance<=200/ordered b) or ",
                                          "subject any \"盐 x\" and ",
                                          "publisher = p or ",
                                          "cql.allRecords = 1 and "};
    const cql_index_map *map = NULL;
    g_assert_true(cql_index_map_set_attributes(&map, memory, "dc.publisher", "1=/a/b 9=300", NULL));
    const char *text =
        arena_printf(memory, "%s%0*d", arena_take(memory, RANDOM_TEXT(random, clauses, 12)),
                     g_rand_int_range(random, 1, 300), 7);
    g_autoptr(diag) problem = NULL;
    g_autoptr(cql_query) query = cql_parse(text, &(cql_options){false, 65536, 1000, 100}, &problem);
    g_assert_nonnull(query);
    return cql_to_pqf(query, map, (pqf_profile){0}, &problem);
}

TEST(fast_paths, a_search_request_is_the_one_that_yaz_makes)
{
    static const size_t counts[] = {0, 20, 127, 128, 500, 40000};
    g_autoptr(GRand) random = g_rand_new_with_seed(SEED);
    for (int i = 0; i < 300; i++) {
        g_autoptr(arena) memory = arena_new();
        g_autofree char *pqf = random_pqf(random, memory);
        z_search_spec spec = {(char *[]){"books", "图书"}, 1 + i % 2, "default",         pqf,
                              PICK(random, counts),        "F",       yaz_oid_recsyn_xml};
        g_autoptr(GBytes) own = z_encode_search(&spec);
        ODR odr = odr_createmem(ODR_DECODE);
        g_autoptr(GString) found =
            encoded_by_yaz(decoded_by_yaz(odr, g_bytes_get_data(own, NULL), g_bytes_get_size(own)));
        g_autoptr(GString) expected = encoded_by_yaz(search_by_yaz(odr, &spec));
        g_assert_cmpmem(found->str, found->len, expected->str, expected->len);
        odr_destroy(odr);
    }
}

/* A plain one may have no records. */
static Z_APDU *response_with(ODR odr, GRand *random, Z_Records *records, bool is_plain)
{
    static const Odr_int counts[] = {0, 127, 128, 40000, G_MAXINT32};
    records = is_plain && g_rand_int_range(random, 0, 4) == 0 ? NULL : records;
    if (g_rand_boolean(random)) {
        Z_APDU *apdu = zget_APDU(odr, Z_APDU_presentResponse);
        apdu->u.presentResponse->records = records;
        return apdu;
    }
    Z_APDU *apdu = zget_APDU(odr, Z_APDU_searchResponse);
    Z_SearchResponse *search = apdu->u.searchResponse;
    *search->resultCount = PICK(random, counts);
    *search->searchStatus = g_rand_boolean(random);
    search->resultSetStatus = g_rand_boolean(random) ? odr_intdup(odr, 1) : NULL;
    search->presentStatus = g_rand_boolean(random) ? odr_intdup(odr, 0) : NULL;
    search->records = records;
    return apdu;
}

/* YAZ gives a short value a definite length, and a long one an indefinite length. */
static GString *random_response(GRand *random, bool is_plain)
{
    static const char *const pieces[] = {"a", "\x1E",
                                         "a longer text, of which a few make many bytes"};
    ODR odr = odr_createmem(ODR_ENCODE);
    Z_NamePlusRecord *items[4];
    Z_NamePlusRecordList list = {g_rand_int_range(random, 1, G_N_ELEMENTS(items) + 1), items};
    for (int i = 0; i < list.num_records; i++) {
        g_autofree char *text = RANDOM_TEXT(random, pieces, 20);
        const Odr_oid *syntax = g_rand_boolean(random) ? yaz_oid_recsyn_usmarc : yaz_oid_recsyn_xml;
        items[i] = odr_malloc(odr, sizeof **items);
        *items[i] = (Z_NamePlusRecord){NULL,
                                       Z_NamePlusRecord_databaseRecord,
                                       {z_ext_record_oid(odr, syntax, text, (int)strlen(text))}};
    }
    if (!is_plain)
        items[list.num_records - 1] = zget_surrogateDiagRec(odr, NULL, 14, NULL);
    Z_Records records = {Z_Records_DBOSD, {&list}};
    GString *bytes = encoded_by_yaz(response_with(odr, random, &records, is_plain));
    odr_destroy(odr);
    return bytes;
}

TEST(fast_paths, a_plain_response_is_the_one_that_yaz_reads)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(SEED);
    for (int i = 0; i < 500; i++) {
        bool is_plain = i % 5 != 0;
        g_autoptr(GString) whole = random_response(random, is_plain);
        ODR odr = odr_createmem(ODR_DECODE);
        Z_APDU *apdu = plain_response_read(odr, whole->str, whole->len);
        g_assert_cmpint(apdu != NULL, ==, is_plain);
        if (apdu) {
            g_autoptr(GString) again = encoded_by_yaz(apdu);
            g_assert_cmpmem(again->str, again->len, whole->str, whole->len);
        }
        size_t cut = g_rand_int_range(random, 1, (int)whole->len);
        g_autofree char *start = g_memdup2(whole->str, cut);
        g_assert_null(plain_response_read(odr, start, cut));
        odr_destroy(odr);
    }
}

TEST(fast_paths, a_checksum_is_the_same_whole_as_eight_bytes_at_a_time)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(SEED);
    guint8 bytes[400];
    for (size_t i = 0; i < sizeof bytes; i++)
        bytes[i] = g_rand_int(random);
    for (size_t size = 0; size <= sizeof bytes; size += 8) {
        bool is_big_endian = size % 3 == 0;
        guint32 whole[] = {g_rand_int(random), g_rand_int(random)};
        guint32 in_steps[] = {whole[0], whole[1]};
        checksum_add(whole, bytes, size, is_big_endian);
        for (size_t at = 0; at < size; at += 8)
            checksum_add(in_steps, bytes + at, 8, is_big_endian);
        g_assert_cmpmem(whole, sizeof whole, in_steps, sizeof in_steps);
    }
}
