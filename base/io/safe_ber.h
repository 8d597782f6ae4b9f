/* Reads the Z39.50 messages of a target or a client. YAZ's decoder writes through a null pointer
 * when a string comes in BER's constructed form, and follows nested values to any depth. So each
 * message is checked and copied here before YAZ sees it. */
#pragma once

#include <glib.h>
#include <stdbool.h>
#include <yaz/z-core.h>

/* How much of an incomplete message has been measured. It starts zeroed. */
typedef struct {
    size_t length; /* The message is known to be at least this long. */
    size_t open;   /* values of indefinite length whose ends have yet to come */
} safe_ber_progress;

/* Returns the length of the message at the start of the bytes, 0 if it is incomplete, or -1 if it
 * is not Z39.50. There must be at least one byte. Unlike YAZ's completeBER(), it reads only the
 * bytes that have come since the last call. */
gssize safe_ber_measure(safe_ber_progress *progress, const char *bytes, size_t length);

/* They keep a message from overflowing the stack, and from holding up the loop. */
typedef struct {
    int depth;
    size_t values;
} safe_ber_limits;

/* Decodes a message into the decoder's memory. Returns NULL if it is not valid, holds a constructed
 * string that is not empty, or exceeds the limits. */
Z_APDU *safe_ber_decode(ODR decoder, const char *message, int length, safe_ber_limits limits);
