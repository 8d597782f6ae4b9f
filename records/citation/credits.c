#include "records/citation/credits.h"

#include "base/for_each.h"
#include "base/text/text.h"
#include "records/citation/own_script.h"
#include "records/dc/crosswalk.h"
#include "records/marc/marc_text.h"

#include <string.h>

enum {
    AUTHOR = 1U << CREDIT_AUTHOR,
    EDITOR = 1U << CREDIT_EDITOR,
    TRANSLATOR = 1U << CREDIT_TRANSLATOR,
    LESSER = 1U << CREDIT_ROLES,
    NOT_CITED = 2U << CREDIT_ROLES,
};

/* A role is stated by a code of MARC 21 or UNIMARC, or in words, of which the beginning is given
 * here. The first row that has it counts. A role that no row has is an author's, such as
 * "composer", "performer", "issuing body" or "Verfasser". */
static const struct {
    unsigned role;
    const char *codes;
    const char *words;
} stated_roles[] = {
    {NOT_CITED,
     "dst fds pbl prt pop mfr bsl bnd str tyg own fmo dnr dpt rps col asn sgn ins dte hnr ths dgs "
     "dgg dgc opn cph 020 110 160 280 295 310 320 390 555 610 650 727",
     "(film |radio |television )?distribut|publish|pub\\b|print(er|ing)|manufactur|booksell|bind|"
     "stereotyp|typograph|(former |current )?owner|donor|deposit|repositor|associated name|sign|"
     "inscrib|dedicatee|hono?u?ree|(thesis |degree )?(advis|supervis)|degree |opponent|copyright|"
     "éditeur commercial|imprimeur|diffuseur|directeur de thèse|verlag|verleger|drucker|vertrieb|"
     "betreuer|nakladatel|tiskař|vedoucí práce|školitel|oponent|出版|[发發]行|印刷|指[导導]"},
    {LESSER,
     "ill ctb oth spn fnd pat his orm act cng flm edm pro fmp prn adi cst std prs aui aft wpr win "
     "wst wac wat wam cwt ann cov bkd egr rcp crp ivr 005 080 075 205 212 350 440 570 630 723",
     "ill?u|ill?\\b|contribut|other|sponsor|fund|patron|host inst|organi[sz]er|act(or|ress)|"
     "cinematograph|director of photo|art director|film editor|editor of moving|(\\w+ )?produc|"
     "\\w+ design|presenter|(writer|author) of|annotat|engrav|recipient|addressee|correspondent|"
     "interviewer|préfac|mitwirk|[绘繪]|插[图圖]"},
    {EDITOR, "edt edc com 220 340 651",
     "edit|édit|éd\\b|eds?\\b|compil|comp\\b|hrsg|hg\\b|herausg|redak|sestav|主?[编編](?![著剧劇]"
     ")"},
    {TRANSLATOR, "trl 730", "tra(ns)?\\b|tr\\b|transl|trad|übers|překl|[编編翻]?[译譯]"},
};

static void *compile_words(void *unused)
{
    static GRegex *compiled[G_N_ELEMENTS(stated_roles)];
    for (size_t i = 0; i < G_N_ELEMENTS(stated_roles); i++)
        compiled[i] =
            g_regex_new(stated_roles[i].words, G_REGEX_CASELESS | G_REGEX_ANCHORED, 0, NULL);
    (void)unused;
    return compiled;
}

static unsigned role_of_term(const char *term)
{
    static GOnce once = G_ONCE_INIT;
    if (text_is_one_of(term, "author aut")) /* Most roles are this one. */
        return AUTHOR;
    GRegex *const *words = g_once(&once, compile_words, NULL);
    for (size_t i = 0; i < G_N_ELEMENTS(stated_roles); i++)
        if (text_is_one_of(term, stated_roles[i].codes) || g_regex_match(words[i], term, 0, NULL))
            return stated_roles[i].role;
    return AUTHOR;
}

