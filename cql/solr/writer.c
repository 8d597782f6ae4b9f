#include "cql/solr/writer.h"

#include "base/text/fold.h"
#include "base/text/text_array.h"

/* Lucene gives up on patterns not far beyond these. */
enum { MOST_MASKS = 6, LONGEST_PATTERN = 150 };

const char *solr_escape(solr_writer *w, const char *text, const char *special)
{
    g_autoptr(GString) out = g_string_new(NULL);
    for (; *text; text++)
        g_string_append_c(strchr(special, *text) ? g_string_append_c(out, '\\') : out, *text);
    return arena_strdup(w->arena, out->str);
}

/* Solr expands ${...} even between quotes. */
const char *solr_quote(solr_writer *w, const char *text)
{
    return arena_printf(w->arena, "\"%s\"", solr_escape(w, text, "\"\\{"));
}

static void append_pattern_character(GString *out, gunichar c, bool ignores_case)
{
    gunichar lower = g_unichar_tolower(c);
    gunichar upper = g_unichar_toupper(c);
    if (c == MASK_ANY || c == MASK_ONE) {
        g_string_append(out, c == MASK_ANY ? ".*" : ".");
    } else if (ignores_case && lower != upper) {
        g_string_append_unichar(g_string_append_unichar(g_string_append_c(out, '['), lower), upper);
        g_string_append_c(out, ']');
    } else {
        g_string_append_unichar(
            c < 0x80 && !g_ascii_isalnum(c) ? g_string_append_c(out, '\\') : out, c);
    }
}

const char *solr_pattern(solr_writer *w, const char *text, bool ignores_case, const char *gap)
{
    g_autoptr(GString) out = g_string_new(NULL);
    for (; *text; text = g_utf8_next_char(text))
        append_pattern_character(g_string_append(out, gap), g_utf8_get_char(text), ignores_case);
    return arena_strdup(w->arena, out->str);
}

void solr_add_term(solr_writer *w, GPtrArray *any, const solr_field *field, const char *term)
{
    text_array_add_once(any, arena_printf(w->arena, "%s:%s%s", field->name, term, field->boost));
    w->terms++;
}

const char *solr_join(solr_writer *w, const GPtrArray *texts, const char *boolean)
{
    g_autoptr(GString) out = g_string_new(NULL);
    for (guint i = 0; i < texts->len; i++)
        g_string_append(g_string_append(out, i > 0 ? boolean : ""), texts->pdata[i]);
    return texts->len > 1 ? arena_printf(w->arena, "(%s)", out->str)
                          : arena_strdup(w->arena, out->str);
}

/* ---- Controls ---- */

bool solr_control_gives(solr_writer *w, const char *control, solr_control_result expected)
{
    const solr_target *target = w->target;
    solr_control_result result =
        target->result_of ? target->result_of(target->context, control) : CONTROL_NOT_RUN;
    if (result == CONTROL_NOT_RUN && w->controls)
        text_array_take_once(w->controls, g_strdup(control));
    return result == expected;
}

/* "x and not x" finds nothing, unless Solr has dropped x. */
void solr_check_is_kept(solr_writer *w, const cql_match *match, const solr_field *field,
                        const char *word)
{
    const char *term = arena_printf(w->arena, "%s:%s", field->name, solr_quote(w, word));
    if (solr_control_gives(w, arena_printf(w->arena, "+*:* +%s -%s", term, term),
                           CONTROL_FINDS_SOME))
        cql_refuse_term(match->clause, DIAG_STOP_WORDS,
                        arena_printf(w->arena, "Solr does not index \"%s\"", word), w->problem);
}

void solr_check_is_known(solr_writer *w, const cql_match *match, const char *query)
{
    if (solr_control_gives(w, query, CONTROL_FINDS_NONE))
        cql_refuse_term(match->clause, DIAG_TERM_FORMAT,
                        "Solr has no such value, and may have another name for it", w->problem);
}

/* ---- Masks ---- */

void solr_check_masks(solr_writer *w, const cql_match *match, const char *text)
{
    size_t masks = 0;
    for (const char *c = text; (c = strpbrk(c, MASKS)); c++)
        masks++;
    if (masks > MOST_MASKS)
        cql_refuse_term(match->clause, DIAG_TOO_MANY_MASKS, "Solr takes at most six", w->problem);
    if (g_utf8_strlen(text, -1) > LONGEST_PATTERN)
        cql_refuse_term(match->clause, DIAG_TERM_TOO_LONG, "it is too long for Solr", w->problem);
}

void solr_refuse_masks(solr_writer *w, const cql_match *match, const char *text)
{
    if (strpbrk(text, MASKS))
        cql_refuse_term(match->clause, DIAG_MASKING, "Solr takes no masks here", w->problem);
}
