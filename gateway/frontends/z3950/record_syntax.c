#include "gateway/frontends/z3950/record_syntax.h"

#include "base/io/log.h"
#include "base/text/text.h"
#include "gateway/frontends/opac_record.h"
#include "gateway/frontends/z3950/sutrs.h"
#include "records/formats/brief.h"
#include "records/formats/formats.h"
#include "records/formats/unimarc.h"
#include "records/marc/iso2709.h"
#include "records/marc/marc8.h"

#include <yaz/diagbib1.h>
#include <yaz/matchstr.h>
#include <yaz/oid_db.h>

/* The most bytes of BER that stand around a record, a holding and a text. */
enum { AROUND_RECORD = 64, AROUND_HOLDING = 32, AROUND_TEXT = 6 };

/* ---- Choosing the form ---- */

static const struct {
    const Odr_oid *oid;
    record_form_kind kind;
} syntaxes[] = {
    {yaz_oid_recsyn_usmarc, FORM_MARC21},
    {yaz_oid_recsyn_unimarc, FORM_UNIMARC},
    {yaz_oid_recsyn_xml, FORM_XML},
    {yaz_oid_recsyn_sutrs, FORM_SUTRS},
    {yaz_oid_recsyn_application_xml, FORM_XML},
    {yaz_oid_recsyn_opac, FORM_OPAC},
};

static const char *dotted(ODR odr, const Odr_oid *oid)
{
    return odr_strdup(odr, oid_oid_to_dotstring(oid, (char[OID_STR_MAX]){0}));
}

static bool take_syntax(record_form *form, const Odr_oid *oid)
{
    for (size_t i = 0; i < G_N_ELEMENTS(syntaxes); i++) {
        if (oid_oidcmp(oid, syntaxes[i].oid) == 0) {
            form->kind = syntaxes[i].kind;
            form->syntax = syntaxes[i].oid;
            return true;
        }
    }
    return false;
}

/* A CompSpec's list of syntaxes goes before the preferred one. */
static bool choose_syntax(record_form *form, const Odr_oid *preferred, const Z_CompSpec *spec)
{
    for (int i = 0; spec && i < spec->num_recordSyntax; i++)
        if (take_syntax(form, spec->recordSyntax[i]))
            return true;
    if (spec && spec->num_recordSyntax > 0 && !*spec->selectAlternativeSyntax)
        return false;
    return take_syntax(form, preferred ? preferred : yaz_oid_recsyn_usmarc);
}

static bool is_this_database(const record_form_request *request, const char *name)
{
    const database_settings *named = config_database(request->config, name);
    return !named || g_str_equal(named->name, request->database->name);
}

static const char *name_in_sets(const record_form_request *request, const Z_ElementSetNames *sets)
{
    if (!sets || sets->which == Z_ElementSetNames_generic)
        return sets ? sets->u.generic : NULL;
    for (int i = 0; i < sets->u.databaseSpecific->num; i++)
        if (is_this_database(request, sets->u.databaseSpecific->elements[i]->dbName))
            return sets->u.databaseSpecific->elements[i]->esn;
    return NULL;
}

static const Z_Specification *specification_in(const record_form_request *request,
                                               const Z_CompSpec *spec)
{
    for (int i = 0; i < spec->num_dbSpecific; i++)
        if (is_this_database(request, spec->dbSpecific[i]->db))
            return spec->dbSpecific[i]->spec;
    return spec->generic;
}

/* Clients that also speak SRU may name, as the schema of a binary record, its XML form. */
static bool take_schema(record_form *form, const config *config, const char *name)
{
    if (!hit_schema_find(&form->schema, config, name))
        return false;
    const record_format *format = form->schema.format;
    bool is_marc = !form->schema.user && format == &format_marcxml;
    return form->kind == FORM_XML || (form->kind == FORM_MARC21 && is_marc) ||
           (form->kind == FORM_OPAC && (is_marc || !format));
}

static int take_element_set(record_form *form, const config *config, const char *name, ODR odr,
                            const char **addinfo)
{
    if (!name || !*name)
        return 0;
    bool is_users = form->kind == FORM_XML && config_schema(config, name);
    form->is_brief = !is_users && text_is_one_of(name, "B");
    /* OP is YAZ's name for OPAC XML. */
    if ((!is_users && text_is_one_of(name, "F B")) ||
        take_schema(form, config, !is_users && text_is_one_of(name, "OP") ? "opac" : name))
        return 0;
    *addinfo = odr_strdup(odr, name);
    return YAZ_BIB1_SPECIFIED_ELEMENT_SET_NAME_NOT_VALID_FOR_SPECIFIED_;
}

