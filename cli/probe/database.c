/* Proposes a column map for somebody's table, from the names of its columns and its first rows. */
#include "backends/sql/address.h"
#include "backends/table/layout.h"
#include "base/error.h"
#include "base/for_each.h"
#include "base/text/fold.h"
#include "base/text/text.h"
#include "cli/probe/probe.h"
#include "cli/probe/proposal.h"
#include "store/store.h"

#include <string.h>

enum { SAMPLE = 500, MOST_LISTED = 30 };

/* These are usual names of columns in English, Czech and Chinese, folded and without spaces. */
/* NOLINTBEGIN(bugprone-suspicious-missing-comma) */
static const char *const column_names[DC_COUNT] = {
    [DC_TITLE] = "title titles subtitle nazev titul podnazev 题名 书名 标题 篇名 正题名 副题名",
    [DC_CREATOR] = "creator creators author authors autor autori tvurce 作者 著者 责任者",
    [DC_SUBJECT] = "subject subjects keyword keywords tags topic predmet hesla klicovaslova 主题 "
                   "主题词 关键词",
    [DC_DESCRIPTION] =
        "description abstract summary note notes popis anotace abstrakt poznamka 摘要 简介 附注",
    [DC_PUBLISHER] = "publisher nakladatel nakladatelstvi vydavatel 出版社 出版者",
    [DC_CONTRIBUTOR] = "contributor contributors editor translator supervisor advisor vedouci "
                       "prekladatel 导师 译者",
    [DC_DATE] = "date year issued published pubyear pubdate rok datum 年 年份 出版年 日期 出版日期",
    [DC_TYPE] = "type genre doctype typ druh 类型",
    [DC_FORMAT] = "format extent rozsah 格式",
    [DC_IDENTIFIER] = "identifier isbn issn doi url uri urn handle link odkaz",
    [DC_SOURCE] = "source journal zdroj casopis 来源 刊名",
    [DC_LANGUAGE] = "language lang jazyk 语种 语言",
    [DC_RELATION] = "relation series edice 丛书",
    [DC_COVERAGE] = "coverage",
    [DC_RIGHTS] = "rights license licence prava",
};
/* NOLINTEND(bugprone-suspicious-missing-comma) */

#define ID_WORDS "id no nr number key code pk sysno biblionumber cislo 编号 序号"
#define ADMINISTRATIVE_WORDS                                                                       \
    "created modified updated added changed accessioned deleted zmeny vlozeni count"

typedef struct {
    const described_column *described;
    const char *words;  /* The words of its name, folded. */
    dc_element element; /* It is DC_COUNT if the name suggests none. */
    GHashTable *seen;
    bool is_repeated; /* Two rows have the same value, or one has NULL. */
    /* These count the rows in which it looks like MARC, has a semicolon, or has a |. */
    size_t marc;
    size_t semicolons;
    size_t bars;
} sampled_column;

static bool has_word(const char *words, const char *wanted)
{
    g_auto(GStrv) each = g_strsplit(words, " ", -1);
    g_autofree char *joined = g_strjoinv("", each);
    for (char **word = each; *word && !fold_has_unspaced(words); word++)
        if (text_is_one_of(*word, wanted))
            return true;
    return text_is_one_of(joined, wanted);
}

static sampled_column name_column(arena *arena, const described_column *described)
{
    g_autoptr(GRegex) word_edges =
        g_regex_new("(?<=\\p{Ll})(?=\\p{Lu})|(?<=\\pL)(?=\\d)", 0, 0, NULL);
    g_autofree char *spaced =
        g_regex_replace_literal(word_edges, described->name, -1, 0, " ", 0, NULL);
    sampled_column self = {.described = described,
                           .words = g_strchug(arena_take(arena, fold(spaced)))};
    while (self.element < DC_COUNT && !has_word(self.words, column_names[self.element]))
        self.element++;
    /* A column such as author_id holds keys, and not authors. */
    bool is_key = has_word(self.words, "id") && self.element != DC_IDENTIFIER;
    if (is_key || has_word(self.words, ADMINISTRATIVE_WORDS) || described->kind == COLUMN_BYTES)
        self.element = DC_COUNT;
    return self;
}

