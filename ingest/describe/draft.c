#include "ingest/describe/draft.h"

#include "base/secret.h"
#include "base/text/fold.h"
#include "base/text/text.h"
#include "ingest/describe/description_check.h"
#include "ingest/describe/description_update.h"
#include "ingest/describe/description_values.h"

description_draft draft_new(dc_record *dc)
{
    char *key = arena_alloc(dc->arena, SECRET_SIZE);
    secret_make(key, 'f');
    return (description_draft){dc, key, 0, "", ""};
}

void draft_attach(description_draft *draft, const stored_description *stored)
{
    const char *title = dc_first(stored->dc, DC_TITLE);
    draft->record = stored->document.record;
    draft->version = description_version(stored->dc);
    draft->stored_title = title ? title : "";
}

const char *draft_write_state(const description_draft *draft)
{
    return draft->record ? arena_printf(draft->dc->arena, "%s.%" G_GINT64_FORMAT ".%s", draft->key,
                                        draft->record, draft->version)
                         : draft->key;
}

void draft_read_state(description_draft *draft, const char *state)
{
    if (!g_regex_match_simple("^\\w{1,64}(\\.[1-9]\\d{0,17}\\.\\w{64})?\\z", state, G_REGEX_RAW, 0))
        return;
    g_auto(GStrv) parts = g_strsplit(state, ".", -1);
    draft->key = arena_strdup(draft->dc->arena, parts[0]);
    draft->record = parts[1] ? g_ascii_strtoll(parts[1], NULL, 10) : 0;
    draft->version = parts[1] ? arena_strdup(draft->dc->arena, parts[2]) : "";
}

/* The text's NUL is included, and keeps it apart from the next. */
static void add_to_digest(GChecksum *digest, const char *text)
{
    g_checksum_update(digest, (const guchar *)text, (gssize)strlen(text) + 1);
}

const char *description_version(const dc_record *dc)
{
    g_autoptr(GChecksum) digest = g_checksum_new(G_CHECKSUM_SHA256);
    const dc_record *checked = description_check(dc_without_guesses(dc, false), NULL);
    for (dc_element element = 0; element < DC_COUNT; element++) {
        add_to_digest(digest, dc_name(element));
        for (const dc_value *each = checked->values[element]; each; each = each->next)
            if (element != DC_IDENTIFIER || !description_is_urn(each))
                add_to_digest(digest, description_value_key(dc->arena, each));
    }
    return arena_strdup(dc->arena, g_checksum_get_string(digest));
}

const char *draft_digest(const description_draft *draft, unsigned elements)
{
    arena *arena = draft->dc->arena;
    g_autoptr(GChecksum) digest = g_checksum_new(G_CHECKSUM_SHA256);
    add_to_digest(digest, draft->key);
    const dc_record *checked = description_check(dc_without_guesses(draft->dc, false), NULL);
    for (dc_element element = 0; element < DC_COUNT; element++)
        if (elements & 1U << element && checked->values[element])
            add_to_digest(digest, arena_take(arena, fold(dc_first(checked, element))));
    return arena_strdup(arena, g_checksum_get_string(digest));
}

/* A page that was made from a copy of another may still have that one's URN and checksum in its
 * meta tags, so those count only together with the title. */
static bool describes(const dc_record *dc, const extraction *document)
{
    return description_has_checksum(dc, description_identifier(document->dc, "sha256:")) ||
           (descriptions_share_title(dc, document->dc) &&
            (descriptions_share_urn(dc, document->dc) ||
             description_has_checksum(dc, document->stated_checksum)));
}

/* What has only been typed can be about any document. */
static bool is_about(const description_draft *draft, const extraction *document)
{
    return describes(draft->dc, document) ||
           (!description_identifier(draft->dc, "sha256:") &&
            (!draft->record || descriptions_share_title(draft->dc, document->dc)));
}

/* A stored description gets no other values, since someone may have removed them from it. */
static void add_document(description_draft *draft, const extraction *document)
{
    if (!document->is_description)
        draft->dc = description_update(draft->dc, true, document->dc);
    if (!draft->record)
        description_fill(draft->dc, description_lacking(draft->dc, document->dc));
}

upload_effect draft_take_upload(description_draft *draft, const extraction *document,
                                const stored_description *stored, bool is_new_version,
                                dc_record **left_over)
{
    arena *arena = draft->dc->arena;
    bool is_saved = g_str_equal(draft->version, description_version(draft->dc));
    dc_record *unsaved = is_saved ? dc_new(arena) : dc_without_guesses(draft->dc, false);
    bool was_attached = draft->record;
    bool is_same = is_new_version || is_about(draft, document);
    upload_effect effect = stored->dc && stored->document.record != draft->record ? UPLOAD_IS_STORED
                           : stored->dc || is_same                                ? UPLOAD_ADDED
                                                                                  : UPLOAD_IS_OTHER;
    if (effect != UPLOAD_ADDED)
        *draft = draft_new(stored->dc ? dc_without_guesses(stored->dc, false) : dc_new(arena));
    if (effect == UPLOAD_IS_STORED)
        draft_attach(draft, stored);
    if (effect == UPLOAD_IS_STORED && is_same && !was_attached)
        description_add_all(draft->dc, description_lacking(draft->dc, unsaved));
    add_document(draft, document);
    description_add_all(unsaved, document->dc);
    *left_over = description_lacking(draft->dc, description_without_checksums(unsaved));
    return effect;
}
