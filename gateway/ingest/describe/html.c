/* A web page. Its Dublin Core counts first, then its tags for Google Scholar and PRISM, and last
 * what any page has. */
#include "base/error.h"
#include "base/fold.h"
#include "base/text.h"
#include "gateway/ingest/describe/reading.h"
#include "records/charset.h"

#include <libxml/HTMLparser.h>
#include <string.h>
#include <unicode/ucnv.h>

/* Among the tags, if a contributor has been given a role. */
#define HAS_ROLES " roles"

typedef enum { STATED, SCHOLARLY, SOCIAL, PLAIN, RANKS } rank;

typedef struct {
    reading *reading;
    dc_record *found[RANKS];
    GHashTable *tags;  /* the first content of each, by its name in lower case */
    GString *prefixes; /* that stand for Dublin Core, with spaces between */
} page;

/* Where several tags give one thing, the first that a page has counts. */
static const struct {
    rank rank;
    const char *term;
    const char *names;
} single_tags[] = {
    {SCHOLARLY, "title", "citation_title"},
    {SCHOLARLY, "issued",
     "citation_publication_date citation_date prism.publicationdate "
     "citation_cover_date citation_year citation_online_date"},
    {SCHOLARLY, "publisher",
     "citation_publisher citation_dissertation_institution "
     "citation_technical_report_institution"},
    {SCHOLARLY, "abstract", "citation_abstract"},
    {SCHOLARLY, "language", "citation_language"},
    {SCHOLARLY, "identifier", "citation_doi prism.doi doi"},
    {SCHOLARLY, "identifier", "citation_abstract_html_url citation_fulltext_html_url prism.url"},
    {SCHOLARLY, "hasFormat", "citation_pdf_url"},
    {SOCIAL, "title", "og:title"},
    {SOCIAL, "description", "description og:description"},
    {SOCIAL, "issued", "article:published_time date"},
    {SOCIAL, "rights", "copyright"},
    {PLAIN, "language", "content-language"},
};

static const char *tag(const page *self, const char *names)
{
    g_auto(GStrv) each = g_strsplit(names, " ", -1);
    const char *found = NULL;
    for (char **name = each; *name && !found; name++)
        found = g_hash_table_lookup(self->tags, *name);
    return found;
}

/* What DSpace and others write after an element, and the term that it stands for. */
static const char *term_for(const char *element, const char *qualifier)
{
    static const char *const own_words[][3] = {
        {"contributor", "author", "creator"},   {"date", "accessioned", "available"},
        {"date", "updated", "modified"},        {"date", "copyright", "dateCopyrighted"},
        {"date", "submitted", "dateSubmitted"}, {"date", "accepted", "dateAccepted"},
        {"source", "uri", "isPartOf"}};
    for (size_t i = 0; i < G_N_ELEMENTS(own_words); i++)
        if (g_str_equal(element, own_words[i][0]) && g_str_equal(qualifier, own_words[i][1]))
            return own_words[i][2];
    const dc_term *refinement;
    return dc_term_find(qualifier, &refinement) == dc_term_find(element, &(const dc_term *){0}) &&
                   refinement
               ? qualifier
               : element;
}

/* Such as DC.title, dcterms:issued, or DC.Date.created. Returns whether it is of that kind. */
static bool add_stated(const page *self, const xmlNode *node, const char *name, const char *text)
{
    arena *arena = self->reading->arena;
    g_auto(GStrv) parts = g_strsplit_set(name, ".:", 3);
    if (!parts[0] || !parts[1] || !text_is_one_of(parts[0], self->prefixes->str))
        return false;
    const char *more = parts[2] ? parts[2] : "";
    const char *term = term_for(parts[1], more);
    const char *scheme = xml_property(arena, node, "scheme");
    scheme = scheme ? scheme : more;
    if (text_is_one_of(scheme, "issn isbn") && g_ascii_isdigit(*text)) {
        term = "identifier";
        text = arena_printf(arena, "%s %s", scheme, text);
    }
    if (g_str_equal(term, "contributor") && *more)
        g_hash_table_insert(self->tags, HAS_ROLES, "");
    const char *language = xml_property(arena, node, "xml:lang");
    if (!g_regex_match_simple("address|mail|affiliation|volume|issue$|pagenumber", more, 0, 0))
        reading_add(self->found[STATED], term, text,
                    language ? language : xml_property(arena, node, "lang"), scheme);
    return true;
}

