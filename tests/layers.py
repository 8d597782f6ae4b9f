"""Checks which files include which.

A folder includes only from those that come before it in ORDER, and only their public headers. No
files include each other in a circle; for that, a .c file and its header count as one.
"""

import graphlib
import re
import sys
from pathlib import Path

# An entry that is not a folder is a single .c file with its header.
ORDER = """
    base base/text base/io base/words base/xml base/settings
    cql cql/solr cql/sql
    records/marc records/dc records records/formats records/files records/citation records/match
    records/works records/ranking records/thesaurus
    db
    store
    backends backends/sql backends/z3950 backends/sru backends/solr backends/store backends/table
    backends/catalogue backends/registry
    ingest ingest/describe ingest/archive ingest/crawl ingest/harvest
    gateway/config gateway/cluster
    gateway/search gateway/search/fetching gateway/search/list gateway/search/sets
    gateway/search/searcher gateway/search/corrections gateway/search/holders
    gateway/search/browsing gateway/search/page_series
    gateway/resolver gateway/access gateway/http
    gateway/frontends gateway/frontends/sru gateway/frontends/oai gateway/frontends/feed
    gateway/frontends/z3950 gateway/frontends/api gateway/frontends/web
    gateway/frontends/archive
    gateway/server
    cli/probe cli/batch cli
""".split()

# These folders show only the headers named here, of their own and their subfolders'. The others
# show all of theirs.
PUBLIC = {
    "cql/solr": {"languages.h", "query.h", "target.h"},
    "db": {"db.h", "dialect.h", "pool.h", "sqlite_file.h", "sqlite_logs.h", "statement.h"},
    "records/thesaurus": {"finding.h", "heading.h", "reading.h", "thesaurus.h"},
    "store": {"store.h", "searching.h", "loading.h", "harvesting.h", "crawling.h", "describing.h",
              "publishing.h", "maintenance.h"},
    "backends/z3950": {"backend.h", "settings.h"},
    "backends/sru": {"backend.h", "requests.h", "settings.h"},
    "backends/solr": {"backend.h", "layout.h", "server.h", "settings.h"},
    "backends/catalogue": {"controls.h", "sample.h", "source.h"},
    "backends/store": {"backend.h", "subject_index.h"},
    "backends/table": {"backend.h", "layout.h", "rows.h", "settings.h"},
    "gateway/config": {"access.h", "config.h", "config_file.h", "file_sources.h", "linking.h",
                       "past_rights.h", "rights.h", "store_rights.h", "thesaurus_files.h",
                       "kept_sites.h", "listen_address.h"},
    "gateway/search": {"breaker.h", "corrected_search.h", "facets.h", "hit.h", "holder_search.h",
                       "incoming_replies.h", "page_series.h", "result_page.h", "search_request.h",
                       "searcher.h", "sort_keys.h", "browse.h", "heading_list.h", "hit_lookup.h",
                       "subject_counts.h"},
    "gateway/http": {"certificate.h", "handler.h", "listener.h", "message.h", "parameters.h",
                     "server.h"},
    "gateway/access": {"access_log.h", "auth.h", "caller.h", "quota.h"},
    "gateway/frontends/sru": {"sru.h"},
    "gateway/frontends/oai": {"provider.h"},
    "gateway/frontends/feed": {"feed.h"},
    "gateway/frontends/api": {"api.h"},
    "gateway/frontends/archive": {"archive.h"},
    "gateway/frontends/z3950": {"server.h"},
}


def layer_of(name):
    path = Path(name)
    return next((each for each in (path.with_suffix("").as_posix(), path.parent.as_posix())
                 if each in ORDER), None)


def is_shown_to(name, header):
    path = Path(header)
    hider = next((each.as_posix() for each in path.parents if each.as_posix() in PUBLIC), None)
    return not hider or Path(name).is_relative_to(hider) or path.name in PUBLIC[hider]


def includes(file):
    for number, line in enumerate(file.read_text().splitlines(), 1):
        if found := re.match(r'\s*#\s*include\s*["<](.*)[">]', line):
            yield number, found[1]


def objection(name, included):
    """Why the file may not include that; or None."""
    if ".." in included:
        return "write the path from the top"
    if not layer_of(included) or layer_of(included) == layer_of(name):
        return None
    if ORDER.index(layer_of(included)) > ORDER.index(layer_of(name)):
        return "its folder comes later"
    return None if is_shown_to(name, included) else "it is private to its folder"


def faults(root):
    tops = sorted({layer.split("/")[0] for layer in ORDER})
    modules = graphlib.TopologicalSorter()
    for file in sorted(file for top in tops for file in (root / top).rglob("*.[ch]")):
        name = file.relative_to(root).as_posix()
        if not layer_of(name):
            yield f"{name}: its folder has no place in tests/layers.py"
            continue
        for number, included in includes(file):
            if reason := objection(name, included):
                yield f"{name}:{number}: it may not include {included}: {reason}"
            elif layer_of(included) and included[:-2] != name[:-2]:
                modules.add(name[:-2], included[:-2])
    try:
        modules.prepare()
    except graphlib.CycleError as circle:
        yield "these include each other: " + " -> ".join(reversed(circle.args[1]))


if __name__ == "__main__":
    sys.exit("\n".join(faults(Path(sys.argv[1]))) or None)
