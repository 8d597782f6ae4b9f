#include "records/works/vocabulary.h"

#include "base/quick_digest.h"
#include "base/text/fold.h"

/* The words are folded when the table is read. A phrase has _ between its two words, and a Chinese
 * word has at most two characters. */
static const struct {
    unsigned classes;
    const char *words;
} vocabulary[] = {
    {WORD_ARTICLE | WORD_FILLER, "the der die das le la les l el los las il"},
    {WORD_ARTICLE | WORD_INDEFINITE | WORD_FILLER, "a an ein eine un une una"},
    {WORD_AND | WORD_FILLER, "and und et"},
    {WORD_OR, "or oder ou aneb anebo"},
    {WORD_FILLER,
     "in of en o v ve de other one two three four five volumes vols parts books acts verse new "
     "critical annotated illustrated revised historical historický zwei drei vier fünf akten "
     "aufzügen bänden deux trois quatre cinq actes "
     "dvou třech čtyřech pěti aktech dějstvích jednáních dílech 长篇"},
    {WORD_GENRE, "romance tale"},
    {WORD_GENRE | WORD_NOVEL, "novel novella roman novelle erzählung récit novela romanzo powieść "
                              "romaani роман повесть 小说"},
    {WORD_GENRE | WORD_DRAMA, "play drama tragedy comedy tragödie komödie schauspiel trauerspiel "
                              "tragédie comédie hra komedie"},
    {WORD_GENRE | WORD_COLLECTIVE,
     "poems stories essays tales gedichte erzählungen poèmes poésies nouvelles contes essais "
     "básně povídky eseje poemas cuentos poesie стихотворения рассказы"},
    {WORD_EDITION | WORD_GENRE, "edition ed ausgabe vydání unabridged"},
    {WORD_TEXT, "text"},
    {WORD_COLLECTIVE,
     "works selections selected collected complete short poetry poetical prose novels plays "
     "letters correspondence speeches sermons writings fiction laws treaties etc werke gesammelte "
     "sämtliche ausgewählte briefe œuvres complètes choisies lettres théâtre obras completas "
     "opere spisy dílo výbor vybrané sebrané dopisy verše сочинения избранное 全集 选集 文集 诗集 "
     "诗选 作品 music songs sonatas symphonies concertos quartets quintets trios suites preludes "
     "overtures operas cantatas masses pieces piano organ violin orchestra instrumental vocal "
     "chamber dramatic literary diaries lectures dialogues tragedies comedies fables fairy dramen "
     "schriften prosa teatro poesía poezie próza hry pohádky korespondence wiersze dzieła "
     "opowiadania dikter sochineniia izbrannoe rasskazy"},
    {WORD_VOLUME, "volume vol part pt book bk band bd teil buch tome tomo partie livre parte díl "
                  "svazek sv část kniha tom том часть книга 卷 册 部 辑"},
    {WORD_COMPANION,
     "guide workbook companion sequel prequel notes commentary solutions answers exercises manual "
     "teacher teachers supplement index appendix addendum errata summary screenplay script graphic "
     "libretto musical selections excerpts extracts arbeitsbuch lösungen kommentar pracovní "
     "cvičebnice 习题 导读 parody parodie travesty travestie burlesque pastiche opera oper ballet "
     "comic_book komiks bande_dessinée 戏仿 歌剧"},
    {WORD_STUDY, "study studies analysis criticism critique critical_essays interpretation "
                 "interpretations casebook concordance studie untersuchung analyse erläuterungen "
                 "étude commentaire rozbor interpretace výklad 研究 评论 赏析 解读"},
    {WORD_ADAPTED | WORD_COMPANION,
     "adapted adaptation adaptations adapter adaptor adp retold retelling simplified rewritten "
     "dramatized dramatised dramatization dramatisation novelization graphic_novel nacherzählt "
     "adapté "
     "adaptée adaptado adaptada adaptación adattamento převyprávěl převyprávěla adaptoval "
     "adaptovala adaptace dramatizace zdramatizoval återberättad bearbetad пересказ 改编 改写 缩写 "
     "gai_bian gai_xie suo_xie nacherzählung dramatisiert bühnenfassung bühnenbearbeitung "
     "vereinfacht vereinfachte simplifié simplifiée réécrit zdramatizovala převyprávěli "
     "zjednodušená zjednodušené divadelní_úprava jevištní_úprava rozhlasová_úprava 编绘 绘编 缩编 "
     "简写"},
    {WORD_REWORKED,
     "based_on inspired_by for_children for_young young_readers children_s frei_nach erzählt "
     "für_kinder jugend_bearbeitet d_après raconté racontée pour_enfants na_motivy volně_podle "
     "podle_románu vypráví pro_děti pro_mládež 少儿 青少 儿童 漫画 连环"},
    {WORD_STUDY_AID,
     "graded_reader graded_readers easy_reader easy_readers new_literates low_vocabulary "
     "readers_adult readers_secondary readers_elementary leichte_lektüre leichte_lektüren "
     "einfacher_sprache lecture_facile lectures_faciles français_facile zjednodušená_četba 简易 "
     "cliffs_notes cliffsnotes sparknotes york_notes coles_notes monarch_notes study_guide "
     "study_guides critical_interpretations königs_erläuterungen lektürehilfen lektüreschlüssel "
     "profil_d rozbor_díla"},
    {WORD_GRADE, "readers bookworms level grade stage_1 stage_2 stage_3 stage_4 stage_5 stage_6 "
                 "stufe niveau úroveň 分级"},
    /* "By the author of" and "by a lady" name nobody else. */
    {WORD_CONTRIBUTED,
     "edited editors eds translated translation trans illustrated illustrations illus introduction "
     "introd introduced preface foreword afterword annotated supplementary abridged revised read "
     "narrated the_author a_lady herausgegeben hg übersetzt übers übertragen deutsch aus_dem "
     "illustriert illustrationen einleitung vorwort nachwort gelesen vom_verfasser édité édition "
     "établi présenté traduit traduction trad illustré lu l_auteur přeložil přeložila přeložili "
     "přel překlad ilustroval ilustrovala ilustrace uspořádal uspořádala připravil připravila "
     "předmluva doslov čte 校 注 整理 插图"},
    {WORD_SERIES, "series ser série folge reihe řada"},
    {WORD_YOUNGER, "jr jun junior younger jüngere fils jeune ml mladší"},
    {WORD_ELDER, "sr sen senior elder ältere père aîné starší"},
    {WORD_PERIODIC,
     "annual biennial semiannual quarterly monthly weekly yearbook year_book almanac proceedings "
     "newsletter bulletin minutes budget progress_report status_report activity_report "
     "jahresbericht jahrbuch annuel annuaire anual výroční ročenka zpravodaj 年报 年鉴 年度"},
    {WORD_DOCUMENT,
     "sermon report reports final interim technical letter memorandum memo interview lecture "
     "editorial "
     "preface introduction review statement testimony remarks address speech untitled photograph "
     "papers diary notebook paintings drawings recent bericht rapport informe zpráva závěrečná "
     "dopis 报告"},
    {WORD_EVENT, "exhibition exhibitions catalog catalogs catalogue catalogues auction congresses "
                 "ausstellung ausstellungskatalog exposition expositions katalog katalogy výstava"},
    {WORD_BODY, "ministry department dept university college school office agency institute "
                "institution society council committee commission bureau association board center "
                "centre service survey museum library foundation bank company government city "
                "ministerium universität institut gesellschaft ministère université société "
                "ministerstvo univerzita ústav úřad společnost 大学 学院 研究 委员 公司"},
    {WORD_AUTHOR, "author aut 070 verfasser auteur autor 著"},
    {WORD_NOT_AUTHOR, "editor ed edt compiler comp com hrsg herausgeber translator tr trl "
                      "illustrator ill narrator nrt performer prf 340 730 440 220 编 主编 译"},
    {WORD_ORIGINAL, "translation_of original_title originaltitel originalets_titel traduction_de "
                    "titre_original título_original traducción_de titolo_originale tyt_oryg "
                    "tytuł_oryginału název_originálu alkuteos 书名 原名 原文"},
};

