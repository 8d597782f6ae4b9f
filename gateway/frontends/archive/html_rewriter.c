#include "gateway/frontends/archive/html_rewriter.h"

#include "base/text/text.h"
#include "gateway/frontends/archive/css_rewriter.h"
#include "gateway/frontends/archive/html_tokens.h"

#define EMPTY_ELEMENTS "br img hr input col area source track wbr frame link meta"

/* Any other element loses its tags, and keeps its content. SVG's animations are left out, because
 * they can change a link's address. */
#define PLAIN_ELEMENTS                                                                             \
    "a p div span li td tr code b i em strong ul ol dl dt dd th table tbody thead tfoot caption "  \
    "colgroup pre h1 h2 h3 h4 h5 h6 html head body tt u s strike small big sub sup font center "   \
    "nobr blockquote q cite abbr acronym address article aside bdi bdo data del ins details "      \
    "summary dfn dialog dir figure figcaption footer header hgroup kbd main map mark menu nav "    \
    "picture rb rp rt rtc ruby samp search section time var audio video form fieldset legend "     \
    "label button select option optgroup meter progress output frameset "                          \
    "svg g path circle ellipse line polyline polygon rect text tspan textpath defs use symbol "    \
    "image marker mask clippath pattern lineargradient radialgradient stop desc foreignobject "    \
    "switch math mi mn mo ms mtext mrow mfrac msqrt mroot msub msup msubsup munder mover "         \
    "munderover mmultiscripts mprescripts none mtable mtr mtd mspace mstyle mpadded mphantom "     \
    "menclose semantics annotation " EMPTY_ELEMENTS

#define DROPPED_ATTRIBUTES                                                                         \
    "action formaction ping target download srcdoc attributionsrc imagesrcset manifest xml:base "  \
    "integrity crossorigin referrerpolicy autofocus autoplay http-equiv charset allow sandbox "    \
    "rel "                                                                                         \
    "popovertarget commandfor interestfor"

typedef struct {
    link_rewriter *links;
    const char *cursor;
    bool is_xhtml;
    bool has_base;
    copy_marks marks; /* Each is NULL once it has been written. */
    GString *out;
} html_writer;

/* ---- Text and attributes ---- */

/* Appends the text with a character reference for each of `signs`. */
static void append_escaped(GString *out, html_span text, const char *signs)
{
    for (const char *c = text.start; c < text.start + text.length; c++) {
        if (!strchr(signs, *c))
            g_string_append_c(out, *c);
        else
            g_string_append(out, *c == '<'   ? "&lt;"
                                 : *c == '>' ? "&gt;"
                                 : *c == '&' ? "&amp;"
                                             : "&quot;");
    }
}

static void write_attribute(html_writer *self, const char *name, html_span value, const char *signs)
{
    g_string_append(g_string_append(g_string_append_c(self->out, ' '), name), "=\"");
    append_escaped(self->out, value, signs);
    g_string_append_c(self->out, '"');
}

/* It takes the text over, and writes nothing for NULL. */
static void write_new_attribute(html_writer *self, const char *name, char *text)
{
    if (text)
        write_attribute(self, name, (html_span){text, strlen(text)}, "<>\"&");
    g_free(text);
}

/* g_string_replace() would move the rest of the text for each match. */
static char *replace_all(const char *text, const char *old, const char *new)
{
    g_auto(GStrv) parts = g_strsplit(text, old, -1);
    return g_strjoinv(new, parts);
}

/* An important style in an attribute of <html> or <body> would outweigh those of the label. An
 * escaped "!" marks nothing as important, and is still the same character in an address. */
static char *rewrite_style(html_writer *self, const html_token *tag, const char *css)
{
    GString *rewritten = g_string_new(NULL);
    css_rewrite(self->links, css, rewritten);
    if (!text_is_one_of(tag->name, "html body"))
        return g_string_free(rewritten, false);
    g_autofree char *whole = g_string_free(rewritten, false);
    g_autofree char *ordinary = replace_all(whole, "!important", "");
    return replace_all(ordinary, "!", "\\21 ");
}

