@import dev.turnout.comparator.render.Page
@param Page page
<!DOCTYPE html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">
<title>${page.title()}@if(page.chapters().get(0).opening() != null): ${page.chapters().get(0).opening().headline()}@endif</title>
@template.style()
@template.situationStyle()
</head>
<body>
<header>
@template.links(page.links())
<h1>${page.title()}</h1>
<p>${page.subtitle()}</p>
@if(page.chapters().size() > 1)
<nav class="contents" aria-label="Routes">
@for(Page.Chapter chapter : page.chapters())
<a class="${chapter.opening().severity().label()}" href="#route-${chapter.name()}">${chapter.name()}: ${chapter.opening().headline()}</a>
@endfor
</nav>
@endif
</header>
<main>
@for(Page.Chapter chapter : page.chapters())
<article id="route-${chapter.name()}">
@if(chapter.opening() != null)
@template.situation(chapter.name(), chapter.opening())
@endif
@template.sections(chapter.sections())
</article>
@endfor
</main>
</body>
</html>
