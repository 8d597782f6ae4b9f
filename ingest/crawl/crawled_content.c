#include "ingest/crawl/crawled_content.h"

#include "base/text/identifier.h"
#include "base/text/language.h"
#include "base/text/regex.h"
#include "base/text/text.h"
#include "ingest/describe/crawled_description.h"
#include "ingest/describe/description_check.h"
#include "ingest/describe/description_update.h"
#include "ingest/describe/description_values.h"
#include "records/dc/web_original.h"

#include <string.h>

/* A shorter text says too little for two pages to be taken as one because of it. */
enum { SHORTEST_COMPARED_TEXT = 200, KEY_LENGTH = 32 };

#define URI_FLAGS (G_URI_FLAGS_ENCODED | G_URI_FLAGS_PARSE_RELAXED | G_URI_FLAGS_SCHEME_NORMALIZE)

/* ---- The description ---- */

static bool is_on_same_host(const char *one, const char *other)
{
    g_autoptr(GUri) a = g_uri_parse(one, URI_FLAGS, NULL);
    g_autoptr(GUri) b = g_uri_parse(other, URI_FLAGS, NULL);
    return a && b && g_strcmp0(g_uri_get_host(a), g_uri_get_host(b)) == 0;
}

/* An ISSN names the journal, and not the page. An address that a page states may be any page's, if
 * it comes from the site's template, so only those where the crawl finds it are its identifiers. */
static void add_identifier(dc_record *dc, const dc_value *value, const char *address)
{
    identifier_kind kind = identifier_recognise(dc->arena, value->text).kind;
    if (kind == IDENTIFIER_ISSN)
        dc_add_value(dc, DC_SOURCE, *value);
    else if (kind == IDENTIFIER_DOI || !text_is_web_address(value->text))
        dc_add_value(dc, DC_IDENTIFIER, *value);
    else if (!is_on_same_host(value->text, address))
        dc_add(dc, DC_RELATION, value->text, NULL);
}

static dc_record *stated_values(const dc_record *found, const char *address)
{
    const dc_record *stated = description_without_checksums(dc_without_guesses(found, false));
    dc_record *dc = dc_new(found->arena);
    FOR_EACH_VALUE (element, each, stated)
        if (element != DC_IDENTIFIER && !web_original_former_address(each->text))
            dc_add_value(dc, element, *each);
    for (const dc_value *each = stated->values[DC_IDENTIFIER]; each; each = each->next)
        add_identifier(dc, each, address);
    return dc;
}

/* Gives the last part of the path, or else the host. */
static const char *name_in_address(arena *arena, const char *address)
{
    const char *name = text_find(arena, "^[^?#]*/([^/?#]+)/*(?:[?#]|$)", address);
    const char *decoded = name ? arena_take(arena, g_uri_unescape_string(name, NULL)) : NULL;
    return decoded && g_utf8_validate(decoded, -1, NULL) ? decoded : name ? name : address;
}

/* The suggested title is the first line of the text, which may be only a page's number. */
static void add_missing(dc_record *dc, const dc_record *found, const char *address,
                        const char *language)
{
    const char *line = dc_first(found, DC_TITLE);
    if (!dc->values[DC_TITLE])
        description_add(dc, "title",
                        line && text_matches("\\pL{2}", line) ? line
                                                              : name_in_address(dc->arena, address),
                        NULL, NULL);
    if (!dc->values[DC_LANGUAGE] && language)
        description_add(dc, "language", arena_take(dc->arena, language_tag_of(language)), NULL,
                        NULL);
    if (!dc->values[DC_TYPE] && !dc->values[DC_SOURCE] &&
        description_has_text(dc, DC_FORMAT, "text/html"))
        dc_add(dc, DC_TYPE, "Web page", NULL);
}

/* ---- What copies are known by ---- */

typedef enum { PER_REQUEST, EMBEDDED } page_pattern;

#define TOKEN "[\\w+/=,%.-]{16,512}+"
#define TOKEN_NAME "name=[\"']?[\\w-]{0,40}(?:token|nonce|csrf|sess)[\\w-]{0,40}[\"']?"

static const char *const expressions[] = {
    /* What a server writes anew for each visitor: a session id in a link, a token in a form or on a
     * script, and a short comment such as the time that the page took. */
    [PER_REQUEST] = "(?:\\?|&amp;|&|;)\\w{0,20}(?:sess(?:ion)?_?(?:id)?|sid|token|nonce)=" TOKEN
                    "|nonce=[\"']" TOKEN "|" TOKEN_NAME " (?:type=\\S{1,8} )?(?:value|content)="
                    "[\"']" TOKEN "|<!--[^<>]{0,200}>",
    [EMBEDDED] = "\\b(?:src|srcset|data)=[\"']?[^\"'\\s>;]*+",
};

static GRegex *regex_for(page_pattern pattern)
{
    static GRegex *regexes[G_N_ELEMENTS(expressions)];
    return regex_once(&regexes[pattern], expressions[pattern],
                      G_REGEX_CASELESS | G_REGEX_RAW | G_REGEX_OPTIMIZE);
}

