@import dev.turnout.comparator.situation.SituationHtml
@param dev.turnout.app.admin.HtmlPages.Notice notice
@template.frame(title = notice.title(), live = false, body = @`
<header class="bar"><h1>Turnout</h1></header>
<main class="notice">
<h2>${notice.title()}</h2>
<p>$unsafe{SituationHtml.sentence(notice.text())}</p>
<p><a id="home" href="${notice.home()}">Go to the dashboard</a></p>
</main>
`)
