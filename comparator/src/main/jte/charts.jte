@import dev.turnout.comparator.render.Chart
@param dev.turnout.comparator.render.Page.Charts charts
<div class="charts">
@for(Chart chart : charts.charts())
<figure>
<figcaption><strong>${chart.title()}</strong> <span class="legend">
@for(Chart.Line line : chart.lines())
<span class="${line.side()}">${line.side()}</span>
@endfor
@if(!chart.limit().isEmpty())
<span class="limit">limit</span>
@endif
</span></figcaption>
<svg class="plot" role="img" aria-label="${chart.description()}">
@for(Chart.Label level : chart.levels())
<line x2="100%" y1="${level.at()}" y2="${level.at()}"></line>
<text x="-6" y="${level.at()}" dy=".35em" text-anchor="end">${level.text()}</text>
@endfor
@for(Chart.Label tick : chart.ticks())
<line class="tick" x1="${tick.at()}" x2="${tick.at()}" y1="100%" y2="104%"></line>
<text x="${tick.at()}" y="100%" dy="1.5em" text-anchor="middle">${tick.text()}</text>
@endfor
@for(Chart.Mark mark : chart.marks())
<g class="${mark.rollback() ? "mark bad" : "mark"}"><line x1="${mark.at()}" x2="${mark.at()}" y1="-3" y2="100%"></line><text x="${mark.at()}" y="-7" text-anchor="${mark.anchor()}">${mark.text()}</text></g>
@endfor
<svg viewBox="0 0 1000 100" preserveAspectRatio="none">
@if(!chart.limit().isEmpty())
<path class="limit" d="${chart.limit()}"></path>
@endif
@for(Chart.Line line : chart.lines())
<path class="${line.side()}" d="${line.path()}"></path>
@endfor
</svg>
</svg>
@if(!chart.note().isEmpty())
<p class="note">${chart.note()}</p>
@endif
</figure>
@endfor
</div>
<p class="note">${charts.caption()}</p>
