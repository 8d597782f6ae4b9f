/* What the libFuzzer harnesses share. Beyond not crashing, each checks what its code promises. */
#pragma once

#include "records/record.h"

/* The input has a NUL after its end. */
typedef void harness_fn(const char *input, size_t length);

harness_fn fuzz_cql, fuzz_sort_keys, fuzz_record_file, fuzz_kbart, fuzz_openurl, fuzz_soap,
    fuzz_z3950, fuzz_z3950_server, fuzz_kept_page, fuzz_solr, fuzz_warc;

/* These set what the streams of streams.c bring. The loop stops when a client's stream is freed. */
void fuzz_set_target_replies(const char *bytes, size_t length);
void fuzz_set_client_requests(const char *bytes, size_t length);

/* Ends the program unless the text is well-formed XML in UTF-8. */
void fuzz_require_xml(const GString *text);
