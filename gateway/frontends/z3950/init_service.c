/* Init: who the client is, and the version, services, sizes and character set of its session. */
#include "base/text/text.h"
#include "gateway/frontends/z3950/services.h"

#include <yaz/charneg.h>
#include <yaz/diagbib1.h>
#include <yaz/otherinfo.h>
#include <yaz/proto.h>

/* A reply is made whole before it is sent. A client that wants more asks again. */
enum { LARGEST_MESSAGE = 4 * 1024 * 1024 };

/* A record may grow by this factor when it is written as XML. */
enum { RECORD_GROWTH = 4 };

static const int offered_options[] = {Z_Options_search,       Z_Options_present,
                                      Z_Options_delSet,       Z_Options_scan,
                                      Z_Options_sort,         Z_Options_namedResultSets,
                                      Z_Options_resultCount,  Z_Options_negotiationModel,
                                      Z_Options_queryType104, Z_Options_stringSchema};

/* ---- The character set ---- */

static const Z_OriginProposal *find_proposal(const Z_OtherInformation *list)
{
    for (int i = 0; list && i < list->num_elements; i++) {
        const Z_OtherInformationUnit *unit = list->list[i];
        if (unit->which != Z_OtherInfo_externallyDefinedInfo)
            continue;
        const Z_External *item = unit->information.externallyDefinedInfo;
        if (item->which == Z_External_charSetandLanguageNegotiation &&
            item->u.charNeg3->which == Z_CharSetandLanguageNegotiation_proposal)
            return item->u.charNeg3->u.proposal;
    }
    return NULL;
}

/* A set other than Unicode is proposed as a private one, by its name. */
static const char *read_charset(const Z_OriginProposal_0 *proposed)
{
    static const Odr_oid utf8[] = {1, 0, 10646, 1, 0, 8, -1};
    if (proposed->which == Z_OriginProposal_0_iso10646)
        return oid_oidcmp(proposed->u.iso10646->encodingLevel, utf8) == 0 ? "UTF-8" : NULL;
    if (proposed->which != Z_OriginProposal_0_private ||
        proposed->u.zprivate->which != Z_PrivateCharacterSet_externallySpecified)
        return NULL;
    const Z_External *name = proposed->u.zprivate->u.externallySpecified;
    g_autofree char *label = name->which == Z_External_octet
                                 ? g_strndup(name->u.octet_aligned->buf, name->u.octet_aligned->len)
                                 : NULL;
    return label ? term_charset_find(label) : NULL;
}

/* UTF-8 is chosen if it is proposed at all, since it loses no character. */
static const char *choose_charset(const Z_OriginProposal *proposal)
{
    const char *chosen = NULL;
    for (int i = 0; proposal && i < proposal->num_proposedCharSets; i++) {
        const char *name = read_charset(proposal->proposedCharSets[i]);
        if (name && (!chosen || g_str_equal(name, "UTF-8")))
            chosen = name;
    }
    return chosen;
}

static void negotiate(z_operation *operation, const Z_OriginProposal *proposal,
                      Z_InitResponse *reply)
{
    ODR odr = operation->writer.odr;
    const char *charset = choose_charset(proposal);
    bool is_for_records =
        charset && text_is_one_of(charset, "UTF-8 MARC-8") &&
        (!proposal->recordsInSelectedCharSets || *proposal->recordsInSelectedCharSets);
    operation->client->charset = charset;
    operation->client->wants_records_in_charset = is_for_records;

    Z_External *answer =
        yaz_set_response_charneg(odr, charset ? charset : "UTF-8", NULL, is_for_records);
    if (!charset) {
        answer->u.charNeg3->u.response->which = Z_TargetResponse_none;
        answer->u.charNeg3->u.response->u.none = odr_nullval();
    }
    Z_OtherInformationUnit *unit = yaz_oi_update(&reply->otherInfo, odr, NULL, 0, false);
    unit->which = Z_OtherInfo_externallyDefinedInfo;
    unit->information.externallyDefinedInfo = answer;
}

/* ---- The client ---- */

