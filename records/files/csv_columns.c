#include "records/files/csv_columns.h"

#include "base/text/fold.h"
#include "base/text/text.h"

#include <string.h>

/* The names are folded, and their words are run together. docs/files.md lists the usual ones. */
static const struct {
    reference_part part;
    const char *names;
} columns[] = {
    {REF_ID,
     "id recordid recordnumber recordno controlnumber biblionumber bibid bookid mmsid sysno "
     "systemnumber key 001 cislozaznamu systemovecislo idzaznamu 记录号 控制号 编号"},
    {REF_TYPE, "type itemtype documenttype resourcetype materialtype publicationtype entrytype "
               "genre typ typdokumentu druh druhdokumentu 类型 文献类型"},
    {REF_TITLE,
     "title titles booktitle maintitle articletitle documenttitle itemtitle nazev titul "
     "nazevknihy nazevdila hlavninazev titel titre titulo 题名 书名 标题 篇名 正题名 题目 "
     "图书名称"},
    {REF_SUBTITLE, "subtitle podnazev podtitul untertitel soustitre 副题名 副标题 副书名"},
    {REF_OTHER_TITLE, "alternative titlealternative alternativetitle othertitle originaltitle "
                      "shorttitle puvodninazev nazevoriginalu 并列题名 其他题名"},
    {REF_AUTHOR,
     "author authors authorname creator creators contributorauthor writer primaryauthor "
     "additionalauthors coauthor autor autori autorka verfasser auteur 作者 著者 责任者"},
    {REF_BODY, "corporateauthor korporace 团体作者"},
    {REF_EDITOR, "editor editors contributoreditor editori herausgeber 编者 主编"},
    {REF_TRANSLATOR, "translator translators prekladatel preklad prelozil 译者"},
    {REF_CONTRIBUTOR, "contributor contributors illustrator ilustrator 其他责任者"},
    {REF_DATE, "year date publicationyear publicationdate yearpublished datepublished pubyear "
               "pubdate published yearofpublication dateofpublication issued dateissued "
               "copyrightdate rok rokvydani datum datumvydani vydano jahr erscheinungsjahr annee "
               "年 年份 出版年 出版年份 出版日期 出版时间 发表时间 日期"},
    {REF_PUBLISHER, "publisher publishers nakladatel nakladatelstvi vydavatel vydavatelstvi verlag "
                    "editeur 出版社 出版者"},
    {REF_PLACE, "place city placeofpublication publicationplace misto mistovydani ort 出版地"},
    {REF_EDITION, "edition vydani auflage 版本 版次"},
    {REF_SERIES, "series seriestitle edice rada reihe 丛书 丛编 丛书名"},
    {REF_HOST, "journal journaltitle journalname publicationtitle sourcetitle venue periodical "
               "casopis nazevcasopisu zdrojovydokument 刊名 期刊 期刊名称 文献来源"},
    {REF_VOLUME, "volume vol rocnik svazek 卷"},
    {REF_ISSUE, "issue issuenumber 期"},
    {REF_PAGES, "pages startpage firstpage pagestart numberofpages numpages pagecount strany "
                "pocetstran stran seiten 页码 页数"},
    {REF_LAST_PAGE, "endpage lastpage pageend"},
    {REF_EXTENT, "extent format physicaldescription rozsah 载体形态"},
    {REF_ISBN, "isbn isbns eisbn identifierisbn isbnissn isbn号 书号 标准书号 国际标准书号"},
    {REF_ISSN, "issn eissn identifierissn 刊号"},
    {REF_DOI, "doi identifierdoi"},
    {REF_IDENTIFIER, "identifier identifiers identifikator 标识符"},
    {REF_LINK, "url link uri identifieruri website odkaz 链接 网址"},
    {REF_LANGUAGE, "language languages languageiso lang jazyk sprache langue 语种 语言"},
    {REF_SUBJECT,
     "subject subjects subjectheadings keyword keywords authorkeywords tags manualtags "
     "topic predmet predmetovahesla hesla klicovaslova tema 主题 主题词 关键词"},
    {REF_CLASS_NUMBER, "classification classnumber ddc dewey udc mdt 分类号 中图分类号"},
    {REF_ABSTRACT, "abstract abstractnote summary description descriptionabstract anotace abstrakt "
                   "popis 摘要 简介 内容简介 提要"},
    {REF_NOTE, "note notes poznamka poznamky 备注 附注"},
    {REF_RIGHTS, "rights license licence prava 版权"},
    {REF_LOCATION, "location shelf shelvinglocation umisteni lokace standort 馆藏地 馆藏地点"},
    {REF_CALL_NUMBER, "callnumber callno shelfmark signatura signatur cote 索书号 索取号"},
    {REF_BARCODE, "barcode barcodes carovykod 条码 条码号 条形码"},
};

static reference_part part_named(const char *word)
{
    for (size_t i = 0; i < G_N_ELEMENTS(columns) && *word; i++)
        if (text_is_one_of(word, columns[i].names))
            return columns[i].part;
    return REF_UNKNOWN;
}

reference_part csv_column_part(const char *name)
{
    enum { LONGEST_NAME = 100 };
    if (strlen(name) > LONGEST_NAME)
        return REF_UNKNOWN;
    g_autoptr(arena) scratch = arena_new();
    char *bare = text_repair(scratch, name, NULL);
    bare[strcspn(bare, "([")] = '\0';
    *(strstr(bare, "（") ? strstr(bare, "（") : bare + strlen(bare)) = '\0';
    const char *words = arena_take(scratch, fold(bare));
    const char *rest = text_after(words, text_after(words, " dcterms") ? " dcterms " : " dc ");
    g_autoptr(GString) word = g_string_new(rest ? rest : words);
    g_string_replace(word, " ", "", 0);
    reference_part part = part_named(word->str);
    while (word->len > 0 && g_ascii_isdigit(word->str[word->len - 1]))
        g_string_truncate(word, word->len - 1);
    return part ? part : part_named(word->str);
}
