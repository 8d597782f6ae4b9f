#include "gateway/frontends/oai/request.h"

#include "base/text/text.h"
#include "base/timestamp.h"

#include <string.h>

#define NAME "[A-Za-z0-9_.!~*'()-]+"
#define TOKEN "resumptionToken"

static const struct {
    const char *name;
    const char *required[3];
    const char *optional[5];
} verbs[] = {
    [OAI_IDENTIFY] = {"Identify", {0}, {0}},
    [OAI_FORMATS] = {"ListMetadataFormats", {0}, {"identifier"}},
    [OAI_SETS] = {"ListSets", {0}, {TOKEN}},
    [OAI_RECORD] = {"GetRecord", {"identifier", "metadataPrefix"}, {0}},
    [OAI_IDENTIFIERS] = {"ListIdentifiers", {"metadataPrefix"}, {"from", "until", "set", TOKEN}},
    [OAI_RECORDS] = {"ListRecords", {"metadataPrefix"}, {"from", "until", "set", TOKEN}},
};

enum { AT_PREFIX, AT_STORE, AT_AFTER, AT_FROM, AT_UNTIL, AT_CURSOR, AT_SIZE, AT_SET, TOKEN_PARTS };

const char *oai_verb_name(oai_verb verb)
{
    return verbs[verb].name;
}

bool oai_refuse(oai_request *request, const char *code, const char *message)
{
    request->error = code;
    request->message = message;
    return false;
}

static bool bad_argument(oai_request *self, const parameters *given, const char *name,
                         const char *fault)
{
    return oai_refuse(self, "badArgument", arena_printf(given->arena, "%s %s", name, fault));
}

static bool has_shape(const char *text, const char *shape)
{
    return !text || g_regex_match_simple(shape, text, G_REGEX_RAW | G_REGEX_DOLLAR_ENDONLY, 0);
}

static bool read_verb(oai_request *self, const parameters *given)
{
    const char *name = parameters_get(given, "verb");
    if (g_strcmp0(given->repeated, "verb") == 0)
        return oai_refuse(self, "badVerb", "verb is given twice");
    for (self->verb = 0; self->verb < G_N_ELEMENTS(verbs); self->verb++)
        if (g_strcmp0(name, verbs[self->verb].name) == 0)
            return true;
    self->verb = OAI_IDENTIFY;
    return oai_refuse(self, "badVerb",
                      name ? "there is no such verb" : "there is no verb; try verb=Identify");
}

static bool check_names(oai_request *self, const parameters *given)
{
    if (given->problem || given->repeated)
        return bad_argument(self, given, given->repeated ? given->repeated : "the request:",
                            given->repeated ? "is given twice" : given->problem->reason);
    for (const parameter *each = given->first; each; each = each->next) {
        if (!g_str_equal(each->name, "verb") &&
            !g_strv_contains(verbs[self->verb].required, each->name) &&
            !g_strv_contains(verbs[self->verb].optional, each->name))
            return bad_argument(self, given, each->name, "is not an argument of this verb");
        if (!*each->value)
            return bad_argument(self, given, each->name, "is empty");
    }
    if (parameters_get(given, TOKEN))
        return given->count == 2 || bad_argument(self, given, TOKEN, "must come with verb alone");
    for (const char *const *name = verbs[self->verb].required; *name; name++)
        if (!parameters_get(given, *name))
            return bad_argument(self, given, *name, "is missing");
    return true;
}

static bool read_dates(oai_request *self, const parameters *given)
{
    const char *from = parameters_get(given, "from");
    const char *until = parameters_get(given, "until");
    published_selection *wanted = &self->selection;
    bool is_day = false;
    if ((from && !timestamp_read(from, &wanted->from, &is_day)) ||
        (until && !timestamp_read(until, &wanted->until, &is_day)))
        return bad_argument(self, given, "a date", "is YYYY-MM-DD or YYYY-MM-DDThh:mm:ssZ");
    wanted->until += until && is_day ? SECONDS_IN_DAY - 1 : 0;
    if (from && until && strlen(from) != strlen(until))
        return bad_argument(self, given, "from and until", "differ in granularity");
    return wanted->from <= wanted->until || !from ||
           bad_argument(self, given, "from", "is later than until");
}

static bool check_values(oai_request *self, const parameters *given)
{
    self->identifier = parameters_get(given, "identifier");
    self->selection.set = parameters_get(given, "set");
    if (self->identifier && !xml_is_uri(self->identifier))
        return bad_argument(self, given, "identifier", "is not a URI");
    if (!has_shape(self->selection.set, "^" NAME "(:" NAME ")*+$") ||
        !has_shape(parameters_get(given, "metadataPrefix"), "^" NAME "$"))
        return bad_argument(self, given, "set or metadataPrefix",
                            "has a character that OAI-PMH does not allow");
    return read_dates(self, given);
}

const char *oai_token(arena *arena, const oai_request *request, gint64 store, gint64 after,
                      size_t cursor)
{
    const published_selection *wanted = &request->selection;
    return arena_printf(arena,
                        "%s,%" G_GINT64_FORMAT ",%" G_GINT64_FORMAT ",%" G_GINT64_FORMAT
                        ",%" G_GINT64_FORMAT ",%zu,%zu,%s",
                        request->format->prefix, store, after, wanted->from, wanted->until, cursor,
                        request->size, wanted->set ? wanted->set : "");
}

static bool read_token(oai_request *self, arena *arena, const char *token)
{
    g_auto(GStrv) parts = g_strsplit(token, ",", TOKEN_PARTS);
    gint64 numbers[TOKEN_PARTS] = {0};
    bool is_sound = self->verb != OAI_SETS && g_strv_length(parts) == TOKEN_PARTS;
    for (int i = AT_STORE; is_sound && i < AT_SET; i++)
        is_sound = g_ascii_string_to_signed(parts[i], 10, i >= AT_CURSOR ? 0 : G_MININT64 + 1,
                                            G_MAXINT64, &numbers[i], NULL);
    self->format = is_sound ? oai_format_find(parts[AT_PREFIX]) : NULL;
    if (!self->format)
        return oai_refuse(self, "badResumptionToken", "it is not a token of this repository");
    self->is_resumed = true;
    self->store_identity = numbers[AT_STORE];
    self->cursor = numbers[AT_CURSOR];
    self->size = numbers[AT_SIZE];
    self->selection =
        (published_selection){.after = numbers[AT_AFTER],
                              .from = numbers[AT_FROM],
                              .until = numbers[AT_UNTIL],
                              .set = *parts[AT_SET] ? arena_strdup(arena, parts[AT_SET]) : NULL};
    return true;
}

oai_request oai_request_read(const parameters *given)
{
    /* Later than any date that can be written. */
    const gint64 never = (gint64)1 << 40;
    oai_request self = {.selection.until = never};
    if (!read_verb(&self, given) || !check_names(&self, given) || !check_values(&self, given))
        return self;
    self.given = given->first;
    const char *prefix = parameters_get(given, "metadataPrefix");
    self.format = prefix ? oai_format_find(prefix) : NULL;
    if (parameters_get(given, TOKEN))
        read_token(&self, given->arena, parameters_get(given, TOKEN));
    else if (prefix && !self.format)
        oai_refuse(&self, "cannotDisseminateFormat",
                   "ListMetadataFormats lists those that there are");
    return self;
}