/* One subfield may have several, as in "joint ed. and tr.". A code may be the end of an address. */
static unsigned roles_in_text(const char *text)
{
    if (text_is_web_address(text))
        text = strrchr(text, '/') + 1;
    g_autoptr(GString) list = g_string_new(text);
    g_string_replace(list, " and ", ",", 0);
    g_auto(GStrv) terms = g_strsplit_set(list->str, ",;&.[]", -1);
    unsigned roles = 0;
    for (char **each = terms; *each; each++) {
        const char *term = g_strstrip(*each);
        term = text_after(term, "joint ") ? text_after(term, "joint ") : term;
        roles |= *term && !text_is_one_of(term, "etc") ? role_of_term(term) : 0;
    }
    return roles;
}

/* Codes are surer than words, which may be in any language. It gives 0 if no role is stated. */
static unsigned stated_roles_of(const marc_field *field)
{
    bool is_meeting = field->role[2] == '1';
    char code = marc_subfield_text(field, '4') ? '4' : is_meeting ? 'j' : 'e';
    unsigned roles = 0;
    for (const marc_subfield *part = field->subfields; part; part = part->next)
        roles |= part->code == code ? roles_in_text(part->text) : 0;
    return roles;
}

typedef struct {
    const marc_record *marc;
    bool names_persons;
    credit_list list;
    GHashTable *places; /* For each name, it has its index in the list plus 1. */
} credit_reader;

static unsigned roles_of(const credit_reader *self, const marc_field *field,
                         const marc_field *in_script)
{
    unsigned roles = stated_roles_of(field);
    roles = roles ? roles : stated_roles_of(in_script);
    bool is_main = marc_is(field, "1XX");
    if (is_main && roles & LESSER && !(roles & (EDITOR | TRANSLATOR)))
        return AUTHOR;
    /* With a title, it is the author of another work, which may be a part of this one. */
    if (!is_main && marc_subfield_text(field, 't'))
        return roles == NOT_CITED ? NOT_CITED : LESSER;
    /* In a record that names persons, a 710 without a role is the publisher or a sponsor. */
    return roles ? roles : marc_is(field, "710") && self->names_persons ? LESSER : AUTHOR;
}

static void add_name(credit_reader *self, const marc_field *field, const marc_field *in_script)
{
    const marc_record *marc = self->marc;
    bool is_body = field->role[1] == '1';
    bool is_forename = field->role[1] == '0' && field->indicators[0] == '0';
    const char *codes = !is_body                         ? "ab"
                        : field->role[2] == '1'          ? "acdenq"
                        : marc_subfield_text(field, 't') ? "ab"
                                                         : "abcdn";
    const char *romanised = marc_text(marc, field, codes);
    const char *name = marc_text(marc, in_script, codes);
    name = name ? name : romanised;
    if (!name)
        return;
    credit_list *list = &self->list;
    if (!g_hash_table_contains(self->places, name)) {
        list->items = arena_grow(marc->arena, list->items, list->count, sizeof(credit));
        list->items[list->count++] = (credit){name, romanised ? romanised : name,
                                              is_body || (is_forename && !strchr(name, ',')), 0};
        g_hash_table_insert(self->places, (char *)name, GSIZE_TO_POINTER(list->count));
    }
    list->items[GPOINTER_TO_SIZE(g_hash_table_lookup(self->places, name)) - 1].roles |=
        roles_of(self, field, in_script);
}

/* `in_script` is the first field of the copy that marc_in_own_script() has made. */
static void add_names(credit_reader *self, const marc_field *in_script, const char *tags)
{
    size_t before = self->list.count;
    for (const marc_field *field = self->marc->fields; field; field = field->next) {
        if (g_str_equal(field->tag, "880"))
            continue;
        if (text_is_one_of(field->tag, tags))
            add_name(self, field, in_script);
        in_script = in_script->next;
    }
    /* An 880 without a link mostly repeats a name that is there. */
    bool has_romanised = self->list.count > before;
    for (; in_script && !has_romanised; in_script = in_script->next)
        if (text_is_one_of(in_script->role, tags))
            add_name(self, in_script, in_script);
}

static void promote_lesser_roles(credit_list list)
{
    FOR_EACH_IN (const credit, each, list.items, list.count)
        if (each->roles & (AUTHOR | EDITOR))
            return;
    FOR_EACH_IN (credit, each, list.items, list.count)
        each->roles |= each->roles & LESSER ? AUTHOR : 0;
}

