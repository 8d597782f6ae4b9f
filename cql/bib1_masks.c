#include "cql/bib1_masks.h"

#include "cql/to_cql.h"

#include <string.h>

static void append_literal(GString *out, char c)
{
    cql_write_literal(out, (char[]){c, '\0'});
}

/* A backslash makes the mask after it a plain character. `one` is '\0' if there is no such mask. */
static void convert_masks(GString *out, const char *term, char any, char one)
{
    for (; *term; term++) {
        if (*term == '\\' && term[1] && (term[1] == any || term[1] == one || term[1] == '\\'))
            append_literal(out, *++term);
        else if (*term == any || *term == one)
            g_string_append_c(out, *term == any ? '*' : '?');
        else
            append_literal(out, *term);
    }
}

/* In Z39.58, ?3 is up to three characters. */
static bool has_counted_mask(const char *term)
{
    for (; *term; term++) {
        if (*term == '?' && g_ascii_isdigit(term[1]))
            return true;
        term += *term == '\\' && term[1];
    }
    return false;
}

/* Returns false for an expression that has more than plain characters, ".", ".*" and ".+". */
static bool convert_regex(GString *out, const char *term)
{
    for (; *term; term++) {
        if (*term == '\\' && g_ascii_ispunct(term[1]))
            append_literal(out, *++term);
        else if (*term == '.' && (term[1] == '*' || term[1] == '+'))
            g_string_append(out, *++term == '*' ? "*" : "?*");
        else if (*term == '.')
            g_string_append_c(out, '?');
        else if (strchr("\\*+?|()[]{}^$", *term))
            return false;
        else
            append_literal(out, *term);
    }
    return true;
}

bool bib1_write_masks(GString *out, const bib1_attributes *attributes, const char *term,
                      diag **problem)
{
    switch (attributes->of[BIB1_TRUNCATION]) {
    case BIB1_HASH_MASK:
        convert_masks(out, term, '#', '\0');
        return true;
    case BIB1_STAR_MASK:
        convert_masks(out, term, '*', '!');
        return true;
    case BIB1_Z39_58:
        convert_masks(out, term, '?', '#');
        return !has_counted_mask(term) ||
               bib1_refuse(attributes, BIB1_TRUNCATION, "? cannot have a count", problem);
    case BIB1_REGEX:
        return convert_regex(out, term) ||
               bib1_refuse(attributes, BIB1_TRUNCATION,
                           "an expression can have only . and .* and .+", problem);
    default:
        cql_write_literal(out, term);
        return true;
    }
}
