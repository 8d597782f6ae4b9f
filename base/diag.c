#include "base/diag.h"

#include <yaz/diagsrw.h>
#include <yaz/srw.h>

static diag *create(diag_code code, const char *details, const char *reason, va_list arguments)
    G_GNUC_PRINTF(3, 0);

static diag *create(diag_code code, const char *details, const char *reason, va_list arguments)
{
    diag *problem = g_new(diag, 1);
    *problem = (diag){code, g_strdup(details), g_strdup_vprintf(reason, arguments), 0};
    return problem;
}

diag *diag_new(diag_code code, const char *details, const char *reason, ...)
{
    va_list arguments;
    va_start(arguments, reason);
    diag *problem = create(code, details, reason, arguments);
    va_end(arguments);
    return problem;
}

void diag_set(diag **out, diag_code code, const char *details, const char *reason, ...)
{
    if (*out)
        return;
    va_list arguments;
    va_start(arguments, reason);
    *out = create(code, details, reason, arguments);
    va_end(arguments);
}

void diag_move(diag **out, diag *problem)
{
    if (*out)
        diag_free(problem);
    else
        *out = problem;
}

void diag_set_bib1(diag **out, int bib1, const char *details, const char *reason, ...)
{
    if (*out)
        return;
    va_list arguments;
    va_start(arguments, reason);
    *out = create(yaz_diag_bib1_to_srw(bib1), details, reason, arguments);
    (*out)->bib1 = bib1;
    va_end(arguments);
}

diag *diag_copy(const diag *problem)
{
    diag *copy = diag_new(problem->code, problem->details, "%s", problem->reason);
    copy->bib1 = problem->bib1;
    return copy;
}

void diag_free(diag *problem)
{
    if (!problem)
        return;
    g_free(problem->details);
    g_free(problem->reason);
    g_free(problem);
}

char *diag_message(const diag *problem)
{
    return g_strdup_printf("%s: %s", yaz_diag_srw_str((int)problem->code), problem->reason);
}

bool diag_is_about_query(const diag *problem)
{
    return (problem->code >= DIAG_SYNTAX && problem->code <= DIAG_RESULT_SETS) ||
           (problem->code >= DIAG_SORT && problem->code <= DIAG_TWO_SORTS);
}

bool diag_is_about_request(const diag *problem)
{
    return diag_is_about_query(problem) || problem->code == DIAG_PARAMETER_VALUE ||
           problem->code == DIAG_PARAMETER || problem->code == DIAG_START_OUT_OF_RANGE;
}
