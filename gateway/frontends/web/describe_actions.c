#include "gateway/frontends/web/describe_actions.h"

#include "backends/sql/address.h"
#include "base/error.h"
#include "base/io/log.h"
#include "ingest/describe/description_check.h"
#include "ingest/describe/draft_store.h"
#include "ingest/describe/urn.h"

static db_address store_of(const describe_step *step)
{
    return sql_address_of(step->store);
}

/* A database's message may name paths or hosts, so it goes only to the log. */
static void fail(describe_step *step, describe_outcome outcome, const GError *error)
{
    log_line("/describe: %s", error->message);
    step->outcome = outcome;
}

static describe_outcome outcome_of_unreadable(const GError *error)
{
    static const describe_outcome outcomes[] = {
        [DOCUMENT_DAMAGED] = DESCRIBE_FILE_DAMAGED,
        [DOCUMENT_ENCRYPTED] = DESCRIBE_FILE_ENCRYPTED,
        [DOCUMENT_OF_OTHER_KIND] = DESCRIBE_FILE_OF_OTHER_KIND,
        [DOCUMENT_IN_UNKNOWN_CHARSET] = DESCRIBE_FILE_IN_UNKNOWN_CHARSET,
        [DOCUMENT_OF_SEVERAL_WORKS] = DESCRIBE_FILE_OF_SEVERAL_WORKS,
        [DOCUMENT_TOO_COSTLY] = DESCRIBE_FILE_TOO_COSTLY};
    return error->domain == DOCUMENT_ERROR && (size_t)error->code < G_N_ELEMENTS(outcomes)
               ? outcomes[error->code]
               : DESCRIBE_FILE_DAMAGED;
}

void describe_read_upload(describe_step *step)
{
    description_draft *draft = &step->form.draft;
    extraction_request request = {.bytes = step->upload,
                                  .time = step->config->limits.document_time};
    extraction found;
    g_autoptr(GError) error = NULL;
    if (!extraction_run(draft->dc->arena, &request, &found, &error)) {
        step->outcome = outcome_of_unreadable(error);
        return;
    }
    found.dc = description_check(found.dc, NULL);
    stored_description stored = {0};
    if (step->may_save && !draft_store_find_upload(store_of(step), &found, &stored, &error)) {
        fail(step, DESCRIBE_STORE_UNREADABLE, error);
        return;
    }
    upload_effect effect = draft_take_upload(
        draft, &found, &stored, g_str_equal(step->form.details, "version"), &step->left_over);
    step->outcome = effect == UPLOAD_IS_STORED  ? DESCRIBE_READ_STORED
                    : effect == UPLOAD_IS_OTHER ? DESCRIBE_READ_OTHER
                    : *found.links              ? DESCRIBE_READ_WITH_LINKS
                                                : DESCRIBE_READ;
}

void describe_open(describe_step *step)
{
    description_draft *draft = &step->form.draft;
    stored_description stored;
    g_autoptr(GError) error = NULL;
    if (!draft_store_find(store_of(step), draft->dc->arena, step->id, &stored, &error)) {
        fail(step, DESCRIBE_STORE_UNREADABLE, error);
    } else if (!stored.dc) {
        step->outcome = DESCRIBE_NOT_STORED;
    } else {
        draft->dc = stored.dc;
        if (step->may_save)
            draft_attach(draft, &stored);
        step->outcome = step->may_save ? DESCRIBE_OPENED : DESCRIBE_OPENED_COPY;
    }
}

/* The page now shows the stored description, so the draft may replace that version of it. */
static void show_conflict(describe_step *step, const draft_result *result)
{
    description_draft *draft = &step->form.draft;
    *draft = draft_new(draft->dc);
    draft_attach(draft, &result->stored);
    step->in_the_way = result->stored.dc;
    step->subject = draft->stored_title;
    step->outcome = result->outcome == DRAFT_IS_STALE ? DESCRIBE_STALE : DESCRIBE_DUPLICATE;
}

static bool save(describe_step *step, draft_result *result)
{
    description_draft *draft = &step->form.draft;
    g_autoptr(GError) error = NULL;
    if (!draft_store_save(store_of(step), draft, describe_form_saves_as_new(&step->form), result,
                          &error)) {
        fail(step, DESCRIBE_STORE_UNWRITABLE, error);
        return false;
    }
    if (result->outcome == DRAFT_SAVED) {
        step->is_saved = true;
    } else if (result->outcome == DRAFT_LOST_RECORD) {
        *draft = draft_new(draft->dc);
        step->outcome = DESCRIBE_DELETED;
    } else if (result->outcome == DRAFT_HAS_OTHERS_URN) {
        step->subject = dc_first(result->stored.dc, DC_TITLE);
        step->outcome = DESCRIBE_URN_TAKEN;
    } else {
        show_conflict(step, result);
    }
    return result->outcome == DRAFT_SAVED;
}

void describe_save(describe_step *step)
{
    draft_result result;
    if (!save(step, &result))
        return;
    step->subject = result.kept_urn;
    step->outcome = result.kept_urn ? DESCRIBE_URN_KEPT : DESCRIBE_NOTHING;
}

static bool add_urn(describe_step *step, const char *work)
{
    bool is_serial = !g_str_equal(step->form.details, "checksum");
    urn_order order = {is_serial ? URN_SERIAL : URN_FROM_CHECKSUM, step->client, work};
    g_autoptr(GError) error = NULL;
    if (urn_assign(&step->config->urn, step->form.draft.dc, order, &error))
        return true;
    if (error->code == ERROR_TOO_COSTLY)
        step->outcome = DESCRIBE_TOO_MANY_URNS;
    else
        fail(step, DESCRIBE_REGISTER_FAILED, error);
    return false;
}

/* A stored description is saved first. That finds any conflict before a number is used up, and
 * brings in a URN that it has been given meanwhile. Two people who ask at once name the same work,
 * and so get the same number. */
void describe_give_urn(describe_step *step)
{
    description_draft *draft = &step->form.draft;
    draft_result result;
    if (step->may_save && draft->record) {
        if (save(step, &result) && add_urn(step, result.stored.document.key.draft) &&
            save(step, &result))
            step->outcome = DESCRIBE_URN_GIVEN;
    } else if (add_urn(step,
                       draft_digest(draft, 1U << DC_TITLE | 1U << DC_CREATOR | 1U << DC_DATE))) {
        step->outcome = step->may_save ? DESCRIBE_URN_UNSAVED : DESCRIBE_URN_GIVEN;
    }
}
