@import dev.turnout.app.dashboard.deadletters.BoxListing
@import dev.turnout.app.dashboard.deadletters.LetterQuery
@import dev.turnout.rollout.deadletters.Letterbox
@param dev.turnout.app.dashboard.deadletters.LettersView view
@param java.util.List<BoxListing> listings
!{LetterQuery query = view.query();}
@template.deadletters.page(view = view, title = "Dead letters of " + query.route(), body = @`
@if(view.notice() != null)
<p id="notice" role="status" class="dl-notice ${view.notice().complete() ? "pass" : "abort"}">${view.notice().text()}</p>
@endif
@if(view.namesNoQueue())
<p class="dl-notice inconclusive">The file names no <code>dlq</code> for any side, so only parked messages can be shown.</p>
@endif
@if(listings.size() > 1)
<ul class="dl-counts">
@for(BoxListing listing : listings)
<li class="${listing.box().side().label()}"><a href="${query.link(LetterQuery.nameOf(listing.box()), 1)}">${BoxListing.title(listing.box())}</a> <b>${listing.count(query.isFiltered())}</b></li>
@endfor
</ul>
@endif
@if(!listings.isEmpty() || query.isFiltered())
<details class="dl-filters" open="${query.isFiltered()}">
<summary>Filter</summary>
<form id="filters" action="dead-letters" class="dl-fields">
<input type="hidden" name="route" value="${query.route()}">
<label>Where <select name="box">
<option value="">Everywhere</option>
@for(Letterbox box : view.boxes())
<option value="${LetterQuery.nameOf(box)}" selected="${LetterQuery.nameOf(box).equals(query.box())}">${BoxListing.title(box)}</option>
@endfor
</select></label>
<label>Reason contains <input name="error" value="${query.error()}"></label>
<label>Job type <input name="type" value="${query.type()}"></label>
<label>Message id <input name="id" value="${query.id()}"></label>
<label>Since <input name="since" value="${query.since()}" placeholder="2h"></label>
<label>Until <input name="until" value="${query.until()}" placeholder="2027-01-31"></label>
<button>Show</button>
</form>
</details>
@endif
@for(BoxListing listing : listings)
@if(!listing.isEmpty() || listings.size() == 1)
@template.deadletters.box(view = view, listing = listing)
@endif
@endfor
@if(view.masked() && listings.stream().anyMatch(listing -> !listing.letters().isEmpty()))
<p class="dl-soft">Error texts are masked, and the filter does not search them. <code>${query.command("list")}</code> gives them whole.</p>
@endif
`)
