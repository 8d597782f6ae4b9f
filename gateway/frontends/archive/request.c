#include "gateway/frontends/archive/request.h"

#include "base/text/text.h"
#include "base/text/web_address.h"

enum { DATE_DIGITS = 14 };

/* The end of the year 9999. */
#define LAST_DATE G_GINT64_CONSTANT(253402300799)

/* A date that is cut short, such as 2026 or 202612, stands for the end of that period. */
static bool read_date(const char *digits, size_t length, gint64 *date)
{
    if (length < strlen("YYYY") || length > DATE_DIGITS || length % 2 != 0)
        return false;
    int parts[] = {0, 12, 31, 23, 59, 59};
    for (size_t i = 0; i < length; i++) {
        size_t part = i < strlen("YYYY") ? 0 : i / 2 - 1;
        parts[part] = (part == 0 || i % 2 != 0 ? parts[part] * 10 : 0) + digits[i] - '0';
    }
    if (length == strlen("YYYYMM") && parts[0] > 0 && g_date_valid_month(parts[1]))
        parts[2] = g_date_get_days_in_month(parts[1], parts[0]);
    g_autoptr(GDateTime) time =
        g_date_time_new_utc(parts[0], parts[1], parts[2], parts[3], parts[4], parts[5]);
    *date = time ? g_date_time_to_unix(time) : *date;
    return time;
}

/* The address may be percent-encoded as a whole, or lack its scheme. A proxy may have made one
 * slash of the two after the scheme. */
static const char *read_address(arena *arena, const char *text)
{
    if (text_after(text, "http%3A%2F") || text_after(text, "https%3A%2F"))
        text = arena_take(arena, g_uri_unescape_string(text, NULL));
    if (!text)
        return NULL;
    const char *secure = text_after(text, "https:/");
    const char *rest = secure ? secure : text_after(text, "http:/");
    if (!rest && !memchr(text, '.', strcspn(text, "/?")))
        return NULL;
    rest = rest ? rest + (*rest == '/') : text;
    return arena_take(arena, web_address_resolve(NULL, arena_printf(arena, "http%s://%s",
                                                                    secure ? "s" : "", rest)));
}

static bool read_name(arena *arena, const char *text, archive_request *request)
{
    g_autofree char *decoded = g_uri_unescape_string(text, NULL);
    if (!decoded || !g_utf8_validate(decoded, -1, NULL))
        return false;
    const char *digest = text_find(
        arena, "\\A(?|(?:md5[:/])?([0-9a-f]{32})|(?:sha-?256[:/])?([0-9a-f]{64}))/?\\z", decoded);
    const char *urn = text_find(arena, "\\A(urn:nbn:[^\\s?]{3,200}?)/?(?:\\?.*)?\\z", decoded);
    if (!digest && !urn)
        return false;
    request->kind = digest ? WANTS_DIGEST : WANTS_URN;
    request->target = digest ? digest : urn;
    return true;
}

/* Reads such as "20261231120000id_/", and returns what follows it; or NULL. */
static const char *read_date_and_flag(const char *text, archive_request *request)
{
    size_t length = strspn(text, DIGITS);
    const char *flag = text + length;
    bool has_flag = g_ascii_islower(flag[0]) && g_ascii_islower(flag[1]) && flag[2] == '_';
    const char *slash = flag + (has_flag ? strlen(EXACT_FLAG) : 0);
    if (*slash != '/' || !read_date(text, length, &request->date))
        return NULL;
    g_autofree char *name = g_strndup(flag, slash - flag);
    request->form = g_str_equal(name, EXACT_FLAG)                    ? AS_EXACT_BYTES
                    : text_is_one_of(name, EMBEDDED_FLAG " cs_ js_") ? FOR_EMBEDDING
                                                                     : FOR_READING;
    return slash + 1;
}

archive_request archive_request_read(arena *arena, const char *text)
{
    archive_request request = {WANTS_TIMEGATE, .date = LAST_DATE};
    const char *rest;
    if (read_name(arena, text, &request))
        return request;
    if ((rest = text_after(text, "timemap/link/")))
        request.kind = WANTS_TIMEMAP;
    else if ((rest = text_after(text, "*/")) || (rest = text_after(text, "%2A/")))
        request.kind = WANTS_VERSIONS;
    else if ((rest = read_date_and_flag(text, &request)))
        request.kind = WANTS_MEMENTO;
    else if (!(rest = text_after(text, "timegate/")))
        rest = text;
    request.target = read_address(arena, rest);
    return request.target ? request : (archive_request){WANTS_UNKNOWN, .target = text};
}

const char *archive_request_flag(const archive_request *request)
{
    return request->form == AS_EXACT_BYTES  ? EXACT_FLAG
           : request->form == FOR_EMBEDDING ? EMBEDDED_FLAG
                                            : "";
}