static const char *lower_property(const page *self, const xmlNode *node, const char *name)
{
    const char *value = xml_property(self->reading->arena, node, name);
    return value ? g_strstrip(arena_take(self->reading->arena, g_ascii_strdown(value, -1))) : NULL;
}

static void read_meta(const page *self, const xmlNode *node)
{
    const char *name = lower_property(self, node, "name");
    name = name ? name : lower_property(self, node, "property");
    name = name ? name : lower_property(self, node, "http-equiv");
    char *text = xml_property(self->reading->arena, node, "content");
    if (!name || !text || !*g_strstrip(text) || add_stated(self, node, name, text))
        return;
    if (!g_hash_table_contains(self->tags, name))
        g_hash_table_insert(self->tags, (char *)name, text);
    dc_record *to = self->found[text_after(name, "citation_") ? SCHOLARLY : SOCIAL];
    if (g_str_equal(name, "citation_author"))
        reading_add(to, "creator", text, NULL, NULL);
    else if (text_is_one_of(name, "citation_authors author"))
        reading_add_names(to, text);
    else if (text_is_one_of(name, "citation_keywords keywords"))
        reading_add_keywords(to, text);
}

static void read_link(const page *self, const xmlNode *node)
{
    const char *relation = lower_property(self, node, "rel");
    const char *type = lower_property(self, node, "type");
    char *address = xml_property(self->reading->arena, node, "href");
    if (!relation || !address || add_stated(self, node, relation, g_strstrip(address)))
        return;
    if (text_after(relation, "schema.") && strstr(address, "://purl.org/dc/"))
        g_string_append_printf(self->prefixes, " %s", text_after(relation, "schema."));
    else if (g_str_equal(relation, "canonical") && text_is_web_address(address))
        reading_add(self->found[PLAIN], "identifier", address, NULL, NULL);
    else if (g_regex_match_simple("\\b(meta|metadata|describedby)\\b", relation, 0, 0)
                 ? !type || strstr(type, "xml")
                 : g_str_equal(relation, "alternate") &&
                       g_strcmp0(type, "application/rdf+xml") == 0)
        g_ptr_array_add(self->reading->links, address);
}

static void walk(const page *self, const xmlNode *node, bool is_prose)
{
    GString *text = self->reading->text;
    for (; node; node = node->next) {
        const char *name = (const char *)node->name;
        if (node->type == XML_TEXT_NODE && is_prose && text->len < MOST_TEXT)
            g_string_append(text, (const char *)node->content);
        if (node->type != XML_ELEMENT_NODE || text_is_one_of(name, "script style svg template"))
            continue;
        self->reading->has_body |= !text_is_one_of(name, "html head meta link body");
        if (g_str_equal(name, "meta"))
            read_meta(self, node);
        else if (g_str_equal(name, "link"))
            read_link(self, node);
        else if (g_str_equal(name, "html"))
            reading_add(self->found[PLAIN], "language",
                        xml_property(self->reading->arena, node,
                                     xmlHasProp(node, BAD_CAST "lang") ? "lang" : "xml:lang"),
                        NULL, NULL);
        else if (text_is_one_of(name, "title h1") && !self->found[PLAIN]->values[DC_TITLE])
            reading_add(self->found[PLAIN], "title", xml_content(self->reading->arena, node), NULL,
                        NULL);
        walk(self, node->children,
             is_prose && !text_is_one_of(name, "title nav footer aside form"));
        g_string_append(text, text_is_one_of(name, "a b i em span strong sub sup") ? "" : "\n");
    }
}

