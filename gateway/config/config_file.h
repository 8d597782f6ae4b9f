/* Reads a config file. config_file.c has the table of its top-level keys. */
#pragma once

#include "gateway/config/config.h"

/* Gives the defaults if `path` is NULL. An error gives the file, the line and the cause. */
config *config_load(const char *path, GError **error);