/* Most words that are looked up are not in the table, and this many slots let most such look-ups
 * end at the first. */
enum { SLOTS = 4096 };

typedef struct {
    guint64 digest; /* It is 0 in a free slot. */
    unsigned classes;
    bool begins_phrase;
} vocabulary_entry;

/* Returns the entry with that digest, or else the free slot for it. */
static inline vocabulary_entry *find_slot(vocabulary_entry *slots, guint64 digest)
{
    size_t at = digest % SLOTS;
    while (slots[at].digest && slots[at].digest != digest)
        at = (at + 1) % SLOTS;
    return &slots[at];
}

static vocabulary_entry *add_entry(vocabulary_entry *slots, const char *words, size_t length)
{
    guint64 digest = quick_digest(words, length);
    vocabulary_entry *entry = find_slot(slots, digest);
    entry->digest = digest;
    return entry;
}

static void *index_vocabulary(void *slots)
{
    size_t count = 0;
    for (size_t i = 0; i < G_N_ELEMENTS(vocabulary); i++) {
        g_auto(GStrv) words = g_strsplit(vocabulary[i].words, " ", -1);
        for (char **word = words; *word; word++) {
            g_assert(++count < SLOTS / 2);
            g_autofree char *folded = g_strchug(fold(g_strdelimit(*word, "_", ' ')));
            add_entry(slots, folded, strlen(folded))->classes |= vocabulary[i].classes;
            if (strchr(folded, ' '))
                add_entry(slots, folded, fold_token_length(folded))->begins_phrase = true;
        }
    }
    return slots;
}

static inline const vocabulary_entry *look_up(const char *words, size_t length)
{
    static vocabulary_entry slots[SLOTS];
    static GOnce once = G_ONCE_INIT;
    return find_slot(g_once(&once, index_vocabulary, slots), quick_digest(words, length));
}

static unsigned classes_of_phrase(const char *word)
{
    size_t length = fold_token_length(word);
    return word[length] ? look_up(word, length + 1 + fold_token_length(word + length + 1))->classes
                        : 0;
}

unsigned vocabulary_classes(const char *word)
{
    const vocabulary_entry *entry = look_up(word, fold_token_length(word));
    return entry->classes | (entry->begins_phrase ? classes_of_phrase(word) : 0);
}

word_classes vocabulary_scan(const char *text)
{
    word_classes found = {0};
    if (!text || !*text)
        return found;
    g_autofree char *words = fold(text);
    FOR_EACH_TOKEN (word, words) {
        found.any |= vocabulary_classes(word);
        found.first = word == words + 1 ? found.any : found.first;
    }
    return found;
}

bool vocabulary_is_only(const char *text, unsigned wanted, unsigned allowed)
{
    g_autofree char *words = fold(text);
    unsigned any = 0;
    unsigned of_phrase = 0;
    FOR_EACH_TOKEN (word, words) {
        unsigned classes = vocabulary_classes(word) | of_phrase;
        if (!(classes & (wanted | allowed)))
            return false;
        any |= classes;
        of_phrase = classes_of_phrase(word);
    }
    return any & wanted;
}
