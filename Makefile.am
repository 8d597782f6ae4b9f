# YAZ exports some cql_ names of its own, which ours must not replace.
AM_CFLAGS = -std=c11 -fvisibility=hidden -Wall -Wextra $(WERROR) $(SANITIZERS)
AM_CPPFLAGS = -D_GNU_SOURCE -I$(srcdir) -isystem generated \
	$(patsubst -I%,-isystem %,$(LIBRARIES_CFLAGS) $(GSOAP_CFLAGS) $(POSTGRES_CFLAGS) $(ODBC_CFLAGS) \
		$(REDIS_CFLAGS) $(POPPLER_CFLAGS) $(GSF_CFLAGS))
ARFLAGS = cr
LDADD = libsrugate.a $(LIBRARIES_LIBS) $(POSTGRES_LIBS) $(ODBC_LIBS) $(REDIS_LIBS) \
	$(POPPLER_LIBS) $(GSF_LIBS)
srugate_LDADD = $(LDADD) libsoap.a $(GSOAP_LIBS)

bin_PROGRAMS = srugate
check_PROGRAMS = unit-tests
noinst_LIBRARIES = libsrugate.a libsoap.a
TESTS = unit-tests

# Each folder lists its own files.
srugate_SOURCES =
libsrugate_a_SOURCES =
include base/sources.am
include base/io/sources.am
include base/settings/sources.am
include base/text/sources.am
include base/words/sources.am
include base/xml/sources.am
include cql/sources.am
include cql/solr/sources.am
include cql/sql/sources.am
include records/sources.am
include records/citation/sources.am
include records/dc/sources.am
include records/files/sources.am
include records/formats/sources.am
include records/marc/sources.am
include records/match/sources.am
include records/thesaurus/sources.am
include records/works/sources.am
include records/ranking/sources.am
include db/sources.am
include store/sources.am
include backends/sources.am
include backends/catalogue/sources.am
include backends/sql/sources.am
include backends/sru/sources.am
include backends/solr/sources.am
include backends/store/sources.am
include backends/table/sources.am
include backends/z3950/sources.am
include ingest/sources.am
include ingest/archive/sources.am
include ingest/crawl/sources.am
include ingest/describe/sources.am
include ingest/harvest/sources.am
include gateway/access/sources.am
include gateway/cluster/sources.am
include gateway/config/sources.am
include gateway/frontends/sources.am
include gateway/frontends/api/sources.am
include gateway/frontends/archive/sources.am
include gateway/frontends/feed/sources.am
include gateway/frontends/oai/sources.am
include gateway/frontends/sru/sources.am
include gateway/frontends/web/sources.am
include gateway/frontends/z3950/sources.am
include gateway/http/sources.am
include gateway/resolver/sources.am
include gateway/search/sources.am
include gateway/search/browsing/sources.am
include gateway/search/corrections/sources.am
include gateway/search/fetching/sources.am
include gateway/search/holders/sources.am
include gateway/search/list/sources.am
include gateway/search/sets/sources.am
include gateway/server/sources.am
include cli/sources.am
include cli/probe/sources.am
include cli/batch/sources.am
include tests/unit/sources.am

# It needs clang, and CFLAGS=-fsanitize=fuzzer-no-link.
EXTRA_PROGRAMS = fuzzer
fuzzer_SOURCES = tests/fuzz/fuzz.h tests/fuzz/main.c tests/fuzz/parsers.c tests/fuzz/requests.c \
	tests/fuzz/kept_pages.c tests/fuzz/solr.c tests/fuzz/streams.c tests/fuzz/warc.c \
	tests/fuzz/z3950_server.c
fuzzer_LDADD = $(srugate_LDADD)
fuzzer_LDFLAGS = -fsanitize=fuzzer

if WITH_TSAN
libsrugate_a_SOURCES += tests/tsan/glib.c
WRAPPED = $(shell grep '^WRAP' $(srcdir)/tests/tsan/glib.c | grep -o '\<g_[a-z_]*')
AM_LDFLAGS = $(WRAPPED:%=-Wl,--wrap=%)
noinst_PROGRAMS = planted-race
planted_race_SOURCES = tests/tsan/planted_race.c
endif

