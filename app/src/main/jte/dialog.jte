@param String route
@param String action
@param String verb
@param gg.jte.Content effect
<dialog id="${action}-dialog" aria-labelledby="${action}-question" aria-describedby="${action}-effect">
<form data-route="${route}" data-action="${action}">
<h2 id="${action}-question">${verb} ${route}?</h2>
<div id="${action}-effect" data-live>${effect}</div>
<label>Reason, for the history <input name="reason" maxlength="500" autocomplete="off"></label>
<p class="answer" role="alert"></p>
<button type="button" name="cancel">Cancel</button>
<button name="confirm" class="${action.equals("rollback") ? "danger" : "primary"}">${verb}</button>
</form>
</dialog>
