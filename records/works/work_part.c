#include "records/works/work_part.h"

#include "base/text/fold.h"
#include "records/marc/marc_text.h"
#include "records/match/numerals.h"
#include "records/match/word_list.h"
#include "records/works/vocabulary.h"

const marc_field *uniform_title_field(const marc_record *marc)
{
    return marc_find(marc, marc_find(marc, "130") ? "130" : "240");
}

static void append_numbering(GString *out, arena *arena, const char *text)
{
    if (!text)
        return;
    g_autofree char *words = fold(text);
    g_autoptr(GString) designators = g_string_new(NULL);
    FOR_EACH_TOKEN (word, words)
        numerals_append_designators(designators, word);
    bool is_only_number = word_list_count(words) <= 2 && *numerals_of(arena, words);
    g_string_append(out, is_only_number ? designators->str : words);
}

/* Returns the number of the one volume that the record's ISBNs are said to be of, or "". */
static const char *volume_of_isbns(const marc_record *marc)
{
    const char *volume = "";
    for (const marc_field *field = marc->fields; field; field = field->next) {
        const char *isbn = marc_is(field, "020") ? marc_text(marc, field, "aq") : NULL;
        const char *note = isbn ? strchr(isbn, ' ') : NULL;
        if (!note || !(strstr(note, "(v. ") || vocabulary_scan(note).any & WORD_VOLUME))
            continue;
        const char *number = numerals_of(marc->arena, note);
        if (*volume && !g_str_equal(volume, number))
            return "";
        volume = number;
    }
    return volume;
}

/* Returns the number in an edition statement such as "Vol. 2" or "2nd ed., third series", or "".
 * The number in "1st Book Club ed." is that of an edition. */
static const char *volume_in_edition(const marc_record *marc)
{
    const char *statement = marc_text(marc, marc_find(marc, "250"), "a");
    g_auto(GStrv) clauses = g_strsplit_set(statement ? statement : "", ",;", -1);
    for (char **clause = clauses; *clause; clause++) {
        unsigned found = vocabulary_scan(g_strstrip(*clause)).any;
        bool names_volume = found & (WORD_VOLUME | WORD_SERIES) || g_str_has_prefix(*clause, "v.");
        if (!names_volume || found & WORD_EDITION)
            continue;
        /* "New series" and "上册" have no number. */
        const char *number = numerals_of(marc->arena, *clause);
        return *number ? number : word_list_of(marc->arena, *clause, "");
    }
    return "";
}

/* Returns the number in an extent such as "v. 2 (480 p.)", or "". In "2 v." it is a count. */
static const char *volume_in_extent(const marc_record *marc)
{
    const char *extent = marc_text(marc, marc_find(marc, "300"), "a");
    const char *start = extent ? arena_strndup(marc->arena, extent, strcspn(extent, "(,:;")) : "";
    bool names_volume = g_str_has_prefix(start, "v.") || g_str_has_prefix(start, "第") ||
                        vocabulary_scan(start).first & WORD_VOLUME;
    return names_volume ? numerals_of(marc->arena, start) : "";
}

const char *work_part_of(const marc_record *marc, text_digest main)
{
    g_autoptr(GString) part = g_string_new(NULL);
    const marc_field *own = marc_find(marc, "245");
    append_numbering(part, marc->arena, marc_text(marc, own, "n"));
    const char *name = marc_text(marc, own, "p");
    fold_append(part, name ? name : "");

    /* A volume may have only the title of its set, and its number in the link to that. */
    const marc_field *set = marc_find(marc, "773");
    const char *set_title = marc_text(marc, set, "t");
    if (set_title && digest_of_title(set_title) == main)
        append_numbering(part, marc->arena, marc_text(marc, set, "g"));

    if (part->len == 0)
        g_string_append(part, volume_of_isbns(marc));
    if (part->len == 0)
        g_string_append(part, volume_in_edition(marc));
    if (part->len == 0)
        g_string_append(part, volume_in_extent(marc));

    /* These subfields say "Selections", "arranged" and "Libretto". */
    const marc_field *uniform = uniform_title_field(marc);
    const char *start = marc_text(marc, uniform, "a");
    const char *version = marc_text(marc, uniform, "s");
    if (start && marc_text(marc, uniform, "ko") && !vocabulary_is_collective(start))
        fold_append(part, marc_text(marc, uniform, "kot"));
    if (vocabulary_scan(version).any & WORD_COMPANION)
        fold_append(part, version);
    return arena_strdup(marc->arena, part->str);
}