static int take_specification(record_form *form, const config *config, const Z_Specification *spec,
                              ODR odr, const char **addinfo)
{
    bool has_uri = spec->which == Z_Schema_uri && spec->schema.uri;
    if (has_uri ? !take_schema(form, config, spec->schema.uri)
                : spec->which == Z_Schema_oid && spec->schema.oid) {
        *addinfo = has_uri ? odr_strdup(odr, spec->schema.uri) : dotted(odr, spec->schema.oid);
        return YAZ_BIB1_COMPSPEC_UNKNOWN_SCHEMA_OR_SCHEMA_UNSUPP_;
    }
    const Z_ElementSpec *elements = spec->elementSpec;
    if (elements && elements->which != Z_ElementSpec_elementSetName)
        return YAZ_BIB1_PRESENT_COMP_SPEC_PARAMETER_UNSUPP;
    return take_element_set(form, config, elements ? elements->u.elementSetName : NULL, odr,
                            addinfo);
}

int record_form_choose(record_form *form, const record_form_request *request, ODR odr,
                       const char **addinfo)
{
    const Z_RecordComposition *composition = request->composition;
    bool is_simple = composition && composition->which == Z_RecordComp_simple;
    const Z_CompSpec *complex = composition && !is_simple ? composition->u.complex : NULL;
    *form =
        (record_form){.database = request->database,
                      .is_marc8 = request->charset ? yaz_matchstr(request->charset, "MARC8") == 0
                                                   : request->database->sends_marc8};
    hit_schema_find(&form->schema, request->config, NULL);
    *addinfo = NULL;
    if (!choose_syntax(form, request->syntax, complex)) {
        *addinfo = dotted(odr, yaz_oid_recsyn_usmarc);
        return YAZ_BIB1_RECORD_SYNTAX_UNSUPP;
    }
    const Z_Specification *spec = complex ? specification_in(request, complex) : NULL;
    const Z_ElementSetNames *sets = is_simple ? composition->u.simple : request->element_sets;
    int code =
        spec ? take_specification(form, request->config, spec, odr, addinfo)
             : take_element_set(form, request->config, name_in_sets(request, sets), odr, addinfo);
    form->is_slow = form->schema.user;
    form->needs_holders = form->kind == FORM_OPAC || !form->schema.format ||
                          (form->kind == FORM_SUTRS && !form->is_brief);
    return code;
}

/* ---- Making a record ---- */

typedef struct {
    record_form *form;
    const hit *hit;
    record *record;
    GString *bytes;
    ODR odr;
    size_t size;
    int diagnostic; /* why there is no record; or 0 */
    const char *addinfo;
} record_maker;

/* The additional information of this diagnostic is a syntax in which the record can be had. */
static Z_External *refuse_syntax(record_maker *self, const Odr_oid *instead)
{
    self->diagnostic = YAZ_BIB1_RECORD_NOT_AVAILABLE_IN_REQUESTED_SYNTAX;
    self->addinfo = dotted(self->odr, instead);
    return NULL;
}

static Z_External *wrap_bytes(record_maker *self, const Odr_oid *syntax)
{
    self->size += self->bytes->len;
    return z_ext_record_oid(self->odr, syntax, self->bytes->str, (int)self->bytes->len);
}

static Z_External *make_marc21(record_maker *self)
{
    marc_record *marc = record_marc_to_change(self->record);
    if (self->form->is_marc8)
        marc8_convert_record(marc);
    if (!iso2709_write(marc, self->bytes, NULL))
        return refuse_syntax(self, yaz_oid_recsyn_xml);
    return wrap_bytes(self, yaz_oid_recsyn_usmarc);
}

static Z_External *make_unimarc(record_maker *self)
{
    if (self->record->syntax != SYNTAX_UNIMARC)
        return refuse_syntax(self, yaz_oid_recsyn_usmarc);
    marc_record *marc = (marc_record *)self->record->other_marc;
    unimarc_declare_unicode(marc);
    if (!iso2709_write(marc, self->bytes, NULL))
        return refuse_syntax(self, yaz_oid_recsyn_xml);
    return wrap_bytes(self, yaz_oid_recsyn_unimarc);
}

static Z_External *make_xml(record_maker *self)
{
    record_form *form = self->form;
    shown_hit shown = {&form->schema, self->hit, self->record, NULL};
    if (!form->schema.user) {
        g_auto(xml_writer) xml = xml_writer_on(self->bytes);
        hit_schema_write(&shown, &xml);
        return wrap_bytes(self, form->syntax);
    }
    g_autoptr(GError) error = NULL;
    g_autofree char *element = hit_schema_transform(&shown, &error);
    if (element) {
        g_string_append(self->bytes, element);
        return wrap_bytes(self, form->syntax);
    }
    if (!form->has_logged_failure)
        log_line("schema \"%s\": %s", form->schema.user->name, error->message);
    form->has_logged_failure = true;
    self->diagnostic = YAZ_BIB1_SYSTEM_ERROR_IN_PRESENTING_RECORDS;
    self->addinfo = "the stylesheet has failed; srugate's log says why";
    return NULL;
}

static const char *in_charset(const record_maker *self, const char *text)
{
    arena *arena = self->record->arena;
    return self->form->is_marc8 ? marc8_from_text(arena, text_repair(arena, text, NULL)) : text;
}

