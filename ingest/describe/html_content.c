#include "ingest/describe/html_content.h"

#include "base/text/text.h"
#include "base/text/web_address.h"
#include "ingest/describe/extraction.h"
#include "ingest/describe/robots_tag.h"

#include <unicode/ucnv.h>

#define SPACES " \t\r\n\f"

enum {
    INLINE = 1,     /* It does not end a word. */
    NOT_SHOWN = 2,  /* What it holds is not text for a reader. */
    NAVIGATION = 4, /* It is no part of what the page is about. */
    /* It is that too, unless it belongs to an article, a section or the main content. */
    FRAME_OF_PAGE = 8,
    SECTION = 16,
    CELL = 32, /* It ends a word, but not a line. */
};

static const guint8 traits[GUMBO_TAG_LAST + 1] = {
    [GUMBO_TAG_A] = INLINE,
    [GUMBO_TAG_ABBR] = INLINE,
    [GUMBO_TAG_ACRONYM] = INLINE,
    [GUMBO_TAG_B] = INLINE,
    [GUMBO_TAG_BDI] = INLINE,
    [GUMBO_TAG_BDO] = INLINE,
    [GUMBO_TAG_BIG] = INLINE,
    [GUMBO_TAG_BLINK] = INLINE,
    [GUMBO_TAG_CITE] = INLINE,
    [GUMBO_TAG_CODE] = INLINE,
    [GUMBO_TAG_DATA] = INLINE,
    [GUMBO_TAG_DEL] = INLINE,
    [GUMBO_TAG_DFN] = INLINE,
    [GUMBO_TAG_EM] = INLINE,
    [GUMBO_TAG_FONT] = INLINE,
    [GUMBO_TAG_I] = INLINE,
    [GUMBO_TAG_INS] = INLINE,
    [GUMBO_TAG_KBD] = INLINE,
    [GUMBO_TAG_LABEL] = INLINE,
    [GUMBO_TAG_MARK] = INLINE,
    [GUMBO_TAG_NOBR] = INLINE,
    [GUMBO_TAG_Q] = INLINE,
    [GUMBO_TAG_RB] = INLINE,
    [GUMBO_TAG_RUBY] = INLINE,
    [GUMBO_TAG_S] = INLINE,
    [GUMBO_TAG_SAMP] = INLINE,
    [GUMBO_TAG_SMALL] = INLINE,
    [GUMBO_TAG_SPAN] = INLINE,
    [GUMBO_TAG_STRIKE] = INLINE,
    [GUMBO_TAG_STRONG] = INLINE,
    [GUMBO_TAG_SUB] = INLINE,
    [GUMBO_TAG_SUP] = INLINE,
    [GUMBO_TAG_TIME] = INLINE,
    [GUMBO_TAG_TT] = INLINE,
    [GUMBO_TAG_U] = INLINE,
    [GUMBO_TAG_VAR] = INLINE,
    [GUMBO_TAG_WBR] = INLINE,
    [GUMBO_TAG_RP] = INLINE | NOT_SHOWN,
    [GUMBO_TAG_RT] = INLINE | NOT_SHOWN,
    [GUMBO_TAG_SCRIPT] = INLINE | NOT_SHOWN,
    [GUMBO_TAG_STYLE] = INLINE | NOT_SHOWN,
    [GUMBO_TAG_HEAD] = NOT_SHOWN,
    [GUMBO_TAG_TITLE] = NOT_SHOWN,
    [GUMBO_TAG_SVG] = NOT_SHOWN,
    [GUMBO_TAG_IFRAME] = NOT_SHOWN,
    [GUMBO_TAG_NOFRAMES] = NOT_SHOWN,
    [GUMBO_TAG_NOEMBED] = NOT_SHOWN,
    [GUMBO_TAG_SELECT] = NOT_SHOWN,
    [GUMBO_TAG_DATALIST] = NOT_SHOWN,
    [GUMBO_TAG_NAV] = NAVIGATION,
    [GUMBO_TAG_HEADER] = FRAME_OF_PAGE,
    [GUMBO_TAG_FOOTER] = FRAME_OF_PAGE,
    [GUMBO_TAG_ASIDE] = FRAME_OF_PAGE,
    [GUMBO_TAG_ARTICLE] = SECTION,
    [GUMBO_TAG_SECTION] = SECTION,
    [GUMBO_TAG_TD] = CELL,
    [GUMBO_TAG_TH] = CELL,
    [GUMBO_TAG_IMG] = CELL,
    [GUMBO_TAG_UNKNOWN] = CELL,
};

typedef enum { LINK, REQUISITE, SOURCE_SET } address_kind;

