/* Reads YAML into structs, by tables of keys. Every message begins with the file and line. */
#pragma once

#include "base/arena.h"

#include <stdbool.h>
#include <yaml.h>

typedef struct {
    const char *path;
    yaml_document_t document;
    arena *arena;
    const char *subject; /* what is being read, such as `source "national": `; or "" */
    void *context;
    GError **error;
} settings_reader;

typedef struct setting setting;

/* `field` is the struct's member at the key's offset. */
typedef bool setting_fn(settings_reader *reader, const setting *key, yaml_node_t *value,
                        void *field);

struct setting {
    const char *name;
    setting_fn *read;
    size_t offset;
    size_t most; /* for a number; 0 if there is no limit */
};

/* Reads a mapping in the order of `keys`, which ends with an empty entry. */
bool settings_read(settings_reader *reader, yaml_node_t *mapping, const setting *keys,
                   void *target);

/* Calls `take` for each entry of a mapping whose keys are the user's own. */
typedef bool entry_fn(settings_reader *reader, yaml_node_t *name, yaml_node_t *value, void *target);
bool settings_each(settings_reader *reader, const setting *key, yaml_node_t *mapping,
                   entry_fn *take, void *target);

/* The same for each item of a list, or for a single value; `name` is the item too. */
bool settings_each_item(settings_reader *reader, yaml_node_t *list, entry_fn *take, void *target);

/* The node of that key's name in the mapping, or NULL. */
yaml_node_t *settings_find_key(settings_reader *reader, yaml_node_t *mapping, const char *name);

/* A node's text; NULL unless it is a single value that is not empty. */
const char *settings_text(const yaml_node_t *node);

/* Adds all that a node says to the digest, but for the key `except`. */
void settings_digest(settings_reader *reader, const yaml_node_t *node, const char *except,
                     GChecksum *digest);

/* These return false. The second takes over an error from other code. */
bool settings_fail(settings_reader *reader, const yaml_node_t *node, const char *format, ...)
    G_GNUC_PRINTF(3, 4);
bool settings_blame(settings_reader *reader, const setting *key, const yaml_node_t *node);

/* Such as "srugate.yaml:12", in the reader's arena. */
const char *settings_place(settings_reader *reader, const yaml_node_t *node);

/* ` (did you mean "x"?)` for the one of `names` that `typed` is a slip for, or "". */
const char *settings_suggest(settings_reader *reader, const char *typed, GPtrArray *names);
