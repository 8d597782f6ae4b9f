#include "records/match/carrier.h"

#include "records/marc_text.h"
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

/* 0 if the text names none. */
static carrier carrier_named(const marc_record *marc, const char *tag, char code)
{
    const char *text = marc_subfield_text(marc_find(marc, tag), code);
    /* What follows a plus only accompanies it. */
    const char *words = wording_of(
        marc->arena, text ? arena_strndup(marc->arena, text, strcspn(text, "+")) : NULL, "");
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
