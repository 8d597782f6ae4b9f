#include "backends/sru/replies.h"

#include "backends/http_source.h"
#include "base/text/decode.h"
#include "base/text/text.h"

#include <string.h>
#include <yaz/srw.h>

#define DIAGNOSTIC_PREFIX "info:srw/diagnostic/1/"

enum { MAX_SHOWN = 200, LAST_DIAGNOSTIC = 235, LONGEST_CLUE = 512 * 1024 };

typedef struct {
    xmlDoc *document;
    xmlNode *top;  /* The response element; NULL if it is another kind of reply. */
    diag *problem; /* Its first diagnostic, or else why `top` is NULL; or NULL. */
    char *clue; /* That diagnostic's URI, message and details, with "; " between them; or NULL. */
    unsigned repairs;
} remote_reply;

static void remote_reply_clear(remote_reply *reply)
{
    g_clear_pointer(&reply->document, xmlFreeDoc);
    g_clear_pointer(&reply->problem, diag_free);
    g_clear_pointer(&reply->clue, g_free);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(remote_reply, remote_reply_clear)

/* Gives "" if there is no such child. */
static char *child_text(arena *arena, const xmlNode *parent, const char *name)
{
    const xmlNode *child = xml_child(parent, name);
    return child ? text_squeeze(arena, xml_content(arena, child)) : "";
}

static const char *shortened(arena *arena, const char *text)
{
    g_autofree char *start = g_strndup(text, MAX_SHOWN);
    return arena_take(arena, text_one_line(start));
}

static diag *read_diagnostic(const xmlNode *element)
{
    g_autoptr(arena) scratch = arena_new();
    const char *uri = child_text(scratch, element, "uri");
    size_t number = 0;
    if (!text_after(uri, DIAGNOSTIC_PREFIX) ||
        !text_to_count(text_after(uri, DIAGNOSTIC_PREFIX), &number) || number == 0 ||
        number > LAST_DIAGNOSTIC)
        return diag_new(DIAG_SYSTEM, NULL, "the server gives the diagnostic \"%s\"",
                        shortened(scratch, uri));

    /* The server's own text is passed on only if it is about the query. Other details may give away
     * a user's name, a password or a path. */
    g_autoptr(diag) plain = diag_new((diag_code)number, NULL, "the server says \"%s\" (%zu)",
                                     yaz_diag_srw_str((int)number), number);
    const char *details = shortened(scratch, child_text(scratch, element, "details"));
    if (!*details || !diag_is_about_query(plain))
        return g_steal_pointer(&plain);
    return diag_new(plain->code, details, "%s of %s", plain->reason, details);
}

static char *clue_of(const xmlNode *diagnostic)
{
    g_autoptr(arena) scratch = arena_new();
    return g_strjoin("; ", shortened(scratch, child_text(scratch, diagnostic, "uri")),
                     shortened(scratch, child_text(scratch, diagnostic, "message")),
                     shortened(scratch, child_text(scratch, diagnostic, "details")), NULL);
}

/* Gives the element if it is a diagnostic, or else the first diagnostic in it; or NULL. Number 61,
 * "first record position out of range", is passed over if another follows, since that is its cause.
 */
static const xmlNode *find_diagnostic(const xmlNode *element)
{
    if (xml_is_named(element, "diagnostics") && xml_child(element, "diagnostic"))
        element = xml_child(element, "diagnostic");
    g_autoptr(arena) scratch = arena_new();
    const xmlNode *next =
        xml_is_named(element, "diagnostic") ? xmlNextElementSibling((xmlNode *)element) : NULL;
    if (xml_child(next, "uri") &&
        g_str_equal(child_text(scratch, element, "uri"), DIAGNOSTIC_PREFIX "61"))
        return next;
    return element && xml_child(element, "uri") ? element : NULL;
}

static diag *explain_other(const http_reply *http, const xmlNode *top, const GError *error)
{
    if (http->status != HTTP_OK && !xml_is_named(top, "Fault"))
        return http_source_explain_status(http);
    bool is_page = strcasestr(http->body->str, "<html") && !(top && xml_child(top, "records"));
    if (!top && !is_page)
        return diag_new(DIAG_SYSTEM, NULL, "the server's reply is %s: %s", xml_fault_name(error),
                        error->message);
    return diag_new(DIAG_SYSTEM, NULL, "the server answers with %s",
                    is_page                                ? "a web page, and not with SRU"
                    : xml_is_named(top, "Fault")           ? "a SOAP fault"
                    : xml_is_named(top, "explainResponse") ? "its explain record"
                                                           : "XML that is not SRU");
}

static remote_reply remote_reply_read(const http_reply *http, const char *charset,
                                      const char *operation)
{
    remote_reply reply = {0};
    if (http->failure) {
        reply.problem = diag_new(DIAG_UNAVAILABLE, NULL, "%s", http->failure);
        return reply;
    }
    g_autoptr(GError) error = NULL;
    g_autofree char *labelled = charset_in_xml_media_type(http->type);
    reply.document = xml_parse_repairing(XML_KIND_RESULTS, http->body->str, http->body->len,
                                         charset ? charset : labelled, &reply.repairs, &error);
    xmlNode *top = reply.document ? xmlDocGetRootElement(reply.document) : NULL;
    if (xml_is_named(top, "Envelope") && xmlFirstElementChild(xml_child(top, "Body")))
        top = xmlFirstElementChild(xml_child(top, "Body"));

    g_autofree char *expected = g_strconcat(operation, "Response", NULL);
    const xmlNode *diagnostic =
        find_diagnostic(xml_child(top, "diagnostics") ? xml_child(top, "diagnostics") : top);
    if (xml_is_named(top, expected) && (http->status == HTTP_OK || diagnostic))
        reply.top = top;
    reply.clue = diagnostic ? clue_of(diagnostic) : NULL;
    reply.problem = diagnostic  ? read_diagnostic(diagnostic)
                    : reply.top ? NULL
                                : explain_other(http, top, error);
    return reply;
}

static bool read_number(const xmlNode *parent, const char *name, size_t *number)
{
    g_autoptr(arena) scratch = arena_new();
    return text_to_count(child_text(scratch, parent, name), number);
}

static char *digest_of(xmlNode *record)
{
    xmlNode *data = xml_child(record, "recordData");
    g_autoptr(GBytes) bytes = xml_serialise(data ? data : record);
    g_autofree char *digest = g_compute_checksum_for_bytes(G_CHECKSUM_SHA256, bytes);
    size_t position = 0;
    read_number(record, "recordPosition", &position);
    return g_strdup_printf("%s %zu", digest, position);
}

/* A record may be packed as a string, whatever its recordPacking says. */
static void add_record(const xmlNode *record, batch *batch)
{
    g_autoptr(arena) scratch = arena_new();
    xmlNode *data = xml_child(record, "recordData");
    xmlNode *content = xmlFirstElementChild(data);
    const char *text = data && !content ? g_strstrip(xml_content(scratch, data)) : "";
    g_autoptr(GError) error = NULL;
    g_autoptr(xmlDoc) unpacked =
        *text ? xml_parse(XML_KIND_RESULTS, text, strlen(text), "UTF-8", &error) : NULL;
    if (unpacked)
        content = xmlDocGetRootElement(unpacked);

    g_autoptr(diag) surrogate =
        find_diagnostic(content) ? read_diagnostic(find_diagnostic(content)) : NULL;
    if (surrogate)
        batch_add_fault(batch, "%s", surrogate->reason);
    else if (content)
        batch_add_xml(batch, unpacked ? content : data);
    else if (error)
        batch_add_fault(batch, "it is %s: %s", xml_fault_name(error), error->message);
    else
        batch_add_fault(batch, "it is empty");
}

static void add_records(const xmlNode *first, size_t most, batch *batch)
{
    for (const xmlNode *each = first; each && batch->records->len < most; each = each->next)
        if (xml_is_named(each, "record"))
            add_record(each, batch);
}

static void add_terms(const remote_reply *reply, batch *batch)
{
    g_autoptr(arena) scratch = arena_new();
    for (const xmlNode *term = xml_child(xml_child(reply->top, "terms"), "term"); term;
         term = term->next) {
        const char *value = child_text(scratch, term, "value");
        const char *display = child_text(scratch, term, "displayTerm");
        size_t count = 0;
        bool counted = read_number(term, "numberOfRecords", &count);
        if (*value)
            batch_add_term(batch, value, *display ? display : NULL, counted ? (gint64)count : -1);
    }
}

/* Whether the server would give the same reply if it were asked again. */
static bool is_final(const http_reply *http)
{
    return !http->failure && http->status < HTTP_SERVER_ERROR &&
           http->status != HTTP_TOO_MANY_REQUESTS;
}

remote_page remote_page_read(const http_reply *http, const char *charset, const char *operation,
                             size_t most)
{
    g_auto(remote_reply) reply = remote_reply_read(http, charset, operation);
    remote_page page = {.is_response = reply.top,
                        .problem = g_steal_pointer(&reply.problem),
                        .content = batch_empty()};
    page.has_hits = read_number(reply.top, "numberOfRecords", &page.hits);
    page.content.repairs = reply.repairs;
    page.content.clue =
        g_str_equal(operation, "explain") && is_final(http)
            ? g_utf8_make_valid(http->body->str, (gssize)MIN(http->body->len, LONGEST_CLUE))
            : g_steal_pointer(&reply.clue);
    add_terms(&reply, &page.content);

    xmlNode *first = xml_child(xml_child(reply.top, "records"), "record");
    if (xmlFirstElementChild(first)) {
        page.first_record = digest_of(first);
        add_records(first, most, &page.content);
    }
    return page;
}

void remote_page_clear(remote_page *page)
{
    g_clear_pointer(&page->problem, diag_free);
    g_clear_pointer(&page->first_record, g_free);
    batch_clear(&page->content);
}
