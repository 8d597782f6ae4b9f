"""How well duplicates are merged, on public sets with known duplicates."""

import labelled_sets
from support.gateway import Gateway
from support.marc import write_marc

GOALS = [("DBLP-ACM", labelled_sets.dblp_acm, 0.99, 0.97),
         ("Stroke", labelled_sets.stroke, 0.995, 0.98)]
NEEDS_DATA = True


def merged_pairs(folder, records, sources=None):
    """Unless `sources` says otherwise, each record has a source to itself."""
    held = {}
    for id, record in records.items():
        held.setdefault(sources[id] if sources else id, []).append(record)
    files = {f"s{n}": write_marc(folder / f"{n}.mrc", each).name
             for n, each in enumerate(held.values())}
    # One page has every holder, whereas a hit of an earlier page lacks those found since.
    with Gateway(folder, files, timeout=600, limits={"page-size": 9999}) as gateway:
        hits = gateway.search("cql.allRecords=1", count=9999, recordSchema="dc").hits
    groups = [[id for _, id in hit.holders] for hit in hits]
    assert sorted(id for group in groups for id in group) == sorted(records)
    return labelled_sets.pairs_in(groups)


def accuracy(merged, true):
    return len(merged & true) / len(merged), len(merged & true) / len(true)


def across_networks(merged, true):
    """Swissbib's pairs of records from different sources, and what its labels allow at best."""
    print("Swissbib, with the pairs inside one network: precision {:.4f}, recall {:.4f}"
          .format(*accuracy(merged, true)))
    network = labelled_sets.swissbib_networks()
    merged, true, twins = ({pair for pair in pairs if len({network[id] for id in pair}) == 2}
                           for pairs in (merged, true, labelled_sets.swissbib_twins()))
    print(f"Swissbib labels as distinct {len(twins - true)} pairs with one standard number, title, "
          f"year, edition and format: merging them caps precision at "
          f"{accuracy(true | twins, true)[0]:.4f}")
    return merged, true


def run(folder):
    met = True
    for name, read, least_precision, least_recall in GOALS:
        records, true, sources = read()
        merged = merged_pairs(folder, records, sources)
        precision, recall = accuracy(merged, true)
        print(f"{name}: {len(records)} records, {len(true)} pairs; precision {precision:.4f}, "
              f"recall {recall:.4f} (goals: {least_precision}, {least_recall})")
        met &= precision >= least_precision and recall >= least_recall

    # Swissbib's labels are one program's output, so agreeing with them is no goal.
    records, true, sources = labelled_sets.swissbib()
    merged, true = across_networks(merged_pairs(folder, records, sources), true)
    print("Swissbib: {} records, {} pairs; precision {:.4f}, recall {:.4f}"
          .format(len(records), len(true), *accuracy(merged, true)))

    records, match, distinct = labelled_sets.princeton()
    merged = merged_pairs(folder, records)
    print(f"Princeton: {len(merged & distinct)} of {len(distinct)} distinct pairs merged "
          f"(goal: 0), and {len(merged & match)} of {len(match)} matching pairs")
    return met and not merged & distinct
