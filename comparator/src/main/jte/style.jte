<style>
@raw
:root {
  color-scheme: light dark;
  --page: #fff; --ink: #1b2027; --soft: #59636f; --rule: #dde2e8;
  --pass: #16713a; --abort: #b8231b; --inconclusive: #855900;
  --legacy: #646f7e; --candidate: #0b66d0; --shadow: #9440c9;
}
@media screen and (prefers-color-scheme: dark) {
  :root {
    --page: #12161c; --ink: #e3e8ee; --soft: #9aa5b3; --rule: #2d353f;
    --pass: #5cc983; --abort: #ff8178; --inconclusive: #e5b543;
    --legacy: #9aa5b3; --candidate: #62aaff; --shadow: #cf94f7;
  }
}
body {
  max-width: 82rem; margin: 0 auto; padding: 1.5rem 1rem 4rem;
  background: var(--page); color: var(--ink); font: 15px/1.5 system-ui, sans-serif;
}
h1 { margin: 0; font-size: 1.1rem; }
h2 { margin: 0; font-size: 1.6rem; }
h3 { margin: 2.2rem 0 .5rem; font-size: 1.15rem; }
h4 { margin: 1.2rem 0 .2rem; font-size: .95rem; }
h2, h3, li, p, summary { overflow-wrap: anywhere; }
header p, .remark { margin: .3rem 0; color: var(--soft); }
a { color: var(--candidate); }
ul { margin: .5rem 0; padding-left: 1.2rem; }
li + li { margin-top: .2rem; }
code { font: .88em ui-monospace, monospace; overflow-wrap: anywhere; }
.links, .contents { display: flex; flex-wrap: wrap; gap: .4rem; margin-top: .6rem; }
.links { gap: .3rem 1.2rem; margin: 0 0 .6rem; }
.situation + section .remark { color: inherit; }
article + article { margin-top: 4rem; }

.pass { --tone: var(--pass); }
.abort, .bad, .limit { --tone: var(--abort); }
.inconclusive { --tone: var(--inconclusive); }
.legacy { --tone: var(--legacy); }
.candidate { --tone: var(--candidate); }
.shadow { --tone: var(--shadow); }

.verdict {
  margin-top: 1.2rem; padding: 1rem 1.2rem; border-left: 6px solid var(--tone); border-radius: 6px;
  background: color-mix(in srgb, var(--tone) 10%, transparent);
}
.verdict h2 span { margin-left: .3rem; color: var(--tone); text-transform: uppercase; white-space: nowrap; }
.verdict p { margin: .2rem 0 0; font-size: 1.1rem; }
.contents a, td .pass, td .abort, td .inconclusive {
  padding: .1rem .55rem; border-radius: 1rem; color: var(--tone); font-weight: 600;
  background: color-mix(in srgb, var(--tone) 9%, transparent); text-decoration: none;
}
td .bad, td .ok, td .warning, td .critical, td .current { color: var(--tone); font-weight: 700; }
td .legacy::before, td .candidate::before, td .shadow::before {
  content: ""; display: inline-block; width: .55em; height: .55em; margin-right: .4em;
  border-radius: 50%; background: var(--tone);
}

/* A shade at the right edge says that there is more, until the cover scrolls over it. */
.scroll {
  margin-bottom: .7rem; overflow-x: auto;
  background:
    linear-gradient(to left, var(--page) 50%, transparent) right / 2.4rem 100% no-repeat local,
    linear-gradient(to left, color-mix(in srgb, var(--soft) 45%, transparent), transparent) right / 1rem 100% no-repeat scroll;
}
table { border-collapse: collapse; font-size: .92rem; }
th, td { padding: .35rem 1.4rem .35rem 0; text-align: left; vertical-align: baseline; }
th:last-child, td:last-child { padding-right: 0; }
th { color: var(--soft); font-size: .82rem; font-weight: 600; vertical-align: bottom; }
tbody tr { border-top: 1px solid var(--rule); }
tbody tr.continued { border-top: 0; }
tr.continued td { padding-top: 0; }
td.word, td.number { white-space: nowrap; }
.number { text-align: right; font-variant-numeric: tabular-nums; }
/* Users' names can be of any length, and must wrap before they push the figures out of sight. */
td.code { min-width: 9rem; max-width: 24rem; font: .92em/1.5 ui-monospace, monospace; white-space: pre-wrap; overflow-wrap: anywhere; }
td.prose { min-width: 12rem; overflow-wrap: anywhere; }
summary { padding: .2rem 0; color: var(--candidate); cursor: pointer; }
details .scroll { margin-left: 1rem; }

