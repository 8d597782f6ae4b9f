/* Readers for the kinds of value that many keys have. */
#pragma once

#include "gateway/config/settings.h"

/* Into a const char *, a bool, milliseconds, and two kinds of size_t. In the place of a text,
 * {env: NAME} or {file: PATH} says where to read it. */
setting_fn setting_text, setting_flag, setting_duration, setting_count, setting_size;

/* Text that keeps the spaces at its ends, as a password must; and the path of certificates. */
setting_fn setting_verbatim, setting_ca_file;

/* The name of a charset, interned; and an http or https address. */
setting_fn setting_charset, setting_web_address;

/* A duration above zero; and a path, which starts at the file's folder. */
setting_fn setting_timeout, setting_path;
const char *settings_folder(settings_reader *reader);

/* Which of the space-separated `words` the value is, from 0; or -1, after an error. */
int settings_choose(settings_reader *reader, const setting *key, yaml_node_t *value,
                    const char *words);

/* Sets the bit for each of the words that a list holds. */
bool settings_choose_many(settings_reader *reader, const setting *key, yaml_node_t *list,
                          const char *words, unsigned *bits);
