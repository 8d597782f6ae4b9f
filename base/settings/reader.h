/* Reads YAML into structs, by tables of keys. A function that fails sets the reader's error, whose
 * message begins with the file and line. */
#pragma once

#include "base/arena.h"

#include <stdbool.h>
#include <yaml.h>

typedef struct {
    const char *path;
    yaml_document_t document;
    arena *arena;        /* It holds all that is read. */
    const char *subject; /* What is being read, such as `source "national": `; or "". */
    void *context;       /* It is for whoever made the reader. Back ends do not use it. */
    GError **error;
} settings_reader;

typedef struct setting setting;

/* Reads one key's value. `field` is the struct's member at the key's offset. */
typedef bool setting_fn(settings_reader *reader, const setting *key, yaml_node_t *value,
                        void *field);

/* One row of a table of keys. The table ends with {0}. */
struct setting {
    const char *name;
    setting_fn *read;
    size_t offset;
    size_t most; /* The greatest value of a number, or 0 if there is no limit. */
};

bool settings_table_has(const setting *keys, const char *name);

/* Fails unless the node is a mapping whose keys are all in the table, and none is given twice. */
bool settings_check_keys(settings_reader *reader, yaml_node_t *mapping, const setting *keys);

/* Reads those of the keys that the mapping has, and ignores its others. They are read in the order
 * of the table, so a key may depend on an earlier one, or override what that has set. */
bool settings_read_values(settings_reader *reader, yaml_node_t *mapping, const setting *keys,
                          void *target);

/* Calls settings_check_keys() and then settings_read_values(). */
bool settings_read(settings_reader *reader, yaml_node_t *mapping, const setting *keys,
                   void *target);

typedef bool settings_item_fn(settings_reader *reader, yaml_node_t *name, yaml_node_t *value,
                              void *target);

/* Calls `take` for each pair of a mapping whose keys the user chooses, such as names of sources. */
bool settings_for_each_pair(settings_reader *reader, const setting *key, yaml_node_t *mapping,
                            settings_item_fn *take, void *target);

/* Calls `take` for each item of a list, or once for a single value. The item is passed as both
 * `name` and `value`. */
bool settings_for_each_item(settings_reader *reader, yaml_node_t *list, settings_item_fn *take,
                            void *target);

/* Gives the node of the key itself, or NULL if the node is no mapping or lacks that key. */
yaml_node_t *settings_find_key(settings_reader *reader, yaml_node_t *mapping, const char *name);

/* Gives the node of that key's value, or NULL. */
yaml_node_t *settings_find_value(settings_reader *reader, yaml_node_t *mapping, const char *name);

/* Gives a node's text, or NULL unless it is a single value that is not empty. */
const char *settings_text(const yaml_node_t *node);

/* Adds all that a node says to the digest, apart from the key `except`. */
void settings_digest(settings_reader *reader, const yaml_node_t *node, const char *except,
                     GChecksum *digest);

/* Sets the reader's error, and returns false. */
bool settings_fail(settings_reader *reader, const yaml_node_t *node, const char *format, ...)
    G_GNUC_PRINTF(3, 4);

/* Puts the place and the key before an error that other code has set, and returns false. */
bool settings_blame(settings_reader *reader, const setting *key, const yaml_node_t *node);

/* Gives the node's place, such as "srugate.yaml:12". */
const char *settings_where(settings_reader *reader, const yaml_node_t *node);

/* Gives ` (did you mean "x"?)` if `typed` is one of `names` with a typo, and otherwise "". */
const char *settings_suggest(settings_reader *reader, const char *typed, GPtrArray *names);
