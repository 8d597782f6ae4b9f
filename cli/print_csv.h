/* Prints a list of hits as CSV, and gives the cells that a batch's rows have too. */
#pragma once

#include "base/io/csv_writer.h"
#include "gateway/frontends/hit_view.h"

/* Prints the header before the first page. A work has a row for each of its editions. */
void print_csv_hits(csv_writer *csv, const result_page *page, bool is_of_works,
                    link_resolver resolver);

/* Such as "city (F 123, available); town". The text is in the arena. */
const char *holders_as_text(arena *arena, const holder *holders);

/* Such as "city:b77; town:1204". */
const char *record_ids_as_text(arena *arena, const holder *holders);

/* Gives the year of publication in four digits, or NULL. */
const char *year_as_text(const hit_view *view);
