/* Rewrites a clause in simpler terms, for a catalogue that cannot take it as it is. Each function
 * gives NULL if it has nothing simpler to offer, so repeating them always comes to an end. */
#pragma once

#include "cql/features.h"

/* Gives a query with the same hits, whose clauses each have one word, phrase or spelling:
 *
 *     title any "salt sugar"    title adj salt or title adj sugar
 *     language = cs             language = cze
 *     isbn = 8070231491         isbn = 8070231491 or isbn = 80-7023-149-1 or ...
 *
 * With `hyphenates`, an ISBN gets every way of placing its hyphens. */
const cql_node *cql_spell_out(arena *arena, const cql_match *match, bool hyphenates);

/* Gives a query that has all the hits of the clause, and may have more:
 *
 *     title == "white plague"   title adj "white plague"
 *     title adj "white plague"  title all "white plague"
 *     title = pl?gue            title = pl*
 */
const cql_node *cql_widen(arena *arena, const cql_match *match);

/* Gives a wider query, without what the regular expression `reserved` finds in the term. */
const cql_node *cql_without_reserved(arena *arena, const cql_match *match, const char *reserved);
