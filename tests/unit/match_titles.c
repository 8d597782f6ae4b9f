/* Signs, letters and notes in titles: which of them keep two records apart. */
#include "tests/unit/records.h"
#include "tests/unit/unit.h"

#define DOE "100 1  $aDoe, Jane"
#define PAGES "300    $a12 p."
#define LONG "Robustness of the immune response to salt across diagnosis and severity"
#define GERMAN "Die Immunantwort auf Salz nach Diagnose und Schweregrad"
#define PLACE "v. 25, no. 2, p. 169-178"
#define LATER_ERRATUM ".[Erratum appears in Brain Inj. 2013;27(3):377]"

/* Two scores agree in everything but their titles, even in their numbers. */
#define SCORE(title)                                                                               \
    BOOK(title, KIND("cm"), DOE, PAGES, "028 22 $aBA 45530", "020    $a9780306406157")

/* After the journal come the place in it, and then any further fields. */
#define ARTICLE_IN(title, author, journal, ...)                                                    \
    BOOK(title, KIND("ab"), author, "773 0  $t" journal "$g" __VA_ARGS__)
#define ARTICLE(title, ...) ARTICLE_IN(title, DOE, "Brain Injury", __VA_ARGS__)

/* clang-format off */
/* Each row has titles that all differ. */
static const char *const apart[][MOST_RECORDS] = {
    {"C minor", "C♯ minor", "C♭ minor", "C♮ minor", "C𝄪 minor"},
    {"C", "C+", "C++", "C#", "C*", "C--"},
    {"C♯ and D", "C and D♯"},
    {"5", "5%", "5‰", "{dollar}5", "€5", "£5", "¥5", "5°", "-5", "±5", "+5", "√5", "5′"},
    {"n 5", "n < 5", "n > 5", "n = 5", "n ≠ 5", "n ≤ 5", "n ≥ 5", "n ≈ 5"},
    {"L spaces", "L∞ spaces", "L′ spaces", "L″ spaces"},
    {"CD4 cells", "CD4+ cells", "CD4− cells"},
    {"102 ways", "10² ways", "10⁻² ways", "1.02 ways"},
    {"x", "x²", "x³", "x₂"},
    {"15 tesla", "1.5 tesla"},
    {"blockers", "α-blockers", "β-blockers", "η-blockers"},
    {"sonatas in A major", "sonatas in E major", "sonatas in B major"},
    {"sonatas in a minor", "sonatas in e minor"},
    {"Sonaten A-Dur", "Sonaten E-Dur"},
    {"vitamin A", "vitamin B"},
    {"vitamin A deficiency", "vitamin deficiency"},
    {"hepatitis A in children", "hepatitis E in children"},
    {"HEPATITIS A VIRUS", "HEPATITIS E VIRUS"},
    {"generation X", "generation Y"},
    {"songs", "songs [high voice]", "songs [low voice]", "songs [Supplement]"},
    {"violins [score]", "violins [parts]", "violins [score and parts]"},
    {"Ohio [text]", "Ohio [atlas]"},
    {"health [Spanish]", "health [Chinese]"},
    {"songs (high voice)", "songs (low voice)"},
    {"airs [arranged for two flutes and harp]", "airs [arranged for two oboes and harp]"},
};

/* Each row has ways to write one title. */
static const char *const alike[][MOST_RECORDS] = {
    {"C♯ minor", "C# minor", "C sharp minor", "C-sharp minor", "c♯-minor", "C&#x266F; minor"},
    {"B♭ major", "Bb major", "B flat major", "B-flat major"},
    {"salt & pepper", "salt and pepper", "salt + pepper", "salt, pepper"},
    {"C++", "C ++", "C plus plus", "C＋＋"},
    {"5%", "5 %", "5 percent", "5 per cent"},
    {"−20 °C", "-20°C", "–20 ℃", "-20 degrees C"},
    {"age ≥ 65", "age >= 65", "age > or = 65", "age &gt;=65"},
    {"NF-κB", "NF-kappaB", "NF-kappa B"},
    {"5′-ends", "5'-ends", "5’ ends"},
    {"E=mc²", "E = mc2", "E=mc<sup>2</sup>"},
    {"Ca²⁺", "Ca2+", "Ca(2+)"},
    {"10,000 years", "10 000 years", "10000 years"},
    {"8½ weeks", "8 1/2 weeks"},
    {"1990-1995", "1990 - 1995", "1990–1995", "1990 -1995", "<1990-1995>"},
    {"Java™ games!", "Java® games?", "<<Java>> games", "“Java” — games", "<i>Java</i> games"},
    {"no. 5", "n° 5"},
    {"vitamin A and health", "Vitamin A And Health", "vitamin a and health", "vitamin-A & health"},
    {"salt : a survey", "Salt: A Survey", "salt. A survey", "salt: survey", "salt--a survey"},
    {"ways to a theory", "Ways To A Theory", "ways to theory"},
    {"songs [high voice]", "songs (high voice)", "songs : high voice", "songs. [High voice]."},
    {"salt", "salt [electronic resource]", "salt [Electronic resource]."},
    {"sel", "sel [Texte imprimé]"},
    {"sake", "sake [Japanese]", "sake. [Article in Japanese]", "sake [letter] [in Japanese]"},
    {"Ἡ ἀγορὰ στὴ Μεσόγειο", "Η αγορα στη Μεσογειο"},
};
/* clang-format on */

