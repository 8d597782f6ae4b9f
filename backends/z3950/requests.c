#include "backends/z3950/requests.h"

#include <yaz/oid_db.h>
#include <yaz/pquery.h>
#include <yaz/proto.h>

/* Some targets offer named result sets and have only this one. */
#define SET_NAME "default"
#define FULL_RECORDS "F"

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
    *init->preferredMessageSize = *init->maximumRecordSize = (Odr_int)max_message;
    init->implementationName = PACKAGE_NAME;
    init->implementationVersion = PACKAGE_VERSION;
    init->idAuthentication = authentication(odr, address);
    return encode(odr, apdu);
}

static Z_ElementSetNames *full_records(ODR odr)
{
    Z_ElementSetNames *names = odr_malloc(odr, sizeof *names);
    *names = (Z_ElementSetNames){Z_ElementSetNames_generic, {.generic = FULL_RECORDS}};
    return names;
}

GBytes *z_search_request(const z_address *address, const char *pqf, size_t piggybacked)
{
    ODR odr = odr_createmem(ODR_ENCODE);
    Z_Query query = {Z_Query_type_1, {.type_1 = p_query_rpn(odr, pqf)}};
    Z_APDU *apdu = zget_APDU(odr, Z_APDU_searchRequest);
    Z_SearchRequest *search = apdu->u.searchRequest;
    search->query = &query;
    search->resultSetName = SET_NAME;
    search->databaseNames = address->databases;
    search->num_databaseNames = (int)address->database_count;
    if (piggybacked > 0) {
        *search->smallSetUpperBound = *search->mediumSetPresentNumber = (Odr_int)piggybacked;
        *search->largeSetLowerBound = G_MAXINT32;
        search->smallSetElementSetNames = search->mediumSetElementSetNames = full_records(odr);
        search->preferredRecordSyntax = odr_oiddup(odr, yaz_oid_recsyn_usmarc);
    }
    return encode(odr, query.u.type_1 ? apdu : NULL);
}

GBytes *z_present_request(size_t start, size_t count)
{
    ODR odr = odr_createmem(ODR_ENCODE);
    Z_RecordComposition composition = {Z_RecordComp_simple, {.simple = full_records(odr)}};
    Z_APDU *apdu = zget_APDU(odr, Z_APDU_presentRequest);
    Z_PresentRequest *present = apdu->u.presentRequest;
    present->resultSetId = SET_NAME;
    *present->resultSetStartPoint = (Odr_int)start;
    *present->numberOfRecordsRequested = (Odr_int)count;
    present->recordComposition = &composition;
    present->preferredRecordSyntax = odr_oiddup(odr, yaz_oid_recsyn_usmarc);
    return encode(odr, apdu);
}
