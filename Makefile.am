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

srugate_SOURCES = \
	gateway/cli/backup.c \
	gateway/cli/check.c \
	gateway/cli/command.c gateway/cli/command.h \
	gateway/cli/cql.c \
	gateway/cli/describe.c \
	gateway/cli/export.c \
	gateway/cli/harvest.c \
	gateway/cli/load.c \
	gateway/cli/main.c \
	gateway/cli/page_explain.c gateway/cli/page_explain.h \
	gateway/cli/page_json.c gateway/cli/page_json.h \
	gateway/cli/page_table.c gateway/cli/page_table.h \
	gateway/cli/password.c \
	gateway/cli/probe.c \
	gateway/cli/search.c \
	gateway/cli/serve.c \
	gateway/cli/verify.c

libsrugate_a_SOURCES = \
	backends/backends.c backends/backends.h \
	backends/reach.c backends/reach.h \
	backends/settings.h \
	backends/source.c backends/source.h \
	backends/sql/address.h \
	backends/sql/db/db.c backends/sql/db/db.h \
	backends/sql/db/driver.h \
	backends/sql/db/functions.c backends/sql/db/functions.h \
	backends/sql/db/sqlite.c backends/sql/db/sqlite_connection.h \
	backends/sql/db/sqlite_guard.c backends/sql/db/sqlite_guard.h \
	backends/sql/db/sqlite_logs.c backends/sql/db/sqlite_logs.h \
	backends/sql/db/sqlite_pages.c backends/sql/db/sqlite_pages.h \
	backends/sql/db/sqlite_store.c backends/sql/db/sqlite_store.h \
	backends/sql/db/sqlite_vfs.c backends/sql/db/sqlite_vfs.h \
	backends/sql/jobs.c backends/sql/jobs.h \
	backends/sql/store/absent.c backends/sql/store/absent.h \
	backends/sql/store/entry.c backends/sql/store/entry.h \
	backends/sql/store/harvests.c backends/sql/store/harvests.h \
	backends/sql/store/held.c backends/sql/store/held.h \
	backends/sql/store/in_postgres.c \
	backends/sql/store/in_sqlite.c \
	backends/sql/store/items.c backends/sql/store/items.h \
	backends/sql/store/loading.c backends/sql/store/loading.h \
	backends/sql/store/provenance.c backends/sql/store/provenance.h \
	backends/sql/store/published.c backends/sql/store/published.h \
	backends/sql/store/rank.c backends/sql/store/rank.h \
	backends/sql/store/restriction.c backends/sql/store/restriction.h \
	backends/sql/store/scan.c backends/sql/store/scan.h \
	backends/sql/store/sort.c backends/sql/store/sort.h \
	backends/sql/store/source.c \
	backends/sql/store/store.c backends/sql/store/store.h \
	backends/sql/store/titles.c backends/sql/store/titles.h \
	backends/sql/store/transfer.c backends/sql/store/transfer.h \
	backends/sql/store/verify.c backends/sql/store/verify.h \
	backends/sql/store/vocabulary.c backends/sql/store/vocabulary.h \
	backends/sql/store/writer.c backends/sql/store/writer.h \
	backends/sql/table/hits.c backends/sql/table/hits.h \
	backends/sql/table/judge.c backends/sql/table/judge.h \
	backends/sql/table/layout.c backends/sql/table/layout.h \
	backends/sql/table/rows.c backends/sql/table/rows.h \
	backends/sql/table/source.c \
	backends/sql/words.c backends/sql/words.h \
	backends/sru/replies.c backends/sru/replies.h \
	backends/sru/requests.c backends/sru/requests.h \
	backends/sru/server.c \
	backends/z3950/address.c backends/z3950/address.h \
	backends/z3950/opac.c backends/z3950/opac.h \
	backends/z3950/pool.c backends/z3950/pool.h \
	backends/z3950/replies.c backends/z3950/replies.h \
	backends/z3950/requests.c backends/z3950/requests.h \
	backends/z3950/screening.c backends/z3950/screening.h \
	backends/z3950/session.c backends/z3950/session.h \
	backends/z3950/target.c \
	backends/z3950/terms.c backends/z3950/terms.h \
	base/append.h \
	base/arena.c base/arena.h \
	base/date.c base/date.h \
	base/diag.c base/diag.h \
	base/distance.c base/distance.h \
	base/error.h \
	base/fair_queue.c base/fair_queue.h \
	base/fold.c base/fold.h \
	base/histogram.h \
	base/http_client.c base/http_client.h \
	base/http_status.h \
	base/http_transfer.c base/http_transfer.h \
	base/identifier.c base/identifier.h \
	base/input_file.c base/input_file.h \
	base/language.c base/language.h \
	base/log.c base/log.h \
	base/loop.c base/loop.h \
	base/moment.c base/moment.h \
	base/network.c base/network.h \
	base/quantity.c base/quantity.h \
	base/redis.h \
	base/scan.h \
	base/secret.c base/secret.h \
	base/spelt_date.c base/spelt_date.h \
	base/stream.c base/stream.h \
	base/tasks.c base/tasks.h \
	base/template.c base/template.h \
	base/text.c base/text.h \
	base/tls.c base/tls.h \
	base/unfold.c base/unfold.h \
	base/usage.c base/usage.h \
	base/workers.c base/workers.h \
	base/xml_mending.c base/xml_mending.h \
	base/xml_parser.c base/xml_parser.h \
	base/xml_reader.c base/xml_reader.h \
	base/xml_writer.c base/xml_writer.h \
	cql/from_pqf.c cql/from_pqf.h \
	cql/index.c cql/index.h \
	cql/index_map.c cql/index_map.h \
	cql/keywords.c cql/keywords.h \
	cql/lenient.c cql/lenient.h \
	cql/lexer.c cql/lexer.h \
	cql/meaning.c cql/meaning.h \
	cql/parser.c cql/parser.h \
	cql/properties.c cql/properties.h \
	cql/scope.c cql/scope.h \
	cql/sql/bounds.c cql/sql/bounds.h \
	cql/sql/condition.c cql/sql/condition.h \
	cql/sql/dialect.c cql/sql/dialect.h \
	cql/sql/for_store.c cql/sql/for_store.h \
	cql/sql/for_table.c cql/sql/for_table.h \
	cql/sql/pattern.c cql/sql/pattern.h \
	cql/sql/spelling.c cql/sql/spelling.h \
	cql/sql/statement.c cql/sql/statement.h \
	cql/to_cql.c cql/to_cql.h \
	cql/to_pqf.c cql/to_pqf.h \
	cql/to_remote.c cql/to_remote.h \
	cql/to_xcql.c cql/to_xcql.h \
	cql/tree.c cql/tree.h \
	gateway/config/access.c gateway/config/access.h \
	gateway/config/config.c gateway/config/config.h \
	gateway/config/config_file.c gateway/config/config_file.h \
	gateway/config/credentials.c gateway/config/credentials.h \
	gateway/config/describing.c gateway/config/describing.h \
	gateway/config/harvest_entry.c gateway/config/harvest_entry.h \
	gateway/config/linking.c gateway/config/linking.h \
	gateway/config/redis_entry.c gateway/config/redis_entry.h \
	gateway/config/rights.c gateway/config/rights.h \
	gateway/config/schema_entry.c gateway/config/schema_entry.h \
	gateway/config/settings.c gateway/config/settings.h \
	gateway/config/source_entry.c gateway/config/source_entry.h \
	gateway/config/store_rights.c gateway/config/store_rights.h \
	gateway/config/twins.c gateway/config/twins.h \
	gateway/config/values.c gateway/config/values.h \
	gateway/config/yaml_file.c gateway/config/yaml_file.h \
	gateway/ingest/describe/authorities.c gateway/ingest/describe/authorities.h \
	gateway/ingest/describe/checking.c gateway/ingest/describe/checking.h \
	gateway/ingest/describe/document.c gateway/ingest/describe/document.h \
	gateway/ingest/describe/extraction.c gateway/ingest/describe/extraction.h \
	gateway/ingest/describe/extractor.c gateway/ingest/describe/extractor.h \
	gateway/ingest/describe/html.c \
	gateway/ingest/describe/html_text.c gateway/ingest/describe/html_text.h \
	gateway/ingest/describe/keywords.c gateway/ingest/describe/keywords.h \
	gateway/ingest/describe/rdf.c \
	gateway/ingest/describe/reading.c gateway/ingest/describe/reading.h \
	gateway/ingest/describe/renewal.c gateway/ingest/describe/renewal.h \
	gateway/ingest/describe/shelf.c gateway/ingest/describe/shelf.h \
	gateway/ingest/describe/urn.c gateway/ingest/describe/urn.h \
	gateway/ingest/export.c gateway/ingest/export.h \
	gateway/ingest/harvest/address.c \
	gateway/ingest/harvest/copies.c gateway/ingest/harvest/copies.h \
	gateway/ingest/harvest/harvest.c gateway/ingest/harvest/harvest.h \
	gateway/ingest/harvest/intake.c gateway/ingest/harvest/intake.h \
	gateway/ingest/harvest/leftovers.c gateway/ingest/harvest/leftovers.h \
	gateway/ingest/harvest/loss.c gateway/ingest/harvest/loss.h \
	gateway/ingest/harvest/mirror.c \
	gateway/ingest/harvest/move.c gateway/ingest/harvest/move.h \
	gateway/ingest/harvest/origin.h \
	gateway/ingest/harvest/reader.c gateway/ingest/harvest/reader.h \
	gateway/ingest/harvest/repository.c gateway/ingest/harvest/repository.h \
	gateway/ingest/harvest/schedule.c gateway/ingest/harvest/schedule.h \
	gateway/ingest/harvest/web.c gateway/ingest/harvest/web.h \
	gateway/ingest/file_charset.c gateway/ingest/file_charset.h \
	gateway/ingest/load.c gateway/ingest/load.h \
	gateway/ingest/progress.c gateway/ingest/progress.h \
	gateway/ingest/read_ahead.c gateway/ingest/read_ahead.h \
	gateway/probe/database.c \
	gateway/probe/entry.c gateway/probe/entry.h \
	gateway/probe/explain.c gateway/probe/explain.h \
	gateway/probe/probe.h \
	gateway/probe/survey.c gateway/probe/survey.h \
	gateway/probe/survey_access.c \
	gateway/probe/survey_charsets.c \
	gateway/probe/survey_queries.c \
	gateway/probe/trials.c gateway/probe/trials.h \
	gateway/protocol/exchange.c gateway/protocol/exchange.h \
	gateway/protocol/explain.c gateway/protocol/explain.h \
	gateway/protocol/feed.c gateway/protocol/feed.h \
	gateway/protocol/oai/formats.c gateway/protocol/oai/formats.h \
	gateway/protocol/oai/provider.c gateway/protocol/oai/provider.h \
	gateway/protocol/oai/reply.c gateway/protocol/oai/reply.h \
	gateway/protocol/oai/request.c gateway/protocol/oai/request.h \
	gateway/protocol/page_reply.c gateway/protocol/page_reply.h \
	gateway/protocol/pages/describe_form.c gateway/protocol/pages/describe_form.h \
	gateway/protocol/pages/describe_page.c \
	gateway/protocol/pages/export_page.c \
	gateway/protocol/pages/hit_file.c gateway/protocol/pages/hit_file.h \
	gateway/protocol/pages/hit_view.c gateway/protocol/pages/hit_view.h \
	gateway/protocol/pages/integrate_page.c \
	gateway/protocol/pages/pages.h \
	gateway/protocol/pages/record_page.c \
	gateway/protocol/pages/resolver_choice.c gateway/protocol/pages/resolver_choice.h \
	gateway/protocol/pages/resolver_page.c \
	gateway/protocol/pages/search_form.c gateway/protocol/pages/search_form.h \
	gateway/protocol/pages/search_page.c \
	gateway/protocol/pages/site.c gateway/protocol/pages/site.h \
	gateway/protocol/pages/status_page.c \
	gateway/protocol/parameters.c gateway/protocol/parameters.h \
	gateway/protocol/rss.c gateway/protocol/rss.h \
	gateway/protocol/scan_reply.c gateway/protocol/scan_reply.h \
	gateway/protocol/search_reply.c gateway/protocol/search_reply.h \
	gateway/protocol/soap.c gateway/protocol/soap.h \
	gateway/protocol/sru.c gateway/protocol/sru.h \
	gateway/protocol/sru_facets.c gateway/protocol/sru_facets.h \
	gateway/protocol/sru_request.c gateway/protocol/sru_request.h \
	gateway/protocol/sru_sources.c gateway/protocol/sru_sources.h \
	gateway/protocol/sru_writer.c gateway/protocol/sru_writer.h \
	gateway/protocol/wsdl.c gateway/protocol/wsdl.h \
	gateway/resolver/coverage.c gateway/resolver/coverage.h \
	gateway/resolver/delimited.c gateway/resolver/delimited.h \
	gateway/resolver/finder.c gateway/resolver/finder.h \
	gateway/resolver/kbart.c gateway/resolver/kbart.h \
	gateway/resolver/knowledge.c gateway/resolver/knowledge.h \
	gateway/resolver/likeness.c gateway/resolver/likeness.h \
	gateway/resolver/services.c gateway/resolver/services.h \
	gateway/search/arrival.c gateway/search/arrival.h \
	gateway/search/assembly.c gateway/search/assembly.h \
	gateway/search/bookmark.c gateway/search/bookmark.h \
	gateway/search/branch.c gateway/search/branch.h \
	gateway/search/breaker.c gateway/search/breaker.h \
	gateway/search/detour.c \
	gateway/search/facets.c gateway/search/facets.h \
	gateway/search/hit.c gateway/search/hit.h \
	gateway/search/hit_list.c gateway/search/hit_list.h \
	gateway/search/hit_list_growth.c gateway/search/hit_list_private.h \
	gateway/search/incoming.c gateway/search/incoming.h \
	gateway/search/journal.c gateway/search/journal.h \
	gateway/search/merger.c gateway/search/merger.h \
	gateway/search/page.c gateway/search/page.h \
	gateway/search/plan.h \
	gateway/search/page_series.c gateway/search/page_series.h \
	gateway/search/paging_history.c gateway/search/paging_history.h \
	gateway/search/planning.c gateway/search/planning.h \
	gateway/search/record_key.c gateway/search/record_key.h \
	gateway/search/relevance.c gateway/search/relevance.h \
	gateway/search/request.h \
	gateway/search/result_set.c gateway/search/result_set.h \
	gateway/search/scan.c gateway/search/scan.h \
	gateway/search/searcher.c gateway/search/searcher.h \
	gateway/search/seats.c gateway/search/seats.h \
	gateway/search/set_cache.c gateway/search/set_cache.h \
	gateway/search/set_entry.c gateway/search/set_entry.h \
	gateway/search/sort_keys.c gateway/search/sort_keys.h \
	gateway/search/step.c gateway/search/step.h \
	gateway/search/tail.c gateway/search/tail.h \
	gateway/server/access_log.c gateway/server/access_log.h \
	gateway/server/addresses.c gateway/server/addresses.h \
	gateway/server/allowance.c gateway/server/allowance.h \
	gateway/server/caller.c gateway/server/caller.h \
	gateway/server/certificate.c gateway/server/certificate.h \
	gateway/server/cors.c gateway/server/cors.h \
	gateway/server/daemon.c gateway/server/daemon.h \
	gateway/server/edition.c gateway/server/edition.h \
	gateway/server/gate.c gateway/server/gate.h \
	gateway/server/guest.c gateway/server/guest.h \
	gateway/server/house.h \
	gateway/server/ledger.c gateway/server/ledger.h \
	gateway/server/listener.c gateway/server/listener.h \
	gateway/server/memory_trimmer.c gateway/server/memory_trimmer.h \
	gateway/server/metrics.c gateway/server/metrics.h \
	gateway/server/passwords.c gateway/server/passwords.h \
	gateway/server/routes.c gateway/server/routes.h \
	gateway/server/server.c gateway/server/server.h \
	gateway/server/traffic.c gateway/server/traffic.h \
	gateway/server/visit.c gateway/server/visit.h \
	records/charset.c records/charset.h \
	records/charset_doubt.c records/charset_doubt.h \
	records/citation.c records/citation.h \
	records/crosswalk.h \
	records/dc.c records/dc.h \
	records/dc_to_marc.c \
	records/dcxml.c records/dcxml.h \
	records/enumeration.c records/enumeration.h \
	records/filing.c records/filing.h \
	records/foreign/ccf.c records/foreign/ccf.h \
	records/foreign/conversion.c records/foreign/conversion.h \
	records/foreign/feed.c records/foreign/feed.h \
	records/foreign/feed_text.c records/foreign/feed_text.h \
	records/foreign/mods.h \
	records/foreign/mods_reader.c \
	records/foreign/mods_writer.c \
	records/foreign/oai_marc.c records/foreign/oai_marc.h \
	records/foreign/outline.c records/foreign/outline.h \
	records/foreign/unimarc.c records/foreign/unimarc.h \
	records/formats.c records/formats.h \
	records/holding.c records/holding.h \
	records/iso2709.c records/iso2709.h \
	records/link_template.c records/link_template.h \
	records/links.c records/links.h \
	records/marc.c records/marc.h \
	records/marc_text.c records/marc_text.h \
	records/marc_to_dc.c \
	records/marcxml.c records/marcxml.h \
	records/match/carrier.c records/match/carrier.h \
	records/match/evidence.c records/match/evidence.h \
	records/match/extent.c records/match/extent.h \
	records/match/fullness.c records/match/fullness.h \
	records/match/lone_letters.c records/match/lone_letters.h \
	records/match/match.c records/match/match.h \
	records/match/numerals.c records/match/numerals.h \
	records/match/profile.c records/match/profile.h \
	records/match/profile_equal.c \
	records/match/signs.c records/match/signs.h \
	records/match/title_form.c records/match/title_form.h \
	records/match/title_labels.c records/match/title_labels.h \
	records/match/title_notes.c records/match/title_notes.h \
	records/match/wording.c records/match/wording.h \
	records/openurl.c records/openurl.h \
	records/openurl_reader.c records/openurl_reader.h \
	records/openurl_values.c records/openurl_values.h \
	records/qualified/forms.c records/qualified/forms.h \
	records/qualified/terms.c records/qualified/terms.h \
	records/record.c records/record.h \
	records/record_file.c records/record_file.h \
	records/record_stream.c records/record_stream.h \
	records/references.c records/references.h \
	records/revision.c records/revision.h \
	records/sorting.c records/sorting.h \
	records/stylesheet.c records/stylesheet.h \
	records/xml_file.c records/xml_file.h

