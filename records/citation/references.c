#include "records/citation/references.h"

#include "base/for_each.h"
#include "base/text/fold.h"
#include "base/text/text.h"
#include "records/citation/credits.h"
#include "records/citation/entry_type.h"
#include "records/links.h"
#include "records/marc/marc_text.h"
#include "records/marc/own_script.h"

#include <string.h>

/* Where a name is NULL, that format leaves the part out or writes it in a way of its own. */
static const struct {
    citation_part part;
    const char *ris;
    const char *bibtex;
} fields[] = {
    {CITE_TITLE, "TI", "title"},   {CITE_HOST, "T2", NULL},
    {CITE_DATE, "PY", "year"},     {CITE_VOLUME, "VL", "volume"},
    {CITE_ISSUE, "IS", "number"},  {CITE_FIRST_PAGE, "SP", NULL},
    {CITE_LAST_PAGE, "EP", NULL},  {CITE_EDITION, "ET", "edition"},
    {CITE_SERIES, "T3", "series"}, {CITE_PUBLISHER, "PB", "publisher"},
    {CITE_PLACE, "CY", "address"}, {CITE_INSTITUTION, NULL, "school"},
    {CITE_DEGREE, "M3", "type"},   {CITE_ISBN, "SN", "isbn"},
    {CITE_ISSN, "SN", "issn"},     {CITE_DOI, "DO", NULL},
};

typedef struct {
    name_role role;
    const char *ris;
    const char *bibtex;
} role_tag;

static const role_tag roles[] = {
    {ROLE_AUTHOR, "AU", "author"},
    {ROLE_EDITOR, "ED", "editor"},
    {ROLE_TRANSLATOR, "A4", "translator"},
};

/* What both formats say of a record. Its texts are in the item's own script. */
typedef struct {
    const marc_record *marc;
    citation cited;
    entry_type type;
    credit_list names;
    const char *romanised_title; /* It is NULL if the title has only one form. */
} entry;

static entry entry_of(record *record)
{
    const marc_record *romanised = record_marc(record);
    entry self = {.marc = marc_in_own_script(romanised), .names = credits_of(romanised)};
    self.cited = citation_of(self.marc);
    self.type = entry_type_of(self.marc, &self.cited);
    self.cited.parts[CITE_DEGREE] = self.type.degree;
    if (g_strcmp0(marc_title(romanised), self.cited.parts[CITE_TITLE]) != 0)
        self.romanised_title = marc_title(romanised);
    return self;
}

/* ---- RIS ---- */

static void write_line(GString *out, const char *tag, const char *text)
{
    g_autofree char *line = tag && text ? text_one_line(text) : NULL;
    if (line)
        g_string_append_printf(out, "%s  - %s\r\n", tag, line);
}

/* Readers take what stands before the first comma for the surname, or else the last word. So a name
 * that is to stay whole has a comma at its end, and none inside it. */
static const char *ris_name(arena *arena, const credit *each)
{
    if (!each->is_whole || !strpbrk(each->name, " ,"))
        return each->name;
    char *plain = g_strdelimit(arena_strdup(arena, each->name), ",", ' ');
    return arena_printf(arena, "%s,", text_squeeze(arena, plain));
}

void ris_write(record *record, GString *out)
{
    entry item = entry_of(record);
    const char **parts = item.cited.parts;
    /* The publisher of a thesis is its university. */
    parts[CITE_PUBLISHER] = parts[parts[CITE_INSTITUTION] ? CITE_INSTITUTION : CITE_PUBLISHER];
    write_line(out, "TY", item.type.ris);
    for (size_t i = 0; i < G_N_ELEMENTS(roles); i++)
        FOR_EACH_IN (const credit, each, item.names.items, item.names.count)
            if (each->roles & roles[i].role)
                write_line(out, roles[i].ris, ris_name(record->arena, each));
    write_line(out, "TT", item.romanised_title);
    for (size_t i = 0; i < G_N_ELEMENTS(fields); i++)
        write_line(out, fields[i].ris, parts[fields[i].part]);
    for (const dc_value *each = record_dc(record)->values[DC_SUBJECT]; each; each = each->next)
        write_line(out, "KW", each->text);
    write_line(out, "AB", marc_prose(item.marc, marc_find(item.marc, "520"), "a"));
    write_line(out, "LA", marc_languages(item.marc)[0]);
    write_line(out, "UR", record_full_text_url(record));
    g_string_append(out, "ER  - \r\n\r\n");
}

/* ---- BibTeX ---- */