/* The open form is NAME/PASSWORD. If the config has no users, credentials are ignored. */
credentials z_init_read_credentials(z_operation *operation)
{
    const Z_InitRequest *asked = operation->request->u.initRequest;
    const Z_IdAuthentication *id = asked->idAuthentication;
    if (!id || !config_has_users(operation->settings.config))
        return (credentials){0};
    arena *memory = operation->arena;
    const char *user = NULL;
    const char *password = NULL;
    if (id->which == Z_IdAuthentication_idPass) {
        user = id->u.idPass->userId;
        password = id->u.idPass->password;
    } else if (id->which == Z_IdAuthentication_open) {
        size_t length = strcspn(id->u.open, "/");
        user = arena_strndup(memory, id->u.open, length);
        password = id->u.open + length + (id->u.open[length] == '/');
    }
    if ((!user || !*user) && (!password || !*password))
        return (credentials){0};
    term_charset charset = {.negotiated = choose_charset(find_proposal(asked->otherInfo)),
                            .configured = operation->charset.configured};
    return (credentials){.user = term_charset_decode_name(&charset, memory, user ? user : ""),
                         .password =
                             term_charset_decode_name(&charset, memory, password ? password : "")};
}

/* Version 1 is the same as version 2. This gives 0 if the client knows none of the three. */
static int agree_on_version(const Z_InitRequest *asked, Z_InitResponse *reply)
{
    int version = 0;
    ODR_MASK_ZERO(reply->protocolVersion);
    for (int bit = Z_ProtocolVersion_1; bit <= Z_ProtocolVersion_3; bit++)
        if (ODR_MASK_GET(asked->protocolVersion, bit))
            version = bit == Z_ProtocolVersion_3 ? 3 : 2;
    for (int bit = Z_ProtocolVersion_1; bit < (version ? version : 3); bit++)
        ODR_MASK_SET(reply->protocolVersion, bit);
    return version;
}

/* A size of 0 means that the client has no preference. */
static size_t agree_on_size(Odr_int asked, size_t most)
{
    return asked > 0 ? (size_t)MIN(asked, (Odr_int)most) : most;
}

static void agree_on_services(z_operation *operation, const Z_InitRequest *asked,
                              Z_InitResponse *reply)
{
    z_client *client = operation->client;
    ODR_MASK_ZERO(reply->options);
    for (size_t i = 0; i < G_N_ELEMENTS(offered_options); i++)
        if (ODR_MASK_GET(asked->options, offered_options[i]))
            ODR_MASK_SET(reply->options, offered_options[i]);
    client->wants_sort_count = ODR_MASK_GET(reply->options, Z_Options_resultCount);

    size_t largest_record = RECORD_GROWTH * operation->settings.config->limits.record_size;
    client->record_size =
        agree_on_size(*asked->maximumRecordSize, MAX(largest_record, LARGEST_MESSAGE));
    client->message_size =
        agree_on_size(*asked->preferredMessageSize, MIN(client->record_size, LARGEST_MESSAGE));
    *reply->maximumRecordSize = (Odr_int)client->record_size;
    *reply->preferredMessageSize = (Odr_int)client->message_size;
}

static void sign_in(z_operation *operation)
{
    const user_settings *user =
        g_hash_table_lookup(operation->settings.config->access.users, operation->caller.user);
    operation->client->user = g_strdup(user->name);
    operation->client->password_hash = g_strdup(user->hash);
}

void z_init_serve(z_operation *operation)
{
    const Z_InitRequest *asked = operation->request->u.initRequest;
    Z_InitResponse *reply = z_operation_begin_reply(operation, Z_APDU_initResponse)->u.initResponse;
    reply->referenceId = asked->referenceId;
    reply->implementationId = NULL;
    reply->implementationName = PACKAGE_NAME;
    reply->implementationVersion = PACKAGE_VERSION;
    agree_on_services(operation, asked, reply);
    int version = agree_on_version(asked, reply);
    if (version == 0)
        diag_set_bib1(&operation->problem, YAZ_BIB1_UNSPECIFIED_ERROR, NULL,
                      "srugate speaks versions 2 and 3 of Z39.50");

    const diag *problem = operation->problem;
    const Z_OriginProposal *proposal = find_proposal(asked->otherInfo);
    *reply->result = !problem;
    if (problem) {
        reply->userInformationField =
            zget_init_diagnostics(operation->writer.odr, z_bib1_number(problem), problem->reason);
        operation->answer.is_last = true;
        z_operation_note_failure(operation, problem);
    } else {
        operation->client->version = version;
        if (operation->caller.user)
            sign_in(operation);
        if (proposal)
            negotiate(operation, proposal, reply);
    }
    z_operation_answer(operation);
}
