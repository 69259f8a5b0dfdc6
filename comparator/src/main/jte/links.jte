@import dev.turnout.comparator.render.Page
@param java.util.List<Page.Link> links
@if(!links.isEmpty())
<nav class="links" aria-label="Other reports">
@for(Page.Link link : links)
<a href="${link.address()}">${link.text()}</a>
@endfor
</nav>
@endif