static size_t score(arena *arena, const described_column *columns)
{
    enum { DECISIVE = 3 };
    size_t total = 0;
    for (; columns->name; columns++) {
        sampled_column each = name_column(arena, columns);
        total += each.element == DC_TITLE || strstr(each.words, "marc") ? DECISIVE
                                                                        : each.element < DC_COUNT;
    }
    return total;
}

static const char *choose_table(db *db, sql_writer *sql, GString *proposal, GError **error)
{
    g_autoptr(GPtrArray) names = db_table_names(db, sql->arena, error);
    if (!names)
        return NULL;
    g_autoptr(GString) all = g_string_new(NULL);
    const char *best = NULL;
    size_t best_score = 0;
    for (guint i = 0; i < names->len; i++) {
        const char *from;
        const described_column *columns = table_describe(db, sql, names->pdata[i], &from, NULL);
        /* After a table that may not be read, PostgreSQL takes nothing more in that transaction. */
        if (!columns && !(db_end(db) && db_begin(db, DB_NO_LIMIT, NULL)))
            break;
        size_t own_score = columns ? score(sql->arena, columns) : 0;
        best = own_score > best_score || (columns && names->len == 1) ? names->pdata[i] : best;
        best_score = MAX(best_score, own_score);
        if (i <= MOST_LISTED)
            proposal_add_item(all, i < MOST_LISTED ? names->pdata[i] : "...");
    }
    if (!best)
        error_set(error, "%s%s",
                  names->len ? "no table looks like a catalogue; choose with --table among "
                             : "it has no table that can be read",
                  all->str);
    else if (names->len > 1)
        proposal_note(proposal, "--table chooses another of: %s", all->str);
    return best;
}

static void observe(sampled_column *self, const char *text)
{
    self->is_repeated |=
        !text ||
        !g_hash_table_add(self->seen, g_compute_checksum_for_string(G_CHECKSUM_MD5, text, -1));
    if (!text)
        return;
    self->marc += g_regex_match_simple("^\\d{5}[a-z]{2}[^\\x1E]{17,}\\x1E|<(\\w+:)?datafield ",
                                       text, G_REGEX_RAW, 0);
    self->semicolons += strchr(text, ';') != NULL;
    self->bars += strchr(text, '|') != NULL;
}

static bool sample_rows(db *db, sql_writer *sql, const char *from, sampled_column *columns,
                        size_t count, GError **error)
{
    for (size_t i = 0; i < count; i++)
        columns[i].seen = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    db_start(db,
             sql->dialect->has_limit ? sql_printf(sql, "SELECT * FROM %s LIMIT %d", from, SAMPLE)
                                     : sql_printf(sql, "SELECT * FROM %s", from),
             NULL, 0);
    for (size_t rows = 0; rows < SAMPLE && db_next(db); rows++)
        for (size_t i = 0; i < count; i++)
            observe(&columns[i], db_text(db, i));
    for (size_t i = 0; i < count; i++)
        g_hash_table_unref(columns[i].seen);
    return db_finish(db, error);
}

static const sampled_column *choose_id(const sampled_column *columns, size_t count)
{
    const sampled_column *best = NULL;
    int best_rank = 0;
    FOR_EACH_IN (const sampled_column, each, columns, count) {
        int rank = each->is_repeated || each->marc   ? 0
                   : g_str_equal(each->words, "id")  ? 4
                   : has_word(each->words, ID_WORDS) ? 3
                   : each->element == DC_COUNT       ? 2
                                                     : each->element == DC_IDENTIFIER;
        best = rank > best_rank ? each : best;
        best_rank = MAX(best_rank, rank);
    }
    return best;
}

