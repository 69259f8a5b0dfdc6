@import dev.turnout.comparator.render.Page
@param Page.Table table
<div class="scroll" tabindex="0">
<table class="${table.isWide() ? "wide" : null}">
<thead><tr>
@for(Page.Column column : table.columns())
<th scope="col" class="${column.style().css()}">${column.title()}</th>
@endfor
</tr></thead>
<tbody>
@for(java.util.List<Page.Cell> row : table.rows())
<tr class="${row.get(0).text().isEmpty() ? "continued" : null}">
@for(int i = 0; i < row.size(); i++)
!{Page.Cell cell = row.get(i); Page.Column column = table.columns().get(i);}
<td class="${column.style().css()}${cell.isNone() ? " none" : ""}" data-label="${column.title()}">@if(!cell.link().isEmpty())<a href="${cell.link()}">${cell.text()}</a>@elseif(!cell.tone().isEmpty())<span class="${cell.tone()}">${cell.text()}</span>@elseif(column.style() == Page.Style.PROSE)@template.sentence(cell.text())@else${cell.text()}@endif</td>
@endfor
</tr>
@endfor
</tbody>
</table>
</div>
