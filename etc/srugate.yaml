# A config to start from. Only `sources` is required; docs/configuration.md has every key.
# Relative paths start at this file's folder.

listen: 127.0.0.1:8210
# public-url: https://search.example.org
# resolver: https://resolver.example.org/openurl
timeout: 8s
# access-log: /var/log/srugate/access.log

# Who is in which group; see docs/security.md. "srugate password" makes a hash.
# users:
#   portal: {password: "$y$...", groups: [staff]}
# groups:
#   staff: {networks: [192.0.2.0/24]}

sources:
  national:
    url: z3950://z.example.org:210/books
    connections: 4
    # user: library
    # password: {env: NATIONAL_PASSWORD}
    # allow: [staff]
    # charset: windows-1250
    # indexes: {dc.creator: "1=1004"}
    # known-item: isbn = 0306406152

  # "srugate probe ADDRESS" prints the entry that a catalogue or a table needs.
  # partner: {url: "https://sru.example.org/cat"}
  # theses:
  #   url: postgresql:///repository
  #   table: theses
  #   id: thesis_no
  #   fields: {title: title, creator: author, date: year}

  # Fill it first: srugate load sqlite:catalogue.db export.mrc
  # catalogue: {url: "sqlite:catalogue.db"}

# preprints: {url: "sqlite:preprints.db", harvest: "https://repo.example.org/oai", every: 6h}

# Title lists for the link resolver.
# holdings:
#   - {kbart: jstor.txt, title: JSTOR}
# linking: {proxy: "https://proxy.example.org/login?url="}

# The template at /describe may save to a store, and give URNs.
# describe: {into: catalogue, save: [staff]}
# urn: {country: cz, prefix: nk, register: "sqlite:urns.db"}

databases:
  books: {sources: [national]}
