/* Reading a thesaurus. tests/e2e/test_subjects.py tries the directory that is made of one. */
#include "records/thesaurus/finding.h"
#include "records/thesaurus/reading.h"
#include "tests/unit/unit.h"

#include <glib/gstdio.h>
#include <string.h>

#define CONCEPTS                                                                                   \
    "<rdf:RDF xmlns:rdf='http://www.w3.org/1999/02/22-rdf-syntax-ns#'>"                            \
    "<Concept rdf:about='a:1'><prefLabel>Salt</prefLabel></Concept>"                               \
    "<Concept rdf:about='a:2'><prefLabel>Saltpetre</prefLabel>"                                    \
    "<deprecated>true</deprecated></Concept></rdf:RDF>"

/* Gives what is suggested for "salt", or why the file is refused. */
static char *suggestions_from(const char *content)
{
    g_autofree char *path = NULL;
    g_close(g_file_open_tmp(NULL, &path, NULL), NULL);
    g_assert_true(g_file_set_contents_full(path, content, -1, 0, 0600, NULL));
    g_autoptr(GError) error = NULL;
    g_autoptr(thesaurus) read =
        thesaurus_read(&(thesaurus_file){path, "test", LIST_SUBJECTS}, 1, &error);
    g_unlink(path);
    if (!read)
        return g_strdup(error->message);
    g_autoptr(GPtrArray) labels = g_ptr_array_new();
    thesaurus_suggest(read, "salt", false, 10, labels);
    g_ptr_array_add(labels, NULL);
    return g_strjoinv("|", (char **)labels->pdata);
}

TEST(thesaurus, an_obsolete_heading_is_not_suggested)
{
    g_autofree char *skos = suggestions_from(CONCEPTS);
    g_assert_cmpstr(skos, ==, "Salt");
    g_autofree char *marc =
        suggestions_from("=LDR  00000nz  a2200000n  4500\n=150  \\\\$aSalt\n\n"
                         "=LDR  00000dz  a2200000n  4500\n=150  \\\\$aSaltpetre\n");
    g_assert_cmpstr(marc, ==, "Salt");
}

TEST(thesaurus, skos_is_told_by_its_element)
{
    g_autofree char *after_licence = g_strdup_printf("<!--%20000s-->" CONCEPTS, "Licence");
    g_autofree char *skos = suggestions_from(after_licence);
    g_assert_cmpstr(skos, ==, "Salt");
    g_autofree char *marc =
        suggestions_from("=LDR  00000nz  a2200000n  4500\n=150  \\\\$aSalt\n=670  \\\\$ardf:RDF\n");
    g_assert_cmpstr(marc, ==, "Salt");
}

TEST(thesaurus, a_damaged_file_is_refused_with_its_fault)
{
    g_autofree char *message = suggestions_from("\x1F\x8B\x08 and no more");
    g_assert_nonnull(strstr(message, "it is a gzip file that is damaged or cut short"));
}
