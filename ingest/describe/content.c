#include "ingest/describe/content.h"

#include "base/text/text.h"
#include "ingest/describe/extraction.h"
#include "ingest/describe/extractor_messages.h"

#define CSS_SPACES " \t\r\n\f"

static address_list list_new(void)
{
    return (address_list){g_string_new(NULL),
                          g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL), false,
                          NULL};
}

static void list_free(address_list *list)
{
    g_string_free(list->all, true);
    g_hash_table_unref(list->known);
}

collected_content *content_new(void)
{
    collected_content *self = g_new(collected_content, 1);
    *self = (collected_content){
        .text = g_string_new(NULL), .links = list_new(), .requisites = list_new()};
    return self;
}

void content_free(collected_content *content)
{
    g_string_free(content->text, true);
    list_free(&content->links);
    list_free(&content->requisites);
    g_free(content);
}

/* ---- Addresses ---- */

/* A browser drops the tabs and line breaks within an address, and the spaces around it. */
static char *tidy_address(const char *address, size_t length)
{
    char *tidy = g_malloc(length + 1);
    char *end = tidy;
    for (size_t i = 0; i < length; i++)
        if (!strchr("\t\r\n", address[i]))
            *end++ = address[i];
    *end = '\0';
    return g_strstrip(tidy);
}

void address_list_add(address_list *list, const char *address, size_t length)
{
    if (length > EXTRACTION_LONGEST_LINK)
        return;
    g_autofree char *tidy = tidy_address(address, length);
    if (!*tidy || *tidy == '#' || text_after(tidy, "data:") ||
        g_hash_table_contains(list->known, tidy))
        return;
    if (g_hash_table_size(list->known) == EXTRACTION_MOST_LINKS ||
        list->all->len + length >= EXTRACTOR_LONGEST_LIST) {
        list->is_cut = true;
        return;
    }
    g_string_append_len(list->all, tidy, (gssize)strlen(tidy) + 1);
    g_hash_table_add(list->known, g_steal_pointer(&tidy));
}

/* `at` follows a backslash. Returns what follows the escape. */
static const char *read_css_escape(const char *at, GString *value)
{
    enum { MOST_DIGITS = 6 };
    if (!g_ascii_isxdigit(*at)) {
        g_string_append_len(value, at, *at && *at != '\n');
        return at + (*at != '\0');
    }
    gunichar c = 0;
    for (int i = 0; i < MOST_DIGITS && g_ascii_isxdigit(*at); i++)
        c = c * 16 + g_ascii_xdigit_value(*at++);
    g_string_append_unichar(value, c && g_unichar_validate(c) ? c : 0xFFFD);
    return at + g_ascii_isspace(*at);
}

/* Reads a string in quotes, or else up to a closing bracket. Returns what follows that. */
static const char *read_css_value(const char *at, GString *value)
{
    char closing = (char)(*at == '"' || *at == '\'' ? *at++ : ')');
    g_string_truncate(value, 0);
    while (*at && *at != closing && (*at != '\n' || closing == ')')) {
        if (*at == '\\')
            at = read_css_escape(at + 1, value);
        else
            g_string_append_c(value, *at++);
    }
    return at + (*at != '\0');
}

void address_list_add_css(address_list *list, const char *css)
{
    g_autoptr(GString) value = g_string_new(NULL);
    /* A string is an address where it comes first after @import, or in an item of image-set(). */
    bool expects_address = false;
    bool is_image_set = false;
    bool is_namespace = false;
    for (const char *at = css, *rest; *at;) {
        if (text_after(at, "/*")) {
            rest = strstr(at + 2, "*/");
            at = rest ? rest + 2 : strchr(at, '\0');
        } else if ((rest = text_after(at, "url(")) || *at == '"' || *at == '\'') {
            at = read_css_value(rest ? rest + strspn(rest, CSS_SPACES) : at, value);
            if ((rest || expects_address) && !is_namespace)
                address_list_add(list, value->str, value->len);
            expects_address = false;
        } else if ((rest = text_after(at, "@import")) || (rest = text_after(at, "image-set("))) {
            is_image_set = *at != '@';
            expects_address = true;
            at = rest;
        } else {
            bool ends_rule = strchr(";{}", *at);
            is_namespace = !ends_rule && (is_namespace || text_after(at, "@namespace"));
            is_image_set &= !ends_rule;
            expects_address = g_ascii_isspace(*at) ? expects_address : is_image_set && *at == ',';
            at += *at == '\\' && at[1] ? 2 : 1;
        }
    }
}

/* ---- Text ---- */

/* A soft hyphen or a zero-width space only says where a line may be broken. */
static size_t invisible_length(const char *at)
{
    if ((guchar)*at < 0x80)
        return 0;
    return text_after(at, "\u00AD")                               ? 2
           : text_after(at, "\u200B") || text_after(at, "\uFEFF") ? 3
                                                                  : 0;
}

static void cut_text(collected_content *self)
{
    enum { LONGEST_WORD = 100 };
    GString *text = self->text;
    size_t length = text_cut(text->str, text->len, EXTRACTION_LONGEST_TEXT);
    size_t back = 0;
    while (back < LONGEST_WORD && !g_ascii_isspace(text->str[length - back]))
        back++;
    g_string_truncate(text, back < LONGEST_WORD ? length - back : length);
    self->is_text_cut = true;
}

void content_set_text(collected_content *content, const char *text)
{
    char *start = g_string_set_size(content->text, strlen(text))->str;
    char *out = start;
    char gap = '\0';
    while (*text) {
        size_t invisible = invisible_length(text);
        bool is_hard_space = text[0] == '\xC2' && text[1] == '\xA0';
        if (invisible) {
            text += invisible;
        } else if ((guchar)*text <= ' ' || is_hard_space) {
            gap = *text == '\n' || gap == '\n' ? '\n' : ' ';
            text += 1 + is_hard_space;
        } else {
            if (gap && out > start)
                *out++ = gap;
            gap = '\0';
            *out++ = *text++;
        }
    }
    g_string_truncate(content->text, out - start);
    if (content->text->len > EXTRACTION_LONGEST_TEXT)
        cut_text(content);
}

void content_report(const collected_content *content, json_t *report)
{
    json_object_update_new(report, json_pack("{s:b, s:s?, s:s?, s:b, s:i}", "is_text_cut",
                                             content->is_text_cut, "base", content->base,
                                             "canonical", content->canonical, "are_links_cut",
                                             content->links.is_cut || content->requisites.is_cut,
                                             "robots", content->robots));
}
