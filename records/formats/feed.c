#include "records/formats/feed.h"

#include "base/text/identifier.h"
#include "base/text/text.h"
#include "records/dc/dcxml.h"
#include "records/formats/feed_text.h"
#include "records/formats/formats.h"

#include <string.h>

/* The channel's elements are searched again for each item, so their number is limited. */
enum { MOST_CHANNEL_ELEMENTS = 200 };

typedef struct {
    const parsed_feed *feed;
    dc_record *dc;
    xmlNode *item;
} feed_item_parser;

bool feed_is(const xmlDoc *document)
{
    const xmlNode *top = xmlDocGetRootElement(document);
    return xml_is_named(top, "feed") ||
           ((xml_is_named(top, "rss") || xml_is_named(top, "RDF")) && xml_child(top, "channel"));
}

static bool is_item(const xmlNode *element)
{
    return xml_is_named(element, "item") || xml_is_named(element, "entry");
}

static xmlNode *copy_without_items(xmlNode *channel)
{
    enum { WITH_CHILDREN = 1, ALONE = 2 };
    xmlNode *copy = xmlCopyNode(channel, ALONE);
    size_t count = 0;
    for (xmlNode *each = xmlFirstElementChild(channel); each; each = xmlNextElementSibling(each))
        if (!is_item(each) && count++ < MOST_CHANNEL_ELEMENTS)
            xmlAddChild(copy, xmlCopyNode(each, WITH_CHILDREN));
    return copy;
}

static size_t count_of_link(const parsed_feed *self, const char *link)
{
    return GPOINTER_TO_SIZE(g_hash_table_lookup(self->links, link));
}

parsed_feed feed_of(const xmlDoc *document)
{
    xmlNode *top = xmlDocGetRootElement(document);
    xmlNode *channel = xml_child(top, "channel") ? xml_child(top, "channel") : top;
    parsed_feed self = {g_ptr_array_new(), copy_without_items(channel),
                        g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL)};
    g_autoptr(arena) scratch = arena_new();
    for (xmlNode *each = xmlLastElementChild(xml_child(top, "item") ? top : channel); each;
         each = xmlPreviousElementSibling(each)) {
        const char *link =
            xml_is_named(each, "item") ? xml_child_text(scratch, each, "link") : NULL;
        if (link)
            g_hash_table_insert(self.links, g_strdup(link),
                                GSIZE_TO_POINTER(count_of_link(&self, link) + 1));
        if (is_item(each))
            g_ptr_array_add(self.items, each);
    }
    return self;
}

void feed_clear(parsed_feed *feed)
{
    g_ptr_array_unref(feed->items);
    xmlFreeNode(feed->channel);
    g_hash_table_unref(feed->links);
}

/* Whether the element has one of these names and is native, which means that it is in the namespace
 * of RSS or Atom itself. */
static bool is_native(const feed_item_parser *self, const xmlNode *element, const char *names)
{
    return g_str_equal(xml_namespace(element), xml_namespace(self->item)) &&
           text_is_one_of((const char *)element->name, names);
}

static const char *native_text(const feed_item_parser *self, xmlNode *parent, const char *names)
{
    for (xmlNode *each = xmlFirstElementChild(parent); each; each = xmlNextElementSibling(each))
        if (is_native(self, each, names) && feed_text(self->dc->arena, each))
            return feed_text(self->dc->arena, each);
    return NULL;
}

static const char *prism_text(const feed_item_parser *self, xmlNode *parent, const char *name)
{
    for (xmlNode *each = xmlFirstElementChild(parent); each; each = xmlNextElementSibling(each)) {
        bool is_wanted =
            strstr(xml_namespace(each), "prism") && text_is_one_of((const char *)each->name, name);
        const char *text = is_wanted ? feed_text(self->dc->arena, each) : NULL;
        if (text && !text_is_one_of(text, "n/a na - 0"))
            return text;
    }
    return NULL;
}

static const char *prism_of_journal(const feed_item_parser *self, const char *name)
{
    const char *text = prism_text(self, self->item, name);
    return text ? text : prism_text(self, self->feed->channel, name);
}

static void add(const feed_item_parser *self, dc_element element, const char *text)
{
    for (const dc_value *each = self->dc->values[element]; each && text; each = each->next)
        text = g_str_equal(each->text, text) ? NULL : text;
    dc_add(self->dc, element, text, NULL);
}