# gSOAP's library calls into its generated code, which is not ours to keep free of warnings.
nodist_libsoap_a_SOURCES = generated/srwC.c
libsoap_a_CFLAGS = -w $(SANITIZERS)

BUILT_SOURCES = generated/srwC.c generated/srw.wsdl.inc generated/openapi.json.inc \
	generated/pages.inc generated/systems.inc
CLEANFILES = generated/*

generated/srwC.c: gateway/frontends/sru/srw.gsoap
	$(AM_V_GEN)$(MKDIR_P) generated && \
	$(SOAPCPP2) -c -w -x -psrw -dgenerated $< 2>generated/log || { cat generated/log; false; }

generated/srw.wsdl.inc: gateway/frontends/sru/srw.wsdl
generated/openapi.json.inc: gateway/frontends/api/openapi.json
generated/srw.wsdl.inc generated/openapi.json.inc:
	$(AM_V_GEN)$(MKDIR_P) generated && od -An -v -tx1 $^ | sed "s/ \(..\)/'\\\\x\1',/g" >$@

# The pages' files, their translations and the systems' profiles are built in, and installed too, for
# a library to copy and change.
pagesdir = $(pkgdatadir)/pages
pages_DATA = $(wildcard $(srcdir)/etc/pages/*)
languagesdir = $(pkgdatadir)/languages
languages_DATA = $(wildcard $(srcdir)/etc/languages/*.po)
systemsdir = $(pkgdatadir)/systems
systems_DATA = $(wildcard $(srcdir)/etc/systems/*.yaml)

generated/%.mo: etc/languages/%.po
	$(AM_V_GEN)$(MKDIR_P) generated && $(MSGFMT) --check-format --check-domain -o $@ $<

generated/pages.inc: $(pages_DATA) $(patsubst %.po,generated/%.mo,$(notdir $(languages_DATA)))
generated/systems.inc: $(systems_DATA)
generated/pages.inc generated/systems.inc:
	$(AM_V_GEN)$(MKDIR_P) generated && for file in $^; do \
	    echo "{\"$${file##*/}\", $$(wc -c <"$$file"), (const char[]){" && \
	    od -An -v -tx1 "$$file" | sed "s/ \(..\)/'\\\\x\1',/g" && echo "0}}," || exit 1; \
	done >$@

unitdir = $(prefix)/lib/systemd/system
unit_DATA = generated/srugate.service
generated/srugate.service: etc/srugate.service.in Makefile
	$(AM_V_GEN)$(MKDIR_P) generated && \
	sed -e 's|[@]bindir@|$(bindir)|' -e 's|[@]sysconfdir@|$(sysconfdir)|' $< >$@

completiondir = $(datadir)/bash-completion/completions
dist_completion_DATA = etc/completion/srugate
dist_man_MANS = etc/srugate.1
dist_doc_DATA = README.md CHANGELOG.md etc/srugate.yaml
manualdir = $(docdir)/docs
manual_DATA = $(wildcard $(srcdir)/docs/*)

# EXTRA_DIST takes whole folders, with whatever a build has left in them.
dist-hook:
	find $(distdir) \( -name __pycache__ -o -name .deps -o -name .dirstamp -o -name '*.o' \) \
	    -prune -exec rm -rf {} +

EXTRA_DIST = gateway/frontends/sru/srw.gsoap gateway/frontends/sru/srw.wsdl quickstart $(wildcard $(srcdir)/bench/*.py) \
	gateway/frontends/api/openapi.json debian docs etc tests \
	.ci .clang-format .clang-tidy .flake8

.PHONY: bench messages tidy
messages:
	$(srcdir)/etc/languages/update

bench: srugate
	SRUGATE=$(abs_builddir)/srugate /usr/bin/python3 $(srcdir)/bench/run.py

OWN_CODE = $(filter %.c,$(srugate_SOURCES) $(libsrugate_a_SOURCES) $(unit_tests_SOURCES) \
	$(fuzzer_SOURCES))
tidy: $(OWN_CODE:%=tidy/%)
tidy/%: % $(BUILT_SOURCES)
	$(AM_V_at)clang-tidy --quiet $< -- $(DEFS) $(AM_CPPFLAGS) -std=c11 -fno-caret-diagnostics
