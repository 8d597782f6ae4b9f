/* The back end for a remote SRU server. */
#pragma once

#include "backends/source.h"

extern const backend backend_sru;
