/* Brings web addresses to one form, so that two ways to write an address compare as equal. */
#pragma once

#include <glib.h>

/* Resolves `reference` against `base`, which may be NULL, and gives an address in ASCII that the
 * caller frees. It has a host in lower case, no default port, no dot segments and no fragment, and
 * its percent-encoding is that of web_address_encode(). It is NULL unless the result is an http or
 * https address without a user's name. */
char *web_address_resolve(const char *base, const char *reference);

/* Percent-encodes what an address may not hold, such as spaces and Chinese. Of what is encoded
 * already, it decodes letters, digits and "-._~", and puts the rest in upper case. */
char *web_address_encode(const char *text);

/* Gives the path and the query of an address from web_address_resolve(). */
const char *web_address_path(const char *address);
