@import dev.turnout.comparator.render.Page
@param java.util.List<Page.Section> sections
@for(Page.Section section : sections)
<section>
@if(!section.title().isEmpty())
<h3>${section.title()}</h3>
@endif
@for(Page.Part part : section.parts())
@if(part instanceof Page.Remark remark)
<p class="remark">@template.sentence(remark.text())</p>
@elseif(part instanceof Page.Points points)
@template.points(points.items())
@elseif(part instanceof Page.Table table && table.folded())
<details>
<summary>${table.caption()}</summary>
@template.table(table)
</details>
@elseif(part instanceof Page.Table table)
@if(!table.caption().isEmpty())
<h4>${table.caption()}</h4>
@endif
@template.table(table)
@elseif(part instanceof Page.Charts charts)
@template.charts(charts)
@endif
@endfor
</section>
@endfor
