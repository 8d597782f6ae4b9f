#include "backends/table/row_filter.h"

#include "base/error.h"
#include "records/index_words.h"

struct judge {
    bool numeric_ids;
    GHashTable *compiled; /* by their conditions */
    bool has_failed;
    record_words words;
    const char *id;
    GString *text;
};

judge *judge_new(bool numeric_ids)
{
    judge *self = g_new(judge, 1);
    *self =
        (judge){.numeric_ids = numeric_ids,
                .compiled = g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)g_regex_unref),
                .words = words_new(),
                .text = g_string_new(NULL)};
    return self;
}

void judge_free(judge *judge)
{
    g_hash_table_unref(judge->compiled);
    words_free(&judge->words);
    g_string_free(judge->text, true);
    g_free(judge);
}

void judge_take(judge *judge, record *record)
{
    words_of(record, &judge->words);
    judge->id = record_id(record);
}

static const char *text_of(judge *self, cql_fields fields)
{
    g_string_truncate(self->text, 0);
    for (cql_field field = 0; field < FIELD_COUNT; field++)
        if (fields & 1U << field)
            g_string_append(self->text, self->words.fields[field]->str);
    return self->text->str;
}

static bool matches(judge *self, const condition *test, const char *text)
{
    g_autoptr(GError) error = NULL;
    GRegex *regex = g_hash_table_lookup(self->compiled, test);
    if (!regex && (regex = g_regex_new(test->pattern.regex, 0, 0, &error)))
        g_hash_table_insert(self->compiled, (void *)test, regex);
    bool is_found = regex && g_regex_match_full(regex, text, -1, 0, 0, NULL, &error);
    self->has_failed |= error != NULL;
    return is_found;
}

static bool is_in(int day, date_span span)
{
    return day >= span.first && day <= span.last;
}

bool judge_finds(judge *judge, const condition *condition)
{
    const record_words *words = &judge->words;
    const char *id = judge->id;
    switch (condition->kind) {
    case TEST_BOOLEAN:
        if (condition->op == CQL_OR)
            return judge_finds(judge, condition->left) || judge_finds(judge, condition->right);
        return judge_finds(judge, condition->left) &&
               judge_finds(judge, condition->right) == (condition->op == CQL_AND);
    case TEST_WORDS:
        return matches(judge, condition, text_of(judge, condition->fields));
    case TEST_VALUES:
        return bounds_admit_one(condition->bounds, text_of(judge, condition->fields));
    case TEST_ID:
        return id && (judge->numeric_ids ? bounds_compare : g_strcmp0)(id, condition->id) == 0;
    case TEST_ID_PATTERN:
        return id && matches(judge, condition, id);
    case TEST_ID_RANGE:
        return id && bounds_admit(condition->bounds, id);
    case TEST_DATE:
        return words->has_date && is_in(words->date.first, condition->first) &&
               is_in(words->date.last, condition->last);
    default:
        return condition->kind == TEST_EVERYTHING;
    }
}

bool judge_has_worked(const judge *judge, GError **error)
{
    if (judge->has_failed)
        g_set_error_literal(error, SRUGATE_ERROR, ERROR_TOO_COSTLY, TOO_COSTLY_TO_MATCH);
    return !judge->has_failed;
}