/* The list is such as "a.png 1x, b,c.png 2x". An address may have commas, except at its end. */
static char *rewrite_image_list(html_writer *self, const char *at)
{
    GString *list = g_string_new(NULL);
    while (*(at += strspn(at, HTML_SPACES ","))) {
        size_t length = strcspn(at, HTML_SPACES);
        while (at[length - 1] == ',')
            length--;
        g_autofree char *reference = g_strndup(at, length);
        g_autofree char *link = link_rewrite(self->links, reference, true);
        int size_length = (int)strcspn(at + length, ",");
        if (link)
            g_string_append_printf(list, "%s%s%.*s", list->len ? ", " : "", link, size_length,
                                   at + length);
        at += length + size_length;
    }
    return g_string_free(list, false);
}

static char *rewrite_value(html_writer *self, const html_token *tag, const html_attribute *given)
{
    g_autofree char *text = html_attribute_text(given);
    if (g_str_equal(given->name, "style"))
        return rewrite_style(self, tag, text);
    if (g_str_equal(given->name, "srcset"))
        return rewrite_image_list(self, text);
    bool leads_to_page = text_is_one_of(given->name, "href xlink:href")
                             ? !text_is_one_of(tag->name, "link image use")
                             : text_is_one_of(tag->name, "frame iframe");
    return link_rewrite(self->links, text, !leads_to_page);
}

static void write_attributes(html_writer *self, const html_token *tag)
{
    const char *at = tag->attributes;
    for (html_attribute each; html_next_attribute(&at, &each);) {
        if (text_is_one_of(each.name, "href src style srcset xlink:href background poster"))
            write_new_attribute(self, each.name, rewrite_value(self, tag, &each));
        else if (*each.name && !text_is_one_of(each.name, DROPPED_ATTRIBUTES) &&
                 !text_after(each.name, "on"))
            write_attribute(self, each.name, each.value, "<>\"");
    }
}

/* ---- Elements ---- */

static void write_label(html_writer *self)
{
    if (self->marks.label)
        g_string_append(self->out, g_steal_pointer(&self->marks.label));
}

static void write_notice(html_writer *self)
{
    write_label(self);
    if (self->marks.notice)
        g_string_append(self->out, g_steal_pointer(&self->marks.notice));
}

static void write_end_tag(html_writer *self, const char *name)
{
    g_string_append_c(g_string_append(g_string_append(self->out, "</"), name), '>');
}

static void write_start_tag(html_writer *self, const html_token *tag, const char *ending)
{
    g_string_append(g_string_append_c(self->out, '<'), tag->name);
    write_attributes(self, tag);
    g_string_append(self->out, ending);
}

static void write_plain(html_writer *self, const html_token *tag)
{
    bool needs_end_tag =
        self->is_xhtml && tag->closes_itself && !text_is_one_of(tag->name, EMPTY_ELEMENTS);
    write_start_tag(self, tag, tag->closes_itself && !needs_end_tag ? "/>" : ">");
    if (needs_end_tag)
        write_end_tag(self, tag->name);
}

static void write_body(html_writer *self, const html_token *tag)
{
    write_plain(self, tag);
    write_notice(self);
}

/* A frameset can have no notice, but each page in it has its own. */
static void write_frameset(html_writer *self, const html_token *tag)
{
    self->marks.notice = NULL;
    write_plain(self, tag);
}

static void skip_element(html_writer *self, const html_token *tag)
{
    html_read_raw_text(&self->cursor, tag);
}

static void write_text_element(html_writer *self, const html_token *tag)
{
    write_start_tag(self, tag, ">");
    append_escaped(self->out, html_read_raw_text(&self->cursor, tag), "<");
    write_end_tag(self, tag->name);
}

static void write_example(html_writer *self, const html_token *tag)
{
    g_string_append(self->out, "<pre>");
    append_escaped(self->out, html_read_raw_text(&self->cursor, tag), "<&");
    write_end_tag(self, "pre");
}

static void write_style(html_writer *self, const html_token *tag)
{
    html_span content = html_read_raw_text(&self->cursor, tag);
    g_autofree char *css = g_strndup(content.start, content.length);
    write_start_tag(self, tag, ">");
    css_rewrite(self->links, css, self->out);
    write_end_tag(self, tag->name);
}

static void read_base(html_writer *self, const html_token *tag)
{
    g_autofree char *address = self->has_base ? NULL : html_find_attribute(tag, "href");
    if (address)
        link_rewriter_set_base(self->links, address);
    self->has_base |= address != NULL;
}

