#include "base/text/text_array.h"

#include <string.h>

bool text_array_has(const GPtrArray *texts, const char *text)
{
    return g_ptr_array_find_with_equal_func((GPtrArray *)texts, text, g_str_equal, NULL);
}

void text_array_add_once(GPtrArray *texts, const char *text)
{
    if (text && !text_array_has(texts, text))
        g_ptr_array_add(texts, (char *)text);
}

void text_array_take_once(GPtrArray *texts, char *text)
{
    if (text && !text_array_has(texts, text))
        g_ptr_array_add(texts, text);
    else
        g_free(text);
}

int text_array_compare(const void *one, const void *other)
{
    return strcmp(*(char *const *)one, *(char *const *)other);
}