static void add_if_lacking(const feed_item_parser *self, dc_element element, const char *text)
{
    add(self, element, self->dc->values[element] ? NULL : text);
}

static void add_names(const feed_item_parser *self, dc_element element, const char *text)
{
    for (const char **name = feed_names(self->dc->arena, text); *name; name++)
        add(self, element, *name);
}

static void read_dc(const feed_item_parser *self, bool lesser_ones)
{
    arena *arena = self->dc->arena;
    for (xmlNode *each = xmlFirstElementChild(self->item); each;
         each = xmlNextElementSibling(each)) {
        bool lesser = false;
        dc_element element = dcxml_classify(each, &lesser);
        const char *text =
            element < DC_COUNT && lesser == lesser_ones ? feed_text(arena, each) : NULL;
        if (text && (element == DC_CREATOR || element == DC_CONTRIBUTOR))
            add_names(self, element, text);
        else if (text)
            add(self, element, element == DC_DATE ? feed_day(arena, text) : text);
    }
}

static void add_number(const feed_item_parser *self, const char *label, const char *number)
{
    arena *arena = self->dc->arena;
    const char *text = !number || identifier_recognise(arena, number).kind
                           ? number
                           : arena_printf(arena, "%s%s", label, number);
    identifier id = identifier_recognise(arena, text ? text : "");
    for (const dc_value *each = self->dc->values[DC_IDENTIFIER]; each && text; each = each->next)
        text = g_str_equal(identifier_recognise(arena, each->text).value, id.value) ? NULL : text;
    add(self, DC_IDENTIFIER, text);
}

/* The journal and the place in it become the first dc:source, such as
 * "Nature, vol. 5, no. 2, p. 10-20". enumeration_read() understands that form. */
static void read_citation(const feed_item_parser *self)
{
    static const char *const parts[][2] = {{"volume", ", vol. "},
                                           {"number", ", no. "},
                                           {"startingPage", ", p. "},
                                           {"endingPage", "-"}};
    const char *journal = prism_of_journal(self, "publicationName");
    /* An article without pages is not in the channel's issue yet, and does not get its numbers. */
    bool is_in_issue = prism_text(self, self->item, "startingPage pageRange");
    g_autoptr(GString) source = g_string_new(NULL);
    for (size_t i = 0; i < G_N_ELEMENTS(parts); i++) {
        const char *text = i < 2 && is_in_issue ? prism_of_journal(self, parts[i][0])
                                                : prism_text(self, self->item, parts[i][0]);
        if (text && (*parts[i][1] != '-' || prism_text(self, self->item, "startingPage")))
            g_string_append_printf(source, "%s%s", parts[i][1], text);
    }
    if (prism_text(self, self->item, "pageRange") && !prism_text(self, self->item, "startingPage"))
        g_string_append_printf(source, ", p. %s", prism_text(self, self->item, "pageRange"));
    if (!journal && source->len > 0)
        journal = native_text(self, self->feed->channel, "title");
    if (journal || source->len > 0)
        add(self, DC_SOURCE,
            arena_printf(self->dc->arena, "%s%s", journal ? journal : "",
                         source->str + (journal ? 0 : strlen(", "))));
    add(self, DC_DATE,
        feed_day(self->dc->arena, prism_text(self, self->item, "coverDate publicationDate")));
}

static void read_prism(const feed_item_parser *self)
{
    add_number(self, "doi:", prism_text(self, self->item, "doi"));
    add_number(self, "ISSN ", prism_of_journal(self, "issn"));
    add_number(self, "ISSN ", prism_of_journal(self, "eIssn"));
    add_number(self, "ISBN ", prism_text(self, self->item, "isbn"));
    add_number(self, "", prism_text(self, self->item, "url"));
    bool is_article =
        prism_of_journal(self, "publicationName issn eIssn volume doi publicationDate");
    add_if_lacking(self, DC_TYPE,
                   is_article && !prism_text(self, self->item, "isbn") ? "article" : NULL);
}

/* RSS 2.0 writes "jan@example.org (Jan Novák)", and Atom has a name inside. */
static const char *read_person(arena *arena, xmlNode *element)
{
    const char *text =
        feed_text(arena, xml_child(element, "name") ? xml_child(element, "name") : element);
    const char *open = text && strchr(text, '@') ? strchr(strchr(text, '@'), '(') : NULL;
    return open ? arena_strndup(arena, open + 1, strcspn(open + 1, ")")) : text;
}

