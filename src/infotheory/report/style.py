"""The page's style sheet. It names no font, picture or other file to be fetched."""

from infotheory.plot.style import COLORS

#: The classes of a target that have a color of their own. The rest share one.
COLORED_CLASSES = 7

_CLASS_COLORS = "".join(f".class{i}{{background:{COLORS[i]}}}" for i in range(COLORED_CLASSES))

STYLE = (
    """
:root { color-scheme: light; --ink: #1c2128; --faint: #59626d; --rule: #dde1e6; --blue: #0072B2 }
* { box-sizing: border-box; print-color-adjust: exact }
body { margin: 0 auto; padding: 2rem 1rem 4rem; max-width: 66rem; color: var(--ink);
  background: white; font: 15px/1.5 system-ui, sans-serif }
h1 { margin: 0; font-size: 1.9rem; line-height: 1.2 }
h2 { margin: 2.8rem 0 .3rem; padding-top: .8rem; border-top: 1px solid var(--rule) }
h3 { margin: 0 0 .2rem; font-size: 1rem }
h1, h3, p, li { overflow-wrap: anywhere }
p, header ul { max-width: 46rem }
a { color: var(--blue) }
nav { display: flex; flex-wrap: wrap; gap: .2rem 1.2rem }
summary { cursor: pointer; color: var(--blue); margin: .5rem 0 }
.remark, th, small { color: var(--faint) }
.remark { margin: .3rem 0 1rem }
.scroll { overflow-x: auto; margin-bottom: .8rem }
table { border-collapse: collapse; width: 100%; font-size: .92rem }
th { font-weight: 500; vertical-align: bottom; border-bottom: 1px solid var(--rule) }
th, td { padding: .2rem .45rem; text-align: left }
tbody tr:hover { background: #f4f6f8 }
.name { overflow-wrap: anywhere; min-width: 7.5rem }
.words { min-width: 7rem }
.figure { text-align: right; font-variant-numeric: tabular-nums; width: 1% }
td.figure { white-space: nowrap }
.wrap { display: block; width: 7.5rem; white-space: normal; overflow-wrap: anywhere }
.bar { width: 38%; min-width: 3.5rem }
.track { position: relative; height: .85rem; background: #eef1f4 }
.track i { position: absolute; top: 0; bottom: 0 }
.solid { background: var(--blue) }
.pale { background: #a9cde3 }
.doubtful, .others { background: #b4b9bf }
.track .overall { border-left: 1px dashed var(--ink); top: -.3rem; bottom: -.3rem }
.track .median { border-left: 3px solid var(--blue); margin-left: -1.5px }
.key { display: flex; flex-wrap: wrap; gap: .1rem 1rem }
.key i { display: inline-block; width: .8rem; height: .8rem; margin-right: .35rem }
.cards { columns: 26rem; column-gap: 2.5rem }
.cards article { break-inside: avoid; padding-bottom: 1.2rem }
.heat table, .brief table { width: auto }
.heat .cell { padding: 0; text-align: center; font-size: .8rem }
.heat .cell div { width: 2.7rem; line-height: 1.9rem }
.brief .figure { width: auto; padding-left: 1.5rem }
.tree, .tree ul { list-style: none; margin: 0; padding: 0 }
.tree ul { margin-left: .3rem; padding-left: 1rem; border-left: 1px solid var(--rule) }
.tree li { margin: .3rem 0 }
.leaf { background: #e6f1f8; border-radius: .25rem; padding: .05rem .4rem; font-weight: 600 }
@media (max-width: 36rem) {
  body { font-size: 14px; padding-top: 1rem }
  th, td { padding: .2rem .25rem }
  .optional { display: none }
  .wrap { width: 5.5rem }
  .name { min-width: 6.5rem }
  .tree ul { padding-left: .5rem }
}
@media print { nav { display: none } .scroll { overflow: visible } }
"""
    + _CLASS_COLORS
)
