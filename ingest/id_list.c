#include "ingest/id_list.h"

#include "base/error.h"
#include "base/io/line_reader.h"
#include "base/io/log.h"
#include "base/io/text_file.h"
#include "base/text/text.h"

#define SEPARATORS ",;\t"

enum { MISSES_NAMED = 5, LONGEST_LINE = 64 * 1024 };

/* Takes off the empty cells around an id, and its quotes. */
static char *id_in_line(arena *arena, const char *line)
{
    line += strspn(line, SEPARATORS " ");
    size_t length = strlen(line);
    while (length > 0 && strchr(SEPARATORS " ", line[length - 1]))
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

static bool delete_in_line(store_loader *loader, const char *path, const line_reader *lines,
                           record_kind kind, load_counts *counts, GError **error)
{
    g_autoptr(arena) scratch = arena_new();
    unsigned repairs = 0;
    const char *id = id_in_line(scratch, text_repair(scratch, lines->text->str, &repairs));
    if (repairs > 0 || lines->text->len > LONGEST_LINE)
        return error_fail(error, "%s:%zu: it is not a list of ids", path, lines->number);
    if (!*id || text_after(id, "sep="))
        return true;
    store_outcome outcome;
    if (!store_delete_id(loader, kind, id, &outcome, error))
        return false;
    if (outcome == STORED_NONE_TO_DELETE && looks_like_several(id))
        return error_fail(error,
                          "%s:%zu: the line is not one id; give a list with one id on each line, "
                          "and no other column",
                          path, lines->number);
    counts->stored[outcome]++;
    report(path, lines->number, id, outcome, counts);
    return true;
}

bool id_list_delete(store_loader *loader, const char *path, record_kind kind, const char *charset,
                    load_counts *counts, GError **error)
{
    g_autoptr(input_file) file =
        input_file_open(g_str_equal(path, "-") ? "/dev/stdin" : path, error);
    g_autoptr(input_file) text = file ? text_file_open(file, charset, error) : NULL;
    if (!text || !text_file_check_utf8(text, error)) {
        g_prefix_error(error, "%s: ", path);
        return false;
    }
    g_auto(line_reader) lines = line_reader_new(text, LONGEST_LINE);
    while (line_reader_next(&lines))
        if (!delete_in_line(loader, path, &lines, kind, counts, error))
            return false;
    return input_file_check(text, error) && input_file_check(file, error);
}
