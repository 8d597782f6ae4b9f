#include "gateway/resolver/coverage.h"
#include "tests/unit/unit.h"

TEST(resolver, a_wall_moves_by_its_own_unit)
{
    enum { TODAY = 20240315 };
    static const struct {
        const char *embargo;
        const char *date;
        coverage_verdict verdict;
    } cases[] = {
        {"P1Y", "2023-12-31", COVERED},     {"P1Y", "2024-01-01", EMBARGOED},
        {"P365D", "2023-03-16", COVERED},   {"P365D", "2023-03-17", EMBARGOED},
        {"P365D", "2023", COVERED},         {"R2Y", "2023-01-01", COVERED},
        {"R2Y", "2022-12-31", BEHIND_WALL}, {"R1D", "2024-03-14", BEHIND_WALL},
        {"R5Y;P6M", "2019", BEHIND_WALL},   {"R5Y;P6M", "2020", COVERED},
        {"R5Y;P6M", "2023-09-30", COVERED}, {"r5y; p6m", "2023-10", EMBARGOED},
        {"P0Y", "2024-03-15", COVERED},     {"P2Y", NULL, COVERED},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        coverage held = {0};
        g_assert_true(coverage_read_embargo(&held, cases[i].embargo));
        g_assert_cmpint(
            coverage_judge(&held, &(citation){.parts[CITE_DATE] = cases[i].date}, TODAY), ==,
            cases[i].verdict);
    }
}

TEST(resolver, volumes_and_issues_decide_in_the_first_and_last_year)
{
    const coverage held = {.first = {19970101, 5, 3}, .last = {20031001, 11, 4}};
    static const struct {
        const char *date;
        const char *volume;
        const char *issue;
        coverage_verdict verdict;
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
        g_assert_cmpint(coverage_judge(&held, &article, 20240315), ==, cases[i].verdict);
    }
}