/* Adds either the matches, or all that lies between them. */
static void add_bytes(GChecksum *digest, GBytes *bytes, page_pattern pattern, bool wants_matches)
{
    size_t length;
    const guchar *data = g_bytes_get_data(bytes, &length);
    g_autoptr(GMatchInfo) match = NULL;
    g_regex_match_full(regex_for(pattern), (const char *)data, (gssize)length, 0, 0, &match, NULL);
    int done = 0;
    for (int start, end; g_match_info_matches(match); g_match_info_next(match, NULL)) {
        g_match_info_fetch_pos(match, 0, &start, &end);
        g_checksum_update(digest, data + (wants_matches ? start : done),
                          wants_matches ? end - start : start - done);
        done = end;
    }
    if (!wants_matches)
        g_checksum_update(digest, data + done, (gssize)length - done);
}

static void add_text(GChecksum *digest, const char *text)
{
    g_checksum_update(digest, (const guchar *)text, (gssize)strlen(text) + 1);
}

static const char *key_of(arena *arena, GChecksum *digest)
{
    return arena_strndup(arena, g_checksum_get_string(digest), KEY_LENGTH);
}

static const char *markup_key(arena *arena, GBytes *bytes)
{
    g_autoptr(GChecksum) digest = g_checksum_new(G_CHECKSUM_SHA256);
    add_bytes(digest, bytes, PER_REQUEST, false);
    return key_of(arena, digest);
}

/* A template may name one canonical address on every page. So the pages must also agree in their
 * metadata, their text and their images. */
static const char *text_key(const dc_record *stated, const document_content *content, GBytes *bytes,
                            const char *address)
{
    g_autofree char *canonical =
        content->canonical ? g_uri_resolve_relative(address, content->canonical, URI_FLAGS, NULL)
                           : NULL;
    g_autoptr(GChecksum) digest = g_checksum_new(G_CHECKSUM_SHA256);
    add_text(digest, canonical ? canonical : address);
    FOR_EACH_VALUE (element, each, stated)
        add_text(digest, each->text);
    add_text(digest, content->text);
    add_bytes(digest, bytes, EMBEDDED, true);
    return key_of(stated->arena, digest);
}

static const char *title_key(const dc_record *stated)
{
    g_autoptr(GChecksum) digest = g_checksum_new(G_CHECKSUM_SHA256);
    if (!stated->values[DC_TITLE])
        return NULL;
    add_text(digest, dc_first(stated, DC_TITLE));
    return key_of(stated->arena, digest);
}

static const char *list_urns(const dc_record *stated)
{
    g_autoptr(GString) urns = g_string_new(NULL);
    for (const dc_value *each = stated->values[DC_IDENTIFIER]; each; each = each->next)
        if (description_is_urn(each))
            text_append_item(urns, " ", each->text);
    return arena_strdup(stated->arena, urns->str);
}

/* A file of metadata has the checksums of the document that it describes. */
static const char *checksum(const extraction *found, GBytes *bytes, const char *label,
                            GChecksumType type)
{
    const char *sum = found->is_description ? NULL : description_identifier(found->dc, label);
    return sum ? sum : arena_take(found->dc->arena, g_compute_checksum_for_bytes(type, bytes));
}

dc_record *crawled_content_describe(const extraction *found, GBytes *bytes, const char *address,
                                    const char *language, address_content *content)
{
    dc_record *dc = stated_values(found->dc, address);
    const char *text = found->content.text;
    size_t length = text && description_has_text(dc, DC_FORMAT, "text/html") ? strlen(text) : 0;
    *content = (address_content){.sha256 = checksum(found, bytes, "sha256:", G_CHECKSUM_SHA256),
                                 .md5 = checksum(found, bytes, "md5:", G_CHECKSUM_MD5),
                                 .size = (gint64)g_bytes_get_size(bytes),
                                 .text_key = length >= SHORTEST_COMPARED_TEXT
                                                 ? text_key(dc, &found->content, bytes, address)
                                                 : NULL,
                                 .title_key = title_key(dc),
                                 .urns = list_urns(dc)};
    content->markup_key = length > 0 ? markup_key(dc->arena, bytes)
                                     : arena_strndup(dc->arena, content->sha256, KEY_LENGTH);
    add_missing(dc, found->dc, address, language);
    crawled_description_add_checksums(dc, content);
    return dc;
}

bool crawled_content_shares_title(const address_content *one, const address_content *other)
{
    return one->title_key && g_strcmp0(one->title_key, other->title_key) == 0;
}

bool crawled_content_is_other_work(const address_content *one, const address_content *other)
{
    g_auto(GStrv) urns = g_strsplit(one->urns, " ", -1);
    for (char **urn = urns; *urn; urn++)
        if (text_is_one_of(*urn, other->urns))
            return false;
    return *one->urns && *other->urns;
}