/* Other kinds of link make a browser fetch or connect ahead, and some escape the policy. */
static void write_link(html_writer *self, const html_token *tag)
{
    g_autofree char *relations = html_find_attribute(tag, "rel");
    if (relations && text_is_one_of("stylesheet", g_strdelimit(relations, HTML_SPACES, ' ')) &&
        !text_is_one_of("alternate", relations))
        write_start_tag(self, tag, " rel=\"stylesheet\">");
}

static void write_meta(html_writer *self, const html_token *tag)
{
    g_autofree char *name = html_find_attribute(tag, "name");
    if (name && text_is_one_of(name, "viewport color-scheme"))
        write_plain(self, tag);
}

/* An image stays an image, and any other object becomes a link. */
static void write_object(html_writer *self, const html_token *tag)
{
    g_autofree char *address =
        html_find_attribute(tag, g_str_equal(tag->name, "object") ? "data" : "src");
    g_autofree char *type = html_find_attribute(tag, "type");
    if (!address)
        return;
    bool is_image = (type && text_after(type, "image/")) || g_str_has_suffix(address, ".svg");
    g_string_append(self->out, is_image ? "<img" : "<a");
    write_new_attribute(self, is_image ? "src" : "href",
                        link_rewrite(self->links, address, is_image));
    if (is_image) {
        write_attributes(self, tag);
        g_string_append_c(self->out, '>');
        return;
    }
    append_escaped(g_string_append_c(self->out, '>'), (html_span){address, strlen(address)}, "<&");
    write_end_tag(self, "a");
}

typedef struct {
    const char *names;
    void (*write)(html_writer *self, const html_token *tag);
    bool begins_body; /* The notice comes before it. */
} element_rule;

static const element_rule rules[] = {
    {"html head", write_plain, false},
    {"body", write_body, false},
    {"frameset", write_frameset, false},
    {"script template noframes noembed", skip_element, false},
    {"title", write_text_element, false},
    {"textarea iframe", write_text_element, true},
    {"xmp plaintext", write_example, true},
    {"style", write_style, false},
    {"base", read_base, false},
    {"link", write_link, false},
    {"meta", write_meta, false},
    {"object embed", write_object, true},
};

/* A name with a hyphen is the author's own, and means nothing without a script. */
static bool is_plain(const char *name)
{
    return text_is_one_of(name, PLAIN_ELEMENTS) || (strchr(name, '-') && !strchr(name, ':'));
}

static void write_element(html_writer *self, const html_token *tag)
{
    for (const element_rule *rule = rules; rule < rules + G_N_ELEMENTS(rules); rule++) {
        if (!text_is_one_of(tag->name, rule->names))
            continue;
        if (rule->begins_body)
            write_notice(self);
        rule->write(self, tag);
        return;
    }
    if (is_plain(tag->name)) {
        write_notice(self);
        write_plain(self, tag);
    }
}

/* ---- The page ---- */

/* The doctype decides how a browser lays the page out. */
static void write_doctype(html_writer *self, html_span whole)
{
    size_t length = strcspn(whole.start + 1, "<>[");
    g_string_append_c(g_string_append_len(self->out, whole.start, (gssize)length + 1), '>');
}

static void write_token(html_writer *self, const html_token *token)
{
    if (token->kind == HTML_TEXT) {
        if (strspn(token->whole.start, HTML_SPACES) < token->whole.length)
            write_notice(self);
        append_escaped(self->out, token->whole, "<");
    } else if (token->kind == HTML_DOCTYPE) {
        write_doctype(self, token->whole);
    } else if (token->kind == HTML_START_TAG) {
        write_label(self);
        write_element(self, token);
    } else if (token->kind == HTML_END_TAG && is_plain(token->name)) {
        write_label(self);
        write_end_tag(self, token->name);
    }
}

void html_rewrite(link_rewriter *links, const char *html, bool is_xhtml, copy_marks marks,
                  GString *out)
{
    html_writer self = {links, html, is_xhtml, .marks = marks, .out = out};
    for (html_token token; html_next_token(&self.cursor, &token);)
        write_token(&self, &token);
    write_notice(&self);
}
