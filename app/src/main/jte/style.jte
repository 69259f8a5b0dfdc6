<style>
@raw
.bar { display: flex; flex-wrap: wrap; align-items: center; gap: .4rem 1.2rem; min-height: 2.4rem; }
.bar .pages { display: flex; flex-wrap: wrap; gap: .2rem 1rem; margin: 0; }
.bar .pages a { padding: .15rem 0; }
.bar .remark { margin: 0 0 0 auto; font-size: .85rem; font-variant-numeric: tabular-nums; }
.notice, #listing { margin-top: 1.2rem; }
code { font: .9em ui-monospace, monospace; overflow-wrap: anywhere; }
button, input { padding: .4rem 1rem; border: 1px solid var(--soft); border-radius: 6px; background: none; color: inherit; font: inherit; }
button { font-weight: 600; cursor: pointer; }
button.danger { border-color: var(--abort); color: var(--abort); }
button.primary { border-color: var(--candidate); background: var(--candidate); color: var(--page); }
button:disabled { cursor: wait; }

#offline { position: sticky; top: 0; z-index: 1; padding: .6rem 1rem; border-radius: 6px; background: var(--abort); color: var(--page); font-weight: 600; }
#offline:not([hidden]) ~ main { filter: grayscale(1); }

dialog { box-sizing: border-box; width: 30rem; padding: 1.5rem; border: 1px solid var(--rule); border-radius: 10px; background: var(--page); color: inherit; }
dialog::backdrop { background: #0008; }
dialog input { display: block; box-sizing: border-box; width: 100%; margin-top: .3rem; }
dialog button.danger { background: var(--abort); color: var(--page); }
.caution { padding-left: .7rem; border-left: 4px solid var(--inconclusive); font-weight: 600; }
.answer { color: var(--abort); font-weight: 600; }

.routes { margin-top: 1rem; padding: 0; list-style: none; }
.routes > li {
  display: grid; grid-template-columns: 14rem minmax(0, 1fr); gap: .3rem 1rem; margin: 0 0 .6rem; padding: .7rem 1rem;
  border: 1px solid var(--rule); border-left: 6px solid var(--tone); border-radius: 8px; break-inside: avoid;
}
.routes > .critical { border-color: var(--tone); background: color-mix(in srgb, var(--tone) 6%, var(--page)); }
.routes a { margin-right: .3rem; font-size: 1.1rem; font-weight: 700; }
.routes h3 { margin: 0; font-size: 1.1rem; }
.routes p { margin: .15rem 0 0; }

.flow { display: grid; grid-auto-flow: column; grid-auto-columns: minmax(0, 1fr); gap: .7rem; margin: 1rem 0 0; padding: 0; list-style: none; }
.flow > li { margin: 0; padding: .6rem .9rem; border: 1px solid var(--rule); border-radius: 8px; break-inside: avoid; }
.flow > .source { --tone: var(--soft); }
.flow > .troubled { border-color: var(--abort); box-shadow: 0 0 0 1px var(--abort); }
.flow h3 { display: flex; flex-wrap: wrap; justify-content: space-between; gap: 0 .5rem; margin: 0; font-size: 1rem; }
.flow h3 span { text-transform: capitalize; }
.flow strong { display: block; color: var(--abort); }
.flow p { margin: 0; color: var(--soft); font-size: .92rem; font-variant-numeric: tabular-nums; }
.meter { margin: .3rem 0 .4rem; border-radius: 3px; background: var(--rule); print-color-adjust: exact; }
.meter i { display: block; height: 6px; border-radius: 3px; background: var(--tone); }

.plan { display: flex; flex-wrap: wrap; gap: .3rem; margin: 0 0 .5rem; padding: 0; list-style: none; }
.plan li { flex: 1; margin: 0; padding-top: .3rem; border-top: 6px solid var(--rule); color: var(--soft); white-space: nowrap; }
.plan .done { border-color: var(--pass); }
.plan .current { border-color: var(--ink); color: var(--ink); font-weight: 700; }

@media screen and (max-width: 48rem) {
  .bar .remark { margin: 0 auto 0 0; }
  .bar h1 { margin-right: auto; }
  .flow { grid-auto-flow: row; grid-template-columns: repeat(2, minmax(0, 1fr)); }
  .routes > li { grid-template-columns: minmax(0, 1fr); }
}
@media print {
  .bar .pages, #controls { display: none; }
}
@endraw
</style>
