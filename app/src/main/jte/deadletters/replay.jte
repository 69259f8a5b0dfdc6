@import dev.turnout.app.dashboard.deadletters.LetterQuery
@import dev.turnout.messages.Side
@param dev.turnout.app.dashboard.deadletters.LettersView view
@param dev.turnout.rollout.deadletters.Letterbox box
@param gg.jte.Content buttons
@if(view.mayReplay())
<div class="dl-replay">
<input type="hidden" name="box" value="${LetterQuery.nameOf(box)}">
<input type="hidden" name="nonce" value="${view.nonce()}">
<p class="dl-soft">A replay runs the job again from its first attempt, and removes it from here.</p>
<div class="dl-fields">
<label>Send to <select name="to">
@for(Side side : view.destinations(box))
<option>${side.label()}</option>
@endfor
</select></label>
<label>Reason, for the history <input name="reason" required maxlength="500" autocomplete="off"></label>
${buttons}
</div>
</div>
@endif
