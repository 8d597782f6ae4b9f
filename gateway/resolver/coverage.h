/* Which part of a journal a library has, and whether an article is in it. Days are YYYYMMDD. */
#pragma once

#include "records/citation/citation.h"

typedef struct {
    guint16 count;
    char unit; /* D, M or Y; or 0 if there is no such wall */
} moving_wall;

/* Each number is 0 where it is not known, or the coverage is open. */
typedef struct {
    gint32 day;
    gint32 volume;
    gint32 issue;
} coverage_end;

typedef struct {
    coverage_end first;
    coverage_end last;
    moving_wall starts; /* KBART's R */
    moving_wall ends;   /* and its P */
} coverage;

/* Reads an embargo such as R10Y;P30D, or "". */
bool coverage_read_embargo(coverage *coverage, const char *text);

/* The first number in a volume or issue such as "12/13", "Vol. 3" or "III", or with `last` the
 * last; or 0. */
gint32 coverage_number(const char *text, bool last);

typedef enum { COVERED, BEFORE_COVERAGE, AFTER_COVERAGE, BEHIND_WALL, EMBARGOED } coverage_verdict;

/* What is not known of the article does not count against it. */
coverage_verdict coverage_judge(const coverage *coverage, const citation *article, gint32 today);

/* Such as "from 1997 (vol. 5), except the latest 6 months"; or "" for everything. */
const char *coverage_describe(arena *arena, const coverage *coverage);
