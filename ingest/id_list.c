#include "ingest/id_list.h"

#include "base/error.h"
#include "base/io/input_file.h"
#include "base/io/log.h"
#include "base/text/decode.h"
#include "base/text/text.h"

#define SEPARATORS ",;\t"

enum { MISSES_NAMED = 5 };

static char *read_text(arena *arena, const char *path, const char *charset, GError **error)
{
    g_autofree char *bytes = NULL;
    size_t length;
    if (!input_file_read_all(g_str_equal(path, "-") ? "/dev/stdin" : path, &bytes, &length, error))
        return NULL;
    unsigned repairs = 0;
    g_autoptr(GBytes) decoded = text_decode_file(bytes, length, charset, &repairs);
    char *text = decoded ? text_clean(arena, g_bytes_get_data(decoded, NULL),
                                      g_bytes_get_size(decoded), &repairs)
                         : NULL;
    if (text && repairs == 0)
        return text;
    error_set(error, "it is not a list of ids in %s; --charset names another charset",
              charset ? charset : "UTF-8");
    return NULL;
}

/* Takes off the empty cells around an id, and its quotes. */
static char *id_in_line(arena *arena, const char *line)
{
    line += strspn(line, SEPARATORS " ");
    size_t length = strlen(line);
    while (length > 0 && strchr(SEPARATORS " \r", line[length - 1]))
        length--;
    bool is_quoted = length >= 2 && *line == '"' && line[length - 1] == '"';
    return g_strstrip(arena_strndup(arena, line + is_quoted, length - 2 * (size_t)is_quoted));
}

/* A semicolon also stands in an id such as "ocm123;57", which names one of several records. */
static bool looks_like_several(const char *id)
{
    return *id == '<' || g_regex_match_simple("[,\\t]|;(?![0-9]+$)", id, 0, 0);
}

static void report(const char *path, size_t line, const char *id, store_outcome outcome,
                   const load_counts *counts)
{
    if (outcome == STORED_SEVERAL_TO_DELETE)
        log_line("%s:%zu: several records have the id \"%s\", so none is deleted", path, line, id);
    else if (outcome == STORED_NONE_TO_DELETE && counts->stored[outcome] <= MISSES_NAMED)
        log_line("%s:%zu: no loaded record has the id \"%s\"", path, line, id);
}

bool id_list_delete(store_loader *loader, const char *path, record_kind kind, const char *charset,
                    load_counts *counts, GError **error)
{
    g_autoptr(arena) scratch = arena_new();
    char *rest = read_text(scratch, path, charset, error);
    if (!rest) {
        g_prefix_error(error, "%s: ", path);
        return false;
    }
    const char *line_end = strchr(rest, '\n') ? "\n" : "\r";
    for (size_t line = 1; rest; line++) {
        const char *id = id_in_line(scratch, strsep(&rest, line_end));
        store_outcome outcome;
        if (!*id || text_after(id, "sep="))
            continue;
        if (!store_delete_id(loader, kind, id, &outcome, error))
            return false;
        if (outcome == STORED_NONE_TO_DELETE && looks_like_several(id))
            return error_fail(error,
                              "%s:%zu: the line is not one id; give a list with one id on each "
                              "line, and no other column",
                              path, line);
        counts->stored[outcome]++;
        report(path, line, id, outcome, counts);
    }
    return true;
}