static const struct {
    GumboTag tag;
    address_kind kind;
    const char *attribute;
} address_attributes[] = {
    {GUMBO_TAG_A, LINK, "href"},
    {GUMBO_TAG_AREA, LINK, "href"},
    {GUMBO_TAG_FRAME, LINK, "src"},
    {GUMBO_TAG_IFRAME, LINK, "src"},
    {GUMBO_TAG_IMG, REQUISITE, "src"},
    {GUMBO_TAG_IMG, SOURCE_SET, "srcset"},
    {GUMBO_TAG_SOURCE, SOURCE_SET, "srcset"},
    {GUMBO_TAG_INPUT, REQUISITE, "src"},
    {GUMBO_TAG_VIDEO, REQUISITE, "poster"},
    {GUMBO_TAG_IMAGE, REQUISITE, "href"},
    {GUMBO_TAG_OBJECT, REQUISITE, "data"},
    {GUMBO_TAG_EMBED, REQUISITE, "src"},
    {GUMBO_TAG_BODY, REQUISITE, "background"},
    {GUMBO_TAG_TABLE, REQUISITE, "background"},
    {GUMBO_TAG_TD, REQUISITE, "background"},
};

/* Where a node is. */
typedef struct {
    bool is_hidden;
    bool is_navigation;
    bool is_main;
    bool is_in_section;
    bool keeps_lines;
} surroundings;

/* The page's text is the first of these that has any. */
enum { MAIN_TEXT, TEXT_BUT_NAVIGATION, ALL_TEXT, TEXT_CHOICES };

typedef struct {
    collected_content *content;
    GString *texts[TEXT_CHOICES];
    size_t most;
} page_reader;

static const char *attribute(const GumboElement *element, const char *name)
{
    const GumboAttribute *found = gumbo_get_attribute(&element->attributes, name);
    return found ? found->value : NULL;
}

/* Whether a list such as "noindex, nofollow" has one of the words. It may be NULL. */
static bool lists_any(const char *list, const char *words)
{
    g_auto(GStrv) all = list ? g_strsplit_set(list, SPACES ",;", -1) : NULL;
    for (char **each = all; each && *each; each++)
        if (**each && text_is_one_of(*each, words))
            return true;
    return false;
}

/* ---- Addresses ---- */

/* A browser sends a path in UTF-8, but a query in the charset of its page. This gives NULL if that
 * makes no difference. */
static char *encode_query(const char *address, const char *charset)
{
    const char *query = address + strcspn(address, "?#");
    if (!charset || *query != '?' || g_str_is_ascii(query) || text_after(charset, "UTF"))
        return NULL;
    char bytes[EXTRACTION_LONGEST_LINK] = "";
    UErrorCode status = U_ZERO_ERROR;
    ucnv_convert(charset, "UTF-8", bytes, sizeof bytes - 1, query, (int)strcspn(query, "#"),
                 &status);
    g_autofree char *encoded = web_address_encode(bytes);
    return U_SUCCESS(status) ? g_strdup_printf("%.*s%s", (int)(query - address), address, encoded)
                             : NULL;
}

static void add_address(address_list *list, const char *address)
{
    g_autofree char *encoded = address ? encode_query(address, list->charset) : NULL;
    address = encoded ? encoded : address;
    if (address)
        address_list_add(list, address, strlen(address));
}

/* It is such as "a.png 1x, b,c.png 2x". */
static void add_source_set(address_list *list, const char *at)
{
    while (*(at += strspn(at, SPACES ","))) {
        size_t length = strcspn(at, SPACES);
        bool has_size = at[length - 1] != ',';
        while (at[length - 1] == ',')
            length--;
        address_list_add(list, at, length);
        at = has_size ? strchrnul(at + length, ',') : at + length;
    }
}

/* It is such as "5; url='next.html'". */
static void add_refresh(address_list *list, const char *at)
{
    at += strspn(at, SPACES DIGITS ".");
    at += strspn(at, SPACES ";,");
    const char *rest = text_after(at, "url");
    if (rest && *(rest += strspn(rest, SPACES)) == '=')
        at = rest + 1 + strspn(rest + 1, SPACES);
    char quote = (char)(*at == '"' || *at == '\'' ? *at++ : '\0');
    address_list_add(list, at, strchrnul(at, quote) - at);
}

static void read_meta(collected_content *content, const GumboElement *element)
{
    const char *value = attribute(element, "content");
    if (value && lists_any(attribute(element, "http-equiv"), "refresh"))
        add_refresh(&content->links, value);
    if (lists_any(attribute(element, "name"), "citation_pdf_url"))
        add_address(&content->links, value);
    if (value && lists_any(attribute(element, "name"), "robots srugate"))
        content->robots |= robots_read_meta(value);
}

static void read_link(collected_content *content, const GumboElement *element)
{
    const char *relation = attribute(element, "rel");
    const char *address = attribute(element, "href");
    if (lists_any(relation, "stylesheet icon apple-touch-icon"))
        add_address(&content->requisites, address);
    else if (!content->canonical && lists_any(relation, "canonical"))
        content->canonical = address;
    else if (lists_any(relation, "next prev") && !lists_any(relation, "nofollow"))
        add_address(&content->links, address);
}

