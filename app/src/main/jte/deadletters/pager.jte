@import dev.turnout.app.dashboard.deadletters.LetterQuery
@param LetterQuery query
@param dev.turnout.app.dashboard.deadletters.BoxListing listing
!{String box = LetterQuery.nameOf(listing.box());}
@if(listing.more() || query.page() > 1)
<p class="dl-pager">
<span class="dl-soft">${listing.letters().isEmpty() ? "This page is empty." : listing.range()}</span>
@if(query.page() > 1)
<a rel="prev" href="${query.link(box, query.page() - 1)}">Previous page</a>
@endif
@if(listing.more())
<a rel="next" href="${query.link(box, query.page() + 1)}">Next page</a>
@endif
</p>
@endif
