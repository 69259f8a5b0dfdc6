@import dev.turnout.app.dashboard.Controls
@import dev.turnout.app.dashboard.Flow
@import dev.turnout.app.dashboard.RouteView
@import dev.turnout.comparator.render.Html
@import dev.turnout.comparator.situation.Situation
@import dev.turnout.comparator.situation.SituationHtml
@param RouteView view
!{String name = view.route().name();}
!{Situation situation = view.current().situation();}
!{Controls controls = view.controls();}
@template.frame(title = name + ": " + situation.headline(), live = true, body = @`
<header class="bar">
<h1>Turnout</h1>
<nav class="pages">
@if(view.hasSiblings())
<a href=".">All routes</a>
@endif
<a href="${view.link("report")}">Last hour's report</a>
<a href="${view.link("dead-letters")}">Dead letters</a>
</nav>
<span id="time" class="remark" data-live>${view.time()}</span>
<span id="controls" data-live>
@if(controls.mayResume())
<button id="resume" data-opens="resume-dialog">Resume</button>
@endif
@if(controls.mayRollBack())
<button id="rollback" class="danger" data-opens="rollback-dialog">Roll back</button>
@endif
</span>
</header>
<main>
<div id="standing" data-live>$unsafe{SituationHtml.of(name, situation)}</div>
<ul id="flow" class="flow" aria-label="Queues" data-live>
@for(Flow.Card card : view.flow().cards())
<li class="${card.name()}${card.alarm() == null ? "" : " troubled"}" data-key="${card.name()}">
<h3><span>${card.name()}</span> ${card.part()}</h3>
<div class="meter"><i style="width: ${card.percent().toPlainString()}%"></i></div>
<code>${card.queue()}</code>
@if(card.alarm() != null)
<strong>${card.alarm()}</strong>
@endif
@for(String fact : card.facts())
<p>${fact}</p>
@endfor
</li>
@endfor
</ul>
<div id="plan" data-live>
@if(!view.planSteps().isEmpty())
<h3>Plan</h3>
<ol class="plan">
@for(RouteView.PlanStep step : view.planSteps())
<li class="${step.state()}" aria-current="${step.state().equals("current") ? "step" : null}">${step.name()}</li>
@endfor
</ol>
<p class="remark">$unsafe{SituationHtml.sentence(view.promotion())}</p>
@endif
</div>
<div id="checks" data-live>$unsafe{Html.of(view.checks())}</div>
<div id="evidence" data-live>$unsafe{Html.of(view.evidence())}</div>
<div id="records" data-live>$unsafe{Html.of(view.records())}</div>
</main>
@template.dialog(route = name, action = "rollback", verb = "Roll back", effect = @`
<p>Every router stops sending to the candidate, and its waiting messages move to legacy. The share stays at 0 until someone resumes the route.</p>
@for(String warning : controls.rollbackWarnings())
<p class="caution">${warning}</p>
@endfor
`)
@template.dialog(route = name, action = "resume", verb = "Resume", effect = @`
<p>${controls.resumeEffect()}</p>
`)
`)