if WITH_POSTGRES
libsrugate_a_SOURCES += backends/sql/db/postgres.c
endif
if WITH_REDIS
libsrugate_a_SOURCES += base/redis.c
else
libsrugate_a_SOURCES += base/redis_absent.c
endif
if WITH_POPPLER
libsrugate_a_SOURCES += gateway/ingest/describe/pdf.c
endif
if WITH_GSF
libsrugate_a_SOURCES += gateway/ingest/describe/container.c gateway/ingest/describe/container.h
libsrugate_a_SOURCES += gateway/ingest/describe/ole.c gateway/ingest/describe/zip.c
endif
if WITH_ODBC
libsrugate_a_SOURCES += backends/sql/db/odbc.c
endif

unit_tests_SOURCES = \
	tests/unit/base.c \
	tests/unit/cql.c \
	tests/unit/fair_queue.c \
	tests/unit/main.c \
	tests/unit/paging.c \
	tests/unit/records.c \
	tests/unit/resolver.c \
	tests/unit/simulation.c tests/unit/simulation.h \
	tests/unit/twins.c \
	tests/unit/unit.h \
	tests/unit/xml.c

# It needs clang, and CFLAGS=-fsanitize=fuzzer-no-link.
EXTRA_PROGRAMS = fuzzer
fuzzer_SOURCES = tests/fuzz/fuzz.h tests/fuzz/main.c tests/fuzz/parsers.c tests/fuzz/requests.c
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