/* In the words that records/enumeration.c reads. */
static void add_source(const page *self)
{
    static const char *const parts[][2] = {{", vol. ", "citation_volume prism.volume"},
                                           {", no. ", "citation_issue prism.number"},
                                           {", p. ", "citation_firstpage prism.startingpage"},
                                           {"-", "citation_lastpage prism.endingpage"}};
    dc_record *dc = self->found[STATED];
    const char *journal = tag(self, "citation_journal_title prism.publicationname");
    const char *book = tag(self, "citation_inbook_title citation_conference_title");
    const char *source = journal ? journal : book;
    for (size_t i = 0; source && i < G_N_ELEMENTS(parts); i++)
        if (tag(self, parts[i][1]) && (i < 3 || tag(self, parts[2][1])))
            source = arena_printf(dc->arena, "%s%s%s", source, parts[i][0], tag(self, parts[i][1]));
    const dc_value *stated = g_steal_pointer(&dc->values[DC_SOURCE]);
    dc->last[DC_SOURCE] = NULL;
    reading_add(dc, "source", source, NULL, NULL);
    for (; stated; stated = stated->next)
        if (!source || !strstr(stated->text, journal ? journal : book))
            dc_add_value(dc, DC_SOURCE, *stated);
    reading_add(dc, "type",
                journal                                          ? "Article"
                : book                                           ? "Chapter"
                : tag(self, "citation_dissertation_institution") ? "Thesis"
                                                                 : NULL,
                NULL, NULL);
    static const char *const numbers[][2] = {{"ISSN", "citation_issn prism.issn"},
                                             {"ISBN", "citation_isbn"}};
    for (size_t i = 0; i < G_N_ELEMENTS(numbers); i++)
        if (tag(self, numbers[i][1]))
            reading_add(dc, "identifier",
                        arena_printf(dc->arena, "%s %s", numbers[i][0], tag(self, numbers[i][1])),
                        NULL, NULL);
}

/* Some journals list an article's authors as contributors. */
static void promote_contributors(dc_record *dc)
{
    bool has_doi = false;
    for (const dc_value *each = dc->values[DC_IDENTIFIER]; each; each = each->next) {
        if (text_after(each->text, "sha256:"))
            return;
        has_doi |= text_find(dc->arena, "\\b(10\\.\\d{4,}/)", each->text) != NULL;
    }
    if (!has_doi || dc->values[DC_CREATOR])
        return;
    dc->values[DC_CREATOR] = g_steal_pointer(&dc->values[DC_CONTRIBUTOR]);
    dc->last[DC_CREATOR] = g_steal_pointer(&dc->last[DC_CONTRIBUTOR]);
}

/* libxml2 knows the entities of HTML 4, which lack Czech and Polish letters. */
static gboolean spell_letter(const GMatchInfo *match, GString *out, void *unused)
{
    static const char *const marks[][2] = {
        {"caron", "\u030C"}, {"acute", "\u0301"}, {"ring", "\u030A"},
        {"ogon", "\u0328"},  {"cedil", "\u0327"}, {"dot", "\u0307"},
        {"macr", "\u0304"},  {"breve", "\u0306"}, {"dblac", "\u030B"}};
    (void)unused;
    g_autofree char *entity = g_match_info_fetch(match, 0);
    for (size_t i = 0; i < G_N_ELEMENTS(marks); i++) {
        if (g_str_has_prefix(entity + 2, marks[i][0])) {
            g_string_append(g_string_append_c(out, entity[1]), marks[i][1]);
            break;
        }
    }
    return false;
}

static const char *spell_letters(arena *arena, const char *text)
{
    g_autoptr(GRegex) entity =
        g_regex_new("&(?![stc]dot)[A-Za-z](caron|acute|ring|ogon|cedil|dot|macr|breve|dblac);",
                    G_REGEX_RAW, 0, NULL);
    return arena_take(arena,
                      g_regex_replace_eval(entity, text, -1, 0, 0, spell_letter, NULL, NULL));
}

