@param dev.turnout.app.dashboard.deadletters.LettersView view
@param dev.turnout.app.dashboard.deadletters.BoxListing listing
@param String action
@param String label
<div class="dl-notice inconclusive">
<p>This queue is read only when you ask. ${listing.cost()}</p>
@if(view.mayReplay())
<form method="post" action="${action}" class="dl-fields"><button name="read" value="yes">${label}</button></form>
@else
<p>Your token cannot ask for that. From a terminal, run <code>${view.query().command("list", "--side", listing.box().side().label())}</code></p>
@endif
</div>
