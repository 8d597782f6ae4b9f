#include "records/match/carrier.h"

#include "records/marc/marc_text.h"
#include "records/match/wording.h"

#include <string.h>

enum { FIXED_FORM = 23, FIXED_VISUAL_FORM = 29 };

/* The first that fits counts: an "electronic optical disc" is a disc. */
static const struct {
    const char *forms; /* codes in the 008 */
    const char *words; /* in 300 $a, 245 $h or 338 $a */
    carrier carrier;
} carriers[] = {
    {"osq", " online ligne", CARRIER_ELECTRONIC},
    {"abc", " microfiche microfilm microform mikrofiche mikrofis mikrofilm", CARRIER_MICROFORM},
    {"", " disc disk videodisc dvd cd schallplatte deska", CARRIER_DISC},
    {"", " cassette audiocassette videocassette kassette kazeta videokazeta", CARRIER_TAPE},
    {"", " electronic electronique elektronische elektronicky", CARRIER_ELECTRONIC},
    {"d", "", CARRIER_LARGE_PRINT},
    {"f", " braille", CARRIER_BRAILLE},
};

/* What follows a plus only accompanies it. */
static const char *main_words(const marc_record *marc, const char *text)
{
    return text ? wording_of(marc->arena, arena_strndup(marc->arena, text, strcspn(text, "+")), "")
                : "";
}

/* 0 if the text names none. */
static carrier carrier_named(const marc_record *marc, const char *tag, char code)
{
    const char *words = main_words(marc, marc_subfield_text(marc_find(marc, tag), code));
    for (size_t i = 0; i < G_N_ELEMENTS(carriers); i++)
        if (wording_shared(carriers[i].words, words, OR_ABBREVIATED) > 0)
            return carriers[i].carrier;
    return g_str_equal(tag, "338") &&
                   wording_shared(words, " volume sheet svazek list band", AS_SPELT)
               ? CARRIER_PRINT
               : 0;
}

/* A record that was copied from that of another carrier often keeps its codes, so words come first.
 */
carrier carrier_of(const marc_record *marc)
{
    carrier named = carrier_named(marc, "300", 'a');
    named = named ? named : carrier_named(marc, "245", 'h');
    carrier termed = carrier_named(marc, "338", 'a');
    /* What is online has no height. */
    bool has_size = marc_subfield_text(marc_find(marc, "300"), 'c');
    named = named || (termed == CARRIER_ELECTRONIC && has_size) ? named : termed;
    bool is_visual = strchr("efgkor", marc->leader[LEADER_TYPE]);
    const char *form = marc_fixed(marc, is_visual ? FIXED_VISUAL_FORM : FIXED_FORM, 1);
    for (size_t i = 0; i < G_N_ELEMENTS(carriers) && form; i++) {
        bool is_a_volume = carriers[i].carrier >= CARRIER_LARGE_PRINT;
        if (strchr(carriers[i].forms, *form) && (!named || (named == CARRIER_PRINT && is_a_volume)))
            return carriers[i].carrier;
    }
    if (named)
        return named;
    /* A 007 may be about a copy that is only linked to, unless nothing physical is described. */
    const char *physical = marc_control(marc, "007");
    if (physical && strchr("ch", *physical) &&
        !(marc_find(marc, "300") && marc_control(marc, "008")))
        return *physical == 'c' ? CARRIER_ELECTRONIC : CARRIER_MICROFORM;
    return strchr("gijm", marc->leader[LEADER_TYPE]) ? 0 : CARRIER_PRINT;
}

static disc_kind disc_kind_named(const char *words)
{
    static const char *const names[] = {
        [DISC_GROOVED] = " lp vinyl rpm schallplatte schallplatten gramofonova gramofonove",
        [DISC_CD] = " cd cds",
        [DISC_DVD] = " dvd dvds",
        [DISC_BLU_RAY] = " blu bluray",
    };
    for (disc_kind kind = DISC_BLU_RAY; kind; kind--)
        if (wording_shared(names[kind], words, AS_SPELT) > 0)
            return kind;
    return 0;
}

disc_kind disc_kind_of(const marc_record *marc)
{
    static const struct {
        const char *pattern; /* of the 007, by a sound disc's speed or a videodisc's format */
        disc_kind kind;
    } coded[] = {
        {"sd?b*", DISC_GROOVED}, {"sd?c*", DISC_GROOVED}, {"sd?d*", DISC_GROOVED},
        {"sd?f*", DISC_CD},      {"vd??v*", DISC_DVD},    {"vd??s*", DISC_BLU_RAY},
    };
    disc_kind named =
        disc_kind_named(main_words(marc, marc_text(marc, marc_find(marc, "300"), "ab")));
    /* A pack may have discs of several kinds. */
    size_t codes = 0;
    for (const marc_field *field = marc->controls; field; field = field->next)
        codes += marc_is(field, "007");
    const char *physical = codes == 1 ? marc_control(marc, "007") : NULL;
    for (size_t i = 0; i < G_N_ELEMENTS(coded) && physical && !named; i++)
        named = g_pattern_match_simple(coded[i].pattern, physical) ? coded[i].kind : 0;
    return named;
}
