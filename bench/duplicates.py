"""How well duplicates are merged, on sets that other people have labelled."""

import json

import labelled_sets
from support.gateway import srugate
from support.marc import write_marc

GOALS = [("DBLP-ACM", labelled_sets.dblp_acm, 0.99, 0.97),
         ("Stroke", labelled_sets.stroke, 0.995, 0.98),
         ("Swissbib", labelled_sets.swissbib, 0.98, 0.85)]
NEEDS_DATA = True


def merged_pairs(folder, records, sources=None):
    """Unless `sources` says otherwise, each record has a source to itself."""
    held = {}
    for id, record in records.items():
        held.setdefault(sources[id] if sources else id, []).append(record)
    files = {f"s{n}": write_marc(folder / f"{n}.mrc", each).name
             for n, each in enumerate(held.values())}
    config = folder / "merge.yaml"
    config.write_text(json.dumps({"sources": files, "timeout": 600, "limits": {"page-size": 9999}}))
    hits = json.loads(srugate("search", "-c", config, "-f", "json", "-n", "9999",
                              "cql.allRecords=1").raw)["records"]
    groups = [[source["id"] for source in hit["sources"]] for hit in hits]
    assert sorted(id for group in groups for id in group) == sorted(records)
    return labelled_sets.pairs_in(groups)


def run(folder):
    met = True
    for name, read, least_precision, least_recall in GOALS:
        records, true, sources = read()
        merged = merged_pairs(folder, records, sources)
        precision, recall = len(merged & true) / len(merged), len(merged & true) / len(true)
        print(f"{name}: {len(records)} records, {len(true)} pairs; precision {precision:.4f}, "
              f"recall {recall:.4f} (goals: {least_precision}, {least_recall})")
        if read is labelled_sets.swissbib:
            judged = merged - labelled_sets.swissbib_split_pairs()
            print(f"  without the {len(merged - judged)} merged pairs whose clusters share a "
                  f"standard number and a year: precision {len(judged & true) / len(judged):.4f}")
        met &= precision >= least_precision and recall >= least_recall

    records, match, distinct = labelled_sets.princeton()
    merged = merged_pairs(folder, records)
    print(f"Princeton: {len(merged & distinct)} of {len(distinct)} distinct pairs merged "
          f"(goal: 0), and {len(merged & match)} of {len(match)} matching pairs")
    return met and not merged & distinct