/* Pages are mislabelled as often as records, so here too what reads as UTF-8 is that. But a few
 * Chinese words in GBK can read as Greek and Cyrillic. */
static const char *decode(const reading *self, GError **error)
{
    size_t length;
    const char *bytes = g_bytes_get_data(self->bytes, &length);
    const char *start = arena_take(self->arena, g_utf8_make_valid(bytes, (gssize)length));
    const char *name =
        ucnv_detectUnicodeSignature(bytes, (int)length, NULL, &(UErrorCode){U_ZERO_ERROR});
    name = name ? name : self->charset;
    name = name ? name
                : text_find(self->arena,
                            "<(?:meta[^<>]+charset|\\?xml[^<>]+encoding) *= *[\"']?([\\w.:-]+)",
                            start);
    bool is_chance =
        name && (text_after(name, "gb") || text_after(name, "big5")) && !fold_has_unspaced(start);
    if ((g_utf8_validate_len(bytes, length, NULL) && !is_chance) ||
        ((!name || text_is_one_of(name, "utf-8 utf8")) && charset_is_mostly_utf8(bytes, length)))
        return start;
    if (!name || text_is_one_of(name, "utf-8 utf8")) {
        error_set(error, "it is not UTF-8, and does not say what it is; add a <meta charset> (or, "
                         "on the command line, use --charset)");
        return NULL;
    }
    /* Browsers take these names for the wider sets, and so do authors. */
    name = text_is_one_of(name, "gb2312 gbk")          ? "GB18030"
           : text_is_one_of(name, "iso-8859-1 latin1") ? "windows-1252"
                                                       : name;
    char *text = arena_alloc(self->arena, 3 * length + 1);
    UErrorCode status = U_ZERO_ERROR;
    ucnv_convert("UTF-8", name, text, (int)(3 * length), bytes, (int)length, &status);
    if (U_FAILURE(status))
        error_set(error, "its charset, %s, is not one that srugate knows", name);
    return U_FAILURE(status) ? NULL : text;
}

bool html_read(reading *reading, GError **error)
{
    const char *text = decode(reading, error);
    if (!text)
        return false;
    text = spell_letters(reading->arena, text);
    text += g_str_has_prefix(text, "\uFEFF") ? strlen("\uFEFF") : 0;
    g_autoptr(xmlDoc) document =
        htmlReadMemory(text, (int)strlen(text), NULL, "UTF-8",
                       HTML_PARSE_RECOVER | HTML_PARSE_NONET | HTML_PARSE_NOERROR |
                           HTML_PARSE_NOWARNING | HTML_PARSE_IGNORE_ENC);
    g_autoptr(GHashTable) tags = g_hash_table_new(g_str_hash, g_str_equal);
    g_autoptr(GString) prefixes = g_string_new("dc dcterms dct");
    page self = {reading, {reading->dc}, tags, prefixes};
    for (rank each = SCHOLARLY; each < RANKS; each++)
        self.found[each] = dc_new(reading->arena);
    walk(&self, xmlDocGetRootElement(document), true);
    for (size_t i = 0; i < G_N_ELEMENTS(single_tags); i++)
        reading_add(self.found[single_tags[i].rank], single_tags[i].term,
                    tag(&self, single_tags[i].names), NULL, NULL);
    add_source(&self);
    reading_fill(reading->dc, self.found[SCHOLARLY]);
    if (!tag(&self, "author") && !g_hash_table_contains(tags, HAS_ROLES))
        promote_contributors(reading->dc);
    reading->guessed = reading_fill(reading->dc, self.found[SOCIAL]);
    reading->guessed |= reading_fill(reading->dc, self.found[PLAIN]);
    reading->media_type = "text/html";
    return true;
}
