@import dev.turnout.app.dashboard.RouteView
@import dev.turnout.comparator.render.Html
@param RouteView view
@template.frame(title = view.name() + ": " + view.headline(), live = true, body = @`
<header class="bar">
<h1>Turnout</h1>
@if(view.hasSiblings())
<a href=".">All routes</a>
@endif
<a href="${view.link("report")}">Last hour's report</a>
<a href="${view.link("letters")}">Dead letters</a>
<span id="time" class="remark" data-live>${view.time()}</span>
<span id="controls" data-live>
@if(view.mayRollBack())
<button id="roll-back" class="danger">Roll back</button>
@endif
</span>
</header>
<main>
<div id="standing" data-live>
<div class="verdict ${view.tone()}">
<h2>${view.name()} <span>${view.headline()}</span></h2>
<p>${view.summary()}</p>
@if(!view.notices().isEmpty())
<ul>
@for(String notice : view.notices())
<li>${notice}</li>
@endfor
</ul>
@endif
</div>
</div>
<div id="flow" class="flow" data-live>
<div class="node source"><b>source</b> <code>${view.source()}</code><p>${String.join(" · ", view.sourceFacts())}</p></div>
<div class="branches">
@for(RouteView.Branch branch : view.branches())
<div class="branch ${branch.side()}${branch.isUnused() ? " unused" : ""}${branch.moving() ? " moving" : ""}">
<div class="track"><span>${branch.label()}</span><i style="height: ${branch.width()}px"></i></div>
<div class="node"><b>${branch.side()}</b> <code>${branch.queue()}</code><p>${String.join(" · ", branch.facts())}</p></div>
</div>
@endfor
</div>
</div>
<div id="plan" data-live>
@if(!view.planSteps().isEmpty())
<h3>Plan</h3>
<ol class="plan">
@for(RouteView.PlanStep step : view.planSteps())
<li class="${step.state()}">${step.name()}</li>
@endfor
</ol>
<p class="remark">${view.planOutlook()}</p>
@endif
</div>
<div id="checks" data-live>$unsafe{Html.of(view.checks())}</div>
<div id="evidence" data-live>$unsafe{Html.of(view.evidence())}</div>
<div id="records" data-live>$unsafe{Html.of(view.records())}</div>
</main>
<dialog id="confirmation" data-route="${view.name()}" aria-labelledby="question">
<h2 id="question">Roll back ${view.name()}?</h2>
<p>Every router stops sending to the candidate, and its waiting messages move to legacy. The share stays at 0 until <code>turnout resume</code>.</p>
<label>Reason, for the history <input id="reason" maxlength="500" autocomplete="off"></label>
<p id="answer" role="alert"></p>
<button id="cancel">Cancel</button>
<button id="confirm" class="danger">Roll back</button>
</dialog>
`)
