#include "records/dc/web_original.h"

#include "base/text/identifier.h"
#include "base/text/text.h"
#include "base/timestamp.h"
#include "records/dc/qualified_terms.h"

#include <string.h>

#define BEFORE_DAY "No longer online since "
#define BEFORE_ADDRESS " at "

enum { DAY_LENGTH = sizeof "YYYY-MM-DD" - 1 };

dc_value web_original_gone_statement(arena *arena, const char *address, gint64 since)
{
    dc_value value = {.text = arena_printf(arena, BEFORE_DAY "%s" BEFORE_ADDRESS "%s",
                                           timestamp_write(arena, since, true), address)};
    dc_term_find("accessRights", &value.term);
    return value;
}

const char *web_original_former_address(const char *text)
{
    const char *day = text_after(text, BEFORE_DAY);
    const char *address = day && strspn(day, DIGITS "-") == DAY_LENGTH
                              ? text_after(day + DAY_LENGTH, BEFORE_ADDRESS)
                              : NULL;
    return address && text_is_web_address(address) ? address : NULL;
}

static const char **end_list(arena *arena, GPtrArray *list)
{
    g_ptr_array_add(list, NULL);
    return arena_memdup(arena, list->pdata, list->len * sizeof(char *));
}

web_original web_original_of(const dc_record *dc)
{
    web_original found = {0};
    g_autoptr(GPtrArray) addresses = g_ptr_array_new();
    g_autoptr(GPtrArray) urns = g_ptr_array_new();
    for (const dc_value *each = dc->values[DC_RIGHTS]; each; each = each->next) {
        if (!web_original_former_address(each->text))
            continue;
        g_ptr_array_add(addresses, (char *)web_original_former_address(each->text));
        found.gone_since = arena_strndup(dc->arena, each->text + strlen(BEFORE_DAY), DAY_LENGTH);
    }
    for (const dc_value *each = dc->values[DC_IDENTIFIER]; each; each = each->next) {
        found.md5 = found.md5 ? found.md5 : text_after(each->text, "md5:");
        found.sha256 = found.sha256 ? found.sha256 : text_after(each->text, "sha256:");
        if (text_after(each->text, "urn:nbn:"))
            g_ptr_array_add(urns, (char *)each->text);
        else if (text_is_web_address(each->text) &&
                 identifier_recognise(dc->arena, each->text).kind != IDENTIFIER_DOI)
            g_ptr_array_add(addresses, (char *)each->text);
    }
    found.addresses = end_list(dc->arena, addresses);
    found.urns = end_list(dc->arena, urns);
    return found;
}

bool web_original_is_in(const dc_record *dc)
{
    const dc_value *each = dc->values[DC_IDENTIFIER];
    while (each && !text_after(each->text, "sha256:"))
        each = each->next;
    return each && *web_original_of(dc).addresses;
}
