#include "db/dialect.h"

#define DAY                                                                                        \
    "COALESCE(EXTRACT(YEAR FROM %) * 10000 + EXTRACT(MONTH FROM %) * 100 + EXTRACT(DAY FROM %), "  \
    "0)"

const sql_dialect sql_sqlite = {
    .quote = '"',
    .as_text = "CAST(% AS TEXT)",
    .as_integer = "CAST(% AS INTEGER)",
    .length = "length(%)",
    .matches = "REGEXP",
    .has_limit = true,
};

#define POSTGRES                                                                                   \
    .quote = '"', .as_text = "CAST(% AS text) COLLATE \"C\"", .as_integer = "CAST(% AS bigint)",   \
    .list_as_text = "array_to_string(%, chr(9))", .length = "length(%)", .day = DAY,               \
    .has_limit = true, .is_typed = true

const sql_dialect sql_postgres = {POSTGRES, .matches = "~"};
const sql_dialect sql_postgres_without_unicode = {POSTGRES};

const sql_dialect sql_mariadb = {
    .quote = '`',
    .as_text = "CONVERT(% USING utf8mb4) COLLATE utf8mb4_bin",
    .as_integer = "CAST(% AS SIGNED)",
    .length = "CHAR_LENGTH(%)",
    .matches = "REGEXP",
    .day = DAY,
    .set_timeout = "SET max_statement_time = %",
    .begin_reading = "START TRANSACTION READ ONLY",
    .list_tables = "SHOW TABLES", /* SQLTables() would list those of every database. */
    .has_limit = true,
    .is_typed = true,
};

const sql_dialect sql_standard = {.quote = '"', .as_integer = "%", .is_typed = true};
const sql_dialect sql_standard_with_backticks = {.quote = '`', .as_integer = "%", .is_typed = true};