/* Makes a copy of `model` for each of the endings, whose title is the model's with that ending. */
static const marc_lines *with_endings(arena *memory, marc_lines model, const char *const *endings)
{
    marc_lines *records = arena_array(memory, marc_lines, MOST_RECORDS + 1);
    size_t size = (g_strv_length((char **)model) + 1) * sizeof *model;
    for (size_t i = 0; i < MOST_RECORDS && endings[i]; i++) {
        const char **lines = arena_memdup(memory, model, size);
        lines[0] = arena_printf(memory, "%s%s", model[0], endings[i]);
        records[i] = lines;
    }
    return records;
}

TEST(match_titles, a_sign_keeps_titles_apart)
{
    /* A long title leaves room for a difference that might pass as a typo. */
    static const char *const starts[] = {"On ",
                                         "Collected studies, exercises and other pieces on "};
    g_autoptr(arena) memory = arena_new();
    FOR_EACH (start, starts) {
        FOR_EACH (titles, apart) {
            const marc_lines *scores = with_endings(memory, SCORE(*start), *titles);
            expect_hits(scores[1][0], g_strv_length((char **)*titles), scores);
        }
    }
}

TEST(match_titles, the_way_a_sign_is_typed_does_not)
{
    g_autoptr(arena) memory = arena_new();
    FOR_EACH (titles, alike)
        expect_hits((*titles)[0], 1, with_endings(memory, BOOK("Studies of ", DOE), *titles));
}

TEST(match_titles, articles_on_the_same_pages)
{
    static const struct {
        const char *one;
        const char *other;
        size_t hits;
    } cases[] = {
        {"TNF-α", "TNF-a", 1},
        {"TNF-α", "TNF", 2},
        {"TNF-β", "TNF-a", 2},
        {"TNF-α", "TNF-b", 2},
        {"hepatitis A", "hepatitis E", 2},
        {"salt [score]", "salt [parts]", 2},
    };
    g_autoptr(arena) memory = arena_new();
    FOR_EACH (row, cases)
        expect_hits(arena_printf(memory, "%s and %s", row->one, row->other), row->hits,
                    with_endings(memory, ARTICLE("Acute stroke and the role of ", PLACE),
                                 (const char *[]){row->one, row->other, NULL}));
}

TEST(match_titles, a_supplied_subtitle_or_date_may_be_left_out)
{
    static const char *const titles[] = {"Die Pinguine : [das Buch zum Film]",
                                         "Die Pinguine : [1991]"};
    FOR_EACH (title, titles)
        expect_hits(*title, 1, RECORDS(SCORE("Die Pinguine"), SCORE(*title)));
}

TEST(match_titles, a_title_without_the_sign_does_not_join_two_others)
{
    expect_hits("α and β", 2,
                RECORDS(BOOK("Quartz", DOE, PAGES), BOOK("Quartz :$bthe α phase", DOE, PAGES),
                        BOOK("Quartz :$bthe β phase", DOE, PAGES)));
}

TEST(match_titles, a_subtitle_with_a_sign_may_be_left_out)
{
    expect_hits("β", 1, RECORDS(BOOK("Salt :$bthe β phase", DOE, PAGES), BOOK("Salt", DOE, PAGES)));
}