static void read_native(const feed_item_parser *self)
{
    arena *arena = self->dc->arena;
    bool has_creators = self->dc->values[DC_CREATOR];
    for (xmlNode *each = xmlFirstElementChild(self->item); each;
         each = xmlNextElementSibling(each)) {
        const char *relation = xml_property(arena, each, "rel");
        if (is_native(self, each, "link enclosure") &&
            (!relation || text_is_one_of(relation, "alternate enclosure related")))
            add(self, DC_IDENTIFIER, feed_link(arena, each));
        else if (is_native(self, each, "category"))
            add(self, DC_SUBJECT, feed_text(arena, each));
        else if (is_native(self, each, "author") && !has_creators)
            add(self, DC_CREATOR, read_person(arena, each));
        else if (is_native(self, each, "contributor"))
            add(self, DC_CONTRIBUTOR, read_person(arena, each));
    }
    add_if_lacking(self, DC_TITLE, native_text(self, self->item, "title"));
    add_if_lacking(self, DC_DESCRIPTION, native_text(self, self->item, "description summary"));
    add_if_lacking(self, DC_DESCRIPTION, native_text(self, self->item, "content"));
    add_if_lacking(self, DC_DESCRIPTION, feed_text(arena, xml_child(self->item, "encoded")));
    add_if_lacking(self, DC_DATE,
                   feed_day(arena, native_text(self, self->item, "pubDate published")));
    add_if_lacking(self, DC_DATE, feed_day(arena, native_text(self, self->item, "updated")));
    add_if_lacking(self, DC_RIGHTS, native_text(self, self->item, "rights"));
    /* Without a type, the crosswalk to MARC would take the item for a book. */
    bool is_published = self->dc->values[DC_PUBLISHER] || prism_text(self, self->item, "isbn");
    add_if_lacking(self, DC_TYPE,
                   self->dc->values[DC_IDENTIFIER] && !is_published ? "web page" : NULL);
}

/* An item without an id is known by its link. But some feeds give all their items the same link,
 * and then a digest of the title and the date is added to it. */
static const char *read_id(const feed_item_parser *self)
{
    arena *arena = self->dc->arena;
    const char *id = native_text(self, self->item, "guid id");
    id = id ? id : xml_property(arena, self->item, "about");
    if (id && *id) {
        const xmlNode *guid = xml_child(self->item, "guid");
        bool is_link = guid && g_strcmp0(xml_property(arena, guid, "isPermaLink"), "false") != 0 &&
                       text_after(id, "http");
        add(self, DC_IDENTIFIER, is_link ? id : NULL);
        return id;
    }
    const char *link = native_text(self, self->item, "link");
    if (link && count_of_link(self->feed, link) <= 1 &&
        g_strcmp0(link, native_text(self, self->feed->channel, "link")) != 0)
        return link;
    const char *text = dc_first(self->dc, self->dc->values[DC_TITLE] ? DC_TITLE : DC_DESCRIPTION);
    const char *date = dc_first(self->dc, DC_DATE);
    return arena_printf(
        arena, "%s#%s", link ? link : "urn:srugate:item",
        arena_take(arena,
                   g_compute_checksum_for_string(
                       G_CHECKSUM_MD5,
                       arena_printf(arena, "%s %s", text ? text : "", date ? date : ""), -1)));
}

record *feed_read_item(const parsed_feed *feed, xmlNode *item, const char **id)
{
    g_autoptr(arena) scratch = arena_new();
    feed_item_parser self = {feed, dc_new(scratch), item};
    read_citation(&self);
    read_dc(&self, false);
    read_dc(&self, true);
    read_prism(&self);
    read_native(&self);
    const char *own_id = read_id(&self);

    g_autoptr(GString) text = g_string_new(NULL);
    g_auto(xml_writer) xml = xml_writer_on(text);
    dcxml_write(self.dc, NULL, &xml);
    g_autoptr(GBytes) bytes = g_bytes_new(text->str, text->len);
    record *made = record_read(&(record_original){.format = &format_dc, .bytes = bytes}, NULL);
    *id = made ? arena_strdup(made->arena, own_id) : NULL;
    return made;
}
