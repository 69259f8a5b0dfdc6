<style>
@raw
.ok { --tone: var(--pass); }
.waiting { --tone: var(--soft); }
.warning { --tone: var(--inconclusive); }
.critical { --tone: var(--abort); }
.situation {
  margin-top: 1rem; padding: 1rem 1.2rem .6rem; border: 1px solid var(--tone); border-left-width: 6px; border-radius: 8px;
  background: color-mix(in srgb, var(--tone) 6%, var(--page));
}
.situation h2 { font-size: 1.1rem; line-height: 1.3; }
.situation .subject { margin-right: .4rem; }
.situation .headline { display: block; margin-top: .35rem; font-size: 1.55rem; }
.severity {
  display: inline-block; padding: .15rem .65rem; border-radius: 1rem; background: var(--tone); color: var(--page);
  font-size: .8rem; font-weight: 700; white-space: nowrap; vertical-align: .1em; print-color-adjust: exact;
}
.situation dl { margin: .7rem 0 0; }
.situation dl > div { display: grid; grid-template-columns: 11.5rem minmax(0, 1fr); gap: .2rem 0; padding: .45rem 0; border-top: 1px solid var(--rule); break-inside: avoid; }
.situation dt { color: var(--soft); font-weight: 600; }
.situation dd { grid-column: 2; margin: 0; overflow-wrap: anywhere; }
.situation .actions dd { font-weight: 600; }
.situation code { padding: .05rem .3rem; border-radius: 4px; background: color-mix(in srgb, var(--ink) 9%, transparent); font: .88em ui-monospace, monospace; }
@media screen and (max-width: 40rem) {
  .situation { padding: .8rem .8rem .4rem; }
  .situation .headline { font-size: 1.25rem; }
  .situation dl > div { grid-template-columns: minmax(0, 1fr); }
  .situation dt { font-size: .82rem; }
  .situation dd { grid-column: 1; }
}
@endraw
</style>
