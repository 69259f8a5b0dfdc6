@import dev.turnout.app.dashboard.deadletters.BoxListing
@import dev.turnout.app.dashboard.deadletters.LetterQuery
@import dev.turnout.app.dashboard.deadletters.ShownLetter
@param dev.turnout.app.dashboard.deadletters.LettersView view
@param BoxListing listing
!{LetterQuery query = view.query();}
!{String name = LetterQuery.nameOf(listing.box());}
<section id="${name}">
<h2>${BoxListing.title(listing.box())}: ${listing.count(query.isFiltered())}</h2>
@if(listing.box().parked())
<p class="dl-soft">No queue could take these, so the router keeps them in its store.</p>
@endif
@if(listing.cost() != null)
@template.deadletters.cost(view = view, listing = listing, action = query.readLink(listing.box()), label = "Read them")
@endif
@if(listing.problem() != null)
<div class="dl-notice inconclusive">
<p>${listing.problem()}</p>
<p>From a terminal, run <code>${query.command("list", "--side", listing.box().side().label())}</code></p>
</div>
@endif
@if(!listing.letters().isEmpty())
<form method="post" action="${query.link()}">
<div class="dl-row dl-head" aria-hidden="true"><span></span><span>Message</span><span>Job type</span><span>Failed</span><span>Attempts</span><span>Reason</span></div>
<ul class="dl-rows">
@for(ShownLetter letter : listing.letters())
<li class="dl-row">
<span class="dl-tick">
@if(view.mayReplay())
<input type="checkbox" name="letter" value="${letter.fingerprint()}" aria-label="Replay ${letter.name()}">
<input type="hidden" name="shown" value="${letter.fingerprint()}">
@endif
</span>
<a href="${query.letterLink(letter.box(), letter.id())}">${letter.name()}</a>
<span><i>Job type: </i>${letter.jobType()}</span>
<span><i>Failed: </i>${letter.failed()}</span>
<span><i>Attempts: </i>${letter.attempts()}</span>
<span><i>Reason: </i>${letter.reason()}</span>
</li>
@endfor
</ul>
@template.deadletters.pager(query = query, listing = listing)
@template.deadletters.replay(view = view, box = listing.box(), buttons = @`
@if(listing.letters().size() == 1)
<button name="all" value="yes">Replay it</button>
@else
<button>Replay those ticked</button>
<button name="all" value="yes">Replay all ${listing.letters().size()} shown</button>
@endif
`)
</form>
@else
@template.deadletters.pager(query = query, listing = listing)
@endif
</section>
