#include "records/match/carrier.h"

#include "records/marc/marc_text.h"
#include "records/match/word_list.h"

#include <string.h>

enum { FIXED_FORM = 23, FIXED_VISUAL_FORM = 29 };

/* The first row that fits counts, so an "electronic optical disc" is a disc. */
static const struct {
    const char *forms; /* Codes for the form of item in the 008. */
    const char *words; /* Words in 300 $a, 245 $h or 338 $a. */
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

/* Leaves out accompanying material: "320 p. + 1 CD" is a book. */
static const char *main_words(const marc_record *marc, const char *text)
{
    return text
               ? word_list_of(marc->arena, arena_strndup(marc->arena, text, strcspn(text, "+")), "")
               : "";
}

/* Returns 0 if the subfield names no carrier. */
static carrier carrier_named(const marc_record *marc, const char *tag, char code)
{
    const char *words = main_words(marc, marc_subfield_text(marc_find(marc, tag), code));
    for (size_t i = 0; i < G_N_ELEMENTS(carriers); i++)
        if (word_list_count_shared(carriers[i].words, words, OR_ABBREVIATED) > 0)
            return carriers[i].carrier;
    return g_str_equal(tag, "338") &&
                   word_list_count_shared(words, " volume sheet svazek list band", AS_SPELT)
               ? CARRIER_PRINT
               : 0;
}

/* Words count for more than codes, because a record that was copied from that of another carrier
 * often keeps its codes. "1 microfiche" is a microform, whatever the 008 says. */
carrier carrier_of(const marc_record *marc)
{
    carrier named = carrier_named(marc, "300", 'a');
    named = named ? named : carrier_named(marc, "245", 'h');
    carrier from_338 = carrier_named(marc, "338", 'a');
    /* An online item has no size, so "24 cm" in 300 $c overrules "online resource" in a 338. */
    bool has_size = marc_subfield_text(marc_find(marc, "300"), 'c');
    named = named || (from_338 == CARRIER_ELECTRONIC && has_size) ? named : from_338;
    bool is_visual = strchr("efgkor", marc->leader[LEADER_TYPE]);
    const char *form = marc_fixed(marc, is_visual ? FIXED_VISUAL_FORM : FIXED_FORM, 1);
    for (size_t i = 0; i < G_N_ELEMENTS(carriers) && form; i++) {
        bool is_a_volume = carriers[i].carrier >= CARRIER_LARGE_PRINT;
        if (strchr(carriers[i].forms, *form) && (!named || (named == CARRIER_PRINT && is_a_volume)))
            return carriers[i].carrier;
    }
    if (named)
        return named;
    /* A printed book's record may have a 007 for an online copy that it links to. So the 007 counts
     * only if the 300 or the 008 is missing. */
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
        if (word_list_count_shared(names[kind], words, AS_SPELT) > 0)
            return kind;
    return 0;
}

disc_kind disc_kind_of(const marc_record *marc)
{
    static const struct {
        /* A 007 gives the speed of a sound disc, or the format of a videodisc. */
        const char *pattern;
        disc_kind kind;
    } coded[] = {
        {"sd?b*", DISC_GROOVED}, {"sd?c*", DISC_GROOVED}, {"sd?d*", DISC_GROOVED},
        {"sd?f*", DISC_CD},      {"vd??v*", DISC_DVD},    {"vd??s*", DISC_BLU_RAY},
    };
    disc_kind named =
        disc_kind_named(main_words(marc, marc_text(marc, marc_find(marc, "300"), "ab")));
    /* A pack with a DVD and a Blu-ray disc has two 007s, and then neither counts. */
    size_t codes = 0;
    for (const marc_field *field = marc->controls; field; field = field->next)
        codes += marc_is(field, "007");
    const char *physical = codes == 1 ? marc_control(marc, "007") : NULL;
    for (size_t i = 0; i < G_N_ELEMENTS(coded) && physical && !named; i++)
        named = g_pattern_match_simple(coded[i].pattern, physical) ? coded[i].kind : 0;
    return named;
}
