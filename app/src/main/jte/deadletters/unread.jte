@import dev.turnout.app.dashboard.deadletters.BoxListing
@param dev.turnout.app.dashboard.deadletters.LettersView view
@param BoxListing listing
@template.deadletters.page(view = view, title = BoxListing.title(listing.box()) + ": " + view.query().id(), body = @`
@template.deadletters.cost(view = view, listing = listing, action = view.query().letterLink(listing.box(), view.query().id()), label = "Read it")
`)
