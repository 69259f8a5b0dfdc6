@import dev.turnout.app.dashboard.deadletters.BoxListing
@import dev.turnout.app.dashboard.deadletters.LetterQuery
@import dev.turnout.app.dashboard.deadletters.ShownLetter
@import dev.turnout.comparator.report.ReportText
@param dev.turnout.app.dashboard.deadletters.LettersView view
@param ShownLetter.Whole whole
!{ShownLetter letter = whole.letter();}
!{String command = view.query().command("show", letter.id(), "--side", letter.box().side().label());}
@template.deadletters.page(view = view, title = BoxListing.title(letter.box()) + ": " + letter.name(), body = @`
<dl class="dl-facts">
<dt>Reason</dt><dd class="dl-text">${whole.reason()}</dd>
<dt>Failed</dt><dd>${letter.failed()}</dd>
<dt>Attempts</dt><dd>${letter.attempts()}</dd>
<dt>Job type</dt><dd>${letter.jobType()}</dd>
<dt>Key</dt><dd>${whole.key()}</dd>
<dt>Letter's id</dt><dd>${letter.id()}</dd>
</dl>
<form method="post" action="${view.query().allLink()}">
<input type="hidden" name="letter" value="${letter.fingerprint()}">
@template.deadletters.replay(view = view, box = letter.box(), buttons = @`<button>Replay</button>`)
</form>
<h2>Payload: ${ReportText.count(whole.payloadBytes(), "byte")}</h2>
@if(whole.payload() == null)
<p>Values are masked on these pages. To see them, run <code>${command}</code></p>
@else
@if(whole.base64())
<p class="dl-soft">It is not text, so this is its Base64.</p>
@endif
<pre id="payload" class="dl-text">${whole.payload()}</pre>
@endif
@template.deadletters.fields(title = "Headers", fields = whole.headers())
@template.deadletters.fields(title = "Properties", fields = whole.properties())
`)
