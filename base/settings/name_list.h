/* Reads lists of names whose letter case does not matter, such as groups. */
#pragma once

#include "base/settings/reader.h"

/* The names are in lower case, and the list ends with NULL. */
typedef const char **name_list;

/* These read into a name_list. */
setting_fn setting_groups, setting_origins;

/* Gives a new list with the names of both. `names` may be NULL. */
name_list names_join(arena *arena, name_list names, name_list more);