static Z_External *make_sutrs(record_maker *self)
{
    sutrs_write_record(self->record, self->bytes);
    if (!self->form->is_brief)
        sutrs_write_holders(self->hit, self->bytes);
    g_auto(GStrv) lines = g_strsplit(self->bytes->str, "\n", -1);
    g_string_truncate(self->bytes, 0);
    for (char **each = lines; *each && **each; each++)
        g_string_append_printf(self->bytes, "%s\n", in_charset(self, *each));
    return wrap_bytes(self, yaz_oid_recsyn_sutrs);
}

static char *opac_text(record_maker *self, const char *text)
{
    if (!text)
        return NULL;
    text = in_charset(self, text);
    self->size += strlen(text) + AROUND_TEXT;
    return odr_strdup(self->odr, text);
}

static Z_CircRecord **make_circulation(record_maker *self, const holding *copy)
{
    Z_CircRecord **list = odr_malloc(self->odr, sizeof(Z_CircRecord *));
    *list = odr_malloc(self->odr, sizeof **list);
    **list = (Z_CircRecord){.availableNow = odr_booldup(self->odr, copy->status == COPY_AVAILABLE),
                            .availablityDate = opac_text(self, copy->due),
                            .itemId = opac_text(self, copy->barcode),
                            .renewable = odr_booldup(self->odr, false),
                            .onHold = odr_booldup(self->odr, false)};
    return list;
}

static Z_HoldingsRecord *make_holding(record_maker *self, const opac_holding *item)
{
    Z_HoldingsAndCircData *data = odr_malloc(self->odr, sizeof *data);
    *data = (Z_HoldingsAndCircData){.num_circulationData = item->circulation != NULL};
    data->nucCode = opac_text(self, item->nuc_code);
    data->localLocation = opac_text(self, item->local_location);
    data->shelvingLocation = opac_text(self, item->shelving_location);
    data->callNumber = opac_text(self, item->call_number);
    data->publicNote = opac_text(self, item->public_note);
    data->circulationData = item->circulation ? make_circulation(self, item->circulation) : NULL;
    Z_HoldingsRecord *made = odr_malloc(self->odr, sizeof *made);
    *made = (Z_HoldingsRecord){Z_HoldingsRecord_holdingsAndCirc, {.holdingsAndCirc = data}};
    self->size += AROUND_HOLDING;
    return made;
}

static Z_External *make_opac(record_maker *self)
{
    opac_note_possible_holders(record_marc_to_change(self->record), self->hit);
    Z_OPACRecord *opac = odr_malloc(self->odr, sizeof *opac);
    *opac = (Z_OPACRecord){.bibliographicRecord = make_marc21(self)};
    if (!opac->bibliographicRecord)
        return NULL;
    const opac_holding *first = opac_holdings_of(self->record->arena, self->hit);
    size_t count = 0;
    for (const opac_holding *each = first; each; each = each->next)
        count++;
    opac->holdingsData = odr_malloc(self->odr, count * sizeof(Z_HoldingsRecord *));
    for (const opac_holding *each = first; each; each = each->next)
        opac->holdingsData[opac->num_holdingsData++] = make_holding(self, each);
    Z_External *made = odr_malloc(self->odr, sizeof *made);
    *made = (Z_External){.direct_reference = odr_oiddup(self->odr, yaz_oid_recsyn_opac),
                         .which = Z_External_OPAC,
                         .u.opac = opac};
    self->size += AROUND_RECORD;
    return made;
}

static Z_External *make_record(record_maker *self)
{
    static Z_External *(*const makers[])(record_maker *) = {[FORM_MARC21] = make_marc21,
                                                            [FORM_UNIMARC] = make_unimarc,
                                                            [FORM_XML] = make_xml,
                                                            [FORM_SUTRS] = make_sutrs,
                                                            [FORM_OPAC] = make_opac};
    const record_form *form = self->form;
    g_autoptr(record) found = hit_record(self->hit);
    g_autoptr(GString) bytes = g_string_sized_new(4 * g_bytes_get_size(found->original.bytes));
    self->record = found;
    self->bytes = bytes;
    if (form->is_brief)
        record_make_brief(found);
    return makers[form->kind](self);
}

Z_NamePlusRecord *record_form_make(record_form *form, const hit *hit, const char *database_name,
                                   ODR odr, size_t *size)
{
    record_maker maker = {.form = form,
                          .hit = hit,
                          .odr = odr,
                          .diagnostic = YAZ_BIB1_SYSTEM_ERROR_IN_PRESENTING_RECORDS,
                          .addinfo = "the source cannot give it"};
    Z_External *content = hit ? make_record(&maker) : NULL;
    *size = AROUND_RECORD + (database_name ? strlen(database_name) : 0) +
            (content ? maker.size : strlen(maker.addinfo));
    if (!content)
        return zget_surrogateDiagRec(odr, database_name, maker.diagnostic, maker.addinfo);
    Z_NamePlusRecord *made = odr_malloc(odr, sizeof *made);
    *made = (Z_NamePlusRecord){.databaseName = odr_strdup_null(odr, database_name),
                               .which = Z_NamePlusRecord_databaseRecord,
                               .u.databaseRecord = content};
    return made;
}
