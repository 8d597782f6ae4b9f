# Another srugate, which refuses what it cannot do.
title: srugate

z3950:
  recognised-by:
    - {init: "^srugate;"}
  # It finds a word's forms, an ISBN's spellings and the best titles by itself.
  word-forms: false
  attributes: phrases
  isbn-hyphens: false
  title-search: false
  sorts: [title, creator, date]
  # It checks its own catalogues. While one is down, a control that should find nothing would fail.
  check-answers: false
  # Bib-1 has no numbers for these, and srugate takes an index's name as a use attribute.
  indexes:
    dc.contributor: 1=dc.contributor
    dc.relation: 1=dc.relation
    dc.rights: 1=dc.rights
    callNumber: 1=callNumber
    classNumber: 1=classNumber
    barcode: 1=barcode
    oclc: 1=oclc
    heading: 1=heading
    variant: 1=variant
    subdivision: 1=subdivision

sru:
  recognised-by:
    - {explain: "<implementation identifier=\"srugate\""}
  check-answers: false
