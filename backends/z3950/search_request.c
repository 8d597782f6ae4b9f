#include "backends/z3950/search_request.h"

#include "base/append.h"

#include <stdbool.h>
#include <yaz/oid_db.h>

/* The tags of Z39.50's ASN.1, which are context-specific unless they have UNIVERSAL. */
enum {
    UNIVERSAL = 1 << 14,
    OBJECT_IDENTIFIER = UNIVERSAL | 6,
    SEQUENCE = UNIVERSAL | 16,

    SEARCH_REQUEST = 22,
    SMALL_SET_UPPER_BOUND = 13,
    LARGE_SET_LOWER_BOUND = 14,
    MEDIUM_SET_PRESENT_NUMBER = 15,
    REPLACE_INDICATOR = 16,
    RESULT_SET_NAME = 17,
    DATABASE_NAMES = 18,
    DATABASE_NAME = 105,
    SMALL_SET_ELEMENT_SET_NAMES = 100,
    MEDIUM_SET_ELEMENT_SET_NAMES = 101,
    GENERIC_ELEMENT_SET_NAME = 0,
    PREFERRED_RECORD_SYNTAX = 104,
    QUERY = 21,
    TYPE_1 = 1,

    OPERAND = 0,
    ATTRIBUTES_PLUS_TERM = 102,
    ATTRIBUTE_LIST = 44,
    ATTRIBUTE_TYPE = 120,
    NUMERIC_VALUE = 121,
    COMPLEX_VALUE = 224,
    VALUE_LIST = 1,
    STRING_VALUE = 1,
    GENERAL_TERM = 45,

    OPERATION = 1,
    OPERATOR = 46,
    AND = 0,
    OR = 1,
    AND_NOT = 2,
    PROX = 3,
    PROX_EXCLUSION = 1,
    PROX_UNIT_CODE = 5,
    KNOWN_UNIT = 1,
};

/* ---- BER ---- */

static inline void write_in_base_128(GString *out, unsigned number)
{
    int shift = 0;
    while (number >> shift >= 0x80)
        shift += 7;
    for (; shift >= 0; shift -= 7)
        append_byte(out, (char)((number >> shift & 0x7F) | (shift > 0 ? 0x80 : 0)));
}

/* Writes a tag, and returns where the content starts. end_value() sets its length. */
static inline size_t begin_value(GString *out, unsigned tag, bool is_constructed)
{
    enum { CONTEXT = 0x80, CONSTRUCTED = 0x20, LONG_TAG = 0x1F };
    unsigned number = tag & ~UNIVERSAL;
    append_byte(out, (char)((tag & UNIVERSAL ? 0 : CONTEXT) | (is_constructed ? CONSTRUCTED : 0) |
                            MIN(number, LONG_TAG)));
    if (number >= LONG_TAG)
        write_in_base_128(out, number);
    append_byte(out, 0);
    return out->len;
}

static inline void end_value(GString *out, size_t start)
{
    size_t length = out->len - start;
    char *first = out->str + start - 1;
    if (length < 0x80) {
        *first = (char)length;
        return;
    }
    guint64 bytes = GUINT64_TO_BE(length);
    int size = (int)(g_bit_storage(length) + 7) / 8;
    *first = (char)(0x80 | size);
    g_string_insert_len(out, (gssize)start, (char *)(&bytes + 1) - size, size);
}

/* A boolean is written like the numbers 0 and 1. */
static inline void write_number(GString *out, unsigned tag, guint64 number)
{
    size_t start = begin_value(out, tag, false);
    for (int shift = (int)g_bit_storage(number) / 8 * 8; shift >= 0; shift -= 8)
        append_byte(out, (char)(number >> shift));
    end_value(out, start);
}

static void write_text(GString *out, unsigned tag, const char *text, size_t length)
{
    size_t start = begin_value(out, tag, false);
    append_bytes(out, text, length);
    end_value(out, start);
}

static void write_oid(GString *out, unsigned tag, const Odr_oid *oid)
{
    size_t start = begin_value(out, tag, false);
    write_in_base_128(out, 40 * oid[0] + oid[1]);
    for (oid += 2; *oid >= 0; oid++)
        write_in_base_128(out, *oid);
    end_value(out, start);
}

/* ---- The query. Each function takes the PQF of its part, and returns what follows that. ---- */

/* It also passes over the sign after the number. */
static inline const char *read_number(const char *pqf, guint64 *number)
{
    for (*number = 0; g_ascii_isdigit(*pqf); pqf++)
        *number = MIN(*number * 10 + (*pqf - '0'), G_MAXINT32);
    return pqf + 1;
}