/* BibTeX counts braces even after a backslash, so they are written by name. */
static const char *as_tex(arena *arena, const char *text)
{
    static const char signs[] = "\\{}~^<>";
    static const char *const names[] = {"backslash",   "braceleft", "braceright", "asciitilde",
                                        "asciicircum", "less",      "greater"};
    g_autoptr(GString) out = g_string_new(NULL);
    for (text = text_squeeze(arena, text); *text; text++) {
        if (strchr(signs, *text))
            g_string_append_printf(out, "\\text%s{}", names[strchr(signs, *text) - signs]);
        else
            g_string_append_printf(out, "%s%c", strchr("&%$#_", *text) ? "\\" : "", *text);
    }
    return arena_strdup(arena, out->str);
}

static void write_field(arena *arena, GString *out, const char *name, const char *text)
{
    if (name && text)
        g_string_append_printf(out, ",\n  %s = {%s}", name, as_tex(arena, text));
}

static void write_address(GString *out, const char *name, const char *text)
{
    if (!text)
        return;
    g_string_append_printf(out, ",\n  %s = {", name);
    g_string_append_uri_escaped(
        out, text,
        G_URI_RESERVED_CHARS_GENERIC_DELIMITERS G_URI_RESERVED_CHARS_SUBCOMPONENT_DELIMITERS "%<>",
        true);
    g_string_append_c(out, '}');
}

static const char *new_key(arena *arena, const entry *item, GHashTable *keys)
{
    const citation *cited = &item->cited;
    const char *name = item->names.count > 0   ? item->names.items[0].romanised
                       : item->romanised_title ? item->romanised_title
                                               : cited->parts[CITE_TITLE];
    const char *words = g_strchug(arena_take(arena, fold(name ? name : "")));
    size_t length = strspn(words, "abcdefghijklmnopqrstuvwxyz");
    const char *stem =
        arena_printf(arena, "%s%s", length ? arena_strndup(arena, words, length) : "item",
                     cited->parts[CITE_DATE] ? cited->parts[CITE_DATE] : "");
    /* The table has the last number for each stem, so that the thousandth "doe2000" is found
     * without trying the others. */
    const char *key = stem;
    guint number = MAX(GPOINTER_TO_UINT(g_hash_table_lookup(keys, stem)), 1);
    while (g_hash_table_contains(keys, key))
        key = arena_printf(arena, "%s-%u", stem, ++number);
    g_hash_table_insert(keys, g_strdup(key), NULL);
    g_hash_table_insert(keys, g_strdup(stem), GUINT_TO_POINTER(number));
    return key;
}

/* Braces keep a name from being taken apart. BibTeX ends one at "and", in any letter case, and
 * reads a second comma as the end of a suffix such as "Jr". */
static bool needs_braces(const credit *each)
{
    return each->is_whole || strcasestr(each->name, " and ") ||
           strchr(each->name, ',') != strrchr(each->name, ',');
}

static void write_names(arena *arena, credit_list names, const role_tag *tag, GString *out)
{
    size_t count = 0;
    FOR_EACH_IN (const credit, each, names.items, names.count) {
        if (!(each->roles & tag->role))
            continue;
        g_string_append_printf(out, count++ ? " and " : ",\n  %s = {", tag->bibtex);
        g_string_append_printf(out, needs_braces(each) ? "{%s}" : "%s", as_tex(arena, each->name));
    }
    g_string_append(out, count ? "}" : "");
}

void bibtex_write(record *record, GHashTable *keys, GString *out)
{
    arena *arena = record->arena;
    entry item = entry_of(record);
    const char *const *parts = item.cited.parts;
    g_string_append_printf(out, "@%s{%s", item.type.bibtex, new_key(arena, &item, keys));
    for (size_t i = 0; i < G_N_ELEMENTS(roles); i++)
        write_names(arena, item.names, &roles[i], out);
    write_field(arena, out, "titleaddon", item.romanised_title);
    for (size_t i = 0; i < G_N_ELEMENTS(fields); i++)
        write_field(arena, out, fields[i].bibtex, parts[fields[i].part]);
    write_field(arena, out, "howpublished", item.type.medium);
    write_field(arena, out, item.cited.genre == GENRE_ARTICLE ? "journal" : "booktitle",
                parts[CITE_HOST]);
    const char *first = parts[CITE_FIRST_PAGE];
    const char *last = parts[CITE_LAST_PAGE];
    write_field(arena, out, "pages",
                first && last ? arena_printf(arena, "%s--%s", first, last) : first);
    write_address(out, "doi", parts[CITE_DOI]);
    write_address(out, "url", record_full_text_url(record));
    g_string_append(out, "\n}\n\n");
}
