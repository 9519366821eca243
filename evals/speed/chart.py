"""The search times as an SVG bar chart."""

_COLOURS = {"embedding alone": "#9aa5b1", "Limpet": "#0b7285", "Chroma": "#e8890c", "mem0": "#9c5bb5"}
_WIDTH, _LEFT, _BAR, _GAP = 720, 140, 22, 34
_LONGEST_MS = 12


def chart(medians: dict[int, dict[str, float]]) -> str:
    scale = (_WIDTH - _LEFT - 130) / _LONGEST_MS
    parts = ['<text x="16" y="28" font-size="16" font-weight="600">Median warm search, query embedding included</text>']
    y = 24
    for size, times in medians.items():
        y += _GAP
        parts.append(f'<text x="16" y="{y}" font-weight="600">{size:,} memories</text>')
        for name in filter(times.__contains__, _COLOURS):
            y += _BAR
            width = min(times[name], _LONGEST_MS) * scale
            label = f"{times[name]:.1f} ms" + (" (bar cut)" if times[name] > _LONGEST_MS else "")
            parts += [
                f'<text x="{_LEFT - 8}" y="{y}" text-anchor="end">{name}</text>',
                f'<rect x="{_LEFT}" y="{y - 13}" width="{width:.0f}" height="17" rx="2" fill="{_COLOURS[name]}"/>',
                f'<text x="{_LEFT + width + 6:.0f}" y="{y}">{label}</text>',
            ]
    size = f'width="{_WIDTH}" height="{y + 20}"'
    opening = f'<svg xmlns="http://www.w3.org/2000/svg" {size} font-family="sans-serif" font-size="13" fill="#1f2933">'
    return "\n".join([opening, f'<rect {size} fill="#ffffff"/>', *parts, "</svg>\n"])
