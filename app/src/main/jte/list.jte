@import dev.turnout.app.dashboard.RouteList
@import dev.turnout.comparator.situation.Situation
@import dev.turnout.comparator.situation.SituationHtml
@param RouteList list
@template.frame(title = list.headline(), live = true, body = @`
<header class="bar">
<h1>Turnout</h1>
<span id="time" class="remark" data-live>${list.time()}</span>
</header>
<main id="listing" data-live>
<h2>${list.headline()}</h2>
<ul class="routes">
@for(RouteList.Entry route : list.entries())
!{Situation situation = route.situation();}
<li class="${situation.severity().label()}" data-key="${route.name()}">
<div><a href="${route.link()}">${route.name()}</a> <span class="severity">${situation.severity().words()}</span></div>
<div>
<h3>${situation.headline()}</h3>
@if(route.needsAttention())
<p>$unsafe{SituationHtml.sentence((situation.problems().isEmpty() ? situation.differences() : situation.problems()).get(0))}</p>
<p><b>$unsafe{SituationHtml.sentence(situation.actions().get(0))}</b></p>
@endif
<p class="remark">${situation.traffic()} ${route.waiting()}</p>
</div>
</li>
@endfor
</ul>
</main>
`)