credit_list credits_of(const marc_record *marc)
{
    g_autoptr(GHashTable) places = g_hash_table_new(g_str_hash, g_str_equal);
    credit_reader self = {marc, marc_find(marc, "100") || marc_find(marc, "700"), .places = places};
    const marc_field *in_script = marc_in_own_script(marc)->fields;
    add_names(&self, in_script, "100 110 111");
    add_names(&self, in_script, "700 710 711 720");
    promote_lesser_roles(self.list);
    credit_list cited = {self.list.items, 0};
    FOR_EACH_IN (const credit, each, self.list.items, self.list.count)
        if (each->roles & (AUTHOR | EDITOR | TRANSLATOR))
            cited.items[cited.count++] = *each;
    return cited;
}

const marc_field *credits_first_person(const marc_record *marc)
{
    const credit_reader self = {.marc = marc, .names_persons = true};
    bool has_main_entry = marc_find(marc, "110") || marc_find(marc, "111");
    const unsigned wanted[] = {AUTHOR, EDITOR, has_main_entry ? 0 : TRANSLATOR | LESSER};
    const marc_field *main = marc_find(marc, "100");
    if (marc_subfield_text(main, 'a') && stated_roles_of(main) != NOT_CITED)
        return main;
    for (size_t i = 0; i < G_N_ELEMENTS(wanted); i++)
        for (const marc_field *field = marc->fields; field; field = field->next)
            if (marc_is(field, "700") && roles_of(&self, field, field) & wanted[i])
                return field;
    return NULL;
}

static bool is_name(const marc_field *field)
{
    return text_is_one_of(field->role, "100 110 111 700 710 711 720");
}

/* Gives the first subfields of the names that are not cited. An 880 need not repeat the role. */
static GHashTable *find_uncited(const marc_record *marc)
{
    GHashTable *uncited = g_hash_table_new(NULL, NULL);
    const marc_field *in_script = marc_in_own_script(marc)->fields;
    for (const marc_field *field = marc->fields; field; field = field->next) {
        bool is_uncited = is_name(field) && stated_roles_of(field) == NOT_CITED;
        if (is_uncited)
            g_hash_table_add(uncited, field->subfields);
        if (g_str_equal(field->tag, "880"))
            continue;
        if (is_uncited)
            g_hash_table_add(uncited, in_script->subfields);
        in_script = in_script->next;
    }
    return uncited;
}

static const dc_value *cited_creators(const marc_record *marc)
{
    g_autoptr(GHashTable) uncited = find_uncited(marc);
    marc_record names = *marc;
    marc_field **end = &names.fields;
    for (const marc_field *field = marc->fields; field; field = field->next) {
        if (is_name(field) && !g_hash_table_contains(uncited, field->subfields)) {
            *end = arena_memdup(marc->arena, field, sizeof *field);
            end = &(*end)->next;
        }
    }
    *end = NULL;
    return crosswalk_to_dc(&names)->values[DC_CREATOR];
}

static void add_once(dc_record *dc, dc_element element, const dc_value *values, GHashTable *seen)
{
    for (; values; values = values->next)
        if (g_hash_table_add(seen, (char *)values->text))
            dc_add(dc, element, values->text, NULL);
}

const dc_record *credits_in_dc(record *record)
{
    const dc_record *dc = record_dc(record);
    if (record->is_dc || !dc->values[DC_CREATOR])
        return dc;
    dc_record *shown = arena_memdup(record->arena, dc, sizeof *dc);
    shown->values[DC_CREATOR] = shown->last[DC_CREATOR] = NULL;
    shown->values[DC_CONTRIBUTOR] = shown->last[DC_CONTRIBUTOR] = NULL;
    g_autoptr(GHashTable) seen = g_hash_table_new(g_str_hash, g_str_equal);
    add_once(shown, DC_CREATOR, cited_creators(record_marc(record)), seen);
    add_once(shown, DC_CONTRIBUTOR, dc->values[DC_CONTRIBUTOR], seen);
    add_once(shown, DC_CONTRIBUTOR, dc->values[DC_CREATOR], seen);
    return shown;
}
