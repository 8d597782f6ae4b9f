/* The config file. */
#pragma once

#include "gateway/config/config.h"

/* The defaults if `path` is NULL. An error gives the file, the line and the cause. */
config *config_load(const char *path, GError **error);
