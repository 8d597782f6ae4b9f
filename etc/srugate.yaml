# This is a config to start from. Only `sources` is required, and docs/configuration.md lists
# every key. Relative paths start at this file's folder. To use an example, remove its "# ".
# The systemd service can write only to /var/lib/srugate and /var/log/srugate.

# This address serves only this machine. Read docs/deployment.md before you open it to others.
listen: 127.0.0.1:8210
# public-url: https://search.example.org

# This serves Z39.50 too, for cataloguing and interlibrary-loan programs; see docs/z3950.md.
# z3950-listen: 127.0.0.1:2100

# OpenURLs lead to srugate's own link resolver, unless you name another.
# resolver: https://resolver.example.org/openurl

# Each source has this long for one request.
timeout: 8s

# access-log: /var/log/srugate/access.log

# A caller is in a group by signing in as a user, or by its network. A source's `allow` names the
# groups that may use it; see docs/security.md. "srugate password" makes a password's hash.
# users:
#   portal: {password: "$y$...", groups: [staff]}
# groups:
#   staff: {networks: [192.0.2.0/24]}

sources:
  national:
    url: z3950://z.example.org:210/books
    connections: 4
    # user: library
    # password: {file: national.password}
    # allow: [staff]
    # charset: windows-1250
    # indexes: {dc.creator: "1=1004"}
    # known-item: isbn = 0306406152

  # "srugate probe ADDRESS" prints the entry that a catalogue or a table needs.
  # partner: {url: "https://sru.example.org/cat"}
  # portal: {url: "solr+https://solr.example.org/solr/biblio", system: vufind}
  # theses:
  #   url: postgresql:///repository
  #   table: theses
  #   id: thesis_no
  #   fields: {title: title, creator: author, date: year}

  # This is a store. Fill it first with: srugate load -c THIS-FILE catalogue export.mrc
  # catalogue: {url: "sqlite:/var/lib/srugate/catalogue.db"}

  # These stores fill themselves, from an OAI-PMH repository and from a web site.
  # preprints:
  #   url: sqlite:/var/lib/srugate/preprints.db
  #   harvest: https://repo.example.org/oai
  #   every: 6h
  # journals:
  #   url: sqlite:/var/lib/srugate/journals.db
  #   harvest: {site: "https://journal.example.org/issues/"}
  #   every: 7d

# The link resolver learns from KBART title lists what your readers can get online.
# holdings:
#   - {kbart: jstor.txt, title: JSTOR}
# linking: {proxy: "https://proxy.example.org/login?url="}

# /subjects shows the described and crawled documents under the headings of a thesaurus.
# thesaurus: [subjects.rdf]

# The form at /describe can save its descriptions in a store, and give each document a URN.
# describe: {into: catalogue, save: [staff]}
# urn: {country: cz, prefix: nk, register: "sqlite:/var/lib/srugate/urns.db"}

# A database is a group of sources that are searched together. This one is at /sru/books.
databases:
  books: {sources: [national]}
