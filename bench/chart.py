"""The bar chart of docs/performance.md. It is written beside the program that was measured."""

from support import PROGRAM

COLOURS = {"srugate": "#1c5d7a", "Metaproxy": "#8a8f98", "Pazpar2": "#c2c6cc"}
LEFT, WIDTH, BAR, GAP = 190, 430, 18, 12


def write(figures):
    """They are milliseconds, by work and server."""
    longest = max(cpu for row in figures.values() for cpu in row.values())
    parts, y = [], 40
    for work, row in figures.items():
        parts.append(f'<text x="10" y="{y + 13}">{work}</text>')
        for server, cpu in row.items():
            length = WIDTH * cpu / longest
            parts.append(f'<rect x="{LEFT}" y="{y}" width="{length:.1f}" height="{BAR - 2}" '
                         f'fill="{COLOURS[server]}"/>'
                         f'<text x="{LEFT + length + 6:.1f}" y="{y + 13}">'
                         f'{server} {cpu:.1f}</text>')
            y += BAR
        y += GAP
    path = PROGRAM.with_name("cost.svg")
    path.write_text("\n".join([
        f'<svg xmlns="http://www.w3.org/2000/svg" width="740" height="{y}" '
        'font-family="sans-serif" font-size="12">',
        '<rect width="100%" height="100%" fill="white"/>',
        '<text x="10" y="22" font-size="14" font-weight="bold">CPU for one search, in ms</text>',
        *parts, "</svg>\n"]))
    print(f"The chart is {path}")
