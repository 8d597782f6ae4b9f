/* Reads the kinds of value that many keys have. Wherever a text is expected, {env: NAME} or
 * {file: PATH} may say where to read it from. */
#pragma once

#include "base/settings/reader.h"

/* These read into a const char *. */
setting_fn setting_text;        /* It drops the spaces at both ends. */
setting_fn setting_verbatim;    /* It keeps those spaces, as a password needs. */
setting_fn setting_path;        /* A relative path starts at settings_folder(). */
setting_fn setting_ca_file;     /* It is the path of a file that must hold certificates. */
setting_fn setting_web_address; /* It is an http or https address. */
setting_fn setting_pattern;     /* It is a regular expression, for text_matches(). */

/* This reads into a bool. */
setting_fn setting_flag;

/* These read into milliseconds. A timeout must be above zero. */
setting_fn setting_duration, setting_timeout;

/* These read into a size_t, from 1 to the key's `most`. A size may have a unit, as in 64KiB. */
setting_fn setting_count, setting_size;
setting_fn setting_count_or_zero;

/* Gives the full path of the folder that holds the file. */
const char *settings_folder(settings_reader *reader);

/* Says which of the space-separated `words` the value is, from 0. It gives -1 after an error. */
int settings_choose(settings_reader *reader, const setting *key, yaml_node_t *value,
                    const char *words);

/* Sets a bit for each of the `words` that a list holds. The first word has the lowest bit. */
bool settings_choose_many(settings_reader *reader, const setting *key, yaml_node_t *list,
                          const char *words, unsigned *bits);
