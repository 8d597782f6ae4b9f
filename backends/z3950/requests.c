#include "backends/z3950/requests.h"

#include "backends/z3950/search_request.h"
#include "base/for_each.h"

#include <yaz/charneg.h>
#include <yaz/oid_db.h>
#include <yaz/otherinfo.h>
#include <yaz/pquery.h>
#include <yaz/proto.h>
#include <yaz/sortspec.h>

/* Some targets say that they support named result sets, but accept only this name. */
#define SET_NAME "default"

static GBytes *encode(ODR odr, Z_APDU *apdu)
{
    GBytes *bytes = NULL;
    if (apdu && z_APDU(odr, &apdu, 0, NULL)) {
        int length;
        const char *buffer = odr_getbuf(odr, &length, NULL);
        bytes = g_bytes_new(buffer, length);
    }
    odr_destroy(odr);
    return bytes;
}

static Z_IdAuthentication *authentication(ODR odr, const z_address *address)
{
    if (!address->user && !address->password && !address->group)
        return NULL;
    Z_IdAuthentication *id = odr_malloc(odr, sizeof *id);
    if (!address->password && !address->group) {
        id->which = Z_IdAuthentication_open;
        id->u.open = (char *)address->user;
    } else {
        id->which = Z_IdAuthentication_idPass;
        id->u.idPass = odr_malloc(odr, sizeof *id->u.idPass);
        *id->u.idPass =
            (Z_IdPass){(char *)address->group, (char *)address->user, (char *)address->password};
    }
    return id;
}

static void propose_utf8(ODR odr, Z_InitRequest *init)
{
    ODR_MASK_SET(init->options, Z_Options_negotiationModel);
    Z_OtherInformationUnit *unit = yaz_oi_update(&init->otherInfo, odr, NULL, 0, false);
    unit->which = Z_OtherInfo_externallyDefinedInfo;
    unit->information.externallyDefinedInfo =
        yaz_set_proposal_charneg(odr, (const char *[]){"UTF-8"}, 1, NULL, 0, false);
}

GBytes *z_init_request(const z_address *address, size_t max_message)
{
    ODR odr = odr_createmem(ODR_ENCODE);
    Z_APDU *apdu = zget_APDU(odr, Z_APDU_initRequest);
    Z_InitRequest *init = apdu->u.initRequest;
    ODR_MASK_SET(init->protocolVersion, Z_ProtocolVersion_1);
    ODR_MASK_SET(init->protocolVersion, Z_ProtocolVersion_2);
    ODR_MASK_SET(init->protocolVersion, Z_ProtocolVersion_3);
    ODR_MASK_SET(init->options, Z_Options_search);
    ODR_MASK_SET(init->options, Z_Options_present);
    ODR_MASK_SET(init->options, Z_Options_scan);
    ODR_MASK_SET(init->options, Z_Options_sort);
    size_t size = address->settings->message_size;
    *init->preferredMessageSize = *init->maximumRecordSize = (Odr_int)(size ? size : max_message);
    if (address->settings->negotiates)
        propose_utf8(odr, init);
    init->implementationName = PACKAGE_NAME;
    init->implementationVersion = PACKAGE_VERSION;
    init->idAuthentication = authentication(odr, address);
    return encode(odr, apdu);
}

static const char *element_set(const source_settings *settings)
{
    const char *usual = settings->syntax.request == ASK_FOR_XML ? "marcxml" : "F";
    return settings->schema ? settings->schema : usual;
}

static const Odr_oid *record_syntax(const source_syntax *syntax)
{
    return syntax->request == ASK_FOR_OPAC  ? yaz_oid_recsyn_opac
           : syntax->request == ASK_FOR_XML ? yaz_oid_recsyn_xml
           : syntax->marc == SYNTAX_UNIMARC ? yaz_oid_recsyn_unimarc
           : syntax->marc == SYNTAX_CCF     ? yaz_oid_recsyn_ccf
                                            : yaz_oid_recsyn_usmarc;
}

GBytes *z_search_request(const z_address *address, const char *pqf, size_t piggybacked,
                         const source_settings *settings)
{
    return z_encode_search(&(z_search_spec){address->databases, address->database_count, SET_NAME,
                                            pqf, piggybacked, element_set(settings),
                                            record_syntax(&settings->syntax)});
}

GBytes *z_present_request(size_t start, size_t count, const source_settings *settings)
{
    ODR odr = odr_createmem(ODR_ENCODE);
    Z_ElementSetNames names = {Z_ElementSetNames_generic,
                               {.generic = (char *)element_set(settings)}};
    Z_RecordComposition composition = {Z_RecordComp_simple, {.simple = &names}};
    Z_APDU *apdu = zget_APDU(odr, Z_APDU_presentRequest);
    Z_PresentRequest *present = apdu->u.presentRequest;
    present->resultSetId = SET_NAME;
    *present->resultSetStartPoint = (Odr_int)start;
    *present->numberOfRecordsRequested = (Odr_int)count;
    present->recordComposition = &composition;
    present->preferredRecordSyntax = odr_oiddup(odr, record_syntax(&settings->syntax));
    return encode(odr, apdu);
}

GBytes *z_sort_request(const sort_order *order)
{
    static const int uses[] = {[FILE_BY_TITLE] = 4, [FILE_BY_CREATOR] = 1003, [FILE_BY_DATE] = 31};
    g_autoptr(GString) keys = g_string_new(NULL);
    FOR_EACH_IN (const sort_key, key, order->keys, order->count)
        g_string_append_printf(keys, "1=%d %c%c ", uses[key->field], key->descending ? '>' : '<',
                               key->respects_case ? 's' : 'i');

    ODR odr = odr_createmem(ODR_ENCODE);
    Z_APDU *apdu = zget_APDU(odr, Z_APDU_sortRequest);
    Z_SortRequest *sort = apdu->u.sortRequest;
    sort->inputResultSetNames = &(char *){SET_NAME};
    sort->num_inputResultSetNames = 1;
    sort->sortedResultSetName = SET_NAME;
    sort->sortSequence = yaz_sort_spec(odr, keys->str);
    return encode(odr, apdu);
}

GBytes *z_scan_request(const z_address *address, const char *pqf, size_t before, size_t after)
{
    ODR odr = odr_createmem(ODR_ENCODE);
    Z_APDU *apdu = zget_APDU(odr, Z_APDU_scanRequest);
    Z_ScanRequest *scan = apdu->u.scanRequest;
    YAZ_PQF_Parser parser = yaz_pqf_create();
    scan->termListAndStartPoint = yaz_pqf_scan(parser, odr, &scan->attributeSet, pqf);
    yaz_pqf_destroy(parser);
    scan->databaseNames = address->databases;
    scan->num_databaseNames = (int)address->database_count;
    scan->stepSize = odr_intdup(odr, 0);
    scan->numberOfTermsRequested = odr_intdup(odr, (Odr_int)before + (Odr_int)after);
    scan->preferredPositionInResponse = odr_intdup(odr, (Odr_int)before + 1);
    return encode(odr, scan->termListAndStartPoint ? apdu : NULL);
}