TEST(match_titles, a_databases_note_is_no_part_of_the_title)
{
    static const char *const titles[] = {
        LONG ".[Erratum appears in Brain Inj. 2013;27(3):377 Note: Small, Sarah K [added]]",
        LONG ".[Erratum appears in Brain Inj. 2013;27(3):377 Note: Dosage error in",
        LONG "... [corrected][published erratum appears in Brain Inj. 2013 Mar;27(3):377]",
        LONG ".[Retraction in Doe J. Brain Inj. 2014;28(1):1; PMID: 1]",
        LONG ".[see comment]",
        LONG ".[Summary for patients in Ann Intern Med. 2011;1:I20]",
        LONG " [In Process Citation]",
        LONG ".[Update of Cochrane Database Syst Rev. 2009;(2):CD000029]",
        LONG ". [Review] [45 refs]",
        LONG ". Erratum in: Brain Inj. 2013;27(3):377",
        LONG " (Retracted article. See vol. 28, pg. 1, 2014)",
    };
    FOR_EACH (title, titles)
        expect_hits(*title, 1, RECORDS(ARTICLE(LONG, "2000"), ARTICLE(*title, "2000")));
}

TEST(match_titles, a_response_is_not_its_article)
{
    static const char *const titles[] = {
        "Erratum: " LONG,
        LONG " [Erratum]",
        LONG ".[Erratum for Brain Inj. 2011;25(2):169-78]",
        LONG ".[Retraction of Doe J. Brain Inj. 2011;25(2):169-78]",
        "Correction to: " LONG,
        "Re: " LONG,
        "Comment on “" LONG "”",
        LONG " [letter; comment]",
        LONG ": author's reply",
        "Response to: " LONG,
        LONG " (vol 25, pg 169, 2011)",
    };
    FOR_EACH (title, titles)
        expect_hits(*title, 2,
                    RECORDS(ARTICLE(*title, "v. 25"), ARTICLE(LONG LATER_ERRATUM, "v. 25"),
                            ARTICLE(LONG, "v. 25")));
}

TEST(match_titles, a_reply_is_not_the_comment_whose_page_and_doi_it_shares)
{
    expect_hits("comment and reply", 2,
                RECORDS(ARTICLE(LONG ": comment", "v. 25, p. 9", "024 7  $a10.1000/a$2doi"),
                        ARTICLE(LONG ": reply", "v. 25, p. 9", "024 7  $a10.1000/a$2doi")));
}

TEST(match_titles, a_translated_title_joins_the_original)
{
    const marc_lines translations[] = {
        ARTICLE_IN("[" LONG "]", DOE, "Brain Inj.", PLACE),
        ARTICLE_IN("[" LONG "]. [German]", DOE, "Brain Inj.", "v. 25, p. 169-78"),
        ARTICLE_IN("[" LONG "]" LATER_ERRATUM, DOE, "Brain Inj.", "v. 25, p. 169"),
    };
    FOR_EACH (translation, translations)
        expect_hits((*translation)[0], 1, RECORDS(ARTICLE(GERMAN, PLACE), *translation));
}

TEST(match_titles, a_translated_title_needs_all_else_to_agree)
{
    marc_lines original = ARTICLE(GERMAN, PLACE);
    const record_pair cases[] = {
        {"no brackets", original, ARTICLE(LONG, PLACE)},
        {"pages", original, ARTICLE("[" LONG "]", "v. 25, no. 2, p. 169-170")},
        {"issue", original, ARTICLE("[" LONG "]", "v. 25, no. 3, p. 169-178")},
        {"journal", original, ARTICLE_IN("[" LONG "]", DOE, "Nervenarzt", PLACE)},
        {"author", original,
         ARTICLE_IN("[" LONG "]", "100 1  $aRoe, Karel", "Brain Injury", PLACE)},
        {"comment", original, ARTICLE("[Comment on: " LONG "]", PLACE)},
        {"one page", ARTICLE(GERMAN, "v. 25, p. 169"), ARTICLE("[" LONG "]", "v. 25, p. 169")},
        {"two translations", ARTICLE("[Falls in hospital]", PLACE), ARTICLE("[" LONG "]", PLACE)},
        {"sign", ARTICLE("Preludes in C minor", PLACE), ARTICLE("[Preludes in C♯ minor]", PLACE)},
    };
    FOR_EACH (pair, cases)
        expect_hits(pair->name, 2, RECORDS(pair->one, pair->other));
}