static void read_addresses(collected_content *content, const GumboElement *element)
{
    for (size_t i = 0; i < G_N_ELEMENTS(address_attributes); i++) {
        address_kind kind = address_attributes[i].kind;
        const char *value = address_attributes[i].tag == element->tag
                                ? attribute(element, address_attributes[i].attribute)
                                : NULL;
        if (value && kind == SOURCE_SET)
            add_source_set(&content->requisites, value);
        else if (value && kind == REQUISITE)
            add_address(&content->requisites, value);
        else if (value && !lists_any(attribute(element, "rel"), "nofollow"))
            add_address(&content->links, value);
    }
    if (attribute(element, "style"))
        address_list_add_css(&content->requisites, attribute(element, "style"));
    if (element->tag == GUMBO_TAG_META)
        read_meta(content, element);
    else if (element->tag == GUMBO_TAG_LINK)
        read_link(content, element);
    else if (element->tag == GUMBO_TAG_BASE && !content->base)
        content->base = attribute(element, "href");
}

/* ---- Text ---- */

static void add_text(page_reader *self, surroundings around, const char *text)
{
    bool belongs[TEXT_CHOICES] = {around.is_main && !around.is_navigation, !around.is_navigation,
                                  true};
    for (int i = 0; i < TEXT_CHOICES && !around.is_hidden; i++) {
        GString *to = self->texts[i];
        size_t start = to->len;
        if (!belongs[i] || start >= self->most)
            continue;
        g_string_append(to, text);
        if (!around.keeps_lines)
            g_strdelimit(to->str + start, "\n", ' ');
    }
}

static void separate(page_reader *self, const GumboElement *element)
{
    guint8 own = traits[element->tag];
    for (int i = 0; i < TEXT_CHOICES && !(own & INLINE); i++) {
        GString *to = self->texts[i];
        if (to->len > 0 && to->str[to->len - 1] != '\n')
            g_string_append_c(to, own & CELL ? ' ' : '\n');
    }
}

static surroundings enter(surroundings around, const GumboElement *element)
{
    guint8 own = traits[element->tag];
    const char *role = attribute(element, "role");
    if (element->tag == GUMBO_TAG_MAIN || lists_any(role, "main"))
        return (surroundings){
            .is_hidden = around.is_hidden, .is_main = true, .is_in_section = true};
    around.is_hidden |= own & NOT_SHOWN;
    around.is_navigation |= own & NAVIGATION || (own & FRAME_OF_PAGE && !around.is_in_section) ||
                            lists_any(role, "navigation banner contentinfo search");
    around.is_in_section |= own & SECTION;
    around.keeps_lines |= element->tag == GUMBO_TAG_PRE;
    return around;
}

/* ---- The tree ---- */

/* An element that has been entered. There is no recursion, since a page that never closes its
 * <font> or <div> is as deep as it is long. */
typedef struct {
    const GumboElement *element;
    unsigned next_child;
    surroundings inside;
} open_element;

static void visit(page_reader *self, GArray *open, const GumboNode *node, open_element parent)
{
    if (node->type == GUMBO_NODE_ELEMENT) {
        const GumboElement *element = &node->v.element;
        read_addresses(self->content, element);
        separate(self, element);
        open_element entered = {element, 0, enter(parent.inside, element)};
        g_array_append_val(open, entered);
    } else if (node->type == GUMBO_NODE_TEXT && parent.element->tag == GUMBO_TAG_STYLE) {
        address_list_add_css(&self->content->requisites, node->v.text.text);
    } else if (node->type == GUMBO_NODE_TEXT || node->type == GUMBO_NODE_WHITESPACE) {
        add_text(self, parent.inside, node->v.text.text);
    }
}

void html_read_content(const GumboNode *root, collected_content *content, GString *text,
                       size_t most)
{
    g_autoptr(GString) main_text = g_string_new(NULL);
    g_autoptr(GString) most_text = g_string_new(NULL);
    g_autoptr(GString) all_text = g_string_new(NULL);
    page_reader self = {content, {main_text, most_text, all_text}, most};
    g_autoptr(GArray) open = g_array_new(false, false, sizeof(open_element));
    g_array_append_val(open, ((open_element){.element = &root->v.element}));
    while (open->len > 0) {
        open_element *last = &g_array_index(open, open_element, open->len - 1);
        if (last->next_child < last->element->children.length) {
            const GumboNode *child = last->element->children.data[last->next_child++];
            visit(&self, open, child, *last);
        } else {
            separate(&self, last->element);
            g_array_set_size(open, open->len - 1);
        }
    }
    int chosen = MAIN_TEXT;
    while (chosen < ALL_TEXT && strspn(self.texts[chosen]->str, SPACES) == self.texts[chosen]->len)
        chosen++;
    g_string_assign(text, self.texts[chosen]->str);
}
