/* Rewrites a kept page, and has Gumbo read the result as a browser would. */
#include "base/text/text.h"
#include "gateway/frontends/archive/copy_text.h"
#include "tests/fuzz/fuzz.h"

#include <gumbo.h>

static void check_attribute(const GumboAttribute *attribute)
{
    const char *value = attribute->value;
    g_assert_null(text_after(attribute->name, "on"));
    g_assert_false(text_is_one_of(attribute->name, "action ping srcdoc http-equiv"));
    if (text_is_one_of(attribute->name, "rel"))
        g_assert_cmpstr(value, ==, "stylesheet");
    if (text_is_one_of(attribute->name, "href xlink:href src background poster"))
        g_assert_true(*value == '#' || text_after(value, "data:") ||
                      text_after(value, "/archive/2026"));
}

static void check_node(const GumboNode *node)
{
    if (node->type != GUMBO_NODE_ELEMENT)
        return;
    const GumboElement *element = &node->v.element;
    g_assert_false(text_is_one_of(gumbo_normalized_tagname(element->tag), "script base object"));
    for (unsigned i = 0; i < element->attributes.length; i++)
        check_attribute(element->attributes.data[i]);
    for (unsigned i = 0; i < element->children.length; i++)
        check_node(element->children.data[i]);
}

void fuzz_kept_page(const char *input, size_t length)
{
    g_autoptr(GBytes) bytes = g_bytes_new_static(input, length);
    g_autoptr(GString) out = g_string_new(NULL);
    g_auto(link_rewriter) links = link_rewriter_new("/archive/2026", "https://example.org/a/b?c");
    copy_text text = {
        length % 2 ? COPY_HTML : COPY_XHTML, bytes, NULL, {"<html>", "<p>A copy</p>"}};
    copy_text_rewrite(&text, &links, out);
    g_assert_true(text_is_utf8(out->str, out->len));
    /* Gumbo fails its own assertions on some tables and lists of options. */
    if (strstr(out->str, "<table") || strstr(out->str, "<select"))
        return;
    GumboOutput *parsed = gumbo_parse(out->str);
    check_node(parsed->root);
    gumbo_destroy_output(&kGumboDefaultOptions, parsed);
}