static void write_attribute(GString *out, const char *pqf)
{
    size_t element = begin_value(out, SEQUENCE, true);
    guint64 number;
    const char *value = read_number(pqf + strlen("@attr "), &number);
    write_number(out, ATTRIBUTE_TYPE, number);
    if (read_number(value, &number)[-1] == ' ') {
        write_number(out, NUMERIC_VALUE, number);
    } else {
        size_t complex = begin_value(out, COMPLEX_VALUE, true);
        size_t list = begin_value(out, VALUE_LIST, true);
        write_text(out, STRING_VALUE, value, strcspn(value, " "));
        end_value(out, list);
        end_value(out, complex);
    }
    end_value(out, element);
}

/* They are written last to first, which is the order that targets know from YAZ's clients. */
static const char *write_attributes(GString *out, const char *pqf)
{
    const char *term = strchr(pqf, '"');
    size_t list = begin_value(out, ATTRIBUTE_LIST, true);
    for (const char *each = term; each > pqf;)
        write_attribute(out, each = memrchr(pqf, '@', each - pqf));
    end_value(out, list);
    return term;
}

static const char *write_operand(GString *out, const char *pqf)
{
    size_t operand = begin_value(out, OPERAND, true);
    size_t both = begin_value(out, ATTRIBUTES_PLUS_TERM, true);
    pqf = write_attributes(out, pqf);
    size_t term = begin_value(out, GENERAL_TERM, false);
    for (pqf++; *pqf != '"'; pqf++)
        append_byte(out, *(pqf += *pqf == '\\'));
    end_value(out, term);
    end_value(out, both);
    end_value(out, operand);
    return pqf + 1 + (pqf[1] == ' ');
}

/* "0 3 1 2 k 2 " gives the exclusion, distance, order and relation, and then a known unit. */
static const char *write_proximity(GString *out, const char *pqf)
{
    guint64 number;
    for (unsigned tag = PROX_EXCLUSION; tag < PROX_UNIT_CODE; tag++) {
        pqf = read_number(pqf, &number);
        write_number(out, tag, number);
    }
    pqf = read_number(pqf + strlen("k "), &number);
    size_t unit = begin_value(out, PROX_UNIT_CODE, true);
    write_number(out, KNOWN_UNIT, number);
    end_value(out, unit);
    return pqf;
}

static const char *write_structure(GString *out, const char *pqf)
{
    if (*pqf == '"' || strncmp(pqf, "@attr", strlen("@attr")) == 0)
        return write_operand(out, pqf);
    unsigned kind = pqf[1] == 'a' ? AND : pqf[1] == 'o' ? OR : pqf[1] == 'n' ? AND_NOT : PROX;
    pqf = strchr(pqf, ' ') + 1;
    g_autoptr(GString) proximity = kind == PROX ? g_string_new(NULL) : NULL;
    pqf = proximity ? write_proximity(proximity, pqf) : pqf;

    size_t operation = begin_value(out, OPERATION, true);
    pqf = write_structure(out, write_structure(out, pqf));
    size_t choice = begin_value(out, OPERATOR, true);
    size_t chosen = begin_value(out, kind, proximity);
    if (proximity)
        append_bytes(out, proximity->str, proximity->len);
    end_value(out, chosen);
    end_value(out, choice);
    end_value(out, operation);
    return pqf;
}

/* ---- The request ---- */

static void write_element_set(GString *out, unsigned tag, const char *name)
{
    size_t names = begin_value(out, tag, true);
    write_text(out, GENERIC_ELEMENT_SET_NAME, name, strlen(name));
    end_value(out, names);
}

GBytes *z_encode_search(const z_search_spec *spec)
{
    GString *out = g_string_sized_new(2 * strlen(spec->pqf) + 200);
    size_t request = begin_value(out, SEARCH_REQUEST, true);
    write_number(out, SMALL_SET_UPPER_BOUND, spec->piggybacked);
    write_number(out, LARGE_SET_LOWER_BOUND, spec->piggybacked > 0 ? G_MAXINT32 : 1);
    write_number(out, MEDIUM_SET_PRESENT_NUMBER, spec->piggybacked);
    write_number(out, REPLACE_INDICATOR, true);
    write_text(out, RESULT_SET_NAME, spec->set_name, strlen(spec->set_name));
    size_t databases = begin_value(out, DATABASE_NAMES, true);
    for (size_t i = 0; i < spec->database_count; i++)
        write_text(out, DATABASE_NAME, spec->databases[i], strlen(spec->databases[i]));
    end_value(out, databases);
    if (spec->piggybacked > 0) {
        write_element_set(out, SMALL_SET_ELEMENT_SET_NAMES, spec->element_set);
        write_element_set(out, MEDIUM_SET_ELEMENT_SET_NAMES, spec->element_set);
        write_oid(out, PREFERRED_RECORD_SYNTAX, spec->syntax);
    }
    size_t query = begin_value(out, QUERY, true);
    size_t rpn = begin_value(out, TYPE_1, true);
    write_oid(out, OBJECT_IDENTIFIER, yaz_oid_attset_bib_1);
    write_structure(out, spec->pqf);
    end_value(out, rpn);
    end_value(out, query);
    end_value(out, request);
    return g_string_free_to_bytes(out);
}