BUILT_SOURCES = generated/srwC.c generated/srw.wsdl.inc generated/pages.inc
CLEANFILES = generated/*

generated/srwC.c: gateway/protocol/srw.gsoap
	$(AM_V_GEN)$(MKDIR_P) generated && \
	$(SOAPCPP2) -c -w -x -psrw -dgenerated $< 2>generated/log || { cat generated/log; false; }

generated/%.inc: gateway/protocol/%
	$(AM_V_GEN)$(MKDIR_P) generated && od -An -v -tx1 $< | sed "s/ \(..\)/'\\\\x\1',/g" >$@

# The pages' files are built in, and installed too, for a library to copy and change.
pagesdir = $(pkgdatadir)/pages
pages_DATA = $(wildcard $(srcdir)/etc/pages/*)

generated/pages.inc: $(pages_DATA)
	$(AM_V_GEN)$(MKDIR_P) generated && for file in $^; do \
	    echo "{\"$${file##*/}\", (const char[]){" && \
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

dist-hook:
	find $(distdir) -name __pycache__ -prune -exec rm -rf {} +

EXTRA_DIST = gateway/protocol/srw.gsoap gateway/protocol/srw.wsdl quickstart $(wildcard $(srcdir)/bench/*.py) \
	debian docs etc tests \
	.ci .clang-format .clang-tidy .flake8

.PHONY: bench tidy
bench: srugate
	SRUGATE=$(abs_builddir)/srugate /usr/bin/python3 $(srcdir)/bench/run.py

OWN_CODE = $(filter %.c,$(srugate_SOURCES) $(libsrugate_a_SOURCES) $(unit_tests_SOURCES) \
	$(fuzzer_SOURCES))
tidy: $(OWN_CODE:%=tidy/%)
tidy/%: % $(BUILT_SOURCES)
	$(AM_V_at)clang-tidy --quiet $< -- $(DEFS) $(AM_CPPFLAGS) -std=c11 -fno-caret-diagnostics
