<style>
@raw
.dl, .dl-bar { overflow-wrap: anywhere; }
.dl-bar { display: flex; flex-wrap: wrap; align-items: center; gap: .4rem 1.2rem; min-height: 2.4rem; }
.dl h1 { margin: 1rem 0; font-size: 1.6rem; }
.dl h2 { margin: 2rem 0 .5rem; font-size: 1.15rem; }
.dl-soft, .dl-facts dt, .dl-head, .dl-row i { color: var(--soft); }
.dl-notice { padding: .7rem 1rem; border-left: 6px solid var(--tone); border-radius: 6px; background: color-mix(in srgb, var(--tone) 10%, transparent); }
.dl-notice p { margin: .2rem 0; }

.dl ul { margin: 0; padding: 0; list-style: none; }
.dl li { margin: 0; }
.dl-counts { display: grid; grid-template-columns: repeat(auto-fill, minmax(10.5rem, 1fr)); gap: .5rem; }
.dl-counts li { padding: .4rem .6rem; border: 1px solid var(--rule); border-top: 4px solid var(--tone); border-radius: 6px; font-size: .9rem; }
.dl-counts b { display: block; font-size: 1.2rem; }

.dl-filters { margin-top: 1rem; }
.dl-fields { display: flex; flex-wrap: wrap; align-items: end; gap: .6rem; }
.dl-fields label { flex: 1 1 10.5rem; max-width: 22rem; font-size: .85rem; }
.dl-fields :is(input, select) {
  display: block; box-sizing: border-box; width: 100%; height: 2.4rem; padding: 0 .5rem;
  border: 1px solid var(--soft); border-radius: 6px; background: var(--page); color: inherit; font: inherit; font-size: 1rem;
}
.dl-fields ::placeholder { color: var(--soft); }
.dl-fields button { height: 2.4rem; }
.dl-replay { margin-top: .8rem; }
.dl-pager { display: flex; flex-wrap: wrap; gap: 1.2rem; }

.dl-row { display: grid; grid-template-columns: 1.5rem 3fr 3fr 12rem 6rem 5fr; gap: 0 1rem; padding: .35rem 0; border-bottom: 1px solid var(--rule); font-size: .92rem; }
.dl-head { font-size: .82rem; font-weight: 600; }
.dl-row i { font-style: normal; }
.dl-tick input { width: 1.2rem; height: 1.2rem; margin: .1rem 0 0; vertical-align: top; }
.dl-facts { display: grid; grid-template-columns: fit-content(35%) 1fr; gap: .3rem 1.2rem; }
.dl-facts dd { margin: 0; }
.dl-text { white-space: pre-wrap; }
pre.dl-text { padding: .8rem; border: 1px solid var(--rule); border-radius: 6px; font: .85rem/1.5 ui-monospace, monospace; }

@media (width > 56rem) {
  .dl-row i { position: absolute; width: 1px; height: 1px; overflow: hidden; clip-path: inset(50%); }
}
@media (width <= 56rem) {
  .dl-row { grid-template-columns: 1.5rem 1fr; gap: 0 .5rem; }
  .dl-row > :not(.dl-tick) { grid-column: 2; }
  .dl-row a { min-height: 1.5rem; font-weight: 600; }
  .dl-head { display: none; }
}
@media print {
  .dl-replay, .dl-tick input { display: none; }
}
@endraw
</style>
