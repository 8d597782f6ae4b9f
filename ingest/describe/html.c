/* A web page. Its Dublin Core counts first, then its tags for Google Scholar and PRISM, and last
 * what any page has. */
#include "base/error.h"
#include "base/text/text.h"
#include "ingest/describe/html_text.h"

#include <string.h>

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

/* In the words that records/citation/enumeration.c reads. */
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

bool html_read(reading *reading, GError **error)
{
    const char *text = html_text(reading, error);
    if (!text)
        return false;
    g_autoptr(GError) fault = NULL;
    g_autoptr(xmlDoc) document = xml_parse(XML_KIND_HTML, text, strlen(text), "UTF-8", &fault);
    if (g_error_matches(fault, SRUGATE_ERROR, ERROR_XML_LIMIT))
        return error_fail(error, "its HTML is too complex at %s", fault->message);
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
