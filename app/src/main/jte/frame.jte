@import dev.turnout.comparator.render.Html
@import dev.turnout.comparator.situation.SituationHtml
@param String title
@param boolean live
@param gg.jte.Content body
<!DOCTYPE html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<link rel="icon" href="data:,">
<title>${title} - Turnout</title>
$unsafe{Html.style()}
$unsafe{SituationHtml.style()}
@template.style()
@if(live)
<script type="module" src="dashboard.js"></script>
@endif
</head>
<body>
<p id="offline" role="alert" hidden>Turnout does not answer, so what follows is out of date. Check that <code>turnout run</code> is running.</p>
${body}
</body>
</html>