static const char *write_column(arena *arena, const sampled_column *each)
{
    const char *name = proposal_quote(arena, each->described->name);
    bool repeats = each->element == DC_CREATOR || each->element == DC_SUBJECT ||
                   each->element == DC_CONTRIBUTOR || each->element == DC_IDENTIFIER ||
                   each->element == DC_LANGUAGE;
    if (!repeats || each->described->kind == COLUMN_LIST || each->semicolons + each->bars == 0)
        return name;
    return arena_printf(arena, "{column: %s, separator: \"%c\"}", name,
                        each->bars > each->semicolons ? '|' : ';');
}

static bool write_map(arena *arena, const sampled_column *columns, size_t count,
                      const sampled_column *id, GString *proposal)
{
    FOR_EACH_IN (const sampled_column, each, columns, count) {
        if (each->marc > 0) {
            proposal_set(proposal, "marc", proposal_quote(arena, each->described->name));
            return true;
        }
    }
    size_t mapped = 0;
    for (dc_element element = 0; element <= DC_COUNT; element++) {
        g_autoptr(GString) list = g_string_new(NULL);
        size_t items = 0;
        FOR_EACH_IN (const sampled_column, each, columns, count)
            if (each->element == element && (each != id || element < DC_COUNT) && ++items)
                proposal_add_item(list, write_column(arena, each));
        if (items > 0 && element == DC_COUNT)
            proposal_note(proposal, "Not mapped: %s", list->str);
        if (items == 0 || element == DC_COUNT)
            continue;
        if (mapped++ == 0)
            proposal_set(proposal, "fields", "");
        proposal_set(proposal, arena_printf(arena, "  %s", dc_name(element)),
                     items > 1 ? arena_printf(arena, "[%s]", list->str) : list->str);
    }
    return mapped > 0;
}

static bool describe_table(db *db, sql_writer *sql, const char *table, GString *proposal,
                           GError **error)
{
    const char *from;
    const described_column *described = table_describe(db, sql, table, &from, error);
    sampled_column *columns = NULL;
    size_t count = 0;
    for (; described && described[count].name; count++) {
        columns = arena_grow(sql->arena, columns, count, sizeof *columns);
        columns[count] = name_column(sql->arena, &described[count]);
    }
    if (!described || !sample_rows(db, sql, from, columns, count, error))
        return false;
    const sampled_column *id = choose_id(columns, count);
    proposal_set(proposal, "table", proposal_quote(sql->arena, table));
    if (id)
        proposal_set(proposal, "id", proposal_quote(sql->arena, id->described->name));
    else
        proposal_note(proposal,
                      "id: no column has a different value in each row; make a view that has one");
    if (!write_map(sql->arena, columns, count, id, proposal))
        proposal_note(
            proposal,
            "fields: no column's name is known; write element: column, as in {title: name}");
    return true;
}

bool probe_takes_as_database(const source_settings *settings)
{
    return settings->backend->config == &table_config || source_is_store(settings);
}

char *probe_database(const source_settings *settings, const char *table, GError **error)
{
    if (!table && settings->backend->config == &table_config)
        table = table_settings_of(settings)->table.name;
    db_address address = sql_address_of(settings);
    g_autoptr(db) db = db_open(&address, db_limit_in(settings->timeout, NULL), error);
    if (!db || !db_begin(db, DB_NO_LIMIT, error))
        return NULL;
    g_autoptr(sql_writer) sql = sql_writer_new(db_dialect(db));
    g_autoptr(GString) proposal = proposal_new(settings);
    if (!table && db_kind_of(settings->url) != DB_ODBC && store_is_in(db)) {
        proposal_note(proposal, "It is a store, and needs nothing more.");
        return g_strdup(proposal->str);
    }
    table = table ? table : choose_table(db, sql, proposal, error);
    return table && describe_table(db, sql, table, proposal, error) ? g_strdup(proposal->str)
                                                                    : NULL;
}
