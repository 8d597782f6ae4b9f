/* Reads the rows of a batch's file one after another, in little memory however many there are. */
#pragma once

#include "cli/batch/layout.h"

typedef struct {
    const char *path;    /* It is "-" for standard input. */
    const char *charset; /* This and the next may be NULL. */
    const char *column;
    sought_kind kind;
} list_options;

typedef struct {
    size_t number;      /* As a spreadsheet counts it, with the header and empty rows. */
    size_t end;         /* How many bytes of the text have been read with it. */
    const char **cells; /* One for each of the layout's columns. */
    sought wanted;
} list_row;

typedef struct list_file list_file;

list_file *list_file_open(const list_options *options, GError **error);
void list_file_free(list_file *list);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(list_file, list_file_free)

const list_layout *list_file_layout(const list_file *list);
size_t list_file_size(const list_file *list);

/* Reads the next row that is not empty into the arena. Returns false at the end. */
bool list_file_next(list_file *list, arena *arena, list_row *row);

/* Fails if the file has changed while it was read, so that its end may have been missed. */
bool list_file_check(list_file *list, GError **error);
