#include "ingest/describe/html_metadata.h"

#include "base/text/text.h"

#include <string.h>

/* Elements that lie deeper are passed over, which bounds the recursion of walk(). */
enum { DEEPEST = 256 };

/* The kinds of metadata in a page, with the most trusted first. */
typedef enum { DUBLIN_CORE, SCHOLARLY, SOCIAL, PLAIN, METADATA_KINDS } metadata_kind;

typedef struct {
    extracted_document *document;
    dc_record *found[METADATA_KINDS];
    GHashTable *tags;  /* the first content of each other <meta>, by its name in lower case */
    GString *prefixes; /* that stand for Dublin Core, with spaces between them */
    bool has_roles;    /* some contributor has a role, as in DC.contributor.advisor */
    const char *creator_tags[METADATA_KINDS]; /* the name of the tag that gave the last creator */
} html_page;

/* Each term takes its value from the first of the names that the page has. */
static const struct {
    metadata_kind kind;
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

static const char *first_tag(const html_page *self, const char *names)
{
    g_auto(GStrv) each = g_strsplit(names, " ", -1);
    const char *found = NULL;
    for (char **name = each; *name && !found; name++)
        found = g_hash_table_lookup(self->tags, *name);
    return found;
}

/* Returns a copy of the value without the space around it, or NULL. */
static char *attribute(const html_page *self, const GumboElement *element, const char *name)
{
    const GumboAttribute *found = gumbo_get_attribute(&element->attributes, name);
    return found ? g_strstrip(arena_strdup(self->document->arena, found->value)) : NULL;
}

/* Returns the term for such as DC.date.issued, or the element if the qualifier is not one of its
 * refinements. The table has the qualifiers that DSpace and others have made up. */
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

/* Notes that the tag gives a creator. Returns whether one of its name gave the last. */
static bool continues_creators(html_page *self, metadata_kind kind, const char *tag)
{
    bool continues = g_strcmp0(self->creator_tags[kind], tag) == 0;
    self->creator_tags[kind] = tag;
    return continues;
}

/* If the name is such as DC.title, dcterms:issued or DC.Date.created, adds the value and returns
 * true. */
static bool add_dublin_core(html_page *self, const GumboElement *element, const char *name,
                            const char *text)
{
    arena *arena = self->document->arena;
    g_auto(GStrv) parts = g_strsplit_set(name, ".:", 3);
    if (!parts[0] || !parts[1] || !text_is_one_of(parts[0], self->prefixes->str))
        return false;
    const char *qualifier = parts[2] ? parts[2] : "";
    const char *term = term_for(parts[1], qualifier);
    const char *scheme = attribute(self, element, "scheme");
    scheme = scheme ? scheme : qualifier;
    if (text_is_one_of(scheme, "issn isbn") && g_ascii_isdigit(*text)) {
        term = "identifier";
        text = arena_printf(arena, "%s %s", scheme, text);
    }
    if (g_str_equal(term, "contributor") && *qualifier)
        self->has_roles = true;
    const char *language = attribute(self, element, "xml:lang");
    if (!g_regex_match_simple("address|mail|affiliation|volume|issue$|pagenumber", qualifier, 0, 0))
        description_add_listed(self->found[DUBLIN_CORE], term, text,
                               language ? language : attribute(self, element, "lang"), scheme,
                               g_str_equal(term, "creator") &&
                                   continues_creators(self, DUBLIN_CORE, name));
    return true;
}

static const char *lower_attribute(const html_page *self, const GumboElement *element,
                                   const char *name)
{
    const char *value = attribute(self, element, name);
    return value ? arena_take(self->document->arena, g_ascii_strdown(value, -1)) : NULL;
}

static void read_meta(html_page *self, const GumboElement *element)
{
    const char *name = lower_attribute(self, element, "name");
    name = name ? name : lower_attribute(self, element, "property");
    name = name ? name : lower_attribute(self, element, "http-equiv");
    char *text = attribute(self, element, "content");
    if (!name || !text || !*text || add_dublin_core(self, element, name, text))
        return;
    if (!g_hash_table_contains(self->tags, name))
        g_hash_table_insert(self->tags, (char *)name, text);
    dc_record *to = self->found[text_after(name, "citation_") ? SCHOLARLY : SOCIAL];
    if (g_str_equal(name, "citation_author"))
        description_add_listed(to, "creator", text, NULL, NULL,
                               continues_creators(self, SCHOLARLY, name));
    else if (text_is_one_of(name, "citation_authors author"))
        description_add_names(to, text);
    else if (text_is_one_of(name, "citation_keywords keywords"))
        description_add_keywords(to, text);
}

static void read_link(html_page *self, const GumboElement *element)
{
    const char *relation = lower_attribute(self, element, "rel");
    const char *type = lower_attribute(self, element, "type");
    char *address = attribute(self, element, "href");
    if (!relation || !address || add_dublin_core(self, element, relation, address))
        return;
    if (text_after(relation, "schema.") && strstr(address, "://purl.org/dc/"))
        g_string_append_printf(self->prefixes, " %s", text_after(relation, "schema."));
    else if (g_str_equal(relation, "canonical") && text_is_web_address(address))
        description_add(self->found[PLAIN], "identifier", address, NULL, NULL);
    else if (g_regex_match_simple("\\b(meta|metadata|describedby)\\b", relation, 0, 0)
                 ? !type || strstr(type, "xml")
                 : g_str_equal(relation, "alternate") &&
                       g_strcmp0(type, "application/rdf+xml") == 0)
        g_ptr_array_add(self->document->links, address);
}

static bool is_text(const GumboNode *node)
{
    return node->type == GUMBO_NODE_TEXT || node->type == GUMBO_NODE_WHITESPACE;
}

static void append_content(GString *out, const GumboElement *element, int depth)
{
    for (unsigned i = 0; i < element->children.length; i++) {
        const GumboNode *child = element->children.data[i];
        if (is_text(child))
            g_string_append(out, child->v.text.text);
        else if (child->type == GUMBO_NODE_ELEMENT && depth < DEEPEST)
            append_content(out, &child->v.element, depth + 1);
    }
}

static void read_element(html_page *self, const GumboElement *element, int depth)
{
    dc_record *plain = self->found[PLAIN];
    GumboTag kind = element->tag;
    if (kind == GUMBO_TAG_META) {
        read_meta(self, element);
    } else if (kind == GUMBO_TAG_LINK) {
        read_link(self, element);
    } else if (kind == GUMBO_TAG_HTML) {
        const char *language = attribute(self, element, "lang");
        description_add(plain, "language",
                        language ? language : attribute(self, element, "xml:lang"), NULL, NULL);
    } else if ((kind == GUMBO_TAG_TITLE || kind == GUMBO_TAG_H1) && !plain->values[DC_TITLE]) {
        g_autoptr(GString) title = g_string_new(NULL);
        append_content(title, element, depth);
        description_add(plain, "title", title->str, NULL, NULL);
    }
}

/* Collects the metadata, and the prose that keywords are suggested from. */
static void walk(html_page *self, const GumboNode *node, bool is_prose, int depth)
{
    GString *text = self->document->text;
    if (is_text(node) && is_prose && text->len < MOST_TEXT)
        g_string_append(text, node->v.text.text);
    if (node->type != GUMBO_NODE_ELEMENT || depth > DEEPEST)
        return;
    const GumboElement *element = &node->v.element;
    const char *name = gumbo_normalized_tagname(element->tag);
    if (element->tag == GUMBO_TAG_SCRIPT || element->tag == GUMBO_TAG_STYLE ||
        element->tag == GUMBO_TAG_SVG)
        return;
    self->document->has_body =
        self->document->has_body || !text_is_one_of(name, "html head meta link body");
    read_element(self, element, depth);
    is_prose = is_prose && !text_is_one_of(name, "title nav footer aside form iframe");
    for (unsigned i = 0; i < element->children.length; i++)
        walk(self, element->children.data[i], is_prose, depth + 1);
    if (!self->document->content)
        g_string_append(text, text_is_one_of(name, "a b i em span strong sub sup") ? "" : "\n");
}

/* Joins the scholarly tags into a source such as "Nature, vol. 7, no. 2, p. 10-20", the form that
 * records/citation/enumeration.c reads. It replaces any stated source that names the same journal.
 */
static void add_source(const html_page *self)
{
    static const char *const parts[][2] = {{", vol. ", "citation_volume prism.volume"},
                                           {", no. ", "citation_issue prism.number"},
                                           {", p. ", "citation_firstpage prism.startingpage"},
                                           {"-", "citation_lastpage prism.endingpage"}};
    dc_record *dc = self->found[DUBLIN_CORE];
    const char *journal = first_tag(self, "citation_journal_title prism.publicationname");
    const char *book = first_tag(self, "citation_inbook_title citation_conference_title");
    const char *source = journal ? journal : book;
    for (size_t i = 0; source && i < G_N_ELEMENTS(parts); i++)
        if (first_tag(self, parts[i][1]) && (i < 3 || first_tag(self, parts[2][1])))
            source = arena_printf(dc->arena, "%s%s%s", source, parts[i][0],
                                  first_tag(self, parts[i][1]));
    const dc_value *stated = dc_take(dc, DC_SOURCE);
    description_add(dc, "source", source, NULL, NULL);
    for (; stated; stated = stated->next)
        if (!source || !strstr(stated->text, journal ? journal : book))
            dc_add_value(dc, DC_SOURCE, *stated);
    description_add(dc, "type",
                    journal                                                ? "Article"
                    : book                                                 ? "Chapter"
                    : first_tag(self, "citation_dissertation_institution") ? "Thesis"
                                                                           : NULL,
                    NULL, NULL);
}

static void add_standard_numbers(const html_page *self)
{
    dc_record *dc = self->found[DUBLIN_CORE];
    static const char *const numbers[][2] = {{"ISSN", "citation_issn prism.issn"},
                                             {"ISBN", "citation_isbn"}};
    for (size_t i = 0; i < G_N_ELEMENTS(numbers); i++)
        if (first_tag(self, numbers[i][1]))
            description_add(
                dc, "identifier",
                arena_printf(dc->arena, "%s %s", numbers[i][0], first_tag(self, numbers[i][1])),
                NULL, NULL);
}

/* Some journals list an article's authors as contributors. So if a page has a DOI and no creator,
 * its contributors become its creators. A page with a checksum is srugate's own, and is left alone.
 */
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

void html_read_metadata(extracted_document *document, const GumboNode *root)
{
    g_autoptr(GHashTable) tags = g_hash_table_new(g_str_hash, g_str_equal);
    g_autoptr(GString) prefixes = g_string_new("dc dcterms dct");
    html_page self = {document, {document->dc}, tags, prefixes, false, {NULL}};
    for (metadata_kind each = SCHOLARLY; each < METADATA_KINDS; each++)
        self.found[each] = dc_new(document->arena);
    walk(&self, root, !document->content, 1);
    for (size_t i = 0; i < G_N_ELEMENTS(single_tags); i++)
        description_add(self.found[single_tags[i].kind], single_tags[i].term,
                        first_tag(&self, single_tags[i].names), NULL, NULL);
    add_source(&self);
    add_standard_numbers(&self);
    description_fill(document->dc, self.found[SCHOLARLY]);
    if (!first_tag(&self, "author") && !self.has_roles)
        promote_contributors(document->dc);
    document->guessed = description_fill(document->dc, self.found[SOCIAL]);
    document->guessed |= description_fill(document->dc, self.found[PLAIN]);
}