.charts { display: grid; grid-template-columns: repeat(auto-fit, minmax(min(20rem, 100%), 1fr)); gap: 1.2rem 1.5rem; }
figure { margin: 0; }
figcaption { display: flex; flex-wrap: wrap; align-items: baseline; justify-content: space-between; gap: 0 1rem; }
.legend, .note { color: var(--soft); font-size: .78rem; }
.note { margin: .3rem 0 0; }
.legend span + span { margin-left: .4rem; }
.legend span::before { content: ""; display: inline-block; width: 1.1em; margin-right: .3em; border-top: 2px solid var(--tone); vertical-align: .3em; }
.legend .legacy::before { border-top-width: 4px; opacity: .6; }
.legend .shadow::before { border-top-style: dotted; border-top-width: 3px; }
.legend .limit::before { border-top-style: dashed; }
.plot { display: block; width: calc(100% - 4.9rem); height: 8rem; margin: 1.5rem 1.4rem 1.8rem 3.5rem; }
.plot, .plot svg { overflow: visible; }
.plot text { fill: var(--tone, var(--soft)); font-size: 12px; }
.plot line { stroke: var(--rule); }
.plot .tick { stroke: var(--soft); }
.plot .mark line { stroke: var(--tone, var(--soft)); stroke-dasharray: 2 3; }
.plot .bad line { stroke-width: 1.5; stroke-dasharray: none; }
.plot path { fill: none; stroke: var(--tone); stroke-width: 2; stroke-linejoin: round; vector-effect: non-scaling-stroke; }
.plot .legacy { stroke-width: 4; opacity: .5; }
.plot .shadow { stroke-width: 2.5; stroke-dasharray: 3 2; }
.plot .limit { stroke-width: 1; stroke-dasharray: 6 4; }

/* On a narrow screen each row of a wide table becomes a block of labelled figures. */
@media screen and (max-width: 48rem) {
  th, td { padding-right: .7rem; }
  td.word { white-space: normal; overflow-wrap: anywhere; }
  td.code { min-width: 4rem; }
  .wide, .wide tbody { display: block; }
  .wide thead { position: absolute; width: 1px; height: 1px; overflow: hidden; clip-path: inset(50%); }
  .wide thead tr, .wide tbody tr { display: flex; flex-wrap: wrap; }
  .wide tbody tr { gap: .25rem 1rem; padding: .55rem 0; }
  .wide tr.continued { padding-top: .1rem; }
  .wide td { min-width: 0; max-width: 100%; padding: 0; text-align: left; }
  .wide td::before { content: attr(data-label) / ""; display: block; color: var(--soft); font: .72rem/1.4 system-ui, sans-serif; }
  .wide td.prose, .wide td.code:first-child { flex-basis: 100%; }
  .wide td:empty, .wide td.none { display: none; }
}

@page { margin: 12mm; }
@media print {
  html { font-size: 12px; }
  body { max-width: none; padding: 0; font-size: 11px; }
  .links { display: none; }
  article + article { margin-top: 0; break-before: page; }
  h3 { margin-top: 1.4rem; }
  h3, h4, summary { break-after: avoid; }
  tr, figure { break-inside: avoid; }
  .scroll { overflow: visible; background: none; }
  table { font-size: .8rem; }
  th, td { padding-right: .7rem; }
  td.word { white-space: normal; }
  td.word span { white-space: nowrap; }
  td.code, td.prose { min-width: 8rem; }
  summary { display: block; color: inherit; font-weight: 600; }
  details::details-content { content-visibility: visible; }
  .charts { grid-template-columns: repeat(3, 1fr); gap: .8rem; }
  .plot text { font-size: 8px; }
  td span::before { print-color-adjust: exact; }
}
@endraw
</style>
