@param dev.turnout.app.dashboard.deadletters.LettersView view
@param String title
@param gg.jte.Content body
@template.frame(title = title, live = false, body = @`
@template.deadletters.style()
<header class="dl-bar">
<b>Turnout</b>
<a href="${view.query().routeLink()}">Route ${view.query().route()}</a>
<a href="${view.query().allLink()}">All dead letters</a>
</header>
<main class="dl">
<h1>${title}</h1>
${body}
</main>
`)
